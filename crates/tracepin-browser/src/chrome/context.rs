//! A fresh browser context: its own cookies, storage and windows.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chromiumoxide::cdp::browser_protocol::browser::{
    BrowserContextId, PermissionDescriptor, PermissionSetting, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
    SetPermissionParams,
};
use chromiumoxide::cdp::browser_protocol::page::GetFrameTreeParams;
use chromiumoxide::cdp::browser_protocol::storage::{GetCookiesParams, SetCookiesParams};
use chromiumoxide::cdp::browser_protocol::target::{
    CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams,
};
use futures::future::join_all;
use serde::de::IgnoredAny;
use tracepin_format::login::Cookie;
use tracepin_format::states::Answer;
use tracepin_process::Fault;

use super::browser::Browser;
use super::connection::Client;
use super::cookies::{self, Jar};
use super::happening::Happening;
use super::launch::NO_PROXY;
use super::targets::{Setup, Targets};
use super::window::Window;

const CLOSE_LIMIT: Duration = Duration::from_secs(10);

pub struct Context {
    id: BrowserContextId,
    client: Client,
    targets: Arc<Targets>,
    gone: Fault,
}

impl Context {
    /// Opens a context with one blank window. Each of its requests waits until `listener` has dealt with it.
    pub async fn open(
        browser: &Browser,
        setup: Setup,
        listener: impl Fn(Happening) + Send + Sync + 'static,
    ) -> Result<Self> {
        let client = browser.client.clone();
        let create = CreateBrowserContextParams {
            dispose_on_detach: Some(true),
            proxy_server: setup.is_offline.then(|| format!("{NO_PROXY}:1")),
            proxy_bypass_list: setup.is_offline.then(|| "<-loopback>".into()),
            ..Default::default()
        };
        let id = client.call(create).await?.browser_context_id;
        let browser_context_id = Some(id.clone());
        let no_downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        client.tell(SetDownloadBehaviorParams { browser_context_id: browser_context_id.clone(), ..no_downloads });
        // A whole Chrome allows this by itself, and its headless shell does not.
        let copying =
            SetPermissionParams::new(PermissionDescriptor::new("clipboard-write"), PermissionSetting::Granted);
        client.tell(SetPermissionParams { browser_context_id: browser_context_id.clone(), ..copying });
        if !setup.cookies.is_empty() {
            let cookies = setup.cookies.iter().map(cookies::to_param).collect();
            client.call(SetCookiesParams { cookies, browser_context_id: browser_context_id.clone() }).await?;
        }

        let targets = Arc::new(Targets::new(client.clone(), setup, Box::new(listener)));
        let hearer = targets.clone();
        client.listen(id.inner(), Arc::new(move |session, event| hearer.on_event(session, event)));
        let context = Self { id, client, targets, gone: browser.gone.clone() };
        context
            .client
            .call(CreateTargetParams { browser_context_id, ..CreateTargetParams::new("about:blank") })
            .await?;
        // A navigation that overtakes the window's set-up crashes the renderer.
        context.window(0).await?.client.call_for::<IgnoredAny, _>(GetFrameTreeParams {}).await?;
        Ok(context)
    }

    /// Waits for the window to open: 0 is the first, 1 the first pop-up.
    pub async fn window(&self, index: usize) -> Result<Arc<Window>> {
        let mut windows = self.targets.windows.subscribe();
        Ok(windows.wait_for(|windows| windows.len() > index).await?[index].clone())
    }

    pub fn has_window(&self, index: usize) -> bool {
        self.targets.windows.borrow().len() > index
    }

    pub fn open_windows(&self) -> Vec<Arc<Window>> {
        self.targets.windows.borrow().iter().filter(|window| !window.is_closed()).cloned().collect()
    }

    pub fn answer_dialogs(&self, answer: Answer, text: Option<String>) {
        self.targets.answer_dialogs(Some((answer, text)));
    }

    pub fn leave_dialogs(&self) {
        self.targets.answer_dialogs(None);
    }

    /// Has each document and worker that starts from now on run this, after the scripts of the set-up.
    pub fn announce(&self, source: String) {
        self.targets.announce(source);
    }

    /// The same, and also in those that there are. One that has ended meanwhile is passed over.
    pub async fn run_everywhere(&self, source: String) {
        self.announce(source.clone());
        join_all(self.targets.realms().iter().map(|realm| realm.run::<IgnoredAny>(source.clone()))).await;
    }

    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        let jar: Jar = self.client.call_for(GetCookiesParams { browser_context_id: Some(self.id.clone()) }).await?;
        Ok(jar.cookies)
    }

    /// Chrome closes even a page that hangs, so no answer here means that Chrome itself hangs.
    pub async fn close(self) {
        self.client.stop_listening(self.id.inner());
        let closed = self.client.call(DisposeBrowserContextParams::new(self.id.clone()));
        if tokio::time::timeout(CLOSE_LIMIT, closed).await.is_err() {
            self.gone
                .raise("Chrome stopped answering\nhelp: check that it has enough memory, and run the command again");
        }
    }
}

/// The listener and the client hold each other, and would keep the unfinished trace of a visit that is given up.
impl Drop for Context {
    fn drop(&mut self) {
        self.client.stop_listening(self.id.inner());
    }
}

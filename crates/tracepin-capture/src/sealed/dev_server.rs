//! What a dev server makes of a file also depends on its config and on other files, so only the server can tell.

use std::collections::HashMap;

use anyhow::{Context, Result};
use tracepin_app::site::Server;
use tracepin_format::config::{App, Config};
use tracepin_format::layout::Workspace;
use tracepin_format::seal::Original;

/// It has the server's port and a new token each time, and nothing of the app's.
const VITE_CLIENT: &str = "/@vite/client";

/// Starts when it is first asked.
pub struct DevServer<'a> {
    workspace: &'a Workspace,
    app: &'a App,
    config: &'a Config,
    server: Option<Server>,
    /// By path and type of content.
    digests: HashMap<(String, String), Option<String>>,
}

impl<'a> DevServer<'a> {
    pub fn new(workspace: &'a Workspace, app: &'a App, config: &'a Config) -> Self {
        Self { workspace, app, config, server: None, digests: HashMap::new() }
    }

    /// The path of a file that replay does not see, and that is not compiled as it was.
    pub fn first_made_otherwise(&mut self, original: &Original) -> Result<Option<String>> {
        let unseen = original.files.iter().filter(|(_, file)| file.is_compiled && !file.is_replayed);
        for (path, file) in unseen.filter(|(path, _)| path.starts_with('/') && !path.ends_with(VITE_CLIENT)) {
            let content_type = file.response.header("content-type").unwrap_or("*/*");
            if self.digest(path, content_type)? != Some(&file.response.body) {
                return Ok(Some(path.clone()));
            }
        }
        Ok(None)
    }

    fn digest(&mut self, path: &str, content_type: &str) -> Result<Option<&String>> {
        if self.server.is_none() {
            self.server = Server::start(self.workspace, self.app, self.config)?;
        }
        let server = self.server.as_ref().context("the app has no server")?;
        let question = (path.to_owned(), content_type.to_owned());
        Ok(self.digests.entry(question).or_insert_with(|| server.digest(path, content_type)).as_ref())
    }
}

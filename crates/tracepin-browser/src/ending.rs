//! What is looked at once, when a state ends: its snapshot, its inspectors, any Three.js graph, and its screenshot.

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;
use tracepin_format::files;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::scenes::{Mask, Scene};

use crate::chrome::{CallError, Window};
use crate::json::parse_json;
use crate::still::{STILL, STILL_PURELY};
use crate::visit::Visit;

/// The decoding of images follows the real clock.
const MOST_SHOTS: usize = 6;

#[derive(Debug, Clone, Default)]
pub struct Ending {
    /// The state's `snapshot` expression as plain JSON.
    pub snapshot: Value,
    pub scene: Scene,
}

#[derive(Deserialize)]
struct Snapshot {
    plain: String,
    exact: String,
}

impl Ending {
    /// The parts that come from the page's scripts.
    pub(crate) async fn take(visit: &Visit<'_>, snapshot: Option<&str>) -> Result<Self> {
        let page = visit.tab.window.page();
        let mut ending = Self::default();
        if let Some(source) = snapshot {
            let call = page.run_as_user(format!("{STILL}.snapshot(({source}\n))"));
            ending = Self::with(visit.briefly("take the snapshot", visit.tab.while_running(call)).await?)?;
        }
        for (name, url) in inspectors(&visit.session.workspace, &visit.session.config.scenes.inspectors)? {
            let call = page.run_as_user::<String>(format!("{STILL}.inspect({url:?})"));
            let text = visit.briefly(&format!("run the inspector {name}"), visit.tab.while_running(call)).await?;
            ending.scene.inspectors.insert(name, parse_json(&text)?);
        }
        ending.with_three(visit).await
    }

    /// The same, if that can be shown to leave the app as it is.
    pub(crate) async fn take_if_pure(visit: &Visit<'_>, snapshot: Option<&str>) -> Result<Option<Self>> {
        if !visit.session.config.scenes.inspectors.is_empty() {
            return Ok(None);
        }
        let mut ending = Self::default();
        if let Some(source) = snapshot {
            let call = visit.tab.window.page().run_if_pure(format!("{STILL_PURELY}.snapshotAtOnce(({source}\n))"));
            let Ok(Some(snapshot)) = visit.briefly("take the snapshot", async { Ok(call.await) }).await? else {
                return Ok(None);
            };
            ending = Self::with(snapshot)?;
        }
        ending.with_three(visit).await.map(Some)
    }

    fn with(Snapshot { plain, exact }: Snapshot) -> Result<Self> {
        Ok(Self {
            snapshot: parse_json(&plain)?,
            scene: Scene { snapshot: Some(parse_json(&exact)?), ..Scene::default() },
        })
    }

    async fn with_three(mut self, visit: &Visit<'_>) -> Result<Self> {
        let read = async {
            match visit.tab.window.page().run::<Option<String>>(format!("{STILL}?.three()")).await {
                Err(CallError::Closed) => Ok(None),
                text => Ok(text?.map(|text| parse_json(&text)).transpose()?),
            }
        };
        self.scene.three = visit.briefly("read the Three.js scene", read).await?;
        Ok(self)
    }
}

/// Each inspector's name, and a URL from which any page can import it.
pub(crate) fn inspectors(workspace: &Workspace, paths: &[String]) -> Result<Vec<(String, String)>> {
    let mut inspectors = Vec::new();
    for path in paths {
        let file = workspace.path(path);
        let text = files::read_text(&file).with_context(|| {
            format!("an inspector cannot be used\nhelp: correct `inspectors` under [scenes] in {CONFIG}")
        })?;
        let name = file.file_stem().unwrap_or_default().to_owned();
        if inspectors.iter().any(|(other, _)| *other == name) {
            bail!("{CONFIG}: two inspectors are named {name}\nhelp: a file's name is its inspector's; rename one");
        }
        inspectors.push((name, format!("data:text/javascript;charset=utf-8;base64,{}", BASE64_STANDARD.encode(text))));
    }
    Ok(inspectors)
}

/// Each box that a state's masks cover, with the words for its mask, as left, top, width and height.
pub(crate) async fn masked_boxes(visit: &Visit<'_>, state: &str) -> Result<Vec<(String, [f64; 4])>> {
    let mut masked = Vec::new();
    for mask in visit.session.config.scenes.masks.iter().filter(|mask| mask.applies_to(state)) {
        let boxes = match mask {
            Mask::Region { region, .. } => vec![region.map(f64::from)],
            Mask::Selector { selector, .. } => {
                let boxes = async { Ok(visit.tab.window.probe("boxesOf", (selector,)).await?) };
                visit.briefly(&format!("find the mask {selector:?}"), boxes).await?
            }
        };
        masked.extend(boxes.into_iter().map(|found| (mask.to_string(), found)));
    }
    Ok(masked)
}

pub(crate) async fn steady_screenshot(window: &Window) -> Result<Vec<u8>> {
    window.probe::<()>("hideCaret", ()).await?;
    let mut last = window.screenshot().await?;
    for _ in 1..MOST_SHOTS {
        let earlier = std::mem::replace(&mut last, window.screenshot().await?);
        if earlier == last {
            break;
        }
    }
    window.probe::<()>("showCaret", ()).await?;
    Ok(last)
}

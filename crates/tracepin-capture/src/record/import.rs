//! Reads the JSON that the Recorder panel of Chrome DevTools exports.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;
use tracepin_format::states::Step;
use url::{Origin, Position, Url};

use super::script::{Script, password};

const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];

#[derive(Deserialize)]
struct Export {
    steps: Vec<Exported>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exported {
    r#type: String,
    /// Ways to find one element: each a selector, or a path of them through shadow roots.
    selectors: Vec<Value>,
    /// `main`, or the URL of a pop-up.
    target: Option<String>,
    frame: Vec<usize>,
    button: Option<String>,
    url: String,
    value: String,
    key: String,
    expression: String,
    width: u32,
    height: u32,
    x: f64,
    y: f64,
}

#[derive(Default)]
struct Importer<'a> {
    entry: &'a str,
    script: Script,
    origin: Option<Origin>,
    popups: Vec<String>,
    window: usize,
    held: Vec<String>,
    scrolled: HashMap<String, [f64; 2]>,
}

pub fn steps(text: &str, file: &str, entry: Option<&str>) -> Result<Vec<Step>> {
    let export: Export = serde_json::from_str(text).with_context(|| {
        format!("{file} is not a Recorder export\nhelp: in the Recorder panel of Chrome DevTools, export it as JSON")
    })?;
    let mut importer = Importer { entry: entry.unwrap_or("index.html"), ..Importer::default() };
    for (index, exported) in export.steps.into_iter().enumerate() {
        let step = importer.convert(exported).with_context(|| {
            format!("could not import step {} of {file}\nhelp: remove that step from the export", index + 1)
        })?;
        step.into_iter().for_each(|step| importer.script.push(step));
    }
    Ok(importer.script.steps)
}

impl Importer<'_> {
    fn convert(&mut self, step: Exported) -> Result<Option<Step>> {
        if let Some(target) = &step.target {
            self.switch_to(target);
        }
        let is_modifier = MODIFIERS.contains(&step.key.as_str());
        Ok(Some(match step.r#type.as_str() {
            "setViewport" => Step::Viewport { viewport: [step.width, step.height] },
            "navigate" => return self.navigate(&step.url),
            "click" if step.button.as_deref().is_some_and(|button| button != "primary") => {
                bail!("only the primary mouse button can be clicked")
            }
            "click" => Step::Click { click: selector(&step)?, force: false },
            "doubleClick" => Step::Dblclick { dblclick: selector(&step)?, force: false },
            "hover" => Step::Hover { hover: selector(&step)? },
            "change" => Step::Fill { fill: selector(&step)?, text: typed_text(step) },
            "keyDown" | "keyUp" if is_modifier => {
                self.held.retain(|key| *key != step.key);
                self.held.extend((step.r#type == "keyDown").then_some(step.key));
                return Ok(None);
            }
            "keyDown" => Step::Press { press: [self.held.as_slice(), &[step.key]].concat().join("+") },
            "scroll" => {
                let scroll = if step.selectors.is_empty() { "html".into() } else { selector(&step)? };
                let [x, y] = self.scrolled.insert(scroll.clone(), [step.x, step.y]).unwrap_or_default();
                Step::Scroll { scroll, by: Some([step.x - x, step.y - y]) }
            }
            "waitForElement" => Step::WaitFor { wait_for: selector(&step)? },
            "waitForExpression" => Step::WaitUntil { wait_until: step.expression },
            "keyUp" | "close" | "emulateNetworkConditions" => return Ok(None),
            other => bail!("no step does what {other:?} does"),
        }))
    }

    /// The first address is taken for the app's own, which capture serves elsewhere.
    fn navigate(&mut self, url: &str) -> Result<Option<Step>> {
        let url = Url::parse(url)?;
        let is_first = self.origin.is_none();
        let is_local = *self.origin.get_or_insert(url.origin()) == url.origin();
        let goto = if is_local { &url[Position::BeforePath..] } else { url.as_str() };
        let is_entry = goto == "/" || goto.trim_start_matches('/') == self.entry.trim_start_matches('/');
        self.scrolled.clear();
        Ok((!is_first || !is_entry).then(|| Step::Goto { goto: goto.to_owned() }))
    }

    fn switch_to(&mut self, target: &str) {
        if target != "main" && !self.popups.iter().any(|popup| popup == target) {
            self.popups.push(target.to_owned());
        }
        let window = self.popups.iter().position(|popup| popup == target).map_or(0, |index| index + 1);
        if std::mem::replace(&mut self.window, window) != window {
            self.script.push(Step::Window { window });
        }
    }
}

/// An export does not say which fields are passwords, but their selectors nearly always do.
fn typed_text(step: Exported) -> String {
    let names = Value::from(step.selectors).to_string().to_lowercase();
    if ["pass", "pwd", "secret"].iter().any(|word| names.contains(word)) { password() } else { step.value }
}

/// The most lasting of an element's selectors.
fn selector(step: &Exported) -> Result<String> {
    let ranked = step.selectors.iter().filter_map(|way| {
        let path = way.as_array().map_or(std::slice::from_ref(way), Vec::as_slice);
        let parts: Vec<_> = path.iter().filter_map(Value::as_str).map(selector_part).collect();
        Some((parts.iter().map(|(rank, _)| *rank).max()?, parts))
    });
    let (_, parts) = ranked.min_by_key(|(rank, _)| *rank).context("it has no selector")?;
    let frames = step.frame.iter().map(|index| format!("xpath=(//iframe|//frame)[{}]", index + 1));
    Ok(frames.chain(parts.into_iter().map(|(_, part)| part)).collect::<Vec<_>>().join(" >>> "))
}

fn selector_part(part: &str) -> (u8, String) {
    match part.split_once('/') {
        Some(("pierce", css)) => (1, css.to_owned()),
        Some(("xpath", path)) => (2, format!("xpath={path}")),
        Some(("text", text)) => (3, format!("text={text}")),
        Some(("aria", name)) => (4, format!("text={}", name.split("[role=").next().unwrap_or(name))),
        _ => (0, part.to_owned()),
    }
}

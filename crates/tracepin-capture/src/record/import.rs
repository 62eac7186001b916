//! Reads the JSON that the Recorder panel of Chrome DevTools exports.
//!
//! A step means what it does in the player of `@puppeteer/replay`. What no step of ours can do is refused by name.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tracepin_format::states::{Button, Modifier, Step};
use url::{Origin, Position, Url};

#[derive(Deserialize)]
struct Export {
    timeout: Option<f64>,
    steps: Vec<Map<String, Value>>,
}

/// One step. Each field is taken out as it is obeyed, so what is left was not.
struct Fields(Map<String, Value>);

#[derive(Default)]
struct Importer<'a> {
    entry: &'a str,
    /// How long a step may take here, in milliseconds.
    patience: f64,
    steps: Vec<Step>,
    origin: Option<Origin>,
    /// The number of the window that has been at each address.
    popups: BTreeMap<String, usize>,
    window: usize,
    is_closed: bool,
    /// The modifiers that are down, each with whether a step has used it.
    held: Vec<(Modifier, bool)>,
    /// The other keys that are down, each with whether anything but a key has come since.
    pressed: Vec<(String, bool)>,
}

/// `step_seconds` is the limit that the steps will run under.
pub fn steps(text: &str, file: &str, entry: Option<&str>, step_seconds: u64) -> Result<Vec<Step>> {
    // Serde's own message would quote the value that it stopped at, which may be a password.
    let export: Export = serde_json::from_str(text).map_err(|error| {
        anyhow::anyhow!(
            "{file} is not a Recorder export; see its line {}\n\
             help: in the Recorder panel of Chrome DevTools, export it as JSON",
            error.line()
        )
    })?;
    let (entry, patience) = (entry.unwrap_or("index.html"), step_seconds as f64 * 1000.0);
    let mut importer = Importer { entry, patience, ..Importer::default() };
    importer.check_timeout(export.timeout).with_context(|| format!("could not import {file}"))?;
    let mut refusals = Vec::new();
    for (fields, number) in export.steps.into_iter().zip(1..) {
        refusals.extend(importer.add(Fields(fields)).err().map(|why| format!("step {number} of {file}: {why}")));
    }
    ensure!(
        refusals.is_empty(),
        "could not import {}\nhelp: take that out of the export, or write the step yourself",
        refusals.join("\n  - nor ")
    );
    Ok(importer.steps)
}

impl Importer<'_> {
    fn add(&mut self, mut fields: Fields) -> Result<()> {
        let kind: String = fields.need("type")?;
        self.check_timeout(fields.take("timeout")?)?;
        let target: Option<String> = fields.take("target")?;
        // The player sends each key to the first window, but it was recorded in its target.
        if kind != "keyUp" {
            self.switch_to(target.as_deref().unwrap_or("main"))?;
        }
        // Each step waits for a page that is loading, which is all that the player does with these.
        for event in fields.take::<Vec<Value>>("assertedEvents")?.unwrap_or_default() {
            ensure!(event["type"] == "navigation", "assertedEvents has the unknown type {}", event["type"]);
            self.popups.extend(event["url"].as_str().filter(|_| self.window > 0).map(|url| (url.into(), self.window)));
        }
        if !kind.starts_with("key") && kind != "change" {
            self.pressed.iter_mut().for_each(|(_, spans_step)| *spans_step = true);
        }
        let step = self.convert(&kind, &mut fields)?;
        if let Some(name) = fields.0.keys().next() {
            bail!("the field {name} of a {kind} step is not known");
        }
        match (self.steps.last_mut(), step.map(serde_json::from_value).transpose()?) {
            (Some(Step::Fill { fill: last, text }), Some(Step::Fill { fill, text: new })) if *last == fill => {
                *text = new
            }
            (_, step) => self.steps.extend(step),
        }
        Ok(())
    }

    /// As the states file has it.
    fn convert(&mut self, kind: &str, fields: &mut Fields) -> Result<Option<Value>> {
        Ok(Some(match kind {
            "setViewport" => viewport(fields)?,
            "navigate" => return self.navigate(&fields.need::<String>("url")?),
            "click" | "doubleClick" => self.click(kind, fields)?,
            "hover" => json!({ "hover": fields.selector()? }),
            "change" => {
                // It may have been held for a capital letter.
                self.use_modifiers();
                json!({ "fill": fields.selector()?, "text": fields.need::<String>("value")? })
            }
            "keyDown" => return Ok(self.key_down(fields.need("key")?)),
            "keyUp" => return self.key_up(&fields.need::<String>("key")?),
            "scroll" => {
                fields.0.entry("selectors").or_insert(json!(["html"]));
                let to = [fields.take::<f64>("x")?, fields.take("y")?].map(Option::unwrap_or_default);
                json!({ "scroll": fields.selector()?, "to": to })
            }
            "waitForElement" => wait_for(fields)?,
            "waitForExpression" => {
                ensure!(fields.frames()?.is_empty(), "an expression cannot be evaluated in a frame");
                json!({ "waitUntil": fields.need::<String>("expression")? })
            }
            "close" if self.window > 0 => json!({ "eval": "close()" }),
            "close" => {
                self.is_closed = true;
                return Ok(None);
            }
            "emulateNetworkConditions" => {
                let [download, upload, latency] =
                    ["download", "upload", "latency"].map(|name| fields.need::<f64>(name));
                let is_unthrottled = download? < 0.0 && upload? < 0.0 && latency? <= 0.0;
                ensure!(is_unthrottled, "emulateNetworkConditions cannot slow down or cut the network");
                return Ok(None);
            }
            other => bail!("no step does what {other:?} does"),
        }))
    }

    fn click(&mut self, kind: &str, fields: &mut Fields) -> Result<Value> {
        let selector = fields.selector()?;
        let at = fields.take::<f64>("offsetX")?.zip(fields.take::<f64>("offsetY")?);
        // The player uses the mouse, whatever was recorded.
        fields.take::<String>("deviceType")?;
        let button = match fields.take::<String>("button")?.as_deref() {
            None | Some("primary") => None,
            Some("auxiliary") => Some(Button::Middle),
            Some("secondary") => Some(Button::Right),
            Some(other) => bail!("the button {other:?} cannot be clicked"),
        };
        let hold = fields.take::<f64>("duration")?.map(|milliseconds| milliseconds.round() as u64);
        let keys = self.use_modifiers();
        if kind == "click" {
            return Ok(json!({ "click": selector, "at": at, "button": button, "keys": keys, "hold": hold }));
        }
        ensure!(button.is_none(), "a doubleClick cannot have a button");
        ensure!(hold.is_none(), "a doubleClick cannot have a duration");
        ensure!(keys.is_empty(), "no key can be held during a doubleClick");
        Ok(json!({ "dblclick": selector, "at": at }))
    }

    fn key_down(&mut self, key: String) -> Option<Value> {
        if let Some(modifier) = modifier(&key) {
            self.held.retain(|(held, _)| *held != modifier);
            self.held.push((modifier, false));
            return None;
        }
        let chord: String = self.use_modifiers().iter().map(|modifier| format!("{modifier:?}+")).collect();
        let press = json!({ "press": chord + &key });
        self.pressed.retain(|(pressed, _)| *pressed != key);
        self.pressed.push((key, false));
        Some(press)
    }

    /// The Recorder also notes the release of the last key of a `change`, which `fill` has made already.
    fn key_up(&mut self, key: &str) -> Result<Option<Value>> {
        let spans_step = self.pressed.extract_if(.., |(pressed, _)| pressed == key).any(|(_, spans_step)| spans_step);
        ensure!(!spans_step, "keyUp ends a key that was held during other steps, and only a modifier can be");
        let released = self.held.extract_if(.., |(held, _)| Some(*held) == modifier(key)).last();
        Ok(released.filter(|(_, is_used)| !is_used).map(|(modifier, _)| json!({ "press": modifier })))
    }

    fn use_modifiers(&mut self) -> Vec<Modifier> {
        self.held.iter_mut().for_each(|(_, is_used)| *is_used = true);
        self.held.iter().map(|(modifier, _)| *modifier).collect()
    }

    /// The first address is taken for the app's own, which capture serves elsewhere.
    fn navigate(&mut self, url: &str) -> Result<Option<Value>> {
        let url = Url::parse(url).context("its url is no address")?;
        if !matches!(url.scheme(), "http" | "https") {
            ensure!(url.scheme() == "about", "a {}: address cannot be loaded", url.scheme());
            return Ok(self.origin.is_some().then(|| json!({ "goto": url.as_str() })));
        }
        let is_first = self.origin.is_none();
        let is_local = *self.origin.get_or_insert(url.origin()) == url.origin();
        let goto = if is_local { &url[Position::BeforePath..] } else { url.as_str() };
        let page = |path: &str| path.trim_start_matches('/').trim_end_matches("index.html").to_owned();
        Ok((!is_first || page(goto) != page(self.entry)).then(|| json!({ "goto": goto })))
    }

    fn switch_to(&mut self, target: &str) -> Result<()> {
        let next = self.popups.values().max().map_or(1, |last| last + 1);
        let window = if target == "main" { 0 } else { *self.popups.entry(target.into()).or_insert(next) };
        ensure!(window > 0 || !self.is_closed, "it acts on the first window after a close");
        if std::mem::replace(&mut self.window, window) != window {
            self.steps.push(Step::Window { window });
        }
        Ok(())
    }

    fn check_timeout(&self, timeout: Option<f64>) -> Result<()> {
        match timeout.filter(|timeout| *timeout > self.patience) {
            Some(timeout) => bail!("its timeout of {timeout} ms is above `step_seconds` under [limits]"),
            None => Ok(()),
        }
    }
}

fn modifier(key: &str) -> Option<Modifier> {
    serde_json::from_value(key.trim_end_matches("Left").trim_end_matches("Right").into()).ok()
}

fn viewport(fields: &mut Fields) -> Result<Value> {
    let scale = fields.take::<f64>("deviceScaleFactor")?;
    ensure!(scale.is_none_or(|scale| scale == 0.0 || scale == 1.0), "deviceScaleFactor can only be 1");
    for name in ["isMobile", "hasTouch", "isLandscape"] {
        ensure!(fields.take(name)? != Some(true), "{name} can only be false");
    }
    Ok(json!({ "viewport": [fields.need::<u32>("width")?, fields.need::<u32>("height")?] }))
}

fn wait_for(fields: &mut Fields) -> Result<Value> {
    let count = fields.take::<u32>("count")?.unwrap_or(1);
    // The schema's comment gives `==` as the default, and the player takes `>=`.
    let (at_least, at_most) = match fields.take::<String>("operator")?.as_deref() {
        None | Some(">=") => (Some(count).filter(|count| *count != 1), None),
        Some("==") => (Some(count).filter(|count| *count != 0), Some(count)),
        Some("<=") => (None, Some(count)),
        Some(other) => bail!("the operator {other:?} is not known"),
    };
    let selector = fields.selector()?;
    let attributes: BTreeMap<String, String> = fields.take("attributes")?.unwrap_or_default();
    let properties: Map<String, Value> = fields.take("properties")?.unwrap_or_default();
    // It turns the whole condition round, and says nothing of what can be seen.
    let not = fields.take("visible")? == Some(false);
    let is_absence = matches!((not, at_least, at_most), (true, None, None) | (false, None, Some(0)));
    if is_absence && attributes.is_empty() && properties.is_empty() {
        return Ok(json!({ "waitGone": selector }));
    }
    Ok(json!({
        "waitFor": selector,
        "atLeast": at_least,
        "atMost": at_most,
        "attributes": attributes,
        "properties": properties,
        "not": not,
    }))
}

impl Fields {
    fn take<T: serde::de::DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let value = self.0.shift_remove(name).unwrap_or_default();
        serde_json::from_value(value).ok().with_context(|| format!("its {name} has the wrong type"))
    }

    fn need<T: serde::de::DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.take(name)?.with_context(|| format!("it has no {name}"))
    }

    fn frames(&mut self) -> Result<Vec<String>> {
        let indexes: Vec<usize> = self.take("frame")?.unwrap_or_default();
        Ok(indexes.iter().map(|index| format!("xpath=(//iframe|//frame)[{}]", index + 1)).collect())
    }

    /// The most lasting of the ways to find the element. Each is a selector, or a path of them through shadow roots.
    fn selector(&mut self) -> Result<String> {
        let ways: Vec<Value> = self.need("selectors")?;
        let ranked = ways.iter().filter_map(|way| {
            let path = way.as_array().map_or(std::slice::from_ref(way), Vec::as_slice);
            let parts: Vec<_> = path.iter().filter_map(Value::as_str).map(selector_part).collect();
            Some((parts.iter().map(|(rank, _)| *rank).max()?, parts))
        });
        let (_, parts) = ranked.min_by_key(|(rank, _)| *rank).context("it has no selector")?;
        Ok(self.frames()?.into_iter().chain(parts.into_iter().map(|(_, part)| part)).collect::<Vec<_>>().join(" >>> "))
    }
}

fn selector_part(part: &str) -> (u8, String) {
    match part.split_once('/') {
        Some(("pierce", css)) => (1, format!("pierce={css}")),
        Some(("xpath", path)) => (2, format!("xpath={path}")),
        Some(("text", text)) => (3, format!("text*={text}")),
        Some(("aria", name)) => (4, format!("aria={name}")),
        _ => (0, part.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn import(exported: Value) -> Result<Value> {
        steps(&json!({ "steps": exported }).to_string(), "flow.json", None, 30).map(|steps| json!(steps))
    }

    #[test]
    fn each_field_keeps_its_meaning() {
        let key = |kind: &str, key: &str| json!({ "type": kind, "key": key });
        let imported = import(json!([
            { "type": "navigate", "url": "http://localhost:3000/index.html" },
            key("keyDown", "ShiftLeft"),
            { "type": "click", "selectors": [["aria/Go"], ["text/Go"]], "offsetX": 2, "offsetY": 3, "button": "secondary" },
            key("keyDown", "Tab"), key("keyUp", "Tab"), key("keyUp", "ShiftLeft"), key("keyDown", "Alt"), key("keyUp", "Alt"),
            { "type": "scroll", "y": 40, "frame": [1] },
            { "type": "waitForElement", "selectors": [".a"], "visible": false },
            { "type": "waitForElement", "selectors": [["my-list", "li"]], "count": 2, "operator": "==", "attributes": { "a": "b" } },
            { "type": "hover", "selectors": ["a"], "target": "http://a/1", "assertedEvents": [{ "type": "navigation", "url": "http://a/2" }] },
            { "type": "close", "target": "http://a/2" },
            { "type": "waitForExpression", "expression": "ready" },
        ]));
        let expected = json!([
            { "click": "text*=Go", "at": [2.0, 3.0], "button": "right", "keys": ["Shift"] },
            { "press": "Shift+Tab" },
            { "press": "Alt" },
            { "scroll": "xpath=(//iframe|//frame)[2] >>> html", "to": [0.0, 40.0] },
            { "waitGone": ".a" },
            { "waitFor": "my-list >>> li", "atLeast": 2, "atMost": 2, "attributes": { "a": "b" } },
            { "window": 1 }, { "hover": "a" }, { "eval": "close()" },
            { "window": 0 }, { "waitUntil": "ready" },
        ]);
        assert_eq!(imported.unwrap(), expected);
    }

    #[test]
    fn all_that_cannot_be_done_is_named() {
        let refusal = import(json!([
            { "type": "setViewport", "width": 1, "height": 1, "isMobile": true },
            { "type": "emulateNetworkConditions", "download": 0, "upload": 0, "latency": 0 },
            { "type": "hover", "selectors": ["a"], "force": 1 },
            { "type": "keyDown", "key": "a", "timeout": 60000 },
            { "type": "keyDown", "key": "ArrowUp" }, { "type": "hover", "selectors": ["a"] }, { "type": "keyUp", "key": "ArrowUp" },
            { "type": "change", "selectors": ["a"], "value": ["hunter2"] },
        ]));
        let refusal = refusal.unwrap_err().to_string();
        for name in ["step 1 of flow.json: isMobile", "emulateNetwork", "field force", "timeout", "step 7", "its value"]
        {
            assert!(refusal.contains(name), "{refusal}");
        }
        assert!(!refusal.contains("hunter2"));
    }
}

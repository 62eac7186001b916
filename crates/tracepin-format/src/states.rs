//! The states file: the ways through the app that capture walks.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::common::Ranged;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::layout::{STATES, Workspace};
use crate::{files, schema};

const FIRST_FILE: &str = "{\n  \"states\": [\n    { \"id\": \"boot\" }\n  ]\n}\n";

/// The states of an app, and the steps that reach each one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct States {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The version of this file's format: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// The folder to serve, relative to the workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// The page that states start from, relative to the app's URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    pub states: Vec<State>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub id: String,
    /// A note for readers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The state whose steps run first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The page to start from in place of the file's, here and in the states after this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// A saved login to start with, here and in the states after this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login: Option<String>,
    /// A file of answers that stand in for a server's, here and in the states after this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mocks: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// An expression that summarises the state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
}

/// One thing to do or to wait for. `${env:NAME}` in its text stands for a secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, rename_all_fields = "camelCase")]
pub enum Step {
    /// Clicks the centre of an element. `force` does so even if it is covered or disabled.
    Click {
        click: String,
        /// The point to use instead of the centre, in pixels from the top left corner.
        #[serde(skip_serializing_if = "Option::is_none")]
        at: Option<[f64; 2]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        button: Option<Button>,
        /// The modifiers that are held during the click.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        keys: Vec<Modifier>,
        /// How many milliseconds the button stays down.
        #[serde(skip_serializing_if = "Option::is_none")]
        hold: Option<u64>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        force: bool,
    },
    /// Double-clicks the centre of an element.
    Dblclick {
        dblclick: String,
        /// The point to use instead of the centre, in pixels from the top left corner.
        #[serde(skip_serializing_if = "Option::is_none")]
        at: Option<[f64; 2]>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        force: bool,
    },
    /// Moves the mouse to the centre of an element.
    Hover {
        hover: String,
        /// The point to use instead of the centre, in pixels from the top left corner.
        #[serde(skip_serializing_if = "Option::is_none")]
        at: Option<[f64; 2]>,
    },
    /// Presses on an element, moves by `[dx, dy]`, and releases.
    Drag {
        drag: String,
        /// The point to use instead of the centre, in pixels from the top left corner.
        #[serde(skip_serializing_if = "Option::is_none")]
        at: Option<[f64; 2]>,
        by: [f64; 2],
    },
    /// Gives an element the focus.
    Focus { focus: String },
    /// Replaces the content of a field, key by key.
    Fill { fill: String, text: String },
    /// Presses one key: `Enter`, `a`, `Control+z`.
    Press { press: String },
    /// Chooses the option with this value or label.
    Select { select: String, value: String },
    /// Gives files of the workspace to a file input.
    Upload { upload: String, files: Vec<String> },
    /// Scrolls an element by `[dx, dy]`, to `[x, y]`, or into view.
    Scroll {
        scroll: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Option<[f64; 2]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        to: Option<[f64; 2]>,
    },
    /// Resizes the page to `[width, height]`.
    Viewport { viewport: [u32; 2] },
    /// Navigates to a path or a `#hash`.
    Goto { goto: String },
    /// Sets the answer to the dialogs that follow; `text` is typed into a prompt.
    Dialog {
        dialog: Answer,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    /// Sends the following steps to another window: 0 is the first, 1 the first pop-up.
    Window { window: usize },
    /// Waits for a selector to match.
    WaitFor {
        wait_for: String,
        /// Only visible matches count.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        visible: bool,
        /// Only matches that hold this text count, letter case aside.
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        /// The same with a JavaScript regular expression.
        #[serde(skip_serializing_if = "Option::is_none")]
        pattern: Option<String>,
        /// How many must count: 1, or 0 beside `atMost`.
        #[serde(skip_serializing_if = "Option::is_none")]
        at_least: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        at_most: Option<u32>,
        /// What every match that counts must have.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        attributes: BTreeMap<String, String>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        properties: BTreeMap<String, Value>,
        /// Waits until all of this is no longer so.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        not: bool,
    },
    /// Waits until a selector matches nothing.
    WaitGone { wait_gone: String },
    /// Waits for an expression to be truthy.
    WaitUntil { wait_until: String },
    /// Waits for milliseconds.
    Wait { wait: u64 },
    /// Waits for animation frames.
    Frames { frames: u32 },
    /// Evaluates JavaScript in the page, and awaits the result.
    Eval { eval: String },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    #[default]
    Accept,
    Dismiss,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl Step {
    /// Whether it waits for something to happen.
    pub fn is_wait(&self) -> bool {
        matches!(self, Self::WaitFor { .. } | Self::WaitGone { .. } | Self::WaitUntil { .. } | Self::Window { .. })
    }

    /// A plain click on the centre.
    pub fn click(selector: &str) -> Self {
        Self::Click { click: selector.into(), at: None, button: None, keys: Vec::new(), hold: None, force: false }
    }

    /// A wait for one match.
    pub fn wait_for(selector: &str) -> Self {
        let (visible, text, pattern, at_least, at_most, attributes, properties, not) = Default::default();
        Self::WaitFor {
            wait_for: selector.into(),
            visible,
            text,
            pattern,
            at_least,
            at_most,
            attributes,
            properties,
            not,
        }
    }
}

impl States {
    /// The workspace's states; with no file, the one state `boot`.
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let path = workspace.path(STATES);
        if path.exists() { Self::parse(&files::read_written(&path)?) } else { Self::parse(FIRST_FILE) }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        let value: Value = jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| {
            let (line, column) = (error.line_display(), error.column_display());
            anyhow!("{STATES}:{line}:{column}: {}\nhelp: this file is JSON, with comments allowed", error.kind())
        })?;
        if value.is_null() {
            bail!("{STATES} is empty\nhelp: delete it, or start with {{ \"states\": [{{ \"id\": \"boot\" }}] }}");
        }
        let states: Self = schema::parse(value, STATES)?;
        states.validate().map_err(|error| anyhow!("{STATES}: {error}"))?;
        Ok(states)
    }

    /// Adds states at the end of the workspace's file, whose comments and layout stay as they are.
    pub fn append(workspace: &Workspace, states: &[State]) -> Result<()> {
        if states.is_empty() { Ok(()) } else { Self::edit(workspace, |text| appended(text, states)) }
    }

    /// The same, but that a state takes the place of one with its id.
    pub fn put(workspace: &Workspace, states: &[State]) -> Result<()> {
        if states.is_empty() { Ok(()) } else { Self::edit(workspace, |text| states.iter().try_fold(text, with_state)) }
    }

    fn edit(workspace: &Workspace, change: impl FnOnce(String) -> Result<String>) -> Result<()> {
        workspace.change("adding states", || {
            let path = workspace.path(STATES);
            let text = if path.exists() { files::read_written(&path)? } else { FIRST_FILE.to_owned() };
            let text = change(text)?;
            Self::parse(&text)?;
            files::write(&path, text)
        })
    }

    pub fn get(&self, id: &str) -> Result<&State> {
        self.states.iter().find(|state| state.id == id).ok_or_else(|| {
            let known = self.states.iter().map(|state| state.id.as_str());
            anyhow!("there is no state named {id:?}\n{}", schema::suggest(id, known))
        })
    }

    /// A state's ancestors from the first, then the state itself.
    pub fn chain(&self, id: &str) -> Result<Vec<&State>> {
        let mut chain = vec![self.get(id)?];
        while let Some(after) = &chain[chain.len() - 1].after {
            if let Some(start) = chain.iter().position(|state| state.id == *after) {
                let ids: Vec<_> = chain[start..].iter().map(|state| state.id.as_str()).collect();
                bail!("states form a cycle: {} after {after}\nhelp: remove one \"after\"", ids.join(" after "));
            }
            chain.push(self.get(after)?);
        }
        chain.reverse();
        Ok(chain)
    }

    /// The chain of each of these states, in the order of the file; of all states if none is named.
    pub fn chains(&self, ids: &[String]) -> Result<Vec<Vec<&State>>> {
        ids.iter().try_for_each(|id| self.get(id).map(drop))?;
        let wanted = self.states.iter().filter(|state| ids.is_empty() || ids.contains(&state.id));
        wanted.map(|state| self.chain(&state.id)).collect()
    }

    fn validate(&self) -> Result<()> {
        if self.states.is_empty() {
            bail!("there are no states\nhelp: start with {{ \"id\": \"boot\" }}");
        }
        let mut seen = std::collections::HashSet::new();
        for state in &self.states {
            if state.id.is_empty() {
                bail!("a state has an empty id\nhelp: give it a name");
            }
            // Ids name files, and some file systems ignore case.
            if !seen.insert(state.id.to_lowercase()) {
                bail!("two states are named {:?}, letter case aside\nhelp: rename one", state.id);
            }
            if state.entry.is_some() && state.after.is_some() {
                bail!(
                    "state {:?} has both \"entry\" and \"after\"\nhelp: go on to another page with a \"goto\" step",
                    state.id
                );
            }
            self.chain(&state.id)?;
        }
        Ok(())
    }
}

fn appended(mut text: String, states: &[State]) -> Result<String> {
    let tree = jsonc_parser::parse_to_ast(&text, &Default::default(), &ParseOptions::default())?.value;
    let last = tree.as_ref().and_then(|tree| tree.as_object()?.get_array("states")?.elements.last());
    let end = last.map(Ranged::end).ok_or_else(|| anyhow!("{STATES} has no states"))?;
    let added = states.iter().map(|state| Ok(format!(",\n    {}", spelled(state)?))).collect::<Result<String>>()?;
    text.insert_str(end, &with_line_ends_of(&text, added));
    Ok(text)
}

fn with_state(mut text: String, state: &State) -> Result<String> {
    let tree = jsonc_parser::parse_to_ast(&text, &Default::default(), &ParseOptions::default())?.value;
    let all = tree.as_ref().and_then(|tree| tree.as_object()?.get_array("states"));
    let mut all = all.into_iter().flat_map(|list| &list.elements).filter_map(|element| element.as_object());
    let same = all.find(|other| other.get_string("id").is_some_and(|id| id.value == state.id));
    let Some(place) = same.map(|same| same.start()..same.end()) else {
        return appended(text, std::slice::from_ref(state));
    };
    text.replace_range(place, &with_line_ends_of(&text, spelled(state)?));
    Ok(text)
}

/// With a step a line, as an element of `states`.
fn spelled(state: &State) -> Result<String> {
    let fields = serde_json::to_value(state)?;
    let field = |(key, value): (&String, &Value)| match value.as_array() {
        Some(steps) => format!(
            "{key:?}: [\n        {}\n      ]",
            steps.iter().map(one_line).collect::<Vec<_>>().join(",\n        ")
        ),
        None => format!("{key:?}: {value}"),
    };
    let fields: Vec<_> = fields.as_object().into_iter().flatten().map(field).collect();
    Ok(format!("{{\n      {}\n    }}", fields.join(",\n      ")))
}

fn with_line_ends_of(text: &str, added: String) -> String {
    if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added }
}

fn one_line(step: &Value) -> String {
    let fields = step.as_object().into_iter().flatten().map(|(key, value)| format!("{key:?}: {value}"));
    format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn appending_keeps_comments() {
        let state = State { id: "b".into(), steps: vec![Step::Wait { wait: 1 }], ..State::default() };
        let text =
            appended("{ \"states\": [ /* é */ { \"id\": \"a\" }, // last\n] }".into(), std::slice::from_ref(&state))
                .unwrap();
        assert!(text.contains("/* é */") && text.contains("// last"));
        assert_eq!(States::parse(&text).unwrap().states[1], state);
    }

    fn error(states: &str) -> String {
        States::parse(&format!(r#"{{ "states": [{states}] }}"#)).unwrap_err().to_string()
    }

    #[test]
    fn comments_and_trailing_commas_are_allowed() {
        let states =
            States::parse("// ours\r\n{ \"states\": [{ \"id\": \"a\", \"steps\": [{ \"waitFor\": \"p\" },], },] }");
        assert_eq!(states.unwrap().states[0].steps, [Step::wait_for("p")]);
    }

    #[test]
    fn mistakes_are_placed_and_explained() {
        for (states, expected) in [
            (r#"{ "id": "a", "step": [] }"#, "unknown key \"step\" in states[0]\nhelp: did you mean \"steps\"?"),
            (r#"{ "id": "a", "steps": [{ "clik": "p" }] }"#, "states[0].steps[0]\nhelp: did you mean \"click\"?"),
            (r#"{ "id": "a", "steps": [{ "fill": "p" }] }"#, "states[0].steps[0] lacks the key \"text\""),
            (r#"{ "id": "a", "steps": [{ "wait": "1s" }] }"#, "steps[0].wait must be of type integer"),
            (r#"{ "id": "a", "steps": [{ "wait": -1 }] }"#, "steps[0].wait must be at least 0"),
            (r#"{ "id": "a", "steps": [{ "dialog": "acept" }] }"#, "did you mean \"accept\"?"),
            (r#"{ "id": "a", "after": "b" }, { "id": "b", "after": "a" }"#, "cycle: a after b after a"),
            (r#"{ "id": "boot" }, { "id": "b", "after": "bot" }"#, "named \"bot\"\nhelp: did you mean \"boot\"?"),
            (r#"{ "id": "a" }, { "id": "b", "after": "a", "entry": "b.html" }"#, "has both \"entry\" and \"after\""),
            (r#"{ "id": "a" }, { "id": "A" }"#, "two states are named"),
            (r#"{ "id": "a" } { "id": "b" }"#, "state-dag.json:1:"),
            ("", "there are no states"),
        ] {
            assert!(error(states).contains(expected), "{}", error(states));
        }
    }

    #[test]
    fn an_empty_file_says_how_to_start() {
        for text in ["", " \r\n", "// Later.\n"] {
            assert!(States::parse(text).unwrap_err().to_string().contains("is empty\nhelp: delete it, or start with"));
        }
    }

    #[test]
    fn a_newer_file_says_so() {
        let error = States::parse(r#"{ "version": 2, "flows": [] }"#).unwrap_err();
        assert!(error.to_string().contains("newer tracepin"));
    }
}

//! The accessibility tree as indented lines: `checkbox 'Buy milk' checked`.
//!
//! Elements with no meaning are left out, so wrapping content in a `<div>` changes no line.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::Window;

const TEXT: &str = "text";
const MEANINGLESS: [&str; 5] = ["generic", "none", "LayoutTable", "LayoutTableRow", "LayoutTableCell"];
const PROPERTIES: [&str; 15] = [
    "level",
    "checked",
    "pressed",
    "selected",
    "expanded",
    "disabled",
    "readonly",
    "required",
    "invalid",
    "modal",
    "focused",
    "valuemin",
    "valuemax",
    "valuetext",
    "url",
];
const LONGEST_URL: usize = 200;

struct Item {
    role: String,
    name: String,
    details: String,
    children: Vec<Item>,
}

struct Tree<'a> {
    nodes: HashMap<&'a str, &'a Value>,
    hide: &'a dyn Fn(&str) -> String,
}

/// The page's tree, and then that of each frame.
pub struct Accessibility(Vec<Value>);

impl Window {
    pub async fn accessibility(&self) -> Result<Accessibility> {
        let frames = self.client.call("Page.getFrameTree", json!({})).await?;
        let (mut waiting, mut trees) = (vec![&frames["frameTree"]], Vec::new());
        while let Some(frame) = waiting.pop() {
            let tree = self.client.call("Accessibility.getFullAXTree", json!({ "frameId": frame["frame"]["id"] }));
            trees.push(tree.await?);
            waiting.extend(list(&frame["childFrames"]).iter().rev());
        }
        Ok(Accessibility(trees))
    }
}

impl Accessibility {
    /// `hide` gets each text before it is quoted.
    pub fn lines(&self, hide: &dyn Fn(&str) -> String) -> Vec<String> {
        self.0.iter().flat_map(|tree| outline(list(&tree["nodes"]), hide)).collect()
    }
}

fn outline(nodes: &[Value], hide: &dyn Fn(&str) -> String) -> Vec<String> {
    let tree = Tree { nodes: nodes.iter().filter_map(|node| Some((node["nodeId"].as_str()?, node))).collect(), hide };
    let (mut items, mut lines) = (Vec::new(), Vec::new());
    nodes.iter().filter(|node| node["parentId"].is_null()).for_each(|root| tree.add(root, &mut items));
    tree.write(&items, 0, &mut lines);
    lines
}

impl Tree<'_> {
    fn add(&self, node: &Value, siblings: &mut Vec<Item>) {
        let (role, name) = (text(&node["role"]), text(&node["name"]));
        let is_ignored = node["ignored"] == true;
        if matches!(&*role, "StaticText" | "LineBreak") {
            if !is_ignored {
                add_text(&name, siblings);
            }
            return;
        }
        let children = list(&node["childIds"]).iter().filter_map(|id| self.nodes.get(id.as_str()?));
        if is_ignored
            || role == "InlineTextBox"
            || MEANINGLESS.contains(&&*role) && (name.is_empty() || role != "generic")
        {
            // Boxes that hold "1" and "23" must not read as those that hold "12" and "3".
            let gap = if is_ignored || role == "InlineTextBox" { "" } else { " " };
            add_text(gap, siblings);
            children.for_each(|child| self.add(child, siblings));
            return add_text(gap, siblings);
        }
        let mut item = Item { details: self.details(node, &role), role, name, children: Vec::new() };
        children.for_each(|child| self.add(child, &mut item.children));
        let repeats = [squeeze(&item.name), squeeze(&text(&node["value"]))];
        item.children.retain(|child| child.role != TEXT || !repeats.contains(&squeeze(&child.name)));
        siblings.push(item);
    }

    fn details(&self, node: &Value, role: &str) -> String {
        let quoted = |text: &str| quoted(&(self.hide)(text));
        let mut details = String::new();
        match text(&node["value"]) {
            value if value.is_empty() => {}
            // Not even the length of a password is kept.
            value if value.chars().all(|character| character == '•') => details += " value=•••",
            value => details += &format!(" value={}", quoted(&value)),
        }
        for name in PROPERTIES {
            let property = list(&node["properties"]).iter().find(|property| property["name"] == name);
            match property.map(|property| text(&property["value"])).as_deref() {
                None | Some("" | "false") => {}
                Some(_) if name == "focused" && role == "RootWebArea" || name == "level" && role == "listitem" => {}
                Some(url) if name == "url" && (url.starts_with("blob:") || url.len() > LONGEST_URL) => {}
                Some("true") => details += &format!(" {name}"),
                Some(value) if value.parse::<f64>().is_ok() => details += &format!(" {name}={}", (self.hide)(value)),
                Some(value) => details += &format!(" {name}={}", quoted(value)),
            }
        }
        details
    }

    fn write(&self, items: &[Item], depth: usize, lines: &mut Vec<String>) {
        for Item { role, name, details, children } in items {
            let name = squeeze(&(self.hide)(name));
            if role == TEXT && name.is_empty() {
                continue;
            }
            let name = if name.is_empty() { name } else { format!(" {}", quoted(&name)) };
            lines.push(format!("{}{role}{name}{details}", "  ".repeat(depth)));
            self.write(children, depth + 1, lines);
        }
    }
}

/// Where one text node ends and the next starts is up to the code that made them.
fn add_text(text: &str, siblings: &mut Vec<Item>) {
    match siblings.last_mut() {
        Some(last) if last.role == TEXT => last.name += text,
        _ => siblings.push(Item { role: TEXT.into(), name: text.into(), details: String::new(), children: Vec::new() }),
    }
}

/// Single quotes need no escape in the stored JSON.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

fn text(value: &Value) -> String {
    match &value["value"] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

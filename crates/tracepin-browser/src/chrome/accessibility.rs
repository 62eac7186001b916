//! The accessibility tree as indented lines: `checkbox 'Buy milk' checked`.
//!
//! Elements with no meaning are left out, so wrapping content in a `<div>` changes no line.

use std::collections::HashMap;

use anyhow::Result;
use chromiumoxide::cdp::browser_protocol::accessibility::GetFullAxTreeParams;
use chromiumoxide::cdp::browser_protocol::page::GetFrameTreeParams;
use serde::Deserialize;
use serde_json::Value;

use super::connection::Client;
use super::events::Frame;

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
    nodes: HashMap<&'a str, &'a Node>,
    hide: &'a dyn Fn(&str) -> String,
}

/// The page's tree, and then that of each frame.
pub struct Accessibility(Vec<Nodes>);

// The protocol's own types list every property that Chrome had when they were made, and refuse any other.
#[derive(Deserialize)]
struct Nodes {
    nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    node_id: String,
    parent_id: Option<String>,
    child_ids: Vec<String>,
    ignored: bool,
    role: Held,
    name: Held,
    value: Held,
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Held,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Held {
    value: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frames {
    frame_tree: FrameTree,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameTree {
    frame: Frame,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

impl Accessibility {
    pub(super) async fn read(client: &Client) -> Result<Self> {
        let frames: Frames = client.call_for(GetFrameTreeParams {}).await?;
        let mut waiting = vec![frames.frame_tree];
        let mut trees = Vec::new();
        while let Some(FrameTree { frame, child_frames }) = waiting.pop() {
            trees.push(client.call_for(GetFullAxTreeParams::builder().frame_id(frame.id).build()).await?);
            waiting.extend(child_frames.into_iter().rev());
        }
        Ok(Self(trees))
    }

    /// `hide` gets each text before it is quoted.
    pub fn lines(&self, hide: &dyn Fn(&str) -> String) -> Vec<String> {
        self.0.iter().flat_map(|tree| outline(&tree.nodes, hide)).collect()
    }

    /// Leaves out the addresses of links and images.
    pub fn without_addresses(mut self) -> Self {
        for node in self.0.iter_mut().flat_map(|tree| &mut tree.nodes) {
            node.properties.retain(|property| property.name != "url");
        }
        self
    }
}

fn outline(nodes: &[Node], hide: &dyn Fn(&str) -> String) -> Vec<String> {
    let tree = Tree { nodes: nodes.iter().map(|node| (node.node_id.as_str(), node)).collect(), hide };
    let mut items = Vec::new();
    for root in nodes.iter().filter(|node| node.parent_id.is_none()) {
        tree.add(root, &mut items);
    }
    let mut lines = Vec::new();
    tree.write(&items, 0, &mut lines);
    lines
}

impl Tree<'_> {
    fn add(&self, node: &Node, siblings: &mut Vec<Item>) {
        let (role, name) = (text(&node.role), text(&node.name));
        let is_ignored = node.ignored;
        if matches!(&*role, "StaticText" | "LineBreak") {
            if !is_ignored {
                add_text(&name, siblings);
            }
            return;
        }
        let children = node.child_ids.iter().filter_map(|id| self.nodes.get(id.as_str()));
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
        let repeats = [squeeze(&item.name), squeeze(&text(&node.value))];
        item.children.retain(|child| child.role != TEXT || !repeats.contains(&squeeze(&child.name)));
        siblings.push(item);
    }

    fn details(&self, node: &Node, role: &str) -> String {
        let quoted = |text: &str| quoted(&(self.hide)(text));
        let mut details = String::new();
        match text(&node.value) {
            value if value.is_empty() => {}
            // Not even the length of a password is kept.
            value if value.chars().all(|character| character == '•') => details += " value=•••",
            value => details += &format!(" value={}", quoted(&value)),
        }
        for name in PROPERTIES {
            let property = node.properties.iter().find(|property| property.name == name);
            match property.map(|property| text(&property.value)).as_deref() {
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

fn text(held: &Held) -> String {
    match &held.value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

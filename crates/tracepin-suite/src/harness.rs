//! What the test files of every kind are written with: the harness that they import, and its templates.

use anyhow::Result;
use tracepin_format::files;
use tracepin_format::layout::{CHARACTERIZE, Workspace, relative_to};

pub const HARNESS: &str = ".lab/characterize/harness.mjs";

/// Writes what every kind of test file needs beside it.
pub fn write_support(workspace: &Workspace) -> Result<()> {
    let ignored = workspace.path(CHARACTERIZE).join(".gitignore");
    if !ignored.exists() {
        files::write(&ignored, "/traces/\n/reports/\n/cache/\n")?;
    }
    files::write(&workspace.path(HARNESS), tracepin_runtime::source("harness/harness.js"))
}

pub fn specifier(folder: &str, file: &str) -> String {
    let path = relative_to(folder.into(), file.into());
    if path.starts_with("../") { path } else { format!("./{path}") }
}

/// A string literal on one line, whatever the text holds.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('\'');
    for character in text.chars() {
        match character {
            '\'' | '\\' => literal.extend(['\\', character]),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                literal.push_str(&format!("\\u{:04x}", character as u32));
            }
            _ => literal.push(character),
        }
    }
    // Vitest looks for these in the whole text of a file, strings included.
    literal.replace("@vitest-", "\\u0040vitest-").replace("@jest-", "\\u0040jest-") + "'"
}

/// Fills each `{{name}}` in one pass, so that a value is never read as a template.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = tracepin_runtime::source(&format!("harness/{template}.template")).split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
        text.extend([values.iter().find(|value| value.0 == name).map_or("", |value| value.1), rest]);
    }
    text
}

//! Reads unified diffs, and writes the short one that shows a mutant.

use std::ops::Range as Lines;

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet, PatchSetParseError};
use diffy::{Hunk, HunkRange, Line, Patch};
use similar::{ChangeTag, TextDiff};
use tracepin_instrument::syntax::Range;

/// How much of a long line is shown on each side of a change, and of a long change.
const CONTEXT_BYTES: usize = 80;
const MOST_CHARACTERS: usize = 240;
const MOST_LINES: usize = 4;

/// What a diff does to one file.
#[derive(Debug, PartialEq)]
pub struct FileDiff {
    /// As the diff spells it, with any `b/`.
    pub path: String,
    pub changes: Vec<Change>,
}

/// A run of removed and added lines, counted from 1.
#[derive(Debug, PartialEq)]
pub struct Change {
    pub old: Lines<u32>,
    pub new: Lines<u32>,
    pub added: Vec<String>,
}

impl FileDiff {
    /// A diff may start its paths further up than the workspace.
    pub fn is_of(&self, file: &str) -> bool {
        self.path.strip_suffix(file).is_some_and(|head| head.is_empty() || head.ends_with('/'))
    }
}

impl Change {
    /// The added lines, or the two that removed ones stood between.
    pub fn touched(&self) -> Lines<u32> {
        if self.new.is_empty() { self.new.start.saturating_sub(1)..self.new.end + 1 } else { self.new.clone() }
    }
}

/// A diff with no changed lines, such as one of renames, gives none.
pub fn parse(text: &str) -> Result<Vec<FileDiff>, PatchSetParseError> {
    let text = with_plain_line_ends(text);
    if !text.lines().any(|line| line.starts_with("+++ ")) {
        return Ok(Vec::new());
    }
    PatchSet::parse(&text, ParseOptions::unidiff()).map(|file| Ok(file_diff(&file?))).collect()
}

/// Neither git nor the parser takes a header that ends in a carriage return.
pub fn with_plain_line_ends(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\n"]).collect()
}

fn file_diff(file: &FilePatch<str>) -> FileDiff {
    let path = match file.operation() {
        FileOperation::Delete(path) | FileOperation::Create(path) => path,
        FileOperation::Modify { modified, .. } => modified,
        FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => to,
    };
    let hunks = file.patch().as_text().map(Patch::hunks).unwrap_or_default();
    FileDiff { path: path.to_string(), changes: hunks.iter().flat_map(changes).collect() }
}

fn changes(hunk: &Hunk<str>) -> Vec<Change> {
    // An empty side names the line before it.
    let first_line = |side: HunkRange| (side.start() + usize::from(side.is_empty())) as u32;
    let mut old = first_line(hunk.old_range());
    let mut new = first_line(hunk.new_range());
    let is_context = |line: &Line<str>| matches!(line, Line::Context(_));
    let mut changes = Vec::new();
    for run in hunk.lines().chunk_by(|a, b| is_context(a) == is_context(b)) {
        let mut change = Change { old: old..old, new: new..new, added: Vec::new() };
        for line in run {
            match line {
                Line::Context(_) => (old, new) = (old + 1, new + 1),
                Line::Delete(_) => old += 1,
                Line::Insert(text) => {
                    new += 1;
                    change.added.push(text.trim_end_matches('\n').into());
                }
            }
        }
        if !is_context(&run[0]) {
            change.old.end = old;
            change.new.end = new;
            changes.push(change);
        }
    }
    changes
}

/// The lines that differ, each after a `-` or a `+`. A minified file gives the neighbourhood of the change.
pub fn of_replacement(text: &str, range: Range, replacement: &str) -> String {
    let (start, end) = (range.start as usize, range.end as usize);
    let (from, to) =
        (text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES)), text.ceil_char_boundary(end + CONTEXT_BYTES));
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    let (head, tail) = (&text[from..start], &text[end..to]);
    let head = head.rsplit_once('\n').map_or_else(|| format!("{}{head}", cut(from > 0)), |(_, line)| line.into());
    let tail = tail.split_once('\n').map_or_else(|| format!("{tail}{}", cut(to < text.len())), |(line, _)| line.into());
    let [old, new] = [range.text(text), replacement].map(|middle| format!("{}{middle}{tail}\n", head.trim_start()));
    let diff = TextDiff::from_lines(&old, &new);
    let side = |tag, sign| {
        let changed = diff.iter_all_changes().filter(move |change| change.tag() == tag);
        changed.take(MOST_LINES + 1).enumerate().map(move |(index, change)| {
            let line = if index == MOST_LINES { "…" } else { change.value().trim() };
            let shown: String = line.chars().take(MOST_CHARACTERS).collect();
            format!("{sign} {shown}{}", cut(shown.len() < line.len()))
        })
    };
    side(ChangeTag::Delete, '-').chain(side(ChangeTag::Insert, '+')).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_have_their_lines_on_both_sides() {
        let text =
            "--- a/x\r\n+++ \"b/src/\\303\\251.js\"\r\n@@ -2,4 +2,4 @@\r\n a\r\n--- b\r\n+B\r\n+C\r\n d\r\n-e\r\n";
        let [file] = &parse(text).unwrap()[..] else { panic!("one file") };
        assert!(file.is_of("src/é.js") && !file.is_of("rc/é.js"));
        let added = vec!["B".into(), "C".into()];
        assert_eq!(
            file.changes,
            [Change { old: 3..4, new: 3..5, added }, Change { old: 5..6, new: 6..6, added: vec![] }]
        );
        assert_eq!(file.changes[1].touched(), 5..7);
    }

    #[test]
    fn a_mutant_shows_its_own_line_only() {
        assert_eq!(of_replacement("f();\r\n  a + b;\r\ng();", Range::new(10, 11), "-"), "- a + b;\n+ a - b;");
        let minified = format!("{0}a+b{0}", "é;".repeat(500));
        assert!(of_replacement(&minified, Range::new(1501, 1502), "-").starts_with("- …"));
    }
}

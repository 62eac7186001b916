//! Reads unified diffs, and writes the short one that shows a mutant.

use std::ops::Range as Lines;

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

pub fn parse(text: &str) -> Vec<FileDiff> {
    let (mut files, mut lines, mut old_path) = (Vec::<FileDiff>::new(), text.lines(), "");
    while let Some(line) = lines.next() {
        if let Some(path) = line.strip_prefix("--- ") {
            old_path = path;
        } else if let Some(path) = line.strip_prefix("+++ ") {
            let path = if path.starts_with("/dev/null") { old_path } else { path };
            files.push(FileDiff { path: unquote(path), changes: Vec::new() });
        } else if let (Some((old, new)), Some(file)) = (hunk_head(line), files.last_mut()) {
            read_hunk(&mut lines, old, new, &mut file.changes);
        }
    }
    files
}

fn hunk_head(line: &str) -> Option<(Lines<u32>, Lines<u32>)> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let lines = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
        // An empty side names the line before it.
        let start = start.checked_add(u32::from(count == 0))?;
        Some(start..start.checked_add(count)?)
    };
    Some((lines(old)?, lines(new)?))
}

fn read_hunk(lines: &mut std::str::Lines, mut old: Lines<u32>, mut new: Lines<u32>, changes: &mut Vec<Change>) {
    while !(old.is_empty() && new.is_empty()) {
        let Some(line) = lines.next() else { return };
        if line.starts_with('\\') {
            continue;
        }
        let (here, added) = ((old.start, new.start), line.strip_prefix('+'));
        old.start = old.start.saturating_add(u32::from(added.is_none()));
        new.start = new.start.saturating_add(u32::from(!line.starts_with('-')));
        if line.starts_with(['+', '-']) {
            let open = changes.pop_if(|last| (last.old.end, last.new.end) == here);
            let mut change = open.unwrap_or(Change { old: here.0..0, new: here.1..0, added: Vec::new() });
            (change.old.end, change.new.end) = (old.start, new.start);
            change.added.extend(added.map(String::from));
            changes.push(change);
        }
    }
}

/// `diff` puts a date after a tab, and git quotes a name outside ASCII, with its bytes in octal.
fn unquote(path: &str) -> String {
    let path = path.split('\t').next().unwrap_or(path);
    let Some(quoted) = path.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return path.into() };
    let mut pieces = quoted.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let octal = piece.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.extend(octal.into_iter().chain(piece[octal.map_or(0, |_| 3)..].bytes()));
    }
    String::from_utf8_lossy(&bytes).into_owned()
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
        let [file] = &parse(text)[..] else { panic!("one file") };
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

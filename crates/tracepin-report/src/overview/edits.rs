//! Each edited function beside its recorded text, where the traces or the seals still hold that.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;
use similar::TextDiff;
use tracepin_format::catalog::{Loc, Position};
use tracepin_format::seals::Seals;
use tracepin_format::trace;
use tracepin_instrument::Lines;

use super::Overview;

const CONTEXT_LINES: usize = 3;
const DIFF_LIMIT: Duration = Duration::from_millis(200);

/// A recorded line beside today's, each with its number. Between two hunks there is a row with neither.
#[derive(Serialize, Default)]
pub struct Row {
    pub recorded: Option<(usize, String)>,
    pub today: Option<(usize, String)>,
}

#[derive(Serialize)]
pub struct Edit {
    rows: Vec<Row>,
    /// In each of today's lines that differs, where it starts to.
    pub changed: Vec<Position>,
}

impl Overview<'_> {
    /// By the number of the function.
    pub(super) fn find_edits(&self) -> BTreeMap<usize, Edit> {
        let (mut edits, mut today_lines) = (BTreeMap::new(), FxHashMap::default());
        for (candidate, numbers) in self.run.candidates.iter().zip(&self.code.numbers) {
            let mut sources = FxHashMap::default();
            for (before, index) in candidate.recorded.functions.iter().zip(0..) {
                let number = numbers.of_recorded(candidate, &before.id).filter(|_| candidate.is_edited(index));
                let Some(number) = number.filter(|number| !edits.contains_key(number)) else { continue };
                let recorded = sources.entry(&before.file).or_insert_with(|| {
                    let mut scripts = candidate.site.scripts.iter();
                    let script = scripts.find(|script| *script.file.as_ref().unwrap_or(&script.key) == before.file)?;
                    let sealed = || String::from_utf8(Seals::pinned(self.workspace).body(&script.sha256).ok()?).ok();
                    let text = trace::source(self.workspace, &script.sha256).ok().or_else(sealed)?;
                    Some((Lines::new(&text), text))
                });
                let Some((lines, text)) = recorded else { continue };
                let function = &self.code.functions[number];
                let source = &self.code.files[function.file].source;
                let today = today_lines.entry(function.file).or_insert_with(|| Lines::new(source));
                let rows = rows(cut(text, lines, before.loc), cut(source, today, function.span.0));
                let changed = rows.iter().filter_map(|row| row.change(function.span.0.start)).collect();
                edits.insert(number, Edit { rows, changed });
            }
        }
        edits
    }
}

impl Row {
    /// `start` is that of today's function, at which its first row may start.
    fn change(&self, start: Position) -> Option<Position> {
        let (line, today) = self.today.as_ref()?;
        let recorded = self.recorded.as_ref().map(|(_, text)| text.trim());
        if recorded == Some(today.trim()) {
            return None;
        }
        let pairs = today.trim().encode_utf16().zip(recorded.unwrap_or_default().encode_utf16());
        let shared = pairs.take_while(|(one, other)| one == other).count() as u32;
        let line = *line as u32;
        let indent = if line == start.line { start.column } else { (today.len() - today.trim_start().len()) as u32 };
        Some(Position { line, column: indent + shared })
    }
}

/// The number of its first line, and its lines. The first keeps its indentation.
fn cut<'a>(text: &'a str, lines: &Lines, loc: Loc) -> (usize, Vec<&'a str>) {
    let piece = || {
        let (start, end) = (lines.offset(loc.start)? as usize, lines.offset(loc.end)? as usize);
        let line = *lines.starts().get(loc.start.line as usize - 1)? as usize;
        text.get(if text.get(line..start)?.trim().is_empty() { line } else { start }..end)
    };
    (loc.start.line as usize, piece().unwrap_or_default().lines().collect())
}

fn rows(recorded: (usize, Vec<&str>), today: (usize, Vec<&str>)) -> Vec<Row> {
    // Code that moves out of a wrapper loses its indentation.
    let [old, new] = [&recorded.1, &today.1].map(|lines| lines.iter().map(|line| line.trim()).collect::<Vec<_>>());
    let line = |(first, lines): &(usize, Vec<&str>), index: usize| (first + index, lines[index].to_owned());
    let mut rows = Vec::new();
    for hunk in TextDiff::configure().timeout(DIFF_LIMIT).diff_slices(&old, &new).grouped_ops(CONTEXT_LINES) {
        rows.extend((!rows.is_empty()).then(Row::default));
        for (_, mut old, mut new) in hunk.iter().map(|op| op.as_tag_tuple()) {
            rows.extend((0..old.len().max(new.len())).map(|_| Row {
                recorded: old.next().map(|index| line(&recorded, index)),
                today: new.next().map(|index| line(&today, index)),
            }));
        }
    }
    rows
}

//! Edits to source text. Splicing keeps the layout, and is cheaper than printing the tree again.

use crate::text::Range;

/// Around inserted text, so that `Function.prototype.toString` can take it out again.
/// The space keeps a `/` before it from starting a line comment.
pub const MARK_START: &str = " /*@<*/";
pub const MARK_END: &str = "/*@>";

#[derive(Default)]
pub struct Edits {
    list: Vec<Edit>,
}

struct Edit {
    at: u32,
    /// Orders the edits at one offset so that they nest: closings from the inside out, then openings from the outside in.
    rank: (u8, i64, i64),
    removed: u32,
    text: String,
}

pub struct Spliced {
    pub code: String,
    /// Where each stretch of the source starts: in the output, and in the source.
    pub anchors: Vec<(u32, u32)>,
}

impl Edits {
    /// Of two wraps of one range, the earlier is the outer.
    pub fn wrap(&mut self, range: Range, before: impl Into<String>, after: impl Into<String>) {
        self.wrap_at(self.list.len() as i64, range, before.into(), after.into());
    }

    /// For what is part of a function, and so must be inside all that wraps the function as a value.
    pub fn wrap_innermost(&mut self, range: Range, before: impl Into<String>, after: impl Into<String>) {
        self.wrap_at(i64::MAX, range, before.into(), after.into());
    }

    fn wrap_at(&mut self, order: i64, range: Range, before: String, after: String) {
        if range.start == range.end {
            self.push(range.start, (1, -i64::from(range.end), order), 0, before);
            return self.push(range.end, (2, 0, -order), 0, after);
        }
        self.push(range.start, (1, -i64::from(range.end), order), 0, before);
        self.push(range.end, (0, -i64::from(range.start), -order), 0, after);
    }

    /// Stands inside every wrap of the same range.
    pub fn replace(&mut self, range: Range, text: impl Into<String>) {
        self.push(range.start, (3, 0, 0), range.end - range.start, text.into());
    }

    fn push(&mut self, at: u32, rank: (u8, i64, i64), removed: u32, text: String) {
        if removed > 0 || !text.is_empty() {
            self.list.push(Edit { at, rank, removed, text });
        }
    }

    /// `statements` are the expression statements, by their start.
    pub fn apply(mut self, source: &str, statements: &[Range], reversible: bool) -> Spliced {
        self.list.sort_by_key(|edit| (edit.at, edit.rank));
        let added: usize = self.list.iter().map(|edit| edit.text.len() + MARK_START.len() + MARK_END.len()).sum();
        // Untouched room costs nothing, and to grow would copy all the text.
        let mut code = String::with_capacity(2 * (source.len() + added));
        let (mut anchors, mut done) = (vec![(0, 0)], 0);
        for group in self.list.chunk_by(|a, b| a.at == b.at) {
            let at = group[0].at as usize;
            if at < done {
                continue;
            }
            code.push_str(&source[done..at]);
            done = at + group.iter().map(|edit| edit.removed as usize).sum::<usize>();
            if reversible {
                code.push_str(MARK_START);
            }
            let mut starts_statement =
                statements.binary_search_by_key(&group[0].at, |statement| statement.start).is_ok();
            for edit in group {
                // Without semicolons, a bracket would continue the line before it.
                if starts_statement && edit.text.starts_with('(') {
                    code.push_str(" 0,");
                }
                starts_statement &= edit.rank.0 == 0 || edit.text.ends_with([';', '{', '}']);
                if would_join(&code, &edit.text) {
                    code.push(' ');
                }
                code.push_str(&edit.text);
            }
            if reversible {
                // Only module syntax is this long, and no function's text holds any.
                let removed = Some(&source[at..done]).filter(|text| !text.contains("*/") && !text.contains('\n'));
                code.extend([MARK_END, removed.unwrap_or(""), "*/"]);
            } else if would_join(&code, &source[done..]) {
                code.push(' ');
            }
            anchors.push((code.len() as u32, done as u32));
        }
        code.push_str(&source[done..]);
        Spliced { code, anchors }
    }
}

fn would_join(left: &str, right: &str) -> bool {
    let word = |c: char| c.is_alphanumeric() || matches!(c, '$' | '_');
    (left.ends_with(word) && right.starts_with(word)) || (left.ends_with('/') && right.starts_with('/'))
}

//! Places in source text: byte ranges, lines and columns, and the tokens that the tree leaves out.

use swc_core::common::Spanned;
use tracepin_format::catalog::{Loc, Position};

/// Byte offsets into the source, end exclusive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// swc counts from 1, since 0 means "nowhere".
    pub fn of(node: &impl Spanned) -> Self {
        let span = node.span();
        Self::new(span.lo.0 - 1, span.hi.0 - 1)
    }

    /// What stands between a pair of braces.
    pub fn inside(self) -> Self {
        Self::new(self.start + 1, self.end - 1)
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

/// The first offset from `at` that is neither white space nor in a comment.
pub fn skip_trivia(source: &str, at: u32) -> u32 {
    let mut rest = &source[at as usize..];
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        rest = if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else if rest.starts_with("//") {
            rest.find(['\n', '\r']).map_or("", |end| &rest[end..])
        } else {
            return (source.len() - rest.len()) as u32;
        };
    }
}

/// The first `token` in `within`, outside comments. The range must hold no literal.
pub fn find_token(source: &str, within: Range, token: &str) -> Option<Range> {
    let mut at = skip_trivia(source, within.start);
    while at < within.end {
        let rest = &source[at as usize..];
        if rest.starts_with(token) {
            return Some(Range::new(at, at + token.len() as u32));
        }
        at = skip_trivia(source, at + rest.chars().next()?.len_utf8() as u32);
    }
    None
}

const BLOCK: usize = 256;

/// Turns offsets into lines and UTF-16 columns, without rescanning a long minified line.
pub struct Lines {
    starts: Vec<u32>,
    /// After each character outside ASCII: its end, and by how much bytes outnumber UTF-16 units there.
    surplus: Vec<(u32, u32)>,
}

impl Lines {
    pub fn new(source: &str) -> Self {
        let bytes = source.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let mut starts: Vec<u32> = std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect();
        let (mut surplus, mut total) = (Vec::new(), 0);
        // Nearly all of a program is ASCII, which is fastest to tell a block at a time.
        for (block, part) in bytes.chunks(BLOCK).enumerate().filter(|(_, part)| !part.is_ascii()) {
            let leads = (block * BLOCK..).zip(part).filter(|(_, byte)| **byte >= 0xc0);
            for (at, c) in leads.filter_map(|(at, _)| Some((at, source[at..].chars().next()?))) {
                let end = (at + c.len_utf8()) as u32;
                total += (c.len_utf8() - c.len_utf16()) as u32;
                surplus.push((end, total));
                starts.extend(matches!(c, '\u{2028}' | '\u{2029}').then_some(end));
            }
        }
        starts.sort();
        Self { starts, surplus }
    }

    /// Like [`Self::position`], without a search, for offsets that never decrease.
    pub fn cursor(&self) -> impl FnMut(u32) -> Position {
        let (mut line, mut line_units) = (1, 0);
        move |at| {
            let passed = self.starts[line..].iter().take_while(|&&start| start <= at).count();
            if passed > 0 {
                line += passed;
                line_units = self.units(self.starts[line - 1]);
            }
            Position { line: line as u32, column: self.units(at) - line_units }
        }
    }

    pub fn position(&self, at: u32) -> Position {
        let line = self.starts.partition_point(|&start| start <= at);
        Position { line: line as u32, column: self.units(at) - self.units(self.starts[line - 1]) }
    }

    pub fn offset(&self, position: Position) -> Option<u32> {
        let units = self.units(*self.starts.get(position.line as usize - 1)?) + position.column;
        let before = self.surplus.partition_point(|&(end, surplus)| end - surplus <= units);
        Some(units + before.checked_sub(1).map_or(0, |last| self.surplus[last].1))
    }

    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    pub fn loc(&self, range: Range) -> Loc {
        Loc { start: self.position(range.start), end: self.position(range.end) }
    }

    fn units(&self, at: u32) -> u32 {
        let before = self.surplus.partition_point(|&(end, _)| end <= at);
        at - before.checked_sub(1).map_or(0, |last| self.surplus[last].1)
    }
}

/// A JavaScript string literal.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

//! Code that was made from what the user wrote, with the way back.

use tracepin_format::catalog::{Catalog, Position};

use crate::splice::Spliced;
use crate::text::Lines;

/// Positions in a text, in order, each with its position in the text before it.
type Positions = Vec<(Position, Position)>;

#[derive(Debug, Clone)]
pub struct Transpiled {
    pub code: String,
    /// One for each token that a compiler printed. None if no compiler ran.
    compiled: Positions,
    /// For each round of edits after that, one for each stretch of text that stayed.
    edited: Vec<Positions>,
}

impl Transpiled {
    pub fn unchanged(code: String) -> Self {
        Self::compiled(code, Vec::new())
    }

    pub(crate) fn compiled(code: String, positions: Positions) -> Self {
        Self { code, compiled: positions, edited: Vec::new() }
    }

    /// `spliced` was made from this code.
    pub(crate) fn followed_by(&self, spliced: Spliced) -> Self {
        let before = Lines::new(&self.code);
        let after = Lines::new(&spliced.code);
        let stretches = spliced.anchors.iter().map(|&(new, old)| (after.position(new), before.position(old)));
        let mut edited = self.edited.clone();
        edited.push(stretches.collect());
        Self { code: spliced.code, compiled: self.compiled.clone(), edited }
    }

    pub fn is_unchanged(&self) -> bool {
        self.compiled.is_empty() && self.edited.is_empty()
    }

    /// Makes the locations in a catalog of `code` point into the source.
    pub fn relocate(&self, catalog: &mut Catalog) {
        for position in catalog.functions.iter_mut().flat_map(|f| [&mut f.loc.start, &mut f.loc.end]) {
            *position = self.position(*position);
        }
    }

    /// The place in the source that a place in `code` comes from.
    pub fn position(&self, position: Position) -> Position {
        let position = self.edited.iter().rfold(position, before_edits);
        let token = last_up_to(&self.compiled, position);
        self.compiled.get(token).map_or(position, |(_, written)| *written)
    }
}

fn before_edits(position: Position, stretches: &Positions) -> Position {
    let index = last_up_to(stretches, position);
    let (new, old) = stretches[index];
    let moved = match position.line - new.line {
        0 => Position { line: old.line, column: old.column + position.column - new.column },
        lines => Position { line: old.line + lines, column: position.column },
    };
    // Text that was put in has no place of its own.
    stretches.get(index + 1).map_or(moved, |(_, next)| moved.min(*next))
}

fn last_up_to(positions: &Positions, position: Position) -> usize {
    positions.partition_point(|(at, _)| *at <= position).saturating_sub(1)
}

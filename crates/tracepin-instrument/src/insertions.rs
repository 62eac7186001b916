//! Text that another crate has added to hooked code. It changes neither the catalog nor the tables.

use crate::splice::{Edits, MARK_END, MARK_START};
use crate::text::Range;

/// Ranges are those of nodes and tokens of the source. Of two insertions around one node, the earlier is the outer.
#[derive(Debug, Clone)]
pub enum Insertion {
    Around {
        node: Range,
        before: String,
        after: String,
    },
    /// Around a binary expression, inside all the hooks, with `between` in the place of its operator.
    Operands {
        node: Range,
        operator: Range,
        before: String,
        between: String,
        after: String,
    },
    /// `i++` becomes `(test ? i-- : i++)`, both ways with their hooks.
    Fork {
        node: Range,
        token: Range,
        test: String,
        other: String,
    },
}

const FORK: &str = "/*$$fork ";

pub fn apply(edits: &mut Edits, insertions: &[Insertion]) {
    for (number, insertion) in insertions.iter().enumerate() {
        match insertion {
            Insertion::Around { node, before, after } => edits.wrap(*node, before, after),
            Insertion::Operands { node, operator, before, between, after } => {
                edits.wrap_innermost(*node, before, after);
                edits.replace(*operator, between);
            }
            Insertion::Fork { node, token, test, .. } => {
                edits.wrap(*node, format!("({test}?{FORK}<{number}*/"), format!("{FORK}>{number}*/)"));
                edits.replace(*token, format!("{FORK}={number}*/"));
            }
        }
    }
}

/// Writes both ways of each fork, which takes the finished text of the node.
pub fn finish(code: String, source: &str, insertions: &[Insertion]) -> String {
    if !insertions.iter().any(|insertion| matches!(insertion, Insertion::Fork { .. })) {
        return code;
    }
    let mut pieces = code.split(FORK);
    let mut done = pieces.next().unwrap_or_default().to_owned();
    // For each open fork, where its node and its token start in `done`.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for piece in pieces {
        let Some((sign, Insertion::Fork { token, other, .. }, rest)) = read_mark(piece, insertions) else {
            done.extend([FORK, piece]);
            continue;
        };
        let token = token.text(source);
        match (sign, open.last_mut()) {
            ("<", _) => open.push((done.len(), done.len())),
            ("=", Some((_, at))) => {
                *at = done.len();
                done.push_str(token);
            }
            (_, Some(&mut (start, at))) => {
                // `toString` takes out the copy as one inserted piece, so it may hold no mark of its own.
                let copy = [&done[start..at], other, &done[at + token.len()..], ":"].concat();
                done.insert_str(start, &copy.replace(MARK_START, " ").replace(MARK_END, "/*"));
                open.pop();
            }
            (_, None) => {}
        }
        done.push_str(rest);
    }
    done
}

fn read_mark<'a>(piece: &'a str, insertions: &'a [Insertion]) -> Option<(&'a str, &'a Insertion, &'a str)> {
    let (mark, rest) = piece.split_once("*/")?;
    let (sign, number) = mark.split_at_checked(1)?;
    Some((sign, insertions.get(number.parse::<usize>().ok()?)?, rest))
}

//! What goes into matching besides the catalogs, and what comes out.

use serde::{Deserialize, Serialize};
use tracepin_format::catalog::Catalog;

/// Pairs of a recorded index and today's index that the user has settled.
#[derive(Debug, Clone, Default)]
pub struct Given {
    pub functions: Vec<(u32, u32)>,
    pub variables: Vec<(u32, u32)>,
}

/// Both lists are indexed by the recorded catalog. No entry of today's is used twice.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Map {
    pub functions: Vec<Option<Match>>,
    pub variables: Vec<Option<Match>>,
    /// Unmatched recorded functions, each with those of today that fit it equally well.
    pub ambiguous: Vec<(u32, Vec<u32>)>,
}

impl Map {
    /// The recorded id of each of today's functions, and of each of its variables.
    pub fn recorded_ids(&self, recorded: &Catalog, today: &Catalog) -> (Vec<Option<String>>, Vec<Option<String>>) {
        (
            by_today(today.functions.len(), &self.functions, recorded.functions.iter().map(|function| &function.id)),
            by_today(today.variables.len(), &self.variables, recorded.variables.iter().map(|variable| &variable.id)),
        )
    }
}

fn by_today<'a>(count: usize, matches: &[Option<Match>], ids: impl Iterator<Item = &'a String>) -> Vec<Option<String>> {
    let mut today = vec![None; count];
    for (found, id) in matches.iter().zip(ids) {
        if let Some(found) = found {
            today[found.today as usize] = Some(id.clone());
        }
    }
    today
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Match {
    pub today: u32,
    pub evidence: Evidence,
}

/// Why two entries are taken for the same one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Evidence {
    Given,
    Unchanged,
    Name,
    Shape,
    Binding,
    References,
    Contents,
    Position,
    Similarity,
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Given => "given with --map",
            Self::Unchanged => "same name and syntax",
            Self::Name => "same name",
            Self::Shape => "same syntax",
            Self::Binding => "declared by a matched declaration",
            Self::References => "used alike by matched code",
            Self::Contents => "holds matched functions",
            Self::Position => "same place among matched neighbours",
            Self::Similarity => "similar text and references",
        })
    }
}

//! What a run wrote, what it left alone, and what it could not make.

use serde::Serialize;

/// Flattened into a command's JSON document.
#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub written: Vec<String>,
    /// The files that were left untouched because they have been edited.
    pub skipped: Vec<String>,
    pub tooling_gaps: Vec<Gap>,
}

/// A test that was asked for, and could be made only by guessing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Gap {
    pub reason: GapKind,
    /// The test file.
    pub path: String,
    /// None if it concerns the whole file.
    pub symbol: Option<String>,
    /// The cause, and the next step.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// Two scaffolds claim the symbol, or two things go by its name.
    AmbiguousSymbol,
    UnknownSymbol,
    MissingTrace,
    MissingBaseline,
    MissingScaffold,
    UnreadableScaffold,
    NotPure,
    /// No input gives a result that a table can hold.
    NoCases,
}

impl Summary {
    pub fn gap(&mut self, reason: GapKind, path: &str, symbol: Option<&str>, message: impl Into<String>) {
        self.tooling_gaps.push(Gap {
            reason,
            path: path.into(),
            symbol: symbol.map(Into::into),
            message: message.into(),
        });
    }
}

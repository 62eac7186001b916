//! Why a function is not pure.

use serde::Serialize;

/// The most telling comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Randomness,
    Clock,
    Host,
    WritesState,
    WritesArgument,
    ReadsState,
    /// It uses `this`.
    Receiver,
    /// Its text looks pure, and a recorded call is not.
    Trace,
    /// It may be pure, and that cannot be shown.
    Unknown,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reason {
    pub kind: Kind,
    /// Follows the function's name: `uses Math.random`.
    pub text: String,
}

impl Reason {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }
}

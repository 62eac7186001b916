//! What the branch hooks count, and what reports show of it.

/// One way through a condition or a loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Branch<Place> {
    pub kind: BranchKind,
    /// The condition, or else the same as `body`.
    pub at: Place,
    /// The code that runs only if this way is taken.
    pub body: Option<Place>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BranchKind {
    True,
    False,
    Loop,
    Case,
    Catch,
    /// The right side of `&&`, `||` or `??`.
    Operand,
    /// What follows a statement that waits, or one that calls something inside a `try`.
    Rest,
}

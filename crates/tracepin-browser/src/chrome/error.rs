//! Why a call to Chrome failed.

pub(super) const GONE: &str =
    "Chrome ended unexpectedly\nhelp: check that it has enough memory, and run the command again";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("{GONE}")]
    Gone,
    #[error("the window was closed")]
    Closed,
    #[error("the page was left meanwhile")]
    Navigated,
    /// The evaluated code threw. `class` is that of an error object, such as `SyntaxError`.
    #[error("it threw {text}")]
    Threw { class: Option<String>, text: String },
    #[error("Chrome refused {method}: {message}")]
    Refused { method: String, message: String },
}

impl CallError {
    /// The protocol has one error code for nearly everything, so its words are told apart here, once.
    pub(super) fn of_refusal(method: &str, message: String) -> Self {
        const NAVIGATED: [&str; 6] = [
            "context was destroyed",
            "Cannot find context",
            "execution context",
            "target navigated",
            "uniqueContextId not found",
            "No frame for given id",
        ];
        if NAVIGATED.iter().any(|sign| message.contains(sign)) {
            Self::Navigated
        } else if message.contains("Session with given id not found") {
            Self::Closed
        } else {
            Self::Refused { method: method.to_owned(), message }
        }
    }

    pub fn behind(error: &anyhow::Error) -> Option<&Self> {
        error.downcast_ref()
    }

    /// Whether it failed only because its document or worker is no more.
    pub fn has_left(&self) -> bool {
        matches!(self, Self::Navigated | Self::Closed)
    }

    pub fn is_syntax_error(&self) -> bool {
        matches!(self, Self::Threw { class: Some(class), .. } if class == "SyntaxError")
    }
}

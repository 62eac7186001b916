//! Why today's code cannot be loaded: one cause, with its place and the next step.

use tracepin_format::catalog::Position;
use tracepin_format::layout::FIXTURES;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("{0} is missing\nhelp: restore or build it; if its code has moved, run `tracepin rebind --auto=<entry>`")]
    Missing(String),
    #[error("the page {0} is missing\nhelp: restore or build it, or run `tracepin pin` again")]
    MissingPage(String),
    #[error("the stored copy of {0} is missing\nhelp: restore {FIXTURES}/vendor, or run `tracepin pin` again")]
    MissingCopy(String),
    #[error(
        "{page} loads {key}, and the served folder has no such file\n\
         help: a browser cannot load a script from outside that folder; move it in, or correct the tag"
    )]
    NotServed { page: String, key: String },
    #[error(transparent)]
    Unresolved(#[from] Unresolved),
    #[error("{}: a browser refuses to import \"{}\"\nhelp: {help}", .import.place(), .import.specifier)]
    Refused { import: Unresolved, help: &'static str },
    #[error(transparent)]
    Code(#[from] tracepin_instrument::Error),
    #[error("{file}:{line}:{column}: not valid JSON\nhelp: fix the file, then run the command again")]
    Json { file: String, line: usize, column: usize },
    #[error("{folder} has several builds of {name}: {}\nhelp: empty that folder before each build", .builds.join(", "))]
    SeveralBuilds { folder: String, name: String, builds: Vec<String> },
    #[error("the tsconfig.json of {file} cannot be used: {cause}\nhelp: fix it, or install what it extends")]
    Tsconfig { file: String, cause: String },
    /// A config or a trace cannot be read. The message has its own help.
    #[error("{0}")]
    Unreadable(String),
}

/// A static import that names no file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: cannot find \"{specifier}\"\nhelp: {}", self.place(), self.help())]
pub struct Unresolved {
    pub file: String,
    pub at: Position,
    pub specifier: String,
    /// No bundler resolves it.
    pub is_by_browser: bool,
    /// What a browser would ask for.
    pub key: Option<String>,
}

impl Unresolved {
    fn place(&self) -> String {
        format!("{}:{}:{}", self.file, self.at.line, self.at.column + 1)
    }

    fn help(&self) -> &'static str {
        match (self.specifier.starts_with(['.', '/']), self.is_by_browser) {
            (true, true) => "a browser needs the whole name of a file in the served folder, with its ending",
            (false, true) => "a browser needs a path, or an import map with that name",
            (true, false) => "fix the path",
            (false, false) => "install the package, or fix its name",
        }
    }
}

impl LoadError {
    pub(crate) fn unreadable(error: anyhow::Error) -> Self {
        Self::Unreadable(format!("{error:#}"))
    }

    /// Whether a browser refuses the same text.
    pub(crate) fn is_syntax(&self) -> bool {
        matches!(self, Self::Code(tracepin_instrument::Error::Syntax { .. }) | Self::Json { .. })
    }
}

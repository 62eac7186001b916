//! Why a file could not be instrumented.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{file}:{line}:{column}: syntax error: {message}\nhelp: fix the file, then run the command again")]
    Syntax { file: String, line: u32, column: u32, message: String },
    #[error("{file} is already instrumented\nhelp: name the original bundle, not the output of `tracepin instrument`")]
    AlreadyInstrumented { file: String },
    #[error("the source map of {file} is unusable: {message}\nhelp: rebuild the map, or pass --source-map=off")]
    SourceMap { file: String, message: String },
}

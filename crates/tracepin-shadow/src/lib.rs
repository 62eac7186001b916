//! A candidate run beside the original on every call of a browser run.

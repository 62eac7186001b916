//! Which functions are pure, and table tests for those.

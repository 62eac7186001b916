//! Mutants of today's code, and whether the tests catch them.

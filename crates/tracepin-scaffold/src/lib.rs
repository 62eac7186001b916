//! Test files with `test.todo` calls, and whether they may be filled in.

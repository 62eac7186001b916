//! Which build of Chrome a test gets.
//!
//! Chrome's headless shell has the same engine and no window, whose toolbar is half the cost of each run. So the tests
//! of what tracepin makes of a run get that one, where `$HEADLESS_SHELL` names it.

use std::ffi::OsString;

/// These test how Chrome is driven, or follow the docs, and always get the build that users have.
const IN_FULL_CHROME: [&str; 14] = [
    "capture::authoring::",
    "capture::faults::",
    "capture::input::",
    "capture::machines::",
    "capture::pages::",
    "capture::steps::",
    "demo::",
    "doctor::",
    "guide::",
    "package::",
    "playwright::",
    "scene::",
    "shadow::",
    "windows::",
];

/// None leaves the test with `$CHROME`.
pub fn for_this_test() -> Option<OsString> {
    // A test's thread has its name, unless the tests run one at a time.
    let thread = std::thread::current();
    let test = thread.name().filter(|name| name.contains("::"))?;
    std::env::var_os("HEADLESS_SHELL").filter(|_| !IN_FULL_CHROME.iter().any(|module| test.starts_with(module)))
}

//! Where the scripts are kept that no file of the workspace holds.

use camino::Utf8PathBuf;
use tracepin_format::layout::{CACHE, FIXTURES, Workspace};
use tracepin_format::trace;

/// The recorded text, among the fixtures.
pub fn vendor_path(workspace: &Workspace, sha256: &str) -> Utf8PathBuf {
    workspace.path(FIXTURES).join(format!("vendor/{sha256}.js"))
}

/// Today's text, as the server last sent it.
pub(crate) fn fetched_path(key: &str) -> String {
    format!("{CACHE}/served/{}.js", trace::file_stem(key.trim_start_matches('/')))
}

//! Keeps the original text of each page and script beside the traces.

use std::sync::Arc;

use anyhow::Result;
use tracepin_format::layout::Workspace;
use tracepin_format::{files, trace};

use super::role::Role;

/// Where a page or a script comes from.
#[derive(Debug, Clone, Default)]
pub struct Located {
    /// The file of the workspace that it is, or was made from.
    pub file: Option<String>,
    pub is_bundle: bool,
    /// Whether it is the app's own code. Anything else a server may have made for this user.
    pub is_code: bool,
    /// What it was decoded as, unless that is UTF-8.
    pub encoding: Option<String>,
}

/// An original text that may hold a secret which the app has yet to show as one, so it is stored when its visit ends.
pub struct Unstored {
    pub role: Role,
    pub text: String,
    pub sha256: String,
}

pub struct Originals(pub(super) Workspace);

impl Originals {
    /// Keeps an original text, and returns its name.
    pub fn store(&self, text: &str) -> Result<String> {
        let sha256 = files::digest(text);
        files::write(&trace::sources(&self.0).join(&sha256), text)?;
        Ok(sha256)
    }

    pub(super) fn store_or_hold(
        &self,
        role: Role,
        text: &str,
        is_code: bool,
    ) -> Result<(String, Option<Arc<Unstored>>)> {
        if is_code {
            return Ok((self.store(text)?, None));
        }
        let sha256 = files::digest(text);
        Ok((sha256.clone(), Some(Arc::new(Unstored { role, text: text.to_owned(), sha256 }))))
    }
}

//! What the browser will do with a response.

use tracepin_instrument::html;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Page,
    Script,
}

impl Role {
    pub fn by_type(content_type: &str) -> Option<Self> {
        let mime = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        if mime == "text/html" { Some(Self::Page) } else { html::is_javascript(&mime).then_some(Self::Script) }
    }
}

//! What a page's markup says of its scripts.

use tracepin_format::files;
use tracepin_instrument::html::{self, Piece};
use url::Url;

use crate::keys::{key_of, url_of};

/// A script tag of a page.
pub struct Tag {
    pub key: String,
    /// Its key if the page had no `<base>`, which is how version 1 recorded it.
    pub baseless_key: String,
    pub module: bool,
    pub inline: Option<String>,
}

/// The address that the links of a page are relative to.
pub fn base(page: &str, text: &str) -> Option<Url> {
    let own = url_of(page)?;
    Some(html::base(text).and_then(|href| own.join(&href).ok()).unwrap_or(own))
}

/// A page's tags in the order in which they run: classic ones, then deferred ones and modules.
pub fn tags(page: &str, text: &str) -> Vec<Tag> {
    let bases = [base(page, text), url_of(page)];
    let mut inline_scripts = 0;
    let mut tags = Vec::new();
    for tag in html::scripts(text) {
        let keys = match &tag.src {
            Some(src) => bases.each_ref().map(|base| Some(key_of(&base.as_ref()?.join(src).ok()?))),
            None => {
                let key = format!("{page}#{inline_scripts}");
                inline_scripts += 1;
                [Some(key.clone()), Some(key)]
            }
        };
        let [Some(key), Some(baseless_key)] = keys else { continue };
        let inline = tag.src.is_none().then_some(tag.text);
        tags.push((tag.deferred, Tag { key, baseless_key, module: tag.module, inline }));
    }
    tags.sort_by_key(|(deferred, _)| *deferred);
    tags.into_iter().map(|(_, tag)| tag).collect()
}

pub fn markup_digest(text: &str) -> String {
    files::digest(html::markup(text))
}

/// Its `on…` attributes and `javascript:` addresses, each as its name and its value.
pub fn handlers(text: &str) -> Vec<(String, String)> {
    let code = |piece| {
        let Piece::Attribute { name, value } = piece else { return None };
        let is_code = name.starts_with("on") || value.trim_start().to_ascii_lowercase().starts_with("javascript:");
        // Line ends differ between checkouts.
        is_code.then(|| (name.to_string(), value.replace("\r\n", "\n")))
    };
    html::pieces(text).into_iter().filter_map(code).collect()
}

/// None if it has no handlers.
pub fn handlers_digest(text: &str) -> Option<String> {
    let all: String = handlers(text).iter().map(|(name, code)| format!("{name}={code}\0")).collect();
    (!all.is_empty()).then(|| files::digest(all))
}

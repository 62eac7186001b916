//! What the browser decodes each page and script as, so that a recorded visit reads them as a plain one does.

use std::collections::HashMap;

use tracepin_app::text::{self, Encoding, UTF_8, WINDOWS_1252};
use tracepin_instrument::html;
use url::{Position, Url};

/// A script that declares no encoding has that of its tag, or else of the page that loads it.
#[derive(Default)]
pub struct Encodings {
    /// Of each page, and of each script that a page's markup names.
    known: HashMap<String, &'static Encoding>,
    last_page: Option<&'static Encoding>,
}

/// What asks for a script.
#[derive(Clone, Copy)]
pub enum Loader<'a> {
    /// A classic script's tag. The `Referer` names its page.
    Tag(Option<&'a str>),
    /// These take every script for UTF-8.
    ModuleOrWorker,
}

pub struct Decoded {
    pub text: String,
    pub encoding: &'static Encoding,
}

impl Encodings {
    pub fn page(&mut self, url: &Url, bytes: &[u8], content_type: &str) -> Decoded {
        let page = Decoded::new(bytes, text::of_page(bytes, content_type).unwrap_or(WINDOWS_1252));
        self.known.insert(key(url), page.encoding);
        self.last_page = Some(page.encoding);
        let base = html::base(&page.text).and_then(|base| url.join(&base).ok()).unwrap_or_else(|| url.clone());
        for tag in html::scripts(&page.text) {
            let Some(Ok(script)) = tag.src.map(|src| base.join(&src)) else { continue };
            let encoding = tag.charset.as_deref().and_then(text::labelled).unwrap_or(page.encoding);
            self.known.insert(key(&script), if tag.module { UTF_8 } else { encoding });
        }
        page
    }

    pub fn script(&self, url: &Url, bytes: &[u8], content_type: &str, loader: Loader) -> Decoded {
        let of_page = |referer: Option<&str>| self.known.get(referer?).copied();
        let inherited = match (self.known.get(&key(url)), loader) {
            (Some(of_tag), _) => Some(*of_tag),
            (None, Loader::Tag(referer)) => of_page(referer).or(self.last_page),
            (None, Loader::ModuleOrWorker) => return Decoded::new(bytes, UTF_8),
        };
        Decoded::new(bytes, text::declared(bytes, content_type).or(inherited).unwrap_or(UTF_8))
    }
}

impl Decoded {
    fn new(bytes: &[u8], encoding: &'static Encoding) -> Self {
        let (text, encoding, _) = encoding.decode(bytes);
        Self { text: text.into_owned(), encoding }
    }

    /// As a trace has it.
    pub fn name(&self) -> Option<String> {
        (self.encoding != UTF_8).then(|| self.encoding.name().to_owned())
    }
}

fn key(url: &Url) -> String {
    url[..Position::AfterQuery].to_owned()
}

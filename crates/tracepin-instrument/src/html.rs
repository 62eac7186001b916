//! Finds and replaces the scripts of an HTML page, leaving all other text as it is.

use std::cell::RefCell;

use lol_html::html_content::{ContentType, Element};
use lol_html::{RewriteStrSettings, element, text};

/// A `<script>` element that a browser runs as JavaScript.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScriptTag {
    pub src: Option<String>,
    /// Empty if there is a `src`. Line ends are `\n`, as the browser's parser leaves them.
    pub text: String,
    pub module: bool,
    /// Runs after the document is parsed: a module, or an external script with `defer` or `async`.
    pub deferred: bool,
    /// The `data-main` by which RequireJS is told what to load.
    pub main: Option<String>,
    pub charset: Option<String>,
}

/// A part of a page that may name a file or a function.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Attribute {
        name: String,
        value: String,
    },
    /// An inline script.
    Script(String),
    /// The text of a `<style>`, or of a `<script>` that is no JavaScript, such as a template or an import map.
    Data(String),
}

/// The changes that [`rewrite`] makes.
pub struct Edits<'a> {
    /// The new text of each inline script, in document order.
    pub inline: &'a [String],
    /// The new text of the import map.
    pub import_map: Option<&'a str>,
    /// Maps the Content Security Policy of a `<meta>` tag to its replacement.
    pub policy: &'a dyn Fn(&str) -> String,
    /// Given to each script that loses its `integrity`, for a policy that allowed it by that hash.
    pub nonce: &'a str,
}

/// The page's scripts in document order, without `nomodule` fallbacks.
pub fn scripts(html: &str) -> Vec<ScriptTag> {
    collect(html, |element| matches!(kind(element), Kind::Classic | Kind::Module))
}

/// The text of the page's first import map.
pub fn import_map(html: &str) -> Option<String> {
    collect(html, |element| kind(element) == Kind::ImportMap).into_iter().next().map(|tag| tag.text)
}

/// The text of each of the page's import maps.
pub fn import_maps(html: &str) -> Vec<String> {
    collect(html, |element| kind(element) == Kind::ImportMap).into_iter().map(|tag| tag.text).collect()
}

/// The address that the page's own `<base>` makes its links relative to.
pub fn base(html: &str) -> Option<String> {
    let mut first = None;
    let handler = element!("base[href]", |element| {
        first = first.take().or_else(|| attribute(element, "href"));
        Ok(())
    });
    run(html, RewriteStrSettings::new().append_element_content_handler(handler));
    first
}

/// What each `<meta>` says of the page's encoding, in the form of a `Content-Type` header.
pub fn content_types(html: &str) -> Vec<String> {
    let mut found = Vec::new();
    let handler = element!("meta[charset], meta[http-equiv=content-type i]", |element| {
        let charset = attribute(element, "charset").map(|label| format!("charset={label}"));
        found.extend(charset.or_else(|| attribute(element, "content")));
        Ok(())
    });
    run(html, RewriteStrSettings::new().append_element_content_handler(handler));
    found
}

/// In document order, as they are written.
pub fn pieces(html: &str) -> Vec<Piece> {
    let pieces = RefCell::new(Vec::new());
    let settings = RewriteStrSettings::new()
        .append_element_content_handler(element!("*", |element| {
            let mut pieces = pieces.borrow_mut();
            let attributes = element.attributes().iter();
            pieces.extend(attributes.map(|it| Piece::Attribute { name: it.name(), value: it.value() }));
            match element.tag_name().as_str() {
                "script" if !matches!(kind(element), Kind::ImportMap | Kind::Data) => {
                    pieces.push(Piece::Script(String::new()))
                }
                "script" | "style" => pieces.push(Piece::Data(String::new())),
                _ => {}
            }
            Ok(())
        }))
        .append_element_content_handler(text!("script, style", |chunk| {
            if let Some(Piece::Script(text) | Piece::Data(text)) = pieces.borrow_mut().last_mut() {
                text.push_str(chunk.as_str());
            }
            Ok(())
        }));
    run(html, settings);
    pieces.into_inner()
}

/// The page without its scripts, and with each run of whitespace as one space.
pub fn markup(html: &str) -> String {
    let settings = RewriteStrSettings::new().append_element_content_handler(element!("script", |element| {
        if matches!(kind(element), Kind::Classic | Kind::Module | Kind::Fallback) {
            element.remove();
        }
        Ok(())
    }));
    run(html, settings).split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// The hashes in the `integrity` attributes that [`rewrite`] removes.
pub fn integrity(html: &str) -> Vec<String> {
    let mut hashes = Vec::new();
    let handler = element!(CHECKED, |element| {
        hashes.extend(element.get_attribute("integrity").unwrap_or_default().split_whitespace().map(str::to_owned));
        Ok(())
    });
    run(html, RewriteStrSettings::new().append_element_content_handler(handler));
    hashes
}

/// Elements whose hash would make the browser refuse a rewritten script.
const CHECKED: &str = "script[integrity], link[integrity][rel=modulepreload i], link[integrity][as=script i]";

pub fn rewrite(html: &str, edits: &Edits) -> String {
    let mut inline = edits.inline.iter().map(String::as_str);
    let mut import_map = edits.import_map;
    let settings = RewriteStrSettings::new()
        .append_element_content_handler(element!("script", |element| {
            let text = match kind(element) {
                Kind::Classic | Kind::Module if !element.has_attribute("src") => inline.next(),
                Kind::ImportMap => import_map.take(),
                _ => None,
            };
            if let Some(text) = text {
                element.set_inner_content(text, ContentType::Html);
            }
            Ok(())
        }))
        .append_element_content_handler(element!(CHECKED, |element| {
            element.remove_attribute("integrity");
            if !edits.nonce.is_empty() && !element.has_attribute("nonce") {
                element.set_attribute("nonce", edits.nonce)?;
            }
            Ok(())
        }))
        .append_element_content_handler(element!("meta[http-equiv=content-security-policy i][content]", |element| {
            let policy = attribute(element, "content").unwrap_or_default();
            let replacement = (edits.policy)(&policy);
            if replacement != policy {
                element.set_attribute("content", &replacement)?;
            }
            Ok(())
        }));
    run(html, settings)
}

#[derive(PartialEq, Eq)]
enum Kind {
    Classic,
    Module,
    Fallback,
    ImportMap,
    Data,
}

fn kind(element: &Element) -> Kind {
    let language =
        || element.get_attribute("language").filter(|name| !name.is_empty()).map(|name| format!("text/{name}"));
    let name = element.get_attribute("type").or_else(language).unwrap_or_default().trim().to_ascii_lowercase();
    match name.as_str() {
        "module" => Kind::Module,
        "importmap" => Kind::ImportMap,
        _ if !name.is_empty() && !is_javascript(&name) => Kind::Data,
        _ if element.has_attribute("nomodule") => Kind::Fallback,
        _ => Kind::Classic,
    }
}

/// Whether a lower-case MIME type without parameters is one of JavaScript's.
pub fn is_javascript(mime: &str) -> bool {
    let Some(("text" | "application", name)) = mime.split_once('/') else { return false };
    let name = name.trim_start_matches("x-").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    matches!(name, "javascript" | "ecmascript" | "jscript" | "livescript")
}

fn collect(html: &str, wanted: impl Fn(&Element) -> bool) -> Vec<ScriptTag> {
    // An unwanted element still takes a place, so that its text goes nowhere.
    let tags = RefCell::new(Vec::<Option<ScriptTag>>::new());
    let settings = RewriteStrSettings::new()
        .append_element_content_handler(element!("script", |element| {
            let src = attribute(element, "src");
            let module = kind(element) == Kind::Module;
            let is_late = element.has_attribute("defer") || element.has_attribute("async");
            let deferred = module || (src.is_some() && is_late);
            let [main, charset] = ["data-main", "charset"].map(|name| attribute(element, name));
            let tag = ScriptTag { src, text: String::new(), module, deferred, main, charset };
            tags.borrow_mut().push(wanted(element).then_some(tag));
            Ok(())
        }))
        .append_element_content_handler(text!("script", |chunk| {
            if let Some(Some(ScriptTag { src: None, text, .. })) = tags.borrow_mut().last_mut() {
                text.push_str(chunk.as_str());
            }
            Ok(())
        }));
    run(html, settings);
    let tags = tags.into_inner().into_iter().flatten();
    tags.map(|tag| ScriptTag { text: tag.text.replace("\r\n", "\n").replace('\r', "\n"), ..tag }).collect()
}

/// An attribute with the character references decoded that URLs and policies are written with.
fn attribute(element: &Element, name: &str) -> Option<String> {
    let references = [("&#39;", "'"), ("&#x27;", "'"), ("&apos;", "'"), ("&#x2F;", "/"), ("&amp;", "&")];
    let value = element.get_attribute(name)?;
    Some(references.iter().fold(value.trim().to_owned(), |value, (from, to)| value.replace(from, to)))
}

fn run(html: &str, settings: RewriteStrSettings) -> String {
    // Outside strict mode the parser accepts any text, and no handler here fails.
    lol_html::rewrite_str(html, settings.with_strict(false)).unwrap_or_else(|_| html.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = r#"<meta http-equiv="Content-Security-Policy" content="script-src 'self'">
        <script type="importmap">{}</script> <script type="text/template"><b></b></script>
        <script src="a.js?x&amp;y" defer integrity="sha256-a"></script><script nomodule>old()</script>
        <!-- <script>no()</script> --><script type="module">a < b</script>"#;

    #[test]
    fn only_javascript_is_listed() {
        let external = ScriptTag {
            src: Some("a.js?x&y".into()),
            text: String::new(),
            module: false,
            deferred: true,
            main: None,
            charset: None,
        };
        let inline =
            ScriptTag { src: None, text: "a < b".into(), module: true, deferred: true, main: None, charset: None };
        assert_eq!(scripts(PAGE), [external, inline]);
        assert_eq!(import_map(PAGE).as_deref(), Some("{}"));
        assert_eq!(integrity(PAGE), ["sha256-a"]);
    }

    #[test]
    fn markup_keeps_templates() {
        assert_eq!(markup("<p>\n <script>a</script> <script type=x>b</script>"), "<p> <script type=x>b</script>");
    }

    #[test]
    fn a_rewrite_touches_scripts_and_policy() {
        let policy = |policy: &str| format!("{policy} data:");
        let page = rewrite(PAGE, &Edits { inline: &["c < d".into()], import_map: None, policy: &policy, nonce: "" });
        let expected = PAGE.replace("a < b", "c < d").replace("'self'", "'self' data:");
        assert_eq!(page, expected.replace(r#" integrity="sha256-a""#, ""));
    }
}

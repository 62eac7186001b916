//! The names and files that a bundle's functions had before it was built.
//!
//! ```js
//! t.prototype.add = function (e) {};   // Cart.add in src/cart.js, if the map calls `t` Cart
//! ```

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use sourcemap::{SourceMap, Token};
use swc_core::common::Span;
use swc_core::ecma::ast::{Ident, IdentName};
use swc_core::ecma::atoms::Atom;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use tracepin_format::catalog::{Loc, Position, Source};
use tracepin_format::layout::relative_to;
use tracepin_format::trace::Mapped;

use crate::analysis::Analysis;
use crate::text::Lines;
use crate::{Error, Goal, on_large_stack, parse, source_map};

/// A map of other text has about half of its mappings inside a word or past the end of a line.
const MOST_MISFITS_IN_100: usize = 10;

/// The map in a `data:` URL.
pub fn inline_map(url: &str) -> Option<Vec<u8>> {
    let (kind, data) = url.strip_prefix("data:")?.split_once(',')?;
    let data: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
    if !kind.ends_with(";base64") {
        return Some(data);
    }
    let end = data.iter().rposition(|byte| *byte != b'=')?;
    BASE64_STANDARD_NO_PAD.decode(&data[..=end]).ok()
}

/// Why a bundle's source map is not used.
#[derive(Debug, thiserror::Error)]
pub enum UnusableMap {
    #[error("it is damaged ({0})")]
    Damaged(sourcemap::Error),
    #[error("it was made for another version of the file")]
    Stale,
}

/// A bundle's own source map, known to fit its text.
pub struct OriginalMap {
    map: SourceMap,
    /// Each of its sources, as a path in the workspace.
    files: Vec<String>,
    /// The offset of each mapping in the bundle, with its index, in order.
    offsets: Vec<(u32, u32)>,
    lines: Lines,
}

impl OriginalMap {
    /// `root` is the workspace, and `folder` the way from there to the map.
    pub fn new(bundle: &str, json: &[u8], root: &str, folder: &str) -> Result<Self, UnusableMap> {
        let map = source_map::decode(json).map_err(UnusableMap::Damaged)?;
        let lines = Lines::new(bundle);
        let is_word = |at: u32| bundle.as_bytes().get(at as usize).is_some_and(u8::is_ascii_alphanumeric);
        let offset = |token: &Token| {
            let (line, column) = token.get_dst();
            let end = lines.starts().get(line as usize + 1).map_or(bundle.len() as u32 + 1, |next| *next);
            let is_inside = line < lines.starts().len() as u32 && column <= bundle.len() as u32;
            is_inside.then(|| lines.offset(Position { line: line + 1, column })).flatten().filter(|at| *at < end)
        };
        let mut offsets: Vec<_> =
            map.tokens().zip(0..).filter_map(|(token, index)| Some((offset(&token)?, index))).collect();
        offsets.retain(|&(at, _)| at == 0 || !(is_word(at - 1) && is_word(at)));
        let all = map.get_token_count() as usize;
        if (all - offsets.len()) * 100 > all * MOST_MISFITS_IN_100 {
            return Err(UnusableMap::Stale);
        }
        offsets.sort_unstable();
        let files = map.sources().map(|source| path_of(source, root, folder)).collect();
        Ok(Self { map, files, offsets, lines })
    }

    /// Where the code at this place of the bundle was written. None for what the bundler added.
    pub fn source(&self, loc: Loc) -> Option<Source> {
        let (source, Loc { start, end }) = self.tokens(loc)?;
        Some(Source { file: self.file(source)?.0.into(), lines: [start.line, end.line] })
    }

    /// The number of the source that a place comes from, and there the starts of its first token and of its last.
    pub fn tokens(&self, loc: Loc) -> Option<(u32, Loc)> {
        let mut inside =
            self.between(self.lines.offset(loc.start)?, self.lines.offset(loc.end)?).filter(Token::has_source);
        let first = inside.next()?;
        let last = inside.rfind(|token| token.get_src_id() == first.get_src_id()).unwrap_or(first);
        let [start, end] = [first, last]
            .map(|token| Position { line: token.get_src_line().saturating_add(1), column: token.get_src_col() });
        Some((first.get_src_id(), Loc { start, end: end.max(start) }))
    }

    /// The path of a source, and its text if the map holds that.
    pub fn file(&self, source: u32) -> Option<(&str, Option<&str>)> {
        Some((self.files.get(source as usize)?, self.map.get_source_contents(source)))
    }

    /// For each function of the bundle, in the order of its catalog.
    pub fn functions(&self, bundle: &str, file: &str, goal: Goal) -> Result<Vec<Option<Mapped>>, Error> {
        on_large_stack(|| {
            let (mut program, goal) = parse::parse(bundle, file, goal)?;
            let analysis = Analysis::new(&program, bundle, goal);
            program.visit_mut_with(&mut Renamer(self));
            let mut labels = super::labels(&program, bundle);
            let mapped = analysis.functions.iter().map(|function| {
                let label = labels.remove(&function.key).map(|label| label.text).filter(|label| !label.is_empty());
                let label = label.unwrap_or_else(|| "anonymous".into());
                let source = self.source(self.lines.loc(function.range))?;
                Some(Mapped { name: super::name_in(&label, function.kind).into(), label, source })
            });
            Ok(mapped.collect())
        })
    }

    fn between(&self, start: u32, end: u32) -> impl DoubleEndedIterator<Item = Token<'_>> {
        let [from, to] = [start, end].map(|offset| self.offsets.partition_point(|(at, _)| *at < offset));
        self.offsets[from..to.max(from)].iter().filter_map(|(_, index)| self.map.get_token(*index as usize))
    }
}

struct Renamer<'a>(&'a OriginalMap);

impl Renamer<'_> {
    fn rename(&self, span: Span, name: &mut Atom) {
        // Anything else would read as the punctuation of an id.
        let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
        let mut here = self.0.between(span.lo.0.saturating_sub(1), span.lo.0);
        if let Some(written) = here.find_map(|token| token.get_name().filter(is_name)) {
            *name = written.into();
        }
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_mut_ident(&mut self, node: &mut Ident) {
        self.rename(node.span, &mut node.sym);
    }

    fn visit_mut_ident_name(&mut self, node: &mut IdentName) {
        self.rename(node.span, &mut node.sym);
    }
}

/// A map may name a source by a relative path, an absolute one, or a bundler's own kind of URL.
fn path_of(source: &str, root: &str, folder: &str) -> String {
    let source = source.split('?').next().unwrap_or(source);
    let source = percent_encoding::percent_decode_str(source).decode_utf8_lossy().replace('\\', "/").replace('\0', "");
    let root = root.replace('\\', "/");
    let (folder, path) = match source.split_once("://") {
        Some((_, rest)) => ("", rest.find('/').map_or(rest, |slash| &rest[slash..])),
        None => (folder, source.as_str()),
    };
    let in_root =
        path.trim_start_matches('/').strip_prefix(root.trim_start_matches('/')).filter(|rest| rest.starts_with('/'));
    let path = in_root.unwrap_or(path);
    let path = if path.starts_with('/') { format!(".{path}") } else { format!("./{folder}/{path}") };
    relative_to("".into(), path.as_str().into())
}

#[cfg(test)]
mod tests {
    use sourcemap::SourceMapBuilder;

    use super::*;

    const BUNDLE: &str = "function h(){}var é=1;function t(){}t.prototype.add=function(){return()=>{}}";

    /// Each mapping is a text of the bundle, its line in the source, and its name.
    fn map(mappings: &[(&str, u32, Option<&str>)]) -> Vec<u8> {
        let (mut builder, mut json) = (SourceMapBuilder::new(None), Vec::new());
        for (text, line, name) in mappings {
            let column = BUNDLE[..BUNDLE.find(text).unwrap()].encode_utf16().count() as u32;
            builder.add(0, column, line - 1, 0, Some("../src/cart.js"), *name, false);
        }
        builder.into_sourcemap().to_writer(&mut json).unwrap();
        json
    }

    #[test]
    fn functions_take_their_names_and_lines() {
        let json = map(&[
            ("t(){}", 2, Some("Cart")),
            ("t.prototype", 4, Some("Cart")),
            ("add", 4, Some("a>b")),
            ("function(){return", 4, None),
            ("()=>", 6, None),
        ]);
        let map = OriginalMap::new(BUNDLE, &json, "/app", "dist").unwrap();
        let describe = |f: Mapped| format!("{} {} {:?}", f.label, f.source.file, f.source.lines);
        let functions = map.functions(BUNDLE, "a.js", Goal::Detect).unwrap();
        let functions: Vec<_> = functions.into_iter().map(|f| f.map(describe).unwrap_or_default()).collect();
        assert_eq!(
            functions,
            ["", "Cart src/cart.js [2, 2]", "Cart.add src/cart.js [4, 6]", "return src/cart.js [6, 6]"]
        );
    }

    #[test]
    fn a_map_of_other_text_is_refused() {
        let json = map(&[("t.prototype", 1, None), ("add", 1, None)]);
        for bundle in [&format!("  {BUNDLE}"), &format!("\n{BUNDLE}"), ""] {
            assert!(matches!(OriginalMap::new(bundle, &json, "/", ""), Err(UnusableMap::Stale)));
        }
    }

    #[test]
    fn sources_become_paths_of_the_workspace() {
        for source in [
            "../../src/a.js",
            r"..\..\src\a.js?vue&type=script",
            "webpack://shop/./src/a.js",
            "webpack:///src/a.js",
            "file:///srv/app/src/a.js",
            "/srv/app/src/a.js",
            "/src/a.js",
            "../../%73rc/a.js",
        ] {
            assert_eq!(path_of(source, "/srv/app", "dist/assets"), "src/a.js", "{source}");
        }
    }
}

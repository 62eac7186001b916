//! The map from hooked code to its input, or through the input's own map to the user's sources.

use sourcemap::{DecodedMap, RawToken, SourceMap, SourceMapBuilder};
use tracepin_format::catalog::Position;

use crate::Error;
use crate::splice::Spliced;
use crate::text::Lines;

const MAP_START: &str = r#"{"version":3"#;

/// The source up to the comment that names its map, and the URL in that comment. As in ECMA-426, other comments may follow.
pub fn split_comment(source: &str) -> (&str, Option<&str>) {
    let mut rest = source.trim_end();
    while !rest.is_empty() {
        let line = &rest[rest.rfind(['\n', '\r']).map_or(0, |at| at + 1)..];
        if let Some((start, url)) = link_in(line) {
            return (&source[..rest.len() - line.len() + start], Some(url));
        }
        let is_comment =
            line.trim_start().starts_with("//") || line.trim_start().starts_with("/*") && line.ends_with("*/");
        // It may be the end of a template, in which the lines above only look like comments.
        if !is_comment || line.contains('`') {
            break;
        }
        rest = rest[..rest.len() - line.len()].trim_end();
    }
    (source, None)
}

/// Where the comment starts that ends this line and names a map, and its URL.
fn link_in(line: &str) -> Option<(usize, &str)> {
    const LINK: &str = "sourceMappingURL=";
    let at = memchr::memmem::rfind(line.as_bytes(), LINK.as_bytes())?;
    let head = line[..at].trim_end().strip_suffix(['#', '@'])?;
    let (code, url) = match head.strip_suffix("//") {
        Some(code) => (code, &line[at + LINK.len()..]),
        None => (head.strip_suffix("/*")?, line[at + LINK.len()..].strip_suffix("*/")?.trim_end()),
    };
    // One that closes a string or a comment only looks like a link.
    let is_url = !url.is_empty() && !url.contains(['`', '"', '\'', ' ']) && !url.contains("*/");
    is_url.then_some((code.len(), url))
}

pub(crate) fn decode(json: &[u8]) -> sourcemap::Result<SourceMap> {
    match sourcemap::decode_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))? {
        DecodedMap::Regular(map) => Ok(map),
        DecodedMap::Index(sections) => sections.flatten(),
        DecodedMap::Hermes(map) => Ok((*map).clone()),
    }
}

/// The input's own source map.
pub struct InputMap<'a> {
    pub json: &'a [u8],
    /// The way from the output to the folder that the map's sources are relative to.
    pub folder: &'a str,
}

/// All of a map that can be made before the hooked code is.
pub(crate) struct Composer<'a> {
    /// How messages name the input.
    file: &'a str,
    lines: Lines,
    target: Target<'a>,
}

/// Where the map leads.
enum Target<'a> {
    Input { url: &'a str, head: String },
    Sources { map: sourcemap::Result<SourceMap>, folder: &'a str },
}

impl<'a> Composer<'a> {
    pub fn new(source: &str, file: &'a str, url: &'a str, input_map: Option<&InputMap<'a>>) -> Self {
        let target = match input_map {
            Some(input) => Target::Sources { map: decode(input.json), folder: input.folder },
            None => Target::Input { url, head: head(source) },
        };
        Self { file, lines: Lines::new(source), target }
    }

    pub fn compose(self, spliced: &Spliced) -> Result<String, Error> {
        let unusable =
            |error: sourcemap::Error| Error::SourceMap { file: self.file.into(), message: error.to_string() };
        let output = Lines::new(&spliced.code);
        let (map, head) = match self.target {
            Target::Input { url, head } => (direct(url, &self.lines, spliced, &output), head),
            Target::Sources { map, folder } => {
                (shift(&map.map_err(unusable)?, folder, &self.lines, spliced, &output), MAP_START.into())
            }
        };
        let mut json = Vec::new();
        map.to_writer(&mut json).map_err(unusable)?;
        let rest = str::from_utf8(&json).ok().and_then(|json| json.strip_prefix(MAP_START));
        Ok(head + rest.expect("a map starts with its version"))
    }
}

/// The start of a map's JSON, up to the end of the source's text.
fn head(source: &str) -> String {
    let mut json = Vec::with_capacity(2 * source.len());
    json.extend(MAP_START.bytes().chain(r#","sourcesContent":"#.bytes()));
    serde_json::to_writer(&mut json, &[source]).expect("any text is JSON");
    String::from_utf8(json).expect("JSON is text")
}

/// Maps the start of every line of the source, and the first character after each edit.
fn direct(file: &str, lines: &Lines, spliced: &Spliced, output: &Lines) -> SourceMap {
    let (mut to, mut from) = (output.cursor(), lines.cursor());
    let mut starts = lines.starts().iter().copied().peekable();
    let mut tokens = Vec::with_capacity(spliced.anchors.len() + lines.starts().len());
    for (index, &(moved, start)) in spliced.anchors.iter().enumerate() {
        let end = spliced.anchors.get(index + 1).map_or(u32::MAX, |next| next.1);
        let inside = std::iter::from_fn(|| starts.next_if(|&at| at < end)).filter(|&at| at > start);
        for at in std::iter::once(start).chain(inside) {
            let (to, from) = (to(moved + (at - start)), from(at));
            let (dst_line, dst_col, src_line, src_col) = (to.line - 1, to.column, from.line - 1, from.column);
            tokens.push(RawToken { dst_line, dst_col, src_line, src_col, src_id: 0, name_id: !0, is_range: false });
        }
    }
    SourceMap::new(None, tokens, Vec::new(), vec![file.into()], None)
}

/// Moves each mapping of the input's map to where its text now stands.
fn shift(input: &SourceMap, folder: &str, lines: &Lines, spliced: &Spliced, output: &Lines) -> SourceMap {
    let mut builder = SourceMapBuilder::new(None);
    for token in input.tokens() {
        let Some(at) = lines.offset(Position { line: token.get_dst_line() + 1, column: token.get_dst_col() }) else {
            continue;
        };
        let to = output.position(moved(spliced, at));
        let (line, column) = token.get_src();
        let added = builder.add(to.line - 1, to.column, line, column, token.get_source(), token.get_name(), false);
        if token.has_source() && !builder.has_source_contents(added.src_id) {
            builder.set_source_contents(added.src_id, input.get_source_contents(token.get_src_id()));
        }
    }
    let mut map = builder.into_sourcemap();
    for id in 0..map.get_source_count() {
        let is_relative = |source: &&str| !folder.is_empty() && !source.starts_with('/') && !source.contains(':');
        if let Some(source) = map.get_source(id).filter(is_relative).map(|source| format!("{folder}/{source}")) {
            map.set_source(id, &source);
        }
    }
    map
}

fn moved(spliced: &Spliced, at: u32) -> u32 {
    let (to, from) = spliced.anchors[spliced.anchors.partition_point(|&(_, from)| from <= at) - 1];
    to + (at - from)
}

#[cfg(test)]
mod tests {
    use super::split_comment;

    #[test]
    fn a_link_is_in_one_of_the_last_comments() {
        for tail in [
            "\n//# sourceMappingURL=a.map",
            "\r\n//@ sourceMappingURL=a.map\r\n\r\n",
            "\n//#sourceMappingURL=a.map\n//# debugId=85314830\n/* built today */\n",
            "\n/*# sourceMappingURL=a.map */",
            "//# sourceMappingURL=a.map",
            "\n//# sourceMappingURL=old.map\n//# sourceMappingURL=a.map",
        ] {
            assert_eq!(split_comment(&format!("f();{tail}")).1, Some("a.map"), "{tail}");
        }
        for text in [
            "f('//# sourceMappingURL=a.map')",
            "//# sourceMappingURL=a.map\nf()",
            "f(`\n//# sourceMappingURL=a.map\n//`)",
        ] {
            assert_eq!(split_comment(text), (text, None));
        }
    }
}

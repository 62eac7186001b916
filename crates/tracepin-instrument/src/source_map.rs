//! The map from hooked code to its input, or through the input's own map to the user's sources.

use sourcemap::{DecodedMap, SourceMap, SourceMapBuilder};
use tracepin_format::catalog::Position;

use crate::splice::Spliced;
use crate::text::Lines;
use crate::{Error, StandaloneOptions};

/// The source without the comment that names its map, and the URL in that comment.
pub fn split_comment(source: &str) -> (&str, Option<&str>) {
    let start = source.trim_end().rfind('\n').map_or(0, |at| at + 1);
    let last_line = source[start..].trim();
    let url =
        ["//# sourceMappingURL=", "//@ sourceMappingURL="].iter().find_map(|prefix| last_line.strip_prefix(prefix));
    // A last line that closes a template or a comment only looks like one.
    match url.filter(|url| !url.contains(['`', '"', '\'', ' ']) && !url.contains("*/")) {
        Some(url) => (&source[..start], Some(url)),
        None => (source, None),
    }
}

pub(crate) fn compose(
    source: &str,
    lines: &Lines,
    spliced: &Spliced,
    options: &StandaloneOptions,
) -> Result<String, Error> {
    let unusable = |error: sourcemap::Error| Error::SourceMap { file: options.file.into(), message: error.to_string() };
    let output = Lines::new(&spliced.code);
    let map = match options.input_map.map(sourcemap::decode_slice).transpose().map_err(unusable)? {
        Some(DecodedMap::Regular(input)) => shift(&input, lines, spliced, &output),
        Some(DecodedMap::Index(sections)) => shift(&sections.flatten().map_err(unusable)?, lines, spliced, &output),
        _ => direct(source, options.file, lines, spliced, &output),
    };
    let mut json = Vec::new();
    map.to_writer(&mut json).map_err(unusable)?;
    Ok(String::from_utf8_lossy(&json).into_owned())
}

/// Maps the start of every line of the source, and the first character after each edit.
fn direct(source: &str, file: &str, lines: &Lines, spliced: &Spliced, output: &Lines) -> SourceMap {
    let mut builder = SourceMapBuilder::new(None);
    let id = builder.add_source(file);
    builder.set_source_contents(id, Some(source));
    let mut places: Vec<u32> =
        spliced.anchors.iter().map(|&(_, at)| at).chain(lines.starts().iter().copied()).collect();
    places.sort();
    places.dedup();
    for at in places {
        let (to, from) = (output.position(moved(spliced, at)), lines.position(at));
        builder.add_raw(to.line - 1, to.column, from.line - 1, from.column, Some(id), None, false);
    }
    builder.into_sourcemap()
}

/// Moves each mapping of the input's map to where its text now stands.
fn shift(input: &SourceMap, lines: &Lines, spliced: &Spliced, output: &Lines) -> SourceMap {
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
    builder.into_sourcemap()
}

fn moved(spliced: &Spliced, at: u32) -> u32 {
    let (to, from) = spliced.anchors[spliced.anchors.partition_point(|&(_, from)| from <= at) - 1];
    to + (at - from)
}

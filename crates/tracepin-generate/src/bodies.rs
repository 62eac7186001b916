//! Moves the longest bytes of a tape and its boot into bodies, where its seal, its cases and other tapes share them.

use std::cmp::Reverse;

use anyhow::Result;
use camino::Utf8Path;
use tracepin_format::files;
use tracepin_format::fixture::Tape;
use tracepin_format::held_bytes::{Bodies, holder, long_spans, to_places};
use tracepin_format::seal::Seal;
use tracepin_format::seals::Seals;

/// Each span is searched for in each body, and an animation can have new pixels in every frame.
const MOST_BODIES: usize = 8;

/// Rewrites the tape's files in `folder`, and notes in the tape which bodies they need.
pub fn share(folder: &Utf8Path, captured: &Seals, tape: &mut Tape) -> Result<()> {
    let paths = [tape.file(), tape.boot_file()].map(|file| folder.join(file));
    let texts = paths.iter().map(|path| files::read_gzipped(path)).collect::<Result<Vec<_>>>()?;
    let mut spans: Vec<_> = texts.iter().flat_map(|json| long_spans(json)).collect();
    if spans.is_empty() {
        return Ok(());
    }
    spans.sort_by_key(|bytes| Reverse(bytes.len()));
    let served = captured.bodies(captured.load(&tape.state)?.iter().flat_map(Seal::bodies))?;
    let body_for = |bytes: Vec<u8>| holder(&served, &bytes).map_or(bytes, |(sha256, _)| served[sha256].clone());
    let bodies: Bodies = spans.into_iter().take(MOST_BODIES).map(body_for).map(|it| (files::digest(&it), it)).collect();

    for (path, json) in paths.iter().zip(&texts) {
        files::write(path, files::gzip(to_places(json, &bodies).as_bytes())?)?;
    }
    bodies.iter().try_for_each(|(sha256, body)| Seals::under(folder).save_body(sha256, body))?;
    tape.bodies = bodies.into_keys().collect();
    Ok(())
}

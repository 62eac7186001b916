//! Reads a file of any size in bounded memory.

use std::io::{BufRead, BufReader, Read};

use sha2::{Digest, Sha256};
use tracepin_format::report::Hits;
use tracepin_format::written::Content;

use crate::masks::Masks;

/// A file is text if this much of its start has no NUL.
const SNIFFED_BYTES: usize = 64 << 10;
/// Text up to this size is stored, for diffs.
const STORED_BYTES: u64 = 256 << 10;
/// Past this, a line is masked in pieces.
const LINE_BYTES: u64 = 16 << 20;

pub(crate) fn read(source: impl Read, masks: &Masks) -> std::io::Result<Content> {
    let mut source = BufReader::with_capacity(SNIFFED_BYTES, source);
    let mut hash = Sha256::new();
    let (mut size, mut masked, mut lines) = (0, Hits::new(), None);
    if source.fill_buf()?.contains(&0) {
        size = std::io::copy(&mut source, &mut hash)?;
    } else {
        let (mut line, mut stored) = (Vec::new(), Vec::new());
        while source.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            let text = masks.apply(&line, &mut masked);
            hash.update(&text);
            size += text.len() as u64;
            if size <= STORED_BYTES {
                stored.extend_from_slice(&text);
            }
            line.clear();
        }
        let text = String::from_utf8(stored).ok().filter(|_| size <= STORED_BYTES);
        lines = text.map(|text| text.split('\n').map(Into::into).collect());
    }
    Ok(Content { size, sha256: format!("{:x}", hash.finalize()), masked, lines })
}

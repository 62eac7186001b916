//! The code of a file, without its layout and comments.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use tracepin_format::files;
use tracepin_instrument::html::{self, Piece};
use tracepin_instrument::reprint;
use tracepin_process::locked;

/// Smaller files take no time, and would push the large ones out.
const LARGE: usize = 100_000;
const KEPT: usize = 4;

/// By the digest of their file, the one that was used last at the end. A run asks twice, and a watch at each save.
static RECENT: Mutex<VecDeque<(String, Arc<[u8]>)>> = Mutex::new(VecDeque::new());

pub fn codes_of(files: &[impl AsRef<[u8]> + Sync]) -> Vec<Arc<[u8]>> {
    let code = |file: &[u8]| if file.len() < LARGE { code_of(file) } else { recent_code_of(file) };
    files.par_iter().map(|file| code(file.as_ref())).collect()
}

fn recent_code_of(file: &[u8]) -> Arc<[u8]> {
    let digest = files::digest(file);
    let known = locked(&RECENT).iter().find(|(known, _)| *known == digest).map(|(_, code)| code.clone());
    let code = known.unwrap_or_else(|| code_of(file));
    let mut recent = locked(&RECENT);
    recent.retain(|(known, _)| *known != digest);
    if recent.len() == KEPT {
        recent.pop_front();
    }
    recent.push_back((digest, code.clone()));
    code
}

/// A file with each script in it reprinted, if that parses.
fn code_of(file: &[u8]) -> Arc<[u8]> {
    let file = String::from_utf8_lossy(file);
    let code = reprint(&file).unwrap_or_else(|_| {
        let reprinted = html::pieces(&file).into_iter().filter_map(|piece| match piece {
            Piece::Script(script) => Some((reprint(&script).ok()?, script)),
            Piece::Attribute { .. } | Piece::Data(_) => None,
        });
        reprinted.fold(file.to_string(), |page, (new, old)| page.replacen(&old, &new, 1))
    });
    code.into_bytes().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_gets_its_own_code_each_time() {
        let padding = " ".repeat(LARGE);
        for number in [0, 1, 0, 2, 3, 4, 5, 1, 0] {
            let codes = codes_of(&[format!("f( {number} ){padding}")]);
            assert_eq!(*codes[0], *format!("f({number});\n").as_bytes());
        }
    }
}

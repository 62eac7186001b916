//! Reading and writing whole files, so that a failure never leaves half of one.

use std::io::{Read, Write};

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::change;

/// Starts the name of a file that is still being written.
pub(crate) const TEMPORARY: &str = ".tracepin-tmp-";

/// Writes under a temporary name, then renames. A file that already has this content is left alone.
pub fn write(path: &Utf8Path, content: impl AsRef<[u8]>) -> Result<()> {
    let content = content.as_ref();
    crate::guard::check(path, content)?;
    replace(path, content)
}

/// The same for what the file has held before, which needs no check for secrets.
pub(crate) fn replace(path: &Utf8Path, content: &[u8]) -> Result<()> {
    let old = std::fs::read(path).ok();
    if old.as_deref() == Some(content) {
        return Ok(());
    }
    change::note(path, old.as_deref(), Some(content))?;
    let attempt = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_str().is_empty()).unwrap_or(".".into());
        std::fs::create_dir_all(folder)?;
        // `tempfile` would make the file private; `File::create_new` follows the umask.
        let mut file =
            tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |name| std::fs::File::create_new(name))?;
        file.write_all(content)?;
        // Not `persist`, whose bare system call the test that kills a command at each rename cannot see.
        let mut temporary = file.into_temp_path();
        std::fs::rename(&temporary, path)?;
        temporary.disable_cleanup(true);
        Ok(())
    };
    attempt().with_context(|| format!("could not write {path}"))
}

/// For a file that users commit, so that the change can be taken back. One that is not there is no fault.
pub fn remove(path: &Utf8Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let old = std::fs::read(path).with_context(|| format!("could not read {path}"))?;
    change::note(path, Some(&old), None)?;
    std::fs::remove_file(path).with_context(|| format!("could not remove {path}"))
}

/// Text as a browser decodes it by default: UTF-8, unless a byte order mark says otherwise.
pub fn read_text(path: &Utf8Path) -> Result<String> {
    read_as(path, None)
}

/// The same, with the name of another encoding in the place of UTF-8.
pub fn read_as(path: &Utf8Path, encoding: Option<&str>) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("could not read {path}"))?;
    let encoding = encoding.and_then(|name| encoding_rs::Encoding::for_label(name.as_bytes()));
    Ok(encoding.unwrap_or(encoding_rs::UTF_8).decode(&bytes).0.into_owned())
}

/// A file that the user writes. What is not UTF-8 is refused: it would be typed, matched or saved as another text.
pub fn read_written(path: &Utf8Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("could not read {path}"))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or_default() + 1;
        bail!("{path}:{line}: this is not UTF-8\nhelp: save the file as UTF-8");
    }
    Ok(text.into_owned())
}

pub fn gzip(content: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content)?;
    Ok(encoder.finish()?)
}

pub fn gunzip(gzipped: impl Read) -> std::io::Result<String> {
    std::io::read_to_string(GzDecoder::new(gzipped))
}

pub fn read_gzipped(path: &Utf8Path) -> Result<String> {
    std::fs::File::open(path).and_then(gunzip).with_context(|| format!("could not read {path}"))
}

/// SHA-256 in hexadecimal.
pub fn digest(content: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(content))
}

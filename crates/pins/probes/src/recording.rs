//! Where a folder keeps its recordings.

use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_format::fixture::write_json;
use tracepin_format::probe::Recording;

pub const BEFORE: &str = "before";
pub const AFTER: &str = "after";

pub fn load_folder(folder: &Utf8Path) -> Result<Vec<Recording>> {
    let entries = folder.join(BEFORE).read_dir_utf8().into_iter().flatten();
    let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().filter(|path| path.extension() == Some("json")).map(|path| Recording::load(path)).collect()
}

/// Refuses a name that another has. Case does not tell two files apart on every system.
pub fn claim_name<'a>(recording: &Recording, mut others: impl Iterator<Item = &'a Recording>) -> Result<()> {
    let file = file_name(&recording.name);
    let Some(other) = others.find(|other| file_name(&other.name).to_lowercase() == file.to_lowercase()) else {
        return Ok(());
    };
    let [one, other] = [other, recording].map(|recording| recording.probe.as_deref().unwrap_or_default());
    bail!("{one} and {other} would both be stored as {file}\nhelp: give each probe a name of its own")
}

/// Refuses to put a probe's recording in place of a corpus's, or the reverse.
pub fn claim_file(recording: &Recording, folder: &Utf8Path) -> Result<()> {
    let path = path(folder, BEFORE, &recording.name);
    let is_taken = path.exists() && Recording::load(&path)?.probe.is_some() != recording.probe.is_some();
    let other = if recording.probe.is_some() { "corpus" } else { "probe" };
    ensure!(!is_taken, "{path} is the recording of a {other}\nhelp: rename the probe, or delete that file");
    Ok(())
}

/// With none, the file is removed.
pub fn store(folder: &Utf8Path, side: &str, name: &str, recording: Option<&Recording>) -> Result<()> {
    let path = path(folder, side, name);
    match recording {
        Some(recording) => write_json(&path, recording),
        None => tracepin_format::files::remove(&path),
    }
}

fn path(folder: &Utf8Path, side: &str, name: &str) -> Utf8PathBuf {
    folder.join(side).join(file_name(name))
}

fn file_name(name: &str) -> String {
    name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_") + ".json"
}

//! Runs the command once, and describes what it left.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::Seek;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use tracepin_format::report::Hits;
use tracepin_format::written::{Entry, FORMAT, Kind, Manifest};
use tracepin_process::{Ending, Process};

use crate::content;
use crate::masks::Masks;

const OUT: &str = "{out}";

/// Gives the command a fresh folder: as `{out}` if it mentions that, and otherwise as its working folder.
/// `current` is the folder that its paths are relative to.
pub fn run(current: &Utf8Path, command: &[String], own_masks: &[String]) -> Result<Manifest> {
    let (program, args) = command.split_first().context("there is no command to run\nhelp: put it after `--`")?;
    let folder = tempfile::Builder::new().prefix("tracepin-out-").tempdir();
    let folder = folder.context("could not make a temporary folder\nhelp: point TMPDIR at a writable one")?;
    let out = Utf8Path::from_path(folder.path()).context("TMPDIR is not UTF-8")?.canonicalize_utf8()?;
    let masks = Masks::new(&out, own_masks)?;

    let found = which::which_in(program, std::env::var_os("PATH"), current).ok();
    let found = found.with_context(|| format!("there is no program {program}\nhelp: check its name and the PATH"))?;
    let mut child = Command::new(std::path::absolute(found)?);
    child.args(args.iter().map(|arg| arg.replace(OUT, out.as_str())));
    let runs_inside = !args.iter().any(|arg| arg.contains(OUT));
    child.current_dir(if runs_inside { &out } else { current });
    // Files, unlike pipes, hold any amount, and do not wait for a process that the command left running.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    child.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let process = Process::spawn_as_is(Ending::AtOnce, child);
    let status = process.with_context(|| format!("could not start {program}"))?.wait(Duration::MAX);
    let status = status.with_context(|| format!("{program} did not end"))?;
    // "No such file" is a steady result, and would match whatever became of the script.
    let is_left_behind = |arg: &&str| current.join(arg).is_file() && !out.join(arg).exists();
    let mut words = args.iter().flat_map(|arg| std::iter::once(arg.as_str()).chain(arg.split_whitespace()));
    if let Some(arg) = words.find(is_left_behind).filter(|_| runs_inside && !status.success()) {
        bail!(
            "{program} failed in the fresh folder, which has no {arg}\n\
             help: give that file's full path, or pass {OUT} so that the command runs in the current folder"
        );
    }
    let output = |mut file: File| file.rewind().and_then(|()| content::read(file, &masks));

    Ok(Manifest {
        version: FORMAT.current(),
        command: command.into(),
        revision: revision(current),
        masks: own_masks.into(),
        exit_code: status.code().with_context(|| {
            format!("{program} did not finish: it ended with {status}\nhelp: run it by itself to see why")
        })?,
        stdout: output(stdout)?,
        stderr: output(stderr)?,
        files: entries(out.as_std_path(), &masks)?,
    })
}

fn revision(current: &Utf8Path) -> Option<String> {
    let output = Command::new("git").current_dir(current).args(["rev-parse", "--verify", "HEAD"]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

fn entries(out: &Path, masks: &Masks) -> Result<BTreeMap<String, Entry>> {
    let mut entries = Vec::new();
    for found in walkdir::WalkDir::new(out).min_depth(1).follow_root_links(false) {
        let found = found.context("could not list what the command wrote")?;
        let name = spell(found.path().strip_prefix(out)?, masks);
        let entry = entry(found.path(), &found.metadata()?, masks).with_context(|| format!("could not read {name}"))?;
        entries.push((name, entry));
    }
    // Names that are alike once masked are numbered in the order of what they hold.
    entries.sort_by_cached_key(|(name, entry)| (name.clone(), serde_json::to_string(entry).ok()));
    let mut files = BTreeMap::new();
    for alike in entries.chunk_by(|a, b| a.0 == b.0) {
        for (index, (name, entry)) in alike.iter().enumerate() {
            files.insert(if index == 0 { name.clone() } else { format!("{name} {{{}}}", index + 1) }, entry.clone());
        }
    }
    Ok(files)
}

fn entry(path: &Path, metadata: &Metadata, masks: &Masks) -> std::io::Result<Entry> {
    let mut entry = Entry { kind: Kind::Special, mode: mode(metadata), target: None, content: None };
    if metadata.is_symlink() {
        (entry.kind, entry.mode, entry.target) = (Kind::Link, None, Some(spell(&path.read_link()?, masks)));
    } else if metadata.is_dir() {
        entry.kind = Kind::Folder;
    } else if metadata.is_file() {
        (entry.kind, entry.content) = (Kind::File, Some(content::read(File::open(path)?, masks)?));
    }
    Ok(entry)
}

/// Masked, and with each byte that is not UTF-8 written as `\xff`.
fn spell(path: &Path, masks: &Masks) -> String {
    let masked = masks.apply(path.as_os_str().as_encoded_bytes(), &mut Hits::new());
    let text: String =
        masked.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect();
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(unix)]
fn mode(metadata: &Metadata) -> Option<String> {
    Some(format!("{:o}", std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777))
}

#[cfg(not(unix))]
fn mode(_: &Metadata) -> Option<String> {
    None
}

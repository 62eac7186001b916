//! How soon `verify --watch` answers after a save.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::Shell;

/// How many functions are edited, one after another. Those that run at boot cost far more, so a few would mislead.
const EDITS: usize = 25;

/// In seconds from the save.
pub struct Medians {
    pub edits: usize,
    /// To the result of the edited function's first cases.
    pub first: f64,
    /// To the verdict.
    pub whole: f64,
}

/// Each edit is a harmless statement. None if no pinned function can be edited in place.
pub fn after_edits(shell: &Shell, binary: &Path, app: &Path, generated: &Value) -> Result<Option<Medians>> {
    let functions = generated["functions"].as_array().into_iter().flatten();
    let mut pinned: Vec<&Value> = functions.filter(|function| function["status"] == "pinned").collect();
    // From the end, so that no edit moves a function that is edited later.
    pinned.sort_by_key(|function| ["line", "column"].map(|part| function["loc"]["end"][part].as_u64()));
    pinned.reverse();

    let mut watch = Command::new(binary).args(["verify", "--watch"]).current_dir(app).stderr(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(watch.stderr.take().context("it has no output")?).lines().map_while(Result::ok);
    let mut wait_for = |starts: &[&str]| lines.find(|line| starts.iter().any(|start| line.starts_with(start)));
    wait_for(&["Watching"]);
    let (mut first, mut whole) = (Vec::new(), Vec::new());
    for stretch in pinned.chunks(pinned.len().div_ceil(EDITS).max(1)) {
        let Some((file, text)) = stretch.iter().find_map(|function| edited(app, function)) else { continue };
        let unfinished = app.with_file_name("saving");
        shell.write_file(&unfinished, text)?;
        std::fs::rename(unfinished, file)?;
        let saved = Instant::now();
        let line = wait_for(&["No verdict yet", "Watching"]).context("the watch has ended")?;
        first.push(saved.elapsed().as_secs_f64());
        if !line.starts_with("Watching") {
            wait_for(&["Watching"]);
        }
        whole.push(saved.elapsed().as_secs_f64());
    }
    watch.kill().and_then(|()| watch.wait())?;
    let edits = first.len();
    Ok(median(first).zip(median(whole)).map(|(first, whole)| Medians { edits, first, whole }))
}

fn median(mut seconds: Vec<f64>) -> Option<f64> {
    seconds.sort_by(f64::total_cmp);
    seconds.get(seconds.len() / 2).copied()
}

/// The function's bundle with one more statement at the function's end.
fn edited(app: &Path, function: &Value) -> Option<(PathBuf, String)> {
    let file = app.join(function["bundle"].as_str()?);
    let mut text = std::fs::read_to_string(&file).ok()?;
    let offset = |position: &Value| {
        let line: usize = text.split_inclusive('\n').take(position["line"].as_u64()? as usize - 1).map(str::len).sum();
        let units: Vec<u16> = text[line..].encode_utf16().take(position["column"].as_u64()? as usize).collect();
        Some(line + String::from_utf16(&units).ok()?.len())
    };
    let (start, end) = (offset(&function["loc"]["start"])?, offset(&function["loc"]["end"])?);
    // An arrow may end in a brace that is not its body's.
    let (head, _) = text.get(start..end)?.strip_suffix('}')?.split_once('{')?;
    if head.contains("=>") || !head.trim_end().ends_with(')') {
        return None;
    }
    text.insert_str(end - 1, ";void 0;");
    Some((file, text))
}

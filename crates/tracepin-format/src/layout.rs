//! Where each file lives in a workspace.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::change::Holder;
use crate::text::word;

pub const STATES: &str = ".lab/state-dag.json";
pub const CONFIG: &str = "tracepin.toml";
pub const CHARACTERIZE: &str = ".lab/characterize";
pub const TRACES: &str = ".lab/characterize/traces";
pub const MODULES: &str = ".lab/characterize/modules";
pub const FIXTURES: &str = ".lab/characterize/fixtures";
pub const REPORTS: &str = ".lab/characterize/reports";
pub const CACHE: &str = ".lab/characterize/cache";
pub const REPLAY_TESTS: &str = "tests/replay";
/// Where installed packages are.
pub const PACKAGES: &str = "node_modules";

/// Whether a path or a key is that of an installed package's file.
pub fn is_in_package(path: &str) -> bool {
    path.split('/').any(|part| part == PACKAGES)
}

/// By its ending: JavaScript, or a source that is compiled to it.
pub fn is_script(path: &str) -> bool {
    const ENDINGS: [&str; 11] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "coffee"];
    Utf8Path::new(path).extension().is_some_and(|ending| ENDINGS.contains(&ending))
}

/// The folder that a user points tracepin at. Stored paths are relative to it, with `/`.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: Utf8PathBuf,
    /// As the user spelled it.
    named: Utf8PathBuf,
    /// Folders that are somewhere else for now, and where.
    diverted: Vec<(String, Utf8PathBuf)>,
    pub(crate) holder: Holder,
}

impl Workspace {
    /// Also takes back a change that a killed run left half made.
    pub fn open(root: &Utf8Path) -> Result<Self> {
        let named = root.to_owned();
        let root = root
            .canonicalize_utf8()
            .with_context(|| format!("there is no workspace at {root}\nhelp: name the folder that holds your app"))?;
        // On Windows that is `\\?\C:\…`, in which neither `cmd.exe` nor npm will run.
        let plain = root.as_str().strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":")).map(Into::into);
        let workspace = Self { root: plain.unwrap_or(root), named, diverted: Vec::new(), holder: Holder::default() };
        workspace.recover_if_free()?;
        Ok(workspace)
    }

    /// The same workspace with one folder in another place, for a run that must leave the real one alone.
    pub fn divert(&self, folder: &str, to: Utf8PathBuf) -> Self {
        let mut diverted = self.clone();
        diverted.diverted.insert(0, (folder.into(), to));
        diverted
    }

    /// A command line for this workspace, to run where this one was started. Each flag is `--name` or `--name=value`.
    pub fn command(&self, verb: &str, flags: &[&str]) -> String {
        let mut words = vec!["tracepin".to_owned(), verb.to_owned()];
        if self.named != "." {
            words.push(word(self.named.as_str()));
        }
        words.extend(flags.iter().map(|flag| match flag.split_once('=') {
            Some((name, value)) => format!("{name}={}", word(value)),
            None => word(flag),
        }));
        words.join(" ")
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn path(&self, relative: impl AsRef<Utf8Path>) -> Utf8PathBuf {
        let elsewhere =
            |(folder, to): &(String, Utf8PathBuf)| Some(to.join(relative.as_ref().strip_prefix(folder).ok()?));
        self.diverted.iter().find_map(elsewhere).unwrap_or_else(|| self.root.join(&relative))
    }

    /// The stored spelling of a path that is absolute, or relative to the workspace.
    pub fn relative(&self, path: impl AsRef<Utf8Path>) -> String {
        relative_to(&self.root, &self.root.join(path))
    }
}

/// The way from the folder `from` to `to`, by their spelling alone.
pub fn relative_to(from: &Utf8Path, to: &Utf8Path) -> String {
    let (from, to) = (parts(from), parts(to));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = std::iter::repeat_n("..", from.len() - shared);
    up.chain(to[shared..].iter().copied()).collect::<Vec<_>>().join("/")
}

fn parts(path: &Utf8Path) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.components().map(|part| part.as_str()) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts
}

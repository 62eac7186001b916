//! What end-to-end tests share: a temporary workspace, and the real binary run against it.

mod browser;
pub mod page;
pub mod process;
pub mod rewrite;
pub mod screen;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;

/// Cargo builds only this package's targets for its tests, so the binary could be missing or stale. `$TRACEPIN` names
/// another one to test.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(named) = std::env::var_os("TRACEPIN") {
        return named.into();
    }
    let test = std::env::current_exe().expect("a test has a path");
    let binary = test.ancestors().nth(2).expect("tests are in target/<profile>/deps").join("tracepin");
    assert!(binary.exists(), "there is no {}; run `cargo xtask test`, which builds it first", binary.display());
    binary
});

pub fn binary() -> &'static Path {
    &BINARY
}

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is in the repository")
}

/// Installs an npm package beside the build's other products, once, and returns its `node_modules`.
pub fn install(name: &str, version: &str) -> PathBuf {
    let target = binary().ancestors().nth(2).expect("the binary is in target/<profile>");
    let folder = target.join("tmp").join(format!("{name}-{version}"));
    std::fs::create_dir_all(&folder).expect("a writable target folder");
    // Two tests may want it at once.
    let turn = std::fs::File::create(folder.join("lock")).expect("a writable target folder");
    turn.lock().expect("a file lock");
    if !folder.join("package-lock.json").exists() {
        let package = format!("{name}@{version}");
        Run::of(Command::new("npm").args(["install", "--no-audit", "--no-fund", &package, "--prefix"]).arg(&folder))
            .exits(0);
    }
    folder.join("node_modules")
}

/// A temporary folder, removed when it is dropped.
pub struct Workspace {
    folder: tempfile::TempDir,
    chrome: Option<OsString>,
}

impl Workspace {
    /// A workspace with these files, each as a path and its text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("workspace-").tempdir().expect("a temporary folder");
        let workspace = Self { folder, chrome: browser::for_this_test() };
        files.iter().for_each(|(path, text)| workspace.write(path, text));
        workspace
    }

    /// An app in `public/` whose page has this body and then loads `bundle.js`.
    pub fn app(body: &str, bundle: &str) -> Self {
        let head = r#"<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">"#;
        let page = format!("{head}\n<body>{body}\n<script src=\"bundle.js\"></script>");
        Self::with(&[("public/index.html", &page), ("public/bundle.js", bundle)])
    }

    /// What git prints.
    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        Run::of(Command::new("git").args(identity).args(args).current_dir(self.root())).exits(0).stdout
    }

    /// Commits everything, in a new repository if there is none.
    pub fn commit(&self, message: &str) {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--no-gpg-sign", "--allow-empty", "--message", message]);
    }

    /// A copy of a folder of this repository, such as `fixtures/demo`.
    pub fn copy_of(folder: &str) -> Self {
        let (workspace, source) = (Self::with(&[]), repository().join(folder));
        for path in files_under(&source) {
            workspace.write(&path, std::fs::read(source.join(&path)).expect("a readable fixture"));
        }
        workspace
    }

    /// Writes a states file that serves `public/` and has this list of states.
    pub fn states(self, states: Value) -> Self {
        self.write(".lab/state-dag.json", serde_json::json!({ "root": "public", "states": states }).to_string());
        self
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a writable workspace");
        std::fs::write(path, content).expect("a writable workspace");
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(relative)).expect(relative)).into_owned()
    }

    /// Replaces text that must be there.
    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} has no {from:?}");
        self.write(relative, text.replacen(from, to, 1));
    }

    /// The files under a folder, in order, relative to that folder.
    pub fn files(&self, folder: &str) -> Vec<String> {
        files_under(&self.path(folder))
    }

    /// `tracepin` with these arguments, in this workspace, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(args).current_dir(self.root()).env("NO_COLOR", "1").env("TRACEPIN", binary());
        command.envs(self.chrome.iter().map(|program| ("CHROME", program)));
        command
    }

    /// The report of a replay with one edit, which is then taken back.
    #[track_caller]
    pub fn replay_with(&self, file: &str, from: &str, to: &str) -> Value {
        let original = self.read(file);
        self.edit(file, from, to);
        let report = self.run(&["replay", "--json"]).json();
        self.write(file, original);
        report
    }

    /// As on a machine that has no browser.
    pub fn run_without_chrome(&self, args: &[&str]) -> Run {
        Run::of(self.command(args).env("CHROME", self.path("absent")))
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }
}

fn files_under(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned())).collect()
}

/// A program that has ended.
#[derive(Debug)]
pub struct Run {
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().expect("the program starts").into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stderr has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }

    /// The document that `--json` printed.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(document) => document,
            Err(error) => panic!("stdout is not JSON: {error}\n{}\nstderr:\n{}", self.stdout, self.stderr),
        }
    }
}

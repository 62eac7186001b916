//! The fixtures: all that replay needs, and that users commit.
//!
//! Paths here are relative to the fixtures folder.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Serializer;
use serde_json::ser::PrettyFormatter;
use serde_json::value::RawValue;

use crate::case::{Expect, Given};
use crate::catalog::Catalog;
use crate::config::App;
use crate::files;
use crate::json::Raw;
use crate::layout::{FIXTURES, Workspace};
use crate::protocol::cases::Expectation;
use crate::report::Difference;
use crate::seals::body_file;
use crate::site::Site;
use crate::version::{FIXTURE, Version};

pub const MANIFEST: &str = "manifest.json";
pub const MAP: &str = "map.json";
pub const ACCEPTED: &str = "accepted.json";
pub const RESTORE: &str = "help: restore the fixtures from version control, or run `tracepin pin --force`";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    #[serde(flatten)]
    pub version: Version,
    pub bundles: Vec<String>,
    /// The bundles as the user named them, globs included.
    pub patterns: Vec<String>,
    pub app: App,
    /// The newest comes first. There are more only when some states were recorded again after a change.
    pub recordings: Vec<Recording>,
    pub tapes: Vec<Tape>,
    pub tests: Vec<Test>,
    /// Why each function that ran has no case.
    #[serde(with = "crate::by_reason")]
    pub unpinned: BTreeMap<String, String>,
    /// The hash of each generated file as it was written, by its path in the workspace.
    pub generated: BTreeMap<String, String>,
}

/// One version of the app's code.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Recording {
    /// A hash of its scripts.
    pub name: String,
    /// Its pages and scripts.
    pub site: Site,
    /// Properties that were renamed since, as `{recorded: today}`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tape {
    pub name: String,
    pub state: String,
    pub recording: String,
    /// The path of the page or worker that was loaded.
    pub page: String,
    /// Its place among the page loads of its state.
    #[serde(default)]
    pub load: usize,
    /// How many calls its whole run makes.
    pub calls: u64,
    /// The files of what it and its boot have in common with others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<String>,
    /// The bodies among the seals that hold bytes of it and of its cases, by their SHA-256.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<String>,
    /// Replay could miss an edit in its state. That ran code which no tape has, or needs more stack than replay can limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_browser: bool,
    /// Where the offline run left the tape. Such a tape has no state replay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub divergence: Option<String>,
    /// The changes to its state that were accepted while others stayed red. They hold until it is recorded again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<AcceptedChange>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AcceptedChange {
    pub id: String,
    /// The recorded id of the function that made it.
    pub function: Option<String>,
    #[serde(flatten)]
    pub difference: Difference,
    pub reason: String,
}

/// A test file and its fixture.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Test {
    /// The id of the owner.
    pub subject: String,
    /// The stem of both files.
    pub file: String,
    /// The stem of the module that the test imports before a rebind.
    pub module: String,
    pub cases: usize,
}

/// The cases of one test file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fixture {
    #[serde(flatten)]
    pub version: Version,
    pub subject: String,
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Case {
    pub id: String,
    pub function: String,
    pub tape: String,
    pub call: String,
    pub result: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// `mutate --strengthen` made it from a recorded call, with another text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub variation: bool,
    /// The reason for which its expectation was changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// What is absent here is among the tape's large cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Raw<Given>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expect: Option<Raw<Expect>>,
}

impl Case {
    /// Version 1 told a variation only by the wording of its first note.
    fn migrate(&mut self) {
        self.variation |= self.notes.first().is_some_and(|note| note.starts_with("a variation"));
    }
}

/// A case as a worker gets it, and as a tape's large cases are stored.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct CaseLine<'a> {
    pub id: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub function: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<&'a RawValue>,
}

impl CaseLine<'_> {
    /// A stored line's id, and its text up to the closing brace. A tape has megabytes of them, so they are not parsed.
    pub fn open(line: &str) -> Option<(&str, &str)> {
        let (id, _) = line.strip_prefix(r#"{"id":""#)?.split_once('"')?;
        Some((id, line.strip_suffix('}')?))
    }
}

/// The functions that each case of a tape entered, as indexes in its recording's catalog.
pub type Reaches = BTreeMap<String, Vec<u32>>;

/// The accepted changes to boots and state replays, by test id.
pub type Accepted = BTreeMap<String, Acceptance>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Acceptance {
    pub reason: String,
    /// The changes to a boot, or the deviations of a state replay.
    pub expect: Raw<Expectation>,
}

/// Where the recorded code is today.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Map {
    /// The entry that runs in place of each recorded file.
    pub replaced: BTreeMap<String, String>,
    /// Entries that run after the page's own scripts.
    pub extra: Vec<String>,
    /// What `--map` said of functions and variables that have no test file to hold it.
    pub given: BTreeMap<String, Place>,
    /// Each match that the last rebind saw, with its evidence. It is for review: replay matches anew.
    pub matches: BTreeMap<String, String>,
}

/// A function or variable of today's code.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub name: String,
}

impl Recording {
    pub fn of(site: &Site) -> Self {
        let json = serde_json::to_string(site).expect("a site is JSON");
        Self { name: files::digest(json)[..12].to_owned(), site: site.clone(), properties: BTreeMap::new() }
    }

    pub fn catalog_file(&self) -> String {
        format!("catalogs/{}.json.gz", self.name)
    }
}

impl Tape {
    /// A tape whose name is another's with one of these would share a file with it.
    pub const ENDINGS: [&str; 2] = [".boot", ".reaches"];

    pub fn file(&self) -> String {
        format!("tapes/{}.json.gz", self.name)
    }

    pub fn boot_file(&self) -> String {
        format!("tapes/{}.boot.json.gz", self.name)
    }

    pub fn large_file(&self) -> String {
        format!("tapes/{}.cases.jsonl.gz", self.name)
    }

    pub fn reaches_file(&self) -> String {
        format!("tapes/{}.reaches.json.gz", self.name)
    }

    pub fn files(&self) -> Vec<String> {
        let own = [self.file(), self.boot_file(), self.large_file(), self.reaches_file()];
        let bodies = self.bodies.iter().map(|sha256| body_file(sha256));
        own.into_iter().chain(self.bases.clone()).chain(bodies).collect()
    }

    /// What this tape's boot goes by among accepted changes and stored answers.
    pub fn boot_id(&self) -> String {
        format!("boot:{}", self.name)
    }

    /// The boots of one page are one test: they run the same code, and a change would fail each alike.
    pub fn boot_test(&self) -> String {
        format!("boot:{}", self.page)
    }

    pub fn state_test(&self) -> Option<String> {
        self.divergence.is_none().then(|| format!("state:{}", self.name))
    }
}

impl Test {
    pub fn fixture_file(&self) -> String {
        format!("cases/{}.json", self.file)
    }
}

/// A workspace's fixtures. The large files are read on demand.
#[derive(Debug, Clone)]
pub struct Fixtures {
    pub folder: Utf8PathBuf,
    pub manifest: Manifest,
    /// One for each of the manifest's tests.
    pub fixtures: Vec<Fixture>,
    pub map: Map,
    pub accepted: Accepted,
}

impl Manifest {
    pub fn exists(workspace: &Workspace) -> bool {
        workspace.path(FIXTURES).join(MANIFEST).exists()
    }

    pub fn load(workspace: &Workspace) -> Result<Self> {
        if !Self::exists(workspace) {
            bail!("{} has no fixtures\nhelp: run `tracepin pin --bundle=<path>` first", workspace.root());
        }
        read_versioned(&workspace.path(FIXTURES).join(MANIFEST))
    }
}

impl Map {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        read_optional(&workspace.path(FIXTURES).join(MAP))
    }
}

impl Fixtures {
    /// Those of a workspace that has only other kinds of pin.
    pub fn none(workspace: &Workspace) -> Self {
        let manifest = Manifest {
            version: FIXTURE.current(),
            bundles: Vec::new(),
            patterns: Vec::new(),
            app: App::default(),
            recordings: Vec::new(),
            tapes: Vec::new(),
            tests: Vec::new(),
            unpinned: BTreeMap::new(),
            generated: BTreeMap::new(),
        };
        Self {
            folder: workspace.path(FIXTURES),
            manifest,
            fixtures: Vec::new(),
            map: Map::default(),
            accepted: Accepted::new(),
        }
    }

    /// Refuses fixtures that are incomplete, so that a lost case cannot pass by its absence.
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let (folder, manifest) = (workspace.path(FIXTURES), Manifest::load(workspace)?);
        for tape in &manifest.tapes {
            if let Some(lost) = tape.files().iter().find(|file| !folder.join(file).is_file()) {
                bail!("the fixture {FIXTURES}/{lost} is missing\n{RESTORE}");
            }
            if !manifest.recordings.iter().any(|recording| recording.name == tape.recording) {
                bail!("{FIXTURES}/{MANIFEST} is damaged: the tape {} has no recording\n{RESTORE}", tape.name);
            }
        }
        let fixture = |test: &Test| {
            let path = folder.join(test.fixture_file());
            let mut fixture: Fixture = read_versioned(&path)?;
            fixture.cases.iter_mut().for_each(Case::migrate);
            if fixture.cases.len() != test.cases {
                bail!(
                    "the fixture {path} is damaged: it has {} of {} cases\n{RESTORE}",
                    fixture.cases.len(),
                    test.cases
                );
            }
            if let Some(case) = fixture.cases.iter().find(|case| !manifest.tapes.iter().any(|t| t.name == case.tape)) {
                bail!("the fixture {path} is damaged: there is no tape {}\n{RESTORE}", case.tape);
            }
            Ok(fixture)
        };
        let fixtures = manifest.tests.par_iter().map(fixture).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        let (map, accepted) = (Map::load(workspace)?, read_optional(&folder.join(ACCEPTED))?);
        Ok(Self { folder, manifest, fixtures, map, accepted })
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.fixtures.iter().flat_map(|fixture| &fixture.cases)
    }

    pub fn has_tape(&self, state: &str) -> bool {
        self.manifest.tapes.iter().any(|tape| tape.state == state)
    }

    pub fn accepted_changes(&self, state: &str) -> impl Iterator<Item = &AcceptedChange> {
        self.manifest.tapes.iter().filter(move |tape| tape.state == state).flat_map(|tape| &tape.accepted)
    }

    pub fn catalog(&self, recording: &Recording) -> Result<Catalog> {
        self.read_gzipped(&recording.catalog_file())
    }

    pub fn reaches(&self, tape: &Tape) -> Result<Reaches> {
        self.read_gzipped(&tape.reaches_file())
    }

    /// One [`CaseLine`] a line.
    pub fn large_cases(&self, tape: &Tape) -> Result<String> {
        crate::large_cases::read(&self.folder, tape).with_context(|| damaged(&self.folder.join(tape.large_file())))
    }

    fn read_gzipped<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        let path = self.folder.join(file);
        files::read_gzipped(&path).and_then(|text| Ok(serde_json::from_str(&text)?)).with_context(|| damaged(&path))
    }
}

/// Holds the text of a recorded script that is no file as it was served, such as an inline one.
pub fn source_file(sha256: &str) -> String {
    format!("sources/{sha256}.gz")
}

/// Writes JSON with a field a line.
pub fn write_json(path: &Utf8Path, value: &impl Serialize) -> Result<()> {
    files::write(path, serde_json::to_string_pretty(value)? + "\n")
}

/// The same for the manifest and the cases, of which indentation by spaces would be a tenth.
pub fn write_tabbed(path: &Utf8Path, value: &impl Serialize) -> Result<()> {
    let mut bytes = Vec::new();
    value.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(b"\t")))?;
    bytes.push(b'\n');
    files::write(path, bytes)
}

pub fn damaged(path: &Utf8Path) -> String {
    format!("the fixture {path} is missing or damaged\n{RESTORE}")
}

fn read_versioned<T: DeserializeOwned>(path: &Utf8Path) -> Result<T> {
    let text = std::fs::read_to_string(path).with_context(|| damaged(path))?;
    refuse_conflict(path, &text)?;
    let version = serde_json::from_str(&text).with_context(|| damaged(path))?;
    FIXTURE.check(&version, path.as_str())?;
    serde_json::from_str(&text).with_context(|| damaged(path))
}

fn refuse_conflict(path: &Utf8Path, text: &str) -> Result<()> {
    if text.contains("\n<<<<<<< ") {
        bail!(
            "the fixture {path} has a merge conflict\nhelp: run `tracepin pin` before you commit the merge, or with --force after"
        );
    }
    Ok(())
}

fn read_optional<T: DeserializeOwned + Default>(path: &Utf8Path) -> Result<T> {
    if !path.exists() {
        return Ok(T::default());
    }
    let text = files::read_written(path)?;
    refuse_conflict(path, &text)?;
    serde_json::from_str(&text).with_context(|| damaged(path))
}

//! Builds the new fixtures folder beside the earlier one, which stays whole until the new one is.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::copies::vendor_path;
use tracepin_app::subject::symbol;
use tracepin_format::catalog::{Catalog, Function};
use tracepin_format::fixture::{self, Case, CaseLine, Fixture, Fixtures, Manifest, Reaches, Recording, Tape, Test};
use tracepin_format::layout::{FIXTURES, Workspace};
use tracepin_format::protocol::CarvedCase;
use tracepin_format::seals::Seals;
use tracepin_format::site::Site;
use tracepin_format::trace::{self, Header};
use tracepin_format::version::FIXTURE;
use tracepin_format::{files, large_cases};
use tracepin_suite::names::Names;

use crate::carve::Surveyed;
use crate::earlier::CaseIds;
use crate::test_files::{BOOT_TESTS, STATE_TESTS};
use crate::{bases, bodies};

/// Inputs and expectations above this size are gzipped: nobody would read them in a diff.
const INLINE_BYTES: usize = 200;

pub struct NewFixtures<'a> {
    workspace: &'a Workspace,
    earlier: Option<&'a Fixtures>,
    _temporary: tempfile::TempDir,
    folder: Utf8PathBuf,
    recordings: Vec<Recording>,
    tapes: Vec<Tape>,
    /// By the id of their owner.
    cases: BTreeMap<String, Vec<Case>>,
}

impl<'a> NewFixtures<'a> {
    pub fn new(workspace: &'a Workspace, earlier: Option<&'a Fixtures>) -> Result<Self> {
        let temporary = workspace.scratch()?;
        let folder = Utf8PathBuf::try_from(temporary.path().join("new"))?;
        Ok(Self {
            workspace,
            earlier,
            _temporary: temporary,
            folder,
            recordings: vec![],
            tapes: vec![],
            cases: BTreeMap::new(),
        })
    }

    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Adds the new recording.
    pub fn add(
        &mut self,
        recording: Recording,
        catalog: &Catalog,
        tapes: &[Surveyed],
        functions: &[&Function],
        mut carved: FxHashMap<String, Vec<(usize, CarvedCase)>>,
    ) -> Result<()> {
        let indexes: FxHashMap<&str, u32> = catalog.functions.iter().map(|f| f.id.as_str()).zip(0..).collect();
        let accepted = self.accepted_cases(&recording);
        let mut packed = vec![(String::new(), Reaches::new()); tapes.len()];
        let mut ids = CaseIds::after(self.earlier, tapes);
        for (tape, carved) in functions.iter().filter_map(|function| carved.remove(&function.id)).flatten() {
            let id = ids.next(&carved, &tapes[tape].tape.name);
            let owner = &catalog.functions[catalog.owner(indexes[carved.function.as_str()]) as usize];
            let mut case = pack(id, carved, &tapes[tape].tape.name, &indexes, &mut packed[tape])?;
            if let Some(&before) = accepted.get(case.id.as_str()).filter(|before| before.tape == case.tape) {
                case = Case { given: case.given, ..before.clone() };
            }
            self.cases.entry(owner.id.clone()).or_default().push(case);
        }

        let mut usable = Vec::new();
        for (Surveyed { tape, is_usable, .. }, packed) in tapes.iter().zip(packed) {
            if *is_usable {
                usable.push((tape, packed));
            } else {
                tape.files().iter().for_each(|file| drop(std::fs::remove_file(self.folder.join(file))));
            }
        }
        let (folder, catalog_file) = (&self.folder, recording.catalog_file());
        self.recordings.push(recording);
        let mut tapes: Vec<Tape> = usable.iter().map(|&(tape, _)| tape.clone()).collect();
        let captured = Seals::captured(self.workspace);
        tapes.par_iter_mut().try_for_each(|tape| bodies::share(folder, &captured, tape))?;
        let with_cases: Vec<_> = tapes.iter().cloned().zip(usable.iter().map(|(_, packed)| packed)).collect();
        let write_catalog = || files::write(&folder.join(catalog_file), files::gzip(&serde_json::to_vec(catalog)?)?);
        let (shared, cases) = rayon::join(
            || bases::share(folder, &mut tapes).and_then(|()| write_catalog()),
            || with_cases.par_iter().try_for_each(|(tape, packed)| write_packed(folder, tape, packed)),
        );
        self.tapes.extend(tapes);
        shared.and(cases)
    }

    /// Traces from before an accepted change give its old expectation again, which must not come back.
    fn accepted_cases(&self, recording: &Recording) -> FxHashMap<&'a str, &'a Case> {
        let Some(earlier) = self.earlier else { return FxHashMap::default() };
        let is_same =
            |case: &Case| earlier.manifest.tapes.iter().any(|t| t.name == case.tape && t.recording == recording.name);
        earlier.cases().filter(|case| case.accepted.is_some() && is_same(case)).map(|case| (&*case.id, case)).collect()
    }

    /// Takes over earlier tapes with their cases.
    pub fn keep(&mut self, tapes: &[Tape]) -> Result<()> {
        let Some(earlier) = self.earlier else { return Ok(()) };
        for tape in tapes {
            tape.files().iter().try_for_each(|file| self.copy(&earlier.folder.join(file)))?;
            self.tapes.push(tape.clone());
        }
        for recording in &earlier.manifest.recordings {
            if recording.name != self.recordings[0].name && tapes.iter().any(|tape| tape.recording == recording.name) {
                self.copy(&earlier.folder.join(recording.catalog_file()))?;
                for script in recording.site.scripts.iter().filter(|script| script.file.is_none()) {
                    self.copy(&vendor_path(self.workspace, &script.sha256))?;
                }
                self.recordings.push(recording.clone());
            }
        }
        let ids: FxHashSet<String> = self.cases.values().flatten().map(|case| case.id.clone()).collect();
        for fixture in &earlier.fixtures {
            let stays = |case: &&Case| tapes.iter().any(|tape| tape.name == case.tape) && !ids.contains(&case.id);
            for case in fixture.cases.iter().filter(stays) {
                self.cases.entry(fixture.subject.clone()).or_default().push(case.clone());
            }
        }
        Ok(())
    }

    /// Stores the scripts that no file of the workspace holds.
    pub fn add_vendored(&self, site: &Site) -> Result<()> {
        site.scripts.iter().filter(|script| script.file.is_none()).try_for_each(|script| {
            let path = self.staged(&vendor_path(self.workspace, &script.sha256))?;
            files::write(&path, trace::source(self.workspace, &script.sha256)?)
        })
    }

    /// Stores what the states need to run sealed. Those that were not `captured` keep what they have.
    pub fn add_seals(&self, captured: &[&str]) -> Result<()> {
        let earlier = self.earlier.map(|earlier| Seals::under(&earlier.folder));
        Seals::under(&self.folder).gather(self.workspace, captured, earlier.as_ref())?;
        crate::versions::store_sources(self.workspace, &self.folder, &self.recordings)
    }

    pub fn case_counts(&self) -> FxHashMap<&str, usize> {
        let mut counts = FxHashMap::default();
        self.cases.values().flatten().for_each(|case| *counts.entry(case.function.as_str()).or_default() += 1);
        counts
    }

    /// Writes the rest, and puts the folder in the place of the earlier one.
    pub fn commit(
        mut self,
        header: &Header,
        bundles: Vec<String>,
        unpinned: BTreeMap<String, String>,
    ) -> Result<Fixtures> {
        let tests = self.name_tests();
        let fixture = |(subject, cases)| Fixture { version: FIXTURE.current(), subject, cases };
        let fixtures: Vec<Fixture> = std::mem::take(&mut self.cases).into_iter().map(fixture).collect();
        let write =
            |(test, fixture): (&Test, &Fixture)| fixture::write_tabbed(&self.folder.join(test.fixture_file()), fixture);
        tests.par_iter().zip(&fixtures).try_for_each(write)?;

        let (map, mut accepted) =
            self.earlier.map(|earlier| (earlier.map.clone(), earlier.accepted.clone())).unwrap_or_default();
        let is_same =
            |old: &&Tape| self.tapes.iter().any(|new| (&new.name, &new.recording) == (&old.name, &old.recording));
        let same = self.earlier.iter().flat_map(|earlier| &earlier.manifest.tapes).filter(is_same);
        let same: Vec<String> = same.flat_map(|tape| [Some(tape.boot_id()), tape.state_test()]).flatten().collect();
        accepted.retain(|test, _| same.contains(test));
        if map != Default::default() {
            fixture::write_json(&self.folder.join(fixture::MAP), &map)?;
        }
        if !accepted.is_empty() {
            fixture::write_json(&self.folder.join(fixture::ACCEPTED), &accepted)?;
        }
        let manifest = Manifest {
            version: FIXTURE.current(),
            bundles,
            patterns: header.patterns.clone(),
            app: header.app.clone(),
            recordings: self.recordings,
            tapes: self.tapes,
            tests,
            unpinned,
            generated: Manifest::load(self.workspace).map(|manifest| manifest.generated).unwrap_or_default(),
        };
        fixture::write_tabbed(&self.folder.join(fixture::MANIFEST), &manifest)?;

        self.workspace.replace_fixtures(&self.folder)?;
        Ok(Fixtures { folder: self.workspace.path(FIXTURES), manifest, fixtures, map, accepted })
    }

    /// A subject that had a test file keeps its name.
    fn name_tests(&self) -> Vec<Test> {
        let (mut files, mut modules) = (Names::default(), Names::default());
        [BOOT_TESTS, STATE_TESTS].iter().for_each(|stem| files.reserve(stem));
        let (mut file_of, mut module_of) = (FxHashMap::default(), FxHashMap::default());
        for test in self.earlier.iter().flat_map(|earlier| &earlier.manifest.tests) {
            files.reserve(&test.file);
            modules.reserve(&test.module);
            file_of.insert(test.subject.as_str(), test.file.clone());
            module_of.insert(symbol(&test.subject), test.module.clone());
        }
        let mut tests = Vec::new();
        for (subject, cases) in &self.cases {
            let file = file_of.remove(subject.as_str()).unwrap_or_else(|| files.claim(subject));
            let module = module_of.entry(symbol(subject)).or_insert_with(|| modules.claim(symbol(subject))).clone();
            tests.push(Test { subject: subject.clone(), file, module, cases: cases.len() });
        }
        tests
    }

    fn staged(&self, path: &Utf8Path) -> Result<Utf8PathBuf> {
        Ok(self.folder.join(path.strip_prefix(self.workspace.path(FIXTURES))?))
    }

    fn copy(&self, earlier: &Utf8Path) -> Result<()> {
        files::write(&self.staged(earlier)?, std::fs::read(earlier).with_context(|| fixture::damaged(earlier))?)
    }
}

/// The case as its fixture holds it. The rest goes to its tape's large cases and reaches.
pub fn pack(
    id: String,
    carved: CarvedCase,
    tape: &str,
    indexes: &FxHashMap<&str, u32>,
    (large, reaches): &mut (String, Reaches),
) -> Result<Case> {
    let mut reached: Vec<u32> = carved.reaches.iter().filter_map(|id| indexes.get(id.as_str()).copied()).collect();
    reached.sort_unstable();
    reaches.insert(id.clone(), reached);
    let variation = carved.is_variation();
    let is_inline = carved.given.get().len() + carved.expect.get().len() <= INLINE_BYTES;
    if !is_inline {
        let line = CaseLine { id: &id, function: "", given: Some(&carved.given), expect: Some(&carved.expect) };
        *large += &serde_json::to_string(&line)?;
        large.push('\n');
    }
    Ok(Case {
        id,
        function: carved.function,
        tape: tape.into(),
        call: carved.call.0,
        result: carved.result.0,
        notes: carved.notes.into_iter().map(|note| note.0).collect(),
        variation,
        accepted: None,
        given: is_inline.then_some(carved.given),
        expect: is_inline.then_some(carved.expect),
    })
}

/// Writes what [`pack`] has gathered for a tape.
pub fn write_packed(folder: &Utf8Path, tape: &Tape, (large, reaches): &(String, Reaches)) -> Result<()> {
    large_cases::write(folder, tape, large)?;
    files::write(&folder.join(tape.reaches_file()), files::gzip(&serde_json::to_vec(reaches)?)?)
}

/// Short, and the same for the same call in every recording.
pub fn case_id(case: &CarvedCase, taken: &mut FxHashSet<String>) -> String {
    let digest = files::digest(format!("{}\n{}", case.function, case.key.0));
    let id = (8..digest.len()).map(|length| &digest[..length]).find(|id| !taken.contains(*id)).unwrap_or(&digest);
    taken.insert(id.into());
    id.into()
}

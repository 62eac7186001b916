//! A recording beside the pinned one, as a shadow run makes: its tapes, and the way for its calls to become cases.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::program::Program;
use tracepin_format::catalog::{Function, FunctionKind};
use tracepin_format::config::Tolerance;
use tracepin_format::files;
use tracepin_format::fixture::{Fixtures, Manifest, Recording, Tape};
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::CarvedCase;
use tracepin_format::site::Site;
use tracepin_format::trace::{Header, Trace};
use tracepin_instrument::Watch;
use tracepin_node::{Pool, Progress};
use tracepin_suite::names::Names;

use crate::carve::Carver;
pub use crate::carve::Surveyed;
pub use crate::loads::Load;
use crate::store::{NewFixtures, case_id};
use crate::{earlier, loads, test_files};

/// Starts the `state` of each tape that a shadow run kept.
pub const SHADOW_STATE: &str = "shadow:";

pub struct Fresh {
    /// The original. Its functions have the ids that they have in the fixtures.
    pub program: Program,
    pub site: Site,
    pub recording: Recording,
    pub loads: Vec<Load>,
    pub pinned: Option<Fixtures>,
    header: Header,
}

impl Fresh {
    /// There must be at least one trace.
    pub fn read(workspace: &Workspace, traces: &[Trace], watches: &[Watch]) -> Result<Self> {
        let (mut program, site) = Program::original(workspace, traces, watches)?;
        let mut recording = Recording::of(&site);
        let pinned = Manifest::exists(workspace).then(|| Fixtures::load(workspace)).transpose()?;
        if let Some(pinned) = &pinned {
            earlier::take_ids(workspace, pinned, &recording.name, earlier::Naming::Keep, &mut program.catalog)?;
            let same = pinned.manifest.recordings.iter().find(|same| same.name == recording.name);
            recording = same.cloned().unwrap_or(recording);
        }
        let loads = loads::split(traces, &program, &mut Names::default())?;
        Ok(Self { program, site, recording, loads, pinned, header: traces[0].header.clone() })
    }

    /// The functions of the bundles.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        let is_bundle = |name: &String| self.program.files.iter().any(|file| file.bundle && file.name == *name);
        self.program.catalog.functions.iter().filter(move |f| f.kind != FunctionKind::Class && is_bundle(&f.file))
    }

    /// Writes the original for the workers.
    pub fn write(&self, folder: &Utf8Path) -> Result<Utf8PathBuf> {
        self.program.write_as_recorded(folder)
    }

    /// Runs the original on each load, and writes the tapes under the pool's folder.
    pub fn survey(&self, pool: &mut Pool, program: &Utf8Path, progress: Progress) -> Result<Vec<Surveyed>> {
        let (folder, tolerance) = (&pool.folder().to_owned(), &Tolerance::default());
        Carver { pool, program, recording: &self.recording.name, folder, tolerance, progress }.survey(&self.loads)
    }

    /// Adds cases to the fixtures, each with the index of its tape, whose files are under `folder`.
    /// Returns how many were new, and warnings.
    pub fn keep(
        &self,
        workspace: &Workspace,
        folder: &Utf8Path,
        tapes: Vec<Surveyed>,
        mut cases: Vec<(usize, CarvedCase)>,
    ) -> Result<(usize, Vec<String>)> {
        let pinned = self.pinned.as_ref();
        let mut ids: FxHashSet<String> = pinned.iter().flat_map(|all| all.cases()).map(|c| c.id.clone()).collect();
        cases.retain(|(_, case)| ids.insert(case_id(case, &mut FxHashSet::default())));
        if cases.is_empty() {
            return Ok((0, Vec::new()));
        }
        let earlier_tapes = pinned.map_or(&[][..], |pinned| &pinned.manifest.tapes);
        let (mut new_fixtures, mut names) = (NewFixtures::new(workspace, pinned)?, Names::default());
        earlier_tapes.iter().for_each(|tape| names.reserve(&tape.name));
        let (mut kept, mut places) = (Vec::new(), FxHashMap::default());
        for (index, mut surveyed) in tapes.into_iter().enumerate().filter(|(i, _)| cases.iter().any(|c| c.0 == *i)) {
            let tape = &mut surveyed.tape;
            let sources = [tape.file(), tape.boot_file()].map(|file| folder.join(file));
            (tape.name, tape.state) = (
                names.claim_with(&format!("shadow-{}", tape.name), &Tape::ENDINGS),
                format!("{SHADOW_STATE}{}", tape.state),
            );
            for (source, file) in sources.iter().zip([tape.file(), tape.boot_file()]) {
                let bytes = std::fs::read(source).with_context(|| format!("could not read {source}"))?;
                files::write(&new_fixtures.folder().join(file), bytes)?;
            }
            places.insert(index, kept.len());
            kept.push(surveyed);
        }

        let (count, mut by_function) = (cases.len(), FxHashMap::<String, Vec<_>>::default());
        for (tape, case) in cases {
            by_function.entry(case.function.clone()).or_default().push((places[&tape], case));
        }
        let mut unpinned = pinned.map(|pinned| pinned.manifest.unpinned.clone()).unwrap_or_default();
        unpinned.retain(|function, _| !by_function.contains_key(function));
        let functions: Vec<&Function> = self.functions().collect();
        let mut bundles: Vec<String> = pinned.iter().flat_map(|pinned| &pinned.manifest.bundles).cloned().collect();
        for function in functions.iter().filter(|function| by_function.contains_key(&function.id)) {
            if !bundles.contains(&function.file) {
                bundles.push(function.file.clone());
            }
        }
        new_fixtures.add(self.recording.clone(), &self.program.catalog, &kept, &functions, by_function)?;
        new_fixtures.keep(earlier_tapes)?;
        new_fixtures.add_vendored(&self.site)?;
        new_fixtures.add_seals(&[])?;
        let mut header = self.header.clone();
        if let Some(Fixtures { manifest, .. }) = pinned {
            (header.patterns, header.app) = (manifest.patterns.clone(), manifest.app.clone());
        }
        let mut fixtures = new_fixtures.commit(&header, bundles, unpinned)?;
        Ok((count, test_files::write(workspace, &mut fixtures)?))
    }
}

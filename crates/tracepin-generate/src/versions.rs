//! The versions of the code that a line-up compares: from the fixtures, and from new traces.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_app::copies::vendor_path;
use tracepin_app::program::Program;
use tracepin_format::catalog::Catalog;
use tracepin_format::files;
use tracepin_format::fixture::{Fixtures, Recording, Tape, source_file};
use tracepin_format::layout::{FIXTURES, TRACES, Workspace};
use tracepin_format::seal::Seal;
use tracepin_format::seals::Seals;
use tracepin_format::series::Mark;
use tracepin_format::site::RecordedScript;
use tracepin_format::trace::{self, End, Header, Trace};
use tracepin_format::version::TRACE;
use tracepin_instrument::Watch;
use tracepin_lineup::{Load, Version};
use tracepin_suite::names::Names;

use crate::earlier::{self, Naming};
use crate::loads;

/// What a line-up and variations need of a version.
pub const WATCHES: &[Watch] = &[Watch::Calls, Watch::Cases];

/// Makes versions, and holds their files for as long as it lives.
pub struct Versions<'a> {
    workspace: &'a Workspace,
    fixtures: &'a Fixtures,
    folder: tempfile::TempDir,
}

impl<'a> Versions<'a> {
    pub fn new(workspace: &'a Workspace, fixtures: &'a Fixtures) -> Result<Self> {
        Ok(Self { workspace, fixtures, folder: tempfile::Builder::new().prefix("tracepin-").tempdir()? })
    }

    /// A new folder, as for the traces of a sealed run.
    pub fn folder(&self) -> Result<Utf8PathBuf> {
        Ok(tempfile::tempdir_in(&self.folder)?.keep().try_into()?)
    }

    /// The code that these states were recorded from, with their tapes. One whose original is accepted code has none.
    pub fn stored(&self, states: &BTreeSet<String>) -> Result<Vec<Version>> {
        let seals = Seals::pinned(self.workspace);
        let mut versions = Vec::new();
        for recording in &self.fixtures.manifest.recordings {
            let mut loads = Vec::new();
            let mut used = Vec::new();
            for state in states {
                let tapes = self.fixtures.manifest.tapes.iter();
                let tapes: Vec<_> =
                    tapes.filter(|tape| tape.state == *state && tape.recording == recording.name).collect();
                let Some(seal) = seals.load(state)?.filter(|seal| seal.accepted.is_none() && !tapes.is_empty()) else {
                    continue;
                };
                let file = |tape: &Tape| self.fixtures.folder.join(tape.file());
                loads.extend(tapes.into_iter().map(|tape| Load::new(state, tape.load, file(tape), &seal.marks)));
                used.push(seal);
            }
            if !loads.is_empty() {
                versions.push(Version { program: self.stored_program(recording, &used, WATCHES)?, loads });
            }
        }
        Ok(versions)
    }

    /// The code of a recording, unless the fixtures lack some of its text.
    pub fn original(&self, recording: &Recording, watches: &[Watch]) -> Result<Option<Program>> {
        let seals = Seals::pinned(self.workspace);
        let tapes = self.fixtures.manifest.tapes.iter().filter(|tape| tape.recording == recording.name);
        let states: BTreeSet<_> = tapes.map(|tape| &tape.state).collect();
        let used = states.into_iter().filter_map(|state| seals.load(state).transpose()).collect::<Result<Vec<_>>>()?;
        if used.is_empty() {
            return Ok(None);
        }
        let (program, recorded) = (self.stored_program(recording, &used, watches)?, self.fixtures.catalog(recording)?);
        let size = |catalog: &Catalog| (catalog.functions.len(), catalog.variables.len());
        Ok((size(&program.catalog) == size(&recorded)).then_some(program))
    }

    /// The code that these traces were recorded from. `source` is the workspace that has them.
    pub fn traced(&self, source: &Workspace, traces: &[(&Trace, &[Mark])]) -> Result<Option<Version>> {
        if traces.is_empty() {
            return Ok(None);
        }
        let whole: Vec<Trace> = traces.iter().map(|(trace, _)| Trace::clone(trace)).collect();
        let (program, _) = Program::original(source, &whole, WATCHES)?;
        let folder = self.folder()?;
        let mut found = Vec::new();
        for load in loads::split(&whole, &program, &mut Names::default())? {
            let file = folder.join(format!("{}.jsonl", load.name));
            std::fs::write(&file, &load.lines).with_context(|| format!("could not write {file}"))?;
            let marks = traces.iter().find(|(trace, _)| trace.header.state == load.state).map_or(&[][..], |it| it.1);
            found
                .push(Load { ran: load.ran.into_keys().collect(), ..Load::new(&load.state, load.number, file, marks) });
        }
        Ok(Some(Version { program, loads: found }))
    }

    /// The same for accepted code, which stands for the recorded code and so takes its ids.
    pub fn accepted(&self, source: &Workspace, traces: &[(&Trace, &[Mark])]) -> Result<Option<Version>> {
        let Some(mut version) = self.traced(source, traces)? else { return Ok(None) };
        earlier::take_ids(self.workspace, self.fixtures, "", Naming::Keep, &mut version.program.catalog)?;
        version.loads.retain(|load| {
            let is_stored = |tape: &Tape| (&tape.state, tape.load) == (&load.state, load.number);
            !self.fixtures.has_tape(&load.state) || self.fixtures.manifest.tapes.iter().any(is_stored)
        });
        Ok(Some(version))
    }

    /// It is loaded as from a trace that has its scripts and pages, and no recording.
    fn stored_program(&self, recording: &Recording, seals: &[Seal], watches: &[Watch]) -> Result<Program> {
        let aside = self.workspace.divert(TRACES, self.folder()?);
        let keep = |text: Vec<u8>| {
            let sha256 = files::digest(&text);
            files::write(&trace::sources(&aside).join(&sha256), text).map(|()| sha256)
        };
        let catalog = self.fixtures.catalog(recording)?;
        let (mut pages, mut scripts) = (Vec::new(), Vec::new());
        for script in &recording.site.scripts {
            let Some(text) = self.text_of(script)? else { continue };
            let RecordedScript { key, file, .. } = script.clone();
            // Bundles come first in a program, and the stored ids go by position.
            let is_bundle = seals.iter().any(|seal| seal.original.files.get(&key).is_some_and(|file| file.is_bundle))
                || self.fixtures.manifest.bundles.contains(file.as_ref().unwrap_or(&key));
            let encoding = recording.site.encodings.get(&key).cloned();
            scripts.push(trace::Script {
                key,
                file,
                encoding,
                sha256: keep(text)?,
                first_function: is_bundle.then_some(0),
            });
        }
        for page in &recording.site.pages {
            let Some(stored) = seals.iter().find_map(|seal| seal.original.files.get(&page.key)) else { continue };
            let text =
                String::from_utf8_lossy(&Seals::pinned(self.workspace).body(&stored.response.body)?).into_owned();
            pages.push(trace::Page {
                key: page.key.clone(),
                file: page.file.clone(),
                encoding: None,
                sha256: keep(text.into())?,
            });
        }
        let header = Header {
            version: TRACE.current(),
            state: String::new(),
            bundles: Vec::new(),
            patterns: Vec::new(),
            root: recording.site.root.clone(),
            origin: String::new(),
            app: Default::default(),
        };
        let trace = Trace { header, pages, scripts, end: End { snapshot: Default::default() }, records: String::new() };
        let (mut program, _) = Program::original(&aside, &[trace], watches)?;
        earlier::copy_ids(&catalog, &mut program.catalog);
        Ok(program)
    }

    /// None for a script that only states with an accepted change have loaded.
    pub fn text_of(&self, RecordedScript { sha256, .. }: &RecordedScript) -> Result<Option<Vec<u8>>> {
        let seals = Seals::pinned(self.workspace);
        let own = self.fixtures.folder.join(source_file(sha256));
        if seals.has_body(sha256) {
            seals.body(sha256).map(Some)
        } else if own.exists() {
            Ok(Some(files::read_gzipped(&own)?.into()))
        } else {
            Ok(std::fs::read(vendor_path(self.workspace, sha256)).ok())
        }
    }
}

/// Gives the new fixtures in `folder` the text of each recorded script that their seals do not hold.
pub(crate) fn store_sources(workspace: &Workspace, folder: &Utf8Path, recordings: &[Recording]) -> Result<()> {
    let seals = Seals::under(folder);
    let scripts = recordings.iter().flat_map(|recording| &recording.site.scripts);
    for RecordedScript { sha256, .. } in scripts.filter(|it| it.file.is_some() && !seals.has_body(&it.sha256)) {
        let file = source_file(sha256);
        if let Ok(earlier) = std::fs::read(workspace.path(FIXTURES).join(&file)) {
            files::write(&folder.join(file), earlier)?;
        } else if let Ok(text) = trace::source(workspace, sha256) {
            files::write(&folder.join(file), files::gzip(text.as_bytes())?)?;
        }
    }
    Ok(())
}

//! Today's code, matched with one recording of it.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use tracepin_format::catalog::{Catalog, Function};
use tracepin_format::fixture::{Fixtures, Recording};
use tracepin_format::layout::Workspace;
use tracepin_format::site::{RecordedPage, Site};
use tracepin_instrument::Watch;

use crate::hashes::Build;
use crate::page::{handlers_digest, markup_digest};
use crate::program::{Binding, Program};
use crate::reads::Reads;
use crate::subject::{self, Places};
use crate::{served, undeclared};

pub struct Candidate {
    pub recording: Recording,
    pub site: Site,
    pub recorded: Catalog,
    pub program: Program,
    pub map: tracepin_match::Map,
    indexes: FxHashMap<String, u32>,
    /// Today's text of each of the site's pages, with the names that the recorded build gave its files.
    markup: Vec<Option<String>>,
}

/// The inner error says why today's code does not load, which is a finding.
pub type Loaded<T> = Result<Result<T, String>>;

impl Candidate {
    /// One for each recording.
    pub fn load_all(
        workspace: &Workspace,
        fixtures: &Fixtures,
        places: &Places,
        watches: &[Watch],
    ) -> Loaded<Vec<Self>> {
        let load = |recording| Self::load(workspace, fixtures, recording, places, watches);
        fixtures.manifest.recordings.iter().map(load).collect()
    }

    fn load(
        workspace: &Workspace,
        fixtures: &Fixtures,
        recording: &Recording,
        places: &Places,
        watches: &[Watch],
    ) -> Loaded<Self> {
        let site = served::live_site(fixtures, recording);
        let mut binding = Binding {
            replaced: fixtures.map.replaced.clone(),
            extra: fixtures.map.extra.clone(),
            is_plain: served::is_plain(workspace, fixtures)?,
            ..Binding::default()
        };
        binding
            .replaced
            .retain(|file, _| site.scripts.iter().any(|script| script.file.as_ref().unwrap_or(&script.key) == file));
        // A file that is gone may have been merged into another, where the matcher finds its functions.
        for place in places.values() {
            if !binding.extra.contains(&place.file) && workspace.path(&place.file).is_file() {
                binding.extra.push(place.file.clone());
            }
        }
        let load = |binding: &Binding| Program::candidate(workspace, &site, binding, watches);
        let (program, recorded) = if binding.replaced.is_empty() {
            let (program, recorded) = rayon::join(|| load(&binding), || fixtures.catalog(recording));
            (program, recorded?)
        } else {
            let recorded = fixtures.catalog(recording)?;
            binding.note_recorded_names(&recorded);
            (load(&binding), recorded)
        };
        let program = match program {
            Ok(program) => program,
            Err(error) => return Ok(Err(error.to_string())),
        };
        tracing::debug!("instrumented today's code");
        let mut candidate = Self::matched(recording.clone(), site, recorded, program, places);
        candidate.markup = markup_of(workspace, &candidate.site);
        candidate.program.undeclared = undeclared::of(&candidate);
        Ok(Ok(candidate))
    }

    /// Finds the recorded functions and variables in a program.
    pub fn matched(recording: Recording, site: Site, recorded: Catalog, mut program: Program, places: &Places) -> Self {
        let given = subject::given(&recorded, &program.catalog, places);
        let mut map = tracepin_match::match_catalogs(&recorded, &program.catalog, &given);
        subject::drop_stale_copies(&recorded, &program.catalog, places, &mut map);
        program.privates = tracepin_match::private_names(&recorded, &program.catalog, &map);
        tracing::debug!("matched");
        let indexes = recorded.functions.iter().map(|function| function.id.clone()).zip(0..).collect();
        Self { recording, site, recorded, program, map, indexes, markup: Vec::new() }
    }

    /// All that its loading depends on, as paths in the workspace: its scripts and pages, and [`Program::inputs`].
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let pages = self.site.pages.iter().filter_map(|page| page.file.as_deref());
        self.program.paths().chain(pages)
    }

    /// Each recorded page that has a file, with its text of today.
    pub(crate) fn pages(&self) -> impl Iterator<Item = (&RecordedPage, &str)> {
        self.site.pages.iter().zip(&self.markup).filter_map(|(page, html)| Some((page, html.as_deref()?)))
    }

    /// The files of the pages that have other markup today. Replay answers from the recorded DOM, and cannot see it.
    pub fn edited_pages(&self) -> Vec<String> {
        let edited = self.pages().filter(|(page, html)| markup_digest(html) != page.markup);
        edited.filter_map(|(page, _)| page.file.clone()).collect()
    }

    /// The keys of the pages that have other code in their attributes today. Replay runs the recorded code.
    pub fn pages_with_edited_handlers(&self) -> Vec<&str> {
        let is_edited = |(page, html): &(&RecordedPage, &str)| {
            // Version 1 has no digest of that code, so there any edit to a page with some may be one to it.
            handlers_digest(html) != page.handlers && (page.handlers.is_some() || markup_digest(html) != page.markup)
        };
        self.pages().filter(is_edited).map(|(page, _)| page.key.as_str()).collect()
    }

    /// Whether each of its files is as it was recorded.
    pub fn is_unedited(&self) -> bool {
        self.program.files.iter().all(|file| file.is_of(&self.recording))
    }

    /// The place of a recorded id in the recorded catalog.
    pub fn index(&self, id: &str) -> Option<u32> {
        self.indexes.get(id).copied()
    }

    /// What a recorded function is today.
    pub fn today(&self, recorded: u32) -> Option<&Function> {
        let found = self.map.functions.get(recorded as usize)?.as_ref()?;
        Some(&self.program.catalog.functions[found.today as usize])
    }

    /// Whether a recorded function differs today by more than its layout and its local names.
    pub fn is_edited(&self, recorded: u32) -> bool {
        self.today(recorded).is_some_and(|today| {
            let before = &self.recorded.functions[recorded as usize];
            (today.shape, &today.tokens) != (before.shape, &before.tokens)
        })
    }

    /// The recorded id of each of today's functions, and of each of its variables.
    pub fn recorded_ids(&self) -> (Vec<Option<String>>, Vec<Option<String>>) {
        self.map.recorded_ids(&self.recorded, &self.program.catalog)
    }

    /// Writes the program for the workers into a new folder under `parent`.
    pub fn write(&self, parent: &Utf8Path) -> Result<Utf8PathBuf> {
        // A worker knows the program that it has compiled by its path.
        let folder = Utf8PathBuf::try_from(tempfile::Builder::new().prefix("candidate-").tempdir_in(parent)?.keep())?;
        let (functions, variables) = self.recorded_ids();
        self.program.write(&folder, &functions, &variables, &self.recording.properties)
    }
}

fn markup_of(workspace: &Workspace, site: &Site) -> Vec<Option<String>> {
    let build = Build::on_disk(workspace, site, &Reads::default()).unwrap_or_default();
    let today = |page: &RecordedPage| Some(build.as_recorded(site.read(workspace, page.file.as_ref()?).ok()?));
    site.pages.iter().map(today).collect()
}

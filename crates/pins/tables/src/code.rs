//! Today's code, and where in it the function is that a table names.

use std::collections::BTreeSet;

use anyhow::Result;
use tracepin_app::candidate::{Candidate, Loaded};
use tracepin_app::program::{Binding, Program};
use tracepin_app::subject::{self, bare};
use tracepin_format::files;
use tracepin_format::fixture::{Fixtures, Manifest};
use tracepin_format::layout::{Workspace, is_in_package};
use tracepin_format::site::{RecordedPage, Site};
use tracepin_instrument::html::{self, Piece};
use tracepin_instrument::syntax;

use crate::analysis::Analysis;

/// What to load. With fixtures, the recorded pages and what `rebind` said are loaded too.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// The files whose functions get tables.
    pub bundles: Vec<String>,
    /// The served folder and the page in it, whose other scripts may change the bundles' variables.
    pub page: Option<(String, String)>,
}

pub struct Code {
    pub(crate) program: Program,
    /// The HTML files.
    pages: Vec<String>,
    /// The file and id of each recorded function, with what it is today.
    recorded: Vec<(String, String, Option<u32>)>,
    /// The bundles, and the files that their functions have moved to.
    subjects: BTreeSet<String>,
    in_markup: Vec<String>,
}

impl Code {
    /// `named` are the files that tables name.
    pub fn load(workspace: &Workspace, sources: &Sources, named: &[String]) -> Loaded<Self> {
        let mut extra: Vec<String> = sources.bundles.iter().chain(named).cloned().collect();
        extra.retain(|file| workspace.path(file).is_file());
        let (program, site, recorded): (_, _, Vec<(String, String, _)>) = if Manifest::exists(workspace) {
            let mut fixtures = Fixtures::load(workspace)?;
            // A recorded bundle runs only while a page loads it, and never beside the entry that stands in for it.
            extra.retain(|file| !fixtures.manifest.bundles.contains(file));
            fixtures.map.extra.extend(extra);
            fixtures.manifest.recordings.truncate(1);
            let places = subject::places(workspace, &fixtures);
            let newest = match Candidate::load_all(workspace, &fixtures, &places, &[])? {
                Ok(mut candidates) if !candidates.is_empty() => candidates.remove(0),
                loaded => return Ok(Err(loaded.err().unwrap_or_else(|| "the fixtures have no recording".into()))),
            };
            let today = newest.map.functions.iter().map(|found| Some(found.as_ref()?.today));
            let pairs = newest.recorded.functions.iter().zip(today);
            let recorded = pairs.map(|(it, today)| (it.file.clone(), it.bundled_id().into(), today)).collect();
            (newest.program, newest.site, recorded)
        } else {
            let binding = Binding { extra, ..Binding::default() };
            let load = |site: Site| Program::candidate(workspace, &site, &binding, &[]).map(|program| (program, site));
            let page = sources.page.as_ref().and_then(|(root, page)| load(site_of(workspace, root, page)).ok());
            match page.map_or_else(|| load(Site::default()), Ok) {
                Ok((program, site)) => (program, site, Vec::new()),
                Err(error) => return Ok(Err(error.to_string())),
            }
        };
        let from_bundles = recorded.iter().filter(|(file, ..)| sources.bundles.contains(file));
        let moved = from_bundles.filter_map(|(.., today)| Some(&program.catalog.functions[(*today)? as usize].file));
        let subjects = moved.filter(|file| !is_in_package(file)).chain(&sources.bundles).cloned().collect();
        let pages: Vec<String> = site.pages.into_iter().filter_map(|page| page.file).collect();
        let markup = pages.iter().filter_map(|page| files::read_text(&workspace.path(page)).ok());
        let in_markup = markup.flat_map(|html| handler_words(&html)).collect();
        Ok(Ok(Self { program, pages, recorded, subjects, in_markup }))
    }

    /// Every file that was read.
    pub fn files(&self) -> impl Iterator<Item = String> {
        self.program.paths().map(String::from).chain(self.pages.clone())
    }

    pub(crate) fn analyse(&self) -> Result<Analysis<'_>> {
        Analysis::new(&self.program, &self.in_markup)
    }

    pub(crate) fn function(&self, index: u32) -> &tracepin_format::catalog::Function {
        &self.program.catalog.functions[index as usize]
    }

    pub(crate) fn is_subject(&self, function: u32) -> bool {
        self.subjects.contains(&self.function(function).file)
    }

    /// A recorded function is wherever replay finds it. Any other goes by its name: in its file, or else anywhere.
    pub(crate) fn find(&self, file: &str, id: &str) -> Option<u32> {
        if let Some((.., today)) = self.recorded.iter().find(|it| it.1 == id && it.0 == file) {
            return *today;
        }
        let namesakes = self.namesakes(id);
        let in_file: Vec<u32> = namesakes.iter().copied().filter(|&it| self.function(it).file == file).collect();
        match (&in_file[..], &namesakes[..]) {
            ([only], _) | ([], [only]) => Some(*only),
            _ => in_file.into_iter().find(|&index| self.function(index).id == id),
        }
    }

    pub(crate) fn namesakes(&self, id: &str) -> Vec<u32> {
        let (name, catalog) = (bare(id), &self.program.catalog);
        let named =
            catalog.functions.iter().zip(0..).filter(|(it, _)| it.id.starts_with(&name) && bare(&it.id) == name);
        named.filter(|(it, _)| !it.wrapper && catalog.is_module_scope(it.parent)).map(|(_, index)| index).collect()
    }
}

/// The words of the event handlers in a page, in its templates, and in the markup that its inline scripts may write.
fn handler_words(page: &str) -> Vec<String> {
    let words =
        |code: &str| Vec::from_iter(code.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).map(String::from));
    let of_piece = |piece| match piece {
        Piece::Attribute { name, value } if name.starts_with("on") => words(&value),
        Piece::Attribute { .. } => Vec::new(),
        Piece::Data(template) => handler_words(&template),
        Piece::Script(code) => {
            let strings = syntax::strings(&code, "").unwrap_or_default();
            strings.into_iter().filter(|text| text.contains('=')).flat_map(words).collect()
        }
    };
    html::pieces(page).into_iter().flat_map(of_piece).collect()
}

fn site_of(workspace: &Workspace, root: &str, page: &str) -> Site {
    let page = page.split(['?', '#']).next().unwrap_or(page).trim_start_matches('/');
    let file = Some(workspace.relative(workspace.path(root).join(page)));
    let page = RecordedPage { key: format!("/{page}"), file, ..RecordedPage::default() };
    Site { root: Some(root.into()), pages: vec![page], ..Site::default() }
}

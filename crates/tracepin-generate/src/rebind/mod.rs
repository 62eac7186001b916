//! Points the tests at the files that their subjects have moved to.

mod entry;
mod imports;
mod renew;
mod request;
mod review;

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
pub(crate) use renew::renew;
use request::{Recorded, Request};
use review::place_of;
use serde::Serialize;
use tracepin_app::candidate::Candidate;
use tracepin_app::subject::{self, Directory, Import, Places, bare, symbol, test_path};
use tracepin_format::files;
use tracepin_format::fixture::{Fixtures, MANIFEST, MAP, Place};
use tracepin_format::layout::{CACHE, FIXTURES, Workspace};

use crate::test_files::{import, module_path, with_import};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// `[<module>:]<symbol>=<path>[#<newName>]`
    pub maps: Vec<String>,
    /// `[<bundle>=]<entry>`
    pub entries: Vec<String>,
    /// `<recorded>=<today>`
    pub properties: Vec<String>,
}

/// What a rebind would change.
#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
pub struct Plan {
    /// The test files that it rewrites.
    pub files: Vec<String>,
    pub matched: Vec<Matched>,
    pub ambiguous: Vec<Ambiguous>,
    /// The functions with cases, and the mapped symbols, that were not found.
    pub unmatched: Vec<String>,
    #[serde(skip)]
    pub edits: Vec<Edit>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Matched {
    pub function: String,
    pub file: String,
    pub name: String,
    pub evidence: String,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Ambiguous {
    pub function: String,
    /// For each candidate, the value of `--map` that chooses it.
    pub maps: Vec<String>,
}

#[derive(Debug)]
pub struct Edit {
    pub file: String,
    pub before: String,
    pub after: String,
}

/// Writes nothing.
pub fn plan(workspace: &Workspace, options: &Options) -> Result<Plan> {
    let mut fixtures = Fixtures::load(workspace)?;
    let before = subject::places(workspace, &fixtures);
    let (mut plan, mut places) = (Plan::default(), before.clone());
    options.entries.iter().try_for_each(|entry| entry::bind(workspace, &mut fixtures, entry))?;
    options.properties.iter().try_for_each(|text| rename_property(&mut fixtures, text))?;

    let mut requests = parse(workspace, &fixtures, &before, &options.maps)?;
    if !requests.is_empty() {
        let named = requests.iter().map(|request| (request.symbol.clone(), request.place.clone()));
        let candidates = load(workspace, &fixtures, &places.clone().into_iter().chain(named).collect())?;
        requests.retain_mut(|request| {
            let found = candidates.iter().find_map(|candidate| request.declaration(&candidate.program));
            plan.unmatched.extend(found.is_none().then(|| request.symbol.clone()));
            found.map(|place| request.place = place).is_some()
        });
    }
    // The shortest first, so that a map of one method overrides that of its class.
    requests.sort_by_key(|request| request.symbol.len());
    for request in &requests {
        let Place { file, name } = &request.place;
        let tests =
            fixtures.manifest.tests.iter().filter_map(|test| Some((&test.subject, request.tail(&test.subject)?)));
        let moved = tests.map(|(id, tail)| (id.clone(), Place { file: file.clone(), name: format!("{name}{tail}") }));
        let moved: Places = moved.collect();
        places.extend(moved.is_empty().then(|| (request.symbol.clone(), request.place.clone())));
        places.extend(moved);
    }

    let is_auto = !options.entries.is_empty();
    let is_asked = |id: &str| is_auto || requests.iter().any(|request| request.tail(id).is_some());
    let mut candidates = load(workspace, &fixtures, &places)?;
    // Before the imports force each match, so that its row tells why it was made.
    fixtures.map.matches = review::rows(&fixtures, &candidates);
    if follow(workspace, &fixtures, &candidates, is_asked, &mut places) {
        // What is reported is what a replay will match.
        candidates = load(workspace, &fixtures, &places)?;
    }
    fixtures.map.matches = review::rows(&fixtures, &candidates);
    review::describe(&fixtures, &candidates, is_asked, &mut plan);
    plan.edits = test_edits(workspace, &fixtures, &before, &mut places)?;
    plan.files = plan.edits.iter().map(|edit| edit.file.clone()).collect();

    fixtures.map.given = places;
    for (file, after) in [
        (MAP, serde_json::to_string_pretty(&fixtures.map)?),
        (MANIFEST, serde_json::to_string_pretty(&fixtures.manifest)?),
    ] {
        let (file, after) = (format!("{FIXTURES}/{file}"), after + "\n");
        let before = std::fs::read_to_string(workspace.path(&file)).unwrap_or_default();
        plan.edits.extend((before != after).then_some(Edit { file, before, after }));
    }
    Ok(plan)
}

impl Plan {
    pub fn apply(&self, workspace: &Workspace) -> Result<()> {
        let write = |edit: &Edit| files::write(&workspace.path(&edit.file), &edit.after);
        workspace.change("rebinding tests", || self.edits.iter().try_for_each(write))
    }

    pub fn is_complete(&self) -> bool {
        self.ambiguous.is_empty() && self.unmatched.is_empty()
    }
}

fn load(workspace: &Workspace, fixtures: &Fixtures, places: &Places) -> Result<Vec<Candidate>> {
    Candidate::load_all(workspace, fixtures, places, &[])?
        .map_err(|cause| anyhow!("today's code does not load: {cause}"))
}

fn parse(workspace: &Workspace, fixtures: &Fixtures, places: &Places, maps: &[String]) -> Result<Vec<Request>> {
    let recordings = fixtures.manifest.recordings.iter().filter(|_| !maps.is_empty());
    let catalogs = &recordings.map(|recording| fixtures.catalog(recording)).collect::<Result<Vec<_>>>()?;
    let recorded = Recorded { catalogs, tests: &fixtures.manifest.tests, places };
    maps.iter().map(|text| Request::parse(workspace, text, &recorded)).collect()
}

fn rename_property(fixtures: &mut Fixtures, text: &str) -> Result<()> {
    let names = text.split_once('=').filter(|(old, new)| !old.is_empty() && !new.is_empty());
    let (old, new) =
        names.with_context(|| format!("--map-property={text} is not understood\nhelp: write <old>=<new>"))?;
    for properties in fixtures.manifest.recordings.iter_mut().map(|recording| &mut recording.properties) {
        // A property that is renamed twice is still known by its recorded name.
        let recorded =
            properties.iter().find(|(_, today)| *today == old).map_or(old, |(recorded, _)| recorded).to_owned();
        if let Some((other, _)) = properties.iter().find(|(other, today)| *today == new && **other != recorded) {
            bail!("{other} is already mapped to {new}\nhelp: undo that with --map-property={new}={other}");
        }
        properties.insert(recorded, new.into());
        properties.retain(|recorded, today| recorded != today);
    }
    Ok(())
}

/// Gives each asked subject the place where it was matched. Tells whether any place changed.
fn follow(
    workspace: &Workspace,
    fixtures: &Fixtures,
    candidates: &[Candidate],
    is_asked: impl Fn(&str) -> bool,
    places: &mut Places,
) -> bool {
    let before = places.clone();
    for candidate in candidates.iter().rev() {
        let directory = Directory::new(&candidate.program.catalog);
        for id in fixtures.manifest.tests.iter().map(|test| &test.subject).filter(|id| is_asked(id)) {
            let Some(index) = candidate.index(id) else { continue };
            let Some(today) = candidate.today(index) else { continue };
            let is_home =
                today.file == candidate.recorded.functions[index as usize].file || today.file.starts_with(CACHE);
            let is_named = before.get(id).is_some_and(|place| place.file == today.file);
            if is_home && !is_named || !workspace.path(&today.file).is_file() {
                places.remove(id);
            } else {
                places.insert(id.clone(), place_of(&directory, today));
            }
        }
    }
    *places != before
}

/// Takes out of `places` those that a test file's import now holds.
fn test_edits(workspace: &Workspace, fixtures: &Fixtures, before: &Places, places: &mut Places) -> Result<Vec<Edit>> {
    let (mut texts, mut symbols) = (BTreeMap::new(), BTreeMap::new());
    for test in &fixtures.manifest.tests {
        let (file, id) = (test_path(&test.file), &test.subject);
        if let Some(place) = places.get(id) {
            let root = place.name.strip_suffix(&id[symbol(id).len()..]);
            let root = root.map(|name| Place { file: place.file.clone(), name: name.into() });
            symbols.extend(
                root.map(|place| (bare(symbol(id)), place)).map(|(name, place)| ((name, module_path(test)), place)),
            );
        }
        let text = std::fs::read_to_string(workspace.path(&file)).ok().filter(|text| Import::find(text).is_some());
        let Some(text) = text else { continue };
        let place = places.remove(id);
        if place.as_ref() != before.get(id) {
            let Place { file: target, name } =
                place.unwrap_or_else(|| Place { file: module_path(test), name: id.clone() });
            texts.insert(file, with_import(&text, &import(&name, &target)));
        }
    }
    let moved = |module: &str, name: &str| {
        let namesakes: Vec<_> = symbols.iter().filter(|((other, _), _)| other == name).collect();
        let own = namesakes.iter().find(|((_, other), _)| other == module);
        own.or(namesakes.first().filter(|_| namesakes.len() == 1)).map(|(_, place)| (*place).clone())
    };
    let mut edits = Vec::new();
    for entry in walkdir::WalkDir::new(workspace.path("tests")).sort_by_file_name().into_iter().flatten() {
        let Some(file) = entry.path().to_str().map(|path| workspace.relative(path)) else { continue };
        let is_script = [".mjs", ".js", ".ts", ".mts"].iter().any(|ending| file.ends_with(ending));
        let Some(before) = is_script.then(|| std::fs::read_to_string(entry.path()).ok()).flatten() else { continue };
        let after = imports::split(workspace, &file, texts.get(&file).unwrap_or(&before), moved);
        edits.extend((after != before).then_some(Edit { file, before, after }));
    }
    Ok(edits)
}

//! The test files under `tests/scene` and `tests/smoke`.

use anyhow::Result;
use tracepin_format::layout::{STATES, Workspace};
use tracepin_format::states::States;
use tracepin_format::{files, trace};
use tracepin_suite::harness::{HARNESS, fill, quote, specifier, write_support};
use tracepin_suite::scaffold::{Fingerprints, GapKind, Selection, Standing, Summary};

use crate::case::{Case, Kind};

/// The cases that a run without `--regen-stale` is about.
pub fn selected(workspace: &Workspace, selection: &Selection) -> Result<Vec<Case>> {
    let mut cases = Case::of(workspace, &Kind::ALL, &selection.symbols)?;
    cases.retain(|case| selection.has_module(&trace::file_stem(&case.state)));
    Ok(cases)
}

/// Writes a test file for each of these cases that has an expectation, and no test in another file.
pub fn write(workspace: &Workspace, cases: &[Case]) -> Result<Summary> {
    let (mut fingerprints, mut summary) = (Fingerprints::load(workspace)?, Summary::default());
    let listed = listed(workspace, &fingerprints);
    for case in cases {
        let path = case.test_file();
        if listed.iter().any(|(other, text)| *other != path && case.is_tested_by(text)) {
            continue;
        }
        if is_ready(workspace, case, &path, &mut summary) {
            fingerprints.write(&path, &format!("{}\n{}", head(&path), statement(case)), &mut summary)?;
        }
    }
    finish(workspace, &fingerprints, summary)
}

/// The missing scenes that scaffolds ask for, of the states whose trace shows that today's code is the recorded code.
pub fn traced(workspace: &Workspace, selection: &Selection) -> Result<Vec<Case>> {
    let is_mine = |path: &str| kind_of(path) == Some(Kind::Scene);
    let scaffolds =
        tracepin_suite::scaffold::find(&Fingerprints::load(workspace)?, selection, is_mine, &mut Summary::default())?;
    let is_unchanged = |script: &trace::Script| {
        let text = script
            .file
            .as_ref()
            .and_then(|file| files::read_as(&workspace.path(file), script.encoding.as_deref()).ok());
        text.is_some_and(|text| files::digest(&text) == script.sha256)
    };
    let is_traced = |state: &str| {
        let scripts = trace::read(&trace::path(workspace, state)).map(|trace| trace.scripts).unwrap_or_default();
        let bundles: Vec<_> = scripts.iter().filter(|script| script.first_function.is_some()).collect();
        !bundles.is_empty() && bundles.into_iter().all(is_unchanged)
    };
    let mut cases = Case::of(workspace, &[Kind::Scene], &[])?;
    let is_asked = |case: &Case| scaffolds.iter().any(|scaffold| scaffold.symbols.contains(&case.state));
    cases.retain(|case| is_asked(case) && !case.is_taken(workspace) && is_traced(&case.state));
    Ok(cases)
}

/// Fills in each untouched scaffold whose `test.todo` calls name states.
pub fn fill_scaffolds(workspace: &Workspace, selection: &Selection) -> Result<Summary> {
    let (mut fingerprints, mut summary) = (Fingerprints::load(workspace)?, Summary::default());
    let states = States::load(workspace)?;
    for kind in Kind::ALL {
        let is_mine = |path: &str| kind_of(path) == Some(kind);
        for scaffold in tracepin_suite::scaffold::find(&fingerprints, selection, is_mine, &mut summary)? {
            let mut tests = Vec::new();
            for symbol in &scaffold.symbols {
                let case = Case { kind, state: symbol.clone() };
                if states.get(symbol).is_err() {
                    let message = format!("{STATES} has no state of this name; name the test.todo after one");
                    summary.gap(GapKind::UnknownSymbol, &scaffold.path, Some(symbol), message);
                } else if is_ready(workspace, &case, &scaffold.path, &mut summary) {
                    tests.push((symbol.clone(), statement(&case)));
                }
            }
            if !tests.is_empty() {
                fingerprints.write(&scaffold.path, &scaffold.fill(&head(&scaffold.path), &tests), &mut summary)?;
            }
        }
    }
    finish(workspace, &fingerprints, summary)
}

/// Deletes the untouched test files of states that are gone, and returns their paths.
pub fn remove_orphans(workspace: &Workspace) -> Result<Vec<String>> {
    let mut fingerprints = Fingerprints::load(workspace)?;
    let current = Case::of(workspace, &Kind::ALL, &[])?;
    let mut removed = Vec::new();
    for (path, text) in listed(workspace, &fingerprints) {
        let is_one_test = text.strip_prefix(&head(&path)).is_some_and(|rest| rest.trim().lines().count() == 2);
        let is_orphan = is_one_test && !current.iter().any(|case| case.is_tested_by(&text));
        if is_orphan && fingerprints.standing(&path) == Standing::Untouched && fingerprints.remove(&path)? {
            removed.push(path);
        }
    }
    fingerprints.save()?;
    Ok(removed)
}

/// The scene and smoke tests among the fingerprints, each with its text.
pub(crate) fn listed(workspace: &Workspace, fingerprints: &Fingerprints) -> Vec<(String, String)> {
    let paths = fingerprints.paths().filter(|path| kind_of(path).is_some());
    paths.filter_map(|path| Some((path.clone(), std::fs::read_to_string(workspace.path(path)).ok()?))).collect()
}

fn kind_of(path: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| path.starts_with(&format!("tests/{}/", kind.name())))
}

fn is_ready(workspace: &Workspace, case: &Case, path: &str, summary: &mut Summary) -> bool {
    let is_taken = case.is_taken(workspace);
    if !is_taken {
        let reason = if case.kind == Kind::Scene { GapKind::MissingTrace } else { GapKind::MissingBaseline };
        summary.gap(reason, path, Some(&case.state), case.lacks_expectation());
    }
    is_taken
}

fn head(path: &str) -> String {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    fill("scene", &[("harness", &quote(&specifier(folder, HARNESS)))])
}

fn statement(case: &Case) -> String {
    let title = format!("{} matches its {}", case.state, case.kind.noun());
    fill("scene-case", &[("file", &case.expectation()), ("case", &quote(&case.to_string())), ("title", &quote(&title))])
}

fn finish(workspace: &Workspace, fingerprints: &Fingerprints, summary: Summary) -> Result<Summary> {
    fingerprints.save()?;
    if !summary.written.is_empty() {
        write_support(workspace)?;
    }
    Ok(summary)
}

//! The program as it is today: the recorded pages' HTML as it now stands, and all that it loads.

use std::collections::{BTreeMap, BTreeSet};

use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::site::{RecordedPage, RecordedScript, ScriptGoal, Site};
use tracepin_instrument::{Goal, Watch};
use tracepin_process::locked;

use super::graph::Graph;
use super::link::link;
use super::locate::{Locator, Place, Text};
use super::plan::{ANY_PAGE, align};
use super::resolve::Resolver;
use super::shake::{LeftOut, shake};
use super::{Binding, Plan, Program};
use crate::LoadError;
use crate::hashes::Build;
use crate::keys::{name_of, unhashed};
use crate::page::{Tag, tags};
use crate::reads::Reads;

/// A script that runs without being imported.
#[derive(Clone)]
struct Root {
    /// The recorded key that it goes by, or else today's.
    key: String,
    place: Place,
    goal: Goal,
}

impl Program {
    pub fn candidate(
        workspace: &Workspace,
        site: &Site,
        binding: &Binding,
        watches: &[Watch],
    ) -> Result<Program, LoadError> {
        let reads = Reads::default();
        let build = Build::on_disk(workspace, site, &reads)?;
        let mut resolver = Resolver::new(Locator::new(workspace, site, Some(binding), build, reads.clone()));
        let pages = site.pages.iter().map(|page| page_roots(&mut resolver, page)).collect::<Result<Vec<_>, _>>()?;
        let mut unused = BTreeSet::new();
        loop {
            let mut graph = Graph::new(&resolver, watches);
            let (mut plan, guessed) = add_roots(&mut graph, &pages, &unused);
            graph.load();
            let roots: Vec<usize> = plan.values().flat_map(|scripts| scripts.values().flatten().copied()).collect();
            let loaded = graph.reached(roots.iter().copied());
            let mut extra = add_extra(&mut graph, &binding.extra)?;
            extra.retain(|&index| !loaded.get(index).is_some_and(|loaded| *loaded));
            graph.load();

            let roots = [roots, extra.clone()].concat();
            let reached = graph.reached(roots.iter().copied());
            let known = unused.len();
            unused.extend(guessed.iter().filter(|(_, index)| !reached[*index]).map(|(key, _)| *key));
            unused.extend(now_imported(&graph, site, &plan));
            if unused.len() > known {
                continue;
            }
            plan_imports(&graph, &loaded, &mut plan);
            // Only where sources stand in for a bundle has a bundler been at work.
            let left_out = match binding.replaced.is_empty() {
                true => LeftOut::new(),
                false => shake(&mut graph, &roots, &binding.recorded_names)?,
            };
            let program = link(graph.nodes, plan, extra, watches)?;
            let (inputs, has_unknown_inputs) = (reads.in_workspace(workspace), resolver.toolchain.has_run_config());
            let unserved = locked(&resolver.unserved).clone();
            return Ok(Program { inputs, has_unknown_inputs, unserved, left_out, ..program });
        }
    }
}

fn goal_of(script: &RecordedScript) -> Goal {
    if script.goal == ScriptGoal::Module { Goal::Module } else { Goal::Script }
}

fn page_roots(resolver: &mut Resolver, page: &RecordedPage) -> Result<Vec<Root>, LoadError> {
    let Some(file) = &page.file else {
        page.import_maps.iter().for_each(|maps| resolver.import_map.add_maps(&page.key, maps));
        let recorded = page.scripts.iter().filter_map(|key| resolver.locator.recorded(key));
        let lost = |script: &RecordedScript| LoadError::Missing(name_of(&script.key, script.file.as_deref()));
        return recorded.map(|script| recorded_root(&resolver.locator, script).ok_or_else(|| lost(script))).collect();
    };
    let text = resolver.locator.site.read(resolver.locator.workspace, file);
    let text = text.map_err(|_| LoadError::MissingPage(file.clone()))?;
    let text = resolver.locator.build.as_recorded(text);
    resolver.import_map.add_page(&page.key, &text);
    tags(&page.key, &text).into_iter().filter_map(|tag| tag_root(&resolver.locator, page, tag).transpose()).collect()
}

fn tag_root(locator: &Locator, page: &RecordedPage, mut tag: Tag) -> Result<Option<Root>, LoadError> {
    if page.scripts.contains(&tag.baseless_key) && !page.scripts.contains(&tag.key) {
        tag.key = tag.baseless_key;
    }
    tag.key = locator.site.after_redirects(tag.key);
    let goal = if tag.module { Goal::Module } else { Goal::Script };
    if let Some(text) = tag.inline {
        // Numbers shift when an inline script is added, so its text tells which one it was.
        let digest = files::digest(&text);
        let is_same = |key: &&String| locator.recorded(key).is_some_and(|script| script.sha256 == digest);
        let key = std::iter::once(&tag.key).chain(&page.scripts).find(is_same).cloned().unwrap_or_default();
        let name = name_of(&tag.key, page.file.as_deref());
        let place = Place { name, key: Some(tag.key), text: Text::Inline(text), for_bundler: false };
        return Ok(Some(Root { key, place, goal }));
    }
    let recorded = locator.recorded(&tag.key);
    // The HTML of a new build names the new hash of a file that an entry stands in for.
    let is_rebuilt = |key: &&String| recorded.is_none() && unhashed(key) == unhashed(&tag.key);
    let stand_in = page.scripts.iter().filter(is_rebuilt).find_map(|key| locator.by_key(key).filter(|p| p.for_bundler));
    match stand_in.or_else(|| locator.by_key(&tag.key)) {
        Some(place) => Ok(Some(Root { key: tag.key, place, goal })),
        // It did not load when recorded, or it is on another origin and no copy of it was stored.
        None if recorded.is_none() && (page.scripts.contains(&tag.key) || !tag.key.starts_with('/')) => Ok(None),
        None => Err(match recorded {
            Some(script) => LoadError::Missing(script.file.clone().unwrap_or(tag.key)),
            None => LoadError::NotServed { page: page.file.as_ref().unwrap_or(&page.key).clone(), key: tag.key },
        }),
    }
}

fn recorded_root(locator: &Locator, script: &RecordedScript) -> Option<Root> {
    let place = locator.by_key(&script.key).or_else(|| locator.rebuilt(script))?;
    Some(Root { key: script.key.clone(), place, goal: goal_of(script) })
}

/// Adds files in recorded order, so that unchanged code gives the recorded catalog. That takes a guess: a module
/// that was imported still is, unless it is among `unused`. Returns the plan of the roots, and the guesses.
fn add_roots<'a>(graph: &mut Graph<'a>, pages: &[Vec<Root>], unused: &BTreeSet<&str>) -> (Plan, Vec<(&'a str, usize)>) {
    let locator = &graph.resolver.locator;
    let site = locator.site;
    let mut anywhere = BTreeMap::new();
    let mut guessed = Vec::new();
    for script in site.scripts.iter().filter(|script| !unused.contains(script.key.as_str())) {
        let root = match site.pages.iter().any(|page| page.scripts.contains(&script.key)) {
            true => pages.iter().flatten().find(|root| root.key == script.key).cloned(),
            false if script.key.contains('#') => None,
            false => recorded_root(locator, script),
        };
        match root.map(|root| graph.add(root.place, root.goal)) {
            Some(index) if script.imported => guessed.push((script.key.as_str(), index)),
            index => {
                anywhere.insert(script.key.clone(), Vec::from_iter(index));
            }
        }
    }
    let mut plan = Plan::from([(ANY_PAGE.into(), anywhere)]);
    for (page, roots) in site.pages.iter().zip(pages) {
        let today: Vec<_> =
            roots.iter().map(|root| (root.key.clone(), graph.add(root.place.clone(), root.goal))).collect();
        let recorded: Vec<&str> =
            page.scripts.iter().map(String::as_str).filter(|key| locator.recorded(key).is_some()).collect();
        plan.insert(page.key.clone(), align(&recorded, &today));
    }
    (plan, guessed)
}

/// The keys of the scripts that code used to add to the page, and that are now modules which it imports.
fn now_imported<'a>(graph: &Graph, site: &'a Site, plan: &Plan) -> Vec<&'a str> {
    let is_module = |&index: &usize| {
        let node = &graph.nodes[index];
        node.compiled().is_none() && graph.find(&node.place.name) != Some(index)
    };
    let added = site
        .scripts
        .iter()
        .map(|script| &script.key)
        .filter(|key| site.pages.iter().all(|page| !page.scripts.contains(key)));
    added
        .filter(|key| plan[ANY_PAGE].get(*key).is_some_and(|files| files.iter().any(is_module)))
        .map(String::as_str)
        .collect()
}

fn add_extra(graph: &mut Graph, names: &[String]) -> Result<Vec<usize>, LoadError> {
    let mut extra = Vec::new();
    for name in names {
        let place = graph.resolver.locator.by_file(name, true).ok_or_else(|| LoadError::Missing(name.clone()))?;
        let index = graph.find(&place.name).unwrap_or_else(|| graph.add(place, Goal::Module));
        if !extra.contains(&index) {
            extra.push(index);
        }
    }
    Ok(extra)
}

/// An imported module runs in its recorded place while a page still loads it.
fn plan_imports(graph: &Graph, loaded: &[bool], plan: &mut Plan) {
    let locator = &graph.resolver.locator;
    for script in locator.site.scripts.iter().filter(|script| script.imported) {
        let index = recorded_root(locator, script).and_then(|root| graph.find(&root.place.name));
        let files = index.filter(|&index| loaded.get(index).is_some_and(|loaded| *loaded));
        plan.entry(ANY_PAGE.into()).or_default().insert(script.key.clone(), Vec::from_iter(files));
    }
}

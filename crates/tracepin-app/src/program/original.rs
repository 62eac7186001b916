//! The program as it was recorded, from the traces and their stored sources.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use tracepin_format::catalog::{Catalog, Origin};
use tracepin_format::config::Mode;
use tracepin_format::layout::{Workspace, is_in_package};
use tracepin_format::site::{RecordedPage, RecordedScript, ScriptGoal, Site};
use tracepin_format::trace::{self, Mapped, Trace};
use tracepin_instrument::{Goal, Watch, append, assign_ids};

use super::compile::is_asset;
use super::graph::Graph;
use super::link::link;
use super::locate::Locator;
use super::plan::ANY_PAGE;
use super::resolve::Resolver;
use super::{FileGoal, Program, redirects};
use crate::error::Unresolved;
use crate::hashes::{self, Build};
use crate::import_map;
use crate::page::{handlers_digest, markup_digest, tags};
use crate::reads::Reads;

/// What the traces say was served.
struct Recorded<'a> {
    /// Its scripts do not yet say how they were loaded.
    site: Site,
    /// The keys of the scripts that get tests.
    bundles: BTreeSet<&'a str>,
    /// By the key of each page.
    markup: BTreeMap<&'a str, String>,
    /// How the pages' tags load a script, by its key.
    tagged: BTreeMap<String, Goal>,
}

impl Program {
    /// The first files are those of the site's scripts, in the same order.
    pub fn original(workspace: &Workspace, traces: &[Trace], watches: &[Watch]) -> Result<(Program, Site)> {
        let Recorded { mut site, bundles, markup, tagged } = Recorded::read(workspace, traces)?;
        let mut resolver = Resolver::new(Locator::new(workspace, &site, None, Build::default(), Reads::default()));
        for (page, text) in &markup {
            resolver.import_map.add_page(page, text);
        }
        let mut graph = Graph::new(&resolver, watches);
        let mut indexes = Vec::new();
        let mut in_tags = Vec::new();
        for RecordedScript { key, .. } in &site.scripts {
            let place = resolver.locator.by_key(key).expect("a recorded script has a stored text");
            let index = graph.add(place, tagged.get(key).copied().unwrap_or(Goal::Detect));
            indexes.push(index);
            in_tags.extend(tagged.contains_key(key).then_some(index));
        }
        graph.load();

        let imported: BTreeSet<usize> = graph.nodes.iter().flat_map(|node| node.imports()).collect();
        let plan = site.scripts.iter().zip(&indexes).map(|(script, &index)| (script.key.clone(), vec![index]));
        let written = as_written(workspace, &graph, &site, &indexes)?;
        let unresolved = unresolved_from(&graph, in_tags);
        let mut program = link(graph.nodes, [(ANY_PAGE.into(), plan.collect())].into(), Vec::new(), watches)?;
        program.unresolved = unresolved;
        for (script, index) in site.scripts.iter_mut().zip(indexes) {
            let file = &mut program.files[index];
            file.bundle |= bundles.contains(script.key.as_str());
            script.goal = if file.goal == FileGoal::Module { ScriptGoal::Module } else { ScriptGoal::Script };
            script.imported = imported.contains(&index) && !tagged.contains_key(&script.key);
        }
        take_written_names(&mut program.catalog, written);
        Ok((program, site))
    }
}

impl<'a> Recorded<'a> {
    fn read(workspace: &Workspace, traces: &'a [Trace]) -> Result<Self> {
        let served = || traces.iter().flat_map(|trace| &trace.scripts);
        let bundles: BTreeSet<&str> = served().filter(|s| s.first_function.is_some()).map(|s| s.key.as_str()).collect();
        // Of the texts that one key had, the first stands.
        let scripts: BTreeMap<_, _> =
            served().rev().map(|s| ((!bundles.contains(s.key.as_str()), &s.key), s)).collect();
        let pages: BTreeMap<_, _> = traces.iter().flat_map(|trace| &trace.pages).rev().map(|p| (&p.key, p)).collect();

        let header = traces.first().map(|trace| &trace.header);
        let mut site = Site { root: header.and_then(|header| header.root.clone()), ..Site::default() };
        site.scripts.extend(scripts.into_values().map(|script| RecordedScript {
            key: script.key.clone(),
            file: script.file.clone(),
            sha256: script.sha256.clone(),
            ..RecordedScript::default()
        }));
        site.redirects = redirects::to_scripts(workspace, &site, header.map_or("", |header| &header.origin));
        let of_pages = pages.values().map(|page| (&page.key, &page.file, &page.encoding));
        for (key, file, encoding) in
            served().map(|script| (&script.key, &script.file, &script.encoding)).chain(of_pages)
        {
            let names = [key].into_iter().chain(file);
            site.encodings.extend(names.filter_map(|name| Some((name.clone(), encoding.clone()?))));
        }
        let mut markup = BTreeMap::new();
        let mut tagged = BTreeMap::new();
        for page in pages.into_values() {
            let text = trace::source(workspace, &page.sha256)?;
            let mut scripts = Vec::new();
            for tag in tags(&page.key, &text) {
                let key = site.after_redirects(tag.key);
                tagged.insert(key.clone(), if tag.module { Goal::Module } else { Goal::Script });
                scripts.push(key);
            }
            site.pages.push(RecordedPage {
                key: page.key.clone(),
                file: page.file.clone(),
                scripts,
                markup: markup_digest(&text),
                handlers: handlers_digest(&text),
                import_maps: import_map::in_page(&text).filter(|_| page.file.is_none()),
            });
            markup.insert(page.key.as_str(), text);
        }
        if header.is_some_and(|header| header.app.mode == Some(Mode::Dev)) {
            leave_to_server(&mut site);
        }
        let script_text = |key: &str| trace::source(workspace, &site.script(key)?.sha256).ok();
        site.mentions = hashes::mentions(&site, |key| markup.get(key).cloned().or_else(|| script_text(key)));
        Ok(Self { site, bundles, markup, tagged })
    }
}

/// A page waits for the static imports of its tags. Any other may only have been on its way when the state ended.
fn unresolved_from(graph: &Graph, mut pending: Vec<usize>) -> Vec<Unresolved> {
    let mut reached = BTreeSet::new();
    while let Some(index) = pending.pop() {
        if reached.insert(index) {
            pending.extend(&graph.nodes[index].requests);
        }
    }
    reached.into_iter().filter_map(|index| graph.nodes[index].unresolved.clone()).collect()
}

fn take_written_names(catalog: &mut Catalog, written: Catalog) {
    for (function, written) in catalog.functions.iter_mut().zip(written.functions) {
        // A function that the map leaves out may still get another suffix, or stand in one that is renamed.
        if written.origin.is_some() || written.id != function.id {
            let source = written.source();
            let bundled_id = std::mem::replace(&mut function.id, written.id);
            let bundled_name = std::mem::replace(&mut function.name, written.name);
            function.origin = Some(Box::new(Origin { source, bundled_id, bundled_name }));
        }
    }
}

/// What Vite's dev server sends is not the text of the files behind it.
fn leave_to_server(site: &mut Site) {
    site.root = None;
    site.pages.iter_mut().for_each(|page| page.file = None);
    for script in &mut site.scripts {
        let is_source = script.file.take().is_some_and(|file| !is_asset(&file) && !is_in_package(&file));
        script.compiled = is_source && !is_asset(&script.key) && !script.key.contains('#');
    }
}

/// The catalog with the names and sources that the bundles' maps give; an empty one if there is no map.
fn as_written(workspace: &Workspace, graph: &Graph, site: &Site, indexes: &[usize]) -> Result<Catalog> {
    let mut maps = BTreeMap::<usize, Vec<Option<Mapped>>>::new();
    for (script, index) in site.scripts.iter().zip(indexes) {
        let path = trace::mapped_path(workspace, &script.sha256);
        if let Ok(json) = std::fs::read(&path) {
            let damaged = || format!("{path} is damaged\nhelp: run `tracepin capture` again");
            maps.insert(*index, serde_json::from_slice(&json).with_context(damaged)?);
        }
    }
    let mut all = Catalog::default();
    if maps.is_empty() {
        return Ok(all);
    }
    for (index, node) in graph.nodes.iter().enumerate() {
        let Some(loaded) = node.compiled() else { continue };
        let mut catalog = loaded.unit.catalog.clone();
        let map = maps.remove(&index).filter(|map| map.len() == catalog.functions.len()).unwrap_or_default();
        for (function, mapped) in catalog.functions.iter_mut().zip(map) {
            let Some(Mapped { label, name, source }) = mapped else { continue };
            function.origin = Some(Box::new(Origin { source, bundled_id: String::new(), bundled_name: String::new() }));
            function.id = label;
            function.name = name;
        }
        append(&mut all, catalog);
    }
    assign_ids(&mut all);
    Ok(all)
}

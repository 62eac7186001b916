//! The program as it was recorded, from the traces and their stored sources.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use tracepin_format::catalog::{Catalog, Origin};
use tracepin_format::config::Mode;
use tracepin_format::layout::{Workspace, is_in_package};
use tracepin_format::trace::{self, Mapped, Trace};
use tracepin_instrument::{Goal, Watch, append, assign_ids};

use super::graph::{Graph, is_asset};
use super::hashes::{self, Build};
use super::link::link;
use super::locate::{Locator, tags};
use super::plan::ANY_PAGE;
use super::resolve::Resolver;
use super::{FileGoal, Program, RecordedPage, RecordedScript, ScriptGoal, Site};

impl Program {
    /// The first files are those of the site's scripts, in the same order.
    pub fn original(workspace: &Workspace, traces: &[Trace], watches: &[Watch]) -> Result<(Program, Site)> {
        let served = || traces.iter().flat_map(|trace| &trace.scripts);
        let bundles: BTreeSet<&str> = served().filter(|s| s.first_function.is_some()).map(|s| s.key.as_str()).collect();
        // Of the texts that one key had, the first stands.
        let scripts: BTreeMap<_, _> =
            served().rev().map(|s| ((!bundles.contains(s.key.as_str()), &s.key), s)).collect();
        let pages: BTreeMap<_, _> = traces.iter().flat_map(|trace| &trace.pages).rev().map(|p| (&p.key, p)).collect();

        let mut site = Site { root: traces.first().and_then(|trace| trace.header.root.clone()), ..Site::default() };
        let (mut texts, mut tagged) = (Vec::new(), BTreeMap::new());
        for page in pages.into_values() {
            let text = trace::source(workspace, &page.sha256)?;
            let tags = tags(&page.key, &text);
            tagged
                .extend(tags.iter().map(|tag| (tag.key.clone(), if tag.module { Goal::Module } else { Goal::Script })));
            let scripts = tags.into_iter().map(|tag| tag.key).collect();
            let markup = super::markup_digest(&text);
            site.pages.push(RecordedPage { key: page.key.clone(), file: page.file.clone(), scripts, markup });
            texts.push((&page.key, text));
        }
        site.scripts.extend(scripts.into_values().map(|script| RecordedScript {
            key: script.key.clone(),
            file: script.file.clone(),
            goal: ScriptGoal::Script,
            sha256: script.sha256.clone(),
            imported: false,
            compiled: false,
        }));
        if traces.first().is_some_and(|trace| trace.header.app.mode == Some(Mode::Dev)) {
            leave_to_server(&mut site);
        }
        site.mentions = hashes::mentions(&site, |key| match texts.iter().find(|(page, _)| *page == key) {
            Some((_, text)) => Some(text.clone()),
            None => trace::source(workspace, &site.scripts.iter().find(|script| script.key == key)?.sha256).ok(),
        });

        let mut resolver = Resolver::new(Locator::new(workspace, &site, None, Build::default()));
        texts.iter().for_each(|(page, text)| resolver.add_import_map(page, text));
        let mut graph = Graph::new(&resolver, watches);
        let mut add = |key: &String| {
            let place = resolver.locator.by_key(key).expect("a recorded script has a stored text");
            graph.add(place, tagged.get(key).copied().unwrap_or(Goal::Detect))
        };
        let indexes: Vec<usize> = site.scripts.iter().map(|script| add(&script.key)).collect();
        graph.load();

        let imported: BTreeSet<usize> = graph.nodes.iter().flat_map(|node| node.imports()).collect();
        let plan = site.scripts.iter().zip(&indexes).map(|(script, &index)| (script.key.clone(), vec![index]));
        let written = as_written(workspace, &graph, &site, &indexes)?;
        let mut program = link(graph.nodes, [(ANY_PAGE.into(), plan.collect())].into(), Vec::new(), watches)?;
        for (script, index) in site.scripts.iter_mut().zip(indexes) {
            let file = &mut program.files[index];
            file.bundle |= bundles.contains(script.key.as_str());
            script.goal = if file.goal == FileGoal::Module { ScriptGoal::Module } else { ScriptGoal::Script };
            script.imported = imported.contains(&index) && !tagged.contains_key(&script.key);
        }
        for (function, written) in program.catalog.functions.iter_mut().zip(written.functions) {
            // A function that the map leaves out may still get another suffix, or stand in one that is renamed.
            if written.origin.is_some() || written.id != function.id {
                let (source, bundled_id) = (written.source(), std::mem::replace(&mut function.id, written.id));
                let bundled_name = std::mem::replace(&mut function.name, written.name);
                function.origin = Some(Box::new(Origin { source, bundled_id, bundled_name }));
            }
        }
        Ok((program, site))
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
        let Some(Ok(loaded)) = &node.loaded else { continue };
        let mut catalog = loaded.unit.catalog.clone();
        let map = maps.remove(&index).filter(|map| map.len() == catalog.functions.len()).unwrap_or_default();
        for (function, mapped) in catalog.functions.iter_mut().zip(map) {
            let Some(Mapped { label, name, source }) = mapped else { continue };
            function.origin = Some(Box::new(Origin { source, bundled_id: String::new(), bundled_name: String::new() }));
            (function.id, function.name) = (label, name);
        }
        append(&mut all, catalog);
    }
    assign_ids(&mut all);
    Ok(all)
}

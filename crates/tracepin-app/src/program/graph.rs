//! Reads and hooks files, and follows their imports, a wave at a time.
//!
//! Hooked code holds its file's index, so a file keeps the index that it got when it was first named.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracepin_format::files;
use tracepin_format::site::ScriptGoal;
use tracepin_instrument::{Goal, Lines, Watch};

use super::compile::{Compiled, Compiler, browsers_objection, is_empty_module};
use super::locate::Place;
use super::resolve::Resolver;
use crate::error::{LoadError, Unresolved};

pub struct Graph<'a> {
    pub resolver: &'a Resolver<'a>,
    pub nodes: Vec<Node>,
    watches: &'a [Watch],
    /// By name, and whether it is a classic script: a browser runs one file once as each.
    indexes: FxHashMap<(String, bool), usize>,
}

pub struct Node {
    pub place: Place,
    pub goal: Goal,
    /// None until its wave.
    pub loaded: Option<Result<Compiled, LoadError>>,
    /// An import that the browser did not get either when this very text was recorded.
    pub unresolved: Option<Unresolved>,
    pub requests: Vec<usize>,
    pub lazy: BTreeMap<String, usize>,
}

/// The file of each static import, and each lazy specifier with its file.
struct Requests {
    eager: Vec<Place>,
    lazy: Vec<(String, Place)>,
    unresolved: Option<Unresolved>,
}

impl<'a> Graph<'a> {
    pub fn new(resolver: &'a Resolver<'a>, watches: &'a [Watch]) -> Self {
        Self { resolver, nodes: Vec::new(), watches, indexes: FxHashMap::default() }
    }

    pub fn add(&mut self, place: Place, goal: Goal) -> usize {
        let goal = if place.for_bundler && !place.name.ends_with(".mjs") { Goal::CommonJs } else { goal };
        let next = self.nodes.len();
        let index = *self.indexes.entry((place.name.clone(), goal == Goal::Script)).or_insert(next);
        if index == next {
            self.nodes.push(Node {
                place,
                goal,
                loaded: None,
                unresolved: None,
                requests: Vec::new(),
                lazy: BTreeMap::new(),
            });
        }
        index
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        [false, true].into_iter().find_map(|classic| self.indexes.get(&(name.to_owned(), classic)).copied())
    }

    /// Loads what was added, and all that it imports. A failure stays with its node.
    pub fn load(&mut self) {
        loop {
            let wave: Vec<usize> = (0..self.nodes.len()).filter(|&index| self.nodes[index].loaded.is_none()).collect();
            if wave.is_empty() {
                return;
            }
            let results: Vec<_> = wave.par_iter().map(|&index| self.load_one(index)).collect();
            let mut links = Vec::new();
            for (&index, result) in wave.iter().zip(results) {
                let loaded = match result {
                    Ok((compiled, requests)) => {
                        links.push((index, requests));
                        Ok(compiled)
                    }
                    Err(error) => Err(error),
                };
                self.nodes[index].loaded = Some(loaded);
            }
            for (index, Requests { eager, lazy, unresolved }) in links {
                self.nodes[index].requests = eager.into_iter().map(|place| self.import(place)).collect();
                self.nodes[index].lazy = lazy.into_iter().map(|(name, place)| (name, self.import(place))).collect();
                self.nodes[index].unresolved = unresolved;
            }
        }
    }

    pub fn compiler(&self, index: usize) -> Compiler<'_> {
        let Node { place, goal, .. } = &self.nodes[index];
        Compiler { toolchain: &self.resolver.toolchain, place, goal: *goal, index, watches: self.watches }
    }

    /// For each node, whether it is one of `roots` or one of them imports it.
    pub fn reached(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(roots);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(self.nodes[index].imports());
            }
        }
        reached
    }

    fn import(&mut self, place: Place) -> usize {
        let index = self.add(place, Goal::Module);
        let node = &mut self.nodes[index];
        // A module with no import or export looks like a script until something imports it.
        if node.goal == Goal::Detect {
            node.goal = Goal::Module;
            node.loaded.take_if(|loaded| loaded.as_ref().is_ok_and(|loaded| loaded.unit.goal == Goal::Script));
        }
        index
    }

    fn load_one(&self, index: usize) -> Result<(Compiled, Requests), LoadError> {
        let node = &self.nodes[index];
        let text =
            if is_empty_module(&node.place) { String::new() } else { self.resolver.locator.read(&node.place)? };
        let compiler = self.compiler(index);
        let compiled = match compiler.compile(&text) {
            // The browser could not run it either.
            Err(error) if error.is_syntax() && self.is_recorded(node, &text) => compiler.empty()?,
            compiled => compiled?,
        };
        let requests = self.requests(node, &text, &compiled)?;
        Ok((compiled, requests))
    }

    fn requests(&self, node: &Node, text: &str, Compiled { unit, .. }: &Compiled) -> Result<Requests, LoadError> {
        let resolve = |specifier: &str| self.resolver.resolve(&node.place, specifier, unit.goal == Goal::CommonJs);
        let locator = &self.resolver.locator;
        let refusal = |specifier: &String, place: &Place| {
            let is_plain = locator.is_plain(&node.place) && locator.is_plain(place);
            let mut imports = unit.imports.iter().filter(|(_, request, _)| unit.requests[*request] == *specifier);
            let has_names = imports.any(|(.., name)| name.as_ref().is_some_and(|name| name != "default"));
            let objection = browsers_objection(place, unit.typed.contains(specifier), has_names);
            objection.filter(|_| is_plain && !self.is_recorded(node, text))
        };
        let mut requests = Requests { eager: Vec::new(), lazy: Vec::new(), unresolved: None };
        for specifier in &unit.requests {
            if let Some(place) = resolve(specifier)? {
                if let Some(help) = refusal(specifier, &place) {
                    return Err(LoadError::Refused { import: self.unresolved(&node.place, text, specifier), help });
                }
                requests.eager.push(place);
                continue;
            }
            let unresolved = self.unresolved(&node.place, text, specifier);
            let was_served = unresolved.key.as_ref().is_some_and(|key| locator.recorded(key).is_some());
            if was_served || !self.is_recorded(node, text) {
                return Err(unresolved.into());
            }
            // This only holds the place. The importer throws if it is ever run.
            requests.eager.push(Place::made_up(specifier, String::new()));
            requests.unresolved.get_or_insert(unresolved);
        }
        for specifier in &unit.lazy_requests {
            let place = resolve(specifier)?.filter(|place| refusal(specifier, place).is_none());
            requests.lazy.extend(place.map(|place| (specifier.clone(), place)));
        }
        Ok(requests)
    }

    /// Whether a browser was given this very text, to run in the same way.
    fn is_recorded(&self, node: &Node, text: &str) -> bool {
        let locator = &self.resolver.locator;
        let digest = files::digest(text);
        let goal = if node.goal == Goal::Module { ScriptGoal::Module } else { ScriptGoal::Script };
        let mut same_text = locator.site.scripts.iter().filter(|script| script.sha256 == digest);
        !node.place.for_bundler && same_text.any(|script| locator.is_original() || script.goal == goal)
    }

    fn unresolved(&self, importer: &Place, text: &str, specifier: &str) -> Unresolved {
        let quoted = ['\'', '"'].into_iter().filter_map(|quote| text.find(&format!("{quote}{specifier}{quote}"))).min();
        Unresolved {
            file: importer.name.clone(),
            at: Lines::new(text).position(quoted.unwrap_or(0) as u32),
            specifier: specifier.into(),
            is_by_browser: self.resolver.locator.is_plain(importer),
            key: self.resolver.key(importer, specifier).map(|key| self.resolver.locator.site.after_redirects(key)),
        }
    }
}

impl Node {
    pub fn imports(&self) -> impl Iterator<Item = usize> + '_ {
        self.requests.iter().chain(self.lazy.values()).copied()
    }

    pub fn compiled(&self) -> Option<&Compiled> {
        self.loaded.as_ref()?.as_ref().ok()
    }
}

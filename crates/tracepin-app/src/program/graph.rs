//! Reads and hooks files, and follows their imports, a wave at a time.
//!
//! Hooked code holds its file's index, so a file keeps the index that it got when it was first named.

use std::collections::BTreeMap;

use camino::Utf8Path;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracepin_format::files;
use tracepin_instrument::{Goal, Transpiled, Unit, Watch, for_node, transpile};

use super::LoadError;
use super::locate::{Place, Text};
use super::resolve::{Resolver, empty};

/// What a bundler lets a module import, and that holds no JavaScript.
const ASSETS: &str = "css scss sass less styl svg png jpg jpeg gif webp avif ico woff woff2 ttf otf eot mp3 mp4 wav \
                      ogg webm html txt md glsl vert frag wasm";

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
    pub loaded: Option<Result<Loaded, LoadError>>,
    pub requests: Vec<usize>,
    pub lazy: BTreeMap<String, usize>,
}

pub struct Loaded {
    pub source: String,
    pub unit: Unit,
    pub is_json: bool,
    pub transpiled: Option<Transpiled>,
}

/// A specifier and its file, for each static import and then for each lazy one.
type Requests = (Vec<Place>, Vec<(String, Place)>);

impl<'a> Graph<'a> {
    pub fn new(resolver: &'a Resolver<'a>, watches: &'a [Watch]) -> Self {
        Self { resolver, nodes: Vec::new(), watches, indexes: FxHashMap::default() }
    }

    pub fn add(&mut self, place: Place, goal: Goal) -> usize {
        let goal = if place.for_bundler && !place.name.ends_with(".mjs") { Goal::CommonJs } else { goal };
        let next = self.nodes.len();
        let index = *self.indexes.entry((place.name.clone(), goal == Goal::Script)).or_insert(next);
        if index == next {
            self.nodes.push(Node { place, goal, loaded: None, requests: Vec::new(), lazy: BTreeMap::new() });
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
                self.nodes[index].loaded = Some(result.map(|(loaded, requests)| {
                    links.push((index, requests));
                    loaded
                }));
            }
            for (index, (requests, lazy)) in links {
                self.nodes[index].requests = requests.into_iter().map(|place| self.import(place)).collect();
                self.nodes[index].lazy = lazy.into_iter().map(|(name, place)| (name, self.import(place))).collect();
            }
        }
    }

    /// For each node, whether it is one of `roots` or one of them imports it.
    pub fn reached(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.nodes.len()], Vec::from_iter(roots));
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

    fn load_one(&self, index: usize) -> Result<(Loaded, Requests), LoadError> {
        let (place, locator) = (&self.nodes[index].place, &self.resolver.locator);
        // A development server sent JavaScript, whatever the name says.
        let name = if matches!(place.text, Text::Stored(_)) { "stored.js" } else { &place.name };
        let extension = Utf8Path::new(name).extension().unwrap_or_default();
        let text = if is_asset(name) { String::new() } else { locator.read(place)? };
        // The browser could not load it either, if it fails with the very text that was recorded.
        let is_recorded = || {
            let digest = files::digest(&text);
            let same_goal = |goal: &super::ScriptGoal| {
                (*goal == super::ScriptGoal::Module) == (self.nodes[index].goal == Goal::Module)
            };
            let mut same_text = locator.site.scripts.iter().filter(|script| script.sha256 == digest);
            !place.for_bundler && same_text.any(|script| locator.is_original() || same_goal(&script.goal))
        };
        let loaded = match self.compile(index, &text, extension) {
            Err(error) if is_recorded() && !error.is_limit => self.compile(index, "", "js")?,
            loaded => loaded?,
        };
        let resolve = |specifier: &str| self.resolver.resolve(place, specifier, loaded.unit.goal == Goal::CommonJs);
        let never_served = |specifier| {
            is_recorded() && self.resolver.key(place, specifier).is_none_or(|key| locator.recorded(&key).is_none())
        };
        let requests = loaded.unit.requests.iter().map(|specifier| match resolve(specifier) {
            Some(found) => Ok(found),
            None if never_served(specifier) => Ok(empty(specifier)),
            None => Err(unresolved(&place.name, &text, specifier)),
        });
        let lazy = loaded.unit.lazy_requests.iter().filter_map(|name| Some((name.clone(), resolve(name)?)));
        let requests = (requests.collect::<Result<_, _>>()?, lazy.collect());
        Ok((loaded, requests))
    }

    fn compile(&self, index: usize, text: &str, extension: &str) -> Result<Loaded, LoadError> {
        let Node { place, goal, .. } = &self.nodes[index];
        let refusal = |error| LoadError {
            is_limit: matches!(error, tracepin_instrument::Error::TopLevelForAwait { .. }),
            ..LoadError::new(error)
        };
        let hook = |source: &str| for_node(source, &place.name, *goal, index, self.watches).map_err(refusal);
        let plain = || Ok(Loaded { source: text.into(), unit: hook(text)?, is_json: false, transpiled: None });
        let transpiled = || {
            let transpiled = transpile(text, &place.name, &self.resolver.jsx(place, text)).map_err(LoadError::new)?;
            let mut unit = hook(&transpiled.code)?;
            transpiled.relocate(&mut unit.catalog);
            Ok(Loaded { source: transpiled.code.clone(), unit, is_json: false, transpiled: Some(transpiled) })
        };
        match extension {
            "json" => {
                serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| bad_json(&place.name, &error))?;
                let unit = Unit { code: Vec::new(), ..hook("")? };
                Ok(Loaded { source: text.into(), unit, is_json: true, transpiled: None })
            }
            "ts" | "tsx" | "mts" | "cts" | "jsx" => transpiled(),
            _ if place.for_bundler => plain().or_else(|error: LoadError| transpiled().map_err(|_: LoadError| error)),
            _ => plain(),
        }
    }
}

impl Node {
    pub fn imports(&self) -> impl Iterator<Item = usize> + '_ {
        self.requests.iter().chain(self.lazy.values()).copied()
    }
}

pub fn is_asset(name: &str) -> bool {
    ASSETS.split_whitespace().any(|asset| Utf8Path::new(name).extension() == Some(asset))
}

fn unresolved(file: &str, text: &str, specifier: &str) -> LoadError {
    let quoted = ['\'', '"'].into_iter().filter_map(|quote| text.find(&format!("{quote}{specifier}{quote}"))).min();
    let before = &text[..quoted.unwrap_or(0)];
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count() + 1;
    let help = if specifier.starts_with(['.', '/']) { "fix the path" } else { "install the package, or fix its name" };
    LoadError::new(format!("{file}:{line}:{column}: cannot find \"{specifier}\"\nhelp: {help}"))
}

fn bad_json(file: &str, error: &serde_json::Error) -> LoadError {
    let (line, column) = (error.line(), error.column());
    LoadError::new(format!("{file}:{line}:{column}: not valid JSON\nhelp: fix the file, then run the command again"))
}

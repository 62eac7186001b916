//! The parts of all the modules of a program, and the names that tie them together.

use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_instrument::bundling::{ModuleParts, Part, Use};

use crate::program::graph::Node;

/// A top-level name, with its file.
pub type Name<'a> = (usize, &'a str);

pub struct Modules<'a> {
    pub nodes: &'a [Node],
    /// None for a file that runs whole, and may use all that it imports.
    pub modules: &'a [Option<ModuleParts>],
    pub has_effects: Vec<bool>,
    /// The parts that each name needs.
    pub declarers: FxHashMap<Name<'a>, Vec<usize>>,
}

impl<'a> Modules<'a> {
    pub fn new(nodes: &'a [Node], modules: &'a [Option<ModuleParts>], mut has_effects: Vec<bool>) -> Self {
        let mut declarers = FxHashMap::<Name, Vec<usize>>::default();
        for (file, module) in modules.iter().enumerate() {
            has_effects[file] |= module.as_ref().is_none_or(|module| !module.parts.iter().all(Part::can_be_left_out));
            for (number, part) in module.iter().flat_map(|module| &module.parts).enumerate() {
                for name in &part.names {
                    declarers.entry((file, name)).or_default().push(number);
                }
            }
        }
        Self { nodes, modules, has_effects, declarers }
    }

    pub fn parts(&self, file: usize) -> &'a [Part] {
        self.modules[file].as_ref().map_or(&[], |module| &module.parts)
    }

    /// The declarations behind a use in a file.
    pub fn names(&self, file: usize, used: &'a Use) -> Vec<Name<'a>> {
        let mut search = Search { program: self, seen: FxHashSet::default(), found: Vec::new() };
        search.follow(file, used);
        search.found
    }

    pub fn exports(&self, file: usize) -> Vec<Name<'a>> {
        let mut search = Search { program: self, seen: FxHashSet::default(), found: Vec::new() };
        search.export(file, None);
        search.found
    }
}

/// Follows imports and exports to the names behind them.
struct Search<'a, 'p> {
    program: &'p Modules<'a>,
    seen: FxHashSet<(usize, Option<&'a str>)>,
    found: Vec<Name<'a>>,
}

impl<'a> Search<'a, '_> {
    fn follow(&mut self, file: usize, used: &'a Use) {
        match used {
            Use::Local(name) => self.found.push((file, name)),
            Use::Import(request, name) => self.export(self.program.nodes[file].requests[*request], name.as_deref()),
        }
    }

    /// With no name, all of them.
    fn export(&mut self, file: usize, name: Option<&'a str>) {
        let Some(module) = &self.program.modules[file] else { return };
        if !self.seen.insert((file, name)) {
            return;
        }
        for (_, used) in module.exports.iter().filter(|(own, _)| name.is_none_or(|name| name == own)) {
            self.follow(file, used);
        }
        if !module.exports.iter().any(|(own, _)| name == Some(own)) {
            for &request in &module.stars {
                self.export(self.program.nodes[file].requests[request], name);
            }
        }
    }
}

//! What a bundler keeps: each part with an effect in a file that is needed, and all that such a part uses.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use tracepin_instrument::bundling::{Effect, Part};

use super::modules::{Modules, Name};

pub struct Needed<'a, 'p> {
    program: &'p Modules<'a>,
    /// The least effect for which a part of a needed file is needed.
    least_effect: Effect,
    files: FxHashSet<usize>,
    parts: FxHashSet<(usize, usize)>,
    pending: Vec<Need<'a>>,
}

enum Need<'a> {
    File(usize),
    Part(usize, usize),
    Name(Name<'a>),
}

impl<'a, 'p> Needed<'a, 'p> {
    pub fn find(program: &'p Modules<'a>, roots: &[usize], recorded: &BTreeSet<String>, least_effect: Effect) -> Self {
        let mut needed = Self {
            program,
            least_effect,
            files: FxHashSet::default(),
            parts: FxHashSet::default(),
            pending: Vec::new(),
        };
        for &root in roots {
            needed.need_whole(root);
        }
        // Nothing in such a file can be left out, so it runs even if only an unneeded one imports it.
        let whole = (0..program.nodes.len()).filter(|&file| program.modules[file].is_none());
        needed.pending.extend(whole.map(Need::File));
        let kept = program.declarers.keys().filter(|(_, name)| recorded.contains(*name));
        needed.pending.extend(kept.copied().map(Need::Name));
        while let Some(need) = needed.pending.pop() {
            match need {
                Need::File(file) => needed.need_file(file),
                Need::Part(file, number) => needed.need_part(file, number),
                Need::Name(name @ (file, _)) => {
                    let parts = program.declarers.get(&name).into_iter().flatten();
                    needed.pending.extend(parts.map(|&number| Need::Part(file, number)).chain([Need::File(file)]));
                }
            }
        }
        needed
    }

    fn need_whole(&mut self, file: usize) {
        self.pending.push(Need::File(file));
        self.pending.extend(self.program.exports(file).into_iter().map(Need::Name));
    }

    fn need_file(&mut self, file: usize) {
        if !self.files.insert(file) {
            return;
        }
        let program = self.program;
        let node = &program.nodes[file];
        if program.modules[file].is_none() {
            return node.imports().for_each(|import| self.need_whole(import));
        }
        node.lazy.values().for_each(|&import| self.need_whole(import));
        let with_effects = node.requests.iter().filter(|&&import| program.has_effects[import]);
        self.pending.extend(with_effects.copied().map(Need::File));
        let parts = program.parts(file).iter().enumerate().filter(|(_, part)| part.effect >= self.least_effect);
        self.pending.extend(parts.map(|(number, _)| Need::Part(file, number)));
    }

    fn need_part(&mut self, file: usize, number: usize) {
        if self.parts.insert((file, number)) {
            let names = self.program.parts(file)[number].uses.iter().flat_map(|used| self.program.names(file, used));
            self.pending.extend(names.map(Need::Name));
        }
    }

    /// The parts that are needed, or those that are not, each with its file.
    fn select(&self, are_needed: bool) -> impl Iterator<Item = (usize, &'a Part)> {
        (0..self.program.nodes.len()).flat_map(move |file| {
            let parts = self.program.parts(file).iter().enumerate();
            let wanted = parts.filter(move |(number, _)| self.parts.contains(&(file, *number)) == are_needed);
            wanted.map(move |(_, part)| (file, part))
        })
    }

    pub fn names(&self, are_needed: bool) -> Vec<&'a String> {
        self.select(are_needed).flat_map(|(_, part)| &part.names).collect()
    }

    /// By file, the parts that must not run. All else that is not needed does no harm, and stays testable.
    pub fn dropped(&self) -> BTreeMap<usize, Vec<&'a Part>> {
        let program = self.program;
        let mut open: Vec<_> = self.select(false).filter(|(_, part)| part.runs() && part.can_be_left_out()).collect();
        let mut dropped = BTreeMap::<usize, Vec<&Part>>::new();
        let mut gone = FxHashSet::<Name>::default();
        loop {
            let must_go = |(file, part): &mut (usize, &'a Part)| {
                let mut at_load = part.uses_at_load.iter().flat_map(|used| program.names(*file, used));
                part.has_pure_call || part.effect == Effect::Possible || at_load.any(|name| gone.contains(&name))
            };
            let going: Vec<_> = open.extract_if(.., must_go).collect();
            if going.is_empty() {
                return dropped;
            }
            for (file, part) in going {
                gone.extend(part.names.iter().map(|name| (file, name.as_str())));
                dropped.entry(file).or_default().push(part);
            }
        }
    }
}

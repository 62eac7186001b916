//! The places at module scope that hold a value: variables, exports and the members of namespaces.
//!
//! A slot is constant if one statement gives it its value and no mention in the whole program could change that.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_core::atoms::Atom;

use crate::facts::{Assignment, Facts, Key, Origin, Path, Root, Value};
use crate::language;

/// How many names for one thing are followed; more is a cycle.
const MOST_ALIASES: usize = 32;

#[derive(Default)]
pub struct Slot {
    pub name: String,
    pub holder: Option<usize>,
    pub members: FxHashMap<Atom, usize>,
    /// Each with its file.
    pub values: Vec<(usize, Value)>,
    /// The exports of a file, with those of its `export *`.
    pub stars: Option<Vec<usize>>,
    /// A property of the global object, and whether a script declares it.
    pub global: Option<bool>,
    /// Something assigns to it later.
    pub reassigned: bool,
    /// Something may change what it holds.
    pub changed: bool,
    /// Unknown code has its holder, and may assign data to it.
    pub loose: bool,
    /// Something may replace its functions.
    pub open: bool,
    pub escaped: bool,
}

#[derive(Default)]
pub struct Slots {
    pub list: Vec<Slot>,
    roots: FxHashMap<Root, usize>,
    /// The names of properties that are written on objects which are not followed.
    pub written: FxHashSet<Atom>,
    /// The same, on built-ins.
    pub patched: FxHashSet<Atom>,
}

/// What a path leads to.
pub enum Target {
    /// After so many keys. `is_steady` tells that the path always leads there.
    Slot { slot: usize, used: usize, is_steady: bool },
    /// `Math.floor`, after so many keys.
    Builtin { name: String, used: usize },
    /// A variable of a function, or no name at all.
    Local,
}

/// Mentions, by file and start, that are part of a definition.
#[derive(Default)]
pub struct Definitions {
    pub targets: FxHashSet<(usize, u32)>,
    pub aliases: FxHashSet<(usize, u32)>,
}

impl Slot {
    pub fn value(&self) -> Option<&(usize, Value)> {
        self.values.first().filter(|_| self.values.len() == 1 && !self.reassigned)
    }
}

impl Slots {
    pub fn new(files: &[Facts]) -> (Self, Definitions) {
        let mut slots = Self::default();
        let mut bodies = FxHashMap::default();
        for (file, facts) in files.iter().enumerate() {
            let exports = slots.add_root(&Root::Exports(file));
            slots.list[exports].stars = Some(facts.stars.clone());
            bodies.insert(Root::Exports(file), 0);
            for (root, declaration) in &facts.declarations {
                let Some(body) = declaration.body else { continue };
                let slot = slots.add_root(root);
                slots.list[slot].global.iter_mut().for_each(|is_declared| *is_declared = true);
                bodies.insert(root.clone(), body);
            }
            for mention in facts.mentions.iter().filter(|mention| matches!(mention.path.root, Root::Global(_))) {
                slots.add_root(&mention.path.root);
            }
        }
        let mut all: Vec<(usize, &Assignment)> =
            files.iter().enumerate().flat_map(|(file, it)| it.assignments.iter().map(move |a| (file, a))).collect();
        all.retain(|(_, assignment)| slots.roots.contains_key(&assignment.target.root));
        // A holder comes before its members, and an export before what is added to it where it is imported.
        all.sort_by_key(|(_, it)| (it.target.keys.len(), !matches!(it.target.root, Root::Exports(_))));
        let mut definitions = Definitions::default();
        let mut aliases = Vec::new();
        for (file, assignment) in all {
            let Assignment { target, value, body, .. } = assignment;
            let is_at_home = *body == Some(bodies.get(&target.root).copied().unwrap_or(0));
            let is_code = matches!(value, Value::Function(_)) && !target.keys.is_empty();
            let is_global = matches!(target.root, Root::Global(_)) && !bodies.contains_key(&target.root);
            let is_definition = is_at_home || body.is_some() && (is_code || is_global || assignment.in_literal);
            let slot = if is_definition { slots.define(file, assignment) } else { None };
            if slot.is_some() {
                definitions.targets.insert((file, target.range.start));
            } else if target.keys.is_empty() {
                slots.list[slots.roots[&target.root]].reassigned = true;
            }
            if let Value::Alias(path, _) = value {
                aliases.push((file, path, slot));
            }
        }
        for (file, facts) in files.iter().enumerate() {
            slots.note_writes(file, facts, &definitions);
        }
        // A second name lets nothing escape, as long as its own mentions are seen.
        for (file, path, slot) in aliases {
            match slots.resolve(path) {
                Target::Slot { used, .. } if used < path.keys.len() => slots.note_escape(path),
                _ if slot.is_some_and(|slot| slots.is_followed(slot)) => {
                    definitions.aliases.insert((file, path.range.start));
                }
                _ => slots.note_escape(path),
            }
        }
        (slots, definitions)
    }

    fn add(&mut self, slot: Slot) -> usize {
        self.list.push(slot);
        self.list.len() - 1
    }

    fn add_root(&mut self, root: &Root) -> usize {
        if let Some(&slot) = self.roots.get(root) {
            return slot;
        }
        let (name, global) = match root {
            Root::Global(name) => (name.as_str(), Some(false)),
            Root::Variable { name, .. } => (name.as_str(), None),
            _ => ("exports", None),
        };
        let slot = self.add(Slot { name: name.into(), global, ..Slot::default() });
        self.roots.insert(root.clone(), slot);
        slot
    }

    pub fn root(&self, root: &Root) -> Option<usize> {
        self.roots.get(root).copied()
    }

    fn define(&mut self, file: usize, assignment: &Assignment) -> Option<usize> {
        let names = assignment.target.keys.iter().map(|(key, _)| key.name()).collect::<Option<Vec<_>>>()?;
        let mut slot = self.roots[&assignment.target.root];
        for name in names {
            let holder = self.follow(slot, 0).0;
            let path = format!("{}.{name}", self.list[holder].name);
            let known = self.list[holder].members.get(&Atom::from(name)).copied();
            slot = known.unwrap_or_else(|| self.add(Slot { name: path, holder: Some(holder), ..Slot::default() }));
            self.list[holder].members.insert(name.into(), slot);
            // The text of its literal no longer tells all that it holds.
            self.list[holder].changed |= !assignment.in_literal;
        }
        if self.list[slot].holder.is_some() && self.is_of_a_builtin(slot) {
            self.patched.extend(assignment.target.last_name().map(Atom::from));
        }
        self.list[slot].values.push((file, assignment.value.clone()));
        Some(slot)
    }

    fn is_of_a_builtin(&self, slot: usize) -> bool {
        let Slot { holder, global, values, name, .. } = &self.list[slot];
        let is_one = || *global == Some(false) && values.is_empty() && language::is_global(name);
        holder.map_or_else(is_one, |holder| self.is_of_a_builtin(holder))
    }

    /// Whether only mentions that lead to this slot can reach what it holds.
    pub fn is_followed(&self, slot: usize) -> bool {
        let Slot { holder, global, .. } = &self.list[slot];
        let holds_members = |holder: usize| match (&self.list[holder].stars, &self.list[holder].values[..]) {
            (Some(_), []) => true,
            (_, [(_, Value::Function(_) | Value::Data { origin: Origin::Literal, .. })]) => self.is_followed(holder),
            _ => false,
        };
        self.list[slot].value().is_some() && *global != Some(false) && holder.is_none_or(holds_members)
    }

    /// The slot that this one is another name for, and whether it always is.
    pub fn follow(&self, slot: usize, depth: usize) -> (usize, bool) {
        let Slot { values, reassigned, .. } = &self.list[slot];
        if let [(_, Value::Alias(path, _))] = &values[..]
            && depth < MOST_ALIASES
            && let Target::Slot { slot: target, used, is_steady } = self.resolve_at(path, depth + 1)
            && used == path.keys.len()
        {
            return (target, is_steady && !reassigned);
        }
        (slot, values.len() <= 1 && !reassigned && depth < MOST_ALIASES)
    }

    pub fn resolve(&self, path: &Path) -> Target {
        self.resolve_at(path, 0)
    }

    fn resolve_at(&self, path: &Path, depth: usize) -> Target {
        let Some(root) = self.root(&path.root) else { return Target::Local };
        let (mut slot, mut is_steady) = self.follow(root, depth);
        let mut used = 0;
        while let Some((Key::Name(name), _)) = path.keys.get(used)
            && let Some(member) = self.member(slot, name, 0)
        {
            let (next, is_same) = self.follow(member, depth);
            let is_code = matches!(self.list[next].values[..], [(_, Value::Function(_))]);
            // The bindings of a module cannot be assigned to from outside.
            let is_binding = self.list[slot].stars.is_some() && !self.list[member].values.is_empty();
            is_steady &= is_same && !self.list[slot].open && (is_binding || !self.written.contains(name));
            is_steady &= is_code || !self.list[member].loose || !self.list[next].members.is_empty();
            (slot, used) = (next, used + 1);
        }
        let names = path.keys[used..].iter().map_while(|(key, _)| key.name());
        let builtin = match &self.list[slot].values[..] {
            [] if self.is_of_a_builtin(slot) => Some(self.list[slot].name.clone()),
            [(_, Value::Alias(alias, _))] if depth < MOST_ALIASES => match self.resolve_at(alias, depth + 1) {
                Target::Builtin { name, used } if used == alias.keys.len() => Some(name),
                _ => None,
            },
            _ => None,
        };
        match builtin.filter(|_| is_steady) {
            Some(name) => {
                let (name, used) = names.fold((name, used), |(name, used), key| (format!("{name}.{key}"), used + 1));
                Target::Builtin { name, used }
            }
            None => Target::Slot { slot, used, is_steady },
        }
    }

    fn member(&self, holder: usize, name: &Atom, depth: usize) -> Option<usize> {
        let Slot { members, stars, .. } = &self.list[holder];
        let mut stars = stars.iter().flatten().filter(|_| depth < MOST_ALIASES / 4 && name != "default");
        let starred = || stars.find_map(|&file| self.member(self.roots[&Root::Exports(file)], name, depth + 1));
        members.get(name).copied().or_else(starred)
    }
}

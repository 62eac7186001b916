//! Which slots the program's mentions may change.

use swc_core::atoms::Atom;

use super::slots::{Definitions, Slots, Target};
use crate::facts::{Facts, Key, Mark, Mention, Origin, Path, Root, Usage, Value};
use crate::language::{self, is_among};

impl Slots {
    /// The last slot on a path, even if it is another name for one, and how many keys lead to it.
    fn last_slot(&self, path: &Path) -> Option<(usize, usize)> {
        let mut found = (self.root(&path.root)?, 0);
        while let Some((Key::Name(name), _)) = path.keys.get(found.1)
            && let Some(&member) = self.list[self.follow(found.0, 0).0].members.get(name)
        {
            found = (member, found.1 + 1);
        }
        Some(found)
    }

    pub(super) fn note_writes(&mut self, file: usize, facts: &Facts, definitions: &Definitions) {
        for Mention { path, .. } in facts.mentions.iter().filter(|mention| mention.usage == Usage::Write) {
            let name = path.last_name().map(Atom::from);
            let found = self.last_slot(path);
            // An unknown object may be any namespace, or the global object.
            let is_unknown = |(slot, used): (usize, usize)| {
                let holder = if used == path.keys.len() { self.list[slot].holder } else { Some(slot) };
                let values = holder.map(|holder| &self.list[self.follow(holder, 0).0].values[..]);
                matches!(values, Some([(_, Value::Unknown)]))
            };
            let is_definition = definitions.targets.contains(&(file, path.range.start));
            if let Some(global) = name.clone().and_then(|name| self.root(&Root::Global(name)))
                && found.is_none_or(is_unknown)
                && self.list[global].global == Some(true)
            {
                self.list[global].reassigned = true;
            }
            match found {
                _ if is_definition => {}
                Some((slot, used)) if used == path.keys.len() => {
                    self.list[slot].reassigned = true;
                    self.list[slot].holder.into_iter().for_each(|holder| self.list[holder].changed = true);
                }
                Some((slot, used)) => {
                    let slot = self.follow(slot, 0).0;
                    self.list[slot].changed = true;
                    if let Target::Builtin { name: holder, .. } = self.resolve(path) {
                        // A computed key may be any member, so all of its holder is in doubt.
                        self.patched.extend(name.or_else(|| holder.rsplit('.').next().map(Atom::from)));
                    } else if path.keys[used].0.name().is_none() {
                        self.list[slot].open = true;
                        self.escape(slot);
                    } else {
                        let values = &self.list[slot].values[..];
                        let is_known =
                            matches!(values, [(_, Value::Function(_) | Value::Data { origin: Origin::Literal, .. })]);
                        self.written.extend(name.filter(|_| !is_known || used + 1 < path.keys.len()));
                    }
                }
                None => self.written.extend(name),
            }
        }
    }

    pub(super) fn note_escape(&mut self, path: &Path) {
        self.note(path, Usage::Escape);
    }

    /// `is_seen(file)` tells that the program has all the code which imports that file.
    pub fn note_mentions(&mut self, files: &[Facts], definitions: &Definitions, is_seen: impl Fn(usize) -> bool) {
        let uses_this = |(file, value): &(usize, Value)| match value {
            Value::Function(text) => files[*file].marks_in(text.range).iter().any(|(_, mark)| *mark == Mark::This),
            _ => false,
        };
        for slot in 0..self.list.len() {
            // A method reaches its holder through `this`.
            if self.list[self.follow(slot, 0).0].values.iter().any(uses_this) {
                self.list[slot].holder.into_iter().chain([slot]).for_each(|slot| self.escape(slot));
            }
        }
        for (file, facts) in files.iter().enumerate() {
            if !is_seen(file) {
                self.root(&Root::Exports(file)).into_iter().for_each(|exports| self.escape(exports));
            }
            if facts.marks.iter().any(|(_, mark)| *mark == Mark::Eval) {
                let declared: Vec<usize> = facts.declarations.keys().filter_map(|root| self.root(root)).collect();
                declared.into_iter().for_each(|slot| self.loosen(slot));
            }
            for Mention { path, usage, .. } in facts.mentions.iter().filter(|mention| mention.usage != Usage::Write) {
                if *usage != Usage::Escape || !definitions.aliases.contains(&(file, path.range.start)) {
                    self.note(path, *usage);
                }
                // `root.table.push(row)`, where `root` turns out to be the global object.
                let through = path.keys.first().and_then(|(key, _)| self.root(&Root::Global(key.name()?.into())));
                through.into_iter().for_each(|global| self.escape(global));
            }
        }
    }

    pub fn loosen(&mut self, slot: usize) {
        self.list[slot].loose = true;
        self.escape(slot);
    }

    fn note(&mut self, path: &Path, usage: Usage) {
        let Target::Slot { slot, used, .. } = self.resolve(path) else { return };
        let level = path.keys.len() - used;
        let (depth, origin) = match self.list[slot].values[..] {
            [(_, Value::Data { depth, origin, .. })] => (depth, origin),
            _ => (1, Origin::Other),
        };
        let method = path.last_name().unwrap_or_default();
        // How many keys deep the outermost value is that other code gets hold of.
        let reach = match usage {
            Usage::Inspect => return,
            Usage::Pattern if level == 0 && origin == Origin::Pattern => return,
            Usage::Call { .. } if level == 0 => {
                let is_known = matches!(self.list[slot].values[..], [(_, Value::Function(_))]);
                let holder = self.list[slot].holder.filter(|_| !is_known);
                return holder.into_iter().for_each(|holder| self.escape(holder));
            }
            Usage::Callback | Usage::Replacement if level == 0 && origin == Origin::Other => return,
            Usage::Call { .. } if is_among(language::GIVE_A_PRIMITIVE, method) => return,
            Usage::Call { shares: false } if language::only_reads(method) => level,
            Usage::Call { .. } => level - 1,
            Usage::Iterate => level + 1,
            _ if level > 0 && method == "length" => return,
            _ => level,
        };
        self.list[slot].open |= usage == Usage::Lend && level == 0;
        let is_named = path.keys.get(used).is_some_and(|(key, _)| key.name().is_some());
        if reach < depth {
            self.escape(slot);
        } else if !is_named || matches!(usage, Usage::Call { .. }) {
            self.members(slot).into_iter().for_each(|member| self.escape(member));
        }
    }

    fn members(&self, slot: usize) -> Vec<usize> {
        let starred = self.list[slot].stars.iter().flatten().filter_map(|&file| self.root(&Root::Exports(file)));
        self.list[slot].members.values().copied().chain(starred).collect()
    }

    /// Unknown code gets what the slot holds.
    fn escape(&mut self, slot: usize) {
        let slot = self.follow(slot, 0).0;
        if std::mem::replace(&mut self.list[slot].escaped, true) {
            return;
        }
        let holds_objects = |(_, value): &(usize, Value)| matches!(value, Value::Data { depth: 1.., .. });
        self.list[slot].changed |= self.list[slot].values.iter().any(holds_objects);
        let is_exports = self.list[slot].stars.is_some();
        for member in self.members(slot) {
            self.list[member].loose |= !is_exports;
            self.escape(member);
        }
    }
}

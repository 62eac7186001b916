//! Which module-scope functions are pure, and the text that runs one without the rest of its program.
//!
//! The answer is "pure" only where that follows from the syntax: the function and all that it calls read nothing but
//! their arguments and constants, and write to nothing but what they made.

mod changes;
mod judge;
mod shapes;
mod slice;
mod slots;

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use judge::{Judged, Link};
use rustc_hash::{FxHashMap, FxHashSet};
use slots::Slots;
use tracepin_app::program::{FileGoal, Program};
use tracepin_format::catalog::FunctionKind;
use tracepin_instrument::Goal;
use tracepin_instrument::syntax::with_scopes;

use crate::facts::{self, Facts, Root, Text, Value};
use crate::reason::{Kind, Reason};

/// A function, or the initialiser of a constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Unit {
    file: usize,
    text: Text,
    is_function: bool,
}

pub struct Analysis<'a> {
    code: &'a Program,
    files: Vec<Facts>,
    slots: Slots,
    /// For each file and variable: its places among that file's assignments.
    assigned: FxHashMap<(usize, Root), Vec<usize>>,
    /// The module-scope functions, by their index in the catalog. A class has no unit.
    functions: BTreeMap<u32, Option<Unit>>,
    /// In the order in which they were met.
    order: Vec<Unit>,
    judged: FxHashMap<Unit, Judged>,
    reasons: FxHashMap<Unit, Reason>,
}

impl<'a> Analysis<'a> {
    /// `in_markup` has the words of the pages' inline event handlers.
    pub fn new(code: &'a Program, in_markup: &[String]) -> Result<Self> {
        let imports = code.files.iter().flat_map(|file| file.requests.iter().chain(file.lazy.values()));
        let imported: FxHashSet<usize> = imports.copied().collect();
        let files = collect(code, &imported)?;
        let (mut slots, definitions) = Slots::new(&files);
        slots.note_mentions(&files, &definitions, |file| imported.contains(&file));
        for word in in_markup {
            slots.root(&Root::Global(word.as_str().into())).into_iter().for_each(|slot| slots.loosen(slot));
        }
        let mut assigned: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        let mut functions = BTreeMap::new();
        for (file, facts) in files.iter().enumerate() {
            for (place, assignment) in facts.assignments.iter().enumerate().filter(|(_, it)| it.target.keys.is_empty())
            {
                assigned.entry((file, assignment.target.root.clone())).or_default().push(place);
            }
            for number in 0..code.files[file].tables.functions.len() {
                let index = code.files[file].first_function + number as u32;
                let function = &code.catalog.functions[index as usize];
                if !function.wrapper && code.catalog.is_module_scope(function.parent) {
                    let is_class = matches!(function.kind, FunctionKind::Class | FunctionKind::Constructor);
                    let text = facts.functions.get(&number).filter(|_| !is_class);
                    functions.insert(index, text.map(|&text| Unit { file, text, is_function: true }));
                }
            }
        }
        let mut analysis = Self {
            code,
            files,
            slots,
            assigned,
            functions,
            order: Vec::new(),
            judged: FxHashMap::default(),
            reasons: FxHashMap::default(),
        };
        analysis.judge_all();
        Ok(analysis)
    }

    fn judge_all(&mut self) {
        let mut pending: VecDeque<Unit> = self.functions.values().flatten().copied().collect();
        while let Some(unit) = pending.pop_front() {
            if !self.judged.contains_key(&unit) {
                let judged = judge::judge(self, unit);
                pending.extend(judged.needs().map(|(unit, _)| unit));
                self.judged.insert(unit, judged);
                self.order.push(unit);
            }
        }
        // A test of its text would pass whatever took its place.
        for slot in self.slots.list.iter().filter(|slot| slot.value().is_none()) {
            for (file, value) in &slot.values {
                let Value::Function(text) = *value else { continue };
                let Some(judged) = self.judged.get_mut(&Unit { file: *file, text, is_function: true }) else {
                    continue;
                };
                let text = format!("may be replaced: {} is assigned more than once", slot.name);
                judged.reason.get_or_insert(Reason::new(Kind::Unknown, text));
            }
        }
        self.spread();
    }

    /// Gives each unit its own reason, or that of the nearest one it needs. A cause goes before a doubt.
    fn spread(&mut self) {
        let mut users: FxHashMap<Unit, Vec<(Unit, &str)>> = FxHashMap::default();
        for unit in &self.order {
            self.judged[unit].needs().for_each(|(needed, name)| users.entry(needed).or_default().push((*unit, name)));
        }
        let mut reasons = FxHashMap::default();
        for worst in [Kind::Receiver, Kind::Unknown] {
            let own = |unit: &Unit| Some((*unit, self.judged[unit].reason.clone().filter(|it| it.kind <= worst)?));
            let mut pending: VecDeque<_> = self.order.iter().filter_map(own).collect();
            while let Some((unit, reason)) = pending.pop_front() {
                if reasons.contains_key(&unit) {
                    continue;
                }
                for (user, name) in users.get(&unit).into_iter().flatten() {
                    let verb = if unit.is_function { "calls" } else { "reads" };
                    pending
                        .push_back((*user, Reason::new(reason.kind, format!("{verb} {name}, which {}", reason.text))));
                }
                reasons.insert(unit, reason);
            }
        }
        self.reasons = reasons;
    }

    /// Takes what recorded calls have shown of functions that looked pure, and so of their callers.
    pub fn convict(&mut self, shown: impl IntoIterator<Item = (u32, String)>) {
        for (function, text) in shown {
            if let Some(judged) = self.functions[&function].and_then(|unit| self.judged.get_mut(&unit)) {
                judged.reason.get_or_insert(Reason::new(Kind::Trace, text));
            }
        }
        self.spread();
    }

    /// The module-scope functions, as indexes in the catalog.
    pub fn functions(&self) -> impl Iterator<Item = u32> {
        self.functions.keys().copied()
    }

    /// None for a pure function.
    pub fn reason(&self, function: u32) -> Option<Reason> {
        match self.functions.get(&function) {
            Some(Some(unit)) => self.reasons.get(unit).cloned(),
            Some(None) => Some(Reason::new(Kind::Receiver, "is a class")),
            None => Some(Reason::new(Kind::Unknown, "is not at module scope")),
        }
    }

    /// All that is ever assigned to a variable.
    fn values(&self, file: usize, root: &Root) -> Vec<&Value> {
        let places = self.assigned.get(&(file, root.clone())).into_iter().flatten();
        places.map(|&place| &self.files[file].assignments[place].value).collect()
    }
}

impl Judged {
    fn needs(&self) -> impl Iterator<Item = (Unit, &str)> {
        self.links.iter().filter_map(|(.., link)| match link {
            Link::Unit(unit, name) => Some((*unit, name.as_str())),
            Link::Builtin(_) => None,
        })
    }
}

fn collect(code: &Program, imported: &FxHashSet<usize>) -> Result<Vec<Facts>> {
    let mut files = Vec::new();
    for (index, file) in code.files.iter().enumerate() {
        if file.goal == FileGoal::Json {
            files.push(Facts::default());
            continue;
        }
        let goal = Goal::from(file.goal);
        // A bundle that no known page loads is read as CommonJS, and may well be a classic script.
        let is_classic =
            goal == Goal::Script || goal == Goal::CommonJs && file.lazy.is_empty() && !imported.contains(&index);
        let facts = with_scopes(&file.source, &file.name, goal, |tree, scopes| {
            facts::collect(tree, scopes, code, index, is_classic)
        });
        files.push(facts?);
    }
    Ok(files)
}

//! The parts that a cut never goes through, and what each uses of the others.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::catalog::{FunctionKind, token};
use tracepin_instrument::{Access, Usage};

use super::Sharing;
use crate::overview::Code;

/// Names for the global object, and for what a module exports.
const UNNAMED: [&str; 6] = ["window", "self", "globalThis", "global", "exports", "prototype"];

/// The wrapper that something stands in.
type Scope = Option<usize>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A class, a constructor with its prototype, a namespace, or a module that an IIFE returns.
    Holder,
    /// A function at module scope that has no holder.
    Function,
    Variable,
}

pub struct Part {
    pub kind: Kind,
    /// As today's text spells it.
    pub name: String,
    /// Where its author put it: the file of its first function, and its wrapper.
    pub home: (Option<usize>, Scope),
    /// Its first function, and how many it has, inner ones included.
    first: Option<usize>,
    pub size: usize,
    /// The parts that its text names.
    pub uses: BTreeSet<usize>,
    /// The holders whose methods it calls on an object that it was given.
    pub calls: BTreeSet<usize>,
    /// For a variable, the parts that assign to it, and those that change its object.
    pub assigners: BTreeSet<usize>,
    pub mutators: BTreeSet<usize>,
    /// A variable's one entry, or a holder's fields.
    pub state: BTreeMap<String, Sharing>,
}

#[derive(Default)]
pub struct Parts {
    pub all: Vec<Part>,
    /// None for a wrapper.
    pub of_function: Vec<Option<usize>>,
    names: FxHashMap<String, Vec<(Scope, usize)>>,
}

impl Part {
    pub fn is_state(&self) -> bool {
        !self.assigners.is_empty() || !self.mutators.is_empty()
    }

    /// With a source map, as its author spelled it.
    pub fn shown_name(&self, code: &Code) -> String {
        let renamed = self.first.map(|first| &code.functions[first]).filter(|it| it.id != it.entry.id);
        let words = self.name.split('.').count();
        renamed.map_or(self.name.clone(), |it| label(it.id).split('.').take(words).collect::<Vec<_>>().join("."))
    }
}

/// An id without the piece that tells namesakes apart.
fn label(id: &str) -> &str {
    id.split('~').next().unwrap_or(id)
}

/// The module-scope function that stands for this one.
fn unit_of(code: &Code, function: usize) -> Option<usize> {
    code.outwards(function).take_while(|outer| !code.functions[*outer].wrapper).last()
}

impl Parts {
    pub fn of(code: &Code) -> Self {
        let mut parts = Self::default();
        parts.add_functions(code);
        parts.add_variables(code);
        code.accesses.iter().for_each(|access| parts.add_access(code, access));
        parts.add_calls(code);
        parts
    }

    fn add(&mut self, kind: Kind, name: &str, home: (Option<usize>, Scope)) -> usize {
        let [uses, calls, assigners, mutators]: [BTreeSet<usize>; 4] = Default::default();
        let (name, state) = (name.to_owned(), BTreeMap::new());
        self.names.entry(name.clone()).or_default().push((home.1, self.all.len()));
        self.all.push(Part { kind, name, home, first: None, size: 0, uses, calls, assigners, mutators, state });
        self.all.len() - 1
    }

    fn add_functions(&mut self, code: &Code) {
        let units: Vec<usize> = (0..code.functions.len()).filter(|it| unit_of(code, *it) == Some(*it)).collect();
        let holders = holders(code, &units);
        let mut known = FxHashMap::default();
        self.of_function = vec![None; code.functions.len()];
        for (unit, holder) in units.into_iter().zip(holders) {
            let function = &code.functions[unit];
            let (name, file) = (label(&function.entry.id), Some(function.file));
            let part = match holder {
                Some((scope, holder)) => {
                    *known.entry((scope, holder)).or_insert_with(|| self.add(Kind::Holder, holder, (file, scope)))
                }
                None => self.add(Kind::Function, name, (file, function.parent)),
            };
            self.names.entry(name.into()).or_default().push((function.parent, part));
            self.all[part].first.get_or_insert(unit);
            self.of_function[unit] = Some(part);
        }
        for function in 0..code.functions.len() {
            self.of_function[function] = unit_of(code, function).and_then(|unit| self.of_function[unit]);
            self.of_function[function].into_iter().for_each(|part| self.all[part].size += 1);
        }
    }

    /// A variable that only names a function or a holder is no part of its own.
    fn add_variables(&mut self, code: &Code) {
        let mut added = Vec::new();
        for variable in code.variables.iter().filter(|variable| !variable.is_alias) {
            let named = self.find(variable.name, variable.owner);
            let is_here = || self.names[variable.name].iter().any(|(scope, _)| *scope == variable.owner);
            // `var Body = require('./Body')`. A minifier's names say nothing across modules.
            let is_imported = |part: usize| self.all[part].kind == Kind::Holder && variable.name.len() > 2;
            if !named.is_some_and(|part| is_here() || is_imported(part)) {
                added.push((self.add(Kind::Variable, variable.name, (None, variable.owner)), variable));
            }
        }
        for (part, variable) in added {
            let mentioned = variable.refs.iter().map(|other| &code.variables[*other]);
            self.all[part].uses = mentioned.filter_map(|other| self.find(other.name, other.owner)).collect();
        }
    }

    /// What a name means in this scope, or else the one thing that has it.
    fn find(&self, name: &str, scope: Scope) -> Option<usize> {
        let found = self.names.get(name)?;
        let only = || found.iter().all(|(_, part)| *part == found[0].1).then_some(found[0].1);
        found.iter().find(|(own, _)| *own == scope).map(|(_, part)| *part).or_else(only)
    }

    fn add_access(&mut self, code: &Code, Access { function, path, variable, usage }: &Access) {
        let function = *function as usize;
        let Some((unit, user)) = unit_of(code, function).zip(self.of_function[function]) else { return };
        let variable = variable.map(|variable| &code.variables[variable as usize]);
        let scope = variable.and_then(|variable| variable.owner);
        let is_on_window = variable.is_none_or(|it| it.is_alias) && UNNAMED.contains(&&*path[0]);
        let keys = path[1..].iter().filter(|key| *key != "prototype");
        let path: Vec<&str> = (!is_on_window).then_some(&path[0]).into_iter().chain(keys).map(String::as_str).collect();

        let longest = || (1..=path.len()).rev().find_map(|n| Some((self.find(&path[..n].join("."), scope)?, n)));
        let found = match path[..] {
            ["this", ..] => Some((user, 1)).filter(|_| self.all[user].kind == Kind::Holder),
            // An assignment makes a global. A handler is the host's.
            [name] if variable.is_none() && !is_on_window && *usage == Usage::Assigns && !name.starts_with("on") => {
                longest().or_else(|| Some((self.add(Kind::Variable, name, (None, None)), 1)))
            }
            _ => longest(),
        };
        // `app.Store`, after `app.Store = Store`.
        let exported = path.iter().skip(1).filter(|key| key.starts_with(char::is_uppercase));
        let exported = exported.filter_map(|key| self.find(key, None)).find(|it| self.all[*it].kind == Kind::Holder);
        self.all[user].uses.extend(exported);
        let Some((used, length)) = found else { return };
        self.all[user].uses.insert(used);

        let is_seen_changing = variable.is_some_and(|it| code.functions[function].changes.contains(it.id));
        let part = &mut self.all[used];
        let (id, writes) = match (part.kind, path.get(length)) {
            (Kind::Variable, None) if *usage == Usage::Assigns => {
                part.assigners.insert(user);
                (part.name.clone(), true)
            }
            (Kind::Variable, _) => {
                let mutates = *usage != Usage::Reads || is_seen_changing;
                part.mutators.extend(mutates.then_some(user));
                (part.name.clone(), mutates)
            }
            (Kind::Holder, Some(field)) => (format!("{}.{field}", part.shown_name(code)), *usage != Usage::Reads),
            _ => return,
        };
        let sharing = part.state.entry(id.clone()).or_insert(Sharing { id, ..Sharing::default() });
        let users = if writes { &mut sharing.writers } else { &mut sharing.readers };
        users.insert(unit);
    }

    /// A function calls a method if its text has that name, and one of its cases enters the method.
    fn add_calls(&mut self, code: &Code) {
        for (function, user) in code.functions.iter().zip(&self.of_function) {
            let Some(user) = *user else { continue };
            for &reached in function.reaches.iter().filter(|reached| unit_of(code, **reached) == Some(**reached)) {
                let name = token(code.functions[reached].entry.name.as_bytes());
                let holder = self.of_function[reached].filter(|part| self.all[*part].kind == Kind::Holder);
                self.all[user].calls.extend(holder.filter(|_| function.entry.tokens.binary_search(&name).is_ok()));
            }
        }
    }
}

/// For each of these module-scope functions, the scope and the name of its holder.
fn holders<'a>(code: &Code<'a>, units: &[usize]) -> Vec<Option<(Scope, &'a str)>> {
    let own = |unit: usize| (code.functions[unit].parent, label(&code.functions[unit].entry.id));
    let written = |unit: usize| {
        let is_accessor = matches!(code.functions[unit].entry.kind, FunctionKind::Getter | FunctionKind::Setter);
        let (scope, label) = own(unit);
        Some((scope, label.rsplitn(2 + usize::from(is_accessor), '.').nth(1 + usize::from(is_accessor))?))
    };
    let mut members = FxHashMap::<_, usize>::default();
    units.iter().filter_map(|unit| written(*unit)).for_each(|holder| *members.entry(holder).or_default() += 1);
    let constructors: FxHashSet<_> = units.iter().map(|unit| own(*unit)).collect();
    let is_class = |unit: usize| {
        let entry = code.functions[unit].entry;
        entry.kind == FunctionKind::Constructor || members.contains_key(&own(unit))
    };
    // `button.onclick = function () {}` makes no namespace.
    let is_holder = |holder: &(Scope, &str)| members[holder] > 1 || constructors.contains(holder);
    let direct = |unit: usize| match code.functions[unit].entry.kind {
        _ if is_class(unit) => Some(own(unit)),
        FunctionKind::Function | FunctionKind::Arrow => written(unit).filter(is_holder),
        _ => written(unit),
    };

    // `var Cart = (function () { … })()` is one holder, unless it is most of the app or has other holders inside.
    let mut inside = FxHashMap::<Scope, Vec<usize>>::default();
    units.iter().for_each(|unit| inside.entry(own(*unit).0).or_default().push(*unit));
    let module = |(scope, own): (&Scope, &Vec<usize>)| {
        let wrapper = &code.functions[(*scope)?];
        let name = label(&wrapper.entry.id).strip_suffix(".module")?;
        let holders: FxHashSet<_> = own.iter().filter_map(|unit| direct(*unit)).collect();
        (2 * own.len() <= units.len() && holders.len() <= 1).then_some((*scope, (wrapper.parent, name)))
    };
    let modules: FxHashMap<Scope, _> = inside.iter().filter_map(module).collect();
    units.iter().map(|unit| modules.get(&own(*unit).0).copied().or_else(|| direct(*unit))).collect()
}

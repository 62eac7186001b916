//! One of the two catalogs, with what the rules ask about it again and again.

use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::catalog::{Catalog, Function, Variable};

use crate::names::{Label, hash, meaningful};

/// Stands for the module scope where a function's number is expected.
pub const MODULE: u32 = u32::MAX;

/// Which entries of one kind are paired.
pub struct Pairing {
    /// For a paired entry, its pair's number, which is the same on both sides: its index in today's catalog.
    pub numbers: Vec<Option<u32>>,
    /// In order. It may still hold some that were paired since it was last pruned.
    open: Vec<u32>,
}

impl Pairing {
    fn new(count: usize) -> Self {
        Self { numbers: vec![None; count], open: (0..count as u32).collect() }
    }

    pub fn number(&self, index: u32) -> Option<u32> {
        self.numbers[index as usize]
    }

    pub fn open(&self) -> impl Iterator<Item = u32> + '_ {
        self.open.iter().copied().filter(|&index| self.number(index).is_none())
    }

    pub fn prune(&mut self) {
        self.open.retain(|&index| self.numbers[index as usize].is_none());
    }
}

pub struct Side<'a> {
    pub catalog: &'a Catalog,
    pub functions: Pairing,
    pub variables: Pairing,
    pub labels: Vec<Label>,
    /// Each variable's name, unless a minifier made it.
    pub names: Vec<Option<&'a str>>,
    /// For each variable, the function that is declared as it.
    pub declared: Vec<Option<u32>>,
    /// How many module-scope variables have each name.
    pub module_names: FxHashMap<&'a str, u32>,
}

impl<'a> Side<'a> {
    pub fn new(catalog: &'a Catalog, minified: &FxHashSet<&str>) -> Self {
        let is_minified = |file: &str| !minified.is_empty() && minified.contains(file);
        let mut side = Self {
            catalog,
            functions: Pairing::new(catalog.functions.len()),
            variables: Pairing::new(catalog.variables.len()),
            labels: catalog.functions.iter().map(|f| Label::of(catalog, f, is_minified(&f.file))).collect(),
            names: catalog.variables.iter().map(|v| meaningful(&v.name, is_minified(&v.file))).collect(),
            declared: vec![None; catalog.variables.len()],
            module_names: FxHashMap::default(),
        };
        let mut namesakes: FxHashMap<(u32, u64), u32> = FxHashMap::default();
        for (index, function) in (0..).zip(&catalog.functions) {
            *namesakes.entry((side.holder(index), side.label(index).whole)).or_default() += 1;
            function.binding.iter().for_each(|&variable| side.declared[variable as usize] = Some(index));
        }
        for index in 0..catalog.functions.len() as u32 {
            let is_alone = namesakes[&(side.holder(index), side.label(index).whole)] == 1;
            side.labels[index as usize].is_proper &= is_alone;
        }
        for variable in catalog.variables.iter().filter(|v| catalog.is_module_scope(v.owner) && !is_import(v)) {
            *side.module_names.entry(&variable.name).or_default() += 1;
        }
        side
    }

    pub fn function(&self, index: u32) -> &'a Function {
        &self.catalog.functions[index as usize]
    }

    pub fn variable(&self, index: u32) -> &'a Variable {
        &self.catalog.variables[index as usize]
    }

    pub fn label(&self, index: u32) -> Label {
        self.labels[index as usize]
    }

    pub fn name(&self, variable: u32) -> Option<&'a str> {
        self.names[variable as usize]
    }

    /// The function around this one, or [`MODULE`] if there are only wrappers.
    pub fn holder(&self, index: u32) -> u32 {
        self.function(index).parent.filter(|&parent| !self.function(parent).wrapper).unwrap_or(MODULE)
    }

    /// The same on both sides for functions in paired holders; none while the holder is unpaired.
    pub fn scope(&self, index: u32) -> Option<u32> {
        match self.holder(index) {
            MODULE => Some(MODULE),
            holder => self.functions.number(holder),
        }
    }

    /// The nearest pair around whatever has this parent, past functions that only this side has.
    pub fn wide_scope(&self, parent: Option<u32>) -> Option<u32> {
        let outwards = std::iter::successors(parent, |&at| self.function(at).parent);
        outwards.take_while(|&at| !self.function(at).wrapper).find_map(|at| self.functions.number(at))
    }

    /// Like [`Self::scope`], but it tells wrappers and files apart.
    pub fn place(&self, parent: Option<u32>, file: &str) -> Option<u64> {
        parent.map_or(Some(hash(file)), |parent| self.functions.number(parent).map(u64::from))
    }

    /// Equal for lists of variables that are paired in order, with unpaired ones at the same places.
    pub fn fingerprint(&self, variables: &[u32]) -> u64 {
        variables.iter().fold(0, |all, &variable| hash((all, self.variables.number(variable))))
    }
}

/// It holds nothing of its own: mentions of it were turned into mentions of the export, where there is one.
pub fn is_import(variable: &Variable) -> bool {
    variable.id.starts_with("import.")
}

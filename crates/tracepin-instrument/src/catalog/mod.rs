//! The catalog of one file, and the joining of files into the catalog of a program.

mod mapped;
mod names;
mod shape;
#[cfg(test)]
mod tests;

pub use mapped::{OriginalMap, UnusableMap, inline_map};
use names::Labels;
pub use names::labels;
use rustc_hash::FxHashMap;
use swc_core::ecma::ast::Program;
use tracepin_format::catalog::{Catalog, Function, FunctionKind, Variable};

use crate::analysis::{Analysis, BindingKind};
use crate::text::Lines;

/// Its ids are bare labels until [`assign_ids`] has seen the whole program.
pub fn of_file(program: &Program, analysis: &Analysis, source: &str, file: &str) -> Catalog {
    let mut shapes = shape::shapes(program, analysis, None);
    let mut catalog = functions(analysis, labels(program, source));
    shapes.give_to(&mut catalog, analysis);
    let lines = Lines::new(source);
    for (function, found) in catalog.functions.iter_mut().zip(&analysis.functions) {
        (function.file, function.loc) = (file.into(), lines.loc(found.range));
    }
    let mut mentions = Vec::new();
    for reference in &analysis.references {
        let Some(variable) = reference.binding.and_then(|binding| analysis.bindings[binding].variable) else {
            continue;
        };
        mentions.push((reference.range.start, variable));
        if let Some(function) = analysis.function_of(reference) {
            catalog.functions[function].refs.push(variable);
        }
    }
    mentions.sort_unstable();
    catalog.functions.iter_mut().for_each(|function| keep_first(&mut function.refs));
    for binding in analysis.variables.iter().map(|&binding| &analysis.bindings[binding]) {
        let init = binding.init.unwrap_or_default();
        let from = mentions.partition_point(|&(at, _)| at < init.start);
        let mut refs = mentions[from..]
            .iter()
            .take_while(|&&(at, _)| at < init.end)
            .take(32)
            .map(|&(_, variable)| variable)
            .collect();
        keep_first(&mut refs);
        catalog.variables.push(Variable {
            id: match binding.kind {
                BindingKind::Import(_) => format!("import.{}", binding.name),
                _ if binding.global => format!("window.{}", binding.name),
                _ => binding.name.to_string(),
            },
            name: binding.name.to_string(),
            file: file.into(),
            owner: analysis.scopes[binding.scope].function.map(|function| function as u32),
            param: if let BindingKind::Param(position) = binding.kind { position } else { None },
            shape: match binding.kind {
                BindingKind::This => shape::of_this(),
                _ => binding.init.and_then(|init| shapes.initialisers.get(&init.start).copied()).unwrap_or(0),
            },
            refs,
        });
    }
    catalog
}

/// The ids of the functions of a file that is a program by itself.
pub fn ids(program: &Program, analysis: &Analysis, labels: Labels) -> Vec<String> {
    let mut catalog = functions(analysis, labels);
    // Only the ids of namesakes hold a hash.
    let keys = analysis.functions.iter().zip(namesakes(&catalog)).filter_map(|(f, shared)| shared.then_some(f.key));
    shape::shapes(program, analysis, Some(keys.collect())).give_to(&mut catalog, analysis);
    assign_ids(&mut catalog);
    catalog.functions.into_iter().map(|function| function.id).collect()
}

/// Without places, hashes, references and variables.
fn functions(analysis: &Analysis, mut labels: Labels) -> Catalog {
    let mut catalog = Catalog::default();
    for function in &analysis.functions {
        let label = labels.remove(&function.key).unwrap_or_default();
        let parent = function.parent.map(|parent| parent as u32);
        let id = if label.text.is_empty() { "anonymous".to_string() } else { label.text };
        catalog.functions.push(Function {
            name: name_in(&id, function.kind).into(),
            id,
            file: String::new(),
            loc: Default::default(),
            kind: function.kind,
            parent,
            wrapper: label.wrapper && catalog.is_module_scope(parent),
            binding: function.binding.and_then(|binding| analysis.bindings[binding].variable),
            params: function.call.as_ref().map_or(0, |call| call.count),
            shape: 0,
            privates: function.privates.iter().map(|(_, label)| label.clone()).collect(),
            tokens: Vec::new(),
            surroundings: None,
            refs: Vec::new(),
            origin: None,
        });
    }
    catalog
}

/// The last part of a label. That of an accessor, `Box.area.get`, is the name of its property.
fn name_in(label: &str, kind: FunctionKind) -> &str {
    let is_accessor = matches!(kind, FunctionKind::Getter | FunctionKind::Setter);
    label.rsplit('.').nth(usize::from(is_accessor)).unwrap_or(label)
}

fn keep_first(list: &mut Vec<u32>) {
    let mut seen = rustc_hash::FxHashSet::default();
    list.retain(|item| seen.insert(*item));
}

/// Adds a file's catalog to a program's, and returns where its functions and its variables start.
pub fn append(program: &mut Catalog, mut file: Catalog) -> (u32, u32) {
    let (functions, variables) = (program.functions.len() as u32, program.variables.len() as u32);
    for function in &mut file.functions {
        function.parent.iter_mut().for_each(|parent| *parent += functions);
        function.binding.iter_mut().chain(&mut function.refs).for_each(|variable| *variable += variables);
    }
    for variable in &mut file.variables {
        variable.owner.iter_mut().for_each(|owner| *owner += functions);
        variable.refs.iter_mut().for_each(|other| *other += variables);
    }
    program.functions.append(&mut file.functions);
    program.variables.append(&mut file.variables);
    (functions, variables)
}

/// The function whose id prefixes that of whatever has this parent.
fn holder(catalog: &Catalog, parent: Option<u32>) -> Option<u32> {
    parent.filter(|_| !catalog.is_module_scope(parent))
}

/// For each function, whether a sibling has its label.
fn namesakes(catalog: &Catalog) -> Vec<bool> {
    let places = catalog.functions.iter().map(|function| (holder(catalog, function.parent), function.id.as_str()));
    let mut counts: FxHashMap<_, u32> = FxHashMap::default();
    places.clone().for_each(|place| *counts.entry(place).or_default() += 1);
    places.map(|place| counts[&place] > 1).collect()
}

/// Makes ids of labels: `owner>inner`, with a piece of the syntax hash where siblings share a label.
pub fn assign_ids(catalog: &mut Catalog) {
    let mut taken = FxHashMap::default();
    for (index, shared) in namesakes(catalog).into_iter().enumerate() {
        let function = &catalog.functions[index];
        let prefix = holder(catalog, function.parent)
            .map_or(String::new(), |parent| format!("{}>", catalog.functions[parent as usize].id));
        let suffix = if shared { format!("~{:04x}", function.shape >> 16) } else { String::new() };
        catalog.functions[index].id = unique(&mut taken, format!("{prefix}{}{suffix}", function.id));
    }
    taken.clear();
    for index in 0..catalog.variables.len() {
        let variable = &catalog.variables[index];
        // Every script that declares a global means the same one.
        if variable.id == variable.name {
            let prefix = holder(catalog, variable.owner)
                .map_or(String::new(), |owner| format!("{}:", catalog.functions[owner as usize].id));
            catalog.variables[index].id = unique(&mut taken, format!("{prefix}{}", variable.name));
        } else if variable.id.starts_with("import.") {
            catalog.variables[index].id = unique(&mut taken, variable.id.clone());
        }
    }
}

fn unique(taken: &mut FxHashMap<String, u32>, id: String) -> String {
    let count = taken.entry(id.clone()).or_default();
    *count += 1;
    if *count == 1 { id } else { format!("{id}~{count}") }
}

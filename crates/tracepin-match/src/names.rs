//! Which names mean something. A minifier hands out the same short names in another order on each run.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tracepin_format::catalog::{Catalog, Function, FunctionKind};

/// No minifier needs longer names than this.
const SHORT: usize = 3;
/// In fewer functions than this, a changed name may be a bug and not a minifier's work.
const FEWEST_RENAMED: u32 = 3;

/// Labels that a callback gets from a built-in that takes it, and that say nothing about its job.
const VAGUE: &str = "anonymous module map flatMap forEach filter reduce reduceRight some every find findIndex \
                     findLast sort from replace replaceAll then catch finally Promise setTimeout bind call apply push";

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Hashes of the parts of a function's label, such as `Body.setMass`. A minifier's names are left out.
#[derive(Clone, Copy)]
pub struct Label {
    pub whole: u64,
    /// `Body`.
    pub holder: Option<u64>,
    /// `setMass`.
    pub name: Option<u64>,
    /// It tells which function is meant, whatever that function's text.
    pub is_proper: bool,
}

impl Label {
    pub fn of(catalog: &Catalog, function: &Function, minified: bool) -> Self {
        let parent = function.parent.map(|parent| catalog.functions[parent as usize].id.as_str());
        let own = parent.and_then(|parent| function.id.strip_prefix(parent)?.strip_prefix('>'));
        let text = without_suffixes(own.unwrap_or(&function.id));
        let (head, tail) = text.split_once('.').unwrap_or((text, ""));
        let head = meaningful(head, minified);
        let is_vague = || VAGUE.split(' ').any(|word| word == function.name.split('_').next().unwrap_or_default());
        let is_member = !matches!(function.kind, FunctionKind::Function | FunctionKind::Arrow)
            || (!tail.is_empty() && catalog.is_module_scope(function.parent));
        Self {
            whole: hash((head, tail)),
            holder: head.filter(|_| !tail.is_empty()).map(hash),
            name: if tail.is_empty() {
                head.map(hash)
            } else {
                Some(hash(tail.strip_prefix("prototype.").unwrap_or(tail)))
            },
            is_proper: head.is_some() && (function.binding.is_some() || is_member || !is_vague()),
        }
    }

    /// Whether nothing speaks against their being the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let says_nothing = |name: Option<u64>| name.is_none_or(|name| name == hash("anonymous"));
        says_nothing(self.name) || says_nothing(other.name) || self.name == other.name
    }
}

/// Takes off the `~3f9a` and `~2` that make an id unique.
fn without_suffixes(mut text: &str) -> &str {
    while let Some((rest, suffix)) = text.rsplit_once('~')
        && suffix.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        text = rest;
    }
    text
}

pub fn meaningful(name: &str, minified: bool) -> Option<&str> {
    Some(name).filter(|name| !minified || name.len() > SHORT)
}

/// Without what compilers add to keep names apart: `_item2`, `item$1` and `item` have one stem.
pub fn stem(name: &str) -> &str {
    let stem = name.trim_start_matches('_').trim_end_matches(|c: char| c.is_ascii_digit() || "$_".contains(c));
    if stem.is_empty() { name } else { stem }
}

/// The files on each side whose short names changed throughout, judged by functions with one and the same syntax.
pub fn minified_files<'a>(recorded: &'a Catalog, today: &'a Catalog) -> [FxHashSet<&'a str>; 2] {
    let mut by_shape: FxHashMap<u32, [(u32, Option<&Function>); 2]> = FxHashMap::default();
    for (side, catalog) in [recorded, today].into_iter().enumerate() {
        for function in &catalog.functions {
            let seen = &mut by_shape.entry(function.shape).or_default()[side];
            *seen = (seen.0 + 1, Some(function));
        }
    }
    // For each file: the functions with a short name in them, and those of them where one changed.
    let mut counts: [FxHashMap<&str, (u32, u32)>; 2] = Default::default();
    for sides in by_shape.values() {
        let [(1, Some(old)), (1, Some(new))] = *sides else { continue };
        let names = |catalog: &'a Catalog, function: &'a Function| {
            function.binding.iter().chain(&function.refs).map(|&at| catalog.variables[at as usize].name.as_str())
        };
        let short = || names(recorded, old).zip(names(today, new)).filter(|(a, b)| a.len().min(b.len()) <= SHORT);
        if old.refs.len() == new.refs.len() && short().next().is_some() {
            let renamed = short().any(|(a, b)| stem(a) != stem(b));
            for (counts, function) in counts.iter_mut().zip([old, new]) {
                let count = counts.entry(&function.file).or_default();
                *count = (count.0 + 1, count.1 + u32::from(renamed));
            }
        }
    }
    let minified = |catalog: &Catalog, counts: &FxHashMap<&'a str, (u32, u32)>| {
        // A rebuild after a small edit swaps only a few names, so a file that has little else needs no tenth.
        let is_minified = |file: &str, &(all, renamed): &(u32, u32)| {
            renamed >= FEWEST_RENAMED && (renamed * 10 >= all || has_mostly_short_names(catalog, file))
        };
        counts.iter().filter(|(file, count)| is_minified(file, count)).map(|(file, _)| *file).collect()
    };
    let mut files: [FxHashSet<&str>; 2] = [minified(recorded, &counts[0]), minified(today, &counts[1])];
    files[0].extend(rebuilt_files(recorded, today));
    files[1].extend(rebuilt_files(today, recorded));
    files
}

/// A minifier's files that the other side has under no such name. A small chunk has too few functions to count changes in.
fn rebuilt_files<'a>(catalog: &'a Catalog, other: &Catalog) -> Vec<&'a str> {
    let others: FxHashSet<&str> = other.functions.iter().map(|function| function.file.as_str()).collect();
    let mut lines: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
    for function in catalog.functions.iter().filter(|function| !others.contains(function.file.as_str())) {
        lines.entry(&function.file).or_default().push(function.loc.start.line);
    }
    let is_dense = |lines: &[u32]| lines.len() >= 2 * FxHashSet::from_iter(lines).len();
    let dense = lines.into_iter().filter(|(_, lines)| is_dense(lines)).map(|(file, _)| file);
    dense.filter(|file| has_mostly_short_names(catalog, file)).collect()
}

fn has_mostly_short_names(catalog: &Catalog, file: &str) -> bool {
    let names = || catalog.variables.iter().filter(|variable| variable.file == file).map(|variable| &variable.name);
    names().filter(|name| name.len() <= SHORT).count() * 4 >= names().count() * 3
}

//! Which declaration each name in a tree stands for, for walks that come after the analysis.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_core::ecma::ast::Ident;

use super::Analysis;
use crate::text::Range;

pub struct Scopes<'a> {
    analysis: &'a Analysis,
    /// By the offset of each name that declares or mentions something.
    bindings: FxHashMap<u32, Option<usize>>,
    /// Those that the text declares, unlike the `require` and `exports` of CommonJS.
    written: FxHashSet<usize>,
}

/// A variable that the file declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Declared {
    /// The same for each of its mentions, and for no other variable of the file.
    pub number: usize,
    pub is_top_level: bool,
}

impl<'a> Scopes<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Self {
        // A call of either name may run the function, so they count as one.
        let twins: FxHashMap<usize, usize> = analysis.hoisted_twins.iter().copied().collect();
        let merged = |binding: usize| twins.get(&binding).copied().unwrap_or(binding);
        let declarations = analysis.declarations.iter().map(|&(at, binding)| (at, Some(merged(binding))));
        let references = analysis.references.iter().map(|it| (it.range.start, it.binding.map(merged)));
        let written = analysis.declarations.iter().map(|&(_, binding)| merged(binding)).collect();
        Self { analysis, bindings: declarations.chain(references).collect(), written }
    }

    /// None for a global that the file does not declare, for `arguments`, and for what CommonJS provides.
    pub fn declared(&self, name: &Ident) -> Option<Declared> {
        let number = match self.bindings.get(&Range::of(name).start) {
            Some(binding) => (*binding)?,
            // A name in a list of exports.
            None => *self.analysis.scopes[0].names.get(&name.sym)?,
        };
        let is_top_level = self.analysis.bindings[number].scope == 0;
        self.written.contains(&number).then_some(Declared { number, is_top_level })
    }
}

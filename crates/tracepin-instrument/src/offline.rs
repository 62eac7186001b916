//! Files prepared to run in Node, and the tables that the runtime needs beside their code.

use swc_core::ecma::ast::Program;
use tracepin_format::catalog::Catalog;
use tracepin_format::program::{FileGoal, Resumable};
pub use tracepin_format::program::{Tables, Watch};

use crate::analysis::{Analysis, BindingKind, Call, Export, Form, Import, Links};
use crate::hazards;
use crate::insertions::{self, Insertion};
use crate::passes::{self, Rewrite};
use crate::{Error, Goal, catalog, on_large_stack, parse, side_by_side};

/// One file of a program.
#[derive(Debug, Clone)]
pub struct Unit {
    pub goal: Goal,
    /// One text for each [`Watch`] that was asked for.
    pub code: Vec<String>,
    pub catalog: Catalog,
    pub tables: Tables,
    /// The specifiers of its static imports, in order.
    pub requests: Vec<String>,
    /// The literal specifiers of its `import()` and `require()` calls.
    pub lazy_requests: Vec<String>,
    /// The specifiers that are imported `with { type: … }`.
    pub typed: Vec<String>,
    /// The variables that stand for imports: their number, request and imported name.
    pub imports: Vec<(u32, usize, Option<String>)>,
    pub exports: Vec<(String, Exported)>,
}

#[derive(Debug, Clone)]
pub enum Exported {
    Variable(u32),
    From(usize, Option<String>),
}

impl From<FileGoal> for Goal {
    fn from(goal: FileGoal) -> Self {
        match goal {
            FileGoal::Script | FileGoal::Json => Self::Script,
            FileGoal::Module => Self::Module,
            FileGoal::CommonJs => Self::CommonJs,
        }
    }
}

/// Prepares the file that is number `index` of its program.
pub fn for_node(source: &str, file: &str, goal: Goal, index: usize, watches: &[Watch]) -> Result<Unit, Error> {
    for_node_with(source, file, goal, index, watches, &[])
}

/// The same, with more text in its code.
pub fn for_node_with(
    source: &str,
    file: &str,
    goal: Goal,
    index: usize,
    watches: &[Watch],
    insertions: &[Insertion],
) -> Result<Unit, Error> {
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, file, goal)?;
        let analysis = Analysis::new(&program, source, goal);
        let hooks = format!("$${index}");
        let hooked =
            |&watch: &Watch| hooked(Rewrite::new(source, goal, &analysis, &hooks), &program, watch, insertions);
        // The last text has the most hooks, and takes as long as all the rest.
        let (others, last) = watches.split_at(watches.len().saturating_sub(1));
        let ((mut texts, catalog), last) = side_by_side(
            || (Vec::from_iter(others.iter().map(hooked)), catalog::of_file(&program, &analysis, source, file)),
            || last.first().map(hooked),
        );
        texts.extend(last);
        let branches = texts.iter_mut().filter_map(|text| text.branches.take()).next_back().unwrap_or_default();
        let code = texts.into_iter().map(|text| text.code).collect();
        let (tables, (imports, exports)) = (tables(&analysis, &catalog, &branches), bindings(&analysis));
        let Links { requests, lazy_requests, typed, .. } = analysis.links;
        Ok(Unit { goal, code, catalog, tables, requests, lazy_requests, typed, imports, exports })
    })
}

struct Hooked {
    code: String,
    /// Where each branch starts, if they are counted.
    branches: Option<Vec<u32>>,
}

fn hooked(mut rewrite: Rewrite, program: &Program, watch: Watch, insertions: &[Insertion]) -> Hooked {
    let (source, is_tracked) = (rewrite.source, watch != Watch::Host);
    passes::modules::open(&mut rewrite);
    passes::host::kept_by_var(&mut rewrite);
    let branches = is_tracked.then(|| passes::track(&mut rewrite, program, watch != Watch::Cases, insertions));
    if !is_tracked {
        passes::calls::entries(&mut rewrite);
        passes::modules::link(&mut rewrite, false);
        passes::host::share_lexicals(&mut rewrite, false);
        passes::calls::results(&mut rewrite);
        passes::host::brackets(&mut rewrite);
        if !insertions.is_empty() {
            passes::keep_statements_apart(&mut rewrite);
            insertions::apply(&mut rewrite.edits, insertions);
        }
    }
    if watch == Watch::Shadow {
        passes::shadow::apply(&mut rewrite, program);
    }
    passes::host::evals(&mut rewrite);
    if is_tracked {
        passes::closures::evals(&mut rewrite);
    }
    passes::host::apply(&mut rewrite);
    passes::modules::uses(&mut rewrite);
    Hooked { code: insertions::finish(rewrite.finish(!is_tracked).code, source, insertions), branches }
}

fn tables(analysis: &Analysis, catalog: &Catalog, branches: &[u32]) -> Tables {
    let functions = &analysis.functions;
    let variable = |&binding: &usize| {
        let binding = &analysis.bindings[binding];
        let scope = match binding.kind {
            BindingKind::Import(_) => -2,
            _ if binding.global => -1,
            _ => binding.scope as i64,
        };
        (binding.name.to_string(), scope)
    };
    let kind = |call: &Call| match (call.is_async, call.is_generator) {
        (true, true) => Some(Resumable::AsyncGenerator),
        (true, false) => Some(Resumable::Async),
        (false, true) => Some(Resumable::Generator),
        (false, false) => None,
    };
    let mut by_start: Vec<usize> = (0..functions.len()).collect();
    by_start.sort_by_key(|&index| functions[index].text.start);
    let holder = |&at: &u32| {
        let last = by_start.partition_point(|&index| functions[index].text.start <= at).checked_sub(1);
        let mut outwards = std::iter::successors(last.map(|last| by_start[last]), |&index| functions[index].parent);
        outwards.find(|&index| at < functions[index].text.end).map_or(-1, |index| index as i64)
    };
    Tables {
        functions: functions
            .iter()
            .map(|f| (f.text.start, f.text.end, analysis.tracked_scope(f.outer, f.text.start)))
            .collect(),
        bodies: functions.iter().map(|f| f.call.as_ref().map(|call| (call.body.start, call.body.end))).collect(),
        sealed: analysis.sealed(),
        kinds: functions.iter().enumerate().filter_map(|(number, f)| Some((number, kind(f.call.as_ref()?)?))).collect(),
        variables: analysis.variables.iter().map(variable).collect(),
        module_variables: (0..catalog.variables.len() as u32)
            .filter(|&number| catalog.is_module_scope(catalog.variables[number as usize].owner))
            .collect(),
        declarations: (0..functions.len())
            .filter(|&index| functions[index].form == Form::Declaration)
            .filter_map(|index| Some((catalog.functions[index].binding?, index)))
            .collect(),
        branches: branches.iter().map(holder).collect(),
        stars: analysis.links.stars.clone(),
        free_names: hazards::free_names(analysis),
        misuses: hazards::misuses(analysis),
    }
}

type Imports = Vec<(u32, usize, Option<String>)>;

fn bindings(analysis: &Analysis) -> (Imports, Vec<(String, Exported)>) {
    let links = &analysis.links;
    let imports = analysis.bindings.iter().filter_map(|binding| {
        let BindingKind::Import(import) = binding.kind else { return None };
        Some((binding.variable?, links.imports[import].request, links.imports[import].name.clone()))
    });
    let exports = links.exports.iter().filter_map(|(name, export)| match export {
        Export::Local(local) => Some((name.clone(), Exported::Variable(analysis.top_level(local)?.variable?))),
        Export::From(Import { request, name: inner }) => Some((name.clone(), Exported::From(*request, inner.clone()))),
    });
    (imports.collect(), exports.collect())
}

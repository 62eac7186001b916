//! The files under test as they are today: their functions and branches, and the cases that reach them.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tracepin_app::candidate::Candidate;
use tracepin_app::program::{FileGoal, ProgramFile};
use tracepin_format::catalog::{self, FunctionKind, Loc, Position};
use tracepin_format::files;
use tracepin_format::fixture::Fixtures;
use tracepin_format::json::Text;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Report, Verdict};
use tracepin_instrument::{Access, BranchKind, Goal, Outline};
use tracepin_replay::Run;
use tracepin_replay::suite::Entry;

use super::Span;

#[derive(Default, Serialize)]
pub struct Code<'a> {
    pub files: Vec<File>,
    /// In source order, file by file.
    pub functions: Vec<Function<'a>>,
    pub branches: Vec<Branch>,
    #[serde(skip)]
    pub(super) numbers: Vec<Numbers>,
    /// The variables at module scope.
    #[serde(skip)]
    pub variables: Vec<Variable<'a>>,
    /// With the numbers that functions and variables have here. Those of a closure's own variables are left out.
    #[serde(skip)]
    pub accesses: Vec<Access>,
}

pub struct Variable<'a> {
    pub id: &'a str,
    pub name: &'a str,
    /// The wrapper that declares it.
    pub owner: Option<usize>,
    /// An import or a wrapper's parameter: a name for something that is elsewhere.
    pub is_alias: bool,
    /// The variables that its initialiser mentions.
    pub refs: Vec<usize>,
}

/// Where each function and each branch of one candidate is in a [`Code`], if it is under test.
#[derive(Default)]
pub(super) struct Numbers {
    pub functions: Vec<Option<usize>>,
    branches: Vec<Option<usize>>,
}

#[derive(Serialize)]
pub struct File {
    pub name: String,
    /// What the user wrote, types included.
    pub source: String,
    #[serde(skip)]
    pub statements: Vec<Position>,
    /// Its first function and its first branch.
    #[serde(skip)]
    pub(super) first: (usize, usize),
}

#[derive(Serialize)]
pub struct Function<'a> {
    pub id: &'a str,
    /// Today's entry in the catalog, which knows nothing of a source map.
    #[serde(skip)]
    pub entry: &'a catalog::Function,
    /// The id that its tests go by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<&'a str>,
    pub file: usize,
    pub span: Span,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    pub status: Status,
    /// Why it is unpinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wrapper: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// How many cases and boots entered it.
    pub entered: usize,
    pub cases: Vec<Case<'a>>,
    /// The functions that its cases enter.
    #[serde(skip)]
    pub reaches: BTreeSet<usize>,
    /// The ids of the module variables that its cases change.
    #[serde(skip)]
    pub changes: BTreeSet<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pinned,
    Unpinned,
    NotRun,
    /// It matches no recorded function.
    New,
}

#[derive(Serialize)]
pub struct Case<'a> {
    pub id: &'a str,
    pub state: &'a str,
    pub call: &'a str,
    pub result: &'a str,
    pub notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<&'a str>,
    pub verdict: Verdict,
    /// Its lines with nothing left out, if those above leave something out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole: Option<&'a [Text]>,
    /// Which branches it takes, and which functions it enters, in the text of its own function.
    pub branches: Vec<usize>,
    pub entered: Vec<usize>,
}

#[derive(Serialize)]
pub struct Branch {
    pub kind: BranchKind,
    pub file: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<usize>,
    /// The condition, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Span>,
    /// The code that runs only if it is taken. A branch has this, a condition, or both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Span>,
    pub taken: bool,
}

impl<'a> Code<'a> {
    pub(super) fn new(workspace: &Workspace, fixtures: &'a Fixtures, run: &'a Run, report: &Report) -> Result<Self> {
        let mut code = Self::default();
        for candidate in &run.candidates {
            code.add(workspace, fixtures, candidate)?;
        }
        if !run.candidates.is_empty() {
            code.add_cases(fixtures, run, report);
        }
        for function in &mut code.functions {
            function.reason = function.recorded.and_then(|id| fixtures.manifest.unpinned.get(id)).map(String::as_str);
            function.status = match (function.cases.len(), function.reason, function.recorded) {
                (1.., ..) => Status::Pinned,
                (0, Some(_), _) => Status::Unpinned,
                (0, None, Some(_)) => Status::NotRun,
                (0, None, None) => Status::New,
            };
        }
        Ok(code)
    }

    /// With several recordings, a file is part of several candidates, and is listed once.
    fn add(&mut self, workspace: &Workspace, fixtures: &Fixtures, candidate: &'a Candidate) -> Result<()> {
        let (program, shown) = (&candidate.program, under_test(fixtures, candidate));
        let is_new = |file: &ProgramFile| shown(file) && self.files.iter().all(|known| known.name != file.name);
        let outlines = program.files.par_iter().map(|file| is_new(file).then(|| outline(workspace, file)).transpose());
        let outlines: Vec<_> = outlines.collect::<Result<_>>()?;
        let mut numbers = Numbers::default();
        for (file, outline) in program.files.iter().zip(outlines) {
            let listed = self.files.iter().position(|known| known.name == file.name);
            let first = (self.functions.len(), self.branches.len());
            let first = listed.map(|index| self.files[index].first).or(outline.is_some().then_some(first));
            let own = &program.catalog.functions[file.first_function as usize..][..file.tables.functions.len()];
            let mut next = first.map(|(function, _)| function..);
            // A class with no constructor has no calls of its own.
            let number = |kind| next.as_mut().filter(|_| kind != FunctionKind::Class)?.next();
            numbers.functions.extend(own.iter().map(|function| function.kind).map(number));
            numbers.branches.extend((0..file.tables.branches.len()).map(|n| first.map(|(_, branch)| branch + n)));
            if let (None, Some((source, outline))) = (listed, outline) {
                self.add_file(candidate, file, source, outline, &numbers);
            }
        }
        for (index, found) in (0..).zip(&candidate.map.functions) {
            let Some(number) = found.as_ref().and_then(|found| numbers.functions[found.today as usize]) else {
                continue;
            };
            let function = &mut self.functions[number];
            if function.recorded.is_none() {
                function.recorded = Some(&candidate.recorded.functions[index as usize].id);
                function.edited = candidate.is_edited(index);
            }
        }
        self.numbers.push(numbers);
        Ok(())
    }

    fn add_file(
        &mut self,
        candidate: &'a Candidate,
        file: &'a ProgramFile,
        source: String,
        outline: Outline,
        numbers: &Numbers,
    ) {
        let (all, index) = (&candidate.program.catalog.functions, self.files.len());
        let first = (self.functions.len(), self.branches.len());
        let nearest = |from: Option<u32>| {
            std::iter::successors(from, |&inner| all[inner as usize].parent).find_map(|n| numbers.functions[n as usize])
        };
        let own = all[file.first_function as usize..][..file.tables.functions.len()].iter();
        self.functions.extend(own.filter(|function| function.kind != FunctionKind::Class).map(|function| Function {
            id: &function.id,
            entry: function,
            recorded: None,
            file: index,
            span: Span(function.loc),
            parent: nearest(function.parent),
            status: Status::New,
            reason: None,
            wrapper: function.wrapper,
            edited: false,
            entered: 0,
            cases: Vec::new(),
            reaches: BTreeSet::new(),
            changes: BTreeSet::new(),
        }));
        self.branches.extend(outline.branches.iter().zip(&file.tables.branches).map(|(branch, &holder)| Branch {
            kind: branch.kind,
            file: index,
            function: nearest(u32::try_from(holder).ok().map(|holder| file.first_function + holder)),
            test: matches!(branch.kind, BranchKind::True | BranchKind::False).then_some(Span(branch.at)),
            body: branch.body.map(Span),
            taken: false,
        }));
        let catalog = &candidate.program.catalog;
        let variables = catalog.variables.iter().zip(0..).skip(file.first_variable as usize);
        let variables = variables.take(file.tables.variables.len()).filter(|(it, _)| catalog.is_module_scope(it.owner));
        let places: FxHashMap<u32, usize> = variables.clone().map(|(_, at)| at).zip(self.variables.len()..).collect();
        self.variables.extend(variables.map(|(variable, _)| Variable {
            id: &variable.id,
            name: &variable.name,
            owner: nearest(variable.owner),
            is_alias: variable.param.is_some() || variable.id.starts_with("import.") || variable.name == "this",
            refs: variable.refs.iter().filter_map(|other| places.get(other).copied()).collect(),
        }));
        self.accesses.extend(outline.accesses.into_iter().filter_map(|access| {
            let function = nearest(Some(file.first_function + access.function))? as u32;
            let variable = match access.variable {
                Some(own) => Some(*places.get(&(file.first_variable + own))? as u32),
                None => None,
            };
            Some(Access { function, variable, ..access })
        }));
        self.files.push(File { name: file.name.clone(), source, statements: outline.statements, first });
    }

    fn add_cases(&mut self, fixtures: &'a Fixtures, run: &'a Run, report: &Report) {
        let verdicts: FxHashMap<&str, Verdict> = report.cases.iter().map(|c| (&*c.case, c.verdict)).collect();
        let variables: Vec<_> = run.candidates.iter().map(variables_today).collect();
        for (entry, answer) in Entry::all(fixtures).into_iter().zip(&run.answers) {
            let Some(answer) = answer else { continue };
            let (numbers, candidate) = (&self.numbers[entry.recording], &run.candidates[entry.recording]);
            let listed = |among: &[Option<usize>], number: &u32| among.get(*number as usize).copied().flatten();
            for function in answer.reached.iter().flatten().filter_map(|n| listed(&numbers.functions, n)) {
                self.functions[function].entered += 1;
            }
            let mut branches: Vec<_> =
                answer.usage.branches.iter().filter_map(|n| listed(&numbers.branches, n)).collect();
            branches.iter().for_each(|&branch| self.branches[branch].taken = true);

            let Some(case) = entry.case() else { continue };
            let Some(function) = numbers.of_recorded(candidate, &case.function) else { continue };
            let reached: Vec<_> =
                answer.reached.iter().flatten().filter_map(|n| listed(&numbers.functions, n)).collect();
            let is_inside = |inner: usize| self.outwards(inner).any(|outer| outer == function);
            branches.retain(|&branch| self.branches[branch].function.is_some_and(is_inside));
            let entered = reached.iter().copied().filter(|inner| is_inside(*inner)).collect();
            let changed = answer.usage.changed.iter().filter_map(|id| variables[entry.recording].get(id.as_str()));
            self.functions[function].changes.extend(changed);
            self.functions[function].reaches.extend(reached);
            self.functions[function].cases.push(Case {
                id: &case.id,
                state: &entry.tape.state,
                call: &case.call,
                result: &case.result,
                notes: &case.notes,
                accepted: case.accepted.as_deref(),
                verdict: verdicts.get(&*case.id).copied().unwrap_or(Verdict::Inconclusive),
                whole: Some(&answer.usage.whole[..]).filter(|lines| !lines.is_empty()),
                branches,
                entered,
            });
        }
    }

    /// A function, and those around it.
    pub fn outwards(&self, function: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(function), |&inner| self.functions[inner].parent)
    }
}

/// Today's id of each variable, by its recorded one.
fn variables_today(candidate: &Candidate) -> FxHashMap<&str, &str> {
    let today = &candidate.program.catalog.variables;
    let matches = candidate.recorded.variables.iter().zip(&candidate.map.variables);
    matches.filter_map(|(old, found)| Some((&*old.id, &*today[found.as_ref()?.today as usize].id))).collect()
}

impl Numbers {
    /// The function that a recorded id stands for today.
    pub fn of_recorded(&self, candidate: &Candidate, id: &str) -> Option<usize> {
        self.functions[candidate.map.functions[candidate.index(id)? as usize].as_ref()?.today as usize]
    }
}

/// The bundles, wherever their functions have gone, and the user's new files; not the page's other scripts.
fn under_test(fixtures: &Fixtures, candidate: &Candidate) -> impl Fn(&ProgramFile) -> bool + Sync {
    let (mut homes, mut others) = (FxHashSet::default(), FxHashSet::default());
    for (function, index) in candidate.recorded.functions.iter().zip(0..) {
        if fixtures.manifest.bundles.contains(&function.file) {
            homes.extend(candidate.today(index).map(|today| today.file.clone()));
        } else {
            others.insert(function.file.clone());
        }
    }
    move |file| {
        let is_own = || !others.contains(&file.name) && !file.is_in_package();
        homes.contains(&file.name) || !file.tables.functions.is_empty() && is_own()
    }
}

/// The text that the user wrote, and the outline with places in that text.
fn outline(workspace: &Workspace, file: &ProgramFile) -> Result<(String, Outline)> {
    let goal = match file.goal {
        FileGoal::Module => Goal::Module,
        FileGoal::CommonJs => Goal::CommonJs,
        FileGoal::Script | FileGoal::Json => Goal::Script,
    };
    let mut outline = tracepin_instrument::outline(&file.source, &file.name, goal)?;
    let Some(transpiled) = &file.transpiled else { return Ok((file.source.clone(), outline)) };
    let back = |loc: Loc| Loc { start: transpiled.position(loc.start), end: transpiled.position(loc.end) };
    outline.branches.iter_mut().for_each(|branch| (branch.at, branch.body) = (back(branch.at), branch.body.map(back)));
    outline.statements.iter_mut().for_each(|start| *start = transpiled.position(*start));
    Ok((files::read_text(&workspace.path(&file.name))?, outline))
}

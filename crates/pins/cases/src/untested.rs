//! The edited and new code that no case and no state ran.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;
use tracepin_app::candidate::Candidate;
use tracepin_app::program::{FileGoal, ProgramFile};
use tracepin_format::catalog::{FunctionKind, Loc, Position};
use tracepin_format::files;
use tracepin_format::report::Verdict;
use tracepin_format::verification::{Behavior, Untested, Verification};
use tracepin_generate::versions::Versions;
use tracepin_instrument::{BranchKind, Goal, Outline, outline};
use tracepin_lineup::{EditedPlaces, edited_places, states_to_settle};
use tracepin_replay::suite::{Entry, Kind, Selection};
use tracepin_replay::{Options, Run};

use crate::settle::{Settled, Settling};

/// The edits to one of today's files, and the parts of it that did not run.
struct Edited<'a> {
    file: &'a ProgramFile,
    /// The program's number of its first branch.
    first_branch: usize,
    outline: Outline,
    places: Vec<Position>,
    /// Each with the function that it is, or is a branch of.
    idle: Vec<(Loc, Option<u32>)>,
    /// The functions that have lost an `if`, and where.
    lost_conditions: Vec<(u32, Position)>,
}

impl Edited<'_> {
    fn functions_with_rests(&self) -> impl Iterator<Item = u32> {
        let branches = self.outline.branches.iter().zip(&self.file.tables.branches);
        let holders = branches.filter(|(branch, _)| branch.kind == BranchKind::Rest);
        holders.filter_map(|(_, &holder)| Some(self.file.first_function + u32::try_from(holder).ok()?))
    }
}

impl Settling<'_> {
    /// For what shards have found. They do not keep what their line-ups ran, so this can tell only if there were none.
    pub fn with_untested(&self, run: &Run, verification: Verification) -> Result<Verification> {
        if !states_to_settle(self.fixtures, run).is_empty() {
            tracing::warn!("the edits that nothing ran are not listed; `tracepin verify` with no shard lists them");
            return Ok(verification);
        }
        let mut settled = Settled::by_replay(verification);
        self.add_untested(run, &mut settled)?;
        Ok(settled.judgement.verification)
    }

    /// Fills in `untested`. `run` is a whole replay. The edits are those since the newest recording.
    pub fn add_untested(&self, run: &Run, settled: &mut Settled) -> Result<()> {
        let Some(candidate) = run.candidates.first() else { return Ok(()) };
        let mut edited = self.edited_files(candidate, &settled.judgement.verification)?;
        let functions = &candidate.program.catalog.functions;
        let entered = run.entered(|_| true);
        for Edited { file, idle, .. } in &mut edited {
            for index in (file.first_function..).take(file.tables.functions.len()) {
                let function = &functions[index as usize];
                let has_run = entered.contains(&index)
                    || function.kind == FunctionKind::Class
                    || settled.ran_in_browser.contains(&(function.file.clone(), function.loc.start));
                idle.extend((!has_run).then_some((function.loc, Some(index))));
            }
        }
        self.add_idle_branches(run, settled, &mut edited)?;

        let is_same = settled.judgement.verification.verdict == Behavior::Same;
        let (untested, coverage) = (&mut settled.judgement.verification.untested, &settled.judgement.coverage);
        let half_tried =
            functions.iter().filter(|it| is_same && coverage.half_tried.contains(&(it.file.clone(), it.loc.start)));
        untested.extend(half_tried.map(|function| Untested {
            file: function.file.clone(),
            line: function.loc.start.line,
            function: Some(function.id.clone()),
        }));
        for Edited { file, places, mut idle, lost_conditions, .. } in edited {
            let untested_at = |position: Position, function: Option<u32>| Untested {
                file: file.name.clone(),
                line: file.transpiled.as_ref().map_or(position, |transpiled| transpiled.position(position)).line,
                function: function.map(|index| functions[index as usize].id.clone()),
            };
            // If nothing has missed a condition, nothing has gone the way that it was there for.
            let unmissed = lost_conditions.into_iter().filter(|(function, _)| is_same && entered.contains(function));
            untested.extend(unmissed.map(|(function, position)| untested_at(position, Some(function))));
            // The outermost first, which stands for all inside it.
            idle.sort_by_key(|(loc, _)| (loc.start, std::cmp::Reverse(loc.end)));
            let mut listed_until = Position::default();
            for (loc, function) in idle {
                let Some(first) = first_in(&places, loc).filter(|_| loc.start >= listed_until) else { continue };
                listed_until = loc.end;
                untested.push(untested_at(first, function));
            }
        }
        untested.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        untested.dedup();
        Ok(())
    }

    fn edited_files<'a>(&self, candidate: &'a Candidate, found: &Verification) -> Result<Vec<Edited<'a>>> {
        let Candidate { program, recording, .. } = candidate;
        let is_as_recorded = |file: &ProgramFile| file.is_in_package() || file.is_of(recording);
        if program.files.iter().all(is_as_recorded) {
            return Ok(Vec::new());
        }
        let last_name = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
        let moves = found.moves.iter().filter(|moved| moved.is_rename);
        let moves = moves.map(|moved| (last_name(&moved.recorded), last_name(&moved.today)));
        let properties: BTreeMap<_, _> = moves.chain(recording.properties.clone()).collect();
        let versions = Versions::new(self.workspace, self.fixtures)?;
        let outlines = || program.files.iter().map(|file| (!is_as_recorded(file)).then(|| outline_of(file))).collect();
        let (original, outlines): (_, Vec<_>) = rayon::join(|| versions.original(recording, &[]), outlines);
        let original = original?;
        let entries = Entry::all(self.fixtures);
        let tested = entries.iter().map(Entry::function).collect();
        let EditedPlaces { mut places, lost_conditions } =
            edited_places(original.as_ref(), candidate, &properties, &tested)?;

        let (mut edited, mut first_branch) = (Vec::new(), 0);
        for (file, outline) in program.files.iter().zip(outlines) {
            let is_here =
                |(function, _): &(u32, Position)| program.catalog.functions[*function as usize].file == file.name;
            let lost_conditions = lost_conditions.iter().copied().filter(is_here).collect();
            if let Some((places, outline)) = places.remove(file.name.as_str()).zip(outline) {
                edited.push(Edited {
                    file,
                    first_branch,
                    outline: outline?,
                    places,
                    idle: Vec::new(),
                    lost_conditions,
                });
            }
            first_branch += file.tables.branches.len();
        }
        Ok(edited)
    }

    /// Line-ups and `run` have told their branches. Boots and cases whose verdicts were reused may run once more to do so.
    fn add_idle_branches(&self, run: &Run, settled: &Settled, edited: &mut [Edited]) -> Result<()> {
        let entries = Entry::all(self.fixtures);
        let is_whole_run = |index: usize| {
            let verdict = run.answers[index].as_ref().map(|answer| answer.verdict());
            matches!(verdict, Some(Verdict::Passed | Verdict::Failed))
        };
        let tells_branches = |index: usize| {
            let entry = &entries[index];
            entry.recording == 0 && (entry.case().is_some() || entry.test == entry.tape.boot_test())
        };
        let measured = run.entered(|index| tells_branches(index) && is_whole_run(index));
        let mut boots = (0..entries.len()).filter(|&index| tells_branches(index) && entries[index].case().is_none());
        let is_top_measured = boots.all(is_whole_run);
        let mut doubted = Vec::new();
        for (number, Edited { file, first_branch, outline, places, .. }) in edited.iter().enumerate() {
            let lined_up = settled.judgement.coverage.branches.get(&files::digest(&file.source));
            let is_measured = |function: Option<u32>| {
                let Some(index) = function else { return is_top_measured || lined_up.is_some() };
                let start = run.candidates[0].program.catalog.functions[index as usize].loc.start;
                let was_lined_up =
                    || lined_up.is_some() && settled.judgement.coverage.functions.contains(&(file.name.clone(), start));
                measured.contains(&index) || was_lined_up()
            };
            for (own, (found, &holder)) in outline.branches.iter().zip(&file.tables.branches).enumerate() {
                let function = u32::try_from(holder).ok().map(|holder| file.first_function + holder);
                let body = found.body.filter(|body| first_in(places, *body).is_some());
                let body = body.filter(|_| is_measured(function) && lined_up.is_none_or(|taken| !taken.contains(&own)));
                doubted.extend(body.map(|body| (number, (first_branch + own) as u32, body, function)));
            }
        }
        doubted.retain(|(_, branch, ..)| !run.taken.contains(branch));
        let holders: FxHashSet<Option<u32>> = doubted.iter().map(|(.., function)| *function).collect();
        // A case may end at a wait, and leave the rest of its function to the state replay.
        let waiting: FxHashSet<u32> = edited.iter().flat_map(Edited::functions_with_rests).collect();
        let is_witness = |index: &usize| {
            let reached = run.answers[*index].iter().flat_map(|answer| answer.reached.iter().flatten());
            let mut reached = reached.filter(|function| holders.contains(&Some(**function)));
            let Entry { kind, recording, .. } = &entries[*index];
            if matches!(kind, Kind::State) {
                return *recording == 0 && reached.any(|function| waiting.contains(function));
            }
            let may_take = matches!(kind, Kind::Boot) || reached.next().is_some();
            may_take && tells_branches(*index) && run.untold.contains(index)
        };
        let cases: Vec<String> =
            (0..entries.len()).filter(is_witness).map(|index| entries[index].test.clone()).collect();
        if !doubted.is_empty() && !cases.is_empty() {
            let selection = Selection { filter: None, cases };
            let options =
                Options { selection, branches: true, state_branches: true, is_trial: true, ..Options::default() };
            let Run { mut taken, answers, .. } =
                tracepin_replay::replay(self.workspace, self.fixtures, &options, self.progress)?;
            let of_newest = answers.into_iter().zip(&entries).filter(|(_, entry)| entry.recording == 0);
            taken.extend(of_newest.flat_map(|(answer, _)| answer).flat_map(|answer| answer.usage.branches));
            doubted.retain(|(_, branch, ..)| !taken.contains(branch));
        }
        for (number, _, body, function) in doubted {
            edited[number].idle.push((body, function));
        }
        Ok(())
    }
}

fn outline_of(file: &ProgramFile) -> Result<Outline> {
    let goal = match file.goal {
        FileGoal::Module => Goal::Module,
        FileGoal::CommonJs => Goal::CommonJs,
        FileGoal::Script | FileGoal::Json => Goal::Script,
    };
    Ok(outline(&file.source, &file.name, goal)?)
}

/// The places are in order.
fn first_in(places: &[Position], loc: Loc) -> Option<Position> {
    places.get(places.partition_point(|place| *place < loc.start)).copied().filter(|place| *place < loc.end)
}

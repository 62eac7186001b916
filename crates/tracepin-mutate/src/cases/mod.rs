//! Mutants against the recorded cases. The code is hooked once, with a switch for each mutant.

mod kept;
mod reach;
mod strengthen;
mod switched;
mod trials;
mod vary;
mod workers;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;
use switched::write_switched;
use tracepin_app::candidate::Candidate;
use tracepin_app::program::{FileGoal, ProgramFile};
use tracepin_app::refresh::refresh;
use tracepin_format::catalog::Function;
use tracepin_format::files;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::Mutant;
use tracepin_format::report::{Report, Verdict};
use tracepin_instrument::Watch;
use tracepin_instrument::syntax::Range;
use tracepin_replay::execute;
use tracepin_replay::suite::{Entry, Kind};
use workers::{TapeTests, Workers};

use crate::options::{Options, Run};
use crate::select::Findings;
use crate::subject::{SourceFile, Subject};

pub const SUITE: &str = "replay";
const LISTED: usize = 5;

pub fn run(workspace: &Workspace, options: &Options) -> Result<Run> {
    let is_built = refresh(workspace)?;
    let fixtures = &Fixtures::load(workspace)?;
    // Node starts up while the baseline runs.
    let mut workers = Workers::start(workspace, fixtures, options.progress)?;
    let tracepin_replay::Run { report, candidates, .. } = green_replay(workspace, fixtures, options)?;
    let originals = options.strengthen.then(|| strengthen::originals(workspace, &candidates)).transpose()?;
    let mut subject = Subject::new(source_files(workspace, fixtures, &candidates, is_built)?)?;
    options.selection.narrow(workspace, &mut subject)?;

    let write = |candidate| write_switched(candidate, &subject, &[Watch::Host, Watch::Cases], workers.folder());
    let programs = candidates.iter().map(write).collect::<Result<Vec<_>>>()?;
    let tapes = tape_tests(fixtures, &report, &programs, workers.folder())?;
    let reach = workers.reach(&tapes, subject.mutants.len(), options.lenient)?;
    let share = options.selection.share(subject.mutants.len(), |number| reach.cost(number));
    let failures =
        workers.trials(&tapes, &reach, &subject, &share, trials::Strictness::like_replay(options.lenient))?;

    let mut mutants: Vec<Mutant> = subject.mutants.iter().map(|planted| subject.entry(planted)).collect();
    share.iter().for_each(|&number| reach.describe(number, &mut mutants[number]));
    failures.iter().for_each(|failure| failure.describe(&reach, &mut mutants[failure.mutant]));
    let (mut added, mut warnings) = (strengthen::Added::default(), Vec::from_iter(reach.warning()));
    if let Some(originals) = &originals {
        let search = strengthen::Search {
            candidates: &candidates,
            originals,
            subject: &subject,
            tapes: &tapes,
            varies: options.vary,
        };
        added = search.add_cases(workspace, &mut workers, &mut mutants, &mut warnings)?;
    }

    // Shards that disagree on a cost have dealt the mutants differently, and must not be merged.
    let costs = Vec::from_iter((0..mutants.len()).map(|number| reach.cost(number)));
    let tests = format!("{:?}", (Vec::from_iter(report.cases.iter().map(|case| &case.case)), costs, options.lenient));
    let all = Findings { suite: SUITE.into(), files: subject.digests(), mutants };
    let report = options.selection.report_on(&share, all, &tests);
    let calls = if added.ids.is_empty() { calls(fixtures) } else { calls(&Fixtures::load(workspace)?) };
    Ok(Run { calls, added: added.ids, variations: added.variations, warnings, ..Run::new(report) })
}

/// A mutant that fails a test which fails anyway would prove nothing.
pub fn green_replay(workspace: &Workspace, fixtures: &Fixtures, options: &Options) -> Result<tracepin_replay::Run> {
    let run = tracepin_replay::replay(workspace, fixtures, &Default::default(), options.progress)?;
    if run.report.is_green(options.lenient) {
        return Ok(run);
    }
    let mut seen = BTreeSet::new();
    let causes = run.report.failures.iter().filter(|failure| seen.insert(&failure.message));
    let lines: String = causes.take(LISTED).map(|f| format!("\n  - {}: {}", f.function, f.message)).collect();
    bail!(
        "the tests fail with no mutant, so they cannot judge one{lines}\n\
         help: `tracepin replay` shows the drift; fix it or `tracepin accept` it"
    )
}

pub fn calls(fixtures: &Fixtures) -> BTreeMap<String, String> {
    fixtures.cases().map(|case| (case.id.clone(), case.call.clone())).collect()
}

/// The files that hold the bundles' code today, and those that have joined them since the recording.
fn source_files<'a>(
    workspace: &Workspace,
    fixtures: &Fixtures,
    candidates: &'a [Candidate],
    is_built: bool,
) -> Result<Vec<SourceFile<'a>>> {
    let mut found = BTreeMap::new();
    for candidate in candidates {
        let functions = candidate.recorded.functions.iter().zip(0..);
        let pinned = functions.filter(|(function, _)| fixtures.manifest.bundles.contains(&function.file));
        let homes: FxHashSet<&str> = pinned.filter_map(|(_, index)| Some(&*candidate.today(index)?.file)).collect();
        let is_new = |file: &ProgramFile| !candidate.site.scripts.iter().any(|s| s.file.as_ref() == Some(&file.name));
        let ids = candidate.recorded_ids().0;
        for file in &candidate.program.files {
            let is_stored = workspace.path(&file.name).is_file();
            let is_own = is_stored && !file.is_in_package();
            let is_subject = homes.contains(&*file.name) || is_own && is_new(file);
            if !is_subject || file.goal == FileGoal::Json || file.name.contains('#') || file.source.is_empty() {
                continue;
            }
            let function = |(&(start, end, _), index): (&(u32, u32, usize), usize)| {
                let today = &candidate.program.catalog.functions[index];
                (Range::new(start, end), (!today.wrapper).then(|| ids[index].as_ref().unwrap_or(&today.id).clone()))
            };
            // What runs may have the recorded names of hashed files in it, at the same offsets.
            let stored = is_stored.then(|| files::read_text(&workspace.path(&file.name))).transpose()?;
            let text = stored.filter(|text| file.transpiled.is_some() || text.len() == file.source.len());
            let text = text.unwrap_or_else(|| file.source.clone());
            let origin = |(recorded, index): (&Function, u32)| {
                candidate.today(index).filter(|today| today.file == file.name)?;
                Some((recorded.id.clone(), recorded.origin.as_ref()?.source.file.clone()))
            };
            found.entry(&file.name).or_insert_with(|| SourceFile {
                name: file.name.clone(),
                text,
                goal: file.goal.into(),
                transpiled: file.transpiled.as_ref(),
                functions: file.tables.functions.iter().zip(file.first_function as usize..).map(function).collect(),
                // After a rebind, the sources run in place of what the build makes.
                is_built: !is_stored || is_built && fixtures.map.replaced.is_empty(),
                origins: candidate.recorded.functions.iter().zip(0..).filter_map(origin).collect(),
            });
        }
    }
    Ok(found.into_values().collect())
}

fn tape_tests<'a>(
    fixtures: &'a Fixtures,
    baseline: &Report,
    programs: &[Utf8PathBuf],
    folder: &Utf8Path,
) -> Result<Vec<TapeTests<'a>>> {
    let retired = baseline.cases.iter().filter(|case| case.verdict == Verdict::Retired);
    let retired: FxHashSet<&str> = retired.map(|case| case.case.as_str()).collect();
    let entries = Entry::all(fixtures);
    let tests = |&Entry { tape, recording, .. }: &Entry<'a>| {
        let is_due = |entry: &&Entry| entry.tape.name == tape.name && !retired.contains(&*entry.id);
        let cases: Vec<&Entry> = entries.iter().filter(|entry| entry.case().is_some()).filter(is_due).collect();
        let names = cases.iter().map(|entry| (entry.id.clone(), entry.function().into())).collect();
        let file = folder.join(format!("{}.cases.jsonl", tape.name));
        execute::write_cases(fixtures, &file, tape, cases)?;
        let program = programs[recording].clone();
        Ok(TapeTests { tape, recording, program, file, cases: names, state: tape.state_test() })
    };
    entries.iter().filter(|entry| matches!(entry.kind, Kind::Boot)).map(tests).collect()
}

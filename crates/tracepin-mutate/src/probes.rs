//! Mutants against probes. A probe runs in plain Node, so each mutant is written into a copy of the workspace.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8Path;
use serde::Deserialize;
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_instrument::syntax::Range;
use tracepin_instrument::{Goal, assign_ids, for_node};
use tracepin_probes::{Checked, Corpus, Suite};

use crate::mirror::WorkspaceCopy;
use crate::options::{Options, Probes, Run};
use crate::select::Findings;
use crate::subject::{SourceFile, Subject};

const BASELINE_LIMIT: Duration = Duration::from_secs(60);
/// A probe hangs once it has taken this long, plus so many times what it takes with no mutant.
const SPARE_TIME: Duration = Duration::from_secs(5);
const SLOWDOWN: u32 = 10;

/// What one probe does with no mutant.
pub(crate) struct Probed {
    pub name: String,
    limit: Duration,
    /// V8's counts for each file of the workspace that it loads. Offsets are in UTF-16 units.
    pub coverage: BTreeMap<String, Vec<Counted>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Counted {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

impl Probes {
    pub(crate) fn suite_name(&self, workspace: &Workspace) -> String {
        let function = self.corpus.as_ref().map(|corpus| format!("#{}", corpus.function));
        format!("probes:{}{}", workspace.relative(&self.folder), function.unwrap_or_default())
    }

    pub(crate) fn open(&self, workspace: &Workspace, mirror: &WorkspaceCopy) -> Result<Suite> {
        let inside = |path: &Utf8Path| {
            let name = workspace.relative(path);
            ensure!(!name.starts_with(".."), "{path} is outside the workspace\nhelp: name a workspace that holds it");
            Ok(mirror.workspace.path(name))
        };
        let locate = |path: &Utf8Path| {
            let beside = self.folder.join(path);
            inside(if workspace.path(&beside).is_file() { &beside } else { path })
        };
        let corpus = self.corpus.as_ref().map(|Corpus { target, function, cases }| {
            anyhow::Ok(Corpus { target: locate(target)?, function: function.clone(), cases: locate(cases)? })
        });
        let options = tracepin_probes::Options {
            folder: &inside(&self.folder)?,
            corpus: corpus.transpose()?,
            tolerance: Config::load(workspace)?.tolerance,
            timeout: BASELINE_LIMIT,
        };
        Suite::open(&options, mirror.workspace.root()).map_err(|error| {
            let mut causes = error.chain().rev().map(|cause| mirror.unmask(&cause.to_string()));
            let root = anyhow::Error::msg(causes.next().unwrap_or_default());
            causes.fold(root, anyhow::Error::context)
        })
    }
}

/// Runs each probe with no mutant, and refuses one that fails.
pub(crate) fn green_probes(suite: &Suite, mirror: &WorkspaceCopy) -> Result<Vec<Probed>> {
    let probe = |index: usize| {
        let (folder, started) = (tempfile::tempdir()?, Instant::now());
        let (name, why) = match suite.check(index, BASELINE_LIMIT, Some(folder.path()))? {
            Checked::Matches(name) => {
                let limit = SPARE_TIME + SLOWDOWN * started.elapsed();
                return Ok(Probed { name, limit, coverage: read_coverage(folder.path(), mirror)? });
            }
            Checked::Drifts { name, why } => (name, why),
            Checked::DoesNotLoad(why) => ("a probe does not load".into(), why),
        };
        bail!(
            "the probes fail with no mutant, so they cannot judge one\n  - {name}: {}\n\
             note: they ran in a copy of the workspace, which has no file from outside it\n\
             help: `tracepin probe <dir> verify` shows the drift",
            mirror.unmask(&why)
        )
    };
    (0..suite.count()).map(probe).collect()
}

fn read_coverage(folder: &std::path::Path, mirror: &WorkspaceCopy) -> Result<BTreeMap<String, Vec<Counted>>> {
    #[derive(Deserialize)]
    struct Process {
        result: Vec<Script>,
    }
    #[derive(Deserialize)]
    struct Script {
        url: String,
        functions: Vec<Function>,
    }
    #[derive(Deserialize)]
    struct Function {
        ranges: Vec<Counted>,
    }
    let mut coverage = BTreeMap::<String, Vec<Counted>>::new();
    for file in std::fs::read_dir(folder)? {
        let process: Process =
            serde_json::from_slice(&std::fs::read(file?.path())?).context("Node's coverage is damaged")?;
        for Script { url, functions } in process.result {
            let path =
                url::Url::parse(&url).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
            if let Some(name) = path.and_then(|path| mirror.name_of(Utf8Path::from_path(&path)?)) {
                coverage.entry(name).or_default().extend(functions.into_iter().flat_map(|function| function.ranges));
            }
        }
    }
    Ok(coverage)
}

impl Probed {
    /// The narrowest range around a place tells whether it ran. A file that was loaded twice has two.
    fn reaches(&self, file: &str, at: usize) -> bool {
        let around =
            self.coverage.get(file).into_iter().flatten().filter(|r| (r.start_offset..r.end_offset).contains(&at));
        around
            .min_by_key(|range| (range.end_offset - range.start_offset, range.count == 0))
            .is_some_and(|r| r.count > 0)
    }
}

/// Runs these probes on the copy as it is now, up to the first that fails.
pub(crate) fn try_probes(
    suite: &Suite,
    mirror: &WorkspaceCopy,
    probes: &[(usize, &Probed)],
    mutant: &mut Mutant,
) -> Result<()> {
    for (index, probe) in probes {
        let (verdict, why) = match suite.check(*index, probe.limit, None)? {
            Checked::Matches(_) => continue,
            Checked::Drifts { why, .. } => (MutantVerdict::Caught, why),
            Checked::DoesNotLoad(why) => (MutantVerdict::Skipped, why),
        };
        mutant.caught_by = (verdict == MutantVerdict::Caught).then(|| probe.name.clone());
        (mutant.verdict, mutant.message) = (verdict, mirror.unmask(&why).lines().next().map(String::from));
        break;
    }
    Ok(())
}

pub(crate) fn note_reach(probes: &[(usize, &Probed)], mutant: &mut Mutant) {
    (mutant.reached_by, mutant.closest) = (probes.len(), probes.iter().map(|(_, probe)| probe.name.clone()).collect());
    mutant.verdict = if probes.is_empty() { MutantVerdict::NotRun } else { MutantVerdict::Missed };
}

pub(crate) fn run(workspace: &Workspace, probes: &Probes, options: &Options) -> Result<Run> {
    let mirror = WorkspaceCopy::of(workspace)?;
    let probed = green_probes(&probes.open(workspace, &mirror)?, &mirror)?;
    let mut subject = Subject::new(source_files(workspace, &probed)?)?;
    options.selection.narrow(workspace, &mut subject)?;

    let mut mutants: Vec<Mutant> = subject.mutants.iter().map(|planted| subject.entry(planted)).collect();
    let reaching = |planted: &crate::subject::Planted| {
        let file = &subject.files[planted.file];
        let at = file.text[..planted.site.node.start as usize].encode_utf16().count();
        // Node may have counted a byte order mark, which is not in the text.
        let reaches =
            |(_, probe): &(usize, &Probed)| probe.reaches(&file.name, at) || probe.reaches(&file.name, at + 1);
        probed.iter().enumerate().filter(reaches).collect::<Vec<_>>()
    };
    let reach: Vec<_> = subject.mutants.iter().map(reaching).collect();
    let share = options.selection.share(mutants.len(), |number| 100 * reach[number].len() as u64);
    share.iter().for_each(|&number| note_reach(&reach[number], &mut mutants[number]));

    let due: Vec<usize> = share.iter().copied().filter(|&number| !reach[number].is_empty()).collect();
    let (next, progress) = (AtomicUsize::new(0), options.progress);
    let drain = |mirror: WorkspaceCopy| {
        let (suite, mut tried) = (probes.open(workspace, &mirror)?, Vec::new());
        while let Some((done, &number)) =
            Some(next.fetch_add(1, Ordering::Relaxed)).and_then(|n| Some((n, due.get(n)?)))
        {
            progress("mutate", done, due.len());
            let mut mutant = mutants[number].clone();
            mirror.reset()?;
            files::write(&mirror.workspace.path(&mutant.file), subject.mutated(&subject.mutants[number]))?;
            try_probes(&suite, &mirror, &reach[number], &mut mutant)?;
            tried.push((number, mutant));
        }
        Ok(tried)
    };
    let others = std::thread::available_parallelism().map_or(1, usize::from).min(due.len()).saturating_sub(1);
    let tried: Vec<Result<Vec<_>>> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..others).map(|_| scope.spawn(|| drain(WorkspaceCopy::of(workspace)?))).collect();
        let joined =
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        std::iter::once(drain(mirror)).chain(joined).collect()
    });
    for (number, mutant) in tried.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        mutants[number] = mutant;
    }
    let tests = format!(
        "{:?}",
        (Vec::from_iter(probed.iter().map(|probe| &probe.name)), Vec::from_iter(reach.iter().map(Vec::len)))
    );
    let all = Findings { suite: probes.suite_name(workspace), files: subject.digests(), mutants };
    Ok(Run::new(options.selection.report_on(&share, all, &tests)))
}

/// The JavaScript of the workspace that the probes load, without the probes themselves.
fn source_files(workspace: &Workspace, probed: &[Probed]) -> Result<Vec<SourceFile<'static>>> {
    let names = std::collections::BTreeSet::from_iter(probed.iter().flat_map(|probe| probe.coverage.keys()));
    let is_subject = |name: &&String| {
        let stem = [".js", ".mjs", ".cjs"].iter().find_map(|ending| name.strip_suffix(ending));
        stem.is_some_and(|stem| !stem.ends_with(".probe")) && workspace.path(name).is_file()
    };
    let read = |name: &String| {
        let text = files::read_text(&workspace.path(name))?;
        let mut unit = for_node(&text, name, Goal::CommonJs, 0, &[])?;
        assign_ids(&mut unit.catalog);
        let functions = unit.tables.functions.iter().zip(unit.catalog.functions);
        let functions = functions.map(|(&(start, end, _), f)| (Range::new(start, end), (!f.wrapper).then_some(f.id)));
        Ok(SourceFile {
            name: name.clone(),
            text,
            goal: unit.goal,
            transpiled: None,
            functions: functions.collect(),
            is_built: false,
            origins: Default::default(),
        })
    };
    names.into_iter().filter(is_subject).map(read).collect()
}

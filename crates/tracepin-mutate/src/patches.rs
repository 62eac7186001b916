//! The user's own bugs, as `*.patch` files. Each is applied to a copy of the workspace, which is then tested.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_app::candidate::Candidate;
use tracepin_app::refresh::refresh;
use tracepin_format::catalog::{Function, Loc, Position};
use tracepin_format::files;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutantVerdict, PATCH};
use tracepin_format::report::Verdict;
use tracepin_replay::suite::Entry;

use crate::diff::{self, FileDiff};
use crate::mirror::WorkspaceCopy;
use crate::options::{Options, Run};
use crate::probes::{green_probes, note_reach, try_probes};
use crate::select::Findings;
use crate::subject::{CLOSEST, not_run};
use crate::{cases, git};

struct Patch {
    path: Utf8PathBuf,
    text: String,
    /// How many folders at the start of its paths are not the workspace's.
    strip: usize,
    /// With paths relative to the workspace.
    files: Vec<FileDiff>,
}

pub fn run(workspace: &Workspace, folder: &Utf8Path, options: &Options) -> Result<Run> {
    let mut patches = read_all(workspace, folder)?;
    let selection = &options.selection;
    let file = |patch: &Patch| patch.files.first().map(|file| file.path.clone()).unwrap_or_default();
    selection.keep_named(&mut patches, |patch| (patch.id().into(), [patch.id().into(), file(patch)]))?;
    selection.keep_sample(&mut patches, Patch::id);
    let share = selection.share(patches.len(), |_| 1);
    let mut mutants: Vec<Mutant> = patches.iter().map(Patch::entry).collect();

    let mirror = WorkspaceCopy::of(workspace)?;
    let mut try_each = |test: &dyn Fn(&Patch, &mut Mutant) -> Result<()>| {
        share.iter().enumerate().try_for_each(|(done, &number)| {
            (options.progress)("patches", done, share.len());
            mirror.reset()?;
            match patches[number].apply(&mirror)? {
                Ok(()) => test(&patches[number], &mut mutants[number]),
                Err(why) => skip(&mut mutants[number], &format!("it does not apply: {why}")),
            }
        })
    };
    let (suite, calls) = match &options.probes {
        Some(probes) => {
            let suite = probes.open(workspace, &mirror)?;
            let probed = green_probes(&suite, &mirror)?;
            let all: Vec<_> = probed.iter().enumerate().collect();
            try_each(&|patch, mutant| {
                let loads = |file: &FileDiff, probe: &crate::probes::Probed| probe.coverage.contains_key(&file.path);
                let reaching = all.iter().copied().filter(|(_, probe)| patch.files.iter().any(|f| loads(f, probe)));
                note_reach(&Vec::from_iter(reaching), mutant);
                // A probe may also read a file that it does not load.
                try_probes(&suite, &mirror, &all, mutant)
            })?;
            (probes.suite_name(workspace), BTreeMap::new())
        }
        None => {
            let calls = cases::calls(&Fixtures::load(workspace)?);
            refresh(&mirror.workspace)?;
            let fixtures = &Fixtures::load(&mirror.workspace)?;
            cases::green_replay(&mirror.workspace, fixtures, options)?;
            try_each(&|patch, mutant| patch.replay(&mirror, fixtures, options, mutant))?;
            (cases::SUITE.into(), calls)
        }
    };
    let digest = |mutant: &Mutant| {
        Some((mutant.file.clone(), files::digest(files::read_text(&workspace.path(&mutant.file)).ok()?)))
    };
    let tests = format!("{:?}", (&calls, Vec::from_iter(patches.iter().map(|patch| &patch.text)), options.lenient));
    let all = Findings { suite, files: mutants.iter().filter_map(digest).collect(), mutants };
    Ok(Run { calls, ..Run::new(selection.report_on(&share, all, &tests)) })
}

fn read_all(workspace: &Workspace, folder: &Utf8Path) -> Result<Vec<Patch>> {
    const HELP: &str = "help: name a folder of *.patch files, such as `git diff` writes";
    let entries =
        workspace.path(folder).read_dir_utf8().with_context(|| format!("there is no folder {folder}\n{HELP}"))?;
    let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension() == Some("patch"));
    paths.sort();
    ensure!(!paths.is_empty(), "there is no patch in {folder}\n{HELP}");
    paths.into_iter().map(|path| Patch::read(workspace, path)).collect()
}

/// It is a verdict, and no error.
fn skip(mutant: &mut Mutant, why: &str) -> Result<()> {
    (mutant.verdict, mutant.message) = (MutantVerdict::Skipped, why.lines().next().map(String::from));
    Ok(())
}

impl Patch {
    fn read(workspace: &Workspace, path: Utf8PathBuf) -> Result<Self> {
        let text = files::read_text(&path)?;
        // One that cannot be read does not apply either, and git says why.
        let mut files = diff::parse(&text).unwrap_or_default();
        let stripped = |path: &str, count: usize| path.splitn(count + 1, '/').nth(count).map(String::from);
        let fits = |&count: &usize| {
            let mut names = files.iter().filter_map(|file| stripped(&file.path, count));
            names.any(|name| !name.starts_with('/') && workspace.path(name).is_file())
        };
        let deepest = files.iter().map(|file| file.path.matches('/').count()).min().unwrap_or(0);
        let strip = (0..=deepest).find(fits).unwrap_or(1);
        files.iter_mut().for_each(|file| file.path = stripped(&file.path, strip).unwrap_or_default());
        Ok(Self { path, text, strip, files })
    }

    fn id(&self) -> &str {
        self.path.file_name().unwrap_or_default()
    }

    fn entry(&self) -> Mutant {
        let mut mutant = Mutant { diff: self.text.clone(), ..not_run(self.id(), PATCH) };
        let at = |line| Position { line, column: 0 };
        mutant.loc = Loc { start: at(1), end: at(1) };
        if let Some((file, change)) = self.files.iter().find_map(|file| Some((file, file.changes.first()?))) {
            (mutant.file, mutant.loc) =
                (file.path.clone(), Loc { start: at(change.old.start), end: at(change.old.end) });
            mutant.replacement = change.added.iter().flat_map(|line| [line, "\n"]).collect();
        }
        mutant
    }

    /// The inner error says why it does not apply.
    fn apply(&self, mirror: &WorkspaceCopy) -> Result<Result<(), String>> {
        let root = mirror.workspace.root();
        let mut plain = tempfile::NamedTempFile::new()?;
        plain.write_all(diff::with_plain_line_ends(&self.text).as_bytes())?;
        let mut git = git::command(root);
        // Inside a checkout, it would take the paths from that checkout's root.
        git.env("GIT_CEILING_DIRECTORIES", root.parent().unwrap_or(root))
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE");
        git.args([
            "apply",
            "--ignore-whitespace",
            "--whitespace=nowarn",
            "--unidiff-zero",
            &format!("-p{}", self.strip),
        ]);
        Ok(git::output(git.arg(plain.path()))?.map(drop))
    }

    fn replay(
        &self,
        mirror: &WorkspaceCopy,
        fixtures: &Fixtures,
        options: &Options,
        mutant: &mut Mutant,
    ) -> Result<()> {
        let workspace = &mirror.workspace;
        let texts = || Vec::from_iter(self.files.iter().map(|file| std::fs::read(workspace.path(&file.path)).ok()));
        let patched = texts();
        let is_built = match refresh(workspace) {
            Ok(is_built) if texts() == patched => is_built,
            Ok(_) => return skip(mutant, "the build overwrites what it changes; patch the sources instead"),
            Err(error) => return skip(mutant, &mirror.unmask(&format!("{error:#}"))),
        };
        let run = tracepin_replay::replay(workspace, fixtures, &Default::default(), &|_, _, _| ())?;
        if let Some(cause) = run.report.load_error.as_ref().filter(|cause| !cause.starts_with("it hangs")) {
            return skip(mutant, &mirror.unmask(cause));
        }
        self.note_reach(&run, fixtures, is_built, mutant);
        let red = run.report.failures.iter().filter(|failure| failure.verdict == Verdict::Failed || !options.lenient);
        if let Some(failure) = red.min_by_key(|failure| failure.is_whole_page() && !failure.is_boot()) {
            (mutant.verdict, mutant.caught_by) = (MutantVerdict::Caught, Some(failure.case.clone()));
            mutant.state_only = failure.is_whole_page() && !failure.is_boot();
            mutant.message = Some(failure.message.clone());
        }
        Ok(())
    }

    /// A test reaches a patch if it enters a function that the patch touches.
    fn note_reach(&self, run: &tracepin_replay::Run, fixtures: &Fixtures, is_built: bool, mutant: &mut Mutant) {
        let touched: Vec<_> = run.candidates.iter().map(|candidate| self.touched_functions(candidate)).collect();
        mutant.function = run.candidates.iter().zip(&touched).find_map(|(candidate, touched)| {
            let index = *touched.iter().flatten().next()? as usize;
            candidate.recorded_ids().0.swap_remove(index)
        });
        let entries = Entry::all(fixtures);
        let reaches = |(entry, answer): &(&Entry, &Option<tracepin_format::protocol::Answer>)| {
            let entered = answer.as_ref().and_then(|answer| answer.reached.as_deref()).unwrap_or_default();
            let is_entered = |function: &Option<u32>| function.map_or(entry.case().is_none(), |f| entered.contains(&f));
            touched[entry.recording].iter().any(is_entered)
        };
        let mut tests: Vec<&Entry> = entries.iter().zip(&run.answers).filter(reaches).map(|(entry, _)| entry).collect();
        tests.sort_by_key(|entry| Some(entry.function()) != mutant.function.as_deref());
        tests.dedup_by_key(|entry| entry.test.clone());
        mutant.reached_by = tests.len();
        mutant.closest = tests.iter().take(CLOSEST).map(|entry| entry.test.clone()).collect();
        // Nothing tells where a build has put the patched lines.
        let is_untraced = is_built && touched.iter().all(Vec::is_empty);
        if is_untraced || !tests.is_empty() {
            mutant.verdict = MutantVerdict::Missed;
        }
    }

    /// For each change in a file that runs, the innermost function around it; none at the top level.
    fn touched_functions(&self, candidate: &Candidate) -> Vec<Option<u32>> {
        let program = &candidate.program;
        let runs = |diff: &&FileDiff| program.files.iter().any(|file| file.name.split('#').next() == Some(&diff.path));
        let changes =
            self.files.iter().filter(runs).flat_map(|file| file.changes.iter().map(move |change| (file, change)));
        let innermost = |(file, change): (&FileDiff, &diff::Change)| {
            let holds = |f: &Function| {
                f.file == file.path
                    && f.loc.start.line <= change.touched().start
                    && change.touched().end <= f.loc.end.line + 1
            };
            program.catalog.functions.iter().rposition(holds).map(|index| index as u32)
        };
        changes.map(innermost).collect()
    }
}

//! From traces to fixtures and test files.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tracepin_app::program::{Program, ProgramFile};
use tracepin_app::{moved, served};
use tracepin_format::catalog::{Function, FunctionKind, Loc, Source};
use tracepin_format::config::Config;
use tracepin_format::fixture::{Fixtures, Manifest, Recording, Tape};
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::seals::Seals;
use tracepin_format::shard::Shard;
use tracepin_format::states::States;
use tracepin_format::trace::{self, Header};
use tracepin_instrument::Watch;
use tracepin_node::{Pool, Progress};
use tracepin_suite::names::Names;

use crate::carve::{Carved, Carver, Cuts, Surveyed, WRAPPER};
use crate::earlier::Naming;
use crate::filter::Filter;
use crate::fresh::SHADOW_STATE;
use crate::loads::{self, Load};
use crate::renewal::Renewal;
use crate::shards::Work;
use crate::store::NewFixtures;
use crate::{earlier, test_files};

#[derive(Debug, Clone)]
pub struct Options {
    /// Which of the captured bundles get tests. With none, all do.
    pub bundles: Vec<String>,
    /// Which of their functions do. An empty list in it is taken from the config.
    pub filter: Filter,
    pub max_cases: usize,
    /// Replaces the earlier recording even where today's code has drifted from it.
    pub bury_drift: bool,
    /// Takes only the traces of these states, and keeps the tests of every other. With none, all traces are taken.
    pub states: Vec<String>,
    /// The caller has verified what is replaced, or has had it accepted.
    pub is_judged: bool,
    /// Takes nothing over from the earlier fixtures, and so does not need them whole.
    pub from_scratch: bool,
    pub split: Split,
}

/// How much of the work this machine does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Split {
    Whole,
    /// Carves a share of the tapes, and leaves the fixtures as they are.
    Shard(Shard),
    /// Writes the fixtures from what all the shards carved.
    Merge,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            bundles: Vec::new(),
            filter: Filter::default(),
            max_cases: 10,
            bury_drift: false,
            states: Vec::new(),
            is_judged: false,
            from_scratch: false,
            split: Split::Whole,
        }
    }
}

#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Generated {
    pub functions: Vec<FunctionReport>,
    pub divergences: Vec<Divergence>,
    /// The imports that kept a recorded page's modules from running. Each is a finding.
    pub unresolved_imports: Vec<String>,
    /// The bundles whose functions ran, were wanted, and got no test. Each is a finding.
    pub untested_bundles: Vec<String>,
    /// States that were not captured again, and whose earlier cases stay.
    pub kept_states: Vec<String>,
    pub test_files: usize,
    pub warnings: Vec<String>,
    /// The tapes that a shard carved. It reports nothing else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carved_tapes: Option<Vec<String>>,
}

impl Generated {
    /// Whether there are tests, and nothing kept a recorded page or a bundle from getting its own.
    pub fn is_clean(&self) -> bool {
        self.test_files > 0
            && self.divergences.is_empty()
            && self.unresolved_imports.is_empty()
            && self.untested_bundles.is_empty()
    }
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct FunctionReport {
    pub id: String,
    pub name: String,
    /// Where it was written, by the source map if there is one.
    pub file: String,
    pub line: u32,
    /// The recorded script, and its place there.
    pub bundle: String,
    pub loc: Loc,
    pub status: Status,
    /// Whether the filter kept it from getting cases.
    pub excluded: bool,
    pub cases: usize,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pinned,
    Unpinned,
    NotRun,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Divergence {
    pub state: String,
    pub tape: String,
    pub message: String,
}

/// Writes the fixtures and test files for the workspace's traces. When no function is pinned, nothing is written.
pub fn generate(workspace: &Workspace, options: &Options, progress: Progress) -> Result<Generated> {
    let config = Config::load(workspace)?;
    let (tolerance, filter) = (&config.tolerance, options.filter.or_configured(&config)?);
    let _turn = (!matches!(options.split, Split::Shard(_))).then(|| workspace.lock("generating tests")).transpose()?;
    let mut pool = Pool::start(trace::list(workspace)?.len())?;
    let (mut traces, stale) = loads::read_traces(workspace)?;
    traces.retain(|trace| options.states.is_empty() || options.states.contains(&trace.header.state));
    let (mut program, site) = Program::original(workspace, &traces, &[Watch::Calls, Watch::Cases])?;
    tracing::debug!("instrumented the original");
    let header =
        &traces.first().context("none of these states has a trace\nhelp: run `tracepin capture` first")?.header;
    let mut recording = Recording::of(&site);

    // What was just captured is the latest that is known of a bundle that only a server has.
    for script in site
        .scripts
        .iter()
        .zip(&program.files)
        .filter(|(s, file)| s.compiled || file.bundle && s.file.is_none())
        .map(|(s, _)| s)
    {
        served::store(workspace, &script.key, Some(&trace::source(workspace, &script.sha256)?))?;
    }

    let has_earlier = Manifest::exists(workspace) && !options.from_scratch;
    let earlier = has_earlier.then(|| Fixtures::load(workspace)).transpose()?;
    let captured: Vec<&str> = traces.iter().map(|trace| trace.header.state.as_str()).collect();
    let (mut kept, mut names) = (Vec::<Tape>::new(), Names::default());
    if let Some(earlier) = &earlier {
        let states = States::load(workspace)?.states;
        let stays = |tape: &&Tape| match tape.state.starts_with(SHADOW_STATE) {
            // No state can record it again, so only giving up the earlier behaviour drops it.
            true => !options.bury_drift,
            false if captured.contains(&&*tape.state) => false,
            false => !options.states.is_empty() || states.iter().any(|state| state.id == tape.state),
        };
        kept.extend(earlier.manifest.tapes.iter().filter(stays).cloned());
        kept.iter().for_each(|tape| names.reserve(&tape.name));
        let lost = || earlier.manifest.tapes.iter().filter(|tape| !stays(tape));
        if !options.bury_drift && !options.is_judged && !matches!(options.split, Split::Shard(_)) {
            // A state that a search has added has a seal, and no tape.
            let sealed = captured.iter().copied().filter(|state| Seals::pinned(workspace).has(state));
            let states = lost().map(|tape| tape.state.as_str()).chain(sealed).map(String::from).collect();
            let is_of_other_code = lost().any(|tape| tape.recording != recording.name);
            Renewal { workspace, earlier, traces: &traces, states, is_of_other_code }.prove(progress)?;
        }
        let naming = if kept.is_empty() { Naming::Follow } else { Naming::Keep };
        earlier::take_ids(workspace, earlier, &recording.name, naming, &mut program.catalog)?;
        recording =
            earlier.manifest.recordings.iter().find(|same| same.name == recording.name).cloned().unwrap_or(recording);
    }

    let bundles = bundles(workspace, header, &program, &options.bundles)?;
    let catalog = &program.catalog;
    let path = program.write_as_recorded(&pool.folder().join("original"))?;
    let is_subject =
        |f: &&Function| f.kind != FunctionKind::Class && bundles.iter().any(|bundle| bundle.name == f.file);
    let functions: Vec<&Function> = catalog.functions.iter().filter(is_subject).collect();
    let wanted: Vec<&Function> = functions.iter().copied().filter(|f| filter.objection(f).is_none()).collect();

    let loads = loads::split(&traces, &program, &mut names)?;
    let mut new_fixtures = NewFixtures::new(workspace, earlier.as_ref())?;
    let mut carver = Carver {
        pool: &mut pool,
        program: &path,
        recording: &recording.name,
        folder: new_fixtures.folder(),
        tolerance,
        progress,
    };
    let work = Work { workspace, loads: &loads, functions: &wanted, max_cases: options.max_cases };
    let (mut tapes, done) =
        if options.split == Split::Merge { work.merge(&carver)? } else { (carver.survey(&loads)?, Cuts::new()) };
    for (surveyed, load) in tapes.iter_mut().zip(&loads) {
        let ran_bundle =
            bundles.iter().any(|bundle| surveyed.survey.scripts.iter().any(|key| bundle.key.as_ref() == Some(key)));
        surveyed.is_usable &= ran_bundle;
        surveyed.tape.divergence.take_if(|_| !ran_bundle && load.ran.is_empty() && !surveyed.survey.scripts.is_empty());
    }
    if let Split::Shard(shard) = options.split {
        return Ok(Generated { carved_tapes: Some(work.carve(&mut carver, tapes, shard)?), ..Generated::default() });
    }
    let mut carved = carver.carve(&mut tapes, &wanted, options.max_cases, done)?;
    note_untaped_code(&program, &loads, &mut tapes);
    explain_the_rest(&mut carved, &program, &loads, &tapes);

    let mut generated =
        Generated { divergences: tapes.iter().filter_map(divergence).collect(), ..Generated::default() };
    generated.unresolved_imports = program.unresolved.iter().map(ToString::to_string).collect();
    generated.kept_states = kept.iter().map(|tape| tape.state.clone()).collect();
    generated.kept_states.dedup();
    generated.warnings = filter.warnings(&functions);
    for state in stale.iter().filter(|state| !generated.kept_states.contains(state)) {
        generated
            .warnings
            .push(format!("the trace of state {state} is of older code, and was left out; capture it again"));
    }
    let is_empty = carved.cases.is_empty();
    new_fixtures.add(recording, catalog, &tapes, &functions, carved.cases)?;
    new_fixtures.keep(&kept)?;
    generated.functions = function_reports(&functions, &filter, &new_fixtures.case_counts(), &carved.reasons);
    generated.untested_bundles = untested_bundles(&generated.functions);
    if !is_empty {
        new_fixtures.add_vendored(&site)?;
        new_fixtures.add_seals(&captured)?;
        let unpinned = generated.functions.iter().filter_map(|f| Some((f.id.clone(), f.reason.clone()?))).collect();
        let bundles = bundles.iter().map(|bundle| bundle.name.clone()).collect();
        let has_followed = !config.bundles.is_empty()
            && config.bundles != header.patterns
            && moved::bundles(workspace)?.is_some_and(|moved| moved == header.patterns);
        let mut fixtures = new_fixtures.commit(header, bundles, unpinned)?;
        if has_followed {
            Config::set_bundles(workspace, &header.patterns)?;
            generated.warnings.push(format!("pinned code has moved, so `bundles` in {CONFIG} now names its files"));
        }
        generated.warnings.extend(test_files::write(workspace, &mut fixtures)?);
        let name = &fixtures.manifest.recordings[0].name;
        if !earlier.iter().flat_map(|earlier| &earlier.manifest.recordings).any(|old| old.name == *name) {
            generated.warnings.extend(crate::rebind::renew(workspace, &mut fixtures, progress)?);
        }
        let variations = |fixtures: &Fixtures| fixtures.cases().filter(|case| case.variation).count();
        if earlier.as_ref().map_or(0, variations) > variations(&fixtures) {
            generated.warnings.push("variations were dropped; `tracepin mutate --strengthen` adds them again".into());
        }
        generated.test_files = fixtures.manifest.tests.len();
    }
    tracing::debug!("wrote the fixtures");
    Ok(generated)
}

/// The captured bundles that the flags name.
fn bundles<'a>(
    workspace: &Workspace,
    header: &Header,
    program: &'a Program,
    named: &[String],
) -> Result<Vec<&'a ProgramFile>> {
    let mut chosen = FxHashSet::default();
    let captured = || program.files.iter().filter(|file| file.bundle);
    for text in named {
        let spellings = [workspace.relative(text), text.trim_start_matches('/').to_owned()];
        let glob = globset::Glob::new(&spellings[0]).ok().map(|glob| glob.compile_matcher());
        let is_named = |file: &&ProgramFile| {
            let name = file.name.trim_start_matches('/');
            spellings.iter().any(|spelling| spelling == name) || glob.as_ref().is_some_and(|glob| glob.is_match(name))
        };
        let found: Vec<&str> = captured().filter(is_named).map(|file| file.name.as_str()).collect();
        if found.is_empty() {
            let others = header.bundles.join(", ");
            bail!("the traces have no bundle {text}; they have {others}\nhelp: run `tracepin capture --bundle={text}`");
        }
        chosen.extend(found);
    }
    let bundles: Vec<_> = captured().filter(|file| named.is_empty() || chosen.contains(file.name.as_str())).collect();
    bundles.first().context("no captured page loaded a bundle\nhelp: run `tracepin capture --bundle=<path>` again")?;
    Ok(bundles)
}

/// Gives a reason to each function that ran, in the browser or offline, and has none yet.
fn explain_the_rest(carved: &mut Carved, program: &Program, loads: &[Load], tapes: &[Surveyed]) {
    for (load, Surveyed { tape, survey, .. }) in loads.iter().zip(tapes) {
        let reason = match &tape.divergence {
            Some(divergence) => format!("the offline run of {} diverged before it: {divergence}", tape.name),
            None => "it ran in the browser, and not in the offline run".into(),
        };
        let ids = load.ran.keys().map(|&index| &program.catalog.functions[index].id);
        ids.filter(|id| !survey.ran.contains_key(*id)).for_each(|id| carved.explain(id, &reason));
    }
    for id in tapes.iter().flat_map(|tape| tape.survey.ran.keys()) {
        carved.explain(id, "none of its calls came to an end while the page was recorded");
    }
}

/// The boot test covers a module wrapper, so a bundle in which nothing else ran lacks no test.
fn untested_bundles(functions: &[FunctionReport]) -> Vec<String> {
    let bundles = |status| {
        let wanted = functions.iter().filter(|f| !f.excluded && f.reason.as_deref() != Some(WRAPPER));
        wanted.filter(|f| f.status == status).map(|f| f.bundle.clone()).collect::<BTreeSet<_>>()
    };
    bundles(Status::Unpinned).difference(&bundles(Status::Pinned)).cloned().collect()
}

fn note_untaped_code(program: &Program, loads: &[Load], tapes: &mut [Surveyed]) {
    // A tape that cannot be used is not stored, so the others of its state tell of it.
    let lost = Vec::from_iter(tapes.iter().filter(|it| !it.is_usable).filter_map(divergence));
    for (Surveyed { tape, survey, .. }, load) in tapes.iter_mut().zip(loads) {
        let offline = |index: usize| survey.ran.get(&program.catalog.functions[index].id).copied().unwrap_or(0);
        let has_untaped_calls = load.ran.iter().any(|(&index, &count)| count > offline(index));
        tape.needs_browser |=
            survey.needs_browser || has_untaped_calls || lost.iter().any(|load| load.state == tape.state);
    }
}

fn divergence(Surveyed { tape, .. }: &Surveyed) -> Option<Divergence> {
    Some(Divergence { state: tape.state.clone(), tape: tape.name.clone(), message: tape.divergence.clone()? })
}

fn function_reports(
    functions: &[&Function],
    filter: &Filter,
    counts: &FxHashMap<&str, usize>,
    reasons: &FxHashMap<String, String>,
) -> Vec<FunctionReport> {
    let report = |function: &&Function| {
        let cases = counts.get(function.id.as_str()).copied().unwrap_or(0);
        let objection = filter.objection(function).filter(|_| cases == 0);
        let reason =
            reasons.get(&function.id).filter(|_| cases == 0).map(|own| objection.as_ref().unwrap_or(own).clone());
        let status = match (cases, &reason) {
            (1.., _) => Status::Pinned,
            (0, Some(_)) => Status::Unpinned,
            (0, None) => Status::NotRun,
        };
        let (id, name, bundle) = (function.id.clone(), function.name.clone(), function.file.clone());
        let (Source { file, lines: [line, _] }, excluded) = (function.source(), objection.is_some());
        FunctionReport { id, name, file, line, bundle, loc: function.loc, status, excluded, cases, reason }
    };
    functions.iter().map(report).collect()
}

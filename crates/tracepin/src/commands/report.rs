//! `tracepin report`: the page to look at, the formats for CI, and the merge of shards.

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_app::candidate::Candidate;
use tracepin_capture::{Launch, sealed};
use tracepin_format::files;
use tracepin_format::fixture::{self, Fixtures, Manifest};
use tracepin_format::layout::{REPORTS, Workspace};
use tracepin_format::mutation::{self, MUTATION_REPORT, MutationReport};
use tracepin_format::report::Report;
use tracepin_format::shard::{self, SHARDS};
use tracepin_format::stored_answers::STORED_ANSWERS;
use tracepin_format::verification::Verification;
use tracepin_replay::Run;
use tracepin_report::mutants::Mutants;
use tracepin_report::overview::{Screenshots, Totals};
use tracepin_report::{Overview, formats};
use tracepin_suite::drift;
use tracepin_verify::{Options, Shares};

use super::{Common, Outcome};
use crate::phases;
use crate::terminal::{self, escape};

/// Write a page that shows what is pinned, what has drifted and what the tests miss, or a report for CI
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[arg(long, value_enum, default_value_t = Format::Html)]
    format: Format,
    /// Where to write it; `-` is stdout [default: .lab/characterize/reports/report.html for the page, else stdout]
    #[arg(long, value_name = "FILE")]
    output: Option<Utf8PathBuf>,
    /// Let inconclusive cases pass
    #[arg(long)]
    lenient: bool,
    /// First join what `verify --shard`, `replay --shard` and `mutate --shard` left in .lab/characterize/reports/shards
    #[arg(long)]
    merge: bool,
    /// With --merge, let missed mutants pass if this share of the mutants that tests reach is caught
    #[arg(long, value_name = "PERCENT", requires = "merge")]
    min_score: Option<f64>,
    /// The Chrome or Chromium program, for the pins that need one
    #[arg(long, env = "CHROME", value_name = "PATH")]
    chrome: Option<Utf8PathBuf>,
    #[arg(from_global)]
    json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    /// One self-contained page
    Html,
    /// JUnit XML, with every case
    Junit,
    /// A summary for a pull request
    Markdown,
    /// Annotations for GitHub Actions
    Github,
    /// Function, branch and line coverage
    Lcov,
    /// The last `mutate`, as Stryker's mutation report JSON
    Stryker,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    format: Format,
    /// The file that was written.
    output: Option<String>,
    /// The report itself, if no file was written.
    text: Option<String>,
    /// The recorded cases alone.
    replay: Option<Report>,
    verify: Option<Verification>,
    coverage: Option<Totals>,
    /// The merged mutants.
    mutate: Option<MutationReport>,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let output = match (args.output, args.format) {
        (Some(path), _) => (path != "-").then_some(path),
        (None, Format::Html) => Some(Utf8PathBuf::from(REPORTS).join("report.html")),
        (None, _) => None,
    };
    if let Some(folder) = output.as_ref().filter(|path| workspace.path(path).is_dir()) {
        bail!("--output={folder} is a folder\nhelp: name a file");
    }
    let (shares, merged) = if args.merge { read_shards(workspace)? } else { Default::default() };
    if args.min_score.is_some() && merged.is_none() {
        bail!(
            "{SHARDS} has no result of `mutate --shard` for --min-score to judge\nhelp: copy each shard's file there"
        );
    }
    // Stryker's format holds no verdict of a case.
    let has_shares = !shares.answers.is_empty() || !shares.verifications.is_empty();
    let options = Options { launch: Launch { chrome: args.chrome, ..Launch::default() }, ..Options::default() };
    let observe = || phases::with_bar(|progress| tracepin_verify::observe(workspace, &options, shares, progress));
    let observed = (args.format != Format::Stryker || has_shares).then(observe).transpose()?;
    let verification = observed.as_ref().map(|observed| &observed.verification);
    match verification {
        Some(verification) if has_shares => eprint!("Merged the shards.\n\n{}", drift::verification(verification)),
        Some(verification) => eprintln!("{}: {}.", verification.verdict, verification.report.counts()),
        None => {}
    }
    let cases = observed.as_ref().and_then(|observed| observed.cases.as_ref());
    let run = cases.map(|(_, run)| run);
    let mut app = run.iter().flat_map(|run| &run.candidates).flat_map(Candidate::files);
    if let Some(file) = output.as_ref().and_then(|path| app.find(|file| workspace.relative(path.as_str()) == *file)) {
        bail!("the report would overwrite {file}, which is part of the app\nhelp: give --output another path");
    }
    if let Some(report) = &merged {
        fixture::write_json(&workspace.path(MUTATION_REPORT), report)?;
        eprintln!(
            "Merged the mutants: {} caught, {} missed, {} not run.",
            report.caught, report.missed, report.not_run
        );
    }
    let fixtures = Manifest::exists(workspace).then(|| Fixtures::load(workspace)).transpose()?;
    let none = (Fixtures::none(workspace), Run::default());
    let (recorded, replayed) = cases.unwrap_or(&none);
    let mut overview =
        verification.map(|verification| Overview::new(workspace, recorded, replayed, verification)).transpose()?;
    overview.iter_mut().filter(|_| args.format == Format::Html).for_each(Overview::move_to_sources);
    let text = match (args.format, &overview) {
        (Format::Stryker, _) | (_, None) => formats::stryker::render(&all_mutants(workspace)?, fixtures.as_ref())?,
        (Format::Html, Some(overview)) => formats::html::render(overview, &screenshots(overview, &options.launch)?)?,
        (Format::Junit, Some(overview)) => formats::junit::render(overview, args.lenient)?,
        (Format::Markdown, Some(overview)) => formats::markdown::render(overview, args.lenient)?,
        (Format::Github, Some(overview)) => formats::github::render(overview, args.lenient),
        (Format::Lcov, Some(overview)) => formats::lcov::render(overview)?,
    };
    for mutants in overview.iter().flat_map(|overview| &overview.mutants).filter(|mutants| !mutants.stale.is_empty()) {
        eprintln!("warning: {}, so its mutants are left out", stale(mutants));
    }

    match &output {
        Some(path) => {
            files::write(&workspace.path(path), &text)?;
            eprintln!("Wrote {}", escape(workspace.path(path).as_str()));
        }
        None if args.json => {}
        None => terminal::print(&text)?,
    }
    let judge = |report| tracepin_mutate::shortfall(workspace, report, args.min_score);
    let shortfall = merged.as_ref().map_or(Ok(None), judge)?;
    shortfall.iter().for_each(|shortfall| eprintln!("{shortfall}"));
    let report = overview.as_ref().map(|overview| &overview.report);
    let is_clean = shortfall.is_none() && report.is_none_or(|report| report.is_green(args.lenient));
    let advice = verification.map(Verification::advice).unwrap_or_default();
    let output = Output {
        format: args.format,
        text: output.is_none().then_some(text),
        output: output.map(|path| workspace.relative(path)),
        replay: run.map(|run| run.report.clone()),
        verify: verification.cloned(),
        coverage: overview.as_ref().map(Overview::totals),
        mutate: merged,
    };
    Ok(Outcome::clean_if(is_clean, output).advised(&advice))
}

/// Of the states that fail. A page without them is still worth having.
fn screenshots(overview: &Overview, launch: &Launch) -> Result<Screenshots> {
    let states = overview.failed_states()?;
    if states.is_empty() || overview.report.load_error.is_some() {
        return Ok(Screenshots::default());
    }
    let options = sealed::Options { launch: launch.clone(), states, today: sealed::Today::Built, jobs: None };
    let [recorded, today] = sealed::screenshots(overview.workspace, &options).unwrap_or_else(|error| {
        terminal::warn(&format!("the failed states have no picture of today: {error:#}"));
        Default::default()
    });
    Ok(Screenshots { recorded, today })
}

fn read_shards(workspace: &Workspace) -> Result<(Shares, Option<MutationReport>)> {
    let shares = Shares {
        answers: shard::read_all(workspace, "replay", STORED_ANSWERS)?,
        verifications: tracepin_verify::read_shares(workspace)?,
    };
    let parts: Vec<MutationReport> = shard::read_all(workspace, "mutate", mutation::FORMAT)?;
    let Some(first) = parts.first() else {
        if shares.answers.is_empty() && shares.verifications.is_empty() {
            bail!(
                "{SHARDS} has no result of `verify --shard`, `replay --shard` or `mutate --shard`\nhelp: copy each shard's file there"
            );
        }
        return Ok((shares, None));
    };
    let suite = first.suite.clone();
    let files = parts.iter().flat_map(|part| part.files.clone()).collect();
    let merged = MutationReport::new(suite, files, parts.into_iter().flat_map(|part| part.mutants).collect());
    let today = Mutants::of(workspace, merged.clone());
    if !today.stale.is_empty() {
        bail!("{}\nhelp: merge in a checkout of the commit that the shards ran", stale(&today));
    }
    Ok((shares, Some(merged)))
}

/// A report that left out the mutants of a changed file would have a wrong score.
fn all_mutants(workspace: &Workspace) -> Result<Mutants> {
    let mutants =
        Mutants::load(workspace)?.context("there is no mutation report\nhelp: run `tracepin mutate` first")?;
    if !mutants.stale.is_empty() {
        bail!("{}\nhelp: run `tracepin mutate` again", stale(&mutants));
    }
    Ok(mutants)
}

fn stale(mutants: &Mutants) -> String {
    format!("{} has changed since `mutate` ran", escape(&terminal::list(mutants.stale.iter())))
}

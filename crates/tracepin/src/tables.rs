//! What `stub-pure`, `verify-pure` and `accept` share: loading today's code for the tables, and showing their drift.

use anyhow::{Result, bail};
use tracepin_app::candidate::Loaded;
use tracepin_app::{refresh, site};
use tracepin_format::config::{Config, Mode};
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Report, Verdict};
use tracepin_suite::drift;
use tracepin_tables::{Code, Sources, Tables};

use crate::terminal::{self, count, escape};

/// How many functions' failures are shown.
const SHOWN: usize = 10;

/// Builds the app, if it has a build, and tells whether it has.
pub fn refresh(workspace: &Workspace) -> Result<bool> {
    if Manifest::exists(workspace) {
        return refresh::refresh(workspace);
    }
    let app = Config::load(workspace)?.app;
    site::build(workspace, &app)?;
    Ok(app.build.is_some() || app.mode == Some(Mode::Preview))
}

pub fn load(workspace: &Workspace, flags: &[String], tables: &Tables) -> Loaded<Code> {
    let named = tables.named();
    let (bundles, page) = site::sources(workspace, flags, &named)?;
    if bundles.is_empty() {
        bail!("no bundle is named\nhelp: pass --bundle=<path>, or set `bundles` in tracepin.toml");
    }
    // A pinned bundle may have been split since, and a table follows its function.
    let may_be_gone = |bundle: &String| {
        named.contains(bundle) || Manifest::load(workspace).is_ok_and(|manifest| manifest.bundles.contains(bundle))
    };
    let is_needed = |bundle: &String| (tables.is_empty() || !flags.is_empty()) && !may_be_gone(bundle);
    if let Some(bundle) = bundles.iter().find(|bundle| !workspace.path(bundle).is_file() && is_needed(bundle)) {
        bail!("there is no bundle at {bundle}\nhelp: its path is relative to the workspace; is the app built?");
    }
    Code::load(workspace, &Sources { bundles, page }, &named)
}

/// Whether `id` is this row, or its test file.
pub fn names(id: &str, case: &str) -> bool {
    case.strip_prefix(id.trim_start_matches("./")).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

pub fn check_names(ids: &[String], report: &Report) -> Result<()> {
    if let Some(id) = ids.iter().find(|id| !report.cases.iter().any(|it| names(id, &it.case))) {
        bail!(
            "no table has the row {id}\nhelp: name a test file from the workspace, as tests/pure/<name>.test.mjs:<line>"
        );
    }
    Ok(())
}

/// Shows the first failing row of each function, and the counts.
pub fn print(report: &Report) {
    report.load_error.iter().for_each(|cause| terminal::print_error(&format!("today's code does not load: {cause}")));
    let failures = if report.load_error.is_some() { &[][..] } else { &report.failures };
    let groups: Vec<_> = failures.chunk_by(|a, b| (&a.function, &a.state) == (&b.function, &b.state)).collect();
    for group in groups.iter().take(SHOWN) {
        eprint!("{}", drift::block(&group[0]));
        if group.len() > 1 {
            eprintln!("  likewise: {}", count(group.len() - 1, "more row"));
        }
        let accept = format!("tracepin accept --function={} --reason=…", drift::word(&group[0].function));
        if group[0].verdict == Verdict::Failed {
            eprintln!("  if intended:  {accept}\n");
        } else {
            group[0].location.is_none().then(|| eprintln!("  if it moved:  correct `name` and `file` in its table"));
            eprintln!("  to drop its table:  {accept}\n");
        }
    }
    if groups.len() > SHOWN {
        eprintln!("… and {}, which --json lists.\n", count(groups.len() - SHOWN, "more function"));
    }
    for (rule, hits) in &report.tolerated {
        eprintln!("The tolerance {} let {} pass.", escape(rule), count(*hits as usize, "difference"));
    }
    eprintln!("{} passed, {} failed, {} inconclusive.", report.passed, report.failed, report.inconclusive);
}

//! One page that needs no server and loads nothing. Its script and style are in `runtime-js/report`.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};
use tracepin_format::report::Report;

use crate::Overview;
use crate::cuts;
use crate::overview::{Pictures, Screenshots};

pub fn render(overview: &Overview, screenshots: &Screenshots) -> Result<String> {
    let Overview { report, verification, workspace, .. } = overview;
    let groups = if report.load_error.is_some() { Vec::new() } else { overview.findings() };
    let drift = groups.iter().map(|group| {
        let cases: Vec<_> = group.iter().map(|failure| &failure.case).collect();
        let echoes: Vec<_> = report.echoes(group[0]).map(|echo| &echo.function).collect();
        json!({ "cases": cases, "echoes": echoes })
    });
    let mut pictures = Pictures::default();
    let groups = cuts::groups(&overview.code);
    let data = json!({
        "title": overview.fixtures.manifest.bundles.join(", "),
        "verdict": verification.verdict,
        "headline": overview.headline(),
        "changes": verification.changes().collect::<Vec<_>>(),
        "moves": overview.moves(),
        "untested": verification.untested,
        "vouchedByPage": verification.vouched_by_page,
        "report": Report { cases: Vec::new(), failures: report.failures.clone(), ..verification.report.clone() },
        "totals": overview.totals(),
        "drift": drift.collect::<Vec<_>>(),
        "retired": overview.retired(),
        "code": overview.code,
        "edits": overview.edits,
        "states": overview.states(screenshots, &mut pictures)?,
        "pictures": pictures.data_urls(),
        "groups": groups,
        "sharing": groups.iter().flat_map(|group| &group.sharing).collect::<Vec<_>>(),
        "mutation": overview.mutants.as_ref().map(|mutants| &mutants.report),
        "staleFiles": overview.mutants.as_ref().map_or(&[][..], |mutants| &mutants.stale),
        "commands": { "mutate": workspace.command("mutate", &[]) },
    });
    let script = format!("{}.start();", tracepin_runtime::script("report"));
    // The policy lets this script run and nothing else, whatever a recorded text holds.
    let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let template = tracepin_runtime::source("report/page.template");
    let style = tracepin_runtime::source("report/page.css");
    let page = template.replace("{{hash}}", &hash).replace("{{style}}", style).replace("{{script}}", &script);
    // With no `<`, the data can neither end its element nor open a comment. It goes in last, so it is never searched.
    Ok(page.replacen("{{data}}", &data.to_string().replace('<', "\\u003c"), 1))
}

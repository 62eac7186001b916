//! One page that needs no server and loads nothing. Its script and style are in `runtime-js/report`.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};
use tracepin_format::report::Report;

use crate::Overview;

pub fn render(overview: &Overview) -> Result<String> {
    let report = overview.report;
    let groups = if report.load_error.is_some() { Vec::new() } else { report.groups() };
    let drift = groups.iter().map(|group| {
        let cases: Vec<_> = group.iter().map(|failure| &failure.case).collect();
        json!({ "cases": cases, "echoes": report.echoes(group[0]).map(|echo| &echo.function).collect::<Vec<_>>() })
    });
    let data = json!({
        "title": overview.fixtures.manifest.bundles.join(", "),
        "report": Report { cases: Vec::new(), ..report.clone() },
        "totals": overview.totals(),
        "drift": drift.collect::<Vec<_>>(),
        "retired": overview.retired(),
        "code": overview.code,
        "edits": overview.edits(),
        "states": overview.states()?,
        "sharing": overview.sharing(),
        "mutation": overview.mutants.as_ref().map(|mutants| &mutants.report),
        "staleFiles": overview.mutants.as_ref().map_or(&[][..], |mutants| &mutants.stale),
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

//! JUnit XML: the verdict, and a suite for each test file's subject, for the differences, the pages and the other pins.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use rustc_hash::FxHashMap;
use tracepin_app::subject::test_path;
use tracepin_format::report::{CaseVerdict, Verdict};
use tracepin_format::text::escape;
use tracepin_format::verification::CHANGE;
use tracepin_suite::drift::details;

use crate::Overview;

const VERDICT: &str = "(verdict)";
const DIFFERENCES: &str = "(differences)";
const PAGES: &str = "(pages)";
const OTHERS: &str = "(other pins)";

/// An inconclusive case is an error, or with `lenient` is skipped.
pub fn render(overview: &Overview, lenient: bool) -> Result<String> {
    let Overview { report, fixtures, .. } = overview;
    let failures: FxHashMap<&str, _> = report.failures.iter().map(|failure| (&*failure.case, failure)).collect();
    let tests = fixtures.manifest.tests.iter().zip(&fixtures.fixtures);
    let homes: FxHashMap<&str, _> =
        tests.flat_map(|(test, fixture)| fixture.cases.iter().map(move |case| (&*case.id, (test, case)))).collect();
    let element = |verdict| match verdict {
        Verdict::Passed | Verdict::Reshaped => None,
        Verdict::Failed => Some("failure"),
        Verdict::Inconclusive if !lenient => Some("error"),
        Verdict::Inconclusive | Verdict::Retired => Some("skipped"),
    };
    let counts = |cases: &[&CaseVerdict]| {
        let [failures, errors, skipped] = ["failure", "error", "skipped"]
            .map(|name| cases.iter().filter(|case| element(case.verdict) == Some(name)).count());
        format!(r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#, cases.len())
    };
    let mut suites = BTreeMap::<&str, Vec<&CaseVerdict>>::new();
    for case in &report.cases {
        suites
            .entry(homes.get(&*case.case).map_or(unfiled(&case.case), |(test, _)| &test.subject))
            .or_default()
            .push(case);
    }

    let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    writeln!(out, r#"<testsuites name="tracepin" {}>"#, counts(&report.cases.iter().collect::<Vec<_>>()))?;
    writeln!(out, "  <testsuite name=\"{VERDICT}\" {}>\n    <properties>", counts(&[]))?;
    let verdict = [("verdict", vec![overview.verification.verdict.to_string()])];
    for (name, values) in verdict.into_iter().chain(overview.assumptions()) {
        values
            .iter()
            .try_for_each(|value| writeln!(out, r#"      <property name="{name}" value="{}"/>"#, xml(value)))?;
    }
    out += "    </properties>\n  </testsuite>\n";
    for (suite, cases) in suites {
        writeln!(out, r#"  <testsuite name="{}" {}>"#, xml(suite), counts(&cases))?;
        for CaseVerdict { function, case: id, verdict } in cases {
            let (class, name, file) = match homes.get(id.as_str()) {
                Some((test, case)) => {
                    (&**function, format!("{id}: {}", case.call), format!(r#" file="{}""#, xml(&test_path(&test.file))))
                }
                None if id.starts_with(CHANGE) => (&**function, id.clone(), String::new()),
                None => (unfiled(id), id.clone(), String::new()),
            };
            write!(out, r#"    <testcase classname="{}" name="{}"{file}"#, xml(class), xml(&name))?;
            let Some(element) = element(*verdict) else {
                out += "/>\n";
                continue;
            };
            let failure = failures.get(id.as_str());
            let message = xml(failure.map_or("retired: the function is gone, and its callers pass", |f| &f.message));
            let lines = failure.iter().flat_map(|failure| failure.location.iter().cloned().chain(details(failure)));
            let text = lines.map(|line| xml(&line)).collect::<Vec<_>>().join("\n");
            writeln!(out, ">\n      <{element} message=\"{message}\">{text}</{element}>\n    </testcase>")?;
        }
        out += "  </testsuite>\n";
    }
    Ok(out + "</testsuites>\n")
}

/// The suite of a test that is no recorded call.
fn unfiled(id: &str) -> &'static str {
    match id.split_once(':') {
        Some(("change" | "doubt", _)) => DIFFERENCES,
        Some(("boot" | "state", _)) => PAGES,
        _ => OTHERS,
    }
}

/// XML has no way to hold control characters, U+FFFE or U+FFFF.
fn xml(text: &str) -> String {
    let text = escape(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

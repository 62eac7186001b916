//! The mutation report in the schema of <https://github.com/stryker-mutator/mutation-testing-elements>.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};
use tracepin_app::subject::test_path;
use tracepin_format::catalog::Position;
use tracepin_format::fixture::Fixtures;
use tracepin_format::mutation::{Mutant, MutantVerdict};

use crate::mutants::Mutants;

/// Stryker's defaults for the colour of a score.
const THRESHOLDS: [u8; 2] = [80, 60];

/// A workspace whose suite is probes has no fixtures.
pub fn render(mutants: &Mutants, fixtures: Option<&Fixtures>) -> Result<String> {
    let all = &mutants.report.mutants;
    let file = |(name, source): (&String, &String)| {
        let is_typed = matches!(name.rsplit('.').next(), Some("ts" | "tsx" | "mts" | "cts"));
        let language = if is_typed { "typescript" } else { "javascript" };
        let own: Vec<Value> = all.iter().filter(|mutant| mutant.file == *name).map(mutant).collect();
        (name.clone(), json!({ "language": language, "source": source, "mutants": own }))
    };

    // A viewer fails on a mutant that names a test which is not listed.
    let mut named: BTreeSet<&String> = all.iter().flat_map(|m| m.caught_by.iter().chain(&m.closest)).collect();
    let mut tests = BTreeMap::<String, Vec<Value>>::new();
    for (test, fixture) in fixtures.iter().flat_map(|all| all.manifest.tests.iter().zip(&all.fixtures)) {
        for case in fixture.cases.iter().filter(|case| named.remove(&case.id)) {
            tests.entry(test_path(&test.file)).or_default().push(json!({ "id": case.id, "name": case.call }));
        }
    }
    for id in named {
        tests.entry(mutants.report.suite.clone()).or_default().push(json!({ "id": id, "name": id }));
    }
    let report = json!({
        "schemaVersion": "2",
        "thresholds": { "high": THRESHOLDS[0], "low": THRESHOLDS[1] },
        "framework": { "name": "tracepin", "version": env!("CARGO_PKG_VERSION") },
        "files": Value::from_iter(mutants.sources.iter().map(file)),
        "testFiles": Value::from_iter(tests.into_iter().map(|(file, tests)| (file, json!({ "tests": tests })))),
    });
    Ok(serde_json::to_string(&report)? + "\n")
}

fn mutant(mutant: &Mutant) -> Value {
    let position = |at: Position| json!({ "line": at.line.max(1), "column": at.column + 1 });
    let status = match mutant.verdict {
        MutantVerdict::Caught => "Killed",
        MutantVerdict::Missed => "Survived",
        MutantVerdict::NotRun => "NoCoverage",
        MutantVerdict::Skipped => "CompileError",
        MutantVerdict::Equivalent => "Ignored",
    };
    let mut described = json!({
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "replacement": mutant.replacement,
        "location": { "start": position(mutant.loc.start), "end": position(mutant.loc.end) },
        "status": status,
        "coveredBy": mutant.closest,
        "killedBy": mutant.caught_by.as_slice(),
    });
    if let Some(message) = &mutant.message {
        described["statusReason"] = message.as_str().into();
    }
    described
}

//! Reads what the runtime has stored into the Rust types, which refuse unknown fields, and writes it back.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tracepin_format::boot::{BootChanges, StoredBoot};
use tracepin_format::case::{Expect, Given, ProbeResult};
use tracepin_format::files;
use tracepin_format::fixture::{Accepted, Fixture};
use tracepin_format::probe::Recording;
use tracepin_format::tape::{Deviation, Exchange, Tape, TapeEvent};
use tracepin_tests::Workspace;

#[derive(Default)]
struct Checker {
    count: usize,
}

impl Checker {
    fn read<T: Serialize + DeserializeOwned>(&mut self, json: &str) -> T {
        let typed: T = serde_json::from_str(json).unwrap_or_else(|error| panic!("{error} in {json:.300}"));
        let again = serde_json::to_string(&typed).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&again).unwrap(), serde_json::from_str::<Value>(json).unwrap());
        self.count += 1;
        typed
    }

    fn case(&mut self, given: &RawValue, expect: &RawValue) {
        self.read::<Given>(given.get());
        self.read::<Expect>(expect.get());
    }

    fn tape(&mut self, json: &str) {
        let tape: Tape = self.read(json);
        let questions = tape.reads.0.iter().chain(&tape.facts.0).map(|(question, _)| question);
        for text in tape.steps.iter().filter_map(|step| step.r#do.as_ref()).chain(questions) {
            self.read::<Exchange>(&format!("[{}]", text.to_text().0));
        }
    }

    fn trace(&mut self, text: &str) {
        #[derive(Deserialize)]
        struct Line<'a> {
            #[serde(borrow)]
            events: &'a RawValue,
        }
        for line in text.lines().filter(|line| line.starts_with(r#"{"type":"tape""#)) {
            self.read::<Vec<TapeEvent>>(serde_json::from_str::<Line>(line).unwrap().events.get());
        }
    }

    fn file(&mut self, path: &str, text: &str) {
        if path.ends_with(".boot.json.gz") {
            self.read::<StoredBoot>(text);
        } else if path.ends_with(".cases.jsonl.gz") {
            for line in text.lines().map(|line| serde_json::from_str::<HashMap<&str, &RawValue>>(line).unwrap()) {
                self.case(line["given"], line["expect"]);
            }
        } else if path.contains("/tapes/") && !path.ends_with(".reaches.json.gz") {
            self.tape(text);
        } else if path.contains("/fixtures/cases/") {
            for case in serde_json::from_str::<Fixture>(text).unwrap().cases {
                case.given.zip(case.expect).inspect(|(given, expect)| self.case(given, expect));
            }
        } else if path.ends_with("/accepted.json") {
            for (id, accepted) in serde_json::from_str::<Accepted>(text).unwrap() {
                if id.starts_with("boot:") {
                    self.read::<BootChanges>(accepted.expect.get());
                } else {
                    self.read::<Vec<Deviation>>(accepted.expect.get());
                }
            }
        } else if path.contains("/before/") {
            self.read::<Vec<ProbeResult>>(serde_json::from_str::<Recording>(text).unwrap().results.get());
        } else if path.contains("/traces/") && path.ends_with(".jsonl") {
            self.trace(text);
        }
    }
}

/// Returns how many values it checked.
pub fn check_all(workspace: &Workspace) -> usize {
    let mut checker = Checker::default();
    for path in workspace.files("") {
        let bytes = std::fs::read(workspace.path(&path)).unwrap();
        let text = if path.ends_with(".gz") { files::gunzip(&bytes[..]).unwrap() } else { workspace.read(&path) };
        checker.file(&path, &text);
    }
    checker.count
}

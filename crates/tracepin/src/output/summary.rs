//! Shortens a document until a model can read it. Counts and verdicts are never touched.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

const MOST_BYTES: usize = 32_000;
/// In a longer list of cases, those that passed say nothing that their count does not.
const MOST_CASES: usize = 30;
/// The lengths that are tried for the lists, in turn.
const LENGTHS: [usize; 4] = [50, 20, 10, 5];
/// A command that is missing could be the one that leads to green.
const WHOLE: [&str; 2] = ["next", "ifIntended"];

/// Returns how many entries each list lost, by its JSON Pointer.
pub fn shorten(document: &mut Value) -> BTreeMap<String, usize> {
    let mut omitted = BTreeMap::new();
    if let Some(Value::Array(cases)) = document.get_mut("cases").filter(|cases| cases[MOST_CASES].is_object()) {
        let all = cases.len();
        cases.retain(|case| case["verdict"] != "passed");
        omitted.extend((cases.len() < all).then(|| ("/cases".into(), all - cases.len())));
    }
    for length in LENGTHS {
        if format!("{document:#}").len() <= MOST_BYTES {
            break;
        }
        cut(document, "", length, &mut omitted);
    }
    omitted.retain(|pointer, _| document.pointer(pointer).is_some());
    omitted
}

fn cut(value: &mut Value, pointer: &str, length: usize, omitted: &mut BTreeMap<String, usize>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields.iter_mut().filter(|(key, _)| !WHOLE.contains(&key.as_str())) {
                let key = key.replace('~', "~0").replace('/', "~1");
                cut(field, &format!("{pointer}/{key}"), length, omitted);
            }
        }
        Value::Array(entries) => {
            // Only once, so that an entry keeps its pointer.
            if length == LENGTHS[0] {
                most_telling_first(entries);
            }
            if entries.len() > length {
                *omitted.entry(pointer.into()).or_default() += entries.len() - length;
                entries.truncate(length);
            }
            for (index, entry) in entries.iter_mut().enumerate() {
                cut(entry, &format!("{pointer}/{index}"), length, omitted);
            }
        }
        _ => {}
    }
}

/// What passed goes last, and each function has its turn before any has a second.
fn most_telling_first(entries: &mut Vec<Value>) {
    let mut turns: HashMap<Option<String>, usize> = HashMap::new();
    let rank = |entry: Value| {
        let turn = turns.entry(entry["function"].as_str().map(String::from)).or_default();
        *turn += 1;
        ((entry["verdict"] == "passed", *turn), entry)
    };
    let mut ranked: Vec<_> = entries.drain(..).map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    entries.extend(ranked.into_iter().map(|(_, entry)| entry));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_small_document_stays_whole() {
        let mut document = json!({ "cases": vec![1; 200] });
        assert!(shorten(&mut document).is_empty());
        assert_eq!(document["cases"].as_array().unwrap().len(), 200);
    }

    #[test]
    fn a_large_one_keeps_each_failing_function_and_every_command() {
        let case = |function, verdict| json!({ "function": function, "verdict": verdict, "text": "x".repeat(900) });
        let cases = [vec![case("a", "passed"); 100], vec![case("b", "failed"); 100], vec![case("c", "failed")]];
        let mut document = json!({ "cases": cases.concat(), "next": vec!["tracepin verify"; 60] });
        assert_eq!(shorten(&mut document), BTreeMap::from([("/cases".into(), 181)]));
        assert_eq!([&document["cases"][0]["function"], &document["cases"][1]["function"]], ["b", "c"]);
        assert_eq!(document["next"].as_array().unwrap().len(), 60);
    }
}

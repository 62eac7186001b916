//! Compares the scenes that end two runs of a state, which are data.

use serde_json::Value;
use tracepin_format::report::Difference;
use tracepin_format::scenes::{DERIVED, Scene};

use super::tolerance::{Hits, Tolerance, hit};

const ABSENT: &str = "(absent)";

/// From the nearest to a cause, to the farthest.
pub fn scene_differences(
    recorded: &Scene,
    replayed: &Scene,
    tolerance: &Tolerance,
    hits: &mut Hits,
) -> Vec<Difference> {
    let mut walk = Walk { tolerance, hits, found: Vec::new() };
    let lines = recorded.accessibility.len().max(replayed.accessibility.len());
    for ((name, before), (_, after)) in parts(recorded, lines).into_iter().zip(parts(replayed, lines)) {
        walk.either(name, None, before.as_ref(), after.as_ref());
    }
    walk.found
}

/// Names each field, so that a new one cannot be left uncompared.
fn parts(scene: &Scene, lines: usize) -> [(&'static str, Option<Value>); 5] {
    let Scene { snapshot, inspectors, three, errors, accessibility } = scene.clone();
    // Lists of two lengths would be shown whole, which hides the line that differs.
    let padded = accessibility.into_iter().chain(std::iter::repeat("(no more lines)".into())).take(lines);
    [
        ("errors", (!errors.is_empty()).then(|| errors.into())),
        ("snapshot", snapshot),
        ("inspectors", (!inspectors.is_empty()).then(|| inspectors.into())),
        ("three", three),
        ("accessibility", Some(padded.collect())),
    ]
}

struct Walk<'a> {
    tolerance: &'a Tolerance,
    hits: &'a mut Hits,
    found: Vec<Difference>,
}

impl Walk<'_> {
    fn either(&mut self, path: &str, key: Option<&str>, recorded: Option<&Value>, replayed: Option<&Value>) {
        match (recorded, replayed) {
            (Some(recorded), Some(replayed)) => self.values(path, key, recorded, replayed),
            (None, None) => {}
            _ => self.differ(path, recorded.map_or(ABSENT.into(), print), replayed.map_or(ABSENT.into(), print)),
        }
    }

    fn values(&mut self, path: &str, key: Option<&str>, recorded: &Value, replayed: &Value) {
        // As text, because the order of keys counts.
        if recorded == replayed && print(recorded) == print(replayed) {
            return;
        }
        if recorded == DERIVED {
            return hit(self.hits, DERIVED, 1);
        }
        if let Some(rules) = self.tolerance.rules_for(recorded, replayed, key) {
            return rules.iter().for_each(|rule| hit(self.hits, rule, 1));
        }
        match (recorded, replayed) {
            (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
                for (index, (before, after)) in before.iter().zip(after).enumerate() {
                    self.values(&format!("{path}[{index}]"), None, before, after);
                }
            }
            (Value::Object(before), Value::Object(after)) => {
                let added = after.keys().filter(|name| !before.contains_key(*name));
                for name in before.keys().chain(added) {
                    self.either(&member(path, name), Some(name), before.get(name), after.get(name));
                }
                let order = |of: &serde_json::Map<String, Value>| {
                    let shared = of.keys().filter(|name| before.contains_key(*name) && after.contains_key(*name));
                    shared.cloned().collect::<Vec<_>>().join(", ")
                };
                if order(before) != order(after) {
                    self.differ(&format!("the order of keys in {path}"), order(before), order(after));
                }
            }
            _ => self.differ(path, print(recorded), print(replayed)),
        }
    }

    fn differ(&mut self, path: &str, recorded: String, replayed: String) {
        self.found.push(Difference { r#where: path.to_owned(), recorded, replayed });
    }
}

fn is_name(key: &str) -> bool {
    !key.starts_with(|first: char| first.is_ascii_digit())
        && !key.is_empty()
        && key.chars().all(|character| character.is_alphanumeric() || "_$".contains(character))
}

fn member(path: &str, key: &str) -> String {
    if is_name(key) { format!("{path}.{key}") } else { format!("{path}[{}]", Value::from(key)) }
}

/// As JavaScript is written.
fn print(value: &Value) -> String {
    let field = |(key, value): (&String, &Value)| {
        format!("{}: {}", if is_name(key) { key.clone() } else { Value::from(&**key).to_string() }, print(value))
    };
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(print).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) if fields.is_empty() => "{}".into(),
        Value::Object(fields) => format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn found(recorded: Value, replayed: Value) -> Vec<String> {
        let settings = json!({ "precision": 2, "masks": [{ "key": "id" }, { "pattern": r"(?<=#)\d+" }] });
        let tolerance = Tolerance::new(&serde_json::from_value(settings).unwrap()).unwrap();
        let [recorded, replayed] = [recorded, replayed].map(|it| Scene { snapshot: Some(it), ..Scene::default() });
        let found = scene_differences(&recorded, &replayed, &tolerance, &mut Hits::new());
        found.into_iter().map(|it| format!("{}: {} | {}", it.r#where, it.recorded, it.replayed)).collect()
    }

    #[test]
    fn each_difference_is_placed() {
        let differences = found(json!({ "a": [1, 2], "b c": 1, "d": 1 }), json!({ "b c": 1, "a": [1, 3] }));
        let expected =
            ["snapshot.a[1]: 2 | 3", "snapshot.d: 1 | (absent)", "the order of keys in snapshot: a, b c | b c, a"];
        assert_eq!(differences, expected);
    }

    #[test]
    fn what_is_masked_must_still_be_there() {
        assert_eq!(found(json!([{ "id": 1 }, "#1", 0.501]), json!([{ "id": [] }, "#22", 0.5])), [""; 0]);
        assert_eq!(found(json!([{ "id": 1 }, "#1", 0.51]), json!([{}, "#", 0.5])).len(), 3);
    }
}

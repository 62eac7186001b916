//! The unpinned functions as the manifest has them: listed under each reason, which a thousand of them may share.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// By function id.
type Reasons = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    /// Under their reason.
    Functions(Vec<String>),
    /// Under its function, as version 1 has it.
    Reason(String),
}

pub fn serialize<S: Serializer>(reasons: &Reasons, serializer: S) -> Result<S::Ok, S::Error> {
    let mut functions = BTreeMap::<&str, Vec<&str>>::new();
    reasons.iter().for_each(|(function, reason)| functions.entry(reason).or_default().push(function));
    functions.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reasons, D::Error> {
    let mut reasons = Reasons::new();
    for (key, stored) in BTreeMap::<String, Stored>::deserialize(deserializer)? {
        match stored {
            Stored::Functions(functions) => reasons.extend(functions.into_iter().map(|id| (id, key.clone()))),
            Stored::Reason(reason) => reasons.extend([(key, reason)]),
        }
    }
    Ok(reasons)
}

#[cfg(test)]
mod tests {
    use serde_json::{json, value};

    use super::*;

    #[test]
    fn both_versions_give_the_same_reasons() {
        let grouped = json!({ "it throws": ["c"], "it is a wrapper": ["a", "b"] });
        let reasons = deserialize(json!({ "a": "it is a wrapper", "b": "it is a wrapper", "c": "it throws" })).unwrap();
        assert_eq!(serialize(&reasons, value::Serializer).unwrap(), grouped);
        assert_eq!(deserialize(grouped).unwrap(), reasons);
    }
}

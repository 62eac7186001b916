//! The differences that the user chose to ignore, under `[tolerance]`. A masked field must still be there, and a
//! masked pattern must still match as often, so that one that vanishes is a difference.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use serde_json::Value;
use tracepin_format::config::{self, Mask};
use tracepin_format::layout::CONFIG;

/// How many differences each rule let pass, by the words for the rule.
pub type Hits = BTreeMap<String, u64>;

#[derive(Default)]
pub struct Tolerance {
    precision: Option<u32>,
    keys: Vec<String>,
    patterns: Vec<(String, regress::Regex)>,
}

impl Tolerance {
    pub fn new(settings: &config::Tolerance) -> Result<Self> {
        let mut tolerance = Self { precision: settings.precision, ..Self::default() };
        for mask in &settings.masks {
            match mask {
                Mask::Key { key } => tolerance.keys.push(key.clone()),
                Mask::Pattern { pattern } => {
                    let compiled = regress::Regex::new(pattern).map_err(|error| {
                        anyhow!(
                            "{pattern:?} is no pattern: {error}\nhelp: check the masks under [tolerance] in {CONFIG}"
                        )
                    })?;
                    tolerance.patterns.push((pattern.clone(), compiled));
                }
            }
        }
        Ok(tolerance)
    }

    /// The rules that let two values pass which differ. `key` is the name that they stand under.
    pub fn rules_for(&self, recorded: &Value, replayed: &Value, key: Option<&str>) -> Option<Vec<String>> {
        if let Some(key) = key.filter(|key| self.keys.iter().any(|masked| masked == key)) {
            return Some(vec![format!("key {key}")]);
        }
        if let (Some(recorded), Some(replayed)) = (recorded.as_f64(), replayed.as_f64()) {
            let most = 0.5 / 10f64.powf(self.precision?.into());
            return ((recorded - replayed).abs() <= most).then(|| vec!["precision".into()]);
        }
        self.rules_for_texts(recorded.as_str()?, replayed.as_str()?)
    }

    pub fn rules_for_texts(&self, recorded: &str, replayed: &str) -> Option<Vec<String>> {
        let used: Vec<_> = self.patterns.iter().filter(|(_, pattern)| pattern.find(recorded).is_some()).collect();
        let masked =
            |text: &str| used.iter().fold(text.to_owned(), |text, (_, pattern)| pattern.replace_all(&text, "\0"));
        let is_allowed = !used.is_empty() && masked(recorded) == masked(replayed);
        is_allowed.then(|| used.iter().map(|(source, _)| format!("pattern {source}")).collect())
    }
}

pub fn hit(hits: &mut Hits, rule: &str, times: u64) {
    if times > 0 {
        *hits.entry(rule.into()).or_default() += times;
    }
}

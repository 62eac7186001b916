//! Instruments each script once, and gives each bundle its own range of function numbers.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, bail};
use regex::Regex;
use tracepin_format::layout::CONFIG;
use tracepin_format::{files, trace};
use tracepin_instrument::{Goal, PageOptions, for_page};

use super::{RECORDER_PATH, Rewriter};
use crate::locked;

/// The recorder packs a function's number into 20 bits.
const MOST_FUNCTIONS: u32 = 1 << 20;

static STRICT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:\s|(?://|#!).*\n|/\*(?s:.*?)\*/)*["']use strict["']"#).expect("a valid pattern")
});

#[derive(Default)]
pub struct Cache {
    /// By key and the digest of the text.
    scripts: HashMap<(String, String), Arc<Script>>,
    functions: u32,
}

pub struct Script {
    pub code: String,
    pub record: trace::Script,
}

impl Rewriter {
    /// `locate` tells the script's file, and whether it is a bundle.
    pub(super) fn script(
        &self,
        key: &str,
        text: &str,
        goal: Goal,
        locate: impl FnOnce() -> (Option<String>, bool),
    ) -> Result<Arc<Script>> {
        let id = (key.to_owned(), files::digest(text));
        // Held throughout: other states want this same script, and the next range starts where this one ends.
        let mut cache = locked(&self.scripts);
        if let Some(script) = cache.scripts.get(&id) {
            return Ok(script.clone());
        }
        let (file, is_bundle) = locate();
        let name = file.as_deref().unwrap_or(key);
        let limit = self.limits.bundle_megabytes;
        if is_bundle && text.len() as u64 > limit.saturating_mul(1_000_000) {
            bail!("{name} is larger than {limit} MB\nhelp: raise `bundle_megabytes` under [limits] in {CONFIG}");
        }
        let first_function = is_bundle.then_some(cache.functions);
        let code = match for_page(text, &PageOptions { key, file: name, goal, first_function }) {
            Ok(script) => {
                cache.functions += if is_bundle { script.functions } else { 0 };
                script.code
            }
            Err(error) if is_bundle => bail!("{error}"),
            // The browser reports the same error that it would without tracepin.
            Err(_) => text.to_owned(),
        };
        if cache.functions >= MOST_FUNCTIONS {
            bail!("the bundles have more than {MOST_FUNCTIONS} functions\nhelp: name fewer with --bundle");
        }
        let sha256 = self.store(text, file.as_deref())?;
        let script =
            Arc::new(Script { code, record: trace::Script { key: key.to_owned(), file, sha256, first_function } });
        cache.scripts.insert(id, script.clone());
        Ok(script)
    }

    /// Puts the recorder before a worker's entry script, which keeps its own strictness.
    pub(super) fn with_recorder(&self, original: &str, code: &str) -> String {
        let code = code.strip_prefix("#!").map_or_else(|| code.to_owned(), |rest| format!("//{rest}"));
        let as_script = PageOptions { key: "", file: "", goal: Goal::Script, first_function: None };
        if for_page(original, &as_script).is_err() {
            return format!("import {RECORDER_PATH:?};{code}");
        }
        let directive = if STRICT.is_match(original) { "'use strict'" } else { "" };
        format!("{directive};{}\n{code}", self.worker_recorder())
    }
}

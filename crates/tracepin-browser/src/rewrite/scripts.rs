//! Instruments each script once, and gives each bundle its own range of function numbers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use tracepin_format::config::Limits;
use tracepin_format::{files, trace};
use tracepin_instrument::{Goal, PageOptions, for_page};
use tracepin_process::locked;

use super::limits::Refusal;
use super::originals::{Located, Originals, Unstored};
use super::role::Role;

/// The recorder packs a function's number into 20 bits.
const MOST_FUNCTIONS: u32 = 1 << 20;

/// What the offline runs have in place of a script that was refused.
const REFUSED: &str = "// This script was past a limit, and was not recorded.\n";

pub struct Scripts {
    limits: Limits,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// By key and the digest of the text.
    scripts: HashMap<(String, String), Arc<Script>>,
    functions: u32,
    refused: Vec<Refusal>,
}

pub struct Script {
    pub code: String,
    pub record: trace::Script,
    pub unstored: Option<Arc<Unstored>>,
}

impl Scripts {
    pub fn new(limits: Limits) -> Self {
        Self { limits, cache: Mutex::default() }
    }

    pub fn get(
        &self,
        key: &str,
        text: &str,
        goal: Goal,
        located: Located,
        originals: &Originals,
    ) -> Result<Arc<Script>> {
        let id = (key.to_owned(), files::digest(text));
        // Held throughout: other states want this same script, and the next range starts where this one ends.
        let mut cache = locked(&self.cache);
        if let Some(script) = cache.scripts.get(&id) {
            return Ok(script.clone());
        }
        let Located { file, is_bundle, is_code, encoding } = located;
        let name = file.as_deref().unwrap_or(key);
        if let Some(refusal) = Refusal::of(name, text, &self.limits) {
            cache.refused.push(refusal);
            // With no file, replay takes the stored text too.
            let record = trace::Script {
                key: key.to_owned(),
                file: None,
                sha256: originals.store(REFUSED)?,
                first_function: None,
                encoding: None,
            };
            let script = Arc::new(Script { code: text.to_owned(), record, unstored: None });
            cache.scripts.insert(id, script.clone());
            return Ok(script);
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
        let (sha256, unstored) = originals.store_or_hold(Role::Script, text, is_code)?;
        let record = trace::Script { key: key.to_owned(), file, sha256, first_function, encoding };
        let script = Arc::new(Script { code, record, unstored });
        cache.scripts.insert(id, script.clone());
        Ok(script)
    }

    /// Whether a value is written in code that replay runs as it is. A stand-in would hide nothing, and would not match.
    pub fn is_in_code(&self, value: &str) -> bool {
        locked(&self.cache).scripts.values().any(|script| script.unstored.is_none() && script.code.contains(value))
    }

    pub fn refused(&self) -> Vec<Refusal> {
        locked(&self.cache).refused.clone()
    }

    /// Fails if every bundle was refused.
    pub fn require_a_bundle(&self, paths: &[String]) -> Result<()> {
        let refused = self.refused();
        match paths.iter().map(|path| refused.iter().find(|refusal| refusal.file == *path)).collect::<Option<Vec<_>>>()
        {
            Some(all) if !all.is_empty() => bail!("{}", all[0].message),
            _ => Ok(()),
        }
    }
}

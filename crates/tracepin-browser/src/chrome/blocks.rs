//! Which blocks of a page's scripts have run.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::Result;
use chromiumoxide::cdp::js_protocol::profiler::{CoverageRange, ScriptCoverage};
use url::Url;

use super::Window;

/// A script's path and its length. The inline scripts of a page share its path.
type Key = (String, usize);

#[derive(Debug, Clone, Default)]
pub struct Blocks {
    scripts: BTreeMap<Key, Script>,
    /// By Chrome's id and address. Only the first report of a script tells its length.
    keys: HashMap<(String, String), Key>,
}

#[derive(Debug, Clone, Default)]
struct Script {
    /// For each UTF-16 unit.
    has_run: Vec<bool>,
    /// The name of each function that has one, by its start and end.
    names: BTreeMap<(usize, usize), String>,
}

impl Window {
    /// Call it before the page loads.
    pub async fn count_blocks(&self) -> Result<()> {
        self.start_coverage(true).await
    }

    /// Adds what has run since this was last asked.
    pub async fn take_blocks(&self, blocks: &mut Blocks) -> Result<()> {
        self.take_coverage().await?.into_iter().for_each(|script| blocks.add(script));
        Ok(())
    }
}

impl Blocks {
    /// The first place that only this run has entered, in words. Scripts that only it has loaded do not count.
    pub fn missed_by(&self, other: &Self) -> Option<String> {
        self.scripts.iter().find_map(|(key @ (path, _), script)| {
            let mut units = script.has_run.iter().zip(&other.scripts.get(key)?.has_run);
            let at = units.position(|(here, there)| *here && !there)?;
            let around = script.names.iter().rev().find(|((start, end), _)| (*start..*end).contains(&at));
            Some(around.map_or(path.clone(), |(_, name)| format!("{name} in {path}")))
        })
    }

    fn add(&mut self, ScriptCoverage { script_id, url, functions }: ScriptCoverage) {
        let Some(address) = Url::parse(&url).ok().filter(|address| address.scheme().starts_with("http")) else {
            return;
        };
        // A later range lies inside an earlier one, or after it.
        let ranges = || functions.iter().flat_map(|function| &function.ranges);
        let length = ranges().map(|range| units(range).end).max().unwrap_or_default();
        let key = self.keys.entry((script_id.into(), url)).or_insert((address.path().into(), length));
        let mut has_run = vec![false; length];
        ranges().for_each(|range| has_run[units(range)].fill(range.count > 0));

        let script = self.scripts.entry(key.clone()).or_default();
        script.has_run.resize(key.1, false);
        script.has_run.iter_mut().zip(has_run).for_each(|(ever, now)| *ever |= now);
        for function in functions.into_iter().filter(|function| !function.function_name.is_empty()) {
            let whole = function.ranges.first().map(units).unwrap_or_default();
            script.names.insert((whole.start, whole.end), function.function_name);
        }
    }
}

fn units(range: &CoverageRange) -> Range<usize> {
    range.start_offset as usize..range.end_offset as usize
}

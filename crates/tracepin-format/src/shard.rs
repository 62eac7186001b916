//! Sharing one run between machines: `--shard=i/n`.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::layout::Workspace;
use crate::version::Format;

/// Where shards leave their results, and where a merge looks for them.
pub const SHARDS: &str = ".lab/characterize/reports/shards";
const MOST_SHARDS: usize = 1000;

/// One of `count` shares of a run, counted from 1. It is stored as it is typed: `"2/4"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

/// What a shard's result says of itself, so that it is only ever merged with its siblings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Part {
    #[schemars(with = "String")]
    pub shard: Shard,
    /// A hash of all that the shards of one run must agree on: the code, the fixtures and the selection.
    pub run: String,
}

impl Shard {
    /// A run that is not split.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    pub fn index(self) -> usize {
        self.index
    }

    pub fn count(self) -> usize {
        self.count
    }

    /// Every shard of the same run, this one included.
    pub fn siblings(self) -> impl Iterator<Item = Self> {
        (1..=self.count).map(move |index| Self { index, ..self })
    }

    /// This shard's items, in their order. Each item goes to exactly one shard, the costliest first and
    /// always to the shard with the least work.
    ///
    /// Every machine must pass the same items in the same order with the same costs, so a cost comes from
    /// committed files and never from a clock.
    pub fn select<T>(self, items: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> u64) -> Vec<T> {
        self.select_beside(&[], items, cost)
    }

    /// The same, where each shard has `other_work` already. None goes empty while there are enough items.
    pub fn select_beside<T>(
        self,
        other_work: &[u64],
        items: impl IntoIterator<Item = T>,
        cost: impl Fn(&T) -> u64,
    ) -> Vec<T> {
        let items: Vec<T> = items.into_iter().collect();
        // Items that cost nothing would all go to one shard.
        let mut order: Vec<_> = items.iter().map(|item| Reverse(cost(item).max(1))).zip(0..).collect();
        order.sort_unstable();
        let mut loads = other_work.to_vec();
        loads.resize(self.count, 0);
        let mut empty: BTreeSet<usize> = (0..self.count).collect();
        let mut mine = vec![false; items.len()];
        for (placed, (Reverse(cost), position)) in order.into_iter().enumerate() {
            let is_scarce = items.len() - placed <= empty.len();
            let takers = (0..self.count).filter(|taker| !is_scarce || empty.contains(taker));
            let lightest = takers.min_by_key(|&taker| loads[taker]).expect("there is at least one shard");
            loads[lightest] = loads[lightest].saturating_add(cost);
            empty.remove(&lightest);
            mine[position] = lightest + 1 == self.index;
        }
        items.into_iter().zip(mine).filter_map(|(item, mine)| mine.then_some(item)).collect()
    }

    /// Where `command` leaves this shard's result in the workspace, for `report --merge`.
    pub fn result_file(self, command: &str) -> String {
        format!("{SHARDS}/{command}-{}-of-{}.json", self.index, self.count)
    }
}

/// The results of `command`'s shards, in order; none if it left none. Anything but one whole run is refused.
///
/// They may be in folders of their own under [`SHARDS`], as CI systems like to unpack them.
pub fn read_all<T: DeserializeOwned>(workspace: &Workspace, command: &str, format: Format) -> Result<Vec<T>> {
    #[derive(Deserialize)]
    struct Head {
        part: Part,
    }
    let mut found = Vec::new();
    for path in result_files(workspace, command)? {
        let name = workspace.relative(&path);
        let damaged = || format!("the shard result {name} is damaged\nhelp: run that shard again");
        let text = crate::files::read_text(&path)?;
        format.check(&serde_json::from_str(&text).with_context(damaged)?, &name)?;
        let Head { part } = serde_json::from_str(&text).with_context(damaged)?;
        found.push((part, serde_json::from_str(&text).with_context(damaged)?, name));
    }
    found.sort_by_key(|(part, ..)| part.shard);
    let Some((first, _, first_name)) = found.first() else { return Ok(Vec::new()) };
    let again = format!("help: empty {SHARDS}, and run every shard on one commit, with the same flags");
    for pair in found.windows(2) {
        let ((before, _, before_name), (part, _, name)) = (&pair[0], &pair[1]);
        if part.shard.count != first.shard.count {
            bail!("{first_name} and {name} are of runs with different numbers of shards\n{again}");
        } else if part.run != first.run {
            bail!("{first_name} and {name} are of different code, tests or flags\n{again}");
        } else if part.shard == before.shard {
            bail!("{before_name} and {name} are the same shard\n{again}");
        }
    }
    let missing = first.shard.siblings().filter(|shard| found.iter().all(|(part, ..)| part.shard != *shard));
    let missing: Vec<String> = missing.map(String::from).collect();
    if let Some(example) = missing.first() {
        bail!(
            "`{command}` has no result for shard {}\n\
             help: run `tracepin {command} --shard={example}`, and copy what it leaves in {SHARDS} here",
            missing.join(", ")
        );
    }
    Ok(found.into_iter().map(|(_, result, _)| result).collect())
}

fn result_files(workspace: &Workspace, command: &str) -> Result<Vec<Utf8PathBuf>> {
    let is_result = |name: &str| {
        let shard = || name.strip_prefix(command)?.strip_prefix('-')?.strip_suffix(".json");
        shard().is_some_and(|shard| shard.replace("-of-", "/").parse::<Shard>().is_ok())
    };
    let (mut folders, mut files) = (Vec::from_iter(Some(workspace.path(SHARDS)).filter(|f| f.is_dir())), Vec::new());
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir_utf8().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        for entry in entries.with_context(|| format!("could not read {folder}"))? {
            if entry.file_type()?.is_dir() {
                folders.push(entry.into_path());
            } else if is_result(entry.file_name()) {
                files.push(entry.into_path());
            }
        }
    }
    files.sort();
    Ok(files)
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
        match numbers {
            None => Err("write a shard as i/n: 2/4 is the second of four".into()),
            Some((_, count)) if !(1..=MOST_SHARDS).contains(&count) => {
                Err(format!("a run has from 1 to {MOST_SHARDS} shards"))
            }
            Some((index, count)) if !(1..=count).contains(&index) => {
                Err(format!("shards are counted from 1/{count} to {count}/{count}"))
            }
            Some((index, count)) => Ok(Self { index, count }),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::Shard;

    fn split(count: usize, costs: &[u64]) -> Vec<Vec<u64>> {
        Shard { index: 1, count }.siblings().map(|shard| shard.select(costs.iter().copied(), |cost| *cost)).collect()
    }

    #[test]
    fn shards_are_balanced_by_cost_and_keep_the_order() {
        assert_eq!(split(2, &[1, 9, 2, 3, 4]), [vec![1, 9], vec![2, 3, 4]]);
        assert_eq!(split(2, &[0, 0, 0, 0]), [[0, 0], [0, 0]]);
        assert_eq!(split(3, &[5]), [vec![5], vec![], vec![]]);
    }

    #[test]
    fn a_shard_with_other_work_gets_less_but_never_nothing() {
        let first = |other_work: u64| Shard { index: 1, count: 2 }.select_beside(&[other_work], [4, 3, 2, 1], |it| *it);
        assert_eq!(first(4), [3]);
        assert_eq!(first(100), [1]);
    }

    #[test]
    fn a_shard_is_counted_from_one() {
        assert_eq!("2/4".parse::<Shard>().unwrap().to_string(), "2/4");
        for wrong in ["0/4", "5/4", "1/0", "2", "a/b", "-1/2", "1/1001"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }
}

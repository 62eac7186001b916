//! Runs the line-up of each page load in the workers.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use tracepin_format::files;
use tracepin_format::json::Text;
use tracepin_format::protocol::Job;
use tracepin_format::protocol::lineup::{BootNames, Hints, Lineup, Recorded};
use tracepin_format::states::States;
use tracepin_match::Map;
use tracepin_node::{Pool, Progress, Worker};

use crate::version::{Load, Version};

/// CPU time for both runs of one page load.
const LIMIT: Duration = Duration::from_secs(900);

/// By state, one for each recorded load.
pub type Lineups = BTreeMap<String, Vec<Lineup>>;

pub struct Pair<'a> {
    pub recorded: &'a Version,
    pub today: &'a Version,
    pub states: &'a States,
    /// By state and page load.
    pub boots: BTreeMap<(&'a str, usize), BootNames<'a>>,
}

impl Pair<'_> {
    /// `map` finds the recorded functions and variables in today's code.
    pub fn line_up(&self, map: &Map, hints: &Hints, pool: &mut Pool, progress: Progress) -> Result<Lineups> {
        // A worker knows a program that it has compiled by its path.
        let folder =
            Utf8PathBuf::try_from(tempfile::Builder::new().prefix("lineup-").tempdir_in(pool.folder())?.keep())?;
        let [recorded, today] = self.write_programs(map, &folder)?;
        let hints_file = folder.join("hints.json");
        files::write(&hints_file, serde_json::to_vec(hints)?)?;

        let work = |worker: &mut Worker, load: &Load| {
            let Some(other) = self.today.loads.iter().find(|it| (&it.state, it.number) == (&load.state, load.number))
            else {
                return stopped("today's code gave no recording of it".into());
            };
            let job = Job::Lineup {
                recorded: Recorded { program: &recorded, tape: &load.file, step_ends: &load.step_ends },
                today: Recorded { program: &today, tape: &other.file, step_ends: &other.step_ends },
                hints: &hints_file,
                first_step: self.first_own_step(&load.state),
                boot: self.boots.get(&(&load.state, load.number)),
            };
            worker.ask(&job, LIMIT).unwrap_or_else(|fault| stopped(fault.to_string()))
        };
        let cost = |load: &Load| load.step_ends.last().map_or(0, |end| *end as u64);
        let found = pool.map(&self.recorded.loads, cost, ("line up", progress), work);
        let mut lineups = Lineups::new();
        for (load, lineup) in self.recorded.loads.iter().zip(found) {
            lineups.entry(load.state.clone()).or_default().push(lineup);
        }
        Ok(lineups)
    }

    /// The steps before it are those of an earlier state, which is lined up too.
    fn first_own_step(&self, state: &str) -> usize {
        let chain = self.states.chain(state).unwrap_or_default();
        let is_lined_up =
            |id: &str| [self.recorded, self.today].iter().all(|it| it.loads.iter().any(|load| load.state == id));
        let Some(shared) = chain.iter().rposition(|other| other.id != state && is_lined_up(&other.id)) else {
            return 0;
        };
        1 + chain[..=shared].iter().map(|state| state.steps.len()).sum::<usize>()
    }

    fn write_programs(&self, map: &Map, folder: &Utf8PathBuf) -> Result<[Utf8PathBuf; 2]> {
        let (recorded, today) = (&self.recorded.program, &self.today.program);
        let (functions, variables) = map.recorded_ids(&recorded.catalog, &today.catalog);
        Ok([
            recorded.write_as_recorded(&folder.join("recorded"))?,
            today.write(&folder.join("today"), &functions, &variables, &BTreeMap::new())?,
        ])
    }
}

fn stopped(why: String) -> Lineup {
    Lineup { stopped: Some(Text(why)), ..Lineup::default() }
}

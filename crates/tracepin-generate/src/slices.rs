//! One carving job. Most calls are often chosen from one tape, which several workers then share.

use std::time::Duration;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_format::config::Tolerance;
use tracepin_format::fixture::Tape;
use tracepin_format::protocol::{CarvedCase, Carving, Job, Wanted};
use tracepin_node::Worker;

/// CPU time for one run of one tape.
pub const LIMIT: Duration = Duration::from_secs(900);
/// Carving a case takes as long as running this many calls of a tape.
pub const CALLS_A_CASE: u64 = 500;
/// Each slice runs the whole tape, which only so many cases make up for.
pub const FEWEST_IN_A_SLICE: usize = 800;

/// What a worker made of a slice, or its fault.
pub type Part = Result<(Carving, Vec<CarvedCase>), String>;

#[derive(Clone, Copy)]
pub struct Slice<'a> {
    /// Of its tape.
    pub index: usize,
    pub tape: &'a Tape,
    pub wanted: &'a Wanted,
    pub own: usize,
    pub of: usize,
    pub cost: u64,
}

pub struct Cutter<'a> {
    pub program: &'a Utf8Path,
    pub tolerance: &'a Tolerance,
    /// The fixtures folder that is being made.
    pub fixtures: &'a Utf8Path,
    pub scratch: Utf8PathBuf,
}

impl Cutter<'_> {
    pub fn cut(&self, worker: &mut Worker, slice: &Slice) -> Result<Part> {
        let cases = &self.scratch.join(format!("{}.{}.cases.jsonl", slice.tape.name, slice.own));
        let job = Job::Carve {
            program: self.program,
            tape: &self.fixtures.join(slice.tape.file()),
            boot: &self.boot(slice),
            cases,
            tolerance: self.tolerance,
            wanted: slice.wanted,
            slice: Some((slice.own, slice.of)),
        };
        match worker.ask::<Carving>(&job, LIMIT) {
            Ok(carving) => Ok(Ok((carving, read_cases(cases)?))),
            Err(fault) => Ok(Err(fault.unless_disk_full()?.to_string())),
        }
    }

    /// That of a tape's first slice is the one that is kept.
    pub fn boot(&self, slice: &Slice) -> Utf8PathBuf {
        match slice.own {
            0 => self.fixtures.join(slice.tape.boot_file()),
            own => self.scratch.join(format!("{}.{own}.boot.json.gz", slice.tape.name)),
        }
    }

    /// Cases refer into their boot, and an app may leave another each time.
    pub fn have_one_boot(&self, slices: &[Slice]) -> bool {
        let read = |slice| std::fs::read(self.boot(slice)).ok();
        slices[1..].iter().all(|slice| read(slice) == read(&slices[0]))
    }
}

pub fn joined(parts: Vec<Part>) -> Part {
    let (mut carving, mut cases) = (Carving::default(), Vec::new());
    for part in parts {
        let (own, more) = part?;
        carving.dropped.extend(own.dropped);
        cases.extend(more);
    }
    Ok((carving, cases))
}

fn read_cases(path: &Utf8Path) -> Result<Vec<CarvedCase>> {
    let read = || -> Result<_> {
        let text = std::fs::read_to_string(path)?;
        Ok(text.lines().filter(|line| !line.is_empty()).map(serde_json::from_str).collect::<Result<_, _>>()?)
    };
    read().with_context(|| format!("could not read the carved cases in {path}"))
}

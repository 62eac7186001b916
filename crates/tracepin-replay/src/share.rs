//! `--shard`: which entries one machine runs.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;
use tracepin_app::candidate::Candidate;
use tracepin_format::fixture::Fixtures;
use tracepin_format::shard::Shard;

use crate::suite::{Answers, Entry, Kind};

/// Costs are in functions entered by a case, which is what the fixtures record of its work.
const CASE_COST: u64 = 5;
/// A state replay has fewer hooks, and makes this many calls for one unit.
const CALLS_A_UNIT: u64 = 100;
const STATE_COST: u64 = 500;
/// Each piece of a tape costs another boot, so there are only enough of them to even the shards out.
const PIECES_A_SHARD: u64 = 3;
/// A sealed run in Chrome costs this much to start, this much for each step, and one unit for this many calls.
const SEALED_COST: u64 = 11_000;
const SEALED_STEP_COST: u64 = 500;
const SEALED_CALLS_A_UNIT: u64 = 25;

/// What a sealed run of a state with this many steps costs, in the units of a replay's shares.
pub fn sealed_cost(fixtures: &Fixtures, state: &str, steps: usize) -> u64 {
    let calls: u64 = fixtures.manifest.tapes.iter().filter(|tape| tape.state == state).map(|tape| tape.calls).sum();
    SEALED_COST + SEALED_STEP_COST * steps as u64 + calls / SEALED_CALLS_A_UNIT
}

/// The ids of a shard's entries. There is at least one.
pub fn of<'a>(
    fixtures: &Fixtures,
    entries: &'a [Entry],
    shard: Shard,
    other_work: &[u64],
) -> Result<FxHashSet<&'a str>> {
    if shard.count() > entries.len() {
        bail!("there are not enough tests for {} shards\nhelp: use at most {}", shard.count(), entries.len());
    }
    let mut tapes = Vec::new();
    for tape in &fixtures.manifest.tapes {
        let reaches = fixtures.reaches(tape)?;
        let cost = |entry: &Entry| match entry.kind {
            Kind::State => STATE_COST + tape.calls / CALLS_A_UNIT,
            _ => CASE_COST + reaches.get(&entry.id).map_or(0, Vec::len) as u64,
        };
        let own = entries.iter().filter(|entry| entry.tape.name == tape.name).map(|entry| (entry, cost(entry)));
        let (state, cases): (Vec<_>, Vec<_>) = own.partition(|(entry, _)| matches!(entry.kind, Kind::State));
        tapes.extend([state, cases]);
    }
    let total: u64 = tapes.iter().flatten().map(|(_, cost)| cost).sum();
    let (most_cost, most_entries) = (total / (shard.count() as u64 * PIECES_A_SHARD), entries.len() / shard.count());
    let mut pieces = Vec::new();
    for tape in tapes {
        let mut piece = (Vec::new(), 0);
        for (entry, cost) in tape {
            piece.0.push(entry.id.as_str());
            piece.1 += cost;
            if piece.1 >= most_cost || piece.0.len() >= most_entries {
                pieces.push(std::mem::take(&mut piece));
            }
        }
        pieces.extend((!piece.0.is_empty()).then_some(piece));
    }
    Ok(shard.select_beside(other_work, pieces, |(_, cost)| *cost).into_iter().flat_map(|(ids, _)| ids).collect())
}

/// The functions whose cases can vouch for those that `answers` miss: their callers, and their owners.
pub fn witnesses(
    fixtures: &Fixtures,
    entries: &[Entry],
    candidates: &[Candidate],
    answers: &Answers,
) -> Result<FxHashSet<String>> {
    let missing: FxHashSet<&str> = answers.iter().flatten().flat_map(|a| &a.missing).map(String::as_str).collect();
    let mut witnesses = FxHashSet::default();
    for tape in &fixtures.manifest.tapes {
        let reaches = fixtures.reaches(tape)?;
        for entry in entries.iter().filter(|entry| entry.tape.name == tape.name) {
            let functions = &candidates[entry.recording].recorded.functions;
            let mut reached = reaches.get(&entry.id).into_iter().flatten().filter_map(|&f| functions.get(f as usize));
            if reached.any(|function| missing.contains(function.id.as_str())) {
                witnesses.insert(entry.function().to_owned());
            }
        }
    }
    for candidate in candidates {
        let owners = missing.iter().filter_map(|id| Some(candidate.recorded.owner(candidate.index(id)?)));
        witnesses.extend(owners.map(|owner| candidate.recorded.functions[owner as usize].id.clone()));
    }
    Ok(witnesses)
}

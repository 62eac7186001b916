//! A new recording may replace an earlier one only where today's code behaves as that one says.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::seal::{Check, Outcome};
use tracepin_format::seals::Seals;
use tracepin_format::trace::Trace;
use tracepin_format::verification::{Behavior, Verification};
use tracepin_lineup::{Evidence, judge, states_to_settle};
use tracepin_node::Progress;
use tracepin_replay::suite::Entry;

use crate::versions::Versions;

/// The error of a renewal that has no proof.
#[derive(Debug)]
pub struct Refused(pub Box<Verification>);

impl Refused {
    pub fn unless_same(verification: Verification) -> Result<()> {
        if verification.verdict == Behavior::Same { Ok(()) } else { Err(Self(Box::new(verification)).into()) }
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let drift = if self.0.verdict == Behavior::Changed { "has drifted" } else { "may have drifted" };
        write!(
            out,
            "the code {drift} from the earlier recording, and a new one would hide that\n\
             help: `tracepin verify` shows the drift; fix it or `tracepin accept` it\n\
             help: if all of it is intended, pass --reason=<text>"
        )
    }
}

impl std::error::Error for Refused {}

pub struct Renewal<'a> {
    pub workspace: &'a Workspace,
    pub earlier: &'a Fixtures,
    pub traces: &'a [Trace],
    /// The states whose earlier tapes go.
    pub states: BTreeSet<String>,
    /// Whether any of those tapes is of other code than the traces.
    pub is_of_other_code: bool,
}

impl Renewal<'_> {
    /// Judges by what the capture has kept with the traces, so it needs no browser.
    pub fn prove(&self, progress: Progress) -> Result<()> {
        let Self { workspace, earlier, states, .. } = self;
        let checks = self.checks()?;
        if !self.is_of_other_code && checks.iter().all(|check| !check.was_compared() || check.outcome == Outcome::Same)
        {
            return Ok(());
        }
        let run = tracepin_replay::replay(workspace, earlier, &Default::default(), progress)?;
        let mut open = &states_to_settle(earlier, &run) & states;
        let unseen = if run.report.edited_pages.is_empty() { BTreeSet::new() } else { self.uncompared(&checks) };
        let wanted = &open | &unseen;
        open.retain(|state| checks.iter().any(|check| check.state == *state && check.was_compared()));

        let mut seals = Vec::new();
        for trace in self.traces.iter().filter(|trace| open.contains(&trace.header.state)) {
            seals.extend(Seals::captured(workspace).load(&trace.header.state)?.map(|seal| (trace, seal)));
        }
        let marked: Vec<_> = seals.iter().map(|(trace, seal)| (*trace, seal.marks.as_slice())).collect();
        let versions = Versions::new(workspace, earlier)?;
        let (recorded, today) = (versions.stored(&open)?, versions.traced(workspace, &marked)?);
        let evidence = Evidence { wanted, unseen, obstacle: None, checks, recorded, today };
        let verification = judge(workspace, earlier, &run, &evidence, progress)?.verification;

        // The tests of the other states stay, red or not.
        let entries = Entry::all(earlier).into_iter().filter(|entry| states.contains(&entry.tape.state));
        let tests: BTreeSet<String> = entries.map(|entry| entry.test).collect();
        let report = verification.report.clone().narrow(|_, test| tests.contains(test));
        Refused::unless_same(Verification { report, ..verification }.judged())
    }

    /// Those that compared the captured code with the seals that are pinned now.
    fn checks(&self) -> Result<Vec<Check>> {
        let (captured, pinned) = (Seals::captured(self.workspace), Seals::pinned(self.workspace));
        let mut checks = Vec::new();
        for state in self.traces.iter().map(|trace| &trace.header.state).filter(|state| self.states.contains(*state)) {
            checks.extend(captured.check(state)?.filter(|check| check.seal == pinned.digest(state)));
        }
        Ok(checks)
    }

    /// Edited markup needs the word of one state that loads it.
    fn uncompared(&self, checks: &[Check]) -> BTreeSet<String> {
        let tapes = &self.earlier.manifest.tapes;
        let is_compared = |state: &String| checks.iter().any(|check| check.state == *state && check.was_compared());
        let is_seen = |page: &String| tapes.iter().any(|tape| tape.page == *page && is_compared(&tape.state));
        let unseen = tapes.iter().filter(|tape| self.states.contains(&tape.state) && !is_seen(&tape.page));
        unseen.map(|tape| tape.state.clone()).collect()
    }
}

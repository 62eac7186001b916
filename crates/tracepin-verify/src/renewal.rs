//! What `pin` verifies between its capture and its new tests.

use anyhow::Result;
use tracepin_cases::Cases;
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;
use tracepin_format::seal::{Check, Outcome};
use tracepin_format::seals::Seals;
use tracepin_format::verification::Verification;
use tracepin_generate::Refused;
use tracepin_node::Progress;

use crate::kinds::Options;
use crate::verify::verify_kinds;

/// Refuses unless the pins are the same. Returns whether that covers the cases. As a rule it does not, since
/// generating judges them from the capture, which spares two runs of the browser.
pub fn allow_renewal(workspace: &Workspace, options: &Options, checks: &[Check], progress: Progress) -> Result<bool> {
    if !Manifest::exists(workspace) {
        return Ok(false);
    }
    let mut covers_cases = false;
    for check in checks {
        let has_no_trace = matches!(check.outcome, Outcome::NotReached { .. }) || check.needs_new_answer();
        // Accepted code has no tape to line up with.
        let is_accepted = Seals::pinned(workspace).load(&check.state)?.is_some_and(|seal| seal.accepted.is_some());
        // Their replay may be green, and only a line-up names the function.
        let is_circumstantial = !check.circumstantial.is_empty();
        covers_cases |= has_no_trace || is_accepted || is_circumstantial;
    }
    let options = &Options { browser: checks.iter().any(|check| check.outcome != Outcome::Same), ..options.clone() };
    let found = verify_kinds(workspace, options, |kind| covers_cases || kind != Cases::KIND, progress)?;
    found.into_iter().reduce(Verification::joined).map_or(Ok(()), Refused::unless_same)?;
    Ok(covers_cases)
}

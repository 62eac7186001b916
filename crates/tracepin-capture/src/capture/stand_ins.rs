//! Checks that the app runs on its stand-ins as it does on its secrets. Otherwise the tests would pin another app.
//!
//! What the app computes from a secret differs between any two sets of stand-ins. All else that it shows must be as
//! with the secrets, and it must run all the code that it runs with them.

use anyhow::Result;
use tracepin_browser::network::Code;
use tracepin_browser::scene::Comparison;
use tracepin_browser::secrets::{Secret, Secrets};
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::series::{Difference, Edit, Event, Unsteady};

use super::seal;
use crate::runner::{Chain, Runner};

const LABEL: &str = "[secret]";

pub struct Trial<'a> {
    runner: &'a Runner<'a>,
    chain: &'a Chain<'a>,
    /// A run on the secrets.
    real: Seen,
    /// One label for each secret and all its stand-ins.
    labels: Secrets,
    /// The runs on the stand-ins that did not fit.
    others: Vec<Seen>,
}

/// Why some stand-ins do not fit.
pub enum Misfit {
    /// The app shows something else, which it has not computed from them.
    Shows(Difference),
    /// It leaves out this code. `is_shown` tells whether any scene differs too.
    Skips { place: String, is_shown: bool },
}

impl<'a> Trial<'a> {
    /// `first` has met the secrets. It runs again, since a live run differs from a sealed one for other reasons too.
    pub async fn new(runner: &'a Runner<'a>, chain: &'a Chain<'a>, first: &Seen) -> Result<Self> {
        let mut inputs = first.inputs.clone();
        // The original's own address has no tokens.
        inputs.query = inputs.query.or_else(|| runner.session.entry_of(&chain.0).query().map(String::from));
        let course =
            Course::sealed(chain.id(), &inputs, &runner.original(chain, first.files.clone()), Code::StoredOrToday);
        let run = runner.run(chain, Course { with_blocks: true, ..course }).await?;
        let real = if run.failure.is_none() { run.seen } else { first.clone() };
        Ok(Self { runner, chain, real, labels: Secrets::default(), others: Vec::new() })
    }

    /// `plain` has run on the stand-ins of these secrets.
    pub fn judge(&mut self, plain: &Seen, secrets: &[Secret], unsteady: &[Unsteady]) -> Result<Option<Misfit>> {
        for Secret { value, stand_in, .. } in secrets.iter().filter(|secret| secret.is_searched) {
            stand_in.iter().chain([value]).for_each(|text| self.labels.add(text, LABEL));
        }
        let mut masks = unsteady.to_vec();
        let is_shown = !self.compare(plain, &self.real, &masks)?.is_same();
        for other in &self.others {
            // A place that other stand-ins have got right is no computed value: these have taken another way there.
            let missed = self.compare(other, &self.real, unsteady)?.unsteady();
            let varied = self.compare(plain, other, unsteady)?.unsteady();
            masks.extend(varied.into_iter().filter(|mask| missed.iter().any(|it| it.r#where == mask.r#where)));
        }
        let shows = self.compare(plain, &self.real, &masks)?.differences().into_iter().next().map(Misfit::Shows);
        let skips = self.real.blocks.missed_by(&plain.blocks).map(|place| Misfit::Skips { place, is_shown });
        self.others.push(plain.clone());
        Ok(shows.or(skips))
    }

    fn compare(&self, one: &Seen, other: &Seen, masks: &[Unsteady]) -> Result<Comparison> {
        let [one, other] = [one, other].map(|seen| labelled(seen, &self.labels));
        seal::compare(self.runner, self.chain, [&one, &other], masks)
    }
}

fn labelled(seen: &Seen, labels: &Secrets) -> Seen {
    let mut seen = seen.clone();
    for step in &mut seen.steps {
        let edits = step.changes.iter_mut().flat_map(|change| change.values_mut()).flatten();
        let lines = edits.flat_map(|Edit(_, _, added)| added);
        lines.chain(step.events.iter_mut().map(|Event(_, text)| text)).for_each(|text| *text = labels.hide(text));
    }
    seen.ending.iter_mut().for_each(|ending| ending.snapshot = labels.hide_in(ending.snapshot.take()));
    seen
}

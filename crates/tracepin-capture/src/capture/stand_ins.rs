//! Checks that the app runs on its stand-ins as it does on its secrets. Otherwise the tests would pin another app.
//!
//! What the app computes from a secret differs between any two stand-ins. What all stand-ins agree on, the secrets
//! must agree on too.

use anyhow::{Result, bail};
use tracepin_browser::network::Code;
use tracepin_browser::scene::Comparison;
use tracepin_browser::secrets::{Secret, Secrets};
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::series::{Edit, Event, Unsteady};

use super::{findings, seal};
use crate::runner::{Chain, Runner};

/// Two stand-ins may agree by chance, as on the colour that a name's first letter picks.
const MOST_ROUNDS: u32 = 4;
const LABEL: &str = "[secret]";

pub struct Trial<'a> {
    pub runner: &'a Runner<'a>,
    pub chain: &'a Chain<'a>,
    /// The run that met the secrets.
    pub real: &'a Seen,
    pub secrets: &'a [Secret],
    pub unsteady: &'a [Unsteady],
}

impl Trial<'_> {
    /// `plain` is a run on the stand-ins that are to be stored.
    pub async fn check(&self, plain: &Seen) -> Result<()> {
        let mut masks = self.unsteady.to_vec();
        if self.compare(plain, self.real, &[], &masks)?.is_same() {
            return Ok(());
        }
        // A live run differs from a sealed one for other reasons too.
        let sealed = self.run(self.real.clone()).await?;
        let real = sealed.as_ref().unwrap_or(self.real);
        for round in 1.. {
            let Some(difference) = self.compare(plain, real, &[], &masks)?.differences().into_iter().next() else {
                break;
            };
            if round > MOST_ROUNDS {
                bail!(findings::differs_on_stand_ins(&difference, self.secrets));
            }
            let mut other = self.real.clone();
            let drawn =
                self.runner.swap(self.chain, &mut other.inputs, &mut other.files).otherwise(self.secrets, round)?;
            if let Some(other) = self.run(other).await? {
                masks.extend(self.compare(plain, &other, &drawn.secrets, &masks)?.unsteady());
            }
        }
        Ok(())
    }

    /// Sealed, with what another run has got. None if it stops.
    async fn run(&self, Seen { mut inputs, files, .. }: Seen) -> Result<Option<Seen>> {
        // The original's own address has no tokens.
        inputs.query = inputs.query.or_else(|| self.runner.session.entry_of(&self.chain.0).query().map(String::from));
        let original = self.runner.original(self.chain, files);
        let course = Course::sealed(self.chain.id(), &inputs, &original, Code::StoredOrToday);
        let run = self.runner.run(self.chain, Course { is_impatient: true, ..course }).await?;
        Ok(run.failure.is_none().then_some(run.seen))
    }

    /// With one label for each secret and its stand-ins, which spares most states a further run.
    fn compare(&self, plain: &Seen, other: &Seen, drawn: &[Secret], masks: &[Unsteady]) -> Result<Comparison> {
        let mut labels = Secrets::default();
        for Secret { value, stand_in, .. } in self.secrets.iter().chain(drawn).filter(|secret| secret.is_searched) {
            stand_in.iter().chain([value]).for_each(|text| labels.add(text, LABEL));
        }
        let [plain, other] = [plain, other].map(|seen| labelled(seen, &labels));
        seal::compare(self.runner, self.chain, [&plain, &other], masks)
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

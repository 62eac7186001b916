//! Runs both versions under one circumstance, and tells where they differ.

use anyhow::Result;
use tracepin_browser::Patience;
use tracepin_browser::scene::{IN_PASSING, noun};
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::series::{Difference, EventKind};

use super::{Versions, events_of, lines_of};
use crate::runner::Run;

const UNCAUGHT: &str = "uncaught";
/// Words of the engine's errors, which an app may catch and show.
const SLIPS: [&str; 5] =
    ["Cannot read propert", "Cannot destructure", "Cannot convert", "is not a function", "is not iterable"];

impl Versions<'_> {
    /// A step may fail on the original too. Then those that both got through are compared.
    pub async fn differences(&self, change: &impl Fn(&mut Course)) -> Result<Vec<Difference>> {
        let (original, today) = tokio::try_join!(self.original(change), self.run_today(change))?;
        self.compare(&original, &today, change, |_| true).await
    }

    /// For input that the app may not be made for. It counts for as long as the original copes.
    pub async fn differences_while_sound(&self, change: &impl Fn(&mut Course)) -> Result<Vec<Difference>> {
        Ok(self.while_sound(change).await?.1)
    }

    /// The same with the original's run.
    pub async fn while_sound(&self, change: &impl Fn(&mut Course)) -> Result<(Run, Vec<Difference>)> {
        let (original, today) = tokio::try_join!(self.original(change), self.run_today(change))?;
        let found = self.compare_while_sound(&original, &today, change).await?;
        Ok((original, found))
    }

    pub async fn compare_while_sound(
        &self,
        original: &Run,
        today: &Run,
        change: &impl Fn(&mut Course),
    ) -> Result<Vec<Difference>> {
        let is_sound =
            |it: &Difference| self.is_sound_at(&original.seen, it.step, it.r#where == noun(EventKind::Request));
        self.compare(original, today, change, |it| is_lasting(it) && is_sound(it)).await
    }

    /// The given runs are quick, and may be kept. A difference between them that `counts` and is not yet known is
    /// settled by new ones, key by key.
    pub async fn compare(
        &self,
        original: &Run,
        today: &Run,
        change: &impl Fn(&mut Course),
        counts: impl Fn(&Difference) -> bool,
    ) -> Result<Vec<Difference>> {
        let (id, unsteady) = (self.state.chain.id(), &self.state.seal.unsteady);
        let is_news = |it: &Difference| counts(it) && self.known.iter().all(|known| known.r#where != it.r#where);
        let quick = self.runner.judge.compare(id, original.seen.side(), today.seen.side(), unsteady)?;
        let is_same = !quick.differences().iter().any(is_news);
        let stop_of = |run: &Run| run.failure.as_ref().map_or(usize::MAX, |stop| stop.step);
        if is_same && stop_of(original) == stop_of(today) {
            return Ok(Vec::new());
        }
        let typed = |course: &mut Course| {
            change(course);
            course.pastes = false;
        };
        let patient = |course: &mut Course| {
            typed(course);
            course.patience = if stop_of(today) < stop_of(original) { Patience::Short } else { Patience::Hasty };
        };
        let (original, second, today) =
            tokio::try_join!(self.run_original(&typed), self.run_original(&typed), self.run_today(&patient))?;
        let mut found =
            self.state.compare_steady(self.runner, [&original.seen, &second.seen], &today.seen)?.differences();
        found.retain(is_news);
        let own_stop = today.failure.filter(|stop| stop.step < stop_of(&original));
        found.extend(own_stop.map(|stop| stop.as_difference(id, "the step", "it is done")).filter(counts));
        Ok(found)
    }

    /// The first step that fails, or in which the original is no longer sound.
    pub fn end_of_coping(&self, original: &Run) -> Option<usize> {
        let unsound = (0..original.seen.steps.len()).find(|&step| !self.is_sound_at(&original.seen, step, false));
        unsound.or(original.failure.as_ref().map(|stop| stop.step))
    }

    /// Whether the original has neither thrown by then, nor made a request that nothing answers.
    /// The `last` step's own requests are as they would be with answers.
    fn is_sound_at(&self, original: &Seen, last: usize, is_about_request: bool) -> bool {
        let usual = Vec::from_iter(self.today.steps.iter().flat_map(|step| events_of(step, EventKind::Error)));
        let is_new = |error: &str| error.starts_with(UNCAUGHT) && !usual.contains(&error);
        let is_missing = |request: &str| original.missing.iter().any(|it| it == request);
        original.steps.iter().take(last + 1).enumerate().all(|(number, step)| {
            let is_of_request = number == last && is_about_request;
            !events_of(step, EventKind::Error).any(is_new)
                && !lines_of(step).any(|line| SLIPS.iter().any(|slip| line.contains(slip)))
                && (is_of_request || !events_of(step, EventKind::Request).any(is_missing))
        })
    }
}

/// No state has shown how soon the app reacts to a mishap, or what it logs of it.
pub fn is_lasting(difference: &Difference) -> bool {
    let is_logged = difference.r#where == noun(EventKind::Error) && !difference.replayed.starts_with(UNCAUGHT);
    !is_logged && !difference.r#where.starts_with(IN_PASSING)
}

/// `circumstance` ends the place of each.
pub fn under(circumstance: &str, mut found: Vec<Difference>) -> Vec<Difference> {
    found.iter_mut().for_each(|difference| difference.r#where += &format!(", {circumstance}"));
    found
}

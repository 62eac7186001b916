//! Recording, verifying and accepting for the kinds of pin that store a whole result and compare it with a new one.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use tracepin_format::report::{CaseVerdict, Failure, Hits, Report, Verdict, add_hits};

use crate::pins::{Accepted, Checked};

/// Some goldens of one kind, each with a name.
pub trait Goldens {
    type Golden;
    /// One difference, in the form that the kind's own command prints as JSON.
    type Drift: Serialize;

    fn stored(&self) -> Result<BTreeMap<String, Self::Golden>>;

    /// Runs today's code once.
    fn take(&self) -> Result<Vec<Taken<Self::Golden>>>;

    fn compare(&self, recorded: &Self::Golden, today: &Self::Golden) -> Result<(Vec<Self::Drift>, Hits)>;

    /// Replaces a golden, or with none removes it.
    fn store(&self, name: &str, golden: Option<&Self::Golden>) -> Result<()>;

    /// The difference where one side is lacking.
    fn lacking(&self, why: &str) -> Self::Drift;

    /// The id of a golden's case, unique in the workspace.
    fn case(&self, name: &str) -> String;

    /// How a golden with this drift is reported. Its case and its verdict are filled in.
    fn explain(&self, name: &str, drift: &[Self::Drift]) -> Failure;
}

/// What one run gave for one golden, or why it gave nothing.
pub struct Taken<G> {
    pub name: String,
    pub result: Result<G, String>,
}

/// How one golden compares: with what is stored, or with its own first run.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Compared<D> {
    pub name: String,
    /// None is a match.
    pub drift: Vec<D>,
    pub masked: Hits,
}

/// Today's results, beside what is stored.
pub struct Run<K: Goldens> {
    pub goldens: K,
    pub taken: Vec<Taken<K::Golden>>,
    pub compared: Vec<Compared<K::Drift>>,
    pub report: Report,
}

/// What [`record`] came to.
pub enum Recorded<K: Goldens> {
    /// Stored. The drift of the run is what it replaced.
    Stored(Run<K>),
    /// Two runs differ in these ways, so nothing was written.
    Unstable(Run<K>),
}

pub const GONE: &str = "it is gone";
const NEW: &str = "it has no recording";

pub fn verify<K: Goldens>(goldens: K) -> Result<Run<K>> {
    let stored = goldens.stored()?;
    let taken = goldens.take()?;
    let compared = compare_all(&goldens, stored.iter().collect(), &taken)?;
    Ok(Run::new(goldens, taken, compared))
}

/// Runs everything twice, and writes nothing unless all of it is the same both times.
pub fn record<K: Goldens>(goldens: K) -> Result<Recorded<K>> {
    let stored = goldens.stored()?;
    let taken = goldens.take()?;
    for Taken { name, result } in &taken {
        if let Err(why) = result {
            anyhow::bail!("{name}: {why}\nnote: nothing was recorded");
        }
    }
    let mut moved = compare_all(&goldens, results(&taken), &goldens.take()?)?;
    moved.retain(|compared| !compared.drift.is_empty());
    if !moved.is_empty() {
        return Ok(Recorded::Unstable(Run::new(goldens, taken, moved)));
    }
    // A golden that is new replaces nothing, so it is compared with itself.
    let mut earlier = results(&taken);
    earlier.extend(&stored);
    let compared = compare_all(&goldens, earlier, &taken)?;
    let today = results(&taken);
    for Compared { name, .. } in &compared {
        goldens.store(name, today.get(name).copied())?;
    }
    Ok(Recorded::Stored(Run::new(goldens, taken, compared)))
}

fn results<G>(taken: &[Taken<G>]) -> BTreeMap<&String, &G> {
    taken.iter().filter_map(|taken| Some((&taken.name, taken.result.as_ref().ok()?))).collect()
}

fn compare_all<K: Goldens>(
    goldens: &K,
    mut expected: BTreeMap<&String, &K::Golden>,
    taken: &[Taken<K::Golden>],
) -> Result<Vec<Compared<K::Drift>>> {
    let lacking = |why: &str| (vec![goldens.lacking(why)], Hits::new());
    let mut compared = Vec::new();
    for Taken { name, result } in taken {
        let (drift, masked) = match (expected.remove(name), result) {
            (_, Err(why)) => lacking(why),
            (None, Ok(_)) => lacking(NEW),
            (Some(recorded), Ok(today)) => goldens.compare(recorded, today)?,
        };
        compared.push(Compared { name: name.clone(), drift, masked });
    }
    for name in expected.into_keys() {
        let (drift, masked) = lacking(GONE);
        compared.push(Compared { name: name.clone(), drift, masked });
    }
    Ok(compared)
}

impl<K: Goldens> Run<K> {
    fn new(goldens: K, taken: Vec<Taken<K::Golden>>, compared: Vec<Compared<K::Drift>>) -> Self {
        let mut report = Report::default();
        for Compared { name, drift, masked } in &compared {
            let case = goldens.case(name);
            let verdict = if drift.is_empty() { Verdict::Passed } else { Verdict::Failed };
            if verdict == Verdict::Failed {
                report.failures.push(Failure { case: case.clone(), verdict, ..goldens.explain(name, drift) });
            }
            report.cases.push(CaseVerdict { function: name.clone(), case, verdict });
            add_hits(&mut report.tolerated, masked);
        }
        Self { goldens, taken, compared, report: report.counted() }
    }

    /// Stores those of the chosen goldens that a second run gives alike.
    fn accept(&self, chosen: &[&Failure], outcome: &mut Accepted) -> Result<()> {
        let name_of = |failure: &Failure| {
            self.compared.iter().map(|compared| &compared.name).find(|name| self.goldens.case(name) == failure.case)
        };
        let own: Vec<_> = chosen.iter().filter_map(|&failure| Some((name_of(failure)?, failure))).collect();
        if own.is_empty() {
            return Ok(());
        }
        let today = results(&self.taken);
        let again = compare_all(&self.goldens, today.clone(), &self.goldens.take()?)?;
        for (name, failure) in own {
            if again.iter().any(|compared| compared.name == *name && !compared.drift.is_empty()) {
                let mut refused = failure.clone();
                refused.advice.help.push("it gives no steady result; mend the code, or add a mask".into());
                outcome.refused.push(refused);
            } else {
                self.goldens.store(name, today.get(name).copied())?;
                outcome.accepted.push(failure.clone());
            }
        }
        Ok(())
    }
}

/// All the runs of one kind.
pub struct Runs<K: Goldens> {
    runs: Vec<Run<K>>,
    report: Report,
}

impl<K: Goldens> Runs<K> {
    /// `unrun` is about the goldens that nothing says how to run.
    pub fn new(runs: Vec<Run<K>>, unrun: Report) -> Self {
        let report = runs.iter().fold(unrun, |all, run| all.joined(run.report.clone()));
        Self { runs, report }
    }
}

impl<K: Goldens> Checked for Runs<K> {
    fn report(&self) -> &Report {
        &self.report
    }

    fn accept(&self, chosen: &[&Failure], _reason: &str) -> Result<Accepted> {
        let mut outcome = Accepted::default();
        for run in &self.runs {
            run.accept(chosen, &mut outcome)?;
        }
        let unrun = chosen.iter().filter(|failure| failure.verdict != Verdict::Failed);
        outcome.refused.extend(unrun.map(|&failure| failure.clone()));
        Ok(outcome)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Goldens that are numbers. Each run takes the next list of `runs`.
    struct Numbers {
        stored: RefCell<BTreeMap<String, u32>>,
        runs: RefCell<Vec<Vec<(&'static str, u32)>>>,
    }

    fn numbers(stored: &[(&str, u32)], runs: &[&[(&'static str, u32)]]) -> Numbers {
        let stored = stored.iter().map(|&(name, number)| (name.to_owned(), number));
        Numbers {
            stored: RefCell::new(stored.collect()),
            runs: RefCell::new(runs.iter().map(|run| run.to_vec()).collect()),
        }
    }

    impl Goldens for Numbers {
        type Golden = u32;
        type Drift = String;

        fn stored(&self) -> Result<BTreeMap<String, u32>> {
            Ok(self.stored.borrow().clone())
        }

        fn take(&self) -> Result<Vec<Taken<u32>>> {
            let run = self.runs.borrow_mut().remove(0);
            Ok(run.into_iter().map(|(name, number)| Taken { name: name.into(), result: Ok(number) }).collect())
        }

        fn compare(&self, recorded: &u32, today: &u32) -> Result<(Vec<String>, Hits)> {
            Ok((Vec::from_iter((recorded != today).then(|| format!("{recorded} to {today}"))), Hits::new()))
        }

        fn store(&self, name: &str, golden: Option<&u32>) -> Result<()> {
            match golden {
                Some(number) => self.stored.borrow_mut().insert(name.into(), *number),
                None => self.stored.borrow_mut().remove(name),
            };
            Ok(())
        }

        fn lacking(&self, why: &str) -> String {
            why.into()
        }

        fn case(&self, name: &str) -> String {
            format!("number:{name}")
        }

        fn explain(&self, name: &str, drift: &[String]) -> Failure {
            Failure { function: name.into(), message: drift.concat(), ..Failure::default() }
        }
    }

    fn messages(run: &Run<Numbers>) -> Vec<String> {
        run.report.failures.iter().map(|failure| format!("{}: {}", failure.case, failure.message)).collect()
    }

    #[test]
    fn a_golden_that_is_new_changed_or_gone_fails() {
        let run = verify(numbers(&[("a", 1), ("b", 2), ("c", 3)], &[&[("a", 1), ("b", 5), ("d", 4)]])).unwrap();
        assert_eq!(messages(&run), ["number:b: 2 to 5", "number:d: it has no recording", "number:c: it is gone"]);
        assert_eq!(run.report.passed, 1);
    }

    #[test]
    fn one_unstable_golden_keeps_all_from_being_stored() {
        let recorded = record(numbers(&[], &[&[("a", 1), ("b", 2)], &[("a", 1), ("b", 3)]])).unwrap();
        let Recorded::Unstable(run) = recorded else { panic!("it was stored") };
        assert_eq!(messages(&run), ["number:b: 2 to 3"]);
        assert!(run.goldens.stored.borrow().is_empty());
    }

    #[test]
    fn accepting_stores_only_what_is_chosen_and_steady() {
        let runs: [&[_]; 2] = [&[("a", 4), ("b", 5), ("c", 6)], &[("a", 4), ("b", 7), ("c", 6)]];
        let run = verify(numbers(&[("a", 1), ("b", 2), ("c", 3)], &runs)).unwrap();
        let runs = Runs::new(vec![run], Report::default());
        let outcome = runs.accept(&runs.of_functions(&["a".into(), "b".into()]), "why").unwrap();
        assert_eq!((&*outcome.accepted[0].case, &*outcome.refused[0].case), ("number:a", "number:b"));
        assert_eq!(Vec::from_iter(runs.runs[0].goldens.stored.take().into_values()), [4, 2, 3]);
    }
}

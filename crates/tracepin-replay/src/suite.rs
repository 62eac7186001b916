//! All that gets a verdict: the cases, and each tape's boot and state replay.

use anyhow::{Result, bail};
use tracepin_app::candidate::Candidate;
use tracepin_format::fixture::{Case, Fixtures, Tape};
use tracepin_format::protocol::Answer;

#[derive(Debug, Clone, Copy)]
pub enum Kind<'a> {
    Boot,
    State,
    Case(&'a Case),
}

#[derive(Debug, Clone)]
pub struct Entry<'a> {
    /// Unique in the suite.
    pub id: String,
    /// The id that users see. The boots of one page share it.
    pub test: String,
    pub kind: Kind<'a>,
    pub tape: &'a Tape,
    /// Its place among the manifest's recordings.
    pub recording: usize,
}

/// One for each entry; none for an entry that did not run.
pub type Answers = Vec<Option<Answer>>;

impl<'a> Entry<'a> {
    pub fn all(fixtures: &'a Fixtures) -> Vec<Self> {
        let manifest = &fixtures.manifest;
        let entry = |id: String, kind, tape: &'a Tape| {
            let recording = manifest.recordings.iter().position(|recording| recording.name == tape.recording)?;
            let test = if matches!(kind, Kind::Boot) { tape.boot_test() } else { id.clone() };
            Some(Self { id, test, kind, tape, recording })
        };
        let cases = fixtures.cases().map(|case| {
            entry(case.id.clone(), Kind::Case(case), manifest.tapes.iter().find(|tape| tape.name == case.tape)?)
        });
        let boots = manifest.tapes.iter().map(|tape| entry(tape.boot_id(), Kind::Boot, tape));
        let states = manifest.tapes.iter().map(|tape| entry(tape.state_test()?, Kind::State, tape));
        cases.chain(boots).chain(states).flatten().collect()
    }

    pub fn case(&self) -> Option<&'a Case> {
        if let Kind::Case(case) = self.kind { Some(case) } else { None }
    }

    /// Whether it is a case of a function that differs today.
    pub fn is_edited(&self, candidate: &Candidate) -> bool {
        self.case().and_then(|case| candidate.index(&case.function)).is_some_and(|index| candidate.is_edited(index))
    }

    /// For a boot or a state replay, its test's id.
    pub fn function(&self) -> &str {
        self.case().map_or(&self.test, |case| &case.function)
    }
}

/// Which entries to report on. By default, all.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Part of a function's id, in which `*` stands for any text.
    pub filter: Option<String>,
    pub cases: Vec<String>,
}

impl Selection {
    pub fn includes(&self, function: &str, case: &str) -> bool {
        let matches = |filter: &String| {
            filter.split('*').try_fold(function, |rest, part| Some(rest.split_once(part)?.1)).is_some()
        };
        self.filter.as_ref().is_none_or(matches) && (self.cases.is_empty() || self.cases.iter().any(|id| id == case))
    }

    /// Refuses a selection that names what is not among these `(function, case)` pairs.
    pub fn check<'a>(&self, mut all: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Result<()> {
        if let Some(unknown) = self.cases.iter().find(|id| !all.clone().any(|(_, case)| case == *id)) {
            bail!("there is no case {unknown}\nhelp: `tracepin show --function=<id>` lists a function's cases");
        }
        if let Some(filter) =
            self.filter.as_ref().filter(|_| !all.any(|(function, case)| self.includes(function, case)))
        {
            bail!("no case matches --filter={filter}\nhelp: it is part of a function's id; `tracepin show` lists them");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_is_part_of_an_id() {
        let includes =
            |filter: &str| Selection { filter: Some(filter.into()), cases: vec![] }.includes("Body.setMass", "1");
        assert!(includes("setM") && includes("Body.*Mass") && includes("*"));
        assert!(!includes("Mass*Body"));
    }
}

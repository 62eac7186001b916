//! One test of one state, and where its files are.

use std::fmt;

use anyhow::{Result, bail};
use tracepin_format::layout::{REPORTS, Workspace};
use tracepin_format::report::{Difference, Failure, Verdict};
use tracepin_format::scenes::{BASELINES, SCENES};
use tracepin_format::states::States;
use tracepin_format::trace::file_stem;
use tracepin_suite::harness::quote;
use tracepin_suite::scaffold::Fingerprints;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Scene,
    Smoke,
}

/// Its id is `scene:<state>` or `smoke:<state>`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Case {
    pub kind: Kind,
    pub state: String,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Scene, Self::Smoke];

    pub fn name(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Smoke => "smoke",
        }
    }

    /// The word for what its tests expect.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Smoke => "baseline",
        }
    }

    fn flag(self) -> &'static str {
        match self {
            Self::Scene => "--scene-only",
            Self::Smoke => "--baseline",
        }
    }
}

impl Case {
    /// None if the id is of another kind of case.
    pub fn parse(id: &str) -> Option<Self> {
        let (name, state) = id.split_once(':')?;
        Some(Self { kind: Kind::ALL.into_iter().find(|kind| kind.name() == name)?, state: state.into() })
    }

    /// The cases with these ids, whether or not they have an expectation.
    pub fn named(workspace: &Workspace, ids: &[String]) -> Result<Vec<Self>> {
        let (states, mut cases) = (States::load(workspace)?, Vec::new());
        for id in ids {
            let Some(case) = Self::parse(id) else {
                bail!("there is no case {id}\nhelp: name one as scene:<state> or smoke:<state>");
            };
            states.get(&case.state)?;
            cases.extend((!cases.contains(&case)).then_some(case));
        }
        Ok(cases)
    }

    /// These kinds of case for these states, or for every state if none is named.
    pub fn of(workspace: &Workspace, kinds: &[Kind], ids: &[String]) -> Result<Vec<Self>> {
        let states = States::load(workspace)?;
        ids.iter().try_for_each(|id| states.get(id).map(drop))?;
        let wanted = states.states.iter().filter(|state| ids.is_empty() || ids.contains(&state.id));
        Ok(wanted.flat_map(|state| kinds.iter().map(|&kind| Self { kind, state: state.id.clone() })).collect())
    }

    /// The cases that have an expectation or a test file.
    pub fn pinned(workspace: &Workspace, ids: &[String]) -> Result<Vec<Self>> {
        let mut cases = Self::of(workspace, &Kind::ALL, ids)?;
        let listed = crate::stubs::listed(workspace, &Fingerprints::load(workspace)?);
        let is_listed = |case: &Self| listed.iter().any(|(_, text)| case.is_tested_by(text));
        cases.retain(|case| case.is_taken(workspace) || workspace.path(case.test_file()).exists() || is_listed(case));
        Ok(cases)
    }

    pub fn is_taken(&self, workspace: &Workspace) -> bool {
        workspace.path(self.expectation()).exists()
    }

    /// Whether the text of a test file declares it.
    pub(crate) fn is_tested_by(&self, text: &str) -> bool {
        text.contains(&format!("case: {}", quote(&self.to_string())))
    }

    pub(crate) fn expectation(&self) -> String {
        match self.kind {
            Kind::Scene => format!("{SCENES}/{}.json", file_stem(&self.state)),
            Kind::Smoke => format!("{BASELINES}/{}.png", file_stem(&self.state)),
        }
    }

    pub(crate) fn test_file(&self) -> String {
        format!("tests/{}/{}.test.mjs", self.kind.name(), file_stem(&self.state))
    }

    /// Where a failed run leaves what it saw, under a name that ends like this.
    pub(crate) fn evidence(&self, ending: &str) -> String {
        format!("{REPORTS}/{}/{}{ending}", self.kind.name(), file_stem(&self.state))
    }

    pub(crate) fn lacks_expectation(&self) -> String {
        let (noun, file, flag) = (self.kind.noun(), self.expectation(), self.kind.flag());
        format!("there is no {noun} at {file}; take it from the unchanged code with `tracepin capture {flag}`")
    }

    pub(crate) fn failure(&self, verdict: Verdict, message: String, difference: Option<Difference>) -> Failure {
        Failure {
            function: self.to_string(),
            case: self.to_string(),
            verdict,
            message,
            state: self.state.clone(),
            difference,
            ..Failure::default()
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.kind.name(), self.state)
    }
}

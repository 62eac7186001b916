//! What the names that today's code leaves undeclared meant in the recorded code.

use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::catalog::{Function, Hazard, Variable};
use tracepin_format::program::Was;
use tracepin_format::site::ScriptGoal;

use super::hazards::is_new;
use crate::candidate::Candidate;

/// What a name meant at one place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Meant {
    pub was: Was,
    /// Its index in the recorded catalog.
    pub variable: Option<usize>,
}

pub struct Past<'a> {
    candidate: &'a Candidate,
    /// By the index of today's function.
    origins: FxHashMap<u32, &'a Function>,
    /// The variables that no function but a wrapper encloses, by name.
    outermost: FxHashMap<&'a str, Vec<usize>>,
    /// The functions of each wrapper that is gone. One that no other function used is no variable of the catalog.
    unwrapped: FxHashSet<&'a str>,
    /// The recorded files that declare their variables for all others.
    scripts: FxHashSet<&'a String>,
}

impl<'a> Past<'a> {
    pub fn of(candidate: &'a Candidate) -> Self {
        let Candidate { recorded, map, site, .. } = candidate;
        let matches = map.functions.iter().zip(&recorded.functions);
        let origins = matches.filter_map(|(found, origin)| Some((found.as_ref()?.today, origin))).collect();
        let mut outermost = FxHashMap::<_, Vec<_>>::default();
        for (index, variable) in recorded.variables.iter().enumerate() {
            if recorded.is_module_scope(variable.owner) {
                outermost.entry(variable.name.as_str()).or_default().push(index);
            }
        }
        let is_gone = |parent: u32| recorded.is_module_scope(Some(parent)) && map.functions[parent as usize].is_none();
        let unwrapped = recorded.functions.iter().filter(|function| function.parent.is_some_and(is_gone));
        let unwrapped = unwrapped.map(|function| function.id.as_str()).collect();
        let scripts = site.scripts.iter().filter(|script| script.goal == ScriptGoal::Script);
        Self { candidate, origins, outermost, unwrapped, scripts: scripts.flat_map(|script| &script.file).collect() }
    }

    /// For one of today's functions.
    pub fn within(&self, function: u32, name: &str) -> Meant {
        let Candidate { recorded, program, map, .. } = self.candidate;
        let used = self.origins.get(&function).into_iter().flat_map(|origin| &origin.refs);
        let Some(index) = used.map(|&index| index as usize).find(|&index| recorded.variables[index].name == name)
        else {
            if is_new(self.candidate, Hazard::Undeclared, name) {
                return self.at_top(name);
            }
            return self.outermost_where(name, |variable| self.is_shared(variable));
        };
        let today = map.variables[index].map(|found| &program.catalog.variables[found.today as usize]);
        match self.meaning(Some(index)) {
            Meant { was: Was::Variable, variable } if today.is_some_and(|today| today.name != name) => {
                Meant { was: Was::Renamed, variable }
            }
            meant => meant,
        }
    }

    /// For code with no past of its own, which may have come from a wrapper or from another file.
    pub fn at_top(&self, name: &str) -> Meant {
        let meant = self.outermost_where(name, |variable| match variable.owner {
            Some(wrapper) => self.candidate.map.functions[wrapper as usize].is_none(),
            None => self.is_shared(variable) || is_new(self.candidate, Hazard::Undeclared, name),
        });
        if self.unwrapped.contains(name) { Meant { was: Was::Variable, ..meant } } else { meant }
    }

    fn outermost_where(&self, name: &str, fits: impl Fn(&Variable) -> bool) -> Meant {
        let mut indexes = self.outermost.get(name).into_iter().flatten().copied();
        self.meaning(indexes.find(|&index| fits(&self.candidate.recorded.variables[index])))
    }

    fn is_shared(&self, variable: &Variable) -> bool {
        variable.owner.is_none() && self.scripts.contains(&variable.file)
    }

    fn meaning(&self, variable: Option<usize>) -> Meant {
        let was = match variable.map(|index| self.candidate.recorded.variables[index].param) {
            None => Was::Undeclared,
            Some(Some(_)) => Was::Parameter,
            Some(None) => Was::Variable,
        };
        Meant { was, variable }
    }
}

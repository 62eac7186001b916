//! Groups states so that one tour serves several: a state's steps are the first steps of those that come after it.

use tracepin_format::scenes::Settings;
use tracepin_format::seal::Seal;

use crate::runner::Chain;

/// One tour, as indexes of states.
#[derive(Debug, PartialEq, Eq)]
pub struct Walk {
    pub last: usize,
    /// Those that are ended on the way.
    pub passed: Vec<usize>,
}

/// The longest go first, so that none is left to run alone at the end. `shares` is asked of an ancestor and a state.
pub fn plan(chains: &[&Chain], settings: &Settings, shares: impl Fn(usize, usize) -> bool) -> Vec<Walk> {
    let mut order: Vec<usize> = (0..chains.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse((chains[index].length(), chains[index].0.len())));
    let mut walks = Vec::<Walk>::new();
    for index in order {
        let chain = chains[index];
        let passes = |walk: &&mut Walk| {
            let last = chains[walk.last];
            let has_same_masks = settings.selectors(chain.id()) == settings.selectors(last.id());
            last.0.starts_with(&chain.0) && last.login() == chain.login() && has_same_masks && shares(index, walk.last)
        };
        match walks.iter_mut().find(passes) {
            Some(walk) => walk.passed.push(index),
            None => walks.push(Walk { last: index, passed: Vec::new() }),
        }
    }
    walks
}

/// Whether a sealed run of `later` gets just what one of `ancestor` would, up to the end of `ancestor`.
pub fn shares_inputs(ancestor: &Seal, later: &Seal) -> bool {
    let (first, second) = (&ancestor.inputs, &later.inputs);
    let has_same_start = (first.seed, &first.date, &first.login) == (second.seed, &second.date, &second.login);
    has_same_start
        && first.channels.is_empty()
        && second.answers.starts_with(&first.answers)
        && first.variables.iter().all(|(name, value)| second.variables.get(name) == Some(value))
        && second.steps.range(..ancestor.series.steps.len()).eq(&first.steps)
        && ancestor.original.files.iter().all(|(path, file)| later.original.files.get(path) == Some(file))
}

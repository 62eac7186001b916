//! Which calls of a function become its cases.

use rustc_hash::FxHashSet;
use tracepin_format::protocol::SurveyedCall;

/// A function with fewer cases is given plain calls too.
const ENOUGH: usize = 3;
const CHEAP_STEPS: u64 = 300;
/// Calls above this touch so much state that their fixtures would outweigh all the others.
const COSTLY_STEPS: u64 = 5_000;
/// Only a function's cheapest costly call may be above this.
const HUGE_STEPS: u64 = 50_000;

/// A call, and the index of its tape.
pub type Call<'a> = (usize, &'a SurveyedCall);

/// Covers the features of `calls` greedily, with at most `limit` of them.
pub fn choose<'a>(calls: &[Call<'a>], limit: usize) -> Vec<Call<'a>> {
    let mut left = distinct(calls);
    let (mut chosen, mut covered) = (Vec::<Call>::new(), FxHashSet::default());
    while chosen.len() < limit {
        let costly = chosen.iter().filter(|(_, call)| call.steps > COSTLY_STEPS).count();
        let gain = |call: &SurveyedCall| call.features.iter().filter(|feature| !covered.contains(feature)).count();
        let worth = |&(tape, call): &Call| {
            // A call during boot stores all that it read, and each further tape costs a boot in a filtered run.
            let penalty =
                if call.boot { 1.5 } else { 1.0 } * if chosen.iter().any(|c| c.0 == tape) { 1.0 } else { 1.1 };
            gain(call) as f64 / (penalty * (1.0 + call.steps as f64 / CHEAP_STEPS as f64).sqrt())
        };
        let useful = || (0..left.len()).filter(|&index| gain(left[index].1) > 0);
        let steps = |index: &usize| left[*index].1.steps;
        let affordable = useful().filter(|index| steps(index) <= COSTLY_STEPS);
        let best = affordable.min_by(|&a, &b| worth(&left[b]).total_cmp(&worth(&left[a])));
        let cheapest_costly = || useful().find(|index| costly == 0 || costly == 1 && steps(index) <= HUGE_STEPS);
        let Some(index) = best.or_else(cheapest_costly) else { break };
        covered.extend(&left[index].1.features);
        chosen.push(left.remove(index));
    }
    add_other_values(&mut chosen, left, limit);
    chosen
}

/// Equal branches can still hide different arithmetic, so cheap calls with values that no case has yet are added:
/// those on a boundary up to the limit, and others until there are enough.
fn add_other_values<'a>(chosen: &mut Vec<Call<'a>>, mut left: Vec<Call<'a>>, limit: usize) {
    left.sort_by_key(|(_, call)| (call.steps >= CHEAP_STEPS, call.boot, !call.boundary));
    if chosen.is_empty() && !left.is_empty() {
        chosen.push(left.remove(0));
    }
    left.retain(|(_, call)| call.steps < CHEAP_STEPS);
    let mut alike = Vec::new();
    for (tape, call) in left {
        let most = if call.boundary { limit } else { ENOUGH.min(limit) };
        if chosen.iter().any(|(_, other)| other.values == call.values) {
            alike.push((tape, call));
        } else if chosen.len() < most {
            chosen.push((tape, call));
        }
    }
    // These may still differ in the objects that they were given.
    alike.truncate(ENOUGH.min(limit).saturating_sub(chosen.len()));
    chosen.append(&mut alike);
}

/// A state repeats the steps of those before it, so one call is often on several tapes.
pub fn is_same_call(one: &SurveyedCall, other: &SurveyedCall) -> bool {
    (one.ordinal, one.steps, one.values) == (other.ordinal, other.steps, other.values)
}

/// Cheapest first, and each only once.
fn distinct<'a>(calls: &[Call<'a>]) -> Vec<Call<'a>> {
    let mut seen = FxHashSet::default();
    let is_new = |(_, call): &Call<'a>| seen.insert((call.ordinal, call.steps, call.values, call.boot, &call.features));
    let mut calls: Vec<Call> = calls.iter().copied().filter(is_new).collect();
    calls.sort_by_key(|&(tape, call)| (call.steps, tape, call.ordinal));
    calls
}

#[cfg(test)]
mod tests {
    use tracepin_format::protocol::Text;

    use super::*;

    /// The ordinals chosen among calls with these steps and one-letter features.
    fn chosen(calls: &[(u64, &str)], limit: usize) -> Vec<u64> {
        let survey = |(&(steps, features), ordinal): (&(u64, &str), u64)| {
            let features = features.chars().map(|letter| Text(letter.into())).collect();
            SurveyedCall { function: "f".into(), ordinal, steps, boot: false, features, values: 0, boundary: false }
        };
        let calls: Vec<_> = calls.iter().zip(0..).map(survey).collect();
        let on_two_tapes: Vec<Call> = calls.iter().flat_map(|call| [(0, call), (1, call)]).collect();
        choose(&on_two_tapes, limit).iter().map(|(_, call)| call.ordinal).collect()
    }

    #[test]
    fn features_come_first_then_cheap_calls() {
        let calls = [(10, "a"), (20, "ab"), (900, "c"), (900, "a")];
        assert_eq!(chosen(&calls, 10), [1, 2, 0]);
        assert_eq!(chosen(&calls, 1), [1]);
    }

    #[test]
    fn calls_that_differ_only_in_their_values_are_kept_up_to_the_limit() {
        let call = |values, boundary| {
            let features = vec![Text("integer".into())];
            SurveyedCall { function: "f".into(), ordinal: 0, steps: 1, boot: false, features, values, boundary }
        };
        let values = |calls: &[SurveyedCall], limit| -> Vec<u32> {
            let one_a_tape: Vec<Call> = calls.iter().enumerate().collect();
            choose(&one_a_tape, limit).iter().map(|(_, call)| call.values).collect()
        };
        assert_eq!(values(&[1, 1, 5, 9, 12].map(|it| call(it, false)), 10), [1, 5, 9]);
        assert_eq!(values(&[1, 1, 5, 9, 12].map(|it| call(it, true)), 10), [1, 5, 9, 12]);
        assert_eq!(values(&[1, 5, 9].map(|it| call(it, true)), 2), [1, 5]);
    }

    #[test]
    fn costly_calls_are_rationed() {
        assert_eq!(chosen(&[(9_000, "a"), (7_000, "b"), (8_000, "c")], 10), [1, 2]);
        assert_eq!(chosen(&[(90_000, "a"), (70_000, "b")], 10), [1]);
    }
}

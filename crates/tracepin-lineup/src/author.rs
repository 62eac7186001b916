//! Which edited function made a difference. A step of a rewrite edits many, so each clue adds to a score.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tracepin_format::protocol::lineup::{Activity, Lineup, Mismatch};
use tracepin_format::seal::Topic;

use crate::edits::{Edit, Edits};

/// Its edit is what called for the other circumstances under which the difference shows.
const EDITS_THE_TOPIC: i32 = 20;
/// One of its calls ended otherwise, with a word that the difference has too.
const MADE_THE_TEXT: i32 = 16;
/// Its own case fails like for like, and no failing function is below it.
const FAILS_ALONE: i32 = 9;
/// One of its calls had the recorded inputs and another outcome.
const ENDS_OTHERWISE: i32 = 8;
const PASSES_OTHER_VALUES: i32 = 6;
/// It uses the state that differs.
const USES_THE_PLACE: i32 = 5;
/// It made an effect that only one side has, and that can change this part of a scene.
const ACTS_ON_THE_PART: i32 = 5;
const WROTE_THE_TEXT: i32 = 4;
/// It wrote a text that has only lost words, such as a request without one of its headers.
const LEFT_A_PART_OUT: i32 = 8;
const RAN_IN_THE_STEP: i32 = 6;
/// It changed operators or values, which a new form has no need of.
const EDITS_VALUES: i32 = 4;
/// Its effect has other arguments, and is no other way to the same end.
const OTHER_ARGUMENTS: i32 = 2;
/// It has the greatest share of such effects. A helper that it calls also serves others, and does that well.
const MOST_OFTEN_ODD: i32 = 4;
const ONLY_RENAMES: i32 = -12;
/// For each earlier step that it ran in with nothing amiss, up to two.
const RAN_WELL: i32 = -1;

/// A word of a difference, and words of the effects that can make it. Almost any effect can change the page.
const PARTS: [(&str, &[&str]); 5] = [
    ("history", &["Location", "History"]),
    ("address", &["Location", "History"]),
    ("Storage", &["Storage"]),
    ("cookies", &["cookie"]),
    ("pixels=", &["RenderingContext"]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    /// By its index in today's catalog.
    Function(u32),
    TopLevel,
}

/// The clues of one state.
pub struct Clues<'a> {
    pub edits: &'a Edits<'a>,
    pub lineups: &'a [Lineup],
    /// What [`most_often_odd`] gives for all states.
    pub oddest: Option<u32>,
    /// The root causes among the failures that stand.
    pub failing: &'a FxHashSet<u32>,
}

/// A difference whose author is sought.
pub struct Sought<'a> {
    pub step: usize,
    pub r#where: &'a str,
    pub recorded: &'a str,
    pub replayed: &'a str,
    /// What the code calls the place, if it is in the app's state.
    pub names: Vec<&'a str>,
    /// Set if it shows only under other circumstances. What the recorded boot has left is then no clue.
    pub topic: Option<Topic>,
}

impl Clues<'_> {
    pub fn author(&self, sought: &Sought) -> Option<Author> {
        let mut scores: BTreeMap<Author, i32> = BTreeMap::new();
        for function in self.suspects(sought.step) {
            let author = match self.edits.today.catalog.functions[function as usize].wrapper {
                true => Author::TopLevel,
                false => Author::Function(function),
            };
            scores.insert(author, self.score(function, sought));
        }
        let top = self.edits.of_recorded(self.edits.top());
        if top > Edit::Renamed {
            let score = self.boot_score(top, sought) + edit_score(top);
            scores.insert(Author::TopLevel, score + i32::from(sought.step == 0) * (RAN_IN_THE_STEP - 1));
        }
        scores.into_iter().min_by_key(|&(author, score)| (-score, author)).map(|(author, _)| author)
    }

    /// What a boot that ends otherwise says against the top level.
    fn boot_score(&self, top: Edit, sought: &Sought) -> i32 {
        let differs = self.lineups.iter().any(|lineup| lineup.boot_differs);
        if !differs || sought.topic.is_some() || self.mismatches(0).any(|mismatch| mismatch.function.is_some()) {
            return 0;
        }
        let functions = &self.edits.today.catalog.functions;
        let is_user = |function: u32| !functions[function as usize].wrapper && self.uses_the_place(function, sought, 0);
        let may_be_a_callees = top != Edit::Values && self.suspects(0).into_iter().any(is_user);
        USES_THE_PLACE + i32::from(!may_be_a_callees) * ENDS_OTHERWISE
    }

    /// The changed functions that had run by then. Without a line-up, any may have.
    fn suspects(&self, step: usize) -> Vec<u32> {
        let functions = self.edits.today.catalog.functions.iter().zip(0..);
        let own = functions.filter(|(function, _)| self.edits.upgrades().all(|upgrade| upgrade.file != function.file));
        let all = own.map(|(_, index)| index);
        let is_known = self.lineups.iter().any(|lineup| lineup.steps.len() > step);
        let ran: FxHashSet<u32> =
            (0..=step).flat_map(|step| self.activity(step)).flat_map(|it| &it.ran).copied().collect();
        all.filter(|&index| self.edits.of_today(index) != Edit::None && (!is_known || ran.contains(&index))).collect()
    }

    fn activity(&self, step: usize) -> impl Iterator<Item = &Activity> {
        self.lineups.iter().filter_map(move |lineup| lineup.steps.get(step))
    }

    fn mismatches(&self, until: usize) -> impl Iterator<Item = &Mismatch> {
        self.lineups.iter().flat_map(|lineup| &lineup.mismatches).filter(move |mismatch| mismatch.step <= until)
    }

    fn score(&self, function: u32, sought: &Sought) -> i32 {
        let ran_in = |step: usize| self.activity(step).any(|activity| activity.ran.contains(&function));
        // What first went wrong in the app's state may show only later.
        let first = self.mismatches(sought.step).map(|mismatch| mismatch.step).min().unwrap_or(sought.step);
        let own = || self.mismatches(sought.step).filter(|mismatch| mismatch.function == Some(function));
        let effects = || self.activity(sought.step).flat_map(|it| &it.effects).filter(|it| it.function == function);
        let telling = telling_words(sought);
        let is_telling = |text: &str| words(text).any(|word| telling.contains(word));
        let passes = |step: usize| self.activity(step).any(|activity| activity.passers.contains(&function));
        // Once the state is wrong, a function that shows it is only a witness.
        let is_fresh = first == sought.step && self.mismatches(first).all(|mismatch| mismatch.function.is_some());
        let clues = [
            (EDITS_THE_TOPIC, sought.topic.is_some_and(|topic| self.edits.topics(function).contains(&topic))),
            (FAILS_ALONE, self.failing.contains(&function)),
            (ENDS_OTHERWISE, own().next().is_some()),
            (PASSES_OTHER_VALUES, passes(first) || passes(sought.step)),
            (USES_THE_PLACE, self.uses_the_place(function, sought, first)),
            (MADE_THE_TEXT, own().any(|it| is_telling(&it.replayed.0))),
            (WROTE_THE_TEXT, is_fresh && effects().any(|it| is_telling(&it.words.0))),
            (ACTS_ON_THE_PART, is_fresh && effects().any(|it| acts_on_the_part(sought, &it.words.0))),
            (LEFT_A_PART_OUT, is_fresh && effects().any(|it| is_what_is_left(sought, &it.words.0))),
            (RAN_IN_THE_STEP, ran_in(first) || ran_in(sought.step)),
            (MOST_OFTEN_ODD, is_fresh && self.oddest == Some(function)),
            (OTHER_ARGUMENTS, is_fresh && effects().any(|effect| effect.has_counterpart)),
        ];
        let ran_well = (0..first).filter(|&step| ran_in(step)).take(2).count() as i32;
        let found: i32 = clues.into_iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum();
        found + ran_well * RAN_WELL + edit_score(self.edits.of_today(function))
    }

    fn uses_the_place(&self, function: u32, sought: &Sought, first: usize) -> bool {
        let earliest = self.mismatches(first).flat_map(|mismatch| &mismatch.names).map(|name| name.0.as_str());
        let places: FxHashSet<&str> =
            if sought.names.is_empty() { earliest.collect() } else { sought.names.iter().copied().collect() };
        match self.edits.origins[function as usize] {
            Some(recorded) => self.edits.names_of(recorded).any(|name| places.contains(name)),
            None => self.edits.names_today(function).any(|name| places.contains(name)),
        }
    }
}

pub fn most_often_odd<'a>(lineups: impl Iterator<Item = &'a Lineup>) -> Option<u32> {
    let mut sums: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    for share in lineups.flat_map(|lineup| &lineup.shares) {
        let (odd, all) = sums.entry(share.function).or_default();
        *odd += f64::from(share.odd);
        *all += f64::from(share.all);
    }
    // The square root favours a function that explains many over one that explains a few.
    let scores =
        sums.into_iter().filter(|(_, (odd, _))| *odd > 0.0).map(|(function, (odd, all))| (odd / all.sqrt(), function));
    scores.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, function)| function)
}

fn edit_score(edit: Edit) -> i32 {
    match edit {
        Edit::Values => EDITS_VALUES,
        Edit::Renamed => ONLY_RENAMES,
        Edit::None | Edit::Form | Edit::Signature => 0,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Those that only one side has.
fn telling_words<'a>(sought: &Sought<'a>) -> FxHashSet<&'a str> {
    let [recorded, replayed] = [sought.recorded, sought.replayed].map(|text| words(text).collect::<FxHashSet<_>>());
    recorded.symmetric_difference(&replayed).copied().collect()
}

fn acts_on_the_part(sought: &Sought, effect: &str) -> bool {
    let member = effect.split(['(', '=']).next().unwrap_or_default();
    let mut parts = PARTS.iter().filter(|(part, _)| sought.r#where.contains(part) || sought.recorded.contains(part));
    parts.any(|(_, words)| words.iter().any(|word| member.contains(word)))
}

/// Whether today's side has only lost words, and this effect has three in four of those that are left.
fn is_what_is_left(sought: &Sought, effect: &str) -> bool {
    let [recorded, left, written] = [sought.recorded, sought.replayed, effect]
        .map(|text| words(text).map(str::to_lowercase).collect::<FxHashSet<_>>());
    left.len() > 1 && left.is_subset(&recorded) && left.intersection(&written).count() * 4 >= left.len() * 3
}

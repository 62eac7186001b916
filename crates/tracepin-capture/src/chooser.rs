//! Picks what to do next on a page, for `explore` and for the search of `verify --explore`.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde::Deserialize;
use tokio::time::timeout;
use tracepin_browser::visit::Visit;
use tracepin_format::states::{State, Step};

pub const ACTIONS_A_WALK: usize = 30;
pub const STEP_LIMIT: Duration = Duration::from_secs(2);
/// As a count of tries, it leaves a kind of action next to no chance.
const NEVER_AGAIN: f64 = 10_000.0;
/// How much of a try does not count, if it led somewhere.
const REWARD: f64 = 0.6;

/// Something to do on the page, as `runtime-js/driver/controls.js` lists it.
#[derive(Clone, Deserialize)]
pub struct Action {
    /// The same for the same action on like elements, such as the rows of a list.
    pub kind: String,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Chooser {
    seed: u64,
    /// Further texts to type.
    texts: Vec<String>,
    tries: RefCell<HashMap<String, f64>>,
    draws: Cell<u64>,
    actions: Cell<u32>,
}

impl Chooser {
    pub fn new(seed: u64, texts: Vec<String>) -> Self {
        Self { seed, texts, ..Self::default() }
    }

    /// How many it has chosen.
    pub fn actions(&self) -> u32 {
        self.actions.get()
    }

    /// Draws a kind, the less tried the likelier, and then one action of that kind. None if the page offers none.
    pub async fn choose(&self, visit: &Visit<'_>) -> Option<Action> {
        let listed = timeout(STEP_LIMIT, visit.tab.window.probe("actions", (&self.texts,))).await;
        let actions: Vec<Action> = listed.ok()?.ok()?;
        let mut tries = self.tries.borrow_mut();
        let mut alike = HashMap::<String, f64>::new();
        actions.iter().for_each(|action| *alike.entry(action.kind.clone()).or_default() += 1.0);
        let rarity = |kind: &String| (tries.get(kind).copied().unwrap_or(0.0) + 1.0).powi(2) * alike[kind];
        // The least of exponential draws is a weighted choice.
        let drawn = actions.into_iter().map(|action| (-self.draw().ln() * rarity(&action.kind), action));
        let (_, action) = drawn.min_by(|a, b| a.0.total_cmp(&b.0))?;
        *tries.entry(action.kind.clone()).or_default() += 1.0;
        self.actions.update(|actions| actions + 1);
        Some(action)
    }

    /// Makes its kind likelier than its tries alone would.
    pub fn reward(&self, action: &Action) {
        *self.tries.borrow_mut().entry(action.kind.clone()).or_insert(1.0) -= REWARD;
    }

    pub fn avoid(&self, action: &Action) {
        self.tries.borrow_mut().insert(action.kind.clone(), NEVER_AGAIN);
    }

    /// Uniform in (0, 1].
    fn draw(&self) -> f64 {
        let mut hasher = DefaultHasher::new();
        (self.seed, self.draws.replace(self.draws.get() + 1)).hash(&mut hasher);
        ((hasher.finish() >> 11) + 1) as f64 / (1u64 << 53) as f64
    }
}

/// The first `<stem>-<number>` that none of these states has.
pub fn free_id<'a>(stem: &str, states: impl Iterator<Item = &'a State> + Clone) -> String {
    let is_free = |id: &String| !states.clone().any(|state| state.id.eq_ignore_ascii_case(id));
    (1..).map(|number| format!("{stem}-{number}")).find(is_free).unwrap_or_default()
}

//! What a seal keeps of the outside world, so that the user can judge it: tracepin cannot know all that is personal.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Serialize;
use tracepin_format::inputs::without_query;
use tracepin_format::seal::Seal;

use super::clues::Kept;
use super::fields::fields;
use crate::network::{Bodies, Content};

/// Each group is named for what it looks like.
static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    let email = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}";
    let card = r"\b[2-6]\d{3}(?:[ -]?\d){10,15}\b";
    let phone = r"\B\+\d(?:[ ()-]{0,2}\d){8,14}\b|(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4}\b";
    Regex::new(&format!("(?-u)(?<email>{email})|(?<card>{card})|(?<phone>{phone})")).expect("a valid pattern")
});
static PHONE_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i)phone|mobile|^tel$").expect("a valid pattern"));
const SHORTEST_PHONE: usize = 7;

#[derive(Debug, Clone, Default, Serialize, schemars::JsonSchema)]
pub struct Stored {
    /// The requests that a server answered, without their queries, and the sockets and streams.
    pub responses: BTreeSet<String>,
    /// The keys of the page's storage, its cookies and its databases.
    pub storage: BTreeSet<String>,
    pub personal: BTreeSet<Personal>,
}

/// Stored data that looks like a person's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
pub struct Personal {
    /// One of the responses, or the saved login.
    pub place: String,
    /// Its path, as `fields` under `[secrets]` takes it. None in a text that is no JSON.
    pub field: Option<String>,
    /// `email`, `phone` or `card`.
    pub kind: &'static str,
}

impl Stored {
    pub fn of(seal: &Seal, bodies: &Bodies) -> Result<Self> {
        let mut stored = Self::default();
        let inputs = &seal.inputs;
        inputs.login.values().for_each(|value| stored.look_at(seal, "the saved login", value));
        for answer in &inputs.answers {
            let Some(response) = answer.response() else { continue };
            let place = format!("{} {}", answer.request.method, answer.request.path());
            let is_page = response.header("content-type").is_some_and(|it| it.starts_with("text/html"));
            // What the workspace has is committed anyway, but not what a server fills into a template.
            if answer.source.as_ref().is_some_and(|source| !is_page || source.sha256 == response.body) {
                continue;
            }
            if is_page || Content::of(response) == Content::Data {
                stored.look_at(seal, &place, &String::from_utf8_lossy(&bodies.get(&response.body)?));
            }
            stored.responses.insert(place);
        }
        for channel in &inputs.channels {
            let place = format!("the messages of {}", without_query(&channel.url));
            let messages = channel.deliveries.iter().filter_map(|delivery| delivery.arrival.text.as_ref());
            messages.for_each(|text| stored.look_at(seal, &place, text));
            stored.responses.insert(place);
        }
        stored
            .storage
            .extend(Kept::all_in(&seal.series.steps).map(|Kept { store, key, .. }| format!("{store}: {key}")));
        Ok(stored)
    }

    pub fn add(&mut self, other: Self) {
        self.responses.extend(other.responses);
        self.storage.extend(other.storage);
        self.personal.extend(other.personal);
    }

    fn look_at(&mut self, seal: &Seal, place: &str, text: &str) {
        let is_real = |value: &str| !seal.inputs.stand_ins.contains_key(value);
        let mut note = |field, kind| self.personal.insert(Personal { place: place.to_owned(), field, kind });
        let fields = fields(text);
        if fields.is_empty() {
            for (kind, _) in lookalikes(text).filter(|(_, value)| is_real(value)) {
                note(None, kind);
            }
        }
        for field in fields.iter().filter(|field| is_real(&field.text)) {
            let digits = field.text.bytes().filter(u8::is_ascii_digit).count();
            let by_name = (digits >= SHORTEST_PHONE && PHONE_NAME.is_match(field.name())).then_some("phone");
            let by_looks = || lookalikes(&field.text).find(|(_, value)| is_real(value)).map(|(kind, _)| kind);
            if let Some(kind) = by_name.or_else(by_looks) {
                note(Some(field.path.clone()).filter(|path| !path.is_empty()), kind);
            }
        }
    }
}

fn lookalikes(text: &str) -> impl Iterator<Item = (&'static str, &str)> {
    let all = PERSONAL
        .captures_iter(text)
        .filter_map(|found| ["email", "card", "phone"].into_iter().find_map(|kind| Some((kind, found.name(kind)?))));
    let is_fraction = |start: usize| text[..start].ends_with('.');
    let is_image = |value: &str| value.contains("@2x.") || value.contains("@3x.");
    all.filter(move |(kind, found)| match *kind {
        "card" => has_check_digit(found.as_str()) && !is_fraction(found.start()),
        _ => !is_image(found.as_str()),
    })
    .map(|(kind, found)| (kind, found.as_str()))
}

/// Luhn's rule.
fn has_check_digit(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|character| character.to_digit(10));
    let weighed = digits.enumerate().map(|(at, digit)| if at % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 });
    weighed.sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_numbers_are_told_from_what_only_resembles_them() {
        let text = "<a>ada@x.example</a> 4111 1111 1111 1111, +49 30 1234567 or (555) 010-4477; logo@2x.png lib@1.2.3 \
                    4111111111111112 0.4111111111111111 1767225600000 2024-03-05T10:00:00+01:00";
        let found: Vec<_> = lookalikes(text).collect();
        let phones = [("phone", "+49 30 1234567"), ("phone", "(555) 010-4477")];
        assert_eq!(found, [[("email", "ada@x.example"), ("card", "4111 1111 1111 1111")], phones].concat());
    }
}

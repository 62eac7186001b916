//! What a use is applied to. A use that one value loses is not made up for by one that another value gains.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_core::ecma::ast::EsReserved;
use tracepin_format::seal::Topic;

use super::patterns::{IN_BRACKETS, Kind, pattern};

/// The kinds of these name their operand already, or are about all that the app does.
const WITHOUT_OPERANDS: [Topic; 7] =
    [Topic::Gaps, Topic::Storage, Topic::Sizes, Topic::Questions, Topic::Requests, Topic::Targets, Topic::Keys];

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z_$][\w$]*"));
static CONDITION: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"^if\s*\({IN_BRACKETS}*")));
/// What may stand between two words of one operand, as in `field.value().trim`.
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\(\))?\s*\??\.$"));
static BEFORE_USE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\(\))?\s*\??\.?$"));
/// From the last letter of a name.
static BEFORE_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\w?\(\s*$"));

/// How many more mentions of each word today's texts have: in all, and in the operands of each kind of use.
#[derive(Default)]
pub struct Mentions<'a> {
    all: FxHashMap<&'a [u8], i32>,
    in_operands: FxHashMap<(Kind, &'a [u8]), i32>,
}

impl<'a> Mentions<'a> {
    pub fn add(&mut self, text: &'a [u8], uses: &[(Kind, Range<usize>)], sign: i32) {
        let words = Vec::from_iter(WORD.find_iter(text).map(|word| word.range()));
        for word in &words {
            *self.all.entry(&text[word.clone()]).or_default() += sign;
        }
        let is_flag_of_pattern = |used: &Range<usize>| text[used.start] == b'/';
        let uses =
            uses.iter().filter(|((topic, _), used)| !WITHOUT_OPERANDS.contains(topic) && !is_flag_of_pattern(used));
        let places = uses.flat_map(|(kind, used)| operand(text, &words, used.clone()).map(move |word| (kind, word)));
        for (kind, word) in FxHashSet::from_iter(places) {
            *self.in_operands.entry((kind.clone(), &text[words[word].clone()])).or_default() += sign;
        }
    }

    /// The kinds of use that a word has lost. A word that is renamed loses other mentions too, such as its declaration.
    pub fn lost_uses(self) -> impl Iterator<Item = Kind> {
        let Self { all, in_operands } = self;
        let lost = in_operands.into_iter().filter(move |(((topic, _), word), surplus)| {
            // A condition that is put into a variable keeps its words, and is still there.
            let has_stayed = all[word] == 0 && *topic != Topic::Guards;
            *surplus < 0 && (all[word] == *surplus || has_stayed) && !is_keyword(word)
        });
        lost.map(|((kind, _), _)| kind)
    }
}

/// Those of the `words` that are in a use, lead up to it, or are its first argument.
fn operand(text: &[u8], words: &[Range<usize>], mut used: Range<usize>) -> Range<usize> {
    if let Some(condition) = CONDITION.find(&text[used.start..]) {
        used.end = used.start + condition.end();
    }
    let mut first = words.partition_point(|word| word.end <= used.start);
    let mut end = words.partition_point(|word| word.start < used.end);
    let is_linked = |word: usize| LINK.is_match(&text[words[word - 1].end..words[word].start]);
    if first > 0 && BEFORE_USE.is_match(&text[words[first - 1].end..used.start]) {
        first -= 1;
    }
    while (1..words.len()).contains(&first) && words[first].start < used.start && is_linked(first) {
        first -= 1;
    }
    if words.get(end).is_some_and(|next| BEFORE_ARGUMENT.is_match(&text[used.end - 1..next.start])) {
        let is_key = |&word: &usize| is_linked(word) && text.get(words[word].end) != Some(&b'(');
        end += 1 + (end + 1..words.len()).take_while(is_key).count();
    }
    first..end
}

fn is_keyword(word: &[u8]) -> bool {
    word == b"undefined" || str::from_utf8(word).is_ok_and(|word| word.is_reserved())
}

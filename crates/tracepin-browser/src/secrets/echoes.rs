//! What an app computes from a secret and a server sends back, such as the hash of a password.
//!
//! The answer has the real one. The app's request in a sealed run shows what it computes from the stand-in.

use std::sync::LazyLock;

use regex::Regex;
use tracepin_format::inputs::Answer;

use super::looks::pattern;

static LONG_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)[\w+/-]{16,}"));

/// Each long word of an earlier request, with the other word that a later run sent in its place for the same answer.
pub fn sent_otherwise(earlier: &[Answer], later: &[Answer]) -> Vec<(String, String)> {
    let words = |answer: &Answer| -> Vec<String> {
        LONG_WORD.find_iter(&answer.request.to_string()).map(|word| word.as_str().into()).collect()
    };
    let mut unused: Vec<_> = later.iter().collect();
    let mut pairs = Vec::new();
    for answer in earlier {
        let Some(at) = unused.iter().position(|other| other.reply == answer.reply) else { continue };
        let (before, after) = (words(answer), words(unused.remove(at)));
        if before.len() == after.len() {
            let is_dropped = |word: &String| !after.contains(word);
            pairs.extend(
                before.iter().zip(&after).filter(|(was, _)| is_dropped(was)).map(|(a, b)| (a.clone(), b.clone())),
            );
        }
    }
    pairs
}

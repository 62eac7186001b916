//! The file of a tape's large cases. Many of them hold the same bytes, such as those of a WebAssembly memory, and too far
//! apart for gzip to notice. So each long run of base64 is written once, and after that by its number, as `\/17\/`.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use camino::Utf8Path;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use crate::fixture::Tape;
use crate::seals::Seals;
use crate::{files, guard, held_bytes};

/// A run starts a text or a span.
const RUN: &str = r#"[:"][A-Za-z0-9+/=]{200,}"#;
/// It is valid in a JSON text, but no writer of JSON escapes a slash, so it cannot be taken for recorded text.
const NUMBER: &str = r#"[:"]\\/[0-9]+\\/"#;

static RUNS: LazyLock<Regex> = LazyLock::new(|| Regex::new(RUN).expect("a valid pattern"));
static NUMBERS: LazyLock<Regex> = LazyLock::new(|| Regex::new(NUMBER).expect("a valid pattern"));
static BOTH: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("{RUN}|{NUMBER}")).expect("a valid pattern"));

/// Lines that are added leave the start of the unzipped file as it was.
pub fn write(folder: &Utf8Path, tape: &Tape, lines: &str) -> Result<()> {
    let path = &folder.join(tape.large_file());
    // A number could stand for a part of a secret.
    guard::check(path, lines.as_bytes())?;
    let bodies = bodies_of(folder, tape)?;
    files::write(path, files::gzip(held_bytes::to_places(&fold(lines), &bodies).as_bytes())?)
}

pub fn read(folder: &Utf8Path, tape: &Tape) -> Result<String> {
    let stored = files::read_gzipped(&folder.join(tape.large_file()))?;
    unfold(if tape.bodies.is_empty() { stored } else { held_bytes::from_places(&stored, &bodies_of(folder, tape)?)? })
}

fn bodies_of(folder: &Utf8Path, tape: &Tape) -> Result<held_bytes::Bodies> {
    Seals::under(folder).bodies(tape.bodies.iter().map(String::as_str))
}

fn fold(lines: &str) -> Cow<'_, str> {
    let mut numbers = FxHashMap::default();
    RUNS.replace_all(lines, |found: &Captures| {
        let (whole, next) = (found.get_match(), numbers.len());
        let (lead, run) = lines[whole.range()].split_at(1);
        match *numbers.entry(run).or_insert(next) {
            number if number == next => whole.as_str().to_owned(),
            number => format!(r"{lead}\/{number}\/"),
        }
    })
}

fn unfold(stored: String) -> Result<String> {
    if !NUMBERS.is_match(&stored) {
        return Ok(stored);
    }
    let (mut lines, mut runs, mut copied) = (String::new(), Vec::new(), 0);
    for found in BOTH.find_iter(&stored) {
        let text = &found.as_str()[1..];
        if !text.starts_with('\\') {
            runs.push(text);
            continue;
        }
        let number: usize = text.trim_matches(['\\', '/']).parse()?;
        lines += &stored[copied..=found.start()];
        lines += runs.get(number).context("it names bytes that it does not hold")?;
        copied = found.end();
    }
    Ok(lines + &stored[copied..])
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn repeated_bytes_are_stored_once_and_come_back() {
        let [a, b] = ["A", "b/"].map(|piece| piece.repeat(300));
        let lookalike = r#"":\/0\/ :/0/"#;
        let first = json!([format!("9000: 0:{a} 5000:{b}"), lookalike]).to_string() + "\n";
        let lines = format!("{first}{}\n", json!([b, format!("9000: 7:{a}"), format!("\n{a}")]));
        let stored = fold(&lines);
        assert_eq!(stored, format!("{first}{}\n", format_args!(r#"["\/1\/","9000: 7:\/0\/","\n{a}"]"#)));
        assert!(stored.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
        assert_eq!(unfold(stored.into_owned()).unwrap(), lines);
    }

    #[test]
    fn a_number_without_its_bytes_is_refused() {
        assert!(unfold(r#"["\/0\/"]"#.into()).is_err());
    }
}

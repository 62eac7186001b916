//! The lines of one part of a scene: how two lists of them differ, and what to call the place of a line.

use std::ops::Range;

use similar::{Algorithm, DiffTag};
use tracepin_format::series::Edit;

/// Finding the lines that two lists share takes the product of their lengths.
const MOST_WORK: usize = 25_000_000;
const LONGEST_SHOWN: usize = 400;
const SHOWN_BEFORE: usize = 80;

/// Where the lists differ, as a range in each.
pub fn hunks(before: &[String], after: &[String]) -> Vec<(Range<usize>, Range<usize>)> {
    let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (start..before.len() - end, start..after.len() - end);
    if old.len() * new.len() > MOST_WORK {
        return vec![(old, new)];
    }
    let mut hunks = Vec::new();
    let (mut at_old, mut at_new) = (start, start);
    for operation in similar::capture_diff(Algorithm::Myers, before, old, after, new) {
        let (tag, removed, added) = operation.as_tag_tuple();
        let hunk = (at_old..at_old + removed.len(), at_new..at_new + added.len());
        (at_old, at_new) = (hunk.0.end, hunk.1.end);
        if tag != DiffTag::Equal {
            hunks.push(hunk);
        }
    }
    hunks
}

pub fn edits(before: &[String], after: &[String]) -> Vec<Edit> {
    hunks(before, after).into_iter().map(|(old, new)| Edit(new.start, old.len(), after[new].to_vec())).collect()
}

/// Names a line by the elements around it, as `#cart > li:nth-of-type(2) text`, or else by its key.
pub fn place(part: &str, lines: &[String], at: usize) -> String {
    let line = lines[at].trim_start();
    let mut path = Vec::new();
    let mut depth = usize::MAX;
    for index in (0..=at).rev() {
        if indent(&lines[index]) >= depth {
            continue;
        }
        depth = indent(&lines[index]);
        let Some(name) = element_name(lines, index) else { continue };
        let is_root = name.starts_with('#') && !matches!(&*name, "#shadow-root" | "#document") || name == "body";
        path.push(name);
        if is_root || depth == 0 {
            break;
        }
    }
    path.reverse();
    let key = match line.split_once(" = ").or_else(|| line.split_once(": ")).or_else(|| line.split_once('=')) {
        _ if line.starts_with('<') => "",
        _ if part.ends_with("page") => "text",
        Some((key, _)) if !part.ends_with("title") && !part.ends_with("address") => key,
        _ => "",
    };
    let words = [part, &path.join(" > "), key];
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Two texts that differ, each cut down to where they do if it is long.
pub fn excerpts(one: &str, other: &str) -> [String; 2] {
    let shared = shared_length(one.chars(), other.chars());
    [one, other].map(|text| {
        let start = if shared > LONGEST_SHOWN / 2 { text.floor_char_boundary(shared - SHOWN_BEFORE) } else { 0 };
        let end = text.floor_char_boundary(start + LONGEST_SHOWN);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        format!("{}{}{}", dots(start > 0), &text[start..end], dots(end < text.len()))
    })
}

/// In bytes.
pub fn shared_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(character, _)| character.len_utf8()).sum()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn tag(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('<')?.split([' ', '>']).next()
}

fn element_name(lines: &[String], at: usize) -> Option<String> {
    let name = tag(&lines[at])?;
    if let Some((id, _)) = lines[at].split_once(" id=\"").and_then(|(_, rest)| rest.split_once('"')) {
        return Some(format!("#{id}"));
    }
    let depth = indent(&lines[at]);
    let earlier = lines[..at].iter().rev().take_while(|line| indent(line) >= depth);
    Some(match earlier.filter(|line| indent(line) == depth && tag(line) == Some(name)).count() {
        0 => name.to_owned(),
        namesakes => format!("{name}:nth-of-type({})", namesakes + 1),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_line_is_named_by_the_elements_around_it() {
        let page = ["<html>", " <body>", "  <ul id=\"cart\">", "   <li>", "    \"a\"", "   <li>", "    \"b\"", "  <p>"];
        let page = page.map(String::from);
        assert_eq!(place("page", &page, 6), "page #cart > li:nth-of-type(2) text");
        assert_eq!(place("page", &page, 7), "page body > p");
        assert_eq!(place("localStorage", &["\"a\" = \"1\"".into()], 0), "localStorage \"a\"");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn edits_lead_from_one_list_to_the_other(
            mut before in prop::collection::vec("[a-c]", 0..12),
            after in prop::collection::vec("[a-c]", 0..12),
        ) {
            for edit in edits(&before, &after) {
                edit.apply(&mut before).unwrap();
            }
            prop_assert_eq!(before, after);
        }
    }
}

//! What an edit is about, where the recorded circumstances may hide it: in UTC, a local date and one in UTC agree.
//!
//! This goes by the text alone, and only says which further runs are worth their time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::bytes::Regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// The user's time zone and locale.
    Region,
    /// Places that are counted from the page or from the window.
    Scrolling,
    /// Functions that make a text safe for markup or an address.
    Escaping,
    /// The ways to put a text on the page or into an address.
    Insertion,
    Requests,
}

const NAMES: [(Topic, &str); 5] = [
    (
        Topic::Region,
        r"(?:[gs]et(?:UTC)?(?:FullYear|Year|Month|Date|Day|Hours|Minutes)|getTimezoneOffset|valueAsDate|timeZone|T00:00|to(?:ISO|UTC|GMT|Date|Time)String|toLocale\w+|localeCompare|Intl\.\w+|\butc|Date\.UTC)\b",
    ),
    (Topic::Scrolling, r"(?:pageY|clientY|pageYOffset|scrollY|scrollTop|offsetTop|getBoundingClientRect)\b|\.offset\("),
    (Topic::Escaping, r"encodeURI(?:Component)?\(|\b(?:esc|escape|htmlEscape|(?:escape|encode)(?:Html|HTML))\(|&lt;"),
    (
        Topic::Insertion,
        r"(?:inner|outer|insertAdjacent)HTML|textContent|innerText|createTextNode|earchParams|\.(?:html|text|param)\(",
    ),
    (Topic::Requests, r"fetch\(|XMLHttpRequest|axios|\.(?:ajax|getJSON|post)\(|\.(?:ok|status)\b"),
];

static PATTERNS: LazyLock<[(Topic, Regex); 5]> = LazyLock::new(|| NAMES.map(|(topic, names)| (topic, pattern(names))));
/// Its arguments decide whether it goes by the user's region.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let arguments = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))+";
    pattern(&format!(r"(new Date|Date\.parse|toLocale\w+|localeCompare|Intl\.\w+)\(({arguments})\)"))
});
/// What stays of arguments when variables get other names.
static LASTING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(,)|["'`]([^"'`]*)["'`]"#));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("a valid pattern")
}

/// Those in which two versions of some files differ. Code that only moves changes none.
pub fn edited(recorded: &[impl AsRef<[u8]>], today: &[impl AsRef<[u8]>]) -> BTreeSet<Topic> {
    surpluses(recorded, today).filter(|(_, count)| *count != 0).map(|(topic, _)| topic).collect()
}

/// Those of which today's has lost a use. Sources may have more than a bundle that was made from them.
pub fn lost(recorded: &[impl AsRef<[u8]>], today: &[impl AsRef<[u8]>]) -> BTreeSet<Topic> {
    surpluses(recorded, today).filter(|(_, count)| *count < 0).map(|(topic, _)| topic).collect()
}

/// For each distinct use, how many more today's has.
fn surpluses(recorded: &[impl AsRef<[u8]>], today: &[impl AsRef<[u8]>]) -> impl Iterator<Item = (Topic, i32)> {
    let mut surplus = BTreeMap::<_, i32>::new();
    let sides = recorded.iter().map(|text| (text.as_ref(), -1)).chain(today.iter().map(|text| (text.as_ref(), 1)));
    for (text, sign) in sides {
        uses(text).for_each(|used| *surplus.entry(used).or_default() += sign);
    }
    surplus.into_iter().map(|((topic, _), count)| (topic, count))
}

fn uses(text: &[u8]) -> impl Iterator<Item = (Topic, Vec<u8>)> {
    let names =
        PATTERNS.iter().flat_map(|(topic, names)| names.find_iter(text).map(|it| (*topic, it.as_bytes().into())));
    let calls = CALL.captures_iter(text).map(|call| {
        let lasting = LASTING.captures_iter(&call[2]).flat_map(|part| part.extract::<1>().1[0].to_vec());
        (Topic::Region, call[1].iter().copied().chain(lasting).collect())
    });
    names.chain(calls)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "d = new Date(year, f(month), 1); d.getDate(); n.toLocaleString('en-US'); esc(e.pageY)";

    #[test]
    fn a_split_a_rename_and_the_clock_are_about_nothing() {
        let moved = ["b.toLocaleString(\"en-US\"); new Date()", "const a=new Date(y,g(m),1);a.getDate();esc(v.pageY)"];
        assert_eq!(edited(&[CODE], &moved), BTreeSet::new());
    }

    #[test]
    fn another_name_or_other_arguments_are_about_one_topic() {
        let edits = [
            ("getDate", "getUTCDate", Topic::Region),
            ("year, f(month), 1", "text", Topic::Region),
            ("'en-US'", "undefined", Topic::Region),
            ("pageY", "clientY", Topic::Scrolling),
            ("esc(", "(", Topic::Escaping),
        ];
        for (from, to, topic) in edits {
            assert_eq!(edited(&[CODE], &[CODE.replace(from, to)]), [topic].into(), "{to}");
            assert_eq!(lost(&[CODE], &[CODE.replace(from, to)]), [topic].into(), "{to}");
            assert_eq!(lost(&[CODE], &[CODE.into(), CODE.replace(from, to)]), BTreeSet::new(), "{to}");
        }
    }
}

//! Where code depends on the user's time zone or locale. In the recording's own, a local date and one in UTC may well agree.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let parts = "[gs]et(?:UTC)?(?:FullYear|Year|Month|Date|Day|Hours|Minutes)|getTimezoneOffset|valueAsDate";
    let texts = r"to(?:ISO|UTC|GMT|Date|Time)String|toLocale\w+|localeCompare|Intl\.\w+|timeZone|T00:00";
    pattern(&format!(r"(?:{parts}|{texts}|\butc|Date\.UTC)\b"))
});
/// Its arguments decide whether it goes by the user's.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let arguments = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))+";
    pattern(&format!(r"(new Date|Date\.parse|toLocale\w+|localeCompare|Intl\.\w+)\(({arguments})\)"))
});
/// What stays of arguments when variables get other names.
static LASTING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(,)|["'`]([^"'`]*)["'`]"#));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("a valid pattern")
}

/// Whether two versions of some files may differ for a user in another region. Code that only moves does not.
pub fn is_edited<T: AsRef<[u8]>, U: AsRef<[u8]>>(recorded: &[T], today: &[U]) -> bool {
    uses(recorded) != uses(today)
}

fn uses(texts: &[impl AsRef<[u8]>]) -> BTreeMap<Vec<u8>, usize> {
    let mut counts = BTreeMap::new();
    for text in texts.iter().map(AsRef::as_ref) {
        let names = NAME.find_iter(text).map(|name| name.as_bytes().to_vec());
        let calls = CALL.captures_iter(text).map(|call| {
            let lasting = LASTING.captures_iter(&call[2]).flat_map(|part| part.extract::<1>().1[0].to_vec());
            call[1].iter().copied().chain(lasting).collect()
        });
        names.chain(calls).for_each(|used| *counts.entry(used).or_default() += 1);
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "d = new Date(year, f(month), 1); d.getDate(); n.toLocaleString('en-US'); new Date()";

    #[test]
    fn a_split_a_rename_and_the_clock_are_no_edit() {
        let moved = ["b.toLocaleString(\"en-US\"); Date.now()", "const a=new Date(y,g(m),1);a.getDate()"];
        assert!(!is_edited(&[CODE], &moved));
    }

    #[test]
    fn another_method_or_other_arguments_are_one() {
        for (from, to) in [("getDate", "getUTCDate"), ("year, f(month), 1", "text"), ("'en-US'", "undefined")] {
            assert!(is_edited(&[CODE], &[CODE.replace(from, to)]), "{to}");
        }
    }
}

//! Which [`Topic`]s an edit concerns.
//!
//! This goes by the text alone, and only says which further runs are worth their time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::bytes::Regex;
use tracepin_format::seal::Topic;

/// A use is told from others by its groups, or by all its text if it has none. Spaces do not count.
const USES: &[(Topic, &str)] = &[
    (
        Topic::Region,
        r"(?:[gs]et(?:UTC)?(?:FullYear|Year|Month|Date|Day|Hours|Minutes)|getTimezoneOffset|valueAsDate|timeZone|T00:00|to(?:ISO|UTC|GMT|Date|Time)String|toLocale\w+|localeCompare|Intl\.\w+|\butc|Date\.UTC)\b",
    ),
    (Topic::Scrolling, r"(?:pageY|clientY|pageYOffset|scrollY|scrollTop|offsetTop|getBoundingClientRect)\b|\.offset\("),
    (Topic::Panning, r"(?:pageX|clientX|pageXOffset|scrollX|scrollLeft|offsetLeft)\b"),
    (
        Topic::Escaping,
        r"(encodeURI(?:Component)?|\b(?:esc|escape|htmlEscape|(?:escape|encode)(?:Html|HTML)))\((?:[\w$.]*(\.\w+))?",
    ),
    (Topic::Escaping, r"&(?:lt|quot|amp);"),
    (
        Topic::Insertion,
        r"(?:inner|outer|insertAdjacent)HTML|textContent|innerText|createTextNode|earchParams|\.(?:html|text|param)\(",
    ),
    (Topic::Requests, r"fetch\(|XMLHttpRequest|axios|\.(?:ajax|getJSON|post)\(|\.(?:ok|status)\b"),
    (Topic::Spacing, r"\.trim\w*\(|\\s|replaceAll"),
    (Topic::Spacing, r"/[imsu]*(g)[imsu]*\s*[,);]"),
    (Topic::Casing, r"to(?:Lower|Upper)Case"),
    (Topic::Casing, r"/[gmsu]*(i)[gmsu]*\s*[.,);]"),
    (Topic::Patterns, r"RegExp\(|\\\$&"),
    (Topic::Numbers, r"parseInt|parseFloat|\bNumber\(|isNaN|isFinite|toFixed|Math\.(?:floor|ceil|round|trunc)"),
    (Topic::Defaults, r"\|\|"),
    (Topic::Gaps, r"\.(\w+)\s*(?:\|\||&&|\?[^.?]|[!=]=\s*null)"),
    (Topic::Gaps, r"if\s*\(!?[\w$.]*\.(\w+)\)"),
    (Topic::Storage, r"(try)\s*\{[^}]*?(?:Storage|getItem|setItem|JSON\.parse)"),
    (Topic::Targets, r"\.(?:target|currentTarget|srcElement|closest|stopPropagation|cancelBubble)\b"),
    (Topic::Targets, r#"\.(?:closest|matches|is)\(\s*["'`]([^"'`]*)"#),
    (Topic::Keys, r"\.(?:keyCode|charCode|which|key|code)\b"),
    // The empty group makes all forms of a condition one use.
    (Topic::Guards, r#"()(?:\bif\s*\(|&&|\|\||\?[^.'"`])"#),
    // An early exit counts apart too, so that a new condition elsewhere does not make up for it.
    (Topic::Guards, r"\bif\s*\([^;{}]*\)[\s{]*(return)(?: false)? *[;}\r\n]"),
    (Topic::Guards, r"disabled|\b(?:once|finally|clearTimeout|clearInterval)\b|\?\?=|\|\|="),
    (Topic::Guards, r"\.then\(|\bcatch\b|\bonerror\b"),
    (Topic::Guards, r"[\w)] ?(%) ?[\w(]"),
    (Topic::Guards, r"[^=!]=\s*(?:(false|null|-?[01])\b|(\[\]))"),
    (Topic::Guards, r"Math\.(min|max)\(\s*(\d+)?(?:[^()]*?([-+,]\s*\d+)\s*\))?"),
    (Topic::Guards, r"[\w)\] ]([<>]=?)\s*(?:(\d+)|[\w$.]+\s*([-+]\s*\d+)?)"),
    // What matters of these is where their result goes, so the start of the statement counts too.
    (
        Topic::Sizes,
        r"[^;{}\n]*(?:(?:offset|client|inner)(?:Width|Height)|getBoundingClientRect|\.(?:width|height)\(\))",
    ),
    (Topic::Questions, r"[^;{}\n]*\b(?:confirm|prompt)\("),
];
/// Rewrites gain such uses all the time, and mean no harm by it.
const ONLY_IF_LOST: [Topic; 5] = [Topic::Numbers, Topic::Defaults, Topic::Gaps, Topic::Storage, Topic::Guards];
/// How far a use may reach into the unedited text on either side of an edit.
const REACH: usize = 2000;

static PATTERNS: LazyLock<Vec<(Topic, Regex)>> =
    LazyLock::new(|| USES.iter().map(|&(topic, uses)| (topic, pattern(uses))).collect());
/// Its arguments decide whether it goes by the user's region.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let arguments = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))+";
    pattern(&format!(r"(new Date|Date\.parse|toLocale\w+|localeCompare|Intl\.\w+)\(({arguments})\)"))
});
/// What stays of arguments when variables get other names.
static LASTING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(,)|["'`]([^"'`]*)["'`]"#));
static STORAGE: LazyLock<Regex> = LazyLock::new(|| pattern("(?:local|session)Storage"));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("a valid pattern")
}

/// For each distinct use, how many more today's version of some texts has. Code that only moves changes none.
pub struct Uses(BTreeMap<(Topic, Vec<u8>), i32>);

impl Uses {
    pub fn between(recorded: &[impl AsRef<[u8]>], today: &[impl AsRef<[u8]>]) -> Self {
        let mut recorded = Vec::from_iter(recorded.iter().map(AsRef::as_ref));
        let mut today = Vec::from_iter(today.iter().map(AsRef::as_ref));
        let has_storage = recorded.iter().any(|text| STORAGE.is_match(text));
        recorded.iter_mut().zip(&mut today).for_each(|(old, new)| cut_to_edit(old, new));
        let mut surplus = BTreeMap::<_, i32>::new();
        for (texts, sign) in [(recorded, -1), (today, 1)] {
            texts.into_iter().flat_map(uses).for_each(|used| *surplus.entry(used).or_default() += sign);
        }
        surplus.retain(|(topic, _), count| *count < 0 || *count > 0 && !ONLY_IF_LOST.contains(topic));
        surplus.retain(|(topic, _), _| *topic != Topic::Storage || has_storage);
        Self(surplus)
    }

    /// Leaves out what was gained, since sources may have more than a bundle that was made from them.
    pub fn lost(mut self) -> Self {
        self.0.retain(|_, count| *count < 0);
        self
    }

    pub fn without(mut self, left_out: Topic) -> Self {
        self.0.retain(|(topic, _), _| *topic != left_out);
        self
    }

    pub fn topics(&self) -> BTreeSet<Topic> {
        self.0.keys().map(|(topic, _)| *topic).collect()
    }

    /// The keys that are tested for a value less often.
    pub fn untested_keys(&self) -> BTreeSet<String> {
        let keys = self.0.keys().filter(|(topic, _)| *topic == Topic::Gaps);
        keys.map(|(_, key)| String::from_utf8_lossy(key).into()).collect()
    }
}

/// A start and an end that both texts share have the same uses, and in a large script that is nearly all.
fn cut_to_edit(old: &mut &[u8], new: &mut &[u8]) {
    let start = old.iter().zip(*new).take_while(|(a, b)| a == b).count().saturating_sub(REACH);
    (*old, *new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count().saturating_sub(REACH);
    (*old, *new) = (&old[..old.len() - end], &new[..new.len() - end]);
}

fn uses(text: &[u8]) -> impl Iterator<Item = (Topic, Vec<u8>)> {
    let names = PATTERNS.iter().flat_map(move |(topic, uses)| {
        let first = usize::from(uses.captures_len() > 1);
        uses.captures_iter(text).map(move |used| {
            let groups = used.iter().skip(first).flatten();
            let text = groups.flat_map(|group| group.as_bytes()).copied();
            (*topic, text.filter(|byte| !byte.is_ascii_whitespace()).collect())
        })
    });
    let calls = CALL.captures_iter(text).map(|call| {
        let lasting = LASTING.captures_iter(&call[2]).flat_map(|part| part.extract::<1>().1[0].to_vec());
        (Topic::Region, call[1].iter().copied().chain(lasting).collect())
    });
    names.chain(calls)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "d = new Date(year, f(month), 1); d.getDate(); n.toLocaleString('en-US'); esc(e.pageY) + e.tag;
        try { localStorage.setItem(parseInt(t.trim()), t.replace(/-/gi, '')) } catch {} if (e.note) f(t || 1)";

    fn topics(recorded: &str, today: &str) -> Vec<Topic> {
        Vec::from_iter(Uses::between(&[recorded], &[today]).topics())
    }

    #[test]
    fn a_split_a_rename_and_the_clock_are_about_nothing() {
        let moved = [
            "b.toLocaleString(\"en-US\"); new Date(); try{localStorage.setItem(parseInt(b.trim()),/-/ig)}catch{}",
            "const a=new Date(y,g(m),1);a.getDate();esc(v.pageY);if(v.note)g(b||1)",
        ];
        assert_eq!(Uses::between(&[CODE], &moved).topics(), BTreeSet::new());
    }

    #[test]
    fn another_name_or_other_arguments_are_about_one_topic() {
        let edits = [
            ("getDate", "getUTCDate", Topic::Region),
            ("year, f(month), 1", "text", Topic::Region),
            ("'en-US'", "undefined", Topic::Region),
            ("esc(", "(", Topic::Escaping),
            ("esc(e.pageY) + e.tag", "e.pageY + esc(e.tag)", Topic::Escaping),
            (".trim()", "", Topic::Spacing),
            ("/gi", "/i", Topic::Spacing),
            ("/gi", "/g", Topic::Casing),
            ("parseInt", "Number", Topic::Numbers),
            ("||", "??", Topic::Defaults),
            ("e.note)", "note)", Topic::Gaps),
            ("try", "", Topic::Storage),
        ];
        let far = "rest();\n".repeat(REACH);
        for (from, to, topic) in edits {
            let edited = CODE.replace(from, to);
            assert_eq!(topics(CODE, &edited), [topic], "{from}");
            assert_eq!(topics(&format!("{far}{CODE}{far}"), &format!("{far}{edited}{far}")), [topic], "{from}");
            assert_eq!(Uses::between(&[CODE], &[&edited]).lost().topics(), [topic].into(), "{from}");
            assert_eq!(Uses::between(&[CODE], &[&edited, CODE]).lost().topics(), BTreeSet::new(), "{from}");
        }
    }

    #[test]
    fn a_place_is_about_its_own_direction() {
        for (from, to, topic) in [("e.pageY", "e.clientY", Topic::Scrolling), ("e.pageX", "e.clientX", Topic::Panning)]
        {
            assert_eq!(topics(from, to), [topic], "{from}");
            assert_eq!(Uses::between(&[from], &[to]).lost().topics(), [topic].into(), "{from}");
            assert_eq!(Uses::between(&[from], &[from, to]).lost().topics(), BTreeSet::new(), "{from}");
        }
    }

    #[test]
    fn a_guard_goes_by_its_operator_and_its_numbers() {
        let code = "if (page < 5) go(Math.min(page + 1, 9), at >= list.length - 1)";
        assert_eq!(topics(code, "if(a<5){b(Math.min(a+1,9),c>=d.length-1)}"), []);
        assert_eq!(topics("if (a) { if (b) go() }", "a && b ? go() : 0"), []);
        assert_eq!(topics("if (a && b) go()", "if (a) go()"), [Topic::Guards]);
        assert_eq!(topics("if (busy) { return; } go()", "if(b)return;go()"), []);
        assert_eq!(topics("if (busy) return; go()", "if (ready) go()"), [Topic::Guards]);
        for (from, to) in [("if", ""), ("<", "<="), ("5", "6"), ("9", "8"), ("min", "max"), (" - 1", "")] {
            assert_eq!(topics(code, &code.replace(from, to)), [Topic::Guards], "{from}");
        }
    }

    #[test]
    fn a_size_and_a_question_go_by_what_becomes_of_them() {
        assert_eq!(topics("if (confirm('Sure?')) go()", "if(confirm(text)) {\n go() }"), []);
        assert_eq!(topics("if (confirm('Sure?')) go()", "confirm('Sure?'); if (a) go()"), [Topic::Questions]);
        assert_eq!(topics("move(box.offsetWidth)", "this.width = box.offsetWidth"), [Topic::Sizes]);
    }

    #[test]
    fn a_new_guard_is_about_nothing_and_a_lost_one_names_its_key() {
        assert_eq!(topics("f(item.note)", "try { f(JSON.parse(item.note || localStorage.a)) } catch {}"), []);
        assert_eq!(
            Uses::between(&["f(item.note || '')"], &["f(item.note ?? '')"]).untested_keys(),
            ["note".into()].into()
        );
    }
}

//! The uses of each topic in a text.

use std::ops::Range;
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

/// One character between brackets, or a pair of brackets that may hold another.
pub const IN_BRACKETS: &str = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))";

static PATTERNS: LazyLock<Vec<(Topic, Regex)>> =
    LazyLock::new(|| USES.iter().map(|&(topic, uses)| (topic, pattern(uses))).collect());
/// Its arguments decide whether it goes by the user's region.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(new Date|Date\.parse|toLocale\w+|localeCompare|Intl\.\w+)\(({IN_BRACKETS}+)\)"))
});
/// What stays of arguments when variables get other names.
static LASTING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(,)|["'`]([^"'`]*)["'`]"#));

/// What tells a use from the others.
pub type Kind = (Topic, Vec<u8>);

pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("a valid pattern")
}

pub fn uses(text: &[u8]) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let names = PATTERNS.iter().flat_map(move |(topic, uses)| {
        let first = usize::from(uses.captures_len() > 1);
        uses.captures_iter(text).map(move |used| {
            let groups = used.iter().skip(first).flatten();
            let text = groups.flat_map(|group| group.as_bytes()).copied();
            ((*topic, text.filter(|byte| !byte.is_ascii_whitespace()).collect()), used.get_match().range())
        })
    });
    let calls = CALL.captures_iter(text).map(|call| {
        let lasting = LASTING.captures_iter(&call[2]).flat_map(|part| part.extract::<1>().1[0].to_vec());
        ((Topic::Region, call[1].iter().copied().chain(lasting).collect()), call.get_match().range())
    });
    names.chain(calls)
}

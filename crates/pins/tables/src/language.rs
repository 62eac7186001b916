//! What is known of the built-ins. Whatever is not listed here is not pure.

use crate::facts::Usage;
use crate::reason::{Kind, Reason};

pub const TYPED_ARRAYS: &str = "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array \
    Float32Array Float64Array BigInt64Array BigUint64Array";
pub const MAKE_AN_OBJECT: &str = "Array Map Set ArrayBuffer Error TypeError RangeError SyntaxError Array.from Array.of \
    Object.keys Object.values Object.entries Object.fromEntries JSON.parse";
pub const INSPECT_THE_FIRST: &str = "String Number Boolean isNaN isFinite encodeURI encodeURIComponent decodeURI \
    decodeURIComponent Array.isArray ArrayBuffer.isView JSON.stringify Object.keys Object.hasOwn Object.is \
    Number.isInteger Number.isSafeInteger Number.isFinite Number.isNaN";
pub const CHANGE_THE_FIRST: &str = "Object.assign Object.freeze Object.seal Object.defineProperty \
    Object.defineProperties Object.setPrototypeOf";
const OTHER_PURE: &str = "undefined NaN Infinity Object RegExp BigInt DataView EvalError ReferenceError URIError \
    parseInt parseFloat escape unescape Object.create Object.getPrototypeOf Object.getOwnPropertyNames Date.UTC \
    String.fromCharCode String.fromCodePoint Number.parseInt Number.parseFloat Number.EPSILON Number.NaN \
    Number.MAX_VALUE Number.MIN_VALUE Number.MAX_SAFE_INTEGER Number.MIN_SAFE_INTEGER Number.POSITIVE_INFINITY \
    Number.NEGATIVE_INFINITY Symbol.iterator";
const MATH: &str = "E LN2 LN10 LOG2E LOG10E PI SQRT1_2 SQRT2 abs acos acosh asin asinh atan atan2 atanh cbrt ceil clz32 \
    cos cosh exp expm1 floor fround hypot imul log log10 log1p log2 max min pow round sign sin sinh sqrt tan tanh trunc";
const OTHER_GLOBALS: &str = "Math JSON Date Symbol Function Promise Proxy Reflect WeakMap WeakSet eval";

pub const TAKE_A_CALLBACK: &str = "map filter forEach some every find findIndex findLast findLastIndex flatMap reduce \
    reduceRight sort toSorted";
pub const COPY: &str = "slice concat map filter split flat flatMap toSorted toReversed toSpliced";
pub const GIVE_A_PRIMITIVE: &str = "includes indexOf lastIndexOf has join hasOwnProperty propertyIsEnumerable toString \
    charAt charCodeAt codePointAt startsWith endsWith substring substr trim trimStart trimEnd trimLeft trimRight \
    toLowerCase toUpperCase padStart padEnd repeat normalize replace replaceAll search toFixed toPrecision \
    toExponential getTime toISOString getUTCFullYear getUTCMonth getUTCDate getUTCDay getUTCHours getUTCMinutes \
    getUTCSeconds getUTCMilliseconds";
const OTHER_READS: &str = "at get keys values entries match";
const CHANGE: &str = "push pop shift unshift splice sort reverse fill copyWithin set add delete clear";
const LOCAL_TIME: &str = "getFullYear getMonth getDate getDay getHours getMinutes getSeconds getTimezoneOffset \
    toDateString toTimeString localeCompare";
/// Properties that only the host's objects have.
const OF_THE_HOST: &str = "innerHTML outerHTML innerText textContent parentNode parentElement childNodes firstChild \
    lastChild nextSibling previousSibling nextElementSibling previousElementSibling ownerDocument defaultView \
    documentElement nodeType nodeName tagName classList offsetWidth offsetHeight offsetTop offsetLeft offsetParent \
    clientWidth clientHeight scrollWidth scrollHeight scrollTop scrollLeft innerWidth innerHeight activeElement";

pub fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|each| each == word)
}

pub fn is_global(name: &str) -> bool {
    [TYPED_ARRAYS, MAKE_AN_OBJECT, INSPECT_THE_FIRST, OTHER_PURE, OTHER_GLOBALS].iter().any(|it| is_among(it, name))
}

pub fn is_of_the_host(property: &str) -> bool {
    is_among(OF_THE_HOST, property)
}

/// Whether the built-in methods of this name leave their receiver as it was.
pub fn only_reads(method: &str) -> bool {
    method != "sort" && [TAKE_A_CALLBACK, COPY, GIVE_A_PRIMITIVE, OTHER_READS].iter().any(|it| is_among(it, method))
}

pub fn changes(method: &str) -> bool {
    is_among(CHANGE, method)
}

/// For a name such as `Math.floor`. `is_direct` tells that it was spelled so, and its arguments were looked at.
pub fn judge_global(name: &str, usage: Usage, is_direct: bool) -> Option<Reason> {
    let plain = name.strip_suffix(".call").or_else(|| name.strip_suffix(".apply")).unwrap_or(name);
    let is_pure = match plain.split('.').collect::<Vec<_>>()[..] {
        ["Math", "random", ..] => return Some(Reason::new(Kind::Randomness, "uses Math.random")),
        [_] | [_, "prototype"] if usage == Usage::Inspect && plain == name => true,
        ["Date"] | ["Date", "now" | "parse"] => {
            return Some(Reason::new(Kind::Clock, format!("uses {plain}, which reads the clock or the time zone")));
        }
        ["Math", member] => is_among(MATH, member),
        [_, "prototype", method] => only_reads(method) && !is_among(TAKE_A_CALLBACK, method),
        _ if is_among(CHANGE_THE_FIRST, name) => is_direct && matches!(usage, Usage::Call { .. }),
        _ => [TYPED_ARRAYS, MAKE_AN_OBJECT, INSPECT_THE_FIRST, OTHER_PURE].iter().any(|it| is_among(it, plain)),
    };
    (!is_pure).then(|| Reason::new(Kind::Unknown, format!("uses {name}, which is not known to be pure")))
}

/// Who holds the receiver of a method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// This call made it.
    Call,
    /// It is a constant of the module.
    Module,
    Caller,
}

/// `receiver` is its text. A method goes by its name: arguments are taken to be plain data.
pub fn judge_method(method: &str, holder: Holder, receiver: &str) -> Option<Reason> {
    let unknown = || Reason::new(Kind::Unknown, format!("calls {receiver}.{method}, which is not known to be pure"));
    match (method, holder) {
        // A constant pattern that remembers its place counts as mutable state.
        ("test" | "exec", _) => None,
        // Models and stores have these too.
        ("get" | "has" | "set" | "add" | "delete" | "clear", Holder::Caller) => Some(unknown()),
        _ if only_reads(method) => None,
        (_, Holder::Call) if changes(method) => None,
        (_, Holder::Caller) if changes(method) => {
            Some(Reason::new(Kind::WritesArgument, format!("changes {receiver}, which it did not make, with {method}")))
        }
        _ if is_among(LOCAL_TIME, method) || method.starts_with("toLocale") => {
            Some(Reason::new(Kind::Host, format!("calls {method}, which depends on the locale or the time zone")))
        }
        _ => Some(unknown()),
    }
}

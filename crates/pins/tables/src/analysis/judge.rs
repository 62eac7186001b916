//! What the text of one function or constant does by itself, and which others it needs.

use swc_core::atoms::Atom;
use tracepin_instrument::syntax::Range;

use super::slots::Target;
use super::{Analysis, Unit};
use crate::facts::{Mark, Mention, Origin, Path, Root, Usage, Value};
use crate::language::{self, Holder};
use crate::reason::{Kind, Reason};

/// How many other names for a local variable are followed.
const MOST_ALIASES: usize = 8;
const QUOTED_CHARACTERS: usize = 40;

/// What a stretch of text is replaced by when its unit runs alone.
#[derive(Clone)]
pub enum Link {
    Unit(Unit, String),
    Builtin(String),
}

#[derive(Default)]
pub struct Judged {
    /// The most telling of those in its own text.
    pub reason: Option<Reason>,
    /// With whether the text is a shorthand property.
    pub links: Vec<(Range, bool, Link)>,
}

struct Judge<'a> {
    analysis: &'a Analysis<'a>,
    unit: Unit,
    judged: Judged,
}

pub fn judge(analysis: &Analysis, unit: Unit) -> Judged {
    let (facts, range) = (&analysis.files[unit.file], unit.text.range);
    // Its text has all its methods, and what one of those does says nothing of making an instance.
    if facts.marks_in(range).iter().any(|(at, mark)| *at == range.start && *mark == Mark::Class) {
        return Judged { reason: Some(Reason::new(Kind::Receiver, "is a class")), links: Vec::new() };
    }
    let mut judge = Judge { analysis, unit, judged: Judged::default() };
    for (at, mark) in facts.marks_in(range) {
        judge.blame(match mark {
            Mark::This => Some(Reason::new(Kind::Receiver, "uses `this`")),
            Mark::Closure if *at != range.start || !unit.is_function => {
                Some(Reason::new(Kind::Unknown, "makes a function that may outlive the call"))
            }
            Mark::Opaque(what) => Some(Reason::new(Kind::Unknown, *what)),
            Mark::Eval => Some(Reason::new(Kind::Unknown, "uses eval or with")),
            _ => None,
        });
    }
    for mention in facts.mentions_in(range) {
        let reason = judge.mention(mention);
        judge.blame(reason);
    }
    judge.judged
}

impl Judge<'_> {
    fn blame(&mut self, reason: Option<Reason>) {
        self.judged.reason = self.judged.reason.take().into_iter().chain(reason).min_by_key(|reason| reason.kind);
    }

    /// The text of a path after so many keys.
    fn quote(&self, path: &Path, keys: usize) -> String {
        let text = Range::new(path.range.start, path.end(keys)).text(&self.analysis.code.files[self.unit.file].source);
        if text.chars().count() > QUOTED_CHARACTERS || text.contains('\n') { "(…)".into() } else { text.into() }
    }

    fn link(&mut self, mention: &Mention, keys: usize, link: Link) {
        let range = Range::new(mention.path.range.start, mention.path.end(keys));
        self.judged.links.push((range, mention.shorthand, link));
    }

    fn is_local(&self, root: &Root) -> bool {
        let Range { start, end } = self.unit.text.range;
        let declared = self.analysis.files[self.unit.file].declarations.get(root);
        matches!(root, Root::Value { .. } | Root::Argument(..))
            || matches!(root, Root::Variable { .. }) && declared.is_some_and(|it| (start..end).contains(&it.at))
    }

    fn mention(&mut self, mention: &Mention) -> Option<Reason> {
        let Mention { path, usage, .. } = mention;
        if let Some(name) = path.keys.iter().filter_map(|(key, _)| key.name()).find(|it| language::is_of_the_host(it)) {
            return Some(Reason::new(Kind::Host, format!("uses {name}, a property of the page")));
        }
        if self.is_local(&path.root) {
            return self.local(path, *usage);
        }
        let slots = &self.analysis.slots;
        let (slot, used, is_steady) = match slots.resolve(path) {
            Target::Slot { slot, used, is_steady } => (slot, used, is_steady),
            Target::Builtin { name, used } => {
                let is_direct = path.global_name().as_ref() == Some(&name);
                let reason = self.builtin(&name, *usage, is_direct, used == path.keys.len());
                self.link(mention, used, Link::Builtin(name));
                return reason;
            }
            Target::Local => return Some(Reason::new(Kind::ReadsState, format!("reads {}", self.quote(path, 0)))),
        };
        let (name, found) = (self.quote(path, used), &slots.list[slot]);
        let root = std::iter::successors(Some(found), |slot| Some(&slots.list[slot.holder?])).last().unwrap_or(found);
        if root.global == Some(false) && found.values.is_empty() && !root.reassigned {
            return Some(of_the_host(&root.name, self.quote(path, path.keys.len().min(1))));
        }
        if *usage == Usage::Write {
            return Some(Reason::new(Kind::WritesState, format!("writes to {}", self.quote(path, path.keys.len()))));
        }
        let mutable = || Some(Reason::new(Kind::ReadsState, format!("reads {name}, which may change")));
        let rest = &path.keys[used..];
        let (file, text, is_function) = match found.value().filter(|_| is_steady) {
            Some((file, Value::Function(text))) => (*file, *text, true),
            Some((file, Value::Data { text, .. } | Value::Alias(_, Some(text)))) => (*file, *text, false),
            Some(_) => return Some(Reason::new(Kind::Unknown, format!("uses {name}, whose value is not known"))),
            None => return mutable(),
        };
        self.link(mention, used, Link::Unit(Unit { file, text, is_function }, name.clone()));
        let is_call = matches!(usage, Usage::Call { .. });
        match (is_function, rest.len(), path.last_name()) {
            (true, 0, _) if is_call || matches!(usage, Usage::Callback | Usage::Replacement) => None,
            (true, 1, Some("call" | "apply")) if is_call => None,
            (true, 0, _) => Some(Reason::new(Kind::Unknown, format!("uses the function {name} as a value"))),
            (true, ..) => Some(Reason::new(Kind::ReadsState, format!("reads {}", self.quote(path, used + 1)))),
            (_, 1.., Some(method)) if is_call && language::changes(method) => {
                Some(Reason::new(Kind::WritesState, format!("changes {name} with {method}")))
            }
            _ if found.changed || found.loose || !slots.is_followed(slot) => mutable(),
            (_, 1.., _) if is_call => self.method(path, Holder::Module),
            _ => (is_call || *usage == Usage::Callback).then(|| self.unknown_call(path)),
        }
    }

    fn builtin(&self, name: &str, usage: Usage, is_direct: bool, is_whole: bool) -> Option<Reason> {
        if usage == Usage::Write {
            return Some(Reason::new(Kind::WritesState, format!("writes to {name}")));
        }
        if name.split('.').any(|part| self.analysis.slots.patched.contains(&Atom::from(part))) {
            return Some(Reason::new(Kind::Unknown, format!("uses {name}, which the app may replace")));
        }
        language::judge_global(name, if is_whole { usage } else { Usage::Escape }, is_direct)
    }

    fn local(&self, path: &Path, usage: Usage) -> Option<Reason> {
        let values = self.analysis.values(self.unit.file, &path.root);
        let is_call = matches!(usage, Usage::Call { .. } | Usage::Callback);
        let is_made_here = || path.keys.len() == 1 && self.is_fresh(&path.root, 0);
        let is_function = |value: &&Value| matches!(value, Value::Function(_));
        match (usage, path.keys.len()) {
            (Usage::Write, 0) => None,
            (Usage::Write, _) if is_made_here() => None,
            // The mark of `this` tells it better.
            (Usage::Write | Usage::Call { .. }, 1..) if self.quote(path, 0) == "this" => None,
            (Usage::Write, _) => {
                let text = format!("writes to {}, which it did not make", self.quote(path, path.keys.len() - 1));
                Some(Reason::new(Kind::WritesArgument, text))
            }
            (_, 0) if is_call => {
                // The mention that put a built-in there has been judged by itself.
                let is_builtin = |value: &Value| match value {
                    Value::Alias(path, Some(_)) => matches!(self.analysis.slots.resolve(path), Target::Builtin { .. }),
                    _ => false,
                };
                let is_known = !values.is_empty() && values.iter().all(|it| is_function(it) || is_builtin(it));
                (!is_known).then(|| self.unknown_call(path))
            }
            (Usage::Call { .. }, _) => self.method(path, if is_made_here() { Holder::Call } else { Holder::Caller }),
            (Usage::Callback, _) => Some(self.unknown_call(path)),
            (Usage::Inspect | Usage::Replacement, _) => None,
            _ => {
                let text = || format!("uses the function {} as a value", self.quote(path, 0));
                values.iter().any(is_function).then(|| Reason::new(Kind::Unknown, text()))
            }
        }
    }

    fn method(&self, path: &Path, holder: Holder) -> Option<Reason> {
        let mut names = path.keys.iter().rev().map(|(key, _)| key.name());
        let (method, holder) = match (names.next().flatten(), names.next().flatten()) {
            // `[].slice.call(list)`
            (Some("call" | "apply"), Some(method)) if !language::is_among(language::TAKE_A_CALLBACK, method) => {
                (method, Holder::Caller)
            }
            (Some(method), _) => (method, holder),
            (None, _) => return Some(self.unknown_call(path)),
        };
        if [method, "prototype"].iter().any(|&name| self.analysis.slots.patched.contains(&Atom::from(name))) {
            return Some(Reason::new(Kind::Unknown, format!("calls {method}, which the app may replace")));
        }
        language::judge_method(method, holder, &self.quote(path, path.keys.len() - 1))
    }

    fn unknown_call(&self, path: &Path) -> Reason {
        Reason::new(
            Kind::Unknown,
            format!("calls {}, which is not known to be pure", self.quote(path, path.keys.len())),
        )
    }

    /// Whether a local variable only ever holds what this call made.
    fn is_fresh(&self, root: &Root, depth: usize) -> bool {
        let is_fresh = |value: &&Value| match value {
            Value::Rest => true,
            Value::Data { origin, .. } => *origin != Origin::Other,
            Value::Alias(path, _) if path.keys.is_empty() && depth < MOST_ALIASES => {
                path.root == *root || self.is_local(&path.root) && self.is_fresh(&path.root, depth + 1)
            }
            _ => false,
        };
        match root {
            Root::Variable { .. } => self.analysis.values(self.unit.file, root).iter().all(is_fresh),
            _ => *root == Root::Value { fresh: true },
        }
    }
}

fn of_the_host(global: &str, name: String) -> Reason {
    let kind = match global {
        "performance" => Kind::Clock,
        "crypto" => Kind::Randomness,
        _ => Kind::Host,
    };
    Reason::new(kind, format!("uses {name}"))
}

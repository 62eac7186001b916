//! What one walk of a file learns: each mention of a name, each assignment, and where probes go.
//!
//! Facts are in source order, so those of a function are a slice. Nothing here decides what is pure.

mod calls;
mod expressions;
mod forms;
mod functions;
mod modules;
mod walk;

use rustc_hash::FxHashMap;
use swc_core::atoms::Atom;
use tracepin_instrument::syntax::Range;
pub use walk::collect;

/// The depth of a value that may hold anything.
pub const ANY_DEPTH: usize = 1000;

#[derive(Default)]
pub struct Facts {
    pub mentions: Vec<Mention>,
    pub marks: Vec<(u32, Mark)>,
    pub assignments: Vec<Assignment>,
    pub probes: Vec<(Range, Probe)>,
    pub declarations: FxHashMap<Root, Declaration>,
    /// The text of each of the catalog's functions, by its number in the file. A class has none.
    pub functions: FxHashMap<usize, Text>,
    /// The files of its `export *`.
    pub stars: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Root {
    /// `number` tells it from the other variables of its file.
    Variable {
        file: usize,
        number: usize,
        name: Atom,
    },
    /// Undeclared, or declared at the top of a classic script.
    Global(Atom),
    Exports(usize),
    /// What a function is given: the start of its text, and the position.
    Argument(u32, usize),
    /// Any other expression. A fresh one makes a new object.
    Value {
        fresh: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    Name(Atom),
    Index(u32),
    Computed,
}

/// `a.b[c]`.
#[derive(Debug, Clone)]
pub struct Path {
    pub root: Root,
    /// The text of the root.
    pub range: Range,
    /// Each with the end of the text so far.
    pub keys: Vec<(Key, u32)>,
}

pub struct Mention {
    pub path: Path,
    pub usage: Usage,
    pub hint: Hint,
    /// Written as `{ name }`.
    pub shorthand: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// Compared, tested or converted: nothing keeps it.
    Inspect,
    /// Its elements are taken out.
    Iterate,
    /// Returned, stored or passed on.
    Escape,
    /// The first argument of an unknown call, which may extend it.
    Lend,
    Write,
    /// `shares` tells that a callback gets the receiver itself.
    Call {
        shares: bool,
    },
    /// Called by a built-in, as in `list.map(it)`.
    Callback,
    /// The two arguments of `text.replace`.
    Pattern,
    Replacement,
}

/// What a mention tells about the inputs that suit a function.
#[derive(Debug, Clone)]
pub enum Hint {
    None,
    Number,
    Text,
    Truth,
    /// It has a default.
    Optional,
    /// The callee, and the position.
    Passed(Box<Path>, usize),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mark {
    This,
    /// The start of a class, which has a mark of `This` too.
    Class,
    /// A function that may outlive the call that made it.
    Closure,
    /// What it does that cannot be followed.
    Opaque(&'static str),
    Eval,
    /// It takes any number of arguments.
    Variadic,
    /// The source of a string or pattern, which may be a good input.
    Word(String),
}

pub struct Assignment {
    pub target: Path,
    pub value: Value,
    /// The module body that runs it once, whatever happens.
    pub body: Option<u32>,
    /// It is a property of an object literal.
    pub in_literal: bool,
}

pub struct Declaration {
    pub at: u32,
    /// The module body that it belongs to. None inside any other function.
    pub body: Option<u32>,
}

#[derive(Debug, Clone)]
pub enum Value {
    Function(Text),
    /// With its text, unless a pattern or an import stands for it.
    Alias(Path, Option<Text>),
    /// `depth` is how many keys lead to nothing but primitives.
    Data {
        text: Text,
        depth: usize,
        origin: Origin,
    },
    /// What `...rest` collects.
    Rest,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Literal,
    Pattern,
    /// A new object, or a primitive.
    Fresh,
    Other,
}

/// An expression, once `prefix` is put before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Text {
    pub prefix: &'static str,
    pub range: Range,
    pub strict: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Probe {
    Branch,
    Left,
    /// With the start of the operand that it is compared with.
    Right(u32),
    LoopBody,
    Thrown,
}

impl std::hash::Hash for Text {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.range.start.hash(state);
    }
}

impl Key {
    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

impl Path {
    pub fn new(root: Root, range: Range) -> Self {
        Self { root, range, keys: Vec::new() }
    }

    /// With a key that has no text of its own.
    pub fn then(&self, key: Key) -> Self {
        let mut path = self.clone();
        path.keys.push((key, self.end(self.keys.len())));
        path
    }

    /// Where its text ends after so many keys.
    pub fn end(&self, keys: usize) -> u32 {
        keys.checked_sub(1).map_or(self.range.end, |last| self.keys[last].1)
    }

    pub fn last_name(&self) -> Option<&str> {
        self.keys.last()?.0.name()
    }

    /// `Object.keys`, if its root is a global and all its keys are names.
    pub fn global_name(&self) -> Option<String> {
        let Root::Global(root) = &self.root else { return None };
        self.keys.iter().try_fold(root.to_string(), |text, (key, _)| Some(format!("{text}.{}", key.name()?)))
    }
}

impl Facts {
    pub fn mentions_in(&self, range: Range) -> &[Mention] {
        within(&self.mentions, range, |mention| mention.path.range.start)
    }

    pub fn marks_in(&self, range: Range) -> &[(u32, Mark)] {
        within(&self.marks, range, |mark| mark.0)
    }

    pub fn probes_in(&self, range: Range) -> impl Iterator<Item = &(Range, Probe)> {
        within(&self.probes, range, |probe| probe.0.start).iter().filter(move |probe| probe.0.end <= range.end)
    }
}

fn within<T>(list: &[T], range: Range, start: impl Fn(&T) -> u32) -> &[T] {
    &list[list.partition_point(|item| start(item) < range.start)..list.partition_point(|item| start(item) < range.end)]
}

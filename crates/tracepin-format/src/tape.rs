//! A tape: one page load's exchanges with the host, as the page writes them and as they are stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::{Entries, JsString, Plain, Raw};
use crate::shapes::{Rest, sparse, tagged};

sparse! {
    /// An epoch is the number of steps that came before a read. A question or an effect goes by its text: the
    /// JSON of an `Exchange` without the outer brackets.
    pub struct Tape {
        /// The path of the page or worker.
        pub page: String,
        pub origin: String,
        pub locale: String,
        pub time_zone: String,
        /// The host's.
        pub globals: Vec<JsString>,
        /// By id: the kind, the prototype, and the class or a function's name.
        pub hosts: Vec<(HostKind, Incoming, JsString)>,
        pub values: Vec<Data>,
        pub steps: Vec<Step>,
        /// For each question, an epoch, a repetition and an answer in turn.
        pub reads: Entries<Vec<Incoming>>,
        /// The same with no repetition. A fact holds until the next.
        pub facts: Entries<Vec<Incoming>>,
        /// For the clock and for randomness, an epoch and a value in turn.
        pub series: Entries<Vec<Plain>>,
        /// A function of `Math`, its operands and Chrome's result, where Node's differed.
        pub rounding: Vec<(String, Incoming, Incoming, Incoming)>,
        /// How many steps the boot has.
        pub boot: u32,
        /// How many steps of code the original took.
        pub work: u64,
        /// The text of each function that the app read, by its id.
        pub texts: Entries<JsString>,
        /// For each script, the globals that it made, with the keys of those that are objects.
        pub defines: Entries<Entries<Option<Vec<JsString>>>>,
    }
    optional {
        /// The version of the recorder. It is 1 if absent, and the roles of host functions then follow from their names.
        pub version: u32,
        /// In a file only: the runs of steps that it leaves out, each as its start, where it stood before, and its length.
        pub repeats: Vec<(u32, u32, u32)>,
        /// In a file only: where its values are, if it has many of them in common with other tapes.
        pub base: StoredBase,
        /// By the id of a host function. A call of one that has no role is an effect.
        pub roles: Entries<Vec<Role>>,
        /// By the id of another frame's built-in, its name in the language.
        pub twins: Entries<JsString>,
        /// The newer built-ins that the recording browser did not have.
        pub lacks: Vec<String>,
        /// The questions that make the browser compute styles or layout.
        pub layout_reads: Vec<JsString>,
        /// The ids and names of the page's elements after its boot. They are globals too.
        pub names: Vec<JsString>,
        /// How many promises the original left rejected with no handler, and their reasons in words.
        pub rejections: u32,
        pub rejected: Vec<JsString>,
        /// The page was left while it was recorded.
        pub left: bool,
        /// That was in the middle of a turn.
        pub cut: bool,
        /// With its hooks, the original needs more stack than a browser has.
        pub deep: bool,
    }
}

/// A list that the lists of several files are stored against. Each then holds only the items that differ.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StoredBase {
    /// From the folder of the file that names it.
    pub file: String,
    /// Of the whole list.
    pub length: usize,
    /// The index of each item that differs.
    pub own: Vec<usize>,
}

sparse! {
    /// An effect, which has `do`, or a turn.
    pub struct Step {}
    optional {
        pub r#do: JsString,
        /// Its result.
        pub got: Incoming,
        /// What the host wrote into the buffers that the call could reach: which, where, and the bytes in base64.
        pub wrote: Vec<(u32, u64, String)>,
        /// Which of them it took away.
        pub detached: Vec<u32>,
        /// What `do` leaves out of the arguments, as the original's offline run found it.
        pub details: Vec<Detail>,
        /// It queued the microtask in which mutation observers are called.
        pub queues: bool,
        pub turn: Turn,
        /// The effect that the turn is nested in.
        pub r#in: u32,
        /// Its operands.
        pub with: Vec<Incoming>,
        /// The turn came before the microtasks of the one before it.
        pub at_once: bool,
        /// The effect whose microtask the turn ran in.
        pub queued_by: u32,
        /// The script ended with an error.
        pub throws: bool,
    }
}

/// The ways in which the host enters the app.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Turn {
    Script,
    /// A promise of the host's settles.
    Settle,
    Call,
    /// A custom element is made.
    Construct,
    /// One of its callbacks runs.
    Invoke,
    /// The host reads a property of one of the app's instances.
    Get,
    /// Code in an `on…` attribute runs.
    Handler,
    /// An expression of the states file runs.
    Evaluate,
    /// Text runs as global code: that of a timer, or of a script element that the app made.
    Text,
    /// Another frame's script does something with one of the app's objects.
    Reflect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HostKind {
    Object,
    Function,
    Array,
}

/// What a host function does, beyond being an effect. `runtime-js/host/rules.js` gives them out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// It leaves the host as it was, so it is no effect.
    Read,
    /// It makes the browser compute styles or layout.
    Layout,
    /// It gives an object whose reads do that.
    ComputesStyle,
    /// It gives a new answer each time, like the clock.
    Series,
    /// It matters whether its callback is the same as in an earlier call.
    Listener,
    /// The host does nothing with what its callback returns.
    IgnoresResult,
    /// It copies its arguments, instances included.
    Clones,
    /// It writes to the console.
    Logs,
    /// The host goes on using the buffer that it returns or is given.
    Lends,
    /// It never writes into the buffers that it is given.
    KeepsBuffers,
    /// It defines a custom element.
    Defines,
    /// It is an object or a function of another frame's script. It gets the app's objects by reference.
    Shared,
}

tagged! {
    /// A value that the host gives to the app.
    pub enum Incoming {
        Plain(Plain);
        "u" => Undefined,
        "n" => Number(text: String),
        "i" => BigInt(digits: String),
        "s" => Symbol(name: JsString),
        "h" => Host(id: u32),
        "l" => Builtin(name: JsString),
        /// One of the tape's `values`.
        "v" => Data(id: u32),
        /// One of the app's own, by the effect that handed it over and its place among that effect's objects.
        "app" => App(effect: u32, slot: u32),
        /// A list that has no identity of its own.
        "t" => List(items: Rest<Incoming>),
        /// The host has no such property.
        "absent" => Absent,
        "throw" => Throw(error: Box<Incoming>),
        /// The namespace that an `import()` gave.
        "module" => Module,
    }
}

tagged! {
    /// Data that the host made and handed over, such as parsed JSON.
    pub enum Data {
        "a" => Array(items: Rest<Incoming>),
        /// Keys and values in turn.
        "o" => Object(entries: Rest<Incoming>),
        /// Each entry is a list of a key and a value.
        "m" => Map(entries: Rest<Incoming>),
        "set" => Set(entries: Rest<Incoming>),
        "d" => Date(time: Incoming),
        "re" => RegExp(source: JsString, flags: String),
        /// With keys and values in turn. A `stack` that is an error of the app's stands for that error's stack.
        "e" => Error(name: JsString, message: JsString, entries: Rest<Incoming>),
        "p" => Promise,
        "b" => Bytes(name: String, base64: String),
    }
}

tagged! {
    /// A value that the app gives to the host.
    pub enum Outgoing {
        Plain(Plain);
        "u" => Undefined,
        "n" => Number(text: String),
        "i" => BigInt(digits: String),
        "s" => Symbol(name: JsString),
        /// With a hash of each buffer that it shares with the app.
        "h" => Host(id: u32, hashes: Rest<u32>),
        "a" => Array(items: Rest<Outgoing>),
        /// Keys and values in turn.
        "o" => Object(entries: Rest<Outgoing>),
        "m" => Map(entries: Rest<Outgoing>),
        "set" => Set(items: Rest<Outgoing>),
        "d" => Date(time: Box<Outgoing>),
        "re" => RegExp(text: JsString),
        /// The message is null for the classes of error that engines make.
        "e" => Error(name: Box<Outgoing>, message: Box<Outgoing>),
        "p" => Promise,
        "f" => Function,
        "x" => Instance,
        /// A few numbers, or their hash.
        "b" => Bytes(name: String, size: u64, content: Rest<Outgoing>),
        "hash" => Hash(hash: u32),
        /// An object that stands earlier in the same exchange.
        "again" => Again(slot: u32),
        /// Past a limit of depth or size.
        "…" => Cut(length: Rest<u64>),
    }
}

tagged! {
    /// A question or an effect. Its target is a host object's id, or `like <id>` for all that have that prototype.
    pub enum Exchange {
        "get" => Get(target: Plain, key: JsString),
        "has" => Has(target: Plain, key: JsString),
        "keys" => Keys(target: u32, key: JsString),
        "describe" => Describe(target: u32, key: JsString),
        /// A fact: the app has added a property of this name to a host object.
        "expando" => Expando(target: Plain, key: JsString),
        /// A fact: the `maxLength` of a field that takes any text.
        "field" => Field(target: u32, key: JsString),
        /// A fact: where an element was when a step ended, as `/1/0`, and whether it was shown. Null if it was in no
        /// document. Told of each that has a listener, or an effect that scenes do not show.
        "place" => Place(target: u32, key: JsString),
        /// A fact: the `on…` attributes when a step ended, each a list of those two, its event and its code.
        "attributes" => Attributes(target: u32, key: JsString),
        /// A fact: what `toString` says of a function of the host's that is not built in.
        "source" => Source(target: u32, key: JsString),
        /// A method of the language whose result depends on the locale.
        "local" => Localized(target: u32, key: JsString, args: Vec<Outgoing>),
        /// For a listener, with the effect that first handed it to this target.
        "call" => Call(target: u32, key: JsString, args: Vec<Outgoing>, first: Rest<u32>),
        "new" => New(target: u32, key: JsString, args: Vec<Outgoing>),
        "set" => Set(target: u32, key: JsString, args: Vec<Outgoing>),
        "delete" => Delete(target: u32, key: JsString, args: Vec<Outgoing>),
        "import" => Import(target: u32, key: JsString, args: Vec<Outgoing>),
        /// The first read since the last step that made the browser compute styles or layout.
        "layout" => Layout(target: u32, key: JsString, args: Vec<Outgoing>),
        /// How a turn ended.
        "return" => Return(target: u32, key: JsString, args: Vec<Outgoing>),
        "throw" => Throw(target: u32, key: JsString, args: Vec<Outgoing>),
        /// What another frame's script got.
        "share" => Share(target: u32, key: JsString, args: Vec<Outgoing>),
        /// What an expression of the states file gave, as JSON.
        "snapshot" => Snapshot(target: u32, key: JsString, args: Vec<Outgoing>),
        "waitUntil" => WaitUntil(target: u32, key: JsString, args: Vec<Outgoing>),
        /// The rejections that nothing handled. It stands only in a deviation.
        "reject" => Reject(target: u32, key: JsString, args: Vec<Outgoing>),
    }
}

tagged! {
    /// What an effect's text leaves out of the object in one slot.
    pub enum Detail {
        "function" => Function(slot: u32, id: String),
        /// An error's message; null if the engine worded it.
        "message" => Message(slot: u32, message: Option<JsString>),
        /// A hash of all that it holds.
        "digest" => Digest(slot: u32, hash: String),
    }
}

/// Where a run left the tape. An effect that is missing or extra has null on one side.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deviation {
    pub at: u32,
    pub recorded: Raw<Option<String>>,
    pub replayed: Raw<Option<String>>,
}

tagged! {
    /// What the page writes in a trace's `tape` lines. A survey folds them into a `Tape`.
    pub enum TapeEvent {
        "host" => Host(id: u32, kind: HostKind, prototype: Incoming, name: JsString),
        "role" => Role(id: u32, roles: Rest<Role>),
        "twin" => Twin(id: u32, name: JsString),
        "value" => Value(id: u32, data: Data),
        "read" => Read(question: Exchange, answer: Incoming, repetition: u32),
        "fact" => Fact(question: Exchange, answer: Incoming),
        "layout" => LayoutRead(question: Exchange),
        "series" => Series(name: String, value: Plain),
        "do" => Do(effect: Exchange),
        "got" => Got(effect: u32, result: Incoming),
        "wrote" => Wrote(effect: u32, which: u32, offset: u64, base64: String),
        "detached" => Detached(effect: u32, which: u32),
        /// `parent` is the effect that it is nested in, or -1.
        "turn" => Turn(parent: i32, turn: Turn, operands: Rest<Incoming>),
        /// Of the last turn.
        "atOnce" => AtOnce,
        /// The last turn ran in the microtask of this effect.
        "queues" => Queues(effect: u32),
        /// Doubles, four to a call: a function's number, two operands and the result.
        "math" => Math(base64: String),
        "booted" => Booted(names: Rest<JsString>),
        "leaving" => Leaving,
    }
}

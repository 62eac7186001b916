//! What a case is given, and what it expects.

use crate::json::{Entries, JsString, Plain, Raw};
use crate::shapes::sparse;
use crate::tape::Deviation;
use crate::value::{Change, Node, Value};

sparse! {
    /// A call's inputs, the state that it read, and its place on the tape.
    pub struct Given {
        /// The function.
        pub subject: Value,
    }
    optional {
        pub this: Value,
        pub args: Vec<Value>,
        /// `new.target`.
        pub new: Value,
        /// What was done with the generator that it returned: `next`, `return` or `throw`, and the argument.
        pub resumed: Vec<(String, Value)>,
        /// The variables that differ from the boot's: their scope or null for a global, their id and their value.
        pub variables: Vec<(Value, JsString, Value)>,
        /// The objects that differ from the boot's, by their joined reference: `b12`, `h3`, `lMath`.
        pub changes: Entries<Change>,
        /// The objects that were made since the boot.
        pub nodes: Vec<Node>,
        /// Of the boot's nodes that ever change, those that it read and found as the boot left them.
        pub unchanged: Vec<u32>,
        /// Of the boot's variables and the built-ins that ever change, those that it read.
        pub read: Vec<JsString>,
        pub tape: TapePlace,
        /// The call was made during the boot.
        pub boot: bool,
        /// The case ends when the call returns.
        pub sync: bool,
        /// The recorded call had another text.
        pub variation: bool,
    }
}

sparse! {
    /// Where on its tape a call stands.
    pub struct TapePlace {}
    optional {
        /// How many steps came before it.
        pub at: u32,
        /// The last epoch at which it may read.
        pub until: u32,
        /// Its own steps, as pairs of start and end.
        pub plan: Vec<u32>,
        /// Its values of the clock and of randomness.
        pub series: Entries<Vec<Plain>>,
        /// How often each question had been asked already.
        pub repetitions: Entries<u32>,
        /// What the app and the host shared already, by its name on the tape.
        pub links: Entries<Value>,
    }
}

sparse! {
    /// What a call did. It has either `returned` or `threw`. Its effects are the steps of its plan.
    pub struct Expect {}
    optional {
        pub returned: Value,
        pub threw: Value,
        /// The outcome of each step of its generator.
        pub resumed: Vec<Outcome>,
        /// In version 1, when it called the functions among its arguments.
        pub calls: Vec<String>,
        /// Its calls to functions that it was given.
        pub callbacks: Vec<Callback>,
        /// The number and a hash of the calls that `callbacks` has no room for.
        pub more_callbacks: String,
        /// The functions and instances that it handed to the host, by step and slot: `12 0`.
        pub handed: Entries<Value>,
        /// Its calls to functions that settle a promise: the function and the argument.
        pub settled: Vec<(Value, Value)>,
        /// By variable id.
        pub variables: Entries<Value>,
        /// By their joined reference.
        pub changes: Entries<Change>,
        /// The objects that it made.
        pub nodes: Vec<Node>,
        /// How far it had got when it returned, if it went on afterwards.
        pub at_return: AtReturn,
        /// How many promises it left rejected with no handler, and their reasons.
        pub rejections: u32,
        pub rejected: Vec<Value>,
        /// The accepted changes to its effects.
        pub effects: Vec<Deviation>,
        /// What it cost the original. It bounds a run, and is not compared.
        pub steps: u64,
    }
}

sparse! {
    /// How a call ended.
    pub struct Outcome {}
    optional {
        pub returned: Value,
        pub threw: Value,
    }
}

sparse! {
    /// One call to a function that was passed in.
    pub struct Callback {
        pub callee: Value,
        pub args: Vec<Value>,
        /// How many steps of the tape the case had taken.
        pub after: u32,
    }
    optional {
        /// The case's own call had returned.
        pub later: bool,
    }
}

sparse! {
    /// The state at the moment when a call returned. It has nodes of its own.
    pub struct AtReturn {
        /// How many steps of the tape it had taken.
        pub taken: u32,
    }
    optional {
        pub variables: Entries<Value>,
        pub changes: Entries<Change>,
        pub nodes: Vec<Node>,
    }
}

sparse! {
    /// What a probe, or one line of a corpus, gave. Every object in it is new.
    pub struct ProbeResult {}
    optional {
        pub id: Raw<serde_json::Value>,
        pub returned: Value,
        pub threw: Value,
        pub nodes: Vec<Node>,
    }
}

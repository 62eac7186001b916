//! The app's values as cases and boots store them. `docs/formats.md` has examples.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::{Entries, JsString, Plain};
use crate::shapes::{sparse, tagged};

tagged! {
    /// A primitive, or a reference to an object.
    pub enum Value {
        Plain(Plain);
        "u" => Undefined,
        /// `-0`, `NaN` or an infinity.
        "n" => Number(text: String),
        "i" => BigInt(digits: String),
        "s" => Symbol(name: JsString),
        /// A node of the stored boot.
        "b" => Boot(index: u32),
        /// A node of the case's `given`.
        "r" => Given(index: u32),
        /// A node of the case's `expect`: an object that the call made.
        "new" => New(index: u32),
        /// An object of the host's, by its id on the tape.
        "h" => Host(id: u32),
        /// A built-in, such as `Array.prototype.map`.
        "l" => Builtin(name: JsString),
        "accessor" => Accessor(get: Box<Value>, set: Box<Value>),
        /// A missing element of an array.
        "hole" => Hole,
        /// A variable in its dead zone, or a global that does not exist.
        "unset" => Unset,
    }
}

/// What kind of object a node is. A node with no kind is an ordinary object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Object,
    Array,
    Arguments,
    Map,
    Set,
    WeakMap,
    WeakSet,
    Date,
    RegExp,
    Error,
    Promise,
    Boxed,
    Buffer,
    /// A typed array or a `DataView`.
    View,
    Proxy,
    Function,
    Bound,
    /// A function that was made from text.
    Compiled,
    /// A function that the engine made.
    Native,
    /// A function that settles a promise.
    Settler,
    /// What the app has added to an object of the host's.
    Host,
    /// A generator, an iterator or a `WeakRef`.
    Opaque,
    /// An object that the recorded call never looked into.
    Stub,
    /// The variables that closures share.
    Scope,
}

/// A function's id in the recording; null for one that the recording does not have.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FunctionId(pub Option<String>);

sparse! {
    /// One object, one level deep.
    pub struct Node {}
    optional {
        pub kind: Kind,
        /// Left out where it is the usual one for the kind.
        pub proto: Value,
        /// By key, in order. A symbol is `@@` and its name, so a private field is `@@#name`.
        pub props: Entries<Value>,
        /// For each property that is not plain, the sum of 1 (not writable), 2 (not enumerable) and 4 (not configurable).
        pub flags: Entries<u8>,
        /// It takes no new property.
        pub closed: bool,
        /// The elements of an array or a set, the keys and values of a map in turn, or what an iterator has left.
        pub items: Vec<Value>,
        /// The flags of a closed array's elements.
        pub item_flags: u8,
        /// A date's time, a buffer's bytes in base64, or a sparse array's length.
        pub inner: Value,
        /// What a boxed primitive holds.
        pub primitive: Value,
        /// A regular expression's source and flags.
        pub pattern: (JsString, JsString),
        /// A view's class, and where it lies in its buffer.
        pub r#type: String,
        pub buffer: Value,
        pub offset: u64,
        pub count: u64,
        /// In a probe's result, a view has its own length and bytes in place of a buffer.
        pub length: u64,
        pub bytes: String,
        /// A Proxy's target and handler, or a bound function's target, receiver and arguments. For a function that
        /// a compiled one returned: that one, its receiver and its arguments.
        pub parts: Vec<Value>,
        /// The arguments of `Function` that made a compiled function. With `parts`, the keys that lead to it from the result.
        pub texts: Vec<JsString>,
        pub id: FunctionId,
        /// The scope that a function closes over.
        pub scope: Value,
        /// The scope around a scope.
        pub parent: Value,
        /// By variable id: those of a scope, or those that a new function captured.
        pub vars: Entries<Value>,
        /// Where a method's `super` leads.
        pub above: Value,
        /// The class whose `prototype` it is.
        pub prototype_of: Value,
        pub fulfilled: Value,
        pub rejected: Value,
        /// For a promise that was settled after the call began: how many others were settled before it.
        pub later: u32,
        /// The kind of object that a stub stands for.
        pub of: Kind,
        /// Today's boot made it, and not the call.
        pub shared: bool,
    }
}

sparse! {
    /// How an object differs from what it was. Fields mean what they do in a node.
    pub struct Change {}
    optional {
        pub proto: Value,
        /// Those that were set or added.
        pub props: Entries<Value>,
        pub flags: Entries<u8>,
        pub removed: Vec<JsString>,
        /// All its keys, if one has moved.
        pub order: Vec<JsString>,
        pub closed: bool,
        /// The new number of items, or of a buffer's bytes.
        pub length: u64,
        /// By index.
        pub items: Entries<Value>,
        pub item_flags: u8,
        pub inner: Value,
        /// Where a buffer's changed bytes start, and those bytes in base64.
        pub offset: u64,
        pub bytes: String,
    }
}

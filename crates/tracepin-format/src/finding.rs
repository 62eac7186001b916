//! What a comparison can find, and what it can let pass. Callers tell findings apart by these, never by their words.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::Text;
use crate::report;

/// One way in which today's code did something else.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub kind: DifferenceKind,
    pub r#where: Text,
    pub recorded: Text,
    pub replayed: Text,
    /// The last part of `where`, as it is stored: a property's key, an index or a variable's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Text>,
    /// The effect on each side that has one, the recorded first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DifferenceKind {
    /// Another number, text or flag in the same place, or other bytes.
    Primitive,
    /// Another kind of value or container, or another class.
    OtherKind,
    /// Another number of items.
    Length,
    KeyAdded,
    KeyRemoved,
    KeyOrder,
    /// A property is writable, enumerable or configurable on one side only, or an object is frozen on one.
    Attributes,
    /// Another object, or one object where there were two, or the reverse.
    Aliasing,
    OtherFunction,
    /// A name is gone that code which no state runs still needs, in the app or outside it.
    LostName,
    /// The recorded call changed this, and today's leaves it alone.
    WriteMissing,
    /// The reverse.
    WriteExtra,
    /// A throw for a return, another class of error, a promise that settles otherwise, or other unhandled rejections.
    Outcome,
    /// Other calls to a function that was passed in, or to one that settles a promise.
    Callbacks,
    /// The same work, on the other side of the call's return.
    Timing,
    /// The same member of the same host object, with other arguments.
    EffectArguments,
    /// Another member or object in its place.
    OtherEffect,
    EffectMissing,
    EffectExtra,
}

/// One side of a difference in effects.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Effect {
    /// Its place on the tape.
    pub step: u32,
    /// The class of its target.
    pub interface: Text,
    pub member: Text,
    /// Whether scenes show what it does.
    pub observed: bool,
}

/// Why a comparison could not be finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The code asks the host something that the tape cannot answer.
    Unanswered,
    /// The boot ended at such a question, and the case may depend on the rest of it.
    UnfinishedBoot,
    MissingFunction,
    /// Several of today's functions could be the recorded one.
    AmbiguousFunction,
    MissingVariable,
    /// Today's boot has no object for a recorded one.
    MissingObject,
    /// The code reads an object or a variable that the recorded call did not.
    Stub,
    /// It reads state that changes after the boot, and is not in the case.
    StaleState,
    /// It gives an object from the boot where the recorded call made one.
    SharedObject,
    /// The state cannot be stored or built, such as a running generator.
    Unstorable,
    /// Code in the page's markup has been edited.
    EditedMarkup,
    /// The run has left the tape too often to go on.
    LostPlace,
    /// The code hangs, or ends its worker.
    Hang,
    /// It throws while it loads.
    Load,
    /// The worker gave no verdict.
    Worker,
}

/// A named rule by which a comparison lets something pass. `docs/limits.md` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Leniency {
    EngineWording,
    Stack,
    FunctionLayout,
    FunctionForm,
    Helper,
    LiftedClosure,
    UnmatchedFunction,
    WrappedCallback,
    OpaqueFunction,
    OneSidedVariable,
    AccessorForData,
    ModuleMarker,
    MovedBetweenScripts,
    Unsteady,
    ExtraRandom,
    RepeatedClock,
    LocaleOrder,
    CutTape,
    RecordedBoot,
    OldRecording,
}

/// How often each applied.
pub type Leniencies = BTreeMap<Leniency, u64>;

/// `Leniencies: helper (2), stack (1).`, or nothing if none applied.
pub fn describe(leniencies: &Leniencies) -> Option<String> {
    let name = |leniency: &Leniency| serde_json::json!(leniency).as_str().unwrap_or_default().to_owned();
    let each: Vec<String> = leniencies.iter().map(|(leniency, hits)| format!("{} ({hits})", name(leniency))).collect();
    (!each.is_empty()).then(|| format!("Leniencies: {}.", each.join(", ")))
}

impl From<&Difference> for report::Difference {
    fn from(Difference { r#where, recorded, replayed, .. }: &Difference) -> Self {
        Self { r#where: r#where.0.clone(), recorded: recorded.0.clone(), replayed: replayed.0.clone() }
    }
}

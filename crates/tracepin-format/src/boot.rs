//! All that the app holds when its boot is over.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::{Entries, JsString};
use crate::shapes::sparse;
use crate::tape::{Deviation, StoredBase};
use crate::value::{Change, Node, Value};

sparse! {
    /// The original's heap after one tape's boot. Cases refer into it, and replay walks it beside today's.
    pub struct StoredBoot {
        /// Objects, then scopes.
        pub nodes: Vec<Node>,
        /// By variable id.
        pub globals: Entries<Value>,
        /// What the app handed to the host, by its name on the tape.
        pub callbacks: Entries<Value>,
        /// For a host object's id, the node of what the app added to it.
        pub hosts: Entries<u32>,
        /// The nodes that change after the boot.
        pub changing: Vec<u32>,
        /// The same for variables, by their ids, and for built-ins, by their joined references.
        pub changing_variables: Vec<JsString>,
    }
    optional {
        /// The version of its own encoding and of its cases'. It is 1 if absent.
        pub version: u32,
        /// How the boot changed each built-in.
        pub builtins: Entries<Change>,
        /// The places that differ between two boots of the original, as `<node> <key>`.
        pub unsteady: Vec<JsString>,
        /// The globals that the app sets and never reads, which are there for other code.
        pub exports: Vec<JsString>,
        /// The functions that those hold for other code, each as the global and its key.
        pub offers: Vec<Vec<JsString>>,
        /// In a file only: where its nodes are, if it has most of them in common with other boots.
        pub base: StoredBase,
    }
}

/// The accepted changes to a boot.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BootChanges {
    pub effects: Vec<Deviation>,
    pub data: Vec<BootChange>,
}

sparse! {
    /// One accepted difference in the heap, as it was shown.
    pub struct BootChange {
        pub r#where: JsString,
        pub recorded: JsString,
        pub replayed: JsString,
    }
    optional {
        /// A hash of today's value, which `replayed` may show only in part.
        pub digest: String,
    }
}

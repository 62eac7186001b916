//! The messages that choose and run the rows of a pure function's table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::finding::{Difference, Leniencies};
use crate::json::{Raw, Text};
use crate::tape::Outgoing;

/// A pure function with all that it needs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Slice {
    /// The body of a function of `$$`, the probes, that returns the subject.
    pub code: String,
    /// What its text tells of each parameter.
    pub shapes: Vec<Shape>,
    /// The source of the strings and patterns in it.
    pub words: Vec<String>,
    /// A trace has only those arguments of an arrow function that are plain names.
    pub arrow: bool,
}

/// What kind of input suits a parameter.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Shape {
    pub number: bool,
    pub text: bool,
    pub truth: bool,
    pub list: bool,
    /// A list or a string.
    pub sequence: bool,
    pub date: bool,
    pub optional: bool,
    /// How many elements it reads by their position.
    pub size: u32,
    pub items: Option<Box<Shape>>,
    pub fields: BTreeMap<String, Shape>,
}

/// A call as a trace previews it. `returned` and `threw` are lists of one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub args: Raw<Vec<Outgoing>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned: Option<Raw<Vec<Outgoing>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threw: Option<Raw<Vec<Outgoing>>>,
    #[serde(default)]
    pub effects: u64,
    /// No script has changed since, so today's function must give the same result.
    #[serde(skip_deserializing)]
    pub is_of_today: bool,
}

impl Call {
    /// How it shows that its function is not pure.
    pub fn impurity(&self) -> Option<String> {
        if self.effects > 0 {
            return Some("reached the host in a recorded call".into());
        }
        self.args.get().contains(r#"["h","#).then(|| "was given an object of the host in a recorded call".into())
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Chosen {
    pub rows: Vec<String>,
    /// How a recorded call differs from a run of the function alone.
    pub contradiction: Option<Text>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Checked {
    pub rows: Vec<CheckedRow>,
    pub tolerated: BTreeMap<String, u64>,
    pub leniencies: Leniencies,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct CheckedRow {
    pub args: Option<String>,
    /// None if it passed.
    pub message: Option<String>,
    #[serde(default)]
    pub differences: Vec<Difference>,
    /// The row that would pass.
    pub today: Option<String>,
}

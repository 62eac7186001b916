//! What `generate-replay --shard` hands to `generate-replay --merge`: its tapes, with their first round of cases.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::fixture::Tape;
use crate::protocol::{CarvedCase, Carving, Survey, Wanted};
use crate::shard::Part;
use crate::version::{Format, Version};

pub const FORMAT: Format = Format::new("tracepin.generate-shard", 1, 1);

#[derive(Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub version: Version,
    pub part: Part,
    /// By their index among all the tapes.
    pub tapes: BTreeMap<usize, Piece>,
}

#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub surveyed: Surveyed,
    pub cut: Option<Cut>,
    /// The stored tape and its boot, in base64.
    pub files: [Option<String>; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surveyed {
    pub tape: Tape,
    pub survey: Survey,
    /// False once a run of it has failed: it then gets no test at all.
    pub is_usable: bool,
}

/// What one round made of one tape, or its worker's fault.
#[derive(Serialize, Deserialize)]
pub struct Cut {
    pub wanted: Wanted,
    pub result: Result<(Carving, Vec<CarvedCase>), String>,
}

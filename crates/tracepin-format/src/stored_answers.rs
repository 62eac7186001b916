//! The workers' answers of a replay, stored so that they can be judged later, or with those of other machines.
//!
//! Retirement and root causes depend on all the answers, so shards exchange answers and not verdicts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::protocol::Answer;
use crate::shard::Part;
use crate::version::{Format, Version};

pub const STORED_ANSWERS: Format = Format::new("tracepin.replay-shard", 1, 1);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredAnswers {
    #[serde(flatten)]
    pub version: Version,
    pub part: Part,
    /// By the id of their entry.
    pub answers: BTreeMap<String, Answer>,
}

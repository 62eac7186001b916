//! A line of the ledger.

use serde::Serialize;
use serde_json::Value;

use crate::version::{Format, Version};

pub const LEDGER: &str = ".lab/ledger.jsonl";
pub const FORMAT: Format = Format::new("tracepin.ledger-entry", 1, 1);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Green,
    /// A partial success.
    Yellow,
    Red,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(flatten)]
    pub version: Version,
    pub kind: &'a str,
    pub unix_seconds: u64,
    pub validator: &'a str,
    #[serde(flatten)]
    pub details: Value,
}

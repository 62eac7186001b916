//! The jobs that workers take, and their answers.

use std::collections::BTreeMap;

use camino::Utf8Path;
use serde::de::{Deserializer, Error, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::config::Tolerance;
use crate::fixture::Opaque;
use crate::report::{self, Verdict};

#[derive(Debug, Serialize)]
#[serde(tag = "job", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Job<'a> {
    Survey {
        program: &'a Utf8Path,
        trace: &'a Utf8Path,
        tape: &'a Utf8Path,
    },
    Carve {
        program: &'a Utf8Path,
        tape: &'a Utf8Path,
        boot: &'a Utf8Path,
        cases: &'a Utf8Path,
        tolerance: &'a Tolerance,
        wanted: &'a BTreeMap<String, Vec<u64>>,
    },
    Cases {
        program: &'a Utf8Path,
        tape: &'a Utf8Path,
        boot: &'a Utf8Path,
        cases: &'a Utf8Path,
        tolerance: &'a Tolerance,
        check_boot: bool,
        accept: bool,
        first_failure: bool,
        observe: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        boot_accepted: Option<&'a RawValue>,
    },
    State {
        program: &'a Utf8Path,
        tape: &'a Utf8Path,
        tolerance: &'a Tolerance,
        accept: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        accepted: Option<&'a RawValue>,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Survey {
    pub divergence: Option<Text>,
    pub page: String,
    pub scripts: Vec<String>,
    pub ran: BTreeMap<String, u64>,
    pub calls: Vec<SurveyedCall>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SurveyedCall {
    pub function: String,
    pub ordinal: u64,
    pub steps: u64,
    pub boot: bool,
    pub features: Vec<Text>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Carving {
    pub dropped: Vec<Dropped>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Dropped {
    pub function: String,
    pub reason: Text,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CarvedCase {
    pub function: String,
    pub ordinal: u64,
    pub key: Text,
    pub call: Text,
    pub result: Text,
    #[serde(default)]
    pub notes: Vec<Text>,
    #[serde(default)]
    pub reaches: Vec<String>,
    pub given: Opaque,
    pub expect: Opaque,
}

impl CarvedCase {
    pub fn is_variation(&self) -> bool {
        #[derive(Deserialize)]
        struct Given {
            variation: Option<serde::de::IgnoredAny>,
        }
        serde_json::from_str(self.given.get()).is_ok_and(|Given { variation }| variation.is_some())
    }
}

/// A worker's verdict on a case, a boot or a state replay.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// Set in the line that announces a case, which has nothing else.
    #[serde(skip_serializing)]
    pub start: Option<String>,
    pub case: Option<String>,
    pub verdict: Option<Verdict>,
    pub message: Option<Text>,
    pub difference: Option<Difference>,
    pub missing: Vec<String>,
    pub load: bool,
    #[serde(rename = "readsBoot")]
    pub reads_boot: bool,
    #[serde(rename = "extraLoad")]
    pub extra_load: Option<Text>,
    pub reached: Option<Vec<u32>>,
    /// For a boot, a hash of all that it left, unless some of that cannot be read.
    pub digest: Option<String>,
    #[serde(rename = "masked")]
    pub tolerated: BTreeMap<String, u64>,
    pub accepted: Option<Opaque>,
    pub result: Option<Text>,
    pub notes: Option<Vec<Text>>,
    pub usage: Usage,
}

/// What a boot or a case used of the code. It is empty unless the job asked to `observe`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The program's numbers of the branches taken: all in its own function, and of the others those new to the job.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<u32>,
    /// The recorded ids of the module variables that it assigned to, or through which it changed an object.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Difference {
    r#where: Text,
    recorded: Text,
    replayed: Text,
}

impl Answer {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict: Some(verdict), message: Some(Text(message.into())), ..Self::default() }
    }

    /// An answer that names no verdict has not passed.
    pub fn verdict(&self) -> Verdict {
        self.verdict.unwrap_or(Verdict::Inconclusive)
    }

    pub fn message(&self) -> &str {
        self.message.as_ref().map_or("", |message| &message.0)
    }
}

impl From<Difference> for report::Difference {
    fn from(Difference { r#where, recorded, replayed }: Difference) -> Self {
        Self { r#where: r#where.0, recorded: recorded.0, replayed: replayed.0 }
    }
}

/// A JavaScript string, whose lone surrogates become U+FFFD, or the JSON of another value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        let json = <&RawValue>::deserialize(deserializer)?.get();
        if !json.starts_with('"') {
            return Ok(Self(json.into()));
        }
        serde_json::Deserializer::from_str(json).deserialize_bytes(Lossy).map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_surrogate_spoils_no_answer() {
        let line = r#"{"verdict":"failed","message":"a\ud800","accepted":["\ud800"]}"#;
        let answer: Answer = serde_json::from_str(line).unwrap();
        assert!(answer.message().starts_with("a\u{fffd}"));
        assert_eq!(answer.accepted.unwrap().get(), r#"["\ud800"]"#);
    }
}

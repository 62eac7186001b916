//! All that enters the app in one state, apart from its own files: the date, chance, and what servers answered.
//!
//! Secrets are stored as their stand-ins. An address on the app's own origin is stored as its path.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::login::Login;
use crate::states::Step;

pub type Headers = Vec<(String, String)>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Inputs {
    /// Where `Math.random` and `crypto`'s random values start.
    pub seed: [u32; 2],
    /// When the state starts, as `Date.parse` reads it.
    pub date: String,
    pub time_zone: String,
    pub locale: String,
    pub login: Login,
    /// What each `${env:NAME}` stands for.
    pub variables: BTreeMap<String, String>,
    /// The steps that spell out a secret, by their number from 1, as they are run.
    pub steps: BTreeMap<usize, Step>,
    /// The query of the entry as it is opened, if it spells out a secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// Each stand-in, with the kind of its secret.
    pub stand_ins: BTreeMap<String, SecretKind>,
    /// In the order in which the app got them.
    pub answers: Vec<Answer>,
    /// In the order in which the app opened them.
    pub channels: Vec<Channel>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SecretKind {
    Cookie,
    Env,
    Field,
    Login,
    Password,
    Pattern,
    Token,
}

/// A place in a run. The load of the entry is step 0, and frames count from the start of their step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moment {
    pub step: usize,
    pub frame: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub request: Request,
    pub reply: Reply,
    /// When it came, if the clock had to go on without it, as for a long poll.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<Moment>,
    /// The file of the workspace that it was made from. It holds only while that file stays as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The same for the files that went into that one, such as partials.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Source>,
    /// A mock gave it, so it holds even where the workspace has a file at that path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_mocked: bool,
}

/// The part of a request that is up to the app.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub method: String,
    pub url: String,
    /// In lower case, and in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Headers,
    /// One that is large or no text is told by its size and hash.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    Response(Response),
    /// The server could not be reached.
    Failed,
    /// Nothing had come when the state ended.
    Open,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Response {
    pub status: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phrase: Option<String>,
    pub headers: Headers,
    /// The SHA-256 that its body is stored under.
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub file: String,
    pub sha256: String,
}

/// A WebSocket or a stream of events.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    pub url: String,
    pub protocols: String,
    pub deliveries: Vec<Delivery>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delivery {
    pub at: Moment,
    /// How many messages the app had sent by then.
    pub sent: usize,
    pub arrival: Arrival,
}

/// One event of a channel.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Arrival {
    /// The type of the event.
    pub name: String,
    /// A message, or the protocol that was agreed, or the reason for closing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// A binary message, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_event_id: Option<String>,
    /// Why a socket closed, or a stream's `readyState` after an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<u16>,
}

pub fn without_query(url: &str) -> &str {
    url.split('?').next().unwrap_or_default()
}

impl Request {
    /// Its address without the query.
    pub fn path(&self) -> &str {
        without_query(&self.url)
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

impl Answer {
    /// One that came in time, and from no file or mock.
    pub fn new(request: Request, reply: Reply) -> Self {
        Self { request, reply, late: None, source: None, parts: Vec::new(), is_mocked: false }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.source.iter().chain(&self.parts)
    }

    pub fn response(&self) -> Option<&Response> {
        match &self.reply {
            Reply::Response(response) => Some(response),
            Reply::Failed | Reply::Open => None,
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.method, self.url)?;
        for (name, value) in &self.headers {
            write!(formatter, " [{name}: {value}]")?;
        }
        if self.body.is_empty() { Ok(()) } else { write!(formatter, " {}", self.body) }
    }
}

impl fmt::Display for SecretKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

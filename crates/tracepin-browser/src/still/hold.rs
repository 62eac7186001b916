//! What a page is told when it is held still, and what it says of its own accord.

use serde::{Deserialize, Serialize};
use tracepin_format::inputs::Arrival;
use tracepin_format::series::EventKind;

use super::grace::Patience;
use crate::chrome::{Emulation, Script};

/// An expression for what `runtime-js/scene/page.js` offers.
pub const STILL: &str = "globalThis[Symbol.for('tracepin.still')]";
/// The same where nothing may change. To the engine, `Symbol.for` is a change.
pub const STILL_PURELY: &str =
    "globalThis[Reflect.ownKeys(globalThis).find((key) => String(key) === 'Symbol(tracepin.still)')]";
pub const BINDING: &str = "__tracepinStill";

#[derive(Debug, Clone, Default)]
pub struct Hold {
    /// When the visit starts, as `Date.parse` reads it.
    pub date: String,
    /// A scene test has none, and always gets the same numbers.
    pub seed: Option<[u32; 2]>,
    /// None leaves the machine's.
    pub time_zone: Option<String>,
    pub locale: Option<String>,
    pub frames_after_step: u32,
    /// Holds chance alone.
    pub real_time: bool,
    pub ignores_security_policy: bool,
    pub patience: Patience,
    /// A line of text is put in at once, up to its last key, which saves a rest for each of the others.
    pub pastes: bool,
    pub storage_fault: Option<StorageFault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StorageFault {
    /// Each key has a value that is no JSON.
    Damaged,
    Full,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Settings<'a> {
    date: &'a str,
    seed: Option<[u32; 2]>,
    real_time: bool,
    is_recorded: bool,
    network: Option<Sockets>,
    storage_fault: Option<StorageFault>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sockets {
    is_live: bool,
    relayed: Option<[String; 2]>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    /// A document or a worker has a clock of its own.
    Started {
        url: String,
    },
    /// A worker has closed itself.
    Ended,
    /// The page can do nothing until its next request is answered.
    Blocking,
    Event {
        kind: EventKind,
        text: String,
    },
    /// The app wrote to `document.cookie`. `lifetime` is the milliseconds until the date that it gave.
    Cookie {
        text: String,
        lifetime: Option<f64>,
    },
    /// The app has made an address for a blob. `content` sums up its bytes.
    Blob {
        url: String,
        content: String,
    },
    Opened {
        channel: usize,
        url: String,
        protocols: String,
    },
    Sent {
        channel: usize,
        text: String,
    },
    Closed {
        channel: usize,
        awaits_reply: bool,
    },
    Arrived {
        channel: usize,
        #[serde(flatten)]
        arrival: Arrival,
    },
}

impl Hold {
    /// `relayed` is the host that the browser sees, and the one that its server really has.
    pub fn script(&self, is_recorded: bool, is_live: bool, relayed: Option<[String; 2]>) -> Script {
        let network = self.seed.map(|_| Sockets { is_live, relayed });
        let Self { ref date, seed, real_time, storage_fault, .. } = *self;
        let settings = Settings { date, seed, real_time, is_recorded, network, storage_fault };
        let settings = serde_json::to_string(&settings).unwrap_or_default();
        let source = format!("{}.holdStill({settings})", tracepin_runtime::script("still"));
        Script { source, binding: BINDING, world: None }
    }

    pub fn emulation(&self) -> Emulation {
        Emulation {
            time_zone: self.time_zone.clone(),
            locale: self.locale.clone(),
            stops_animations: !self.real_time,
            ignores_security_policy: self.ignores_security_policy,
        }
    }
}

//! The settings for scenes, and the files of scene and smoke tests.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::version::{Format, Version};

pub const SCENES: &str = ".lab/characterize/scenes";
pub const BASELINES: &str = "parity/baseline";
/// The last `verify-states`, in the form of a replay's report.
pub const SCENE_REPORT: &str = ".lab/characterize/reports/scene-report.json";

/// Stands in a stored scene for a value that the app computes from a secret. Any value passes there.
pub const DERIVED: &str = "[derived from a secret]";

pub const SCENE: Format = Format::new("tracepin.scene", 1, 1);

/// What a scene test expects.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredScene {
    #[serde(flatten)]
    pub version: Version,
    pub state: String,
    /// Why it replaced an earlier one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    pub scene: Scene,
}

/// A state as data, at its end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The state's expression, in a form that keeps `Map`, `NaN` and their kin apart.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "even_if_null")]
    pub snapshot: Option<Value>,
    /// What each inspector returned, by its name.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub inspectors: Map<String, Value>,
    /// The Three.js scene graphs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub three: Option<Value>,
    /// Uncaught errors.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// One line for each node of the accessibility tree.
    pub accessibility: Vec<String>,
}

fn even_if_null<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// How tracepin holds the states still, and what it sees of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// ES modules that run in the page. What each one's default export returns joins the scene.
    pub inspectors: Vec<String>,
    /// What screenshots leave out.
    pub masks: Vec<Mask>,
    /// Two pixels match if no channel differs by more than this, out of 255.
    pub color_tolerance: u8,
    /// How many pixels of a screenshot may differ.
    pub pixel_tolerance: u64,
    /// How long the page runs on after a state's last step, by its own clock.
    pub settle_ms: u64,
    /// The date at which each state starts, in ISO 8601.
    pub date: String,
    /// Leaves the page the real date, timers and animation frames. A recording then cannot be run sealed.
    pub real_time: bool,
    /// Errors during boot that the app has in production too, each as a part of its message.
    pub known_boot_errors: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            inspectors: Vec::new(),
            masks: Vec::new(),
            color_tolerance: 2,
            pixel_tolerance: 0,
            settle_ms: 500,
            date: "2024-01-15T12:00:00Z".into(),
            real_time: false,
            known_boot_errors: Vec::new(),
        }
    }
}

impl Settings {
    /// The selectors of the elements that are masked in a state.
    pub fn selectors(&self, state: &str) -> Vec<String> {
        let selector =
            |mask: &Mask| if let Mask::Selector { selector, .. } = mask { Some(selector.clone()) } else { None };
        self.masks.iter().filter(|mask| mask.applies_to(state)).filter_map(selector).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum Mask {
    /// Covers each element that this CSS selector matches, and leaves it out of the accessibility tree.
    Selector {
        selector: String,
        /// Only in these states.
        #[serde(default)]
        states: Vec<String>,
    },
    /// Covers `[left, top, width, height]`, in pixels.
    Region {
        region: [u32; 4],
        /// Only in these states.
        #[serde(default)]
        states: Vec<String>,
    },
}

impl Mask {
    pub fn states(&self) -> &[String] {
        let (Self::Selector { states, .. } | Self::Region { states, .. }) = self;
        states
    }

    pub fn applies_to(&self, state: &str) -> bool {
        self.states().is_empty() || self.states().iter().any(|named| named == state)
    }
}

impl fmt::Display for Mask {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Selector { selector, .. } => write!(formatter, "selector {selector}"),
            Self::Region { region, .. } => write!(formatter, "region {region:?}"),
        }
    }
}

//! The settings and the places of scene and smoke tests.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const SCENES: &str = ".lab/characterize/scenes";
pub const BASELINES: &str = "parity/baseline";
/// The last `verify-states`, in the form of a replay's report.
pub const SCENE_REPORT: &str = ".lab/characterize/reports/scene-report.json";

/// How scene and smoke tests see the states.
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
    /// Leaves the page the real date, timers and animation frames.
    pub real_time: bool,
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
        }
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

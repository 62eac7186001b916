//! How the app was opened for its scene and smoke tests, which cannot be given flags.

use serde::{Deserialize, Serialize};

use crate::config::Mode;
use crate::version::{Format, Version};

pub const FILE: &str = ".lab/characterize/scene-launch.json";
pub const FORMAT: Format = Format::new("tracepin.scene-launch", 1, 1);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SceneLaunch {
    #[serde(flatten)]
    pub version: Version,
    pub bundles: Vec<String>,
    pub mode: Option<Mode>,
    pub url: Option<String>,
}

//! The stored scenes and baselines, and how the app was opened for them.

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracepin_browser::Launch;
use tracepin_format::config::Mode;
use tracepin_format::files;
use tracepin_format::fixture::write_json;
use tracepin_format::layout::Workspace;
use tracepin_format::version::{Format, Version};

use crate::picture::Picture;
use crate::{Case, Kind};

pub const LAUNCH: &str = ".lab/characterize/scene-launch.json";
const SCENE_FORMAT: Format = Format::new("tracepin.scene", 1, 1);
const LAUNCH_FORMAT: Format = Format::new("tracepin.scene-launch", 1, 1);
const RESTORE: &str = "help: restore it from version control, or delete it and take it again from the unchanged code";

/// What a case looks at.
#[derive(Debug, Clone)]
pub enum Shown {
    Scene(Value),
    Picture(Picture),
}

#[derive(Serialize, Deserialize)]
struct StoredScene {
    #[serde(flatten)]
    version: Version,
    state: String,
    /// Why it replaced an earlier one.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<String>,
    scene: serde_json::Map<String, Value>,
}

/// The flags that the tests cannot be given.
#[derive(Serialize, Deserialize)]
struct StoredLaunch {
    #[serde(flatten)]
    version: Version,
    bundles: Vec<String>,
    mode: Option<Mode>,
    url: Option<String>,
}

impl Shown {
    /// None if it has not been taken.
    pub fn load(workspace: &Workspace, case: &Case) -> Result<Option<Self>> {
        let file = case.expectation();
        Ok(match case.kind {
            _ if !case.is_taken(workspace) => None,
            Kind::Scene => Some(Self::Scene(read::<StoredScene>(workspace, &file, SCENE_FORMAT)?.scene.into())),
            Kind::Smoke => {
                let picture =
                    std::fs::read(workspace.path(&file)).map_err(Into::into).and_then(|b| Picture::decode(&b));
                Some(Self::Picture(picture.with_context(|| format!("{file} is not a whole PNG image\n{RESTORE}"))?))
            }
        })
    }

    /// Writes it in the form of an expectation.
    pub fn save(&self, workspace: &Workspace, file: &str, state: &str, reason: Option<&str>) -> Result<()> {
        match self {
            Self::Picture(picture) => files::write(&workspace.path(file), picture.encode()?),
            Self::Scene(scene) => {
                let (version, scene) = (SCENE_FORMAT.current(), scene.as_object().cloned().unwrap_or_default());
                let stored = StoredScene { version, state: state.into(), accepted: reason.map(Into::into), scene };
                write_json(&workspace.path(file), &stored)
            }
        }
    }
}

/// These flags, or the stored ones if they do not say how to open the app.
pub fn launch(workspace: &Workspace, flags: &Launch) -> Result<Launch> {
    if is_given(flags) || !workspace.path(LAUNCH).exists() {
        return Ok(flags.clone());
    }
    let StoredLaunch { bundles, mode, url, .. } = read(workspace, LAUNCH, LAUNCH_FORMAT)?;
    Ok(Launch { bundles, mode, url, ..flags.clone() })
}

pub fn save_launch(workspace: &Workspace, flags: &Launch) -> Result<()> {
    if !is_given(flags) {
        return Ok(());
    }
    let (bundles, url) = (flags.bundles.clone(), flags.url.as_deref().and_then(tracepin_browser::without_login));
    write_json(
        &workspace.path(LAUNCH),
        &StoredLaunch { version: LAUNCH_FORMAT.current(), bundles, mode: flags.mode, url },
    )
}

fn is_given(flags: &Launch) -> bool {
    !flags.bundles.is_empty() || flags.mode.is_some() || flags.url.is_some()
}

fn read<T: DeserializeOwned>(workspace: &Workspace, file: &str, format: Format) -> Result<T> {
    let text = files::read_text(&workspace.path(file))?;
    let damaged = |error| anyhow!("{file} is damaged: {error}\n{RESTORE}");
    format.check(&serde_json::from_str(&text).map_err(damaged)?, file)?;
    serde_json::from_str(&text).map_err(damaged)
}

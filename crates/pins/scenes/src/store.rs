//! The stored scenes and baselines, and how the app was opened for them.

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use tracepin_browser::Launch;
use tracepin_browser::scene::Picture;
use tracepin_format::files;
use tracepin_format::fixture::write_json;
use tracepin_format::layout::Workspace;
use tracepin_format::scene_launch::{self, SceneLaunch};
use tracepin_format::scenes::{SCENE, Scene, StoredScene};
use tracepin_format::version::Format;

use crate::case::{Case, Kind};

const RESTORE: &str = "help: restore it from version control, or delete it and take it again from the unchanged code";

/// What a case looks at.
#[derive(Debug, Clone)]
pub enum Shown {
    Scene(Box<Scene>),
    Picture(Picture),
}

impl Shown {
    /// None if it has not been taken.
    pub fn load(workspace: &Workspace, case: &Case) -> Result<Option<Self>> {
        let file = case.expectation();
        Ok(match case.kind {
            _ if !case.is_taken(workspace) => None,
            Kind::Scene => Some(Self::Scene(read::<StoredScene>(workspace, &file, SCENE)?.scene.into())),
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
                let accepted = reason.map(Into::into);
                let stored =
                    StoredScene { version: SCENE.current(), state: state.into(), accepted, scene: (**scene).clone() };
                write_json(&workspace.path(file), &stored)
            }
        }
    }
}

/// These flags, or the stored ones if they do not say how to open the app.
pub fn launch(workspace: &Workspace, flags: &Launch) -> Result<Launch> {
    if is_given(flags) || !workspace.path(scene_launch::FILE).exists() {
        return Ok(flags.clone());
    }
    let SceneLaunch { bundles, mode, url, .. } = read(workspace, scene_launch::FILE, scene_launch::FORMAT)?;
    Ok(Launch { bundles, mode, url, ..flags.clone() })
}

pub fn save_launch(workspace: &Workspace, flags: &Launch) -> Result<()> {
    if !is_given(flags) {
        return Ok(());
    }
    let (bundles, url) = (flags.bundles.clone(), flags.url.as_deref().and_then(tracepin_browser::without_login));
    write_json(
        &workspace.path(scene_launch::FILE),
        &SceneLaunch { version: scene_launch::FORMAT.current(), bundles, mode: flags.mode, url },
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

//! The original's runs under other circumstances, which one `verify` keeps for the next.
//!
//! A sealed run depends only on what the name of its file stands for, and on the machine. So a kept one can show that
//! today's code is the same, and any difference from it is settled by new runs.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use tracepin_browser::Ending;
use tracepin_browser::session::Session;
use tracepin_browser::tour::{Course, Seen};
use tracepin_browser::visit::steps_of;
use tracepin_format::layout::CACHE;
use tracepin_format::scenes::Scene;
use tracepin_format::seal::File;
use tracepin_format::series::StepScenes;
use tracepin_format::{files, trace};

use crate::runner::Run;
use crate::sealed::judge::Sealed;

const ENDING: &str = ".json.gz";

pub struct Kept {
    /// That of the state.
    folder: Utf8PathBuf,
    /// Stands for the seal, the settings and tracepin itself.
    prefix: String,
    path: Utf8PathBuf,
}

/// As much of a run as is compared.
#[derive(Serialize, Deserialize)]
struct Shown {
    steps: Vec<StepScenes>,
    ending: Option<Scene>,
    files: BTreeMap<String, File>,
    missing: Vec<String>,
}

impl Kept {
    pub fn new(session: &Session, state: &Sealed, course: &Course) -> Result<Self> {
        let tool = std::env::current_exe()?.metadata()?.modified()?;
        let prefix = format!("{:.12}", files::digest(format!("{:?}", (tool, &state.digest, &session.config))));
        let steps = Vec::from_iter(steps_of(&state.chain.0).map(|(step, _)| step));
        let name = files::digest(format!("{:?}", (steps, &course.inputs, course.circumstance, course.pastes)));
        let folder = session.workspace.path(CACHE).join("circumstances").join(trace::file_stem(state.chain.id()));
        Ok(Self { path: folder.join(format!("{prefix}-{name:.20}{ENDING}")), folder, prefix })
    }

    pub fn load(&self) -> Option<Run> {
        let Shown { steps, ending, files, missing } =
            serde_json::from_str(&files::read_gzipped(&self.path).ok()?).ok()?;
        let ending = ending.map(|scene| Ending { scene, ..Ending::default() });
        Some(Run { seen: Seen { steps, ending, files, missing, ..Seen::default() }, failure: None, screenshot: None })
    }

    pub fn save(&self, run: &Run) -> Result<()> {
        let Seen { steps, ending, files, missing, .. } = run.seen.clone();
        let shown = Shown { steps, ending: ending.map(|it| it.scene), files, missing };
        files::write(&self.path, files::gzip(&serde_json::to_vec(&shown)?)?)?;
        let is_outdated = |name: &str| name.ends_with(ENDING) && !name.starts_with(&self.prefix);
        let mut outdated = self.folder.read_dir_utf8()?.flatten().filter(|entry| is_outdated(entry.file_name()));
        outdated.try_for_each(|entry| files::remove(entry.path()))
    }
}

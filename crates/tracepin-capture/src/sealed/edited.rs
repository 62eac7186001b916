//! Which states an edit can reach that replay does not see: to markup, styles, assets, data or other scripts.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use percent_encoding::percent_decode_str;
use tracepin_app::site;
use tracepin_browser::Launch;
use tracepin_browser::secrets::without_tokens;
use tracepin_format::config::{Config, Mode};
use tracepin_format::files;
use tracepin_format::inputs::{Answer, Source};
use tracepin_format::layout::{CONFIG, STATES, Workspace};
use tracepin_format::seal::{self, Seal};
use tracepin_format::seals::Seals;
use tracepin_format::states::States;

use super::chrome::launch_or_pinned;
use super::dev_server::DevServer;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edited {
    pub state: String,
    /// The files that were edited, removed, or are there now and were not.
    pub files: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct Edits {
    pub states: Vec<Edited>,
    /// The states whose actions are not those of their seals.
    pub with_other_actions: BTreeSet<String>,
    pub unsealed: BTreeSet<String>,
    /// The files that the states load beside their bundles, edited or not, and those that they ask for in vain.
    pub loaded: BTreeSet<String>,
}

/// Reads today's files as they are, so the app must have been built.
pub fn edited(workspace: &Workspace, launch: &Launch) -> Result<Edits> {
    let (states, config) = (States::load(workspace)?, Config::load(workspace)?);
    let launch = launch_or_pinned(workspace, launch)?;
    let app = site::plan(workspace, &config, launch.mode, launch.url.as_deref())?;
    let root = app.root.clone().or(states.root.clone()).map(|root| workspace.relative(root));
    let seals = Seals::pinned(workspace);
    let mut digests = HashMap::new();
    let mut is_edited = |Source { file, sha256 }: &Source| {
        let read = |file: &String| std::fs::read(workspace.path(file)).ok().map(files::digest);
        digests.entry(file.clone()).or_insert_with_key(read).as_ref() != Some(sha256)
    };

    let mut dev_server = DevServer::new(workspace, &app, &config);
    let mut edits = Edits::default();
    for state in &states.states {
        let Some(seal) = seals.load(&state.id)? else {
            edits.unsealed.insert(state.id.clone());
            continue;
        };
        let Seal { inputs, original, .. } = &seal;
        let unseen = original.files.values().filter(|file| !file.is_replayed).flat_map(|file| &file.source);
        let sources = unseen.chain(inputs.answers.iter().flat_map(Answer::sources));
        let mut files: BTreeSet<_> = sources.filter(|source| is_edited(source)).map(|it| it.file.clone()).collect();

        let absent =
            original.files.iter().filter(|(_, file)| file.response.status == 404).map(|(path, _)| path.as_str());
        let answered =
            inputs.answers.iter().filter(|answer| answer.source.is_none()).map(|answer| answer.request.path());
        let paths = absent.chain(answered).filter(|path| path.starts_with('/'));
        let places = paths.filter_map(|path| Some(file_for(workspace, original.root.as_ref()?, path)));
        let (added, absent): (Vec<_>, Vec<_>) = places.partition(|file| workspace.path(file).is_file());
        files.extend(added);
        edits.loaded.extend(absent);
        if files.is_empty() && app.mode == Some(Mode::Dev) {
            files.extend(dev_server.first_made_otherwise(original)?);
        }

        let chain = states.chain(&state.id)?;
        let is_other_root = root.is_some() && root != original.root;
        let is_other_entry = states
            .entry
            .as_ref()
            .filter(|_| chain[0].entry.is_none())
            .is_some_and(|entry| !original.entry.ends_with(&without_tokens(entry.trim_start_matches("./"))));
        let has_other_actions = !seal.has_actions_of(&chain);
        edits.with_other_actions.extend(has_other_actions.then(|| state.id.clone()));
        // Such a state is a new one, and the tapes of the earlier one still hold.
        if has_other_actions && files.is_empty() && !is_other_root {
            continue;
        }
        let is_rewritten =
            has_other_actions || original.conditions != seal::conditions(&chain) || original.snapshot != state.snapshot;
        files.extend((is_rewritten || is_other_entry).then(|| STATES.to_owned()));
        files.extend(is_other_root.then(|| CONFIG.to_owned()));
        if !files.is_empty() {
            edits.states.push(Edited { state: state.id.clone(), files });
        }
    }
    edits.loaded.extend(digests.into_keys());
    Ok(edits)
}

/// What a server of that folder would send for a path.
fn file_for(workspace: &Workspace, root: &str, path: &str) -> String {
    let place = workspace.path(root).join(percent_decode_str(&path[1..]).decode_utf8_lossy().as_ref());
    workspace.relative(if place.is_dir() { place.join("index.html") } else { place })
}

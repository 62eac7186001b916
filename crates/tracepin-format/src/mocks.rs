//! Answers that a state's first, live run gets instead of a server's. Later runs have them from the seal.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::files;
use crate::inputs::Headers;
use crate::layout::Workspace;
use crate::states::State;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mock {
    pub method: String,
    /// The path and query on the app's origin, or else the whole address.
    pub url: String,
    /// With none, the request fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<Mocked>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mocked {
    pub status: u16,
    pub headers: Headers,
    /// In base64.
    pub body: String,
}

/// The mocks of a state and of those before it.
pub fn of_chain(workspace: &Workspace, chain: &[&State]) -> Result<Vec<Mock>> {
    let mut mocks = Vec::new();
    for file in chain.iter().filter_map(|state| state.mocks.as_ref()) {
        let own =
            files::read_text(&workspace.path(file)).and_then(|text| Ok(serde_json::from_str::<Vec<Mock>>(&text)?));
        mocks.extend(own.with_context(|| {
            format!("could not use the mocks {file}\nhelp: run `tracepin record --playwright` again")
        })?);
    }
    Ok(mocks)
}

//! Pictures of states as they were recorded and as they are today, for a person to compare.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use tracepin_browser::network::Code;
use tracepin_format::layout::Workspace;
use tracepin_format::seals::Seals;

use super::chrome::{Options, record};

/// PNG images by state: of the stored original, and of today's code. One that stops at a step is shown there.
pub fn screenshots(workspace: &Workspace, options: &Options) -> Result<[BTreeMap<String, Vec<u8>>; 2]> {
    let (mut options, seals) = (options.clone(), Seals::pinned(workspace));
    options.states.retain(|state| seals.has(state));
    if options.states.is_empty() {
        return Ok(Default::default());
    }
    let traces = tempfile::tempdir()?;
    let take = |code| {
        let recorded = record(workspace, &options, code, <&Utf8Path>::try_from(traces.path())?, &|_, _| ())?;
        anyhow::Ok(recorded.into_iter().filter_map(|it| Some((it.state, it.screenshot?))).collect())
    };
    Ok([take(Code::Stored)?, take(Code::Today)?])
}

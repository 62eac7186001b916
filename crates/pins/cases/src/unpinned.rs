//! The states and steps that were written after the last `pin`, for which a verdict says nothing.

use anyhow::Result;
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;
use tracepin_format::seal;
use tracepin_format::seals::Seals;
use tracepin_format::states::States;

pub fn warn_of_unpinned(workspace: &Workspace) -> Result<()> {
    if !Manifest::exists(workspace) {
        return Ok(());
    }
    let (manifest, seals, written) = (Manifest::load(workspace)?, Seals::pinned(workspace), States::load(workspace)?);
    for id in written.states.iter().map(|state| &state.id) {
        let lack = match seals.load(id)? {
            Some(seal) if seal.actions != seal::actions(&written.chain(id)?) => "has other steps than were pinned",
            None if manifest.tapes.iter().all(|tape| tape.state != *id) => "is not pinned",
            _ => continue,
        };
        tracing::warn!("state {id} {lack}; run `tracepin pin` on code that you trust, so that cases check it");
    }
    Ok(())
}

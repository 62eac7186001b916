//! Waits for an edit. It polls, which also works on the network and container mounts that send no file events.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use tracepin_format::layout::Workspace;

use crate::inputs::Inputs;

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const SHORTEST_PAUSE_FOR_ALL: Duration = Duration::from_millis(100);
/// A pause is this many times as long as the look before it, so that a large workspace does not keep a core busy.
const PAUSE_A_LOOK: u32 = 4;

/// The moment at which a run began to read its files.
pub struct Began {
    time: SystemTime,
    /// Of the whole workspace, if the app is built. A run may build it again, which writes the same files anew.
    digest: Option<String>,
}

impl Began {
    pub fn now(workspace: &Workspace, is_built: bool) -> Self {
        Self { time: SystemTime::now(), digest: is_built.then(|| Inputs::whole_workspace().digest(workspace)) }
    }

    /// Returns when one of the inputs is not as the run found it. It fails at Ctrl-C.
    pub fn until_edited(self, workspace: &Workspace, inputs: &Inputs) -> Result<()> {
        let (seen_code, seen) = (inputs.code_stamps(workspace), inputs.stamps(workspace));
        let has_other_content = |digest: String| digest != Inputs::whole_workspace().digest(workspace);
        if inputs.changed_since(workspace, self.time) && self.digest.is_none_or(has_other_content) {
            return Ok(());
        }
        let code = until_other(seen_code, || inputs.code_stamps(workspace), SHORTEST_PAUSE);
        let all = until_other(seen, || inputs.stamps(workspace), SHORTEST_PAUSE_FOR_ALL);
        tracepin_process::block_on(tracepin_process::unless_interrupted(async {
            tokio::select! { () = code => Ok(()), () = all => Ok(()) }
        }))
    }
}

async fn until_other(seen: Vec<SystemTime>, stamps: impl Fn() -> Vec<SystemTime>, shortest_pause: Duration) {
    loop {
        let look = Instant::now();
        if stamps() != seen {
            return;
        }
        tokio::time::sleep(shortest_pause.max(look.elapsed() * PAUSE_A_LOOK)).await;
    }
}

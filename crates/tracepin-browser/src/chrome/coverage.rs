//! Which functions a window runs, as the engine counts them. The page's code stays as it is.

use anyhow::Result;
use chromiumoxide::cdp::js_protocol::profiler::{
    EnableParams, ScriptCoverage, StartPreciseCoverageParams, TakePreciseCoverageParams,
};

use super::window::Window;

impl Window {
    /// Call it before the page loads.
    pub async fn count_calls(&self) -> Result<()> {
        self.start_coverage(false).await
    }

    /// Where each function that has run since this was last asked ends in its script, in UTF-16 units.
    pub async fn take_calls(&self) -> Result<Vec<usize>> {
        let scripts = self.take_coverage().await?;
        let functions =
            scripts.iter().filter(|script| script.url.starts_with("http")).flat_map(|script| &script.functions);
        let called = functions.filter_map(|function| function.ranges.first()).filter(|whole| whole.count > 0);
        Ok(called.map(|whole| whole.end_offset as usize).collect())
    }

    pub(super) async fn start_coverage(&self, with_blocks: bool) -> Result<()> {
        self.client.call(EnableParams::default()).await?;
        self.client.call(StartPreciseCoverageParams::builder().call_count(true).detailed(with_blocks).build()).await?;
        Ok(())
    }

    pub(super) async fn take_coverage(&self) -> Result<Vec<ScriptCoverage>> {
        Ok(self.client.call(TakePreciseCoverageParams::default()).await?.result)
    }
}

//! Lets any task stop the work that depends on it, with the first cause.

use anyhow::{Result, anyhow};
use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Fault(watch::Sender<Option<String>>);

impl Fault {
    pub fn raise(&self, cause: impl ToString) {
        self.0.send_modify(|first| *first = first.take().or_else(|| Some(cause.to_string())));
    }

    pub fn check(&self) -> Result<()> {
        self.0.borrow().clone().map_or(Ok(()), |cause| Err(anyhow!(cause)))
    }

    /// Runs `work` unless the fault is raised first. A fault outranks the work's own error, which is its echo.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut raised = self.0.subscribe();
        let result = tokio::select! {
            result = work => result,
            _ = raised.wait_for(Option::is_some) => Err(anyhow!("stopped")),
        };
        self.check().and(result)
    }
}

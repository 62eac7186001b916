//! The ways in which a job can end with no result.

use std::time::Duration;

use anyhow::Result;

/// Why a job has no result.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it hangs: there was no answer after {} s", .0.as_secs())]
    Hung(Duration),
    #[error("Node crashed: {0}")]
    Crashed(String),
    #[error("the worker could not do its job: {0}")]
    Refused(String),
}

impl Fault {
    pub(crate) fn unless_abandoned() -> Result<(), Self> {
        if tracepin_process::is_abandoned() { Err(Self::Refused("it was abandoned".into())) } else { Ok(()) }
    }

    /// A full disk says nothing of the job, and ends the command.
    pub fn unless_disk_full(self) -> Result<Self> {
        match &self {
            Self::Refused(cause)
                if ["ENOSPC", "EDQUOT", "EFBIG"].iter().any(|code| cause.contains(&format!("{code}: "))) =>
            {
                anyhow::bail!(
                    "could not write: {}\nhelp: free some disk space",
                    cause.lines().next().unwrap_or_default()
                )
            }
            _ => Ok(self),
        }
    }
}

//! Probes run one at a time against their recordings, with nothing written.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use camino::Utf8Path;
use tracepin_format::probe::Recording;

use crate::node::{Node, Run};
use crate::options::Options;
use crate::source::{self, Source};

pub struct Suite {
    node: Node,
    sources: Vec<Source>,
    recorded: BTreeMap<String, Recording>,
}

pub enum Checked {
    /// With the probe's name.
    Matches(String),
    /// Its result differs, or it hangs.
    Drifts {
        name: String,
        why: String,
    },
    DoesNotLoad(String),
}

impl Suite {
    /// The probes will run in the folder `current`.
    pub fn open(options: &Options, current: &Utf8Path) -> Result<Self> {
        let (sources, recorded) = (source::find(options, "".into())?, options.recordings()?);
        ensure!(
            !sources.is_empty() && !recorded.is_empty(),
            "there is no recorded probe in {}\nhelp: run `tracepin probe <dir> record` on the unchanged code",
            options.folder
        );
        let mut node = Node::new(options)?;
        node.current = Some(current.into());
        Ok(Self { node, sources, recorded })
    }

    pub fn count(&self) -> usize {
        self.sources.len()
    }

    /// With `coverage`, Node writes V8's counts of what ran into that folder.
    pub fn check(&self, index: usize, timeout: Duration, coverage: Option<&Path>) -> Result<Checked> {
        let (source, started) = (&self.sources[index], Instant::now());
        let result = match self.node.run_within(source, timeout, coverage) {
            Ok(Run::Finished(result)) => result,
            _ if started.elapsed() > timeout => {
                let why = format!("it hangs: still running after {} s", timeout.as_secs());
                return Ok(Checked::Drifts { name: source.file().to_string(), why });
            }
            Ok(Run::Unfinished { name, why }) => return Ok(Checked::Drifts { name, why }),
            Err(error) => return Ok(Checked::DoesNotLoad(format!("{error:#}"))),
        };
        let drift = match self.recorded.get(&result.name) {
            Some(recorded) => self.node.compare(recorded, &result)?.0.into_iter().next(),
            None => Some("it has no recording".into()),
        };
        Ok(match drift {
            Some(why) => Checked::Drifts { name: result.name, why },
            None => Checked::Matches(result.name),
        })
    }
}

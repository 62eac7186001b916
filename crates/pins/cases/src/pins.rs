//! What the kind `cases` supplies to the suite.

use anyhow::Result;
use tracepin_app::refresh;
use tracepin_format::fixture::{Fixtures, Manifest};
use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_format::shard::Shard;
use tracepin_format::verification::CHANGE;
use tracepin_replay::Options;
use tracepin_replay::suite::Entry;
use tracepin_suite::git::Edit;
use tracepin_suite::{Checked, Pins, Purpose, Request, Target};

use crate::accept::Findings;
use crate::gate;
use crate::settle::{Browser, Settling};

pub struct Cases<'a> {
    pub workspace: &'a Workspace,
    pub browser: Browser,
    /// Set in a watch, which has built the app. Verdicts are reused, and this hears the first of the new ones.
    pub watcher: Option<fn(&Report)>,
}

impl Cases<'_> {
    pub const KIND: &'static str = "cases";
}

impl Pins for Cases<'_> {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(!Manifest::exists(self.workspace))
    }

    fn has(&self, target: Target) -> Result<bool> {
        let fixtures = Fixtures::load(self.workspace)?;
        Ok(Entry::all(&fixtures).iter().any(|entry| match target {
            Target::Case(id) => entry.test == id || id.starts_with(CHANGE),
            Target::Function(id) => entry.function() == id,
        }))
    }

    fn verify(&self, &Request { purpose, shard, progress }: &Request) -> Result<Box<dyn Checked + '_>> {
        let Self { workspace, browser, watcher } = self;
        if watcher.is_none() {
            refresh::refresh(workspace)?;
        }
        let fixtures = Fixtures::load(workspace)?;
        let share = Some(shard).filter(|shard| *shard != Shard::WHOLE);
        let lists_untested = purpose == Purpose::Verify && share.is_none();
        let options = Options {
            branches: lists_untested,
            accept: purpose == Purpose::Accept,
            shard: share,
            only_changed: watcher.is_some(),
            on_first: *watcher,
            ..Options::default()
        };
        let settling = Settling { workspace, fixtures: &fixtures, browser, shard, progress };
        let (run, mut settled) = settling.replay_and_settle(&options)?;
        if lists_untested {
            settling.add_untested(&run, &mut settled)?;
        }
        Ok(Box::new(Findings::new(self, fixtures, run, settled)))
    }

    fn is_weakened_by(&self, edit: &Edit) -> bool {
        gate::is_weakened_by(edit)
    }
}

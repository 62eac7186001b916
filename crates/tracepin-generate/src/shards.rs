//! What `generate-replay --shard` hands to `generate-replay --merge`: its tapes, with their first round of cases.
//!
//! Which calls become cases depends on the surveys of all tapes, so each shard surveys them all and only the
//! carving is shared out. The merge then writes the very bytes that one run would.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use camino::Utf8Path;
use tracepin_format::carved_share::{FORMAT, Piece, Share};
use tracepin_format::catalog::Function;
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::shard::{self, Part, SHARDS, Shard};

use crate::carve::{Carver, Cuts, Surveyed};
use crate::loads::Load;

const COMMAND: &str = "generate-replay";

/// All that the shards of one run and their merge must agree on.
pub struct Work<'a> {
    pub workspace: &'a Workspace,
    pub loads: &'a [Load],
    pub functions: &'a [&'a Function],
    pub max_cases: usize,
}

impl Work<'_> {
    /// Carves a shard's tapes and stores the result. Returns their names.
    pub fn carve(&self, carver: &mut Carver, tapes: Vec<Surveyed>, shard: Shard) -> Result<Vec<String>> {
        let own = shard.select(0..tapes.len(), |&index| tapes[index].tape.calls);
        let mut cuts = carver.carve_share(&tapes, self.functions, self.max_cases, &own)?;
        let (part, mut pieces) = (Part { shard, run: self.digest(carver)? }, BTreeMap::new());
        for (index, surveyed) in tapes.into_iter().enumerate().filter(|(index, _)| own.contains(index)) {
            let read = |path: &Utf8Path| std::fs::read(path).with_context(|| format!("could not read {path}"));
            let [tape, boot] = [surveyed.tape.file(), surveyed.tape.boot_file()].map(|file| {
                let path = carver.folder.join(file);
                path.exists().then(|| read(&path).map(|bytes| BASE64_STANDARD.encode(bytes))).transpose()
            });
            pieces.insert(index, Piece { surveyed, cut: cuts.remove(&index), files: [tape?, boot?] });
        }
        let share = Share { version: FORMAT.current(), part, tapes: pieces };
        files::write(&self.workspace.path(shard.result_file(COMMAND)), serde_json::to_vec(&share)?)?;
        Ok(own.into_iter().map(|index| self.loads[index].name.clone()).collect())
    }

    /// Reads every shard's result, and puts the tapes' files where the carver would have.
    pub fn merge(&self, carver: &Carver) -> Result<(Vec<Surveyed>, Cuts)> {
        let shares: Vec<Share> = shard::read_all(self.workspace, COMMAND, FORMAT)?;
        let Some(first) = shares.first() else {
            bail!("{SHARDS} has no result of `{COMMAND} --shard`\nhelp: copy each shard's file there");
        };
        if first.part.run != self.digest(carver)? {
            bail!(
                "the shards of `{COMMAND}` had other traces, fixtures or flags than this run\n\
                 help: give the shards and the merge the same commit, the same flags and all the traces"
            );
        }
        let mut pieces: BTreeMap<usize, Piece> = shares.into_iter().flat_map(|share| share.tapes).collect();
        let (mut tapes, mut cuts) = (Vec::new(), Cuts::new());
        for (index, Load { name, .. }) in self.loads.iter().enumerate() {
            let lacking = || format!("no shard has the tape {name} whole\nhelp: run all the shards again");
            let piece = pieces.remove(&index).filter(|piece| piece.surveyed.tape.name == *name);
            let Piece { surveyed, cut, files: texts } = piece.with_context(lacking)?;
            for (file, text) in [surveyed.tape.file(), surveyed.tape.boot_file()].into_iter().zip(texts) {
                let Some(text) = text else { continue };
                files::write(&carver.folder.join(file), BASE64_STANDARD.decode(text).with_context(lacking)?)?;
            }
            cuts.extend(cut.map(|cut| (index, cut)));
            tapes.push(surveyed);
        }
        Ok((tapes, cuts))
    }

    fn digest(&self, carver: &Carver) -> Result<String> {
        let loads: Vec<_> = self.loads.iter().map(|load| (&load.name, files::digest(&load.lines))).collect();
        let ids: Vec<_> = self.functions.iter().map(|function| &function.id).collect();
        let all = (env!("CARGO_PKG_VERSION"), carver.recording, carver.tolerance, loads, ids, self.max_cases);
        Ok(files::digest(serde_json::to_vec(&all)?))
    }
}

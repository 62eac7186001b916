//! Where today's functions were written, for a report. No verdict depends on it.

use camino::Utf8Path;
use rustc_hash::FxHashMap;
use tracepin_format::catalog::Function;
use tracepin_format::layout::{CACHE, Workspace};
use tracepin_instrument::{OriginalMap, inline_map, split_comment};

use crate::program::Program;

/// Reads the source map of a file when it is first asked about.
pub struct Sources<'a> {
    workspace: &'a Workspace,
    maps: FxHashMap<&'a str, Option<OriginalMap>>,
}

impl<'a> Sources<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, maps: FxHashMap::default() }
    }

    /// `file:line`, in the sources if the function's file has a map that fits it.
    pub fn location(&mut self, program: &Program, function: &'a Function) -> String {
        let map =
            self.maps.entry(&function.file).or_insert_with(|| source_map(self.workspace, program, &function.file));
        let source = map.as_ref().and_then(|map| map.source(function.loc)).unwrap_or_else(|| function.source());
        // The fetched copy of a server's bundle goes by its address.
        let fetched = program.files.iter().find(|file| file.name == source.file && file.name.starts_with(CACHE));
        format!("{}:{}", fetched.and_then(|file| file.key.as_ref()).unwrap_or(&source.file), source.lines[0])
    }
}

/// The map of one of today's files, if it has one that fits.
pub fn source_map(workspace: &Workspace, program: &Program, name: &str) -> Option<OriginalMap> {
    let file = program.files.iter().find(|file| file.name == name)?;
    let name = file.key.as_deref().filter(|_| name.starts_with(CACHE)).map_or(name, |key| key.trim_start_matches('/'));
    let text = &file.source;
    let (link, folder) = (split_comment(text).1?, Utf8Path::new(name).parent()?);
    let path = folder.join(&*percent_encoding::percent_decode_str(link.split('?').next()?).decode_utf8().ok()?);
    let (json, folder) = match inline_map(link) {
        Some(json) => (json, folder),
        None => (std::fs::read(Some(workspace.path(&path)).filter(|path| path.is_file())?).ok()?, path.parent()?),
    };
    OriginalMap::new(text, &json, workspace.root().as_str(), folder.as_str()).ok()
}

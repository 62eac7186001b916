//! The JavaScript that tracepin runs in pages and in Node, embedded so that a build needs no npm.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

/// Names a `runtime-js` folder to use instead of the embedded one, which saves a build for each edit.
const OVERRIDE: &str = "TRACEPIN_RUNTIME_DIR";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR");

/// The text of one file, by its path under `runtime-js`.
pub fn source(path: &str) -> &'static str {
    FILES.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_else(|| panic!("runtime-js has no {path}"))
}

/// A classic script that records a page, a frame or a worker. `settings` is JSON.
pub fn recorder(settings: &str) -> String {
    format!("const $$tp = ({})({settings});\n", bundle("record/page.js", "recordPage"))
}

/// An expression for the function that records a file that `tracepin instrument` wrote.
pub fn standalone_recorder() -> String {
    bundle("record/standalone.js", "recordStandalone")
}

/// Writes the modules under `folder` for Node to import, and returns the folder that holds them.
pub fn unpack(folder: &Path) -> std::io::Result<PathBuf> {
    if let Some(own) = std::env::var_os(OVERRIDE) {
        return Ok(own.into());
    }
    std::fs::create_dir_all(folder)?;
    FILES.extract(folder)?;
    Ok(folder.into())
}

/// Joins a module and its imports in one function scope, so their top-level names must differ.
pub fn bundle(entry: &str, export: &str) -> String {
    let mut code = String::new();
    append(entry, &mut HashSet::new(), &mut code);
    format!("(()=>{{'use strict';\n{code}return {export};}})()")
}

fn append(path: &str, seen: &mut HashSet<String>, code: &mut String) {
    if !seen.insert(path.into()) {
        return;
    }
    let own = std::env::var_os(OVERRIDE).and_then(|folder| std::fs::read_to_string(Path::new(&folder).join(path)).ok());
    let text = own.map_or_else(|| Cow::Borrowed(source(path)), Cow::Owned);
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut in_import = false;
    for line in text.lines().map(str::trim_start) {
        in_import |= line.starts_with("import ");
        if in_import {
            if let Some(target) = line.split('\'').nth(1) {
                let sibling = || format!("{folder}/{}", target.trim_start_matches("./"));
                append(&target.strip_prefix("../").map_or_else(sibling, String::from), seen, code);
                in_import = false;
            }
        } else if !(line.is_empty() || line.starts_with("//")) {
            code.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
}

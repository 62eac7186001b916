//! The JavaScript that tracepin runs in pages and in Node, embedded so that a build needs no npm.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use include_dir::{Dir, include_dir};

/// Names a `runtime-js` folder to use instead of the embedded one, which saves a build for each edit.
const OVERRIDE: &str = "TRACEPIN_RUNTIME_DIR";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR");
/// What `build.rs` made of each module in `entries/`.
static SCRIPTS: Dir = include_dir!("$OUT_DIR/scripts");

/// One module starts in a third of the time that its hundred parts take.
const WORKER: &str = include_str!(concat!(env!("OUT_DIR"), "/worker.mjs"));

/// The text of one file, by its path under `runtime-js`.
pub fn source(path: &str) -> &'static str {
    FILES.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_else(|| panic!("runtime-js has no {path}"))
}

/// An expression that runs `entries/<name>.js` and its imports, and whose value holds that module's exports.
///
/// The bundler adds a digit to a name that another module or a global has too. So a function whose `name` a page can see
/// takes it from a property key.
pub fn script(name: &str) -> &'static str {
    if let Some(folder) = std::env::var_os(OVERRIDE) {
        return bundle_once(&folder, name);
    }
    let bundled = SCRIPTS.get_file(format!("{name}.js")).and_then(|file| file.contents_utf8());
    bundled.unwrap_or_else(|| panic!("runtime-js has no entries/{name}.js"))
}

/// A classic script that records a page, a frame or a worker.
pub fn recorder() -> String {
    format!("const $$tp = {}.recordPage();\n", script("recorder"))
}

/// An expression for the function that records a file that `tracepin instrument` wrote.
pub fn standalone_recorder() -> String {
    format!("{}.recordStandalone", script("standalone"))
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

/// Writes the worker into `folder`, and returns its path.
pub fn unpack_worker(folder: &Path) -> std::io::Result<PathBuf> {
    if let Some(own) = std::env::var_os(OVERRIDE) {
        return Ok(Path::new(&own).join("worker.js"));
    }
    let path = folder.join("worker.mjs");
    std::fs::write(&path, WORKER).map(|()| path)
}

/// Asks this build's own `build.rs`, which Cargo keeps in the target folder.
fn bundle_once(folder: &OsStr, name: &str) -> &'static str {
    static BUNDLED: Mutex<BTreeMap<String, &str>> = Mutex::new(BTreeMap::new());
    let mut bundled = BUNDLED.lock().expect("no earlier entry failed to bundle");
    bundled.entry(name.to_owned()).or_insert_with(|| {
        let output = Command::new(env!("TRACEPIN_BUNDLER")).arg(folder).arg(name).stderr(Stdio::inherit()).output();
        let output = output.unwrap_or_else(|error| panic!("{OVERRIDE} needs the target folder of this build: {error}"));
        assert!(output.status.success(), "could not bundle entries/{name}.js in {OVERRIDE}");
        String::from_utf8_lossy(&output.stdout).into_owned().leak()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_keep_their_names_to_themselves() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("entries")).unwrap();
        for (file, text) in [
            ("entries/sample.js", "export * from '../a.js'; export { count as other, add } from '../b.js';"),
            ("a.js", "var count = 1; export function own() { return [count, this === undefined]; }"),
            ("b.js", "export let count = 2; const own = 5; export const add = () => (count += own);"),
        ] {
            std::fs::write(folder.path().join(file), text).unwrap();
        }
        let script = bundle_once(folder.path().as_os_str(), "sample");
        let program = format!("{{ const {{ own, add }} = {script}; JSON.stringify([add(), own(), typeof count]) }}");
        let output = Command::new("node").args(["--print", &program]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), r#"[7,[1,true],"undefined"]"#);
    }
}

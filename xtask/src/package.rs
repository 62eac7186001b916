//! `cargo xtask package`: the npm package, and the one that holds this platform's binary.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

const MODULES: [&str; 4] = ["binary.js", "cli.js", "index.js", "index.d.ts"];
/// What `canonicalize` imports, besides the codec.
const RUNTIME: [&str; 2] = ["probe/encode.js", "replay/tolerance.js"];

/// Writes the two tarballs in `folder`, and returns their paths.
pub fn pack(shell: &Shell, binary: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let (repository, staging) = (crate::repository(), shell.create_temp_dir()?);
    let (sources, runtime) = (repository.join("xtask/npm"), repository.join("runtime-js"));
    let (main, platform) = (staging.path().join("main"), staging.path().join("platform"));
    let [os, cpu] = ["process.platform", "process.arch"].map(|name| cmd!(shell, "node --print {name}").read());
    let (os, cpu) = (os?, cpu?);
    for (package, template) in [(&main, "package.template"), (&platform, "platform.template")] {
        let text = shell.read_file(sources.join(template))?.replace("{version}", env!("CARGO_PKG_VERSION"));
        shell.write_file(package.join("package.json"), text.replace("{os}", &os).replace("{cpu}", &cpu))?;
        shell.copy_file(repository.join("LICENSE"), package)?;
    }
    shell.copy_file(binary, platform.join("tracepin"))?;
    MODULES.iter().try_for_each(|name| shell.copy_file(sources.join(name), &main))?;
    for file in shell.read_dir(runtime.join("value"))?.into_iter().chain(RUNTIME.map(|name| runtime.join(name))) {
        shell.write_file(main.join("runtime").join(file.strip_prefix(&runtime)?), shell.read_file(&file)?)?;
    }

    let folder = shell.create_dir(folder)?;
    let names = cmd!(shell, "npm pack --silent --pack-destination {folder} {main} {platform}").read()?;
    Ok(names.lines().map(|name| folder.join(name)).collect())
}

//! `cargo xtask package`: the npm package, and the one that holds a platform's binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::setup;

const MODULES: [&str; 4] = ["binary.js", "cli.js", "index.js", "index.d.ts"];
/// What `canonicalize` imports, besides the codec.
const RUNTIME: [&str; 2] = ["compare/encode-outcome.js", "compare/tolerance.js"];

/// Where a release runs, in the words of Rust and of npm.
#[derive(Debug, Clone, Copy)]
pub struct Platform {
    pub target: &'static str,
    os: &'static str,
    cpu: &'static str,
}

pub const PLATFORMS: [Platform; 5] = [
    Platform { target: "x86_64-unknown-linux-gnu", os: "linux", cpu: "x64" },
    Platform { target: "aarch64-unknown-linux-gnu", os: "linux", cpu: "arm64" },
    Platform { target: "x86_64-apple-darwin", os: "darwin", cpu: "x64" },
    Platform { target: "aarch64-apple-darwin", os: "darwin", cpu: "arm64" },
    Platform { target: "x86_64-pc-windows-msvc", os: "win32", cpu: "x64" },
];

impl Platform {
    pub fn of(target: &str) -> Result<Self> {
        let known = PLATFORMS.map(|platform| platform.target).join(", ");
        let found = PLATFORMS.into_iter().find(|platform| platform.target == target);
        found.with_context(|| format!("there is no package for {target}\nhelp: the targets are {known}"))
    }

    pub fn here() -> Result<Self> {
        let system = match std::env::consts::OS {
            "macos" => "apple-darwin",
            "windows" => "pc-windows-msvc",
            "linux" => "unknown-linux-gnu",
            other => other,
        };
        Self::of(&format!("{}-{system}", std::env::consts::ARCH))
    }

    /// `linux-x64`
    pub fn name(self) -> String {
        format!("{}-{}", self.os, self.cpu)
    }

    fn program(self) -> &'static str {
        if self.os == "win32" { "tracepin.exe" } else { "tracepin" }
    }

    /// Builds the binary for it, and returns its path.
    pub fn build(self, shell: &Shell) -> Result<PathBuf> {
        let target = self.target;
        if Self::here().is_ok_and(|here| here.target == target) {
            return setup::build(shell);
        }
        cmd!(shell, "cargo build --release --locked --package tracepin --target {target}").run()?;
        Ok(setup::target(shell).join(target).join("release").join(self.program()))
    }
}

/// Writes the two tarballs in `folder`, and returns their paths.
pub fn pack(shell: &Shell, system: Platform, binary: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let (repository, staging) = (crate::repository(), shell.create_temp_dir()?);
    let (sources, runtime) = (repository.join("xtask/npm"), repository.join("runtime-js"));
    let (main, platform) = (staging.path().join("main"), staging.path().join("platform"));
    // npm installs the one that fits, whichever machine made the main package.
    let all = PLATFORMS.map(|each| format!(r#""tracepin-{}": "{{version}}""#, each.name())).join(", ");
    for (package, template) in [(&main, "package.template"), (&platform, "platform.template")] {
        let text = shell.read_file(sources.join(template))?.replace("{platforms}", &all);
        let text = text.replace("{version}", env!("CARGO_PKG_VERSION"));
        // Without it, npm would install the program on Alpine, where it cannot start.
        let text = text.replace("{libc}", if system.os == "linux" { "  \"libc\": [\"glibc\"],\n" } else { "" });
        shell.write_file(package.join("package.json"), text.replace("{os}", system.os).replace("{cpu}", system.cpu))?;
        shell.copy_file(repository.join("LICENSE"), package)?;
    }
    shell.copy_file(binary, platform.join(system.program()))?;
    shell.copy_file(repository.join("README.md"), &main)?;
    let skill = shell.read_file(repository.join("crates/tracepin/SKILL.md"))?;
    shell.write_file(main.join("skills/tracepin/SKILL.md"), skill)?;
    MODULES.iter().try_for_each(|name| shell.copy_file(sources.join(name), &main))?;
    for file in shell.read_dir(runtime.join("value"))?.into_iter().chain(RUNTIME.map(|name| runtime.join(name))) {
        shell.write_file(main.join("runtime").join(file.strip_prefix(&runtime)?), shell.read_file(&file)?)?;
    }

    let folder = shell.create_dir(folder)?;
    let npm = setup::npm()?;
    let names = cmd!(shell, "{npm} pack --silent --pack-destination {folder} {main} {platform}").read()?;
    Ok(names.lines().map(|name| folder.join(name)).collect())
}

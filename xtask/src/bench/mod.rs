//! `cargo xtask bench [PART]`: measurements, which no test depends on. What they compare with comes from npm.

pub mod mutate;

use std::path::Path;

use anyhow::{Result, bail};
use xshell::Shell;

use crate::setup;

/// It gets the binary, and a folder of its own that is kept between runs.
type Part = fn(&Shell, &Path, &Path) -> Result<()>;

const PARTS: [(&str, Part); 2] = [("mutate", mutate::speed), ("mutate-verdicts", mutate::verdicts)];

/// `$TRACEPIN` names a binary to measure instead of building one.
pub fn run(shell: &Shell, names: &[String]) -> Result<()> {
    let known = PARTS.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no benchmark {unknown}\nhelp: there are {}", known.join(", "));
    }
    setup::node(shell)?;
    setup::chrome(shell)?;
    let binary = shell.var_os("TRACEPIN").map_or_else(|| setup::build(shell), |path| Ok(std::path::absolute(path)?))?;
    for (name, part) in PARTS.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|own| own == name)) {
        part(shell, &binary, &shell.create_dir(setup::target(shell).join("bench").join(name))?)?;
    }
    Ok(())
}

//! `cargo xtask idl`: the table of the host's members, from the Web IDL of the standards.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;

const PACKAGES: [&str; 2] = ["@webref/idl@3.85.0", "webidl2@24.5.0"];

pub fn write_table(shell: &Shell) -> Result<()> {
    setup::node(shell)?;
    let folder = setup::target(shell).join("tmp/idl");
    setup::npm_install(shell, &folder, &PACKAGES)?;
    Ok(cmd!(shell, "node xtask/idl/table.mjs {folder}").run()?)
}

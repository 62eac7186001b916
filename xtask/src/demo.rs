//! `cargo xtask demo`: the whole loop on the app in `fixtures/demo`.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const APP: [&str; 3] = ["public/index.html", "public/bundle.js", ".lab/state-dag.json"];

/// Walks through the demo in `folder`, which must be empty. Fails at the first step with the wrong exit code.
pub fn walk(shell: &Shell, binary: &Path, folder: &Path) -> Result<()> {
    let source = crate::repository().join("fixtures/demo");
    for file in APP {
        shell.write_file(folder.join(file), shell.read_binary_file(source.join(file))?)?;
    }
    let _folder = shell.push_dir(folder);
    // Inside a checkout, `git apply` would take the patch's paths from the checkout's root.
    let _ceiling = shell.push_env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap_or(folder));
    let patch = |name: &str, flags: &[&str]| {
        let file = source.join("patches").join(name).with_extension("patch");
        cmd!(shell, "git apply {flags...} {file}").quiet().run()
    };
    let tracepin = |args: &str, expected: i32| {
        eprintln!("$ tracepin {args}");
        let status = std::process::Command::from(shell.cmd(binary).args(args.split(' '))).status()?;
        ensure!(status.code() == Some(expected), "`tracepin {args}` should exit with {expected}, and had {status}");
        Ok(())
    };

    heading("Record a bundle that has no tests in Chrome, and turn the recording into tests");
    tracepin("pin --bundle=public/bundle.js", 0)?;

    heading("Rewrite the cart with a Map and new names: the old tests no longer fit, and the behaviour is the same");
    patch("rewrite", &[])?;
    tracepin("verify", 0)?;

    heading("Slip a bug into that rewrite: a coupon typed in lower case no longer works");
    patch("slip", &[])?;
    tracepin("verify", 1)?;

    heading("Take the bug out again, and renew the tests");
    patch("slip", &["--reverse"])?;
    tracepin("pin", 0)
}

fn heading(text: &str) {
    eprintln!("\n== {text}\n");
}

//! The npm tarballs, installed outside the checkout.

use std::process::Command;

use tracepin_tests::{Run, Workspace, binary};

const USES_THE_API: &str = "
    import assert from 'node:assert/strict';
    import { canonicalize, readTrace, replay } from 'tracepin';

    const { ok, report } = await replay('.', { filter: 'Cart.*' });
    assert(ok && report.passed > 0);
    await assert.rejects(replay('absent'), /there is no workspace/);
    let last;
    for await (last of readTrace('.lab/characterize/traces/filled.jsonl'));
    assert.equal(last.snapshot, '$67.59');
    assert.notEqual(canonicalize([0]), canonicalize([-0]));
";

#[test]
fn the_installed_package_pins_the_demo() {
    let (workspace, packed) = (Workspace::copy_of("fixtures/demo"), Workspace::with(&[]));
    let tarballs = xtask::package::pack(&xshell::Shell::new().unwrap(), binary(), packed.root()).unwrap();
    let command = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(workspace.root()).env_remove("TRACEPIN");
        command
    };
    workspace.write("package.json", "{}");
    Run::of(command("npm").args(["install", "--offline", "--no-audit"]).args(tarballs)).exits(0);

    Run::of(command("npx").args(["--offline", "tracepin", "pin", "--bundle=public/bundle.js"])).exits(0);
    Run::of(command("node").args(["--test", "tests/replay/Cart.total.test.mjs"])).exits(0);
    workspace.write("api.mjs", USES_THE_API);
    Run::of(command("node").arg("api.mjs")).exits(0);
}

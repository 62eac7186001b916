//! The npm tarballs, installed outside the checkout.

use std::process::Command;

use tracepin_tests::{Run, Workspace, binary, install, repository};
use xtask::package::{PLATFORMS, Platform, pack};

const USES_THE_API: &str = "
    import assert from 'node:assert/strict';
    import { canonicalize, readTrace, replay, report as write, show } from 'tracepin';

    const { ok, report } = await replay('.', { filter: 'Cart.*' });
    assert(ok && report.passed > 0);
    await assert.rejects(replay('absent'), /there is no workspace/);
    assert.match((await write('.', { format: 'junit' })).report.text, /<testsuites/);
    assert.equal((await show('.', { function: 'Cart.total' })).report.functions[0].file, 'public/bundle.js');
    let last;
    for await (last of readTrace('.lab/characterize/traces/filled.jsonl'));
    assert.equal(last.snapshot, '$67.59');
    assert.notEqual(canonicalize([0]), canonicalize([-0]));
";

#[test]
fn the_installed_package_pins_the_demo() {
    let (workspace, packed) = (Workspace::copy_of("fixtures/demo"), Workspace::with(&[]));
    let tarballs = pack(&xshell::Shell::new().unwrap(), Platform::here().unwrap(), binary(), packed.root()).unwrap();
    let command = |program: &str| {
        let mut command = Command::new(program);
        let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        let path = std::env::join_paths(folders.iter().filter(|folder| !folder.join("tracepin").is_file())).unwrap();
        command.current_dir(workspace.root()).env_remove("TRACEPIN").env("PATH", path);
        command
    };
    workspace.write("package.json", "{}");
    Run::of(command("npm").args(["install", "--offline", "--no-audit"]).args(tarballs)).exits(0);

    Run::of(command("npx").args(["--offline", "tracepin", "pin", "--bundle=public/bundle.js"])).exits(0);
    let installed = "node_modules/tracepin/skills/tracepin/SKILL.md";
    assert!(workspace.read(installed).starts_with("---\nname: tracepin\n"));
    // On Windows these are scripts for a shell, which the tests must not need.
    std::fs::remove_dir_all(workspace.path("node_modules/.bin")).unwrap();
    Run::of(command("node").args(["--test", "tests/replay/Cart.total.test.mjs"])).exits(0);
    workspace.write("api.mjs", USES_THE_API);
    Run::of(command("node").arg("api.mjs")).exits(0);

    let (types, calls) = every_flag(&workspace);
    workspace.write("types.mts", format!("{TYPES}{types}"));
    let tsc = install("typescript", "5.9.3").join("typescript/bin/tsc");
    let flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "es2022", "types.mts"];
    Run::of(command("node").arg(tsc).args(flags)).exits(0);
    workspace.write("names.mjs", format!("import {{ {} }} from 'tracepin';", calls.join(", ")));
    Run::of(command("node").arg("names.mjs")).exits(0);
}

const TYPES: &str = "import * as api from 'tracepin';
type Flag<F extends (...all: any) => any> = keyof NonNullable<Required<Parameters<F>> extends [...any, infer Last] ? Last : never>;
";

/// TypeScript that names each flag in each command's help, and the commands' functions.
fn every_flag(workspace: &Workspace) -> (String, Vec<String>) {
    let camel = |name: &str| {
        let words = name.split('-').enumerate();
        words
            .map(|(place, word)| if place == 0 { word.into() } else { word[..1].to_uppercase() + &word[1..] })
            .collect()
    };
    let help = |args: &[&str]| workspace.run(&[args, &["-h"]].concat()).exits(0).stdout;
    let (overview, mut types, mut functions) = (help(&[]), String::new(), Vec::<String>::new());
    let listed = overview.lines().take_while(|line| *line != "Options:").filter(|line| line.starts_with("  "));
    for name in listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| !["completions", "schema"].contains(name))
    {
        let (text, function): (_, String) = (help(&[name]), camel(name));
        let flags = text.lines().filter(|line| line.trim_start().starts_with('-'));
        let flags = flags.filter_map(|line| line.split_once("--")?.1.split([' ', '=', '[']).next());
        let flags: Vec<String> =
            flags.filter(|flag| !["help", "json", "full", "watch"].contains(flag)).map(camel).collect();
        types += &format!("{flags:?} satisfies Flag<typeof api.{function}>[];\n");
        functions.push(function);
    }
    assert!(types.contains("maxCases"), "{overview}");
    (types, functions)
}

#[test]
fn each_platform_is_released_in_a_package_of_its_own() {
    let packed = Workspace::with(&[("program", "for Windows")]);
    let windows = Platform::of("x86_64-pc-windows-msvc").unwrap();
    let tarballs = pack(&xshell::Shell::new().unwrap(), windows, &packed.path("program"), packed.root()).unwrap();
    let read = |index: usize, file| Run::of(Command::new("tar").arg("-xOf").arg(&tarballs[index]).arg(file)).exits(0);
    assert_eq!(read(1, "package/tracepin.exe").stdout, "for Windows");
    assert_eq!(read(1, "package/package.json").json()["os"][0], "win32");
    assert!(read(1, "package/package.json").json()["libc"].is_null());
    let linux = Platform::of("x86_64-unknown-linux-gnu").unwrap();
    let for_linux = pack(&xshell::Shell::new().unwrap(), linux, &packed.path("program"), packed.root()).unwrap();
    let manifest = Run::of(Command::new("tar").arg("-xOf").arg(&for_linux[1]).arg("package/package.json")).json();
    assert_eq!(manifest["libc"][0], "glibc");

    let main = read(0, "package/package.json").json();
    let workflow = std::fs::read_to_string(repository().join(".github/workflows/release.yml")).unwrap();
    for platform in PLATFORMS {
        assert_eq!(main["optionalDependencies"][format!("tracepin-{}", platform.name())], main["version"]);
        assert!(workflow.contains(platform.target), "{} is not released", platform.target);
    }
}

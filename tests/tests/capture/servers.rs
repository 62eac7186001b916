//! Real Vite and webpack projects, from `init` to a trace.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;
use tracepin_tests::{Run, Workspace};

use super::bundle_keys;

const PACKAGES: [&str; 4] = ["vite@6.3.5", "webpack@5.99.9", "webpack-cli@6.0.1", "webpack-dev-server@5.2.2"];
const MAIN: &str = "import('./lazy.js').then(({ greet }) => { document.title = greet('Ada'); });";
const LAZY: &str = "export function greet(name) { return `Hello, ${name}`; }";

/// Installed once, and kept with the build.
static MODULES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("dev-servers");
    let installed = folder.join(PACKAGES.join("+"));
    if !installed.exists() {
        std::fs::create_dir_all(&folder).unwrap();
        Run::of(
            Command::new("npm").args(["install", "--no-audit", "--no-fund", "--prefix"]).arg(&folder).args(PACKAGES),
        )
        .exits(0);
        std::fs::write(installed, "").unwrap();
    }
    folder.join("node_modules")
});

pub fn project(files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::with(files);
    workspace.write("src/lazy.js", LAZY);
    std::os::unix::fs::symlink(&*MODULES, workspace.path("node_modules")).unwrap();
    workspace.run(&["init"]).exits(0);
    workspace.edit(
        ".lab/state-dag.json",
        "\"snapshot\"",
        "\"steps\": [{ \"waitUntil\": \"document.title\" }], \"snapshot\"",
    );
    workspace
}

#[test]
fn vite_is_built_afresh_or_run_as_it_is() {
    let workspace = project(&[
        ("vite.config.mjs", "export default { base: '/shop/', cacheDir: '.cache', build: { outDir: 'site' } };"),
        ("index.html", "<script type=module src=/src/main.js></script>"),
        ("src/main.js", MAIN),
    ]);
    let title = |args: &[&str]| {
        workspace.run(&[&["capture", "--json"], args].concat()).exits(0).json()["snapshots"]["boot"].take()
    };
    assert_eq!(title(&[]), "Hello, Ada");
    let built = bundle_keys(&workspace, "boot");
    assert_eq!(built.len(), 2);

    workspace.edit("src/lazy.js", "Hello", "Hi");
    assert_eq!(title(&[]), "Hi, Ada");
    assert_ne!(bundle_keys(&workspace, "boot"), built);

    assert_eq!(title(&["--mode=dev"]), "Hi, Ada");
    assert_eq!(bundle_keys(&workspace, "boot"), ["/shop/src/lazy.js", "/shop/src/main.js"]);
}

#[test]
fn webpack_serves_bundles_that_are_not_on_disk() {
    let workspace = project(&[
        ("package.json", &json!({ "devDependencies": { "webpack-dev-server": "5" } }).to_string()),
        ("webpack.config.js", "module.exports = { mode: 'development' };"),
        ("public/index.html", "<body><script src=main.js></script>"),
        ("src/index.js", MAIN),
    ]);
    let report = workspace.run(&["pin", "--json"]).exits(0).json();
    assert_eq!(report["capture"]["snapshots"]["boot"], "Hello, Ada");
    assert_eq!(bundle_keys(&workspace, "boot"), ["/main.js", "/src_lazy_js.js"]);
    let functions = report["generate"]["functions"].as_array().unwrap();
    let greet = functions.iter().find(|function| function["id"] == "greet").unwrap();
    assert_eq!((&greet["file"], &greet["status"]), (&json!("src/lazy.js"), &json!("pinned")));

    workspace.edit("src/lazy.js", "Hello", "Hi");
    assert_eq!(workspace.run(&["replay", "--json"]).exits(1).json()["failures"][0]["function"], "greet");
}

#[test]
fn an_import_is_found_behind_its_redirects() {
    let workspace = Workspace::with(&[
        ("public/index.html", "<script type=module src=app.js></script>"),
        ("public/app.js", "import { tax } from '/tax'; onload = function show() { document.title = tax(5); };"),
        ("public/tax-2.js", "export const tax = (price) => price / 5;"),
    ]);
    let server = "import { readFileSync } from 'node:fs'; import { createServer } from 'node:http';
        createServer(({ url }, response) => {
            const location = { '/tax': '/tax/latest', '/tax/latest': '../tax-2.js' }[url];
            if (location) return response.writeHead(302, { location }).end();
            response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
            response.end(readFileSync(url === '/' ? 'public/index.html' : `public${url}`));
        }).listen(process.argv[2], '127.0.0.1');";
    super::serve_with(&workspace, server);
    workspace.write("tracepin.toml", workspace.read("tracepin.toml") + "\nroot = 'public'");
    workspace.run(&["pin", "--bundle=public/app.js"]).exits(0);
    workspace.edit("public/tax-2.js", "/ 5", "/ 4");
    workspace.run(&["replay"]).exits(1).says("1.25");
}

//! Sources load as their own tools load them, and pages as a browser loads them.

use serde_json::{Value, json};
use tracepin_tests::{Workspace, install};

const BUNDLE: &str = "public/bundle.js";

fn replay(workspace: &Workspace, code: i32) -> Value {
    workspace.run(&["replay", "--json"]).exits(code).json()
}

fn write_all(workspace: &Workspace, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| workspace.write(path, text));
}

fn link_packages(workspace: &Workspace, name: &str, version: &str) {
    std::os::unix::fs::symlink(install(name, version), workspace.path("node_modules")).unwrap();
}

fn one_state(workspace: Workspace) -> Workspace {
    workspace.states(json!([{ "id": "shown", "steps": [{ "waitUntil": "document.title" }] }]))
}

/// What a bundler makes of [`SOURCES`].
const BUNDLED: &str = "(() => {
  var count = 0;
  class Mesh { constructor() { this.id = count++; } }
  var spare = new Mesh();
  function first() { return spare; }
  class Shape { constructor(size) { this.size = size; } set unit(text) { this.label = text + '2'; } }
  class Square extends Shape {
    constructor(...args) { super(...args); this.unit = 'cm'; }
    area() { return this.size * this.size + this.label; }
  }
  function double(n) { return n * 2; }
  function stage() { return 'production'; }
  function show() { document.title = [new Square(6).area(), new Mesh().id, double(4), stage(), '1.2', 'a b'].join(); }
  setTimeout(show);
})();";

const SOURCES: [(&str, &str); 14] = [
    ("tracepin.toml", "[define]\n__VERSION__ = '\"1.2\"'"),
    ("tsconfig.json", r#"{ "extends": "./config/base.json" }"#),
    ("config/base.json", r#"{ "compilerOptions": { "target": "ES2020" } }"#),
    (
        "src/main.ts",
        "import * as meshes from 'meshes';
        import { double, stage } from './maths.js';
        import words from './words.txt?raw';
        class Shape { size: unknown; constructor(size) { this.size = size; } set unit(text) { this.label = text + '2'; } }
        class Square extends Shape { size!: number; unit = 'cm'; area() { return this.size * this.size + this.label; } }
        const unused = /* @__PURE__ */ new meshes.Mesh();
        function show() {
          document.title = [new Square(6).area(), new meshes.Mesh().id, double(4), stage(), __VERSION__, words].join();
        }
        setTimeout(show);",
    ),
    ("src/words.txt", "a b"),
    ("src/maths.js", "export * from 'maths';\nexport const stage = require('./stage.cjs');"),
    ("src/stage.cjs", "const own = require('./stage.js'); module.exports = own.__esModule ? own.default : own;"),
    ("src/stage.js", "export default function stage() { return process.env.NODE_ENV; }"),
    (
        "node_modules/maths/index.js",
        "if (process.env.NODE_ENV === 'production') exports.double = function double(n) { return n * 2; };
        else require('./broken.js');",
    ),
    ("node_modules/maths/broken.js", "function ("),
    ("node_modules/meshes/package.json", r#"{ "module": "index.js", "sideEffects": false }"#),
    ("node_modules/meshes/index.js", "export * from './mesh.js'; export { Floor } from './floor.js';"),
    (
        "node_modules/meshes/mesh.js",
        "var count = 0;
        export class Mesh { constructor() { this.id = count++; } }
        var spare = /* @__PURE__ */ new Mesh();
        function first() { return spare; }
        const probe = /* @__PURE__ */ new Mesh();
        export default class Shadow extends probe.constructor {}",
    ),
    ("node_modules/meshes/floor.js", "import { Mesh } from './mesh.js'; export const Floor = new Mesh(); Floor.id = new Mesh().id"),
];

#[test]
fn sources_run_as_their_bundle_did() {
    let workspace = one_state(Workspace::app("", BUNDLED));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let passed = replay(&workspace, 0)["passed"].clone();
    write_all(&workspace, &SOURCES);
    std::fs::remove_file(workspace.path(BUNDLE)).unwrap();
    workspace.run(&["rebind", "--auto=src/main.ts", "--yes"]).exits(0);

    let report = workspace.run(&["replay", "--json"]).exits(0).says("Left out, as a bundler does: 5 unused").json();
    assert_eq!(report["passed"], passed);
    let left_out = json!({ "node_modules/meshes/floor.js": 2, "node_modules/meshes/mesh.js": 2, "src/main.ts": 1 });
    assert_eq!(report["leftOut"], left_out);

    // A value that is used is made, and the counter that it moves is not forgiven.
    workspace.edit("src/main.ts", "setTimeout(show);", "setTimeout(show); if (!unused) throw 1;");
    replay(&workspace, 1);
    workspace.edit("src/main.ts", "if (!unused) throw 1;", "");

    // No file of the program is edited from here on.
    let cached = |code| workspace.run(&["replay", "--cached"]).exits(code);
    cached(0);
    workspace.edit("config/base.json", "ES2020", "ES2022");
    cached(1);
    workspace.edit("config/base.json", "ES2022", "ES2020");
    cached(0);
    workspace.write("src/node_modules/maths/index.js", "exports.double = function double(n) { return n * 3; };");
    cached(1);
}

#[test]
fn a_use_that_sources_gain_runs_under_other_circumstances_if_the_app_has_it() {
    let code = "function word() { return query.value; }
        query.oninput = function show() { document.title = word(); };";
    let states = json!([{ "id": "a", "steps": [{ "fill": "#query", "text": "milk" }] }]);
    let workspace = Workspace::app("<input id=query>", code).states(states);
    workspace.write("tracepin.toml", "[app]\nbuild = 'cp src/main.js public/bundle.js'");
    workspace.write("src/main.js", code);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.run(&["rebind", "--auto=src/main.js", "--yes"]).exits(0);
    workspace.write("src/main.js", format!("{code}\nfunction unused(text) {{ return text.trim(); }}"));
    workspace.run_without_chrome(&["verify"]).exits(0);
    workspace.edit("src/main.js", "query.value", "query.value.toLowerCase()");
    replay(&workspace, 0);
    workspace.run(&["verify"]).exits(1).says("if what is typed has other capitals");
}

#[test]
fn vite_is_asked_for_its_settings() {
    let config = "import { version } from './version.mjs';
        console.log('a config may print');
        export default ({ mode }) => ({
          root: 'app', base: '/shop/', cacheDir: '../.cache', define: { __ABOUT__: { version, mode } },
          resolve: { alias: { '@': '/lib' } }, build: { outDir: '../' + 'site', minify: false, modulePreload: false },
        });";
    let main = "import { greet } from '@/greet';
        function show() {
          const { BASE_URL, VITE_NAME } = import.meta.env;
          document.title = greet(import.meta.env.VITE_NAME) + BASE_URL + VITE_NAME + __ABOUT__.version + __ABOUT__.mode;
        }
        setTimeout(show);";
    let workspace = Workspace::with(&[
        ("vite.config.mjs", config),
        ("version.mjs", "export const version = 3;"),
        ("package.json", r#"{ "scripts": { "build": "vite build --mode staging --emptyOutDir" } }"#),
        ("app/.env.staging", "VITE_NAME=Ada"),
        ("app/index.html", "<script type=module src=./main.js></script>"),
        ("app/main.js", main),
        ("app/lib/greet.js", "export function greet(name) { return `Hello, ${name}`; }"),
    ]);
    link_packages(&workspace, "vite", "6.3.5");
    assert_eq!(workspace.run(&["init", "--json"]).exits(0).json()["bundles"], json!(["site/**/*.js"]));
    workspace.edit("tracepin.toml", "[app]", "[app]\nbuild = \"npm run build\"");
    workspace.edit(
        ".lab/state-dag.json",
        "\"snapshot\"",
        r#""steps": [{ "waitUntil": "document.title" }], "snapshot""#,
    );
    workspace.run(&["pin"]).exits(0);
    workspace.run(&["rebind", "--auto=app/main.js", "--yes"]);
    let message = |report: Value| report["failures"].to_string();
    assert_eq!(message(replay(&workspace, 0)), "[]");

    workspace.write("app/.env.staging", "VITE_NAME=Grace");
    assert!(message(replay(&workspace, 1)).contains("Hello, Grace"));

    // The sources pass the new recording, whose bundle has another hash, so they go on standing in for it.
    workspace.run(&["pin", "--reason=another name"]).exits(0);
    assert!(workspace.read("tests/replay/greet.test.mjs").contains("app/lib/greet.js"));
    workspace.edit("app/lib/greet.js", "Hello", "Hi");
    assert!(message(replay(&workspace, 1)).contains("app/lib/greet.js"));
}

#[test]
fn a_cached_verdict_sees_a_file_that_the_bundlers_config_reads() {
    let source = "function show() { document.title = RATE; }\nsetTimeout(show);";
    let workspace = one_state(Workspace::app("", &source.replace("RATE", "3")));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let config = "import fs from 'node:fs'; export default { define: { RATE: fs.readFileSync('rate.txt', 'utf8') } };";
    write_all(&workspace, &[("vite.config.mjs", config), ("rate.txt", "3"), ("src/main.js", source)]);
    link_packages(&workspace, "vite", "6.3.5");
    workspace.run(&["rebind", "--auto=public/bundle.js=src/main.js", "--yes"]).exits(0);
    workspace.run(&["replay", "--cached"]).exits(0);
    workspace.write("rate.txt", "4");
    workspace.run(&["replay", "--cached"]).exits(1);
}

#[test]
fn webpack_is_asked_too_and_a_new_recording_drops_sources_that_differ() {
    let bundle =
        "function label() { return 'development' + 'eu' + 7; }\nsetTimeout(() => { document.title = label(); });";
    let workspace = one_state(Workspace::app("", &format!("(() => {{ {bundle} }})();")));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let config = "const { DefinePlugin } = require('webpack');
        module.exports = () => ({
          mode: 'development', resolve: { alias: { lib: __dirname + '/src/lib' } },
          plugins: [new DefinePlugin({ SHOP: { region: JSON.stringify('eu'), sizes: [7] } })],
        });";
    write_all(
        &workspace,
        &[
            ("webpack.config.js", config),
            ("src/main.js", "import { label } from 'lib/label';\nsetTimeout(() => { document.title = label(); });"),
            (
                "src/lib/label.js",
                "export function label() { return process.env.NODE_ENV + SHOP.region + SHOP.sizes[0]; }",
            ),
        ],
    );
    link_packages(&workspace, "webpack", "5.99.9");
    workspace.run(&["rebind", "--auto=public/bundle.js=src/main.js", "--yes"]).exits(0);
    replay(&workspace, 0);

    workspace.edit(BUNDLE, "+ 7", "+ 8");
    workspace.run(&["pin", "--reason=a size"]).exits(0).says("src/main.js does not behave as public/bundle.js");
    assert!(!workspace.read("tests/replay/label.test.mjs").contains("src/"));
    assert!(!workspace.path(".lab/characterize/fixtures/map.json").exists());
}

#[test]
fn a_page_finds_its_modules_as_a_browser_does() {
    let page = r#"<!doctype html><base href="/js/"><link rel="icon" href="data:,">
        <script type="importmap">{ "imports": { "factor": "./two.js" } }</script>
        <script type="importmap">{ "imports": { "factor": "./three.js", "maths": "./maths.js" } }</script>
        <script type="module" src="page.js"></script>"#;
    let maths = "import { factor } from 'factor';\nexport function double(n) { return n * factor; }";
    let workspace = one_state(Workspace::with(&[
        ("public/index.html", page),
        ("public/js/page.js", "import { double } from 'maths'; setTimeout(() => { document.title = double(21); });"),
        ("public/js/maths.js", maths),
        ("public/js/two.js", "export const factor = 2;"),
        ("public/js/three.js", "export const factor = 3;"),
    ]));
    workspace.run(&["pin", "--bundle=public/js/maths.js"]).exits(0);
    assert!(workspace.read("tests/replay/double.test.mjs").contains("42"));

    // The bundle gives way to its sources, and the import of it means their entry.
    std::fs::remove_file(workspace.path("public/js/maths.js")).unwrap();
    write_all(&workspace, &[("src/main.js", "export * from './double.js';"), ("src/double.js", maths)]);
    workspace.run(&["rebind", "--auto=src/main.js", "--yes"]).exits(0);
    replay(&workspace, 0);
    workspace.edit("src/double.js", "n * factor", "n + factor");
    replay(&workspace, 1);
}

#[test]
fn an_import_that_the_browser_did_not_get_is_a_finding() {
    let bundle = "function show() { document.title = 'shown'; }\nsetTimeout(show);";
    let workspace = one_state(Workspace::app("<script type=module src=extra.js></script>", bundle));
    workspace.write("public/extra.js", "\nimport './gone.js';");
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(1).says("public/extra.js:2:8: cannot find \"./gone.js\"");
}

#[test]
fn with_no_bundler_an_import_must_be_one_that_a_browser_can_follow() {
    let main = "function show() { document.title = 'shown'; }\nsetTimeout(show);";
    let page = "<!doctype html><link rel=icon href=data:,><script type=module src=bundle.js></script>";
    let workspace = Workspace::with(&[("public/index.html", page), (BUNDLE, main)]).states(json!([{ "id": "a" }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    for file in ["public/more.js", "public/typed.ts", "public/look.css", "outside.js", "node_modules/kit/index.js"] {
        workspace.write(file, "");
    }
    workspace.write("public/data.json", "{}");
    let replay = |import: &str, code| {
        workspace.write(BUNDLE, format!("import {import};\n{main}"));
        workspace.run(&["replay"]).exits(code)
    };
    replay("'./more.js'; import './data.json' with { type: 'json' }", 0);
    for (import, help) in [
        ("'./more'", "with its ending"),
        ("'kit'", "an import map"),
        ("'./data.json'", "add `with"),
        ("'./data.json' assert { type: 'json' }", "add `with"),
        ("'./look.css'", "link to the style sheet"),
        ("'./typed.ts'", "build it"),
    ] {
        replay(import, 1).says("public/bundle.js:1:8").says(help);
    }
    replay("{ size } from './data.json' with { type: 'json' }", 1).says("import its default");
    replay("'../outside.js'", 0);
    workspace.run(&["verify"]).exits(1).says("imports outside.js, which is outside the served folder");
}

#[test]
fn a_function_cannot_take_the_name_of_a_fixed_global() {
    let bundle = "function show() { document.title = 'shown'; }\nsetTimeout(show);";
    let workspace = one_state(Workspace::app("", bundle));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, format!("{bundle}\nfunction top() {{}}"));
    workspace.run(&["replay"]).exits(1).says("'top' has already been declared");
}

#[test]
fn init_finds_the_scripts_of_common_layouts() {
    let found = |files: &[(&str, &str)]| {
        let workspace = Workspace::with(files);
        let bundles = workspace.run(&["init", "--json"]).exits(0).json()["bundles"].take();
        let states: Value = serde_json::from_str(&workspace.read(".lab/state-dag.json")).unwrap();
        json!([states["root"], states["entry"], bundles])
    };
    let with_base = [
        ("web/index.html", "<base href=/static/><script src='my%20app.js?v=2'></script>"),
        ("web/static/my app.js", ""),
    ];
    assert_eq!(found(&with_base), json!(["web", "index.html", ["web/static/my app.js"]]));

    let above = [("templates/Home.HTM", r"<SCRIPT SRC=..\static\app.js></SCRIPT>"), ("static/app.js", "")];
    assert_eq!(found(&above), json!([".", "templates/Home.HTM", ["static/app.js"]]));

    let modules = [
        (
            "index.html",
            r#"<script type=importmap>{"imports": {"cart": "./js/cart.js", "lit": "./vendor/lit.js"}}</script>
            <script src=//cdn.example/js/cart.js></script><script type=module>import './js/main.js'</script>"#,
        ),
        ("js/main.js", "import 'cart'; import 'lit';"),
        ("js/cart.js", "import './main.js'"),
        ("vendor/lit.js", ""),
    ];
    assert_eq!(found(&modules), json!([".", "index.html", ["js/main.js", "js/cart.js"]]));

    let amd = [
        ("coverage/index.html", "<script src=sorter.js></script>"),
        ("coverage/sorter.js", ""),
        ("src/main/webapp/index.html", "<script data-main=app/main src=vendor/require.js></script>"),
        ("src/main/webapp/vendor/require.js", ""),
        ("src/main/webapp/app/main.js", ""),
    ];
    assert_eq!(found(&amd), json!(["src/main/webapp", "index.html", ["src/main/webapp/app/**/*.js"]]));
}

#[test]
fn init_only_appends_to_a_gitignore() {
    let workspace = Workspace::app("", "");
    let before = b"\xef\xbb\xbfm\xfcll/\r\n";
    workspace.write(".gitignore", before);
    workspace.run(&["init"]).exits(0);
    let after = std::fs::read(workspace.path(".gitignore")).unwrap();
    assert!(after.starts_with(before) && after.ends_with(b"/cache/\r\n"));
    workspace.run(&["init"]).exits(0);
    assert_eq!(std::fs::read(workspace.path(".gitignore")).unwrap(), after);
}

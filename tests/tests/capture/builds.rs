//! Replay against the next build, whose files have other hashes in their names.

use serde_json::json;
use tracepin_tests::Workspace;

use super::free_port;
use super::servers::project;

const MAIN: &str = "import { mark } from './mark.js';
export const later = () => import('./later.js');
onclick = later;
import('./lazy.js').then(({ greet }) => { document.title = greet('Ada') + mark(); });";
const LAZY: &str = "import { mark } from './mark.js';
export function greet(name) { return `Hello, ${name}` + mark(); }";
const SOURCES: [(&str, &str); 3] = [
    ("src/index.js", MAIN),
    ("src/mark.js", "export function mark() { return document.hidden ? '?' : '!'; }"),
    ("src/later.js", "import { mark } from './mark.js'; document.title = mark();"),
];

/// Leaves a bug in the lazy chunk.
#[track_caller]
fn follows_the_edits(workspace: &Workspace) {
    workspace.run(&["pin"]).exits(0);
    workspace.edit("src/mark.js", "'?'", "'??'");
    workspace.edit("src/lazy.js", "${name}", "${name.trim()}");
    let report = workspace.run(&["replay", "--json"]).exits(0).json();
    assert_eq!(report["editedPages"], json!([]));
    workspace.edit("src/lazy.js", "Hello", "Hi");
    let failure = workspace.run(&["replay", "--json"]).exits(1).json()["failures"][0].take();
    assert!(failure["message"].as_str().unwrap().contains("Hi, Ada"), "{failure}");
}

#[test]
fn vite_preloads_its_chunks_by_name() {
    let config = "export default { build: { emptyOutDir: false } };";
    let page = "<script type=module src=/src/index.js></script>";
    let files = [("vite.config.mjs", config), ("index.html", page), ("src/lazy.css", "b { color: red }")];
    let workspace = project(&[&SOURCES[..], &files].concat());
    workspace.write("src/lazy.js", format!("import './lazy.css'; {LAZY}"));
    follows_the_edits(&workspace);
}

#[test]
fn a_dev_server_is_asked_for_the_modules_of_today() {
    let workspace = project(&[
        ("vite.config.mjs", "export default { cacheDir: '.cache' };"),
        ("package.json", r#"{ "dependencies": { "vue": "3" } }"#),
        ("index.html", "<script type=module src=/src/main.ts></script>"),
        (
            "src/main.ts",
            "import './a.css'; import raw from './who.json?raw'; import who from './who.json';
            import { greet } from './lazy'; document.title = greet(who.name as string) + raw.length;",
        ),
        ("src/a.css", "b { color: red }"),
        ("src/who.json", r#"{ "name": "Ada" }"#),
    ]);
    assert!(workspace.read("tracepin.toml").contains("data-v-"));
    workspace.run(&["pin", "--mode=dev"]).exits(0);

    std::fs::rename(workspace.path("src/lazy.js"), workspace.path("src/words.ts")).unwrap();
    workspace.edit("src/main.ts", "./lazy", "./words");
    workspace.run(&["replay"]).exits(0);
    workspace.edit("src/who.json", "Ada", "Bob");
    workspace.run(&["replay"]).exits(1).says("Hello, Bob");
    workspace.edit("src/words.ts", "Hello", "Hi");
    let failure = workspace.run(&["replay", "--json"]).exits(1).json()["failures"][0].take();
    assert_eq!((&failure["function"], &failure["location"]), (&json!("greet"), &json!("src/words.ts:1")));
}

#[test]
fn a_dev_server_is_asked_for_what_it_makes_of_other_files() {
    let workspace = project(&[
        ("vite.config.mjs", "export default { cacheDir: '.cache', define: { __RATE__: 2 } };"),
        ("index.html", "<link rel=stylesheet href=/src/a.css><p></p><script type=module src=/src/main.js></script>"),
        (
            "src/main.js",
            "function show({ name }) { document.querySelector('p').append(name, __RATE__); document.title = 'Shop'; }
            fetch('/who.json').then((answer) => answer.json()).then(show);",
        ),
        ("src/a.css", "@import './b.css';"),
        ("src/b.css", "p { color: red }"),
        ("public/who.json", r#"{ "name": "Ada" }"#),
    ]);
    workspace.run(&["pin", "--mode=dev"]).exits(0);
    workspace.run_without_chrome(&["verify"]).exits(0);
    for (file, from, to) in
        [("src/b.css", "red", "blue"), ("vite.config.mjs", "2", "3"), ("public/who.json", "Ada", "Bo")]
    {
        workspace.edit(file, from, to);
        workspace.run(&["verify"]).exits(1).says("The scenes differ");
        workspace.edit(file, to, from);
    }
}

#[test]
fn with_no_root_the_files_behind_a_server_are_found_by_their_content() {
    const SERVER: &str = "import fs from 'node:fs'; import http from 'node:http';
    const types = { css: 'text/css', js: 'text/javascript' };
    http.createServer(({ url }, response) => {
      const type = types[url.split('.').pop()];
      response.writeHead(200, { 'content-type': type ?? 'text/html' }).end(fs.readFileSync(type ? 'site' + url : 'site/index.html'));
    }).listen(process.argv[2], '127.0.0.1');";
    let port = free_port();
    let config = format!("[app]\nserve = 'node server.mjs {port}'\nurl = 'http://127.0.0.1:{port}/'");
    let page = "<link rel=icon href=data:,><link rel=stylesheet href=a.css><p>Shop</p><script src=app.js></script>";
    let workspace = Workspace::with(&[
        ("server.mjs", SERVER),
        ("tracepin.toml", &config),
        ("site/index.html", page),
        ("site/a.css", "p { color: red }"),
        ("site/app.js", "function show() { document.title = 'shown'; }\nsetTimeout(show);"),
        ("dist/a.css", "p { color: red }"),
        (".gitignore", "dist"),
    ])
    .states(json!([{ "id": "a" }]));
    workspace.run(&["pin", "--bundle=app.js"]).exits(0);
    workspace.edit("site/index.html", "<p>", "<!-- the name --><p>");
    workspace.run(&["verify"]).exits(0).says("The scenes are the same");
    for (file, from, to) in [("site/a.css", "red", "blue"), ("site/index.html", "Shop", "Shed")] {
        workspace.edit(file, from, to);
        workspace.run(&["verify"]).exits(1).says("The scenes differ");
        workspace.edit(file, to, from);
    }
}

#[test]
fn a_server_has_more_folders_than_one() {
    const SERVER: &str = r#"import fs from 'node:fs'; import http from 'node:http';
    http.createServer(({ url }, response) => {
      const send = (type, body) => response.writeHead(200, { 'content-type': `text/${type}` }).end(body);
      if (url === '/') return send('html', fs.readFileSync('views/shop.ejs', 'utf8').replace(/<%.*?%>/g, 'Shop'));
      if (url === '/row') return send('html', `<ul>${fs.readFileSync('views/row.ejs')}<li>jo@shop.org</ul>`);
      if (url === '/made.css') return send('css', `/* made */${fs.readFileSync('styles/made.scss')}`);
      const file = url.startsWith('/vendor/') ? url.replace('/vendor', 'node_modules') : `site${url}`;
      send(url.endsWith('.css') ? 'css' : 'javascript', fs.readFileSync(url.includes('.') ? file : `${file}.js`));
    }).listen(process.argv[2], '127.0.0.1');"#;
    const PAGE: &str = r#"<link rel=icon href=data:,><link rel=stylesheet href=/built.css><link rel=stylesheet href=/made.css>
        <p><%= name %></p><%- include('parts/foot', { page: 'twin' }) %><script type=importmap>{"imports":{"kit/":"/vendor/kit/"}}</script>
        <script type=module src=/js/main.js></script>"#;
    const MAIN: &str = "import { one } from 'kit/one.js'; import { mark } from './mark';
        function show() { document.querySelector('p').append(mark(one)); }\nfetch('/row').then(show);";
    let port = free_port();
    let config = format!("[app]\nserve = 'node server.mjs {port}'\nurl = 'http://127.0.0.1:{port}/'");
    let workspace = Workspace::with(&[
        ("server.mjs", SERVER),
        ("tracepin.toml", &config),
        ("views/shop.ejs", PAGE),
        ("site/js/main.js", MAIN),
        ("site/js/mark.js", "export function mark(count) { return count + '!'; }"),
        ("site/built.css", "p { color: red }"),
        ("docs/built.css", "p { color: red }"),
        ("styles/made.scss", "@use 'kit/sizes'; p { margin: 1px }"),
        ("styles/kit/_sizes.scss", "$gap: 1px;"),
        ("views/parts/foot.ejs", "Bye"),
        ("views/row.ejs", "<li class=row>Tea</li>"),
        ("views/twin.ejs", "<li class=row>Coffee</li>"),
        ("node_modules/kit/one.js", "export const one = 1;"),
        ("node_modules/kit/two.js", "export const two = 2;"),
        (".gitignore", "site/built.css"),
    ])
    .states(json!([{ "id": "a" }]));
    workspace.run(&["pin", "--bundle=site/js/*.js"]).exits(0).says("email");
    for (file, from, to, finding) in [
        ("site/built.css", "red", "blue", "The scenes differ"),
        ("styles/made.scss", "1px", "2px", "styles/made.scss was edited"),
        ("styles/kit/_sizes.scss", "1px", "2px", "styles/kit/_sizes.scss was edited"),
        ("views/shop.ejs", "<p>", "<p hidden>", "views/shop.ejs was edited"),
        ("views/parts/foot.ejs", "Bye", "Later", "views/parts/foot.ejs was edited"),
        ("views/row.ejs", "Tea", "Chai", "views/row.ejs"),
        ("node_modules/kit/one.js", "1", "7", "7!"),
        ("site/js/mark.js", "!", "?", "1?"),
    ] {
        workspace.edit(file, from, to);
        workspace.run(&["verify"]).exits(1).says(finding);
        workspace.edit(file, to, from);
    }

    workspace.edit("views/twin.ejs", "Coffee", "Milk");
    workspace.write("site/js/signs.js", "import { two } from 'kit/two.js'; export const sign = '!'.repeat(two - 1);");
    workspace
        .write("site/js/mark.js", "import { sign } from './signs.js'; export const mark = (count) => count + sign;");
    workspace.run(&["verify", "--browser"]).exits(0);
}

#[test]
fn the_client_of_a_dev_server_is_no_part_of_the_app() {
    let main = "import './a.css';
        function label(count) { return count + ' items'; }
        function show() { document.title = label(2); }\nsetTimeout(show);";
    let workspace = project(&[
        ("vite.config.mjs", "export default { cacheDir: '.cache' };"),
        ("index.html", "<img src=/logo.svg><script type=module src=/src/main.js></script>"),
        ("src/main.js", main),
        ("src/a.css", "img { margin: 1px }"),
        ("src/b.css", "img { margin: 1px }"),
        ("public/logo.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"),
    ]);
    workspace.run(&["pin", "--mode=dev"]).exits(0);
    let rewrite = main.replace("label(count)", "label({ count })").replace("(2)", "({ count: 2 })");
    workspace.write("src/main.js", rewrite.replace("a.css", "b.css"));
    workspace.run(&["verify"]).exits(0).says("The scenes are the same");
}

#[test]
fn a_folder_stays_one_when_it_gets_a_config_for_vite() {
    let workspace = Workspace::app("", "function show() { document.title = 'shown'; }\nsetTimeout(show);");
    let workspace = workspace.states(json!([{ "id": "a" }]));
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    workspace.write("vite.config.mjs", "export default {};");
    workspace.run(&["verify", "--browser"]).exits(0).says("The scenes are the same");
}

#[test]
fn a_server_still_has_the_recorded_build() {
    const SERVER: &str = "import fs from 'node:fs'; import http from 'node:http';
    http.createServer(({ url }, response) => {
      const send = (type, body) => response.writeHead(200, { 'content-type': type }).end(body);
      if (url.endsWith('.js')) send('text/javascript', fs.readFileSync('.built' + url));
      else send('text/html', fs.existsSync('locked') ? 'Sign in' : `<body><script src=${fs.readFileSync('.built/entry')}></script>`);
    }).listen(process.argv[2], '127.0.0.1');";
    const WEBPACK: &str = "module.exports = {
      mode: 'production',
      output: { path: __dirname + '/.built', filename: '[name].[contenthash].js' },
      plugins: [({ hooks }) => hooks.done.tap('entry', ({ compilation }) =>
        require('fs').writeFileSync('.built/entry', compilation.entrypoints.get('main').getFiles()[0]))],
    };";
    let package = json!({ "devDependencies": { "webpack-dev-server": "5" } }).to_string();
    let workspace = project(&[&SOURCES[..], &[("package.json", &package), ("webpack.config.js", WEBPACK)]].concat());
    workspace.write("src/lazy.js", LAZY);
    super::serve_with(&workspace, SERVER);
    workspace.edit("tracepin.toml", "[app]", "bundles = ['*.js']\n[app]\nbuild = 'webpack'");
    follows_the_edits(&workspace);

    workspace.write("locked", "");
    workspace.run(&["replay"]).exits(2).says("the page / names no build of /main.");
}

//! Small sites, recorded and then changed on disk.

use tracepin_format::layout::Workspace;
use tracepin_format::site::Site;
use tracepin_format::trace::{self, Trace};

use super::*;
use crate::LoadError;
use crate::copies::vendor_path;
use crate::keys::unhashed;
use crate::page::tags;

struct App {
    _folder: tempfile::TempDir,
    workspace: Workspace,
    original: Program,
    site: Site,
}

/// Serves `public/`. The first script is the bundle, and a name with a scheme is on another origin.
fn record(page: &str, scripts: &[(&str, &str)]) -> App {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(folder.path().try_into().unwrap()).unwrap();
    let store = |file: Option<&str>, text: &str| {
        let sha256 = files::digest(text);
        files::write(&trace::sources(&workspace).join(&sha256), text).unwrap();
        files::write(&file.map_or(vendor_path(&workspace, &sha256), |file| workspace.path(file)), text).unwrap();
        sha256
    };
    let html = Some("public/index.html".to_string());
    let external = scripts.iter().enumerate().map(|(index, (key, text))| {
        let file = key.starts_with('/').then(|| format!("public{key}"));
        let sha256 = store(file.as_deref(), text);
        trace::Script { key: (*key).into(), file, sha256, first_function: (index == 0).then_some(0), encoding: None }
    });
    let inline = tags("/", page).into_iter().filter_map(|tag| {
        Some(trace::Script {
            sha256: store(None, &tag.inline?),
            key: tag.key,
            file: html.clone(),
            first_function: None,
            encoding: None,
        })
    });
    let header = serde_json::json!({
        "schemaVersion": "", "supportVersion": 1, "state": "boot", "bundles": [], "root": "public", "origin": "",
    });
    let trace = Trace {
        header: serde_json::from_value(header).unwrap(),
        scripts: external.chain(inline).collect(),
        pages: vec![trace::Page { key: "/".into(), sha256: store(html.as_deref(), page), file: html, encoding: None }],
        end: trace::End { snapshot: serde_json::Value::Null },
        records: String::new(),
    };
    let (original, site) = Program::original(&workspace, &[trace], &[Watch::Cases]).unwrap();
    App { _folder: folder, workspace, original, site }
}

impl App {
    fn write(&self, changes: &[(&str, &str)]) -> &Self {
        changes.iter().for_each(|(file, text)| files::write(&self.workspace.path(file), text).unwrap());
        self
    }

    fn load(&self, replaced: &[(&str, &str)], extra: &[&str]) -> Result<Program, LoadError> {
        let replaced = replaced.iter().map(|&(from, to)| (from.into(), to.into())).collect();
        let binding =
            Binding { replaced, extra: extra.iter().map(|&file| file.into()).collect(), ..Binding::default() };
        Program::candidate(&self.workspace, &self.site, &binding, &[Watch::Cases])
    }
}

fn runs<'a>(program: &'a Program, page: &str, key: &str) -> Vec<&'a str> {
    program.scripts[page][key].iter().map(|&index| program.files[index].name.as_str()).collect()
}

const CLASSIC: &str = r#"<script src="app.js"></script>"#;
const MODULE: &str = r#"<script type="module" src="app.js"></script>"#;

#[test]
fn unchanged_code_gives_the_recorded_catalog() {
    let page = r#"<script type="importmap">{"imports": {"lib/": "./vendor/"}}</script><script>function a() {}</script>
        <script src="https://cdn.example/x.js"></script><script src="404.js"></script><script src="bad.js"></script>"#;
    let app = record(
        &format!("{page}{MODULE}"),
        &[
            ("/vendor/dep.js", "function dep() {}"),
            ("/app.js", "import 'lib/dep.js'; function main() {}"),
            ("https://cdn.example/x.js", "function x() {}"),
            ("/bad.js", "function ("),
            ("/worker.js", "function work() {}"),
        ],
    );
    let today = app.load(&[], &[]).unwrap();
    assert_eq!(today.catalog, app.original.catalog);
    assert_eq!((today.files[0].goal, app.original.files[0].bundle), (FileGoal::Module, true));
    assert_eq!(runs(&today, "*", "/worker.js"), ["public/worker.js"]);
    assert_eq!(runs(&today, "/", "/#0"), ["public/index.html#0"]);
}

#[test]
fn new_tags_keep_document_order_and_gone_tags_run_nothing() {
    let app = record(
        &format!("<script src=old.js></script><script>1</script>{CLASSIC}"),
        &[("/app.js", ""), ("/old.js", "")],
    );
    let page = format!("<script defer src=late.js></script><script>1</script><script>2</script>{CLASSIC}");
    let today = app.write(&[("public/index.html", &page), ("public/late.js", "")]).load(&[], &[]).unwrap();
    assert!(runs(&today, "/", "/old.js").is_empty());
    assert_eq!(runs(&today, "/", "/app.js"), ["public/index.html#1", "public/app.js", "public/late.js"]);
}

#[test]
fn a_module_that_nothing_imports_is_left_out() {
    let app = record(MODULE, &[("/app.js", "import './dep.js'"), ("/dep.js", "export function dep() {}")]);
    let today = app.write(&[("public/app.js", "function dep() {}"), ("public/dep.js", "(")]).load(&[], &[]).unwrap();
    assert!(today.files.len() == 1 && runs(&today, "*", "/dep.js").is_empty());
}

#[test]
fn an_import_needs_one_export_of_its_name() {
    let app = record(MODULE, &[("/app.js", "")]);
    app.write(&[
        ("public/one.js", "export const a = 1, b = 2; export default 3; export * from './all.js'"),
        ("public/two.js", "export const a = 1; export { b } from './one.js'"),
        ("public/all.js", "export * from './one.js'; export * from './two.js'"),
        ("public/types.ts", "export type T = 1; export { U } from './one.js'; import './passes.ts'"),
        ("public/passes.ts", "import { T } from './types.ts'; import W from './two.js?worker'; W(); export default T"),
        ("public/logo.svg", "<svg/>"),
    ]);
    for (main, problem) in [
        ("import { b } from './all.js'; import logo from './logo.svg'; import './types.ts'", ""),
        ("import { c } from './all.js'", "public/app.js imports `c` from public/all.js, which does not export it"),
        ("export { c } from './one.js'", "does not export it"),
        ("import three from './all.js'", "does not export it"),
        ("import { a } from './all.js'", "gets different ones"),
    ] {
        let today = app.write(&[("public/app.js", main)]).load(&[], &[]).unwrap();
        let errors: String = today.files.iter().filter_map(|file| file.link_error.as_deref()).collect();
        assert!(errors.contains(problem) && errors.is_empty() == problem.is_empty(), "{main}: {errors}");
    }
}

#[test]
fn an_entry_stands_in_for_a_deleted_bundle() {
    let app = record(CLASSIC, &[("/app.js", "")]);
    std::fs::remove_file(app.workspace.path("public/app.js")).unwrap();
    assert!(app.load(&[], &[]).unwrap_err().to_string().starts_with("public/app.js is missing"));
    app.write(&[
        ("tsconfig.json", r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}"#),
        (
            "src/main.ts",
            "import { top } from '@/all'; import 'pkg'; import './a.css'; export const f = (): number => top;",
        ),
        ("src/all.ts", "export * from './limits.js'"),
        ("src/limits.ts", "const limit = 1; export { limit as top }"),
        ("src/a.css", "a {}"),
        ("src/spare.js", "export function spare() {}"),
        ("node_modules/pkg/index.js", "require('./data.json'); require('absent')"),
        ("node_modules/pkg/data.json", "{}"),
    ]);
    let today = app.load(&[("public/app.js", "src/main.ts")], &["src/limits.ts", "src/spare.js"]).unwrap();
    assert_eq!(runs(&today, "/", "/app.js"), ["src/main.ts"]);
    assert_eq!(today.catalog.variables[today.catalog.functions[0].refs[0] as usize].id, "limit");
    assert_eq!(today.extra.iter().map(|&index| &today.files[index].name).collect::<Vec<_>>(), ["src/spare.js"]);
    let package = today.files.iter().find(|file| file.name == "node_modules/pkg/index.js").unwrap();
    assert_eq!(package.lazy.values().map(|&index| today.files[index].goal).collect::<Vec<_>>(), [FileGoal::Json]);
}

#[test]
fn a_classic_script_requires_nothing() {
    let app = record(CLASSIC, &[("/app.js", "if (window.require) require('./other.js')")]);
    assert_eq!(app.write(&[("public/other.js", "")]).load(&[], &[]).unwrap().files.len(), 1);
}

#[test]
fn a_fault_has_its_position() {
    let app = record(MODULE, &[("/app.js", "")]);
    let error = |text| app.write(&[("public/app.js", text)]).load(&[], &[]).unwrap_err().to_string();
    assert!(error("\nimport './gone.js'").starts_with("public/app.js:2:8: cannot find \"./gone.js\""));
    assert!(error("\n\nlet (").starts_with("public/app.js:3:"));
}

#[test]
fn a_module_in_a_classic_tag_is_a_fault() {
    let app = record(MODULE, &[("/app.js", "export function f() {}")]);
    assert!(
        app.write(&[("public/index.html", CLASSIC)]).load(&[], &[]).unwrap_err().to_string().contains("syntax error")
    );
}

#[test]
fn a_rebuilt_file_pairs_with_its_recorded_key() {
    assert_eq!(["/a.3f9a1c2b.js", "/a-Bx-91kQz.js", "/a.js"].map(unhashed), ["/a.js"; 3]);
    let app = record(CLASSIC, &[("/app.js", ""), ("/chunk.0123abcd.js", "")]);
    std::fs::rename(app.workspace.path("public/chunk.0123abcd.js"), app.workspace.path("public/chunk.4567cdef.js"))
        .unwrap();
    assert_eq!(runs(&app.load(&[], &[]).unwrap(), "*", "/chunk.0123abcd.js"), ["public/chunk.4567cdef.js"]);
}

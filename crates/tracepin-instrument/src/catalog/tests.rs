//! The ids that functions get, alone and inside each bundler's wrappers.

use tracepin_format::catalog::Catalog;

use crate::{Goal, StandaloneOptions, assign_ids, for_node, standalone};

fn catalog(source: &str) -> Catalog {
    let mut catalog = for_node(source, "app.js", Goal::Detect, 0, &[]).unwrap().catalog;
    assign_ids(&mut catalog);
    catalog
}

fn ids(source: &str) -> Vec<String> {
    catalog(source).functions.into_iter().map(|function| function.id).collect()
}

#[test]
fn every_wrapper_leaves_its_functions_at_module_scope() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/wrappers");
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let catalog = catalog(&std::fs::read_to_string(&path).unwrap());
        let at_module_scope = catalog.functions.iter().filter(|f| !f.wrapper && catalog.is_module_scope(f.parent));
        let ids: Vec<&str> = at_module_scope.map(|function| function.id.as_str()).collect();
        assert!(["withTax", "Cart", "Cart.total"].iter().all(|id| ids.contains(id)), "{path:?} has {ids:?}");
    }
}

#[test]
fn ids_are_made_of_names() {
    let source = "function make() { return () => 1 } addEventListener('load', () => [].map(() => 2))";
    assert_eq!(ids(source), ["make", "make>return", "on_load", "on_load>map"]);
}

#[test]
fn an_anonymous_default_export_takes_a_free_name() {
    assert_eq!(ids("export default function () {}"), ["defaultExport"]);
    assert_eq!(ids("const defaultExport = 1; export default () => {}"), ["defaultExport_2"]);
}

#[test]
fn a_shape_survives_a_minifier() {
    let shape = |source| catalog(source).functions[0].shape;
    assert_eq!(shape("function f(flag) { return [flag, true, undefined] }"), shape("t=>[t,!0,void 0]"));
    assert_ne!(shape("t=>!0"), shape("t=>!1"));
}

#[test]
fn a_standalone_file_has_the_catalog_s_ids() {
    let source = "function run(list) { list.map(x => { if (x) { list.map(y => y + 1); list.map(y => { return -y }) } }); \
                  if (list) list.map(x => x.length); } function other() { return 1 }";
    let options = StandaloneOptions {
        file: "app.js",
        goal: Goal::Detect,
        recorder: || "r".into(),
        source_url: None,
        input_map: None,
    };
    let listed = serde_json::Value::from(ids(source)).to_string();
    assert_eq!(listed.matches('~').count(), 6, "{listed}");
    assert!(standalone(source, &options).unwrap().code.contains(&listed));
}

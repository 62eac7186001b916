//! Looks at a project, and writes the files that a first capture needs. It overwrites none.

use anyhow::{Result, bail};
use camino::Utf8Path;
use serde::Serialize;
use serde_json::{Value, json};
use tracepin_app::{bundles, site};
use tracepin_format::config::{Config, Mode};
use tracepin_format::layout::{CACHE, CONFIG, REPORTS, STATES, TRACES, Workspace, relative_to};
use tracepin_format::states::States;
use tracepin_format::{files, schema};

const STATES_SCHEMA: &str = ".lab/schemas/state-dag.json";
const CONFIG_SCHEMA: &str = ".lab/schemas/tracepin.json";
/// Where builds put a site, the likeliest first.
const OUTPUT_FOLDERS: [&str; 3] = ["dist", "build", "out"];
const WEBPACK_PORT: u16 = 24174;
const VUE_MASKS: &str = "
[tolerance]
# Vue gives a component with scoped styles another id after any edit to it.
masks = [{ pattern = \"data-v-[0-9a-f]{8}\" }]
";

#[derive(Debug, Default, Serialize)]
pub struct Init {
    /// What kind of project it is.
    pub found: String,
    pub bundles: Vec<String>,
    pub written: Vec<String>,
    /// Files that were already there.
    pub kept: Vec<String>,
    /// What would make the tests better.
    pub advice: Vec<String>,
}

#[derive(Default)]
struct Project {
    kind: String,
    bundles: Vec<String>,
    /// The settings under `[app]`.
    app: Vec<(&'static str, String)>,
    /// The folder to serve, and the page in it.
    entry: Option<(String, String)>,
    has_vue: bool,
}

pub fn init(workspace: &Workspace) -> Result<Init> {
    let config = Config::load(workspace)?;
    let project = match config.bundles.as_slice() {
        [] => detect(workspace, &config)?,
        bundles => {
            Project { kind: format!("a project with a {CONFIG}"), bundles: bundles.to_vec(), ..Project::default() }
        }
    };
    let mut report = Init { found: project.kind.clone(), bundles: project.bundles.clone(), ..Init::default() };
    if site::plan(workspace, &config, None, None)?.mode == Some(Mode::Preview)
        && !site::may_write_source_maps(workspace)
    {
        let advice = "with `build: { sourcemap: true }` in the Vite config, tests go by the names in your sources, and \
                      leave out node_modules";
        report.advice.push(advice.into());
    }
    for (path, text) in [
        (CONFIG, config_text(&project)),
        (STATES, states_text(&project)),
        (STATES_SCHEMA, format!("{:#}\n", schema::of::<States>())),
        (CONFIG_SCHEMA, format!("{:#}\n", schema::of::<Config>())),
    ] {
        if workspace.path(path).exists() {
            report.kept.push(path.into());
        } else {
            files::write(&workspace.path(path), text)?;
            report.written.push(path.into());
        }
    }
    if ignore(workspace)? { &mut report.written } else { &mut report.kept }.push(".gitignore".into());
    Ok(report)
}

fn detect(workspace: &Workspace, config: &Config) -> Result<Project> {
    let app = site::plan(workspace, config, None, None)?;
    let package = files::read_text(&workspace.path("package.json")).unwrap_or_default();
    let package: Value = serde_json::from_str(&package).unwrap_or_default();
    let uses = |name: &str| ["dependencies", "devDependencies"].iter().any(|list| package[list][name].is_string());
    if app.mode == Some(Mode::Preview) {
        let (bundles, app) = (site::default_bundles(&app), vec![("mode", "preview".into())]);
        return Ok(Project { kind: "a Vite project".into(), bundles, app, entry: None, has_vue: uses("vue") });
    }
    if let Some(project) = folder(workspace, package["scripts"]["build"].is_string()) {
        return Ok(project);
    }
    if uses("webpack-dev-server") {
        // By default, a development build hides each module in a string for `eval`.
        let serve = format!(
            "webpack serve --host 127.0.0.1 --port {WEBPACK_PORT} --no-open --no-hot --no-live-reload --no-client \
             --devtool source-map"
        );
        let app = vec![("serve", serve), ("url", format!("http://127.0.0.1:{WEBPACK_PORT}/"))];
        return Ok(Project {
            kind: "a webpack project".into(),
            bundles: vec!["**/*.js".into()],
            app,
            ..Project::default()
        });
    }
    bail!(
        "found no Vite config, no webpack dev server, and no page that loads a script of this folder\nhelp: build the \
         app first, or write {CONFIG} with `bundles`, and `serve` and `url` under [app]"
    )
}

/// The likeliest page that loads scripts of the workspace.
fn folder(workspace: &Workspace, has_build: bool) -> Option<Project> {
    let output = |page: &str| OUTPUT_FOLDERS.iter().position(|folder| Utf8Path::new(page).starts_with(folder));
    let mut pages: Vec<_> = bundles::walk(workspace, "").filter(|path| path.ends_with(".html")).collect();
    pages.sort_by_key(|page| {
        (!page.ends_with("index.html"), output(page).is_none(), page.matches('/').count(), output(page))
    });
    pages.iter().find_map(|page| {
        // The root that accounts for the most tags; of equals, the nearest.
        let roots =
            Utf8Path::new(page).ancestors().skip(1).map(|root| (root, site::page_scripts(workspace, root, page)));
        let (root, scripts) = roots.min_by_key(|(_, scripts)| std::cmp::Reverse(scripts.len()))?;
        let is_built = has_build && scripts.iter().chain([page]).any(|file| output(file).is_some());
        let own: Vec<_> = scripts.iter().filter(|script| !is_vendored(script)).cloned().collect();
        let bundles = match scripts.first()? {
            // A build's file names change with their content.
            _ if is_built && output(page).is_some() => {
                vec![format!("{root}/**/*.js").trim_start_matches('/').to_owned()]
            }
            _ if own.is_empty() => scripts,
            _ => own,
        };
        Some(Project {
            kind: format!("a page at {page}"),
            bundles,
            app: [("mode", "static".into())]
                .into_iter()
                .chain(is_built.then(|| ("build", "npm run build".into())))
                .collect(),
            entry: Some((root.to_string(), relative_to(root, page.as_str().into()))),
            has_vue: false,
        })
    })
}

fn is_vendored(script: &str) -> bool {
    script.split('/').any(|part| matches!(part, "node_modules" | "bower_components" | "vendor" | "third_party"))
}

/// JSON's strings and lists of strings are TOML's too.
fn config_text(project: &Project) -> String {
    let app: String =
        project.app.iter().flat_map(|(key, value)| [format!("{key} = {}", json!(value)), "\n".into()]).collect();
    let bundles = json!(project.bundles).to_string().replace("\",\"", "\", \"");
    let masks = if project.has_vue { VUE_MASKS } else { "" };
    format!("#:schema {CONFIG_SCHEMA}\n\n# The scripts that get tests.\nbundles = {bundles}\n\n[app]\n{app}{masks}")
}

fn states_text(project: &Project) -> String {
    let entry = project.entry.as_ref().map(|(root, page)| {
        format!("  \"root\": {},\n  \"entry\": {},\n", json!(if root.is_empty() { "." } else { root }), json!(page))
    });
    let boot = r#"{ "id": "boot", "snapshot": "document.title" }"#;
    let schema = STATES_SCHEMA.trim_start_matches(".lab/");
    format!("{{\n  \"$schema\": \"./{schema}\",\n{}  \"states\": [\n    {boot}\n  ]\n}}\n", entry.unwrap_or_default())
}

/// Adds the lines that `.gitignore` lacks, and tells whether there were any.
fn ignore(workspace: &Workspace) -> Result<bool> {
    let path = workspace.path(".gitignore");
    let old = if path.exists() { files::read_text(&path)? } else { String::new() };
    let is_ignored = |folder: &str| old.lines().any(|line| line.trim().trim_matches('/') == folder);
    let missing: Vec<_> = [TRACES, REPORTS, CACHE].into_iter().filter(|folder| !is_ignored(folder)).collect();
    if !missing.is_empty() {
        let gap = if old.is_empty() {
            ""
        } else if old.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        files::write(&path, format!("{old}{gap}# tracepin\n{}/\n", missing.join("/\n")))?;
    }
    Ok(!missing.is_empty())
}

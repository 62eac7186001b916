//! Looks at a project, and writes the files that a first capture needs. It overwrites none.

use std::io::Write;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use serde::Serialize;
use serde_json::{Value, json};
use tracepin_app::{bundles, site};
use tracepin_format::config::{Config, Mode};
use tracepin_format::layout::{CACHE, CONFIG, PACKAGES, REPORTS, STATES, TRACES, Workspace, relative_to};
use tracepin_format::states::States;
use tracepin_format::{files, schema};

const STATES_SCHEMA: &str = ".lab/schemas/state-dag.json";
const CONFIG_SCHEMA: &str = ".lab/schemas/tracepin.json";
/// Where builds put a site, the likeliest first.
const OUTPUT_FOLDERS: [&str; 3] = ["dist", "build", "out"];
/// Folders whose pages are seldom the app's.
const ASIDES: [&str; 10] =
    ["coverage", "doc", "docs", "example", "examples", "jsdoc", "spec", "storybook-static", "test", "tests"];
const VENDOR_FOLDERS: [&str; 4] = [PACKAGES, "bower_components", "vendor", "third_party"];
const WEBPACK_PORT: u16 = 24174;
const VUE_MASKS: &str = "
[tolerance]
# Vue gives a component with scoped styles another id after any edit to it.
masks = [{ pattern = \"data-v-[0-9a-f]{8}\" }]
";

#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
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
    advice: Vec<String>,
}

pub fn init(workspace: &Workspace) -> Result<Init> {
    let config = Config::load(workspace)?;
    let project = match config.bundles.as_slice() {
        [] => detect(workspace, &config)?,
        bundles => {
            Project { kind: format!("a project with a {CONFIG}"), bundles: bundles.to_vec(), ..Project::default() }
        }
    };
    workspace.change("setting up", || write(workspace, &project))
}

fn write(workspace: &Workspace, project: &Project) -> Result<Init> {
    let mut report = Init {
        found: project.kind.clone(),
        bundles: project.bundles.clone(),
        advice: project.advice.clone(),
        ..Init::default()
    };
    for (path, text) in [
        (CONFIG, config_text(project)),
        (STATES, states_text(project)),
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
    let list = if ignore(workspace)? { &mut report.written } else { &mut report.kept };
    list.push(".gitignore".into());
    Ok(report)
}

fn detect(workspace: &Workspace, config: &Config) -> Result<Project> {
    let package = files::read_text(&workspace.path("package.json")).unwrap_or_default();
    let package: Value = serde_json::from_str(&package).unwrap_or_default();
    let uses = |name: &str| ["dependencies", "devDependencies"].iter().any(|list| package[list][name].is_string());
    let is_preview = config.app.mode.map_or_else(|| site::has_vite_config(workspace), |mode| mode == Mode::Preview);
    if is_preview && config.app.url.is_none() {
        return Ok(Project { has_vue: uses("vue"), ..vite(workspace, config)? });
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

fn vite(workspace: &Workspace, config: &Config) -> Result<Project> {
    let mut project =
        Project { kind: "a Vite project".into(), app: vec![("mode", "preview".into())], ..Project::default() };
    let Some(settings) = site::vite_settings(workspace, config, false)? else {
        project.advice.push("run `npm install`; every script that Vite then builds gets tests".into());
        return Ok(project);
    };
    let output = config.app.root.clone().or_else(|| Some(workspace.relative(settings.output?)));
    project.bundles.extend(output.as_deref().map(all_scripts_in));
    if !settings.has_source_maps {
        let advice = "with `build: { sourcemap: true }` in the Vite config, tests go by the names in your sources, and \
                      leave out node_modules";
        project.advice.push(advice.into());
    }
    Ok(project)
}

/// The likeliest page that loads scripts of the workspace.
fn folder(workspace: &Workspace, has_build: bool) -> Option<Project> {
    let mut pages: Vec<_> = bundles::walk(workspace, "").filter(|file| site::is_page(file)).collect();
    pages.sort_by_key(|page| {
        let is_aside = is_under(page, &ASIDES) || is_under(page, &VENDOR_FOLDERS);
        let is_index = Utf8Path::new(page).file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("index"));
        let output = output_rank(page);
        (is_aside, !is_index, output.is_none(), page.matches('/').count(), output)
    });
    pages.iter().find_map(|page| with_page(workspace, page, has_build))
}

fn with_page(workspace: &Workspace, page: &str, has_build: bool) -> Option<Project> {
    // The root that accounts for the most scripts; of equals, the nearest.
    let roots = Utf8Path::new(page).ancestors().skip(1).map(|root| {
        let found = site::page_scripts(workspace, root, page);
        (root, found.with_imports(), found.module_folders)
    });
    let (root, scripts, module_folders) = roots.min_by_key(|(_, scripts, _)| std::cmp::Reverse(scripts.len()))?;
    if scripts.is_empty() && module_folders.is_empty() {
        return None;
    }
    let is_built =
        has_build && scripts.iter().map(String::as_str).chain([page]).any(|file| output_rank(file).is_some());
    let is_aside =
        |file: &str| is_under(file, &ASIDES) && !is_under(page, &ASIDES) && !scripts.iter().any(|it| it == file);
    let mut own = site::site_scripts(workspace, root, page, |file| !is_under(file, &VENDOR_FOLDERS) && !is_aside(file));
    own.retain(|script| !module_folders.iter().any(|folder| Utf8Path::new(script).starts_with(folder)));
    own.extend(module_folders.iter().map(|folder| all_scripts_in(folder)));
    let bundles = if is_built && output_rank(page).is_some() {
        // A build's file names change with their content.
        vec![all_scripts_in(root.as_str())]
    } else if own.is_empty() {
        scripts
    } else {
        own
    };
    let mut app = vec![("mode", "static".into())];
    if is_built {
        app.push(("build", "npm run build".into()));
    }
    // The entry is a URL.
    let entry = relative_to(root, page.into()).replace('%', "%25").replace('#', "%23").replace('?', "%3F");
    Some(Project {
        kind: format!("a page at {page}"),
        bundles,
        app,
        entry: Some((root.to_string(), entry)),
        ..Project::default()
    })
}

fn output_rank(file: &str) -> Option<usize> {
    OUTPUT_FOLDERS.iter().position(|folder| Utf8Path::new(file).starts_with(folder))
}

fn is_under(file: &str, folders: &[&str]) -> bool {
    file.split('/').any(|part| folders.contains(&part))
}

fn all_scripts_in(folder: &str) -> String {
    format!("{folder}/**/*.js").trim_start_matches('/').to_owned()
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
    let old = if path.exists() {
        std::fs::read(&path).with_context(|| format!("could not read {path}"))?
    } else {
        Vec::new()
    };
    let lines = String::from_utf8_lossy(&old);
    let is_ignored = |folder: &str| lines.lines().any(|line| line.trim().trim_matches(['/', '\u{feff}']) == folder);
    let missing: Vec<_> = [TRACES, REPORTS, CACHE].into_iter().filter(|folder| !is_ignored(folder)).collect();
    if missing.is_empty() {
        return Ok(false);
    }
    let gap = match old.last() {
        None => "",
        Some(b'\n') => "\n",
        Some(_) => "\n\n",
    };
    let mut added = format!("{gap}# tracepin\n{}/\n", missing.join("/\n"));
    if old.ends_with(b"\r\n") {
        added = added.replace('\n', "\r\n");
    }
    // The file keeps its bytes, whatever their encoding, and its mode and any link to it.
    let file = std::fs::File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(added.as_bytes())).with_context(|| format!("could not write {path}"))?;
    Ok(true)
}

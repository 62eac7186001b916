//! How the project's own tools treat a source: its bundler, its `tsconfig.json` and its `package.json`.
//!
//! Nothing is asked or read until a file needs it, so code that a browser loads as it is costs nothing.

use std::sync::OnceLock;

use camino::Utf8PathBuf;
use globset::GlobBuilder;
use oxc_resolver::{ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use regex::Regex;
use serde_json::Value;
use tracepin_format::bundler::{Bundler, Settings};
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::layout::{PACKAGES, Workspace};
use tracepin_instrument::bundling::Definitions;
use tracepin_instrument::{CompilerOptions, Jsx};

use crate::LoadError;
use crate::bundler::{self, Project};
use crate::reads::Reads;

/// The first version of the language with class fields.
const FIELDS_SINCE: u32 = 2022;

pub struct Toolchain<'a> {
    workspace: &'a Workspace,
    reads: Reads,
    is_dev_server: bool,
    tools: OnceLock<Result<Tools, LoadError>>,
}

struct Tools {
    bundler: Option<Bundler>,
    settings: Settings,
    aliases: Vec<(Regex, String)>,
    for_import: ResolverGeneric<Reads>,
    for_require: ResolverGeneric<Reads>,
}

pub enum Found {
    /// Its path in the workspace.
    File(String),
    /// By a package's `browser` field.
    TurnedOff,
    Nothing,
}

impl<'a> Toolchain<'a> {
    pub fn new(workspace: &'a Workspace, reads: Reads, is_dev_server: bool) -> Self {
        Self { workspace, reads, is_dev_server, tools: OnceLock::new() }
    }

    pub fn bundler(&self) -> Result<Option<Bundler>, LoadError> {
        Ok(self.tools()?.bundler)
    }

    pub fn has_run_config(&self) -> bool {
        matches!(self.tools.get(), Some(Ok(Tools { bundler: Some(_), .. })))
    }

    pub fn definitions(&self) -> Result<&Definitions, LoadError> {
        Ok(&self.tools()?.settings.define)
    }

    /// None if no alias of the bundler's fits.
    pub fn aliased(&self, specifier: &str) -> Result<Option<String>, LoadError> {
        let alias = self.tools()?.aliases.iter().find(|(pattern, _)| pattern.is_match(specifier));
        Ok(alias.map(|(pattern, replacement)| pattern.replace(specifier, replacement).into_owned()))
    }

    pub fn resolve(&self, importer: &str, specifier: &str, by_require: bool) -> Result<Found, LoadError> {
        let tools = self.tools()?;
        let resolver = if by_require { &tools.for_require } else { &tools.for_import };
        Ok(match resolver.resolve_file(self.path(importer), specifier) {
            Ok(found) => {
                found.path().to_str().map_or(Found::Nothing, |path| Found::File(self.workspace.relative(path)))
            }
            Err(ResolveError::Ignored(_)) => Found::TurnedOff,
            Err(_) => Found::Nothing,
        })
    }

    /// For a file of TypeScript or JSX, by its `tsconfig.json` and all that this extends.
    pub fn compiler_options(&self, file: &str, source: &str) -> Result<CompilerOptions, LoadError> {
        let Tools { bundler, settings, for_import, .. } = self.tools()?;
        let unusable = |error: ResolveError| LoadError::Tsconfig { file: file.into(), cause: error.to_string() };
        let tsconfig = for_import.find_tsconfig(self.path(file)).map_err(unusable)?;
        let none = oxc_resolver::CompilerOptions::default();
        let options = tsconfig.as_ref().map_or(&none, |tsconfig| &tsconfig.compiler_options);

        // With no word on it, TypeScript and Vite assign fields, and esbuild defines them.
        let usually_defines = tsconfig.is_none() && *bundler != Some(Bundler::Vite);
        let target_defines = options.target.as_deref().map_or(usually_defines, has_fields);
        Ok(CompilerOptions {
            jsx: jsx(settings, options, source),
            defines_fields: options.use_define_for_class_fields.unwrap_or(target_defines),
            keeps_imports: options.verbatim_module_syntax.or(options.preserve_value_imports).unwrap_or(false),
        })
    }

    /// False if the nearest `package.json` says under `sideEffects` that loading this file does nothing.
    pub fn has_side_effects(&self, file: &str) -> bool {
        let path = self.path(file);
        let mut folders = path.ancestors().skip(1);
        let Some(folder) = folders.find(|folder| self.reads.is_file(folder.join("package.json"))) else { return true };
        let package = files::read_text(&folder.join("package.json")).unwrap_or_default();
        let package: Value = serde_json::from_str(&package).unwrap_or_default();
        let is_listed = |pattern: &str| {
            let pattern = pattern.trim_start_matches("./");
            let pattern = if pattern.contains('/') { pattern.into() } else { format!("**/{pattern}") };
            let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
            glob.map_or(true, |glob| glob.compile_matcher().is_match(path.strip_prefix(folder).unwrap_or(&path)))
        };
        match &package["sideEffects"] {
            Value::Bool(flag) => *flag,
            Value::Array(patterns) => patterns.iter().filter_map(Value::as_str).any(is_listed),
            _ => true,
        }
    }

    fn path(&self, name: &str) -> Utf8PathBuf {
        self.workspace.path(name.trim_start_matches('/'))
    }

    fn tools(&self) -> Result<&Tools, LoadError> {
        self.tools.get_or_init(|| self.find_tools().map_err(LoadError::unreadable)).as_ref().map_err(Clone::clone)
    }

    fn find_tools(&self) -> anyhow::Result<Tools> {
        let config = Config::load(self.workspace)?;
        let project = Project::find(self.workspace);
        let asked = project.as_ref().map(|project| project.settings(&config, self.is_dev_server)).transpose()?;
        let mut settings = asked.flatten().unwrap_or_default();
        for file in bundler::signs().map(|name| self.workspace.path(name)).chain(settings.files.clone()) {
            self.reads.note(file);
        }
        settings.define.entry("process.env.NODE_ENV".into()).or_insert_with(|| r#""production""#.into());
        settings.define.extend(config.define);

        // With a pattern that only JavaScript understands, the import that needs it is not found.
        let aliases =
            settings.aliases.iter().filter_map(|it| Some((Regex::new(&it.pattern).ok()?, it.replacement.clone())));
        let for_import =
            ResolverGeneric::new_with_file_system(self.reads.clone(), resolve_options(&settings, "import"));
        Ok(Tools {
            bundler: project.map(|project| project.bundler),
            aliases: aliases.collect(),
            for_require: for_import.clone_with_options(resolve_options(&settings, "require")),
            for_import,
            settings,
        })
    }
}

fn resolve_options(settings: &Settings, condition: &str) -> ResolveOptions {
    let list = |words: &str| words.split(' ').map(String::from).collect::<Vec<_>>();
    let written_as = [(".js", ".js .ts .tsx"), (".jsx", ".jsx .tsx"), (".mjs", ".mjs .mts"), (".cjs", ".cjs .cts")];
    let is_development = settings.define["process.env.NODE_ENV"].contains("development");
    let stage = if is_development { "development" } else { "production" };
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        alias_fields: vec![list("browser")],
        condition_names: list(&format!("browser module {stage} {condition}")),
        extensions: list(".js .mjs .cjs .ts .tsx .mts .cts .jsx .json"),
        extension_alias: written_as.map(|(written, found)| (written.into(), list(found))).into(),
        main_fields: list("browser module main"),
        modules: if settings.modules.is_empty() { list(PACKAGES) } else { settings.modules.clone() },
        roots: settings.root.iter().map(Into::into).collect(),
        ..ResolveOptions::default()
    }
}

fn has_fields(target: &str) -> bool {
    let target = target.to_ascii_lowercase();
    target == "esnext" || target.trim_start_matches("es").parse().is_ok_and(|year: u32| year >= FIELDS_SINCE)
}

/// With no setting, a file that names `React` uses its factory.
fn jsx(settings: &Settings, options: &oxc_resolver::CompilerOptions, source: &str) -> Jsx {
    let own = &settings.jsx;
    let factory = own.factory.as_ref().or(options.jsx_factory.as_ref());
    let is_automatic = own.is_automatic.unwrap_or_else(|| match options.jsx.as_deref() {
        Some("react") => false,
        Some("react-jsx" | "react-jsxdev") => true,
        _ => factory.is_none() && !source.contains("import React") && !source.contains("@jsx "),
    });
    let or = |setting: Option<&String>, usual: &str| setting.map_or(usual, String::as_str).to_owned();
    if is_automatic {
        return Jsx::Automatic(or(own.import_source.as_ref().or(options.jsx_import_source.as_ref()), "react"));
    }
    let fragment = own.fragment.as_ref().or(options.jsx_fragment_factory.as_ref());
    Jsx::Classic { factory: or(factory, "React.createElement"), fragment: or(fragment, "React.Fragment") }
}

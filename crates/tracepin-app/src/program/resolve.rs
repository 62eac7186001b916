//! Finds the file that a specifier names: as a browser does, and failing that as a bundler does.

use std::sync::OnceLock;

use camino::Utf8PathBuf;
use oxc_resolver::{ResolveError, ResolveOptions, TsconfigDiscovery};
use serde_json::Value;
use tracepin_instrument::{Jsx, html};
use url::Url;

use super::locate::{Locator, Place, Text, key_of, url_of};

pub struct Resolver<'a> {
    pub locator: Locator<'a>,
    /// The entries of the pages' import maps, the most specific first.
    mapped: Vec<Mapping>,
    /// For `import`, then for `require`.
    bundler: OnceLock<[oxc_resolver::Resolver; 2]>,
}

struct Mapping {
    scope: String,
    specifier: String,
    target: Url,
}

impl<'a> Resolver<'a> {
    pub fn new(locator: Locator<'a>) -> Self {
        Self { locator, mapped: Vec::new(), bundler: OnceLock::new() }
    }

    pub fn add_import_map(&mut self, page: &str, text: &str) {
        let map = html::import_map(text).and_then(|map| serde_json::from_str::<Value>(&map).ok());
        let (Some(map), Some(base)) = (map, url_of(page)) else { return };
        let scopes = map["scopes"].as_object().into_iter().flatten();
        let scopes = scopes.filter_map(|(scope, imports)| Some((base.join(scope).ok()?.to_string(), imports)));
        for (scope, imports) in scopes.chain([(String::new(), &map["imports"])]) {
            for (specifier, target) in imports.as_object().into_iter().flatten() {
                let Some(target) = target.as_str().and_then(|target| base.join(target).ok()) else { continue };
                let specifier = as_url(&base, specifier).map_or(specifier.clone(), String::from);
                self.mapped.push(Mapping { scope: scope.clone(), specifier, target });
            }
        }
        self.mapped.sort_by_key(|mapping| std::cmp::Reverse((mapping.scope.len(), mapping.specifier.len())));
    }

    /// The key that a browser would ask for.
    pub fn key(&self, from: &Place, specifier: &str) -> Option<String> {
        let base = url_of(from.key.as_deref().unwrap_or("/"))?;
        let url = as_url(&base, specifier);
        let wanted = url.as_ref().map_or(specifier, Url::as_str);
        let mut in_scope = self.mapped.iter().filter(|mapping| base.as_str().starts_with(&mapping.scope));
        let mapped = in_scope.find_map(|mapping| match wanted.strip_prefix(&mapping.specifier)? {
            "" => Some(mapping.target.clone()),
            rest => mapping.target.join(rest).ok().filter(|_| mapping.specifier.ends_with('/')),
        });
        mapped.or(url).map(|url| key_of(&url))
    }

    pub fn resolve(&self, from: &Place, specifier: &str, by_require: bool) -> Option<Place> {
        let locator = &self.locator;
        let by_url = || locator.by_key(&self.key(from, specifier)?);
        if locator.is_original() {
            return by_url();
        }
        let path = self.path(from);
        let by_path = || {
            let file = path.parent()?.join(specifier.split(['?', '#']).next()?);
            locator.by_file(&locator.workspace.relative(file), from.for_bundler)
        };
        // A URL cannot leave the root, so `..` in one may name another file than `..` in a path.
        let has_url = !from.for_bundler && from.key.is_some();
        let found = match specifier.starts_with('.') {
            true if has_url => by_url().or_else(by_path),
            true => by_path(),
            false => by_url().map(|place| Place { for_bundler: place.for_bundler || from.for_bundler, ..place }),
        };
        found.or_else(|| match self.bundler()[usize::from(by_require)].resolve_file(&path, specifier) {
            Ok(found) => locator.by_file(&locator.workspace.relative(found.path().to_str()?), true),
            // A package's `browser` field turns this module off.
            Err(ResolveError::Ignored(_)) => Some(empty(specifier)),
            Err(_) => None,
        })
    }

    /// What the tsconfig of this file makes of JSX. Without one, a file that names `React` uses its factory.
    pub fn jsx(&self, place: &Place, source: &str) -> Jsx {
        let config = self.bundler()[0].find_tsconfig(self.path(place)).ok().flatten();
        let text = config.and_then(|config| std::fs::read_to_string(config.path()).ok()).unwrap_or_default();
        let config: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default();
        let option = |name: &str| config["compilerOptions"][name].as_str();
        let classic = match option("jsx") {
            Some("react") => true,
            Some("react-jsx" | "react-jsxdev") => false,
            _ => option("jsxFactory").is_some() || source.contains("import React") || source.contains("@jsx "),
        };
        if !classic {
            return Jsx::Automatic(option("jsxImportSource").unwrap_or("react").into());
        }
        Jsx::Classic {
            factory: option("jsxFactory").unwrap_or("React.createElement").into(),
            fragment: option("jsxFragmentFactory").unwrap_or("React.Fragment").into(),
        }
    }

    fn path(&self, place: &Place) -> Utf8PathBuf {
        self.locator.workspace.path(place.name.trim_start_matches('/'))
    }

    fn bundler(&self) -> &[oxc_resolver::Resolver; 2] {
        self.bundler.get_or_init(|| {
            let list = |words: &str| words.split(' ').map(String::from).collect::<Vec<_>>();
            let written_as =
                [(".js", ".js .ts .tsx"), (".jsx", ".jsx .tsx"), (".mjs", ".mjs .mts"), (".cjs", ".cjs .cts")];
            let options = |condition: &str| ResolveOptions {
                tsconfig: Some(TsconfigDiscovery::Auto),
                alias_fields: vec![list("browser")],
                condition_names: list(&format!("browser module {condition}")),
                extensions: list(".js .mjs .cjs .ts .tsx .mts .cts .jsx .json"),
                extension_alias: written_as.map(|(written, found)| (written.into(), list(found))).into(),
                main_fields: list("browser module main"),
                ..ResolveOptions::default()
            };
            ["import", "require"].map(|condition| oxc_resolver::Resolver::new(options(condition)))
        })
    }
}

/// A module with nothing in it.
pub fn empty(name: &str) -> Place {
    Place { name: name.into(), key: None, text: Text::Inline(String::new()), for_bundler: true }
}

/// None for a bare specifier.
fn as_url(base: &Url, specifier: &str) -> Option<Url> {
    let is_relative = ["/", "./", "../"].iter().any(|start| specifier.starts_with(start));
    if is_relative { base.join(specifier).ok() } else { Url::parse(specifier).ok() }
}

//! The URL that a browser asks for when a module imports a specifier.

use std::cmp::Reverse;

use serde_json::Value;
use tracepin_format::site::ImportMaps;
use tracepin_instrument::html;
use url::Url;

use crate::keys::url_of;

/// The import maps of some pages, merged.
#[derive(Default)]
pub struct ImportMap {
    /// The most specific first; of equals, the one from the earlier map, as in a browser.
    mappings: Vec<Mapping>,
}

struct Mapping {
    /// Empty outside `scopes`.
    scope: String,
    specifier: String,
    target: Url,
}

/// None if the page has none.
pub fn in_page(text: &str) -> Option<ImportMaps> {
    let texts = html::import_maps(text);
    (!texts.is_empty()).then(|| ImportMaps { base: html::base(text), texts })
}

impl ImportMap {
    pub fn add_page(&mut self, key: &str, text: &str) {
        in_page(text).iter().for_each(|maps| self.add_maps(key, maps));
    }

    pub fn add_maps(&mut self, page: &str, ImportMaps { base, texts }: &ImportMaps) {
        let Some(own) = url_of(page) else { return };
        let base = base.as_ref().and_then(|href| own.join(href).ok()).unwrap_or(own);
        for map in texts.iter().filter_map(|json| serde_json::from_str::<Value>(json).ok()) {
            self.add("", &map["imports"], &base);
            for (scope, imports) in map["scopes"].as_object().into_iter().flatten() {
                if let Ok(scope) = base.join(scope) {
                    self.add(scope.as_str(), imports, &base);
                }
            }
        }
        self.mappings.sort_by_key(|mapping| Reverse((mapping.scope.len(), mapping.specifier.len())));
    }

    fn add(&mut self, scope: &str, imports: &Value, base: &Url) {
        for (specifier, target) in imports.as_object().into_iter().flatten() {
            let Some(target) = target.as_str().and_then(|target| base.join(target).ok()) else { continue };
            let specifier = as_url(base, specifier).map_or(specifier.clone(), String::from);
            self.mappings.push(Mapping { scope: scope.into(), specifier, target });
        }
    }

    /// None for a bare specifier that no map has.
    pub fn resolve(&self, importer: &Url, specifier: &str) -> Option<Url> {
        let url = as_url(importer, specifier);
        let wanted = url.as_ref().map_or(specifier, Url::as_str);
        let mut in_scope = self.mappings.iter().filter(|mapping| mapping.covers(importer));
        let mapped = in_scope.find_map(|mapping| match wanted.strip_prefix(&mapping.specifier)? {
            "" => Some(mapping.target.clone()),
            rest => mapping.target.join(rest).ok().filter(|_| mapping.specifier.ends_with('/')),
        });
        mapped.or(url)
    }
}

impl Mapping {
    fn covers(&self, importer: &Url) -> bool {
        let is_folder = self.scope.is_empty() || self.scope.ends_with('/');
        if is_folder { importer.as_str().starts_with(&self.scope) } else { importer.as_str() == self.scope }
    }
}

/// None for a bare specifier.
fn as_url(base: &Url, specifier: &str) -> Option<Url> {
    let is_relative = ["/", "./", "../"].iter().any(|start| specifier.starts_with(start));
    if is_relative { base.join(specifier).ok() } else { Url::parse(specifier).ok() }
}

//! Finds the file that a specifier names: as a browser does, or as the tool does that stands before it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use tracepin_process::locked;

use super::locate::{Locator, Place};
use super::toolchain::{Found, Toolchain};
use crate::LoadError;
use crate::import_map::ImportMap;
use crate::keys::{key_of, url_of};

pub struct Resolver<'a> {
    pub locator: Locator<'a>,
    pub import_map: ImportMap,
    pub toolchain: Toolchain<'a>,
    /// See [`super::Program::unserved`].
    pub unserved: Mutex<BTreeSet<String>>,
}

impl<'a> Resolver<'a> {
    pub fn new(locator: Locator<'a>) -> Self {
        let is_dev_server = locator.site.scripts.iter().any(|script| script.compiled);
        let toolchain = Toolchain::new(locator.workspace, locator.reads.clone(), is_dev_server);
        Self { locator, import_map: ImportMap::default(), toolchain, unserved: Mutex::default() }
    }

    /// The key that a browser would ask for.
    pub fn key(&self, from: &Place, specifier: &str) -> Option<String> {
        let importer = url_of(from.key.as_deref().unwrap_or("/"))?;
        Some(key_of(&self.import_map.resolve(&importer, specifier)?))
    }

    pub fn resolve(&self, from: &Place, specifier: &str, by_require: bool) -> Result<Option<Place>, LoadError> {
        if self.locator.is_original() {
            return Ok(self.by_url(from, specifier));
        }
        if !self.locator.is_plain(from) {
            return self.by_any_way(from, specifier, by_require);
        }
        let served = self.by_url(from, specifier);
        if served.is_some() || !specifier.starts_with("../") {
            return Ok(served);
        }
        // Code may move out of the served folder before there is a build for it.
        let outside = self.by_any_way(from, specifier, by_require)?.filter(|place| place.key.is_none());
        locked(&self.unserved).extend(outside.iter().map(|place| place.name.clone()));
        Ok(outside)
    }

    fn by_any_way(&self, from: &Place, specifier: &str, by_require: bool) -> Result<Option<Place>, LoadError> {
        if let Some(file) = specifier.strip_suffix("?raw").filter(|_| from.for_bundler) {
            return self.resolve(from, file, by_require)?.map(|place| self.as_text(&place)).transpose();
        }
        // A URL cannot leave the root, so `..` in one may name another file than `..` in a path.
        let has_url = !from.for_bundler && from.key.is_some();
        let aliased = if from.for_bundler { self.toolchain.aliased(specifier)? } else { None };
        let found = match specifier.starts_with('.') {
            _ if aliased.is_some() => None,
            true if has_url => self.by_url(from, specifier).or_else(|| self.by_path(from, specifier)),
            true => self.by_path(from, specifier),
            false => {
                let place = self.by_url(from, specifier);
                place.map(|place| Place { for_bundler: place.for_bundler || from.for_bundler, ..place })
            }
        };
        if found.is_some() {
            return Ok(found);
        }
        Ok(match self.toolchain.resolve(&from.name, aliased.as_deref().unwrap_or(specifier), by_require)? {
            Found::File(file) => self.locator.by_file(&file, true),
            Found::TurnedOff => Some(Place::made_up(specifier, String::new())),
            Found::Nothing => None,
        })
    }

    fn by_url(&self, from: &Place, specifier: &str) -> Option<Place> {
        self.locator.by_key(&self.key(from, specifier)?)
    }

    fn by_path(&self, from: &Place, specifier: &str) -> Option<Place> {
        let workspace = self.locator.workspace;
        let importer = workspace.path(from.name.trim_start_matches('/'));
        let file = importer.parent()?.join(specifier.split(['?', '#']).next()?);
        self.locator.by_file(&workspace.relative(file), from.for_bundler)
    }

    /// What Vite makes of `?raw`.
    fn as_text(&self, place: &Place) -> Result<Place, LoadError> {
        let text = serde_json::Value::from(self.locator.read(place)?);
        Ok(Place::made_up(&format!("{}?raw", place.name), format!("export default {text};")))
    }
}

//! Finds the folder to serve and the page to start from, when the states file does not say.

use anyhow::{Result, bail};
use camino::Utf8Path;
use tracepin_format::layout::{STATES, Workspace, relative_to};

use super::scripts::page_scripts;
use crate::bundles::{self, Bundles};

/// The root and the entry of an app in a folder.
pub fn find_entry(
    workspace: &Workspace,
    bundles: &Bundles,
    root: Option<&str>,
    entry: Option<&str>,
) -> Result<(String, String)> {
    let page = entry.unwrap_or("index.html");
    let file = page.split(['?', '#']).next().unwrap_or(page).trim_start_matches('/');
    let has_page = |root: &str| {
        let decoded = percent_encoding::percent_decode_str(file).decode_utf8_lossy();
        workspace.path(root).join(decoded.as_ref()).exists()
    };
    if let Some(root) = root {
        if !workspace.path(root).is_dir() {
            bail!("there is no folder {root} to serve\nhelp: build the app, or correct \"root\" in {STATES}");
        }
        if !has_page(root) {
            bail!("there is no page {file} in {root}\nhelp: correct \"entry\" in {STATES}");
        }
        return Ok((workspace.relative(root), page.to_owned()));
    }

    let first = bundles.paths().into_iter().next().unwrap_or_else(|| "the app".into());
    let near: Vec<_> =
        Utf8Path::new(&first).ancestors().skip(1).map(Utf8Path::as_str).filter(|root| has_page(root)).collect();
    if entry.is_none() {
        let near = near.iter().map(|folder| workspace.relative(Utf8Path::new(folder).join(file)));
        let others = bundles::walk(workspace, "").filter(|path| Utf8Path::new(path).file_name() == Some(file));
        for page in near.chain(others) {
            let loads_bundle = |root: &&Utf8Path| {
                page_scripts(workspace, root, &page).in_tags.iter().any(|script| bundles.matches(script))
            };
            if let Some(root) = Utf8Path::new(&page).ancestors().skip(1).find(loads_bundle) {
                return Ok((root.to_string(), relative_to(root, page.as_str().into())));
            }
        }
    }
    // No tag names the bundle, but a loader or another module may.
    match near.first() {
        Some(root) => Ok(((*root).to_owned(), page.to_owned())),
        None => bail!(
            "found no {file} that loads {first}\nhelp: name the folder and the page with \"root\" and \"entry\" in {STATES}"
        ),
    }
}

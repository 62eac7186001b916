//! The scripts that a browser would load for a page on disk, as far as reading them tells.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;
use tracepin_format::files;
use tracepin_format::layout::{Workspace, relative_to};
use tracepin_instrument::{Goal, for_node, html};
use url::Url;

use crate::import_map::ImportMap;
use crate::keys::url_of;
use crate::page;

/// Captures the address of a page, or of a script where code or markup loads one.
static LEADS_TO: LazyLock<Regex> = LazyLock::new(|| {
    let page = r#"['"`=]([[:word:]./%-]+\.(?i:html?))\b"#;
    let script =
        r#"(?:src|Worker|import|[sS]cripts?|load[[:word:]]*) *[(=:] *(?:new URL\()?['"`]([[:word:]./%-]+\.m?js)\b"#;
    Regex::new(&format!("{page}|{script}")).expect("a valid pattern")
});

pub struct PageScripts<'a> {
    /// The files that its tags load, and that its inline modules import.
    pub in_tags: Vec<String>,
    /// The folders from which RequireJS loads modules.
    pub module_folders: Vec<String>,
    served: Served<'a>,
    modules: Vec<Url>,
    import_map: ImportMap,
}

struct Served<'a> {
    workspace: &'a Workspace,
    root: &'a Utf8Path,
    /// Any address on the app's origin.
    page: Option<Url>,
}

/// For a file of the workspace, when `root` is served.
pub fn page_scripts<'a>(workspace: &'a Workspace, root: &'a Utf8Path, page: &str) -> PageScripts<'a> {
    let text = files::read_text(&workspace.path(page)).unwrap_or_default();
    let key = format!("/{}", relative_to(root, page.into()));
    let mut scripts = PageScripts {
        in_tags: Vec::new(),
        module_folders: Vec::new(),
        served: Served { workspace, root, page: url_of(&key) },
        modules: Vec::new(),
        import_map: ImportMap::default(),
    };
    scripts.import_map.add_page(&key, &text);
    let Some(base) = page::base(&key, &text) else { return scripts };
    for tag in html::scripts(&text) {
        let urls = match &tag.src {
            Some(src) => Vec::from_iter(base.join(src)),
            None if tag.module => scripts.imports(&base, &tag.text),
            None => Vec::new(),
        };
        scripts.in_tags.extend(urls.iter().filter_map(|url| scripts.served.file(url)));
        if tag.module {
            scripts.modules.extend(urls);
        }
        let main = tag.main.and_then(|main| base.join(&format!("{}.js", main.trim_end_matches(".js"))).ok());
        let main = main.and_then(|main| scripts.served.file(&main));
        scripts.module_folders.extend(main.and_then(|main| Some(Utf8Path::new(&main).parent()?.to_string())));
    }
    scripts
}

pub fn is_page(file: &str) -> bool {
    [".html", ".htm"].iter().any(|ending| file.to_lowercase().ends_with(ending))
}

/// Those of a page, those that they load later, such as a worker's, and the same for each page that one of them leads to.
pub fn site_scripts(workspace: &Workspace, root: &Utf8Path, page: &str, is_own: impl Fn(&str) -> bool) -> Vec<String> {
    let url = |file: &str| url_of(&format!("/{}", relative_to(root, file.into())));
    let served = Served { workspace, root, page: url(page) };
    // Each with the page that it belongs to.
    let (mut found, mut next) = (vec![(page.to_owned(), page.to_owned())], 0);
    while let Some((file, page)) = found.get(next).cloned() {
        next += 1;
        let mut more = if file == page { page_scripts(workspace, root, &page).with_imports() } else { Vec::new() };
        let text = files::read_text(&workspace.path(&file)).unwrap_or_default();
        let addresses = LEADS_TO.captures_iter(&text).filter_map(|found| found.get(1).or(found.get(2)));
        let bases = [url(&page), url(&file)];
        let resolve = |address: &str| bases.iter().flatten().find_map(|base| served.file(&base.join(address).ok()?));
        more.extend(addresses.filter_map(|address| resolve(address.as_str())));
        for file in more {
            if is_own(&file) && found.iter().all(|(known, _)| *known != file) {
                found.push((file.clone(), if is_page(&file) { file } else { page.clone() }));
            }
        }
    }
    found.into_iter().filter(|(file, page)| file != page).map(|(file, _)| file).collect()
}

impl PageScripts<'_> {
    /// Those in tags, and then all that their modules import.
    pub fn with_imports(&self) -> Vec<String> {
        let mut scripts = self.in_tags.clone();
        let mut modules = self.modules.clone();
        let mut next = 0;
        while let Some(url) = modules.get(next).cloned() {
            next += 1;
            let Some(file) = self.served.file(&url).filter(|file| file.ends_with("js")) else { continue };
            let text = files::read_text(&self.served.workspace.path(&file)).unwrap_or_default();
            for import in self.imports(&url, &text) {
                if !modules.contains(&import) {
                    modules.push(import);
                }
            }
            if !scripts.contains(&file) {
                scripts.push(file);
            }
        }
        scripts
    }

    fn imports(&self, module: &Url, text: &str) -> Vec<Url> {
        let Ok(unit) = for_node(text, module.path(), Goal::Module, 0, &[]) else { return Vec::new() };
        unit.requests.iter().filter_map(|specifier| self.import_map.resolve(module, specifier)).collect()
    }
}

impl Served<'_> {
    fn file(&self, url: &Url) -> Option<String> {
        if url.origin() != self.page.as_ref()?.origin() {
            return None;
        }
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8().ok()?;
        let file = self.workspace.relative(self.root.join(path.trim_start_matches('/')));
        self.workspace.path(&file).is_file().then_some(file)
    }
}

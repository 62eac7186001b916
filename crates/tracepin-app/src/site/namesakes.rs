//! The files of the workspace that a server may have sent for a path, where no root tells.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::OnceLock;

use camino::Utf8Path;
use tracepin_format::layout::{PACKAGES, Workspace};

pub struct Namesakes {
    pub(super) workspace: Workspace,
    bundles: Vec<String>,
    by_name: OnceLock<HashMap<String, Vec<String>>>,
}

impl Namesakes {
    pub fn new(workspace: &Workspace, bundles: Vec<String>) -> Self {
        Self { workspace: workspace.clone(), bundles, by_name: OnceLock::new() }
    }

    /// The likeliest first. A script or a style sheet may also be built, or be a package's.
    pub fn of(&self, path: &str, is_code: bool) -> Vec<String> {
        let name = path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("index.html");
        let mut files = self.own(name).to_vec();
        if is_code {
            files.extend(self.built_or_installed(path));
        }
        self.rank(&mut files, path);
        files
    }

    /// Those near a bundle come first, and then those whose paths end most like the server's.
    pub(super) fn rank(&self, files: &mut [String], path: &str) {
        let common = |parts: &mut dyn Iterator<Item = (&str, &str)>| parts.take_while(|(a, b)| a == b).count();
        files.sort_by_cached_key(|file| {
            let with_bundles = self.bundles.iter().map(|bundle| common(&mut bundle.split('/').zip(file.split('/'))));
            Reverse((with_bundles.max(), common(&mut path.rsplit('/').zip(file.rsplit('/')).skip(1))))
        });
    }

    /// Each ending of the path, in each folder around a bundle and among the packages.
    fn built_or_installed(&self, path: &str) -> Vec<String> {
        let around = self.bundles.iter().flat_map(|bundle| Utf8Path::new(bundle).ancestors().skip(1));
        let mut folders = Vec::from_iter(around.filter(|folder| folder.is_relative()).chain([PACKAGES.as_ref()]));
        folders.sort_unstable();
        folders.dedup();
        let endings = path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|ending| !ending.contains(".."));
        let files = endings.flat_map(|ending| folders.iter().map(move |folder| folder.join(ending)));
        let is_visible = |file: &String| !file.split('/').any(|part| part.starts_with('.'));
        files.map(|file| self.workspace.relative(file)).filter(is_visible).collect()
    }

    pub(super) fn own(&self, name: &str) -> &[String] {
        self.by_name().get(name).map_or(&[], Vec::as_slice)
    }

    /// None that is hidden, installed, or ignored by git.
    pub(super) fn by_name(&self) -> &HashMap<String, Vec<String>> {
        self.by_name.get_or_init(|| {
            let mut walk = ignore::WalkBuilder::new(self.workspace.root());
            walk.require_git(false).git_global(false).filter_entry(|entry| entry.file_name() != PACKAGES);
            let mut files = HashMap::<_, Vec<_>>::new();
            for entry in walk.sort_by_file_name(Ord::cmp).build().flatten().filter(|entry| entry.path().is_file()) {
                let Some((name, path)) = entry.file_name().to_str().zip(entry.path().to_str()) else { continue };
                files.entry(name.to_owned()).or_default().push(self.workspace.relative(path));
            }
            files
        })
    }
}

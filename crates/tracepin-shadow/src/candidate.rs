//! From `--candidate` to a program: the recorded pages, with other files in the places of their bundles.

use anyhow::{Result, bail};
use camino::Utf8Path;
use tracepin_app::candidate::{Candidate, Loaded};
use tracepin_app::copies::vendor_path;
use tracepin_app::program::{Binding, Program};
use tracepin_app::subject;
use tracepin_format::layout::{FIXTURES, Workspace};
use tracepin_format::{files, trace};
use tracepin_generate::fresh::Fresh;
use tracepin_instrument::bundling::needs_bundler;
use tracepin_instrument::syntax::{with_tree, with_written_tree};
use tracepin_instrument::{Goal, Watch};

use crate::browse::ScratchWorkspace;

pub struct Replacements<'a> {
    workspace: &'a Workspace,
    /// A file or folder, and the bundle that it is for if the user said so.
    given: Vec<(String, Option<String>)>,
}

impl<'a> Replacements<'a> {
    pub fn parse(workspace: &'a Workspace, flags: &[String]) -> Result<Self> {
        let mut given = Vec::new();
        for flag in flags {
            let pair = flag.split_once('=').filter(|_| !workspace.path(flag).exists());
            let (bundle, path) = pair.map_or((None, flag.as_str()), |(bundle, path)| (Some(bundle), path));
            if path.is_empty() || !workspace.path(path).exists() {
                bail!("there is no candidate at {path}\nhelp: its path is relative to the workspace; is it built?");
            }
            given.push((workspace.relative(path), bundle.map(String::from)));
        }
        Ok(Self { workspace, given })
    }

    /// Of a candidate's own file. Those that it imports are read after the browser run.
    pub fn syntax_error(&self) -> Option<String> {
        self.given.iter().find_map(|(path, _)| {
            let text = files::read_text(&self.workspace.path(path)).ok().filter(|_| is_javascript(path))?;
            let error = with_tree(&text, path, Goal::CommonJs, |_| ()).err()?;
            // A bundler takes JSX in a file of any name.
            with_written_tree(&text, path, |_| ()).is_err().then(|| error.to_string())
        })
    }

    /// Refuses candidates that fit none of these bundles, unless only the page can tell what those are.
    pub fn check(&self, bundles: &[String]) -> Result<()> {
        let are_files = bundles.iter().all(|bundle| self.workspace.path(bundle).is_file());
        if bundles.is_empty() {
            bail!("no bundle is named\nhelp: pass --bundle=<path>, or run `tracepin init`");
        }
        if are_files { self.pairs(bundles).map(drop) } else { Ok(()) }
    }

    /// Each bundle that is replaced, with the file that takes its place.
    fn pairs(&self, bundles: &[String]) -> Result<Vec<(String, String)>> {
        let mut pairs: Vec<(String, String)> = Vec::new();
        for (path, named) in &self.given {
            let is_named = |bundle: &&String| match named {
                Some(named) => bundle.trim_start_matches('/') == self.workspace.relative(named.trim_start_matches('/')),
                None => true,
            };
            let choices: Vec<&String> = bundles.iter().filter(is_named).collect();
            let found: Vec<(&String, String)> = if self.workspace.path(path).is_dir() {
                choices.iter().filter_map(|bundle| Some((*bundle, self.in_folder(path, bundle)?))).collect()
            } else {
                let is_namesake =
                    |bundle: &&&String| Utf8Path::new(bundle).file_name() == Utf8Path::new(path).file_name();
                let namesakes: Vec<&String> = choices.iter().filter(is_namesake).copied().collect();
                let only = [&choices, &namesakes].into_iter().find(|list| list.len() == 1);
                only.map(|only| (only[0], path.clone())).into_iter().collect()
            };
            if found.is_empty() {
                bail!(
                    "cannot tell which bundle the candidate {path} stands for; the page has {}\n\
                     help: pass --candidate=<bundle>=<file>",
                    bundles.join(", ")
                );
            }
            for (bundle, file) in found {
                if let Some((_, other)) = pairs.iter().find(|(taken, _)| taken == bundle) {
                    bail!("{other} and {file} both stand for {bundle}\nhelp: pass one candidate for each bundle");
                }
                pairs.push((bundle.clone(), file));
            }
        }
        Ok(pairs)
    }

    /// The file of a folder that has the longest end of a bundle's path.
    fn in_folder(&self, folder: &str, bundle: &str) -> Option<String> {
        let ends = std::iter::successors(Some(bundle.trim_start_matches('/')), |path| Some(path.split_once('/')?.1));
        let mut files = ends.map(|end| self.workspace.path(folder).join(end));
        files.find(|file| file.is_file()).map(|file| self.workspace.relative(file))
    }

    pub fn load(&self, scratch: &ScratchWorkspace, fresh: &Fresh) -> Loaded<Candidate> {
        let mut site = fresh.site.clone();
        let mut binding = Binding::default();
        binding.note_recorded_names(&fresh.program.catalog);
        let bundles = fresh.program.files.iter().filter(|file| file.bundle);
        let bundles: Vec<String> = bundles.map(|file| file.name.clone()).collect();
        if bundles.is_empty() {
            bail!("the page loaded no bundle\nhelp: name a script that it loads with --bundle");
        }
        let pairs = self.pairs(&bundles)?;
        // A script that only a server has is read from where the fixtures would keep it.
        let workspace = scratch.workspace.divert(&format!("{FIXTURES}/vendor"), scratch.folder.join("vendor"));
        for (script, file) in site.scripts.iter_mut().zip(&fresh.program.files) {
            match pairs.iter().find(|(bundle, _)| *bundle == file.name) {
                Some((bundle, path)) if self.is_entry(path) => {
                    script.file = Some(bundle.clone());
                    binding.replaced.insert(bundle.clone(), path.clone());
                }
                Some((_, path)) => script.file = Some(path.clone()),
                None if script.file.is_some() => {}
                None => {
                    files::write(&vendor_path(&workspace, &script.sha256), trace::source(&workspace, &script.sha256)?)?
                }
            }
        }
        let program = match Program::candidate(&workspace, &site, &binding, &[Watch::Cases, Watch::Shadow]) {
            Ok(program) => program,
            Err(error) => return Ok(Err(error.to_string())),
        };
        // A candidate that the page passes over would leave the original to be compared with itself.
        if let Some((bundle, path)) = pairs.iter().find(|(_, path)| program.files.iter().all(|f| f.name != *path)) {
            bail!(
                "the candidate {path} cannot take the place of {bundle}\nhelp: name the file that the page loads first"
            );
        }
        let places = fresh.pinned.as_ref().map(|pinned| subject::places(self.workspace, pinned)).unwrap_or_default();
        Ok(Ok(Candidate::matched(fresh.recording.clone(), site, fresh.program.catalog.clone(), program, &places)))
    }

    /// Whether a file is meant for a bundler, and not for a script tag.
    fn is_entry(&self, path: &str) -> bool {
        let text = files::read_text(&self.workspace.path(path)).unwrap_or_default();
        !path.ends_with(".js") || needs_bundler(&text, path).unwrap_or(true)
    }
}

fn is_javascript(path: &str) -> bool {
    matches!(Utf8Path::new(path).extension(), Some("js" | "mjs" | "cjs"))
}

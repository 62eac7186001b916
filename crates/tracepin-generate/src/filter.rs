//! Which functions of the bundles get tests: `--include`, `--exclude`, and the rule for `node_modules`.

use std::str::FromStr;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use tracepin_app::subject::bare;
use tracepin_format::catalog::Function;
use tracepin_format::config::Config;
use tracepin_format::layout::{CONFIG, PACKAGES, is_in_package};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
}

/// A glob for a function's source file or one of its folders, or for its id or that of what holds it.
#[derive(Debug, Clone)]
pub struct Pattern {
    text: String,
    glob: GlobMatcher,
}

impl FromStr for Pattern {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let glob =
            GlobBuilder::new(text.trim_start_matches("./").trim_end_matches('/')).literal_separator(true).build()?;
        Ok(Self { text: text.to_owned(), glob: glob.compile_matcher() })
    }
}

impl Pattern {
    fn matches(&self, function: &Function) -> bool {
        let file = function.source().file;
        // A package may be installed above the workspace, or inside another package.
        let in_package = file.rfind(PACKAGES).map_or("", |at| &file[at..]);
        let starts = |text: &str, joints: &[char]| {
            text.match_indices(joints).map(|(at, _)| &text[..at]).chain([text]).any(|start| self.glob.is_match(start))
        };
        [file.trim_start_matches('/'), in_package].iter().any(|path| starts(path, &['/']))
            || [&function.id, &bare(&function.id)].iter().any(|id| starts(id, &['.', '>']))
    }
}

impl Filter {
    /// Takes from the config each list that is empty here.
    pub(crate) fn or_configured(&self, config: &Config) -> Result<Self> {
        let list = |given: &[Pattern], configured: &[String]| match given {
            [] => configured.iter().map(|text| text.parse().context(CONFIG)).collect(),
            _ => Ok(given.to_vec()),
        };
        Ok(Self { include: list(&self.include, &config.include)?, exclude: list(&self.exclude, &config.exclude)? })
    }

    /// Why a function gets no tests, if it gets none.
    pub(crate) fn objection(&self, function: &Function) -> Option<String> {
        let including = || self.include.iter().filter(|pattern| pattern.matches(function));
        if let Some(pattern) = self.exclude.iter().find(|pattern| pattern.matches(function)) {
            Some(format!("it is excluded by {}", pattern.text))
        } else if is_in_package(&function.source().file) && !is_in_package(&function.file) {
            let is_asked = including().any(|pattern| pattern.text.contains(PACKAGES));
            (!is_asked).then(|| format!("it is from {PACKAGES}, and no --include names its package"))
        } else {
            (!self.include.is_empty() && including().next().is_none()).then(|| "no --include matches it".into())
        }
    }

    /// A warning for each pattern that is likely a mistake.
    pub(crate) fn warnings(&self, functions: &[&Function]) -> Vec<String> {
        let idle =
            self.include.iter().chain(&self.exclude).filter(|pattern| !functions.iter().any(|f| pattern.matches(f)));
        idle.map(|pattern| format!("{} matches the file or id of no function", pattern.text)).collect()
    }
}

//! What differs between two runs.

use std::collections::BTreeSet;

use serde::Serialize;
use similar::TextDiff;
use tracepin_format::written::{Content, Entry, Kind, Manifest};

#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Drift {
    /// A file, or one of `(exit code)`, `(stdout)` and `(stderr)`.
    pub path: String,
    pub change: Change,
    pub message: String,
    /// Unified, where both texts are stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    ExitCode,
    Added,
    Removed,
    Kind,
    Content,
    Mode,
    Link,
    MaskCount,
}

/// The exit code comes first, since a command that failed explains the rest.
pub fn compare(before: &Manifest, after: &Manifest) -> Vec<Drift> {
    let mut found = Vec::new();
    let mut exit = Comparison { path: "(exit code)", found: &mut found };
    exit.field(Change::ExitCode, "changed", &before.exit_code.to_string(), &after.exit_code.to_string());
    Comparison { path: "(stderr)", found: &mut found }.content(&before.stderr, &after.stderr);
    Comparison { path: "(stdout)", found: &mut found }.content(&before.stdout, &after.stdout);
    for path in before.files.keys().chain(after.files.keys()).collect::<BTreeSet<_>>() {
        let mut comparison = Comparison { path, found: &mut found };
        match (before.files.get(path), after.files.get(path)) {
            (Some(before), Some(after)) => comparison.entry(before, after),
            (Some(_), None) => comparison.note(Change::Removed, "removed".into(), None),
            (None, _) => comparison.note(Change::Added, "added".into(), None),
        }
    }
    found
}

struct Comparison<'a> {
    path: &'a str,
    found: &'a mut Vec<Drift>,
}

impl Comparison<'_> {
    fn note(&mut self, change: Change, message: String, diff: Option<String>) {
        self.found.push(Drift { path: self.path.into(), change, message, diff });
    }

    fn field(&mut self, change: Change, label: &str, before: &str, after: &str) {
        if before != after {
            self.note(change, format!("{label} from {before} to {after}"), None);
        }
    }

    fn entry(&mut self, before: &Entry, after: &Entry) {
        if before.kind != after.kind {
            let name = |kind: Kind| format!("{kind:?}").to_lowercase();
            return self.field(Change::Kind, "kind changed", &name(before.kind), &name(after.kind));
        }
        if let (Some(before), Some(after)) = (&before.mode, &after.mode) {
            self.field(Change::Mode, "mode changed", before, after);
        }
        if let (Some(before), Some(after)) = (&before.target, &after.target) {
            self.field(Change::Link, "link changed", before, after);
        }
        self.content(&before.content.clone().unwrap_or_default(), &after.content.clone().unwrap_or_default());
    }

    fn content(&mut self, before: &Content, after: &Content) {
        if before.sha256 != after.sha256 {
            let diff = before.lines.as_ref().zip(after.lines.as_ref()).map(|(before, after)| {
                TextDiff::from_lines(&before.join("\n"), &after.join("\n")).unified_diff().context_radius(2).to_string()
            });
            self.note(Change::Content, format!("content changed, from {} to {} bytes", before.size, after.size), diff);
        }
        for mask in before.masked.keys().chain(after.masked.keys()).collect::<BTreeSet<_>>() {
            let hits = |content: &Content| content.masked.get(mask).unwrap_or(&0).to_string();
            self.field(Change::MaskCount, &format!("mask count of {mask} changed"), &hits(before), &hits(after));
        }
    }
}

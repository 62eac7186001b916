//! An honest rewrite of a small app, and bugs behind it.

use serde_json::{Value, json};

use crate::Workspace;

const BUNDLE: &str = "public/bundle.js";

/// What is replaced in the rewrite, its replacement, and words of the finding.
pub type Bug = [&'static str; 3];

/// The rewrite must be `same`, and with each bug `changed`.
pub fn check(body: &str, steps: Value, [original, rewrite]: [&str; 2], bugs: &[Bug]) {
    let state = json!({ "id": "all", "steps": steps });
    let workspace = Workspace::app(&format!("{body}<p id=out></p>"), original).states(json!([state]));
    check_in(&workspace, rewrite, bugs);
}

/// The same in a workspace that has the original and its states.
pub fn check_in(workspace: &Workspace, rewrite: &str, bugs: &[Bug]) {
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, rewrite);
    workspace.run(&["verify"]).exits(0);
    for [from, to, finding] in bugs {
        workspace.write(BUNDLE, rewrite);
        workspace.edit(BUNDLE, from, to);
        workspace.run(&["verify"]).exits(1).says(finding);
    }
}

//! `--watch`: runs again after each edit, with the workers and Chrome kept warm.

use anyhow::Result;
use console::Term;
use tracepin_app::refresh;
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;
use tracepin_suite::inputs::Inputs;
use tracepin_suite::watch::{WATCHING, Watch};

use crate::terminal;

/// As a shell reports a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// `run` is told whether a command built the app. It prints its findings, and gives the files that they depend on.
pub fn watch(workspace: &Workspace, run: impl Fn(bool) -> Result<Inputs>) -> ! {
    let warm = tracepin_verify::keep_warm();
    let mut watch = Watch::new(workspace);
    loop {
        // With no recorded cases, the other pins build for themselves.
        let is_built = refresh::has_build(workspace).unwrap_or(true);
        let built = watch.begin(is_built, || Ok(Manifest::exists(workspace) && refresh::refresh(workspace)?));
        let inputs = built.and_then(&run).unwrap_or_else(|error| {
            terminal::print_error(&terminal::describe(&error));
            Inputs::whole_workspace()
        });
        eprintln!("{WATCHING}\n");
        if watch.until_edited(inputs).is_err() {
            drop(warm);
            std::process::exit(INTERRUPTED);
        }
        // The last verdict is about other code.
        if Term::stderr().is_term() {
            drop(Term::stderr().clear_screen());
        }
        eprintln!("A file has changed; running again.");
    }
}

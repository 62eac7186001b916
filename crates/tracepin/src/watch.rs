//! `--watch`: runs again after each edit, with the workers and Chrome kept warm.

use anyhow::Result;
use console::Term;
use tracepin_app::refresh;
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;
use tracepin_format::text::escape;
use tracepin_suite::inputs::Inputs;
use tracepin_suite::watch::{Overtaken, WATCHING, Watch};

use crate::terminal;

/// As a shell reports a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// `run` is told whether a command built the app. It gives its findings, and the files that they depend on.
pub fn watch(workspace: &Workspace, run: impl Fn(bool) -> Result<(String, Inputs)>) -> ! {
    let warm = tracepin_verify::keep_warm();
    let mut watch = Watch::new(workspace);
    while !tracepin_process::was_interrupted() {
        // With no recorded cases, the other pins build for themselves.
        let is_built = refresh::has_build(workspace).unwrap_or(true);
        let built = watch.begin(is_built, || Ok(Manifest::exists(workspace) && refresh::refresh(workspace)?));
        let found = watch.run(|| match built.and_then(&run) {
            Ok((findings, inputs)) => (Ok(findings), inputs),
            Err(error) => (Err(error), Inputs::whole_workspace()),
        });
        match found {
            _ if tracepin_process::was_interrupted() => break,
            Ok(Ok(findings)) => eprint!("{findings}"),
            Ok(Err(error)) => terminal::print_error(&terminal::describe(&error)),
            Err(Overtaken(file)) => {
                eprintln!("{} has changed meanwhile; running again.", escape(file.as_deref().unwrap_or("A file")));
                continue;
            }
        }
        eprintln!("{WATCHING}\n");
        if watch.until_edited().is_err() {
            break;
        }
        // The last verdict is about other code.
        if Term::stderr().is_term() {
            drop(Term::stderr().clear_screen());
        }
        eprintln!("A file has changed; running again.");
    }
    drop(warm);
    std::process::exit(INTERRUPTED)
}

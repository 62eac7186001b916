//! The `tracepin` command line.

mod commands;
mod help;
mod log;
mod output;
mod phases;
mod prompt;
mod scenes;
mod terminal;
mod watch;

use std::io::Write;
use std::panic::AssertUnwindSafe;

use anyhow::{Result, anyhow};
use camino::Utf8PathBuf;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use output::{Ending, Stopped};
use serde_json::json;
use tracepin_format::layout::Workspace;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Records a JavaScript app in Chrome, and turns the recording into tests for each function.
#[derive(Parser)]
#[command(name = "tracepin", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: output::Flags,
}

/// Declares the commands. Each one's help is the comment on its `Args`, and its schema that of what its `run` returns.
macro_rules! commands {
    ($($name:literal $variant:ident $module:ident,)*) => {
        #[derive(Subcommand)]
        enum Command {
            $(#[command(name = $name)] $variant(commands::$module::Args),)*
        }

        impl Command {
            fn run(self, flags: output::Flags) -> Result<Ending> {
                match self {
                    $(Self::$variant(args) => commands::$module::run(args)?.ending(flags),)*
                }
            }

            const NAMES: &[&str] = &[$($name),*];

            fn schema(name: &str) -> Option<serde_json::Value> {
                match name {
                    $($name => Some(output::schema(name, commands::$module::run)),)*
                    _ => None,
                }
            }
        }
    };
}

commands! {
    "pin" Pin pin,
    "verify" Verify verify,
    "instrument" Instrument instrument,
    "capture" Capture capture,
    "generate-replay" GenerateReplay generate,
    "replay" Replay replay,
    "rebind" Rebind rebind,
    "accept" Accept accept,
    "undo" Undo undo,
    "cuts" Cuts cuts,
    "show" Show show,
    "init" Init init,
    "record" Record record,
    "explore" Explore explore,
    "stub-pure" StubPure stub_pure,
    "verify-pure" VerifyPure verify_pure,
    "stub-states" StubStates stub_states,
    "verify-states" VerifyStates verify_states,
    "mutate" Mutate mutate,
    "shadow" Shadow shadow,
    "report" Report report,
    "probe" Probe probe,
    "files" Files files,
    "doctor" Doctor doctor,
    "completions" Completions completions,
    "schema" Schema schema,
}

fn main() {
    log::start();
    tracepin_instrument::use_large_stacks();
    let Ending { code, document } = match help::grouped(Cli::command()).try_get_matches() {
        Ok(matches) => run(&matches),
        Err(usage) => refuse(&usage),
    };
    if let Err(error) = document.map_or(Ok(()), |document| terminal::print(&format!("{document:#}\n"))) {
        terminal::print_error(&terminal::describe(&error));
        exit(2);
    }
    exit(code)
}

fn run(matches: &ArgMatches) -> Ending {
    let Cli { command, output: flags } = Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let _chrome = tracepin_browser::chrome::Browser::keep_warm();
    let ending = std::panic::catch_unwind(AssertUnwindSafe(|| command.run(flags)));
    let fault = |_| Err(anyhow!("tracepin stopped at a fault of its own\nhelp: report it, with what stderr says"));
    ending.unwrap_or_else(fault).unwrap_or_else(|error| {
        let message = terminal::describe(&error);
        terminal::print_error(&message);
        let named = matches.subcommand().and_then(|(_, own)| own.try_get_one::<Utf8PathBuf>("workspace").ok()?);
        let workspace = named.and_then(|named| Workspace::open(named).ok());
        let stopped = Stopped::new(message, matches.subcommand_name(), workspace.as_ref()).caused_by(&error);
        Ending { code: 2, document: flags.json.then(|| json!(stopped)) }
    })
}

/// Ends a command line that asks for help, or that cannot be read.
fn refuse(usage: &clap::Error) -> Ending {
    drop(usage.print());
    let words: Vec<_> = std::env::args_os().skip(1).take_while(|word| word != "--").collect();
    let wants_json = usage.use_stderr() && words.iter().any(|word| word == "--json");
    let verb = words.iter().filter_map(|word| word.to_str()).find(|word| Command::NAMES.contains(word));
    let stopped = Stopped::new(usage.to_string().trim_start_matches("error: ").trim_end().into(), verb, None);
    Ending { code: usage.exit_code(), document: wants_json.then(|| json!(stopped)) }
}

/// On the usual way out the allocator hands its memory back piece by piece, which is a tenth of a short run.
fn exit(code: i32) -> ! {
    drop(std::io::stdout().flush());
    // SAFETY: it ends the process, and all that was owned has been dropped.
    unsafe { libc::_exit(code) }
}

//! The `tracepin` command line.

mod commands;
mod help;
mod log;
mod phases;
mod prompt;
mod scenes;
mod terminal;

use std::io::Write;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::Outcome;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Records a JavaScript app in Chrome, and turns the recording into tests for each function.
#[derive(Parser)]
#[command(name = "tracepin", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Each command's help is the comment on its `Args`.
#[derive(Subcommand)]
enum Command {
    Pin(commands::pin::Args),
    Verify(commands::verify::Args),
    Instrument(commands::instrument::Args),
    Capture(commands::capture::Args),
    GenerateReplay(commands::generate::Args),
    Replay(commands::replay::Args),
    Rebind(commands::rebind::Args),
    Accept(commands::accept::Args),
    Undo(commands::undo::Args),
    Show(commands::show::Args),
    Init(commands::init::Args),
    Record(commands::record::Args),
    Explore(commands::explore::Args),
    StubPure(commands::stub_pure::Args),
    VerifyPure(commands::verify_pure::Args),
    StubStates(commands::stub_states::Args),
    VerifyStates(commands::verify_states::Args),
    Mutate(commands::mutate::Args),
    Shadow(commands::shadow::Args),
    Report(commands::report::Args),
    Probe(commands::probe::Args),
    Files(commands::files::Args),
    Doctor(commands::doctor::Args),
    Completions(commands::completions::Args),
}

fn main() {
    log::start();
    let matches = help::grouped(Cli::command()).get_matches();
    let outcome = match Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command {
        Command::Verify(args) => commands::verify::run(args),
        Command::Instrument(args) => commands::instrument::run(args),
        Command::Capture(args) => commands::capture::run(args),
        Command::GenerateReplay(args) => commands::generate::run(args),
        Command::Replay(args) => commands::replay::run(args),
        Command::Rebind(args) => commands::rebind::run(args),
        Command::Accept(args) => commands::accept::run(args),
        Command::Undo(args) => commands::undo::run(args),
        Command::Show(args) => commands::show::run(args),
        Command::Pin(args) => commands::pin::run(args),
        Command::Init(args) => commands::init::run(args),
        Command::Record(args) => commands::record::run(args),
        Command::Explore(args) => commands::explore::run(args),
        Command::StubPure(args) => commands::stub_pure::run(args),
        Command::VerifyPure(args) => commands::verify_pure::run(args),
        Command::StubStates(args) => commands::stub_states::run(args),
        Command::VerifyStates(args) => commands::verify_states::run(args),
        Command::Mutate(args) => commands::mutate::run(args),
        Command::Shadow(args) => commands::shadow::run(args),
        Command::Report(args) => commands::report::run(args),
        Command::Probe(args) => commands::probe::run(args),
        Command::Files(args) => commands::files::run(args),
        Command::Doctor(args) => commands::doctor::run(args),
        Command::Completions(args) => commands::completions::run(args, Cli::command()),
    };
    exit(match outcome {
        Ok(Outcome::Clean) => 0,
        Ok(Outcome::Finding) => 1,
        Err(error) => {
            terminal::print_error(&terminal::describe(&error));
            2
        }
    })
}

/// On the usual way out the allocator hands its memory back piece by piece, which is a tenth of a short run.
fn exit(code: i32) -> ! {
    drop(std::io::stdout().flush());
    // SAFETY: it ends the process, and all that was owned has been dropped.
    unsafe { libc::_exit(code) }
}

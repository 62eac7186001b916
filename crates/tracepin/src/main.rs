//! The `tracepin` command line.

mod commands;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    Capture(commands::capture::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Capture(args) => commands::capture::run(args),
    };
    match outcome {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Finding) => ExitCode::from(1),
        Err(error) => {
            terminal::print_error(&terminal::describe(&error));
            ExitCode::from(2)
        }
    }
}

//! Compares today's code with the pinned scenes: `cargo run --example sealed -- <workspace>`.

use anyhow::{Context, Result};
use tracepin_capture::sealed::{self, Options};
use tracepin_format::layout::Workspace;

fn main() -> Result<()> {
    let folder = std::env::args().nth(1).context("name a workspace")?;
    let workspace = Workspace::open(folder.as_str().into())?;
    for check in sealed::check(&workspace, &Options::default(), &|_, _| ())? {
        println!("{}: {:?}, {} masked", check.state, check.outcome, check.masked);
        for difference in check.differences {
            println!(
                "  step {}, {}\n    {}\n    {}",
                difference.step, difference.r#where, difference.recorded, difference.replayed
            );
        }
    }
    Ok(())
}

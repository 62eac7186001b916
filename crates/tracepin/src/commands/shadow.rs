//! `tracepin shadow`: compares a candidate with the original on every call of a fresh browser run.

mod print;

use anyhow::Result;
use tracepin_capture::{Capture, Live};
use tracepin_format::shadow_report::Report;
use tracepin_shadow::{Browse, Options};

use super::capture::LaunchFlags;
use super::{Common, Outcome};
use crate::phases;

/// Run a candidate beside the original on every call of a fresh browser run
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// What stands in for the bundle: a script, the entry of its sources, or a folder with a new build; may be repeated
    #[arg(long = "candidate", value_name = "[BUNDLE=]PATH", required = true)]
    candidates: Vec<String>,
    /// Walk only these states
    #[arg(long, value_delimiter = ',', value_name = "ID,...", conflicts_with = "live")]
    states: Vec<String>,
    /// Open a window, and compare the calls of whatever is done in it
    #[arg(long)]
    live: bool,
    /// With --live, start from this state
    #[arg(long, value_name = "ID", requires = "live")]
    after: Option<String>,
    /// The share of calls to compare, as 0.1 or 10%
    #[arg(long, value_name = "SHARE", default_value = "1", value_parser = parse_share)]
    sample: f64,
    /// How many doubtful calls of one page load run again alone
    #[arg(long, value_name = "N", default_value = "500")]
    recheck: std::num::NonZeroUsize,
    /// Add the mismatches to the tests, as cases that expect what the original did
    #[arg(long)]
    keep: bool,
    /// Let inconclusive calls pass
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    launch: LaunchFlags,
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.parse::<f64>().ok().map(|number| number / whole).filter(|share| *share > 0.0 && *share <= 1.0);
    share.ok_or("it is a share above 0 and up to 1, such as 0.1 or 10%")
}

pub fn run(args: Args) -> Result<Outcome<Report>> {
    let workspace = args.common.open()?;
    let launch = args.launch.into();
    let browse = match args.live {
        true => Browse::Person(Live { launch, after: args.after }),
        false => Browse::States(Capture { launch, states: args.states, ..Capture::default() }),
    };
    let options = Options {
        candidates: args.candidates,
        browse,
        sample: args.sample,
        recheck: args.recheck.get(),
        keep: args.keep,
    };
    let report = phases::with_bar(|progress| {
        let ready = || eprintln!("Recording. Use the app, then close the window or press Ctrl-C here.");
        tracepin_shadow::shadow(&workspace, &options, &ready, progress)
    })?;

    print::report(&report, options.keep);
    Ok(Outcome::clean_if(report.is_green(args.lenient), report))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_a_fraction_or_a_percentage() {
        assert_eq!(["0.25", "25%", "1"].map(parse_share), [Ok(0.25), Ok(0.25), Ok(1.0)]);
        assert!(["0", "25", "101%", "-1", "NaN", ""].map(parse_share).iter().all(Result::is_err));
    }
}

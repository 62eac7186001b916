//! What the libraries say while they work: warnings, and with `TRACEPIN_LOG` the end of each phase.

use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::debug_fn;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

use crate::terminal::escape;

pub fn start() {
    let lines = || tracing_subscriber::fmt::layer().with_level(false).with_target(false).with_writer(std::io::stderr);
    let own = |level: LevelFilter| Targets::new().with_target("tracepin", level);
    if std::env::var_os("TRACEPIN_LOG").is_some() {
        return tracing_subscriber::registry().with(own(Level::DEBUG.into())).with(lines().with_timer(uptime())).init();
    }
    let warning = debug_fn(|out, _, message| write!(out, "warning: {}", escape(&format!("{message:?}"))));
    tracing_subscriber::registry()
        .with(own(Level::WARN.into()))
        .with(lines().without_time().fmt_fields(warning))
        .init();
}

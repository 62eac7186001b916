//! Waiting for other programs, and signalling them.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::Run;

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub fn signal(name: &str, process: &str) {
    Run::of(Command::new("sh").args(["-c", "kill -s $0 $1", name, process])).exits(0);
}

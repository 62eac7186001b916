//! Processes on Linux and macOS: a process group, and a shell that watches over it.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use tokio::signal::unix::{SignalKind, signal};

use crate::ending::Ending;
use crate::lock::locked;

/// Waits for its input to close, which the kernel does however tracepin ends. It then ends the process
/// group `$1`, after a `TERM` and up to `$3` twentieths of a second, and removes the folder `$2`.
const WATCHDOG: &str = r#"read -r _
left=$3
[ "$left" -gt 0 ] && kill -s TERM -- "-$1"
while [ "$left" -gt 0 ] && kill -s 0 -- "-$1"; do sleep 0.05; left=$((left - 1)); done
kill -s KILL -- "-$1"
rm -rf "$2" || { sleep 0.2; rm -rf "$2"; }"#;

pub struct Guard {
    watchdog: Child,
}

impl Guard {
    pub fn spawn(command: &mut Command, ending: Ending, folder: &Path) -> io::Result<(Child, Self)> {
        let mut child = command.process_group(0).spawn()?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "watchdog", &child.id().to_string()])
            .arg(folder)
            .arg(match ending {
                Ending::AtOnce => "0",
                Ending::Politely => "10",
            })
            // In a group of its own, so that Ctrl-C does not reach it.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .inspect_err(|_| drop(child.kill()))?;
        Ok((child, Self { watchdog }))
    }

    pub fn end(&mut self, child: &mut Child) {
        self.watchdog.stdin = None;
        let _ = child.wait();
        let _ = self.watchdog.wait();
    }
}

/// Runs a command line as npm runs a script.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

pub fn is_root() -> bool {
    // SAFETY: it takes nothing, and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

/// Ends at the next Ctrl-C.
pub fn interrupted() -> io::Result<impl Future<Output = ()>> {
    /// Tokio sets its handler once and never removes it, and what runs between two waits must still be stoppable.
    static SET_ASIDE: Mutex<Option<libc::sigaction>> = Mutex::new(None);
    struct Restore;
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: all zeroes is the default action, which runs no code of ours.
            let earlier = exchange_action(&unsafe { std::mem::zeroed() });
            locked(&SET_ASIDE).get_or_insert(earlier);
        }
    }
    let mut interrupts = signal(SignalKind::interrupt())?;
    locked(&SET_ASIDE).take().as_ref().map(exchange_action);
    let restore = Restore;
    Ok(async move {
        interrupts.recv().await;
        drop(restore);
    })
}

/// Sets what Ctrl-C does, and returns what it did.
fn exchange_action(action: &libc::sigaction) -> libc::sigaction {
    // SAFETY: both point to whole values, and all zeroes is a valid one.
    unsafe {
        let mut earlier = std::mem::zeroed();
        libc::sigaction(libc::SIGINT, action, &mut earlier);
        earlier
    }
}

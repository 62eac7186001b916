//! One Node process, its lines, and the watchdog over its silence.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::fault::Fault;
use crate::runtime::Runtime;

const TICK: Duration = Duration::from_millis(250);
/// A worker that uses no CPU is given up after this many times its limit.
const WALL_FACTOR: u32 = 10;
/// Each core has a worker already, so helper threads gain nothing; and cases make much short-lived garbage.
const NODE_FLAGS: [&str; 8] = [
    "--stack-size=7000",
    "--max-old-space-size=4096",
    "--initial-old-space-size=256",
    "--min-semi-space-size=16",
    "--max-semi-space-size=16",
    "--single-threaded-gc",
    "--v8-pool-size=1",
    // The boot's snapshots last, and V8 would conclude that those of every case do.
    "--no-allocation-site-pretenuring",
];

pub struct Process {
    child: Child,
    lines: Receiver<String>,
    stderr: Option<JoinHandle<String>>,
}

impl Process {
    pub fn spawn(runtime: &Runtime, is_warm: bool) -> Result<Self> {
        let mut command = runtime.worker(&NODE_FLAGS);
        command.args(is_warm.then_some("--warm"));
        command.env_remove("NODE_OPTIONS");
        // A worker opens no connection, and Node would take longer to read these than to start.
        command.env_remove("NODE_EXTRA_CA_CERTS");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(if tracing::enabled!(tracing::Level::DEBUG) { Stdio::inherit() } else { Stdio::piped() });
        confine(&mut command);
        let ((started, child), (sender, lines)) = (mpsc::channel(), mpsc::channel());
        // Linux ends the child when the thread that started it ends, so the thread that reads it starts it.
        std::thread::spawn(move || {
            let mut child = command.spawn();
            let stdout = child.as_mut().ok().and_then(|child| child.stdout.take());
            drop(started.send(child));
            let mut lines = stdout
                .into_iter()
                .flat_map(|stdout| BufReader::new(Unhurried::new(stdout)).lines().map_while(Result::ok));
            lines.try_for_each(|line| sender.send(line))
        });
        let mut child = child.recv()?.context("could not start Node")?;
        let stderr = child.stderr.take().map(|mut stderr| {
            std::thread::spawn(move || {
                let mut bytes = Vec::new();
                drop(stderr.read_to_end(&mut bytes));
                String::from_utf8_lossy(&bytes).into_owned()
            })
        });
        Ok(Self { child, lines, stderr })
    }

    pub fn send(&mut self, line: &str) -> Result<(), Fault> {
        let sent = self.child.stdin.as_mut().is_some_and(|stdin| stdin.write_all(line.as_bytes()).is_ok());
        if sent { Ok(()) } else { Err(self.last_words()) }
    }

    /// The next line. `limit` counts the worker's own CPU time, so that a busy machine fails no case.
    pub fn receive(&mut self, limit: Duration) -> Result<String, Fault> {
        let (since, mut cpu_at_first) = (Instant::now(), None);
        loop {
            Fault::unless_abandoned()?;
            match self.lines.recv_timeout(TICK) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => return Err(self.last_words()),
                Err(RecvTimeoutError::Timeout) => {
                    let used = self.cpu_time().map(|now| now.saturating_sub(*cpu_at_first.get_or_insert(now)));
                    if used.unwrap_or(since.elapsed() / 2) > limit || since.elapsed() > limit * WALL_FACTOR {
                        return Err(Fault::Hung(limit));
                    }
                }
            }
        }
    }

    /// The main thread's, where the system tells it.
    fn cpu_time(&self) -> Option<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{0}/task/{0}/stat", self.child.id())).ok()?;
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let hundredths: u64 = user_and_system.map(|field| field.parse::<u64>().ok()).sum::<Option<_>>()?;
        Some(Duration::from_millis(hundredths * 10))
    }

    pub fn kill(&mut self) {
        drop(self.child.kill());
    }

    fn last_words(&mut self) -> Fault {
        self.kill();
        let status = self.child.wait().map(|status| status.to_string()).unwrap_or_default();
        let stderr = self.stderr.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        if stderr.contains("out of memory") {
            return Fault::Crashed("it ran out of memory".into());
        }
        let cause = stderr.lines().find(|line| line.contains("Error")).or(stderr.lines().next());
        Fault::Crashed(cause.map_or(status, |line| line.trim().into()))
    }
}

/// Lets short lines gather in the pipe. To be woken for each case's would take a twentieth of a replay from the workers.
struct Unhurried {
    stdout: ChildStdout,
    has_emptied: bool,
}

impl Unhurried {
    const PAUSE: Duration = Duration::from_millis(2);

    fn new(stdout: ChildStdout) -> Self {
        Self { stdout, has_emptied: false }
    }
}

impl Read for Unhurried {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.has_emptied {
            std::thread::sleep(Self::PAUSE);
        }
        let count = self.stdout.read(buffer)?;
        self.has_emptied = count < buffer.len();
        Ok(count)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        drop(self.child.wait());
    }
}

/// Gives the worker the stack that `--stack-size` promises, and ends it with tracepin even in an endless loop.
#[cfg(unix)]
fn confine(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    const STACK_BYTES: libc::rlim_t = 8 << 20;
    // SAFETY: only system calls, which are safe between `fork` and `exec`, on a value on the stack.
    unsafe {
        command.pre_exec(|| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            if libc::getrlimit(libc::RLIMIT_STACK, &mut limit) == 0 && limit.rlim_cur < STACK_BYTES {
                limit.rlim_cur = STACK_BYTES.min(limit.rlim_max);
                libc::setrlimit(libc::RLIMIT_STACK, &limit);
            }
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
}

#[cfg(not(unix))]
fn confine(_: &mut Command) {}

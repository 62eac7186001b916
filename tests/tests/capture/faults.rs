//! Each fault is caused for real. The run must end with its cause, and leave nothing behind.

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tracepin_tests::process::{signal, wait_until};
use tracepin_tests::{Run, Workspace, binary};

use super::{CAPTURE, IMPATIENT, TRACES, capture, free_port};

/// A workspace whose Chrome tells its process id, and whose temporary files are in one folder.
struct Watched {
    workspace: Workspace,
    temporary: tempfile::TempDir,
}

impl Watched {
    /// The state `done` is captured first, and `stuck` then waits for ever.
    fn new() -> Self {
        let workspace = Workspace::app("", "function main() {} main();").states(json!([
            { "id": "done", "steps": [{ "wait": 1 }, { "wait": 1 }] },
            { "id": "stuck", "steps": [{ "waitFor": "#never" }] },
        ]));
        let chrome = "${CHROME:-$(command -v chromium || command -v chromium-browser || command -v google-chrome)}";
        workspace.write(
            "chrome",
            format!("#!/bin/sh\necho $$ > chrome.pid\nulimit -S -f unlimited\nexec \"{chrome}\" \"$@\""),
        );
        std::fs::set_permissions(workspace.path("chrome"), PermissionsExt::from_mode(0o755)).unwrap();
        Self { workspace, temporary: tempfile::tempdir().unwrap() }
    }

    fn prepare<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.args(["--jobs=1", "--chrome=./chrome"]).env("TMPDIR", self.temporary.path())
    }

    /// Returns once `done` is kept.
    fn start(&self) -> Child {
        let mut command = self.workspace.command(&CAPTURE);
        let child = self.prepare(&mut command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("the first state is kept", || self.workspace.files(TRACES).contains(&"done.png".into()));
        child
    }

    /// Returns once the page of `stuck` has loaded under the recorder, which alone makes it wait for ever.
    fn with_page_up() -> (Self, Child) {
        let mut watched = Self::new();
        watched.workspace.write("public/late.js", "// Late.");
        let is_plain = "performance.getEntriesByName(location.origin + '/bundle.js')[0].encodedBodySize < 40";
        let steps = json!([{ "eval": "import('./late.js')" }, { "waitUntil": is_plain }]);
        watched.workspace = watched.workspace.states(
            json!([{ "id": "done", "steps": [{ "wait": 1 }, { "wait": 1 }] }, { "id": "stuck", "steps": steps }]),
        );
        let child = watched.start();
        // Only the second state loads this script, so its page is up once the text is stored.
        wait_until("the page has loaded", || watched.workspace.files(&format!("{TRACES}/sources")).len() == 3);
        (watched, child)
    }

    fn signal_chrome(&self, name: &str) {
        signal(name, self.workspace.read("chrome.pid").trim());
    }

    #[track_caller]
    fn assert_nothing_left(&self) {
        let folder = self.temporary.path().to_str().unwrap();
        wait_until("no process is left", || {
            !Run::of(Command::new("ps").args(["-Aww", "-o", "args"])).stdout.contains(folder)
        });
        assert_eq!(self.temporary.path().read_dir().unwrap().count(), 0);
    }

    #[track_caller]
    fn assert_only_done_is_kept(&self) {
        let mut traces = self.workspace.files(TRACES);
        traces.retain(|file| !file.contains('/') && file != "done.png");
        assert_eq!(traces, ["done.jsonl"]);
        assert!(
            self.workspace.read(&format!("{TRACES}/done.jsonl")).ends_with("{\"type\":\"end\",\"snapshot\":null}\n")
        );
        self.assert_nothing_left();
    }
}

fn finish(child: Child) -> Run {
    child.wait_with_output().unwrap().into()
}

#[test]
fn chrome_is_killed() {
    let watched = Watched::new();
    let child = watched.start();
    watched.signal_chrome("KILL");
    assert_eq!(finish(child).exits(1).says("Chrome ended unexpectedly").json()["completedStates"], json!(["done"]));
    watched.assert_only_done_is_kept();
}

#[test]
fn chrome_hangs() {
    let watched = Watched::new();
    watched.workspace.write("tracepin.toml", "[limits]\nstep_seconds = 10\nstart_seconds = 20");
    let child = watched.start();
    watched.signal_chrome("STOP");
    finish(child).exits(1).says("Chrome stopped answering");
    watched.assert_only_done_is_kept();
}

#[test]
fn ctrl_c_ends_a_watch_and_its_chrome() {
    let mut watched = Watched::new();
    watched.workspace = watched.workspace.states(json!([{ "id": "done" }]));
    watched.workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    let mut command = watched.workspace.command(&["verify", "--watch", "--browser", "--chrome=./chrome"]);
    let child = command.env("TMPDIR", watched.temporary.path()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("Chrome has started", || watched.workspace.path("chrome.pid").exists());
    signal("INT", &child.id().to_string());
    finish(child).exits(130);
    watched.assert_nothing_left();
}

#[test]
fn ctrl_c() {
    let watched = Watched::new();
    let child = watched.start();
    signal("INT", &child.id().to_string());
    finish(child).exits(2).says("interrupted");
    watched.assert_only_done_is_kept();
}

#[test]
fn ctrl_c_while_a_page_is_open() {
    let (watched, child) = Watched::with_page_up();
    signal("INT", &child.id().to_string());
    finish(child).exits(2).says("interrupted");
    watched.assert_only_done_is_kept();
}

#[test]
fn a_second_run_is_refused_until_the_first_is_killed() {
    let watched = Watched::new();
    let port = free_port();
    let server = "require('http').createServer((request, response) => response.setHeader('content-type', request.url === '/' ? 'text/html' : 'text/javascript')
        .end(require('fs').readFileSync(request.url === '/' ? 'public/index.html' : 'public/bundle.js'))).listen(process.argv[2], '127.0.0.1')";
    watched.workspace.write("server.cjs", server);
    let serve = format!("node server.cjs {port} {}", watched.temporary.path().display());
    watched.workspace.write("tracepin.toml", format!("[app]\nserve = '{serve}'\nurl = 'http://127.0.0.1:{port}/'"));
    let mut child = watched.start();
    capture(&watched.workspace).exits(2).says("another tracepin is recording");
    child.kill().unwrap();
    child.wait().unwrap();
    watched.assert_nothing_left();
    watched.workspace.run(&["capture", "--states=done"]).exits(0);
    watched.assert_only_done_is_kept();
}

#[test]
fn the_disk_is_full() {
    let mut watched = Watched::new();
    let large = "for (let i = 0; i < 50; i++) document.body.id = String(i).repeat(100000)";
    watched.workspace =
        watched.workspace.states(json!([{ "id": "done" }, { "id": "large", "steps": [{ "eval": large }] }]));
    // A limit on the size of files fails a write as a full disk does, and needs no privilege.
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' XFSZ; ulimit -S -f 2000; exec \"$0\" \"$@\""]).arg(binary()).args(CAPTURE);
    Run::of(watched.prepare(&mut command).current_dir(watched.workspace.root())).exits(1).says("free some disk space");
    watched.assert_only_done_is_kept();
}

#[test]
fn the_page_crashes() {
    let (watched, mut child) = Watched::with_page_up();
    let folder = watched.temporary.path().to_str().unwrap();
    wait_until("the run ends", || {
        let processes = Run::of(Command::new("ps").args(["-Aww", "-o", "pid,args"])).stdout;
        for renderer in processes.lines().filter(|line| line.contains(folder) && line.contains("--type=renderer")) {
            Run::of(Command::new("sh").args(["-c", "kill -s KILL $0", renderer.split_whitespace().next().unwrap()]));
        }
        child.try_wait().unwrap().is_some()
    });
    finish(child).exits(1).says("state stuck: the page crashed");
    watched.assert_only_done_is_kept();
}

#[test]
fn a_page_that_hangs_fails_alone() {
    let workspace = Workspace::app("", "function main() {}").states(json!([
        { "id": "hangs", "steps": [{ "eval": "for (;;);" }] },
        { "id": "fine" },
    ]));
    workspace.write("tracepin.toml", IMPATIENT);
    let run = capture(&workspace).exits(1).says("\"for (;;);\" within 15s");
    assert_eq!(run.json()["completedStates"], json!(["fine"]));
}

#[test]
fn servers_that_fail() {
    let workspace = Workspace::app("", "");
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (silent_url, free_url) =
        (format!("http://{}/", silent.local_addr().unwrap()), format!("http://127.0.0.1:{}/", free_port()));
    for (app, message) in [
        (format!("url = '{silent_url}'"), "did not answer within 10s"),
        (format!("url = '{silent_url}'\nserve = 'true'"), "something already listens"),
        (format!("url = '{free_url}'"), "nothing listens"),
        (format!("url = '{free_url}'\nserve = 'echo no config; exit 3'"), "  | no config"),
        ("build = 'echo bad import; yes \"    at f\" | head -20; exit 1'".into(), "  | bad import"),
        ("mode = 'dev'".into(), "Vite is not installed"),
    ] {
        workspace.write("tracepin.toml", format!("[limits]\nstart_seconds = 10\n[app]\n{app}"));
        capture(&workspace).exits(2).says(message);
    }
}

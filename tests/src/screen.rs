//! A virtual screen, with a mouse and keyboard.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use crate::Run;
use crate::process::{signal, wait_until};

pub struct Screen {
    server: Child,
    display: String,
}

impl Screen {
    pub fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp"]);
        let mut server = command.stdout(Stdio::piped()).spawn().expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { server, display: format!(":{number}") }
    }

    /// Runs a command that opens a window. Once the page's title is `painted`, gives these commands to `xdotool`,
    /// and presses Ctrl-C once it is `last_title`.
    pub fn use_app(&self, mut command: Command, input: &[&str], last_title: &str) -> Run {
        let mut child =
            command.env("DISPLAY", &self.display).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut messages, mut stderr) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        messages.read_line(&mut stderr).unwrap();
        assert!(stderr.starts_with("Recording"), "{stderr}");
        let xdotool = |line: &str| Run::of(Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display));
        let shows =
            |title| wait_until(title, || xdotool(&format!("search --name {title} windowfocus")).code == Some(0));
        shows("painted");
        input.iter().for_each(|line| drop(xdotool(line).exits(0)));
        shows(last_title);
        signal("INT", &child.id().to_string());
        let run = Run::from(child.wait_with_output().unwrap());
        messages.read_to_string(&mut stderr).unwrap();
        Run { stderr, ..run }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        signal("TERM", &self.server.id().to_string());
        let _ = self.server.wait();
    }
}

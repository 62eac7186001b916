//! What ten times the states, steps or frames cost, on a small app that moves a swarm of dots.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use xshell::Shell;

use super::measure::{memory, time, tracepin};

const STATES: usize = 4;
const STEPS: usize = 20;
const FRAMES: usize = 120;
const COMMANDS: [&[&str]; 3] = [&["capture", "--bundle=swarm.js"], &["generate-replay"], &["replay"]];

/// The states of a run with this many of one thing.
type States = fn(usize) -> Vec<Value>;

pub fn table(shell: &Shell, binary: &Path, folder: &Path) -> Result<()> {
    fn clicks(id: usize, count: usize) -> Value {
        let steps: Vec<_> = (id..id + count).map(|step| json!({ "click": (["#add", "#move"][step % 2]) })).collect();
        json!({ "id": format!("clicks-{id}"), "steps": steps })
    }
    let kinds: [(&str, usize, States); 3] = [
        ("states", STATES, |count| (0..count).map(|id| clicks(id, 4)).collect()),
        ("steps", STEPS, |count| vec![clicks(0, count)]),
        ("frames", FRAMES, |count| vec![json!({ "id": "run", "steps": [{ "click": "#run" }, { "frames": count }] })]),
    ];
    println!("| From, to | Command | Time | Ratio | Peak memory of one process |\n|---|---|--:|--:|--:|");
    for (kind, usual, states) in kinds {
        let measure = |count: usize| {
            let app = folder.join(format!("{count}-{kind}"));
            shell.remove_path(&app)?;
            shell.write_file(app.join(".lab/state-dag.json"), json!({ "states": states(count) }).to_string())?;
            for file in shell.read_dir(crate::repository().join("xtask/bench/swarm"))? {
                shell.copy_file(file, &app)?;
            }
            COMMANDS.iter().map(|args| tracepin(binary, &app, args)).collect::<Result<Vec<_>>>()
        };
        for ((few, many), args) in measure(usual)?.iter().zip(measure(usual * 10)?).zip(COMMANDS) {
            let times = format!("{}, {} | {:.1}x", time(few.seconds), time(many.seconds), many.seconds / few.seconds);
            let memories = format!("{}, {}", memory(few.megabytes), memory(many.megabytes));
            println!("| {usual}, {} {kind} | `{}` | {times} | {memories} |", usual * 10, args[0]);
        }
    }
    Ok(())
}

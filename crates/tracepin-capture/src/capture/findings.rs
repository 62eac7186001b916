//! The words for what a capture can find.

use std::collections::BTreeSet;

use tracepin_browser::secrets::Secret;
use tracepin_format::layout::CONFIG;
use tracepin_format::scenes::Settings;
use tracepin_format::series::Difference;
use tracepin_format::trace::Unrecorded;

use super::stand_ins::Misfit;

const MOST_LINES: usize = 10;

pub fn boot_faults(faults: &[String], settings: &Settings) -> Option<String> {
    let is_known = |fault: &&String| settings.known_boot_errors.iter().any(|known| fault.contains(known));
    let faults: Vec<_> = faults.iter().filter(|fault| !is_known(fault)).cloned().collect();
    (!faults.is_empty()).then(|| {
        format!(
            "the app does not load cleanly, so its tests would pin a broken app{}\nhelp: fix that; if it happens in \
             production too, put a part of each message in `known_boot_errors` under [scenes] in {CONFIG}",
            list(faults)
        )
    })
}

pub fn changed_by_recording(differences: &[Difference]) -> String {
    format!(
        "it differs when it is recorded{}\nhelp: two plain runs agree, so the recording is the cause; do not trust \
         this state's tests",
        list(differences.iter().map(|it| line(it, "plain", "recorded")))
    )
}

pub fn changed_by_sealing(state: &str, difference: &Difference) -> String {
    format!("state {state} differs from its live run when it is sealed, {}", line(difference, "live", "sealed"))
}

pub fn fails_when_recorded(message: &str) -> String {
    format!("it fails only when it is recorded: {message}")
}

pub fn fails_when_sealed(message: &str) -> String {
    format!("it passes live, and fails with the same answers: {message}\n{}", real_time_help())
}

pub fn fails_on_stand_ins(message: &str, secrets: &[Secret]) -> String {
    format!("it passes live, and fails with the same answers and stand-ins: {message}\n{}", stand_in_help(secrets))
}

/// What the real run showed is left out: it may be computed from a secret.
pub fn differs_on_stand_ins(misfit: &Misfit, secrets: &[Secret]) -> String {
    let how = match misfit {
        Misfit::Shows(Difference { step, r#where, recorded, .. }) => {
            format!("{}, {where} is then {recorded}", when(*step))
        }
        Misfit::Skips { place, .. } => format!("a part of {place} does not run then"),
    };
    format!("it runs otherwise on the stand-ins for its secrets: {how}\n{}", stand_in_help(secrets))
}

pub fn skips_on_stand_ins(state: &str, place: &str) -> String {
    format!(
        "in state {state}, a part of {place} runs only on the real secrets, so it gets no test; the scenes are the same"
    )
}

pub fn fails_when_held(message: &str) -> String {
    format!("it passes in real time, and fails when the page is held still: {message}\n{}", real_time_help())
}

pub fn asks_otherwise_when_sealed(requests: &[String]) -> String {
    format!(
        "it makes requests when it is sealed that it did not make live{}\n{}",
        list(requests.to_vec()),
        real_time_help()
    )
}

pub fn needs_new_answer(requests: &[String]) -> String {
    format!(
        "the recording has no answer to its requests{}\nhelp: if that is intended, ask the real server again with \
         --refresh",
        list(requests.to_vec())
    )
}

pub fn keeps_finding_secrets() -> String {
    format!(
        "each run of it shows another secret in what it was given\nhelp: describe them with `patterns` under [secrets] in {CONFIG}"
    )
}

pub fn hidden_afterwards() -> String {
    "in real time the app runs on the real secrets, which are hidden afterwards; what it computes from one, such as a \
     hash, is stored"
        .into()
}

pub fn fields_need_a_seal() -> String {
    format!(
        "{CONFIG}: `fields` under [secrets] cannot be replaced in real time\nhelp: describe their values with \
         `patterns`, or remove `real_time` under [scenes]"
    )
}

fn stand_in_help(secrets: &[Secret]) -> String {
    let named = secrets.iter().filter(|secret| !secret.name.is_empty());
    let names: BTreeSet<_> = named.map(|Secret { name, kind, .. }| format!("{name} ({kind})")).collect();
    format!(
        "help: if one of these is no secret, add its name to `public` under [secrets] in {CONFIG}; an app that needs the \
         real value needs `real_time = true` under [scenes]{}",
        list(names)
    )
}

fn real_time_help() -> String {
    format!("help: `real_time = true` under [scenes] in {CONFIG} records in real time, with no sealed runs")
}

fn line(Difference { step, r#where, recorded, replayed, .. }: &Difference, first: &str, second: &str) -> String {
    format!("{}, {where}: {first} {recorded}, {second} {replayed}", when(*step))
}

fn when(step: usize) -> String {
    if step == 0 { "on load".to_owned() } else { format!("in step {step}") }
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().take(MOST_LINES).map(|item| format!("\n  - {}", item.replace('\n', " "))).collect()
}

pub fn loaded_unrecorded(bundle: &str) -> String {
    format!(
        "{bundle} was loaded where nothing is recorded, as in a service worker, so it gets no tests there; \
         `tracepin verify` compares the scenes when it is edited"
    )
}

pub fn unrecorded(kind: Unrecorded) -> String {
    let (what, effect) = match kind {
        Unrecorded::ServiceWorker => ("registers a service worker", "its code gets no tests"),
        Unrecorded::Worklet => ("loads a worklet", "its code gets no tests"),
        Unrecorded::Wasm => ("runs WebAssembly", "its calls and memory are taped, and its inside gets no tests"),
        Unrecorded::Text => {
            ("runs code from text that cannot be recorded, as in a `srcdoc`", "no tape has what it does")
        }
        Unrecorded::Collection => ("watches garbage collection", "an offline run collects at other times"),
        Unrecorded::Unload => {
            ("has code for `pagehide`, `unload` or `visibilitychange`", "a tape ends before that runs")
        }
        Unrecorded::PopUp => ("closes or leaves a pop-up", "no tape has later calls to its functions"),
    };
    format!("the app {what}: {effect}")
}

pub fn sent_to_folder(request: &str) -> String {
    format!(
        "no server takes {request}, so the tests pin what the app does with the status 405; `serve` and `url` under \
         [app] in {CONFIG} name a server"
    )
}

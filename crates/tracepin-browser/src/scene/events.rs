//! What a visit does that leaves no mark on the page: errors, requests, dialogs and the like.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{LazyLock, Mutex};

use regex::Regex;
use tracepin_format::inputs::Request;
use tracepin_format::series::{Event, EventKind};
use tracepin_process::locked;

use crate::chrome::Thread;

const MOST_ERRORS: usize = 1000;

/// The engine quotes the code that failed, which a rename and the recorder both change.
static QUOTED_CODE: LazyLock<Regex> = LazyLock::new(|| {
    let faults = "is not (?:a function|a constructor|iterable|async iterable)";
    Regex::new(&format!(r"(TypeError: (?:Cannot destructure property '\w+' of )?)\S.*? ({faults}|as it is )"))
        .expect("a valid pattern")
});

#[derive(Default)]
pub struct Events(Mutex<Log>);

#[derive(Default)]
struct Log {
    /// Those of the step that is under way. A request has its id.
    recent: Vec<(Thread, Option<String>, Event)>,
    /// Each request with a body as it left the browser, when all of the body was known.
    whole: HashMap<String, Request>,
    once: HashSet<String>,
    uncaught: BTreeSet<String>,
    logged: BTreeSet<String>,
    files: BTreeSet<String>,
}

impl Events {
    pub fn add(&self, thread: Thread, kind: EventKind, text: String) {
        locked(&self.0).recent.push((thread, None, Event(kind, text)));
    }

    pub fn add_error(&self, text: String, is_uncaught: bool) {
        let log = &mut *locked(&self.0);
        let steady = QUOTED_CODE.replace(&text, "$1… $2");
        let line = format!("{}: {steady}", if is_uncaught { "uncaught" } else { "console.error" });
        log.recent.push((Thread::Page, None, Event(EventKind::Error, line)));
        let errors = if is_uncaught { &mut log.uncaught } else { &mut log.logged };
        if errors.len() < MOST_ERRORS {
            errors.insert(text);
        }
    }

    pub fn add_request(&self, thread: Thread, id: &str, request: &Request) {
        locked(&self.0).recent.push((thread, Some(id.to_owned()), Event(EventKind::Request, request.to_string())));
    }

    /// For what the browser may or may not have kept from an earlier request.
    pub fn add_once(&self, thread: Thread, kind: EventKind, text: String) {
        if locked(&self.0).once.insert(text.clone()) {
            self.add(thread, kind, text);
        }
    }

    pub fn complete_request(&self, id: &str, request: Request) {
        locked(&self.0).whole.entry(id.to_owned()).or_insert(request);
    }

    pub fn add_file(&self, file: String) {
        locked(&self.0).files.insert(file);
    }

    /// The files of the workspace that were asked for.
    pub fn files(&self) -> BTreeSet<String> {
        locked(&self.0).files.clone()
    }

    pub fn uncaught(&self) -> Vec<String> {
        locked(&self.0).uncaught.iter().cloned().collect()
    }

    /// The uncaught errors, then the logged ones.
    pub fn errors(&self) -> Vec<String> {
        let log = locked(&self.0);
        log.uncaught.iter().cloned().chain(log.logged.iter().map(|text| format!("console.error: {text}"))).collect()
    }

    /// Those since the last call: by kind, and a page's before its workers', which run beside it.
    pub fn take(&self) -> Vec<Event> {
        let log = &mut *locked(&self.0);
        let mut recent = std::mem::take(&mut log.recent);
        recent.sort_by_key(|(thread, _, Event(kind, _))| (*kind, *thread));
        let mut events = Vec::new();
        for (_, id, Event(kind, text)) in recent {
            let whole = id.and_then(|id| log.whole.remove(&id));
            events.push(Event(kind, whole.map_or(text, |request| request.to_string())));
        }
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_that_an_error_quotes_is_left_out_and_the_apps_own_words_are_not() {
        let events = Events::default();
        for text in ["TypeError: $$tp.s.cart.add is not a function", "TypeError: no cart"] {
            events.add_error(text.into(), true);
        }
        let texts: Vec<_> = events.take().into_iter().map(|Event(_, text)| text).collect();
        assert_eq!(texts, ["uncaught: TypeError: … is not a function", "uncaught: TypeError: no cart"]);
    }
}

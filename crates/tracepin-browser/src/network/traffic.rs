//! The requests under way. In a page that is held still, each waits for its turn.
//!
//! Invariant: the app gets one answer at a time, in the order in which it asked, so the speed of the network decides
//! nothing.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, timeout};
use tracepin_format::inputs::Moment;
use tracepin_process::locked;

use crate::chrome::{Asked, Kind, Started, Thread};

/// An answer that takes longer is taken for a stream or a long poll, and the clock goes on without it.
const PATIENCE: Duration = Duration::from_secs(5);
/// The same for an address that has proved to be one.
const POLL_PATIENCE: Duration = Duration::from_millis(300);
const NO_LIMIT: Duration = Duration::from_secs(86_400);
/// How long Chrome may take over an answer that it has been given.
const RECEIPT: Duration = Duration::from_secs(20);
/// How long Chrome may keep a request back, behind others that wait here.
const KEPT_BACK: Duration = Duration::from_secs(1);
/// Chrome tells nothing more of a worker that is terminated before its script is there.
const WORKER_START: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Code, styles and assets. No scene is taken while one is under way.
    Load,
    /// The app's own requests. The page is looked at while it waits for them.
    Data,
    /// Answered at once, and waited for: its page or worker may be unable to do anything until then.
    Free,
}

#[derive(Default)]
pub struct Traffic {
    /// Whether requests wait for their turn.
    holds: bool,
    requests: Mutex<Requests>,
    changed: Notify,
}

#[derive(Default)]
struct Requests {
    /// In the order in which they started.
    open: Vec<Entry>,
    /// Those that Chrome has paused, and whose pages have yet to tell of them.
    early: Vec<(String, oneshot::Sender<Duration>)>,
    ended: HashSet<String>,
    /// The paths that are answered late.
    polls: HashSet<String>,
}

struct Entry {
    id: String,
    class: Class,
    kind: Kind,
    is_urgent: bool,
    thread: Thread,
    target: String,
    load: String,
    frame: Option<String>,
    path: String,
    stage: Stage,
    since: Instant,
}

enum Stage {
    /// Chrome has it. It may answer it from a cache or a service worker.
    Started,
    /// It waits to be told how long its server may take.
    Waiting(oneshot::Sender<Duration>),
    Answering,
    /// The clock goes on without it.
    PutOff,
    /// Its answer is there, and waits for this moment.
    Due(Moment, oneshot::Sender<Moment>),
    Answered,
}

/// The id of what stands for a pop-up's first request until that starts.
const POP_UP: &str = "pop-up";

impl Traffic {
    pub fn new(holds: bool) -> Self {
        Self { holds, ..Self::default() }
    }

    /// One with no class is not waited for.
    pub fn on_started(&self, started: &Started, class: Option<Class>) {
        let Some(class) = class else { return };
        self.update(|requests| {
            if started.kind == Kind::Document {
                requests.open.retain(|entry| entry.id != POP_UP);
            }
            // A redirect starts it again.
            if requests.ended.contains(&started.id) || requests.find(&started.id).is_some() {
                return;
            }
            let mut entry = Entry {
                class: if self.holds { class } else { Class::Free },
                kind: started.kind,
                is_urgent: started.is_urgent,
                thread: started.thread,
                load: started.load.clone(),
                frame: started.frame.clone(),
                path: started.request.url.path().to_owned(),
                ..Entry::awaited(&started.id, &started.target)
            };
            if let Some(at) = requests.early.iter().position(|(id, _)| *id == started.id) {
                entry.wait(requests.early.remove(at).1);
            }
            requests.open.push(entry);
        });
    }

    /// A worker counts as a request until it has been told of by [`Self::on_ended`], with the name of its target.
    pub fn expect_worker(&self, target: &str) {
        self.update(|requests| requests.open.push(Entry::awaited(target, target)));
    }

    pub fn expect_pop_up(&self) {
        self.update(|requests| requests.open.push(Entry::awaited(POP_UP, "")));
    }

    /// Chrome never finishes a `fetch` whose body is left unread, and the page waits for one that is read.
    pub fn on_responded(&self, id: &str) {
        if locked(&self.requests).find(id).is_some_and(|entry| entry.kind == Kind::Fetch) {
            self.on_ended(id);
        }
    }

    pub fn on_ended(&self, id: &str) {
        self.update(|requests| {
            requests.open.retain(|entry| entry.id != id);
            requests.early.retain(|(early, _)| early != id);
            requests.ended.insert(id.to_owned());
        });
    }

    /// Forgets the requests of the documents that a target no longer has.
    pub fn on_moved(&self, target: &str, load: Option<&str>) {
        self.forget(|entry| entry.target == target && Some(entry.load.as_str()) != load);
    }

    /// Chrome tells no end of a document whose frame is removed while it is being read.
    pub fn on_frame_removed(&self, frame: &str) {
        self.forget(|entry| entry.kind == Kind::Document && entry.frame.as_deref() == Some(frame));
    }

    fn forget(&self, is_left: impl FnMut(&mut Entry) -> bool) {
        self.update(|requests| {
            let left: Vec<_> = requests.open.extract_if(.., is_left).map(|entry| entry.id).collect();
            requests.ended.extend(left);
        });
    }

    /// Wakes whoever waits for something to happen.
    pub fn stir(&self) {
        self.changed.notify_waiters();
    }

    pub async fn stirred(&self, limit: Duration) -> bool {
        timeout(limit, self.changed.notified()).await.is_ok()
    }

    pub(super) fn thread(&self, asked: &Asked) -> Option<Thread> {
        let requests = &mut locked(&self.requests);
        let entry = requests.find(asked.id.as_ref()?)?;
        // A worker's own script is of another kind.
        let is_for_worklet = asked.kind == Kind::Script && entry.is_for_other_thread();
        Some(if is_for_worklet { Thread::Other } else { entry.thread })
    }

    /// Waits until a request may be answered, and tells how long its server may take. None if the page has dropped it.
    pub(super) async fn turn(&self, asked: &Asked) -> Option<Duration> {
        let is_navigation = asked.kind == Kind::Document && asked.is_for_main_frame;
        let is_untimed = matches!(asked.kind, Kind::Beacon | Kind::Media);
        let Some(id) = asked.id.as_ref().filter(|_| asked.is_from_page && !is_navigation && !is_untimed) else {
            self.set_stage(asked, Stage::Answering);
            return Some(NO_LIMIT);
        };
        let (sender, mut turn) = oneshot::channel();
        let is_early = self.update(|requests| {
            if let Some(entry) = requests.find(id) {
                entry.wait(sender);
            } else if !requests.ended.contains(id) {
                requests.early.push((id.clone(), sender));
                return true;
            }
            false
        });
        if is_early {
            // Nobody tells of some requests, such as those of a frame in another process.
            let limit = if self.holds { PATIENCE } else { POLL_PATIENCE };
            if let Ok(turn) = timeout(limit, &mut turn).await {
                return turn.ok();
            }
            if locked(&self.requests).find(id).is_none() {
                return Some(NO_LIMIT);
            }
        }
        turn.await.ok()
    }

    pub(super) fn put_off(&self, asked: &Asked) {
        locked(&self.requests).polls.insert(asked.request.url.path().to_owned());
        self.set_stage(asked, Stage::PutOff);
    }

    /// Waits for the first frame from `due` on, and tells which that was.
    pub(super) async fn moment(&self, asked: &Asked, due: Moment) -> Option<Moment> {
        let (sender, moment) = oneshot::channel();
        self.set_stage(asked, Stage::Due(due, sender));
        moment.await.ok()
    }

    pub(super) fn on_answered(&self, asked: &Asked) {
        let Some(id) = &asked.id else { return };
        self.update(|requests| {
            // After a redirect it may be waiting again already.
            let entry = requests.find(id).filter(|entry| matches!(entry.stage, Stage::Started | Stage::Answering));
            if let Some(entry) = entry {
                entry.enter(Stage::Answered);
            }
        });
    }

    /// The request to deal with next, if any code, style or asset is under way.
    pub fn next_load(&self) -> Option<String> {
        let requests = locked(&self.requests);
        let loads = || requests.open.iter().filter(|entry| entry.class != Class::Data && !entry.is_late());
        let is_kept_back = |entry: &Entry| matches!(entry.stage, Stage::Started) && entry.since.elapsed() >= KEPT_BACK;
        let rank = |entry: &&Entry| (entry.class != Class::Free, is_kept_back(entry), !entry.is_urgent);
        loads().min_by_key(rank).map(|entry| entry.id.clone())
    }

    /// The app's own requests that wait for their answers.
    pub fn data(&self) -> Vec<String> {
        self.ids(|entry| entry.class == Class::Data && !entry.is_late())
    }

    /// The late answers whose moment has come.
    pub fn due(&self, now: Moment) -> Vec<String> {
        self.ids(|entry| matches!(entry.stage, Stage::Due(due, _) if due <= now))
    }

    pub fn next_due(&self) -> Option<Moment> {
        let requests = locked(&self.requests);
        let due = |entry: &Entry| if let Stage::Due(due, _) = entry.stage { Some(due) } else { None };
        requests.open.iter().filter_map(due).min()
    }

    pub fn has_late(&self) -> bool {
        locked(&self.requests).open.iter().any(Entry::is_late)
    }

    /// Lets a request be answered, and waits until the page has the answer or the clock must go on without it.
    pub async fn release(&self, id: &str, now: Moment, is_loading: bool) {
        let began = Instant::now();
        let mut may_hand_over = true;
        loop {
            let changed = self.changed.notified();
            let deadline = {
                let requests = &mut *locked(&self.requests);
                let is_other_waiting =
                    requests.open.iter().any(|entry| entry.class == Class::Load && entry.is_waiting());
                let Some(at) = requests.open.iter().position(|entry| entry.id == id) else { return };
                let entry = &mut requests.open[at];
                let patience = match entry.class {
                    Class::Load if is_loading => NO_LIMIT,
                    _ if requests.polls.contains(&entry.path) => POLL_PATIENCE,
                    _ => PATIENCE,
                };
                match std::mem::replace(&mut entry.stage, Stage::Answering) {
                    Stage::Waiting(turn) => drop(turn.send(patience)),
                    Stage::Due(_, moment) if may_hand_over => drop(moment.send(now)),
                    stage => entry.stage = stage,
                }
                may_hand_over = false;
                let since = entry.since.max(began);
                let deadline = match entry.stage {
                    Stage::PutOff | Stage::Due(..) => return,
                    Stage::Started if entry.class == Class::Load && is_other_waiting => {
                        if entry.since.elapsed() >= KEPT_BACK {
                            return;
                        }
                        entry.since + KEPT_BACK
                    }
                    Stage::Answering if entry.class != Class::Free => since + NO_LIMIT,
                    Stage::Answered if entry.is_for_other_thread() => since + WORKER_START,
                    Stage::Answered => since + RECEIPT,
                    _ => since + PATIENCE,
                };
                let may_give_up = matches!(entry.stage, Stage::Answered) || Instant::now() >= since + PATIENCE;
                if may_give_up && Instant::now() >= deadline {
                    tracing::debug!("gave up waiting for {}", entry.path);
                    requests.open.remove(at);
                    return;
                }
                deadline
            };
            let _ = tokio::time::timeout_at(deadline, changed).await;
        }
    }

    fn ids(&self, fits: impl Fn(&Entry) -> bool) -> Vec<String> {
        locked(&self.requests).open.iter().filter(|entry| fits(entry)).map(|entry| entry.id.clone()).collect()
    }

    fn set_stage(&self, asked: &Asked, stage: Stage) {
        self.update(|requests| {
            if let Some(entry) = asked.id.as_ref().and_then(|id| requests.find(id)) {
                entry.enter(stage);
            }
        });
    }

    fn update<T>(&self, change: impl FnOnce(&mut Requests) -> T) -> T {
        let result = change(&mut locked(&self.requests));
        self.stir();
        result
    }
}

impl Requests {
    fn find(&mut self, id: &str) -> Option<&mut Entry> {
        self.open.iter_mut().find(|entry| entry.id == id)
    }
}

impl Entry {
    fn awaited(id: &str, target: &str) -> Self {
        Self {
            id: id.to_owned(),
            class: Class::Free,
            kind: Kind::Other,
            is_urgent: false,
            thread: Thread::Page,
            target: target.to_owned(),
            load: String::new(),
            frame: None,
            path: id.to_owned(),
            stage: Stage::Started,
            since: Instant::now(),
        }
    }

    fn wait(&mut self, turn: oneshot::Sender<Duration>) {
        if self.class == Class::Free {
            let _ = turn.send(NO_LIMIT);
            self.enter(Stage::Answering);
        } else {
            self.enter(Stage::Waiting(turn));
        }
    }

    fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        self.since = Instant::now();
    }

    fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Waiting(_))
    }

    /// The page fetches the script of a worker or a paint worklet for no document.
    fn is_for_other_thread(&self) -> bool {
        self.thread == Thread::Page && self.load.is_empty()
    }

    fn is_late(&self) -> bool {
        matches!(self.stage, Stage::PutOff | Stage::Due(..))
    }
}

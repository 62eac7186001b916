//! Brings a held visit to rest, and moves its clock on.
//!
//! Invariant: everything has come to rest before each frame, so how fast the machine and the network are decides
//! nothing about what the app has done by a given time.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;
use tracepin_format::inputs::{Arrival, Moment};
use tracepin_process::locked;

use super::grace::{Grace, Patience};
use super::hold::{Hold, STILL};
use super::realms::{Order, Realms, Standing};
use crate::chrome::{Context, Realm};
use crate::network::{Channels, Edge};
use crate::scene::Watcher;

/// The frames with nothing to run that tell a rest from a slow animation.
const SHORTEST_REST: u32 = 3;
/// Five seconds of an animation, each frame of which must be drawn.
const MOST_HASTY_PAUSES: u32 = 312;
/// Must match `FRAME_MS` in the page.
const FRAME: Duration = Duration::from_millis(16);
/// A page that answers each response with a request, or each message with a message, never rests.
const MOST_ROUNDS: u32 = 100;
/// Nor does one that answers each change of size with another.
const MOST_DRAWS: u32 = 10;
/// A window that loads for this long with no request is waiting for the clock, as with a frame that is left open.
const STALLED: Duration = Duration::from_secs(3);

/// How far a rest goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Tasks run, code and styles load, and what has changed is drawn. That is enough between two keys.
    Tasks,
    /// What real frames bring is handed over too.
    Frames,
    /// The app's requests are answered too, and scenes are taken.
    All,
}

/// What a step waits for will not come.
#[derive(Debug, thiserror::Error)]
#[error("the wait ran out")]
pub struct GaveUp;

pub struct Pacer {
    pub hold: Hold,
    pub realms: Realms,
    pub channels: Mutex<Channels>,
    /// Takes the scenes.
    pub watcher: Option<Watcher>,
    edge: Arc<Edge>,
    grace: Arc<Grace>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    now: Moment,
    /// The frames of all steps.
    frames: u32,
    standing: Standing,
    /// How often this step has gone on to a later frame, to wait for something.
    pauses: u32,
    /// Whether scenes are put off.
    is_unwatched: bool,
    /// The real time that this step has spent on a page with nothing to do.
    idle: Duration,
    is_stalled: bool,
}

/// Something that the app has been waiting for.
enum Delivery {
    Answer(String),
    Arrival(Realm, usize, Arrival),
}

impl Pacer {
    pub fn new(hold: Hold, edge: Arc<Edge>, grace: Arc<Grace>, channels: Channels, watcher: Option<Watcher>) -> Self {
        let channels = Mutex::new(channels);
        Self { hold, realms: Realms::default(), channels, watcher, edge, grace, progress: Mutex::default() }
    }

    pub fn now(&self) -> Moment {
        locked(&self.progress).now
    }

    /// How often the app has read the clock in this frame.
    pub fn clock_reads(&self) -> u64 {
        locked(&self.progress).standing.clock_reads
    }

    /// `touch` says that the page may have changed in a way that it cannot hear itself.
    pub async fn rest(&self, context: &Context, depth: Depth, touch: bool) -> Result<()> {
        self.settle(context, Order { touch, ..Order::default() }, depth).await
    }

    pub async fn pass(&self, context: &Context, mut frames: u32) -> Result<()> {
        while frames > 0 {
            let stride = self.frames_to_next().unwrap_or(frames).min(frames);
            self.stride(context, stride).await?;
            frames -= stride;
        }
        Ok(())
    }

    /// Goes on to the next frame in which anything can change, for a step that waits for something.
    pub async fn pause(&self, context: &Context, each_frame: bool, limit: Duration) -> Result<()> {
        let next = if each_frame { Some(1) } else { self.frames_to_next() };
        let Progress { idle, pauses, .. } = *locked(&self.progress);
        locked(&self.progress).pauses += 1;
        let patience = self.hold.patience;
        let is_overdue =
            self.now().frame > frames_in(limit) || (patience == Patience::Hasty && pauses > MOST_HASTY_PAUSES);
        if patience != Patience::Full && (is_overdue || self.grace.is_over(patience, self.now().step, idle)) {
            return Err(GaveUp.into());
        }
        // Only something that is not held, such as a video, can still help.
        if next.is_none() || is_overdue {
            sleep(FRAME).await;
            locked(&self.progress).idle += FRAME;
        }
        match next {
            Some(frames) => self.stride(context, frames).await,
            None => self.rest(context, Depth::All, false).await,
        }
    }

    /// Ends the load of the entry, or a step.
    pub async fn end_step(&self, context: &Context) -> Result<()> {
        self.pass(context, self.hold.frames_after_step).await?;
        if let Some(watcher) = &self.watcher {
            watcher.end_step(self.realms.tapes());
        }
        {
            let progress = &mut *locked(&self.progress);
            progress.now = Moment { step: progress.now.step + 1, frame: 0 };
            (progress.idle, progress.pauses) = (Duration::ZERO, 0);
        }
        self.announce(context);
        if self.hold.seed.is_some() {
            self.realms.call_each(&format!("enterStep({})", self.now().step)).await?;
        }
        Ok(())
    }

    /// Tells the documents and workers that start next how far the state has come.
    pub fn announce(&self, context: &Context) {
        let Progress { frames, now, .. } = *locked(&self.progress);
        context.announce(format!("{STILL}?.startAt({}, {})", (FRAME * frames).as_millis(), now.step));
    }

    /// Takes no scene during some work. The next one shows all that has changed by then.
    pub async fn unwatched<T>(&self, work: impl Future<Output = T>) -> T {
        locked(&self.progress).is_unwatched = true;
        let result = work.await;
        locked(&self.progress).is_unwatched = false;
        result
    }

    /// Whether code runs in nearly every frame, which makes each wait slow.
    pub fn is_animating(&self) -> bool {
        locked(&self.progress).standing.idle_frames.is_some_and(|idle| idle < SHORTEST_REST)
    }

    /// None if no frame has anything to run.
    fn frames_to_next(&self) -> Option<u32> {
        if self.is_paced() {
            return Some(1);
        }
        let Progress { now, standing, .. } = *locked(&self.progress);
        let due = [self.edge.traffic.next_due(), locked(&self.channels).next_due()].into_iter().flatten();
        let until = |due: Moment| if due.step == now.step { due.frame.saturating_sub(now.frame) } else { 1 };
        let deliveries = due.filter(|due| due.step <= now.step).map(until);
        let is_busy = standing.needs_frame || standing.is_talking || standing.has_mail;
        let leftover = (is_busy || !self.edge.traffic.data().is_empty()).then_some(1);
        deliveries.chain(standing.idle_frames.map(|idle| idle + 1)).chain(leftover).min().map(|frames| frames.max(1))
    }

    /// Whether the clock must not run ahead of a real server, which may send something at any time.
    fn is_paced(&self) -> bool {
        let is_awaited = self.edge.traffic.has_late() || locked(&self.channels).is_listening();
        self.hold.real_time || (is_awaited && !self.edge.supply.is_sealed())
    }

    async fn stride(&self, context: &Context, frames: u32) -> Result<()> {
        if self.is_paced() {
            sleep(FRAME * frames).await;
        }
        {
            let progress = &mut *locked(&self.progress);
            progress.now.frame = progress.now.frame.saturating_add(frames);
            progress.frames = progress.frames.saturating_add(frames);
        }
        self.settle(context, Order { frames, ..Order::default() }, Depth::All).await
    }

    async fn settle(&self, context: &Context, mut order: Order, depth: Depth) -> Result<()> {
        let traffic = &self.edge.traffic;
        let now = self.now();
        let mut deliveries = if order.frames > 0 { self.due(now) } else { VecDeque::new() };
        let mut must_look = order.frames == 0;
        let is_watched = !locked(&self.progress).is_unwatched;
        let mut has_changed = false;
        let mut receiver = None;
        let (mut rounds, mut talks, mut mails, mut draws) = (0, 0, 0, 0);
        let mut quiet = Duration::ZERO;
        loop {
            let standing = self.realms.rest(&std::mem::take(&mut order), receiver.take().as_ref()).await?;
            locked(&self.progress).standing = standing;
            must_look |= standing.has_run;
            has_changed |= standing.has_changed;
            let is_loading = self.is_loading(context, quiet);
            if let Some(id) = traffic.next_load() {
                traffic.release(&id, now, is_loading).await;
                quiet = Duration::ZERO;
                order.touch = true;
            } else if is_loading {
                quiet = if traffic.stirred(FRAME).await { Duration::ZERO } else { quiet + FRAME };
            } else if standing.is_talking && talks < MOST_ROUNDS {
                talks += 1;
            } else if standing.has_mail && mails < MOST_ROUNDS {
                mails += 1;
                order.mail = true;
            } else if let Some(delivery) = deliveries.pop_front() {
                must_look = true;
                match delivery {
                    Delivery::Answer(id) => traffic.release(&id, now, false).await,
                    Delivery::Arrival(realm, channel, arrival) => {
                        order.arrival = Some((channel, arrival));
                        receiver = Some(realm);
                    }
                }
            } else if depth >= Depth::Frames && standing.needs_frame && draws < MOST_DRAWS {
                draws += 1;
                order = Order { draw: true, hand_over: true, ..Order::default() };
            } else if depth == Depth::Tasks && has_changed && draws == 0 {
                // Else chance would decide what an observer, or a mouse at rest, gets to see of it.
                draws += 1;
                order.draw = true;
            } else if depth < Depth::All {
                return Ok(());
            } else {
                let asked = if rounds < MOST_ROUNDS { traffic.data() } else { Vec::new() };
                if asked.is_empty() && standing.is_working {
                    order.remote = true;
                    continue;
                }
                if let Some(watcher) = self.watcher.as_ref().filter(|_| must_look && is_watched) {
                    watcher.look(self.realms.take_subjects(), self.realms.tapes()).await?;
                }
                if asked.is_empty() {
                    return Ok(());
                }
                (rounds, draws) = (rounds + 1, 0);
                deliveries.extend(asked.into_iter().map(Delivery::Answer));
            }
        }
    }

    fn due(&self, now: Moment) -> VecDeque<Delivery> {
        let answers = self.edge.traffic.due(now).into_iter().map(Delivery::Answer);
        let arrivals = locked(&self.channels).take_due(now).into_iter();
        answers.chain(arrivals.map(|(realm, channel, arrival)| Delivery::Arrival(realm, channel, arrival))).collect()
    }

    fn is_loading(&self, context: &Context, quiet: Duration) -> bool {
        let is_loading = context.open_windows().iter().any(|window| window.is_loading());
        let progress = &mut *locked(&self.progress);
        let has_load = self.edge.traffic.next_load().is_some();
        progress.is_stalled = is_loading && !has_load && (progress.is_stalled || quiet > STALLED);
        is_loading && !progress.is_stalled
    }
}

/// How many frames cover this much time.
pub fn frames_in(time: Duration) -> u32 {
    u32::try_from(time.as_millis().div_ceil(FRAME.as_millis())).unwrap_or(u32::MAX)
}

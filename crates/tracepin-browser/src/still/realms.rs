//! The documents and workers that have clocks, and what each last said of itself.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use tracepin_format::inputs::Arrival;
use tracepin_process::locked;

use super::hold::STILL;
use crate::chrome::{CallError, Realm};
use crate::scene::{Stirred, Subject};

/// A worker that has not come to rest by then may never do so.
const BUSY: Duration = Duration::from_millis(250);

type Answer = Result<Report, CallError>;

/// What `rest` in `runtime-js/scene/still/realm.js` is asked to do first.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub frames: u32,
    pub touch: bool,
    pub draw: bool,
    pub hand_over: bool,
    pub remote: bool,
    pub mail: bool,
    pub arrival: Option<(usize, Arrival)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    has_run: bool,
    needs_frame: bool,
    is_working: bool,
    idle_frames: Option<u32>,
    clock_reads: u64,
    posts: u64,
    has_mail: bool,
    tapes: Vec<(String, usize)>,
    #[serde(flatten)]
    stirred: Stirred,
}

/// How all of them stand.
#[derive(Debug, Clone, Copy, Default)]
pub struct Standing {
    pub has_run: bool,
    pub has_changed: bool,
    pub needs_frame: bool,
    /// Work that may need a request has yet to end.
    pub is_working: bool,
    /// One of them may have given another something to do.
    pub is_talking: bool,
    /// Messages of several workers wait to be handed over in a fixed order.
    pub has_mail: bool,
    /// How many of the next frames have nothing to run; none if none has.
    pub idle_frames: Option<u32>,
    pub clock_reads: u64,
}

#[derive(Default)]
pub struct Realms(Mutex<Known>);

#[derive(Default)]
struct Known {
    held: Vec<Held>,
    /// How many have started.
    started: u64,
    /// How many steps each tape has, by the id of its load.
    tapes: BTreeMap<String, usize>,
}

struct Held {
    subject: Subject,
    is_top: bool,
    posts: u64,
    has_ended: bool,
}

impl Realms {
    /// `label` starts the names of the parts of its scenes. A worker has none.
    pub fn add(&self, realm: Realm, label: Option<String>, is_top: bool) {
        let known = &mut *locked(&self.0);
        known.started += 1;
        known.held.retain(|held| !held.subject.realm.is(&realm));
        let subject = Subject { realm, number: known.started, label, stirred: Stirred::ALL };
        known.held.push(Held { subject, is_top, posts: 0, has_ended: false });
    }

    /// Chrome may never tell of a worker that ends together with one that it has made.
    pub fn on_ended(&self, realm: &Realm) {
        if let Some(held) = locked(&self.0).held.iter_mut().find(|held| held.subject.realm.is(realm)) {
            held.has_ended = true;
        }
    }

    fn has_ended(&self, subject: &Subject) -> bool {
        locked(&self.0).held.iter().any(|held| held.subject.number == subject.number && held.has_ended)
    }

    /// Has each one in turn do as it is told and come to rest. An arrival is for `receiver` alone.
    pub async fn rest(&self, order: &Order, receiver: Option<&Realm>) -> Result<Standing> {
        let (started, realms): (u64, Vec<_>) = {
            let known = locked(&self.0);
            (known.started, known.held.iter().map(|held| (held.subject.clone(), held.is_top)).collect())
        };
        let mut standing = Standing::default();
        let has_company = realms.len() > 1;
        for (subject, is_top) in &realms {
            let arrival =
                order.arrival.clone().filter(|_| receiver.is_some_and(|receiver| receiver.is(&subject.realm)));
            // A frame that is out of sight gets no real frames of its own.
            let mut asked = pin!(ask(subject, Order { draw: order.draw && *is_top, arrival, ..order.clone() }));
            let answer = loop {
                match timeout(BUSY, &mut asked).await {
                    Ok(answer) => break answer,
                    Err(_) if subject.label.is_some() => continue,
                    Err(_) if self.has_ended(subject) => break Err(CallError::Closed),
                    Err(_) => {}
                }
                // A worker may go on until a document has heard from it, and terminates it.
                for (document, _) in realms.iter().filter(|(other, _)| other.label.is_some()) {
                    self.take(document, ask(document, Order::default()).await, has_company, &mut standing)?;
                }
            };
            self.take(subject, answer, has_company, &mut standing)?;
        }
        standing.is_talking |= locked(&self.0).started != started;
        Ok(standing)
    }

    fn take(&self, subject: &Subject, answer: Answer, has_company: bool, standing: &mut Standing) -> Result<()> {
        match answer {
            Ok(report) => self.note(subject.number, report, has_company, standing),
            Err(error) if error.has_left() => {
                locked(&self.0).held.retain(|held| held.subject.number != subject.number);
                standing.has_run = true;
                standing.is_talking = true;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn note(&self, number: u64, report: Report, has_company: bool, standing: &mut Standing) {
        let known = &mut *locked(&self.0);
        known.tapes.extend(report.tapes);
        let Some(held) = known.held.iter_mut().find(|held| held.subject.number == number) else { return };
        held.subject.stirred.add(report.stirred);
        let has_posted = std::mem::replace(&mut held.posts, report.posts) != report.posts;
        standing.is_talking |= has_company && (has_posted || report.has_run);
        standing.has_run |= report.has_run || report.stirred.is_changed;
        standing.has_changed |= report.stirred.is_changed;
        standing.needs_frame |= report.needs_frame;
        standing.has_mail |= report.has_mail;
        standing.is_working |= report.is_working;
        standing.idle_frames = standing.idle_frames.into_iter().chain(report.idle_frames).min();
        standing.clock_reads += report.clock_reads;
    }

    /// Each one, with what has stirred in it since the last call.
    pub fn take_subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for held in &mut locked(&self.0).held {
            subjects.push(held.subject.clone());
            held.subject.stirred = Stirred::default();
        }
        subjects
    }

    pub fn tapes(&self) -> BTreeMap<String, usize> {
        locked(&self.0).tapes.clone()
    }

    /// Calls a method of what each one's `holdStill` offers.
    pub async fn call_each(&self, call: &str) -> Result<()> {
        let realms: Vec<_> = locked(&self.0).held.iter().map(|held| held.subject.realm.clone()).collect();
        for realm in realms {
            match realm.run::<()>(format!("{STILL}.{call}")).await {
                Err(error) if !error.has_left() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }
}

async fn ask(subject: &Subject, order: Order) -> Answer {
    subject.realm.run(format!("{STILL}.realm.rest({})", serde_json::json!(order))).await
}

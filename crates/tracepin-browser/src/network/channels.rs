//! The WebSockets and event streams of a visit. The page's side is `runtime-js/scene/still/channels.js`.

use std::collections::VecDeque;

use tracepin_format::inputs::{Arrival, Channel, Delivery, Moment, without_query};
use url::Url;

use super::stored;
use crate::chrome::Realm;

pub struct Channels {
    /// Those that the app has yet to open. None in a live run.
    recorded: Option<Vec<Channel>>,
    open: Vec<Open>,
    /// The addresses of those that the recording lacks, each with whether a like one stood in for it.
    pub unanswered: Vec<(String, bool)>,
}

struct Open {
    realm: Realm,
    /// The page's number for it.
    number: usize,
    sent: usize,
    is_closed: bool,
    coming: VecDeque<Delivery>,
    used: Channel,
}

impl Channels {
    pub fn new(recorded: Option<Vec<Channel>>) -> Self {
        Self { recorded, open: Vec::new(), unanswered: Vec::new() }
    }

    /// Returns its address as it is stored.
    pub fn on_opened(&mut self, realm: Realm, number: usize, url: &Url, protocols: String, app: &Url) -> String {
        let used = Channel { url: stored::address(url, app), protocols, deliveries: Vec::new() };
        let coming = self.recorded_for(&used).into();
        let url = used.url.clone();
        self.open.push(Open { realm, number, sent: 0, is_closed: false, coming, used });
        url
    }

    /// Returns the address of the channel.
    pub fn on_sent(&mut self, realm: &Realm, number: usize) -> Option<String> {
        let open = self.find(realm, number)?;
        open.sent += 1;
        Some(open.used.url.clone())
    }

    /// Returns the address of the channel. A socket has yet to hear that it is closed, and a stream hears no more.
    pub fn on_closed(&mut self, realm: &Realm, number: usize, awaits_reply: bool) -> Option<String> {
        let open = self.find(realm, number)?;
        open.is_closed |= !awaits_reply;
        Some(open.used.url.clone())
    }

    /// Takes an event of a real channel.
    pub fn on_arrived(&mut self, realm: &Realm, number: usize, arrival: Arrival) {
        if let Some(open) = self.find(realm, number) {
            open.is_closed |= arrival.name == "close";
            open.coming.push_back(Delivery { at: Moment::default(), sent: 0, arrival });
        }
    }

    /// Whether a real server may send something at any time.
    pub fn is_listening(&self) -> bool {
        self.recorded.is_none() && self.open.iter().any(|open| !open.is_closed)
    }

    pub fn next_due(&self) -> Option<Moment> {
        let next = |open: &Open| open.coming.front().filter(|next| next.sent <= open.sent).map(|next| next.at);
        self.open.iter().filter_map(next).min()
    }

    /// The events whose moment has come, each with its realm and the number of its channel.
    pub fn take_due(&mut self, now: Moment) -> Vec<(Realm, usize, Arrival)> {
        let mut due = Vec::new();
        for open in &mut self.open {
            while let Some(next) = open.coming.pop_front_if(|next| next.at <= now && next.sent <= open.sent) {
                open.used.deliveries.push(Delivery { at: now, sent: open.sent, arrival: next.arrival.clone() });
                due.push((open.realm.clone(), open.number, next.arrival));
            }
        }
        due
    }

    pub fn used(&self) -> Vec<Channel> {
        self.open.iter().map(|open| open.used.clone()).collect()
    }

    fn recorded_for(&mut self, wanted: &Channel) -> Vec<Delivery> {
        let Some(recorded) = &mut self.recorded else { return Vec::new() };
        let path = |channel: &Channel| without_query(&channel.url).to_owned();
        let exact = recorded.iter().position(|it| it.url == wanted.url && it.protocols == wanted.protocols);
        let found = exact.or_else(|| recorded.iter().position(|it| path(it) == path(wanted)));
        if exact.is_none() {
            self.unanswered.push((format!("{} is opened", wanted.url), found.is_some()));
        }
        found.map(|index| recorded.remove(index).deliveries).unwrap_or_default()
    }

    fn find(&mut self, realm: &Realm, number: usize) -> Option<&mut Open> {
        self.open.iter_mut().rfind(|open| open.number == number && open.realm.is(realm))
    }
}

//! Puts a stand-in in the place of each secret in a state's inputs, before the state is recorded.
//!
//! A new place where inputs hold text is one more line in `each_text`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tracepin_format::config;
use tracepin_format::inputs::{Answer, Inputs, Reply, Request, Response, SecretKind};
use tracepin_format::seal::File;
use tracepin_format::states::{State, Step};
use url::Url;

use super::clues::Clues;
use super::echoes;
use super::fields::{Field, fields};
use super::finder::Finder;
use super::found::{Replaced, Suspect};
use super::replacer::Replacer;
use super::search::Patterns;
use super::stand_in::{self, StandIns};
use super::suspects::Secret;
use crate::network::{Bodies, Content};
use crate::session::Session;

pub struct Swap<'a> {
    pub(super) inputs: &'a mut Inputs,
    /// A data file that holds a secret moves from here to the answers.
    pub(super) files: &'a mut BTreeMap<String, File>,
    /// As the states file has them.
    pub(super) steps: Vec<&'a Step>,
    pub(super) bodies: &'a Bodies,
    pub(super) patterns: &'a Patterns,
    pub(super) settings: &'a config::Secrets,
    pub(super) entry: &'a Url,
    round: u32,
}

#[derive(Debug, Default)]
pub struct Swapped {
    pub places: Replaced,
    pub secrets: Vec<Secret>,
}

/// Changes a text, or returns none to leave it.
type Edit<'a> = &'a mut dyn FnMut(&[u8]) -> Option<Vec<u8>>;

impl<'a> Swap<'a> {
    pub fn new(
        session: &'a Session,
        chain: &[&'a State],
        inputs: &'a mut Inputs,
        files: &'a mut BTreeMap<String, File>,
    ) -> Self {
        let (bodies, patterns) = (&session.site.bodies, &*session.secrets.patterns);
        let steps = chain.iter().flat_map(|state| &state.steps).collect();
        let (settings, entry) = (&session.config.secrets, session.entry_of(chain));
        Self { inputs, files, steps, bodies, patterns, settings, entry, round: 0 }
    }

    /// For the inputs of a live run. See [`Self::find_all`].
    pub fn all(&mut self, clues: &Clues, known: Vec<Suspect>) -> Result<Swapped> {
        let secrets = self.find_all(clues, known)?;
        self.swap(secrets)
    }

    /// For inputs that have been through [`Self::all`], with today's files or with what the recorder has found.
    pub fn more(&mut self, suspects: Vec<Suspect>) -> Result<Swapped> {
        let secrets = self.find_more(suspects)?;
        self.swap(secrets)
    }

    /// For inputs that still have the requests of a live run. `later` has those of a run on their stand-ins.
    pub fn echoes(&mut self, later: &[Answer]) -> Result<Swapped> {
        let mut pairs: BTreeMap<_, _> = echoes::sent_otherwise(&self.inputs.answers, later).into_iter().collect();
        let stand_ins = &self.inputs.stand_ins;
        pairs.retain(|was, now| {
            !stand_ins.contains_key(now) && stand_ins.get(was).is_none_or(|kind| *kind == SecretKind::Token)
        });
        // Its name or another state may have given it away already. What the app computes then replaces what was drawn.
        let suspects = pairs.keys().map(|was| Suspect::new(SecretKind::Token, "", was));
        let (drawn, real): (Vec<_>, _) = suspects.partition(|it| stand_ins.keys().any(|text| text.contains(&it.value)));
        let mut secrets = self.secrets_among(real)?;
        secrets.extend(drawn.into_iter().map(|suspect| Secret::new(suspect, true)));
        secrets.iter_mut().for_each(|secret| secret.stand_in = pairs.remove(&secret.value));
        self.swap(secrets)
    }

    /// Each round gives other stand-ins.
    pub fn in_round(self, round: u32) -> Self {
        Self { round, ..self }
    }

    fn swap(&mut self, mut secrets: Vec<Secret>) -> Result<Swapped> {
        let mut places = Replaced::new();
        if secrets.is_empty() {
            return Ok(Swapped { places, secrets });
        }
        self.draw(&mut secrets)?;
        let replacer = Replacer::new(&secrets, &self.settings.fields)?;
        // A saved login is told with the variables: the user supplies both.
        let mut count = |kind| {
            let kind = if kind == SecretKind::Login { SecretKind::Env } else { kind };
            *places.entry(kind.to_string()).or_default() += 1;
        };
        self.each_text(true, &mut |text| replacer.replace(text, &mut count))?;
        Ok(Swapped { places, secrets })
    }

    /// Gives each secret its stand-in, and adds those to the inputs.
    fn draw(&mut self, secrets: &mut [Secret]) -> Result<()> {
        let stand_ins = StandIns::new(self.inputs.seed, self.inputs.stand_ins.len()).in_round(self.round);
        let mut stand_ins = stand_ins.sparing(self.open_claims(secrets)?);
        // One secret may be encoded in a longer one.
        secrets.sort_by_key(|secret| secret.value.len());
        for Secret { kind, value, stand_in, .. } in secrets {
            let is_taken = |text: &str| text == value || self.inputs.stand_ins.contains_key(text);
            let draw = || stand_ins.unlike_any(value, *kind == SecretKind::Password, is_taken);
            let drawn = stand_in.get_or_insert_with(draw).clone();
            self.inputs.stand_ins.insert(drawn, *kind);
        }
        Ok(())
    }

    /// The claims of JWTs that are public, or stored in plain anyway. An app may compare the two.
    fn open_claims(&mut self, secrets: &[Secret]) -> Result<BTreeSet<String>> {
        let payloads: Vec<_> = secrets.iter().filter_map(|secret| stand_in::claims(&secret.value)).collect();
        let claims: Vec<_> = payloads.iter().flat_map(|json| fields(json)).filter(stand_in::is_private_claim).collect();
        if claims.is_empty() {
            return Ok(BTreeSet::new());
        }
        let finder = Finder::new(claims.iter().map(|claim| (SecretKind::Field, &*claim.text)))?;
        let stored = self.found_in_inputs(&finder, true)?;
        let is_open = |(at, claim): &(usize, Field)| {
            stored.contains(at) || self.settings.public.iter().any(|name| name == claim.name())
        };
        Ok(claims.into_iter().enumerate().filter(is_open).map(|(_, claim)| claim.text.into_owned()).collect())
    }

    /// Edits each text that enters the app; `with_requests`, also those that it sent.
    pub(super) fn each_text(&mut self, with_requests: bool, edit: Edit) -> Result<()> {
        let Inputs { login, variables, steps, query, answers, channels, .. } = &mut *self.inputs;
        if let Some(edited) = query.as_deref().or(self.entry.query()).and_then(|text| edit(text.as_bytes())) {
            *query = Some(String::from_utf8_lossy(&edited).into_owned());
        }
        let items = login.origins.iter_mut().flat_map(|origin| &mut origin.local_storage).map(|item| &mut item.value);
        for text in login.cookies.iter_mut().map(|cookie| &mut cookie.value).chain(items).chain(variables.values_mut())
        {
            edit_text(text, edit);
        }
        for (number, written) in (1..).zip(self.steps.iter().copied()) {
            if let Some(edited) = edit_step(steps.get(&number).unwrap_or(written), edit)? {
                steps.insert(number, edited);
            }
        }
        for Answer { request, reply, .. } in answers.iter_mut() {
            if with_requests {
                let headers = request.headers.iter_mut().map(|(_, value)| value);
                headers.chain([&mut request.url, &mut request.body]).for_each(|text| edit_text(text, edit));
            }
            if let Reply::Response(response) = reply {
                edit_response(response, self.bodies, edit)?;
            }
        }
        for channel in channels {
            if with_requests {
                [&mut channel.url, &mut channel.protocols].into_iter().for_each(|text| edit_text(text, edit));
            }
            for arrival in channel.deliveries.iter_mut().map(|delivery| &mut delivery.arrival) {
                arrival.text.iter_mut().chain(&mut arrival.last_event_id).for_each(|text| edit_text(text, edit));
                if let Some(edited) =
                    arrival.bytes.as_ref().and_then(|bytes| edit(&BASE64_STANDARD.decode(bytes).ok()?))
                {
                    arrival.bytes = Some(BASE64_STANDARD.encode(edited));
                }
            }
        }
        for (path, mut file) in std::mem::take(self.files) {
            let is_data = Content::of(&file.response) == Content::Data && file.source.is_some();
            if !is_data {
                file.response.headers.iter_mut().for_each(|(_, value)| edit_text(value, edit));
            } else if edit_response(&mut file.response, self.bodies, edit)? {
                answers.push(as_answer(&path, file));
                continue;
            }
            let mut path = path;
            if with_requests && file.source.is_none() {
                edit_text(&mut path, edit);
            }
            self.files.insert(path, file);
        }
        Ok(())
    }
}

fn edit_text(text: &mut String, edit: Edit) {
    if let Some(edited) = edit(text.as_bytes()) {
        *text = String::from_utf8_lossy(&edited).into_owned();
    }
}

/// Leaves selectors alone: a password may well be a word of one.
fn edit_step(step: &Step, edit: Edit) -> Result<Option<Step>> {
    let mut fields = serde_json::to_value(step)?;
    for name in ["text", "value", "goto", "eval"] {
        if let Some(Value::String(text)) = fields.get_mut(name).filter(|text| !text.to_string().contains("${env:")) {
            edit_text(text, edit);
        }
    }
    Ok(Some(serde_json::from_value(fields)?).filter(|edited| edited != step))
}

/// Whether its body changed.
fn edit_response(response: &mut Response, bodies: &Bodies, edit: Edit) -> Result<bool> {
    response.headers.iter_mut().for_each(|(_, value)| edit_text(value, edit));
    if !is_text(response) {
        return Ok(false);
    }
    let Some(edited) = edit(&bodies.get(&response.body)?) else { return Ok(false) };
    response.body = bodies.put(edited);
    Ok(true)
}

pub(super) fn is_text(response: &Response) -> bool {
    let is_drawing = response.header("content-type").is_some_and(|it| it.starts_with("image/svg"));
    is_drawing || Content::of(response) != Content::Asset
}

/// `key` is the file's among the original's.
fn as_answer(key: &str, file: File) -> Answer {
    let (method, path) = key.split_once(" /").filter(|(method, _)| !method.contains('/')).unwrap_or(("GET", key));
    let mut url = url::Url::parse("http://app/").expect("a valid address");
    url.set_path(path);
    let request = Request { method: method.into(), url: url.path().into(), headers: Vec::new(), body: String::new() };
    Answer { source: file.source, ..Answer::new(request, Reply::Response(file.response)) }
}

//! Puts a stand-in in the place of each secret in a state's inputs, before the state is recorded.
//!
//! A new source of secrets adds its values in `suspects`. A new place where inputs hold text is one more line in
//! `each_text`.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tracepin_format::inputs::{Answer, Headers, Inputs, Reply, Request, Response, SecretKind};
use tracepin_format::seal::File;
use tracepin_format::states::Step;

use super::found::{Replaced, Suspect};
use super::known::reveal;
use super::search::{self, Patterns};
use super::spell::spellings;
use super::stand_in::StandIns;
use crate::network::{Bodies, Content};

/// A shorter value is not looked for: it would be found in everything.
const SHORTEST: usize = 4;

pub struct Swap<'a> {
    pub inputs: &'a mut Inputs,
    /// A data file that holds a secret moves from here to the answers.
    pub files: &'a mut BTreeMap<String, File>,
    /// As the states file has them.
    pub steps: &'a [Step],
    pub bodies: &'a Bodies,
    pub patterns: &'a Patterns,
    /// The app's.
    pub origin: String,
}

#[derive(Debug, Default)]
pub struct Swapped {
    pub places: Replaced,
    /// The secrets, for hiding them in what was seen of the run that had them.
    pub values: Vec<String>,
}

/// Changes a text, or returns none to leave it.
type Edit<'a> = &'a mut dyn FnMut(&[u8]) -> Option<Vec<u8>>;

impl Swap<'_> {
    /// For the inputs of a live run. `passwords` are the numbers of the steps that filled a password field.
    pub fn all(&mut self, passwords: &[usize]) -> Result<Swapped> {
        let mut suspects = self.supplied(passwords)?;
        for answer in &self.inputs.answers {
            suspects.extend(self.in_request(&answer.request));
            if let Some(response) = answer.response() {
                suspects.extend(self.in_response(response)?);
            }
        }
        for channel in &self.inputs.channels {
            let messages = channel.deliveries.iter().filter_map(|delivery| delivery.arrival.text.as_ref());
            suspects.extend(messages.chain([&channel.url]).flat_map(|text| self.in_text(text)));
        }
        suspects.extend(self.in_files()?);
        self.swap(suspects)
    }

    /// For inputs that have been through [`Self::all`], with today's files or with what the recorder has found.
    pub fn more(&mut self, mut suspects: Vec<Suspect>) -> Result<Swapped> {
        suspects.extend(self.in_files()?);
        let known: Vec<_> = self.inputs.stand_ins.keys().flat_map(|stand_in| spellings(stand_in)).collect();
        let (joined, matcher) = (known.join("\n"), AhoCorasick::new(known.iter().filter(|it| it.len() >= SHORTEST))?);
        suspects.retain(|Suspect { value, .. }| !matcher.is_match(value) && !joined.contains(value));
        self.swap(suspects)
    }

    /// What the user supplied: typed passwords, variables and the saved login.
    fn supplied(&self, passwords: &[usize]) -> Result<Vec<Suspect>> {
        let mut suspects = Vec::new();
        let is_typed = |value: &String, suspects: &[Suspect]| suspects.iter().any(|typed| typed.value == *value);
        for step in passwords.iter().filter_map(|number| self.steps.get(number - 1)) {
            if let Step::Fill { text, .. } = reveal(step, &self.inputs.variables)? {
                suspects.push(Suspect { kind: SecretKind::Password, value: text });
            }
        }
        for value in self.inputs.variables.values() {
            // The app's own address, or a part of it, is no secret, and no other would do.
            let is_address = self.origin.contains(value) || value.trim_end_matches('/') == self.origin;
            if !is_address && !is_typed(value, &suspects) {
                suspects.push(Suspect { kind: SecretKind::Env, value: value.clone() });
            }
        }
        suspects.extend(self.inputs.login.values().flat_map(search::parts).map(of_kind(SecretKind::Login)));
        for step in self.steps {
            suspects.extend(
                self.patterns.matches(&serde_json::to_string(step)?).into_iter().map(of_kind(SecretKind::Pattern)),
            );
        }
        Ok(suspects)
    }

    fn in_text(&self, text: &str) -> Vec<Suspect> {
        let matches = self.patterns.matches(text).into_iter().map(of_kind(SecretKind::Pattern));
        let tokens = search::fields(text).into_iter().chain(search::tokens(text).map(String::from));
        matches.chain(tokens.map(of_kind(SecretKind::Token))).collect()
    }

    fn in_headers(&self, headers: &Headers) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        for (name, value) in headers {
            if name == "set-cookie" {
                let cookie = value.split(';').next().and_then(|pair| pair.split_once('=')).unwrap_or_default().1;
                suspects.extend(search::parts(cookie).into_iter().map(of_kind(SecretKind::Cookie)));
            } else if search::is_telling(name) && !name.starts_with("access-control-") {
                // After its scheme, if it has one.
                let token = value.rsplit(' ').next().unwrap_or_default();
                suspects.extend(search::parts(token).into_iter().map(of_kind(SecretKind::Token)));
            } else {
                suspects.extend(self.in_text(value));
            }
        }
        suspects
    }

    fn in_request(&self, request: &Request) -> Vec<Suspect> {
        [self.in_headers(&request.headers), self.in_text(&request.url), self.in_text(&request.body)].concat()
    }

    fn in_response(&self, response: &Response) -> Result<Vec<Suspect>> {
        let mut suspects = self.in_headers(&response.headers);
        if Content::of(response) != Content::Asset {
            let body = self.bodies.get(&response.body)?;
            let text = String::from_utf8_lossy(&body);
            // A library is full of words such as `token`. One of its values that is used as a secret is found then.
            let is_library =
                response.header("content-type").is_some_and(|it| it.contains("script") || it.contains("css"));
            let found = self.in_text(&text).into_iter();
            suspects.extend(found.filter(|suspect| !is_library || suspect.kind == SecretKind::Pattern));
        }
        Ok(suspects)
    }

    fn in_files(&self) -> Result<Vec<Suspect>> {
        let mut suspects = Vec::new();
        for File { response, .. } in self.files.values() {
            let is_data = Content::of(response) == Content::Data;
            suspects.extend(if is_data { self.in_response(response)? } else { self.in_headers(&response.headers) });
        }
        Ok(suspects)
    }

    fn swap(&mut self, suspects: Vec<Suspect>) -> Result<Swapped> {
        let secrets = self.secrets_among(suspects)?;
        if secrets.is_empty() {
            return Ok(Swapped::default());
        }
        let mut stand_ins = StandIns::new(self.inputs.seed, self.inputs.stand_ins.len());
        let mut pairs = Vec::<(String, String, SecretKind)>::new();
        let mut whole = BTreeMap::new();
        for Suspect { kind, value } in &secrets {
            let mut stand_in = stand_ins.like(value, *kind == SecretKind::Password);
            // A short one has few to choose from.
            for _ in 0..100 {
                if stand_in == *value || self.inputs.stand_ins.contains_key(&stand_in) {
                    stand_in = stand_ins.like(value, *kind == SecretKind::Password);
                }
            }
            if value.len() >= SHORTEST {
                pairs
                    .extend(spellings(value).into_iter().zip(spellings(&stand_in)).map(|(from, to)| (from, to, *kind)));
            }
            self.inputs.stand_ins.insert(stand_in.clone(), *kind);
            whole.insert(value.as_bytes(), (stand_in, *kind));
        }
        let matcher =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(pairs.iter().map(|it| &it.0))?;
        let mut places = Replaced::new();
        // A saved login is told with the variables: the user supplies both.
        let mut count = |kind| {
            let kind = if kind == SecretKind::Login { SecretKind::Env } else { kind };
            *places.entry(kind.to_string()).or_default() += 1;
        };
        self.each_text(true, &mut |text| {
            if let Some((stand_in, kind)) = whole.get(text) {
                count(*kind);
                return Some(stand_in.clone().into_bytes());
            }
            matcher.find(text)?;
            let mut safe = Vec::with_capacity(text.len());
            matcher.replace_all_with_bytes(text, &mut safe, |found, _, safe| {
                let (_, stand_in, kind) = &pairs[found.pattern().as_usize()];
                count(*kind);
                safe.extend(stand_in.as_bytes());
                true
            });
            Some(safe)
        })?;
        Ok(Swapped { places, values: secrets.into_iter().map(|secret| secret.value).collect() })
    }

    /// A value that no input holds is one that the app made, and what its own code spells out is no secret.
    fn secrets_among(&mut self, mut suspects: Vec<Suspect>) -> Result<Vec<Suspect>> {
        let mut seen = BTreeSet::new();
        suspects.retain(|suspect| !suspect.value.is_empty() && seen.insert(suspect.value.clone()));
        if suspects.is_empty() {
            return Ok(suspects);
        }
        let public = self.spelled_in_code(&suspects)?;
        let all = suspects
            .iter()
            .enumerate()
            .flat_map(|(at, it)| spellings(&it.value).into_iter().map(move |text| (text, at)));
        let (texts, owners): (Vec<_>, Vec<_>) = all.unzip();
        let matcher = AhoCorasick::new(&texts)?;
        let mut held = BTreeSet::new();
        self.each_text(false, &mut |text| {
            held.extend(matcher.find_overlapping_iter(text).map(|found| owners[found.pattern().as_usize()]));
            None
        })?;
        let secrets = suspects.into_iter().enumerate().filter(|(at, _)| held.contains(at) && !public.contains(at));
        Ok(secrets.map(|(_, suspect)| suspect).collect())
    }

    fn spelled_in_code(&self, suspects: &[Suspect]) -> Result<BTreeSet<usize>> {
        let matcher = AhoCorasick::new(suspects.iter().map(|suspect| &suspect.value))?;
        let mut public = BTreeSet::new();
        for File { response, .. } in self.files.values().filter(|file| Content::of(&file.response) == Content::Code) {
            let code = self.bodies.get(&response.body)?;
            for found in matcher.find_overlapping_iter(&*code) {
                let Suspect { kind, value } = &suspects[found.pattern().as_usize()];
                let is_edge =
                    |at: Option<usize>| at.and_then(|at| code.get(at)).is_some_and(|it| b"'\"`<>".contains(it));
                let is_whole = is_edge(found.start().checked_sub(1)) && is_edge(Some(found.end()));
                let is_public = match kind {
                    SecretKind::Token | SecretKind::Cookie => true,
                    // That the environment has one of the app's words for a password is a secret in itself.
                    SecretKind::Password => is_whole && !self.inputs.variables.values().any(|other| other == value),
                    SecretKind::Env | SecretKind::Login => is_whole,
                    SecretKind::Field | SecretKind::Pattern => false,
                };
                if is_public {
                    public.insert(found.pattern().as_usize());
                }
            }
        }
        Ok(public)
    }

    /// Edits each text that enters the app; `with_requests`, also those that it sent.
    fn each_text(&mut self, with_requests: bool, edit: Edit) -> Result<()> {
        let Inputs { login, variables, steps, answers, channels, .. } = &mut *self.inputs;
        let items = login.origins.iter_mut().flat_map(|origin| &mut origin.local_storage).map(|item| &mut item.value);
        for text in login.cookies.iter_mut().map(|cookie| &mut cookie.value).chain(items).chain(variables.values_mut())
        {
            edit_text(text, edit);
        }
        for (number, written) in (1..).zip(self.steps) {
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

fn of_kind<T: Into<String>>(kind: SecretKind) -> impl Fn(T) -> Suspect {
    move |value| Suspect { kind, value: value.into() }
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
    if Content::of(response) == Content::Asset {
        return Ok(false);
    }
    let Some(edited) = edit(&bodies.get(&response.body)?) else { return Ok(false) };
    response.body = bodies.put(edited);
    Ok(true)
}

/// `key` is the file's among the original's.
fn as_answer(key: &str, file: File) -> Answer {
    let (method, path) = key.split_once(" /").filter(|(method, _)| !method.contains('/')).unwrap_or(("GET", key));
    let mut url = url::Url::parse("http://app/").expect("a valid address");
    url.set_path(path);
    let request = Request { method: method.into(), url: url.path().into(), headers: Vec::new(), body: String::new() };
    Answer { request, reply: Reply::Response(file.response), late: None, source: file.source }
}

//! Which values of a state's inputs are secrets.
//!
//! A new source of secrets adds its values here. One that no input holds is dropped: the app made it.

use std::collections::{BTreeSet, HashMap};

use aho_corasick::AhoCorasick;
use anyhow::Result;
use tracepin_format::guard;
use tracepin_format::inputs::{Answer, Headers, Request, Response, SecretKind};
use tracepin_format::seal::File;
use tracepin_format::states::Step;

use super::fields::{Field, fields};
use super::found::Suspect;
use super::known::reveal;
use super::search::{self, DISTINCTIVE, UNLIKELY};
use super::spell::spellings_of;
use super::swap::Swap;
use crate::network::Content;

/// A shorter value is not looked for: it would be found in everything.
const SHORTEST: usize = 4;

#[derive(Debug, Clone)]
pub struct Secret {
    pub kind: SecretKind,
    pub value: String,
    /// Whether it is replaced wherever it stands. One that could be any word is replaced only where it came in.
    pub is_searched: bool,
}

/// What a live run showed of its secrets, beside its inputs.
#[derive(Debug, Clone, Default)]
pub struct Clues {
    /// The numbers of the steps that filled a password field.
    pub passwords: Vec<usize>,
    pub sent: Vec<Request>,
}

impl Secret {
    /// Whether it is the secret in whatever file it stands.
    pub fn is_unmistakable(&self) -> bool {
        self.is_searched && self.value.len() >= UNLIKELY
    }
}

impl Swap<'_> {
    /// The secrets in the inputs of a live run. `known` is what other states have shown to be secret.
    pub fn find_all(&mut self, clues: &Clues, known: Vec<Suspect>) -> Result<Vec<Secret>> {
        let mut suspects = self.supplied(&clues.passwords)?;
        suspects.extend(clues.sent.iter().flat_map(|request| self.in_request(request)));
        suspects.extend(self.in_inputs()?);
        suspects.extend(self.in_files()?);
        suspects.extend(known);
        self.secrets_among(suspects)
    }

    /// For inputs that have been swapped: those among these suspects, in today's files, and that today's settings name.
    pub(super) fn find_more(&mut self, mut suspects: Vec<Suspect>) -> Result<Vec<Secret>> {
        suspects.extend(self.in_files()?);
        if !self.patterns.is_empty() || !self.fields.is_empty() {
            let is_named = |suspect: &Suspect| matches!(suspect.kind, SecretKind::Field | SecretKind::Pattern);
            suspects.extend(self.in_inputs()?.into_iter().filter(is_named));
        }
        let stand_ins = &self.inputs.stand_ins;
        suspects.retain(|suspect| !stand_ins.contains_key(&suspect.value));
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        // What the app makes of a stand-in holds it, or is a part of it.
        let known: BTreeSet<_> = stand_ins.iter().flat_map(|(text, kind)| spellings_of(*kind, text)).collect();
        let wholes = AhoCorasick::new(known.iter().filter(|text| text.len() >= UNLIKELY))?;
        let values = AhoCorasick::new(suspects.iter().map(|suspect| &suspect.value))?;
        let hits = known.iter().flat_map(|text| values.find_overlapping_iter(text));
        let parts: BTreeSet<_> = hits.map(|hit| hit.pattern().as_usize()).collect();
        let is_new = |(at, Suspect { kind, value }): &(usize, Suspect)| {
            *kind == SecretKind::Field || !(parts.contains(at) || wholes.is_match(value))
        };
        self.secrets_among(suspects.into_iter().enumerate().filter(is_new).map(|(_, suspect)| suspect).collect())
    }

    /// What the user supplied: typed passwords, variables, the saved login, and the address of the entry.
    fn supplied(&self, passwords: &[usize]) -> Result<Vec<Suspect>> {
        let mut suspects = Vec::new();
        for step in passwords.iter().filter_map(|number| self.steps.get(number - 1)) {
            if let Step::Fill { text, .. } = reveal(step, &self.inputs.variables)? {
                suspects.push(Suspect { kind: SecretKind::Password, value: text });
            }
        }
        // The app's own address, or a part of it, is no secret, and no other would do.
        let origin = self.entry.origin().ascii_serialization();
        let variables = self.inputs.variables.values().filter(|value| !origin.contains(value.trim_end_matches('/')));
        suspects.extend(variables.map(of_kind(SecretKind::Env)));
        suspects.extend(self.inputs.login.values().flat_map(search::parts).map(of_kind(SecretKind::Login)));
        suspects.extend(self.in_text(self.entry.query().unwrap_or_default()));
        for &step in &self.steps {
            if let Step::Goto { goto } = step {
                suspects.extend(self.in_text(goto));
            }
            let text = serde_json::to_string(step)?;
            suspects.extend(self.patterns.matches(&text).into_iter().map(of_kind(SecretKind::Pattern)));
        }
        Ok(suspects)
    }

    fn in_inputs(&self) -> Result<Vec<Suspect>> {
        let mut suspects: Vec<_> = self.inputs.login.values().flat_map(|value| self.in_text(value)).collect();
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
        Ok(suspects)
    }

    fn in_text(&self, text: &str) -> Vec<Suspect> {
        let matches = self.patterns.matches(text).into_iter().map(of_kind(SecretKind::Pattern));
        let of_field = |field: Field| {
            let named = field.is_among(self.fields).then_some(SecretKind::Field);
            let kind = named.or_else(|| search::is_secret(&field).then_some(SecretKind::Token))?;
            Some(Suspect { kind, value: field.text.into_owned() })
        };
        let tokens = search::tokens(text).map(of_kind(SecretKind::Token));
        matches.chain(fields(text).into_iter().filter_map(of_field)).chain(tokens).collect()
    }

    fn in_headers(&self, headers: &Headers) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        for (name, value) in headers {
            if name == "set-cookie" {
                let cookie = value.split(';').next().and_then(|pair| pair.split_once('=')).unwrap_or_default().1;
                suspects.extend(search::parts(cookie).into_iter().map(of_kind(SecretKind::Cookie)));
            } else if search::is_telling(name) && !name.starts_with("access-control-") {
                suspects.extend(search::credentials(value).into_iter().map(of_kind(SecretKind::Token)));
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
            let is_library = is_library(response);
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

    /// Those that an input holds, and that the app's own code does not spell out. No file may hold them from now on.
    pub fn secrets_among(&mut self, mut suspects: Vec<Suspect>) -> Result<Vec<Secret>> {
        let mut seen = BTreeSet::new();
        suspects.retain(|suspect| !suspect.value.is_empty() && seen.insert(suspect.value.clone()));
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let (public, held) = (self.spelled_in_code(&suspects)?, self.held(&suspects)?);
        let mut secrets = Vec::new();
        for (at, Suspect { kind, value }) in suspects.into_iter().enumerate() {
            if !held.contains(&at) || public.contains(&at) {
                continue;
            }
            let is_searched = match kind {
                SecretKind::Field | SecretKind::Token => value.len() >= UNLIKELY,
                SecretKind::Password => value.len() >= SHORTEST && !self.is_commonplace(&value)?,
                _ => value.len() >= SHORTEST,
            };
            let secret = Secret { kind, value, is_searched };
            if secret.is_unmistakable() {
                guard::forbid(&secret.value, kind, spellings_of(kind, &secret.value));
            }
            secrets.push(secret);
        }
        Ok(secrets)
    }

    fn held(&mut self, suspects: &[Suspect]) -> Result<BTreeSet<usize>> {
        let spelled = |(at, Suspect { kind, value }): (usize, &Suspect)| {
            BTreeSet::from_iter(spellings_of(*kind, value)).into_iter().map(move |text| (text, at))
        };
        let (texts, owners): (Vec<_>, Vec<_>) = suspects.iter().enumerate().flat_map(spelled).unzip();
        let matcher = AhoCorasick::new(&texts)?;
        let places: HashMap<_, _> = suspects.iter().map(|suspect| suspect.value.as_str()).zip(0usize..).collect();
        let mut held = BTreeSet::new();
        self.each_text(false, &mut |text| {
            held.extend(matcher.find_overlapping_iter(text).map(|found| owners[found.pattern().as_usize()]));
            // JSON may escape any character.
            let fields = fields(str::from_utf8(text).ok()?);
            held.extend(fields.iter().filter_map(|field| places.get(&*field.text)));
            None
        })?;
        Ok(held)
    }

    /// Whether a test account's password, such as `password` or `123456`, is in the app's code before it is typed.
    fn is_commonplace(&self, password: &str) -> Result<bool> {
        if password.len() >= DISTINCTIVE {
            return Ok(false);
        }
        let answers = self.inputs.answers.iter().filter_map(Answer::response).enumerate();
        let fixed = answers.filter(|(at, response)| *at == 0 || is_library(response)).map(|(_, response)| response);
        let responses = self.files.values().map(|file| &file.response).chain(fixed);
        for response in responses.filter(|response| Content::of(response) == Content::Code) {
            if String::from_utf8_lossy(&self.bodies.get(&response.body)?).contains(password) {
                return Ok(true);
            }
        }
        Ok(false)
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
}

fn is_library(response: &Response) -> bool {
    response.header("content-type").is_some_and(|it| it.contains("script") || it.contains("css"))
}

fn of_kind<T: Into<String>>(kind: SecretKind) -> impl Fn(T) -> Suspect {
    move |value| Suspect { kind, value: value.into() }
}

//! Where a state's secrets may come from. A new source adds its values here, as suspects.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use percent_encoding::percent_decode_str;
use tracepin_format::inputs::{Headers, Request, Response, SecretKind};
use tracepin_format::seal::File;
use tracepin_format::states::Step;

use super::clues::{Clues, Kept};
use super::fields::{Field, fields};
use super::found::Suspect;
use super::known::reveal;
use super::swap::Swap;
use super::unescaped::Unescaped;
use super::{chosen, lines, looks, search, stand_in};
use crate::network::Content;

/// A script that a server makes for one user is shorter than this.
const SMALLEST_LIBRARY: usize = 32_000;

impl Swap<'_> {
    /// What the user supplied: typed passwords, variables, the saved login, and the address of the entry.
    pub(super) fn supplied(&self, passwords: &[usize]) -> Result<Vec<Suspect>> {
        let mut suspects = Vec::new();
        for step in passwords.iter().filter_map(|number| self.steps.get(number - 1)) {
            if let Step::Fill { fill, text } = reveal(step, &self.inputs.variables)? {
                suspects.push(Suspect::new(SecretKind::Password, &fill, text));
            }
        }
        // The app's own address, or a part of it, is no secret, and no other would do.
        let origin = self.entry.origin().ascii_serialization();
        let variables = self.inputs.variables.iter().filter(|(_, value)| !origin.contains(value.trim_end_matches('/')));
        suspects.extend(variables.map(|(name, value)| Suspect::new(SecretKind::Env, name, value)));
        let login = &self.inputs.login;
        let items = login.origins.iter().flat_map(|origin| &origin.local_storage).map(|it| (&it.name, &it.value));
        let saved = login.cookies.iter().map(|cookie| (&cookie.name, &cookie.value)).chain(items);
        suspects.extend(saved.flat_map(|(name, value)| in_cookie(SecretKind::Login, name, value)));
        suspects.extend(self.in_text(&format!("?{}", self.entry.query().unwrap_or_default())));
        for &step in &self.steps {
            if let Step::Goto { goto } = step {
                suspects.extend(self.in_text(goto));
            }
            suspects.extend(self.by_patterns(&serde_json::to_string(step)?));
        }
        Ok(suspects)
    }

    pub(super) fn in_inputs(&self) -> Result<Vec<Suspect>> {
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

    pub(super) fn in_files(&self) -> Result<Vec<Suspect>> {
        let mut suspects = Vec::new();
        for File { response, .. } in self.files.values() {
            let is_data = Content::of(response) == Content::Data;
            suspects.extend(if is_data { self.in_response(response)? } else { self.in_headers(&response.headers) });
        }
        Ok(suspects)
    }

    /// A value may come under any name, and give itself away by what the app does with it.
    pub(super) fn in_clues(&self, clues: &Clues) -> Vec<Suspect> {
        let mut suspects: Vec<_> = clues.sent.iter().flat_map(|request| self.in_request(request)).collect();
        suspects.extend(clues.messages.iter().flat_map(|text| self.in_text(text)));
        for kept @ Kept { key, value, .. } in &clues.kept {
            let kind = if kept.is_cookie() { SecretKind::Cookie } else { SecretKind::Token };
            let is_secret = |part: &String| looks::is_secret(key, part) || kept.is_cookie() && looks::is_random(part);
            let parts = if kept.is_cookie() || looks::is_hinting(key) { search::parts(value) } else { Vec::new() };
            suspects.extend(parts.into_iter().filter(is_secret).map(|part| Suspect::new(kind, key, part)));
            suspects.extend(self.in_text(value));
        }
        suspects
    }

    fn by_patterns(&self, text: &str) -> Vec<Suspect> {
        self.patterns.matches(text).into_iter().map(|value| Suspect::new(SecretKind::Pattern, "", value)).collect()
    }

    fn in_text(&self, text: &str) -> Vec<Suspect> {
        let plain = Unescaped::new(text.as_bytes()).plain;
        let plain = String::from_utf8_lossy(&plain);
        // A field is judged with its path, which may show it to be a label. A bare token is one in any place.
        let fields = fields(text);
        let lines = if fields.is_empty() { lines::fields(text) } else { Vec::new() };
        let judged: HashSet<_> = fields.iter().map(|field| (field.name(), &*field.text)).collect();
        let tokens = search::named_tokens(&plain).filter(|pair| pair.0.is_empty() || !judged.contains(pair));
        // A short token is replaced only where it is a field of JSON.
        let kind_of =
            |token: &str| if token.len() < looks::UNLIKELY { SecretKind::Password } else { SecretKind::Token };
        let accounts = chosen::accounts_among(&lines);
        let in_lines = lines.iter().filter(|line| is_secret(line, &accounts)).map(|line| (line.name(), &*line.text));
        let tokens = tokens.chain(in_lines).map(|(name, token)| Suspect::new(kind_of(token), name, token));
        [self.by_patterns(text), self.in_fields(&fields), tokens.collect()].concat()
    }

    fn in_fields(&self, all: &[Field]) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        let accounts = chosen::accounts_among(all);
        for field in all {
            let named = field.is_among(&self.settings.fields).then_some(SecretKind::Field);
            match named.or_else(|| is_secret(field, &accounts).then_some(SecretKind::Token)) {
                Some(kind) => suspects.push(Suspect::new(kind, field.name(), &*field.text)),
                // Some servers answer with JSON in a text of JSON.
                None => suspects.extend(self.in_fields(&fields(&field.text))),
            }
        }
        suspects
    }

    fn in_headers(&self, headers: &Headers) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        for (name, value) in headers {
            let token = |value| Suspect::new(SecretKind::Token, name, value);
            if name == "set-cookie" {
                let (name, cookie) = value.split(';').next().and_then(|pair| pair.split_once('=')).unwrap_or_default();
                suspects.extend(in_cookie(SecretKind::Cookie, name, cookie));
            } else if name.starts_with("access-control-") {
                continue;
            } else if looks::is_telling(name) || looks::is_secret(name, value) {
                suspects.extend(search::credentials(value).into_iter().map(token));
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
            let is_library = is_script_or_style(response) && text.len() >= SMALLEST_LIBRARY;
            let found = if is_library { self.by_patterns(&text) } else { self.in_text(&text) };
            let is_likely = |it: &Suspect| it.kind == SecretKind::Pattern || looks::is_random(&it.value);
            suspects.extend(found.into_iter().filter(|suspect| !is_script_or_style(response) || is_likely(suspect)));
        }
        Ok(suspects)
    }
}

fn is_secret(field: &Field, accounts: &BTreeSet<&str>) -> bool {
    looks::is_secret_field(field) || chosen::is_chosen_field(field, accounts)
}

/// Also for an item of a saved login. Words under a harmless name are a setting, such as a role or a time zone.
pub(super) fn in_cookie(kind: SecretKind, name: &str, value: &str) -> Vec<Suspect> {
    let text = percent_decode_str(value).decode_utf8_lossy();
    let has_nothing_private = |json: String| !fields(&json).iter().any(stand_in::is_private);
    let is_setting = looks::is_phrase(&text) || stand_in::decoded(&text).is_some_and(has_nothing_private);
    let is_plain_pair =
        |pair: &str| pair.split_once('=').is_some_and(|(key, it)| looks::is_harmless(key) && is_plain(it));
    let has_plain_pairs = text.contains('&') && text.split('&').all(is_plain_pair);
    if (is_setting || has_plain_pairs) && looks::is_harmless(name) {
        return Vec::new();
    }
    search::parts(value).into_iter().map(|part| Suspect::new(kind, name, part)).collect()
}

fn is_plain(value: &str) -> bool {
    value.len() < looks::UNLIKELY || looks::is_words(value)
}

pub(super) fn is_script_or_style(response: &Response) -> bool {
    response.header("content-type").is_some_and(|it| it.contains("script") || it.contains("css"))
}

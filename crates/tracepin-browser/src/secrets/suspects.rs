//! Which suspects are secrets. One that no input holds is dropped: the app made it.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use tracepin_format::guard;
use tracepin_format::inputs::{Answer, SecretKind};
use tracepin_format::seal::File;

use super::chosen;
use super::clues::Clues;
use super::finder::Finder;
use super::found::Suspect;
use super::looks::{self, DISTINCTIVE, UNLIKELY};
use super::sources::{in_cookie, is_script_or_style};
use super::spell::spellings_of;
use super::swap::{Swap, is_text};
use crate::network::Content;

/// A shorter value is not looked for: it would be found in everything.
const SHORTEST: usize = 4;

#[derive(Debug, Clone)]
pub struct Secret {
    pub kind: SecretKind,
    pub value: String,
    /// Whether it is replaced wherever it stands. One that could be any word is replaced only where it came in.
    pub is_searched: bool,
    /// See [`Suspect::name`].
    pub name: String,
    /// None until it is drawn.
    pub stand_in: Option<String>,
}

impl Secret {
    pub(super) fn new(Suspect { kind, value, name }: Suspect, is_searched: bool) -> Self {
        Self { kind, value, is_searched, name, stand_in: None }
    }

    /// Whether it is the secret in whatever file it stands.
    pub fn is_unmistakable(&self) -> bool {
        let is_guessed_word =
            self.kind == SecretKind::Token && chosen::names_one(&self.name) && looks::is_one_word(&self.value);
        self.is_searched && self.value.len() >= UNLIKELY && !is_guessed_word
    }
}

impl Swap<'_> {
    /// The secrets in the inputs of a live run. `known` is what other states have shown to be secret.
    pub fn find_all(&mut self, clues: &Clues, known: Vec<Suspect>) -> Result<Vec<Secret>> {
        let mut suspects = self.supplied(&clues.passwords)?;
        suspects.extend(self.in_inputs()?);
        suspects.extend(self.in_files()?);
        suspects.extend(self.in_clues(clues));
        suspects.extend(known);
        self.secrets_among(suspects)
    }

    /// For inputs that have been swapped: those among these suspects, in today's files, and that today's settings name.
    pub(super) fn find_more(&mut self, recorded: Vec<Suspect>) -> Result<Vec<Secret>> {
        // The recorder tells of whole cookies.
        let in_parts = |it: Suspect| match it.kind {
            SecretKind::Cookie => in_cookie(it.kind, &it.name, &it.value),
            _ => vec![it],
        };
        let mut suspects: Vec<_> = recorded.into_iter().flat_map(in_parts).collect();
        suspects.extend(self.in_files()?);
        if !self.patterns.is_empty() || !self.settings.fields.is_empty() {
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
        let is_new = |(at, Suspect { kind, value, .. }): &(usize, Suspect)| {
            *kind == SecretKind::Field || !(parts.contains(at) || wholes.is_match(value))
        };
        self.secrets_among(suspects.into_iter().enumerate().filter(is_new).map(|(_, suspect)| suspect).collect())
    }

    /// Those that an input holds, and that the app's own code does not spell out. No file may hold them from now on.
    pub fn secrets_among(&mut self, mut suspects: Vec<Suspect>) -> Result<Vec<Secret>> {
        let mut seen = BTreeSet::new();
        let is_guess = |kind| matches!(kind, SecretKind::Token | SecretKind::Cookie | SecretKind::Login);
        // Any other stand-in keeps the signs of its secret, so a row of stars would stay as it is.
        let tells = |kind, it: char| kind == SecretKind::Password || it.is_alphanumeric();
        suspects.retain(|Suspect { kind, value, .. }| value.contains(|it| tells(*kind, it)));
        suspects.retain(|Suspect { kind, value, .. }| !(is_guess(*kind) && looks::is_setting(value)));
        let declared = self.declared_public(&suspects)?;
        suspects.retain(|suspect| !declared.contains(&suspect.value) && seen.insert(suspect.value.clone()));
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let (public, held) = (self.spelled_in_code(&suspects)?, self.held(&suspects)?);
        let mut secrets = Vec::new();
        for (at, suspect) in suspects.into_iter().enumerate() {
            if !held.contains(&at) || public.contains(&at) {
                continue;
            }
            let (kind, value) = (suspect.kind, &suspect.value);
            let is_searched = match kind {
                SecretKind::Field | SecretKind::Token => value.len() >= UNLIKELY,
                SecretKind::Password => value.len() >= SHORTEST && !self.is_commonplace(value)?,
                _ => value.len() >= SHORTEST,
            };
            let secret = Secret::new(suspect, is_searched);
            if secret.is_unmistakable() {
                guard::forbid(&secret.value, kind, spellings_of(kind, &secret.value));
            }
            secrets.push(secret);
        }
        Ok(secrets)
    }

    /// The values under the names that the user calls public. The recorder may come upon one with no name.
    fn declared_public(&self, suspects: &[Suspect]) -> Result<BTreeSet<String>> {
        if self.settings.public.is_empty() || suspects.is_empty() {
            return Ok(BTreeSet::new());
        }
        let all = [suspects.to_vec(), self.supplied(&[])?, self.in_inputs()?].concat().into_iter();
        Ok(all.filter(|suspect| self.settings.public.contains(&suspect.name)).map(|suspect| suspect.value).collect())
    }

    /// Those that came from outside. One that the app sent before any answer had it is the app's own, as a nonce is.
    fn held(&mut self, suspects: &[Suspect]) -> Result<BTreeSet<usize>> {
        let finder = Finder::new(suspects.iter().map(|suspect| (suspect.kind, suspect.value.as_str())))?;
        let answers = std::mem::take(&mut self.inputs.answers);
        let supplied = self.found_in_inputs(&finder, false);
        self.inputs.answers = answers;
        let (mut held, mut own) = (supplied?, BTreeSet::new());
        for answer in &self.inputs.answers {
            let sent = finder.find(answer.request.to_string().as_bytes());
            own.extend(sent.into_iter().filter(|at| !held.contains(at) && is_id(&suspects[*at])));
            let Some(response) = answer.response() else { continue };
            held.extend(response.headers.iter().flat_map(|(_, value)| finder.find(value.as_bytes())));
            if is_text(response) {
                held.extend(finder.find(&self.bodies.get(&response.body)?));
            }
        }
        Ok(&held - &own)
    }

    pub(super) fn found_in_inputs(&mut self, finder: &Finder, with_requests: bool) -> Result<BTreeSet<usize>> {
        let mut found = BTreeSet::new();
        self.each_text(with_requests, &mut |text| {
            found.extend(finder.find(text));
            None
        })?;
        Ok(found)
    }

    /// Whether a test account's password, such as `password` or `123456`, is in the app's code before it is typed.
    fn is_commonplace(&self, password: &str) -> Result<bool> {
        if password.len() >= DISTINCTIVE {
            return Ok(false);
        }
        let answers = self.inputs.answers.iter().filter_map(Answer::response).enumerate();
        let fixed =
            answers.filter(|(at, response)| *at == 0 || is_script_or_style(response)).map(|(_, response)| response);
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
                let Suspect { kind, value, .. } = &suspects[found.pattern().as_usize()];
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

/// An app may draw such a value. Any other that it makes may be computed from a secret.
fn is_id(Suspect { kind, name, .. }: &Suspect) -> bool {
    let name = name.to_lowercase();
    *kind == SecretKind::Token && ["id", "nonce", "session"].iter().any(|end| name.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_guarded_unless_only_the_name_of_a_password_gave_it_away() {
        let is_guarded = |name| Secret::new(Suspect::new(SecretKind::Token, name, "sunshine"), true).is_unmistakable();
        assert!(is_guarded("authorization") && !is_guarded("password"));
    }
}

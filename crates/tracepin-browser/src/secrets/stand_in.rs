//! What takes the place of a secret: a text of the same shape, which tells nothing else of it.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use regex::Regex;
use sha2::{Digest, Sha256};

use super::fields::{self, Field, fields};
use super::looks::{self, DISTINCTIVE};

/// The claims of a JWT that say who a person is.
const PERSONAL_CLAIMS: [&str; 8] = ["address", "birthdate", "email", "name", "phone", "picture", "upn", "jti"];
const TRIES: usize = 8;
/// For the signs of a password, one in each round. Nearly every rule for passwords takes the first.
const SIGNS: [char; 6] = ['@', '!', '#', '$', '*', '-'];
/// Its groups are the same in every secret of a sort, and an app may check them: a scheme, or a UUID's version.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    looks::pattern(r"^(?:((?:Bearer|Basic|Token) |pk_(?:live|test)_)|\w{8}-\w{4}-([1-8])\w{3}-([89abAB])\w{3}-\w{12}$)")
});

/// For hiding afterwards. It goes character by character, so a part of a secret gives that part of its stand-in.
pub fn plain(secret: &str) -> String {
    let mut text = String::new();
    for character in secret.chars() {
        match character {
            '0'..='9' => text.push('7'),
            'A'..='Z' => text.push('X'),
            'a'..='z' => text.push('x'),
            sign if sign.is_ascii() => text.push(sign),
            other => text.push_str(&"x".repeat(other.len_utf16())),
        }
    }
    text
}

/// Stand-ins that an app can run on. They come from a seed, never from the secrets, so no guess can be checked.
pub struct StandIns {
    seed: [u32; 2],
    round: u32,
    drawn: usize,
    /// By their secrets. One that also stands inside an encoded secret gets the same there.
    given: HashMap<String, String>,
    /// What stays as it is inside an encoded secret, unless it is a secret itself.
    spared: BTreeSet<String>,
}

/// The JSON of a JWT.
pub fn claims(secret: &str) -> Option<String> {
    let [header, payload, signature] = secret.split('.').collect::<Vec<_>>()[..] else { return None };
    let json = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()?;
    (header.starts_with("eyJ") && !signature.is_empty() && !fields(&json).is_empty()).then_some(json)
}

/// The JSON in a secret that is its base64, as that of a cookie may be.
pub fn decoded(secret: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(secret).ok()?).ok().filter(|text| !fields(text).is_empty())
}

/// Whether a field of such JSON may be what makes it secret.
pub fn is_private(field: &Field) -> bool {
    let text = &field.text;
    let is_long = !field.is_number && text.len() >= DISTINCTIVE && !looks::is_words(text) && !looks::is_setting(text);
    is_long || is_private_claim(field)
}

pub fn is_private_claim(field: &Field) -> bool {
    let is_personal = !field.is_number && PERSONAL_CLAIMS.iter().any(|word| field.name().contains(word));
    is_personal || field.text.contains('@') || looks::is_secret_field(field)
}

impl StandIns {
    /// `earlier` is how many this seed has given before.
    pub fn new(seed: [u32; 2], earlier: usize) -> Self {
        Self { seed, round: 0, drawn: earlier << 20, given: HashMap::new(), spared: BTreeSet::new() }
    }

    /// Each round gives others.
    pub fn in_round(self, round: u32) -> Self {
        Self { seed: [self.seed[0], self.seed[1].wrapping_add(round)], round, ..self }
    }

    pub fn sparing(self, spared: BTreeSet<String>) -> Self {
        Self { spared, ..self }
    }

    /// A short secret has few to choose from, so its stand-in grows until it is one that is not taken.
    pub fn unlike_any(&mut self, secret: &str, is_password: bool, is_taken: impl Fn(&str) -> bool) -> String {
        let mut shape = secret.to_owned();
        loop {
            if let Some(free) = (0..TRIES).map(|_| self.like(&shape, is_password)).find(|text| !is_taken(text)) {
                self.given.insert(secret.to_owned(), free.clone());
                return free;
            }
            shape.push('7');
        }
    }

    /// A password keeps none of its signs, which are a part of the secret. In anything else they are its structure.
    fn like(&mut self, secret: &str, is_password: bool) -> String {
        let encoded = decoded(secret).and_then(|json| self.disguised(&json, is_private));
        let encoded = encoded.map(|json| BASE64_STANDARD.encode(json));
        encoded.or_else(|| self.jwt(secret)).unwrap_or_else(|| self.shaped(secret, is_password))
    }

    /// It still decodes, and its times and rights hold. Without its signature it opens nothing.
    fn jwt(&mut self, secret: &str) -> Option<String> {
        let claims = claims(secret)?;
        let (header, signature) = (secret.split_once('.')?.0, secret.rsplit_once('.')?.1);
        let payload = BASE64_URL_SAFE_NO_PAD.encode(self.disguised(&claims, is_private_claim).unwrap_or(claims));
        Some(format!("{header}.{payload}.{}", self.shaped(signature, false)))
    }

    /// None if the JSON has nothing to hide.
    fn disguised(&mut self, json: &str, is_hidden: fn(&Field) -> bool) -> Option<String> {
        fields::replace(json, |field| {
            let given = self.given.get(&*field.text).filter(|_| field.text.len() >= looks::UNLIKELY).cloned();
            let is_hidden = is_hidden(field) && !self.spared.contains(&*field.text);
            // An app may tell its staff by the domain of their addresses.
            let (own, domain) = field.text.split_at(field.text.rfind('@').unwrap_or(field.text.len()));
            given.or_else(|| is_hidden.then(|| self.shaped(own, false) + domain))
        })
    }

    fn shaped(&mut self, secret: &str, is_password: bool) -> String {
        self.drawn += 1;
        let (seed, drawn) = (self.seed, self.drawn);
        let mut chance = (0..).flat_map(|block: u32| Sha256::digest(format!("{seed:?} {drawn} {block}")));
        let mut from = |first: u8, size: u8| char::from(first + chance.next().unwrap_or_default() % size);
        let is_hexadecimal = secret.chars().all(|character| character.is_ascii_hexdigit() || character == '-');
        let letters = if is_hexadecimal { 6 } else { 26 };
        let frame = FRAME.captures(secret).filter(|_| !is_password);
        let mut text = String::new();
        for (at, character) in secret.char_indices() {
            let is_escape = !is_password && secret.as_bytes()[at.saturating_sub(2)..at].contains(&b'%');
            let is_frame = frame.iter().flat_map(|it| it.iter().skip(1).flatten()).any(|it| it.range().contains(&at));
            match character {
                _ if is_escape || is_frame => text.push(character),
                // A number stays one.
                '0'..='9' => text.push(from(b'1', 9)),
                'A'..='Z' => text.push(from(b'A', letters)),
                'a'..='z' => text.push(from(b'a', letters)),
                // What an app counts as a letter, a capital or a sign stays one. These are `À` to `Ö` and `à` to `ö`.
                _ if character.is_uppercase() => text.push(from(0xC0, 23)),
                _ if character.is_alphabetic() => text.push(from(0xE0, 23)),
                _ if !character.is_ascii() => text.push('§'),
                _ if is_password => text.push(SIGNS[self.round as usize % SIGNS.len()]),
                sign => text.push(sign),
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_stand_in_has_the_shape_of_its_secret_and_no_two_are_alike() {
        let mut stand_ins = StandIns::new([1, 2], 0);
        let [first, second] = ["Ab3-x%2Fy@z", "Cd4-y%2Fz@a"].map(|secret| stand_ins.like(secret, false));
        assert_eq!([plain(&first), plain(&second)], ["Xx7-x%7Xx@x"; 2]);
        assert!(first != second && first.contains("%2F"));
        assert_eq!(plain(&stand_ins.like("a(b) c", true)), "x@x@@x");
    }

    #[test]
    fn a_stand_in_keeps_what_all_of_its_sort_have_and_a_later_round_tries_another_sign() {
        let mut stand_ins = StandIns::new([1, 2], 0).in_round(1);
        let token = stand_ins.like("Bearer k3Jf9Qx7Lm2Z", false);
        assert!(token.starts_with("Bearer ") && !token.contains("k3Jf"), "{token}");
        let uuid = stand_ins.like("3f2b8c1e-9a4d-4e6f-b7a1-0c5d2e8f9a13", false);
        assert_eq!([&uuid[13..15], &uuid[18..20]], ["-4", "-b"]);
        assert_eq!(plain(&stand_ins.like("Token a%", true)), "Xxxxx!x!");
    }

    #[test]
    fn short_secrets_get_a_stand_in_each() {
        let mut stand_ins = StandIns::new([1, 2], 0);
        let mut taken = std::collections::BTreeSet::from(["@@".to_owned()]);
        for secret in (0..300).map(|number| number.to_string()).chain(["@@".into()]) {
            let stand_in = stand_ins.unlike_any(&secret, true, |text| taken.contains(text));
            assert!(taken.insert(stand_in));
        }
    }

    #[test]
    fn a_jwt_keeps_its_times_and_rights() {
        let part = |json: &str| BASE64_URL_SAFE_NO_PAD.encode(json);
        let secret = format!(
            "{}.{}.Sig9x8c7v6b5",
            part(r#"{"alg":"HS256"}"#),
            part(r#"{"email":"ada@x.io","role":"a","exp":7,"sid":"k3Jf9Qx7Lm2Z"}"#)
        );
        let stand_in = StandIns::new([1, 2], 0).like(&secret, false);
        let claims: Value =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(stand_in.split('.').nth(1).unwrap()).unwrap())
                .unwrap();
        assert_eq!((&claims["role"], &claims["exp"]), (&"a".into(), &7.into()));
        assert!(claims["email"] != "ada@x.io" && claims["sid"] != "k3Jf9Qx7Lm2Z" && !stand_in.contains("Sig9"));
    }
}

//! Tells a message about a form's field from a sentence that someone chose for a password.
//!
//! A message has a small vocabulary. Any word from outside it makes the text a password, since to swap a message costs
//! less than to store a password.

use std::sync::LazyLock;

use regex::Regex;

use super::looks::pattern;

/// Hardly any other text has one.
const TELLING: [&str; 4] = [
    "blank|characters?|chars|digits?|(?:in)?valid|incorrect|length|required",
    r"erforderlich|falsch\w*|ungültig\w*|zeichen|tekens",
    r"car[aá][ct]t?[eè]r\w*|inv[aá]lid\w*|ob+[lr]igat\w*|veuillez",
    r"введите|неверн\w*|обязател\w*|символ\w*",
];
/// Two of these tell as much.
const COMMON: [&str; 4] = [
    r"again|already|be|been|cannot|\w+n't|does|not|enough|contains?|empty|enter|field|least|letters?|long(?:er)?",
    "match(?:es)?|min(?:imum)?|must|needs?|please|short|should|strong(?:er)?|taken|too|try|used|weak|wrong|your",
    "ausgefüllt|bitte|darf|nicht|feld|kurz|leer|mindestens|muss|stimmen|zu",
    "camp[oi]|champ|cou?rt[oa]?|de[bv]e|doit|n[aã]o|non?|pas|trop|votre|moet|niet|veld|не|должен|поле",
];
/// What else a message is made of. Short words are the joints of any language.
const OTHERS: [&str; 8] = [
    r"\w{1,2}|\d+|and|are|but|can|for|has|have|may|more|most|new|one|only|than|that|the|this|was|with",
    "another|between|choose|common|confirm(?:ation)?|different|fill|include|max(?:imum)?|out|provide|same|select",
    "(?:lower|upper)(?:case)?|capital|case|numbers?|numeric|spaces|special|symbols?|value|format|input|entry",
    "d(?:as|er|ie|ieses)|ein(?:e[ns]?|gabe|geben)?|enthalten|haben|ist|lang|sein|sie|sind|überein|werden",
    "avoir|contenir|est|être|moins|remplir?|rester|saisir|une|vide",
    "almeno|contener|est[ae]r?|essere|menos|mínimo|muy|puede|ser|ten?er|vacío|vazio",
    "bevatten|dit|leeg|minimaal|zijn",
    "быть|для|заполнения|менее|минимум|содержать|это",
];

static IS_TELLING: LazyLock<Regex> = LazyLock::new(|| one_of(&[&TELLING]));
static IS_COMMON: LazyLock<Regex> = LazyLock::new(|| one_of(&[&COMMON]));
static IS_KNOWN: LazyLock<Regex> = LazyLock::new(|| one_of(&[&TELLING, &COMMON, &OTHERS]));
/// A script in which nobody types a password, or the colon of a label.
static IS_NEVER_TYPED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Lo}|:$"));

fn one_of(lists: &[&[&str]]) -> Regex {
    pattern(&format!("(?i)^(?:{})$", lists.concat().join("|")))
}

pub fn is_message(text: &str) -> bool {
    let words = Vec::from_iter(text.split([' ', '.', ',', ':', '!']).filter(|word| !word.is_empty()));
    let count = |kind: &Regex| words.iter().filter(|word| kind.is_match(word)).count();
    let sounds_like_one = count(&IS_TELLING) > 0 || count(&IS_COMMON) > 1;
    IS_NEVER_TYPED.is_match(text) || sounds_like_one && count(&IS_KNOWN) == words.len()
}

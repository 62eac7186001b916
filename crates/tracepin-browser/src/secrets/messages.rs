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
/// In scripts that have no capitals, and often no spaces: the words for a password, and those of a message about one.
const TELLING_ANYWHERE: [&str; 4] = [
    "密[码碼]|口令|[请請][输輸]入|不能[为為]空|必[填须須]|至少|字[符元]|[错錯][误誤]|不一致|不正[确確]",
    "パスワード|暗証番号|入力|文字|一致し|正しく|비밀번호|암호|입력|필수|자 이상|일치",
    "كلمة (?:ال)?(?:مرور|سر)|رمز عبور|گذرواژه|مطلوب|أحرف|סיסמ|חובה|תווים",
    "รหัสผ่าน|กรุณา|ตัวอักษร|पासवर्ड|आवश्यक|পাসওয়ার্ড",
];

static IS_TELLING: LazyLock<Regex> = LazyLock::new(|| one_of(&[&TELLING]));
static IS_COMMON: LazyLock<Regex> = LazyLock::new(|| one_of(&[&COMMON]));
static IS_KNOWN: LazyLock<Regex> = LazyLock::new(|| one_of(&[&TELLING, &COMMON, &OTHERS]));
/// A label may end in a colon.
static HAS_TELLING_PART: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{}|:$", TELLING_ANYWHERE.join("|"))));

fn one_of(lists: &[&[&str]]) -> Regex {
    pattern(&format!("(?i)^(?:{})$", lists.concat().join("|")))
}

pub fn is_message(text: &str) -> bool {
    let words = Vec::from_iter(text.split([' ', '.', ',', ':', '!']).filter(|word| !word.is_empty()));
    let count = |kind: &Regex| words.iter().filter(|word| kind.is_match(word)).count();
    let sounds_like_one = count(&IS_TELLING) > 0 || count(&IS_COMMON) > 1;
    HAS_TELLING_PART.is_match(text) || sounds_like_one && count(&IS_KNOWN) == words.len()
}

//! A password that a person chose may read as words, and so may what else stands under that name: a label, a message,
//! a route or a rule. The more its place looks like an account, the less its looks count.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::fields::Field;
use super::looks::{self, pattern};
use super::messages::is_message;

pub const SHORTEST: usize = 4;
const WORD_FOR_IT: &str = "passwor[dt]|passphrase|passcode|passord|passe|kennwort|wachtwoord|adgangskode|salasana|\
    senha|contrasen|clave|heslo|geslo|lozinka|zaporka|parol|parool|sandi|laluan|wagwoord|nenosiri|[sş]ifr[eə]|\
    contraseña|contrasinal|hasło|jelszó|lösenord|lykilorð|slaptažod|fjalëkalim|mật khẩu|парол|лозинка|κωδικ";

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let long =
        "(?:passw(?:or)?d|(?:pass|kenn)wort|passphrase|passcode|pwd|secret)(?:[_-]?(?:confirm(?:ation)?|plain))?";
    pattern(&format!(r"(?i)(?:{long}|(?:^|[._-])(?:pass|pw|psk))\]?(?:\.value)?$"))
});
/// A ticket is a pass too, and a game has secrets. The label of a second field need not name what it repeats, and a
/// description of fields gives each a word.
static VAGUE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let describes = r"(?:columns|features|flags|map|mapping|schema|types)\.";
    pattern(&format!(r"(?i)(?:pass|pw|secret)\]?(?:\.value)?$|(?:confirm|repeat|retype|verify)[^.]*$|{describes}"))
});
/// As `showPassword`.
static NAME_OF_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "change|choose|copy|edit|enter|forgot|generate|hide|recover|remember|reset|save|set|show|toggle|update";
    let others = "bad|btn|button|empty|has|incorrect|invalid|is|lost|missing|no|require|strong|weak|wrong";
    pattern(&format!(r"(?:^|[^A-Za-z])(?i:{verbs}|{others})[A-Z_-][^.]*$"))
});
/// As `errors.password`.
static AMONG_TEXTS: LazyLock<Regex> = LazyLock::new(|| {
    let holders = "Error|Hint|I18n|Label|Locale|Messages|Placeholder|Route|Translation|Validation";
    pattern(&format!(r"(?:(?:^|[._-])(?i:{holders})|{holders})s?\."))
});
/// As `passwords` and `passwords.ada`.
static AMONG_PASSWORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)passwords(?:\.[^.]+)?$"));
/// What else a record in such a list has.
static DETAIL: LazyLock<Regex> = LazyLock::new(|| {
    let ends = "Category|Folder|Group|Host|Icon|Id|Label|Login|Name|Note|Site|Status|Tag|Title|Type|Url";
    let others = "algorithm|e-?mail|expiry|policy|strength|user(?:name)?";
    pattern(&format!("(?:(?:^|[_-])(?i:{ends}|{others})|{ends})s?$"))
});
/// As `smtpPassword` and `users.password`.
static OF_ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let owners = "account|admin|credential|database|db|ftp|ldap|mail|mqtt|proxy|redis|root|smtp|sql|user|wi-?fi|wlan";
    pattern(&format!("(?i){owners}"))
});
static NAME_OF_OWNER: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)^(?:e-?mail|host|login|ssid|user_?(?:name)?)$"));
/// A label has a capital, and a message has spaces.
static OWNER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[a-z\d]\S*|\S+@\S+)$"));

/// As `New password`, `auth.password`, `txtPassword` and `Benutzerkennwort`, and unlike `SuperSecretPassword`.
static NAMES_IT: LazyLock<Regex> = LazyLock::new(|| {
    let inside = format!("^[a-z]+Password|^[A-Z][a-z]*(?:{WORD_FOR_IT})");
    pattern(&format!(r"(?:^|[^A-Za-z])(?i:{WORD_FOR_IT})|{inside}|(?:^| )(?i:secret)(?: |$)"))
});
static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "false|filtered|hidden|none|null|optional|password|redacted|required.*|secret|string|text|true";
    let faults = "blank|disabled|enabled|failed|incorrect|invalid|missing|passed|taken|too_.*|undefined";
    pattern(&format!(r"(?i)^\P{{L}}*(?:{kinds}|{faults}|[a-z]+(?-i:Field|Input))\P{{L}}*$"))
});
/// What is often said of a password. An account may have it for one all the same.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    let rules = "allowed|confirmed|mandatory|m(?:in|ax)length|nullable|obligat(?:oire|ori[oa])|pflichtfeld|readonly";
    let grades = "fair|good|medium|strong|too .*|valid|(?:very.)?weak";
    let states = "(?:un)?changed|default|empty|expired|masked|pending|unset|updated|wrong";
    pattern(&format!(r"(?i)^(?:{rules}|{grades}|{states}|alphanumeric|bcrypt|input|passwd|textbox|varchar|verplicht)$"))
});
/// A route, a selector, a list of rules, the key of a translation, or a value of `autocomplete`.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[#./][a-z]|://|^(?:[a-z_]+(?:[/|][a-z_]+)+|[a-z]+\.[a-z_]+|(?:current|new)-password)$")
});
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Z]+_[A-Z_]+$"));
/// Words that are run together, or more in a row than a label has.
static MADE_UP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\p{Lu}\p{Ll}+[^\s\p{L}]?\p{Lu}\p{Ll}|^[a-z]+(?:(?:[._-][a-z]+){2,}|(?: [a-z]+){3,})$"));

/// What stands around a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Company {
    /// The name of its owner.
    Owner,
    /// The syntax of settings, such as an element of its own or a connection string.
    Settings,
    None,
}

pub fn names_one(name: &str) -> bool {
    NAME.is_match(name)
}

pub fn is_place_of_one(path: &str) -> bool {
    names_one(path) || AMONG_PASSWORDS.is_match(path)
}

/// As `account/security` under `routes.password`.
pub fn is_code(name: &str, value: &str) -> bool {
    names_one(name) && CODE.is_match(value) && !looks::is_random(value)
}

/// The objects that name a user or a host, by their paths.
pub fn accounts_among<'a>(fields: &'a [Field]) -> BTreeSet<&'a str> {
    let names_owner = |it: &&Field| NAME_OF_OWNER.is_match(it.name()) && OWNER.is_match(&it.text);
    fields.iter().filter(names_owner).filter(|it| !STATUS.is_match(&it.text)).map(Field::holder).collect()
}

pub fn is_chosen_field(field: &Field, accounts: &BTreeSet<&str>) -> bool {
    let company = if accounts.contains(field.holder()) { Company::Owner } else { Company::None };
    if field.is_number {
        false
    } else if AMONG_PASSWORDS.is_match(&field.path) && !names_one(&field.path) {
        let is_detail = DETAIL.is_match(field.name()) || AMONG_TEXTS.is_match(&field.path);
        let text = &field.text;
        let is_label = text.starts_with(char::is_uppercase) && looks::is_phrase(text) && !MADE_UP.is_match(text);
        !is_detail && !is_label && is_chosen_password("password", text, Company::None)
    } else {
        // A list under such a name has the messages of a validator.
        !field.is_item && is_chosen_password(&field.path, &field.text, company)
    }
}

/// `path` is a name, or the keys that lead to a field.
pub fn is_chosen_password(path: &str, value: &str, company: Company) -> bool {
    let is_other = || STATUS.is_match(value) || looks::is_expression(value) || NAME_OF_ACTION.is_match(path);
    if !names_one(path) || value.len() < SHORTEST || is_other() {
        return false;
    }
    let has_form_of_text = [&NAMES_IT, &CODE, &CONSTANT].iter().any(|form| form.is_match(value));
    let is_text = AMONG_TEXTS.is_match(path) || has_form_of_text || is_message(value);
    let is_plainly_one = || !VAGUE_NAME.is_match(path) && !REMARK.is_match(value);
    match company {
        Company::Owner => !looks::is_setting(value),
        Company::Settings => !is_text,
        Company::None => !is_text && (OF_ACCOUNT.is_match(path) || MADE_UP.is_match(value) || is_plainly_one()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_are_made_up_need_only_the_name() {
        let joined = ["SuperGeheimWort", "SuperSecretPassword", "SüßesGeheimnis", "Hello!World", "rio-de-janeiro"];
        for value in joined.into_iter().chain(["correct horse battery staple", "СекретноеСлово"]) {
            assert!(is_chosen_password("password", value, Company::None), "{value}");
        }
        for path in ["whitelabel.password", "x.pass", "password_confirmation", "member[password]", "clientSecret"] {
            assert!(is_chosen_password(path, "SuperGeheimWort", Company::None), "{path}");
        }
    }

    #[test]
    fn plain_words_need_a_clear_name_or_an_account_and_a_message_its_owner() {
        for value in ["sunshine", "Blue Whale", "My dog is called Rex", "I love pizza!", "Grünkohl", "солнышко"]
        {
            assert!(is_chosen_password("password", value, Company::None), "{value}");
            assert!(is_chosen_password("room.password.value", value, Company::None), "{value}");
            assert!(is_chosen_password("confirmation.password", value, Company::None), "{value}");
            assert!(is_chosen_password("fields.password", value, Company::None), "{value}");
            assert!(!is_chosen_password("schema.password", value, Company::None), "{value}");
            assert!(!is_chosen_password("pass", value, Company::None), "{value}");
            assert!(is_chosen_password("pass", value, Company::Settings), "{value}");
            assert!(is_chosen_password("smtp_pass", value, Company::None), "{value}");
        }
        for value in ["Never again", "Wrong turn", "Not today", "Strawberry field", "Zu Hause"] {
            assert!(is_chosen_password("password", value, Company::None), "{value}");
        }
        for value in ["Love is not enough", "You must be joking", "Bitte nicht stören", "Characters welcome"] {
            assert!(is_chosen_password("password", value, Company::None), "{value}");
        }
        for value in ["芝麻开门", "ひらけごま", "사랑해요", "افتح يا سمسم"] {
            assert!(is_chosen_password("password", value, Company::None), "{value}");
        }
        for value in ["weak", "default", "Pflichtfeld"] {
            assert!(!is_chosen_password("password", value, Company::None), "{value}");
            assert!(is_chosen_password("db.password", value, Company::None), "{value}");
        }
        for value in ["You must be joking", "mypassword"] {
            assert!(is_chosen_password("labels.password", value, Company::Owner), "{value}");
        }
    }

    #[test]
    fn what_stands_among_passwords_is_one_unless_it_is_a_label_or_a_detail() {
        let json =
            r#"{"passwords": {"david": "otter", "submit": "Continue", "sent": "We sent it.", "siteId": "north"}}"#;
        let mut fields = super::super::fields::fields(json);
        fields.retain(|field| is_chosen_field(field, &BTreeSet::new()));
        assert_eq!(Vec::from_iter(fields.iter().map(Field::name)), ["david"]);
    }

    #[test]
    fn a_label_a_message_and_a_rule_are_none() {
        let labels = ["Password", "Your Password:", "Mot de Passe", "Contraseña", "Client Secret", "Пароль", "密码"];
        let names = ["Benutzerkennwort", "auth.password.label", "txtPassword", "#pw-field", "account/security"];
        let messages = ["can't be blank", "This field is required.", "Zu kurz", "muss ausgefüllt werden"];
        let rules = ["nullable|confirmed", "[FILTERED]", "TOO_WEAK", "validation.length", "CharField"];
        let advice = ["Şifre", "Please try another one", "Le champ doit rester vide", "Campo obbligatorio"];
        let without_capitals = ["パスワード", "비밀번호", "كلمة المرور", "至少6个字符", "8文字以上で入力してください"];
        let limits = [
            "Too Short",
            "Minimum 8 characters",
            "Not strong enough",
            "Darf nicht leer sein",
            "min:6",
            "Ungültig",
            "Hasło",
            "Lösenord",
        ];
        for value in [&labels[..], &names, &messages, &rules, &advice, &without_capitals, &limits].concat() {
            assert!(!is_chosen_password("user.password", value, Company::None), "{value}");
        }
        for path in ["showPassword", "user.reset_password", "errors.password", "formLabels.password", "name"] {
            assert!(!is_chosen_password(path, "Anzeigen", Company::Settings), "{path}");
        }
    }
}

//! A password that a person chose may read as words, and so may what else stands under that name: a label, a message
//! or a rule. It counts as a password unless something shows it to be one of those.

use std::sync::LazyLock;

use regex::Regex;

use super::looks::{self, pattern};

const SHORTEST: usize = 4;
/// In the languages that write it with these letters alone.
const WORD_FOR_IT: &str = "passwor[dt]|passphrase|passord|kennwort|wachtwoord|wagwoord|adgangskode|kodeord|\
    salasana|senha|palavra-passe|contrasen|clave|heslo|geslo|lozinka|parol|parool|sandi|pasahitza|nenosiri";

/// As `showPassword` and `errors.password`.
static NAME_OF_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "change|choose|confirm|copy|enter|forgot|generate|hide|recover|remember|repeat|reset|save|set|show";
    let others = "bad|btn|button|empty|has|incorrect|invalid|is|lost|missing|no|require|weak|wrong";
    let holders = "error|hint|i18n|label|locale|messages|placeholder|rule|schema|translation|validation";
    pattern(&format!(r"(?:^|[^A-Za-z])(?i:{verbs}|{others})[A-Z_-][^.]*$|(?i:{holders})s?\."))
});
/// As `New password`, `auth.password`, `txtPassword` and `Benutzerkennwort`, and unlike `SuperSecretPassword`.
static NAMES_IT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?:^|[^A-Za-z])(?i:{WORD_FOR_IT})|^[a-z]+Password|^[A-Z][a-z]*(?:{WORD_FOR_IT})"))
});
static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "false|filtered|hidden|none|null|optional|redacted|required.*|secret|string|text|true|undefined";
    pattern(&format!("(?i)^[^a-z]*(?:{kinds}|blank|disabled|enabled|incorrect|invalid|missing|too_.*)[^a-z]*$"))
});
/// It starts or ends as a sentence does, has a small word of one, or is in another script.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let small_words = r"\b(?:at|be|de|is|ist|must|not|should|too)\b";
    pattern(&format!(r"^\p{{Lu}}\p{{Ll}}* \p{{Ll}}| .*[.:?!]$|{small_words}|[^\p{{Latin}}\x00-\x7f]"))
});
/// One word with an accent, as most words for it that the list lacks.
static FOREIGN_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\p{Lu}?\p{Ll}*[\p{L}--\p{ASCII}]\p{Ll}*\W*$"));

/// `path` is a name, or the keys that lead to a field.
pub fn is_chosen_password(path: &str, value: &str) -> bool {
    let is_text = || [&NAMES_IT, &STATUS, &MESSAGE, &FOREIGN_WORD].iter().any(|form| form.is_match(value));
    let is_place = || value.starts_with(['/', '#', '.']) || value.contains("://") || looks::is_setting(value);
    looks::names_password(path) && value.len() >= SHORTEST && !(NAME_OF_TEXT.is_match(path) || is_text() || is_place())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_under_the_name_of_a_password_are_one() {
        let values =
            ["SuperGeheimWort", "sunshine", "Sunshine", "SuperSecretPassword", "SüßesGeheimnis", "tr-ou-ba-dor"];
        for value in values.into_iter().chain(["correct horse battery staple", "Blue Whale Song"]) {
            assert!(is_chosen_password("user.password", value), "{value}");
        }
        for path in ["smtpPassword", "settings.db_password", "wifi.passphrase", "issuerPwd", "clientSecret"] {
            assert!(is_chosen_password(path, "sunshine"), "{path}");
        }
    }

    #[test]
    fn a_label_a_message_and_a_rule_are_none() {
        let labels = ["Password", "Your Password:", "Mot de passe", "Contraseña", "Şifre", "Hasło", "Пароль", "密码"];
        let names = ["Benutzerkennwort", "auth.password.label", "txtPassword", "#pw-field", "/account/reset"];
        let messages = ["can't be blank", "This field is required.", "Zu kurz", "required|min:8", "[FILTERED]"];
        for value in labels.into_iter().chain(names).chain(messages) {
            assert!(!is_chosen_password("password", value), "{value}");
        }
        for path in ["showPassword", "login.reset_password", "errors.password", "formLabels.password", "name"] {
            assert!(!is_chosen_password(path, "Anzeigen"), "{path}");
        }
    }
}

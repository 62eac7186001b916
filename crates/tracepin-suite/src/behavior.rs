//! The `BEHAVIOR:` line, by which a commit says why it changes expectations.

const PREFIX: &str = "BEHAVIOR:";

/// Refuses an empty reason, and a placeholder that was pasted as it stood.
pub fn parse_reason(text: &str) -> Result<String, &'static str> {
    let reason = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_placeholder = reason.starts_with('<') && reason.ends_with('>') || !reason.contains(char::is_alphanumeric);
    if is_placeholder { Err("say why the behaviour changes") } else { Ok(reason) }
}

pub fn line(reason: &str) -> String {
    format!("{PREFIX} {reason}")
}

/// Whether a commit message has the line, with a reason.
pub fn is_in(message: &str) -> bool {
    message.lines().filter_map(|line| line.trim().strip_prefix(PREFIX)).any(|reason| parse_reason(reason).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_no_reason() {
        for placeholder in ["", " ", "…", "...", "<why>", "<text>"] {
            assert!(parse_reason(placeholder).is_err() && !is_in(&line(placeholder)), "{placeholder}");
        }
        assert!(is_in("Round up\n\n  BEHAVIOR: <b> is escaped\n"));
    }
}

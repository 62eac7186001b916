//! Questions on the terminal. Each has a flag that answers it in a script.

use std::io::IsTerminal;

use anyhow::{Result, bail};

pub fn is_possible() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub fn ask(question: &str) -> Result<String> {
    eprint!("{question} ");
    let mut answer = String::new();
    if std::io::stdin().read_line(&mut answer)? == 0 {
        bail!("the input ended before the answer, so nothing was written");
    }
    Ok(answer.trim().into())
}

/// Asks until the answer starts with one of the letters.
pub fn choose(question: &str, letters: &str) -> Result<char> {
    loop {
        if let Some(letter) = ask(question)?.to_lowercase().chars().next().filter(|letter| letters.contains(*letter)) {
            return Ok(letter);
        }
    }
}

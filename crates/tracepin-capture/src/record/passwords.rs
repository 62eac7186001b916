//! Finds the passwords in imported steps. An export does not say which fields hold one, so the page is asked.

use anyhow::{Result, ensure};
use tracepin_browser::secrets::is_telling;
use tracepin_browser::session::{Launch, Needs, Session};
use tracepin_browser::visit::{Setup, Visit};
use tracepin_format::layout::Workspace;
use tracepin_format::states::{State, States, Step};

use super::PASSWORD_VARIABLE;
use super::hidden::Hidden;

/// For text whose field could not be looked at.
const UNCHECKED_VARIABLE: &str = "TRACEPIN_TEXT";

/// A walk through imported steps, as far as the last that types.
pub struct Walk<'a> {
    pub workspace: &'a Workspace,
    pub launch: &'a Launch,
    pub states: &'a States,
    /// The states that come first.
    pub chain: &'a [&'a State],
    pub steps: &'a [Step],
}

impl Walk<'_> {
    /// Returns a note if the page could not be asked about every step.
    pub fn add_passwords(&self, hidden: &mut Hidden) -> Result<Option<String>> {
        let mut is_password = Vec::new();
        let failure = tracepin_process::block_on(self.look(&mut is_password)).err();
        for (index, step) in self.steps.iter().enumerate() {
            match (step, is_password.get(index)) {
                (Step::Fill { text, .. }, Some(true)) => hidden.add(PASSWORD_VARIABLE, text),
                (Step::Fill { fill, text }, _) if is_telling(fill) => hidden.add(PASSWORD_VARIABLE, text),
                (Step::Fill { text, .. }, None) => hidden.add(UNCHECKED_VARIABLE, text),
                (Step::Press { .. }, Some(&is_password)) => ensure!(
                    !is_password,
                    "the export types a password key by key\nhelp: put one change step in the place of those keys"
                ),
                _ => {}
            }
        }
        Ok(failure.map(|error| {
            let cause = error.chain().filter_map(|cause| Some(cause.to_string().lines().next()?.to_owned()));
            let cause = cause.collect::<Vec<_>>().join(": ");
            format!(
                "the page could not be asked which fields are passwords, so no text from there on was saved: {cause}; \
                 to try again, run `{}` first",
                self.workspace.command("undo", &[])
            )
        }))
    }

    /// Tells of each step in turn whether it types into a password field.
    async fn look(&self, is_password: &mut Vec<bool>) -> Result<()> {
        let Some(last) = self.steps.iter().rposition(types) else { return Ok(()) };
        let launch = Launch { is_plain: true, ..self.launch.clone() };
        let session = Session::open(self.workspace, &launch, self.states, Needs::servers(self.chain.to_vec())).await?;
        let mut visit = Visit::open(&session, Setup::for_chain(&session, self.chain)?).await?;
        visit.reach(self.chain).await?;
        // A field stays a password when "show password" changes its type.
        let mut known = Vec::new();
        for (index, step) in self.steps[..=last].iter().enumerate() {
            let field = match step {
                Step::Fill { fill, .. } => {
                    visit.step(&Step::wait_for(fill), "").await?;
                    fill.as_str()
                }
                _ => ":focus",
            };
            if types(step) && visit.tab.window.probe::<String>("fieldKind", (field,)).await? == "password" {
                known.push(field);
            }
            is_password.push(types(step) && known.contains(&field));
            if index < last {
                visit.step(step, "").await?;
            }
        }
        Ok(())
    }
}

fn types(step: &Step) -> bool {
    match step {
        Step::Press { press } => press.trim_start_matches("Shift+").chars().count() == 1,
        other => matches!(other, Step::Fill { .. }),
    }
}

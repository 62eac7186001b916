//! Whether a test that did not pass has found a change, or only no longer fits the form of the code.

use tracepin_format::finding::{Cause, Difference, DifferenceKind};
use tracepin_format::protocol::Answer;
use tracepin_format::report::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Its verdict stands, whatever the page shows.
    Stands,
    /// Equal scenes and a clean line-up excuse it.
    Excusable,
}

/// What a test meets of the edits.
#[derive(Debug, Clone, Copy, Default)]
pub struct Contact {
    /// It runs code of a new form.
    pub runs_new_form: bool,
    /// It runs code with any edit.
    pub runs_edit: bool,
    /// Its inputs or its state are not what today's code would be given.
    pub is_stale: bool,
    /// They have another shape, even, so its outcome is nothing to expect.
    pub has_old_shape: bool,
    /// Some code has a new form, so a function may have gone into it.
    pub any_new_form: bool,
}

pub fn fit(answer: &Answer, contact: Contact) -> Fit {
    // No state runs the code that misses a name, so no scene can vouch for it.
    let is_excusable = if answer.differences.iter().any(|difference| difference.kind == DifferenceKind::LostName) {
        false
    } else if contact.is_stale {
        true
    } else if contact.runs_new_form {
        !differs_like_for_like(answer)
    } else if !contact.runs_edit && answer.causes.contains(&Cause::UnfinishedBoot) {
        // Only the state that it lacked can have made it differ, and the line-up compares that of a whole boot.
        answer.verdict() == Verdict::Inconclusive
    } else {
        answer.verdict() == Verdict::Inconclusive
            && answer.differences.is_empty()
            && answer.causes.iter().all(|cause| says_nothing(*cause, contact))
    };
    if is_excusable { Fit::Excusable } else { Fit::Stands }
}

/// Whether a cause is only a question that the recording cannot answer.
fn says_nothing(cause: Cause, contact: Contact) -> bool {
    use Cause::*;
    match cause {
        Unanswered | UnfinishedBoot | Stub | StaleState | Unstorable | EditedMarkup => true,
        MissingFunction | AmbiguousFunction | MissingObject => contact.any_new_form,
        MissingVariable | SharedObject | LostPlace | Hang | Load | Worker => false,
    }
}

/// After other host calls, the tape's answers are those of another moment, so the values prove nothing.
fn differs_like_for_like(answer: &Answer) -> bool {
    let follows_tape = answer.differences.iter().all(|difference| difference.effects.is_empty());
    let is_whole = answer.verdict() == Verdict::Failed && !answer.partial;
    is_whole && follows_tape && answer.differences.iter().any(is_like_for_like)
}

fn is_like_for_like(Difference { kind, recorded, replayed, .. }: &Difference) -> bool {
    use DifferenceKind::*;
    match kind {
        // Markup has many spellings, and scenes tell which are the same.
        Primitive => !(recorded.0.contains('<') && replayed.0.contains('<')),
        Length | Aliasing | OtherFunction | LostName | WriteMissing | WriteExtra | Outcome | Callbacks => true,
        OtherKind | KeyAdded | KeyRemoved | KeyOrder | Attributes | Timing => false,
        EffectArguments | OtherEffect | EffectMissing | EffectExtra => false,
    }
}

#[cfg(test)]
mod tests {
    use tracepin_format::json::Text;

    use super::*;

    const NEW_FORM: Contact =
        Contact { runs_new_form: true, runs_edit: true, is_stale: false, has_old_shape: false, any_new_form: true };
    const ELSEWHERE: Contact = Contact { runs_new_form: false, ..NEW_FORM };

    fn failed(kind: DifferenceKind) -> Answer {
        let text = |text: &str| Text(text.into());
        let difference = Difference {
            kind,
            r#where: text("it"),
            recorded: text("1"),
            replayed: text("2"),
            key: None,
            effects: vec![],
        };
        Answer { differences: vec![difference], ..Answer::new(Verdict::Failed, "") }
    }

    #[test]
    fn only_new_form_excuses_a_failure() {
        assert_eq!(fit(&failed(DifferenceKind::KeyAdded), NEW_FORM), Fit::Excusable);
        assert_eq!(fit(&failed(DifferenceKind::KeyAdded), ELSEWHERE), Fit::Stands);
    }

    #[test]
    fn another_value_stands_unless_the_case_is_stale() {
        assert_eq!(fit(&failed(DifferenceKind::Primitive), NEW_FORM), Fit::Stands);
        assert_eq!(fit(&failed(DifferenceKind::Primitive), Contact { is_stale: true, ..NEW_FORM }), Fit::Excusable);
    }

    #[test]
    fn a_boot_that_ended_early_excuses_a_difference_only_in_unedited_code() {
        let differences = failed(DifferenceKind::Outcome).differences;
        let answer = Answer { differences, ..Answer::inconclusive(Cause::UnfinishedBoot, "") };
        assert_eq!(fit(&answer, Contact { runs_edit: false, ..ELSEWHERE }), Fit::Excusable);
        assert_eq!(fit(&answer, ELSEWHERE), Fit::Stands);
    }

    #[test]
    fn a_variable_that_is_gone_needs_something_in_its_place() {
        assert_eq!(fit(&Answer::inconclusive(Cause::Unanswered, ""), ELSEWHERE), Fit::Excusable);
        assert_eq!(fit(&Answer::inconclusive(Cause::MissingVariable, ""), ELSEWHERE), Fit::Stands);
        assert_eq!(fit(&Answer::inconclusive(Cause::MissingVariable, ""), NEW_FORM), Fit::Excusable);
    }
}

//! Folds a person's single actions into steps: keystrokes into one `fill`, two clicks into a `dblclick`.

use serde::Deserialize;
use tracepin_format::states::{Answer, Step};

/// The variable that a recorded step reads a password from.
pub const PASSWORD_VARIABLE: &str = "TRACEPIN_PASSWORD";

#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
    window: usize,
    answer: (Answer, Option<String>),
}

/// What `runtime-js/driver/watch.js` sends.
#[derive(Deserialize)]
#[serde(untagged)]
enum Action {
    Password { password: String },
    Step(Step),
}

impl Script {
    pub fn add(&mut self, window: usize, action: &str) {
        let step = match tracepin_browser::parse_json(action) {
            Ok(Action::Password { password: fill }) => Step::Fill { fill, text: password() },
            Ok(Action::Step(step)) => step,
            Err(_) => return,
        };
        match &step {
            // The answer must be set before the step that opens the dialog.
            Step::Dialog { dialog, text } => {
                let answer = (*dialog, text.clone());
                if std::mem::replace(&mut self.answer, answer.clone()) != answer {
                    self.steps.insert(self.steps.len().saturating_sub(1), step);
                }
                return;
            }
            // A pop-up loads by itself.
            Step::Goto { .. } if window != self.window => return,
            _ if window != self.window => self.steps.push(Step::Window { window }),
            _ => {}
        }
        self.window = window;
        self.push(step);
    }

    fn push(&mut self, step: Step) {
        match (self.steps.as_mut_slice(), step) {
            ([.., Step::Fill { fill: last, text }], Step::Fill { fill, text: new }) if *last == fill => *text = new,
            ([.., Step::Select { select: last, value }], Step::Select { select, value: new }) if *last == select => {
                *value = new;
            }
            (
                [.., Step::Scroll { scroll: last, by: Some([x, y]), .. }],
                Step::Scroll { scroll, by: Some([dx, dy]), .. },
            ) if *last == scroll => {
                (*x, *y) = (*x + dx, *y + dy);
            }
            ([.., Step::Click { click, .. }], Step::Dblclick { dblclick, at, force }) if *click == dblclick => {
                self.steps.pop();
                self.steps.push(Step::Dblclick { dblclick, at, force });
            }
            (_, step) => self.steps.push(step),
        }
    }
}

fn password() -> String {
    format!("${{env:{PASSWORD_VARIABLE}}}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn actions_fold_into_steps() {
        let mut script = Script::default();
        for (window, action) in [
            (0, json!({ "fill": "#a", "text": "x" })),
            (0, json!({ "fill": "#a", "text": "xy" })),
            (0, json!({ "password": "#b" })),
            (0, json!({ "click": "#c" })),
            (0, json!({ "dblclick": "#c" })),
            (0, json!({ "dialog": "dismiss" })),
            (1, json!({ "goto": "/help" })),
            (1, json!({ "press": "Enter" })),
        ] {
            script.add(window, &action.to_string());
        }
        let expected = json!([
            { "fill": "#a", "text": "xy" },
            { "fill": "#b", "text": "${env:TRACEPIN_PASSWORD}" },
            { "dialog": "dismiss" },
            { "dblclick": "#c" },
            { "window": 1 },
            { "press": "Enter" },
        ]);
        assert_eq!(json!(script.steps), expected);
    }
}

//! Texts with the signs of markup and of an address. What the original keeps as text must stay text.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::series::{Difference, EventKind};

use super::typing::retyped;
use super::{Versions, events_of, lines_of};

const MOST_TEXTS: usize = 200;

/// Where the texts that got signs came from. Each goes by its place in the list.
#[derive(Default)]
struct Origins(Vec<String>);

impl Origins {
    fn add_signs(&mut self, text: &mut String, origin: String) {
        if !self.0.contains(&origin) && self.0.len() < MOST_TEXTS {
            self.0.push(origin.clone());
        }
        if let Some(tag) = self.0.iter().position(|it| *it == origin).map(tag) {
            *text += &format!(r#"" {tag}="><i {tag}></i>&{tag}=1"#);
        }
    }

    /// An id, a keyword or an address would only send the app another way.
    fn add_signs_in(&mut self, value: &mut Value, key: &str) {
        match value {
            Value::String(text) if is_prose(text) => self.add_signs(text, format!("the field {key} of an answer")),
            Value::Array(items) => items.iter_mut().for_each(|item| self.add_signs_in(item, key)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| self.add_signs_in(field, key)),
            _ => {}
        }
    }
}

/// No tag starts another.
fn tag(number: usize) -> String {
    format!("tp{number}x")
}

fn is_prose(text: &str) -> bool {
    (text.contains(' ') || text.starts_with(char::is_uppercase))
        && text.contains(char::is_lowercase)
        && !text.contains('<')
}

pub async fn with_signs(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let (typed, answered) = tokio::try_join!(in_typed_texts(versions), in_answers(versions))?;
    Ok([typed, answered].concat())
}

async fn in_typed_texts(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let mut origins = Origins::default();
    let steps = retyped(versions.state, |field, text| {
        // A number or an address would be refused.
        let mut text =
            Some(text.to_owned()).filter(|text| text.contains(char::is_alphabetic) && !text.contains('@'))?;
        origins.add_signs(&mut text, format!("what is typed into {field}"));
        Some(text)
    });
    differences(versions, &origins, &|course: &mut Course| course.inputs.steps.extend(steps.clone())).await
}

async fn in_answers(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let mut origins = Origins::default();
    let answers = versions.answers_with(|json| origins.add_signs_in(json, "[]"))?;
    differences(versions, &origins, &|course: &mut Course| course.inputs.answers.clone_from(&answers)).await
}

async fn differences(
    versions: &Versions<'_>,
    origins: &Origins,
    change: &impl Fn(&mut Course),
) -> Result<Vec<Difference>> {
    if origins.0.is_empty() {
        return Ok(Vec::new());
    }
    let mut slips = slips_in(&versions.run_today(change).await?.seen, origins);
    if !slips.is_empty() {
        let original = versions.original(change).await?.seen;
        let own = slips_in(&original, origins);
        slips.retain(|slip, step| !own.contains_key(slip) && has_text(&original, *step, slip.0));
    }
    let difference = |((number, slip), step): ((usize, &str), usize)| Difference {
        state: versions.state.chain.id().into(),
        step,
        scene: None,
        r#where: format!(r#"{}, if it has signs such as <, " and &"#, origins.0[number]),
        recorded: "it stays text".into(),
        replayed: slip.into(),
    };
    Ok(slips.into_iter().map(difference).collect())
}

/// Each text that did not stay text, with what became of it, and the first step that shows this.
fn slips_in(seen: &Seen, origins: &Origins) -> BTreeMap<(usize, &'static str), usize> {
    let mut slips = BTreeMap::new();
    for (index, step) in seen.steps.iter().enumerate() {
        for number in 0..origins.0.len() {
            let tag = tag(number);
            let (element, attribute, parameter) = (format!("<i {tag}"), format!(r#" {tag}=""#), format!("&{tag}=1"));
            let mut elements = lines_of(step).filter(|line| line.starts_with('<'));
            if elements.any(|line| line.starts_with(&element) || line.contains(&attribute)) {
                slips.entry((number, "it becomes markup")).or_insert(index);
            }
            if events_of(step, EventKind::Request).any(|request| with_parameters(request).contains(&parameter)) {
                slips.entry((number, "it is not encoded in a request")).or_insert(index);
            }
        }
    }
    slips
}

/// The part of a request in which `&` has a meaning.
fn with_parameters(request: &str) -> &str {
    if request.contains("x-www-form-urlencoded") { request } else { request.split(' ').nth(1).unwrap_or_default() }
}

/// Whether the run has shown or sent that text by the end of a step.
fn has_text(seen: &Seen, last: usize, number: usize) -> bool {
    let (steps, tag) = (seen.steps.get(..=last).unwrap_or_default(), tag(number));
    steps.iter().flat_map(|step| lines_of(step).chain(events_of(step, EventKind::Request))).any(|it| it.contains(&tag))
}

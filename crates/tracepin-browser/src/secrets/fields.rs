//! The texts and numbers of a JSON document, each with its path and its place, so that one can be replaced alone.

use std::borrow::Cow;
use std::ops::Range;

use jsonc_parser::ast::Value;

pub struct Field<'a> {
    /// The keys that lead to it, with dots between. A list adds none.
    pub path: String,
    pub text: Cow<'a, str>,
    pub is_number: bool,
    /// Whether it stands right in a list.
    pub is_item: bool,
    /// With its quotes.
    pub range: Range<usize>,
}

impl Field<'_> {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// The path of the object that has it.
    pub fn holder(&self) -> &str {
        self.path.rsplit_once('.').map_or("", |(holder, _)| holder)
    }

    /// Whether one of these names or paths leads to it, or to an object around it.
    pub fn is_among(&self, named: &[String]) -> bool {
        named.iter().any(|name| format!(".{}.", self.path).contains(&format!(".{name}.")))
    }
}

/// In order. A text that is no JSON object or list has none.
pub fn fields(text: &str) -> Vec<Field<'_>> {
    let mut found = Vec::new();
    let json = text.trim_start_matches('\u{feff}').trim_start();
    if json.starts_with(['{', '[']) {
        let tree = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default());
        tree.ok().and_then(|tree| tree.value).into_iter().for_each(|value| add(value, "", false, &mut found));
    }
    let skipped = text.len() - json.len();
    found.iter_mut().for_each(|Field { range, .. }| *range = range.start + skipped..range.end + skipped);
    found
}

fn add<'a>(value: Value<'a>, path: &str, is_item: bool, found: &mut Vec<Field<'a>>) {
    let (text, range, is_number) = match value {
        Value::StringLit(text) => (text.value, text.range, false),
        Value::NumberLit(number) => (number.value.into(), number.range, true),
        Value::Array(list) => return list.elements.into_iter().for_each(|item| add(item, path, true, found)),
        Value::Object(object) => {
            let dot = if path.is_empty() { "" } else { "." };
            for property in object.properties {
                add(property.value, &format!("{path}{dot}{}", property.name.into_string()), false, found);
            }
            return;
        }
        Value::BooleanLit(_) | Value::NullKeyword(_) => return,
    };
    found.push(Field { path: path.to_owned(), text, is_number, is_item, range: range.start..range.end });
}

/// The document with a new value for each field that `replacement` gives one for, and all else as it was written.
pub fn replace(text: &str, mut replacement: impl FnMut(&Field) -> Option<String>) -> Option<String> {
    let mut edited = String::new();
    let mut done = 0;
    for field in fields(text) {
        let Some(new) = replacement(&field) else { continue };
        edited += &text[done..field.range.start];
        if field.is_number && new.parse::<serde_json::Number>().is_ok() {
            edited += &new;
        } else {
            edited += &serde_json::Value::from(new).to_string();
        }
        done = field.range.end;
    }
    (done > 0).then(|| edited + &text[done..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_named_by_any_part_of_its_path_and_replaced_alone() {
        let text = r#" {"é": 1.0, "users": [{"pin": 12, "home": {"city": "K\u00f6ln"}}], "spin": 12}"#;
        let named = ["pin".to_owned(), "users.home".to_owned()];
        let new = |field: &Field| field.is_among(&named).then(|| if field.text == "Köln" { "Xy" } else { "77" }.into());
        assert_eq!(replace(text, new).unwrap(), text.replacen("12", "77", 1).replace(r"K\u00f6ln", "Xy"));
    }
}

//! What kind of input suits each parameter, going by how the function uses it. A wrong guess only wastes a try.

use tracepin_format::protocol::tables::Shape;

use super::slots::Target;
use super::{Analysis, Unit};
use crate::facts::{Hint, Key, Mark, Path, Root, Usage, Value};
use crate::language::{self, is_among};

const MOST_PARAMETERS: usize = 24;
/// How many calls, and how many other names, are followed.
const DEEPEST: usize = 3;
const OF_TEXT: &str = "charAt charCodeAt codePointAt startsWith endsWith substring substr trim trimStart trimEnd \
    toLowerCase toUpperCase padStart padEnd repeat normalize replace replaceAll search split match";
const OF_SEQUENCES: &str = "length slice indexOf lastIndexOf includes concat at";

fn shape_at<'a>(whole: &'a mut Shape, keys: &[Key]) -> &'a mut Shape {
    keys.iter().fold(whole, |shape, key| match key {
        Key::Name(name) => shape.fields.entry(name.to_string()).or_default(),
        Key::Index(_) | Key::Computed => {
            shape.size = shape.size.max(if let Key::Index(index @ ..32) = key { index + 1 } else { 0 });
            shape.items.get_or_insert_default()
        }
    })
}

impl Analysis<'_> {
    pub(super) fn shapes(&self, unit: Unit) -> Vec<Shape> {
        let facts = &self.files[unit.file];
        let is_own = |root: &Root| matches!(root, Root::Argument(start, _) if *start == unit.text.range.start);
        let positions = facts.assignments.iter().filter_map(|assignment| match &assignment.value {
            Value::Alias(Path { root: root @ Root::Argument(_, position), .. }, _) if is_own(root) => {
                Some(position + 1)
            }
            _ => None,
        });
        let is_variadic = facts.marks_in(unit.text.range).iter().any(|(_, mark)| *mark == Mark::Variadic);
        let count = positions.max().unwrap_or(0).min(MOST_PARAMETERS);
        let mut shapes = vec![Shape::default(); count];
        shapes.iter_mut().enumerate().for_each(|(position, shape)| self.describe(unit, position, shape, 0));
        shapes.resize(count + 3 * usize::from(is_variadic), Shape { optional: true, ..Shape::default() });
        shapes
    }

    fn describe(&self, unit: Unit, position: usize, whole: &mut Shape, depth: usize) {
        let argument = Root::Argument(unit.text.range.start, position);
        for mention in self.files[unit.file].mentions_in(unit.text.range) {
            let Some(mut keys) = self.keys_from(unit.file, &argument, &mention.path, 0) else { continue };
            let is_call = matches!(mention.usage, Usage::Call { .. });
            let method = keys.pop_if(|key| is_call || key.name() == Some("length"));
            let shape = shape_at(whole, &keys);
            match (method.as_ref().and_then(Key::name), &mention.hint) {
                (Some(name), _) if is_among(OF_TEXT, name) => shape.text = true,
                (Some(name), _) if is_among(OF_SEQUENCES, name) => shape.sequence = true,
                (Some(name), _) if name == "join" || is_among(language::TAKE_A_CALLBACK, name) => shape.list = true,
                (Some("toFixed" | "toPrecision"), _) | (None, Hint::Number) => shape.number = true,
                (Some(name), _) => shape.date |= name.starts_with("get") || name == "toISOString",
                (_, Hint::Text) => shape.text = true,
                (_, Hint::Truth) => shape.truth = true,
                (_, Hint::Optional) => shape.optional = true,
                (_, Hint::Passed(callee, position)) if depth < DEEPEST => {
                    if let Target::Slot { slot, .. } = self.slots.resolve(callee)
                        && let Some(&(file, Value::Function(text))) = self.slots.list[slot].value()
                    {
                        self.describe(Unit { file, text, is_function: true }, *position, shape, depth + 1);
                    }
                }
                _ => {}
            }
        }
    }

    /// The keys that lead from an argument to what a path names.
    fn keys_from(&self, file: usize, argument: &Root, path: &Path, depth: usize) -> Option<Vec<Key>> {
        let inner = |value: &Value| match value {
            Value::Alias(inner, _) if depth <= DEEPEST => self.keys_from(file, argument, inner, depth + 1),
            _ => None,
        };
        let start = match &path.root {
            root if root == argument => Vec::new(),
            root => self.values(file, root).into_iter().find_map(inner)?,
        };
        Some(start.into_iter().chain(path.keys.iter().map(|(key, _)| key.clone())).collect())
    }
}

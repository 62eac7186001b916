//! A pure function with all that it needs, as a script of its own. No other code of the app runs.
//!
//! ```js
//! function tax(sum) { return sum > 0 ? sum * RATE : 0; }
//! // becomes, with probes that tell which inputs are worth keeping
//! const $$0 = (function () { return (function (sum) { return $$.branch(…, sum > 0) ? sum * $$1 : 0; }); })();
//! const $$1 = (function () { return (0.19); })();
//! return $$0;
//! ```

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tracepin_format::protocol::tables::Slice;

use super::judge::Link;
use super::{Analysis, Unit};
use crate::facts::{Mark, Probe};

const MOST_WORDS: usize = 60;
const LONGEST_WORD: usize = 200;

impl Analysis<'_> {
    /// None unless the function is pure.
    pub fn slice(&self, function: u32) -> Option<Slice> {
        let subject = (*self.functions.get(&function)?).filter(|unit| !self.reasons.contains_key(unit))?;
        // Each after those that it needs, except in a cycle.
        let (mut numbers, mut order) = (FxHashMap::default(), Vec::new());
        let mut pending = vec![(subject, false)];
        while let Some((unit, is_done)) = pending.pop() {
            if is_done {
                order.push(unit);
            } else if !numbers.contains_key(&unit) {
                numbers.insert(unit, numbers.len());
                pending.push((unit, true));
                pending.extend(self.judged[&unit].needs().map(|(needed, _)| (needed, false)));
            }
        }
        let mut words = Vec::new();
        for unit in order.iter().rev() {
            for (_, mark) in self.files[unit.file].marks_in(unit.text.range) {
                match mark {
                    Mark::Word(word) if words.len() < MOST_WORDS && word.len() <= LONGEST_WORD => {
                        words.push(word.clone())
                    }
                    _ => {}
                }
            }
        }
        // Making a function runs nothing, and a constant may call one.
        order.sort_by_key(|unit| !unit.is_function);
        let define = |unit: &Unit| {
            let strict = if unit.text.strict { "'use strict'; " } else { "" };
            let text = self.rewrite(*unit, &numbers);
            format!(
                "const $${} = (function () {{ {strict}return ({}{text}\n); }})();\n",
                numbers[unit], unit.text.prefix
            )
        };
        let code = order.iter().map(define).collect::<String>() + "return $$0;";
        Some(Slice { code, shapes: self.shapes(subject), words, arrow: subject.text.prefix.is_empty() })
    }

    fn rewrite(&self, unit: Unit, numbers: &FxHashMap<Unit, usize>) -> String {
        let (source, file) = (&self.code.files[unit.file].source, unit.file);
        // At one offset: closings from the inside out, openings from the outside in, then a replacement.
        let mut edits = Vec::new();
        for (order, (range, probe)) in self.files[file].probes_in(unit.text.range).enumerate() {
            let id = format!("'{file}.{}.{}'", range.start, range.end);
            let (before, after) = match probe {
                Probe::Branch => (format!(" $$.branch({id}, ("), "))"),
                Probe::Left => (format!(" $$.left('{file}.{}', (", range.start), "))"),
                Probe::Right(left) => (format!(" $$.right('{file}.{left}', {id}, ("), "))"),
                Probe::Thrown => (" $$.thrown((".into(), "))"),
                Probe::LoopBody => ("{ $$.step(); ".into(), "\n}"),
            };
            edits.push(((range.start, 1, Reverse(usize::MAX - order)), range.start, before));
            edits.push(((range.end, 0, Reverse(order)), range.end, after.into()));
        }
        for (range, is_shorthand, link) in &self.judged[&unit].links {
            let name = match link {
                Link::Unit(needed, _) => format!("$${}", numbers[needed]),
                Link::Builtin(name) if name == range.text(source) => continue,
                // A local variable may have the name of the built-in.
                Link::Builtin(name) => format!("$$.global.{name}"),
            };
            let text = if *is_shorthand { format!("{}: {name}", range.text(source)) } else { name };
            edits.push(((range.start, 2, Reverse(0)), range.end, text));
        }
        edits.sort_by_key(|edit| edit.0);
        let (mut text, mut from) = (String::new(), unit.text.range.start as usize);
        for ((at, ..), end, inserted) in edits {
            if let Some(kept) = source.get(from..at as usize) {
                text.extend([kept, &inserted]);
                from = end as usize;
            }
        }
        text + &source[from..unit.text.range.end as usize]
    }
}

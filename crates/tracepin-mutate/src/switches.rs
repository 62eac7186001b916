//! Puts all the mutants into the code at once, each behind a switch with its number.
//!
//! ```js
//! a < b          $$m.binary(a, b, "<", 0, "<=", 1, ">=")
//! a && b         ($$m.stops(a, 2, "&&", "||") ? $$m.left : b)
//! i++            ($$m.on(3) ? i-- : i++)
//! if (ready)     if ($$m.always(4, (ready)))
//! 7              ($$m.on(5) ? 8 : 7)
//! save();        $$m.on(6) || (save());
//! break;         {if (!$$m.on(7)) break;}
//! ```
//!
//! Invariant: with one switch on, the code evaluates what that mutant's text would, in the same order.

use tracepin_instrument::syntax::Insertion;

use crate::sites::{Site, Switch};

/// `sites` are numbered, and in the order in which they were found in `source`.
pub fn insertions(source: &str, sites: &[(usize, &Site)]) -> Vec<Insertion> {
    let share_token = |(_, a): &(usize, &Site), (_, b): &(usize, &Site)| {
        matches!((&a.switch, &b.switch), (Switch::Binary { .. }, Switch::Binary { .. })) && a.node == b.node
    };
    sites.chunk_by(share_token).map(|group| insertion(source, group)).collect()
}

fn insertion(source: &str, group: &[(usize, &Site)]) -> Insertion {
    let (number, &Site { node, variant, ref switch, .. }) = group[0];
    let on = format!("$$m.on({number})");
    let around = |node, before: String, after: &str| Insertion::Around { node, before, after: after.into() };
    match *switch {
        Switch::Binary { token, .. } => {
            let others: String = group.iter().map(|(number, site)| format!(",{number},\"{}\"", site.variant)).collect();
            let after = format!(",\"{}\"{others})", token.text(source));
            Insertion::Operands { node, operator: token, before: "$$m.binary(".into(), between: ",".into(), after }
        }
        Switch::Logical { token, .. } => {
            let between = format!(",{number},\"{}\",\"{variant}\")?$$m.left:", token.text(source));
            Insertion::Operands { node, operator: token, before: "($$m.stops(".into(), between, after: ")".into() }
        }
        Switch::Fork { token } => Insertion::Fork { node, token, test: on, other: variant.into() },
        Switch::Value(method) => around(node, format!("$$m.{method}({number},("), "))"),
        Switch::Constant(ref other) => around(node, format!("({on}?{other}:"), ")"),
        Switch::Expression(expression) => around(expression, format!("{on}||("), ")"),
        Switch::Jump => around(node, format!("{{if(!{on})"), "}"),
    }
}

//! The uses of names that may throw, as far as the syntax of one file tells.

use std::collections::BTreeMap;

use tracepin_format::catalog::Hazard;
use tracepin_format::program::{FreeName, Misuse};

use crate::analysis::{Analysis, BindingKind, Reference, Role};

pub fn free_names(analysis: &Analysis) -> Vec<FreeName> {
    let mut by_name = BTreeMap::new();
    for reference in analysis.references.iter().filter(|reference| reference.binding.is_none()) {
        let name = reference.name.as_str();
        let free = by_name.entry(name).or_insert_with(|| FreeName { name: name.into(), ..FreeName::default() });
        let is_written = matches!(reference.role, Role::Write(_));
        free.is_read |= !is_written;
        free.is_optional |= (is_written && !reference.strict) || reference.role == Role::Typeof;
        if !reference.in_with {
            free.users.push(analysis.function_of(reference).map(|index| index as u32));
        }
    }
    by_name.into_values().collect()
}

pub fn misuses(analysis: &Analysis) -> Vec<Misuse> {
    let mut declared_at = vec![0; analysis.bindings.len()];
    analysis.declarations.iter().for_each(|&(offset, binding)| declared_at[binding] = offset);
    let misuse = |reference: &Reference| {
        let index = reference.binding.filter(|_| !reference.in_with)?;
        let hazard = hazard_of(analysis, reference, index, declared_at[index])?;
        let user = analysis.function_of(reference).map(|index| index as u32);
        Some(Misuse { name: reference.name.to_string(), user, hazard })
    };
    analysis.references.iter().filter_map(misuse).collect()
}

fn hazard_of(analysis: &Analysis, reference: &Reference, binding: usize, declared_at: u32) -> Option<Hazard> {
    let (binding, at) = (&analysis.bindings[binding], reference.range.start);
    match (binding.kind, reference.role) {
        (BindingKind::Const(_) | BindingKind::Import(_), Role::Write(_)) => Some(Hazard::Constant),
        (BindingKind::Const(_) | BindingKind::Let, _) => {
            // An inner function may be called later.
            let is_direct = analysis.scopes[binding.scope].function == analysis.function_of(reference);
            let is_early = at < binding.init.map_or(declared_at, |init| init.end);
            (is_direct && is_early).then_some(Hazard::Early)
        }
        (BindingKind::This, _) => {
            (binding.scope == 0 && analysis.function_of(reference).is_some()).then_some(Hazard::Receiver)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Goal, for_node};

    fn found(source: &str) -> Vec<(String, Hazard)> {
        let misuses = for_node(source, "a.js", Goal::Detect, 0, &[]).unwrap().tables.misuses;
        misuses.into_iter().map(|misuse| (misuse.name, misuse.hazard)).collect()
    }

    #[test]
    fn a_use_that_must_throw_is_found() {
        for source in ["const a = 1; () => a++", "import a from 'a'; [a] = []", "for (const a = 0; ; a += 1);"] {
            assert_eq!(found(source), [("a".into(), Hazard::Constant)], "{source}");
        }
        for source in ["const a = a || {}", "if (b) a = 1; let a", "new a(); class a {}", "typeof a; let [a] = b"] {
            assert_eq!(found(source), [("a".into(), Hazard::Early)], "{source}");
        }
    }

    #[test]
    fn only_an_arrow_outside_all_functions_lacks_a_receiver() {
        assert_eq!(found("a.onclick = () => this.value"), [("this".into(), Hazard::Receiver)]);
        assert_eq!(found("f(this); function f() { return () => this; } class a { b = () => this }"), []);
    }

    #[test]
    fn a_use_that_may_come_later_is_not() {
        for source in [
            "function f() { return a; } const a = () => a",
            "export { a }; let a = 1; a = 2",
            "class a { static b = a; c = d; } const d = 1",
            "for (const a of b) a.c = 1; let e = 1, f = e, { g, h = g } = f",
            "const a = 1; { let a; a = 2; } with (b) a = 3",
        ] {
            assert_eq!(found(source), [], "{source}");
        }
    }
}

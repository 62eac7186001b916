//! The names that a pattern binds, and how many levels of a value it reaches into.

use swc_core::atoms::Atom;
use swc_core::ecma::ast::{ArrayPat, Ident, ObjectPat, Pat};
use swc_ecma_utils::find_pat_ids;

pub fn pattern_names(pattern: &Pat) -> Vec<Atom> {
    find_pat_ids::<_, Ident>(pattern).into_iter().map(|name| name.sym).collect()
}

pub fn levels(pattern: &Pat) -> u32 {
    match pattern {
        Pat::Array(array) => array_levels(array),
        Pat::Object(object) => object_levels(object),
        Pat::Assign(default) => levels(&default.left),
        Pat::Rest(rest) => levels(&rest.arg),
        _ => 0,
    }
}

pub fn array_levels(pattern: &ArrayPat) -> u32 {
    1 + pattern.elems.iter().flatten().map(levels).max().unwrap_or(0)
}

pub fn object_levels(pattern: &ObjectPat) -> u32 {
    1 + pattern.props.iter().filter_map(|property| Some(levels(&property.as_key_value()?.value))).max().unwrap_or(0)
}

//! How many levels of a value a pattern reaches into.

use swc_core::ecma::ast::{ArrayPat, ObjectPat, Pat};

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

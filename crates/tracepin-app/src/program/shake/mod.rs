//! Leaves out the load-time code that a bundler leaves out, since the recorded bundle never ran it.
//!
//! ```js
//! const probe = /* @__PURE__ */ new Mesh();   // unused, so it takes no id from `Mesh`'s counter
//! ```
//!
//! Only two things are dropped: an unused value that is marked as pure, and an unused module whose package says that it
//! has no side effects. Whatever the recording has a name for is kept.

mod modules;
mod needed;

use std::collections::{BTreeMap, BTreeSet};

use modules::Modules;
use needed::Needed;
use rayon::prelude::*;
use tracepin_format::bundler::Bundler;
use tracepin_instrument::Goal;
use tracepin_instrument::bundling::{self, Effect, ModuleParts, Part};

use super::graph::{Graph, Node};
use crate::LoadError;

/// How many top-level statements were left out of each file.
pub type LeftOut = BTreeMap<String, usize>;

/// `roots` run without being imported. `recorded` has the names at module scope in the recording.
pub fn shake(graph: &mut Graph, roots: &[usize], recorded: &BTreeSet<String>) -> Result<LeftOut, LoadError> {
    let toolchain = &graph.resolver.toolchain;
    let has_effects = |node: &Node| source_of(node).is_none() || toolchain.has_side_effects(&node.place.name);
    let has_effects: Vec<bool> = graph.nodes.par_iter().map(has_effects).collect();
    let has_marks = graph.nodes.iter().filter_map(source_of).any(|source| source.contains("__PURE__"));
    if !has_marks && !has_effects.contains(&false) {
        return Ok(LeftOut::new());
    }
    let parts = |node: &Node| bundling::parts(source_of(node)?, &node.place.name).ok()?;
    let modules: Vec<Option<ModuleParts>> = graph.nodes.par_iter().map(parts).collect();
    let program = Modules::new(&graph.nodes, &modules, has_effects);

    // A development build keeps everything, and so do files that were only joined.
    let least = Needed::find(&program, roots, &BTreeSet::new(), Effect::Unlikely);
    if are_mostly_among(least.names(false), recorded) {
        return Ok(LeftOut::new());
    }
    // Bundlers differ in what they dare to drop. If the bundle was not minified, its names tell what this one kept.
    let is_daring = toolchain.bundler()? == Some(Bundler::Vite) || are_mostly_among(least.names(true), recorded);
    let needed = Needed::find(&program, roots, recorded, if is_daring { Effect::Possible } else { Effect::Unlikely });

    let dropped = needed.dropped();
    let hook_again = |(&index, parts): (&usize, &Vec<&Part>)| {
        let code = &graph.nodes[index].compiled().expect("only what compiled has parts").code;
        Ok((index, graph.compiler(index).hook(bundling::leave_out(code, parts.iter().copied()))?))
    };
    let hooked = dropped.par_iter().map(hook_again).collect::<Result<Vec<_>, LoadError>>()?;
    let left_out = dropped.iter().map(|(&index, parts)| (graph.nodes[index].place.name.clone(), parts.len())).collect();
    for (index, compiled) in hooked {
        graph.nodes[index].loaded = Some(Ok(compiled));
    }
    Ok(left_out)
}

fn are_mostly_among(names: Vec<&String>, recorded: &BTreeSet<String>) -> bool {
    2 * names.iter().filter(|name| recorded.contains(**name)).count() > names.len()
}

/// The code of an ES module that a bundler would get.
fn source_of(node: &Node) -> Option<&str> {
    let compiled = node.compiled().filter(|compiled| node.place.for_bundler && compiled.unit.goal == Goal::Module)?;
    Some(&compiled.code.code)
}

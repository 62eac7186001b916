//! What a bundler does to the text of a module. Which modules get it, and with which settings, is up to the caller.

mod define;
mod effects;
mod parts;

pub use define::{Definitions, define};
pub use effects::Effect;
pub use parts::{ModuleParts, Part, Use, leave_out, parts};

use crate::analysis::{Analysis, Role};
use crate::{Error, Goal, on_large_stack, parse};

/// Whether a file imports or requires others, and so is not for a classic script tag.
pub fn needs_bundler(source: &str, file: &str) -> Result<bool, Error> {
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, file, Goal::CommonJs)?;
        let analysis = Analysis::new(&program, source, goal);
        let has = |role: Role, names: &[&str]| {
            analysis.references.iter().any(|reference| reference.role == role && names.contains(&&*reference.name))
        };
        let requires = !analysis.links.lazy_requests.is_empty() && has(Role::Callee, &["require"]);
        // A UMD file asks first whether it is under CommonJS.
        let asks = has(Role::Typeof, &["module", "exports", "require"]);
        Ok(goal == Goal::Module || requires && !asks)
    })
}

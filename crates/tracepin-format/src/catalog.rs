//! The functions and variables of a program, with what is needed to find each one again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// Indexes in `parent`, `owner`, `binding` and `refs` point into these two lists.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// In source order, file by file, so a function comes before those inside it.
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// For a whole program, the names that throw wherever code gets to them. Version 1 has none stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hazards: Option<BTreeMap<Hazard, BTreeSet<String>>>,
}

/// Why the use of a name throws.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Hazard {
    /// Its file does not declare it, and no code makes it or asks whether it exists. The host may still have it.
    Undeclared,
    /// A constant or an import is assigned to.
    Constant,
    /// A `let`, a `const` or a class is used before its declaration.
    Early,
    /// An arrow function uses the `this` of the top level, which is the window or nothing.
    Receiver,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Function {
    /// Made of names, and unique in the catalog: `Body.setMass`, `makeAverager>return`.
    pub id: String,
    /// The last part of the id, as a person would call the function.
    pub name: String,
    pub file: String,
    pub loc: Loc,
    pub kind: FunctionKind,
    /// The function whose text holds this one.
    pub parent: Option<u32>,
    /// Stands where an IIFE or a bundler puts the body of a module.
    pub wrapper: bool,
    /// The variable that this function is declared as, or initialises.
    pub binding: Option<u32>,
    pub params: u32,
    /// Hash of the syntax, with local names erased and inner functions left out.
    pub shape: u32,
    /// For a class, the private names that it declares, in order, as cases spell them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub privates: Vec<String>,
    /// Sorted hashes of the property names, literals and globals in the function's own text.
    pub tokens: Vec<u32>,
    /// For a twin, a byte of each of the few tokens before it, and of those after it. The nearest come first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surroundings: Option<Surroundings>,
    /// The variables that its own text mentions, in order of first mention.
    pub refs: Vec<u32>,
    /// Set in a recorded bundle that has a source map. `id` and `name` are then those of the source, while `file`
    /// and `loc` stay the bundle's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Box<Origin>>,
}

pub type Surroundings = [Vec<u8>; 2];
/// How many tokens on each side of a function are its surroundings.
pub const NEAR_TOKENS: usize = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    #[serde(flatten)]
    pub source: Source,
    /// What it would be called without the map.
    pub bundled_id: String,
    pub bundled_name: String,
}

/// Where a function was written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub file: String,
    /// Its first line and its last.
    pub lines: [u32; 2],
}

impl Function {
    /// Where a person would look for it: by the source map, if there is one.
    pub fn source(&self) -> Source {
        let own = || Source { file: self.file.clone(), lines: [self.loc.start.line, self.loc.end.line] };
        self.origin.as_ref().map_or_else(own, |origin| origin.source.clone())
    }

    /// Its id in the text of its own file.
    pub fn bundled_id(&self) -> &str {
        self.origin.as_ref().map_or(&self.id, |origin| &origin.bundled_id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FunctionKind {
    Function,
    Arrow,
    Method,
    Getter,
    Setter,
    /// A class with its constructor and its field initialisers.
    Constructor,
    /// A class with no written constructor. It can be matched, but has no calls of its own.
    Class,
}

/// A variable that outlives a call: it is at module scope, or a closure captures it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Variable {
    /// `count`, `makeAverager:recent`, or `window.order` for a property of the global object.
    pub id: String,
    /// `this` stands for the receiver that an arrow function captures.
    pub name: String,
    pub file: String,
    /// The function that declares it; none at the top level of a file.
    pub owner: Option<u32>,
    /// Its position, if it is a plain parameter.
    pub param: Option<u32>,
    /// Hash of its initialiser, made like [`Function::shape`]; 0 without one.
    pub shape: u32,
    /// The variables that its initialiser mentions.
    pub refs: Vec<u32>,
}

/// As in ESTree: lines from 1, columns from 0 in UTF-16 units, end exclusive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Loc {
    pub start: Position,
    pub end: Position,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// The hash of a name or a literal. It is stored, so it must be the same on every machine and in every release.
pub fn token(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Catalog {
    /// Whether only wrappers enclose whatever has this parent.
    pub fn is_module_scope(&self, parent: Option<u32>) -> bool {
        parent.is_none_or(|index| self.functions[index as usize].wrapper)
    }

    /// The module-scope function that encloses this one, or itself.
    pub fn owner(&self, mut index: u32) -> u32 {
        while let Some(parent) = self.functions[index as usize].parent {
            if self.functions[parent as usize].wrapper {
                break;
            }
            index = parent;
        }
        index
    }
}

/// Whether a name is a minifier's, which the next build may change again.
pub fn is_minified(name: &str) -> bool {
    name.len() <= 2
}

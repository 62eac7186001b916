//! The original or the candidate, as a worker reads it.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::Hazard;

/// For each page key, then each recorded script key: the files that run in its place. The page `*` is every page.
pub type Plan = BTreeMap<String, BTreeMap<String, Vec<usize>>>;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProgramDescription<'a> {
    /// Changes with any source.
    pub digest: String,
    pub files: Vec<FileDescription<'a>>,
    /// For each entry of the program's catalog, the recorded id that it matches.
    pub functions: &'a [Option<String>],
    pub variables: &'a [Option<String>],
    /// Each function's own id, for messages.
    pub labels: Vec<&'a str>,
    pub scripts: &'a Plan,
    /// Files that a test names and no page loads. They run after the boot.
    pub extra: &'a [usize],
    /// Renamed properties, as `{recorded: today}`.
    pub properties: &'a BTreeMap<String, String>,
    /// For the catalog index of a class, its renamed private names, as `{today: recorded}`.
    pub privates: &'a BTreeMap<u32, BTreeMap<String, String>>,
    pub undeclared: &'a Undeclared,
}

/// What the boot test needs to know to tell whether today's code misses a name.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undeclared {
    pub names: Vec<UndeclaredName>,
    /// Beside them, those that are declared, but not as their use needs it.
    pub misused: Vec<MisusedName>,
    /// Code in a page's attributes has been edited, and a global may have been there only for that.
    pub has_edited_handlers: bool,
}

/// A name that a file or a page's markup uses, and that no script declares.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UndeclaredName {
    pub name: String,
    pub home: Home,
    /// In words.
    pub users: String,
    pub was: Was,
    /// The id of the recorded variable that it meant.
    pub variable: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct MisusedName {
    pub name: String,
    /// In words.
    pub users: String,
    pub hazard: Hazard,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Home {
    /// By its name.
    File(String),
    /// By its key.
    Page(String),
}

/// What a name was in the recorded code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Was {
    Undeclared,
    /// Not needed from outside: a local variable, a global that the code made or asked for, or no name at all.
    Unneeded,
    /// Often a wrapper's name for a global.
    Parameter,
    Variable,
    /// A variable that has another name today.
    Renamed,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileDescription<'a> {
    /// For messages.
    pub name: &'a str,
    /// The key of its URL.
    pub key: Option<&'a str>,
    pub goal: FileGoal,
    /// The path of the text that the user wrote.
    #[schemars(with = "String")]
    pub source: Utf8PathBuf,
    /// The path of each hooked text that was built.
    #[schemars(with = "BTreeMap<String, String>")]
    pub code: BTreeMap<Watch, Utf8PathBuf>,
    pub tables: &'a Tables,
    /// The file of each static import.
    pub requests: &'a [usize],
    /// The file of each specifier of `import()` and `require()`.
    pub lazy: &'a BTreeMap<String, usize>,
    /// It imports a name that is not exported.
    pub link_error: Option<&'a str>,
    pub first_function: u32,
    pub first_variable: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileGoal {
    Script,
    Module,
    CommonJs,
    Json,
}

/// How closely a run is watched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Watch {
    /// Only the membrane and which functions run: for state replays.
    Host,
    /// Objects, variables and steps too: for running cases.
    Cases,
    /// Each call's inputs and end too: for carving.
    Calls,
    /// Writes and call sites too: for shadow runs.
    Shadow,
}

/// What the runtime needs to know of a file beside its code. Numbers are the file's own, from 0.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tables {
    /// For each function: the byte offsets of its text, and the tracked scope around it.
    pub functions: Vec<(u32, u32, usize)>,
    /// For each function: the offsets of its body. A class's is its constructor's, if it has one.
    #[serde(skip)]
    pub bodies: Vec<Option<(u32, u32)>>,
    /// The functions whose closures hold state that the hooks cannot read.
    #[serde(skip)]
    pub sealed: Vec<u32>,
    /// For each async function or generator: which it is.
    pub kinds: BTreeMap<usize, Resumable>,
    /// For each variable: its name and scope, which is -1 for the global object and -2 for an import.
    pub variables: Vec<(String, i64)>,
    /// The variables at module scope.
    pub module_variables: Vec<u32>,
    /// Each variable that is declared as a function, with that function.
    pub declarations: Vec<(u32, usize)>,
    /// For each branch: its function, or -1 at the top level.
    pub branches: Vec<i64>,
    /// The requests of `export *`.
    pub stars: Vec<usize>,
    /// The names that it uses and does not declare.
    pub free_names: Vec<FreeName>,
    /// The uses of its own names that throw.
    #[serde(skip)]
    pub misuses: Vec<Misuse>,
}

#[derive(Debug, Clone)]
pub struct Misuse {
    pub name: String,
    /// None stands for the top level.
    pub user: Option<u32>,
    pub hazard: Hazard,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct FreeName {
    pub name: String,
    /// The functions that use it. None stands for the top level.
    #[serde(skip)]
    pub users: Vec<Option<u32>>,
    /// The file does more than assign to it.
    #[serde(skip)]
    pub is_read: bool,
    /// The file asks whether it exists, or makes it by assigning to it.
    #[serde(skip)]
    pub is_optional: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Resumable {
    Async,
    Generator,
    AsyncGenerator,
}

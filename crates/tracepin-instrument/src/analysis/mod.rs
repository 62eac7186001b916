//! What one walk of the tree learns: scopes, functions, and each place that a pass may rewrite.

mod collect;
mod functions;
mod modules;
pub mod patterns;
mod resolve;
mod scopes;
mod sealed;

pub use functions::private_key;
pub use modules::{Export, Import, Links, MODULE_REQUIRE, default_export_name};
use rustc_hash::FxHashMap;
pub use scopes::{Declared, Scopes};
use swc_core::atoms::Atom;
use swc_core::ecma::ast::Program;
use tracepin_format::catalog::FunctionKind;

use crate::Goal;
use crate::text::Range;

#[derive(Default)]
pub struct Analysis {
    /// The file's own scope comes first.
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding>,
    /// The bindings that outlive a call; a binding's place here is its variable number.
    pub variables: Vec<usize>,
    pub references: Vec<Reference>,
    /// The offset of each written name that declares a binding, with that binding.
    pub declarations: Vec<(u32, usize)>,
    /// Each function in a block of sloppy code, with the variable of its name around that block.
    pub hoisted_twins: Vec<(usize, usize)>,
    pub functions: Vec<Function>,
    pub links: Links,
    /// Each `this` that may be the real global object.
    pub global_this: Vec<Range>,
    /// Each callee of `new` that starts with `this`.
    pub constructed: Vec<Range>,
    /// Each `**`: the whole expression, and the gap that holds the operator.
    pub powers: Vec<(Range, Range)>,
    /// The function around each `super` and `new.target`.
    call_users: Vec<Option<usize>>,
    pub evals: Vec<DirectEval>,
    /// The inside of each `catch` block that names its error, and that name.
    pub catches: Vec<(Range, Atom)>,
    /// Each outermost `with` statement, and the scope that it stands in.
    pub withs: Vec<(Range, usize)>,
    /// Object literals that define a function, with the scope that they stand in.
    pub literals: Vec<(Range, usize)>,
    /// The expression statements, by their start.
    pub statements: Vec<Range>,
    /// Where code may go first: after the directives.
    pub prologue: u32,
}

pub struct DirectEval {
    /// Its argument.
    pub text: Range,
    pub scope: usize,
    pub strict: bool,
    pub in_with: bool,
}

pub struct Scope {
    pub parent: Option<usize>,
    /// The function whose call makes this scope.
    pub function: Option<usize>,
    pub site: Site,
    names: FxHashMap<Atom, usize>,
    /// Its variable numbers.
    pub variables: Vec<u32>,
    /// The functions that are declared in it.
    pub hoisted: Vec<Atom>,
}

/// Where code can stand that sees all of a scope's bindings.
#[derive(Clone, Copy)]
pub enum Site {
    /// Before a list of statements.
    Statements(Range),
    /// Around the single statement that is a loop's body.
    Body(Range),
    /// Among the cases of a switch.
    Switch { statement: Range, cases: Range },
    /// Around a field's initialiser.
    Expression(Range),
    /// The scope of a function's or class's own name.
    Nowhere,
}

pub struct Binding {
    pub name: Atom,
    pub scope: usize,
    pub kind: BindingKind,
    pub init: Option<Range>,
    pub variable: Option<u32>,
    /// A property of the global object.
    pub global: bool,
    pub assigned: bool,
    captured: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BindingKind {
    Var,
    Let,
    /// With the offset of its keyword.
    Const(u32),
    Function,
    Param(Option<u32>),
    Import(usize),
    This,
    OwnName,
}

pub struct Reference {
    pub name: Atom,
    pub range: Range,
    pub scope: usize,
    pub role: Role,
    /// Written as `{ name }`.
    pub shorthand: bool,
    pub strict: bool,
    pub in_with: bool,
    pub binding: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Callee,
    Typeof,
    Delete,
    /// With an expression that is evaluated before or as it is written.
    Write(Range),
}

pub struct Function {
    pub kind: FunctionKind,
    /// As `toString` shows it: the whole class for a constructor.
    pub text: Range,
    /// As ESTree has it.
    pub range: Range,
    /// The start of its node in swc's tree, by which other walks find it.
    pub key: u32,
    pub parent: Option<usize>,
    /// The scope that its text stands in.
    pub outer: usize,
    pub form: Form,
    /// For a class, what stands between its braces.
    pub members: Range,
    /// For a class, each private name that it declares, with the label of the symbol that stands for it.
    pub privates: Vec<(Atom, String)>,
    /// None for a class with no constructor.
    pub call: Option<Call>,
    pub strict: bool,
    pub in_with: bool,
    pub binding: Option<usize>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Form {
    Declaration,
    /// With the name that it has, or that the language infers from its place.
    Expression {
        own: Option<Atom>,
        inferred: Option<Atom>,
    },
    /// Part of an object literal or a class, or a class itself.
    Member,
}

/// The parts of a function that a call runs.
pub struct Call {
    /// The words before its name, such as `async`.
    pub modifiers: Range,
    /// With the brackets; an arrow's is empty.
    pub params: Range,
    /// Those that are plain names.
    pub names: Vec<Atom>,
    pub count: u32,
    /// What `length` says.
    pub length: u32,
    /// How deep the patterns among them reach.
    pub levels: u32,
    /// The statements after the directives, or an arrow's expression.
    pub body: Range,
    pub concise: bool,
    pub end: u32,
    pub is_async: bool,
    pub is_generator: bool,
    /// `this` does not exist on entry.
    pub derived: bool,
    /// Its declarations would mean something else inside an added block.
    pub clashes: bool,
    pub has_with: bool,
    /// A direct `eval` may declare variables in it.
    pub has_eval: bool,
    pub asm: bool,
    /// Each `return` statement, with its operand.
    pub returns: Vec<(Range, Option<Range>)>,
}

impl Analysis {
    pub fn new(program: &Program, source: &str, goal: Goal) -> Self {
        let mut analysis = collect::collect(program, source, goal);
        analysis.resolve(goal);
        analysis
    }

    pub fn function_of(&self, reference: &Reference) -> Option<usize> {
        self.scopes[reference.scope].function
    }

    pub fn chain(&self, scope: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The names that code in this scope finds before it comes to the global object.
    pub fn local_names(&self, scope: usize) -> Vec<&str> {
        let locals = self.bindings_around(scope).map(|index| &self.bindings[index]);
        let locals = locals.filter(|binding| !binding.global && binding.kind != BindingKind::This);
        let mut names: Vec<&str> = locals.map(|binding| binding.name.as_str()).collect();
        names.sort_unstable();
        names
    }

    fn bindings_around(&self, scope: usize) -> impl Iterator<Item = usize> + '_ {
        self.chain(scope).flat_map(|scope| self.scopes[scope].names.values().copied())
    }

    /// The bindings of other functions that code in this scope could name.
    pub fn outer_bindings(&self, scope: usize) -> impl Iterator<Item = usize> + '_ {
        self.bindings_around(scope).filter(move |&index| {
            let binding = &self.bindings[index];
            let is_variable = !matches!(binding.kind, BindingKind::This | BindingKind::Import(_));
            is_variable && self.scopes[binding.scope].function != self.scopes[scope].function
        })
    }

    /// The innermost scope around `scope` that has variables, and is set up before the offset `at`.
    pub fn tracked_scope(&self, scope: usize, at: u32) -> usize {
        let visible = |&index: &usize| {
            let scope = &self.scopes[index];
            let start = match scope.site {
                Site::Statements(range) | Site::Body(range) | Site::Expression(range) => range.start,
                Site::Switch { cases, .. } => cases.start,
                Site::Nowhere => return false,
            };
            !scope.variables.is_empty() && start <= at
        };
        self.chain(scope).find(visible).unwrap_or(0)
    }
}

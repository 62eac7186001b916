//! The top level of an ES module, cut into the parts that a bundler keeps or leaves out.
//!
//! ```js
//! const probe = /* @__PURE__ */ new Mesh();        class Shadow extends probe.constructor {}
//! const probe = /* @__PURE__ */ 0&&(new Mesh());   let Shadow=0&&class Shadow extends probe.constructor {};
//! ```
//!
//! A part that is left out keeps its text and its names, so the catalog and the exports stay whole.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};
use tracepin_format::catalog::FunctionKind;

use super::effects::{Effect, Judge};
use crate::analysis::patterns::pattern_names;
use crate::analysis::{Analysis, BindingKind, Export, Import, Reference, Scopes, default_export_name};
use crate::splice::Edits;
use crate::text::Range;
use crate::{Error, Goal, Transpiled, on_large_stack, parse};

pub struct ModuleParts {
    /// In source order.
    pub parts: Vec<Part>,
    pub exports: Vec<(String, Use)>,
    /// The requests of `export *`.
    pub stars: Vec<usize>,
}

pub struct Part {
    /// The top-level names that it declares, or adds a member to. It is needed when one of them is.
    pub names: Vec<String>,
    pub uses: Vec<Use>,
    /// Those of `uses` that it may reach while its module loads.
    pub uses_at_load: Vec<Use>,
    pub effect: Effect,
    /// It makes a call that only its mark lets a bundler drop.
    pub has_pure_call: bool,
    range: Range,
    form: Form,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Use {
    Local(String),
    /// A request, and the name that is taken from it; none for its whole namespace.
    Import(usize, Option<String>),
}

/// How a part is kept from running.
enum Form {
    /// A function's declaration, or a variable with no value.
    NeverRuns,
    /// It cannot be, as with a pattern, which would throw on any stand-in.
    Fixed,
    UnnamedClass,
    Value(Range),
    Statement,
    /// `whole` starts at any `export default`.
    Class {
        whole: Range,
        is_default: bool,
    },
}

/// None for CommonJS, and for a module in which `eval` hides what is needed.
pub fn parts(source: &str, file: &str) -> Result<Option<ModuleParts>, Error> {
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, file, Goal::CommonJs)?;
        let Program::Module(module) = &program else { return Ok(None) };
        let analysis = Analysis::new(&program, source, goal);
        if analysis.references.iter().any(|reference| reference.name == "eval") {
            return Ok(None);
        }
        let judge = Judge { source, scopes: &Scopes::new(&analysis), saw_pure_call: false };
        let mut cutter = Cutter { judge, parts: Vec::new(), own_objects: FxHashSet::default() };
        module.body.iter().for_each(|item| cutter.item(item));
        let mut parts = cutter.parts;
        note_uses(&mut parts, module, &analysis);

        let export = |(name, export): &(String, Export)| match export {
            Export::Local(local) => (name.clone(), use_of(&analysis, local, None)),
            Export::From(Import { request, name: inner }) => (name.clone(), Use::Import(*request, inner.clone())),
        };
        let exports = analysis.links.exports.iter().map(export).collect();
        Ok(Some(ModuleParts { parts, exports, stars: analysis.links.stars.clone() }))
    })
}

/// The parts are of this module's code.
pub fn leave_out<'a>(module: &Transpiled, parts: impl IntoIterator<Item = &'a Part>) -> Transpiled {
    let mut edits = Edits::default();
    for part in parts {
        match part.form {
            Form::NeverRuns | Form::Fixed => {}
            Form::UnnamedClass => edits.wrap(part.range, "0&&(", ");"),
            Form::Value(value) => edits.wrap(value, "0&&(", ")"),
            Form::Statement => edits.wrap(part.range, "if(0){", "}"),
            Form::Class { whole, is_default } => {
                let name = &part.names[0];
                let export = if is_default { format!("export{{{name} as default}};") } else { String::new() };
                edits.replace(Range::new(whole.start, part.range.start), "");
                edits.wrap(whole, format!("let {name}=0&&"), format!(";{export}"));
            }
        }
    }
    module.followed_by(edits.apply(&module.code, &[], false))
}

impl Part {
    /// Whether loading its module does anything for it but declare names.
    pub fn runs(&self) -> bool {
        !matches!(self.form, Form::NeverRuns)
    }

    pub fn can_be_left_out(&self) -> bool {
        !matches!(self.form, Form::Fixed)
    }
}

struct Cutter<'a> {
    judge: Judge<'a>,
    parts: Vec<Part>,
    /// The classes, functions and object literals so far. Adding to one of them changes nothing else.
    own_objects: FxHashSet<String>,
}

impl Cutter<'_> {
    fn item(&mut self, item: &ModuleItem) {
        match item {
            ModuleItem::Stmt(Stmt::Decl(declaration))
            | ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl { decl: declaration, .. })) => {
                self.declaration(declaration)
            }
            ModuleItem::Stmt(statement) => self.statement(statement),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(export)) => {
                self.value(default_export_name(self.judge.source), Range::of(export), &export.expr)
            }
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export)) => self.default_declaration(export),
            ModuleItem::ModuleDecl(_) => {}
        }
    }

    fn declaration(&mut self, node: &Decl) {
        let range = Range::of(node);
        match node {
            Decl::Fn(function) => self.function(function.ident.sym.to_string(), range),
            Decl::Class(ClassDecl { ident, class, .. }) => {
                self.class(ident, class, range, Form::Class { whole: range, is_default: false })
            }
            Decl::Var(list) => list.decls.iter().for_each(|declarator| self.declarator(declarator)),
            _ => self.add(Vec::new(), range, Effect::Possible, Form::Fixed),
        }
    }

    fn default_declaration(&mut self, export: &ExportDefaultDecl) {
        let range = Range::of(&export.decl);
        let unnamed = || default_export_name(self.judge.source);
        match &export.decl {
            DefaultDecl::Fn(FnExpr { ident, .. }) => {
                self.function(ident.as_ref().map_or_else(unnamed, |name| name.sym.to_string()), range)
            }
            DefaultDecl::Class(ClassExpr { ident: Some(name), class }) => {
                self.class(name, class, range, Form::Class { whole: Range::of(export), is_default: true })
            }
            DefaultDecl::Class(ClassExpr { class, .. }) => {
                let name = unnamed();
                let effect = self.judge.class(class, None);
                self.add(vec![name], range, effect, Form::UnnamedClass);
            }
            DefaultDecl::TsInterfaceDecl(_) => {}
        }
    }

    fn declarator(&mut self, node: &VarDeclarator) {
        let range = Range::of(node);
        match (node.name.as_ident(), &node.init) {
            (Some(name), Some(value)) => self.value(name.sym.to_string(), range, value),
            (Some(name), None) => self.add(vec![name.sym.to_string()], range, Effect::None, Form::NeverRuns),
            (None, _) => {
                let names = pattern_names(&node.name).iter().map(ToString::to_string).collect();
                self.add(names, range, Effect::Possible, Form::Fixed);
            }
        }
    }

    fn statement(&mut self, node: &Stmt) {
        let range = Range::of(node);
        let Stmt::Expr(ExprStmt { expr, .. }) = node else {
            let effect = if node.is_empty() { Effect::None } else { Effect::Possible };
            return self.add(Vec::new(), range, effect, Form::Statement);
        };
        let addition =
            Judge::addition(expr).and_then(|(holder, value)| Some((holder.as_ident()?.sym.to_string(), value)));
        let (names, effect) = match addition.filter(|(holder, _)| self.own_objects.contains(holder)) {
            Some((holder, value)) => (vec![holder], self.judge.expression(value).max(Effect::Unlikely)),
            None => (Vec::new(), self.judge.expression(expr)),
        };
        self.add(names, range, effect, Form::Statement);
    }

    fn function(&mut self, name: String, range: Range) {
        self.own_objects.insert(name.clone());
        self.add(vec![name], range, Effect::None, Form::NeverRuns);
    }

    fn class(&mut self, name: &Ident, node: &Class, range: Range, form: Form) {
        self.own_objects.insert(name.sym.to_string());
        let effect = self.judge.class(node, Some(name));
        self.add(vec![name.sym.to_string()], range, effect, form);
    }

    fn value(&mut self, name: String, range: Range, value: &Expr) {
        let inner = value.unwrap_parens();
        if matches!(inner, Expr::Fn(_) | Expr::Arrow(_)) {
            return self.function(name, range);
        }
        if inner.is_class() || inner.is_object() {
            self.own_objects.insert(name.clone());
        }
        let effect = self.judge.expression(value);
        self.add(vec![name], range, effect, Form::Value(Range::of(value)));
    }

    fn add(&mut self, names: Vec<String>, range: Range, effect: Effect, form: Form) {
        let has_pure_call = std::mem::take(&mut self.judge.saw_pure_call);
        self.parts.push(Part { names, uses: Vec::new(), uses_at_load: Vec::new(), effect, has_pure_call, range, form });
    }
}

fn note_uses(parts: &mut [Part], module: &Module, analysis: &Analysis) {
    let mut members = Members::default();
    module.visit_with(&mut members);
    let is_top_level = |reference: &&Reference| reference.binding.is_some_and(|it| analysis.bindings[it].scope == 0);
    for reference in analysis.references.iter().filter(is_top_level) {
        let at = reference.range.start;
        let part = &mut parts[parts.partition_point(|part| part.range.end <= at)];
        let used = use_of(analysis, &reference.name, members.0.get(&at));
        // A class's static fields count as part of its constructor.
        let kind = analysis.function_of(reference).map(|function| analysis.functions[function].kind);
        if matches!(kind, None | Some(FunctionKind::Class | FunctionKind::Constructor)) {
            part.uses_at_load.push(used.clone());
        }
        part.uses.push(used);
    }
}

/// `member` is the name after the dot, which is all that `namespace.member` needs.
fn use_of(analysis: &Analysis, name: &str, member: Option<&String>) -> Use {
    match analysis.top_level(name).map(|binding| binding.kind) {
        Some(BindingKind::Import(import)) => {
            let Import { request, name } = &analysis.links.imports[import];
            Use::Import(*request, name.as_ref().or(member).cloned())
        }
        _ => Use::Local(name.into()),
    }
}

/// For each `a.b`, by its offset: `b`.
#[derive(Default)]
struct Members(FxHashMap<u32, String>);

impl Visit for Members {
    noop_visit_type!();

    fn visit_member_expr(&mut self, node: &MemberExpr) {
        if let (Expr::Ident(holder), MemberProp::Ident(name)) = (&*node.obj, &node.prop) {
            self.0.insert(Range::of(holder).start, name.sym.to_string());
        }
        node.visit_children_with(self);
    }
}

//! The part of the walk that reads imports and exports.

use swc_core::atoms::Atom;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::VisitWith;

use super::BindingKind;
use super::collect::Collector;
use super::patterns::pattern_names;
use crate::text::{Range, find_token};

/// How an ES module that is meant for a bundler reaches `require`.
pub const MODULE_REQUIRE: &str = "import.meta.require";

#[derive(Default)]
pub struct Links {
    /// The specifiers of the modules that must run first, in order.
    pub requests: Vec<String>,
    /// The literal specifiers of `import()` and `require()`.
    pub lazy_requests: Vec<String>,
    /// The specifiers that are imported `with { type: … }`.
    pub typed: Vec<String>,
    /// The requests `with { type: 'css' }`, whose default export is an object of the host's.
    pub sheets: Vec<usize>,
    pub imports: Vec<Import>,
    pub exports: Vec<(String, Export)>,
    /// The requests of `export *`.
    pub stars: Vec<usize>,
    /// Module syntax, and the script syntax that takes its place.
    pub replacements: Vec<(Range, String)>,
    /// The value of `export default`, where it must become a statement that names it.
    pub default_value: Option<Range>,
    /// Each `import(`, up to its bracket.
    pub dynamic: Vec<Range>,
    pub metas: Vec<Range>,
    pub awaits: Vec<Range>,
    /// `awaits` leaves out the waits inside these.
    pub awaiting_loops: Vec<AwaitingLoop>,
}

/// An outermost top-level `for await`. It moves into a function, so its `var`s become assignments.
pub struct AwaitingLoop {
    /// With its labels.
    pub whole: Range,
    pub variables: Vec<Atom>,
    /// Each `var` keyword, and what takes its place.
    pub keywords: Vec<(Range, &'static str)>,
}

#[derive(Debug, Clone)]
pub struct Import {
    pub request: usize,
    /// None for the whole namespace.
    pub name: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Export {
    Local(Atom),
    From(Import),
}

impl Links {
    /// The specifier of the style sheet that an import binds, if it binds one.
    pub fn sheet_of(&self, import: usize) -> Option<&str> {
        let Import { request, name } = &self.imports[import];
        (self.sheets.contains(request) && name.as_deref() == Some("default")).then(|| &*self.requests[*request])
    }
}

impl Collector<'_> {
    /// Whether a wait here is at the top level, and in no `for await`.
    pub fn awaits_in_module(&self, wait: Range) -> bool {
        let loops = &self.found.links.awaiting_loops;
        self.place.function.is_none() && loops.last().is_none_or(|last| last.whole.end <= wait.start)
    }

    pub fn awaiting_loop(&mut self, whole: Range) {
        if self.awaits_in_module(whole) {
            self.found.links.awaiting_loops.push(AwaitingLoop { whole, variables: Vec::new(), keywords: Vec::new() });
        }
    }

    pub fn hoist_from_awaiting_loop(&mut self, node: &VarDecl) {
        let start = Range::of(node).start;
        let Some(around) = self.found.links.awaiting_loops.last_mut().filter(|last| start < last.whole.end) else {
            return;
        };
        // A lone target may be the head of a loop. Any other may start with a brace, as no statement can.
        let is_lone_target = matches!(&node.decls[..], [declarator] if declarator.init.is_none());
        around.keywords.push((Range::new(start, start + "var".len() as u32), if is_lone_target { "" } else { "0," }));
        around.variables.extend(node.decls.iter().flat_map(|declarator| pattern_names(&declarator.name)));
    }

    pub fn note_request(&mut self, node: &CallExpr) {
        let lazy = match &node.callee {
            Callee::Import(keyword) => {
                let start = Range::of(keyword).start;
                let open = find_token(self.source, Range::new(start, Range::of(node).end), "(").unwrap_or_default();
                self.found.links.dynamic.push(Range::new(start, open.end));
                true
            }
            // What `require` in an ES module has become.
            Callee::Expr(callee) if Range::of(callee).text(self.source) == MODULE_REQUIRE => true,
            // Only a CommonJS file has the `require` that loads files.
            Callee::Expr(callee) => {
                callee.is_ident_ref_to("require")
                    && self.found.top_level("require").is_some_and(|found| found.kind == BindingKind::Param(None))
            }
            Callee::Super(_) => false,
        };
        let literal = match node.args.first().filter(|_| lazy).map(|argument| &*argument.expr) {
            Some(Expr::Lit(Lit::Str(text))) => Some(text.value.to_string_lossy().into_owned()),
            Some(Expr::Tpl(template)) if template.exprs.is_empty() => Some(template.quasis[0].raw.to_string()),
            _ => None,
        };
        self.found.links.typed.extend(literal.clone().filter(|_| node.args.len() > 1));
        self.found.links.lazy_requests.extend(literal);
    }

    pub fn module_declaration(&mut self, node: &ModuleDecl) {
        let whole = Range::of(node);
        let (mut end, mut replacement) = (whole.end, ";".to_string());
        match node {
            ModuleDecl::Import(import) => self.import(import),
            ModuleDecl::ExportAll(all) => {
                let request = self.request(&all.src, all.with.as_deref());
                self.found.links.stars.push(request);
            }
            ModuleDecl::ExportNamed(named) => self.export_list(named),
            ModuleDecl::ExportDecl(export) => {
                end = Range::of(&export.decl).start;
                export.decl.visit_with(self);
                for name in declared_names(&export.decl) {
                    self.found.links.exports.push((name.to_string(), Export::Local(name)));
                }
            }
            ModuleDecl::ExportDefaultDecl(export) => {
                end = Range::of(&export.decl).start;
                self.default_declaration(&export.decl, &mut replacement);
            }
            ModuleDecl::ExportDefaultExpr(export) => {
                end = Range::of(&export.expr).start;
                let (name, binding) = self.default_value(Range::of(&export.expr));
                replacement = format!(";let {name}=");
                self.named_value(Some(&"default".into()), Some(binding), &export.expr);
            }
            _ => {}
        }
        self.found.links.replacements.push((Range::new(whole.start, end), replacement));
    }

    fn default_declaration(&mut self, node: &DefaultDecl, replacement: &mut String) {
        match node {
            DefaultDecl::Fn(FnExpr { ident, function }) => {
                let name = ident.as_ref().map_or_else(|| self.default_name(), |name| name.sym.clone());
                if ident.is_none() {
                    let open = find_token(self.source, Range::of(&**function), "(").unwrap_or_default();
                    let keyword = Range::new(Range::of(&**function).start, open.start);
                    let keyword =
                        find_token(self.source, keyword, "*").or(find_token(self.source, keyword, "function"));
                    let at = keyword.unwrap_or_default().end;
                    self.found.links.replacements.push((Range::new(at, at), format!(" {name}")));
                }
                self.declared_function(&name, ident.as_ref(), function);
                self.found.links.exports.push(("default".into(), Export::Local(name)));
            }
            DefaultDecl::Class(ClassExpr { ident: Some(name), class }) => {
                let binding = self.declare_written(name, BindingKind::Let);
                self.class(class, Some(binding));
                self.found.links.exports.push(("default".into(), Export::Local(name.sym.clone())));
            }
            DefaultDecl::Class(ClassExpr { class, .. }) => {
                let (name, binding) = self.default_value(Range::of(&**class));
                *replacement = format!(";let {name}=");
                self.class(class, Some(binding));
            }
            DefaultDecl::TsInterfaceDecl(_) => {}
        }
    }

    fn default_value(&mut self, value: Range) -> (Atom, usize) {
        let name = self.default_name();
        let binding = self.declare(&name, BindingKind::Let);
        self.found.bindings[binding].init = Some(value);
        self.found.links.default_value = Some(value);
        self.found.links.exports.push(("default".into(), Export::Local(name.clone())));
        (name, binding)
    }

    fn default_name(&self) -> Atom {
        default_export_name(self.source).into()
    }

    fn import(&mut self, node: &ImportDecl) {
        let request = self.request(&node.src, node.with.as_deref());
        let attributes = node.with.as_deref().and_then(ObjectLit::as_import_with);
        let is_sheet = attributes.is_some_and(|with| with.get("type").is_some_and(|kind| kind.value == "css"));
        self.found.links.sheets.extend(is_sheet.then_some(request));
        for specifier in &node.specifiers {
            let name = match specifier {
                ImportSpecifier::Named(named) => {
                    Some(named.imported.as_ref().map_or(named.local.sym.to_string(), text_of))
                }
                ImportSpecifier::Default(_) => Some("default".into()),
                ImportSpecifier::Namespace(_) => None,
            };
            self.declare_written(specifier.local(), BindingKind::Import(self.found.links.imports.len()));
            self.found.links.imports.push(Import { request, name });
        }
    }

    fn export_list(&mut self, node: &NamedExport) {
        let request = node.src.as_ref().map(|source| self.request(source, node.with.as_deref()));
        for specifier in &node.specifiers {
            let export = match (specifier, request) {
                (ExportSpecifier::Namespace(all), Some(request)) => {
                    (text_of(&all.name), Export::From(Import { request, name: None }))
                }
                (ExportSpecifier::Named(named), _) => {
                    let inner = text_of(&named.orig);
                    let outer = named.exported.as_ref().map_or(inner.clone(), text_of);
                    match request {
                        Some(request) => (outer, Export::From(Import { request, name: Some(inner) })),
                        None => (outer, Export::Local(inner.into())),
                    }
                }
                _ => continue,
            };
            self.found.links.exports.push(export);
        }
    }

    fn request(&mut self, specifier: &Str, attributes: Option<&ObjectLit>) -> usize {
        // Browsers have dropped `assert`.
        let keyword = |attributes| Range::new(Range::of(specifier).end, Range::of(attributes).start).text(self.source);
        let is_typed = attributes.is_some_and(|attributes| keyword(attributes).contains("with"));
        let specifier = specifier.value.to_string_lossy().into_owned();
        self.found.links.typed.extend(is_typed.then(|| specifier.clone()));
        self.found.links.requests.push(specifier);
        self.found.links.requests.len() - 1
    }
}

/// `defaultExport`, or the first of `defaultExport_2` and so on that the file does not use.
pub fn default_export_name(source: &str) -> String {
    let word = |c: char| c.is_alphanumeric() || matches!(c, '$' | '_');
    let taken = |name: &str| source.match_indices(name).any(|(at, _)| !source[at + name.len()..].starts_with(word));
    let mut name = "defaultExport".to_string();
    let mut number = 1;
    while taken(&name) {
        number += 1;
        name = format!("defaultExport_{number}");
    }
    name
}

fn text_of(name: &ModuleExportName) -> String {
    match name {
        ModuleExportName::Ident(name) => name.sym.to_string(),
        ModuleExportName::Str(text) => text.value.to_string_lossy().into_owned(),
    }
}

fn declared_names(node: &Decl) -> Vec<Atom> {
    let mut names = Vec::new();
    match node {
        Decl::Fn(function) => names.push(function.ident.sym.clone()),
        Decl::Class(class) => names.push(class.ident.sym.clone()),
        Decl::Var(list) => names.extend(list.decls.iter().flat_map(|declarator| pattern_names(&declarator.name))),
        _ => {}
    }
    names
}

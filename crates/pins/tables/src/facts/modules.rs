//! Imports and exports, as other names for the members of a file's exports.

use swc_core::atoms::Atom;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::VisitWith;
use tracepin_app::program::FileGoal;
use tracepin_instrument::syntax::Range;

use super::walk::{Walker, names_in};
use super::{Key, Path, Root, Value};

impl Walker<'_> {
    pub fn module_declaration(&mut self, node: &ModuleDecl) {
        let source = match node {
            ModuleDecl::Import(ImportDecl { src, .. }) | ModuleDecl::ExportAll(ExportAll { src, .. }) => Some(src),
            ModuleDecl::ExportNamed(list) => list.src.as_ref(),
            _ => None,
        };
        let specifier = source.map(|source| source.value.to_string_lossy().into_owned());
        self.specifiers.extend(specifier);
        let exports = Path::new(Root::Exports(self.index), Range::of(node));
        let export = |name: Atom| exports.then(Key::Name(name));
        match node {
            ModuleDecl::Import(import) => {
                for specifier in &import.specifiers {
                    let name = match specifier {
                        ImportSpecifier::Named(named) => {
                            Some(named.imported.as_ref().map_or(named.local.sym.clone(), atom))
                        }
                        ImportSpecifier::Default(_) => Some("default".into()),
                        ImportSpecifier::Namespace(_) => None,
                    };
                    self.alias(specifier.local(), self.imported(&import.src, name));
                }
            }
            ModuleDecl::ExportDecl(declaration) => {
                declaration.decl.visit_with(self);
                let names = match &declaration.decl {
                    Decl::Fn(FnDecl { ident, .. }) | Decl::Class(ClassDecl { ident, .. }) => vec![ident.clone()],
                    Decl::Var(list) => list.decls.iter().flat_map(|each| names_in(&each.name)).collect(),
                    _ => Vec::new(),
                };
                for name in names {
                    self.assign(export(name.sym.clone()), Value::Alias(self.name(&name), None), Some(0));
                }
            }
            ModuleDecl::ExportNamed(list) => {
                for specifier in &list.specifiers {
                    let (name, inner) = match specifier {
                        ExportSpecifier::Named(it) => (it.exported.as_ref().unwrap_or(&it.orig), Some(&it.orig)),
                        ExportSpecifier::Namespace(it) => (&it.name, None),
                        ExportSpecifier::Default(_) => continue,
                    };
                    let path = match (&list.src, inner) {
                        (Some(source), _) => self.imported(source, inner.map(atom)),
                        (_, Some(ModuleExportName::Ident(local))) => self.name(local),
                        _ => continue,
                    };
                    self.assign(export(atom(name)), Value::Alias(path, None), Some(0));
                }
            }
            ModuleDecl::ExportDefaultExpr(default) => self.define(export("default".into()), &default.expr, Some(0)),
            ModuleDecl::ExportDefaultDecl(default) => {
                let expression = match &default.decl {
                    DefaultDecl::Fn(function) => Expr::Fn(function.clone()),
                    DefaultDecl::Class(class) => Expr::Class(class.clone()),
                    DefaultDecl::TsInterfaceDecl(_) => return,
                };
                self.define(export("default".into()), &expression, Some(0));
            }
            ModuleDecl::ExportAll(all) => self.facts.stars.extend(self.requested(&all.src)),
            _ => {}
        }
    }

    fn requested(&self, specifier: &Str) -> Option<usize> {
        let position = self.specifiers.iter().position(|each| Some(each.as_str()) == specifier.value.as_str());
        self.file.requests.get(position?).copied()
    }

    fn imported(&self, specifier: &Str, name: Option<Atom>) -> Path {
        let file = self.requested(specifier);
        let exports = Path::new(file.map_or(Root::Value { fresh: false }, Root::Exports), Range::of(specifier));
        let is_module = file.is_some_and(|file| self.code.files[file].goal == FileGoal::Module);
        match name {
            Some(name) if is_module || name != "default" => exports.then(Key::Name(name)),
            _ => exports,
        }
    }
}

fn atom(name: &ModuleExportName) -> Atom {
    name.atom().into_owned()
}

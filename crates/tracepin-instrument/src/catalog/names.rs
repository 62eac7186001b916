//! A readable label for each function, from the place where it stands.
//!
//! ```js
//! Body.prototype.setMass = function () {};        // Body.setMass
//! addEventListener('load', function () {});       // on_load
//! define([], function () {});                     // a wrapper: the body of a module
//! ```

use rustc_hash::FxHashMap;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use crate::analysis::default_export_name;
use crate::text::Range;

#[derive(Clone, Default)]
pub struct Label {
    pub text: String,
    /// Stands where a module's body would, if only wrappers enclose it.
    pub wrapper: bool,
}

/// By the start of each function's node.
pub type Labels = FxHashMap<u32, Label>;

pub fn labels(program: &Program, source: &str) -> Labels {
    let mut namer = Namer { source, labels: FxHashMap::default(), aliases: FxHashMap::default() };
    program.visit_with(&mut namer);
    namer.labels
}

struct Namer<'a> {
    source: &'a str,
    labels: Labels,
    /// `var proto = Body.prototype` makes `proto` another word for `Body`.
    aliases: FxHashMap<String, String>,
}

/// Receivers that say nothing about what is put on them.
const ANONYMOUS_HOLDERS: [&str; 7] = ["window", "self", "globalThis", "global", "exports", "module", "prototype"];
/// Calls whose function arguments are module bodies.
const MODULE_CALLS: [&str; 7] =
    ["define", "register", "require", "__commonJS", "__esm", "parcelRegister", "loadModule"];

/// Without the prefix that keeps modules apart: Parcel's `$4f1c$export$add`, Closure's `module$contents$shop_add`.
fn written_name(name: &str) -> &str {
    let parcel = || ["$export$", "$var$"].iter().find_map(|mark| Some(name.strip_prefix('$')?.split_once(mark)?.1));
    let closure = || Some(name.strip_prefix("module$contents$")?.split_once('_')?.1);
    parcel().or_else(closure).filter(|rest| !rest.is_empty()).unwrap_or(name)
}

fn join(holder: &str, key: &str) -> String {
    if holder.is_empty() || key.is_empty() { format!("{holder}{key}") } else { format!("{holder}.{key}") }
}

fn key_text(key: &PropName) -> String {
    match key {
        PropName::Ident(name) => name.sym.to_string(),
        PropName::Str(text) => text.value.to_string_lossy().into_owned(),
        PropName::Num(number) => number.value.to_string(),
        PropName::BigInt(number) => number.value.to_string(),
        PropName::Computed(computed) => last_name(&computed.expr).unwrap_or("computed").into(),
    }
}

/// A path or a number, as in a bundler's table.
fn is_module_key(key: &str) -> bool {
    let extension = key.rsplit_once('.').map_or("", |(_, extension)| extension);
    key.contains('/') || matches!(extension, "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx") || key.parse::<u32>().is_ok()
}

fn last_name(expr: &Expr) -> Option<&str> {
    match expr.unwrap_parens() {
        Expr::Ident(name) => Some(&name.sym),
        Expr::Member(member) => member.prop.as_ident().map(|name| name.sym.as_str()),
        Expr::Seq(sequence) => last_name(sequence.exprs.last()?),
        Expr::Lit(Lit::Str(text)) => text.value.as_str(),
        _ => None,
    }
}

fn string_of(expr: &Expr) -> Option<&str> {
    expr.as_lit()?.as_str()?.value.as_str()
}

/// The function that a call runs on the spot: `(function () {})()` or `(function () {}).call(this)`.
fn immediate(callee: &Expr) -> Option<&Expr> {
    match callee.unwrap_parens() {
        function @ (Expr::Fn(_) | Expr::Arrow(_)) => Some(function),
        Expr::Member(member) if member.prop.is_ident_with("call") || member.prop.is_ident_with("apply") => {
            immediate(&member.obj)
        }
        _ => None,
    }
}

fn statements(function: &Expr) -> &[Stmt] {
    match function {
        Expr::Fn(function) => function.function.body.as_ref().map_or(&[], |body| &body.stmts),
        Expr::Arrow(arrow) => arrow.body.as_function_body().map_or(&[], |body| &body.stmts),
        _ => &[],
    }
}

fn is_anonymous(expr: &Expr) -> bool {
    matches!(expr.unwrap_parens(), Expr::Arrow(_) | Expr::Fn(FnExpr { ident: None, .. }))
}

fn is_holder(expr: &Expr) -> bool {
    matches!(expr.unwrap_parens(), Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) | Expr::Object(_) | Expr::Array(_))
}

impl Namer<'_> {
    fn path(&self, expr: &Expr) -> String {
        match expr.unwrap_parens() {
            Expr::Ident(name) if ANONYMOUS_HOLDERS.contains(&name.sym.as_str()) => String::new(),
            Expr::Ident(name) => self.aliases.get(name.sym.as_str()).cloned().unwrap_or_else(|| name.sym.to_string()),
            Expr::Member(member) => self.member_path(member),
            _ => String::new(),
        }
    }

    fn member_path(&self, member: &MemberExpr) -> String {
        let key = match &member.prop {
            MemberProp::Ident(name) if ANONYMOUS_HOLDERS.contains(&name.sym.as_str()) => "",
            MemberProp::Ident(name) => &name.sym,
            MemberProp::PrivateName(name) => &name.name,
            MemberProp::Computed(computed) => string_of(&computed.expr).unwrap_or(""),
        };
        join(&self.path(&member.obj), key)
    }

    /// The first label of a function stands: the walk comes from the outside, where more is known.
    fn label(&mut self, start: u32, text: &str, wrapper: bool) {
        self.labels.entry(start).or_insert_with(|| Label { text: written_name(text).into(), wrapper });
    }

    /// Labels the functions in a value that goes by `name`. `table` says that it may hold module bodies.
    fn value(&mut self, expr: &Expr, name: &str, table: bool) {
        match expr.unwrap_parens() {
            Expr::Fn(function) => {
                let own = function.ident.as_ref().map_or("", |own| &own.sym);
                self.label(Range::of(&*function.function).start, if name.is_empty() { own } else { name }, table);
            }
            Expr::Arrow(arrow) => self.label(Range::of(arrow).start, name, table),
            Expr::Class(class) => {
                let own = class.ident.as_ref().map_or("", |own| &own.sym);
                self.class(&class.class, if name.is_empty() { own } else { name });
            }
            Expr::Object(object) => self.object(object, name, table),
            Expr::Array(array) => {
                array.elems.iter().flatten().for_each(|element| self.value(&element.expr, name, table))
            }
            Expr::Cond(choice) => {
                [&choice.cons, &choice.alt].into_iter().for_each(|side| self.value(side, name, false))
            }
            Expr::Bin(binary) if binary.op.may_short_circuit() => self.value(&binary.right, name, false),
            Expr::Assign(assign) if !name.is_empty() => self.value(&assign.right, name, false),
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => self.call(callee, args, name),
            _ => {}
        }
    }

    fn object(&mut self, node: &ObjectLit, holder: &str, table: bool) {
        let properties = || node.props.iter().filter_map(|property| property.as_prop());
        // `{ key: 'area', get: function () {} }` is how compilers describe a class member.
        let described =
            properties().filter_map(|property| property.as_key_value()).find(|pair| key_text(&pair.key) == "key");
        let holder = join(holder, described.and_then(|pair| string_of(&pair.value)).unwrap_or(""));
        // SystemJS puts a module's statements in `{ setters: [], execute: function () {} }`.
        let has_setters = properties().filter_map(|p| p.as_key_value()).any(|pair| key_text(&pair.key) == "setters");
        for property in properties() {
            let (key, function, suffix) = match &**property {
                Prop::KeyValue(pair) => (&pair.key, None, ""),
                Prop::Method(method) => (&method.key, Some(&method.function), ""),
                Prop::Getter(getter) => (&getter.key, Some(&getter.function), "get"),
                Prop::Setter(setter) => (&setter.key, Some(&setter.function), "set"),
                _ => continue,
            };
            let key = key_text(key);
            let is_entry = || property.as_key_value().is_some_and(|pair| pair.value.is_array());
            let is_module = is_module_key(&key) || (has_setters && key == "execute") || (table && is_entry());
            let name =
                if key == "value" && described.is_some() { holder.clone() } else { join(&join(&holder, &key), suffix) };
            match (function, property.as_key_value()) {
                (Some(function), _) => self.label(Range::of(&**function).start, &name, is_module),
                (_, Some(pair)) => self.value(&pair.value, &name, is_module),
                _ => {}
            }
        }
    }

    fn class(&mut self, node: &Class, name: &str) {
        self.label(Range::of(node).start, name, false);
        let name = self.labels[&Range::of(node).start].text.clone();
        for member in &node.body {
            let (key, kind, function) = match member {
                ClassMember::Method(method) => (key_text(&method.key), method.kind, &method.function),
                ClassMember::PrivateMethod(method) => (format!("#{}", method.key.name), method.kind, &method.function),
                ClassMember::ClassProp(ClassProp { key, value: Some(value), .. }) => {
                    self.value(value, &join(&name, &key_text(key)), false);
                    continue;
                }
                ClassMember::PrivateProp(PrivateProp { key, value: Some(value), .. }) => {
                    self.value(value, &join(&name, &format!("#{}", key.name)), false);
                    continue;
                }
                _ => continue,
            };
            let suffix = match kind {
                MethodKind::Method => "",
                MethodKind::Getter => "get",
                MethodKind::Setter => "set",
            };
            self.label(Range::of(&**function).start, &join(&join(&name, &key), suffix), false);
        }
    }

    /// `name` is what the result goes by.
    fn call(&mut self, callee: &Expr, args: &[ExprOrSpread], name: &str) {
        let runs_now = immediate(callee);
        if let Some(function) = runs_now {
            self.value(function, &join(name, "module"), true);
            // `live = (function () { return function () {}; })()`
            let results = statements(function).iter().filter_map(|it| it.as_return_stmt()?.arg.as_deref());
            for result in results.filter(|result| !name.is_empty() && is_anonymous(result)) {
                self.value(result, name, false);
            }
        }
        if !args.iter().any(|argument| is_holder(&argument.expr)) {
            return;
        }
        let verb = last_name(callee).unwrap_or("");
        let table = runs_now.is_some() || MODULE_CALLS.contains(&verb);
        let text = args.iter().find_map(|argument| string_of(&argument.expr));
        for argument in args.iter().map(|argument| argument.expr.unwrap_parens()) {
            let label = match (argument, text) {
                _ if table => "module".to_string(),
                // SystemJS exports a value as `exports('Cart', Cart = class {})`.
                (Expr::Assign(_), _) => continue,
                (Expr::Object(_) | Expr::Array(_), _) => match (self.path(&args[0].expr), name) {
                    (first, "") if first.is_empty() => verb.to_string(),
                    (first, "") => join(&first, text.filter(|_| verb == "defineProperty").unwrap_or("")),
                    _ => name.to_string(),
                },
                (Expr::Fn(FnExpr { ident: Some(own), .. }), _) => own.sym.to_string(),
                (_, Some(text)) if matches!(verb, "addEventListener" | "on" | "$on" | "once") => format!("on_{text}"),
                (_, Some(text)) if text.len() <= 40 && !text.is_empty() => format!("{verb}_{text}"),
                _ => join(name, verb),
            };
            self.value(argument, &label, table);
        }
    }
}

impl Visit for Namer<'_> {
    noop_visit_type!();

    fn visit_fn_decl(&mut self, node: &FnDecl) {
        self.label(Range::of(&*node.function).start, &node.ident.sym, false);
        node.visit_children_with(self);
    }

    fn visit_class_decl(&mut self, node: &ClassDecl) {
        self.class(&node.class, &node.ident.sym);
        node.visit_children_with(self);
    }

    fn visit_export_default_decl(&mut self, node: &ExportDefaultDecl) {
        let name_of =
            |own: &Option<Ident>| own.as_ref().map_or(default_export_name(self.source), |own| own.sym.to_string());
        match &node.decl {
            DefaultDecl::Fn(function) => {
                self.label(Range::of(&*function.function).start, &name_of(&function.ident), false)
            }
            DefaultDecl::Class(class) => self.class(&class.class, &name_of(&class.ident)),
            DefaultDecl::TsInterfaceDecl(_) => {}
        }
        node.visit_children_with(self);
    }

    fn visit_export_default_expr(&mut self, node: &ExportDefaultExpr) {
        self.value(&node.expr, &default_export_name(self.source), false);
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let (Some(name), Some(init)) = (node.name.as_ident(), &node.init) {
            if init.is_member() && last_name(init) == Some("prototype") {
                self.aliases.insert(name.sym.to_string(), self.path(init));
            } else if !self.aliases.is_empty() {
                self.aliases.remove(name.sym.as_str());
            }
            self.value(init, &name.sym, false);
        }
        node.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, node: &AssignExpr) {
        if is_holder(&node.right)
            || matches!(node.right.unwrap_parens(), Expr::Call(_) | Expr::Assign(_) | Expr::Cond(_) | Expr::Bin(_))
        {
            let name = match &node.left {
                AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => name.sym.to_string(),
                AssignTarget::Simple(SimpleAssignTarget::Member(member)) => self.member_path(member),
                _ => String::new(),
            };
            self.value(&node.right, &name, false);
        }
        node.visit_children_with(self);
    }

    fn visit_return_stmt(&mut self, node: &ReturnStmt) {
        if let Some(value) = &node.arg {
            self.value(value, if is_anonymous(value) { "return" } else { "" }, false);
        }
        node.visit_children_with(self);
    }

    fn visit_expr(&mut self, node: &Expr) {
        match node {
            Expr::New(NewExpr { callee, args, .. }) => self.call(callee, args.as_deref().unwrap_or(&[]), ""),
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => self.call(callee, args, ""),
            Expr::Fn(_) | Expr::Class(_) | Expr::Object(_) => self.value(node, "", false),
            Expr::Arrow(arrow) => {
                if let ArrowFunctionBody::Expr(result) = &*arrow.body {
                    self.value(result, if result.is_arrow() { "return" } else { "" }, false);
                }
            }
            _ => {}
        }
        node.visit_children_with(self);
    }
}

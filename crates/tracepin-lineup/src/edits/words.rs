//! Reads a file as a stream of words, in which spelling that says nothing about form is left out.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};
use tracepin_instrument::syntax::Range;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Word {
    /// A variable and the properties that are read from it in turn, or properties alone: `cart.lines.length`.
    Names(Vec<String>),
    /// A variable that lives only within one call, by the order in which its function first mentions it.
    Local(usize),
    /// An operator, a keyword, or a literal that is no text.
    Mark(String),
    Text(String),
}

/// What the reader finds, before it is known which variables are local.
pub enum Found {
    Path {
        root: Option<String>,
        properties: Vec<String>,
    },
    Declared(String),
    Word(Word),
    /// The start or end of a statement, a declarator or a member of a literal.
    Break,
    Signature(Signature),
    /// A `return` with a value, or the body of an arrow that has no block.
    Result,
}

/// How a function is called.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Signature {
    pub params: Vec<Param>,
    pub is_async: bool,
    pub is_generator: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Param {
    Named(String),
    Pattern,
    Rest,
}

/// Each finding with its offset, in the order of the text.
pub fn read(program: &Program) -> Vec<(u32, Found)> {
    let mut reader = Reader::default();
    program.visit_with(&mut reader);
    reader.found
}

#[derive(Default)]
struct Reader {
    found: Vec<(u32, Found)>,
}

impl Reader {
    fn add(&mut self, range: Range, found: Found) {
        self.found.push((range.start, found));
    }

    fn mark(&mut self, range: Range, mark: impl ToString) {
        self.add(range, Found::Word(Word::Mark(mark.to_string())));
    }

    fn variable(&mut self, name: &Ident) {
        self.add(Range::of(name), Found::Path { root: Some(name.sym.to_string()), properties: Vec::new() });
    }

    fn property(&mut self, range: Range, name: &str) {
        self.add(range, Found::Path { root: None, properties: vec![name.to_owned()] });
    }

    fn apart(&mut self, range: Range, read: impl FnOnce(&mut Self)) {
        self.add(range, Found::Break);
        read(self);
        self.add(range, Found::Break);
    }

    /// A field, a property and a variable get their first value in the same words, so each can become the other.
    fn initialise(&mut self, range: Range, value: Option<&Expr>) {
        if let Some(value) = value {
            self.mark(range, "=");
            value.visit_with(self);
        }
    }

    fn signature<'a>(&mut self, body: Range, params: impl Iterator<Item = &'a Pat>, flags: [bool; 2]) {
        let [is_async, is_generator] = flags;
        self.add(body, Found::Signature(Signature { params: params.map(param).collect(), is_async, is_generator }));
    }
}

fn param(pattern: &Pat) -> Param {
    match pattern {
        Pat::Ident(name) => Param::Named(name.sym.to_string()),
        Pat::Assign(with_default) => param(&with_default.left),
        Pat::Rest(_) => Param::Rest,
        _ => Param::Pattern,
    }
}

fn member_name(property: &MemberProp) -> Option<String> {
    match property {
        MemberProp::Ident(name) => Some(name.sym.to_string()),
        MemberProp::PrivateName(private) => Some(format!("#{}", private.name)),
        MemberProp::Computed(_) => None,
    }
}

impl Visit for Reader {
    noop_visit_type!();

    /// `import()` is a function like any other, for all that it is a keyword.
    fn visit_import(&mut self, node: &Import) {
        self.add(Range::of(node), Found::Word(Word::Names(vec!["import".into()])));
    }

    fn visit_stmt(&mut self, node: &Stmt) {
        let range = Range::of(node);
        let keyword = match node {
            Stmt::Expr(ExprStmt { expr, .. }) if expr.is_lit() => return,
            Stmt::Return(_) => Some("return"),
            Stmt::If(_) => Some("if"),
            Stmt::Throw(_) => Some("throw"),
            Stmt::Try(_) => Some("try"),
            Stmt::Break(_) => Some("break"),
            Stmt::Continue(_) => Some("continue"),
            Stmt::While(_) | Stmt::DoWhile(_) | Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_) => Some("loop"),
            _ => None,
        };
        if matches!(node, Stmt::Return(ReturnStmt { arg: Some(_), .. })) {
            self.add(range, Found::Result);
        }
        self.apart(range, |reader| {
            if let Some(keyword) = keyword {
                reader.mark(range, keyword);
            }
            node.visit_children_with(reader);
        });
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        self.apart(Range::of(node), |reader| {
            node.name.visit_with(reader);
            reader.initialise(Range::of(node), node.init.as_deref());
        });
    }

    fn visit_prop(&mut self, node: &Prop) {
        let range = Range::of(node);
        self.apart(range, |reader| match node {
            Prop::Shorthand(name) => {
                reader.property(range, &name.sym);
                reader.mark(range, "=");
                reader.variable(name);
            }
            Prop::KeyValue(KeyValueProp { key, value }) => {
                key.visit_with(reader);
                reader.initialise(range, Some(value));
            }
            _ => node.visit_children_with(reader),
        });
    }

    fn visit_class_member(&mut self, node: &ClassMember) {
        let range = Range::of(node);
        self.apart(range, |reader| match node {
            ClassMember::ClassProp(field) => {
                field.key.visit_with(reader);
                reader.initialise(range, field.value.as_deref());
            }
            ClassMember::PrivateProp(field) => {
                reader.property(range, &format!("#{}", field.key.name));
                reader.initialise(range, field.value.as_deref());
            }
            // A method's name is its function's, and no word of the class's own text.
            ClassMember::Method(method) => method.function.visit_with(reader),
            _ => node.visit_children_with(reader),
        });
    }

    fn visit_prop_name(&mut self, node: &PropName) {
        match node {
            PropName::Ident(name) => self.property(Range::of(node), &name.sym),
            PropName::Str(text) => self.property(Range::of(node), &text.value.to_string_lossy()),
            _ => node.visit_children_with(self),
        }
    }

    fn visit_assign_pat_prop(&mut self, node: &AssignPatProp) {
        self.property(Range::of(node), &node.key.sym);
        node.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, node: &MemberExpr) {
        let mut properties = Vec::new();
        let mut member = node;
        let base = loop {
            let Some(name) = member_name(&member.prop) else {
                member.visit_children_with(self);
                break None;
            };
            properties.push(name);
            match &*member.obj {
                Expr::Member(inner) => member = inner,
                base => break Some(base),
            }
        };
        properties.reverse();
        let root = base.and_then(Expr::as_ident).map(|name| name.sym.to_string());
        if let Some(base) = base.filter(|base| !base.is_ident() && !base.is_this()) {
            base.visit_with(self);
        }
        if !properties.is_empty() {
            self.add(Range::of(&node.prop), Found::Path { root, properties });
        }
    }

    fn visit_binding_ident(&mut self, node: &BindingIdent) {
        self.add(Range::of(node), Found::Declared(node.sym.to_string()));
        self.variable(&node.id);
    }

    fn visit_simple_assign_target(&mut self, node: &SimpleAssignTarget) {
        match node {
            SimpleAssignTarget::Ident(name) => self.variable(&name.id),
            _ => node.visit_children_with(self),
        }
    }

    fn visit_expr(&mut self, node: &Expr) {
        let range = Range::of(node);
        match node {
            Expr::Ident(name) => self.variable(name),
            Expr::Assign(assign) => {
                assign.left.visit_with(self);
                self.mark(range, assign.op);
                return assign.right.visit_with(self);
            }
            Expr::Bin(binary) => self.mark(range, binary.op),
            Expr::Unary(unary) => self.mark(range, unary.op),
            Expr::Update(update) => self.mark(range, update.op),
            Expr::Lit(Lit::Num(number)) => self.mark(range, number.value),
            Expr::Lit(Lit::Bool(flag)) => self.mark(range, flag.value),
            Expr::Lit(Lit::Regex(pattern)) => self.mark(range, format!("/{}/{}", pattern.exp, pattern.flags)),
            Expr::Lit(Lit::Null(_)) => self.mark(range, "null"),
            Expr::This(_) => self.mark(range, "this"),
            Expr::Call(call) => self.mark(range, format!("({})", call.args.len())),
            Expr::New(_) => self.mark(range, "new"),
            Expr::Cond(_) => self.mark(range, "?"),
            Expr::Array(_) => self.mark(range, "[]"),
            Expr::Object(_) => self.mark(range, "{}"),
            Expr::Await(_) => self.mark(range, "await"),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_str(&mut self, node: &Str) {
        self.add(Range::of(node), Found::Word(Word::Text(node.value.to_string_lossy().into())));
    }

    fn visit_tpl_element(&mut self, node: &TplElement) {
        self.add(Range::of(node), Found::Word(Word::Text(node.raw.to_string())));
    }

    fn visit_import_decl(&mut self, _: &ImportDecl) {}

    fn visit_function(&mut self, node: &Function) {
        if let Some(body) = &node.body {
            let params = node.params.iter().map(|param| &param.pat);
            self.signature(Range::of(body), params, [node.is_async, node.is_generator]);
        }
        node.visit_children_with(self);
    }

    fn visit_constructor(&mut self, node: &Constructor) {
        let params = node.params.iter().filter_map(|param| Some(&param.as_param()?.pat));
        self.signature(Range::of(node), params, [false, false]);
        node.params.visit_with(self);
        node.body.visit_with(self);
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        let own = Range::of(node);
        self.signature(own, node.params.iter(), [node.is_async, node.is_generator]);
        node.params.visit_with(self);
        self.apart(own, |reader| {
            if node.body.is_expr() {
                reader.add(own, Found::Result);
                reader.mark(own, "return");
            }
            node.body.visit_with(reader);
        });
    }
}

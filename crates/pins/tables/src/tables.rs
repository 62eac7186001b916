//! The tables in a workspace's test files. The file is the fixture: its rows are read from its text.
//!
//! ```js
//! await pure(import.meta, { name: 'clamp', file: 'public/app.js' }, [
//!   { args: [5, 0, 1], returns: 1 },
//! ]);
//! ```

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use swc_core::ecma::ast::{CallExpr, Expr, ModuleItem, Program};
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_instrument::syntax::{Range, with_written_tree};
use tracepin_suite::harness::{HARNESS, fill, quote, specifier};
use tracepin_suite::scaffold::Fingerprints;

pub const FOLDER: &str = "tests/pure";
const SHAPE: &str = "help: write await pure(import.meta, { name: '…', file: '…' }, [rows]), with literals only";

#[derive(Default)]
pub struct Tables {
    pub(crate) files: Vec<TableFile>,
}

pub(crate) struct TableFile {
    pub path: String,
    pub text: String,
    pub tables: Vec<Table>,
}

pub(crate) struct Table {
    pub name: String,
    pub file: String,
    pub statement: Range,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    /// `<path>:<line>`, and the column if the line has an earlier row.
    pub case: String,
    pub range: Range,
}

impl Tables {
    /// The files that may have tables: those under `tests/pure`, and scaffolds elsewhere.
    pub fn candidates(workspace: &Workspace) -> Result<Vec<String>> {
        let entries = walkdir::WalkDir::new(workspace.path(FOLDER)).into_iter().flatten();
        let mut paths: BTreeSet<String> =
            entries.filter_map(|it| Some(workspace.relative(it.path().to_str()?))).collect();
        paths.extend(Fingerprints::load(workspace)?.paths());
        let is_script =
            |path: &String| [".js", ".mjs", ".jsx", ".ts", ".mts", ".tsx"].iter().any(|it| path.ends_with(it));
        Ok(paths.into_iter().filter(is_script).collect())
    }

    pub fn load(workspace: &Workspace) -> Result<Self> {
        let mut files = Vec::new();
        for path in Self::candidates(workspace)? {
            let text = files::read_text(&workspace.path(&path)).ok();
            if let Some(text) = text.filter(|text| has_tables(text)) {
                let tables = with_written_tree(&text, &path, |tree| parse(&path, &text, tree))??;
                files.push(TableFile { path, text, tables });
            }
        }
        Ok(Self { files })
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    pub fn has_function(&self, id: &str) -> bool {
        self.all().any(|(_, table)| table.name == id)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// The files of the app that they name.
    pub fn named(&self) -> Vec<String> {
        self.all().map(|(_, table)| table.file.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (&TableFile, &Table)> {
        self.files.iter().flat_map(|file| file.tables.iter().map(move |table| (file, table)))
    }
}

impl TableFile {
    pub fn rows(&self, table: &Table) -> Vec<&str> {
        table.rows.iter().map(|row| row.range.text(&self.text)).collect()
    }

    /// With each range replaced. An empty text takes the blank lines before it too.
    pub fn edited(&self, mut edits: Vec<(Range, String)>) -> String {
        edits.sort_by_key(|(range, _)| range.start);
        let (mut text, mut from) = (String::new(), 0);
        for (range, new) in edits {
            let kept = Range::new(from, range.start).text(&self.text);
            text.extend([if new.is_empty() { kept.trim_end() } else { kept }, new.trim_end()]);
            from = range.end;
        }
        text + &self.text[from as usize..]
    }
}

/// The imports of the test file at `path`.
pub fn head(path: &str) -> String {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let harness = specifier(folder, HARNESS);
    fill("table-head", &[("harness", &quote(&harness))])
}

pub fn render(name: &str, file: &str, rows: &[String]) -> String {
    let rows: String = rows.iter().map(|row| format!("  {row},\n")).collect();
    let values = [("name", &*quote(name)), ("file", &quote(file)), ("rows", &rows)];
    fill("table", &values)
}

fn has_tables(text: &str) -> bool {
    text.contains(HARNESS) && text.contains("pure(")
}

/// A row as syntax, with no regard to its place or its layout.
pub(crate) struct RowSyntax(Box<swc_core::ecma::ast::Expr>);

impl PartialEq for RowSyntax {
    fn eq(&self, other: &Self) -> bool {
        swc_core::common::EqIgnoreSpan::eq_ignore_span(&self.0, &other.0)
    }
}

/// The rows of all the tables in the text of a test file.
pub(crate) fn rows_in(path: &str, text: &str) -> Option<Vec<RowSyntax>> {
    let rows = |tree: &Program| {
        let calls = tree.as_module().into_iter().flat_map(|module| &module.body).filter_map(call_of);
        let lists = calls.filter_map(|call| call.args.last()?.expr.as_array());
        lists.flat_map(|list| list.elems.iter().flatten()).map(|row| RowSyntax(row.expr.clone())).collect()
    };
    has_tables(text).then(|| with_written_tree(text, path, rows).ok())?
}

fn parse(path: &str, text: &str, tree: &Program) -> Result<Vec<Table>> {
    let before = |at: u32| text.get(..at as usize).unwrap_or(text);
    let line = |at: u32| format!("{path}:{}", 1 + before(at).matches('\n').count());
    let (mut tables, mut lines) = (Vec::new(), BTreeSet::new());
    for (item, call) in
        tree.as_module().iter().flat_map(|module| &module.body).filter_map(|item| Some((item, call_of(item)?)))
    {
        let statement = Range::of(item);
        let (name, file, ranges) =
            parts(call).ok_or_else(|| anyhow!("{}: the table cannot be read\n{SHAPE}", line(statement.start)))?;
        let row = |range: Range| {
            let column = before(range.start).rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            let case = line(range.start);
            Row { case: if lines.insert(case.clone()) { case } else { format!("{case}:{column}") }, range }
        };
        tables.push(Table { name, file, statement, rows: ranges.into_iter().map(row).collect() });
    }
    Ok(tables)
}

fn call_of(item: &ModuleItem) -> Option<&CallExpr> {
    let call = item.as_stmt()?.as_expr()?.expr.as_await_expr()?.arg.as_call()?;
    call.callee.as_expr()?.is_ident_ref_to("pure").then_some(call)
}

fn parts(call: &CallExpr) -> Option<(String, String, Vec<Range>)> {
    let [_, subject, rows] = &call.args[..] else { return None };
    let field = |name: &str| {
        let mut pairs = subject.expr.as_object()?.props.iter().filter_map(|it| it.as_prop()?.as_key_value());
        let pair = pairs.find(|pair| pair.key.as_ident().is_some_and(|key| key.sym == name))?;
        Some(pair.value.as_lit()?.as_str()?.value.to_string_lossy().into_owned())
    };
    let rows = rows.expr.as_array()?.elems.iter().map(|row| {
        row.as_ref().filter(|row| row.spread.is_none() && matches!(*row.expr, Expr::Object(_))).map(Range::of)
    });
    Some((field("name")?, field("file")?, rows.collect::<Option<Vec<_>>>().filter(|rows| !rows.is_empty())?))
}

//! The import by which a test file names its subject, and the matches that it forces.
//!
//! ```js
//! subject: { name: 'Camera.zoomBy', from: () => import('../../src/camera.js') },
//! ```

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_core::ecma::ast::{Expr, KeyValueProp, ObjectLit, Program, PropOrSpread};
use swc_core::ecma::visit::{Visit, VisitWith};
use tracepin_format::catalog::Catalog;
use tracepin_format::files;
use tracepin_format::fixture::{Fixtures, Place, Test};
use tracepin_format::layout::{MODULES, REPLAY_TESTS, Workspace};
use tracepin_instrument::{Goal, syntax};

/// What an editor may leave out of a specifier.
const ENDINGS: [&str; 10] = ["", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".jsx", "/index.js", "/index.ts"];

/// Places in today's code, by recorded id.
pub type Places = BTreeMap<String, Place>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// From `name` to the end of `import()`.
    pub range: Range<usize>,
    pub name: String,
    pub specifier: String,
}

impl Import {
    pub fn find(test: &str) -> Option<Self> {
        let search = |tree: &Program| {
            let mut first = FirstImport(None);
            tree.visit_with(&mut first);
            first.0
        };
        syntax::with_tree(test, "", Goal::Module, search).ok()?
    }

    /// `name: '…', from: () => import('…')`
    fn of([name, from]: &[PropOrSpread; 2]) -> Option<Self> {
        let name = property(name, "name")?;
        let from = property(from, "from")?;
        let call = from.value.as_arrow()?.body.as_expr()?.as_call().filter(|call| call.callee.is_import())?;
        let range = syntax::Range::of(name).start as usize..syntax::Range::of(from).end as usize;
        Some(Self { range, name: string(&name.value)?, specifier: string(&call.args.first()?.expr)? })
    }

    /// None while it names the symbol inside the bundle.
    pub fn place(&self, workspace: &Workspace) -> Option<Place> {
        let named = workspace.relative(format!("{REPLAY_TESTS}/{}", self.specifier));
        if named.starts_with(MODULES) {
            return None;
        }
        // TypeScript projects import `a.ts` as `a.js`.
        let stems = [Some(named.as_str()), named.strip_suffix(".js")].into_iter().flatten();
        let mut spellings = stems.flat_map(|stem| ENDINGS.map(|ending| format!("{stem}{ending}")));
        let file = spellings.find(|file| workspace.path(file).is_file()).unwrap_or(named.clone());
        Some(Place { file, name: self.name.clone() })
    }
}

struct FirstImport(Option<Import>);

impl Visit for FirstImport {
    fn visit_object_lit(&mut self, node: &ObjectLit) {
        if self.0.is_none() {
            self.0 = node.props.array_windows().find_map(Import::of);
            node.visit_children_with(self);
        }
    }
}

fn property<'a>(node: &'a PropOrSpread, name: &str) -> Option<&'a KeyValueProp> {
    let pair = node.as_prop()?.as_key_value()?;
    let key = pair.key.as_ident().map(|key| key.sym.as_str()).or_else(|| pair.key.as_str()?.value.as_str())?;
    (key == name).then_some(pair)
}

fn string(node: &Expr) -> Option<String> {
    Some(node.as_lit()?.as_str()?.value.as_str()?.into())
}

pub fn test_path(stem: &str) -> String {
    format!("{REPLAY_TESTS}/{stem}.test.mjs")
}

/// Where the test files and the map say that the recorded code is.
pub fn places(workspace: &Workspace, fixtures: &Fixtures) -> Places {
    let imported = |test: &Test| {
        let text = files::read_text(&workspace.path(test_path(&test.file))).ok()?;
        Some((test.subject.clone(), Import::find(&text)?.place(workspace)?))
    };
    let imports: Vec<_> = fixtures.manifest.tests.par_iter().filter_map(imported).collect();
    fixtures.map.given.clone().into_iter().chain(imports).collect()
}

/// What a module would export for a function: `Body` for `Body.setMass>return`.
pub fn symbol(id: &str) -> &str {
    id.split(['.', '>']).find(|part| !part.is_empty()).filter(|part| id.starts_with(part)).unwrap_or(id)
}

/// An id without the suffixes that tell namesakes apart.
pub fn bare(id: &str) -> String {
    id.split('>').map(|part| part.split('~').next().unwrap_or(part)).collect::<Vec<_>>().join(">")
}

/// Finds the functions and variables of a catalog by file and name.
pub struct Directory<'a> {
    functions: FxHashMap<(&'a str, String), Vec<u32>>,
    catalog: &'a Catalog,
}

impl<'a> Directory<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut functions: FxHashMap<_, Vec<u32>> = FxHashMap::default();
        for (index, function) in catalog.functions.iter().enumerate() {
            functions.entry((function.file.as_str(), bare(&function.id))).or_default().push(index as u32);
        }
        Self { functions, catalog }
    }

    pub fn namesakes(&self, file: &str, name: &str) -> Vec<u32> {
        self.functions.get(&(file, bare(name))).cloned().unwrap_or_default()
    }

    /// None if there are several, and the suffix does not tell.
    pub fn function(&self, file: &str, name: &str) -> Option<u32> {
        match self.namesakes(file, name)[..] {
            [only] => Some(only),
            ref several => several.iter().copied().find(|&index| self.catalog.functions[index as usize].id == name),
        }
    }

    pub fn variable(&self, file: &str, name: &str) -> Option<u32> {
        let is_it = |v: &tracepin_format::catalog::Variable| {
            v.file == file && (v.id == name || v.name == name && self.catalog.is_module_scope(v.owner))
        };
        self.catalog.variables.iter().position(is_it).map(|index| index as u32)
    }
}

/// The matches that `places` settle. A method that has no place of its own follows its symbol.
pub fn given(recorded: &Catalog, today: &Catalog, places: &Places) -> tracepin_match::Given {
    let mut given = tracepin_match::Given::default();
    if places.is_empty() {
        return given;
    }
    let directory = Directory::new(today);
    let mut symbols = FxHashMap::default();
    for (id, place) in places {
        if let Some(name) = bare(&place.name).strip_suffix(&bare(id)[bare(symbol(id)).len()..]) {
            symbols.entry(symbol(id)).or_insert((place.file.as_str(), name.to_owned()));
        }
    }
    let own = |id: &str| places.get(id).and_then(|place| directory.function(&place.file, &place.name));
    let inherited = |id: &str| {
        let (file, name) = symbols.get(symbol(id)).filter(|_| !places.contains_key(id) && !id.contains(['>', '~']))?;
        directory.function(file, &format!("{name}{}", &id[symbol(id).len()..]))
    };
    let mut taken = FxHashSet::default();
    for find in [&own as &dyn Fn(&str) -> Option<u32>, &inherited] {
        let found = recorded.functions.iter().zip(0..).filter_map(|(f, index)| Some((index, find(&f.id)?)));
        given.functions.extend(found.filter(|&(_, today)| taken.insert(today)));
    }
    let functions: FxHashSet<&str> = recorded.functions.iter().map(|function| function.id.as_str()).collect();
    for (variable, index) in recorded.variables.iter().zip(0..) {
        let id = variable.id.strip_prefix("window.").unwrap_or(&variable.id);
        let place = places.get(id).filter(|_| !functions.contains(id));
        given.variables.extend(place.and_then(|at| directory.variable(&at.file, &at.name)).map(|today| (index, today)));
    }
    given
}

/// Drops matches into a copy that stayed behind when a symbol moved: that copy is not what the tests name.
pub fn drop_stale_copies(recorded: &Catalog, today: &Catalog, places: &Places, map: &mut tracepin_match::Map) {
    if places.is_empty() {
        return;
    }
    let directory = Directory::new(today);
    let file_today = |map: &tracepin_match::Map, index: usize| {
        map.functions[index].as_ref().map(|found| today.functions[found.today as usize].file.as_str())
    };
    let mut copied = FxHashSet::default();
    for (index, function) in recorded.functions.iter().enumerate().filter(|(_, f)| places.contains_key(&f.id)) {
        let is_copy = |other: &u32| today.functions[*other as usize].shape == function.shape;
        let moved = file_today(map, index).is_some_and(|file| file != function.file);
        if moved && directory.namesakes(&function.file, function.bundled_id()).iter().any(is_copy) {
            copied.insert(symbol(&function.id));
        }
    }
    for (index, function) in recorded.functions.iter().enumerate() {
        let named_elsewhere = places.get(&recorded.functions[recorded.owner(index as u32) as usize].id);
        if named_elsewhere.is_some_and(|place| place.file != function.file)
            && copied.contains(symbol(&function.id))
            && file_today(map, index) == Some(&function.file)
        {
            map.functions[index] = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_survives_a_formatter() {
        let import =
            Import::find("f({\n  name: \"it's\", // moved\n  from: () =>\n import('./a\\'b.js'),\n})").unwrap();
        assert_eq!((import.name.as_str(), import.specifier.as_str()), ("it's", "./a'b.js"));
    }

    #[test]
    fn ids_come_apart() {
        assert_eq!((symbol("Body.setMass>return"), symbol("init~1a2b>x"), symbol(".a")), ("Body", "init~1a2b", ".a"));
        assert_eq!(bare("init~1a2b>x~2"), "init>x");
    }
}

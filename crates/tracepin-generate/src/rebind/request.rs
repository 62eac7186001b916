//! `--map='[<module>:]<symbol>=<path>[#<newName>]'`, and the recorded code that it means.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use tracepin_app::program::Program;
use tracepin_app::subject::{Places, bare, symbol};
use tracepin_format::catalog::Catalog;
use tracepin_format::fixture::{Place, Test};
use tracepin_format::layout::Workspace;

use crate::test_files::module_path;

#[derive(Debug, Clone)]
pub struct Request {
    /// A recorded id, or the start of several: `Body` moves `Body.setMass` too.
    pub symbol: String,
    pub place: Place,
}

/// What a symbol is looked up in.
pub struct Recorded<'a> {
    pub catalogs: &'a [Catalog],
    pub tests: &'a [Test],
    pub places: &'a Places,
}

impl Request {
    pub fn parse(workspace: &Workspace, text: &str, recorded: &Recorded) -> Result<Self> {
        let (source, target) =
            text.rsplit_once('=').filter(|(source, target)| !source.is_empty() && !target.is_empty()).with_context(
                || format!("--map={text} is not understood\nhelp: write [<module>:]<symbol>=<path>[#<newName>]"),
            )?;
        let (path, new_name) = target.split_once('#').map_or((target, None), |(path, name)| (path, Some(name)));
        let file = workspace.relative(path);
        if !workspace.path(&file).is_file() {
            bail!("--map names {file}, which does not exist\nhelp: its path is relative to the workspace");
        }
        let mut found = recorded.symbols(source);
        let mut written = source;
        if let Some((module, name)) = source.split_once(':').filter(|_| found.is_empty()) {
            let module = workspace.relative(module);
            found = recorded.symbols(name).into_iter().filter(|symbol| recorded.is_in(symbol, &module)).collect();
            written = name;
        }
        match found[..] {
            [only] => Ok(Self {
                symbol: only.into(),
                place: Place { file, name: new_name.map_or(bare(written), Into::into) },
            }),
            [] => bail!("no recorded function or variable is called {source}\nhelp: {}", recorded.suggest(written)),
            _ => {
                let lines =
                    found.iter().map(|symbol| format!("\n  --map='{symbol}={target}'  {}", recorded.origin(symbol)));
                bail!("{source} is ambiguous\nhelp: name one of these{}", lines.collect::<String>())
            }
        }
    }

    /// The rest of an id that this request covers: `.setMass`, or nothing.
    pub fn tail<'a>(&self, id: &'a str) -> Option<&'a str> {
        id.strip_prefix(&self.symbol).filter(|tail| tail.is_empty() || tail.starts_with(['.', '>']))
    }

    /// Where the named thing is declared, behind any alias or re-export. None if the file lacks it.
    pub fn declaration(&self, program: &Program) -> Option<Place> {
        let (Place { file, name }, catalog) = (&self.place, &program.catalog);
        let is_named = |id: &str| {
            id == name || bare(id).strip_prefix(name).is_some_and(|tail| tail.is_empty() || tail.starts_with('.'))
        };
        if catalog.functions.iter().any(|function| function.file == *file && is_named(&function.id)) {
            return Some(self.place.clone());
        }
        // A method may be named without its class.
        let mut members = catalog.functions.iter().filter(|function| function.file == *file && function.name == *name);
        let member = members.next().filter(|member| member.binding.is_none() && members.next().is_none());
        let member = member.map(|member| Place { file: file.clone(), name: member.id.clone() });
        let exported = program.files.iter().find(|other| other.name == *file)?.exports.get(name);
        let own = || catalog.variables.iter().find(|v| v.file == *file && (v.id == *name || v.name == *name));
        let Some(variable) = exported.map(|&index| &catalog.variables[index as usize]).or_else(own) else {
            return member;
        };
        let name = if variable.id == *name { &variable.id } else { &variable.name };
        Some(Place { file: variable.file.clone(), name: name.clone() })
    }
}

impl<'a> Recorded<'a> {
    fn functions(&self) -> impl Iterator<Item = &'a tracepin_format::catalog::Function> + Clone {
        self.catalogs.iter().flat_map(|catalog| &catalog.functions)
    }

    /// The most exact reading of a name that fits anything.
    fn symbols(&self, name: &str) -> Vec<&'a str> {
        let ids = || self.functions().map(|function| function.id.as_str());
        let variables = self.catalogs.iter().flat_map(|catalog| &catalog.variables);
        let variables =
            || variables.clone().map(|variable| variable.id.strip_prefix("window.").unwrap_or(&variable.id));
        let holders =
            ids().filter_map(|id| id.strip_suffix(id.strip_prefix(name).filter(|tail| tail.starts_with('.'))?));
        let readings: [BTreeSet<&str>; 5] = [
            ids().filter(|id| *id == name).collect(),
            ids().chain(ids().map(symbol)).filter(|id| bare(id) == name).collect(),
            holders.collect(),
            variables().filter(|id| *id == name).collect(),
            self.functions().filter(|function| function.name == name).map(|function| function.id.as_str()).collect(),
        ];
        readings.into_iter().find(|found| !found.is_empty()).unwrap_or_default().into_iter().collect()
    }

    /// `module` is what the symbol's tests import, now or before a rebind, or its bundle.
    fn is_in(&self, id: &str, module: &str) -> bool {
        let mut tests = self.tests.iter().filter(|test| symbol(&test.subject) == symbol(id));
        let imports = |test: &Test| self.places.get(&test.subject).is_some_and(|place| place.file == module);
        let mut variables = self.catalogs.iter().flat_map(|catalog| &catalog.variables);
        tests.any(|test| module_path(test) == module || imports(test))
            || self.functions().any(|function| function.file == module && symbol(&function.id) == symbol(id))
            || variables.any(|variable| variable.file == module && variable.id == id)
    }

    fn origin(&self, id: &str) -> String {
        let function = self.functions().find(|function| function.id.starts_with(id));
        function.map(|function| format!("({}:{})", function.file, function.loc.start.line)).unwrap_or_default()
    }

    fn suggest(&self, name: &str) -> String {
        let symbols = self.tests.iter().map(|test| symbol(&test.subject));
        let closest = symbols.min_by_key(|symbol| strsim::levenshtein(symbol, name));
        let closest = closest.filter(|symbol| strsim::levenshtein(symbol, name) <= name.len() / 3);
        closest.map_or("`tracepin show` lists the ids".into(), |symbol| format!("did you mean {symbol}?"))
    }
}

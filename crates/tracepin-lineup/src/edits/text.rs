//! The own text of each function of a program, as statements of words.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::site::is_style_sheet;
use tracepin_format::catalog::Catalog;
use tracepin_instrument::Goal;
use tracepin_instrument::syntax::with_tree;

use super::words::{self, Found, Signature, Word};

/// One version of the code.
pub struct Code<'a> {
    pub catalog: &'a Catalog,
    pub files: Vec<File<'a>>,
}

pub struct File<'a> {
    pub name: &'a str,
    pub source: &'a str,
    pub goal: Goal,
    /// Whether its functions have tests.
    pub is_bundle: bool,
    pub first_function: u32,
    /// Where the text of each of its functions starts and ends.
    pub spans: Vec<(u32, u32)>,
}

pub type Statement = Vec<Word>;

/// The index of a file in its [`Code`], and an offset in it.
pub type Place = (usize, u32);

/// Without the functions inside it.
#[derive(Debug, Clone, Default)]
pub struct Text {
    pub statements: Vec<Statement>,
    /// For each word of each statement in turn.
    pub places: Vec<Place>,
    pub signature: Signature,
    pub gives_result: bool,
}

pub struct Texts {
    /// By index in the catalog.
    pub functions: Vec<Text>,
    /// The code outside all functions and in module wrappers, as one, since it moves freely among those.
    pub top: Text,
}

impl Code<'_> {
    pub fn style_sheets(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name).filter(|name| is_style_sheet(name))
    }

    /// What the word at this place is read from, as `cart` is in `cart.clear`, if its name tells.
    pub fn holder_at(&self, (file, offset): Place) -> Option<&str> {
        let before = self.files[file].source.get(..offset as usize)?.strip_suffix('.')?;
        before
            .rsplit(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter))
            .next()
            .filter(|name| name.len() > 2 && *name != "this")
    }

    fn file_of(&self, function: u32) -> Option<&File<'_>> {
        self.files
            .iter()
            .find(|file| (file.first_function..file.first_function + file.spans.len() as u32).contains(&function))
    }

    pub fn is_static(&self, function: u32) -> bool {
        self.file_of(function).is_some_and(|file| {
            let (before, own) = file.source.split_at(file.spans[(function - file.first_function) as usize].0 as usize);
            before.ends_with("static ") || own.starts_with("static ")
        })
    }

    /// Without the functions inside it.
    pub fn own_source(&self, function: u32) -> String {
        let Some(file) = self.file_of(function) else { return String::new() };
        let (mut start, end) = file.spans[(function - file.first_function) as usize];
        let mut inner = Vec::from_iter(file.spans.iter().copied().filter(|(from, _)| (start + 1..end).contains(from)));
        inner.sort_unstable();
        let mut own = String::new();
        for (from, to) in inner.into_iter().chain([(end, end)]) {
            own += file.source.get(start as usize..from as usize).unwrap_or_default();
            start = start.max(to);
        }
        own
    }
}

impl Text {
    /// Each mention of a variable or a property. A text counts if it could be a key.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().flatten().flat_map(Word::names).map(String::as_str)
    }
}

impl Word {
    pub fn names(&self) -> &[String] {
        match self {
            Self::Names(names) => names,
            Self::Text(text) if could_be_key(text) => std::slice::from_ref(text),
            _ => &[],
        }
    }
}

fn could_be_key(text: &str) -> bool {
    (1..=40).contains(&text.len()) && text.chars().all(|letter| letter.is_alphanumeric() || "_$-:".contains(letter))
}

impl Texts {
    /// All that they mention.
    pub fn vocabulary(&self) -> FxHashSet<&str> {
        self.functions.iter().chain([&self.top]).flat_map(Text::names).collect()
    }

    /// `spellings` has the name to use for each variable of the catalog.
    pub fn of(code: &Code, spellings: &[&str]) -> Result<Self> {
        let read = |(number, file): (usize, &File)| {
            let found = with_tree(file.source, file.name, file.goal, words::read)?;
            anyhow::Ok(FileReader { catalog: code.catalog, spellings, file, number }.texts(found))
        };
        let mut functions = vec![Text::default(); code.catalog.functions.len()];
        let mut top = Text::default();
        for texts in code.files.par_iter().enumerate().map(read).collect::<Result<Vec<_>>>()? {
            for (owner, text) in texts {
                match owner.filter(|&owner| !code.catalog.functions[owner].wrapper) {
                    Some(owner) => functions[owner] = text,
                    None => {
                        top.statements.extend(text.statements);
                        top.places.extend(text.places);
                    }
                }
            }
        }
        Ok(Self { functions, top })
    }
}

struct FileReader<'a> {
    catalog: &'a Catalog,
    spellings: &'a [&'a str],
    file: &'a File<'a>,
    number: usize,
}

impl FileReader<'_> {
    /// With the index of each text's function.
    fn texts(&self, found: Vec<(u32, Found)>) -> Vec<(Option<usize>, Text)> {
        let mut starts: Vec<(u32, usize)> = self.file.spans.iter().map(|(start, _)| *start).zip(0..).collect();
        starts.sort_unstable();
        let mut owned = std::collections::BTreeMap::<Option<usize>, Vec<(u32, Found)>>::new();
        for (at, found) in found {
            owned.entry(self.owner(&starts, at)).or_default().push((at, found));
        }
        // A bundle has hundreds of wrappers, which all see these.
        let of_modules = self.lasting((0..self.catalog.variables.len()).filter(|&at| self.is_module_variable(at)));
        let text = |owner: Option<usize>, found| match owner.map(|owner| &self.catalog.functions[owner]) {
            Some(own) if !own.wrapper => self.text(&self.lasting(own.refs.iter().map(|&at| at as usize)), found),
            _ => self.text(&of_modules, found),
        };
        owned.into_iter().map(|(owner, found)| (owner, text(owner, found))).collect()
    }

    /// The innermost function around an offset.
    fn owner(&self, starts: &[(u32, usize)], at: u32) -> Option<usize> {
        let File { spans, first_function, .. } = self.file;
        let first = *first_function as usize;
        let last = starts.partition_point(|(start, _)| *start <= at).checked_sub(1)?;
        let parent = |&index: &usize| self.catalog.functions[index].parent.map(|parent| parent as usize);
        std::iter::successors(Some(first + starts[last].1), parent).find(|&index| at < spans[index - first].1)
    }

    /// The spellings of variables that outlive a call, by the name that the text has for them.
    fn lasting(&self, variables: impl Iterator<Item = usize>) -> FxHashMap<&str, &str> {
        variables.map(|index| (self.catalog.variables[index].name.as_str(), self.spellings[index])).collect()
    }

    fn is_module_variable(&self, index: usize) -> bool {
        let variable = &self.catalog.variables[index];
        variable.file == self.file.name && self.catalog.is_module_scope(variable.owner)
    }

    fn text(&self, lasting: &FxHashMap<&str, &str>, found: Vec<(u32, Found)>) -> Text {
        let declared =
            found.iter().filter_map(|(_, found)| if let Found::Declared(name) = found { Some(name) } else { None });
        let declared: FxHashSet<String> = declared.cloned().collect();
        let mut locals: FxHashMap<String, usize> = FxHashMap::default();
        let mut text = Text::default();
        let mut statement = Statement::new();
        for (at, found) in found {
            let words = statement.len();
            match found {
                Found::Path { root, mut properties } => {
                    match root {
                        Some(name) if let Some(spelling) = lasting.get(name.as_str()) => {
                            properties.insert(0, spelling.to_string());
                        }
                        Some(name) if declared.contains(&name) => {
                            let next = locals.len();
                            statement.push(Word::Local(*locals.entry(name).or_insert(next)));
                        }
                        Some(global) => properties.insert(0, global),
                        None => {}
                    }
                    if !properties.is_empty() {
                        statement.push(Word::Names(properties));
                    }
                }
                Found::Word(word) => statement.push(word),
                Found::Break if !statement.is_empty() => text.statements.push(std::mem::take(&mut statement)),
                Found::Signature(signature) => text.signature = signature,
                Found::Result => text.gives_result = true,
                Found::Break | Found::Declared(_) => {}
            }
            text.places.extend((words..statement.len()).map(|_| (self.number, at)));
        }
        if !statement.is_empty() {
            text.statements.push(statement);
        }
        text
    }
}

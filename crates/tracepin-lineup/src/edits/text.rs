//! The own text of each function of a program, as statements of words.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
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
        let mut by_start: Vec<usize> = (0..self.file.spans.len()).collect();
        by_start.sort_by_key(|&number| self.file.spans[number].0);
        let mut owned = std::collections::BTreeMap::<Option<usize>, Vec<(u32, Found)>>::new();
        for (at, found) in found {
            owned.entry(self.owner(&by_start, at)).or_default().push((at, found));
        }
        owned.into_iter().map(|(owner, found)| (owner, self.text(owner, found))).collect()
    }

    /// The innermost function around an offset.
    fn owner(&self, by_start: &[usize], at: u32) -> Option<usize> {
        let File { spans, first_function, .. } = self.file;
        let first = *first_function as usize;
        let last = by_start.partition_point(|&number| spans[number].0 <= at).checked_sub(1)?;
        let parent = |&index: &usize| self.catalog.functions[index].parent.map(|parent| parent as usize);
        std::iter::successors(Some(first + by_start[last]), parent).find(|&index| at < spans[index - first].1)
    }

    /// The variables that outlive a call, by the name that this function's text has for them.
    fn lasting(&self, owner: Option<usize>) -> FxHashMap<&str, &str> {
        let variables = &self.catalog.variables;
        let indexes: Vec<usize> = match owner.map(|owner| &self.catalog.functions[owner]) {
            Some(function) if !function.wrapper => function.refs.iter().map(|&index| index as usize).collect(),
            _ => (0..variables.len()).filter(|&index| self.is_module_variable(index)).collect(),
        };
        indexes.into_iter().map(|index| (variables[index].name.as_str(), self.spellings[index])).collect()
    }

    fn is_module_variable(&self, index: usize) -> bool {
        let variable = &self.catalog.variables[index];
        variable.file == self.file.name && self.catalog.is_module_scope(variable.owner)
    }

    fn text(&self, owner: Option<usize>, found: Vec<(u32, Found)>) -> Text {
        let lasting = self.lasting(owner);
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

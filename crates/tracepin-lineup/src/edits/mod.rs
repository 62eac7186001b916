//! What was edited between two versions of the code, and whether an edit gave its function a new form.
//!
//! Equal scenes excuse only a new form, and a new form comes from edited code. Another operator, another number and
//! a deleted statement are no new form.

mod guards;
mod libraries;
mod places;
#[cfg(test)]
mod tests;
mod text;
mod votes;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
pub use guards::Ways;
use rustc_hash::{FxHashMap, FxHashSet};
pub use text::{Code, File};
use text::{Statement, Text, Texts};
use tracepin_app::topics::Uses;
use tracepin_format::catalog::is_minified;
use tracepin_format::seal::Topic;
use tracepin_match::Map;
use votes::Votes;
use words::{Param, Word};

/// From the slightest to the largest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    #[default]
    None,
    /// Nothing but names that are known to be renamed.
    Renamed,
    /// Other operators, literals or locals, or statements that are gone with nothing in their place.
    Values,
    /// It uses other names, or the same in another order.
    Form,
    /// It is called in another way, too.
    Signature,
}

/// A script with no tests and at least this many edited functions has been swapped for another release.
const UPGRADED_FUNCTIONS: usize = 10;
/// With one of these, a listener needs no removal.
const ENDING_OPTIONS: [&str; 2] = ["once", "signal"];

/// Code that the app calls and nobody has edited, or that is gone or upgraded as a whole.
#[derive(Debug, Clone)]
pub struct Library {
    /// By their index in the recorded catalog.
    pub functions: Vec<u32>,
    /// The names that only libraries mention.
    pub names: BTreeSet<String>,
    pub is_gone: bool,
    pub upgrade: Option<Upgrade>,
}

#[derive(Debug, Clone)]
pub struct Upgrade {
    pub file: String,
    /// How many of its functions are edited or gone.
    pub edited: usize,
}

pub struct Edits<'a> {
    pub recorded: &'a Code<'a>,
    pub today: &'a Code<'a>,
    pub map: Map,
    pub libraries: Vec<Library>,
    /// For each of today's functions, the recorded one that it is.
    pub origins: Vec<Option<u32>>,
    texts: [Texts; 2],
    /// By recorded index; the top level comes last.
    edits: Vec<Edit>,
}

impl<'a> Edits<'a> {
    pub fn of(recorded: &'a Code<'a>, today: &'a Code<'a>, map: Map) -> Result<Self> {
        let spellings = |code: &'a Code| code.catalog.variables.iter().map(|it| it.name.as_str()).collect::<Vec<_>>();
        let (old_names, mut new_names) = (spellings(recorded), spellings(today));
        for (name, found) in old_names.iter().zip(&map.variables) {
            found.iter().for_each(|found| new_names[found.today as usize] = name);
        }
        let mut origins = vec![None; today.catalog.functions.len()];
        for (found, index) in map.functions.iter().zip(0..) {
            found.iter().for_each(|found| origins[found.today as usize] = Some(index));
        }
        let (old, new) = rayon::join(|| Texts::of(recorded, &old_names), || Texts::of(today, &new_names));
        let mut edits =
            Self { recorded, today, map, origins, texts: [old?, new?], libraries: Vec::new(), edits: Vec::new() };
        edits.take_renames(&BTreeMap::new());
        edits.libraries = edits.find_libraries();
        if edits.libraries.iter().any(|library| library.is_gone) {
            edits.take_renames(&BTreeMap::new());
        }
        Ok(edits)
    }

    /// Judges each edit again, now that these names are known to be one.
    pub fn take_renames(&mut self, renames: &BTreeMap<String, String>) {
        let gone = self.libraries.iter().filter(|library| library.is_gone).flat_map(|library| &library.names);
        let mut replaced: FxHashSet<&str> = self.gained().into_iter().chain(gone.map(String::as_str)).collect();
        if ENDING_OPTIONS.iter().any(|option| replaced.contains(option)) {
            replaced.insert("removeEventListener");
        }
        let mut edits: Vec<Edit> =
            self.pairs().map(|pair| pair.map_or(Edit::None, |(a, b)| edit(a, b, renames, &replaced))).collect();
        // A function that has a new one inside it hands over or calls other code.
        for (function, origin) in self.today.catalog.functions.iter().zip(&self.origins) {
            let parent = function.parent.filter(|_| !self.today.catalog.is_module_scope(function.parent));
            let holder = parent.map_or(Some(self.top()), |parent| self.origins[parent as usize]);
            if let Some(holder) = holder.filter(|_| origin.is_none() && !function.wrapper) {
                edits[holder as usize] = edits[holder as usize].max(Edit::Form);
            }
        }
        // A dev server makes a script of each style sheet, with its path inside.
        if self.recorded.style_sheets().ne(self.today.style_sheets()) {
            edits[self.top() as usize] = Edit::Form;
        }
        // One that was rewritten under another name may well give another sort of result.
        for (function, origin) in self.today.catalog.functions.iter().zip(&self.origins) {
            let Some(origin) = origin.map(|origin| origin as usize) else { continue };
            let names = [&self.recorded.catalog.functions[origin].name, &function.name];
            if edits[origin] == Edit::Form && names[0] != names[1] && !names.into_iter().any(|name| is_minified(name)) {
                edits[origin] = Edit::Signature;
            }
        }
        self.edits = edits;
    }

    /// Stands for the top level where a recorded index is asked for.
    pub fn top(&self) -> u32 {
        self.map.functions.len() as u32
    }

    pub fn of_recorded(&self, index: u32) -> Edit {
        self.edits[index as usize]
    }

    /// A new function is all new form.
    pub fn of_today(&self, index: u32) -> Edit {
        if self.today.catalog.functions[index as usize].wrapper {
            return self.of_recorded(self.top());
        }
        self.origins[index as usize].map_or(Edit::Form, |origin| self.of_recorded(origin))
    }

    pub fn upgrades(&self) -> impl Iterator<Item = &Upgrade> {
        self.libraries.iter().filter_map(|library| library.upgrade.as_ref())
    }

    pub fn has_new_form(&self) -> bool {
        self.edits.iter().any(|edit| *edit >= Edit::Form)
    }

    pub fn has_renamed_global(&self) -> bool {
        let mut variables = self.recorded.catalog.variables.iter().zip(&self.map.variables);
        variables.any(|(recorded, found)| {
            let today = found.map(|found| &self.today.catalog.variables[found.today as usize]);
            recorded.owner.is_none() && today.is_some_and(|today| today.name != recorded.name)
        })
    }

    pub fn today_index(&self, recorded: u32) -> Option<u32> {
        self.map.functions.get(recorded as usize)?.map(|found| found.today)
    }

    /// What a recorded function mentions, then or today.
    pub fn names_of(&self, recorded: u32) -> impl Iterator<Item = &str> {
        let today = self.today_index(recorded).into_iter().flat_map(|today| self.names_today(today));
        self.texts[0].functions[recorded as usize].names().chain(today)
    }

    /// Whether a recorded function is the only method of that name, which code spells out and never computes.
    pub fn is_called_by_name(&self, id: &str, name: &str) -> bool {
        let Some((owner, _)) = id.rsplit_once('.').filter(|(_, key)| *key == name) else { return false };
        let [choice, ending] = [format!("{}[", owner.rsplit(['.', '>']).next().unwrap_or(owner)), format!(".{name}")];
        let mut users = self.today.files.iter().filter(|file| file.source.contains(name));
        let may_compute = users.any(|file| file.source.contains(&choice) || file.source.contains("]("));
        let has_namesake = self.today.catalog.functions.iter().any(|it| it.id.ends_with(&ending) && it.id != id);
        let is_named = |texts: &Texts| texts.functions.iter().any(|text| text.names().any(|it| it == name));
        self.texts.iter().all(is_named) && !may_compute && !has_namesake
    }

    pub fn names_today(&self, index: u32) -> impl Iterator<Item = &str> {
        self.texts[1].functions[index as usize].names()
    }

    /// Those that the edit of one of today's functions concerns.
    pub fn topics(&self, index: u32) -> BTreeSet<Topic> {
        let recorded = self.origins[index as usize].map(|origin| self.recorded.own_source(origin));
        Uses::between(recorded.as_slice(), &[self.today.own_source(index)]).topics()
    }

    /// All that the recorded code mentions, and all that today's does.
    pub fn vocabularies(&self) -> [FxHashSet<&str>; 2] {
        self.texts.each_ref().map(Texts::vocabulary)
    }

    /// The names that code of a new form uses, or that code which is gone did.
    pub fn touched(&self) -> BTreeSet<&str> {
        let mut touched = BTreeSet::new();
        for index in 0..self.top() {
            if self.today_index(index).is_none() || self.of_recorded(index) >= Edit::Form {
                touched.extend(self.names_of(index));
            }
        }
        touched.extend(self.new_texts().flat_map(Text::names));
        // At the top level, one mention only makes data, and it takes a second to use it.
        let surplus = surplus(&self.texts[0].top, &self.texts[1].top);
        touched.extend(surplus.into_iter().filter(|(_, count)| count.abs() > 1).map(|(name, _)| name));
        touched
    }

    /// For each recorded name, what may stand for it today, the likeliest first.
    pub fn guesses(&self) -> BTreeMap<String, Vec<String>> {
        let mut votes = Votes::default();
        for (recorded, today) in self.pairs().flatten().filter(|(a, b)| a.statements != b.statements) {
            votes.add_texts(recorded, today);
        }
        for (function, origin) in self.today.catalog.functions.iter().zip(&self.origins) {
            if let Some(origin) = origin.map(|origin| &self.recorded.catalog.functions[origin as usize]) {
                votes.add(std::slice::from_ref(&origin.name), std::slice::from_ref(&function.name));
            }
        }
        let ranked = |counts: BTreeMap<String, u32>| {
            let mut names: Vec<_> = counts.into_iter().collect();
            names.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            names.into_iter().map(|(name, _)| name).collect()
        };
        votes.0.into_iter().map(|(name, counts)| (name, ranked(counts))).collect()
    }

    /// Both texts of each recorded function that still exists, and then those of the top level.
    fn pairs(&self) -> impl Iterator<Item = Option<(&Text, &Text)>> {
        let [old, new] = &self.texts;
        let functions = old.functions.iter().zip(&self.map.functions);
        let functions = functions.map(|(text, found)| Some((text, &new.functions[found.as_ref()?.today as usize])));
        functions.chain([Some((&old.top, &new.top))])
    }

    fn new_texts(&self) -> impl Iterator<Item = &Text> {
        self.texts[1].functions.iter().zip(&self.origins).filter(|(_, origin)| origin.is_none()).map(|(text, _)| text)
    }

    /// The names that some function mentions more often than it did.
    fn gained(&self) -> FxHashSet<&str> {
        let edited = self.pairs().flatten().filter(|(a, b)| a.statements != b.statements);
        let more = edited.flat_map(|(a, b)| surplus(a, b)).filter(|(_, count)| *count > 0);
        more.map(|(name, _)| name).chain(self.new_texts().flat_map(Text::names)).collect()
    }

    fn find_libraries(&self) -> Vec<Library> {
        let mut libraries = Vec::new();
        for functions in libraries::closed_parts(self.recorded.catalog) {
            let left = functions.iter().filter(|&&index| self.today_index(index).is_some()).count();
            // A few of its functions may look like new ones of the app's.
            let is_gone = left * 10 < functions.len();
            let is_edited = |&&at: &&u32| self.today_index(at).is_none() || self.of_recorded(at) != Edit::None;
            let edited = functions.iter().filter(is_edited).count();
            let file = &self.recorded.catalog.functions[functions[0] as usize].file;
            let has_tests = self.recorded.files.iter().any(|it| it.name == file && it.is_bundle);
            let is_upgraded = !is_gone && !has_tests && edited >= UPGRADED_FUNCTIONS;
            if is_gone || is_upgraded || edited == 0 {
                let upgrade = is_upgraded.then(|| Upgrade { file: file.clone(), edited });
                libraries.push(Library { functions, names: BTreeSet::new(), is_gone, upgrade });
            }
        }
        if libraries.is_empty() {
            return libraries;
        }
        let theirs: FxHashSet<u32> = libraries.iter().flat_map(|library| &library.functions).copied().collect();
        let own = (0..self.top()).filter(|index| !theirs.contains(index)).flat_map(|index| self.names_of(index));
        let is_upgraded = |file: &String| libraries.iter().flat_map(|it| &it.upgrade).any(|it| it.file == *file);
        let new = self.today.catalog.functions.iter().zip(&self.origins).zip(0..);
        let new = new.filter(|((function, origin), _)| origin.is_none() && !is_upgraded(&function.file));
        let own: FxHashSet<&str> = own.chain(new.flat_map(|(_, index)| self.names_today(index))).collect();
        let still_used = self.texts[1].vocabulary();
        for library in &mut libraries {
            let names = library.functions.iter().flat_map(|&index| self.texts[0].functions[index as usize].names());
            let is_its_own =
                |name: &&str| if library.is_gone { !still_used.contains(name) } else { !own.contains(name) };
            library.names = names.filter(is_its_own).map(String::from).collect();
        }
        libraries
    }
}

/// How many more times today's text mentions each name.
fn surplus<'a>(recorded: &'a Text, today: &'a Text) -> FxHashMap<&'a str, i32> {
    let mut counts = FxHashMap::default();
    today.names().for_each(|name| *counts.entry(name).or_default() += 1);
    recorded.names().for_each(|name| *counts.entry(name).or_default() -= 1);
    counts
}

/// `replaced` has the names whose deletion has something in its place.
fn edit(recorded: &Text, today: &Text, renames: &BTreeMap<String, String>, replaced: &FxHashSet<&str>) -> Edit {
    let is_same_text = recorded.statements == today.statements;
    if has_other_signature(recorded, today, is_same_text) {
        return Edit::Signature;
    }
    if is_same_text {
        return Edit::None;
    }
    let before: Vec<Statement> = recorded.statements.iter().map(|statement| renamed(statement, renames)).collect();
    if before == today.statements {
        return Edit::Renamed;
    }
    let mut left = forms(&today.statements).peekable();
    let deleted: Vec<_> = forms(&before).filter(|form| left.next_if_eq(form).is_none()).collect();
    let has_moved = deleted.iter().flatten().any(|name| replaced.contains(name));
    let has_folded = !deleted.is_empty() && guarded_assignments(today) > guarded_assignments(recorded);
    if left.peek().is_some() || has_moved || has_folded { Edit::Form } else { Edit::Values }
}

/// One such as `page ??= 1` stands for a whole `if`.
fn guarded_assignments(text: &Text) -> usize {
    let is_guarded = |word: &&Word| matches!(word, Word::Mark(mark) if ["??=", "||=", "&&="].contains(&mark.as_str()));
    text.statements.iter().flatten().filter(is_guarded).count()
}

fn has_other_signature(recorded: &Text, today: &Text, is_same_text: bool) -> bool {
    let (old, new) = (&recorded.signature, &today.signature);
    let kinds = |params: &[Param]| params.iter().map(std::mem::discriminant).collect::<Vec<_>>();
    // With the same text, a minifier has only handed out its names in another order.
    let is_reordered = !is_same_text && old.params != new.params && old.params.iter().all(|it| new.params.contains(it));
    (old.is_async, old.is_generator) != (new.is_async, new.is_generator)
        || kinds(&old.params) != kinds(&new.params)
        || is_reordered
        || today.gives_result && !recorded.gives_result
}

fn renamed(statement: &Statement, renames: &BTreeMap<String, String>) -> Statement {
    let rename = |name: &String| renames.get(name).unwrap_or(name).clone();
    let word = |word: &Word| match word {
        Word::Names(names) => Word::Names(names.iter().map(rename).collect()),
        Word::Text(text) => Word::Text(rename(text)),
        other => other.clone(),
    };
    statement.iter().map(word).collect()
}

/// The names of each statement that has any. Markup counts, since it has many spellings.
fn forms(statements: &[Statement]) -> impl Iterator<Item = Vec<&str>> {
    fn names(word: &Word) -> &[String] {
        match word {
            Word::Names(names) => names,
            Word::Text(text) if text.contains('<') => std::slice::from_ref(text),
            _ => &[],
        }
    }
    let all = statements.iter().map(|statement| statement.iter().flat_map(names).map(String::as_str).collect());
    all.filter(|form: &Vec<&str>| !form.is_empty())
}

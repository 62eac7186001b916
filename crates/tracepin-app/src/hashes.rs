//! Files with a hash of their content in the name, from the recorded build to today's.
//!
//! After any edit such a build names its chunks otherwise, and an older build may still lie beside it. So today's files
//! are found as a browser finds them, from the page on, and are read with the recorded names put back:
//!
//! ```js
//! preload('assets/cart-Bx91kQz0.js')   // as built today
//! preload('assets/cart-C7fTq2aa.js')   // as it runs, and as the tape has it
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::layout::Workspace;
use tracepin_format::site::Site;
use tracepin_instrument::html::{self, Piece};
use tracepin_instrument::syntax;

use crate::LoadError;
use crate::reads::Reads;

/// For each page and script, by key: the hashed names in its text, in order.
pub type Mentions = BTreeMap<String, Vec<String>>;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// Scripts and styles alone: the name of an image or of data changes only with what it shows.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.*[-.])([[:word:]-]{8}|[0-9a-f]{8,})((?:\.chunk|\.bundle|\.min)?\.(?:m?js|css))$"));
static READABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(?:[A-Z]?[a-z]{2,}[-_]?)+|[0-9]+)$"));

/// What stands before the hash, the hash, and what follows it. webpack keeps a table of bare hashes.
fn parts(name: &str) -> Option<[&str; 3]> {
    if name.len() >= 8 && name.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
        return Some(["", name, ""]);
    }
    name.contains('.').then(|| Some(NAME.captures(name)?.extract().1))?
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn hash_of(path: &str) -> Option<&str> {
    parts(base_name(path)).map(|[_, hash, _]| hash)
}

/// Whether a path has a hash for certain, unlike `app-settings.js`.
pub fn is_hashed(path: &str) -> bool {
    hash_of(path).is_some_and(|hash| !READABLE.is_match(hash))
}

/// The same for every build of one file.
fn shape(name: &str) -> Option<(&str, usize, &str)> {
    parts(name).map(|[before, hash, after]| (before, hash.len(), after))
}

/// The hashed names in a page's attributes and in the strings of any script, in order.
fn names_in(site: &Site, key: &str, text: &str) -> Vec<String> {
    let in_script =
        |code: &str| Vec::from_iter(syntax::strings(code, key).into_iter().flatten().flat_map(names_in_string));
    let in_piece = |piece| match piece {
        Piece::Attribute { value: text, .. } | Piece::Data(text) => names_in_string(&text),
        Piece::Script(code) => in_script(&code),
    };
    let mut names = match site.page(key) {
        Some(_) => html::pieces(text).into_iter().flat_map(in_piece).collect(),
        None => in_script(text),
    };
    let mut seen = FxHashSet::default();
    names.retain(|name| seen.insert(name.clone()));
    names
}

/// The whole string, or the last part of a path in it, as a string may hold markup or code.
fn names_in_string(text: &str) -> Vec<String> {
    let is_last_part = |word: &Range<usize>| {
        let opens = word.start == 0 || text[..word.start].ends_with(['"', '\'', '`', '/']);
        opens && (word.end == text.len() || text[word.end..].starts_with(['"', '\'', '`', '?', '#']))
    };
    let names = long_words(text).filter(is_last_part).map(|word| &text[word]);
    names.filter(|name| parts(name).is_some()).map(String::from).collect()
}

/// Each run of the characters of a file's name that is long enough for a hash.
fn long_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.@~-".contains(byte);
    let mut end = 0;
    text.as_bytes().chunk_by(move |a, b| is_in_name(a) == is_in_name(b)).filter_map(move |run| {
        end += run.len();
        (run.len() >= 8 && is_in_name(&run[0])).then_some(end - run.len()..end)
    })
}

/// `text` gives a recorded text by its key. There are none unless a script of the app has a hashed name.
pub fn mentions(site: &Site, text: impl Fn(&str) -> Option<String>) -> Mentions {
    let scripts = || site.scripts.iter().map(|script| &script.key).filter(|key| key.starts_with('/'));
    if !scripts().any(|key| is_hashed(key)) {
        return Mentions::new();
    }
    let hashes: FxHashSet<&str> = scripts().filter_map(|key| hash_of(key)).collect();
    let of = |key: &String| {
        let mut names = names_in(site, key, &text(key)?);
        if !names.iter().any(|name| hashes.contains(name.as_str())) {
            names.retain(|name| name.contains('.'));
        }
        (!names.is_empty()).then(|| (key.clone(), names))
    };
    site.pages.iter().map(|page| &page.key).chain(scripts().filter(|key| !key.contains('#'))).filter_map(of).collect()
}

/// How today's build names what the recorded one had.
#[derive(Debug, Default)]
pub struct Build {
    /// Today's hash for each recorded one that was found, changed or not.
    hashes: FxHashMap<String, String>,
    /// The recorded name for each of today's that differs.
    names: FxHashMap<String, String>,
}

impl Build {
    /// `read` gives today's text of a page or script by its recorded key, with the names found so far.
    pub fn find<E>(site: &Site, mut read: impl FnMut(&Self, &str) -> Result<Option<String>, E>) -> Result<Self, E> {
        let mut build = Self::default();
        let mut pending = Vec::from_iter(&site.mentions);
        let scripts: FxHashSet<&str> = site.scripts.iter().filter_map(|script| hash_of(&script.key)).collect();
        while let Some(next) = pending.iter().position(|(key, _)| site.page(key).is_some() || build.has_found(key)) {
            let (key, recorded) = pending.remove(next);
            if let Some(text) = read(&build, key)? {
                build.pair(recorded, &names_in(site, key, &text), &scripts);
            }
        }
        Ok(build)
    }

    /// The build in the workspace. Where only a server has the page, the folders of its scripts stand in for it.
    pub fn on_disk(workspace: &Workspace, site: &Site, reads: &Reads) -> Result<Self, LoadError> {
        let file_of = |key: &str| site.script(key)?.file.as_deref();
        let read = |file: &str| {
            reads.note(workspace.path(file));
            site.read(workspace, file).ok()
        };
        Self::find(site, |build, key| match site.page(key) {
            Some(page) if page.file.is_none() => {
                let built = page.scripts.iter().filter_map(|key| file_of(key)).filter(|file| is_hashed(file));
                let tag =
                    |file| Ok(format!("<script src='{}'></script>", only_build_of(workspace, site, reads, file)?));
                built.map(tag).collect::<Result<String, _>>().map(Some)
            }
            Some(page) => Ok(page.file.as_deref().and_then(read)),
            None => Ok(file_of(key).and_then(|file| read(&build.today(file)))),
        })
    }

    /// Names of one shape are paired in order, if as many went as came.
    fn pair(&mut self, recorded: &[String], today: &[String], scripts: &FxHashSet<&str>) {
        let mut changed = BTreeMap::<_, [Vec<&String>; 2]>::new();
        for (side, (names, others)) in [(recorded, today), (today, recorded)].into_iter().enumerate() {
            for name in names.iter().filter(|name| !others.contains(name)) {
                changed.entry(shape(name)).or_default()[side].push(name);
            }
        }
        let renamed = changed.values().filter(|[gone, new]| gone.len() == new.len());
        let renamed = renamed.flat_map(|[gone, new]| gone.iter().copied().zip(new.iter().copied()));
        // Any other bare hash is a constant of the app's.
        let is_file = |name: &str| name.contains('.') || scripts.contains(name);
        let renamed = renamed.filter(|(old, new)| is_file(old) && (is_hashed(old) || is_hashed(new)));
        for (old, new) in recorded.iter().filter(|name| today.contains(name)).map(|same| (same, same)).chain(renamed) {
            let Some((old_hash, new_hash)) = hash_of(old).zip(hash_of(new)) else { continue };
            let first = self.hashes.entry(old_hash.into()).or_insert_with(|| new_hash.into());
            if old != new && first == new_hash {
                self.names.insert(new.clone(), old.clone());
            }
        }
    }

    /// False for a hashed name that nothing of today's leads to.
    pub fn has_found(&self, path: &str) -> bool {
        !is_hashed(path) || hash_of(path).is_some_and(|hash| self.hashes.contains_key(hash))
    }

    /// Today's path for a recorded file or key.
    pub fn today(&self, path: &str) -> String {
        let name = base_name(path);
        match parts(name).and_then(|[before, hash, after]| Some([before, self.hashes.get(hash)?, after])) {
            Some(parts) => format!("{}{}", &path[..path.len() - name.len()], parts.concat()),
            None => path.into(),
        }
    }

    /// A text of today's with the recorded names. Each has the length of the one it replaces, so positions hold.
    pub fn as_recorded(&self, text: String) -> String {
        if self.names.is_empty() {
            return text;
        }
        let mut recorded = text.clone();
        for word in long_words(&text) {
            if let Some(name) = self.names.get(&text[word.clone()]) {
                recorded.replace_range(word, name);
            }
        }
        recorded
    }
}

/// The name that a recorded file has in its folder today.
fn only_build_of(workspace: &Workspace, site: &Site, reads: &Reads, file: &str) -> Result<String, LoadError> {
    let (folder, name) = file.rsplit_once('/').unwrap_or((".", file));
    let is_another = |other: &String| other != name && site.mentions.values().any(|names| names.contains(other));
    let names = reads.names_in(&workspace.path(folder)).into_iter();
    let mut builds: BTreeSet<_> = names.filter(|other| shape(other) == shape(name) && !is_another(other)).collect();
    if builds.len() > 1 && builds.contains(name) {
        return Err(LoadError::SeveralBuilds {
            folder: folder.into(),
            name: name.into(),
            builds: Vec::from_iter(builds),
        });
    }
    Ok(builds.pop_first().filter(|_| builds.is_empty()).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use tracepin_format::site::RecordedScript;

    use super::*;

    /// `/main.js` named `chunk`. Returns today's key for that, and today's text as it runs.
    fn rebuilt(chunk: &str, recorded: &str, today: &str) -> (String, String) {
        let script = |key: &str| RecordedScript { key: key.into(), ..RecordedScript::default() };
        let mut site = Site { scripts: vec![script("/main.js"), script(chunk)], ..Site::default() };
        site.mentions = mentions(&site, |key| (key == "/main.js").then(|| recorded.into()));
        let build = Build::find(&site, |_, _| Ok::<_, ()>(Some(today.into()))).unwrap();
        (build.today(chunk), build.as_recorded(today.into()))
    }

    #[test]
    fn chunks_of_one_name_are_paired_in_order() {
        let text = |[a, b, c]: [&str; 3]| format!("['a/index-{a}.js','a/index-{b}.js','a/index-{c}.css']");
        let (recorded, today) =
            (text(["A1aaaaaa", "B-1bbbbb", "C1cccccc"]), text(["Z2zzzzzz", "plainest", "X2xxxxxx"]));
        assert_eq!(rebuilt("/a/index-B-1bbbbb.js", &recorded, &today), ("/a/index-plainest.js".into(), recorded));
    }

    #[test]
    fn a_changed_constant_stays_changed() {
        let text = |hash: &str, rest: [&str; 3]| format!("f({{7:'{hash}'}},{rest:?})");
        let (old, new) =
            (["ff00ff00", "ui-DarkMode.css", "a-1a2b3c4d.png"], ["00ff00ff", "ui-LiteMode.css", "a-4d3c2b1a.png"]);
        let found = rebuilt("/7.0123abcd.js", &text("0123abcd", old), &text("4567cdef", new));
        assert_eq!(found, ("/7.4567cdef.js".into(), text("0123abcd", new)));
    }
}

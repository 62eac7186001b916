//! The templates and style sheets from which a server may have made a response.

use std::collections::HashSet;
use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::Namesakes;

/// Files that a server makes one sort of response from.
struct Family {
    endings: &'static str,
    /// Captures what follows a directive that takes in other files.
    inclusion: LazyLock<Regex>,
    /// Parts of a text that come out of the server as they went in.
    pieces: fn(&str) -> HashSet<String>,
}

static STYLES: Family = Family {
    endings: "css scss sass less styl",
    inclusion: LazyLock::new(|| pattern(r"@(?:import|use|forward|require)\b((?:,\s*|[^;\n])*)")),
    pieces: declarations_in,
};
static TEMPLATES: Family = Family {
    endings: "html htm ejs erb hbs handlebars mustache njk jinja j2 twig liquid tpl tmpl php phtml jsp cshtml",
    inclusion: LazyLock::new(|| {
        let call = r#"(?:<[%?]|\{[%{])[^>}]*?\b(?:include|require|extends|render|layout|import)(?:_once)?\b[^'">}]*"#;
        pattern(&format!(r#"(?:{call}['"]|\{{\{{>\s*['"]?)([\w./-]+)"#))
    }),
    pieces: markup_in,
};
/// Fewer than this in common, and any two files might be one. A smaller file must be there in full.
const FEWEST_PIECES: usize = 3;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub fn is_style_sheet(path: &str) -> bool {
    STYLES.has(path)
}

impl Family {
    fn has(&self, path: &str) -> bool {
        self.endings.split(' ').any(|ending| Utf8Path::new(path).extension() == Some(ending))
    }
}

impl Namesakes {
    /// The likeliest of the user's files that a server could have compiled for that path.
    pub fn style_behind(&self, path: &str, made: &str) -> Option<String> {
        let stem = Utf8Path::new(path).file_stem().filter(|_| STYLES.has(path))?;
        let files = STYLES.endings.split(' ').flat_map(|ending| self.own(&format!("{stem}.{ending}")));
        let mut files = Vec::from_iter(files.cloned());
        self.rank(&mut files, path);
        files.into_iter().next().or_else(|| self.found_in(&STYLES, made).into_iter().next())
    }

    pub fn template_behind(&self, made: &str) -> Option<String> {
        self.found_in(&TEMPLATES, made).into_iter().next()
    }

    /// The other files that went into what a server made from that one.
    pub fn parts_of(&self, file: &str, made: &[u8]) -> Vec<String> {
        let Some(family) = [&STYLES, &TEMPLATES].into_iter().find(|it| it.has(file)) else { return Vec::new() };
        let mut files = vec![file.to_owned()];
        files.extend(self.found_in(family, &String::from_utf8_lossy(made)).into_iter().filter(|it| it != file));
        let mut next = 0;
        while let Some(holder) = files.get(next) {
            for part in self.included_by(family, holder) {
                if !files.contains(&part) {
                    files.push(part);
                }
            }
            next += 1;
        }
        files.split_off(1)
    }

    /// Those whose own pieces are mostly in a response. Each has the most of those that the ones before it have left.
    fn found_in(&self, family: &Family, made: &str) -> Vec<String> {
        let mut left = (family.pieces)(made);
        let mut fitting = Vec::from_iter(self.members(family).map(|file| (file, (family.pieces)(&self.text(file)))));
        fitting.retain(|(_, own)| own.intersection(&left).count() * 2 > own.len());
        fitting.sort_by_key(|(file, _)| *file);
        let mut found = Vec::new();
        loop {
            let shares = fitting.iter().map(|(file, own)| (own.intersection(&left).count(), *file, own));
            let telling = shares.filter(|(share, _, own)| *share >= own.len().min(FEWEST_PIECES));
            let best = telling.max_by_key(|(share, file, own)| (*share, std::cmp::Reverse(own.len()), *file));
            let Some((_, _, best)) = best else { return found };
            left.retain(|piece| !best.contains(piece));
            // Nothing tells two with the same pieces apart.
            found.extend(fitting.iter().filter(|(_, own)| own == best).map(|(file, _)| (*file).clone()));
        }
    }

    /// For each name in a directive, the nearest file that has it, whatever its endings and its leading `_`.
    fn included_by(&self, family: &Family, holder: &str) -> Vec<String> {
        let text = self.text(holder);
        let directives = family.inclusion.captures_iter(&text).filter_map(|found| found.get(1));
        let ends_path = |letter: char| !letter.is_alphanumeric() && !"_-./".contains(letter);
        let paths = directives.flat_map(|rest| rest.as_str().split(ends_path));
        let nearest = |path: &str| {
            let named = self.members(family).filter(|file| *file != holder && bare_name(file) == bare_name(path));
            let common = |parts: &mut dyn Iterator<Item = (&str, &str)>| parts.take_while(|(a, b)| a == b).count();
            named.max_by_key(|file| {
                let folders = common(&mut path.rsplit('/').zip(file.rsplit('/')).skip(1));
                (folders, common(&mut holder.split('/').zip(file.split('/'))), *file)
            })
        };
        paths.filter(|path| !bare_name(path).is_empty()).filter_map(nearest).cloned().collect()
    }

    fn members(&self, family: &Family) -> impl Iterator<Item = &String> {
        self.by_name().iter().filter(|(name, _)| family.has(name)).flat_map(|(_, files)| files)
    }

    fn text(&self, file: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.workspace.path(file)).unwrap_or_default()).into_owned()
    }
}

/// `parts/_nav.html.erb` is included as `nav`, and so is `nav/_index.scss`.
fn bare_name(path: &str) -> &str {
    let mut names = path.rsplit('/').filter_map(|name| name.trim_start_matches('_').split('.').next());
    let name = names.next().unwrap_or_default();
    if name == "index" { names.next().unwrap_or(name) } else { name }
}

fn is_filled_in(piece: &str) -> bool {
    piece.contains(['{', '%', '$', '@']) || piece.starts_with('?')
}

/// The tags that have an attribute, and the texts between two tags.
fn markup_in(text: &str) -> HashSet<String> {
    let parts = Vec::from_iter(text.split('<').filter_map(|rest| rest.split_once('>')));
    let tags = parts.iter().map(|(tag, _)| *tag).filter(|tag| tag.contains('='));
    let between_tags = parts.windows(2).filter(|pair| pair.iter().all(|(tag, _)| !tag.starts_with(['%', '?'])));
    let texts = between_tags.map(|pair| pair[0].1.trim()).filter(|text| text.contains(char::is_alphabetic));
    tags.chain(texts).filter(|piece| !is_filled_in(piece)).map(String::from).collect()
}

/// Each with the last word of its selector, and without spaces.
fn declarations_in(text: &str) -> HashSet<String> {
    let mut selector = "";
    let mut found = HashSet::new();
    for part in text.split_inclusive(['{', '}', ';']) {
        match part.strip_suffix('{') {
            Some(head) => selector = head.trim_end().rsplit([' ', '\n', ',', '>']).next().unwrap_or_default(),
            None if part.contains(':') && !is_filled_in(part) => {
                found.insert(format!("{selector}{{{part}").replace([' ', '\t', '\r', '\n', ';', '}'], ""));
            }
            None => {}
        }
    }
    found
}

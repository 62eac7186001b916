//! The templates and style sheets from which a server may have made a response.

use std::collections::HashSet;
use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::Namesakes;

const STYLE_ENDINGS: &str = "css scss sass less styl";
const TEMPLATE_ENDINGS: &str =
    "html htm ejs erb hbs handlebars mustache njk jinja j2 twig liquid tpl tmpl php phtml jsp cshtml";
/// Fewer than this in common, and any two pages might be one.
const FEWEST_TAGS: usize = 3;

/// A directive that takes in another file, with the rest of it.
static INCLUSION: LazyLock<Regex> = LazyLock::new(|| {
    let in_template = r"(?:<[%?]|\{[%{])[^>}]*?\b(?:include|require|extends|render|layout|import)(?:_once)?\b|\{\{>";
    Regex::new(&format!(r"(?:@(?:import|use|forward|require)\b|{in_template})([^;>}}\n]*)")).expect("a valid pattern")
});

impl Namesakes {
    /// The likeliest of the user's files that a server could have compiled for that path.
    pub fn style_behind(&self, path: &str) -> Option<String> {
        let stem = Utf8Path::new(path).file_stem().filter(|_| has_ending(path, STYLE_ENDINGS))?;
        let files = STYLE_ENDINGS.split(' ').flat_map(|ending| self.own(&format!("{stem}.{ending}")));
        let mut files = Vec::from_iter(files.cloned());
        self.rank(&mut files, path);
        files.into_iter().next()
    }

    pub fn template_behind(&self, page: &str) -> Option<String> {
        self.templates_in(page).into_iter().next()
    }

    /// The other files that went into what a server made from that one: a layout, and all that is included.
    pub fn parts_of(&self, file: &str, made: &[u8]) -> Vec<String> {
        let (endings, layouts) = match file {
            _ if has_ending(file, STYLE_ENDINGS) => (STYLE_ENDINGS, Vec::new()),
            _ if has_ending(file, TEMPLATE_ENDINGS) => {
                (TEMPLATE_ENDINGS, self.templates_in(&String::from_utf8_lossy(made)))
            }
            _ => return Vec::new(),
        };
        let mut files = vec![file.to_owned()];
        files.extend(layouts.into_iter().filter(|layout| layout != file));
        let mut next = 0;
        while let Some(holder) = files.get(next) {
            for part in self.included_by(holder, endings) {
                if !files.contains(&part) {
                    files.push(part);
                }
            }
            next += 1;
        }
        files.split_off(1)
    }

    /// Those whose own tags are mostly in the page. Each has the most of the tags that those before it have left.
    fn templates_in(&self, page: &str) -> Vec<String> {
        let mut left = tags_in(page);
        let texts = Vec::from_iter(self.with_ending(TEMPLATE_ENDINGS).map(|file| (file, self.text(file))));
        let mut fitting = Vec::from_iter(texts.iter().map(|(file, text)| (*file, tags_in(text))));
        fitting.retain(|(_, own)| own.iter().filter(|tag| left.contains(*tag)).count() * 2 > own.len());
        let mut found = Vec::new();
        loop {
            let shares = fitting.iter().map(|it| (it.1.iter().filter(|tag| left.contains(*tag)).count(), it));
            let best = shares.filter(|(share, _)| *share >= FEWEST_TAGS).max_by_key(|(share, it)| (*share, it.0));
            let Some((_, (file, own))) = best else { return found };
            left.retain(|tag| !own.contains(tag));
            found.push((*file).clone());
        }
    }

    /// For each name in a directive, the nearest file that has it, whatever its endings and its leading `_`.
    fn included_by(&self, holder: &str, endings: &str) -> Vec<String> {
        let text = self.text(holder);
        let directives = INCLUSION.captures_iter(&text).filter_map(|found| found.get(1));
        let paths =
            directives.flat_map(|rest| rest.as_str().split(|it: char| !it.is_alphanumeric() && !"_-./".contains(it)));
        let nearest = |path: &str| {
            let named = self.with_ending(endings).filter(|file| *file != holder && bare_name(file) == bare_name(path));
            let common = |parts: &mut dyn Iterator<Item = (&str, &str)>| parts.take_while(|(a, b)| a == b).count();
            named.max_by_key(|file| {
                let folders = common(&mut path.rsplit('/').zip(file.rsplit('/')).skip(1));
                (folders, common(&mut holder.split('/').zip(file.split('/'))), *file)
            })
        };
        paths.filter(|path| !bare_name(path).is_empty()).filter_map(nearest).cloned().collect()
    }

    fn with_ending(&self, endings: &str) -> impl Iterator<Item = &String> {
        self.by_name().iter().filter(move |(name, _)| has_ending(name, endings)).flat_map(|(_, files)| files)
    }

    fn text(&self, file: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.workspace.path(file)).unwrap_or_default()).into_owned()
    }
}

fn has_ending(path: &str, endings: &str) -> bool {
    endings.split(' ').any(|ending| Utf8Path::new(path).extension() == Some(ending))
}

/// `parts/_nav.html.erb` is included as `nav`, and so is `nav/_index.scss`.
fn bare_name(path: &str) -> &str {
    let mut names = path.rsplit('/').filter_map(|name| name.trim_start_matches('_').split('.').next());
    let name = names.next().unwrap_or_default();
    if name == "index" { names.next().unwrap_or(name) } else { name }
}

/// Those with an attribute, and with nothing that a server would fill in.
fn tags_in(text: &str) -> HashSet<&str> {
    let tags = text.split('<').filter_map(|rest| Some(rest.split_once('>')?.0));
    tags.filter(|tag| tag.contains('=') && !tag.contains(['{', '%', '$', '@']) && !tag.starts_with('?')).collect()
}

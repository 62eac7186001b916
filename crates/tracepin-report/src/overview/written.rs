//! Moves the places in a bundle to the sources that its source map names.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tracepin_app::sources::source_map;
use tracepin_format::catalog::Loc;
use tracepin_format::files;
use tracepin_format::layout::{Workspace, is_script};
use tracepin_instrument::{Lines, OriginalMap};

use super::{File, Overview, Span};

struct Sources<'a, 'b> {
    workspace: &'a Workspace,
    /// By the number of their bundle.
    maps: BTreeMap<usize, OriginalMap>,
    files: &'b mut Vec<File>,
    /// The number and the lines of each source, by its path; none if its text is nowhere.
    opened: FxHashMap<String, Option<(usize, Lines)>>,
}

impl Overview<'_> {
    /// What a bundler added stays in its bundle.
    pub fn move_to_sources(&mut self) {
        let Self { workspace, code, run, mutants, edits, .. } = self;
        let map_of = |file: &File| run.candidates.iter().find_map(|it| source_map(workspace, &it.program, &file.name));
        let maps = code.files.iter().enumerate().filter_map(|(index, file)| Some((index, map_of(file)?))).collect();
        let bundles: Vec<String> = code.files.iter().map(|file| file.name.clone()).collect();
        let mut sources = Sources { workspace, maps, files: &mut code.files, opened: FxHashMap::default() };

        for (index, function) in code.functions.iter_mut().enumerate() {
            let Some((file, span)) = sources.place(function.file, function.span) else { continue };
            if let Some(edit) = edits.get_mut(&index) {
                let to_end = |start: &_| Span(Loc { start: *start, end: function.span.0.end });
                let moved = edit.changed.iter().filter_map(|start| sources.place(function.file, to_end(start)));
                edit.changed = moved.filter(|(other, _)| *other == file).map(|(_, span)| span.0.start).collect();
            }
            // The recording took its ids from the map.
            (function.id, function.file, function.span) = (function.recorded.unwrap_or(function.id), file, span);
        }
        for branch in &mut code.branches {
            let [test, body] = [branch.test, branch.body].map(|span| sources.place(branch.file, span?));
            let Some((file, _)) = test.or(body) else { continue };
            let here = |place: Option<(usize, Span)>| place.filter(|(other, _)| *other == file).map(|(_, span)| span);
            (branch.file, branch.test, branch.body) = (file, here(test), here(body));
        }
        for mutant in mutants.iter_mut().flat_map(|mutants| &mut mutants.report.mutants) {
            let bundle = bundles.iter().position(|name| *name == mutant.file);
            // An operator has no mapping of its own, so the next token stands for it.
            let mut wider = mutant.loc;
            wider.end.column += 2;
            let mut place = |bundle| [mutant.loc, wider].into_iter().find_map(|loc| sources.place(bundle, Span(loc)));
            if let Some((file, span)) = bundle.and_then(&mut place) {
                (mutant.file, mutant.loc) = (sources.files[file].name.clone(), span.0);
            }
        }
    }
}

impl Sources<'_, '_> {
    fn place(&mut self, bundle: usize, span: Span) -> Option<(usize, Span)> {
        let map = self.maps.get(&bundle)?;
        let (source, tokens) = map.tokens(span.0)?;
        let (name, text) = map.file(source)?;
        let open = || {
            // A map may name any path, and the page is passed on to others.
            let read = || files::read_text(&self.workspace.path(name)).ok();
            let is_own_script = !name.starts_with("..") && is_script(name);
            let source = text.map(String::from).or_else(|| is_own_script.then(read)?)?;
            let lines = Lines::new(&source);
            self.files.push(File { name: name.into(), source, statements: Vec::new(), first: (0, 0) });
            Some((self.files.len() - 1, lines))
        };
        let (file, lines) = self.opened.entry(name.into()).or_insert_with(open).as_ref()?;
        let (first, last) = (lines.offset(tokens.start)? as usize, lines.offset(tokens.end)? as usize);
        let length = length_of(self.files[*file].source.get(first..)?, last.checked_sub(first)?);
        Some((*file, Span(Loc { start: tokens.start, end: lines.position((first + length) as u32) })))
    }
}

/// A map tells only where the last token starts. The piece ends after that token, once its brackets are closed.
fn length_of(text: &str, last: usize) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || "_$".contains(c);
    let (mut depth, mut at) = (0, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let up_to = |end: &str| rest[1..].find(end).map(|found| 1 + found + end.len());
        at += match first {
            '/' if rest.starts_with("//") => up_to("\n").unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => up_to("*/").unwrap_or(rest.len()),
            '`' => up_to("`").unwrap_or(1),
            '"' | '\'' => up_to(&rest[..1]).filter(|length| !rest[..*length].contains('\n')).unwrap_or(1),
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
        if at > last && depth <= 0 {
            return at;
        }
    }
    last.min(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_ends_where_its_brackets_close() {
        let text = "function f() {\n  return g('}', é); // it's }\n}\nfunction h() {}";
        assert_eq!(&text[..length_of(text, text.find('é').unwrap())], text.rsplit_once('\n').unwrap().0);
        assert_eq!(length_of("a > limit) {", 4), 9);
    }
}

//! From a file's text to what runs: compiled and with its constants if it is meant for a bundler, and then hooked.

use camino::Utf8Path;
use tracepin_instrument::bundling::define;
use tracepin_instrument::{Goal, Transpiled, Unit, Watch, for_node, transpile, write_out_evals};

use super::locate::{Place, Text};
use super::toolchain::Toolchain;
use crate::LoadError;

/// What a bundler lets a module import, and that holds no JavaScript.
const ASSETS: &str = "css scss sass less styl svg png jpg jpeg gif webp avif ico woff woff2 ttf otf eot mp3 mp4 wav \
                      ogg webm html txt md glsl vert frag wasm";

pub struct Compiled {
    pub code: Transpiled,
    pub unit: Unit,
    pub is_json: bool,
}

/// For one file of a program.
pub struct Compiler<'a> {
    pub toolchain: &'a Toolchain<'a>,
    pub place: &'a Place,
    pub goal: Goal,
    /// Its place in the program.
    pub index: usize,
    pub watches: &'a [Watch],
}

impl Compiler<'_> {
    pub fn compile(&self, text: &str) -> Result<Compiled, LoadError> {
        let plain = || Transpiled::unchanged(text.into());
        match extension(self.place) {
            "json" => self.json(text),
            "ts" | "tsx" | "mts" | "cts" | "jsx" => self.bundled(self.transpiled(text)?),
            // A bundler takes JSX in a file of any name.
            _ if self.place.for_bundler => self.bundled(plain()).or_else(|error| {
                let with_jsx = self.transpiled(text).and_then(|code| self.bundled(code));
                with_jsx.map_err(|_| error)
            }),
            _ => self.hook(plain()),
        }
    }

    pub fn hook(&self, code: Transpiled) -> Result<Compiled, LoadError> {
        let code = write_out_evals(&code, &self.place.name, self.goal)?.unwrap_or(code);
        let mut unit = for_node(&code.code, &self.place.name, self.goal, self.index, self.watches)?;
        code.relocate(&mut unit.catalog);
        Ok(Compiled { code, unit, is_json: false })
    }

    pub fn empty(&self) -> Result<Compiled, LoadError> {
        self.hook(Transpiled::unchanged(String::new()))
    }

    fn transpiled(&self, text: &str) -> Result<Transpiled, LoadError> {
        let name = &self.place.name;
        Ok(transpile(text, name, &self.toolchain.compiler_options(name, text)?)?)
    }

    fn bundled(&self, code: Transpiled) -> Result<Compiled, LoadError> {
        let defined = define(&code, &self.place.name, self.goal, self.toolchain.definitions()?)?;
        self.hook(defined.unwrap_or(code))
    }

    fn json(&self, text: &str) -> Result<Compiled, LoadError> {
        if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
            return Err(LoadError::Json { file: self.place.name.clone(), line: error.line(), column: error.column() });
        }
        let unit = Unit { code: Vec::new(), ..self.empty()?.unit };
        Ok(Compiled { code: Transpiled::unchanged(text.into()), unit, is_json: true })
    }
}

/// Whether a file holds no JavaScript, and so is an empty module.
pub fn is_empty_module(place: &Place) -> bool {
    !matches!(place.text, Text::Stored(_)) && is_asset(&place.name)
}

/// What to do about an import of this file that a browser refuses. `is_typed` tells that it has a `with`, and
/// `has_names` that it asks for more than the default.
pub fn browsers_objection(place: &Place, is_typed: bool, has_names: bool) -> Option<&'static str> {
    match (extension(place), is_typed) {
        ("json", false) => Some("add `with { type: 'json' }`"),
        ("css", false) => Some("link to the style sheet from the page"),
        ("json" | "css", true) => has_names.then_some("import its default, which is all that it has"),
        (_, true) => Some("only JSON and CSS take a `with`"),
        ("ts" | "tsx" | "mts" | "cts" | "jsx" | "cjs", _) => Some("build it to a .js file, and import that"),
        _ => is_empty_module(place).then_some("fetch it, or use its address"),
    }
}

pub fn is_asset(name: &str) -> bool {
    ASSETS.split_whitespace().any(|asset| Utf8Path::new(name).extension() == Some(asset))
}

fn extension(place: &Place) -> &str {
    match place.text {
        // A development server sent JavaScript, whatever the name says.
        Text::Stored(_) => "js",
        _ => Utf8Path::new(&place.name).extension().unwrap_or_default(),
    }
}

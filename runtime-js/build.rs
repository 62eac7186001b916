//! Bundles each module of `entries/` into one expression, and the worker into one module, so that a run pays nothing for it.
//!
//! Given a `runtime-js` folder and the name of an entry, the same program prints that one script. `TRACEPIN_RUNTIME_DIR`
//! uses this, which keeps the bundler out of the binary.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail};
use swc_bundler::{Bundler, Config, Hook, Load, ModuleData, ModuleRecord, ModuleType, Resolve};
use swc_common::sync::Lrc;
use swc_common::{FileName, GLOBALS, Globals, SourceMap, Span, Spanned};
use swc_ecma_ast::{EsVersion, KeyValueProp, Module};
use swc_ecma_codegen::Emitter;
use swc_ecma_codegen::text_writer::JsWriter;
use swc_ecma_loader::resolve::Resolution;
use swc_ecma_parser::{Syntax, parse_file_as_module};

const NODE_MODULES: [&str; 8] =
    ["node:crypto", "node:fs", "node:path", "node:readline", "node:util", "node:v8", "node:vm", "node:zlib"];

fn main() -> Result<()> {
    if let [_, folder, name] = &env::args().collect::<Vec<_>>()[..] {
        print!("{}", expression(&Path::new(folder).join(format!("entries/{name}.js")))?);
        return Ok(());
    }
    // Cargo cannot see which files `include_dir!` embeds.
    println!("cargo::rerun-if-changed=.");
    println!("cargo::rustc-env=TRACEPIN_BUNDLER={}", env::current_exe()?.display());

    let output = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(output.join("worker.mjs"), bundle(Path::new("worker.js"), ModuleType::Es)?)?;
    let output = output.join("scripts");
    if output.exists() {
        fs::remove_dir_all(&output)?;
    }
    fs::create_dir(&output)?;
    for entry in fs::read_dir("entries")? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "js") {
            fs::write(output.join(entry.file_name()), expression(&entry.path())?)?;
        }
    }
    Ok(())
}

/// A strict expression whose value holds the exports of `entry`.
fn expression(entry: &Path) -> Result<String> {
    Ok(format!("(()=>{{'use strict';return {}}})()", bundle(entry, ModuleType::Iife)?))
}

fn bundle(entry: &Path, module: ModuleType) -> Result<String> {
    let globals = Globals::new();
    let files = Lrc::<SourceMap>::default();
    let external_modules = NODE_MODULES.map(Into::into).into();
    // Saving a built-in looks like dead code, and must happen before the app replaces it.
    let config = Config { module, disable_dce: true, external_modules, ..Config::default() };
    let entries = HashMap::from([(String::new(), real_name(entry)?)]);
    let bundles = GLOBALS.set(&globals, || {
        Bundler::new(&globals, files.clone(), Modules(files.clone()), Relative, config, Box::new(NoMeta))
            .bundle(entries)
    });
    let bundles = bundles.with_context(|| format!("could not bundle {}", entry.display()))?;
    let [only] = &bundles[..] else { bail!("{} does not make one script", entry.display()) };
    print(&only.module, files)
}

fn print(module: &Module, files: Lrc<SourceMap>) -> Result<String> {
    let mut code = Vec::new();
    let mut writer = JsWriter::new(files.clone(), "\n", &mut code, None);
    writer.set_indent_str("");
    Emitter { cfg: Default::default(), cm: files, comments: None, wr: writer }.emit_module(module)?;
    Ok(String::from_utf8(code)?)
}

fn real_name(path: &Path) -> Result<FileName> {
    let path = path.canonicalize().with_context(|| format!("there is no module {}", path.display()))?;
    Ok(FileName::Real(path))
}

fn path_of(name: &FileName) -> Result<&Path> {
    match name {
        FileName::Real(path) => Ok(path),
        _ => bail!("{name} is not a file"),
    }
}

struct Modules(Lrc<SourceMap>);

impl Load for Modules {
    fn load(&self, name: &FileName) -> Result<ModuleData> {
        let file = self.0.load_file(path_of(name)?)?;
        let mut recovered = Vec::new();
        let parsed = parse_file_as_module(&file, Syntax::default(), EsVersion::latest(), None, &mut recovered);
        let module = recovered.pop().map_or(parsed, Err).map_err(|error| {
            let line = self.0.lookup_char_pos(error.span_lo()).line;
            anyhow!("{name}:{line}: {}", error.kind().msg())
        })?;
        Ok(ModuleData { fm: file, module, helpers: Default::default() })
    }
}

/// The runtime imports only its own files.
struct Relative;

impl Resolve for Relative {
    fn resolve(&self, importer: &FileName, specifier: &str) -> Result<Resolution> {
        let filename = real_name(&path_of(importer)?.with_file_name(specifier))?;
        Ok(Resolution { filename, slug: None })
    }
}

struct NoMeta;

impl Hook for NoMeta {
    fn get_import_meta_props(&self, _: Span, module: &ModuleRecord) -> Result<Vec<KeyValueProp>> {
        bail!("{} reads import.meta, which a classic script does not have", module.file_name)
    }
}

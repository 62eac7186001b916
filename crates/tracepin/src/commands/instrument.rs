//! `tracepin instrument`: one file in, the same file with hooks and a recorder out.

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use camino::{Utf8Path, Utf8PathBuf};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::files;
use tracepin_format::layout::relative_to;
use tracepin_instrument::{Goal, InputMap, StandaloneOptions, inline_map, split_comment, standalone};

use super::Outcome;
use crate::terminal::{count, escape};

/// What would end or change a URL in a comment.
const UNSAFE_IN_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'\'').add(b'`').add(b'#').add(b'?').add(b'%');

/// Add hooks and a recorder to one file, which then records wherever it runs
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The script or ES module to read
    #[arg(long, value_name = "FILE")]
    bundle: Utf8PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    output: Utf8PathBuf,
    /// Where the source map goes. It leads through the input's own map, if that has one
    #[arg(long, value_enum, default_value_t = Placement::External)]
    source_map: Placement,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Placement {
    /// In `<output>.map`
    External,
    /// In a comment at the end of the output
    Inline,
    /// Nowhere
    Off,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    output: String,
    /// The file of an external map.
    source_map: Option<String>,
    functions: usize,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let (input, output) = (&args.bundle, &args.output);
    let source = files::read_text(input).context("there is no bundle to read\nhelp: check the path in --bundle")?;
    if output.canonicalize_utf8().ok() == Some(input.canonicalize_utf8()?) {
        bail!("the output would overwrite {input}\nhelp: give --output another path");
    }
    let wants_map = args.source_map != Placement::Off;
    let input_map = split_comment(&source).1.filter(|_| wants_map).and_then(|url| read_map(input, url));
    let map_folder = input_map.as_ref().map(|(_, path)| way_from(output, folder_of(path))).transpose()?;
    let mut hooked = standalone(
        &source,
        &StandaloneOptions {
            file: input.as_str(),
            goal: if input.extension() == Some("mjs") { Goal::Module } else { Goal::Detect },
            recorder: tracepin_runtime::standalone_recorder,
            source_url: wants_map.then_some(&way_from(output, input)?),
            input_map: input_map.as_ref().zip(map_folder.as_ref()).map(|((json, _), folder)| InputMap { json, folder }),
        },
    )?;

    let map_path = Utf8PathBuf::from(format!("{output}.map"));
    if let Some(map) = &hooked.map {
        let url = match args.source_map {
            Placement::Inline => format!("data:application/json;base64,{}", BASE64_STANDARD.encode(map)),
            _ => utf8_percent_encode(map_path.file_name().unwrap_or_default(), UNSAFE_IN_URL).to_string(),
        };
        hooked.code.extend(["\n//# sourceMappingURL=", &url, "\n"]);
    }
    let external = hooked.map.as_ref().filter(|_| args.source_map == Placement::External);
    files::write(output, &hooked.code)?;
    external.map(|map| files::write(&map_path, map)).transpose()?;

    eprintln!("Hooked {} in {output}", count(hooked.functions, "function"));
    let source_map = external.map(|_| map_path.into_string());
    Ok(Outcome::new(Output { output: output.to_string(), source_map, functions: hooked.functions }))
}

/// The input's own map, and the file that its sources are relative to. Packages often name a map that they leave out.
fn read_map(input: &Utf8Path, url: &str) -> Option<(Vec<u8>, Utf8PathBuf)> {
    let found = match inline_map(url) {
        Some(json) => Some((json, input.into())),
        None => {
            let name = percent_decode_str(url.split(['?', '#']).next().unwrap_or(url)).decode_utf8_lossy();
            let path = folder_of(input).join(&*name);
            std::fs::read(&path).ok().zip(Some(path))
        }
    };
    if found.is_none() {
        let name = escape(url.split(',').next().unwrap_or(url));
        eprintln!("warning: could not read {name}, the source map of {input}; the new map leads to {input} itself");
    }
    found
}

fn folder_of(file: &Utf8Path) -> &Utf8Path {
    file.parent().filter(|folder| !folder.as_str().is_empty()).unwrap_or(".".into())
}

/// The path of `target` as a map beside `output` must spell it.
fn way_from(output: &Utf8Path, target: &Utf8Path) -> Result<String> {
    Ok(relative_to(&camino::absolute_utf8(folder_of(output))?, &camino::absolute_utf8(target)?))
}

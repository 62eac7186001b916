//! How every command ends: its exit code, and with `--json` its one document.

mod stopped;
mod summary;

use std::collections::BTreeMap;

use anyhow::Result;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::{Value, json};
pub use stopped::Stopped;
use tracepin_format::report::Advice;

/// What a command that could run came to. One that could not returns an error, and exits with 2.
pub struct Outcome<T> {
    document: Document<T>,
    is_clean: bool,
    is_summarised: bool,
}

/// What a command prints on exit codes 0 and 1.
#[derive(Serialize, JsonSchema)]
struct Document<T> {
    #[serde(flatten)]
    result: T,
    #[serde(flatten)]
    advice: Advice,
    /// How many entries were left out of each long list, by its JSON Pointer. `--full` leaves out none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    omitted: BTreeMap<String, usize>,
}

/// The flags that every command has.
#[derive(Debug, Clone, Copy, clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Print one JSON document on stdout, whatever the exit code
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    /// With --json, shorten no list
    #[arg(long, global = true, display_order = 100)]
    pub full: bool,
}

/// An exit code, and the document if one was asked for.
pub struct Ending {
    pub code: i32,
    pub document: Option<Value>,
}

impl<T: Serialize> Outcome<T> {
    /// Exit code 0.
    pub fn new(result: T) -> Self {
        let document = Document { result, advice: Advice::default(), omitted: BTreeMap::new() };
        Self { document, is_clean: true, is_summarised: false }
    }

    /// Exit code 1 otherwise: drift, a failed state, or the like.
    pub fn clean_if(is_clean: bool, result: T) -> Self {
        Self { is_clean, ..Self::new(result) }
    }

    pub fn advised(mut self, advice: &Advice) -> Self {
        self.document.advice.include(advice);
        self
    }

    /// Commands that can be run as they are, and change no expectation.
    pub fn next(self, commands: impl IntoIterator<Item = String>) -> Self {
        self.advised(&Advice { next: commands.into_iter().collect(), ..Advice::default() })
    }

    /// Lets a large document lose the ends of its lists.
    pub fn summarised(self) -> Self {
        Self { is_summarised: true, ..self }
    }

    pub fn ending(self, flags: Flags) -> Result<Ending> {
        let mut document = flags.json.then(|| serde_json::to_value(&self.document)).transpose()?;
        if let Some(document) = document.as_mut().filter(|_| self.is_summarised && !flags.full) {
            let omitted = summary::shorten(document);
            if !omitted.is_empty() {
                document["omitted"] = json!(omitted);
            }
        }
        Ok(Ending { code: i32::from(!self.is_clean), document })
    }
}

/// The JSON Schema of all that the command `run` can print.
pub fn schema<A, T: JsonSchema>(name: &str, _run: fn(A) -> Result<Outcome<T>>) -> Value {
    let mut generator = SchemaSettings::draft07().for_serialize().into_generator();
    let endings = [generator.subschema_for::<Document<T>>(), generator.subschema_for::<Stopped>()];
    json!({
        "$schema": generator.settings().meta_schema,
        "title": format!("tracepin {name} --json"),
        "anyOf": endings,
        "definitions": generator.take_definitions(true),
    })
}

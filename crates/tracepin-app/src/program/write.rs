//! Writes a program in the form that a worker reads.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::Serialize;
use tracepin_format::files;
use tracepin_instrument::{Tables, Watch};

use super::{FileGoal, Plan, Program};

#[derive(Serialize)]
struct Description<'a> {
    digest: String,
    files: Vec<File<'a>>,
    functions: &'a [Option<String>],
    variables: &'a [Option<String>],
    labels: Vec<&'a str>,
    scripts: &'a Plan,
    extra: &'a [usize],
    properties: &'a BTreeMap<String, String>,
    privates: &'a tracepin_match::PrivateNames,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    name: &'a str,
    key: Option<&'a str>,
    goal: FileGoal,
    source: Utf8PathBuf,
    code: BTreeMap<&'static str, Utf8PathBuf>,
    tables: &'a Tables,
    requests: &'a [usize],
    lazy: &'a BTreeMap<String, usize>,
    link_error: Option<&'a str>,
    first_function: u32,
    first_variable: u32,
}

impl Program {
    /// `functions` and `variables` hold the recorded id for each entry of this program's catalog.
    ///
    /// The path that is returned differs with the content, since a worker keeps the program that it compiled last.
    pub fn write(
        &self,
        folder: &Utf8Path,
        functions: &[Option<String>],
        variables: &[Option<String>],
        properties: &BTreeMap<String, String>,
    ) -> Result<Utf8PathBuf> {
        let files = (0..self.files.len()).into_par_iter().map(|index| self.write_file(folder, index));
        let description = serde_json::to_vec(&Description {
            digest: self.digest(),
            files: files.collect::<Result<_>>()?,
            functions,
            variables,
            labels: self.catalog.functions.iter().map(|function| function.id.as_str()).collect(),
            scripts: &self.scripts,
            extra: &self.extra,
            properties,
            privates: &self.privates,
        })?;
        let path = folder.join(format!("program-{}.json", &files::digest(&description)[..16]));
        files::write(&path, description)?;
        Ok(path)
    }

    fn write_file(&self, folder: &Utf8Path, index: usize) -> Result<File<'_>> {
        let file = &self.files[index];
        let write = |kind: &str, text: &str| {
            let path = folder.join(format!("{index}.{kind}.js"));
            files::write(&path, text).map(|()| path)
        };
        let code = self.watches.iter().zip(&file.code).map(|(watch, text)| {
            let kind = match watch {
                Watch::Host => "host",
                Watch::Cases => "cases",
                Watch::Calls => "calls",
                Watch::Shadow => "shadow",
            };
            Ok((kind, write(kind, text)?))
        });
        Ok(File {
            name: &file.name,
            key: file.key.as_deref(),
            goal: file.goal,
            source: write("source", &file.source)?,
            code: code.collect::<Result<_>>()?,
            tables: &file.tables,
            requests: &file.requests,
            lazy: &file.lazy,
            link_error: file.link_error.as_deref(),
            first_function: file.first_function,
            first_variable: file.first_variable,
        })
    }
}

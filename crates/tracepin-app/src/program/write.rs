//! Writes a program in the form that a worker reads.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use tracepin_format::files;
use tracepin_format::program::{FileDescription, ProgramDescription};

use super::Program;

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
        let description = serde_json::to_vec(&ProgramDescription {
            digest: self.digest(),
            files: files.collect::<Result<_>>()?,
            functions,
            variables,
            labels: self.catalog.functions.iter().map(|function| function.id.as_str()).collect(),
            scripts: &self.scripts,
            extra: &self.extra,
            properties,
            privates: &self.privates,
            undeclared: &self.undeclared,
        })?;
        let path = folder.join(format!("program-{}.json", &files::digest(&description)[..16]));
        files::write(&path, description)?;
        Ok(path)
    }

    /// For the original, whose own ids are the recorded ones.
    pub fn write_as_recorded(&self, folder: &Utf8Path) -> Result<Utf8PathBuf> {
        let functions: Vec<_> = self.catalog.functions.iter().map(|function| Some(function.id.clone())).collect();
        let variables: Vec<_> = self.catalog.variables.iter().map(|variable| Some(variable.id.clone())).collect();
        self.write(folder, &functions, &variables, &BTreeMap::new())
    }

    fn write_file(&self, folder: &Utf8Path, index: usize) -> Result<FileDescription<'_>> {
        let file = &self.files[index];
        let write = |kind: &str, text: &str| {
            let path = folder.join(format!("{index}.{kind}.js"));
            files::write(&path, text).map(|()| path)
        };
        let code =
            self.watches.iter().zip(&file.code).map(|(&watch, text)| Ok((watch, write(&format!("{watch:?}"), text)?)));
        Ok(FileDescription {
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

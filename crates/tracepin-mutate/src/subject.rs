//! The files under test, and their mutants, each with an id that survives a refactor.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracepin_format::catalog::Loc;
use tracepin_format::files;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_instrument::syntax::{Lines, Range, with_tree, with_written_tree};
use tracepin_instrument::{Goal, Transpiled};

use crate::diff;
use crate::sites::{self, Site, Switch};

/// How many of the tests that reach a mutant its entry names.
pub const CLOSEST: usize = 10;
const ID_LENGTH: usize = 10;

pub struct SourceFile<'a> {
    pub name: String,
    /// As the user wrote it.
    pub text: String,
    pub goal: Goal,
    /// What runs, if that is not `text`.
    pub transpiled: Option<&'a Transpiled>,
    /// The place of each function in what runs, with its id. A module's wrapper has none.
    pub functions: Vec<(Range, Option<String>)>,
    /// A build or a server makes it.
    pub is_built: bool,
    /// The source file of each function, by id, if a source map told it at the recording.
    pub origins: FxHashMap<String, String>,
}

pub struct Planted {
    pub id: String,
    /// Its place among the subject's files.
    pub file: usize,
    pub function: Option<String>,
    /// In the text that the user wrote.
    pub site: Site,
    pub loc: Loc,
    /// In the text that runs.
    pub running: Site,
}

pub struct Subject<'a> {
    pub files: Vec<SourceFile<'a>>,
    /// File by file, in the order in which their sites were found.
    pub mutants: Vec<Planted>,
}

impl<'a> Subject<'a> {
    pub fn new(files: Vec<SourceFile<'a>>) -> Result<Self> {
        let planted = files.par_iter().enumerate().map(|(index, file)| file.plant(index));
        let mut mutants: Vec<Planted> = planted.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        assign_ids(&mut mutants);
        Ok(Self { files, mutants })
    }

    pub fn digests(&self) -> BTreeMap<String, String> {
        self.files.iter().map(|file| (file.name.clone(), files::digest(&file.text))).collect()
    }

    /// The file's text with this mutant in it.
    pub fn mutated(&self, Planted { file, site, .. }: &Planted) -> String {
        let text = &self.files[*file].text;
        [&text[..site.range.start as usize], &site.replacement, &text[site.range.end as usize..]].concat()
    }

    /// Its entry in the report, before any test has run.
    pub fn entry(&self, planted: &Planted) -> Mutant {
        let (file, site) = (&self.files[planted.file], &planted.site);
        Mutant {
            file: file.name.clone(),
            loc: planted.loc,
            replacement: site.replacement.clone(),
            function: planted.function.clone(),
            diff: diff::of_replacement(&file.text, site.range, &site.replacement),
            ..not_run(&planted.id, site.operator)
        }
    }
}

pub fn not_run(id: &str, operator: &str) -> Mutant {
    Mutant {
        id: id.into(),
        file: String::new(),
        loc: Loc::default(),
        replacement: String::new(),
        operator: operator.into(),
        function: None,
        verdict: MutantVerdict::NotRun,
        diff: String::new(),
        caught_by: None,
        state_only: false,
        message: None,
        reached_by: 0,
        closest: Vec::new(),
        regressed: false,
    }
}

impl SourceFile<'_> {
    fn plant(&self, index: usize) -> Result<Vec<Planted>> {
        let code = self.transpiled.map_or(&self.text, |transpiled| &transpiled.code);
        let running = with_tree(code, &self.name, self.goal, |program| sites::find(program, code))?;
        let lines = Lines::new(&self.text);
        let written = match self.transpiled {
            Some(transpiled) => self.written_sites(&running, transpiled, &lines)?,
            None => running.iter().cloned().map(Some).collect(),
        };
        let mut functions: Vec<_> = self.functions.iter().collect();
        functions.sort_by_key(|(text, _)| text.start);
        let plant = |(site, running): (Option<Site>, Site)| {
            let (site, node) = (site?, running.node);
            let before = &functions[..functions.partition_point(|(text, _)| text.start <= node.start)];
            // A returned function is not around its own `return`.
            let around = before.iter().rev().find(|(text, _)| node.end <= text.end && *text != node);
            let function = around.and_then(|(_, id)| id.clone());
            Some(Planted { id: String::new(), file: index, function, loc: lines.loc(site.range), site, running })
        };
        Ok(written.into_iter().zip(running).filter_map(plant).collect())
    }

    /// The site of the TypeScript or JSX that each running one comes from. Code that the compiler made up has none.
    fn written_sites(&self, running: &[Site], transpiled: &Transpiled, lines: &Lines) -> Result<Vec<Option<Site>>> {
        // The operators of `a + b + c` start at the same place, and their right operands do not.
        let anchor = |site: &Site| match site.switch {
            Switch::Binary { right, .. } | Switch::Logical { right, .. } => right,
            _ => site.node,
        };
        let written = with_written_tree(&self.text, &self.name, |program| sites::find(program, &self.text))?;
        let running_lines = Lines::new(&transpiled.code);
        let origin = |site: &Site| {
            let at = lines.offset(transpiled.position(running_lines.position(anchor(site).start)))?;
            let fits = |other: &Site| {
                (other.operator, other.variant) == (site.operator, site.variant)
                    && (anchor(other).start..anchor(other).end).contains(&at)
            };
            let fitting = (0..written.len()).filter(|&index| fits(&written[index]));
            fitting.min_by_key(|&index| anchor(&written[index]).end - anchor(&written[index]).start)
        };
        let origins: Vec<Option<usize>> = running.iter().map(origin).collect();
        let mut claims = vec![0; written.len()];
        origins.iter().flatten().for_each(|&index| claims[index] += 1);
        let certain = origins.into_iter().map(|origin| origin.filter(|&index| claims[index] == 1));
        Ok(certain.map(|origin| Some(written[origin?].clone())).collect())
    }
}

/// Mutants that differ only in their order are numbered. Their count is in the id too, so that one more of them
/// gives new ids, and never gives an old id to another mutant.
fn assign_ids(mutants: &mut [Planted]) {
    let key = |Planted { function, site, .. }: &Planted| {
        format!("{}\n{}\n{}\n{}", function.as_deref().unwrap_or_default(), site.context, site.operator, site.variant)
    };
    let mut twins: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    mutants.iter().enumerate().for_each(|(index, mutant)| twins.entry(key(mutant)).or_default().push(index));
    for (key, indexes) in &twins {
        for (ordinal, &index) in indexes.iter().enumerate() {
            mutants[index].id = files::digest(format!("{key}\n{ordinal}/{}", indexes.len()))[..ID_LENGTH].into();
        }
    }
}

//! LCOV. Functions and branches are measured; a line counts as run if the branch or function that holds it was.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use tracepin_format::text::escape;
use tracepin_instrument::BranchKind;

use crate::Overview;
use crate::overview::{Branch, File, Function, Span, order};

pub fn render(overview: &Overview) -> Result<String> {
    let (code, mut out) = (&overview.code, String::new());
    // An inline script is no file that a coverage tool could open.
    for (index, file) in code.files.iter().enumerate().filter(|(_, f)| overview.workspace.path(&f.name).is_file()) {
        let functions: Vec<&Function> = code.functions.iter().filter(|function| function.file == index).collect();
        let branches: Vec<&Branch> = code.branches.iter().filter(|branch| branch.file == index).collect();
        writeln!(out, "TN:\nSF:{}", escape(&file.name))?;
        let name = |function: &Function| escape(function.id).replace(',', ";");
        functions
            .iter()
            .try_for_each(|function| writeln!(out, "FN:{},{}", function.span.0.start.line, name(function)))?;
        functions.iter().try_for_each(|function| writeln!(out, "FNDA:{},{}", function.entered, name(function)))?;
        writeln!(out, "FNF:{}\nFNH:{}", functions.len(), functions.iter().filter(|f| f.entered > 0).count())?;

        let mut lines = lines(file, &functions, &branches);
        let mut block = 0;
        for branch in &branches {
            let Some(line) = branch.test.or(branch.body).map(|span| span.0.start.line) else { continue };
            let side = usize::from(branch.kind == BranchKind::False);
            block += 1 - side;
            writeln!(out, "BRDA:{line},{},{side},{}", block - 1, u8::from(branch.taken))?;
            // Readers such as genhtml refuse a branch on a line that has no count.
            let is_run = lines.entry(line).or_insert(branch.taken);
            *is_run |= branch.taken;
        }
        writeln!(out, "BRF:{}\nBRH:{}", branches.len(), branches.iter().filter(|branch| branch.taken).count())?;
        lines.iter().try_for_each(|(line, is_run)| writeln!(out, "DA:{line},{}", u8::from(*is_run)))?;
        writeln!(out, "LF:{}\nLH:{}\nend_of_record", lines.len(), lines.values().filter(|is_run| **is_run).count())?;
    }
    Ok(out)
}

/// For each line on which a statement or a function starts, whether one of them ran.
fn lines(file: &File, functions: &[&Function], branches: &[&Branch]) -> BTreeMap<u32, bool> {
    let bodies = branches.iter().filter_map(|branch| Some((branch.body?, branch.taken)));
    let mut regions: Vec<(Span, bool)> = bodies.chain(functions.iter().map(|f| (f.span, f.entered > 0))).collect();
    regions.sort_by_key(|(span, _)| (order(span.0.start), std::cmp::Reverse(order(span.0.end))));
    let mut starts: Vec<_> = file.statements.iter().copied().chain(functions.iter().map(|f| f.span.0.start)).collect();
    starts.sort_by_key(|start| order(*start));

    let (mut lines, mut open, mut regions) = (BTreeMap::new(), Vec::new(), regions.into_iter().peekable());
    for start in starts {
        open.extend(std::iter::from_fn(|| regions.next_if(|(span, _)| order(span.0.start) <= order(start))));
        while open.pop_if(|(span, _)| !span.holds(start)).is_some() {}
        // The top level of a file runs when the page loads it.
        let is_loaded = || functions.iter().any(|f| f.entered > 0) || branches.iter().any(|branch| branch.taken);
        *lines.entry(start.line).or_default() |= open.last().map_or_else(is_loaded, |(_, is_run)| *is_run);
    }
    lines
}

//! What is run: a probe file, or one function over a corpus.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use tracepin_format::files;
use tracepin_format::protocol::probes::CorpusCase;
pub(crate) use tracepin_format::protocol::probes::Source;

use crate::options::{Corpus, Options};

const ENDINGS: [&str; 3] = [".probe.js", ".probe.mjs", ".probe.cjs"];
const LINE_HELP: &str = r#"help: write each line as {"id": "…", "args": […]} or {"id": "…", "kwargs": {…}}"#;

/// `current` is where a path is looked up that the folder lacks.
pub(crate) fn find(Options { folder, corpus, .. }: &Options, current: &Utf8Path) -> Result<Vec<Source>> {
    if let Some(Corpus { target, function, cases }) = corpus {
        let target = locate([folder, current], target)?;
        let cases = read_cases(&locate([folder, current], cases)?)?;
        return Ok(vec![Source::Corpus { target, function: function.clone(), cases }]);
    }
    let missing = || format!("there is no folder {folder}\nhelp: name the folder that holds the *.probe.js files");
    let mut probes = Vec::new();
    for entry in folder.read_dir_utf8().with_context(missing)? {
        probes.push(entry?.into_path());
    }
    probes.retain(|path| ENDINGS.iter().any(|ending| path.as_str().ends_with(ending)));
    probes.sort();
    Ok(probes.into_iter().map(|probe| Source::Probe { probe }).collect())
}

fn locate([folder, current]: [&Utf8Path; 2], path: &Utf8Path) -> Result<Utf8PathBuf> {
    let found = [folder.join(path), current.join(path)].into_iter().find(|path| path.is_file());
    found.with_context(|| format!("there is no file {path}\nhelp: give its path from {folder}, or from here"))
}

fn read_cases(path: &Utf8Path) -> Result<Vec<CorpusCase>> {
    let (mut cases, mut lines_by_id) = (Vec::new(), HashMap::new());
    for (number, line) in (1..).zip(files::read_text(path)?.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let case = parse_case(line).with_context(|| format!("{path}:{number}\n{LINE_HELP}"))?;
        if let Some(first) = lines_by_id.insert(case.id.to_string(), number) {
            bail!("{path}:{number}: the id {} is also on line {first}\nhelp: give each case its own", case.id);
        }
        cases.push(case);
    }
    ensure!(!cases.is_empty(), "{path} has no cases\n{LINE_HELP}");
    Ok(cases)
}

fn parse_case(line: &str) -> Result<CorpusCase> {
    let parsed = serde_json::from_str::<CorpusCase>(line);
    let mut case = parsed.or_else(|error| bail!(error.to_string().replace(" line 1 column", " column")))?;
    match (&case.args, &case.kwargs) {
        (Some(args), None) => ensure!(args.get().starts_with('['), "`args` is not a list"),
        (None, Some(kwargs)) => ensure!(kwargs.get().starts_with('{'), "`kwargs` is not an object"),
        _ => bail!("a case has either `args` or `kwargs`"),
    }
    match &case.id {
        Value::String(_) => {}
        Value::Number(number) => case.id = number.to_string().into(),
        _ => bail!("`id` is neither text nor a number"),
    }
    Ok(case)
}

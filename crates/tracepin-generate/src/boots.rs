//! The boots of one page's tapes are nearly the same, so the nodes that they have in common are stored once.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::value::{RawValue, to_raw_value};
use tracepin_format::boot::Base;
use tracepin_format::files;
use tracepin_format::fixture::Tape;

/// A stored boot, read no deeper than its fields.
type Fields<'a> = BTreeMap<&'a str, &'a RawValue>;

/// Stores the boots of each page with several tapes against the first one's nodes, and notes that in the tapes.
pub fn share_nodes(folder: &Utf8Path, tapes: &mut [Tape]) -> Result<()> {
    let mut by_page = BTreeMap::<String, Vec<&mut Tape>>::new();
    for tape in tapes {
        by_page.entry(tape.page.clone()).or_default().push(tape);
    }
    by_page.into_values().filter(|tapes| tapes.len() > 1).try_for_each(|tapes| share(folder, tapes))
}

fn share(folder: &Utf8Path, tapes: Vec<&mut Tape>) -> Result<()> {
    let first = files::read_gzipped(&folder.join(tapes[0].boot_file()))?;
    let text = serde_json::from_str::<Fields>(&first)?["nodes"].get();
    // Named by its content, since a tape that is kept outlives those that were recorded with it.
    let file = format!("boots/{}.json.gz", &files::digest(text)[..12]);
    files::write(&folder.join(&file), files::gzip(text.as_bytes())?)?;
    let common: Vec<&RawValue> = serde_json::from_str(text)?;
    for tape in tapes {
        let path = folder.join(tape.boot_file());
        let boot = against(&files::read_gzipped(&path)?, &common, &file)?;
        files::write(&path, files::gzip(&boot)?)?;
        tape.base = Some(file.clone());
    }
    Ok(())
}

fn against(boot: &str, common: &[&RawValue], file: &str) -> Result<Vec<u8>> {
    let mut fields: Fields = serde_json::from_str(boot)?;
    let nodes: Vec<&RawValue> = serde_json::from_str(fields["nodes"].get())?;
    let is_own = |&index: &usize| common.get(index).is_none_or(|node| node.get() != nodes[index].get());
    let own: Vec<usize> = (0..nodes.len()).filter(is_own).collect();
    let own_nodes = to_raw_value(&Vec::from_iter(own.iter().map(|&index| nodes[index])))?;
    let base = to_raw_value(&Base { file: format!("../{file}"), length: nodes.len(), own })?;
    fields.extend([("nodes", &*own_nodes), ("base", &*base)]);
    Ok(serde_json::to_vec(&fields)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_boot_keeps_only_the_nodes_that_differ() {
        let common: Vec<&RawValue> = serde_json::from_str(r#"[{"id":"a"},{"id":"b"}]"#).unwrap();
        let stored = against(r#"{"nodes":[{"id":"a"},{"id":"c"},{}],"changing":[1]}"#, &common, "x").unwrap();
        let expected = r#"{"base":{"file":"../x","length":3,"own":[1,2]},"changing":[1],"nodes":[{"id":"c"},{}]}"#;
        assert_eq!(String::from_utf8(stored).unwrap(), expected);
    }
}

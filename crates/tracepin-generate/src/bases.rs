//! Stores once what the tapes of one page have in common: most of a boot's nodes, and data such as WebAssembly code.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::value::{RawValue, to_raw_value};
use tracepin_format::files;
use tracepin_format::fixture::Tape;
use tracepin_format::tape::StoredBase;

/// A shorter list is not worth a file.
const FEWEST_BYTES: usize = 50_000;

/// A stored file, read no deeper than its fields.
type Fields<'a> = BTreeMap<&'a str, &'a RawValue>;

/// Stores the lists of each page's tapes against those of its first, and notes that in the tapes.
pub fn share(folder: &Utf8Path, tapes: &mut [Tape]) -> Result<()> {
    let mut by_page = BTreeMap::<String, Vec<&mut Tape>>::new();
    for tape in tapes {
        by_page.entry(tape.page.clone()).or_default().push(tape);
    }
    for mut tapes in by_page.into_values().filter(|tapes| tapes.len() > 1) {
        share_list(folder, &mut tapes, Tape::boot_file, "nodes")?;
        share_list(folder, &mut tapes, Tape::file, "values")?;
    }
    Ok(())
}

fn share_list(folder: &Utf8Path, tapes: &mut [&mut Tape], file_of: fn(&Tape) -> String, field: &str) -> Result<()> {
    let first = files::read_gzipped(&folder.join(file_of(tapes[0])))?;
    let text = serde_json::from_str::<Fields>(&first)?[field].get();
    if text.len() < FEWEST_BYTES {
        return Ok(());
    }
    // Named by its content, since a tape that is kept outlives those that were recorded with it.
    let base = format!("bases/{}.json.gz", &files::digest(text)[..12]);
    files::write(&folder.join(&base), files::gzip(text.as_bytes())?)?;
    let common: Vec<&RawValue> = serde_json::from_str(text)?;
    for tape in tapes {
        let path = folder.join(file_of(tape));
        let stored = against(&files::read_gzipped(&path)?, field, &common, &base)?;
        files::write(&path, files::gzip(&stored)?)?;
        tape.bases.push(base.clone());
    }
    Ok(())
}

fn against(whole: &str, field: &str, common: &[&RawValue], base: &str) -> Result<Vec<u8>> {
    let mut fields: Fields = serde_json::from_str(whole)?;
    let items: Vec<&RawValue> = serde_json::from_str(fields[field].get())?;
    let is_own = |&index: &usize| common.get(index).is_none_or(|item| item.get() != items[index].get());
    let own: Vec<usize> = (0..items.len()).filter(is_own).collect();
    let own_items = to_raw_value(&Vec::from_iter(own.iter().map(|&index| items[index])))?;
    let base = to_raw_value(&StoredBase { file: format!("../{base}"), length: items.len(), own })?;
    fields.extend([(field, &*own_items), ("base", &*base)]);
    Ok(serde_json::to_vec(&fields)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_keeps_only_the_items_that_differ() {
        let common: Vec<&RawValue> = serde_json::from_str(r#"[{"id":"a"},{"id":"b"}]"#).unwrap();
        let stored = against(r#"{"nodes":[{"id":"a"},{"id":"c"},{}],"changing":[1]}"#, "nodes", &common, "x").unwrap();
        let expected = r#"{"base":{"file":"../x","length":3,"own":[1,2]},"changing":[1],"nodes":[{"id":"c"},{}]}"#;
        assert_eq!(String::from_utf8(stored).unwrap(), expected);
    }
}

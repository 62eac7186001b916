//! The fields of a text that is written line by line: CSV, YAML, INI, `.env`, or a list of names and values.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::fields::Field;
use super::looks::{self, pattern};

const DELIMITERS: [u8; 3] = *b",;\t";

static SECTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[([^\[\]]+)\]$"));
/// Its indent, its name, and its value with or without quotes.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#""([^"]*)"|'([^']*)'|([^\s"'\[{|>#].*?)|"#;
    pattern(&format!(r#"^([\s*-]*)(?:export )?["']?(\w[\w .-]*?)["']?\s*[:=]\s*(?:{value})(?:\s+#.*)?$"#))
});

/// They have no place, since nothing is written back.
pub fn fields(text: &str) -> Vec<Field<'_>> {
    let text = text.trim_start_matches('\u{feff}');
    // In a page, such a line is code.
    let is_markup = text.trim_start().starts_with('<');
    if is_markup || looks::is_harmless(text) { Vec::new() } else { cells(text).unwrap_or_else(|| settings(text)) }
}

fn field(path: String, text: Cow<'_, str>) -> Field<'_> {
    Field { path, text, is_number: false, is_item: false, range: 0..0 }
}

/// None unless the first line names several columns.
fn cells(text: &str) -> Option<Vec<Field<'static>>> {
    let head = text.lines().next().filter(|head| !head.contains([':', '=']))?;
    let delimiter = DELIMITERS.into_iter().find(|it| head.as_bytes().contains(it))?;
    let mut table = csv::ReaderBuilder::new().delimiter(delimiter).trim(csv::Trim::All).from_reader(text.as_bytes());
    let names = table.headers().ok().filter(|_| !looks::is_harmless(head))?.clone();
    let mut found = Vec::new();
    for row in table.records().flatten() {
        found.extend(names.iter().zip(&row).map(|(name, cell)| field(name.to_owned(), cell.to_owned().into())));
    }
    Some(found)
}

fn settings(text: &str) -> Vec<Field<'_>> {
    let mut found = Vec::new();
    let mut section = None;
    // The names that have no value, each with its indent.
    let mut holders: Vec<(usize, &str)> = Vec::new();
    for line in text.lines().map(str::trim_end) {
        section = SECTION.captures(line).map(|it| it.extract::<1>().1[0]).or(section);
        let Some(setting) = SETTING.captures(line) else { continue };
        let mut parts = setting.iter().skip(1).flatten().map(|part| part.as_str());
        let (indent, name) = (parts.next().unwrap_or_default().len(), parts.next().unwrap_or_default());
        holders.retain(|(outer, _)| *outer < indent);
        let Some(value) = parts.next() else {
            holders.push((indent, name));
            continue;
        };
        let path: Vec<_> = section.into_iter().chain(holders.iter().map(|(_, name)| *name)).chain([name]).collect();
        found.push(field(path.join("."), value.into()));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: &str) -> Vec<String> {
        fields(text).iter().map(|field| format!("{}={}", field.path, field.text)).collect()
    }

    #[test]
    fn a_value_has_the_names_that_lead_to_it() {
        let yaml = "db:\r\n  users:\r\n    - name: ada\r\n      password: 'blue whale' # old\r\nport: 80\r\n";
        assert_eq!(listed(yaml), ["db.users.name=ada", "db.users.password=blue whale", "port=80"]);
        assert_eq!(listed("export PASS=a#b\n[mail]\npwd = \"otter\""), ["PASS=a#b", "mail.pwd=otter"]);
        assert_eq!(listed("Hello, Ada\nYour password: otter"), ["Your password=otter"]);
        assert_eq!(listed("\u{feff}user;password\nada;\"a;b\"\n"), ["user=ada", "password=a;b"]);
        assert!(listed("<script>\npassword = typed\n</script>").is_empty());
    }
}

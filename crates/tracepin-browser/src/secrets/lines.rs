//! The fields of a text that is written line by line: CSV, YAML, INI, `.env`, or a list of names and values.

use std::sync::LazyLock;

use regex::Regex;
use saphyr_parser::{Event, Parser};

use super::fields::Field;
use super::looks::{self, pattern};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title or a comment may stand above the names of a table's columns.
const LATEST_HEAD: usize = 4;

/// Unlike a part of a sentence.
static COLUMN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w.-]+(?: \w+)?$"));
static SECTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[([^\[\]]+)\]$"));
/// Its name, and its value. In a comment or a list, more words than one describe the name.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let (name, quoted) = (r#"(?:export )?["']?(\w[\w .-]*?)["']?\s*[:=]\s*"#, r#""([^"]*)"|'([^']*)'"#);
    pattern(&format!(r#"^(?:{name}(?:{quoted}|([^\s"'\[{{].*?))|[#;*-]+\s*{name}(?:{quoted}|(\S+)))(?:\s+#.*)?$"#))
});

/// They have no place, since nothing is written back.
pub fn fields(text: &str) -> Vec<Field<'static>> {
    let text = text.trim_start_matches('\u{feff}');
    // In a page, such a line is code.
    if text.trim_start().starts_with('<') || looks::is_harmless(text) {
        return Vec::new();
    }
    let mut found = cells(text).unwrap_or_default();
    match yaml(text).filter(|fields| !fields.is_empty()) {
        Some(fields) => {
            let items = fields.iter().filter(|field| field.is_item).map(|field| &*field.text);
            found.extend(settings(items.chain(text.lines().filter(is_comment))));
            found.extend(fields);
        }
        None => found.extend(settings(text.lines())),
    }
    found
}

fn is_comment(line: &&str) -> bool {
    line.trim_start().starts_with('#')
}

fn field(path: &str, text: &str) -> Field<'static> {
    Field { path: path.to_owned(), text: text.to_owned().into(), is_number: false, is_item: false, range: 0..0 }
}

/// None unless one of the first lines names several columns, and one of those may hold secrets.
fn cells(text: &str) -> Option<Vec<Field<'static>>> {
    let is_telling = |name: &str| COLUMN.is_match(name) && !looks::is_harmless(name);
    DELIMITERS.into_iter().find_map(|delimiter| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records().flatten();
        let names = rows.by_ref().take(LATEST_HEAD).find(|row| row.len() > 1 && row.iter().any(is_telling))?;
        // A value is searched for as the file spells it.
        let cell = |(name, text): (&str, &str)| field(name, &text.replace('"', "\"\""));
        let cells_of = |row: csv::StringRecord| Vec::from_iter(names.iter().zip(&row).map(cell));
        Some(rows.filter(|row| row.len() > 1).flat_map(cells_of).collect())
    })
}

/// A mapping or a list that is being read.
#[derive(Default)]
struct Level {
    is_list: bool,
    /// The key whose value comes next.
    key: Option<String>,
    /// Of a record such as `{name: DB_PASSWORD, value: …}`.
    name: Option<String>,
}

/// None if it is no YAML, or a list at the top, as Markdown has them.
fn yaml(text: &str) -> Option<Vec<Field<'static>>> {
    let mut levels: Vec<Level> = Vec::new();
    let mut found = Vec::new();
    for event in Parser::new_from_str(text) {
        match event.ok()?.0 {
            Event::SequenceStart(..) if levels.is_empty() => return None,
            Event::SequenceStart(..) => levels.push(Level { is_list: true, ..Level::default() }),
            Event::MappingStart(..) => levels.push(Level::default()),
            Event::SequenceEnd | Event::MappingEnd => {
                levels.pop();
                levels.last_mut().into_iter().for_each(|outer| outer.key = None);
            }
            Event::Alias(_) => levels.last_mut()?.key = None,
            Event::Scalar(text, ..) => {
                let path = Vec::from_iter(levels.iter().filter_map(|level| level.key.as_deref())).join(".");
                let level = levels.last_mut()?;
                match level.key.take().as_deref() {
                    None if level.is_list => found.push(Field { is_item: true, ..field(&path, &text) }),
                    None if text == "value" && level.name.is_some() => level.key = level.name.take(),
                    None => level.key = Some(text.into()),
                    Some(key) => {
                        found.push(field(&path, text.trim_end()));
                        level.name = (key == "name").then(|| text.into());
                    }
                }
            }
            _ => {}
        }
    }
    Some(found)
}

fn settings<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Field<'static>> {
    let mut found = Vec::new();
    let mut section = String::new();
    for line in lines.map(str::trim) {
        if let Some(head) = SECTION.captures(line) {
            section = format!("{}.", &head[1]);
        } else if let Some(setting) = SETTING.captures(line) {
            let [name, value] = setting.extract().1;
            found.push(field(&format!("{section}{name}"), value));
        }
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
    fn a_value_of_yaml_has_the_names_that_lead_to_it() {
        let nested = "db:\r\n  users:\r\n    - {user: ada, password: 'blue whale'} # old\r\nport: 80\r\n# pwd: otter";
        assert_eq!(listed(nested), ["pwd=otter", "db.users.user=ada", "db.users.password=blue whale", "port=80"]);
        assert_eq!(listed("env:\n- name: PASS\n  value: >\n    otter\n"), ["env.name=PASS", "env.PASS=otter"]);
        assert_eq!(listed("passwords: [otter, 12]"), ["passwords=otter", "passwords=12"]);
        assert_eq!(listed("env: [PASS=otter]"), ["PASS=otter", "env=PASS=otter"]);
    }

    #[test]
    fn a_line_has_a_name_and_a_value() {
        let settings = "# Local, and secret stuff here\nexport PASS=a#b\n[mail]\npwd = \"otter\"";
        assert_eq!(listed(settings), ["PASS=a#b", "mail.pwd=otter"]);
        assert_eq!(listed("Hello, Ada\nYour password: otter"), ["Your password=otter"]);
        assert_eq!(listed("- password: used to sign in\n- pwd: otter"), ["pwd=otter"]);
        assert!(listed("<script>\npassword = typed\n</script>").is_empty());
    }

    #[test]
    fn a_table_may_have_a_title_and_short_rows() {
        assert_eq!(listed("\u{feff}Users\nuser;password;note\nada;\"a;\"\"b\"\n"), ["user=ada", r#"password=a;""b"#]);
    }
}

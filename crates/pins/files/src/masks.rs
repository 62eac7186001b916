//! Replaces the parts of a text that differ on every run.
//!
//! `built 2031-04-05T06:07:08Z in /tmp/x1y2/a` becomes `built {timestamp} in {tmp}/a`.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use camino::Utf8Path;
use regex::bytes::{Captures, Regex};
use tracepin_format::report::Hits;

const UUID: &str = r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/// ISO 8601, the dates of HTTP and mail, and what JavaScript's `Date` and the `date` command print.
/// A date with no time of day is more often data than noise.
const TIMESTAMP: &str = r"(?x-u)
      \d{4}-\d\d-\d\d [T\x20] \d\d:\d\d (?::\d\d (?:[.,]\d+)? )? (?: Z | [+-]\d\d:?\d\d )?
    | (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) (?:
          ,\x20 \d\d? \x20 [A-Z][a-z]{2} \x20 \d{4} \x20 \d\d:\d\d:\d\d \x20 (?: GMT | [+-]\d{4} )
        | \x20 [A-Z][a-z]{2} \x20+ \d\d? \x20 (?:
              \d{4} \x20 \d\d:\d\d:\d\d \x20 GMT[+-]\d{4}
            | \d\d:\d\d:\d\d (?: \x20 [A-Z]{2,5} )? \x20 \d{4}))";

pub(crate) struct Masks(Vec<Mask>);

struct Mask {
    name: String,
    pattern: Regex,
}

impl Masks {
    pub fn new(out: &Utf8Path, own: &[String]) -> Result<Self> {
        let temporary = regex::escape(out.parent().map_or("/tmp", Utf8Path::as_str));
        let spelled = regex::escape(std::env::temp_dir().to_string_lossy().trim_end_matches('/'));
        let usual = [
            ("out", regex::escape(out.as_str())),
            // What comes before is kept, and tells `/tmp/a` from `src/tmp/a`.
            ("tmp", format!(r"(?<kept>^|(?-u:[^\w.}}]))(?:{temporary}|{spelled}|/tmp)/(?-u:[\w.-]+)")),
            ("timestamp", TIMESTAMP.into()),
            ("uuid", UUID.into()),
        ];
        let all = usual.into_iter().chain(own.iter().map(|pattern| (pattern.as_str(), pattern.clone())));
        let compile = |(name, pattern): (&str, String)| match Regex::new(&pattern) {
            Ok(pattern) => Ok(Mask { name: name.into(), pattern }),
            Err(error) => Err(anyhow!("the mask {name} is not a regular expression\n{error}")),
        };
        all.map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn apply<'a>(&self, text: &'a [u8], hits: &mut Hits) -> Cow<'a, [u8]> {
        let mut text = Cow::Borrowed(text);
        for Mask { name, pattern } in &self.0 {
            if !pattern.is_match(&text) {
                continue;
            }
            let replace = |found: &Captures| {
                *hits.entry(name.clone()).or_default() += 1;
                [found.name("kept").map_or(&[][..], |kept| kept.as_bytes()), b"{", name.as_bytes(), b"}"].concat()
            };
            text = Cow::Owned(pattern.replace_all(&text, replace).into_owned());
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        let masks = Masks::new("/tmp/fresh".into(), &[]).unwrap();
        String::from_utf8(masks.apply(text.as_bytes(), &mut Hits::new()).into_owned()).unwrap()
    }

    #[test]
    fn the_usual_spellings_of_a_time_are_masked() {
        for time in [
            "2031-04-05T06:07:08.123Z",
            "2031-04-05 06:07:08+02:00",
            "Sat, 05 Apr 2031 06:07:08 GMT",
            "Sat Apr 05 2031 06:07:08 GMT+0200",
            "Sat Apr  5 06:07:08 UTC 2031",
        ] {
            assert_eq!(masked(&format!("at {time}.")), "at {timestamp}.");
        }
        assert_eq!(masked("due 2031-04-05"), "due 2031-04-05");
    }

    #[test]
    fn only_the_random_part_of_a_temporary_path_is_masked() {
        assert_eq!(masked("/tmp/fresh/tmp/a '/tmp/x1/b' src/tmp/c"), "{out}/tmp/a '{tmp}/b' src/tmp/c");
    }
}

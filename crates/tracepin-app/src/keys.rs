//! Keys, by which recordings name pages and scripts: the decoded path of a URL, after its origin if that is not the app's.

use tracepin_format::trace;
use url::Url;

/// Stands for the app's origin.
const ORIGIN: &str = "http://app.invalid";

pub fn url_of(key: &str) -> Option<Url> {
    let page = key.split('#').next()?;
    Url::parse(ORIGIN).ok()?.join(&page.replace('%', "%25").replace('?', "%3F")).ok()
}

pub fn key_of(url: &Url) -> String {
    let origin = url.origin().ascii_serialization();
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    format!("{}{path}{}", if origin == ORIGIN { "" } else { &origin }, trace::key_query(url.query()))
}

/// How messages name the script with this key.
pub fn name_of(key: &str, file: Option<&str>) -> String {
    match (file, key.rsplit_once('#')) {
        (Some(file), Some((_, number))) => format!("{file}#{number}"),
        (file, _) => file.unwrap_or(key).into(),
    }
}

/// A name without the content hash that a bundler put in it: `app.3f9a1c2b.js` and `app-Bx_91kQz.js` give `app.js`.
pub fn unhashed(name: &str) -> String {
    let Some((stem, extension)) = name.rsplit_once('.') else { return name.into() };
    let is_hash = |part: &str| {
        part.len() >= 8
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
            && part.chars().any(|c| c.is_ascii_digit() || c.is_ascii_uppercase())
    };
    // Vite's hashes are eight characters long, and may hold a dash.
    if let Some((head, hash)) = stem.split_at_checked(stem.len().saturating_sub(8))
        && let Some(head) = head.strip_suffix('-').filter(|_| is_hash(hash))
    {
        return format!("{head}.{extension}");
    }
    let start = stem.rfind('/').map_or(0, |slash| slash + 1);
    let parts = stem[start..].split(['.', '-']).enumerate().filter(|(place, part)| *place == 0 || !is_hash(part));
    format!("{}{}.{extension}", &stem[..start], parts.map(|(_, part)| part).collect::<Vec<_>>().join("."))
}

/// Where the file for a key would be, if a server that sends one file from a folder sends all that is in it.
/// `known` has the key and the file of each that it has sent.
pub fn beside<'a>(key: &str, known: impl IntoIterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let folders = known.into_iter().filter_map(|(known, file)| {
        let (path, name) = known.rsplit_once('/').filter(|_| known.starts_with('/'))?;
        let folder = file.strip_suffix(name).filter(|folder| folder.is_empty() || folder.ends_with('/'))?;
        let rest = key.strip_prefix(path)?.strip_prefix('/').filter(|_| !name.is_empty())?;
        Some((folder, rest))
    });
    let (folder, rest) = folders.min_by_key(|(_, rest)| rest.len())?;
    let stays_inside = rest.split(['/', '\\']).all(|part| !part.is_empty() && part != ".." && !part.ends_with(':'));
    stays_inside.then(|| format!("{folder}{rest}"))
}

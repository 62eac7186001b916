//! The stored forms of requests and responses, which leave out what differs from run to run.

use std::time::SystemTime;

use tracepin_format::files;
use tracepin_format::inputs::{Headers, Request, Response};
use url::{Position, Url};

use crate::chrome::{Kind, RawRequest};
use crate::rewrite::Role;

/// Stands for the app's origin in stored text.
pub const ORIGIN: &str = "{origin}";
const LONGEST_BODY: usize = 1 << 18;
/// What the browser adds to a request by itself.
const BROWSERS_HEADERS: [&str; 9] = [
    "accept-encoding",
    "connection",
    "content-length",
    "cookie",
    "host",
    "origin",
    "referer",
    "upgrade-insecure-requests",
    "user-agent",
];
/// What is about the way of a response to the browser, or would have the browser go elsewhere by itself.
const TRANSPORT_HEADERS: [&str; 10] = [
    "alt-svc",
    "connection",
    "content-encoding",
    "content-length",
    "keep-alive",
    "nel",
    "report-to",
    "reporting-endpoints",
    "strict-transport-security",
    "transfer-encoding",
];
/// What differs for the same file.
const FILE_HEADERS: [&str; 5] = ["cache-control", "date", "etag", "expires", "last-modified"];

/// What a response is, by its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// A page, a script or a style sheet.
    Code,
    /// An image, a font, a sound or a video.
    Asset,
    Data,
}

impl Content {
    pub fn of(response: &Response) -> Self {
        let mime = response.header("content-type").unwrap_or_default();
        let is_any = |starts: &[&str]| starts.iter().any(|start| mime.starts_with(start));
        if Role::by_type(mime).is_some() || is_any(&["text/css", "application/wasm"]) {
            Self::Code
        } else if is_any(&["image/", "audio/", "video/"]) || mime.contains("font") {
            Self::Asset
        } else {
            Self::Data
        }
    }
}

/// An address on the app's origin as its path and query, and any other without its password.
pub fn address(url: &Url, app: &Url) -> String {
    let rest = &url[Position::BeforePath..Position::AfterQuery];
    // A socket's address has another scheme.
    if (url.host(), url.port()) == (app.host(), app.port()) {
        rest.to_owned()
    } else {
        format!("{}://{}{rest}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort])
    }
}

pub fn request(raw: &RawRequest, kind: Kind, app: &Url) -> Request {
    let origin = app.origin().ascii_serialization();
    let boundary = raw.header("content-type").and_then(|value| Some(value.split_once("boundary=----WebKit")?.1));
    let steady = |text: &str| {
        let text = text.replace(&origin, ORIGIN);
        boundary.map_or_else(|| text.clone(), |boundary| text.replace(boundary, "Boundary"))
    };
    let is_apps = |(name, value): &&(String, String)| {
        let is_browsers = BROWSERS_HEADERS.contains(&name.as_str()) || name.starts_with("sec-");
        let is_usual = name == "accept" && value == "*/*";
        name == "content-type" || (kind.is_data() && !is_browsers && !is_usual)
    };
    let mut headers: Headers =
        raw.headers.iter().filter(is_apps).map(|(name, value)| (name.clone(), steady(value))).collect();
    headers.sort();

    let bytes = &raw.body;
    // Each byte is one character, so that text can be replaced in a body that is not all text.
    let as_characters = || bytes.iter().copied().map(char::from).collect::<String>();
    let body = match std::str::from_utf8(bytes) {
        Ok(text) if text.len() <= LONGEST_BODY => steady(text),
        _ => format!("({} bytes, hash {})", bytes.len(), &files::digest(steady(&as_characters()))[..16]),
    };
    Request { method: raw.method.clone(), url: address(&raw.url, app), headers, body }
}

/// `cookies` are the response's `Set-Cookie` lines.
pub fn answer_headers(mut headers: Headers, cookies: &[String]) -> Headers {
    headers.retain(|(name, _)| !TRANSPORT_HEADERS.contains(&name.as_str()));
    headers.extend(cookies.iter().map(|cookie| ("set-cookie".to_owned(), with_lifetime(cookie))));
    headers
}

pub fn file_headers(mut headers: Headers) -> Headers {
    headers.retain(|(name, _)| !FILE_HEADERS.contains(&name.as_str()));
    headers.push(("cache-control".into(), "no-store".into()));
    headers
}

/// A cookie that lasts until a date would be gone in a later run. It gets the time that it had left.
fn with_lifetime(cookie: &str) -> String {
    if cookie.to_ascii_lowercase().contains("max-age=") {
        return cookie.to_owned();
    }
    let relative = |part: &str| {
        let (_, date) = part.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("expires"))?;
        let date =
            httpdate::parse_http_date(&date.replace('-', " ")).or_else(|_| httpdate::parse_http_date(date)).ok()?;
        Some(format!(" Max-Age={}", date.duration_since(SystemTime::now()).unwrap_or_default().as_secs()))
    };
    cookie.split(';').map(|part| relative(part).unwrap_or_else(|| part.to_owned())).collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(headers: &[(&str, &str)], body: &str) -> String {
        let raw = RawRequest {
            method: "POST".into(),
            url: Url::parse("http://127.0.0.1:81/a?b#c").unwrap(),
            headers: headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            body: body.into(),
            is_whole: true,
        };
        request(&raw, Kind::Fetch, &Url::parse("http://127.0.0.1:81/").unwrap()).to_string()
    }

    #[test]
    fn a_request_keeps_only_what_the_app_chose() {
        let headers = [("x-b", "2"), ("accept", "*/*"), ("user-agent", "x"), ("sec-ch-ua", "x"), ("x-a", "1")];
        assert_eq!(stored(&headers, "http://127.0.0.1:81/z"), "POST /a?b [x-a: 1] [x-b: 2] {origin}/z");
        let form = |id: &str| stored(&[("content-type", &format!("multipart/form-data; boundary=----WebKit{id}"))], id);
        assert_eq!(form("FormBoundary1"), form("FormBoundary2"));
    }

    #[test]
    fn a_cookie_lasts_as_long_in_a_later_run() {
        assert_eq!(with_lifetime("a=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT; Path=/"), "a=1; Max-Age=0; Path=/");
        let far = with_lifetime("a=1; expires=Fri, 31 Dec 9999 23:59:59 GMT");
        assert!(far.starts_with("a=1; Max-Age=2") && far.len() > 20, "{far}");
    }
}

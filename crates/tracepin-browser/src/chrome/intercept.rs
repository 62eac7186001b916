//! Rewrites the pages and scripts of servers that are not ours, on their way into the browser.
//!
//! The app keeps its real origin, cookies, TLS and sockets, which a proxy would change.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use url::Url;

use super::connection::Client;
use super::relay;
use crate::rewrite::{BLANK_PATH, Role};
use crate::sink::Sink;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// Without one, nothing is rewritten.
    pub sink: Option<&'a Sink>,
    pub confinement: Option<&'a Confinement>,
    /// The origin whose requests are made from here.
    pub relayed: Option<&'a str>,
    /// False for a service worker.
    pub is_page: bool,
}

pub struct Confinement {
    /// The only origin that pages may be loaded from.
    pub origin: String,
    pub was_tried: AtomicBool,
}

pub fn enable(client: &Client, rules: Rules) {
    let mut patterns = vec![json!({ "urlPattern": "*/__tracepin/*" })];
    patterns.extend(rules.relayed.map(|origin| json!({ "urlPattern": format!("{origin}/*") })));
    if rules.confinement.is_some() {
        patterns.push(json!({ "resourceType": "Document" }));
    }
    if rules.sink.is_some() {
        let kinds = if rules.is_page { ["Document", "Script", "Other"] } else { ["Document", "XHR", "Fetch"] };
        patterns.extend(kinds.map(|kind| json!({ "resourceType": kind, "requestStage": "Response" })));
    }
    client.tell("Fetch.enable", json!({ "patterns": patterns }));
}

pub async fn answer(client: &Client, rules: Rules<'_>, paused: &Value) {
    let (method, mut params) = match decide(client, rules, paused).await {
        Ok(Some(decision)) => decision,
        // An error here is a request that the page has dropped.
        _ => ("Fetch.continueRequest", json!({})),
    };
    params["requestId"] = paused["requestId"].clone();
    client.tell(method, params);
}

type Decision = Option<(&'static str, Value)>;

async fn decide(client: &Client, rules: Rules<'_>, paused: &Value) -> Result<Decision> {
    let url = Url::parse(paused["request"]["url"].as_str().unwrap_or_default())?;
    let Some(status) = paused["responseStatusCode"].as_u64() else {
        return Ok(decide_request(rules, url, paused).await);
    };
    let headers = paused["responseHeaders"].as_array().into_iter().flatten();
    let headers: Vec<_> = headers.filter_map(|header| header["name"].as_str().zip(header["value"].as_str())).collect();
    let Some(role) = role(rules, &url, paused, status, &headers) else { return Ok(None) };
    let body = client.call("Fetch.getResponseBody", json!({ "requestId": paused["requestId"] })).await?;
    let text = body["body"].as_str().unwrap_or_default();
    let bytes = if body["base64Encoded"] == true { BASE64_STANDARD.decode(text)? } else { text.into() };
    Ok(rewritten(rules, url, role, status, &headers, &bytes).await)
}

async fn decide_request(rules: Rules<'_>, url: Url, paused: &Value) -> Decision {
    let (origin, fail) =
        (url.origin().ascii_serialization(), |why| Some(("Fetch.failRequest", json!({ "errorReason": why }))));
    if url.path() == BLANK_PATH {
        return fulfil(200, vec![("content-type".into(), "text/plain".into())], b"");
    }
    if let Some(confinement) = rules.confinement.filter(|confinement| origin != confinement.origin) {
        confinement.was_tried.store(true, Ordering::Relaxed);
        return fail("Aborted");
    }
    // A stream of events has no end to wait for.
    if rules.relayed != Some(&origin) || paused["resourceType"] == "EventSource" {
        return None;
    }
    let Ok(response) = relay::fetch(&paused["request"]).await else { return fail("ConnectionFailed") };
    let headers: Vec<_> = response.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    match role(rules, &url, paused, response.status, &headers) {
        Some(role) => rewritten(rules, url, role, response.status, &headers, &response.body).await,
        None => fulfil(response.status, response.headers, &response.body),
    }
}

fn content_type<'a>(headers: &[(&str, &'a str)]) -> &'a str {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type")).map_or("", |(_, value)| value)
}

/// None for a response that stays as it is.
fn role(rules: Rules, url: &Url, paused: &Value, status: u64, headers: &[(&str, &str)]) -> Option<Role> {
    rules.sink.filter(|sink| !sink.rewriter.is_served_rewritten(url))?;
    match (paused["resourceType"].as_str()?, Role::by_type(content_type(headers))) {
        _ if (300..400).contains(&status) => None,
        ("Document" | "XHR" | "Fetch", role) if !rules.is_page => role,
        _ if !rules.is_page => None,
        ("Document", Some(Role::Page)) => Some(Role::Page),
        ("Script", _) if status < 300 => Some(Role::Script),
        // A worker's own script.
        ("Other", Some(Role::Script)) => Some(Role::Script),
        _ => None,
    }
}

async fn rewritten(
    rules: Rules<'_>,
    url: Url,
    role: Role,
    status: u64,
    headers: &[(&str, &str)],
    body: &[u8],
) -> Decision {
    let sink = rules.sink?;
    let rewritten = sink.rewriter.rewrite(url, role, tracepin_app::text::decode(body, content_type(headers))).await?;
    sink.note(&rewritten);
    fulfil(status, rewritten.headers(headers), rewritten.text.as_bytes())
}

fn fulfil(status: u64, headers: Vec<(String, String)>, body: &[u8]) -> Decision {
    let headers: Vec<_> = headers.into_iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    let body = BASE64_STANDARD.encode(body);
    Some(("Fetch.fulfillRequest", json!({ "responseCode": status, "responseHeaders": headers, "body": body })))
}

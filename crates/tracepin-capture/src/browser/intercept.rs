//! Rewrites the pages and scripts of servers that are not ours, on their way into the browser.
//!
//! The app keeps its real origin, cookies, TLS and sockets, which a proxy would change.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use url::Url;

use super::connection::Client;
use crate::rewrite::{self, BLANK_PATH, RECORDER_PATH, Role};
use crate::sink::Sink;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// Without one, nothing is rewritten.
    pub sink: Option<&'a Sink>,
    pub confinement: Option<&'a Confinement>,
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
    let Some(status) = paused["responseStatusCode"].as_u64() else { return Ok(decide_request(rules, &url)) };
    let Some(sink) = rules.sink.filter(|sink| !sink.rewriter.is_served_rewritten(&url)) else {
        return Ok(None);
    };
    let headers = paused["responseHeaders"].as_array().into_iter().flatten();
    let headers: Vec<_> = headers.filter_map(|header| header["name"].as_str().zip(header["value"].as_str())).collect();
    let content_type = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    let content_type = content_type.map_or("", |(_, value)| value);
    let role = match (paused["resourceType"].as_str(), Role::by_type(content_type)) {
        _ if (300..400).contains(&status) => None,
        (_, role) if !rules.is_page => role,
        (Some("Document"), Some(Role::Page)) => Some(Role::Page),
        (Some("Script"), _) if status < 300 => Some(Role::Script),
        (Some("Other"), Some(Role::Script)) => Some(Role::Worker),
        _ => None,
    };
    let Some(role) = role else { return Ok(None) };

    let body = client.call("Fetch.getResponseBody", json!({ "requestId": paused["requestId"] })).await?;
    let text = body["body"].as_str().unwrap_or_default();
    let bytes = if body["base64Encoded"] == true { BASE64_STANDARD.decode(text)? } else { text.into() };
    let Some(rewritten) = sink.rewriter.rewrite(url, role, rewrite::decode(&bytes, content_type)).await else {
        return Ok(None);
    };
    sink.note(&rewritten.served);
    Ok(fulfil(status, rewritten.headers(&headers), &rewritten.text))
}

fn decide_request(rules: Rules, url: &Url) -> Decision {
    let own = |content_type: &str, text| fulfil(200, vec![("content-type".into(), content_type.into())], text);
    match (url.path(), rules.sink, rules.confinement) {
        (BLANK_PATH, ..) => own("text/plain", ""),
        (RECORDER_PATH, Some(sink), _) => own("text/javascript; charset=utf-8", &sink.rewriter.worker_recorder()),
        (_, _, Some(confinement)) if url.origin().ascii_serialization() != confinement.origin => {
            confinement.was_tried.store(true, Ordering::Relaxed);
            Some(("Fetch.failRequest", json!({ "errorReason": "Aborted" })))
        }
        _ => None,
    }
}

fn fulfil(status: u64, headers: Vec<(String, String)>, text: &str) -> Decision {
    let headers: Vec<_> = headers.into_iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    let body = BASE64_STANDARD.encode(text);
    Some(("Fetch.fulfillRequest", json!({ "responseCode": status, "responseHeaders": headers, "body": body })))
}

//! Makes a request on behalf of a browser that cannot reach the app's server.

use std::io::Read;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub struct Response {
    pub status: u64,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// `request` is the protocol's. A redirect is left for the browser to follow.
pub async fn fetch(request: &Value) -> Result<Response> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let url = text(&request["url"]).parse()?;
    let client = tracepin_app::http::client(&url).no_gzip().redirect(reqwest::redirect::Policy::none()).build()?;
    let mut outgoing = client.request(text(&request["method"]).parse()?, url);
    for (name, value) in request["headers"].as_object().into_iter().flatten() {
        if !name.eq_ignore_ascii_case("accept-encoding") {
            outgoing = outgoing.header(name, text(value));
        }
    }
    if let Some(parts) = request["postDataEntries"].as_array() {
        let parts = parts.iter().map(|part| BASE64_STANDARD.decode(text(&part["bytes"])));
        outgoing = outgoing.body(parts.collect::<Result<Vec<_>, _>>()?.concat());
    }

    let incoming = outgoing.send().await?;
    let status = incoming.status().as_u16().into();
    let headers = incoming.headers().iter();
    let mut headers: Vec<(String, String)> =
        headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())).collect();
    let mut body = incoming.bytes().await?.to_vec();
    // Some servers compress unasked, and Chrome takes a relayed body as it is.
    if !body.is_empty() && headers.iter().any(|(name, value)| name == "content-encoding" && value == "gzip") {
        flate2::read::GzDecoder::new(std::mem::take(&mut body).as_slice()).read_to_end(&mut body)?;
        headers.retain(|(name, _)| name != "content-encoding" && name != "content-length");
    }
    Ok(Response { status, headers, body })
}

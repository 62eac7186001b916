//! Makes a request on behalf of a browser that cannot reach the app's server.

use std::io::Read;

use anyhow::Result;
use url::Url;

use crate::chrome::{Head, RawRequest};

/// Sends the request to `url`. A redirect is left for the browser to follow.
pub async fn fetch(request: &RawRequest, url: Url) -> Result<(Head, Vec<u8>)> {
    let client = tracepin_app::http::client(&url).no_gzip().redirect(reqwest::redirect::Policy::none()).build()?;
    let mut outgoing = client.request(request.method.parse()?, url);
    for (name, value) in request.headers.iter().filter(|(name, _)| name != "accept-encoding") {
        outgoing = outgoing.header(name, value);
    }
    if request.is_whole && !request.body.is_empty() {
        outgoing = outgoing.body(request.body.clone());
    }

    let incoming = outgoing.send().await?;
    let headers = incoming.headers().iter();
    let headers = headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    let head = Head::new(incoming.status().as_u16(), headers.collect());
    let mut body = incoming.bytes().await?.to_vec();
    // Some servers compress unasked, and Chrome takes a relayed body as it is.
    if !body.is_empty() && head.header("content-encoding") == Some("gzip") {
        flate2::read::GzDecoder::new(std::mem::take(&mut body).as_slice()).read_to_end(&mut body)?;
    }
    Ok((head, body))
}

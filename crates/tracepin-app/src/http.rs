//! Asks the app's server for its pages and scripts.

use anyhow::{Context, Result, bail};
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, Response, StatusCode};
use url::{Host, Url};

use crate::text::{UTF_8, declared, labelled};

/// As in the Fetch standard.
const MOST_REDIRECTS: usize = 20;

/// A client for the scheme and host of `url`. Over TLS it trusts the system's roots, and obeys `HTTPS_PROXY`.
pub fn client(url: &Url) -> ClientBuilder {
    // This fails only if it was done before.
    #[expect(deprecated, reason = "the provider with post-quantum key exchange takes minutes to build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let builder = reqwest::Client::builder();
    if url.scheme() != "https" {
        // Reading the roots takes time, and a bare container has none.
        return builder.no_proxy().tls_certs_only([]);
    }
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => true,
    }
}

/// The text at an address; none if the server has no such thing.
pub async fn text(url: &Url) -> Result<Option<String>> {
    text_as(url, None).await
}

/// The same, with the name of the encoding for a response that declares none.
pub async fn text_as(url: &Url, encoding: Option<&str>) -> Result<Option<String>> {
    let response = get(url).await?;
    if response.status() == StatusCode::NOT_FOUND {
        return Ok(None);
    }
    let content_type = header(&response, CONTENT_TYPE.as_str()).unwrap_or_default().to_owned();
    let bytes = response.error_for_status()?.bytes().await?;
    let encoding = declared(&bytes, &content_type).or_else(|| labelled(encoding?)).unwrap_or(UTF_8);
    Ok(Some(encoding.decode(&bytes).0.into_owned()))
}

/// The answer at the end of any redirects. Each may change the scheme, and so needs a client of its own.
pub async fn get(url: &Url) -> Result<Response> {
    let mut address = url.clone();
    for _ in 0..=MOST_REDIRECTS {
        let response = ask(&address).await?;
        let Some(next) = header(&response, LOCATION.as_str()).filter(|_| response.status().is_redirection()) else {
            return Ok(response);
        };
        address = address.join(next).with_context(|| format!("{address} redirects to {next}, which is no address"))?;
    }
    bail!("{url} redirects more than {MOST_REDIRECTS} times")
}

/// The server's first answer, which may be a redirect.
pub async fn ask(url: &Url) -> reqwest::Result<Response> {
    // Asked for HTML, a dev server would answer a missing script with its index page.
    let is_page = url.path().ends_with('/') || url.path().ends_with(".html");
    let accept = if is_page { "text/html, */*;q=0.1" } else { "text/javascript, */*;q=0.1" };
    ask_for(url, accept).await
}

/// The same for one type of content. A dev server makes a module of a style sheet, unless it is asked for CSS.
pub async fn ask_for(url: &Url, accept: &str) -> reqwest::Result<Response> {
    client(url).redirect(Policy::none()).build()?.get(url.clone()).header(ACCEPT, accept).send().await
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

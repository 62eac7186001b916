//! Cookies, between their stored form and the protocol's.

use chromiumoxide::cdp::browser_protocol::network::{CookieParam, TimeSinceEpoch};
use serde::Deserialize;
use tracepin_format::login::Cookie;

/// The protocol's cookie has the stored one's fields, by the same names.
#[derive(Deserialize)]
pub(super) struct Jar {
    pub cookies: Vec<Cookie>,
}

pub(super) fn to_param(cookie: &Cookie) -> CookieParam {
    CookieParam {
        url: cookie.url.clone(),
        domain: cookie.domain.clone(),
        path: cookie.path.clone(),
        secure: Some(cookie.secure),
        http_only: Some(cookie.http_only),
        same_site: cookie.same_site.as_ref().and_then(|name| name.parse().ok()),
        expires: cookie.expires.filter(|seconds| *seconds > 0.0).map(TimeSinceEpoch::new),
        ..CookieParam::new(&cookie.name, &cookie.value)
    }
}

//! Answers the requests of a live visit that its state has mocks for.

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tracepin_format::inputs::{Answer, Reply, Request, Response};
use tracepin_format::mocks::{Mock, Mocked};

use super::bodies::Bodies;
use super::recorded::Recorded;
use super::stored;

const ALLOW_ORIGIN: &str = "access-control-allow-origin";

/// Mocks for one address are given in order, and the last one again. The query counts only to choose among them.
pub struct Mocks(Recorded);

impl Mocks {
    pub fn new(mocks: Vec<Mock>, bodies: &Bodies) -> Result<Self> {
        let reply = |Mocked { status, mut headers, body }| {
            let body = bodies.put(BASE64_STANDARD.decode(body).context("the body of a mock is not base64")?);
            headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
            anyhow::Ok(Reply::Response(Response {
                status,
                phrase: None,
                headers: stored::answer_headers(headers, &[]),
                body,
            }))
        };
        let answer = |Mock { method, url, response }| {
            let reply = response.map_or(Ok(Reply::Failed), reply)?;
            Ok(Answer { is_mocked: true, ..Answer::new(bare(&method, &url), reply) })
        };
        mocks.into_iter().map(answer).collect::<Result<_>>().map(Recorded::new).map(Self)
    }

    pub fn has(&self, method: &str, url: &str) -> bool {
        self.0.alike(&bare(method, url)).next().is_some()
    }

    /// `origin` is that of a page that asks another, and is let in.
    pub fn take(&mut self, request: Request, origin: Option<&str>) -> Option<Answer> {
        let asked = bare(&request.method, &request.url);
        let next = self.0.take(&asked).map(|found| found.answer);
        let mut answer = next.or_else(|| Some(self.0.alike(&asked).last()?.0.clone()))?;
        if let (Reply::Response(response), Some(origin)) = (&mut answer.reply, origin)
            && response.header(ALLOW_ORIGIN).is_none()
        {
            let allowed = [(ALLOW_ORIGIN, origin), ("access-control-allow-credentials", "true")];
            response.headers.extend(allowed.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        Some(Answer { request, ..answer })
    }
}

fn bare(method: &str, url: &str) -> Request {
    Request { method: method.into(), url: url.into(), headers: Vec::new(), body: String::new() }
}

//! Decides where the answer to a request comes from, and keeps what one visit has used.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use tracepin_app::beside;
use tracepin_format::guard;
use tracepin_format::inputs::{Answer, Moment, Reply, Request, Response, Source};
use tracepin_format::seal::{File, Original};
use tracepin_instrument::html;
use tracepin_process::locked;

use super::mocks::Mocks;
use super::recorded::{Match, Recorded};
use super::relay;
use super::site::Site;
use super::stored::{self, Content};
use crate::chrome::{Asked, Head, Kind, RawRequest};

#[derive(Default)]
pub enum Network {
    /// Real servers answer, and nothing is kept.
    #[default]
    Open,
    /// Real servers answer, and their answers are kept.
    Live,
    /// No server answers, but for one that makes the app's own code.
    Sealed(Sealed),
}

pub struct Sealed {
    pub answers: Vec<Answer>,
    pub original: Original,
    pub code: Code,
}

/// Which version of the app's files a sealed run gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Today,
    /// The stored files, and no others.
    Stored,
    /// A file that is not stored is today's.
    StoredOrToday,
}

#[derive(Debug, Clone, Default)]
pub struct Used {
    /// Each with the request as it was made in this visit.
    pub answers: Vec<Answer>,
    pub files: BTreeMap<String, File>,
    /// What the app's code asked of anybody in a live run, the folder included.
    pub sent: Vec<Request>,
    /// The requests that the recording has no answer to.
    pub unanswered: Vec<String>,
    /// Those among them that got no answer at all, not even that of a like request.
    pub missing: Vec<String>,
    /// Each script that could not be loaded, and why.
    pub failed_scripts: Vec<String>,
}

pub(super) enum Fetched {
    /// It has gone on to the page untouched.
    Passed,
    File(File),
    Answer(Answer),
    /// The recording has it, or nobody has.
    Recorded,
}

pub struct Supply {
    pub site: Arc<Site>,
    network: Network,
    recorded: Mutex<Recorded>,
    mocks: Mutex<Mocks>,
    used: Mutex<Used>,
}

impl Supply {
    pub fn new(site: Arc<Site>, mut network: Network, mocks: Mocks) -> Self {
        let answers = match &mut network {
            Network::Sealed(sealed) => std::mem::take(&mut sealed.answers),
            Network::Open | Network::Live => Vec::new(),
        };
        Self {
            site,
            network,
            recorded: Mutex::new(Recorded::new(answers)),
            mocks: Mutex::new(mocks),
            used: Mutex::default(),
        }
    }

    pub fn used(&self) -> Used {
        locked(&self.used).clone()
    }

    pub fn is_sealed(&self) -> bool {
        matches!(self.network, Network::Sealed(_))
    }

    /// Whether a mock will answer the request that this preflight asks about.
    pub(super) fn mocks_what_follows(&self, preflight: &RawRequest) -> bool {
        let method = preflight.header("access-control-request-method").unwrap_or_default();
        locked(&self.mocks).has(method, &stored::address(&preflight.url, &self.site.address.base))
    }

    pub fn request(&self, raw: &RawRequest, kind: Kind) -> Request {
        stored::request(raw, kind, &self.site.address.base)
    }

    /// Whether the version of the app that runs has a file for it.
    pub fn is_for_file(&self, raw: &RawRequest, kind: Kind) -> bool {
        let stored = match &self.network {
            Network::Sealed(Sealed { original, code, .. }) if *code != Code::Today => {
                original.files.get(&self.site.file_key(raw))
            }
            _ => None,
        };
        let has_file =
            || self.todays_source(raw, kind).is_some() || (!self.is_sealed() && self.site.may_have_file(&raw.url));
        self.site.is_local(&raw.url) && stored.map_or_else(has_file, |file| file.source.is_some())
    }

    /// Whether it just reads a file of the workspace that the original did not have.
    pub fn is_for_new_file(&self, raw: &RawRequest, kind: Kind) -> bool {
        let Network::Sealed(Sealed { original, .. }) = &self.network else { return false };
        let request = self.request(raw, kind);
        let is_plain = raw.method == "GET" && raw.url.query().is_none() && request.headers.is_empty();
        let is_known = original.files.contains_key(&self.site.file_key(raw))
            || locked(&self.recorded).alike(&request).next().is_some();
        is_plain && !is_known && self.todays_source(raw, kind).is_some()
    }

    /// The file under the root, or else the one that the original had, or else a new one beside such a file.
    fn todays_source(&self, raw: &RawRequest, kind: Kind) -> Option<Source> {
        let site = &self.site;
        let elsewhere = || {
            let Network::Sealed(Sealed { original, .. }) = &self.network else { return None };
            let files = Some(&original.files).filter(|_| original.root == site.address.root)?;
            let key = site.file_key(raw);
            if let Some(known) = files.get(&key) {
                return Some(known.source.as_ref()?.file.clone());
            }
            let is_new = locked(&self.recorded).alike(&self.request(raw, kind)).next().is_none();
            let known = files.iter().filter_map(|(key, file)| Some((&**key, &*file.source.as_ref()?.file)));
            beside(&key, known).filter(|_| is_new)
        };
        site.source(&raw.url).or_else(|| site.read(elsewhere()?))
    }

    /// `is_wanted` tells whether the body of a response is needed even if nothing is kept; none never needs one.
    pub(super) async fn fetch(&self, asked: &Asked, is_wanted: Option<impl Fn(&Head) -> bool>) -> Result<Fetched> {
        let (site, raw) = (&self.site, &asked.request);
        if let Network::Sealed(sealed) = &self.network {
            return Ok(self.sealed(sealed, asked).await);
        }
        let keeps = matches!(self.network, Network::Live);
        if keeps && asked.kind.is_data() {
            locked(&self.used).sent.push(self.request(raw, asked.kind));
        }
        let origin = raw.header("origin").filter(|_| !site.is_local(&raw.url));
        if let Some(answer) = locked(&self.mocks).take(self.request(raw, asked.kind), origin) {
            return Ok(Fetched::Answer(answer));
        }
        if site.is_folder() && site.is_local(&raw.url) {
            return Ok(Fetched::File(site.from_folder(raw)));
        }
        if site.relayed(&raw.url).is_some() {
            return Ok(self.relayed(asked).await);
        }
        if !keeps && is_wanted.is_none() {
            asked.pass();
            return Ok(Fetched::Passed);
        }
        let Some(head) = asked.forward().await? else { return Ok(self.answer(asked, Reply::Failed)) };
        if !keeps && !is_wanted.is_some_and(|is_wanted| is_wanted(&head)) {
            asked.pass();
            return Ok(Fetched::Passed);
        }
        let cookies = if keeps { asked.cookies_set().await } else { Vec::new() };
        let body = if head.is_redirect() { Ok(Vec::new()) } else { asked.body().await };
        Ok(match body {
            Ok(body) => self.responded(asked, head, &cookies, body),
            Err(_) => self.answer(asked, Reply::Failed),
        })
    }

    async fn sealed(&self, Sealed { original, code, .. }: &Sealed, asked: &Asked) -> Fetched {
        let (site, raw) = (&self.site, &asked.request);
        let known = original.files.get(&site.file_key(raw));
        let request = self.request(raw, asked.kind);
        let alike: Vec<_> =
            locked(&self.recorded).alike(&request).map(|(it, was)| (it.source.is_some(), was)).collect();
        if locked(&self.recorded).alike(&request).any(|(answer, _)| answer.is_mocked) {
            return Fetched::Recorded;
        }
        // A file whose secrets were swapped, or that a server fills in, must not be served as it is.
        if alike.iter().any(|(has_source, was_given)| *has_source && (!was_given || known.is_none())) {
            return Fetched::Recorded;
        }
        match (code, known) {
            (Code::Stored | Code::StoredOrToday, Some(file)) => return Fetched::File(file.clone()),
            (Code::Stored, None) => return Fetched::Recorded,
            (Code::StoredOrToday, None) if !alike.is_empty() => return Fetched::Recorded,
            _ => {}
        }
        if site.is_folder() && site.is_local(&raw.url) {
            return Fetched::File(site.from_folder(raw));
        }
        if raw.method != "GET" {
            return Fetched::Recorded;
        }
        let source = self.todays_source(raw, asked.kind);
        let is_compiled = known.is_some_and(|file| file.is_compiled)
            || (site.is_dev()
                && site.is_local(&raw.url)
                && !asked.kind.is_data()
                && (source.is_some() || alike.is_empty()))
            || (asked.kind == Kind::Script && source.is_none() && site.is_bundle(&raw.url, None));
        if is_compiled && (site.has_server() || !site.is_local(&raw.url)) {
            return self.relayed(asked).await;
        }
        let Some(source) = source else { return Fetched::Recorded };
        let mut file = site.from_disk(&raw.url, source);
        if let Some(known) = known.filter(|known| known.response.status == 200) {
            file.response = Response { body: file.response.body, ..known.response.clone() };
        }
        Fetched::File(file)
    }

    async fn relayed(&self, asked: &Asked) -> Fetched {
        let url = self.site.relayed(&asked.request.url).unwrap_or_else(|| asked.request.url.clone());
        let Ok((mut head, body)) = relay::fetch(&asked.request, url).await else {
            return self.answer(asked, Reply::Failed);
        };
        let cookies = head.headers.extract_if(.., |(name, _)| name == "set-cookie");
        let mut cookies: Vec<_> = cookies.map(|(_, value)| value).collect();
        if self.is_sealed() {
            cookies.clear();
        }
        self.responded(asked, head, &cookies, body)
    }

    fn responded(&self, asked: &Asked, head: Head, cookies: &[String], body: Vec<u8>) -> Fetched {
        let headers = stored::answer_headers(head.headers, cookies);
        let response = Response { status: head.status, phrase: head.phrase, headers, body: self.site.bodies.put(body) };
        match self.site.from_server(&asked.request, asked.kind, &response) {
            Ok(file) => Fetched::File(file),
            Err(source) => {
                let request = self.request(&asked.request, asked.kind);
                let parts = source.iter().flat_map(|source| self.site.parts_of(source, &response)).collect();
                Fetched::Answer(Answer { source, parts, ..Answer::new(request, Reply::Response(response)) })
            }
        }
    }

    fn answer(&self, asked: &Asked, reply: Reply) -> Fetched {
        Fetched::Answer(Answer::new(self.request(&asked.request, asked.kind), reply))
    }

    /// The recorded answer. A request that has none fails, and is noted.
    pub(super) async fn recorded(&self, asked: &Asked) -> Result<Option<Answer>> {
        let Network::Sealed(Sealed { original, code, .. }) = &self.network else { return Ok(None) };
        let request = self.request(&asked.request, asked.kind);
        let found = locked(&self.recorded).take(&request);
        let Some(Match { mut answer, is_exact }) = found else {
            let used = &mut *locked(&self.used);
            used.unanswered.push(request.to_string());
            used.missing.push(request.to_string());
            return Ok(None);
        };
        let mut outdated = (!is_exact).then(|| request.to_string());
        if *code == Code::Today {
            let edited = answer.sources().find(|then| self.site.read(then.file.clone()).as_ref() != Some(then));
            outdated = outdated.or(edited.map(|source| format!("{request}, as {} was edited", source.file)));
            if asked.kind == Kind::Document && !self.name_todays_bundles(asked, &mut answer, original).await? {
                outdated = Some(format!("{request}, as the page loads other bundles now"));
            }
        }
        locked(&self.used).unanswered.extend(outdated);
        Ok(Some(Answer { request, ..answer }))
    }

    /// A page that a server made names the bundles of the recorded build, which may still be there. It gets today's
    /// names from the server. False if they cannot be told.
    async fn name_todays_bundles(&self, asked: &Asked, answer: &mut Answer, original: &Original) -> Result<bool> {
        let (site, page) = (&self.site, &asked.request.url);
        let Reply::Response(response) = &mut answer.reply else { return Ok(true) };
        if !site.has_server() || !site.is_local(page) || site.bundles.patterns().iter().all(|text| !text.contains('*'))
        {
            return Ok(true);
        }
        let bundles_in = |text: &str| -> Vec<String> {
            let is_bundle = |src: &String| {
                page.join(src).is_ok_and(|url| {
                    let was_one = original.files.get(url.path()).is_some_and(|file| file.is_bundle);
                    was_one || site.is_bundle(&url, site.source(&url).as_ref())
                })
            };
            html::scripts(text).into_iter().filter_map(|tag| tag.src).filter(is_bundle).collect()
        };
        let text = String::from_utf8_lossy(&site.bodies.get(&response.body)?).into_owned();
        let then = bundles_in(&text);
        if then.is_empty() {
            return Ok(true);
        }
        let read = RawRequest { method: "GET".into(), body: Vec::new(), ..asked.request.clone() };
        let today = relay::fetch(&read, site.relayed(page).unwrap_or_else(|| page.clone())).await;
        let now = today.map(|(_, body)| bundles_in(&String::from_utf8_lossy(&body))).unwrap_or_default();
        if now.len() == then.len() && now != then {
            let renamed = then.iter().zip(&now).fold(text, |text, (old, new)| text.replace(old, new));
            response.body = site.bodies.put(renamed.into());
        }
        Ok(now.len() == then.len())
    }

    /// `is_recorded` says that it runs where a recorder would be.
    pub(super) fn use_file(&self, raw: &RawRequest, file: &File, is_recorded: bool) {
        if let (Content::Code, Ok(code)) = (Content::of(&file.response), self.site.bodies.get(&file.response.body)) {
            guard::allow_all_in(&file.response.body, code);
        }
        let files = &mut locked(&self.used).files;
        let used = files.entry(self.site.file_key(raw)).or_insert_with(|| File { is_replayed: true, ..file.clone() });
        used.is_replayed &= file.is_bundle && is_recorded;
    }

    /// Takes the next place among the answers, for one that has yet to come.
    pub(super) fn reserve(&self, asked: &Asked) -> usize {
        let request = self.request(&asked.request, asked.kind);
        let answers = &mut locked(&self.used).answers;
        answers.push(Answer::new(request, Reply::Open));
        answers.len() - 1
    }

    pub(super) fn use_answer(&self, place: usize, answer: &Answer, late: Option<Moment>) {
        locked(&self.used).answers[place] = Answer { late, ..answer.clone() };
    }

    pub(super) fn note_failed_script(&self, asked: &Asked, cause: &str) {
        let url = stored::address(&asked.request.url, &self.site.address.base);
        locked(&self.used).failed_scripts.push(format!("the script {url} did not load: {cause}"));
    }
}

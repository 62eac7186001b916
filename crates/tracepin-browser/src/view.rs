//! Reaches states with the page held still and nothing recorded, and tells what each one shows.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use serde_json::{Value, json};
use tracepin_app::site::Address;
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::layout::{CONFIG, STATES, Workspace};
use tracepin_format::scenes::Mask;
use tracepin_format::states::{State, States, Step};

use crate::chrome::{Display, Kind, Pacer, STILL, Setup, Window};
use crate::secrets::map_text;
use crate::session::{Launch, Session};
use crate::steps::Log;
use crate::visit::Visit;

/// Stands for the app's origin, whose port can change from run to run.
const ORIGIN: &str = "{origin}";
/// Smooth scrolling and the decoding of images follow the real clock.
const MOST_SHOTS: usize = 6;

/// One visit to make.
#[derive(Debug, Clone)]
pub struct Wanted {
    pub state: String,
    pub screenshot: bool,
}

/// What one visit showed, with secrets hidden.
#[derive(Debug)]
pub struct View {
    /// The state's `snapshot` expression as plain JSON.
    pub snapshot: Value,
    pub scene: Value,
    /// None if it was not wanted, or would show a secret.
    pub screenshot: Option<Vec<u8>>,
    /// Each masked box with the words for its mask, as left, top, width and height.
    pub masked: Vec<(String, [f64; 4])>,
}

pub struct Views {
    /// In the order in which they were wanted.
    pub views: Vec<Result<View>>,
    /// The files of the workspace that the pages asked for.
    pub files: BTreeSet<String>,
}

/// `progress` hears how many visits are done, of how many; first of none, once the app is built.
pub fn view(
    workspace: &Workspace,
    launch: &Launch,
    wanted: &[Wanted],
    jobs: Option<NonZeroUsize>,
    progress: &dyn Fn(usize, usize),
) -> Result<Views> {
    let (states, settings) = (States::load(workspace)?, Config::load(workspace)?.scenes);
    for id in settings.masks.iter().flat_map(Mask::states) {
        states.get(id).with_context(|| format!("{CONFIG}: a mask under [scenes] cannot be used"))?;
    }
    let day = r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(T([01]\d|2[0-3])(:[0-5]\d){1,2}(Z|[+-]\d\d:\d\d)?)?$";
    if !regex::Regex::new(day)?.is_match(&settings.date) {
        bail!("{CONFIG}: scenes.date cannot be {:?}\nhelp: write it as \"2024-01-15T12:00:00Z\"", settings.date);
    }
    let inspectors = inspectors(workspace, &settings.inspectors)?;
    let chains = wanted.iter().map(|wanted| states.chain(&wanted.state)).collect::<Result<Vec<_>>>()?;
    let launch = Launch { is_plain: true, ..launch.clone() };
    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let session = &Session::open(workspace, &launch, &states, &chains.concat(), Display::Headless).await?;
        let visits = chains.iter().zip(wanted).enumerate().map(async |(index, (chain, wanted))| {
            let mut requests = BTreeSet::new();
            (index, visit(session, chain, wanted, &inspectors, &mut requests).await, requests)
        });
        let jobs = jobs.map_or_else(crate::default_jobs, NonZeroUsize::get);
        let mut visits = futures::stream::iter(visits).buffer_unordered(jobs);
        let (mut views, mut requests) = (Vec::new(), BTreeSet::new());
        progress(0, wanted.len());
        while let Some((index, view, asked)) = visits.next().await {
            // A Chrome that has ended says nothing about the app.
            session.browser.gone.check()?;
            views.push((index, view));
            requests.extend(asked);
            progress(views.len(), wanted.len());
        }
        views.sort_by_key(|(index, _)| *index);
        let address = Address { base: session.entry.join("/")?, root: session.header("").root, is_ours: false };
        let file = |request: &String| address.file(workspace, &request.split_once(' ')?.1.parse().ok()?);
        let files = requests.iter().filter_map(file).collect();
        Ok(Views { views: views.into_iter().map(|(_, view)| view).collect(), files })
    }))
}

/// Each inspector's name, and a URL from which any page can import it.
fn inspectors(workspace: &Workspace, paths: &[String]) -> Result<Vec<(String, String)>> {
    let mut inspectors = Vec::new();
    for path in paths {
        let file = workspace.path(path);
        let text = files::read_text(&file).with_context(|| {
            format!("an inspector cannot be used\nhelp: correct `inspectors` under [scenes] in {CONFIG}")
        })?;
        let name = file.file_stem().unwrap_or_default().to_owned();
        if inspectors.iter().any(|(other, _)| *other == name) {
            bail!("{CONFIG}: two inspectors are named {name}\nhelp: a file's name is its inspector's; rename one");
        }
        inspectors.push((name, format!("data:text/javascript;charset=utf-8;base64,{}", BASE64_STANDARD.encode(text))));
    }
    Ok(inspectors)
}

async fn visit(
    session: &Session,
    chain: &[&State],
    wanted: &Wanted,
    inspectors: &[(String, String)],
    requests: &mut BTreeSet<String>,
) -> Result<View> {
    let settings = &session.config.scenes;
    let setup = Setup { pacer: Some(Arc::new(Pacer::new(settings))), watch_requests: true, ..Setup::default() };
    let mut visit = Visit::open(session, chain, setup).await?;
    let view = async {
        visit.reach(chain).await?;
        visit.step(&Step::Wait { wait: settings.settle_ms }, " for the page to settle").await?;
        look(&visit, chain[chain.len() - 1], wanted, inspectors).await
    };
    let view = view.await;
    *requests = visit.context.observed().requests;
    visit.close().await;
    view
}

async fn look(visit: &Visit<'_>, state: &State, wanted: &Wanted, inspectors: &[(String, String)]) -> Result<View> {
    let (session, window, log) = (visit.session, &visit.window, Log::default());
    let limit = session.step_limit();
    let (snapshot, scene) = inspect(visit, state, inspectors).await?;
    let (mut masked, mut selectors) = (Vec::new(), Vec::new());
    for mask in session.config.scenes.masks.iter().filter(|mask| mask.applies_to(&state.id)) {
        let boxes = match mask {
            Mask::Region { region, .. } => vec![region.map(f64::from)],
            Mask::Selector { selector, .. } => {
                selectors.push(selector);
                let boxes = window.probe("boxesOf", json!([selector]));
                visit.attempt(&format!("find the mask {selector:?}"), "", limit, &log, boxes).await?
            }
        };
        masked.extend(boxes.into_iter().map(|found| (mask.to_string(), found)));
    }
    let read = async {
        let shown: String = window.probe("shownText", json!([selectors])).await?;
        let screenshot = if wanted.screenshot { Some(steady_screenshot(window).await?) } else { None };
        window.probe::<()>("hideFromAccessibility", json!([selectors])).await?;
        // An opaque origin has no storage.
        let mut stored: Vec<Value> = window.probe("readStorage", json!([])).await.unwrap_or_default();
        stored.extend(visit.context.cookies().await?);
        Ok((shown, screenshot, window.accessibility().await?, stored))
    };
    let (shown, screenshot, accessibility, stored) = visit.attempt("look at the page", "", limit, &log, read).await?;

    // A token gives itself away by its name in one place, and may stand alone in another.
    let mut all = accessibility.lines(&str::to_owned);
    let text = |item: &Value, key: &str| item[key].as_str().unwrap_or_default().to_owned();
    all.extend(stored.iter().map(|item| format!("{}={}", text(item, "name"), text(item, "value"))));
    all.extend([scene.to_string(), shown.clone()]);
    let (secrets, origin) = (session.secrets.as_shown_with(&all.join("\n")), session.origin());
    let hide = |text: &str| secrets.hide(&text.replace(&origin, ORIGIN));
    let mut scene = map_text(scene, &hide);
    scene["accessibility"] = accessibility.lines(&hide).into();
    let screenshot = screenshot.filter(|_| secrets.hide(&shown) == shown);
    Ok(View { snapshot: secrets.hide_in(snapshot), scene, screenshot, masked })
}

/// The snapshot as plain JSON, and the parts of the scene that come from the page's scripts.
async fn inspect(visit: &Visit<'_>, state: &State, inspectors: &[(String, String)]) -> Result<(Value, Value)> {
    let (limit, log) = (visit.session.step_limit(), Log::default());
    let evaluate = async |action: &str, source: String| {
        visit.attempt(action, "", limit, &log, visit.window.evaluate(&source, Kind::Snapshot)).await
    };
    let (mut snapshot, mut scene) = (Value::Null, json!({}));
    if let Some(source) = &state.snapshot {
        let mut both = evaluate("take the snapshot", format!("{STILL}.snapshot(({source}\n))")).await?;
        (snapshot, scene["snapshot"]) = (both["plain"].take(), both["exact"].take());
    }
    for (name, url) in inspectors {
        let source = format!("{STILL}.inspect({})", json!(url));
        scene["inspectors"][name] = evaluate(&format!("run the inspector {name}"), source).await?;
    }
    let three = evaluate("read the Three.js scene", format!("{STILL}.three()")).await?;
    if !three.is_null() {
        scene["three"] = three;
    }
    // What a library logs is worded by that library, often with a stack.
    let mut errors = visit.context.observed().errors;
    errors.retain(|error| !error.starts_with("console.error:"));
    if !errors.is_empty() {
        scene["errors"] = json!(errors);
    }
    Ok((snapshot, scene))
}

async fn steady_screenshot(window: &Window) -> Result<Vec<u8>> {
    window.probe::<()>("hideCaret", json!([])).await?;
    let mut last = window.screenshot().await?;
    for _ in 1..MOST_SHOTS {
        let earlier = std::mem::replace(&mut last, window.screenshot().await?);
        if earlier == last {
            break;
        }
    }
    Ok(last)
}

/// The folder to serve when no bundle points to one: the outermost that has the entry page, if only one does.
pub fn sole_root(workspace: &Workspace, entry: Option<&str>) -> Result<String> {
    let page = entry.unwrap_or("index.html").split(['?', '#']).next().unwrap_or_default().trim_start_matches('/');
    let root = |file: String| Some(format!("/{file}").strip_suffix(&format!("/{page}"))?.to_owned());
    let mut roots: Vec<_> = tracepin_app::bundles::walk(workspace, "").filter_map(root).collect();
    let depth = |root: &String| root.matches('/').count();
    let least = roots.iter().map(depth).min();
    roots.retain(|root| Some(depth(root)) == least);
    match roots.as_slice() {
        [root] => Ok(root.trim_start_matches('/').to_owned()),
        _ => bail!(
            "{} folders have a page {page}\nhelp: name the folder and the page with \"root\" and \"entry\" in {STATES}",
            roots.len()
        ),
    }
}

//! Reaches states with the page held still and nothing recorded, and tells what each one shows.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow, bail};
use futures::StreamExt;
use serde_json::Value;
use tracepin_format::config::Config;
use tracepin_format::inputs::{Inputs, SecretKind};
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::login::Item;
use tracepin_format::scenes::{Mask, Scene};
use tracepin_format::seal::{File, Original};
use tracepin_format::states::{State, States, Step};
use tracepin_process::locked;

use crate::ending::{self, Ending};
use crate::network::{Code, Network, ORIGIN, Sealed, Used};
use crate::scene::Picture;
use crate::secrets::{Clues, Secret, Secrets, Swap, map_text, without_derived};
use crate::session::{Launch, Needs, Session, jobs_or_default};
use crate::still::Hold;
use crate::visit::{Setup, Visit};

/// One visit to make.
#[derive(Debug, Clone)]
pub struct Wanted {
    pub state: String,
    pub screenshot: bool,
    /// What it shows will be committed, so it must not depend on a secret.
    pub is_stored: bool,
}

/// What one visit showed, with secrets hidden.
#[derive(Debug)]
pub struct View {
    /// The state's `snapshot` expression as plain JSON.
    pub snapshot: Value,
    pub scene: Scene,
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

/// All through which a secret may have come into a visit.
struct Entered {
    inputs: Inputs,
    files: BTreeMap<String, File>,
    clues: Clues,
}

impl Entered {
    fn of(visit: &Visit<'_>) -> Self {
        let Used { answers, files, sent, .. } = visit.edge.supply.used();
        let channels = visit.tab.pacer.iter().flat_map(|pacer| locked(&pacer.channels).used()).collect();
        let (login, variables) = (visit.login.clone(), visit.variables.clone());
        Self {
            inputs: Inputs { answers, channels, login, variables, ..Inputs::default() },
            files,
            clues: Clues::new(visit.passwords.clone(), sent, &[]),
        }
    }
}

impl View {
    /// `other` is the same visit on stand-ins.
    fn without_derived(self, other: &Self) -> Result<Self> {
        let is_independent = self.unmasked_pixels()? == other.unmasked_pixels()?;
        let screenshot = self.screenshot.filter(|_| is_independent);
        Ok(Self { scene: without_derived(self.scene, &other.scene), screenshot, ..self })
    }

    fn unmasked_pixels(&self) -> Result<Option<Picture>> {
        let Some(screenshot) = &self.screenshot else { return Ok(None) };
        let mut picture = Picture::decode(screenshot)?;
        for (_, place) in &self.masked {
            picture.mask(*place);
        }
        Ok(Some(picture))
    }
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
    ending::inspectors(workspace, &settings.inspectors)?;
    let chains = wanted.iter().map(|wanted| states.chain(&wanted.state)).collect::<Result<Vec<_>>>()?;
    let launch = Launch { is_plain: true, ..launch.clone() };
    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let session = &Session::open(workspace, &launch, &states, Needs::servers(chains.concat())).await?;
        let visits = chains.iter().zip(wanted).enumerate().map(async |(index, (chain, wanted))| {
            let mut files = BTreeSet::new();
            (index, visit(session, chain, wanted, &mut files).await, files)
        });
        let mut visits = futures::stream::iter(visits).buffer_unordered(jobs_or_default(jobs));
        let mut views = Vec::new();
        let mut files = BTreeSet::new();
        progress(0, wanted.len());
        while let Some((index, view, asked)) = visits.next().await {
            // A Chrome that has ended says nothing about the app.
            session.browser.gone.check()?;
            views.push((index, view));
            files.extend(asked);
            progress(views.len(), wanted.len());
        }
        views.sort_by_key(|(index, _)| *index);
        Ok(Views { views: views.into_iter().map(|(_, view)| view).collect(), files })
    }))
}

async fn visit(session: &Session, chain: &[&State], wanted: &Wanted, files: &mut BTreeSet<String>) -> Result<View> {
    // The answers are kept only to learn their secrets.
    let network = if session.config.scenes.real_time { Network::Open } else { Network::Live };
    let mut visit = open(session, Setup { network, ..Setup::for_chain(session, chain)? }).await?;
    let view = walk(&mut visit, chain, wanted).await;
    *files = visit.events.files();
    let entered = Entered::of(&visit);
    visit.close().await;
    let view = view?;
    if !wanted.is_stored || session.config.scenes.real_time {
        return Ok(view);
    }
    let other = Box::pin(on_stand_ins(session, chain, wanted, entered)).await;
    let help = format!(
        "help: to hide secrets only where they stand as they are, set `real_time = true` under [scenes] in {CONFIG}"
    );
    match other.map_err(|error| anyhow!("it fails with stand-ins for its secrets: {error:#}\n{help}"))? {
        Some(other) => view.without_derived(&other),
        None => Ok(view),
    }
}

/// The same visit again, sealed. None if it has met no secret.
async fn on_stand_ins(
    session: &Session,
    chain: &[&State],
    wanted: &Wanted,
    mut entered: Entered,
) -> Result<Option<View>> {
    let Entered { inputs, files, clues } = &mut entered;
    if Swap::new(session, chain, inputs, files).all(clues, Vec::new())?.secrets.is_empty() {
        return Ok(None);
    }
    let Entered { inputs, files, .. } = entered;
    let written = chain.iter().flat_map(|state| &state.steps);
    let steps = (1..).zip(written).map(|(number, step)| inputs.steps.get(&number).unwrap_or(step).clone()).collect();
    let state = State { steps, ..chain[chain.len() - 1].clone() };
    let original = Original { files, ..Original::default() };
    let setup = Setup {
        network: Network::Sealed(Sealed { answers: inputs.answers.clone(), original, code: Code::StoredOrToday }),
        channels: inputs.channels.clone(),
        login: inputs.login.clone(),
        variables: inputs.variables.clone(),
        ..Setup::default()
    };
    let mut visit = open(session, setup).await?;
    visit.secrets.add_stand_ins(&inputs);
    let view = walk(&mut visit, &[&state], wanted).await;
    visit.close().await;
    view.map(Some)
}

async fn open(session: &Session, setup: Setup) -> Result<Visit<'_>> {
    let settings = &session.config.scenes;
    // Stored scenes depend on each of these.
    let hold = Hold {
        date: settings.date.clone(),
        seed: None,
        time_zone: Some("UTC".into()),
        locale: Some("en-US".into()),
        frames_after_step: 1,
        real_time: settings.real_time,
        ignores_security_policy: !settings.inspectors.is_empty(),
        ..Hold::default()
    };
    Visit::open(session, Setup { hold: Some(hold), ..setup }).await
}

async fn walk(visit: &mut Visit<'_>, chain: &[&State], wanted: &Wanted) -> Result<View> {
    visit.reach(chain).await?;
    visit.step(&Step::Wait { wait: visit.session.config.scenes.settle_ms }, " for the page to settle").await?;
    look(visit, chain, wanted).await
}

async fn look(visit: &Visit<'_>, chain: &[&State], wanted: &Wanted) -> Result<View> {
    let state = chain[chain.len() - 1];
    let (session, window) = (visit.session, &visit.tab.window);
    let Ending { snapshot, mut scene } = Ending::take(visit, state.snapshot.as_deref()).await?;
    // What a library logs is worded by that library, often with a stack.
    scene.errors = visit.events.uncaught();
    let masked = ending::masked_boxes(visit, &state.id).await?;
    let selectors = session.config.scenes.selectors(&state.id);
    let read = async {
        let shown: String = window.probe("shownText", (&selectors,)).await?;
        let screenshot = if wanted.screenshot { Some(ending::steady_screenshot(window).await?) } else { None };
        window.probe::<()>("hideFromAccessibility", (&selectors,)).await?;
        // An opaque origin has no storage.
        let mut stored: Vec<Item> = window.probe("readStorage", ()).await.unwrap_or_default();
        let cookies = visit.tab.context.cookies().await?;
        stored.extend(cookies.into_iter().map(|cookie| Item { name: cookie.name, value: cookie.value }));
        Ok((shown, screenshot, window.accessibility().await?, stored))
    };
    let (shown, screenshot, accessibility, stored) = visit.briefly("look at the page", read).await?;

    // A token gives itself away by its name in one place, and may stand alone in another.
    let scene = serde_json::to_value(scene)?;
    let mut all = accessibility.lines(&str::to_owned);
    all.extend(stored.iter().map(|Item { name, value }| format!("{name}={value}")));
    all.extend([scene.to_string(), shown.clone()]);
    let secrets = secrets_of(visit, chain)?.as_shown_with(&all.join("\n"));
    let origin = session.origin();
    let hide = |text: &str| secrets.hide(&text.replace(&origin, ORIGIN));
    let scene = Scene { accessibility: accessibility.lines(&hide), ..serde_json::from_value(map_text(scene, &hide))? };
    let screenshot = screenshot.filter(|_| secrets.hide(&shown) == shown);
    Ok(View { snapshot: secrets.hide_in(snapshot), scene, screenshot, masked })
}

/// Those that the user supplied, and those that a recording of the visit would swap.
fn secrets_of(visit: &Visit<'_>, chain: &[&State]) -> Result<Secrets> {
    let Entered { mut inputs, mut files, clues } = Entered::of(visit);
    let found = Swap::new(visit.session, chain, &mut inputs, &mut files).find_all(&clues, Vec::new())?;
    let mut secrets = visit.secrets.clone();
    for Secret { kind, value, is_searched, .. } in found {
        let is_named = kind == SecretKind::Field && value.len() > 2;
        if is_searched || is_named {
            let label = if kind == SecretKind::Pattern { "[secret]".into() } else { format!("[{kind}]") };
            secrets.add(&value, &label);
        }
    }
    Ok(secrets)
}

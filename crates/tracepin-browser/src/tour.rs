//! A visit that is held still and watched: it takes a scene whenever the page has changed, and keeps what entered it.
//!
//! The caller feeds it steps one by one, and may look at what it has seen after each.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use tracepin_format::inputs::Inputs;
use tracepin_format::mocks::Mock;
use tracepin_format::seal::{File, Original};
use tracepin_format::series::{Mark, StepScenes};
use tracepin_format::states::{Answer, State, Step};
use tracepin_process::locked;

use crate::chrome::Blocks;
use crate::ending::{Ending, masked_boxes, steady_screenshot};
use crate::manner::Manner;
use crate::network::{Code, Network, Sealed, Used};
use crate::scene::{Picture, Side, Watcher};
use crate::secrets::{Clues, map_text};
use crate::session::Session;
use crate::sink::Sink;
use crate::still::{Hold, Pacer, Patience, StorageFault};
use crate::visit::{Setup, Visit, Watch};

/// The time between two actions of a quick person. What a step puts off by a frame or two is then its own.
const FRAMES_AFTER_STEP: u32 = 4;
const LARGER_WINDOW: [u32; 2] = [1144, 828];

/// What a tour runs on.
#[derive(Clone, Default)]
pub struct Course {
    /// Its masks apply.
    pub state: String,
    pub inputs: Inputs,
    pub mocks: Vec<Mock>,
    /// None asks the real servers.
    pub sealed: Option<(Original, Code)>,
    /// Where the recording goes.
    pub sink: Option<Arc<Sink>>,
    /// Also takes boxes, computed styles and pixels, which hold on this machine alone.
    pub with_layout: bool,
    /// Also notes which blocks of the scripts run.
    pub with_blocks: bool,
    pub patience: Patience,
    /// See [`Hold::pastes`].
    pub pastes: bool,
    pub circumstance: Option<Circumstance>,
}

/// One that is none of the [`Inputs`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Circumstance {
    /// The entry gets longer once it has loaded, and is scrolled down a little.
    Scrolled,
    /// The same sideways.
    Panned,
    /// The window grows once the entry has loaded.
    Resized,
    /// Each dialog is dismissed.
    Dismissing,
    Storage(StorageFault),
    /// From the step of this number on.
    Acting(Manner, usize),
}

pub struct Tour<'a> {
    pub visit: Visit<'a>,
    course: Course,
    pacer: Arc<Pacer>,
    /// How many `waitUntil` steps have begun.
    conditions: usize,
    boot_faults: Vec<String>,
    pictures: Vec<Picture>,
    blocks: Blocks,
}

/// What a tour has shown and used so far.
#[derive(Debug, Clone, Default)]
pub struct Seen {
    pub steps: Vec<StepScenes>,
    /// None unless the state has ended.
    pub ending: Option<Ending>,
    /// With the answers that the app got, and no others. Those of a live tour hold real secrets.
    pub inputs: Inputs,
    pub files: BTreeMap<String, File>,
    /// See [`Used`].
    pub unanswered: Vec<String>,
    pub missing: Vec<String>,
    /// The scripts that failed to load with the entry, and the errors that it left uncaught.
    pub boot_faults: Vec<String>,
    pub clues: Clues,
    pub pictures: Vec<Picture>,
    pub marks: Vec<Mark>,
    pub blocks: Blocks,
    pub is_animating: bool,
}

impl Course {
    /// A first visit: with a new seed, today's date, and the real login and variables.
    pub fn live(session: &Session, chain: &[&State]) -> Result<Self> {
        let Setup { mut login, mocks, variables, .. } = Setup::for_chain(session, chain)?;
        let now = SystemTime::now();
        // A cookie that holds today must hold in every later run.
        let seconds = now.duration_since(UNIX_EPOCH)?.as_secs_f64();
        login.cookies.retain_mut(|cookie| cookie.expires.take().is_none_or(|end| end < 0.0 || end > seconds));
        let seed = [getrandom::u32()?, getrandom::u32()?];
        let inputs = Inputs { seed, date: httpdate::fmt_http_date(now), login, variables, ..Inputs::default() };
        Ok(Self { state: chain[chain.len() - 1].id.clone(), inputs, mocks, ..Self::default() })
    }

    pub fn sealed(state: &str, inputs: &Inputs, original: &Original, code: Code) -> Self {
        Self {
            state: state.to_owned(),
            inputs: inputs.clone(),
            sealed: Some((original.clone(), code)),
            ..Self::default()
        }
    }

    /// The stored version of the app, if that is what runs.
    fn stored(&self) -> Option<&Original> {
        self.sealed.as_ref().filter(|(_, code)| *code != Code::Today).map(|(original, _)| original)
    }
}

impl<'a> Tour<'a> {
    /// Opens a blank window.
    pub async fn open(session: &'a Session, course: Course) -> Result<Self> {
        let Course { inputs, .. } = &course;
        let known = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let hold = Hold {
            date: inputs.date.clone(),
            seed: Some(inputs.seed),
            time_zone: known(&inputs.time_zone),
            locale: known(&inputs.locale),
            frames_after_step: FRAMES_AFTER_STEP,
            real_time: false,
            ignores_security_policy: !session.config.scenes.inspectors.is_empty(),
            patience: course.patience,
            pastes: course.pastes,
            storage_fault: match course.circumstance {
                Some(Circumstance::Storage(fault)) => Some(fault),
                _ => None,
            },
        };
        let network = match course.sealed.clone() {
            Some((original, code)) => Network::Sealed(Sealed { answers: inputs.answers.clone(), original, code }),
            None => Network::Live,
        };
        let setup = Setup {
            sink: course.sink.clone(),
            actions: None,
            hold: Some(hold),
            watch: Some(Watch {
                masks: session.config.scenes.selectors(&course.state),
                with_layout: course.with_layout,
            }),
            network,
            channels: inputs.channels.clone(),
            login: inputs.login.clone(),
            mocks: course.mocks.clone(),
            variables: inputs.variables.clone(),
            is_confinable: false,
        };
        let mut visit = Visit::open(session, setup).await?;
        visit.secrets.add_stand_ins(inputs);
        let pacer = visit.tab.pacer.clone().expect("the visit is held");
        if course.with_blocks {
            visit.tab.window.count_blocks().await?;
        }
        let blocks = Blocks::default();
        Ok(Self { visit, course, pacer, conditions: 0, boot_faults: Vec::new(), pictures: Vec::new(), blocks })
    }

    /// Loads a chain's entry, which is step 0.
    pub async fn load(&mut self, chain: &[&State]) -> Result<()> {
        let today = self.visit.session.entry_of(chain);
        let mut entry = self.course.stored().map_or(Ok(today.clone()), |original| today.join(&original.entry))?;
        if let Some(query) = &self.course.inputs.query {
            entry.set_query(Some(query));
        }
        if self.course.circumstance == Some(Circumstance::Dismissing) {
            self.visit.tab.context.answer_dialogs(Answer::Dismiss, None);
        }
        self.boot_faults = self.visit.load(&entry).await?;
        if self.course.inputs.time_zone.is_empty() {
            let machine = async { Ok(self.visit.tab.window.probe("machine", ()).await?) };
            let inputs = &mut self.course.inputs;
            (inputs.time_zone, inputs.locale) = self.visit.briefly("read the time zone", machine).await?;
        }
        self.visit.briefly("set up the page", self.set_up_page()).await?;
        self.visit.end_load().await?;
        self.take_blocks().await?;
        self.take_picture().await
    }

    async fn set_up_page(&self) -> Result<()> {
        let window = &self.visit.tab.window;
        match self.course.circumstance {
            Some(Circumstance::Scrolled) => window.probe("scrollDown", ()).await?,
            Some(Circumstance::Panned) => window.probe("scrollRight", ()).await?,
            Some(Circumstance::Resized) => {
                window.resize(LARGER_WINDOW).await?;
                window.probe::<()>("resized", LARGER_WINDOW).await?;
                self.visit.tab.rest(true).await?;
            }
            Some(Circumstance::Dismissing | Circumstance::Storage(_) | Circumstance::Acting(..)) | None => {}
        }
        Ok(())
    }

    /// `place` tells, in a message, where the step is written.
    pub async fn step(&mut self, step: &Step, place: &str) -> Result<()> {
        let mut step = self.course.inputs.steps.get(&(self.visit.steps + 1)).unwrap_or(step).clone();
        if let Step::WaitUntil { wait_until } = &mut step {
            if let Some(stored) = self.course.stored().and_then(|original| original.conditions.get(self.conditions)) {
                wait_until.clone_from(stored);
            }
            self.conditions += 1;
        }
        if let (Step::Dialog { dialog, .. }, Some(Circumstance::Dismissing)) = (&mut step, self.course.circumstance) {
            *dialog = Answer::Dismiss;
        }
        let number = self.visit.steps + 1;
        self.visit.tab.manner = match self.course.circumstance {
            Some(Circumstance::Acting(manner, from)) if number >= from && manner.fits(&step) => Some(manner),
            _ => None,
        };
        self.visit.step(&step, place).await?;
        self.take_blocks().await?;
        self.take_picture().await
    }

    /// Ends a state. A recorded tour takes only the snapshot: anything else would be on its tape.
    pub async fn end(&mut self, snapshot: Option<&str>) -> Result<Ending> {
        let snapshot = self.course.stored().map_or(snapshot, |original| original.snapshot.as_deref());
        if self.course.sink.is_some() {
            return Ok(Ending { snapshot: self.visit.finish(snapshot).await?, ..Ending::default() });
        }
        let ending = self.complete(Ending::take(&self.visit, snapshot).await?).await?;
        let window = &self.visit.tab.window;
        if self.course.with_layout && !window.is_closed() {
            self.visit.briefly("show the page as it is printed", window.show_as_printed()).await?;
            self.take_picture().await?;
        }
        Ok(ending)
    }

    /// Ends a state on the way to another. None if that might change what follows.
    pub async fn end_in_passing(&self, snapshot: Option<&str>) -> Result<Option<Ending>> {
        match Ending::take_if_pure(&self.visit, snapshot).await? {
            Some(ending) => self.complete(ending).await.map(Some),
            None => Ok(None),
        }
    }

    pub fn seen(&self, ending: Option<Ending>) -> Seen {
        let Used { answers, files, sent, mut unanswered, mut missing, .. } = self.visit.edge.supply.used();
        let channels = locked(&self.pacer.channels);
        for (connection, had_like) in &channels.unanswered {
            unanswered.push(connection.clone());
            missing.extend((!had_like).then(|| connection.clone()));
        }
        let loads = self.course.sink.as_ref().map(|sink| sink.loads());
        let steps = self.watcher().steps();
        Seen {
            clues: Clues::new(self.visit.passwords.clone(), sent, &steps),
            steps,
            ending,
            inputs: Inputs { answers, channels: channels.used(), ..self.course.inputs.clone() },
            files,
            unanswered,
            missing,
            boot_faults: self.boot_faults.clone(),
            pictures: self.pictures.clone(),
            blocks: self.blocks.clone(),
            is_animating: self.pacer.is_animating(),
            marks: loads.map(|loads| self.watcher().marks(&loads)).unwrap_or_default(),
        }
    }

    pub async fn close(self) {
        self.visit.close().await;
    }

    fn watcher(&self) -> &Watcher {
        self.pacer.watcher.as_ref().expect("a tour is watched")
    }

    async fn complete(&self, mut ending: Ending) -> Result<Ending> {
        let steady = |text: &str| self.watcher().steady(text);
        ending.scene = serde_json::from_value(map_text(serde_json::to_value(ending.scene)?, &steady))?;
        let window = &self.visit.tab.window;
        // Leaving a masked element out of the tree would change the page.
        if self.visit.session.config.scenes.selectors(&self.course.state).is_empty() && !window.is_closed() {
            let tree = self.visit.briefly("look at the page", window.accessibility()).await?;
            ending.scene.accessibility = tree.without_addresses().lines(&steady);
        }
        Ok(ending)
    }

    /// After each step, since a page that is left may take its counts along.
    async fn take_blocks(&mut self) -> Result<()> {
        let window = &self.visit.tab.window;
        if !self.course.with_blocks || window.is_closed() {
            return Ok(());
        }
        self.visit.briefly("count what has run", window.take_blocks(&mut self.blocks)).await
    }

    async fn take_picture(&mut self) -> Result<()> {
        let window = &self.visit.tab.window;
        if !self.course.with_layout || window.is_closed() {
            return Ok(());
        }
        let mut picture = Picture::decode(&self.visit.briefly("take a screenshot", steady_screenshot(window)).await?)?;
        for (_, place) in masked_boxes(&self.visit, &self.course.state).await? {
            picture.mask(place);
        }
        self.pictures.push(picture);
        Ok(())
    }
}

impl Seen {
    pub fn side(&self) -> Side<'_> {
        let ending = self.ending.as_ref().map(|ending| &ending.scene);
        Side { steps: &self.steps, ending, files: &self.files, pictures: &self.pictures }
    }
}

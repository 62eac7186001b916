//! Whether two looks at a state agree: scenes as data, and screenshots by their pixels.

use anyhow::Result;
use tracepin_browser::View;
use tracepin_browser::scene::{Hits, Picture, Tolerance, excerpts, hit, scene_differences};
use tracepin_format::config::Config;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::report::{Difference, Failure, Verdict};
use tracepin_format::scenes::{Mask, Scene, Settings};

use crate::case::{Case, Kind};
use crate::store::Shown;

pub struct Judge<'a> {
    workspace: &'a Workspace,
    settings: Settings,
    tolerance: Tolerance,
    /// How often each mask and tolerance applied.
    pub hits: Hits,
}

impl<'a> Judge<'a> {
    pub fn new(workspace: &'a Workspace) -> Result<Self> {
        let config = Config::load(workspace)?;
        Ok(Self {
            workspace,
            tolerance: Tolerance::new(&config.tolerance)?,
            settings: config.scenes,
            hits: Hits::new(),
        })
    }

    /// The part of a visit that a case is about, or why there is none.
    pub fn shown(&mut self, case: &Case, view: &Result<View>) -> Result<Shown, String> {
        let view = view.as_ref().map_err(|error| format!("{error:#}"))?;
        if case.kind == Kind::Scene {
            return Ok(Shown::Scene(view.scene.clone().into()));
        }
        let Some(screenshot) = &view.screenshot else {
            let help = format!("help: cover its element with a selector in `masks` under [scenes] in {CONFIG}");
            return Err(format!("the page shows a secret, so no screenshot is kept\n{help}"));
        };
        let mut picture =
            Picture::decode(screenshot).map_err(|error| format!("Chrome's screenshot is damaged: {error}"))?;
        for (mask, place) in &view.masked {
            hit(&mut self.hits, mask, picture.mask(*place).into());
        }
        if !view.masked.is_empty() && picture.is_all_masked() {
            return Err(format!("the masks cover the whole page\nhelp: narrow `masks` under [scenes] in {CONFIG}"));
        }
        Ok(Shown::Picture(picture))
    }

    /// A failure leaves what was seen, and for a screenshot a diff image, under the reports.
    pub fn compare(&mut self, case: &Case, recorded: &Shown, replayed: &Shown) -> Result<Option<Failure>> {
        let seen = case.evidence(if case.kind == Kind::Scene { ".json" } else { ".png" });
        let diff = case.evidence(".diff.png");
        for stale in [&seen, &diff] {
            let _ = std::fs::remove_file(self.workspace.path(stale));
        }
        let (difference, marked) = match (recorded, replayed) {
            (Shown::Scene(recorded), Shown::Scene(replayed)) => (self.scenes(recorded, replayed), None),
            (Shown::Picture(recorded), Shown::Picture(replayed)) => self.pictures(&case.state, recorded, replayed),
            _ => unreachable!("a case is of one kind"),
        };
        let Some(difference) = difference else { return Ok(None) };
        let Difference { r#where, recorded: before, replayed: after } = &difference;
        let message = format!("{where}: recorded {before}, replayed {after}");
        let mut failure = case.failure(Verdict::Failed, message, Some(difference));
        // The verdict stands in a checkout that cannot be written to.
        for (shown, file) in [(Some(replayed), seen), (marked.map(Shown::Picture).as_ref(), diff)] {
            if shown.is_some_and(|shown| shown.save(self.workspace, &file, &case.state, None).is_ok()) {
                failure.location = Some(file);
            }
        }
        Ok(Some(failure))
    }

    fn scenes(&mut self, recorded: &Scene, replayed: &Scene) -> Option<Difference> {
        scene_differences(recorded, replayed, &self.tolerance, &mut self.hits).into_iter().next().map(shortened)
    }

    fn pictures(
        &mut self,
        state: &str,
        recorded: &Picture,
        replayed: &Picture,
    ) -> (Option<Difference>, Option<Picture>) {
        // A region may be newer than the baseline. An element's box must stay where it was, or one that grew
        // could hide anything.
        let mut recorded = recorded.clone();
        for mask in self.settings.masks.iter().filter(|mask| mask.applies_to(state)) {
            if let Mask::Region { region, .. } = mask {
                recorded.mask(region.map(f64::from));
            }
        }
        let (difference, marked) = recorded.difference(replayed, &self.settings, &mut self.hits).unzip();
        (difference, marked.flatten())
    }
}

fn shortened(Difference { r#where, recorded, replayed }: Difference) -> Difference {
    let [recorded, replayed] = excerpts(&recorded, &replayed);
    Difference { r#where, recorded, replayed }
}

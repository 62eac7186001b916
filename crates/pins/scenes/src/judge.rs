//! Whether two looks at a state agree: scenes by replay's own comparison, in Node, and screenshots by their pixels.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;
use tracepin_browser::View;
use tracepin_format::config::Config;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::report::{Difference, Failure, Verdict};
use tracepin_format::scenes::Mask;

use crate::picture::Picture;
use crate::store::Shown;
use crate::{Case, Kind};

pub struct Judge<'a> {
    workspace: &'a Workspace,
    config: Config,
    /// The unpacked runtime, once two scenes have differed in their text.
    runtime: Option<(TempDir, PathBuf)>,
    /// How often each mask and tolerance applied.
    pub hits: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
struct Answer {
    difference: Option<Difference>,
    hits: BTreeMap<String, u64>,
}

impl<'a> Judge<'a> {
    pub fn new(workspace: &'a Workspace) -> Result<Self> {
        Ok(Self { workspace, config: Config::load(workspace)?, runtime: None, hits: BTreeMap::new() })
    }

    /// The part of a visit that a case is about, or why there is none.
    pub fn shown(&mut self, case: &Case, view: &Result<View>) -> Result<Shown, String> {
        let view = view.as_ref().map_err(|error| format!("{error:#}"))?;
        if case.kind == Kind::Scene {
            return Ok(Shown::Scene(view.scene.clone()));
        }
        let Some(screenshot) = &view.screenshot else {
            let help = format!("help: cover its element with a selector in `masks` under [scenes] in {CONFIG}");
            return Err(format!("the page shows a secret, so no screenshot is kept\n{help}"));
        };
        let mut picture =
            Picture::decode(screenshot).map_err(|error| format!("Chrome's screenshot is damaged: {error}"))?;
        for (mask, place) in &view.masked {
            self.hit(mask, picture.mask(*place).into());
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
            (Shown::Scene(recorded), Shown::Scene(replayed)) => (self.scenes(recorded, replayed)?, None),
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

    fn scenes(&mut self, recorded: &Value, replayed: &Value) -> Result<Option<Difference>> {
        // As text, because the order of keys counts.
        if serde_json::to_vec(recorded)? == serde_json::to_vec(replayed)? {
            return Ok(None);
        }
        let node = which::which("node").ok().context(
            "Node was not found on the PATH, and scenes are compared in it\nhelp: install Node 20 or later from https://nodejs.org",
        )?;
        let (folder, runtime) = match &mut self.runtime {
            Some(unpacked) => unpacked,
            empty => {
                let folder = tempfile::Builder::new().prefix("tracepin-").tempdir()?;
                let runtime = tracepin_runtime::unpack(&folder.path().join("runtime"))?;
                empty.insert((folder, runtime))
            }
        };
        let job = folder.path().join("job.json");
        std::fs::write(
            &job,
            json!({ "recorded": recorded, "replayed": replayed, "tolerance": self.config.tolerance }).to_string(),
        )?;
        let output = Command::new(node)
            .args([runtime.join("scene/compare.js"), job])
            .output()
            .context("could not start Node")?;
        let Ok(answer) = serde_json::from_slice::<Answer>(&output.stdout) else {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let cause = stderr.lines().find(|line| line.contains("Error: ")).unwrap_or("Node gave no answer");
            bail!("could not compare two scenes: {cause}\nhelp: check the patterns under [tolerance] in {CONFIG}");
        };
        answer.hits.iter().for_each(|(rule, hits)| self.hit(rule, *hits));
        Ok(answer.difference)
    }

    fn pictures(
        &mut self,
        state: &str,
        recorded: &Picture,
        replayed: &Picture,
    ) -> (Option<Difference>, Option<Picture>) {
        let sides = |r#where, [recorded, replayed]: [String; 2]| Some(Difference { r#where, recorded, replayed });
        if (recorded.width, recorded.height) != (replayed.width, replayed.height) {
            let sizes = [recorded, replayed].map(|picture| format!("{}x{}", picture.width, picture.height));
            return (sides("the size of the screenshot".into(), sizes), None);
        }
        // A region may be newer than the baseline. An element's box must stay where it was, or one that grew
        // could hide anything.
        let (settings, mut recorded) = (&self.config.scenes, recorded.clone());
        for mask in settings.masks.iter().filter(|mask| mask.applies_to(state)) {
            if let Mask::Region { region, .. } = mask {
                recorded.mask(region.map(f64::from));
            }
        }
        let contrast = recorded.contrast(replayed, settings.color_tolerance);
        let (places, allowed) = (&contrast.differing, settings.pixel_tolerance);
        self.hit("color_tolerance", contrast.tolerated);
        if places.len() as u64 <= allowed {
            self.hit("pixel_tolerance", places.len() as u64);
            return (None, None);
        }
        let extent = |axis: usize| {
            let along = || places.iter().map(|place| place[axis]);
            let first = along().min().unwrap_or_default();
            (first, along().max().unwrap_or_default() + 1 - first)
        };
        // The middle one is seldom on an edge, where colours blend.
        let ((left, width), (top, height), sample @ [x, y]) = (extent(0), extent(1), places[places.len() / 2]);
        let pixels = if places.len() == 1 { "pixel" } else { "pixels" };
        let r#where =
            format!("{} {pixels} in the region [{left}, {top}, {width}, {height}], such as {x},{y}", places.len());
        (sides(r#where, [recorded.color_at(sample), replayed.color_at(sample)]), Some(recorded.marked(places)))
    }

    fn hit(&mut self, rule: &str, hits: u64) {
        if hits > 0 {
            *self.hits.entry(rule.into()).or_default() += hits;
        }
    }
}

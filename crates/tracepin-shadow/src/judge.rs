//! From what the workers found on each tape to one report: the counts, and which mismatch caused which.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use tracepin_app::candidate::Candidate;
use tracepin_app::sources::Sources;
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::{Answer, CarvedCase};
use tracepin_format::report::{self, Verdict};
use tracepin_format::shadow_report::{CallSite, Cost, Counts, Example, Finding, Function, Load, Report};
use tracepin_generate::fresh::{Fresh, Surveyed};
use tracepin_instrument::Lines;

use crate::compare::{Compared, Doubt, Rechecked};

/// How many calls of one function are shown, and kept as cases.
const EXAMPLES: usize = 3;

/// All that is known of one function's calls.
#[derive(Default)]
struct Calls {
    sites: BTreeMap<u64, Counts>,
    cost: Cost,
    findings: Vec<Found>,
}

struct Found {
    verdict: Verdict,
    tape: usize,
    site: u64,
    steps: u64,
    finding: Finding,
    case: Option<CarvedCase>,
}

struct Judge<'a> {
    fresh: &'a Fresh,
    candidate: &'a Candidate,
    tapes: &'a [Surveyed],
    calls: FxHashMap<String, Calls>,
    report: Report,
}

/// The report, and the mismatches that are worth keeping, each with the index of its tape.
pub fn report(
    workspace: &Workspace,
    fresh: &Fresh,
    candidate: &Candidate,
    tapes: &[Surveyed],
    compared: Vec<Compared>,
) -> (Report, Vec<(usize, CarvedCase)>) {
    let mut judge = Judge { fresh, candidate, tapes, calls: FxHashMap::default(), report: Report::default() };
    compared.into_iter().enumerate().for_each(|(tape, compared)| judge.add_tape(tape, compared));
    judge.finish(Sources::new(workspace))
}

fn finding_of(answer: &Answer) -> Finding {
    match answer.difference() {
        Some(report::Difference { r#where, recorded, replayed }) if answer.verdict() == Verdict::Failed => {
            Finding::differs(r#where, recorded, replayed)
        }
        _ => Finding { message: Some(answer.message().into()), difference: None },
    }
}

impl<'a> Judge<'a> {
    fn count(&mut self, function: &str, site: u64, ending: &str, calls: u64) {
        let counts = self.calls.entry(function.into()).or_default().sites.entry(site).or_default();
        match ending {
            "matched" => counts.compared += calls,
            "mismatched" => *counts += Counts { compared: calls, mismatched: calls, ..Counts::default() },
            "noise" => counts.noise += calls,
            "inconclusive" => counts.inconclusive += calls,
            reason => {
                counts.not_compared += calls;
                *self.report.reasons.entry(reason.into()).or_default() += calls;
            }
        }
    }

    fn add_tape(&mut self, index: usize, Compared { in_step, rechecked, finding }: Compared) {
        let Surveyed { tape, survey, .. } = &self.tapes[index];
        let ran = |function: &tracepin_format::catalog::Function| survey.ran.get(&function.id).copied().unwrap_or(0);
        let mut noise = tape.divergence.clone();
        if noise.is_some() {
            let offline = self.fresh.functions().map(ran).sum();
            self.report.counts.noise += calls_in_browser(&self.fresh.loads[index].lines).saturating_sub(offline);
        }
        if let Some(in_step) = in_step {
            noise = noise.or(in_step.unsteady.map(|text| text.0));
            for function in in_step.functions {
                for (site, endings) in &function.sites {
                    endings.iter().for_each(|(ending, calls)| self.count(&function.id, *site, ending, *calls));
                }
                self.calls.entry(function.id).or_default().cost += function.cost;
            }
            report::add_hits(&mut self.report.tolerated, &in_step.masked);
            report::add_hits(&mut self.report.leniencies, &in_step.leniencies);
            in_step.doubts.into_iter().zip(rechecked).for_each(|(doubt, alone)| self.add_doubt(index, doubt, alone));
        } else {
            for function in self.fresh.functions().filter(|function| !function.wrapper && ran(function) > 0) {
                self.count(&function.id, 0, "inconclusive", ran(function));
            }
        }
        if let Some(cause) = finding.as_ref().filter(|finding| finding.load) {
            self.report.load_error.get_or_insert(cause.message().into());
        }
        self.report.loads.push(Load {
            name: tape.name.clone(),
            state: tape.state.clone(),
            verdict: finding.as_ref().map_or(Verdict::Passed, Answer::verdict),
            finding: finding.as_ref().map(finding_of).unwrap_or_default(),
            noise,
        });
    }

    fn add_doubt(&mut self, tape: usize, doubt: Doubt, alone: Rechecked) {
        let (case, answer) = match alone {
            Ok((case, answer)) => (Some(case), answer),
            Err(reason) => (None, Answer::new(Verdict::Inconclusive, format!("it cannot run alone: {reason}"))),
        };
        report::add_hits(&mut self.report.tolerated, &answer.tolerated);
        report::add_hits(&mut self.report.leniencies, &answer.leniencies);
        let (mut verdict, mut finding) = (answer.verdict(), finding_of(&answer));
        if answer.load {
            verdict = Verdict::Inconclusive;
        }
        // A throw that the runs in step saw needs no second look.
        if let Some(error) = doubt.threw.filter(|_| verdict == Verdict::Inconclusive && doubt.must_pass) {
            let returned = case.as_ref().map_or("returns".into(), |case| case.result.0.clone());
            (verdict, finding) =
                (Verdict::Failed, Finding::differs("the result".into(), returned, format!("throws {}", error.0)));
        }
        let ending = match verdict {
            Verdict::Passed => "matched",
            Verdict::Failed => "mismatched",
            _ if !answer.missing.is_empty() => "gone",
            _ if doubt.must_pass && (doubt.differs || case.is_some()) => "inconclusive",
            _ => "alone",
        };
        self.count(&doubt.function, doubt.site, ending, 1);
        if matches!(ending, "mismatched" | "inconclusive") {
            let found = Found { verdict, tape, site: doubt.site, steps: doubt.steps, finding, case };
            self.calls.entry(doubt.function).or_default().findings.push(found);
        }
    }

    fn is_edited(&self, id: &str) -> bool {
        self.candidate.index(id).is_some_and(|index| self.candidate.is_edited(index))
    }

    /// For each function with a mismatch, the root causes that its smallest one entered. An edited one is its own cause.
    fn causes(&self) -> FxHashMap<String, Vec<String>> {
        let smallest = self.calls.iter().filter_map(|(id, calls)| {
            calls.findings.first().filter(|found| found.verdict == Verdict::Failed).map(|found| (id, found))
        });
        let mut smallest: Vec<_> = smallest.collect();
        smallest.sort_by_key(|(id, found)| (!self.is_edited(id), found.steps, *id));
        let (mut causes, mut roots) = (FxHashMap::default(), FxHashSet::default());
        for (id, found) in smallest {
            let reached = found.case.iter().flat_map(|case| &case.reaches).filter(|_| !self.is_edited(id));
            let below: Vec<String> = reached.filter(|other| roots.contains(other)).cloned().collect();
            roots.extend(below.is_empty().then_some(id));
            causes.insert(id.clone(), below);
        }
        causes
    }

    fn finish(mut self, mut sources: Sources<'a>) -> (Report, Vec<(usize, CarvedCase)>) {
        for calls in self.calls.values_mut() {
            calls.findings.sort_by_key(|found| (found.verdict != Verdict::Failed, found.steps, found.tape));
            // A state repeats the steps of those before it, so one call is often on several tapes.
            let mut seen = FxHashSet::default();
            let call = |found: &Found| found.case.as_ref().map(|case| case.call.0.clone());
            calls
                .findings
                .retain(|found| seen.len() < EXAMPLES && seen.insert((call(found), found.finding.message.clone())));
        }
        let (mut causes, mut sites, mut cases) = (self.causes(), CallSites::new(self.fresh), Vec::new());
        for function in self.fresh.functions() {
            let Some(calls) = self.calls.remove(&function.id) else { continue };
            let mut counts = Counts::default();
            calls.sites.values().for_each(|each| counts += *each);
            self.report.counts += counts;
            let example = |found: &Found| Example {
                verdict: found.verdict,
                load: self.tapes[found.tape].tape.name.clone(),
                site: sites.describe(found.site).site,
                call: found.case.as_ref().map(|case| case.call.0.clone()),
                finding: found.finding.clone(),
            };
            let examples = calls.findings.iter().map(example).collect();
            let caused_by = causes.remove(&function.id).unwrap_or_default();
            let kept =
                calls.findings.into_iter().filter(|found| found.verdict == Verdict::Failed && caused_by.is_empty());
            cases.extend(kept.filter_map(|found| Some((found.tape, found.case?))));
            let today = self.candidate.index(&function.id).and_then(|index| self.candidate.today(index));
            self.report.functions.push(Function {
                id: function.id.clone(),
                location: today.map(|today| sources.location(&self.candidate.program, today)),
                edited: self.is_edited(&function.id),
                counts,
                caused_by,
                sites: calls
                    .sites
                    .into_iter()
                    .map(|(site, counts)| CallSite { counts, ..sites.describe(site) })
                    .collect(),
                examples,
                cost: calls.cost,
            });
        }
        let functions = &mut self.report.functions;
        functions
            .sort_by_key(|f| (f.counts.mismatched == 0, !f.caused_by.is_empty(), f.examples.is_empty(), !f.edited));
        // The callers of a slow function are slow by a smaller factor.
        let mut slow: Vec<_> = functions.iter().filter_map(|f| Some((f.cost.slowdown()?, f.id.clone()))).collect();
        slow.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.report.slow = slow.into_iter().map(|(_, id)| id).collect();
        (self.report, cases)
    }
}

/// How many calls the recorder counted.
fn calls_in_browser(lines: &str) -> u64 {
    #[derive(Deserialize)]
    struct Line {
        counts: FxHashMap<u32, u64>,
    }
    let lines = lines.lines().filter(|line| line.starts_with(r#"{"type":"counts""#));
    lines.filter_map(|line| serde_json::from_str::<Line>(line).ok()).flat_map(|line| line.counts.into_values()).sum()
}

/// Spells out the numbers by which the workers know call sites.
struct CallSites<'a> {
    fresh: &'a Fresh,
    lines: FxHashMap<usize, Lines>,
}

impl<'a> CallSites<'a> {
    fn new(fresh: &'a Fresh) -> Self {
        Self { fresh, lines: FxHashMap::default() }
    }

    fn describe(&mut self, site: u64) -> CallSite {
        let (program, counts) = (&self.fresh.program, Counts::default());
        let Some(site) = site.checked_sub(1) else { return CallSite { site: None, caller: None, counts } };
        let (offset, index) = ((site / program.files.len() as u64) as u32, site as usize % program.files.len());
        let file = &program.files[index];
        let at = self.lines.entry(index).or_insert_with(|| Lines::new(&file.source)).position(offset);
        let around = file.tables.functions.iter().enumerate().filter(|(_, f)| (f.0..f.1).contains(&offset));
        let caller = around.max_by_key(|(_, function)| function.0).map(|(number, _)| number);
        let caller = caller.map(|number| program.catalog.functions[file.first_function as usize + number].id.clone());
        CallSite { site: Some(format!("{}:{}:{}", file.name, at.line, at.column + 1)), caller, counts }
    }
}

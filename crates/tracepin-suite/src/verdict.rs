//! A verification as the terminal shows it: the verdict, the changes by the function that made them, and then the tests.

use console::style;
use tracepin_format::report::{Difference, Report};
use tracepin_format::text::{count, escape, list};
use tracepin_format::verification::{
    Behavior, Change, Explored, KindCount, Page, THE_PAGE, TellingVariation, Unexplained, Untested, Verification,
};

use crate::behavior;
use crate::drift::{advice, error, findings};

pub fn verification(found: &Verification) -> String {
    let Verification { verdict, page, kinds, report, doubts, .. } = found;
    let (word, meaning) = match verdict {
        Behavior::Same => (style(verdict).green(), "today's code behaves as recorded"),
        Behavior::Changed => (style(verdict).red(), "today's code does not behave as recorded"),
        Behavior::Unknown => (style(verdict).yellow(), "the pins cannot tell whether today's code behaves as recorded"),
    };
    let mut text = format!("{}: {meaning}.\n\n", word.for_stderr().bold());
    text.extend(by_function(found).iter().map(|changes| changes_of_one(changes)));
    text += &tests(found);
    text.extend(doubts.iter().map(|doubt| error(doubt)));
    text += &new_forms(found);
    text += &untested(&found.untested);
    text += &unpinned(found);
    text.extend(found.explored.as_ref().map(explored));
    text += match page {
        Some(Page::Same) => "The scenes are the same.\n",
        Some(Page::Differs) => "The scenes differ.\n",
        None => "",
    };
    let ran: Vec<_> = kinds.iter().map(|KindCount { kind, tests }| format!("{kind} ({tests})")).collect();
    text += &format!("Ran {}: {}.\n", ran.join(", "), report.counts());
    if *verdict == Behavior::Same && report.reshaped > 0 {
        text += "Next: `tracepin pin` renews the reshaped tests, and needs no reason.\n";
    }
    text
}

pub fn unexplained(commits: &[Unexplained]) -> String {
    let explain = |Unexplained { commit, subject, files, no_renewal }: &Unexplained| {
        let files = list(files.iter());
        let line = behavior::line("<why>");
        let note = match no_renewal {
            Some(why) => format!("it is no renewal: {why}"),
            None => "a renewal by `pin` needs no such line under `tracepin verify --base`".into(),
        };
        error(&format!(
            "commit {commit:.10} ({subject}) changes expectations in {files}\nnote: {note}\nhelp: add `{line}` to its message"
        ))
    };
    commits.iter().map(explain).collect()
}

fn by_function(found: &Verification) -> Vec<Vec<&Change>> {
    let mut groups: Vec<Vec<&Change>> = Vec::new();
    for change in found.changes() {
        match groups.iter_mut().find(|group| group[0].function == change.function) {
            Some(group) => group.push(change),
            None => groups.push(vec![change]),
        }
    }
    // What the page shows comes first, as in the JSON. Later ones are often echoes.
    let is_hidden = |group: &[&Change]| !found.differences.contains(group[0]);
    let first_step = |group: &[&Change]| group.iter().filter(|it| !it.circumstantial).map(|it| it.step).min();
    groups.sort_by_key(|group| (first_step(group).is_none(), is_hidden(group), first_step(group)));
    groups
}

/// All of them are shown, since accepting the function takes them all.
fn changes_of_one(changes: &[&Change]) -> String {
    let Change { function, location, .. } = changes[0];
    let location = location.as_ref().map(|location| format!(" ({location})")).unwrap_or_default();
    let title = escape(&format!("{}{location}", function.as_deref().unwrap_or(THE_PAGE)));
    let mut text = format!("{} {title}\n", style("CHANGE").for_stderr().red().bold());
    let mut moment = None;
    for Change { state, also_in, step, action, difference, .. } in changes {
        let mut lines = Vec::new();
        if moment.replace((state, step)) != Some((state, step)) {
            let others = if also_in.is_empty() { String::new() } else { format!(" and {} more", also_in.len()) };
            lines.push(format!("in state {state}{others}, at step {step}: {action}"));
        }
        let Difference { r#where, recorded, replayed } = difference;
        lines.extend([format!("  {where}"), format!("    recorded  {recorded}"), format!("    replayed  {replayed}")]);
        text.extend(lines.iter().map(|line| format!("  {}\n", escape(line))));
    }
    text + &advice(&changes[0].advice) + "\n"
}

/// Beside a change, the tests that may only be reshaped would bury it.
fn tests(Verification { verdict, report, .. }: &Verification) -> String {
    let unsettled = report.failures.iter().filter(|failure| failure.unsettled).count();
    if *verdict != Behavior::Changed || unsettled == 0 {
        return findings(report);
    }
    let failures: Vec<_> = report.failures.iter().filter(|failure| !failure.unsettled).cloned().collect();
    let standing = Report { failures, ..report.clone() };
    let folded = count(unsettled, "more case");
    findings(&standing) + &format!("{folded} may only be reshaped, which shows once the changes are settled.\n")
}

fn explored(explored: &Explored) -> String {
    let Explored { seed, actions, added_states, edited, unreached, variations, telling_variations } = explored;
    let mut text = format!("Explored {} with --seed={seed}", count(*actions as usize, "action"));
    text += &format!(", and ran {} of {}.\n", edited - unreached.len(), count(*edited, "edited function"));
    if !unreached.is_empty() {
        text += &format!("  never ran: {}\n", escape(&list(unreached.iter().map(|named| &named.function))));
    }
    if !added_states.is_empty() {
        text += &format!(
            "  added where the search ran, with what the original shows: {}\n",
            escape(&list(added_states.iter()))
        );
    }
    if *variations > 0 {
        text += &format!("Ran {} of their cases, old against new.\n", count(*variations as usize, "variation"));
    }
    for TellingVariation { call, replaced, message, .. } in telling_variations {
        text += &format!("  differs, if the app can make this call: {}\n", escape(call));
        text += &format!("    with {}\n    {}\n", escape(replaced), escape(message));
    }
    text
}

fn untested(edits: &[Untested]) -> String {
    const LISTED: usize = 20;
    if edits.is_empty() {
        return String::new();
    }
    let mut text = format!("No case and no state ran {}:\n", count(edits.len(), "edit"));
    text.extend(edits.iter().take(LISTED).map(|edit| format!("  {}\n", escape(&edit.to_string()))));
    if edits.len() > LISTED {
        text += &format!("  and {} more, which --json lists\n", edits.len() - LISTED);
    }
    text
}

fn unpinned(Verification { unpinned_states, .. }: &Verification) -> String {
    if unpinned_states.is_empty() {
        return String::new();
    }
    let states = escape(&list(unpinned_states.iter()));
    format!(
        "Not checked, since they were not pinned with today's steps: {states}. Run `tracepin pin` on code that you trust.\n"
    )
}

fn new_forms(Verification { moves, vouched_by_page, .. }: &Verification) -> String {
    let mut text = String::new();
    if !moves.is_empty() {
        let moves: Vec<_> = moves.iter().map(|found| format!("{} → {}", found.recorded, found.today)).collect();
        text += &format!("Found renamed or moved: {}.\n", escape(&list(moves.iter())));
    }
    if !vouched_by_page.is_empty() {
        let functions = list(vouched_by_page.iter().map(|named| &named.function));
        text += &format!("Only the page vouches for {}.\n", escape(&functions));
    }
    text
}

//! Workflow commands, which GitHub Actions shows on the lines of a pull request.

use tracepin_format::layout::Workspace;
use tracepin_format::report::Verdict;
use tracepin_format::text::escape;

use super::{EDITED_PAGE, label};
use crate::Overview;

/// After the verdict, differences and root causes come first, since GitHub shows only the first few annotations of each level.
pub fn render(overview: &Overview, lenient: bool) -> String {
    let (report, folder) = (&overview.report, folder_in_repository(overview.workspace));
    let mut out = String::new();
    let mut annotate = |level: &str, place: Option<(&str, String)>, title: &str, lines: &[String]| {
        let place = place
            .map(|(file, line)| format!("file={},line={},", property(&format!("{folder}{file}")), property(&line)));
        out +=
            &format!("::{level} {}title={}::{}\n", place.unwrap_or_default(), property(title), data(&lines.join("\n")));
    };
    annotate("notice", None, &format!("tracepin: {}", overview.verification.verdict), &[overview.headline()]);
    if let Some(cause) = &report.load_error {
        annotate("error", None, "The code does not load", &cause.lines().map(escape).collect::<Vec<_>>());
        return out;
    }
    for group in overview.findings() {
        let failure = group[0];
        let level = if lenient && failure.verdict != Verdict::Failed { "warning" } else { "error" };
        let place = failure.location.as_ref().and_then(|place| place.rsplit_once(':'));
        let title = format!("{}: {}", label(failure), failure.function);
        annotate(level, place.map(|(file, line)| (file, line.into())), &title, &overview.explain(&group));
    }
    for (title, lines) in overview.assumptions() {
        annotate("notice", None, title, &lines);
    }
    for page in &report.edited_pages {
        annotate("warning", Some((page, "1".into())), "Not checked", &[format!("The markup {EDITED_PAGE}.")]);
    }
    for mutant in overview.missed_mutants() {
        let (level, title) =
            if mutant.regressed { ("error", "A mutant is no longer caught") } else { ("warning", "Missed mutant") };
        let lines: Vec<_> = mutant.diff.lines().map(|line| escape(&line.replace('\t', "  "))).collect();
        annotate(level, Some((&mutant.file, mutant.loc.start.line.to_string())), title, &lines);
    }
    out
}

/// GitHub wants paths from the root of the repository. This is empty, or ends in a slash.
fn folder_in_repository(workspace: &Workspace) -> String {
    let root = workspace.root();
    let repository = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    root.strip_prefix(repository).into_iter().flatten().map(|part| format!("{part}/")).collect()
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&escape(text)).replace(':', "%3A").replace(',', "%2C")
}

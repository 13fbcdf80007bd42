//! What the summary and `--min-coverage` make of the kernels' coverage.

use cllint_analyzer::coverage::{KernelCoverage, Status};

use crate::args::CheckArgs;
use crate::output::PathStyle;
use crate::terminal::{count, note};

/// Past this many lines the summary would bury the findings.
const MOST_LINES: usize = 100;
const MOST_NAMES: usize = 100;

/// Counts the kernels, and names those that were not checked in full.
pub fn summarize(kernels: &[KernelCoverage], args: &CheckArgs, paths: &PathStyle) {
    let unchecked = Vec::from_iter(kernels.iter().filter(|it| it.status() != Status::Checked));
    let verb = |number| if number == 1 { "was" } else { "were" };
    let all = count(kernels.len(), "kernel");
    if unchecked.is_empty() {
        if !kernels.is_empty() {
            note(format_args!("{all} {} checked in full.", verb(kernels.len())));
        }
        return;
    }
    let line =
        format!("{} of {all} {} not checked in full", unchecked.len(), verb(unchecked.len()));
    if args.coverage {
        return note(line + ".");
    }
    note(line + ":");
    let files = unchecked.chunk_by(|a, b| a.location.file.path() == b.location.file.path());
    let lines = Vec::from_iter(files.flat_map(|kernels| lines_of_file(kernels, paths)));
    lines.iter().take(MOST_LINES).for_each(note);
    if lines.len() > MOST_LINES {
        note("  and more, which `--coverage` lists");
    }
}

/// A line for each first reason, with the kernels that share it.
fn lines_of_file(kernels: &[&KernelCoverage], paths: &PathStyle) -> Vec<String> {
    let file = paths.show(kernels[0].location.file.path());
    let name = |kernel: &KernelCoverage| match &kernel.name {
        Some(name) => format!("`{name}`"),
        None => format!("from line {}", kernel.location.start().line),
    };
    let reasons = Vec::from_iter(kernels.iter().map(|it| (it.gaps[0].to_string(), name(it))));
    let line = |group: &[(String, String)]| {
        let (shown, rest) = group.split_at(group.len().min(MOST_NAMES));
        let names = Vec::from_iter(shown.iter().map(|(_, name)| &**name)).join(", ");
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        format!("  {file}: {names}{more}: {}", group[0].0)
    };
    reasons.chunk_by(|a, b| a.0 == b.0).map(line).collect()
}

/// Why the run does not reach `--min-coverage`.
pub fn shortfall(kernels: &[KernelCoverage], args: &CheckArgs) -> Option<String> {
    let least = args.min_coverage.filter(|&least| least > 0.0)?;
    if kernels.is_empty() {
        // A hook is also run for changes that touch no kernel.
        return (!args.force_exclude)
            .then(|| format!("No kernel was found, so the coverage is below {least}%."));
    }
    let checked = kernels.iter().filter(|kernel| kernel.status() == Status::Checked).count();
    let percent = 100.0 * checked as f64 / kernels.len() as f64;
    // Rounding up could show the very number that was missed.
    let shown = (percent * 10.0).floor() / 10.0;
    (percent < least).then(|| format!("The coverage is {shown}%, which is below {least}%."))
}

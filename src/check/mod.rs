//! `cllint check`: finds the files, checks them, fixes them, and reports.

mod baseline;
mod batch;
mod file;
mod inputs;
mod overlay;
mod summary;

use std::path::Path;

use anyhow::Result;
use cllint_analyzer::project::Project;
use cllint_analyzer::{Finding, Severity};

pub use batch::Batch;
pub use file::Outcome;
pub use inputs::{Origin, Stdin};
pub use overlay::Overlay;

use crate::args::CheckArgs;
use crate::output::{self, PathStyle};
use crate::{Status, driver, fix, terminal};
use baseline::Baseline;
use summary::Summary;

pub fn run(args: &CheckArgs) -> Result<Status> {
    let project = Project::new(args.overrides());
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let (inputs, mut failures) = inputs::collect(args, &project);
    let stdin = inputs::read_stdin(&inputs)?;
    let mut overlay = Overlay::default();
    if let Some(stdin) = &stdin {
        overlay.replace(&stdin.path, stdin.text());
    }
    let builder = args.driver.builder().unwrap_or_else(|error| {
        failures.push(error.to_string());
        None
    });
    let batch = Batch { args, project: &project, inputs: &inputs, builder: builder.as_ref() };
    let paths = PathStyle::for_arguments(&args.paths);

    let (fixed, outcomes) = if args.fix || args.diff {
        fix::run(&batch, &mut overlay, stdin.as_ref(), &paths)?
    } else {
        (0, batch.check_all(&overlay))
    };
    let mut summary = Summary::default();
    summary.fixed = fixed;
    let (mut findings, mut builds) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        outcome.remarks.iter().for_each(terminal::note);
        summary.files += usize::from(outcome.is_checked);
        failures.extend(outcome.failure);
        findings.extend(outcome.findings);
        builds.extend(outcome.builds);
    }

    let mut findings = output::arrange(findings, &paths);
    summary.in_baseline = match (&args.write_baseline, baseline) {
        // A baseline that lacks a file's findings would fail a later run for no reason.
        (Some(path), _) if failures.is_empty() => {
            Baseline::of(&findings, &project).write(path)?;
            std::mem::take(&mut findings).len()
        }
        (_, baseline) => baseline.map_or(0, |it| it.hide(&mut findings, &project)),
    };
    summary.count(&findings);
    let status = status(args, &findings, &failures);
    let is_stdout_taken = args.diff || args.fix && stdin.is_some();
    if !is_stdout_taken {
        output::print(args, findings, &paths)?;
    }
    failures.sort();
    failures.dedup();
    failures.iter().for_each(terminal::failure);
    if let Some(builder) = &builder {
        driver::build::summarize(builder, &builds);
    }
    summary.print(args, status);
    Ok(status)
}

/// The errors that `cllint FOLDER` would report.
pub fn errors_in(folder: &Path) -> Vec<Finding> {
    let (args, project) = (&CheckArgs::for_folder(folder), &Project::default());
    let (inputs, _) = inputs::collect(args, project);
    let batch = Batch { args, project, inputs: &inputs, builder: None };
    let findings = batch.check_all(&Overlay::default()).into_iter().flat_map(|it| it.findings);
    let errors = findings.filter(|finding| finding.severity == Severity::Error);
    output::arrange(errors.collect(), &PathStyle::for_arguments(&args.paths))
}

fn status(args: &CheckArgs, findings: &[Finding], failures: &[String]) -> Status {
    if !failures.is_empty() {
        Status::Failure
    } else if findings.iter().any(|finding| finding.severity >= Severity::from(args.fail_on)) {
        Status::Findings
    } else {
        Status::Clean
    }
}

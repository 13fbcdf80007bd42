//! `cllint check`: finds the files, checks them, fixes them, and reports.

mod baseline;
mod batch;
mod coverage;
mod file;
mod inputs;
mod overlay;
mod summary;
mod verbose;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cllint_analyzer::coverage::{KernelCoverage, merge};
use cllint_analyzer::project::Project;
use cllint_analyzer::{Finding, Severity};
use cllint_device::Builder;

pub use batch::Batch;
pub use file::Outcome;
pub use inputs::{Origin, Stdin};
pub use overlay::Overlay;

use crate::args::CheckArgs;
use crate::output::{self, Execution, Failure, Format, PathStyle};
use crate::{Status, driver, fix, record, terminal};
use baseline::Baseline;
use inputs::Input;
use summary::Summary;

pub fn run(args: &CheckArgs) -> Result<Status> {
    ensure!(
        !args.coverage || matches!(args.format, Format::Human | Format::Short | Format::Json),
        "`--coverage` prints a table or, with `--format json`, an array"
    );
    if args.stdin_filename.is_some() && !args.paths.iter().any(|path| inputs::means_stdin(path)) {
        terminal::note("`--stdin-filename` has no effect, as `-` is not among the paths.");
    }
    let paths = PathStyle::for_arguments(&args.paths);
    let mut run =
        Run::check(args, &paths).inspect_err(|error| report_early_end(args, error, &paths))?;

    let shortfall = coverage::shortfall(&run.kernels, args);
    let fails = |finding: &Finding| finding.severity >= Severity::from(args.fail_on);
    let status = if !run.failures.is_empty() {
        Status::Failure
    } else if shortfall.is_some() || run.findings.iter().any(fails) {
        Status::Findings
    } else {
        Status::Clean
    };
    run.summary.count(&run.findings);
    if !run.is_stdout_taken {
        let has_begun = run.summary.files > 0;
        let execution = Execution { has_begun, failures: &run.failures, kernels: &run.kernels };
        output::print(args, run.findings, &execution, &paths)?;
    }
    run.failures.iter().for_each(|failure| terminal::failure(&failure.message));
    if let Some((builder, builds)) = &run.builds {
        driver::build::summarize(builder, builds);
    }
    run.summary.print_findings(args, status, !run.kernels.is_empty());
    coverage::summarize(&run.kernels, args, &paths);
    run.remarks.iter().chain(&shortfall).for_each(terminal::note);
    run.summary.print_fixes(args);
    Ok(status)
}

/// A CI service would take a missing report, or the one of an earlier run, for this run's.
fn report_early_end(args: &CheckArgs, error: &anyhow::Error, paths: &PathStyle) {
    let is_for_ci = !matches!(args.format, Format::Human | Format::Short | Format::Json);
    if is_for_ci && !args.diff && !args.fix {
        let failures = &[Failure { message: format!("{error:#}"), file: None }];
        // The error itself is about to be printed, which matters more than one in printing this.
        _ = output::print(args, Vec::new(), &Execution { failures, ..Execution::default() }, paths);
    }
}

/// All that a run has to report.
struct Run {
    /// Arranged, without those in the baseline.
    findings: Vec<Finding>,
    kernels: Vec<KernelCoverage>,
    failures: Vec<Failure>,
    /// About the record.
    remarks: Vec<String>,
    builds: Option<(Builder, Vec<Option<bool>>)>,
    summary: Summary,
    /// By a patch, or by the fixed text of standard input.
    is_stdout_taken: bool,
}

impl Run {
    fn check(args: &CheckArgs, paths: &PathStyle) -> Result<Self> {
        let project = Project::new(args.overrides())
            .with_advice(args.advice)
            .with_record(args.record.choice());
        if let Some(path) = &args.record.record {
            project.recording(path)?;
        }
        let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
        let (inputs, mut failures) = inputs::collect(args, &project);
        let stdin = inputs::read_stdin(&inputs)?;
        let mut overlay = Overlay::default();
        if let Some(stdin) = &stdin {
            overlay.replace(&stdin.path, stdin.text());
        }
        let builder = args.driver.builder().unwrap_or_else(|error| {
            failures.push(Failure { message: error.to_string(), file: None });
            None
        });
        let batch = Batch {
            args,
            project: &project,
            inputs: &inputs,
            builder: builder.as_ref(),
            is_for_errors: false,
        };

        let (fixed, outcomes) = if args.fix || args.diff {
            fix::run(&batch, &mut overlay, stdin.as_ref(), paths)?
        } else {
            (0, batch.check_all(&overlay))
        };
        let mut summary = Summary::default();
        summary.fixed = fixed;
        let (mut findings, mut kernels, mut builds) = (Vec::new(), Vec::new(), Vec::new());
        let mut outdated = BTreeSet::new();
        for (index, outcome) in outcomes.into_iter().enumerate() {
            outcome.remarks.iter().for_each(terminal::note);
            outdated.extend(outcome.outdated);
            summary.files += usize::from(outcome.is_checked);
            let file = || inputs.get(index).map(|input| input.path.clone());
            failures.extend(outcome.failure.map(|message| Failure { message, file: file() }));
            kernels.extend(outcome.kernels);
            findings.extend(outcome.findings);
            builds.extend(outcome.builds);
        }
        // A hook is also run for changes that touch no kernel.
        let has_work = !builds.is_empty() || !args.force_exclude;
        if builder.is_some()
            && has_work
            && failures.is_empty()
            && builds.iter().all(Option::is_none)
        {
            let message = "`--build` had no program that it could give to the driver".to_owned();
            failures.push(Failure { message, file: None });
        }
        failures.sort();
        failures.dedup_by(|a, b| a.message == b.message);

        let mut findings = output::arrange(findings, paths);
        summary.in_baseline = match (&args.write_baseline, baseline) {
            // A baseline that lacks a file's findings would fail a later run for no reason.
            (Some(path), _) if failures.is_empty() => {
                Baseline::of(&findings, &project).write(path)?;
                std::mem::take(&mut findings).len()
            }
            (_, baseline) => baseline.map_or(0, |it| it.hide(&mut findings, &project)),
        };
        let mut remarks = Vec::from_iter(outdated.iter().map(|it| format!("note: {it}")));
        remarks.extend(record::stored::advice(&findings, &project, paths));
        Ok(Self {
            remarks,
            findings,
            kernels: merge(kernels),
            failures,
            builds: builder.map(|builder| (builder, builds)),
            summary,
            is_stdout_taken: args.diff || args.fix && stdin.is_some(),
        })
    }
}

/// The findings that a check of these files would report.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only `record` asks"))]
pub fn findings_in(files: Vec<PathBuf>, project: &Project) -> Vec<Finding> {
    let args = &CheckArgs::for_folder(Path::new("."));
    let inputs =
        Vec::from_iter(files.into_iter().map(|path| Input { path, origin: Origin::Named }));
    let batch = Batch { args, project, inputs: &inputs, builder: None, is_for_errors: false };
    let findings = batch.check_all(&Overlay::default()).into_iter().flat_map(|it| it.findings);
    output::arrange(findings.collect(), &PathStyle::for_arguments(&args.paths))
}

/// The errors that `cllint FOLDER` would report.
pub fn errors_in(folder: &Path) -> (Vec<Finding>, Vec<KernelCoverage>) {
    let (args, project) = (&CheckArgs::for_folder(folder), &Project::default());
    let (inputs, _) = inputs::collect(args, project);
    let batch = Batch { args, project, inputs: &inputs, builder: None, is_for_errors: true };
    let outcomes = batch.check_all(&Overlay::default());
    let kernels = merge(outcomes.iter().flat_map(|it| it.kernels.iter().cloned()));
    let findings = outcomes.into_iter().flat_map(|it| it.findings);
    let errors = findings.filter(|finding| finding.severity == Severity::Error);
    (output::arrange(errors.collect(), &PathStyle::for_arguments(&args.paths)), kernels)
}

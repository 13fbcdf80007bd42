//! Checks one file.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use cllint_analyzer::coverage::KernelCoverage;
use cllint_analyzer::project::{Checked, ProjectError, identity, is_lisp, normalize};
use cllint_analyzer::{Finding, Location, Program, Severity, SourceFile};
use cllint_hosts::{CheckedHost, Host, unread_kernels};

use super::batch::Batch;
use super::inputs::{Input, Origin};
use super::overlay::Overlay;
use crate::driver;
use crate::workers::Sessions;

#[derive(Clone, Default)]
pub struct Outcome {
    pub is_checked: bool,
    pub findings: Vec<Finding>,
    /// Each kernel of each build.
    pub kernels: Vec<KernelCoverage>,
    /// Lines for standard error.
    pub remarks: Vec<String>,
    /// What cllint could not do.
    pub failure: Option<String>,
    /// Under `--build`: for each program, whether the driver built it, if it was asked.
    pub builds: Vec<Option<bool>>,
    /// When fixing: the files that were read.
    pub files: Vec<PathBuf>,
    /// When fixing: every error and warning of every build, even if it is hidden.
    pub faults: Vec<Finding>,
}

pub fn check(
    batch: &Batch<'_>,
    input: &Input,
    overlay: &Overlay,
    sessions: &mut Sessions,
) -> Result<Outcome> {
    let Batch { args, project, .. } = batch;
    if input.origin == Origin::ExcludedStdin {
        return Ok(Outcome::skipped(input, batch, "it is excluded"));
    }
    let file = match overlay.load_once(&input.path) {
        Ok(file) => file,
        Err(error) if input.origin == Origin::Searched => {
            let reason = format!("it cannot be read: {error}");
            let mut outcome = Outcome::skipped(input, batch, &reason);
            let file = Arc::new(SourceFile::new(&input.path, ""));
            outcome.kernels.push(KernelCoverage::skipped(Location { file, range: 0..0 }, reason));
            return Ok(outcome);
        }
        Err(error) => return Err(ProjectError::unreadable(&input.path, &error).into()),
    };
    let mut check = |program: &Program| {
        if !args.fix && !args.diff {
            return sessions.check(program, overlay);
        }
        // A fix must add no error, not even of a rule that the user has turned off.
        let mut program = program.clone();
        program.rules_off.retain(|rule| rule.is_off_by_default());
        sessions.check(&program, overlay)
    };
    let mut outcome = Outcome::default();
    if let Some(host) = Host::read_under(&file, &*project.settings(file.path())?) {
        outcome.is_checked = input.origin != Origin::Searched && host.skipped.is_empty();
        outcome.add_host(host.check(project, &mut check)?, batch, overlay);
    } else if matches!(input.origin, Origin::Found | Origin::Includer) && is_lisp(file.text()) {
        outcome = Outcome::skipped(input, batch, "it is Common Lisp");
    } else if args.host_only {
        // Another run reads the OpenCL C.
    } else if input.origin == Origin::Searched {
        outcome.kernels = unread_kernels(&file);
    } else {
        let mut checked = project.check(&file, overlay, &mut check)?;
        if input.origin != Origin::Includer || may_read_any(&checked, &args.paths) {
            outcome.build(&mut checked, batch, overlay);
            outcome.kernels.extend(checked.kernels().cloned());
            outcome.add(&checked, batch);
        }
    }
    Ok(outcome)
}

/// Includers are found by a file's name alone, which a host's header may share with a kernel's.
fn may_read_any(checked: &Checked, paths: &[PathBuf]) -> bool {
    let reports = || checked.builds.iter().map(|build| &build.report);
    let is_read = |path: &PathBuf| {
        let read = reports().flat_map(|report| &report.files).map(|file| file.path());
        let mut namesakes = read.filter(|other| other.file_name() == path.file_name());
        namesakes.any(|other| identity(other) == identity(path))
    };
    reports().any(|report| !report.missing_includes.is_empty()) || paths.iter().any(is_read)
}

impl Outcome {
    pub fn failed(error: &anyhow::Error) -> Self {
        Self { failure: Some(format!("{error:#}")), ..Self::default() }
    }

    fn skipped(input: &Input, batch: &Batch<'_>, reason: impl Display) -> Self {
        let remark = format!("{}: skipped, as {reason}", normalize(&input.path).display());
        Self { remarks: Vec::from_iter(batch.args.verbose.then_some(remark)), ..Self::default() }
    }

    fn add_host(&mut self, mut host: CheckedHost, batch: &Batch<'_>, overlay: &Overlay) {
        for kernel in &mut host.kernels {
            self.build(&mut kernel.checked, batch, overlay);
        }
        if batch.args.verbose {
            let path = normalize(host.file.path());
            let at = |location: &Location| format!("{}:{}", path.display(), location.start().line);
            let checked = host.kernels.iter().map(|it| at(&it.kernel.location()));
            self.remarks.extend(checked.map(|at| format!("{at}: kernel string checked")));
            self.remarks.extend(host.skipped.iter().map(|skipped| {
                format!("{}: kernel string skipped, as {}", at(&skipped.location), skipped.reason)
            }));
        }
        self.kernels = host.coverage();
        if !host.kernels.is_empty() {
            self.add(&host.combined(), batch);
        }
    }

    fn build(&mut self, checked: &mut Checked, batch: &Batch<'_>, overlay: &Overlay) {
        if let Some(builder) = batch.builder {
            driver::build::run(builder, checked, overlay, self);
        }
    }

    fn add(&mut self, checked: &Checked, batch: &Batch<'_>) {
        self.is_checked = true;
        if batch.args.verbose {
            self.remarks.extend(describe(checked));
        }
        if batch.args.fix || batch.args.diff {
            self.files.push(checked.file.path().to_owned());
            for report in checked.builds.iter().map(|build| &build.report) {
                self.files.extend(report.files.iter().map(|file| file.path().to_owned()));
                let faults = report.findings.iter().filter(|it| it.severity > Severity::Info);
                self.faults.extend(faults.cloned());
            }
        }
        self.findings.extend(checked.findings());
    }
}

/// What `-v` says of a file.
fn describe(checked: &Checked) -> Vec<String> {
    let settings = match &checked.settings.file {
        Some(file) => format!("settings from {}", file.display()),
        None => "no settings file".to_owned(),
    };
    let mut lines = vec![format!("{}: {settings}", normalize(checked.file.path()).display())];
    lines.extend(checked.context.iter().map(|it| format!("  as part of {}", it.path().display())));
    for program in checked.builds.iter().map(|build| &build.program) {
        let words = program.options.to_words();
        let quoted =
            |word: &String| if word.contains(' ') { format!("'{word}'") } else { word.clone() };
        let options = Vec::from_iter(words.iter().map(quoted)).join(" ");
        let options = if options.is_empty() { "none" } else { &options };
        lines.push(format!("  target {}, options: {options}", program.target.name));
        if !program.external.is_empty() {
            lines.push(format!("    external: {}", program.external.join(", ")));
        }
    }
    lines
}

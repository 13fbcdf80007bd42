//! Checks one file.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use cllint_analyzer::coverage::KernelCoverage;
use cllint_analyzer::project::{Checked, ProjectError, is_lisp, normalize};
use cllint_analyzer::{Finding, Location, Program, Severity, SourceFile};
use cllint_base::paths::is_same_file;
use cllint_hosts::{Language, Subject, is_host_path, unread_kernels};

use super::batch::Batch;
use super::inputs::{Input, Origin};
use super::overlay::Overlay;
use super::verbose;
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
    /// Each says what part of a record no longer holds.
    pub outdated: BTreeSet<String>,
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
    let stored = project.stored_file(&input.path)?.filter(|_| input.origin != Origin::Stdin);
    let file = match stored.map_or_else(|| overlay.load_once(&input.path), Ok) {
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
        if batch.is_for_errors && !program.options.warnings_as_errors {
            return sessions.check_for(file.path(), &program.for_errors(), overlay);
        }
        if !args.fix && !args.diff {
            return sessions.check_for(file.path(), program, overlay);
        }
        // A fix must add no error, not even of a rule that the user has turned off.
        let mut program = program.clone();
        program.rules_off.retain(|rule| rule.is_off_by_default());
        sessions.check_for(file.path(), &program, overlay)
    };
    let is_chanced_on = matches!(input.origin, Origin::Found | Origin::Includer);
    if is_chanced_on && !is_host_path(&input.path) && is_lisp(file.text()) {
        return Ok(Outcome::skipped(input, batch, "it is Common Lisp"));
    }
    let is_searched = input.origin == Origin::Searched;
    let language =
        if args.host_only || is_searched { Language::HostOnly } else { Language::Unknown };
    let mut subject = Subject::check(&file, language, project, overlay, &mut check)?;
    let mut outcome = Outcome::default();
    match &subject {
        // Under `--host-only`, another run reads the OpenCL C.
        Subject::Nothing if !args.host_only => outcome.kernels = unread_kernels(&file),
        Subject::Source(checked)
            if input.origin == Origin::Includer && !may_read_any(checked, &args.paths) => {}
        _ => {
            if let Some(builder) = batch.builder {
                for part in subject.parts_mut() {
                    driver::build::run(builder, part, overlay, &mut outcome);
                }
            }
            outcome.add(&subject, batch);
        }
    }
    if let Subject::Host(host, _) = &subject {
        outcome.is_checked |= !is_searched && host.skipped.is_empty();
    }
    Ok(outcome)
}

/// Includers are found by a file's name alone, which a host's header may share with a kernel's.
fn may_read_any(checked: &Checked, paths: &[PathBuf]) -> bool {
    let reports = || checked.builds.iter().map(|build| &build.report);
    let is_read = |path: &PathBuf| {
        let mut read = reports().flat_map(|report| &report.files).map(|file| file.path());
        read.any(|other| is_same_file(other, path))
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

    fn add(&mut self, subject: &Subject, batch: &Batch<'_>) {
        self.is_checked = !subject.is_empty();
        self.kernels = subject.coverage();
        self.findings = subject.findings();
        self.outdated = subject.outdated();
        if batch.args.verbose {
            self.remarks.extend(verbose::describe(subject));
        }
        if batch.args.fix || batch.args.diff {
            match subject {
                Subject::Source(checked) => self.prepare_fixes(checked),
                Subject::Host(host, _) if self.is_checked => self.prepare_fixes(&host.combined()),
                _ => {}
            }
        }
    }

    fn prepare_fixes(&mut self, checked: &Checked) {
        self.files.push(checked.file.path().to_owned());
        for report in checked.builds.iter().map(|build| &build.report) {
            self.files.extend(report.files.iter().map(|file| file.path().to_owned()));
            let faults = report.findings.iter().filter(|it| it.severity > Severity::Info);
            self.faults.extend(faults.cloned());
        }
    }
}

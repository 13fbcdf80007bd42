//! Checks one file.

use std::path::PathBuf;

use anyhow::Result;
use cllint_analyzer::project::{Checked, ProjectError, is_lisp, normalize};
use cllint_analyzer::{Finding, Severity};

use super::batch::Batch;
use super::inputs::{Input, Origin};
use super::overlay::Overlay;
use crate::driver;
use crate::workers::Sessions;

#[derive(Clone, Default)]
pub struct Outcome {
    pub is_checked: bool,
    pub findings: Vec<Finding>,
    /// Lines for standard error.
    pub remarks: Vec<String>,
    /// What cllint could not do.
    pub failure: Option<String>,
    /// Under `--build`: for each program, whether the driver built it.
    pub builds: Vec<bool>,
    /// When fixing: the files that were read.
    pub files: Vec<PathBuf>,
    /// When fixing: the message of every error of every build, even if it is hidden.
    pub errors: Vec<String>,
}

pub fn check(
    batch: &Batch<'_>,
    input: &Input,
    overlay: &Overlay,
    sessions: &mut Sessions,
) -> Result<Outcome> {
    let Batch { args, project, .. } = batch;
    let file = overlay.load_once(&input.path);
    let file = file.map_err(|error| ProjectError::unreadable(&input.path, &error))?;
    if input.origin == Origin::Found && is_lisp(file.text()) {
        let remark = format!("{}: skipped, as it is Common Lisp", normalize(&input.path).display());
        return Ok(Outcome {
            remarks: Vec::from_iter(args.verbose.then_some(remark)),
            ..Outcome::default()
        });
    }
    let checked = project.check(&file, overlay, &mut |program| sessions.check(program, overlay))?;
    let mut outcome = Outcome::default();
    outcome.add(checked, batch, overlay);
    Ok(outcome)
}

impl Outcome {
    fn add(&mut self, mut checked: Checked, batch: &Batch<'_>, overlay: &Overlay) {
        self.is_checked = true;
        if batch.args.verbose {
            self.remarks.extend(describe(&checked));
        }
        if batch.args.fix || batch.args.diff {
            self.files.push(checked.file.path().to_owned());
            for report in checked.builds.iter().map(|build| &build.report) {
                self.files.extend(report.files.iter().map(|file| file.path().to_owned()));
                let errors = report.findings.iter().filter(|it| it.severity == Severity::Error);
                self.errors.extend(errors.map(|error| error.message.clone()));
            }
        }
        if let Some(builder) = batch.builder {
            driver::build::run(builder, &mut checked, overlay, self);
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

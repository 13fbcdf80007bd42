//! Checks a program of whose options or text the host shows only a part.

use cllint_base::diagnostic::Severity;
use cllint_base::finding::{Finding, FindingKind};
use cllint_base::paths::is_same_file;
use cllint_base::program::Program;
use cllint_base::rules::SYNTAX;
use cllint_base::source::SourceFile;
use cllint_base::spelling::looks_like_macro;
use cllint_rules::session::Report;

use super::scan::{has_word, words_in};
use crate::Build;

/// Names that become `external` may lead conditionals into code with more of them.
const MOST_CHECKS: usize = 4;

/// What the host may add out of sight.
#[derive(Clone, Copy)]
pub(super) struct Unseen<'a> {
    pub options: bool,
    pub text: bool,
    pub host: Option<&'a SourceFile>,
}

/// Makes the undeclared names that the host may supply `external`.
pub(super) fn check(
    program: &mut Program,
    mut unseen: Unseen<'_>,
    check: &mut dyn FnMut(&Program) -> Report,
) -> Report {
    let mut report = check(program);
    // PyOpenCL adds the folder of its own headers.
    let headers = report.missing_includes.iter().filter(|it| it.starts_with("pyopencl-"));
    let headers = Vec::from_iter(headers.cloned());
    if !headers.is_empty() {
        program.external.extend(headers);
        unseen.text = true;
        report = check(program);
    }
    if !unseen.options && !unseen.text {
        return report;
    }
    for _ in 1..MOST_CHECKS {
        let names = report.undeclared.iter().filter(|name| is_supplied(name, &report, unseen));
        let names = Vec::from_iter(names.cloned());
        if names.is_empty() {
            break;
        }
        program.external.extend(names);
        report = check(program);
    }
    // Such as `#error "define PRECISION"`.
    report.findings.retain(|finding| finding.kind != FindingKind::ErrorDirective);
    report
}

fn is_supplied(name: &str, report: &Report, unseen: Unseen<'_>) -> bool {
    let uses = report.files.iter().flat_map(|file| words_in(file.text(), name)).take(2).count();
    let has_fix = report.findings.iter().any(|it| it.fix.is_some() && it.location.text() == name);
    if has_fix && (uses == 1 || !looks_like_macro(name) && !unseen.text) {
        return false;
    }
    // An unknown option may switch on the lines that declare it.
    let is_switched_off = || report.skipped.iter().any(|lines| has_word(lines.text(), name));
    let is_option = || unseen.host.is_some_and(|it| it.text().contains(&format!("-D{name}")));
    unseen.text || looks_like_macro(name) || is_switched_off() || is_option()
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

/// Makes an info of each error at a macro that has another definition under other options.
pub(super) fn doubt_conditional_macros(report: &mut Report) {
    let Report { findings, skipped, .. } = report;
    let is_defined_elsewhere = |name: &str| {
        let mut texts = skipped.iter().map(|it| it.text());
        texts.any(|text| words_in(text, name).any(|at| text[..at].trim_end().ends_with("define")))
    };
    for finding in findings.iter_mut().filter(|it| is_error(it)) {
        let (text, range) = (finding.location.file.text(), &finding.location.range);
        // An unexpected name may be reported at the token before it.
        let starts = [Some(range.start), Some(range.end).filter(|_| *finding.rule == SYNTAX)];
        let mut names = starts.into_iter().flatten().filter_map(|start| {
            text.get(start as usize..)?
                .trim_start()
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .next()
        });
        if names.any(is_defined_elsewhere) {
            doubt(finding, Severity::Info);
        }
    }
}

/// An error that only some variants have, and none whose options are all known, is a warning.
pub(super) fn doubt_variants(builds: &mut [Build], file: &SourceFile) {
    let is_clean = |Build { report, .. }: &Build| {
        !report.findings.iter().any(is_error)
            && report.files.iter().any(|read| is_same_file(read.path(), file.path()))
    };
    if builds.iter().any(is_clean) {
        let is_open = |it: &&mut Build| {
            !it.program.provenance.has_all_options || !it.program.external.is_empty()
        };
        let findings = builds.iter_mut().filter(is_open).flat_map(|it| &mut it.report.findings);
        findings.filter(|it| is_error(it)).for_each(|it| doubt(it, Severity::Warning));
    }
}

fn doubt(finding: &mut Finding, severity: Severity) {
    finding.severity = severity;
    finding
        .notes
        .push("this is an error, unless options that the host computes clear it".to_owned());
}

//! Checks a program of whose options or text the host shows only a part.

use cllint_base::finding::FindingKind;
use cllint_base::program::Program;
use cllint_base::source::SourceFile;
use cllint_base::spelling::looks_like_macro;
use cllint_rules::session::Report;

use super::scan::{has_word, words_in};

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
    unseen: Unseen<'_>,
    check: &mut dyn FnMut(&Program) -> Report,
) -> Report {
    let mut report = check(program);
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

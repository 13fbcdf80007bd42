//! Decides which of a driver's errors are the static check's findings in other words.

use std::ops::RangeInclusive;

use cllint_analyzer::{Finding, Location, Severity};
use cllint_base::rules::{self, RECURSION, RESERVED_NAME, Rule, SYNTAX};

use crate::placing::DriverError;
use crate::stage::is_in_name;

/// Rules whose warnings are about code that some drivers refuse.
const MAY_BE_REFUSED: &[&Rule] = &[
    &rules::ADDRESS_SPACE,
    &rules::BUILTIN_REDEFINITION,
    &rules::DEVICE_LIMIT,
    &rules::EXTENSION_GATED,
    &rules::FEATURE_GATED,
    &rules::INLINE_LINKAGE,
    &rules::KERNEL_SIGNATURE,
    &rules::RECURSION,
    &rules::UNSUPPORTED_C,
    &rules::VECTOR_SUBSCRIPT,
    &rules::VERSION_GATED,
];

/// Rules that report a name once, where a driver reports each use.
const ONCE_PER_NAME: &[&Rule] = &[
    &rules::UNDECLARED,
    &rules::MISSING_DEFINE,
    &rules::EXTENSION_GATED,
    &rules::FEATURE_GATED,
    &rules::VERSION_GATED,
];

pub(crate) struct Matches {
    /// For each finding, whether the driver reports it too.
    pub confirmed: Vec<bool>,
    /// For each error, whether it is a finding or follows from one.
    pub explained: Vec<bool>,
}

pub(crate) fn match_up(errors: &[DriverError], findings: &[Finding]) -> Matches {
    let mut confirmed = vec![false; findings.len()];
    let mut explained = vec![false; errors.len()];
    // The surest test goes first, and each later one only pairs what is left on both sides.
    for test in [points_into, shares_statement, shares_line, shares_name] {
        for (error, explained) in errors.iter().zip(&mut explained).filter(|(_, done)| !**done) {
            let mut open = findings.iter().zip(&mut confirmed).filter(|(_, done)| !**done);
            if let Some((_, confirmed)) = open.find(|(it, _)| can_fail(it) && test(error, it)) {
                (*confirmed, *explained) = (true, true);
            }
        }
    }
    for (error, explained) in errors.iter().zip(&mut explained) {
        let mut causes = findings.iter().zip(&confirmed).filter(|(_, confirmed)| **confirmed);
        *explained |= causes.any(|(finding, _)| follows_from(error, finding));
    }
    Matches { confirmed, explained }
}

/// Whether a driver may refuse a program for this.
pub(crate) fn can_fail(finding: &Finding) -> bool {
    finding.severity == Severity::Error
        || finding.severity == Severity::Warning && MAY_BE_REFUSED.contains(&finding.rule)
}

fn points_into(error: &DriverError, finding: &Finding) -> bool {
    let found = &finding.location;
    error
        .place_in(found)
        .is_some_and(|at| at.range.start <= found.range.end && found.range.start <= at.range.end)
}

/// A warning needs more than this, or it would hide an error that has nothing to do with it.
fn shares_statement(error: &DriverError, finding: &Finding) -> bool {
    let found = &finding.location;
    let is_near = |at: &Location| {
        let (from, to) =
            (at.range.start.min(found.range.end), at.range.start.max(found.range.start));
        let between = found.file.text().get(from as usize..to as usize).unwrap_or_default();
        let first_line = &found.file.text()[line_start(found, from)..];
        let ends_directive = || first_line.trim_start().starts_with('#') && between.contains('\n');
        !between.contains([';', '{', '}', '#']) && !ends_directive()
    };
    finding.severity == Severity::Error && error.place_in(found).is_some_and(is_near)
}

/// Related places count, since the two may blame different ends of a macro or a redefinition.
fn shares_line(error: &DriverError, finding: &Finding) -> bool {
    let related = finding.related.iter().map(|related| &related.location);
    let is_on =
        |found| error.place_in(found).is_some_and(|at| lines(found).contains(lines(at).start()));
    finding.severity == Severity::Error && [&finding.location].into_iter().chain(related).any(is_on)
}

/// Linkers and optimizers give no place, but they name the function or the fault.
fn shares_name(error: &DriverError, finding: &Finding) -> bool {
    let names = [finding.subject.as_deref(), Some(finding.location.text())];
    let is_named = error.subject().is_some() && names.contains(&error.subject());
    let is_recursion = *finding.rule == RECURSION && error.message.contains("recursi");
    !error.has_place && (is_named || is_recursion)
}

/// Whether a driver says this only because it lost its way after the finding, or repeats it.
fn follows_from(error: &DriverError, finding: &Finding) -> bool {
    let found = &finding.location;
    let is_later = error.place_in(found).is_some_and(|at| at.range.start >= found.range.start);
    let is_about_syntax = ["expected", "extraneous"].iter().any(|it| error.message.starts_with(it));
    let line = found.file.text()[line_start(found, found.range.start)..].lines().next();
    let lost_declaration = error.message.contains("undeclared")
        && error.subject().is_some_and(|name| names(line.unwrap_or_default()).any(|it| it == name));
    let derails = [&SYNTAX, &RESERVED_NAME].contains(&finding.rule);
    let repeats = ONCE_PER_NAME.contains(&finding.rule)
        && names(&error.message).any(|name| name == found.text());
    points_into(error, finding)
        || shares_statement(error, finding)
        || repeats
        || is_later && (lost_declaration || is_about_syntax && derails)
}

fn lines(location: &Location) -> RangeInclusive<u32> {
    location.file.line(location.range.start)..=location.file.line(location.range.end)
}

fn line_start(within: &Location, offset: u32) -> usize {
    within.file.line_starts()[within.file.line(offset) as usize - 1] as usize
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_name(it)).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use cllint_analyzer::{Rule, SourceFile};

    use super::*;

    /// Asserts which findings are confirmed and which errors explained. A finding is a rule, a
    /// severity and the text that it is on; an error is the text that it is on, and a message.
    #[track_caller]
    fn check(
        source: &str,
        findings: &[(&str, Severity, &str, bool)],
        errors: &[(Option<&str>, &str, bool)],
    ) {
        let file = Arc::new(SourceFile::new("k.cl", source));
        let on = |text: &str| {
            let start = source.find(text).unwrap() as u32;
            Location { file: file.clone(), range: start..start + text.len() as u32 }
        };
        let finding = |&(rule, severity, text, _): &(&str, _, &str, _)| {
            let mut finding =
                Finding::new(Rule::named(rule).unwrap(), on(text), format!("`{text}`"));
            finding.severity = severity;
            finding
        };
        let error = |&(text, message, _): &(Option<&str>, &str, _)| DriverError {
            message: message.to_owned(),
            location: text.map(on),
            has_place: text.is_some(),
            related: Vec::new(),
        };
        let found: Vec<_> = findings.iter().map(finding).collect();
        let matches = match_up(&Vec::from_iter(errors.iter().map(error)), &found);
        assert_eq!(matches.confirmed, Vec::from_iter(findings.iter().map(|it| it.3)));
        assert_eq!(matches.explained, Vec::from_iter(errors.iter().map(|it| it.2)));
    }

    #[test]
    fn a_statement_may_span_lines() {
        let findings = [("no-overload", Severity::Error, "bad", true)];
        check("call(a,\n bad);", &findings, &[(Some("call"), "no matching function", true)]);
    }

    #[test]
    fn another_statement_on_the_line_is_another_error() {
        let errors = [(Some("one"), "no", false), (Some("two"), "no", true)];
        check("one; two;", &[("type-mismatch", Severity::Error, "two", true)], &errors);
    }

    #[test]
    fn a_directive_is_no_part_of_the_next_statement() {
        let findings = [("type-mismatch", Severity::Error, "two", false)];
        check("#error one\ntwo;", &findings, &[(Some("error"), "one", false)]);
    }

    #[test]
    fn an_unrelated_warning_hides_no_error() {
        let findings = [
            ("unused", Severity::Warning, "x", false),
            ("recursion", Severity::Warning, "f", false),
        ];
        check("x = f(y);", &findings, &[(Some("x"), "no", false), (Some("y"), "no", false)]);
    }

    #[test]
    fn a_linkers_error_confirms_a_warning_about_its_function() {
        let findings = [("inline-linkage", Severity::Warning, "twice", true)];
        let errors = [(None, "twice is undefined", true), (None, "other is undefined", false)];
        check("inline int twice(int x);", &findings, &errors);
    }

    #[test]
    fn repeats_and_cascades_are_one_mistake() {
        let errors = [
            (Some("flaot"), "use of undeclared identifier 'flaot'", true),
            (Some("x = 1"), "use of undeclared identifier 'x'", true),
            (Some("flaot y"), "use of undeclared identifier 'flaot'", true),
            (Some("z"), "use of undeclared identifier 'z'", false),
        ];
        let findings = [("undeclared", Severity::Error, "flaot", true)];
        check("flaot x;\nx = 1;\nflaot y;\nz;", &findings, &errors);
    }
}

//! JUnit XML: a suite for each file, and a case for each finding.

use std::io::{self, Write};

use cllint_analyzer::{Finding, Severity};
use quick_xml::escape::escape;

use super::paths::PathStyle;
use super::{Failure, full_text, headline};
use crate::terminal::printable_but;

/// Findings below `threshold` do not fail the run, so their cases pass.
pub fn write(
    out: &mut impl Write,
    findings: &[Finding],
    failures: &[Failure],
    threshold: Severity,
) -> io::Result<()> {
    let paths = PathStyle::for_ci();
    let counts = |findings: &[Finding], errors: usize| {
        let failed = findings.iter().filter(|it| it.severity >= threshold).count();
        let tests = (findings.len() + errors).max(1);
        format!(r#"tests="{tests}" failures="{failed}" errors="{errors}""#)
    };
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="cllint" {}>"#, counts(findings, failures.len()))?;
    if !failures.is_empty() {
        writeln!(out, r#"  <testsuite name="cllint" {}>"#, counts(&[], failures.len()))?;
        for Failure { message, file } in failures {
            let name = xml(&file.as_ref().map_or("run".to_owned(), |file| paths.show(file)));
            let message = xml(message);
            writeln!(out, r#"    <testcase name="{name}" classname="cllint">"#)?;
            writeln!(out, r#"      <error message="{message}">{message}</error>"#)?;
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    } else if findings.is_empty() {
        // Some services take a report with no case for a broken run.
        writeln!(out, r#"  <testsuite name="cllint" {}>"#, counts(findings, 0))?;
        writeln!(out, r#"    <testcase name="no findings" classname="cllint"/>"#)?;
        writeln!(out, "  </testsuite>")?;
    }
    for group in findings.chunk_by(|a, b| a.location.file.path() == b.location.file.path()) {
        let file = xml(&paths.show(group[0].location.file.path()));
        writeln!(out, r#"  <testsuite name="{file}" {}>"#, counts(group, 0))?;
        for finding in group {
            let (place, rule) = (paths.place(&finding.location), finding.rule.name);
            let (name, line) = (xml(&format!("{rule} at {place}")), finding.location.start().line);
            let text = xml(&format!("{place}: {}: {}", finding.severity, full_text(finding)));
            writeln!(
                out,
                r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}">"#
            )?;
            if finding.severity >= threshold {
                let message = xml(&headline(finding));
                writeln!(
                    out,
                    r#"      <failure type="{rule}" message="{message}">{text}</failure>"#
                )?;
            } else {
                writeln!(out, "      <system-out>{text}</system-out>")?;
            }
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

/// A reader would turn a raw tab or line end in an attribute into a space.
fn xml(text: &str) -> String {
    let escaped = escape(printable_but(text, &['\t', '\r', '\n']));
    escaped.replace('\t', "&#9;").replace('\r', "&#13;").replace('\n', "&#10;")
}

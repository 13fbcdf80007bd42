//! JUnit XML: a suite for each file, and a case for each finding.

use std::io::{self, Write};

use cllint_analyzer::{Finding, Severity};
use quick_xml::escape::escape;

use super::paths::PathStyle;
use super::{full_text, headline};
use crate::terminal::printable_but;

/// Findings below `threshold` do not fail the run, so their cases pass.
pub fn write(out: &mut impl Write, findings: &[Finding], threshold: Severity) -> io::Result<()> {
    let paths = PathStyle::for_ci();
    let counts = |findings: &[Finding]| {
        let failures = findings.iter().filter(|it| it.severity >= threshold).count();
        format!(r#"tests="{}" failures="{failures}" errors="0""#, findings.len().max(1))
    };
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="cllint" {}>"#, counts(findings))?;
    if findings.is_empty() {
        // Some services take a report with no case for a broken run.
        writeln!(out, r#"  <testsuite name="cllint" {}>"#, counts(findings))?;
        writeln!(out, r#"    <testcase name="no findings" classname="cllint"/>"#)?;
        writeln!(out, "  </testsuite>")?;
    }
    for group in findings.chunk_by(|a, b| a.location.file.path() == b.location.file.path()) {
        let file = xml(&paths.show(group[0].location.file.path()));
        writeln!(out, r#"  <testsuite name="{file}" {}>"#, counts(group))?;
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

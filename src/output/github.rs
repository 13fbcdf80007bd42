//! Workflow commands, which GitHub Actions turns into annotations.

use std::io::{self, Write};

use cllint_analyzer::{Finding, Severity};

use super::paths::PathStyle;
use super::{Failure, full_text};
use crate::terminal::printable_but;

pub fn write(out: &mut impl Write, findings: &[Finding], failures: &[Failure]) -> io::Result<()> {
    let paths = PathStyle::for_ci();
    // These come first, as GitHub shows only the first ten errors of a step.
    for failure in failures {
        writeln!(out, "::error title=cllint failed::{}", data(&failure.message))?;
    }
    for finding in findings {
        let command = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let (start, end) = (finding.location.start(), finding.location.end());
        let file = property(&paths.show(finding.location.file.path()));
        write!(out, "::{command} file={file},line={},endLine={}", start.line, end.line)?;
        // GitHub takes no columns for an annotation of several lines.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        writeln!(out, ",title=cllint ({})::{}", finding.rule.name, data(&full_text(finding)))?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    printable_but(text, &['\t', '\r', '\n'])
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

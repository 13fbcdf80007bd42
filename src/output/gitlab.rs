//! GitLab's Code Quality report.

use std::collections::HashMap;
use std::hash::Hasher;
use std::io::{self, Write};

use cllint_analyzer::{Finding, Severity};
use serde_json::json;

use super::paths::PathStyle;
use super::{Failure, Fingerprint, headline, write_json};

pub fn write(out: &mut impl Write, findings: &[Finding], failures: &[Failure]) -> io::Result<()> {
    let paths = PathStyle::for_ci();
    // GitLab shows only one of the issues that share a fingerprint.
    let mut occurrences = HashMap::<_, usize>::new();
    let issues = findings.iter().map(|finding| {
        let path = paths.show(finding.location.file.path());
        let fingerprint = Fingerprint::new(path.clone(), finding);
        let occurrence = occurrences.entry(fingerprint.clone()).or_default();
        *occurrence += 1;
        let lines =
            json!({"begin": finding.location.start().line, "end": finding.location.end().line});
        json!({
            "description": headline(finding),
            "check_name": finding.rule.name,
            "fingerprint": fingerprint.digest(*occurrence),
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Info => "info",
            },
            "location": {"path": path, "lines": lines},
        })
    });
    let failures = failures.iter().map(|failure| {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(failure.message.as_bytes());
        let path = failure.file.as_ref().map_or(".".to_owned(), |file| paths.show(file));
        json!({
            "description": format!("cllint failed: {}", failure.message),
            "check_name": "cllint-failed",
            "fingerprint": format!("{:016x}", hasher.finish()),
            "severity": "blocker",
            "location": {"path": path, "lines": {"begin": 1, "end": 1}},
        })
    });
    write_json(out, &failures.chain(issues).collect())
}

//! Findings that a project has accepted for now.
//!
//! An entry holds no line number and no path above the project, so it survives moved code and
//! another checkout. It holds no message either, so it survives a rewording.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cllint_analyzer::project::{Project, absolute, portable};
use cllint_analyzer::{DiskLoader, Finding};
use serde::{Deserialize, Serialize};

use crate::output::Fingerprint;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    fingerprint: Fingerprint,
    count: usize,
}

impl Baseline {
    pub fn of(findings: &[Finding], project: &Project) -> Self {
        let mut counts = BTreeMap::new();
        for finding in findings {
            *counts.entry(fingerprint(finding, project)).or_default() += 1;
        }
        let findings = counts.into_iter().map(|(fingerprint, count)| Entry { fingerprint, count });
        Self { version: VERSION, findings: findings.collect() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        // Read alone first, so that a newer format is not reported as a missing field.
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let parse = || {
            let file = DiskLoader::read(path)?;
            let Header { version } = serde_json::from_str(file.text())?;
            ensure!(
                version == VERSION,
                "it has version {version}, and this cllint reads version {VERSION}; write it again"
            );
            Ok(serde_json::from_str(file.text())?)
        };
        parse().with_context(|| format!("cannot read baseline {}", path.display()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        fs::write(path, text).with_context(|| format!("cannot write baseline {}", path.display()))
    }

    /// Removes the listed findings, and returns their number.
    pub fn hide(self, findings: &mut Vec<Finding>, project: &Project) -> usize {
        let mut allowed =
            BTreeMap::from_iter(self.findings.into_iter().map(|it| (it.fingerprint, it.count)));
        let is_listed = |finding: &mut Finding| {
            let left = allowed.get_mut(&fingerprint(finding, project)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_some()
        };
        findings.extract_if(.., is_listed).count()
    }
}

fn fingerprint(finding: &Finding, project: &Project) -> Fingerprint {
    let path = absolute(finding.location.file.path());
    let root = project.settings(&path).map(|settings| settings.root(&path)).unwrap_or_default();
    Fingerprint::new(portable(path.strip_prefix(root).unwrap_or(&path)), finding)
}

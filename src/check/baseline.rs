//! Findings that a project has accepted for now.
//!
//! An entry holds no line number and no path above the project, so it survives moved code and
//! another checkout. It holds no message either, so it survives a rewording.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cllint_analyzer::project::{Project, Settings, absolute, portable};
use cllint_analyzer::{DiskLoader, Finding};
use cllint_base::paths::cased_as_on_disk;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::atomic;
use crate::output::Fingerprint;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    findings: Vec<Entry>,
    /// The absolute path that it was read from.
    #[serde(skip)]
    path: PathBuf,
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
        Self { version: VERSION, findings: findings.collect(), path: PathBuf::new() }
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
            Ok(Self { path: absolute(path), ..serde_json::from_str(file.text())? })
        };
        parse().with_context(|| format!("cannot read baseline {}", path.display()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        let write = || match fs::metadata(path) {
            Err(_) => atomic::create(path, text.as_bytes()),
            Ok(old) if old.is_file() => {
                ensure!(
                    is_baseline(path)?,
                    "the file exists and is not a baseline; name another, or remove it first"
                );
                atomic::replace(path, text.as_bytes())
            }
            // A pipe or `/dev/stdout` holds nothing that could be lost.
            Ok(_) => Ok(fs::write(path, &text)?),
        };
        write().with_context(|| format!("cannot write baseline {}", path.display()))
    }

    /// Removes the listed findings, and returns their number.
    pub fn hide(self, findings: &mut Vec<Finding>, project: &Project) -> usize {
        let mut allowed =
            BTreeMap::from_iter(self.findings.into_iter().map(|it| (it.fingerprint, it.count)));
        let is_listed = |finding: &mut Finding| {
            readings(finding, project, &self.path).iter().any(|fingerprint| {
                let left = allowed.get_mut(fingerprint).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_some()
            })
        };
        findings.extract_if(.., is_listed).count()
    }
}

fn fingerprint(finding: &Finding, project: &Project) -> Fingerprint {
    let path = absolute(finding.location.file.path());
    let root = project.settings(&path).map(|settings| settings.root(&path)).unwrap_or_default();
    let above = if path.starts_with(&root) { root.components().count() } else { 0 };
    // The baseline must also serve on a system that heeds letter case.
    let inner = PathBuf::from_iter(cased_as_on_disk(path).components().skip(above));
    Fingerprint::new(portable(&inner), finding)
}

/// With no settings and no Git, an entry's path starts at the working folder of the run that wrote
/// it. That may be another than this run's: most likely the baseline's folder, or one above it.
fn readings(finding: &Finding, project: &Project, baseline: &Path) -> Vec<Fingerprint> {
    let path = absolute(finding.location.file.path());
    let has_root = project.settings(&path).is_ok_and(|settings| settings.file.is_some())
        || path.ancestors().any(|folder| folder.join(".git").exists());
    let mut readings = Vec::new();
    if !has_root {
        let inner = baseline.ancestors().filter_map(|folder| path.strip_prefix(folder).ok());
        readings.extend(inner.map(|inner| Fingerprint::new(portable(inner), finding)));
    }
    readings.push(fingerprint(finding, project));
    readings
}

/// Of any version. An empty file, as `mktemp` makes, counts unless its name says it is source code.
fn is_baseline(path: &Path) -> Result<bool> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Outline {
        #[serde(rename = "version")]
        _version: u32,
        #[serde(rename = "findings")]
        _findings: Vec<IgnoredAny>,
    }
    let file = DiskLoader::read(path)?;
    if file.text().is_empty() {
        return Ok(!Settings::default().is_kernel(path) && !cllint_hosts::is_host_path(path));
    }
    Ok(serde_json::from_str::<Outline>(file.text()).is_ok())
}

//! Puts findings in order and prints them, in a module for each format.

mod coverage;
mod excerpt;
mod fingerprint;
mod github;
mod gitlab;
mod human;
mod json;
mod junit;
mod limit;
mod line_hash;
mod paths;
mod sarif;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use cllint_analyzer::Finding;
use cllint_analyzer::coverage::KernelCoverage;
use cllint_analyzer::project::{ProjectError, identity};

pub use fingerprint::Fingerprint;
pub use json::write_json;
pub use paths::PathStyle;

use crate::args::CheckArgs;
use crate::terminal::{self, printable};

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Human,
    Short,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
}

/// Something that cllint could not do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    pub message: String,
    pub file: Option<PathBuf>,
}

impl From<ProjectError> for Failure {
    fn from(error: ProjectError) -> Self {
        Self { message: error.to_string(), file: Some(error.file) }
    }
}

/// How far a run got. A report that holds only findings would pass a failed run as clean.
#[derive(Default)]
pub struct Execution<'a> {
    /// Whether any file was checked.
    pub has_begun: bool,
    pub failures: &'a [Failure],
    pub kernels: &'a [KernelCoverage],
}

/// Sorts by file and position, and keeps a header's finding once, however many files include it.
pub fn arrange(mut findings: Vec<Finding>, paths: &PathStyle) -> Vec<Finding> {
    let mut identities = HashMap::new();
    let mut seen = HashSet::new();
    // The worst comes first, and of equals the one that needs no include to be seen.
    findings.sort_by_key(|it| (std::cmp::Reverse(it.severity), it.included_from.len()));
    findings.retain(|finding| {
        let path = finding.location.file.path();
        let file = identities.entry(path.to_owned()).or_insert_with(|| identity(path)).clone();
        seen.insert((
            file,
            finding.location.range.clone(),
            finding.rule.name,
            finding.message.clone(),
        ))
    });
    findings.sort_by_cached_key(|it| {
        (paths.show(it.location.file.path()), order_in_file(it), it.rule.name, it.message.clone())
    });
    findings
}

/// Faults by position, then the advice on speed with the greatest gain first.
fn order_in_file(finding: &Finding) -> impl Ord + use<> {
    (finding.gain.map(std::cmp::Reverse), finding.location.range.start)
}

/// `findings` are arranged.
pub fn print(
    args: &CheckArgs,
    findings: Vec<Finding>,
    run: &Execution<'_>,
    paths: &PathStyle,
) -> Result<()> {
    let (findings, failures) = (&limit::apply(findings), run.failures);
    match args.format {
        Format::Json if args.coverage => {
            terminal::print(|out| coverage::json(out, run.kernels, paths))
        }
        _ if args.coverage => terminal::print(|out| coverage::table(out, run.kernels, paths)),
        Format::Human => terminal::printed(human::print(findings, paths, args.color)),
        Format::Short => terminal::print(|out| short(out, findings, paths)),
        Format::Json => terminal::print(|out| json::write(out, findings, paths)),
        Format::Sarif => terminal::print(|out| sarif::write(out, findings, run)),
        Format::Github => terminal::print(|out| github::write(out, findings, failures)),
        Format::Gitlab => terminal::print(|out| gitlab::write(out, findings, failures)),
        Format::Junit => {
            terminal::print(|out| junit::write(out, findings, failures, args.fail_on.into()))
        }
    }
}

fn short(out: &mut impl Write, findings: &[Finding], paths: &PathStyle) -> io::Result<()> {
    findings.iter().try_for_each(|finding| {
        let (place, rule) = (paths.place(&finding.location), finding.rule.name);
        let line = format!("{place}: {}[{rule}]: {}", finding.severity, headline(finding));
        writeln!(out, "{}", printable(&line))
    })
}

/// The message and where it holds, for a format that has room for one line.
fn headline(finding: &Finding) -> String {
    let scope = finding.scope().map(|scope| format!(" (for {scope})"));
    finding.message.clone() + &scope.unwrap_or_default()
}

/// The message, its notes and its remedy, a line each.
fn full_text(finding: &Finding) -> String {
    let notes = finding.notes.iter().map(|note| format!("\nnote: {note}"));
    let remedies = finding.fix.iter().map(|fix| &fix.title).chain(&finding.help);
    let rest: String = notes.chain(remedies.map(|remedy| format!("\nhelp: {remedy}"))).collect();
    finding.message.clone() + &rest
}

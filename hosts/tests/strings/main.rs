//! Host files from their text to their findings.

mod forms;
mod holes;
mod limits;
mod positions;
mod recognition;

use std::sync::Arc;

use cllint_analyzer::project::Project;
use cllint_analyzer::{DiskLoader, Finding, Session, Severity, SourceFile};
use cllint_hosts::{CheckedHost, Host};

/// The file lies in a folder with no settings above it.
fn read(name: &str, text: &str) -> Option<Host> {
    Host::read(&Arc::new(SourceFile::new(format!("/{name}"), text)))
}

fn check(name: &str, text: &str) -> CheckedHost {
    let (mut session, loader) = (Session::default(), DiskLoader::default());
    let host = read(name, text).expect(text);
    host.check(&Project::default(), &mut |program| session.check(program, &loader)).unwrap()
}

/// The warnings and errors.
fn findings(host: &CheckedHost) -> Vec<Finding> {
    let mut findings = host.combined().findings();
    findings.retain(|finding| finding.severity > Severity::Info);
    findings
}

#[track_caller]
fn assert_clean(name: &str, text: &str) {
    let host = check(name, text);
    let messages = Vec::from_iter(findings(&host).into_iter().map(|finding| finding.message));
    let skipped = Vec::from_iter(host.skipped.iter().map(|skipped| &skipped.reason));
    assert!(messages.is_empty() && skipped.is_empty(), "{text}\n{messages:?} {skipped:?}");
    assert_eq!(host.kernels.len(), 1, "{text}");
}

/// Checks that the file is clean, and that a typo in its `get_global_id` is found in place.
#[track_caller]
fn assert_checked(name: &str, clean: &str) {
    assert_clean(name, clean);
    let faulty = clean.replace("get_global_id", "get_globl_id");
    let found = findings(&check(name, &faulty));
    let places = Vec::from_iter(found.iter().map(|it| (it.rule.name, it.location.range.clone())));
    let start = faulty.find("get_globl_id").unwrap() as u32;
    assert_eq!(places, [("undeclared", start..start + 12)], "{faulty}");
}

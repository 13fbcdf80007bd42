//! Compares accept or reject with clang on generated programs, for every version.
//!
//! `CLLINT_PROGRAM_COUNT` and `CLLINT_SEED` set the number of programs and the seed.

mod generate;

use std::collections::BTreeMap;
use std::fmt::Write;

use cllint_base::clang::clang;
use cllint_base::severity::Severity;
use cllint_base::target::{Target, Version};
use rayon::prelude::*;

use crate::session::Session;
use crate::testing::{NoFiles, program};

/// Programs that one run of clang checks, a line each.
/// Part of each program on which cllint is known to give an error and clang none.
const KNOWN_FALSE_ERRORS: &[&str] = &[];

const BATCH: usize = 500;

const PRAGMAS: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable";

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// clang's first error for each line that has one.
fn errors_by_line(version: Version, source: &str) -> BTreeMap<usize, String> {
    let log = String::from_utf8(clang(version, &["-fsyntax-only", "-w"], source).stderr).unwrap();
    let errors = log.lines().rev().filter_map(|line| {
        let (place, message) = line.split_once(": error: ")?;
        Some((place.rsplit(':').nth(1)?.parse().ok()?, message.to_owned()))
    });
    errors.collect()
}

fn disagreements(batch: usize, seed: usize) -> Vec<String> {
    let version = Version::ALL[batch % Version::ALL.len()];
    let first_line = if (batch / Version::ALL.len()).is_multiple_of(2) { PRAGMAS } else { "" };
    let mut generator =
        generate::Generator::new(&Target::for_version(version), (seed << 32 | batch) as u64);
    let programs = Vec::from_iter((0..BATCH).map(|number| generator.program(number)));
    let errors = errors_by_line(version, &format!("{first_line}\n{}\n", programs.join("\n")));
    let mut session = Session::default();
    let compare = |(index, text): (usize, &String)| {
        let source = format!("{first_line}\n{text}\n// options: -cl-std=CL{version}\n");
        let findings = session.check(&program(&source), &NoFiles).findings;
        let ours = findings.into_iter().find(|finding| finding.severity == Severity::Error);
        if ours.is_some() == errors.contains_key(&(index + 2)) {
            return None;
        }
        // One line's errors can spill into the next, so clang is asked about this one alone.
        let fault = match (ours, errors_by_line(version, &source).into_values().next()) {
            (Some(ours), None) => format!("false error: {}", ours.message),
            (None, Some(theirs)) => format!("missed error: {theirs}"),
            _ => return None,
        };
        Some(format!("{fault}\n    {version} {text}"))
    };
    programs.iter().enumerate().filter_map(compare).collect()
}

#[test]
fn verdicts_agree_with_clang() {
    let (batches, seed) =
        (setting("CLLINT_PROGRAM_COUNT", 6_000).div_ceil(BATCH), setting("CLLINT_SEED", 1));
    let mut all: Vec<_> =
        (0..batches).into_par_iter().flat_map(|batch| disagreements(batch, seed)).collect();
    all.sort();
    let mut report = all.join("\n");
    write!(report, "\n{} of {} programs disagree", all.len(), batches * BATCH).unwrap();
    println!("{report}");
    let is_known = |line: &&String| KNOWN_FALSE_ERRORS.iter().any(|known| line.contains(known));
    let mut false_errors = all.iter().filter(|line| line.starts_with("false error"));
    assert_eq!(false_errors.find(|line| !is_known(line)), None);
    assert!(all.len() * 1000 <= batches * BATCH, "the agreement is below 99.9%");
}

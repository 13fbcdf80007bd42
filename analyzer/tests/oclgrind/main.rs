//! Compares the flow rules with Oclgrind on seeded kernels: algorithms, most of which are mutated,
//! and random statements.
//!
//! `CLLINT_SEEDS=FIRST..END` picks the seeds. `CLLINT_KERNELS=FOLDER` keeps the kernels and
//! Oclgrind's reports there, and reuses a report if its kernel is unchanged.
#![cfg(feature = "external-tools")]

mod algorithms;
mod kernel;
mod mutation;
mod random;
mod simulator;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use cllint_analyzer::coverage::Races;
use cllint_analyzer::{
    BuildOptions, DiskLoader, Finding, Program, Session, Severity, SourceFile, Target, Version,
};
use rayon::prelude::*;

use crate::kernel::Kernel;
use crate::simulator::{Fault, Kind};

/// A few seeds are run, so these leave room for chance.
const LEAST_RECALL: f64 = 0.95;
const LEAST_RECALL_WITHOUT_LAUNCH: f64 = 0.7;
const MOST_FALSE_ALARMS: f64 = 0.015;

struct Answer {
    warnings: Vec<Finding>,
    races: Races,
}

/// What Oclgrind says of a kernel, and what cllint does with its launch stated and without.
struct Case {
    seed: u64,
    family: &'static str,
    faults: Vec<Fault>,
    stated: Answer,
    guessed: Answer,
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("CLLINT_SEEDS") else { return 0..200 };
    let (first, end) = text.split_once("..").expect("CLLINT_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn answer(source: &str) -> Answer {
    let target = Arc::new(Target::for_version(Version::V1_2));
    let file = Arc::new(SourceFile::new("kernel.cl", source));
    let program = Program::new(file, BuildOptions::default(), target);
    let report = Session::default().check(&program, &DiskLoader::default());
    let mut warnings = report.findings;
    let is_sound =
        |it: &Finding| it.severity != Severity::Error && it.rule.name != "launch-comment";
    assert!(warnings.iter().all(is_sound), "{warnings:?}\n{source}");
    warnings.retain(|it| it.severity == Severity::Warning && !kinds(it).is_empty());
    Answer { warnings, races: report.kernels[0].races() }
}

/// What a simulator may report for the fault that a finding names.
fn kinds(finding: &Finding) -> &'static [Kind] {
    match finding.rule.name {
        "local-race" | "global-race" | "fence-flags" | "async-copy" => &[Kind::Race, Kind::Unset],
        "barrier-divergence" => &[Kind::Divergence],
        "out-of-bounds" | "unsigned-wrap" => &[Kind::Address],
        "uninitialized" => &[Kind::Unset],
        _ => &[],
    }
}

impl Case {
    fn has_rule(&self) -> bool {
        self.stated
            .warnings
            .iter()
            .any(|it| self.faults.iter().any(|fault| kinds(it).contains(&fault.kind)))
    }

    /// A finding of the right rule is on one of the simulator's lines, or points to one.
    fn has_line(&self) -> bool {
        self.stated.warnings.iter().any(|finding| {
            let mut places =
                finding.related.iter().map(|it| &it.location).chain([&finding.location]);
            places.any(|place| {
                self.faults.iter().any(|it| {
                    kinds(finding).contains(&it.kind) && it.lines.contains(&place.start().line)
                })
            })
        })
    }

    fn is_wrongly_free(&self) -> bool {
        self.faults.iter().any(|it| matches!(it.kind, Kind::Race | Kind::Divergence))
            && (self.stated.races == Races::Free || self.guessed.races == Races::Free)
    }
}

/// Prints and yields the share of `cases` that pass a test.
fn share(what: &str, cases: &[&Case], test: impl Fn(&Case) -> bool) -> f64 {
    let count = cases.iter().filter(|it| test(it)).count();
    println!("{what}: {count} of {}", cases.len());
    count as f64 / cases.len() as f64
}

#[test]
fn flags_the_kernels_that_oclgrind_faults() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("CLLINT_KERNELS").map_or(temporary.path().into(), PathBuf::from);
    std::fs::create_dir_all(&folder).unwrap();
    let judge = |seed| {
        let kernel = Kernel::generate(seed);
        let faults = simulator::faults(&kernel, &folder.join(seed.to_string()));
        assert!(!kernel.is_meant_to_work || faults.is_empty(), "seed {seed} is faulty unmutated");
        let (stated, guessed) =
            (answer(&kernel.source), answer(&kernel.source.replace("cllint:", "")));
        Case { seed, family: kernel.family, faults, stated, guessed }
    };
    let cases: Vec<_> = seeds().into_par_iter().map(judge).collect();
    for case in &cases {
        let mistake = match (case.faults.first(), case.stated.warnings.first()) {
            _ if case.is_wrongly_free() => "wrongly free".to_owned(),
            (Some(fault), None) => format!("missed {:?}", fault.kind),
            (None, Some(finding)) => format!("false {}", finding.rule.name),
            _ => continue,
        };
        println!("{mistake}: seed {}, {}", case.seed, case.family);
    }
    let (clean, faulty): (Vec<_>, Vec<_>) = cases.iter().partition(|it| it.faults.is_empty());
    let recall = share("faulty, flagged", &faulty, |it| !it.stated.warnings.is_empty());
    share("faulty, flagged by the right rule", &faulty, Case::has_rule);
    share("faulty, flagged by the right rule on the right line", &faulty, Case::has_line);
    let wrongly_free = share("faulty, called free", &faulty, Case::is_wrongly_free);
    let false_alarms = share("clean, flagged", &clean, |it| !it.stated.warnings.is_empty());
    share("clean, called free", &clean, |it| it.stated.races == Races::Free);
    let guessed =
        share("faulty, flagged without the launch", &faulty, |it| !it.guessed.warnings.is_empty());
    share("clean, flagged without the launch", &clean, |it| !it.guessed.warnings.is_empty());
    assert!(wrongly_free == 0.0 && false_alarms <= MOST_FALSE_ALARMS);
    assert!(recall >= LEAST_RECALL && guessed >= LEAST_RECALL_WITHOUT_LAUNCH);
}

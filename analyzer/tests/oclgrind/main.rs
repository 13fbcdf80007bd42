//! Compares the flow rules with Oclgrind on seeded kernels, most of which are mutated.
//!
//! `CLLINT_SEEDS=FIRST..END` picks the seeds. `CLLINT_KERNELS=FOLDER` keeps the kernels and
//! Oclgrind's reports there, and reuses a report if its kernel is unchanged.
#![cfg(feature = "external-tools")]

mod algorithms;
mod kernel;
mod mutation;
mod simulator;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use cllint_analyzer::{
    BuildOptions, DiskLoader, Program, Session, Severity, SourceFile, Target, Version,
};
use rayon::prelude::*;

use crate::kernel::Kernel;

const LEAST_RECALL: f64 = 0.85;
const MOST_FALSE_ALARMS: f64 = 0.01;

#[derive(Default)]
struct Tally {
    total: usize,
    flagged: usize,
}

impl Tally {
    fn add(&mut self, is_flagged: bool) {
        self.total += 1;
        self.flagged += usize::from(is_flagged);
    }

    fn rate(&self) -> f64 {
        self.flagged as f64 / self.total as f64
    }
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("CLLINT_SEEDS") else { return 0..150 };
    let (first, end) = text.split_once("..").expect("CLLINT_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn is_flagged(source: &str) -> bool {
    let target = Arc::new(Target::for_version(Version::V1_2));
    let file = Arc::new(SourceFile::new("kernel.cl", source));
    let program = Program::new(file, BuildOptions::default(), target);
    let findings = Session::default().check(&program, &DiskLoader::default()).findings;
    assert!(findings.iter().all(|it| it.severity != Severity::Error), "{findings:?}\n{source}");
    findings.iter().any(|it| it.severity == Severity::Warning && it.rule.name != "unused")
}

#[test]
fn flags_the_kernels_that_oclgrind_faults() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("CLLINT_KERNELS").map_or(temporary.path().into(), PathBuf::from);
    std::fs::create_dir_all(&folder).unwrap();
    let judge = |seed| {
        let kernel = Kernel::generate(seed);
        let is_faulty = simulator::finds_fault(&kernel, &folder.join(seed.to_string()));
        assert!(kernel.mutation.is_some() || !is_faulty, "seed {seed} is faulty unmutated");
        (seed, is_faulty, is_flagged(&kernel.source), kernel)
    };
    let (mut faulty, mut clean) = (Tally::default(), Tally::default());
    let mut by_mutation = BTreeMap::<_, Tally>::new();
    for (seed, is_faulty, is_flagged, kernel) in
        seeds().into_par_iter().map(judge).collect::<Vec<_>>()
    {
        if is_faulty { &mut faulty } else { &mut clean }.add(is_flagged);
        if is_faulty {
            by_mutation.entry(kernel.mutation).or_default().add(is_flagged);
        }
        if is_faulty != is_flagged {
            let verdict = if is_faulty { "missed" } else { "false alarm" };
            println!("{verdict}: seed {seed}, {}, {:?}", kernel.algorithm, kernel.mutation);
        }
    }
    for (mutation, tally) in by_mutation {
        println!("{mutation:?}: {} of {}", tally.flagged, tally.total);
    }
    println!("flagged {} of {} faulty kernels", faulty.flagged, faulty.total);
    println!("flagged {} of {} clean kernels", clean.flagged, clean.total);
    assert!(faulty.rate() >= LEAST_RECALL && clean.rate() <= MOST_FALSE_ALARMS);
}

//! Runs a kernel in Oclgrind.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::kernel::{BUFFER_ELEMENTS, Kernel, ROUNDS};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Race,
    Divergence,
    Address,
    Unset,
}

pub struct Fault {
    pub kind: Kind,
    pub lines: Vec<u32>,
}

/// The first faults that Oclgrind reports. The files that this takes are named after `stem`.
pub fn faults(kernel: &Kernel, stem: &Path) -> Vec<Fault> {
    let [source, launch, report] = ["cl", "sim", "txt"].map(|it| stem.with_extension(it));
    let is_unchanged = fs::read_to_string(&source).is_ok_and(|it| it == kernel.source);
    if !(is_unchanged && report.exists()) {
        fs::write(&source, &kernel.source).unwrap();
        fs::write(&launch, describe_launch(kernel, &source)).unwrap();
        let output = Command::new("oclgrind-kernel")
            .args(["--data-races", "--uninitialized", "--max-errors", "200", "--num-threads", "1"])
            .args(["--build-options", "-cl-opt-disable -w"])
            .arg(&launch)
            .output()
            .expect("oclgrind-kernel runs");
        assert!(output.status.success(), "{}: {output:?}", source.display());
        fs::write(&report, output.stderr).unwrap();
    }
    let report = fs::read_to_string(report).unwrap();
    let mut faults: Vec<Fault> = Vec::new();
    for line in report.lines() {
        let signs = [
            ("data race", Kind::Race),
            ("divergence", Kind::Divergence),
            ("Invalid read", Kind::Address),
            ("Invalid write", Kind::Address),
            ("exceeds", Kind::Address),
            ("ninitialized", Kind::Unset),
        ];
        if let Some(&(_, kind)) = signs.iter().find(|it| line.contains(it.0)) {
            faults.push(Fault { kind, lines: Vec::new() });
        } else if let (Some(rest), Some(fault)) =
            (line.trim().strip_prefix("At line "), faults.last_mut())
        {
            fault.lines.extend(rest.split(' ').next().and_then(|it| it.parse::<u32>().ok()));
        }
    }
    assert!(!faults.is_empty() || report.trim().is_empty(), "{}: {report}", source.display());
    faults
}

fn describe_launch(kernel: &Kernel, source: &Path) -> String {
    let [width, height] = kernel.group;
    let [columns, rows] = kernel.range();
    let (element, bytes) = (kernel.element, 4 * BUFFER_ELEMENTS);
    let mut random = fastrand::Rng::with_seed(1);
    let input: Vec<_> = (0..BUFFER_ELEMENTS).map(|_| random.u32(..1000).to_string()).collect();
    let mut lines = vec![
        format!("{}\nrun\n{columns} {rows} 1\n{width} {height} 1", source.display()),
        format!("<size={bytes} {element}> {}", input.join(" ")),
        format!("<size={bytes} {element} fill=0>"),
        format!("<size=4 int> {}", kernel.count),
        format!("<size=4 int> {ROUNDS}"),
    ];
    lines.extend(
        kernel
            .local_arguments
            .iter()
            .map(|(_, elements)| format!("<size={} {element}>", 4 * elements)),
    );
    lines.join("\n") + "\n"
}

//! Runs a kernel in Oclgrind.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::kernel::{BUFFER_ELEMENTS, Kernel, ROUNDS};

/// Whether Oclgrind reports a race, divergence, a bad address or the use of an unset value.
/// The files that this takes are named after `stem`.
pub fn finds_fault(kernel: &Kernel, stem: &Path) -> bool {
    let [source, launch, report] = ["cl", "sim", "txt"].map(|it| stem.with_extension(it));
    let is_unchanged = fs::read_to_string(&source).is_ok_and(|it| it == kernel.source);
    if !(is_unchanged && report.exists()) {
        fs::write(&source, &kernel.source).unwrap();
        fs::write(&launch, describe_launch(kernel, &source)).unwrap();
        let output = Command::new("oclgrind-kernel")
            .args(["--data-races", "--uninitialized", "--max-errors", "1", "--num-threads", "1"])
            .args(["--build-options", "-cl-opt-disable -w"])
            .arg(&launch)
            .output()
            .expect("oclgrind-kernel runs");
        assert!(output.status.success(), "{}: {output:?}", source.display());
        fs::write(&report, output.stderr).unwrap();
    }
    let report = fs::read_to_string(report).unwrap();
    let faults =
        ["data race", "divergence", "Invalid read", "Invalid write", "exceeds", "ninitialized"];
    let is_faulty = faults.iter().any(|fault| report.contains(fault));
    assert!(is_faulty || report.trim().is_empty(), "{}: {report}", source.display());
    is_faulty
}

/// Two groups in each dimension. The buffers have room to spare, since no source tells their size.
fn describe_launch(kernel: &Kernel, source: &Path) -> String {
    let [width, height] = kernel.group;
    let (columns, rows) = (2 * width, if height > 1 { 2 * height } else { 1 });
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
        kernel.local_arguments.iter().map(|elements| format!("<size={} {element}>", 4 * elements)),
    );
    lines.join("\n") + "\n"
}

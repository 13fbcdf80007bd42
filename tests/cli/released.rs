//! Files that users wrote for a release, or that it wrote for them, keep their meaning.
//!
//! `tests/released` has a project for each release, with every key and every form of comment. The
//! findings below are those of that release. Never edit its files; add a folder for a new format.

use std::path::Path;

use crate::support::{Folder, NONE, Run};

fn run_0_1(arguments: &str) -> Run {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1");
    let mut command = Folder::with(&[]).command(&format!("--format json {arguments}"));
    Run::of(command.current_dir(project), "")
}

#[test]
fn the_settings_profile_and_suppressions_of_0_1_hold() {
    let run = run_0_1("");
    assert_eq!(
        run.faults(),
        [
            "programs/scale.c:5 type-mismatch",
            "programs/scale.c:9 device-limit",
            "programs/scale.c:12 shift-range",
            "suppressed.cl:12 undeclared",
        ]
    );
    let findings = run.json();
    assert_eq!(findings[0]["variants"], serde_json::json!(["-D T=float"]));
    assert_eq!(findings[1]["targets"], serde_json::json!(["gpu"]));
    assert_eq!(findings[2]["severity"], "error");
    assert_eq!(run_0_1("vendor/host.py").faults(), ["vendor/host.py:4 undeclared"]);
}

#[test]
fn a_baseline_of_0_1_hides_its_findings() {
    assert_eq!(run_0_1("--baseline baseline.json").faults(), NONE);
}

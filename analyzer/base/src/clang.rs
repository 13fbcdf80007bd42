//! Runs the reference compiler: clang 22, or for OpenCL C 3.1 the one that `CLLINT_CLANG_23` names.

use std::process::{Command, Output};

use crate::target::Version;

pub fn clang(version: Version, arguments: &[&str], source: &str) -> Output {
    let program = match version {
        Version::V3_1 => std::env::var("CLLINT_CLANG_23").expect("CLLINT_CLANG_23 is set"),
        _ => "clang-22".to_owned(),
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let mut command = Command::new(program);
    command.args(["-x", "cl", "-target", "spir64", &format!("-cl-std=CL{version}")]);
    command.args(["-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics"]);
    command.args(arguments).arg(file.path()).output().expect("clang runs")
}

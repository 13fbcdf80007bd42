//! Faults in the syntax whose report depends on the later phases.

use cllint_base::source::DiskLoader;

use crate::session::Session;
use crate::testing::{check, program};

#[test]
fn a_missing_macro_is_named_and_an_external_one_is_allowed_for() {
    let source = "kernel SIZED(8) void f(global int *QUALIFIED p) {
        UNROLL for (int i = 0; i < 4; i++) p[i] = i OPERATOR 2;
        SWAP(p[0], p[1])
    }";
    let errors = |external: &[&str]| {
        let mut program = program(source);
        program.external = external.iter().map(ToString::to_string).collect();
        let findings = Session::default().check(&program, &DiskLoader::default()).findings;
        Vec::from_iter(findings.into_iter().map(|it| it.message))
    };
    assert_eq!(errors(&["SIZED", "QUALIFIED", "UNROLL", "OPERATOR", "SWAP"]), [""; 0]);
    let messages = errors(&["SIZED", "QUALIFIED", "OPERATOR", "SWAP"]);
    assert!(matches!(&messages[..], [one] if one.contains("`UNROLL`")), "{messages:?}");
}

#[test]
fn pipes_are_too_new_for_1_2() {
    check("void f(read_only pipe int p);\n// expect: error: version-gated");
}

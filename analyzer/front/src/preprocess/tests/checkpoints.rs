use super::{Files, Fixture, program};
use crate::preprocess::{Checkpoint, Progress};

const HEADER: &str = "#pragma once\n#define A 1\n#define B 2\nheader __COUNTER__";
const FILES: Files<'_> = Files(&[("inc/a.h", HEADER)]);
const PREAMBLE: &str = "#ifndef OFF\n#include \"a.h\"\n";

/// Preprocesses all of a program, with a checkpoint after its include.
fn first_run() -> (Fixture, Checkpoint) {
    let source = format!("{PREAMBLE}#endif\n#undef A\n#define B 3\n#define C 4\nA B C __COUNTER__");
    let mut fixture = Fixture::default();
    fixture.preprocessor.start(&program(&source, "-I inc"), &mut fixture.symbols);
    assert_eq!(fixture.preprocessor.advance(None, &mut fixture.symbols, &FILES), Progress::Paused);
    let checkpoint = fixture.preprocessor.checkpoint();
    fixture.finish(&FILES);
    (fixture, checkpoint)
}

#[test]
fn a_resumed_run_equals_a_fresh_one() {
    let (mut fixture, checkpoint) = first_run();
    let next = program(&format!("{PREAMBLE}#include <a.h>\nA B C __COUNTER__\n#endif"), "-I inc");
    assert!(fixture.preprocessor.can_resume(&checkpoint, &next, &FILES));
    fixture.preprocessor.resume(&checkpoint, &next);
    fixture.finish(&FILES);
    assert_eq!((&*fixture.text(), &*fixture.summary()), ("header 0 1 2 C 1", ""));
    assert_eq!(fixture.text(), Fixture::run(&next, &FILES).text());
}

#[test]
fn a_token_does_not_depend_on_whether_its_name_was_met_before() {
    let fixture = Fixture::of("#define E\n( E(a(a");
    let [_, _, first, _, second] = fixture.output().tokens[..] else {
        panic!("{}", fixture.text())
    };
    assert_eq!(first.flags, second.flags);
}

#[test]
fn a_checkpoint_is_void_once_anything_before_it_changes() {
    let (fixture, checkpoint) = first_run();
    let can_resume = |source: &str, files| {
        fixture.preprocessor.can_resume(&checkpoint, &program(source, "-I inc"), &Files(files))
    };
    assert!(can_resume(PREAMBLE, FILES.0));
    assert!(!can_resume(&PREAMBLE.replace("OFF", "ON_"), FILES.0));
    assert!(!can_resume(&format!("{} extra\n", PREAMBLE.trim_end()), FILES.0));
    assert!(!can_resume(PREAMBLE, &[("inc/a.h", "changed")]));
    assert!(!can_resume(PREAMBLE, &[("inc/a.h", HEADER), ("src/a.h", "nearer")]));
}

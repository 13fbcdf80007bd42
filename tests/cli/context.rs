//! Headers and fragments that cannot stand alone.

use crate::support::{BAD, Folder, NONE};

const FRAGMENT: &str = "real twice(real x) { return 2 * x; }\n";
const INCLUDER: &str = "typedef float real;\n#include \"lib/twice.cl\"\n";

#[test]
fn a_fragment_is_checked_as_part_of_its_includer() {
    let folder =
        Folder::with(&[("lib/twice.cl", FRAGMENT), ("main.cl", &format!("{INCLUDER}{BAD}"))]);
    assert_eq!(folder.faults("lib/twice.cl"), NONE);
    assert_eq!(folder.faults(""), ["main.cl:5 image-access"]);
    assert!(folder.run("-v lib/twice.cl").stderr.contains("as part of"));
}

#[test]
fn the_includer_may_be_several_headers_away() {
    let folder = Folder::with(&[
        ("body.h", "x[0] = 1;\nx[1] = nothing;\n"),
        ("outer.h", "#include \"body.h\"\n"),
        ("a_decoy.cl", "#if 0\n#include \"outer.h\"\n#endif\n"),
        ("main.cl", "kernel void k(global int *x) {\n#include \"outer.h\"\n}\n"),
    ]);
    assert_eq!(folder.faults("body.h"), ["body.h:2 undeclared"]);
}

#[test]
fn a_kernel_that_lacks_a_type_finds_its_includer() {
    // One name looks like a slip, so it is sought nearby. The other is sought everywhere.
    for (name, main, path) in
        [("float_t", "a/b/d/main.cl", "../c"), ("real", "x/main.cl", "../a/b/c")]
    {
        let kernel = format!("kernel void k(global {name} *x) {{ x[0] = 1; }}");
        let includer = format!("typedef float {name};\n#include \"{path}/k.cl\"");
        let folder = Folder::with(&[("a/b/c/k.cl", &kernel), (main, &includer)]);
        assert_eq!(folder.faults("a/b/c/k.cl"), NONE, "{name}");
    }
}

#[test]
fn a_headers_finding_is_reported_once() {
    let folder = Folder::with(&[
        ("lib/twice.cl", &FRAGMENT.replace("2 *", "nothing *")),
        ("a.cl", INCLUDER),
        ("sub/b.cl", &INCLUDER.replace("lib/", "../lib/")),
    ]);
    assert_eq!(folder.faults(""), ["lib/twice.cl:1 undeclared"]);
}

#[test]
fn a_file_that_programs_lists_stands_alone() {
    let settings = "[[programs]]\nfiles = ['lib/*.cl']";
    let folder =
        Folder::with(&[("lib/twice.cl", FRAGMENT), ("a.cl", INCLUDER), ("cllint.toml", settings)]);
    assert_eq!(folder.faults("lib/twice.cl")[0], "lib/twice.cl:1 undeclared");
}

//! `cllint: ignore` comments.

use crate::support::{Folder, NONE};

fn faults(source: &str) -> Vec<String> {
    Folder::with(&[("a.cl", source)]).faults("")
}

#[test]
fn a_comment_covers_its_line_or_the_next() {
    let source = "kernel void k(global int *x) {
        x[0] = first; // cllint: ignore[undeclared] the host adds it
        x[1] = second;
        // cllint: ignore[undeclared] a reason
        // that goes on
        x[2] = third;
        /* cllint: ignore[undeclared] */ x[3] = fourth;
        x[4] = fifth;
    }";
    assert_eq!(faults(source), ["a.cl:3 undeclared", "a.cl:8 undeclared"]);
}

#[test]
fn ignore_file_covers_its_own_file_only() {
    let header = "int f(void) { return first; }\n// cllint: ignore-file[undeclared]\n";
    let folder = Folder::with(&[
        ("h.h", header),
        ("a.cl", "#include \"h.h\"\nint g(void) { return second; }"),
    ]);
    assert_eq!(folder.faults(""), ["a.cl:2 undeclared"]);
}

#[test]
fn one_that_hides_nothing_is_reported() {
    for comment in ["ignore[undeclared]", "ignore-file[undeclared]", "ignore[undeclard]", "ignore"]
    {
        assert_eq!(
            faults(&format!("// cllint: {comment}\n")),
            ["a.cl:1 unused-suppression"],
            "{comment}"
        );
    }
    let half_used = "int f(void) { return nothing; } // cllint: ignore[undeclared, swizzle]";
    assert_eq!(faults(half_used), ["a.cl:1 unused-suppression"]);
}

#[test]
fn one_that_another_build_may_need_is_not_reported() {
    assert_eq!(faults("// cllint: ignore-file[device-build]\n"), NONE);
    assert_eq!(faults("#ifdef OTHER\nint x = y; // cllint: ignore[undeclared]\n#endif\n"), NONE);
    let folder =
        Folder::with(&[("a.cl", "int f(void) { return N; } // cllint: ignore[missing-define]")]);
    folder.write("cllint.toml", "[[programs]]\nfiles = ['a.cl']\nvariants = ['', '-D N']");
    assert_eq!(folder.faults(""), NONE);
}

#[test]
fn text_in_a_string_is_no_comment() {
    let source = "kernel void k(void) { printf(\"// cllint: ignore[undeclared] %d\", nothing); }";
    assert_eq!(faults(source), ["a.cl:1 undeclared"]);
}

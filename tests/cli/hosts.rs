//! Kernels in host code. The `hosts` crate tests the forms of strings.

use crate::support::{BAD, Folder, GOOD, NONE};

const PLAIN_C: &str = "int main(int count, char **words) { return not_opencl; }\n";

/// The kernel's line 3 is the file's line 4.
fn python(kernel: &str) -> String {
    format!("import pyopencl as cl\ncl.Program(ctx, \"\"\"{kernel}\"\"\").build()\n")
}

#[test]
fn folders_are_searched_unless_a_setting_says_not_to() {
    let folder =
        Folder::with(&[("a.py", &python(BAD)), ("main.c", PLAIN_C), ("b.rs", "fn f() {}")]);
    assert_eq!(folder.faults("."), ["a.py:4 image-access"]);
    folder.write("cllint.toml", "host-files = false");
    assert_eq!(folder.faults("."), NONE);
    assert_eq!(folder.faults("a.py b.rs"), ["a.py:4 image-access"]);
}

#[test]
fn a_named_c_file_is_opencl_c_unless_it_holds_a_kernel_string() {
    let folder = Folder::with(&[
        ("kernel.h", BAD),
        ("host.c", &format!("char *s = R\"({BAD})\";\n{PLAIN_C}")),
    ]);
    assert_eq!(
        folder.faults("host.c kernel.h"),
        ["host.c:3 image-access", "kernel.h:3 image-access"]
    );
    assert_eq!(folder.faults("--host-only host.c kernel.h"), ["host.c:3 image-access"]);
}

#[test]
fn a_fix_edits_the_string() {
    let folder = Folder::with(&[("a.py", &python(BAD))]);
    assert_eq!(folder.run("--fix --unsafe-fixes a.py").status, 0);
    assert_eq!(folder.read("a.py"), python(GOOD));
}

#[test]
fn a_baseline_hides_a_finding_in_a_string() {
    let folder = Folder::with(&[("a.py", &python(BAD))]);
    folder.run("--write-baseline known.json a.py");
    folder.write("a.py", format!("# Moved down.\n{}", python(BAD)));
    assert_eq!(folder.faults("--baseline known.json a.py"), NONE);
}

#[test]
fn a_skipped_string_is_named_under_verbose() {
    let folder =
        Folder::with(&[("a.py", "\nT = 'kernel void k() { {% if x %} f(); {% endif %} }'")]);
    assert!(!folder.run("a.py").stderr.contains("skipped"));
    let run = folder.run("-v a.py");
    assert!(
        run.status == 0 && run.stderr.contains("a.py:2: kernel string skipped, as it is a Mako")
    );
}

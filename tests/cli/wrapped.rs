//! Kernel files that are wrapped for a C or C++ host to include.

use crate::support::{Folder, NONE};

/// Each has `sqrtf`, which is not declared, on line 3.
const FORMS: [&str; 5] = [
    "R\"(\nfloat root(float x) {\n  return sqrtf(x); }\n)\"\n",
    "R\"a(float root(float x) {\n)a\" R\"b(\n  return sqrtf(x); })b\"\n",
    "#pragma once\nconst std::string source = R\"(float root(float x) {\n  return sqrtf(x); })\";\n",
    "\"#define TEXT \\\"a\\\"\\n\"\n\"float root(float x) {\\n\"\n\"\\treturn sqrtf(x); }\\n\"\n",
    "const char *lines[] = {\n\"float root(float x) {\\n\",\n\"  return sqrtf(x); }\\n\" };\n",
];

#[test]
fn an_included_file_is_checked_and_fixed_within_its_wrapper() {
    let user =
        "#include \"root.cl\"\nkernel void k(global float *x) { x[get_global_id(0)] = root(2); }";
    for form in FORMS {
        let folder = Folder::with(&[("root.cl", form), ("k.cl", user)]);
        assert_eq!(folder.faults("k.cl"), ["root.cl:3 undeclared"], "{form}");
        folder.run("--fix --unsafe-fixes k.cl");
        assert_eq!(folder.read("root.cl"), form.replace("sqrtf", "sqrt"));
        assert_eq!(folder.faults(""), NONE, "{form}");
    }
}

#[test]
fn a_file_by_itself_is_checked_within_its_wrapper() {
    for form in FORMS {
        let folder = Folder::with(&[("root.cl", &form.replace("sqrtf(x)", "x % 2"))]);
        assert_eq!(folder.faults(""), ["root.cl:3 type-mismatch"], "{form}");
    }
}

#[test]
fn a_kernel_may_include_a_string_of_its_own() {
    let user = "kernel void k(int n) { printf(\n#include \"format.h\"\n, n); }";
    let folder = Folder::with(&[("format.h", "\"%d items\"\n\"\\n\"\n"), ("k.cl", user)]);
    assert_eq!(folder.faults("k.cl"), NONE);
}

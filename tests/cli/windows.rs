//! Files that work on Windows, or in an editor there, and not with a driver elsewhere.

use crate::support::{Folder, NONE};

#[test]
fn a_comment_that_swallows_a_line_of_code_is_named() {
    let folder = Folder::with(&[]);
    let faults = |lines: &[u8]| {
        folder.write("k.cl", [b"kernel void k(void) {\n", lines, b"\n}\n"].concat());
        folder.faults("")
    };
    // The last character is Shift-JIS, and its second byte a backslash.
    assert_eq!(faults(b"// \x8b\x40\x94\x5c\r\nreturn;"), ["k.cl:2 preprocessor"]);
    assert_eq!(faults(b"// in C:\\dir\\\nreturn;"), ["k.cl:2 preprocessor"]);
    assert_eq!(faults(b"// /---\\\n// \\---/"), NONE);
    assert_eq!(faults(b"// #define STOP \\\n  { \\\n return; }"), NONE);
    assert_eq!(faults(b"#if 0\n// a \\\nreturn;\n#endif"), NONE);
}

#[test]
#[cfg(target_os = "linux")]
fn an_include_in_another_case_or_with_a_backslash_gets_its_spelling() {
    for written in ["inc/common.H", "Inc\\Common.h"] {
        let folder =
            Folder::with(&[("Inc/Common.h", ""), ("k.cl", &format!("#include \"{written}\""))]);
        let run = folder.run("k.cl");
        assert!(run.stdout.contains("write `Inc/Common.h`"), "{}", run.stdout);
    }
}

use cllint_base::source::SourceFile;

use super::{Files, Fixture, program};

/// Sources with one finding each. The `clang` test holds its line and severity to clang's.
pub(super) const CASES: &[(&str, &str)] = &[
    ("\n#error bad  size", "2: error preprocessor: #error bad size"),
    ("#warning slow", "1: warning preprocessor: #warning slow"),
    ("#inlcude <a.h>", "1: error preprocessor: unknown directive `#inlcude`"),
    ("#include \"a.h\"\n#error then", "1: error preprocessor: cannot find the include `a.h`"),
    ("#include a.h", "1: error preprocessor: expected a file name"),
    ("#include <stdio.h>", "1: error unsupported-c: the standard header `stdio.h`"),
    ("#define", "1: error preprocessor: `#define` needs a macro name"),
    ("#undef 3", "1: error preprocessor: `#undef` needs a macro name, not `3`"),
    ("#define defined", "1: error preprocessor: `defined` cannot be a macro name"),
    ("#define F(a, a)", "1: error preprocessor: duplicate macro parameter `a`"),
    ("#define F(a b)", "1: error preprocessor: expected `,` or `)`"),
    ("#define F(a,)", "1: error preprocessor: expected a name"),
    ("#define F(a", "1: error preprocessor: the macro's parameter list has no `)`"),
    ("#define F(a) \\\n #b", "2: error preprocessor: `#` must be followed"),
    ("#define A a ##", "1: error preprocessor: `##` needs a token on each side"),
    ("#define A+1", "1: warning preprocessor: the macro name `A` needs a space"),
    (
        "#define A 1 + 1\n#define A  1  + 1\n#define A 1+1",
        "3: warning preprocessor: macro `A` is redefined",
    ),
    (
        "#define F(a, b)\nF(1\n)",
        "3: error preprocessor: macro `F` takes 2 arguments, but is given 1",
    ),
    (
        "#define F(a)\nF(1,\n2\n)",
        "3: error preprocessor: macro `F` takes 1 argument, but is given 2",
    ),
    ("#define F(a)\nF(1\n\n", "2: error preprocessor: the arguments of macro `F` have no `)`"),
    ("#define F(a)\nF(\n#pragma unroll\n)", "3: error preprocessor: `#pragma` is inside"),
    ("#define C(a) a ## -\n\nC(+)", "3: error preprocessor: pasting `+` and `-` gives `+-`"),
    ("\n#if 1\n\n", "2: error preprocessor: `#if` has no `#endif`"),
    ("#ifdef A\n\n", "1: error preprocessor: `#ifdef` has no `#endif`"),
    ("#endif", "1: error preprocessor: `#endif` has no `#if`"),
    ("#if 1\n#else\n#else\n#endif", "3: error preprocessor: `#else` comes after `#else`"),
    ("#if 1\n#endif A", "2: warning preprocessor: `#endif` ignores the rest of its line"),
    ("#if\n#endif", "1: error preprocessor: expected a value"),
    ("#if 1 2\n#endif", "1: error preprocessor: expected an operator"),
    ("#if A = 2\n#endif", "1: error preprocessor: expected an operator"),
    ("#if (1\n#endif", "1: error preprocessor: expected `)`"),
    ("#if 1.0\n#endif", "1: error preprocessor: `1.0` in the condition is not an integer"),
    ("#if 1 % 0\n#endif", "1: error preprocessor: the condition divides by zero"),
    ("#if F(1)\n#endif", "1: error preprocessor: function-like macro `F` is not defined"),
    ("#if defined\n#endif", "1: error preprocessor: `defined` needs a macro name"),
    ("#line x", "1: error preprocessor: `#line` needs a line number"),
    ("_Pragma(1)", "1: error preprocessor: `_Pragma` needs one string literal"),
    (
        "#pragma OPENCL EXTENSION cl_khr_fp16 enable",
        "1: warning preprocessor: this pragma is ignored",
    ),
    ("\n/* open\n", "2: error syntax: this comment has no `*/`"),
    ("#define UNUSED @\n@", "2: error syntax: stray `@`"),
    ("constant int a = 1 \u{2212} 2;", "1: error syntax: stray character U+2212 (minus sign)"),
    ("constant\u{a0}int a = 1;", "1: warning syntax: stray character U+00A0 (no-break space)"),
];

#[test]
fn each_fault_gives_one_finding() {
    for (source, expected) in CASES {
        let summary = Fixture::of(source).summary();
        assert!(summary.starts_with(expected) && !summary.contains('\n'), "{source}\n{summary}");
    }
}

#[test]
fn variadic_macros_are_a_warning_before_3_0() {
    let fixture = Fixture::run(&program("#define V(...)", "-cl-std=CL2.0"), &Files(&[]));
    assert_eq!(
        fixture.summary(),
        "1: warning unsupported-c: variadic macro `V` needs OpenCL C 3.0"
    );
}

#[test]
fn a_missing_include_says_where_it_was_sought() {
    let fixture = Fixture::run(&program("a\n#include \"x.h\"\nb", "-I inc"), &Files(&[]));
    assert_eq!(fixture.findings()[0].notes, ["it was sought in `src`, `inc`, the working folder"]);
    assert_eq!(fixture.output().missing_includes, ["x.h"]);
    assert_eq!(fixture.output().reliable_until, Some(fixture.token("b")));
}

#[test]
fn a_header_that_clang_brings_along_is_a_warning() {
    let fixture = Fixture::of("#include <stdbool.h>\na\n#include <stddef.h>\nb");
    assert_eq!(fixture.summary().matches("warning unsupported-c").count(), 2);
    assert_eq!(fixture.output().reliable_until, Some(fixture.token("b")));
}

#[test]
fn a_faulty_option_is_reported_at_the_start_of_the_file() {
    let summary = Fixture::run(&program("\n\na", "-D 'F(x=1'"), &Files(&[])).summary();
    assert!(summary.starts_with("1: error preprocessor: in a `-D` option: expected"), "{summary}");
}

#[test]
fn pasted_characters_are_fixed_wherever_they_are_spelled() {
    let source = "#define\u{a0}A 1 \u{2013} 2\nint\u{200b} a\u{ff1b} A f(\u{201c}x\u{201d})";
    let fixture = Fixture::of(source);
    let fixes = fixture.findings().into_iter().map(|finding| finding.fix.unwrap());
    let mut edits = Vec::from_iter(fixes.flat_map(|fix| fix.edits));
    edits.sort_by_key(|edit| edit.location.range.start);
    let mut fixed = source.to_owned();
    for edit in edits.iter().rev() {
        let range = &edit.location.range;
        fixed.replace_range(range.start as usize..range.end as usize, &edit.text);
    }
    assert_eq!(fixed, "#define A 1 - 2\nint a; A f(\"x\")");
    assert!(fixture.text().starts_with("int a ; 1 - 2"));
}

#[test]
fn findings_do_not_depend_on_how_a_file_was_saved() {
    let plain = "// note\n#define A 1 \\\n + 2\n\tA /* note */\n#error here\nA";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{plain}").encode_utf16().flat_map(to_bytes))
    };
    let with_comment =
        |bytes: &[u8]| Vec::from_iter(plain.split("note").map(str::as_bytes)).join(bytes);
    let saved = [
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace("\\\n", "\\ \t\n").replace("\tA", "\x0cA").into_bytes(),
        format!("\u{feff}{plain}\n").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        with_comment(b"caf\xe9"),
        with_comment(b"\xc4\xda\xba\xcb"),
    ];
    for bytes in saved {
        let fixture = Fixture::of(SourceFile::decode("k.cl", &bytes).text());
        assert_eq!(fixture.text(), "1 + 2 1 + 2");
        assert_eq!(fixture.summary(), "5: error preprocessor: #error here");
    }
    assert_eq!(Fixture::of("").summary(), "");
}

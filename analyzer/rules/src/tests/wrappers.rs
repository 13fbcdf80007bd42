use cllint_base::source::SourceFile;
use proptest::prelude::*;

use crate::testing::{findings, fixed};

fn unwrapped(text: &str) -> Option<String> {
    let file = SourceFile::new("a.cl", text);
    file.wrapper().map(|_| file.unwrapped_text().into_owned())
}

#[test]
fn reads_each_form_and_keeps_the_lines() {
    for (text, code) in [
        ("// Licence\nR\"(\nint a;\n)\"\n", "\n\nint a;\n"),
        ("R\"x(int )\"; a)x\" /* split */ R\"(b;)\";", "int )\"; ab;"),
        ("#pragma once\nstatic const char *const kernel = R\"(int a;)\";", "\nint a;"),
        ("namespace a {\nconst std::string b(R\"(int a;)\");\n}", "\nint a;"),
        ("\"int f() {\\n\"\n\n\"\\tg(\\\"\\\\n\\x41\\\");}\\0\"", "int f() {\n\n\tg(\"\\nA\");}"),
        ("const char *a[] = {\"int f() \\\n{\\n\",\n\"}\", 0};", "int f() {\n\n}"),
        ("auto a = \"-D N\";\nauto b = \"int f() {}\";", "\nint f() {}"),
        ("extern \"C\" const char *a;\nconst char *a = R\"(b)\";\nint n = sizeof(a);", "\nb"),
        ("auto a = R\"(int b = )\" TEXT(N) + std::string(\";\");", "int b = TEXT;"),
        ("R\"(a)\"\n#if A\n\"b\"\n#else\n#endif\n", "a\n#if A\nb\n#else\n#endif\n"),
    ] {
        assert_eq!(unwrapped(text).as_deref(), Some(code), "{text}");
    }
}

#[test]
fn leaves_opencl_c_and_host_code_alone() {
    for text in [
        "\"%d items\\n\"\n\"%d more\\n\"",
        "constant char text[] = \"void f() {}\";",
        "const char name[] = \"fill\";",
        "kernel void k() { printf(\"void f() {}\"); }",
        "char f() { return \"void f() {}\"[0]; }",
        "const char *a = R\"(int a;)\";\nint main() {}",
        "#ifndef __OPENCL_VERSION__\nR\"(\n#endif\nint a;\n#ifndef __OPENCL_VERSION__\n)\"\n#endif",
    ] {
        assert_eq!(unwrapped(text), None, "{text}");
    }
}

#[test]
fn places_findings_in_the_file() {
    let source = "\"#define ONE \\\\\\n\"\n\"1\\n\"\n\"in\" \"t f(void) { // one\\n\"\n\"\\treturn ONE + two; }\"";
    let found = Vec::from_iter(findings(source).into_iter().map(|it| it.location));
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!((found[0].text(), found[0].start().line), ("two", 4));
}

#[test]
fn fixes_stay_within_a_literal() {
    let source = "\"float f(float x) { return sqrtf(x) + sq\"\n\"rtf(x) + expf(x); }\"";
    assert_eq!(fixed(source), source.replace("expf", "exp").replace("sqrtf", "sqrt"));
    let split = "\"float f(float x) { return sq\"\n\"rtf(x); }\"";
    assert_eq!(fixed(split), split);
    // The `)` that is missing would end the raw string.
    let file = SourceFile::new("a.cl", "R\"(f(a\"b\";)\"");
    assert!(!file.allows_edit(6..6, ")") && file.allows_edit(9..9, ")"));
    assert!(!file.allows_edit(0..0, "#define A\n"));
}

proptest! {
    #[test]
    fn the_code_is_as_long_as_the_file(
        text in r#"(R"\(|\)"|"|\\|\\x4|\n|\r|é|;|#if|#endif|f\(\) \{|char a=| ){0,14}"#
    ) {
        let file = SourceFile::new("a.cl", text);
        prop_assert_eq!(file.code().len(), file.text().len());
        file.unwrapped_text();
        findings(file.text());
    }
}

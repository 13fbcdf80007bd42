//! Definitions, references and renames.

use super::{replaced, with_view};
use crate::{Occurrence, Refusal, View};

/// The text with each occurrence as the first letters of its usage.
fn marked(view: &View<'_>, occurrences: Vec<Occurrence>) -> String {
    let marks = occurrences
        .into_iter()
        .map(|it| (it.location.range, format!("{:?}", it.usage)[..3].to_uppercase()));
    replaced(view.file().text(), marks)
}

fn references(fixture: &str) -> String {
    with_view(fixture, |view, at| {
        let quick = marked(view, view.occurrences(at));
        assert_eq!(quick, marked(view, view.search(at, None).unwrap().occurrences()));
        quick
    })
}

fn declarations(fixture: &str) -> String {
    with_view(fixture, |view, at| marked(view, view.declarations(at)))
}

fn rename(fixture: &str, name: &str) -> Result<String, Refusal> {
    with_view(fixture, |view, at| {
        let places = view.search(at, Some(name)).unwrap().rename()?;
        Ok(replaced(view.file().text(), places.into_iter().map(|it| (it.range, name.to_owned()))))
    })
}

#[test]
fn references_respect_scopes_and_tell_writes_from_reads() {
    assert_eq!(
        references("void f(int2 $0x) { x.y = x.x; { int x; x = 1; } x++; } void g(int x);"),
        "void f(int2 DEF) { WRI.y = REA.x; { int x; x = 1; } WRI++; } void g(int x);",
    );
}

#[test]
fn members_tags_and_labels_are_names_too() {
    assert_eq!(
        references(
            "struct a { int n; }; struct b { int n; }; int f(struct b *p) { struct a v = { .n = p->n }; return v.$0n; }"
        ),
        "struct a { int DEF; }; struct b { int n; }; int f(struct b *p) { struct a v = { .REA = p->n }; return v.REA; }",
    );
    assert_eq!(
        references("struct $0s { int s; }; struct s f(void);"),
        "struct DEF { int s; }; struct REA f(void);"
    );
    assert_eq!(references("void f(void) { goto $0e; e: ; }"), "void f(void) { goto REA; DEF: ; }");
}

#[test]
fn a_function_has_declarations_and_a_definition() {
    assert_eq!(
        declarations("int f(void); int f(void) { return $0f(); }"),
        "int DEC(void); int DEF(void) { return f(); }"
    );
}

#[test]
fn a_macro_leads_to_the_definition_in_force() {
    assert_eq!(
        declarations("#define A 1\n#undef A\n#define A 2\nconstant int x = $0A;"),
        "#define A 1\n#undef A\n#define DEF 2\nconstant int x = A;",
    );
}

#[test]
fn half_typed_code_leads_to_its_declarations() {
    assert_eq!(declarations("void f(int n) { g($0n, + }"), "void f(int DEF) { g(n, + }");
}

#[test]
fn a_rename_reaches_macro_bodies_and_inactive_code() {
    assert_eq!(
        rename("int $0f(int a);\n#define CALL f(1)\n#define P(f) f\nint g(void) {\n#if 0\nf(2); s.f;\n#endif\nreturn CALL; }", "h").unwrap(),
        "int h(int a);\n#define CALL h(1)\n#define P(f) f\nint g(void) {\n#if 0\nh(2); s.f;\n#endif\nreturn CALL; }",
    );
    assert_eq!(
        rename("void f(int $0i) {\n#ifdef X\ni++;\n#endif\n}\nvoid g(int i) {\n#ifdef X\ni++;\n#endif\n}", "n").unwrap(),
        "void f(int n) {\n#ifdef X\nn++;\n#endif\n}\nvoid g(int i) {\n#ifdef X\ni++;\n#endif\n}",
    );
}

#[test]
fn a_macro_is_renamed_in_every_branch() {
    assert_eq!(
        rename("#ifndef N\n#define N 1\n#else\n#define N 2\n#endif\n#define M N\nconstant int x = $0N;", "K").unwrap(),
        "#ifndef K\n#define K 1\n#else\n#define K 2\n#endif\n#define M K\nconstant int x = K;",
    );
    assert_eq!(
        rename("#define F(a) $0a\n#define G(a) a", "b").unwrap(),
        "#define F(b) b\n#define G(a) a"
    );
}

#[test]
fn a_rename_that_a_macro_makes_unsafe_is_refused() {
    let refusal = |fixture| rename(fixture, "n").unwrap_err().to_string();
    assert_eq!(
        refusal("#define USE x++\nvoid f(int $0x) { USE; }\nvoid g(int x) { USE; }"),
        "through a macro, `x` at k.cl:1 also stands for something else",
    );
    assert_eq!(
        refusal("#define GET(s) get_##s\nint $0get_a(void);\nint f(void) { return GET(a)(); }"),
        "the macro called at k.cl:3 builds the name `get_a`, so it cannot be changed there",
    );
    assert!(
        refusal("#define $0A_1 1\n#define AT(i) A_##i\nconstant int x = AT(1);")
            .contains("builds the name")
    );
    assert!(
        refusal("#define PAIR(v) v + v##2\nint f(int $0a, int a2) { return PAIR(a); }")
            .contains("builds")
    );
    assert!(
        refusal("struct a { int $0m; }; struct b { int m; };\n#if 0\np->m\n#endif")
            .contains("inactive code")
    );
}

#[test]
fn a_word_that_is_only_pasted_is_no_use_of_the_name() {
    let fixture = "#define SECOND(v) v##2\nint f(int $0a, int a2) { return a + SECOND(a); }";
    assert!(rename(fixture, "n").unwrap().ends_with("(int n, int a2) { return n + SECOND(a); }"));
}

#[test]
fn only_the_users_own_names_are_renamed() {
    for fixture in
        ["float f(float x) { return $0sin(x); }", "// options: -D N=1\nconstant int x = $0N;"]
    {
        assert!(matches!(rename(fixture, "n"), Err(Refusal::NotDeclared(_))), "{fixture}");
    }
}

#[test]
fn the_new_name_must_be_free() {
    let fixture = "#define M 1\nint g(int c);\nint f(int $0a, int b) { return g(a); }";
    for name in ["b", "g", "M", "local", "float4", "1x", "a b", ""] {
        assert!(rename(fixture, name).is_err(), "{name}");
    }
    assert!(rename(fixture, "c").is_ok());
}

//! Outlines, folds, highlights and hints.

use super::{replaced, with_view};
use crate::Outline;

fn show(outline: &[Outline]) -> String {
    let entry = |it: &Outline| match &it.children[..] {
        [] => format!("{:?} {}", it.kind, it.name),
        children => format!("{:?} {} ({})", it.kind, it.name, show(children)),
    };
    outline.iter().map(entry).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_outline_nests_members_and_leaves_out_locals() {
    let fixture = "#define N 1\ntypedef struct { int a, b; } pair;\nenum e { X };\nconstant int c = 1, d = 2;\n\
        #define K(name) kernel void name##_k(void) { }\nK(made)\nint f(int p) { struct s { int m; } l; }";
    assert_eq!(
        with_view(fixture, |view, _| show(&view.outline())),
        "Macro N, Type pair (Field a, Field b), Enum e (Enumerator X), Variable c, Variable d, Macro K, Kernel made_k, Function f",
    );
}

#[test]
fn blocks_groups_comments_and_includes_fold() {
    let fixture = "#include \"a.h\"\n#include \"b.h\"\n// One\n// two.\n#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n  g(\n  x;\n}";
    let folds = with_view(fixture, |view, _| view.folds());
    let folds: Vec<_> =
        folds.iter().map(|it| format!("{:?} {}-{}", it.kind, it.first, it.last)).collect();
    assert_eq!(folds, ["Includes 1-2", "Comment 3-4", "Code 5-6", "Code 7-8", "Code 8-11"]);
}

#[test]
fn names_are_highlighted_by_what_they_are() {
    let fixture = "#define M(a) a\ntypedef struct s { float2 v; } t;\n#if 0\nt x;\n#endif\nfloat f(const t p) { return M(sin(p.v.x)); }";
    let text = with_view(fixture, |view, _| {
        let marks = view.highlights().into_iter().map(|it| {
            let traits = [(it.is_declaration, "+"), (it.is_read_only, "!"), (it.is_builtin, "@")];
            let traits: String = traits.iter().filter(|it| it.0).map(|it| it.1).collect();
            (it.range, format!("{:?}{traits}", it.kind))
        });
        replaced(view.file().text(), marks)
    });
    assert_eq!(
        text,
        "#define Macro+(Parameter) Parameter\ntypedef struct Record+ { Type@ Field+; } Type+;\n#if 0\nInactive#endif\n\
         Type@ Function+(const Type Parameter+!) { return Macro(Function@(Parameter!.Field.Swizzle@)); }",
    );
}

#[test]
fn hints_name_the_parameters_that_the_call_does_not() {
    let fixture = "#define N 2\n#define CALL g(1, 2)\nint g(int width, int height);\n\
        float f(int width, float x) { g(width, N); CALL; return clamp(sin(x), 0.0f, 1.0f); }";
    let text = with_view(fixture, |view, _| {
        let hints = view.hints(0..u32::MAX).into_iter();
        replaced(
            view.file().text(),
            hints.map(|it| (it.offset..it.offset, format!("{}: ", it.parameter))),
        )
    });
    assert!(
        text.ends_with(
            "g(width, height: N); CALL; return clamp(sin(x), minval: 0.0f, maxval: 1.0f); }"
        ),
        "{text}"
    );
    assert!(text.contains("CALL g(1, 2)"));
}

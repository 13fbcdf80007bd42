use super::with_view;

fn labels(fixture: &str) -> Vec<String> {
    let found = with_view(fixture, |view, offset| view.completions(offset, false));
    found.into_iter().flat_map(|found| found.items).map(|item| item.label).collect()
}

#[track_caller]
fn offers(fixture: &str, wanted: &str, unwanted: &str) {
    let labels = labels(fixture);
    for word in wanted.split_whitespace() {
        assert_eq!(
            labels.iter().filter(|label| *label == word).count(),
            1,
            "`{word}` in {labels:?}"
        );
    }
    for word in unwanted.split_whitespace() {
        assert!(!labels.iter().any(|label| label == word), "`{word}` is offered");
    }
}

#[test]
fn only_names_in_scope_are_offered() {
    offers(
        "#define N 1\nconstant int g = 1;\nvoid other(int o) { }\n\
         void f(int p) { int a; { int gone; } for (int i = 0; ; ) { } for (int j = 0; ; ) { $0 } int later; }\n\
         #define AFTER 1\nvoid next(void);",
        "N g other f p a j return float4 fmax get_global_id M_PI_F",
        "o gone i later next AFTER",
    );
    offers("void f(int p) { }\n$0", "f kernel", "p");
}

#[test]
fn names_are_offered_in_an_unfinished_function() {
    offers("void f(int count) { int cost = 1; if (co$0", "count cost cos", "sin");
    offers("void f(int count) { int cost = 1;\n co$0\n int x; }", "count cost", "");
}

#[test]
fn the_nearest_prefix_match_comes_first() {
    assert_eq!(labels("void f(int get_mine) { get_$0 }")[0], "get_mine");
}

#[test]
fn builtins_follow_the_target() {
    offers("void f(void) { work_$0 }", "", "work_group_all");
    offers("// options: -cl-std=CL2.0\nvoid f(void) { work_$0 }", "work_group_all", "");
}

#[test]
fn members_are_found_through_any_operand() {
    let types = "typedef struct s { float2 at; union { int n; float x; }; struct s *next; } t; t get(void);\n";
    for operand in [
        "v.",
        "p->",
        "p[i + 1].",
        "(*p).",
        "p->next->",
        "get().",
        "((t *)q)->",
        "((struct s *)q)->",
        "(p + 1)->",
        "a[0].",
    ] {
        offers(
            &format!("{types}void f(t v, t *p, void *q, int i) {{ t a[2]; i = {operand}$0\n}}"),
            "at n x next",
            "v fmax",
        );
    }
}

#[test]
fn swizzles_fit_the_vector() {
    offers("void f(float2 v) { v.$0 }", "x y xy s0 s1 lo hi even odd", "z s2 r");
    offers("void f(float3 v) { v.zy$0; }", "zy zyx zyz", "zyw");
    offers("void f(int8 v) { v.$0 }", "s7 s0123 s01234567", "x s8 s01234");
    offers("void f(int8 v) { v.lo.$0 }", "w", "s4");
    offers("// options: -cl-std=CL3.0\nvoid f(float4 v) { v.$0 }", "rgb a", "");
    offers("void f(image2d_t i) { read_imagef(i, (int2)0).$0 }", "w", "s4");
    offers("#define ID(x) x\nvoid f(float2 v) { ID(v.$0); }", "y", "z");
}

#[test]
fn directives_have_their_own_words() {
    offers("#define M(size) int sum = s$0", "size sum sin", "");
    offers("#$0", "include define pragma", "float");
    offers("#pragma OPENCL EXTENSION cl_$0", "cl_khr_fp64", "");
    offers("#pragma OPENCL EXTENSION cl_khr_fp64 : $0", "enable", "cl_khr_fp64");
    offers("#define MINE\n#ifdef $0\n#endif", "MINE cl_khr_fp64", "fmax");
}

#[test]
fn tags_and_labels_follow_their_keywords() {
    offers("struct a { int x; }; union b { int x; }; struct $0", "a", "b int");
    offers("void f(void) { again: ; goto $0; }", "again", "f");
}

#[test]
fn comments_literals_and_comparisons_get_nothing() {
    for fixture in [
        "// fl$0",
        "/* fl$0 */",
        "constant char *s = \"fl$0\";",
        "constant float f = 1.$0",
        "constant float f = 1.0f$0",
    ] {
        assert_eq!(labels(fixture), [""; 0], "{fixture}");
    }
    assert!(with_view("void f(int a) { a >$0 }", |view, at| view.completions(at, true)).is_none());
}

/// The active signature, with its active parameter in brackets.
fn signature(fixture: &str) -> Option<String> {
    let help = with_view(fixture, |view, offset| view.signature_help(offset))?;
    let signature = &help.signatures[help.active_signature];
    let range = signature.parameters[signature.parameter_for(help.argument)?].clone();
    let label = &signature.label;
    Some(format!("{}[{}]{}", &label[..range.start], &label[range.clone()], &label[range.end..]))
}

#[test]
fn signature_help_follows_the_arguments() {
    let of = |call: &str| {
        signature(&format!(
            "#define M(a, ...) a\n#define ALIAS g\nint g(int a, float *b);\nvoid f(float x) {{ {call} }}"
        ))
    };
    assert_eq!(of("fma(x, $0").unwrap(), "gentype fma(gentype a, [gentype b], gentype c)");
    assert_eq!(of("g(fmax(x, x), (1 + $0").unwrap(), "int g(int a, [private float *b])");
    assert_eq!(of("g((int2)(1, $0").unwrap(), "int g([int a], private float *b)");
    assert_eq!(of("ALIAS($0)").unwrap(), "int g([int a], private float *b)");
    assert_eq!(of("M(1, 2, $0)").unwrap(), "M(a, [...])");
    assert!(of("printf(\"\", 1, $0").unwrap().ends_with("[...])"));
    assert_eq!(of("g(1, 0); $0"), None);
}

#[test]
fn a_vendors_names_wait_for_their_prefix() {
    let crowd = labels("void f(void) { barr$0 }").into_iter().filter(|it| it.starts_with("intel_"));
    assert_eq!(crowd.count(), 0);
    offers("void f(void) { intel_sub_group_sh$0 }", "intel_sub_group_shuffle", "");
}

//! Code that parses, and the tree that it gives.

use super::*;

#[track_caller]
fn assert_trees(outcome: impl Fn(&str) -> (String, Vec<String>), cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|&(source, tree)| (source, tree, outcome(source)))
        .filter(|(_, expected, (tree, faults))| tree != expected || !faults.is_empty())
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn operators_bind_as_in_c() {
    assert_trees(
        body_outcome,
        &[
            ("a = b += c;", "<a = <b Add= c>>;"),
            ("a - b - c * 2 % 3;", "<<a Subtract b> Subtract <<c Multiply 2> Remainder 3>>;"),
            ("a || b && c | 1 ^ 2 & 3;", "<a Or <b And <c BitOr <1 BitXor <2 BitAnd 3>>>>>;"),
            ("a == b < c >> 1 + 2;", "<a Equal <b Less <c ShiftRight <1 Add 2>>>>;"),
            ("a ? b, c : a ? 1 : 2;", "<a ? <b, c> : <a ? 1 : 2>>;"),
            ("a ?: b = c, 1, 2;", "<<<<a ? a : b> = c>, 1>, 2>;"),
            ("-a++ * *--b;", "<<Minus <PostIncrement a>> Multiply <Deref <PreDecrement b>>>;"),
            ("&a.x->y[1](2, 'c');", "<AddressOf a.x->y[1](2, 'c')>;"),
            ("sizeof (T) * sizeof a + 1;", "<<<Sizeof type T> Multiply <Sizeof a>> Add 1>;"),
            ("sizeof (a)[0] - vec_step(V);", "<<Sizeof (a)[0]> Subtract <VecStep type V>>;"),
            (r#"g("x" "y", true);"#, r#"g("x" "y", true);"#),
        ],
    );
}

#[test]
fn known_types_decide_between_casts_and_operations() {
    assert_trees(
        body_outcome,
        &[
            ("(T)-1; (a)-1;", "<<Minus 1> as T>; <(a) Subtract 1>;"),
            ("T * x; a * b;", "T* 'x; <a Multiply b>;"),
            ("(T)(a, b); (a)(b, c);", "<(<a, b>) as T>; (a)(b, c);"),
            ("(global T *const)a + 1;", "<<a as global T* const> Add 1>;"),
            ("(T[]){1, 2}[a];", "<T[] {1, 2}>[a];"),
        ],
    );
}

#[test]
fn vector_literals_bind_as_postfix_expressions() {
    assert_trees(
        body_outcome,
        &[
            ("(V)(a, (float2)(b), c).x;", "<V of a, <float2 of b>, c>.x;"),
            ("-(const int2)(a, b) * 2;", "<<Minus <const int2 of a, b>> Multiply 2>;"),
            ("(V)(float)a; (V)a;", "<<a as float> as V>; <a as V>;"),
            ("(V *)(a); (V)({ a; });", "<(a) as V*>; <{a;} as V>;"),
            ("(__typeof__(a))(a, b, c);", "<__typeof__(a) of a, b, c>;"),
            ("(V)((T)a); (V)(U)a;", "<V of <a as T>>; <<a as U> as V>;"),
            (
                "typedef int W __attribute__((ext_vector_type(2))); (W)(a, b);",
                "typedef int 'W @ext_vector_type(2); <W of a, b>;",
            ),
        ],
    );
}

#[test]
fn a_type_name_can_be_hidden() {
    assert_trees(
        body_outcome,
        &[
            ("{ int T; T * a; } T * a;", "{int 'T; <T Multiply a>;} T* 'a;"),
            ("T T = 1, x = (T) - 1;", "T 'T = 1, 'x = <(T) Subtract 1>;"),
            ("float x, *T, V[2];", "float 'x,* 'T,[2] 'V;"),
            ("for (int T = 0; T; T++) T; T x;", "for int 'T = 0; T; <PostIncrement T> T; T 'x;"),
            ("struct T { T T; } x; x.T; T y;", "struct T {T 'T;} 'x; x.T; T 'y;"),
            ("int (T); T++;", "int 'T; <PostIncrement T>;"),
            ("for (int i, T, j = T;;);", "for int 'i, 'T, 'j = T;; ;"),
            ("int __attribute__((V)) x, __attribute__((y)) z;", "int @V() 'x, 'z @y();"),
            ("{ __typeof__(a) T; } int __attribute__((y)) T;", "{__typeof__(a) 'T;} int @y() 'T;"),
            ("void g(int T), h(T x);", "void(int 'T) 'g,(T 'x) 'h;"),
            ("T: goto T;", "T: goto T;"),
            ("enum { T, U = T * 2 }; T * a;", "enum {T, U = <T Multiply 2>}; <T Multiply a>;"),
            ("void g(int T); T x;", "void(int 'T) 'g; T 'x;"),
            ("unsigned uint; uint++;", "unsigned 'uint; <PostIncrement uint>;"),
        ],
    );
}

#[test]
fn an_undeclared_name_is_a_type_only_where_it_must_be() {
    assert_trees(
        body_outcome,
        &[
            ("U x; U *y = 0; U (*z)[2];", "U 'x; U* 'y = 0; U[2]* 'z;"),
            ("SPACE float *RESTRICT p;", "SPACE float* RESTRICT 'p;"),
            ("(U)a; (U)-a; (U *)a; (U)(a);", "<a as U>; <(U) Subtract a>; <a as U*>; (U)(a);"),
            ("U * a + 1; U(a);", "<<U Multiply a> Add 1>; U(a);"),
            ("void g(U, const U, U *, U u);", "void(U, const U, U*, U 'u) 'g;"),
            ("const x = 1;", "const 'x = 1;"),
        ],
    );
}

#[test]
fn statements() {
    assert_trees(
        body_outcome,
        &[
            ("if (a) if (b) ; else c;", "<if a <if b ; else c;>>"),
            ("do a; while (b); while (a) break;", "do a; while b; while a break;"),
            ("for (;;) continue; for (a;; b) {}", "for ;; continue; for a;; b {}"),
            (
                "switch (a) { case 1 ... 2: case a ? 3 : 4: int x; default: }",
                "switch a {case 1..2: case <a ? 3 : 4>: int 'x; default: ;}",
            ),
            ("return; return a, b;", "return; return <a, b>;"),
            ("\n#pragma unroll 2 * 2\nfor (;;);", "unroll <2 Multiply 2> for ;; ;"),
            ("if (a)\n#pragma nounroll\nwhile (b);", "<if a unroll while b ;>"),
            ("__attribute__((opencl_unroll_hint(2))) for (;;);", "@opencl_unroll_hint(2) for ;; ;"),
            ("__attribute__((unused)) T x; [[likely]] return;", "@unused() T 'x; return;"),
            (r#"__asm__ volatile("" : [o] "=r"(a) : "r"(b), "r"(c) : "cc");"#, "asm a : b, c;"),
            (r#"__asm("" ::: "memory");"#, "asm  : ;"),
            (
                "a = __extension__ ({ __label__ l; int t = b; t; });",
                "<a = {labels; int 't = b; t;}>;",
            ),
        ],
    );
}

#[test]
fn newer_and_rarer_expressions() {
    assert_trees(
        body_outcome,
        &[
            ("int (^g)(int) = ^(int T) { return T; };", "int(int)^ 'g = ^(int 'T) {return T;};"),
            ("g(^{ a; }, ^T (void) { });", "g(^() {a;}, ^T(void) {});"),
            ("_Generic(a, T: 1, default: 2);", "<a selects type T, 1, default, 2>;"),
            ("goto *(a && b ? &&x : &&y);", "goto *(<<a And b> ? &&x : &&y>);"),
            ("_Generic(T, T: 1);", "<type T selects type T, 1>;"),
            ("_Generic(a, enum e: 1);", "<a selects type enum e, 1>;"),
            ("__builtin_astype(a, V);", "__builtin_astype(a, type V);"),
            (
                "T x[] = { [0 ... 1].y = 1, y: {2}, {}, };",
                "T[] 'x = {[0..1], .y = 1, .y = {2}, {}};",
            ),
        ],
    );
}

#[test]
fn declarations() {
    assert_trees(
        |source| outcome(Version::V2_0, source),
        &[
            ("int *a[3], (*b)[2][4];;", "int*[3] 'a,[4][2]* 'b; ;"),
            (
                "void kernel f(int global *restrict p) {}",
                "void kernel(int global* restrict 'p) 'f {}",
            ),
            ("int f(int a[static 2], int[*], ...);", "int(int[2 static] 'a, int[?], ...) 'f;"),
            ("void f(read_only pipe int p);", "void(read_only pipe int 'p) 'f;"),
            (
                "kernel __attribute__((vec_type_hint(int2), const)) void f() __attribute__((x)) {}",
                "kernel @vec_type_hint(type int2) @const() void() 'f @x() {}",
            ),
            (
                "struct __attribute__((packed)) s { int a:1, :2; union { int b; }; } __attribute__((x)) v;",
                "struct s {int 'a:1,:2; union {int 'b;};} @packed() @x() 'v;",
            ),
            ("struct s { int a; } f(void) { }", "struct s {int 'a;}(void) 'f {}"),
            ("struct s f(struct s *p) { }", "struct s(struct s* 'p) 'f {}"),
            ("int (__attribute__((x)) *p);", "int* 'p @x();"),
            ("void f(int[2] __attribute__((x)));", "void(int[2] @x()) 'f;"),
            ("struct s { int a, __attribute__((x)) b; };", "struct s {int 'a, 'b @x();};"),
            ("enum e : uchar { A, B = 2, };", "enum e {A, B = 2};"),
            ("_Alignas(8) __typeof__(1) x __asm__(\"y\");", "_Alignas(8) __typeof__(1) 'x;"),
            ("_Static_assert(1, \"m\");", "assert 1 \"m\";"),
            ("void f() { (T)-1; } typedef int T;", "void() 'f {<(T) Subtract 1>;} typedef int 'T;"),
        ],
    );
    assert_trees(
        |source| outcome(Version::V1_2, source),
        &[("void f(int pipe, int typeof, int asm);", "void(int 'pipe, int 'typeof, int 'asm) 'f;")],
    );
}

#[test]
fn generated_code_is_ordinary() {
    let sum = format!("a = {} 1;", "b + ".repeat(5_000));
    let branches = format!("if (a) b; {}", "else if (a) b; ".repeat(2_000));
    let table = format!("int t[] = {{ {} }};", "1, -2, ".repeat(50_000));
    for statements in [sum, branches, table] {
        with_parsed(Version::V1_2, &format!("{HEADER} {statements} }}"), |_, declarations| {
            let function = declarations.last().unwrap();
            assert!(function.diagnostics.is_empty() && function.ast.exprs.len() > 4_000);
        });
    }
}

#[test]
fn an_unfinished_declaration_waits_for_more_tokens() {
    for source in ["int a; int", "int a; void f() { {}", "int a; struct s {}"] {
        with_parsed(Version::V1_2, source, |input, _| {
            assert_eq!(parse_top_level(input, &mut Names::default(), TokenId(0), false).len(), 1);
        });
    }
}

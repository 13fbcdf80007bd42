//! Faulty code: one diagnostic for one mistake, and as much of a tree as can be saved.

use super::*;

/// Each case is a source, its one fault, and the tree that is left.
#[track_caller]
fn assert_faults(outcome: impl Fn(&str) -> (String, Vec<String>), cases: &[(&str, &str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|&(source, fault, tree)| {
            (source, (tree.to_owned(), vec![fault.to_owned()]), outcome(source))
        })
        .filter(|(_, expected, found)| expected != found)
        .map(|(source, _, (tree, faults))| format!("{source:?} gave {faults:?} and {tree}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn program_outcome(source: &str) -> (String, Vec<String>) {
    outcome(Version::V1_2, source)
}

#[test]
fn a_missing_semicolon_is_reported_on_the_line_that_lacks_it() {
    assert_faults(
        body_outcome,
        &[
            ("a = 1\nb = 2;", "1: syntax: expected `;` after `1`", "<a = 1>; <b = 2>;"),
            ("int x\nT y;", "1: syntax: expected `;` after `x`", "int 'x; T 'y;"),
            ("g(a)\nif (a) b;", "1: syntax: expected `;` after `)`", "g(a); <if a b;>"),
            (
                "return\nif (a);",
                "2: syntax: expected `;` or a value before `if`",
                "return; <if a ;>",
            ),
            ("return a", "1: syntax: expected `;` before `}`", "return a;"),
            ("do {} while (a)\nb;", "1: syntax: expected `;` after `)`", "do {} while a; b;"),
            ("for (a; b) c;", "1: syntax: expected `;` before `)`", "for a; b; c;"),
            ("struct s {}\nT x;", "1: syntax: expected `;` after `}`", "struct s {} T 'x;"),
            ("a = b:", "1: syntax: expected `;`, found `:`", "<a = b>;"),
        ],
    );
}

#[test]
fn one_wrong_token_is_repaired() {
    assert_faults(
        body_outcome,
        &[
            ("g((a, b);", "1: syntax: expected `)` before `;`", "g((<a, b>));"),
            ("g(a\nb);", "2: syntax: expected `,` before `b`", "g(a, b);"),
            ("g(a));", "1: syntax: did not expect `)` here", "g(a);"),
            ("a[b) = 1;", "1: syntax: expected `]`, found `)`", "<a[b] = 1>;"),
            ("a = b + ;", "1: syntax: expected an expression before `;`", "<a = <b Add ?>>;"),
            ("a = b ? 1 2;", "1: syntax: expected `:` before `2`", "<a = <b ? 1 : 2>>;"),
            (
                "if (g(a) { b; } else c;",
                "1: syntax: expected `)` before `{`",
                "<if g(a) {b;} else c;>",
            ),
            ("if (a)) { b; } else c;", "1: syntax: did not expect `)` here", "<if a {b;} else c;>"),
            ("if (a\nb = 1;", "2: syntax: expected `)` before `b`", "<if a <b = 1>;>"),
            ("T x[] = {1 2};", "1: syntax: expected `,` before `2`", "T[] 'x = {1, 2};"),
            ("T x[] = {1, 2; a;", "1: syntax: expected `}` before `;`", "T[] 'x = {1, 2}; a;"),
            ("int x y;", "1: syntax: expected `,` before `y`", "int 'x, 'y;"),
            ("int x 2];", "1: syntax: expected `[` before `2`", "int[2] 'x;"),
            ("a 1;", "1: syntax: expected `=` before `1`", "<a = 1>;"),
            ("T x (T)a;", "1: syntax: expected `=` before `(`", "T 'x = <a as T>;"),
            ("for int i;;) a;", "1: syntax: expected `(` before `int`", "for int 'i;; a;"),
            ("asm volatile(\"\");", "1: syntax: `asm` is not a keyword in OpenCL C", "asm  : ;"),
            (
                "T x = (T (a + b);",
                "1: syntax: a `)` is missing somewhere before `a`",
                "T 'x = <(<a Add b>) as T>;",
            ),
            ("T x[2 = {1};", "1: syntax: a `]` is missing somewhere before `{`", "T[2] 'x = {1};"),
            ("T x = (T a b c;", "1: syntax: did not expect `a` here", "T 'x = ?;"),
            ("case 1; a;", "1: syntax: expected `:`, found `;`", "case 1: a;"),
        ],
    );
}

#[test]
fn half_typed_code_keeps_its_tree() {
    assert_faults(
        body_outcome,
        &[
            ("a.\nint x;", "2: syntax: expected a name before `int`", "<a, ?>; int 'x;"),
            ("int x = a.", "1: syntax: expected a name before `}`", "int 'x = <a, ?>;"),
            (
                "g(a, \nreturn;",
                "2: syntax: expected an expression before `return`",
                "g(a, ?); return;",
            ),
            ("b = g(a[", "1: syntax: expected an expression before `}`", "<b = g(a[?])>;"),
            (
                "for (int i = 0; i <",
                "1: syntax: expected an expression before `}`",
                "for int 'i = 0; <i Less ?>; ;",
            ),
        ],
    );
}

#[test]
fn misplaced_statements() {
    assert_faults(
        body_outcome,
        &[
            ("if (a) b; c; else a;", "1: syntax: `else` has no `if`", "<if a b;> c; <if ? a;>"),
            ("if (a) int x;", "1: syntax: expected a statement before `int`", "<if a int 'x;>"),
            (
                "void g() {} g();",
                "1: syntax: a function cannot be defined inside another",
                "void() 'g; g();",
            ),
            (
                "\n#pragma unroll\na;",
                "3: syntax: expected a loop after `#pragma unroll`, found `a`",
                "{a;}",
            ),
            ("enum e {};", "1: syntax: expected a name before `}`", "enum e {};"),
        ],
    );
}

#[test]
fn unbalanced_braces_cost_one_error() {
    assert_faults(
        program_outcome,
        &[
            (
                "void f() { if (1) { f(); }\nvoid g()\n{}",
                "3: syntax: expected `}` before this function",
                "void() 'f {<if 1 {f();}>} void() 'g {}",
            ),
            (
                "void f() { while (1)\nint x; x; } }",
                "2: syntax: expected `{` before `int`",
                "void() 'f {while 1 {int 'x; x;}}",
            ),
            (
                "void f() {\n1;",
                "2: syntax: expected `}` before the end of the file",
                "void() 'f {1;}",
            ),
            (
                "void f() { if (1) 2; }\n3; }\nvoid g() {}",
                "2: syntax: `3` stands outside any function",
                "void() 'f {<if 1 2;> 3;} void() 'g {}",
            ),
            (
                "void f()\nint x; x; }",
                "1: syntax: expected `{` after `)`",
                "void() 'f {int 'x; x;}",
            ),
        ],
    );
}

#[test]
fn faults_at_program_scope_keep_the_names_declared() {
    assert_faults(
        program_outcome,
        &[
            ("f(int x) {}", "1: syntax: `f` has no return type", "?(int 'x) 'f {}"),
            ("void f(int x {}", "1: syntax: expected `)` before `{`", "void(int 'x) 'f {}"),
            (
                "void f(int x int y) {}",
                "1: syntax: expected `,` before `int`",
                "void(int 'x, int 'y) 'f {}",
            ),
            ("void f(int x,) {}", "1: syntax: expected a type before `)`", "void(int 'x, ?) 'f {}"),
            (
                "void f()\nvoid g() {}",
                "1: syntax: expected `;` after `)`",
                "void() 'f; void() 'g {}",
            ),
            (
                "int f(a, b) int *b, a; {}",
                "1: syntax: parameters are declared after their list, which is obsolete",
                "int(int 'a, int* 'b) 'f {}",
            ),
            ("int a; a = 1;", "1: syntax: expected a declaration, found a statement", "int 'a; ?;"),
            ("struct s { int a };", "1: syntax: expected `;` before `}`", "struct s {int 'a;};"),
        ],
    );
}

#[test]
fn a_header_that_is_cut_short_keeps_its_body() {
    let fault = |word| format!("2: syntax: expected `) {{` before `{word}`");
    assert_faults(
        program_outcome,
        &[
            (
                "void f(int a\nint x = a; x++; }",
                &fault("int"),
                "void(int 'a) 'f {int 'x = a; <PostIncrement x>;}",
            ),
            ("void f(int a,\nint x = a; }", &fault("int"), "void(int 'a) 'f {int 'x = a;}"),
            ("void f(int a\nif (a) { a; } }", &fault("if"), "void(int 'a) 'f {<if a {a;}>}"),
            (
                "void f(int a\nvoid g() {}",
                "2: syntax: expected `)` before `void`",
                "void(int 'a) 'f; void() 'g {}",
            ),
        ],
    );
}

#[test]
fn references_and_default_values_are_named_and_left_out() {
    let default = |it| format!("1: syntax: {it} has a default value, which only C++ allows");
    let reference = "1: syntax: `r` is declared as a reference, which only C++ has";
    assert_faults(
        program_outcome,
        &[
            (
                "struct s { int a[N] = {1, 2}, b = g(1, 2); };",
                &default("member `a`"),
                "struct s {int[N] 'a, 'b;};",
            ),
            (
                "void f(int a, int b = (1), int c = 2) {}",
                &default("parameter `b`"),
                "void(int 'a, int 'b, int 'c) 'f {}",
            ),
            (
                "void f(const float &r, int &n = 1) {}",
                reference,
                "void(const float 'r, int 'n) 'f {}",
            ),
            ("void f(int a) { int &r = a; }", reference, "void(int 'a) 'f {int 'r = a;}"),
        ],
    );
}

#[test]
fn a_keyword_used_as_a_name_is_reported_once() {
    let fault = |name| format!("1: reserved-name: `{name}` is a keyword, and cannot be a name");
    assert_faults(
        body_outcome,
        &[
            (
                "int local = a;\nlocal int *p = local * local;",
                &fault("local"),
                "int 'local = a; local int* 'p = <local Multiply local>;",
            ),
            ("float half = 1; half++;", &fault("half"), "float 'half = 1; <PostIncrement half>;"),
            ("g(global, a[global]);", &fault("global"), "g(?, a[?]);"),
        ],
    );
    assert_faults(
        program_outcome,
        &[(
            "int f(int kernel) {\nreturn kernel; }",
            &fault("kernel"),
            "int(int 'kernel) 'f {return kernel;}",
        )],
    );
}

#[test]
fn endless_nesting_and_junk_reach_a_limit() {
    let many = |text: &str| text.repeat(200_000);
    let in_body = |text: &str| format!("void f() {{ {} }}", many(text));
    for source in [
        many("("),
        many("{"),
        many("} ) ;"),
        in_body("("),
        in_body("{"),
        in_body("x: "),
        in_body("1 ];"),
        in_body("-1"),
    ] {
        let rules = with_parsed(Version::V1_2, &source, |_, declarations| {
            declarations
                .iter()
                .flat_map(|it| &it.diagnostics)
                .map(|it| it.rule.name)
                .collect::<Vec<_>>()
        });
        assert!(
            rules.len() < 100 && rules.last() == Some(&"limit"),
            "{}: {rules:?}",
            &source[..20]
        );
    }
}

#[test]
fn any_run_of_tokens_gives_a_tree_within_the_tokens() {
    let words = "int T V U a f local const struct enum typedef if else for while do case default \
        return sizeof _Generic __attribute__ __asm__ goto 1 \"s\" ( ) ( ) [ ] { } { } ; ; , : ? = * ^ . ++ ...";
    let words: Vec<_> = words.split(' ').chain(["\n", "\n#pragma unroll 2\n"]).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..1500 {
        let junk: Vec<_> =
            (0..random.usize(1..12)).map(|_| words[random.usize(..words.len())]).collect();
        let source = format!("{} {}", ["", HEADER][round % 2], junk.join(" "));
        with_parsed(Version::V2_0, &source, |input, declarations| {
            for parsed in declarations {
                let Parsed { ast, range, .. } = parsed;
                for inner in
                    ast.exprs.iter().map(|it| it.range).chain(ast.stmts.iter().map(|it| it.range))
                {
                    assert!(inner.first <= inner.last && inner.last <= range.last, "{source}");
                }
                for diagnostic in &parsed.diagnostics {
                    input.output.locate(diagnostic, input.symbols);
                }
            }
        });
    }
}

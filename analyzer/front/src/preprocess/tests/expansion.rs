use super::{Files, Fixture, program};

/// Sources and their tokens. The `clang` test holds the sources to clang's output too.
pub(super) const CASES: &[(&str, &str)] = &[
    (
        "a+++b 1e+5f 0x1p-3 .5.e 1..2 a.b ... >>= L'a' L\"s\"",
        "a ++ + b 1e+5f 0x1p-3 .5.e 1..2 a . b ... >>= L'a' L\"s\"",
    ),
    ("<: :> <% %> ??( ??) ??! ??- a ?\\\n?", "[ ] { } [ ] | ~ a ? ?"),
    ("lo\\\nng +\\\r\n= \"a\\ \nb\" /\\\n* c *\\\n/ // d \\\n // e\nf", "long += \"ab\" f"),
    ("größe $x a/**/b '\\'' \"\\\\\" \"/*\"", "größe $x a b '\\'' \"\\\\\" \"/*\""),
    ("/* c */ %: /* c\n */ define A 1 /* c\n */ + 2\r#\rA", "1 + 2"),
    ("#define A A + B\n#define B A\nA B", "A + A A + B"),
    ("#define F(x) x * G\n#define G(x) F(x)\nF(2)(9)", "2 * 9 * G"),
    ("#define F(x) x\nF(F)(1) F(F(1)) F\n(2) F + F", "F ( 1 ) 1 2 F + F"),
    ("#define F(x) x\n#define OPEN F(OPEN\nOPEN)", "OPEN"),
    ("#define F(x) [x]\n#define E\nF E (1) F() F((a, b))", "F ( 1 ) [ ] [ ( a , b ) ]"),
    ("#define F (x)\n#define G()1\nF G() G", "( x ) 1 G"),
    ("#define F(a, b) b a\nF(1,\n#ifdef F\n2\n#else\n3\n#endif\n)", "2 1"),
    ("#define F(x) x\nF\n#undef F\n(1)", "F ( 1 )"),
    (
        "#define S(x) #x\nS( a  +\nb ) S(\"\\n\" '\"') S() S(a/**/b)",
        r#""a + b" "\"\\n\" '\"'" "" "a b""#,
    ),
    (
        "#define S(x) #x\n#define X(x) S(x)\n#define N 4\n#define E\nS(N) X(a N+N) X(a E+ E b)",
        r#""N" "a 4+4" "a + b""#,
    ),
    (
        "#define C(a, b, c) a ## b ## c\nC(1,2,3) C(,4,5) C(6,,7) C(8,,) C(,,) C(a b,c d,e f)",
        "123 45 67 8 a bc de f",
    ),
    (
        "#define C(a, b) x a ## b\n#define N 1\n#define NN 2\nC(N,N) C(,N) C(<,<=) C(1.,f)",
        "x 2 x 1 x <<= x 1.f",
    ),
    ("#define H # ## #\n#define S(x) #x\n#define X(x) S(x)\nX(a H b)", "\"a ## b\""),
    ("#define W(x) L ## #x\nW(a)", "L\"a\""),
    (
        "#define V(a, ...) a(__VA_ARGS__) #__VA_ARGS__\nV(f, 1,2) V(g)",
        "f ( 1 , 2 ) \"1,2\" g ( ) \"\"",
    ),
    ("#define V(a, rest...) f(a, ## rest)\nV(1) V(1,) V(1,2)", "f ( 1 ) f ( 1 , ) f ( 1 , 2 )"),
    (
        "#define E\n#define V(a, ...) a __VA_OPT__(+ (__VA_ARGS__))\nV(1) V(2,E) V(3,4)",
        "1 2 3 + ( 4 )",
    ),
    ("#define V(a, ...) a ## __VA_OPT__(b c) #__VA_OPT__(a)\nV(x) V(x,1)", "x \"\" xb c \"x\""),
    (
        "#define E\n#define D(m) m E\n#define R() r D(AGAIN)()\n#define AGAIN() R\n#define X(a) a\nX(R()())",
        "r r AGAIN ( )",
    ),
    ("#define L __LINE__\n__LINE__\nL\n#line 40 \"x.cl\"\nL __FILE__\n# 7\nL", "2 3 40 \"x.cl\" 7"),
    ("#define T(x) x x\nT(__COUNTER__) __COUNTER__ __INCLUDE_LEVEL__", "0 0 1 0"),
    (
        "#if 0\n' /* \n#if 1\n#else\n#endif\n\"/*\"\n#bad\n/*\n#else\n*/ a \\\n#else\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif",
        "b",
    ),
    (
        "#define A\n#define D defined(A)\n#if defined A && D && !defined(B) && !B\nyes\n#endif",
        "yes",
    ),
    (
        "#if -1 > 0u && -7 / 2 == -3 && -1 >> 1 == -1 && 1 << 64 && (1 ? -1 : 0u) > 0\nyes\n#endif",
        "yes",
    ),
    (
        "#if 1 + 2 * 3 == 7 && (0 ? 1 : 0 ? 2 : 3) == 3 && (1 || 1/0) && (0, ~0 & 6 ^ 3 | 8) == 13\nyes\n#endif",
        "yes",
    ),
    (
        "#if 010 + 0x1fUL + 0b11 == 42 && 'a' == 97 && '\\377' < 0 && '\\n' == '\\xa' && true\nyes\n#endif",
        "yes",
    ),
    (
        "#if !__has_include(\"none.h\") && !__has_include(<a/none.h>) && __has_attribute(packed)\nyes\n#endif",
        "yes",
    ),
    ("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"),
    ("#define P(x) _Pragma(#x)\n#define F(x) x\na F(P(vendor hint) b)", "a b"),
];

#[test]
fn sources_give_their_tokens() {
    for (source, expected) in CASES {
        let fixture = Fixture::of(source);
        assert_eq!((&*fixture.text(), &*fixture.summary()), (*expected, ""), "{source}");
    }
}

#[test]
fn unroll_pragmas_reach_the_parser() {
    use cllint_base::token::TokenKind::{Identifier, Number, PragmaEnd, PragmaUnroll};
    let fixture = Fixture::of("#define N 4\n#pragma unroll N\na _Pragma(\"nounroll\") b");
    let kinds = Vec::from_iter(fixture.output().tokens.iter().map(|token| token.kind));
    let expected =
        [PragmaUnroll, Number, PragmaEnd, Identifier, PragmaUnroll, PragmaEnd, Identifier];
    assert_eq!(kinds, expected);
}

#[test]
fn options_define_and_remove_macros() {
    let program = program("A B F(x) C D", "-DA -D B=2+3 -D 'F(a)=#a' -DC -UC -DD=");
    assert_eq!(Fixture::run(&program, &Files(&[])).text(), "1 2 + 3 \"x\" C");
}

#[test]
fn includes_are_sought_beside_the_file_then_in_folders_then_in_the_working_folder() {
    let files = Files(&[
        ("src/a.h", "beside"),
        ("inc/a.h", "folder\n#include_next <a.h>"),
        ("a.h", "working"),
        ("inc/once.h", "#pragma once\nonce"),
        ("first.h", "first"),
    ]);
    let source = "#include \"a.h\"\n#include <a.h>\n#define ONCE <once.h>\n#include ONCE\n\
                  #include \"./once.h\"\n#include <opencl-c.h>";
    let fixture = Fixture::run(&program(source, "-I inc -include first.h"), &files);
    assert_eq!((&*fixture.text(), &*fixture.summary()), ("first beside folder working once", ""));
}

fn with_externals(source: &str) -> Fixture {
    let mut program = program(source, "");
    program.external = vec!["N".into(), "T_*_X*".into()];
    let fixture = Fixture::run(&program, &Files(&[]));
    assert_eq!(fixture.summary(), "");
    fixture
}

#[test]
fn conditions_on_external_names_make_up_one_possible_build() {
    for (source, expected) in [
        ("#ifndef N\n#error needs N\n#endif\nN", "N"),
        ("#if N != 4\n#error\n#else\na\n#endif", "a"),
        ("#if N == 2\na\n#endif\n#if N == 3\nb\n#endif\n#if N < 3\n#error\n#endif", "a"),
        ("#if 64 / N > 2 && T_A_X(1, 2)\na\n#endif", "a"),
        ("#include N\na", "a"),
    ] {
        assert_eq!(with_externals(source).text(), expected, "{source}");
    }
}

#[test]
fn a_name_pasted_from_an_external_one_is_external() {
    let fixture = with_externals("#define C(a, b) a ## b\nC(float, N) C(float, M)");
    let names = ["floatN", "floatM", "T_1_X2", "T_X"];
    assert_eq!(names.map(|name| fixture.output().is_external(name)), [true, false, true, false]);
}

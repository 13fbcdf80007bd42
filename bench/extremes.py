"""Sources at and past the limits. Each is the whole text of `a.cl`. `extreme_projects` has hosts and records."""

import random
from collections.abc import Callable

DEEP = 200_000
# Just under the limit on a file's size.
FULL = 60_000_000


def kernel(body: str) -> str:
    return f"kernel void k(global int *x, int n) {{\nsize_t i = get_global_id(0);\n{body}\n}}\n"


def numbered(template: str, count: int) -> str:
    """`@` is the line's number, and `^` the one before."""
    return "".join(template.replace("@", str(n)).replace("^", str(n - 1)) for n in range(1, count + 1))


def filled(text: str) -> str:
    return text * (FULL // len(text))


def nested(before: str, middle: str, after: str, depth: int = DEEP) -> str:
    return before * depth + middle + after * depth


def junk(words: str, count: int) -> str:
    return " ".join(random.Random(1).choices(words.split(" "), k=count))


GENERATED: dict[str, Callable[[], str]] = {
    "a sum of 5,000 terms": lambda: kernel("x[i] = n" + " + n" * 4_999 + ";"),
    "2,000 else-ifs": lambda: kernel("if (n == 0) x[i] = 0;\n" + numbered("else if (n == @) x[i] = @;\n", 2_000)),
    "a table of a million entries": lambda: f"constant int t[] = {{{numbered('@,', 10**6)}}};" + kernel("x[i] = t[n];"),
    "10,000 barriers": lambda: kernel("x[i] += n;\nbarrier(CLK_GLOBAL_MEM_FENCE);\n" * 10_000),
    "a 100 kB line": lambda: kernel("x[i] += n; " * 10_000),
}

HOSTILE: dict[str, Callable[[], str]] = {
    "a macro that doubles sixty times": lambda: "#define M0 1\n" + numbered("#define M@ M^+M^\n", 60) + "int a = M60;",
    "an empty macro that doubles": lambda: "#define M0\n" + numbered("#define M@ M^ M^\n", 60) + "M60",
    "a macro that doubles statements": lambda: (
        "#define M0 x[i] += n;\n" + numbered("#define M@ M^ M^\n", 60) + kernel("M17 " * 8)),
    "a name that doubles": lambda: "#define P(a) a##a\n#define Q(a) P(a)\n" + nested("Q(", "a", ")", 60),
    "a string that doubles": lambda: "#define P(a) #a\n#define Q(a) P(a a)\n" + nested("Q(", "a", ")", 60),
    "a chain of macros": lambda: "#define M0 bad\n" + numbered("#define M@ M^\n", DEEP) + kernel(f"M{DEEP};" * 40),
    "nested macro arguments": lambda: "#define F(a) a\n" + nested("F(", "1", ")"),
    "a huge macro": lambda: "#define M " + filled("1,"),
    "a huge argument": lambda: "#define F(...)\nF(" + filled("1,") + ")",
    "a huge condition": lambda: "#if " + filled("1+") + "1\n#endif",
    "endless definitions": lambda: filled("#define a\n") + '#include "a.cl"',
    "endless conditions": lambda: filled("#ifndef a\n") + '#include "a.cl"',
    "endless pragmas": lambda: numbered('#pragma push_macro("a")\n', DEEP) + '#pragma pop_macro("b")\n' * DEEP,
    "endless extension pragmas": lambda: (
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma pack(4)\n" * DEEP
        + kernel("{ struct s { int a; }; half h; }" * 50_000) + "#pragma pack(4)\n" * DEEP),
    "a file that includes itself twice": lambda: '#include "a.cl"\n' * 2,
    "includes that double": lambda: '#if __INCLUDE_LEVEL__ < 60\n#include "a.cl"\n#include "a.cl"\n#endif\n',
    "nested parentheses": lambda: kernel(nested("(", "1", ")") + ";"),
    "nested braces": lambda: kernel(nested("{", "", "}")),
    "nested parentheses in #if": lambda: f"#if {nested('(', '1', ')')}\n#endif\n",
    "nested braces in #if": lambda: f"#if {nested('{', '1', '}')}\n#endif\n",
    "nested conditionals": lambda: nested("#if 1\n", "", "#endif\n"),
    "nested operators": lambda: kernel(f"x[i] = {'!' * DEEP}n;"),
    "nested casts": lambda: kernel(f"x[i] = {'(int)' * 80_000}n;"),
    "nested choices": lambda: kernel(f"x[i] = {'n ? 1 : ' * 60_000}n;"),
    "nested assignments": lambda: kernel("n = " * 100_000 + "1;"),
    "nested branches": lambda: kernel("if (n) " * 45_000 + "x[i] = 1;"),
    "nested loops": lambda: kernel("for (int j = 0; j < n; j++) " * 45_000 + "x[i] = 1;"),
    "nested pointers": lambda: f"int {'*' * DEEP}p;",
    "nested structs": lambda: "struct s0 { int a; };" + numbered("struct s@ { struct s^ a, b; };", 50_000)
    + kernel("struct s50000 s = {1}; x[i] = sizeof s;"),
    "a chain of calls": lambda: "int f0(void) { return get_local_id(0); }"
    + numbered("int f@(void) { return f^() + f^(); }", 50_000) + kernel("x[f50000()] = 1;"),
    "a ring of calls": lambda: "int f50000(void); int f0(void) { return f50000(); }"
    + numbered("int f@(void) { return f^(); }", 50_000),
    "unclosed parentheses": lambda: filled("("),
    "unclosed braces": lambda: "void f(void) {" * DEEP,
    "closing braces": lambda: "}" * 5_000_000,
    "semicolons": lambda: ";" * 7_900_000,
    "junk tokens": lambda: junk("if ( ) { } ; int x = * , 1 \n struct", 2_000_000),
    "junk punctuation": lambda: junk("+ - * / % & | ^ ~ ! < > = ? : . , ;", 3_000_000),
    "junk words": lambda: junk("int x y float kernel void const", 2_000_000),
    "junk statements": lambda: kernel(junk("x n i + * ; 1 ,", 2_000_000)),
    "binary data": lambda: random.Random(1).randbytes(10_000_000).decode("latin-1"),
    "zero bytes": lambda: filled("\0"),
    "one long name": lambda: kernel(filled("a") + ";"),
    "faults on one long line": lambda: kernel(f"/*{filled('é')[: FULL // 2]}*/" + numbered("a@;", 2_000)),
    "many undeclared names": lambda: kernel(numbered("int name@ = nane@;\n", 100_000)),
    "many undeclared calls": lambda: numbered("void name@(void) { nane@(); }\n", 100_000),
    "many type errors": lambda: kernel("x[i] = x * sin(x);\n" * 500_000),
    "many warnings": lambda: kernel("n;" * 1_000_000),
    "warnings in many functions": lambda: numbered(f"int f@(int n) {{ {'n / 0;' * 500} }}", 1_000),
    "many functions": lambda: numbered("void f@(void) {}", 1_000_000),
    "many side effects": lambda: kernel("x[i] = n++" + " + n++" * 50_000 + ";"),
    "many variables": lambda: kernel(numbered("int a@; if (n) a@ = 1; x[i] += a@;\n", 100_000)),
    "many parameters": lambda: "kernel void k(" + numbered("global int *a@, ", 40_000) + "int n) {}",
    "many members": lambda: f"struct s {{{numbered('int a@;', DEEP)}}};"
    + kernel(f"struct s s;{numbered('s.a@;', DEEP)}"),
    "many cases": lambda: kernel(f"switch (n) {{{numbered('case @: x[i] = @; break;', DEEP)}}}"),
    "many labels": lambda: kernel(numbered("l@: if (n) goto l@;", DEEP)),
    "many overloads": lambda: numbered(
        "struct s@ { int a; }; __attribute__((overloadable)) void f(struct s@ s) { f(s); }\n", 30_000),
    "many kernels": lambda: numbered(
        "kernel void k@(local int *t) { for (int j = 0; j < 9999; j++) t[get_local_id(0) + j] = j; }\n", 20_000),
    "accesses that all differ": lambda: kernel(numbered("x[i * @ + n / @] = x[i % @ + @];\n", 20_000)),
    "accesses under guards": lambda: kernel(numbered("if (i % @ == n) x[2 * i] = @; else x[2 * i + 1]++;\n", 10_000)),
    "barriers under guards": lambda: kernel(
        numbered("if (n & @) barrier(CLK_GLOBAL_MEM_FENCE); x[i | @] += 1;\n", 10_000)),
    "an index of high degree": lambda: kernel(f"int a = i;{'a = a * a + a * n + 1;' * 10_000} x[a] = i;"),
    "an index of many divisions": lambda: kernel(f"int a = i;{numbered('a = a / 3 + a % @ * n;', 10_000)} x[a] = i;"),
    "an index that is chosen": lambda: kernel(f"int a = i;{numbered('a = x[@] ? a + 1 : 2 * a;', 20_000)} x[a] = i;"),
    "a guard of many cases": lambda: kernel(f"if ({numbered('(i != @ || n > @) && ', 10_000)}1) x[i / 2] = i;"),
    "huge coefficients": lambda: kernel(
        numbered("x[i * 922337203685477@l + n * 461168601842738@l] = x[i * 7@l];\n", 999)),
    "loops that carry values": lambda: kernel(
        "int a = i;" + numbered("for (int j@ = a; j@ < n; j@ += a) { a += j@; x[a] = i;", 1_000) + "}" * 1_000),
    "a huge launch": lambda: "// cllint: launch global = [4294967295, 4294967295], local = [65536, 65536]\n" + kernel(
        numbered("for (int j = 0; j < 1 << 30; j++) x[(i * i | j) % @] = get_local_id(1);\n", 500)),
    "many launches": lambda: numbered("// cllint: launch global = [@]\n", DEEP) + kernel("x[i / 2] = i;"),
    "many kernels that spend their budgets": lambda: (
        "void f(global int *x, size_t i, int n) {" + numbered("x[(i * i | n) * @ + i % @] += n;", 100) + "}"
        + numbered("kernel void k@(global int *x, int n) { f(x, get_global_id(0) + @, n); }\n", 5_000)),
    "many suppressions": lambda: kernel("x[i] = n; // cllint: ignore[unused]\n" * DEEP),
}

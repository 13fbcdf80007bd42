"""Hosts and records at and past the limits. Each is a folder, as its files' names and texts."""

import json
from collections.abc import Callable

from extremes import DEEP, junk, nested, numbered

Files = dict[str, str]
Json = dict[str, object]

KERNEL = "kernel void k(global int *x, int n) { x[get_global_id(0) / 2] = get_global_id(0) + n; }\n"
SET = "clSetKernelArg(k, 1, sizeof n, &n);"
LAUNCH = "clEnqueueNDRangeKernel(q, k, 1, 0, &size, 0, 0, 0, 0);"
LOOPS = numbered("for (int i@ = 0; i@ < 60; i@++) ", 30)


def c(body: str, top: str = "", name: str = "host.c") -> Files:
    start = 'cl_program p = clCreateProgramWithSource(c, 1, &text, 0, 0); cl_kernel k = clCreateKernel(p, "k", 0);'
    main = f'int main(int n) {{\nconst char *text = load("a.cl"); size_t size = 64; {start}\n{body}\n}}\n'
    return {"a.cl": KERNEL, name: f"#include <CL/cl.h>\n{top}\n{main}"}


def python(body: str) -> Files:
    start = 'import pyopencl as cl\ns = open("a.cl").read()\no = "-D A "\n'
    return {"a.cl": KERNEL, "host.py": f"{start}{body}\ncl.Program(c, s).build(o).k(q, (64,), None, x, n)\n"}


def rust(body: str) -> Files:
    build = "opencl3::program::Program::create_and_build_from_source(&c, &s, &o);"
    return {"a.cl": KERNEL, "host.rs": f'fn main() {{ let s = include_str!("a.cl");\n{body}\n{build} }}'}


def java(body: str, top: str = "") -> Files:
    call = 'clCreateKernel(clCreateProgramWithSource(c, 1, new String[] {s}, null, null), "k", null);'
    return {"a.cl": KERNEL, "Host.java": f'{top} class Host {{ void run() {{ String s = "a.cl";\n{body}\n{call} }} }}'}


def record(programs: list[Json], texts: dict[str, list[str]] | None = None, source: str = KERNEL) -> Files:
    whole = {"cllint-record": 1, "programs": programs, "texts": texts or {}}
    return {"a.cl": source, "cllint.record.json": json.dumps(whole)}


def program(parts: list[Json] | None = None, options: list[str] | None = None, **rest: object) -> Json:
    return {"parts": parts or [{"file": "a.cl"}], "options": options or [], **rest}


def launched(name: str, size: int = 64) -> Json:
    launches = [{"global": [size - n], "local": [1], "arguments": [{"buffer": size}, "unset"]} for n in range(32)]
    return {"name": name, "signature": "(global int * x, int n [4])", "launches": launches}


HOSTS: dict[str, Callable[[], Files]] = {
    "a host past the size limit": lambda: c(SET * 1_000_000),
    "a host of junk": lambda: c(junk("if ( ) { } ; int x = * , 1 \n < > :: template", 1_000_000), name="host.cpp"),
    "a host of nested parentheses": lambda: c(f"n = {nested('(', '1', ')')};"),
    "a host of nested blocks": lambda: c(nested("if (n) {", SET, "}", 100_000)),
    "a host's long sum": lambda: python("n = 1" + " + 1" * DEEP),
    "a host's chain of methods": lambda: rust("let o = s" + ".clone()" * DEEP + ";"),
    "a host's nested templates": lambda: c(nested("std::vector<", "int", ">", 50_000) + " v;", name="host.cpp"),
    "a host's macro that doubles": lambda: c("M60", f"#define M0 {SET}\n" + numbered("#define M@ M^ M^\n", 60)),
    "a host's header that includes itself": lambda: c(SET, '#include "h.h"') | {"h.h": '#include "h.h"\n' * 2},
    "a host's many headers": lambda: c(SET, numbered('#include "h@.h"\n', 3_000))
    | {f"h{n}.h": f'#include "h{n - 1}.h"\n' + numbered(f"#define A{n}_@ @\n", 50) for n in range(3_001)},
    "a host's many missing headers": lambda: c(SET, numbered('#include "h@.h"\n', 150_000)),
    "a host's many missing modules": lambda: python(numbered("import m@\n", 100_000)),
    "a host's calls that double": lambda: c(
        "f60(k, n);", f"void f0(cl_kernel k, int n) {{ {SET} }}"
        + numbered("void f@(cl_kernel k, int n) { f^(k, n); f^(k, n + 1); }\n", 60)),
    "a host's many entry points": lambda: c(
        "", f"void f0(cl_kernel k, int n) {{ {SET} }}"
        + numbered("void f@(cl_kernel k, int n) { f^(k, n); f^(k, n + 1); }\n", 30)
        + numbered('void g@(cl_program p) { f30(clCreateKernel(p, "k", 0), @); }\n', 5_000)),
    "a host's nested loops": lambda: c(f"{LOOPS} {{ {SET} {LAUNCH} }}"),
    "a host's many costly functions": lambda: c("", numbered(f"void f@(cl_kernel k, int n) {{ {LOOPS} {SET} }}", 100)),
    "a host's many launches": lambda: c(numbered(f"size = @; {SET} {LAUNCH}\n", 15_000)),
    "a host's many kernels": lambda: c(numbered('clCreateKernel(p, "k@", 0);\n', 50_000)),
    "a host's many variables and branches": lambda: c(numbered("int a@ = 0; if (n > @) a@ = 1;\n", 50_000)),
    "a host's structs that double": lambda: c(
        "struct s60 v; clSetKernelArg(k, 1, sizeof v, &v);",
        "struct s0 { cl_int a; };" + numbered("struct s@ { struct s^ a, b; };", 60)),
    "a host's string that doubles": lambda: python("s = s + s\no = o + o\n" * 60),
    "a host's string that is repeated": lambda: python("o = o * 10**12\ns = [s] * 10**12\nn = 9 ** 9 ** 9 ** 9"),
    "a host's string that is replaced": lambda: python('o = o.replace("A", "AAAAAAAAAAAAAAAA")\n' * 60),
    "a host's wide format": lambda: python('o += "%2000000000d" % 1 + f"{1:2000000000}" + "%.2000000000f" % 1.5'),
    "a host's list that doubles": lambda: python("a = [o]\n" + "a = [a, a]\n" * 60 + "o = str(a) + ' '.join(a)"),
    "a host's many switches": lambda: python(numbered('if a@: o += " -D A@"\n', 20_000)),
    "a host's many programs": lambda: python(numbered('cl.Program(c, s + "int f@();").build("-D A=@")\n', 20_000)),
    "a host's many strings": lambda: python(numbered('a@ = "kernel void k@(global int *x) { *x = @; }"\n', 30_000)),
    "a host's many holes": lambda: python(f's = f"kernel void k(global int *x) {{{{ {numbered("{a@};", 9_000)} }}}}"'),
    "a host's classes in a ring": lambda: java(
        "new C1().f();", "class C0 extends C9999 {}" + numbered("class C@ extends C^ { int a@ = g(); }\n", 9_999)),
}

# These end the run with status 2.
REFUSED: dict[str, Callable[[], Files]] = {
    "a record past the size limit": lambda: record([program()], {"t": ["a" * 70_000_000]}),
    "a record of nested lists": lambda: {"cllint.record.json": '{"cllint-record": 1, "programs": ' + "[" * 10**7},
    "a record of too many parts": lambda: record([program([{"text": "t"}] * DEEP)], {"t": [""]}),
}

RECORDS: dict[str, Callable[[], Files]] = {
    "a record of empty lines": lambda: record([program([{"text": "t"}])], {"t": [""] * 15_000_000}),
    "a record of many programs": lambda: record(
        [program(None, [f"-DA={n}"], kernels=[launched("k")]) for n in range(2_000)]),
    "a record of many texts": lambda: record(
        [program([{"text": f"t{n}"}], kernels=[launched("k")]) for n in range(2_000)],
        {f"t{n}": [KERNEL.replace(" / 2", "")] for n in range(2_000)}),
    "a record of many parts": lambda: record(
        [program([{"text": f"t{n}"} for n in range(200)])],
        {f"t{n}": [numbered(f"int f{n}_@(void);", 20)] for n in range(200)}),
    "a record of many headers": lambda: record(
        [program(headers={f".cllint/{n}/h.h": "t" for n in range(9_000)})] * 50, {"t": ["int f(void);"]}),
    "a record of one text in many programs": lambda: record(
        [program([{"text": "shared"}, {"text": f"t{n}"}], [f"-DA={n}"]) for n in range(2_000)],
        {"shared": [numbered("int f@(int a) { return a; }", 50)]} | {f"t{n}": ["int g(void);"] for n in range(2_000)}),
    "a record of many options": lambda: record(
        [program(None, [f"-DA{n}={m}" for n in range(2_000)]) for m in range(64)]),
    "a record of many kernels": lambda: record(
        [program(kernels=[launched(f"k{n}") for n in range(1, 2_001)])],
        source=numbered(KERNEL.replace("k(", "k@("), 2_000)),
    "a record of many refused names": lambda: record(
        [program(None, None, **{"refused-kernels": {f"name{n}": -46 for n in range(64)}})],
        source=numbered("kernel void nane@(void) {}", 5_000)),
    "a record of huge launches": lambda: record([program(kernels=[launched("k", 2**64 - 1)])]),
}

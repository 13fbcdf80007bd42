//! Kernel files and strings as their hosts build them.

use crate::support::{Folder, NONE};

/// It builds only if `N` is positive.
const SIZED: &str =
    "kernel void k(global int *a) { int t[N]; t[0] = 1; a[get_global_id(0)] = t[0]; }";

#[test]
fn options_reach_a_file() {
    let c = |options: &str| {
        format!(
            "void f(int n) {{ const char *text = read_file(\"k.cl\"); char o[99]; {options};
             cl_program p = clCreateProgramWithSource(c, 1, &text, 0, 0); clBuildProgram(p, 0, 0, o, 0, 0); }}"
        )
    };
    let cpp = "void f() { std::ostringstream o; o << \"-D N=\" << VALUE; cl::Program p(c, load(\"k.cl\"));
               p.build(gpu, o.str().c_str()); }";
    for (name, host) in [
        (
            "a.py",
            "import pyopencl as cl\nfrom sizes import N\ncl.Program(c, open('k.cl').read()).build([f'-DN={N}'])",
        ),
        ("a.c", &c("snprintf(o, sizeof o, \"-DN=%d\", VALUE)")),
        (
            "a.c",
            &format!("#include \"sizes.h\"\n{}", c("strcpy(o, \"-DN=\"); strcat(o, TEXT(SIZE))")),
        ),
        ("a.cpp", cpp),
        (
            "a.rs",
            "fn f() { let n = VALUE; Program::create_and_build_from_source(c, include_str!(\"k.cl\"), &format!(\"-DN={n}\")); }",
        ),
        (
            "compile_commands.json",
            r#"[{"directory": ".", "file": "k.cl", "command": "clang -x cl -DN=VALUE k.cl"}]"#,
        ),
    ] {
        for (value, errors) in [("4", 0), ("-1", 1)] {
            let header =
                format!("#define SIZE {value}\n#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)");
            let (host, python) = (host.replace("VALUE", value), format!("N = {value}"));
            let folder = Folder::with(&[
                ("k.cl", SIZED),
                (name, &host),
                ("sizes.h", &header),
                ("sizes.py", &python),
            ]);
            for arguments in ["", "k.cl"] {
                assert_eq!(folder.faults(arguments).len(), errors, "{host} with {value}");
            }
            assert_eq!(folder.faults("-DN=2"), NONE, "{host}");
        }
    }
}

fn python(body: &str) -> String {
    format!(
        "import pyopencl as cl\ndef run(c, n, fast):\n    text = open('k.cl').read()\n    {body}"
    )
}

#[test]
fn a_computed_value_is_external_and_a_choice_makes_variants() {
    let run =
        |body| Folder::with(&[("k.cl", SIZED), ("a.py", &python(body))]).run("--format short");
    assert!(
        run("cl.Program(c, text).build('-DN=%d' % n)").stderr.contains("the host supplies `N`")
    );
    assert!(
        run("cl.Program(c, f'#define N {n}\\n' + text).build()")
            .stderr
            .contains("the host supplies `N`")
    );
    let chosen = run("cl.Program(c, text).build('-DN=4' if fast else '-DN=-1')");
    assert!(chosen.stdout.contains("variant `-DN=-1`"), "{}", chosen.stdout);
    assert_eq!(run("cl.Program(c, text).build()").status, 1);
}

#[test]
fn each_program_gets_the_options_of_its_own_build() {
    let host = python(
        "a = cl.Program(c, text); b = cl.Program(c, text.replace('N', 'M')); b.build('-DM=1 -DN=1'); a.build('-DN=1')",
    );
    assert_eq!(Folder::with(&[("k.cl", SIZED), ("a.py", &host)]).faults(""), NONE);
    let host = format!(
        "void f() {{ char *s = \"{SIZED}\"; cl_program p = clCreateProgramWithSource(c, 1, &s, 0, 0);
         clCompileProgram(p, 0, 0, \"-DN=4\", 0, 0, 0, 0, 0); clBuildProgram(other, 0, 0, 0, 0, 0); }}"
    );
    assert_eq!(Folder::with(&[("a.c", &host)]).faults(""), NONE);
}

#[test]
fn the_cpp_bindings_build_as_2_0_unless_told_not_to() {
    let host = "void f() { cl::Program p(c, \"kernel void k(global int *a) { a[get_global_linear_id()] = 1; }\", true); }";
    assert_eq!(Folder::with(&[("a.cpp", host)]).faults(""), NONE);
    let old = format!("#define CL_HPP_CL_1_2_DEFAULT_BUILD\n{host}");
    assert_eq!(Folder::with(&[("a.cpp", &old)]).faults(""), ["a.cpp:2 version-gated"]);
}

#[test]
fn files_are_joined_in_order() {
    let host = "import pyopencl as cl\ntext = ''\nfor name in ['types', 'k']:\n    text += open(name + '.cl').read()\ncl.Program(c, text).build()";
    let kernel = "kernel void k(global real *a) { a[get_global_id(0)] = a[get_global_id(0)].xy; }";
    let folder =
        Folder::with(&[("types.cl", "typedef float real;\n"), ("k.cl", kernel), ("a.py", host)]);
    assert_eq!(folder.faults(""), ["k.cl:1 type-mismatch"]);
}

#[test]
fn a_string_is_followed_through_constants_and_stringified_pieces() {
    let host = r##"#define S(...) std::string(" " #__VA_ARGS__ " ")
const std::string head = "typedef float scalar;\n";
std::string code() { return head + S(
kernel void a)+"("+S(global scalar *p)+") {"+S( p[get_global_id(0)] = 1; }
)+"#ifndef DRAW"+S(
kernel void b(global scalar *p) { p[get_global_id(0)] = p[get_global_id(0)].xy; }
)+"#endif"+S(
); }"##;
    assert_eq!(Folder::with(&[("a.cpp", host)]).faults(""), ["a.cpp:6 type-mismatch"]);
}

#[test]
fn a_file_may_be_the_argument_of_a_stringifying_macro() {
    let kernel = "STRINGIFY(\n\\n#define ONE 1\n\\n\nkernel void k(global int *a) {\n a[get_global_id(0)] = ONE.x; }\n)\n";
    let host =
        "const char *text =\n#include \"k.cl\"\n;\nvoid f() { cl::Program p(c, text); p.build(); }";
    for files in [&[("k.cl", kernel)][..], &[("k.cl", kernel), ("a.cpp", host)]] {
        let faults = Folder::with(files).faults("");
        assert!(matches!(&faults[..], [only] if only.starts_with("k.cl:5")), "{faults:?}");
    }
}

#[test]
fn a_kernel_in_a_java_string_is_checked() {
    let host = "class Fill { static final String TEXT = \"kernel void k(global int *p) {\"\n + \" p[get_globl_id(0)] = 1; }\"; }";
    assert_eq!(Folder::with(&[("Fill.java", host)]).faults(""), ["Fill.java:2 undeclared"]);
}

#[test]
fn options_out_of_sight_may_set_any_switch() {
    let kernels =
        "#if SHAPE == 1\n#define NAME \"a\"\n#endif\nkernel void a(void) { printf(\"is \" NAME); }
        #ifdef DRAW\n#ifdef FAST\nkernel void b(global int *p) { *p = p->x; }\n#endif\n#endif";
    let folder =
        Folder::with(&[("k.cl", kernels), ("a.py", &python("cl.Program(c, text).build(n)"))]);
    let report = folder.run("--format short").stdout;
    let errors = Vec::from_iter(report.lines().filter(|it| it.contains("error[")));
    assert!(matches!(errors[..], [only] if only.starts_with("k.cl:7:")), "{report}");
}

//! Holes, parts of programs, and build options.

use crate::{assert_checked, assert_clean, check, findings};

/// `statement` and `before` are parts of an f-string that is built with no options.
fn f_string(before: &str, statement: &str) -> String {
    format!(
        "import pyopencl as cl\ncl.Program(ctx, f'''{before}\nkernel void k(global int *a) {{{{\n\
         size_t i = get_global_id(0);\n{statement}\n}}}}''').build()"
    )
}

fn rules(name: &str, text: &str) -> Vec<&'static str> {
    findings(&check(name, text)).iter().map(|finding| finding.rule.name).collect()
}

#[test]
fn a_hole_silences_only_what_depends_on_it() {
    for (before, statement) in [
        ("", "{t}{n} v = ({t}{n})(1.{d}f, {x}.5f); a[i] = convert_{t}(v.s{k});"),
        ("#define N {n}\n#if N > 4\n#error\n#endif", "int t[N] = {{{values}}}; a[i] = t[i];"),
        ("#include <pyopencl-complex.h>", "cfloat_t c = cfloat_new(1, 2); a[i] = c.real;"),
        ("#include <{header}>", "a[i] = from_header();"),
        ("{preamble}", "a[i] = helper(table[i]);"),
        ("", "int x;\n{body}\na[i] = x + declared_there;"),
        ("", "int x; {body}; a[i] = x;"),
        ("", "a[i] = max({pair}) + {call}(1);"),
        ("", "a[i] {assign} a[0] {operator} a[1] {operator} 2;"),
        ("", "{qualifier} int x = 1; a[i] = x;"),
        ("#pragma OPENCL EXTENSION {extension} : enable", "a[i] = 1; // {note}"),
    ] {
        assert_checked("a.py", &f_string(before, statement));
    }
}

#[test]
fn a_syntax_error_away_from_the_holes_is_reported() {
    assert_eq!(rules("a.py", &f_string("", "a[i] = {n};\na[i] += 1\na[i] *= 2;")), ["syntax"]);
    assert_eq!(rules("a.py", &f_string("", "a[i] = 1 {operator} i")), ["syntax"]);
}

#[test]
fn a_string_whose_structure_is_hidden_is_skipped() {
    let kernel = "kernel void k(global int *a) {";
    for (text, reason) in [
        (f_string("", "a[i] = max(1{rest};"), "hide its structure"),
        (format!("T = '''{kernel}\n% if x:\na[0] = 1;\n% endif\n}}'''"), "Mako or Jinja"),
        (
            format!("T = '''{kernel} {{% for i in r %}} a[0]++; {{% endfor %}} }}'''"),
            "Mako or Jinja",
        ),
        (format!("s = '{kernel}'\ns += body"), "braces"),
        (
            "s = 'KERNEL void k(GLOBAL_MEM int *a) { a[0] = 1 PLUS 2; }'".to_owned(),
            "macros from elsewhere",
        ),
        (format!("# cllint: opencl -cl-std=CLC++\ns = '{kernel} }}'"), "options"),
    ] {
        let host = check("a.py", &text);
        assert!(host.kernels.is_empty() && host.skipped[0].reason.contains(reason), "{text}");
    }
}

/// The same body in strings whose programs are out of sight in three ways.
fn in_open_strings(body: &str) -> [(&'static str, String); 3] {
    let kernel = format!("kernel void k(global int *a) {{\n{body}\n}}");
    [
        ("a.cpp", format!("const char *s = STRINGIFY({kernel});")),
        ("a.py", format!("build('''{kernel}''')")),
        ("a.py", format!("import pyopencl as cl\ncl.Program(c, '''{kernel}''').build(options)")),
    ]
}

#[test]
fn a_macro_from_elsewhere_may_be_a_keyword_or_a_bracket() {
    for body in [
        "BEGIN a[0] = 1; END",
        "BEGIN; int x = 1; END; BEGIN; int x = 2; END;",
        "FOR_BEGIN(i)\na[i] = 1;\na[1] = 2; }",
        "{ a[0] = 1; a[1] = 2; END_BLOCK;",
        "LOOP { a[0] = 1; if (a[2]) break; }",
        "for_each(i, 4) { a[i] = 1; if (a[2]) continue; }",
        "FOR(i); a[i] = 1; if (a[2]) break; END();",
        "FOR (int i = 0; i < 4; i++) a[i] = 1;",
        "IF(a[0]) { a[0] = 1; } else { a[1] = 1; }",
        "SWITCH(a[0]) { case 1: a[0] = 1; }",
        "STRUCT s { int x; int y; } v;",
        "a[0] = SIZEOF(int) + CAST(float, 1);",
        "a[0] = SIZEOF int;",
        "int t[2] = OPEN 1, 2 CLOSE;",
    ] {
        for (name, text) in in_open_strings(body) {
            assert_eq!(rules(name, &text), [""; 0], "{text}");
        }
    }
    assert_eq!(rules("a.py", &f_string("", "{header}\n{{ if (a[i]) break; }}")), [""; 0]);
}

#[test]
fn a_macro_that_is_a_type_or_a_value_hides_no_error() {
    for body in [
        "REAL x = N;\na[0] = N * x\na[1] = 2;",
        "a[0] = MAX(N, 1);\na[1] = 2 +;",
        "int A[N];\nA[0] = N;\na[0] = A[0];\nbreak;",
    ] {
        for (name, text) in in_open_strings(body) {
            assert_eq!(rules(name, &text), ["syntax"], "{text}");
        }
    }
}

#[test]
fn a_template_that_is_filled_in_elsewhere_has_holes() {
    for field in ["${t}", "$t", "{{ t }}", "%(t)s", "@T@", "<TYPE>"] {
        let text = "T = 'kernel void k(global FIELD *a) { a[get_global_id(0)] = (FIELD)1; }'";
        assert_checked("a.py", &text.replace("FIELD", field));
    }
    assert_checked("a.py", "T = 'kernel void k(global {t} *a) {{ a[get_global_id(0)] = 1; }}'");
    assert_checked(
        "a.py",
        "T = 'kernel void k(global int *a, int d) { a[get_global_id(0) %d] = 1; }'",
    );
}

#[test]
fn a_part_of_a_program_may_use_the_other_parts_names() {
    let part = "import pyopencl as cl\nK = 'kernel void k(global real *a) { a[get_global_id(0)] = twice(w[N]); }'\n";
    for rest in [
        "cl.Program(ctx, read('lib.cl') + K).build()",
        "build(K)",
        "K += more",
        "LIB = '#define N 0\\ntypedef int real; constant int w[] = {1}; int twice(int x) { return 2 * x; }'\n\
         cl.Program(ctx, LIB + K).build()",
    ] {
        assert_checked("a.py", &format!("{part}{rest}"));
    }
}

#[test]
fn a_part_reports_slips_but_not_siblings() {
    let part = |name| {
        format!(
            "f('kernel void k(global int *index, int size_x, int i) {{ index[i] = size_x + {name}; }}')"
        )
    };
    for slip in ["ii", "idnex", "indx", "sixe_x"] {
        assert_eq!(rules("a.py", &part(slip)), ["undeclared"], "{slip}");
    }
    for sibling in ["j", "ix", "index2", "size_y", "dot3(i)"] {
        assert_clean("a.py", &part(sibling));
    }
}

#[test]
fn a_whole_program_must_declare_its_names() {
    let text = "import pyopencl as cl\nK = 'kernel void k(global int *a) { a[0] = twice(1); }'\n";
    assert_eq!(rules("a.py", &format!("{text}cl.Program(ctx, K).build()")), ["undeclared"]);
    assert_eq!(rules("a.py", &text.replace("twice(1)", "nowhere")), ["undeclared"]);
}

#[test]
fn options_come_from_the_build_call() {
    let kernel = "\"kernel void k(global int *a) { int t[SIZE]; t[2] = 1; a[0] = t[2]; }\"";
    let cases = [
        ("a.py", "import pyopencl as cl\ncl.Program(c, TEXT).build(options=['-D', 'SIZE=VALUE'])"),
        ("a.py", "import pyopencl as cl\np = cl.Program(c, TEXT)\no = '-DSIZE=VALUE'\np.build(o)"),
        (
            "a.c",
            "void f() { char *s = TEXT; p = clCreateProgramWithSource(c, 1, &s, 0, 0); clBuildProgram(p, 0, 0, \"-DSIZE=VALUE\", 0, 0); }",
        ),
        ("a.cpp", "void f() { cl::Program p(c, TEXT); p.build({device}, \"-DSIZE=VALUE\"); }"),
        (
            "a.rs",
            "fn f() { ocl::Program::builder().src(TEXT).cmplr_def(\"SIZE\", VALUE).build(&c); }",
        ),
    ];
    for (name, text) in cases {
        let text = text.replace("TEXT", kernel);
        assert_clean(name, &text.replace("VALUE", "4"));
        assert_eq!(rules(name, &text.replace("VALUE", "-1")).len(), 1, "{text}");
    }
}

#[test]
fn options_that_are_not_spelled_out_may_define_anything() {
    let text =
        "import pyopencl as cl\ncl.Program(c, 'kernel void k(global int *a) { *a = SIZE; }').build";
    for options in ["(options)", "(f'-DSIZE={n}')", "('-D%s=1' % name)", "(**settings)"] {
        assert_clean("a.py", &format!("{text}{options}"));
    }
    assert_clean("a.py", &format!("{}(options)", text.replace("SIZE", "width")));
    assert_eq!(rules("a.py", &format!("{text}()")).len(), 1);
}

#[test]
fn the_version_comes_from_the_options_or_else_from_the_file() {
    let kernel =
        "const S: &str = \"kernel void k(global int *a) { a[get_global_linear_id()] = 1; }\";";
    let built = |options| {
        format!("{kernel} fn f() {{ Program::create_and_build_from_source(&c, S, {options}); }}")
    };
    assert_eq!(rules("a.rs", &built("\"\"")), ["version-gated"]);
    assert_clean("a.rs", &built("CL_STD_2_0"));
    assert_clean("a.rs", &format!("{kernel} const OPTIONS: &str = \"-cl-std=CL2.0\";"));
}

#[test]
fn only_a_string_with_no_holes_is_fit_for_a_driver() {
    let externals =
        |text: &str| check("a.py", text).kernels[0].checked.builds[0].report.externals_used.clone();
    assert_eq!(externals(&f_string("{preamble}", "a[i] = 1;")), ["{preamble}"]);
    assert!(externals(&f_string("", "a[i] = 1;")).is_empty());
}

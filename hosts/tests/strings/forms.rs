//! Each way to write a kernel in a host language.

use crate::assert_checked;

/// `BODY` stands for a kernel on one line.
fn assert_forms(name: &str, forms: &[&str]) {
    let body = "kernel void k(global int *a) { a[get_global_id(0)] = 1; }";
    forms.iter().for_each(|form| assert_checked(name, &form.replace("BODY", body)));
}

#[test]
fn python() {
    assert_forms(
        "host.py",
        &[
            "SRC = 'BODY'",
            r#"SRC = "// \"é\"\n\t\x20BODY""#,
            "SRC = r'''\n#define A \\\n 1\nBODY\n'''",
            "SRC = \"\"\"\\\r\nBODY\r\n\"\"\".strip()",
            "SRC = textwrap.dedent(b'''\n  BODY''')",
            "SRC = ('kernel void k(global int *a) {' # open\n  \"a[get_global_id(0)] = 1;\" '}')",
            "SRC = 'kernel void k(global ' + t + ' *a) {' + \\\n 'a[get_global_id(0)] = 1; }'",
            "SRC = f'''kernel void k(global {t} *a) {{ a[get_global_id(0)] = {n:{w}}; }}'''",
            "SRC = 'kernel void k(global %(t)s *a) { a[get_global_id(0) %% 2] = %(n)d; }' % v",
            "SRC = 'kernel void k(global {} *a) {{ a[get_global_id(0)] = {}; }}'.format(t, n)",
            "T = 'kernel void k_%s(global int *a) { a[get_global_id(0)] = 1; }'\nf(T % name)",
            "SRC = '\\n'.join(['#define N 1', 'kernel void k(global int *a) {',\n 'a[get_global_id(N)] = 1; }'])",
            "KERNELS = {'k': 'BODY'}",
            "def source():\n    return 'BODY'",
        ],
    );
}

#[test]
fn c() {
    assert_forms(
        "host.c",
        &[
            "const char *src = \"kernel void k(global int *a) {\\n\" /* open */\n\"\\ta[get_global_id(0)] = 1;\\n\"\n\"}\\n\";",
            "const char src[] = \"\\\nBODY\\\n\\0\";",
            "const char *lines[] = {\"#define N 1\\n\", \"kernel void k(global int *a) {\\n\",\n\"a[get_global_id(N)] = 1;\\n\", \"}\"};",
            "#define TEXT(...) #__VA_ARGS__\nconst char *src = \"#define N 1\\n\" TEXT(\n// it's (\nBODY\n);",
            "const char *src = STRINGIFY(BODY);",
            "const char *src = CL_SOURCE(BODY);",
            "#define SRC \"#define N 1\\n\" \\\n \"BODY\"\n",
            "char *src =\n#ifdef WIDE\n\"typedef long T;\"\n#else\n\"typedef int T;\"\n#endif\n\"BODY\";",
            "struct entry table[] = {{\"k\", \"BODY\"}};",
        ],
    );
}

#[test]
fn cpp() {
    assert_forms(
        "host.cpp",
        &[
            "const char *src = R\"(BODY)\";",
            "static const std::string src{R\"CLC(\n// )\"\nBODY\n)CLC\"};",
            "auto src = std::string(\"typedef \") + name<T>() + \" T;\\n\" + u8\"BODY\";",
            "void f() { out << \"kernel void \" << name << \"(global int *a) { a[get_global_id(0)] = 1; }\"; }",
            "const char src[] = BOOST_COMPUTE_STRINGIZE_SOURCE(BODY);",
        ],
    );
}

#[test]
fn rust() {
    assert_forms(
        "host.rs",
        &[
            "const SRC: &str = \"\\u{20}\\\n    BODY\\n\";",
            "static SRC: &'static str = r#\"\n// \"\nBODY\"#;",
            "const SRC: &str = concat!(\"#define N \", stringify!(1), \"\\n\", concat!(r\"BODY\"));",
            "fn f() { let s = format!(r\"kernel void k(global {t} *a) {{ a[get_global_id(0)] = {}; }}\", n); }",
        ],
    );
}

#[test]
fn a_kernel_file_wrapped_for_inclusion() {
    assert_forms("k.cl", &["R\"(\nBODY\n)\"\n"]);
    assert_forms("k.opencl", &["// Licence\nR\"x(#define N 1\n)x\" // split\nR\"(BODY)\"\n// End"]);
    assert_forms("k.cl", &["#pragma once\nstatic const char *source = R\"(\nBODY\n)\";\n"]);
}

#[test]
fn text_with_no_kernel_that_is_handed_to_a_known_call() {
    let cases = [
        ("a.py", "import pyopencl as cl\nsrc = TEXT\ncl.Program(ctx, src).build()"),
        ("a.py", "import pyopencl\npyopencl.Program(ctx, src=TEXT)"),
        (
            "a.c",
            "void f() { const char *s = TEXT; p = clCreateProgramWithSource(c, 1, (const char **)&s, 0, &e); }",
        ),
        ("a.cpp", "void f() { std::string s = TEXT; cl::Program p(context, s); }"),
        (
            "a.cpp",
            "void f() { string s = TEXT; Sources all; all.push_back({s.c_str(), s.size()}); cl::Program p(c, all); }",
        ),
        (
            "a.cpp",
            "void f() { Sources all(1, std::make_pair(TEXT, strlen(s))); cl::Program p(c, all); }",
        ),
        ("a.cpp", "void f() { auto p = cl::Program(TEXT, true); }"),
        (
            "a.rs",
            "use opencl3::*; fn f() { Program::create_and_build_from_source(&c, S, \"\"); } const S: &str = TEXT;",
        ),
        (
            "a.rs",
            "use ocl::ProQue; fn f() { let s = TEXT; ProQue::builder().src(s).dims(1).build(); }",
        ),
    ];
    for (name, text) in cases {
        assert_checked(
            name,
            &text.replace("TEXT", "\"size_t id(void) { return get_global_id(0); }\""),
        );
    }
}

#[test]
fn text_that_a_comment_marks() {
    let cases = [
        ("a.py", "# cllint: opencl -D N=0\nsrc = '''\nTEXT'''"),
        ("a.py", "src = 'TEXT'  # cllint: opencl -DN=0"),
        ("a.py", "src = '''// cllint: opencl -DN=0\nTEXT'''"),
        ("a.cpp", "auto s = /* cllint: opencl -DN=0 */ R\"(TEXT)\";"),
        ("a.rs", "// cllint: opencl -DN=0\nconst S: &str =\n    \"TEXT\";"),
    ];
    for (name, text) in cases {
        assert_checked(name, &text.replace("TEXT", "size_t id(void) { return get_global_id(N); }"));
    }
}

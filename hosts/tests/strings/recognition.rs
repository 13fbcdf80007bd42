//! What is a kernel, and what is a host file.

use crate::{assert_clean, check, read};

#[test]
fn every_spelling_of_a_kernel_is_found() {
    for header in [
        "__kernel\\n void",
        "void kernel",
        "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void",
        "__attribute__((vec_type_hint(int))) __kernel void",
        "kernel void __attribute__((vec_type_hint(int)))",
        "/* The kernel. */ kernel /* of all */ void",
    ] {
        assert_clean("a.py", &format!("s = '{header} k(global int *a) {{ *a = 1; }}'"));
    }
}

#[test]
fn prose_cuda_and_metal_are_no_kernels() {
    for text in [
        "def f():\n    '''kernel void k() { oops }'''",
        "# kernel void k() { oops }",
        "s = 'The kernel void of meaning (as they say) {is} here'",
        "s = 'Write kernel void name(int a) { return; } to define one.'",
        "s = '''For example:\n\nkernel void k() { oops; }'''",
        "s = 'kernel void k(global int *a) { ... }'",
        "s = 'kernel void k(global int *a);'",
        "s = 'extern \"C\" __global__ void kernel(float *a) { a[threadIdx.x] = 1; }'",
        "s = 'kernel void k(device float *a [[buffer(0)]]) { a[0] = 1; }'",
        "import pyopencl\nvm.Program(machine, 'push 1')",
    ] {
        let host = read("a.py", text).unwrap();
        assert!(host.kernels.is_empty() && host.skipped.is_empty(), "{text}");
    }
}

#[test]
fn a_c_file_with_no_kernel_in_a_string_stays_opencl_c() {
    for name in ["a.c", "a.h", "a.cl"] {
        assert!(read(name, "kernel void k(void) { printf(\"kernel void\"); }").is_none());
        assert!(read(name, "#define KERNELS(T) kernel void k(T a) { }\nKERNELS(int)").is_none());
    }
    assert!(read("a.cpp", "int main() {}").is_some());
}

#[test]
fn a_variable_stands_for_the_value_that_it_has_at_the_call() {
    let kernel = |body: &str| format!("'kernel void k(global int *a) {{ {body} }}'");
    let text = format!(
        "import pyopencl as cl\ns = {}\ndef f():\n  s = {}\n  cl.Program(c, s).build()\n  s = {}\n  cl.Program(c, s).build('-DN=1')",
        kernel("*a = 0;"),
        kernel("*a = 1;"),
        kernel("*a = N;"),
    );
    let host = check("a.py", &text);
    let options = host.kernels.iter().map(|it| it.checked.builds[0].program.options.macros.len());
    assert_eq!(Vec::from_iter(options), [0, 0, 1]);
}

#[test]
fn strings_that_double_or_nest_without_end_do_no_harm() {
    let mut text = format!("import pyopencl as cl\ns0 = '{}'\n", "int a;".repeat(1000));
    text.extend((0..45).map(|level| format!("s{} = s{level} + s{level}\n", level + 1)));
    let host = read("a.py", &(text + "cl.Program(c, s45)")).unwrap();
    assert!(host.skipped[0].reason.contains("limit"));

    let nested = format!("s = {}'kernel void k() {{}}'{}", "(".repeat(5_000), ")".repeat(5_000));
    assert!(read("a.py", &nested).unwrap().kernels.is_empty());
    assert_clean("a.py", &format!("s = 'kernel void k() {{}}'{}", " + ' '".repeat(5_000)));
}

#[test]
fn no_prefix_of_a_host_file_is_placed_outside_it() {
    let kernel = "kernel void k(global int *é) {{ {x}; é[0] = \\u00e9 %d; }}";
    for (name, text) in [
        ("a.py", format!("s = f'''{kernel}''' % 1 + r'\\''")),
        ("a.cpp", format!("#define S(x) #x\nauto s = R\"x({kernel})x\" S({kernel}) L\"\\x1\";")),
        ("a.rs", format!("const S: &str = concat!(r#\"{kernel}\"#, format!(\"\\u{{e9}}\"));")),
    ] {
        for (end, _) in text.char_indices() {
            for kernel in read(name, &text[..end]).unwrap().kernels {
                let whole = kernel.to_host(0..kernel.source.text().len() as u32);
                assert!(text.contains(whole.text()));
            }
        }
    }
}

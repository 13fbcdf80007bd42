//! C++ for OpenCL.

use crate::testing::findings;

const KERNEL: &str = "kernel void k(global int *a) { a[get_global_id(0)] = 1; }";

#[test]
fn cpp_gets_one_error_and_no_fix() {
    for source in [
        "template <typename T> T twice(T x) { return x + x; }",
        "int first(void) { return 1 }\ntemplate<int N> struct Tile { int a[N]; };",
        "struct Pair { int a, b; int sum() const { return a + b; } };",
        "struct Pair { Pair(int x) : a(x) {} int a; };",
        "struct Pair { int a; int get(); };\nint Pair::get() { return a; }",
        "class Pair { public: int a; };",
        "struct Base { int a; }; struct Pair : Base { int b; };",
        "enum class Side { Left, Right };",
        "namespace gpu { int one() { return 1; } }",
        "using real = float;",
        "typedef struct { int a; } P; P operator+(P x, P y) { return x; }",
        "void f(int &x) { auto y = x; x = y; }",
        "int f(float x) { return static_cast<int>(x); }",
        "int f(void) { auto g = [&](int x) { return x; }; return g(1); }",
    ] {
        let found = findings(&format!("{source}\n{KERNEL}"));
        assert_eq!(found.len(), 1, "{source}: {found:#?}");
        assert!(found[0].message.contains("C++ for OpenCL"), "{source}: {}", found[0].message);
        assert!(found[0].fix.is_none());
    }
}

#[test]
fn one_slip_and_the_words_as_names_are_opencl_c() {
    for source in [
        "void f(int &x, int &y) { x = y; }",
        "int f(int x) { auto y = x; return y; }",
        "int f(int template, int class, int using) { return template < class ? using : nope; }",
        "struct a { int b;\nint f(void) { return 1; }",
        "struct a { struct __attribute__((packed)) { int b; } c; nope d; };",
        "[[clang::always_inline]] int f(void) { int operator = (nope); return operator; }",
    ] {
        let found = findings(&format!("{source}\n{KERNEL}"));
        assert!(!found.is_empty(), "{source}");
        assert!(found.iter().all(|it| !it.message.contains("C++ for OpenCL")), "{source}");
    }
}

//! Generated and broken host files. A walk that is quadratic in them would take minutes.

use crate::{check, read};

const KERNEL: &str = "\"kernel void k(global int *a) { a[0] = 1; }\"";
const MANY: usize = 10_000;

#[track_caller]
fn assert_skipped(name: &str, text: &str, reason: &str) {
    let reasons = Vec::from_iter(check(name, text).skipped.into_iter().map(|it| it.reason));
    assert!(matches!(&reasons[..], [only] if only.contains(reason)), "{reasons:?}");
}

#[test]
fn a_kernel_is_found_beside_deep_and_repetitive_code() {
    let nested = |open: &str, close: &str| open.repeat(MANY) + "a" + &close.repeat(MANY);
    for (name, rest) in [
        ("a.py", format!("x = {}", nested("([", "])"))),
        ("a.py", "# cllint: opencl\nx = [a]\n".repeat(MANY)),
        ("a.py", "s = 'a'\nf(s.strip())\n".repeat(MANY)),
        ("a.py", format!("x = '{0}{0}'.replace('{0}b', y)", "a".repeat(10 * MANY))),
        ("a.c", format!("void f() {{ {}; }}", nested("(", " = b)"))),
        ("a.rs", format!("fn f() {{ b{}; }}", ".src(a).build(c)".repeat(MANY))),
    ] {
        let declaration = match name {
            "a.py" => format!("K = {KERNEL}"),
            "a.c" => format!("char *k = {KERNEL};"),
            _ => format!("const K: &str = {KERNEL};"),
        };
        let host = read(name, &format!("{declaration}\n{rest}\n")).unwrap();
        assert_eq!(host.kernels.len(), 1, "{rest:.40}");
    }
}

#[test]
fn values_that_double_at_each_step_are_given_up_on() {
    let wide = |item: &str| format!("[{}]", format!("{item}, ").repeat(MANY));
    for (name, text) in [
        (
            "a.cpp",
            format!(
                "const char *k = {KERNEL};
                template <typename T> void f(T a, T b) {{
                    f(cl::EnqueueArgs(q, a, a), a);
                    for (int i = cl::Local(a); i < n; i++) b = clCreateBuffer(c, 0, 4, 0, 0);
                }}"
            ),
        ),
        (
            "a.cpp",
            format!(
                "const char *k = {KERNEL};
                template <typename T> void f(T a) {{
                    do do do do do {{ a = cl::EnqueueArgs(q, a, 1); f(a); }} while (g());
                    while (g()); while (g()); while (g()); while (g());
                }}"
            ),
        ),
        (
            "a.rs",
            format!(
                "const K: &str = {KERNEL};
                fn f() {{ let mut a = (K, K); {} while g() {{ a = (a, K); }} }}",
                "a = (a, a);".repeat(100)
            ),
        ),
        ("a.py", format!("K = {KERNEL}\na = {}\nb = {}\ng(b)\n", wide("K"), wide("a"))),
    ] {
        assert_eq!(read(name, &text).unwrap().kernels.len(), 1, "{name}");
    }
}

#[test]
fn junk_is_given_up_on() {
    let reason = "too large or too broken";
    let words = Vec::from_iter("x ( ) { } : , def + . 's' 1".split(' '));
    let mut random = fastrand::Rng::with_seed(1);
    let junk = Vec::from_iter((0..20 * MANY).map(|_| words[random.usize(..words.len())])).join(" ");
    assert_skipped("a.py", &format!("K = {KERNEL}\n{junk}"), reason);
    assert_skipped("a.cpp", &format!("char *k = {KERNEL}; {}", "/* ".repeat(2 * MANY)), reason);
}

#[test]
fn a_huge_string_is_not_read() {
    let huge = "a".repeat(4_000_001);
    assert_skipped(
        "a.rs",
        &format!("const K: &str = {KERNEL}; const H: &str = \"{huge}\";"),
        "4000000",
    );
    assert_skipped("a.cl", &format!("R\"({huge})\""), "4000000");
}

#[test]
fn kernels_past_the_limit_are_skipped() {
    let host = read("a.py", &format!("f({KERNEL})\n").repeat(5_002)).unwrap();
    assert_eq!((host.kernels.len(), host.skipped.len()), (5_000, 1));
}

#[test]
fn a_kernel_that_is_mostly_unknown_is_skipped() {
    let kernel = |body: &str| format!("f(f'kernel void k(int a) {{{{ {body} }}}}')");
    assert_skipped("a.py", &kernel(&"{x};".repeat(MANY + 1)), "10000 holes");
    let names = String::from_iter((0..2_001).map(|n| format!("a = N{n};")));
    assert_skipped("a.py", &kernel(&names), "from elsewhere");
}

#[test]
fn an_array_whose_length_leads_back_to_it_is_read() {
    let chain = String::from_iter((1..1_000).map(|n| format!("int a{n}[sizeof a{}];", n - 1)));
    for globals in ["int a999[a999 + sizeof a999];".to_owned(), format!("int a0[a999]; {chain}")] {
        let text = format!("{globals} void f() {{ g({KERNEL}, a999); }}");
        assert_eq!(check("a.c", &text).kernels.len(), 1);
    }
}

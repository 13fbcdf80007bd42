//! Calls that never return.

use crate::testing::{check, findings};
use cllint_base::severity::Severity;

const DECLARATIONS: &str = r"
_Noreturn void stop(void) { for (;;); }
_Noreturn int halt(void) { for (;;); }
__attribute__((analyzer_noreturn)) void complain(void) {}
constant int a[2] = {1, 2};
typedef struct { int member; } record;";

/// Ways to end a function, each with the rule that it breaks if it is reached.
const FAULTS: [(&str, &str); 7] = [
    ("", "missing-return"),
    ("return x / 0;", "division-by-zero"),
    ("x + 1; return x;", "unused-value"),
    ("return a[9];", "out-of-bounds"),
    ("return x++ + x++;", "unsequenced"),
    ("char c = 300; return c;", "constant-overflow"),
    ("uchar u = x; return u == 300;", "constant-comparison"),
];

/// The rules that report `body` with at least this severity, under `-Werror`.
fn raised(body: &str, least: Severity) -> Vec<&'static str> {
    let function = format!("int f(int x) {{ {body} }}");
    let found = findings(&format!("// options: -Werror{DECLARATIONS}\n{function}"));
    found.iter().filter(|it| it.severity >= least).map(|it| it.rule.name).collect()
}

#[test]
fn nothing_after_a_halt_fails_a_build() {
    for halt in [
        "stop();",
        "complain();",
        "(void)__builtin_trap();",
        "__builtin_abort();",
        "__builtin_assume(0);",
        "int y = 1, z = (stop(), y);",
        "int y[2] = {[1] = halt()};",
        "x = ((int2)(1, halt())).x;",
        "x = (record){halt()}.member;",
        "x = a[halt()];",
        "x = _Generic(x, int: halt(), default: 1);",
        "x ? stop() : stop();",
        "({ stop(); });",
        "if (halt()) x++;",
        "if (x) stop(); else stop();",
        "if (x || halt()) return 1;",
        "while (x || halt()) x++;",
        "for (int i = halt(); i;) x++;",
        "do x++; while (halt());",
        "switch (halt()) { case 1: break; }",
    ] {
        for (fault, _) in FAULTS {
            let body = format!("{halt} {fault}");
            assert_eq!(raised(&body, Severity::Error), [""; 0], "{body}");
        }
    }
}

#[test]
fn nor_does_the_rest_of_its_statement() {
    for body in [
        "return (stop(), x / 0);",
        "int y = halt(), z = x / 0;",
        "if (halt()) x /= 0;",
        "for (stop();;) x /= 0;",
        "for (;; x = a[9]) stop();",
    ] {
        assert_eq!(raised(body, Severity::Error), [""; 0], "{body}");
    }
}

#[test]
fn faults_after_an_assertion_are_found() {
    for assertion in [
        "if (!x) stop();",
        "(x ? (void)0 : stop());",
        "(void)(x || halt());",
        "do { if (!x) __builtin_trap(); } while (0);",
    ] {
        for (fault, rule) in FAULTS {
            let body = format!("{assertion} {fault}");
            assert_eq!(raised(&body, Severity::Warning), [rule], "{body}");
        }
    }
}

#[test]
fn a_halt_is_no_divergence_and_guards_a_read() {
    check(
        r"
kernel void k(global int *a, int n) {
    int scale;
    if (n > 0) scale = 2;
    if (n <= 0 || get_local_id(0) > 255) __builtin_trap();
    barrier(CLK_GLOBAL_MEM_FENCE);
    a[get_global_id(0)] = scale;
}",
    );
}

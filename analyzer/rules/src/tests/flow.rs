//! Functions that are far larger, or odder, than people write.

use crate::testing::findings;

const SYNC: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

/// The rules that a kernel with this body raises.
fn raised(helpers: &str, body: &str) -> Vec<&'static str> {
    let kernel = "kernel void k(global int *a, local int *s, int n)";
    let source =
        format!("{helpers}\n{kernel} {{ int l = get_local_id(0), x = 0;\n{body}\na[l] = x; }}");
    findings(&source).iter().map(|finding| finding.rule.name).collect()
}

fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[test]
fn finds_divergence_behind_ten_thousand_barriers() {
    let exchanges = format!("s[l] = x; {SYNC} x += s[l ^ 1]; {SYNC}\n").repeat(5_000);
    assert_eq!(raised("", &format!("{exchanges} if (l > 2) {SYNC}")), ["barrier-divergence"]);
    assert_eq!(raised("", &format!("if (l > n) return; {exchanges}")), ["barrier-divergence"]);
}

#[test]
fn follows_long_chains_of_branches_and_terms() {
    let branches = repeated(2_000, |case| format!("if (l == {case}) x = {case}; else\n"));
    assert_eq!(raised("", &format!("{branches} x = 1; if (x) {SYNC}")), ["barrier-divergence"]);
    let sum = " + n".repeat(5_000);
    assert_eq!(raised("", &format!("if (l{sum}) {SYNC}")), ["barrier-divergence"]);
    assert_eq!(raised("", &format!("if (n{sum}) {SYNC}")), [""; 0]);
}

#[test]
fn a_call_tree_that_doubles_at_each_level_ends() {
    let levels =
        repeated(60, |level| format!("void f{}(void) {{ f{level}(); f{level}(); }}\n", level + 1));
    let helpers = format!("void f0(void) {{ {SYNC} }}\n{levels}");
    assert_eq!(raised(&helpers, "s[l] = l; f60(); x = s[0];"), [""; 0]);
    assert_eq!(raised(&helpers, "if (l) f60();"), ["barrier-divergence"]);
}

#[test]
fn deep_and_endless_loops_end() {
    let nest = |depth| repeated(depth, |it| format!("for (int i{it} = 0; i{it} < 7; i{it}++)\n"));
    assert_eq!(raised("", &format!("{} s[l] = 0;", nest(30))), [""; 0]);
    assert_eq!(raised("", &format!("{} s[l] = 0;", nest(200))), [""; 0]);
    assert_eq!(raised("", &format!("for (;;) {{ s[l] = x++; {SYNC} }}")), [""; 0]);
}

#[test]
fn extreme_constants_do_not_overflow() {
    for constant in ["LONG_MAX", "LONG_MIN", "ULONG_MAX", "(1L << 43)", "0", "-1"] {
        let body = format!(
            "local long t[4]; t[l * {constant} + {constant}] = s[l / {constant}] = l % {constant};
             for (long i = {constant}; i != l; i += {constant}) s[i - l] = t[{constant}];
             event_t e = async_work_group_copy(s + {constant}, a, {constant}, 0);
             wait_group_events(1, &e);
             if (get_global_id(0) * {constant} < {constant}) x = vload4({constant}, s).x;
             if (l == 1) {SYNC}"
        );
        assert!(raised("", &body).contains(&"barrier-divergence"), "{constant}");
    }
}

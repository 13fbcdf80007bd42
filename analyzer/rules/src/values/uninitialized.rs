use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::UNINITIALIZED;
use cllint_flow::Flow;
use cllint_front::unit::Context;

use super::unset::local_memory::{self, Hole, UnsetMemory};
use crate::check::{Check, Checks};
use crate::work_items::launch_wording::under_launch;
use crate::work_items::wording;

pub(super) const CHECKS: Checks =
    Checks::of(&UNINITIALIZED, &[Check::Values(super::unset::check), Check::Flow(check)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    let unset = local_memory::find(flow);
    found.extend(unset.iter().map(|it| under_launch(cx, flow, report_memory(cx, it))));
}

fn report_memory(cx: &Context<'_>, unset: &UnsetMemory) -> Diagnostic {
    let name = cx.token_text(unset.object);
    let message = match unset.hole {
        Hole::Whole => format!("`{name}` is read before any work-item has written to it"),
        Hole::Part(item) => {
            format!(
                "{} reads a part of `{name}` that nothing has written",
                wording::work_item(item)
            )
        }
        Hole::Tail(check) => {
            let message =
                format!("the last work-group may read a part of `{name}` that nothing has written");
            return wording::at(&UNINITIALIZED, unset.site, message)
                .related(check, "the work-items that fail this write nothing")
                .help("let them write a neutral value, such as 0 for a sum");
        }
    };
    wording::at(&UNINITIALIZED, unset.site, message)
        .related(unset.object, "`local` memory starts with arbitrary contents")
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn finds_private_values_parts_and_branches() {
        check(
            r"
typedef struct { int a, b; } Pair;
int parts(int c) {
    int4 v; Pair p; int list[4], counts[4], x, y;
    v.xy = 0; p.a = 0; list[0] = 0;
    counts[c]++;
    // expect: warning: uninitialized
    x = x + 1;
    //  ^ warning: uninitialized
    if (x) return 0;
    if (c) y = 1; else c = y;
    //                     ^ warning: uninitialized
    if (c > 1) return 2;
    if (v.y + p.b) return 1;
    //        ^^^ warning: uninitialized
    return v.x + p.a + list[0] + list[1];
    //                           ^^^^^^^ warning: uninitialized
}
int lanes(void) { int2 v; v.x = 1; return v.y; }
//                                        ^^^ warning: uninitialized",
        );
    }

    #[test]
    fn finds_the_way_through_a_chain_or_a_switch() {
        let kernel = |branches: &str, marker: &str| {
            let start = "kernel void k(global int *a, int mode) { int v, x = a[get_global_id(0)];";
            check(&format!("{start}\n{branches}\na[get_global_id(0)] = v + x; }}\n{marker}"));
        };
        for branches in [
            "if (mode == 0) v = 1; else if (mode == 1) v = 2;",
            "if (x < 0) v = -1; else if (x > 0) v = 1;",
            "if (x == 0) v = 1; else if (x == 1) v = 2;",
            "if (x < 0) v = 1; else if (x < 9) x = 2; else v = 3;",
            "if (x < 0) v = 1; else if (x < 9) v = 2; else x = 3;",
            "switch (mode) { case 0: v = 1; break; case 1: v = 2; }",
            "switch (mode) { case 0: v = 1; break; default: break; }",
            "switch (x % 3) { case 0: v = 1; break; case 1: v = 2; }",
            "switch (x) { case 0: v = 1; break; case 1: x = 2; break; default: v = 3; }",
        ] {
            kernel(branches, "// expect: warning: uninitialized");
        }
        for branches in [
            "if (x < 0) v = -1; else if (x >= 0) v = 1;",
            "if (mode == 0) v = 1; else if (mode == 1) v = 2; else return;",
            "if (mode == 0) v = 1; else if (mode == 1) return; else v = 2;",
            "if (mode > 1) return; switch (mode) { case 0: v = 1; break; case 1: v = 2; }",
            "if (x == mode) return; if (x < mode) v = 1; else if (x > mode) v = 2;",
            "mode &= 1; switch (mode) { case 0: v = 1; break; case 1: v = 2; }",
            "switch (x % 2) { case 0: v = 1; break; case 1: v = 2; }",
            "switch (mode) { case 0: x = 1; case 1: v = 2; break; default: return; }",
        ] {
            kernel(branches, "");
        }
    }

    #[test]
    fn follows_a_pointer_into_a_helper() {
        check(
            r"
void add(int *sum, int x) { *sum += x; }
//                          ^^^^ warning: uninitialized
void add_or_set(int *sum, int x, bool adds) { if (adds) *sum += x; else *sum = x; }
kernel void totals(global int *a, int n) {
    int unset, set;
    for (int i = 0; i < n; i++) { add(&unset, a[i]); add_or_set(&set, a[i], i > 0); }
    a[0] = unset + set;
}",
        );
    }

    #[test]
    fn accepts_what_some_write_may_reach() {
        check(
            r"
void set(int *x) { *x = 1; }
int written(int c) {
    int a, b, d, e, f, g, previous, step, list[4], sum = sizeof(a);
    float whole;
    set(&a); set(list); fract(1.5f, &whole);
    if (c) b = 1; else b = 2;
    if (c) d = 1;
    if (c) sum += d;
    if (c > 1) e = 1; else return 0;
    if (c > 2) f = 1;
    if (c <= 2) return 0;
    switch (c) { case 3: g = 1; break; case 4: g = 2; }
    for (int i = 0; i < c; i++) { if (i > 0) sum += previous; previous = i; }
    for (int i = 0; i < c; i += step) step = 2;
    return sum + a + b + e + f + g + list[0] + (int)whole;
}",
        );
    }

    #[test]
    fn an_unknown_macro_may_assign_to_its_arguments() {
        check(
            r"
// external: SET
kernel void k(global int *out) {
    local int tile[64];
    int sums[4], one, other, at = 0, step = 0;
    for (int i = 0; i < 4; i++) { SET(sums[i]); }
    SET(one); SET(at); SET(step); SET(tile[get_local_id(0)]);
    out[at] = sums[0] + one / step + tile[get_local_id(0)] + get_global_id(0) + other;
    //                                                                          ^^^^^ warning: uninitialized
}",
        );
    }

    #[test]
    fn finds_the_unfilled_tail_of_a_reduction() {
        let kernel = |fill: &str, takes_part: &str, marker: &str, stores: &str| {
            check(&format!(
                "kernel void k(global const int *a, global int *sums, local int *s, int n) {{
                    int l = get_local_id(0), i = get_global_id(0);
                    {fill}
                    for (int d = get_local_size(0) / 2; d > 0; d /= 2) {{
                        barrier(CLK_LOCAL_MEM_FENCE);
                        if ({takes_part}) s[l] += s[l + d];
                        {marker}
                    }}
                    if ({stores}) sums[get_group_id(0)] = s[0];
                }}"
            ));
        };
        let checked = "if (i < n) s[l] = a[i];";
        kernel(checked, "l < d", "// expect: warning: uninitialized", "l == 0");
        kernel(checked, "l < d && i + d < n", "", "l == 0");
        kernel(checked, "l < d", "", "l == 0 && i + get_local_size(0) <= n");
        kernel("if (i < n) s[l] = a[i]; else s[l] = 0;", "l < d", "", "l == 0");
        kernel("s[l] = 0; if (i < n) s[l] = a[i];", "l < d", "", "l == 0");
    }

    #[test]
    fn finds_local_memory_that_nobody_writes() {
        check(
            r"
kernel void counts(global int *out, local int *bins) {
    atomic_inc(&bins[out[get_global_id(0)]]);
    // expect: warning: uninitialized
}
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void half_filled(global int *out) {
    local int s[64], all[64];
    int l = get_local_id(0);
    if (l < 32) s[l] = all[l] = all[l + 32] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = all[l] + s[l];
    //                               ^^^^ warning: uninitialized
}",
        );
    }
}

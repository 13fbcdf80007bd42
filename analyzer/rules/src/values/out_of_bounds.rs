use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OUT_OF_BOUNDS;
use cllint_flow::Flow;
use cllint_front::unit::Context;

use super::bounds::global_ids::{self, MixedIds};
use super::bounds::overruns::{self, Overrun, Proof};
use crate::check::{Check, Checks};
use crate::work_items::launch_wording::under_launch;
use crate::work_items::wording;

pub(super) const CHECKS: Checks = Checks::of(&OUT_OF_BOUNDS, &[Check::Flow(check)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    // A faulty guard says more than the index that it lets through, unless that index wraps around.
    let mut guards = super::bounds::find(cx, flow.launch.as_ref());
    let overruns = overruns::find(flow);
    for overrun in overruns.iter() {
        let is_same = |it: &Diagnostic| it.place == overrun.site.range.into();
        if overrun.wraps() {
            guards.retain(|it| !is_same(it));
        } else if !guards.iter().any(is_same) {
            found.push(match overrun.proof {
                Proof::Replay => under_launch(cx, flow, report(cx, overrun)),
                Proof::Constant | Proof::Limit => report(cx, overrun),
            });
        }
    }
    found.extend(guards);
    if let Some(trace) = flow.kernel().filter(|_| overruns.is_empty()) {
        found.extend(global_ids::find(trace).iter().map(|it| report_ids(cx, it)));
    }
}

fn report_ids(cx: &Context<'_>, ids: &MixedIds) -> Diagnostic {
    let name = cx.token_text(ids.object);
    let message = format!("a global id indexes `{name}`, of which each work-group has its own");
    wording::at(&OUT_OF_BOUNDS, ids.by_global_id, message)
        .label("this moves further with each group")
        .related(ids.by_local_id.range, "here a local id indexes it")
        .help("use `get_local_id`")
}

fn report(cx: &Context<'_>, overrun: &Overrun) -> Diagnostic {
    let Overrun { site, index, length, by, proof, .. } = *overrun;
    let bound = match length {
        Some(1) => "there is only one".to_owned(),
        Some(length) if index >= 0 => format!("there are only {length}"),
        _ => "the first is 0".to_owned(),
    };
    let (text, who) = (cx.snippet(site.range), wording::in_work_item(by));
    let verb = if proof == Proof::Limit { "may reach" } else { "reaches" };
    let diagnostic = wording::at(
        &OUT_OF_BOUNDS,
        site,
        format!("`{text}` {verb} element {index}{who}, but {bound}"),
    );
    match proof {
        Proof::Constant => diagnostic.compiler_warning(),
        Proof::Replay => diagnostic,
        Proof::Limit => diagnostic.help(format!("limit the index to {}", index - 1)),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn uses_constants_loops_and_ids() {
        check(
            r"
constant int WEIGHTS[3] = {1, 2, 1};
int constants(void) {
    int a[4] = {0};
    return a[4];
    //     ^^^^ warning: out-of-bounds
}
int long_loop(void) {
    int a[1000];
    for (int i = 0; i <= 1000; i++) a[i] = i;
    //                              ^^^^ warning: out-of-bounds
    return a[0];
}
int centred(void) {
    int sum = 0;
    for (int i = -1; i <= 1; i++) sum += WEIGHTS[i];
    // expect: warning: out-of-bounds
    return sum;
}
void fill(int *to, int count) { for (int i = 0; i < count; i++) to[i] = 0; }
// expect: warning: out-of-bounds
kernel void passes(void) { int a[4]; fill(a, 4); fill(a, 5); }
__attribute__((reqd_work_group_size(16, 8, 1)))
kernel void swapped(int n) {
    local int tile[8][16];
    if (get_global_id(0) < n) tile[get_local_id(0)][get_local_id(1)] = 0;
    // expect: warning: out-of-bounds
}
__attribute__((reqd_work_group_size(16, 1, 1)))
kernel void wrong_id(global int *out) {
    local int s[16];
    s[get_global_id(0)] = 0;
    // expect: warning: out-of-bounds
}
kernel void before_the_start(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i - 1];
    // expect: warning: out-of-bounds
}",
        );
    }

    #[test]
    fn follows_pointers_copies_and_coordinates() {
        check(
            r"
kernel void steps(global int *out) {
    int a[4] = {0}, *next = a;
    for (int i = 0; i < 5; i++) out[get_global_id(0)] += *next++;
    // expect: warning: out-of-bounds
}
kernel void counts_bytes(global const int *in) {
    local int s[64];
    event_t done = async_work_group_copy(s, in, sizeof s, 0);
    // expect: warning: out-of-bounds
    wait_group_events(1, &done);
}
kernel void looks_up(global const int *in, global int *out, int w) {
    int2 at = (int2)(get_global_id(0), get_global_id(1)), above = at - (int2)(0, 1);
    out[at.y * w + at.x] = in[above.y * 64 + above.x];
    // expect: warning: out-of-bounds
}",
        );
    }

    #[test]
    fn takes_a_limit_at_its_word() {
        check(
            r"
constant int T[8] = {1};
kernel void loose(global int *a) {
    local int s[16], t[256];
    int l = get_local_id(0), i = get_global_id(0), x = a[i];
    if (l <= 16) s[l] = 0;
    // expect: warning: out-of-bounds
    for (int k = l; k <= 256; k += get_local_size(0)) t[k] = 0;
    // expect: warning: out-of-bounds
    a[i] = T[i % 10];
    // expect: warning: out-of-bounds
    a[i] += T[clamp(x, 0, 8)];
    // expect: warning: out-of-bounds
    if (x >= 0 && x <= 8) a[i] += T[x];
    // expect: warning: out-of-bounds
}
kernel void has_no_room_for_a_halo(void) {
    local int s[64];
    s[get_local_id(0) + 1] = 1;
    if (get_local_id(0) == 63) s[get_local_id(0) + 2] = 0;
    // expect: warning: out-of-bounds
}
kernel void tight(global int *a, int n) {
    int i = get_global_id(0), x = a[i], odd = 2 * x + 1, rest = i % 10;
    a[i] = T[clamp(x, 0, 7)] + T[x & 0xff] + T[(i & 3) % 10] + T[min(x, 8) - 1];
    if (x <= 8) a[i] += x == 8 ? 0 : T[x];
    if (x <= 8 && x < n) a[i] += T[x];
    if (odd <= 8) a[i] += T[odd];
    if (x < 1000 && rest < 8) a[i] += T[x] + T[rest];
}",
        );
    }

    #[test]
    fn a_row_that_is_not_read_may_mark_the_end() {
        check(
            r"
constant int T[8][4] = {{1}};
kernel void rows(global int *a, int n) {
    constant int *end = T[8], *stop = T[min(n, 8)];
    a[get_global_id(0)] = end[-1] + (stop - T[0]);
    a[get_global_id(0)] += T[8][0];
    // expect: warning: out-of-bounds
}",
        );
    }

    #[test]
    fn finds_a_global_id_beside_a_local_one() {
        check(
            r"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void mixes(global int *a, local int *s) {
    s[get_global_id(0)] = a[get_global_id(0)];
    // expect: warning: out-of-bounds
    SYNC;
    a[get_global_id(0)] = s[get_local_id(0) ^ 1];
}
kernel void has_one_group(global int *a, local int *s) {
    s[get_global_id(0)] = a[get_global_id(0)];
    SYNC;
    a[get_global_id(0) ^ 64] = s[get_global_id(0) ^ 1];
}
kernel void subtracts(global int *a, local int *s) {
    s[get_global_id(0) - get_group_id(0) * get_local_size(0)] = a[get_global_id(0)];
    SYNC;
    a[get_global_id(0)] = s[get_local_id(0) ^ 1];
}",
        );
    }

    #[test]
    fn is_silent_where_a_guard_or_the_host_decides() {
        check(
            r"
#define N 4
typedef struct { int count; int rest[1]; } List;
kernel void far(global int *out, int w, int h, int d) {
    out[((get_global_id(0) + d - 1) * h * w * d + 1) * 3] = 0;
}
kernel void guarded(global int *out, global List *list, int n) {
    local int s[16];
    int a[N] = {0}, l = get_local_id(0), i = get_global_id(0);
    int *end = &a[N];
    s[l] = end[-1] + list->rest[5];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (N > 4) a[4] = 0;
    for (int k = 0; k < n; k++) a[k] = k;
    for (int k = 0; k < n; k++) for (int j = 0; j < k; j++) a[j] = k;
    for (int k = 0; k < 8; k++) { if (k >= n) break; a[k] = k; }
    for (int k = 0; k <= N; k++) if (k < N) a[k] = k;
    for (int k = N - 1; k >= 0; k--) a[k] = k;
    out[i] = a[n] + (l > 0 ? s[l - 1] : 0) + s[max(l - 1, 0)] + s[l + 1];
}",
        );
    }

    #[test]
    fn nothing_runs_after_an_endless_loop() {
        check(
            r"
constant int a[2] = {1, 2};
int no_test(int x) { for (;;) if (x++ > 4) return 1; return a[9]; }
int always_true(int x) { while (x || 1) x++; return a[9]; }
int tested_last(int x) { do x++; while (1); return a[9]; }
int breaks(int x) { for (;;) if (x++ > 4) break; return a[9]; }
// expect: warning: out-of-bounds
int jumps_out(int x) { for (;;) if (x++ > 4) goto out; out: return a[9]; }
// expect: warning: out-of-bounds
int jumps_back(int x) { again: if (x++ < 4) goto again; return a[9]; }
// expect: warning: out-of-bounds",
        );
    }
}

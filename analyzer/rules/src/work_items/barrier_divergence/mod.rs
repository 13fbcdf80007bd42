mod blame;
pub(super) mod search;
mod witness;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::BARRIER_DIVERGENCE;
use cllint_flow::Flow;
use cllint_flow::trace::{Origin, Scope};
use cllint_front::unit::Context;

use self::search::{Cause, Divergence};
use super::launch_wording::under_assumptions;
use super::wording;
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&BARRIER_DIVERGENCE, &[Check::Flow(check)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(
        search::find(flow)
            .faults
            .iter()
            .map(|it| under_assumptions(cx, flow, &it.assumed, report(cx, it))),
    );
}

fn report(cx: &Context<'_>, divergence: &Divergence) -> Diagnostic {
    let Divergence { site, scope, cause, others, .. } = *divergence;
    let name = wording::callee(cx, site);
    let group = if scope == Scope::WorkGroup { "work-group" } else { "sub-group" };
    let diagnostic = match cause {
        Cause::Argument(argument) => {
            let text = cx.snippet(argument);
            wording::at(
                &BARRIER_DIVERGENCE,
                site,
                format!("`{name}` needs the same `{text}` from all work-items of a {group}"),
            )
            .related(argument, "this differs between work-items")
        }
        Cause::Condition(condition) => {
            let message = format!("not all work-items of a {group} reach this `{name}` together");
            let mut diagnostic = wording::at(&BARRIER_DIVERGENCE, site, message).help(format!(
                "let every work-item reach `{name}`, and put only the work under the condition"
            ));
            if let Some(condition) = condition {
                diagnostic = diagnostic
                    .related(condition, "this holds for some work-items and not for others");
            }
            diagnostic
        }
    };
    let diagnostic = with_chain(cx, diagnostic, &divergence.chain);
    match others {
        0 => diagnostic,
        1 => diagnostic.note("one more call diverges for the same reason"),
        _ => diagnostic.note(format!("{others} more calls diverge for the same reason")),
    }
}

/// Shows the first variables on the way back to an id, and that id.
fn with_chain(cx: &Context<'_>, mut diagnostic: Diagnostic, chain: &[Origin]) -> Diagnostic {
    const MOST_VARIABLES: usize = 3;
    let mut names = Vec::new();
    for &origin in chain {
        match origin {
            Origin::Variable(token) => {
                let name = cx.token_text(token);
                if names.len() < MOST_VARIABLES && !names.contains(&name) {
                    names.push(name);
                    diagnostic =
                        diagnostic.related(token, format!("`{name}` differs between work-items"));
                }
            }
            Origin::Call(call) => return diagnostic.related(call, "the difference starts here"),
        }
    }
    diagnostic
}

#[cfg(test)]
mod tests {
    use super::BARRIER_DIVERGENCE;
    use crate::session::Session;
    use crate::testing::{NoFiles, check, findings, program};
    use cllint_base::target::Target;

    #[test]
    fn knows_the_calls_of_extensions_that_all_must_reach() {
        let profile = "format = 1\nversion = '3.1'\nextensions = ['cl_intel_subgroups',
            'cl_intel_split_work_group_barrier', 'cl_khr_async_work_group_copy_fence']";
        for call in [
            "intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE)",
            "intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE)",
            "async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE)",
            "intel_sub_group_block_read(a)",
            "intel_sub_group_block_write(a, 1u)",
        ] {
            for (id, count) in [("get_local_id", 1), ("get_group_id", 0)] {
                let mut program = program(&format!(
                    "kernel void k(global uint *a) {{ if ({id}(0) == 0) {call}; }}"
                ));
                program.target = Target::from_profile("gpu", profile).unwrap().into();
                let found = Session::default().check(&program, &NoFiles).findings;
                let found = found.iter().filter(|it| *it.rule == BARRIER_DIVERGENCE);
                assert_eq!(found.count(), count, "{id} {call}");
            }
        }
    }

    #[test]
    fn follows_every_kind_of_jump() {
        check(
            r"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void skips(global int *a, int n) {
    for (int r = 0; r < n; r++) {
        if (a[get_global_id(0)] == 0) continue;
        SYNC;
        // expect: warning: barrier-divergence
    }
    SYNC;
}
kernel void leaves_later(global int *a, int n) {
    for (int r = 0; r < n; r++) {
        SYNC;
        // expect: warning: barrier-divergence
        if (r == get_local_id(0)) return;
    }
}
kernel void chooses(int mode) {
    switch (mode) { case 0: SYNC; break; default: SYNC; }
    switch (get_local_id(0) % 3) {
    case 0: break;
    default: SYNC;
    // expect: warning: barrier-divergence
    }
    SYNC;
}
kernel void jumps(global int *a, int n) {
    if (get_global_id(0) >= n) goto done;
    SYNC;
    // expect: warning: barrier-divergence
done:
    SYNC;
}
kernel void jumps_back(global float *a) {
    float left = a[get_global_id(0)];
again:
    SYNC;
    // expect: warning: barrier-divergence
    left *= 0.5f;
    if (left > 1.0f) goto again;
    SYNC;
}
kernel void repeats(global float *a) {
    int rounds = 0;
    while (a[get_global_id(0)] > rounds) rounds++;
    do { SYNC; } while (--rounds > 0);
    // expect: warning: barrier-divergence
}
kernel void tests_a_position(int2 size) {
    int2 at = (int2)(get_global_id(0), get_global_id(1)), tile = (int2)(get_group_id(0), 0);
    if (all(tile * 16 + 16 <= size)) SYNC;
    if (any(at >= size)) return;
    SYNC;
    // expect: warning: barrier-divergence
}
kernel void passes_a_constant(void) {
    if (get_global_id(0) >= 1000) return;
    SYNC;
    // expect: warning: barrier-divergence
}",
        );
    }

    #[test]
    fn an_exit_after_the_barrier_counts_only_if_it_is_taken() {
        check(
            r"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void never_leaves(int a) {
    for (int j = 8; j > 0; j >>= 2) {
        SYNC;
        for (int k = 7; k > 7; k /= 7) if ((a ^ k) > 0 || get_local_id(0) < 2) return;
    }
}
kernel void runs_once(global int *count) {
    for (int j = 0; j < 1; j++) {
        SYNC;
        if (atomic_inc(count + get_global_id(0) % 2) > 2) break;
    }
}
kernel void leaves(void) {
    for (int j = 8; j > 0; j >>= 2) {
        SYNC;
        // expect: warning: barrier-divergence
        for (int k = 8; k > 7; k /= 7) if (get_local_id(0) < 2) return;
    }
}
kernel void leaves_by_chance(global int *count) {
    for (int j = 8; j > 0; j >>= 2) {
        SYNC;
        // expect: warning: barrier-divergence
        for (int k = 8; k > 7; k /= 7) if (atomic_inc(count + get_global_id(0) % 2) > 2) return;
    }
}",
        );
    }

    #[test]
    fn follows_helpers_and_their_results() {
        check(
            r"
int meet(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
    // expect: warning: barrier-divergence
    return 1;
}
bool is_leader(void) { return get_local_id(0) == 0; }
kernel void short_circuits(global int *a) { a[get_global_id(0)] = is_leader() && meet(); }
void position(int *x) { *x = get_local_id(0); }
void wait_if(int x) {
    if (x < 4) barrier(CLK_LOCAL_MEM_FENCE);
    // expect: warning: barrier-divergence
}
kernel void passes(int n) { int x; position(&x); wait_if(n); wait_if(x); }
void store(global int *a, int i, int n) { if (i >= n) return; a[i] = 0; }
kernel void returns_in_helper(global int *a, int n) {
    store(a, get_global_id(0), n);
    barrier(CLK_LOCAL_MEM_FENCE);
}",
        );
    }

    #[test]
    fn is_silent_where_work_items_agree() {
        check(
            r"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { int id, count; } Task;
kernel void agrees(global int *a, int n, int2 size) {
    local int go;
    int l = get_local_id(0), i = get_global_id(0);
    if (i / get_local_size(0) < n) SYNC;
    if (i - l < size.x) SYNC;
    if (l < get_local_size(0)) SYNC;
    for (int k = l; k < n * get_local_size(0); k += get_local_size(0)) SYNC;
    int reused = l;
    reused = n;
    if (reused) SYNC;
    Task task; task.id = l; task.count = n;
    int2 pair = (int2)(l, n);
    if (task.count > 0 && pair.y > 1) SYNC;
    if (l == 0) go = a[i];
    SYNC;
    if (go) SYNC;
    for (int k = 0; k < n; k++) if (a[i] > k) break;
    SYNC;
}
kernel void skips_whole_tiles(read_only image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int2 corner = at - (int2)(get_local_id(0), get_local_id(1));
    if (corner.x >= get_image_width(image) || any(corner >= get_image_dim(image))) return;
    SYNC;
}
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void has_one_size(int n) {
    for (int k = get_local_id(0); k < 1024; k += 64) SYNC;
    if (get_local_id(1) == 0 && get_global_id(0) / 64 < n) SYNC;
    if (get_global_id(0) < 4096) SYNC;
}",
        );
    }

    #[test]
    fn work_items_stay_in_the_tile_of_their_group() {
        check(
            r"
// external: TILE
kernel void whole_tiles(int n, int step) {
    int at = get_group_id(0) * TILE + get_local_id(0) * step;
    if (at < n * TILE) barrier(CLK_LOCAL_MEM_FENCE);
}
kernel void any_end(int n, int size) {
    int at = get_group_id(0) * TILE + get_local_id(0) * (TILE / size);
    if (at < n) barrier(CLK_LOCAL_MEM_FENCE);
    // expect: warning: barrier-divergence
}",
        );
    }

    #[test]
    fn what_is_loaded_from_one_address_is_the_same() {
        let warnings = |length: u32| {
            let found = findings(&format!(
                "kernel void k(void) {{
                    local int counts[{length}];
                    int l = get_local_id(0), first = l / 32 * 32;
                    counts[l] = l;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (counts[first + 31] > 40) barrier(CLK_LOCAL_MEM_FENCE);
                }}"
            ));
            found.iter().filter(|it| *it.rule == BARRIER_DIVERGENCE).count()
        };
        assert_eq!((warnings(32), warnings(64)), (0, 1));
    }

    #[test]
    fn covers_collectives_and_their_arguments() {
        check(
            r"
// options: -cl-std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void collects(global int *a, local int *s) {
    int l = get_local_id(0), x = a[get_global_id(0)];
    if (work_group_any(x > 0)) x = work_group_reduce_add(x);
    if (l > 0) x = work_group_reduce_max(x);
    // expect: warning: barrier-divergence
    x = work_group_broadcast(x, l);
    // expect: warning: barrier-divergence
    if (get_sub_group_id() == 0) x = sub_group_reduce_add(x);
    if (l < 32) x = sub_group_reduce_add(x);
    if (get_sub_group_local_id() == 0) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    // expect: warning: barrier-divergence
    if (get_sub_group_id() == 1) work_group_barrier(CLK_LOCAL_MEM_FENCE);
    // expect: warning: barrier-divergence
    event_t copied = async_work_group_copy(s, a + get_global_id(0), 8, 0);
    // expect: warning: barrier-divergence
    wait_group_events(1, &copied);
}",
        );
    }

    #[test]
    fn shows_the_chain_back_to_the_id_once() {
        let found = findings(
            r"
kernel void k(int n) {
    int i = get_global_id(0);
    int row = i / 2;
    if (row >= n) return;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (n > 2) barrier(CLK_LOCAL_MEM_FENCE);
}",
        );
        let [finding] = &found[..] else { panic!("{found:?}") };
        let chain: Vec<_> = finding.related.iter().map(|it| it.location.text()).collect();
        assert_eq!(chain, ["row >= n", "row", "i", "get_global_id(0)"]);
        let assumed = "assuming a work-group size of 64 and `n` = 1, for example";
        assert_eq!(finding.notes, ["one more call diverges for the same reason", assumed]);
    }
}

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::LOCAL_RACE;
use cllint_flow::Flow;
use cllint_front::types::Space;
use cllint_front::unit::Context;

use super::{races, wording};
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&LOCAL_RACE, &[Check::Flow(check)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    let all = &races::find(flow).races;
    found.extend(all.iter().filter(|race| race.space == Space::Local).map(|race| {
        wording::race(
            cx,
            flow,
            &LOCAL_RACE,
            race,
            if wording::is_one_access(race) {
                "use an atomic function, or let one work-item do this"
            } else {
                "put `barrier(CLK_LOCAL_MEM_FENCE)` between the two accesses"
            },
        )
    }));
}

#[cfg(test)]
mod tests {
    use super::LOCAL_RACE;
    use crate::testing::{check, findings};

    #[test]
    fn a_split_barrier_orders_accesses_at_its_wait() {
        let races = |between: &str, after: &str| {
            let found = crate::testing::findings(&format!(
                "// options: -cl-std=CL3.1
                kernel void k(global int *a, local int *s) {{
                    size_t l = get_local_id(0), i = get_global_id(0);
                    s[l] = a[i];
                    intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
                    {between}
                    intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE);
                    {after}
                }}"
            ));
            found.iter().filter(|it| *it.rule == LOCAL_RACE).count()
        };
        assert_eq!(races("", "a[i] = s[l ^ 1];"), 0);
        assert_eq!(races("a[i] = s[l ^ 1];", ""), 1);
    }

    #[test]
    fn finds_each_kind_of_race_once() {
        check(
            r"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void lock_step(global int *a, volatile local int *s) {
    int l = get_local_id(0);
    s[l] = a[get_global_id(0)];
    SYNC;
    if (l < 32) {
        s[l] += s[l + 32];
        s[l] += s[l + 16];
        // expect: warning: local-race
        s[l] += s[l + 8];
        s[l] += s[l + 4];
    }
}
kernel void only_a_fence(global int *a, local int *s) {
    s[get_local_id(0)] = 1 + get_local_id(0);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = s[0];
    // expect: warning: local-race
}
kernel void counts(global int *a) {
    local int bins[256];
    bins[get_local_id(0)] = 0;
    SYNC;
    bins[a[get_global_id(0)]]++;
    // expect: warning: local-race
}
kernel void looks_too_soon(global int *a) {
    local int found;
    found = 0;
    SYNC;
    if (a[get_global_id(0)] > 0) found = 1;
    a[get_global_id(0)] = found;
    // expect: warning: local-race
}
kernel void everyone_writes(global float *a) {
    local float last;
    a[get_global_id(0)] = last = a[get_global_id(0)] * 2.0f;
    // expect: warning: local-race
}
__attribute__((reqd_work_group_size(8, 8, 1)))
kernel void forgets_a_dimension(global int *a, local int *s, int w) {
    s[get_local_id(0)] = a[get_global_id(1) * w + get_global_id(0)];
    // expect: warning: local-race
}
kernel void reuses_after_a_loop(global int *a, local int *s, int n) {
    int l = get_local_id(0), sum = 0;
    for (int r = 0; r < n; r++) { SYNC; s[l] = a[r + l]; SYNC; sum += s[l ^ 1]; }
    s[l] = sum;
    // expect: warning: local-race
}
kernel void reuses_after_a_search(global const int *in, local int *s) {
    int l = get_local_id(0), sum = 0, r = 0;
    do { SYNC; s[l] = in[r + l]; SYNC; sum += s[l ^ 1]; } while (in[r++] > 0);
    s[l] = sum;
    // expect: warning: local-race
}
kernel void behind_a_switch(global int *a, local int *s, int mode) {
    s[get_local_id(0)] = get_local_id(0);
    if (mode == 1) a[get_global_id(0)] = s[0];
    // expect: warning: local-race
}
kernel void overlaps(global float4 *a, local float *s) {
    vstore4(a[get_global_id(0)], get_local_id(0), s);
    a[get_global_id(0)].x = s[get_local_id(0)];
    // expect: warning: local-race
}
kernel void copies_too_soon(global int *a, local int *s) {
    s[get_local_id(0)] = 1;
    event_t done = async_work_group_copy(a, s, get_local_size(0), 0);
    // expect: warning: local-race
    wait_group_events(1, &done);
}",
        );
    }

    #[test]
    fn is_silent_on_correct_sharing() {
        check(
            r"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void same_value(global int *a, local int *s, int n) {
    local int found;
    int l = get_local_id(0), i = get_global_id(0);
    found = 0;
    s[l] = a[i];
    s[l + 1] = a[i + 1];
    SYNC;
    if (s[l] > n) found = 1;
    SYNC;
    a[n + i] = found;
}
kernel void fixed_sizes(global int *a, local int *s, local int *t) {
    s[get_local_id(1) * 4 + get_local_id(0)] = a[get_global_id(0) + 9 * get_global_id(1)];
}
kernel void one_row_each(global int *a, local int *s, int w) {
    s[get_local_id(0)] = a[get_global_id(1) * w + get_global_id(0)];
}
kernel void two_halves(global int *a, local int *s) {
    s[get_local_id(0)] = a[get_global_id(0)];
    s[get_local_id(0) + 16] = -a[get_global_id(0)];
}
kernel void own_bins(global uchar *a, local int *s, int n) {
    int l = get_local_id(0);
    for (int k = 0; k < 16; k++) s[k * get_local_size(0) + l] = 0;
    for (int k = l; k < n; k += 64) s[(a[k] & 15) * get_local_size(0) + l]++;
}
kernel void scatters(global int *a, local int *s) {
    local int next;
    if (get_local_id(0) == 0) next = 0;
    s[a[get_global_id(0)]] = get_local_id(0);
    SYNC;
    s[atomic_inc(&next)] = get_local_id(0);
}
kernel void double_buffers(global int *a, local int *s, int n) {
    int l = get_local_id(0), size = get_local_size(0), side = 0, sum = 0;
    for (int r = 0; r < n; r++) {
        s[side * size + l] = a[r * size + l];
        SYNC;
        sum += s[side * size + (l ^ 1)];
        side = 1 - side;
    }
    a[n * size + l] = sum;
}",
        );
    }

    #[test]
    fn names_a_witness() {
        let found = findings(
            r"
kernel void k(global int *a, local int *day) {
    size_t l = get_local_id(0);
    day[l] = a[l];
    if (l > 0) a[l] = day[l - 1];
}",
        );
        assert_eq!(found[0].message, "race on `day`: work-item 1 reads what work-item 0 writes");
        assert_eq!(found[0].related[0].location.text(), "day[l]");
    }
}

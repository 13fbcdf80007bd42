pub(super) mod polls;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::SPIN_WAIT;
use cllint_flow::Flow;
use cllint_front::unit::Context;

use super::wording;
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&SPIN_WAIT, &[Check::Flow(check)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.trace.iter().flat_map(polls::find).map(|wait| {
        let poll = cx.snippet(wait.poll.range);
        wording::at(
            &SPIN_WAIT,
            wait.site,
            format!("this loop waits on `{poll}` for a work-item that may never run"),
        )
        .related(wait.poll.range, "only another work-item can change this")
        .help("use one atomic function for the update, a barrier within a group, or two kernels")
    }));
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn finds_locks_flags_and_home_made_barriers() {
        check(
            r"
// options: -cl-std=CL2.0
void lock(volatile global int *mutex) {
    while (atomic_xchg(mutex, 1)) {}
    // expect: warning: spin-wait
}
kernel void locks(volatile global int *mutex) { lock(mutex); }
kernel void flag(volatile global int *ready) {
    if (get_global_id(0) == 0) *ready = 1;
    while (!*ready);
    // expect: warning: spin-wait
}
kernel void grid_barrier(volatile global int *arrived) {
    atomic_inc(arrived);
    int seen;
    do seen = atomic_add(arrived, 0); while (seen < get_global_size(0));
    // expect: warning: spin-wait
}
kernel void turn(global atomic_int *now) {
    for (;;) if (atomic_load(now) == get_group_id(0)) break;
    // expect: warning: spin-wait
}",
        );
    }

    #[test]
    fn accepts_loops_that_end_by_themselves() {
        check(
            r"
kernel void ends(volatile global int *a, volatile global int *b, global int *own, int n) {
    while (atomic_inc(a) < n) {}
    for (int tries = 0; tries < 9 && atomic_cmpxchg(a, 0, 1); tries++) {}
    int slot = get_global_id(0);
    while (atomic_cmpxchg(&b[slot], 0, 1) != 0) slot++;
    while (own[get_global_id(0)] > 1) own[get_global_id(0)] /= 2;
}",
        );
    }
}

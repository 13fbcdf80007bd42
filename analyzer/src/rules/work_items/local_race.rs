use super::wording;
use crate::diagnostic::Diagnostic;
use crate::flow::Flow;
use crate::types::Space;
use crate::unit::Context;

declare_rule! {
    /// Finds two work-items that touch one `local` location, one of them writing, with no barrier
    /// between. Such code may work where work-items happen to run in lock-step, and gives wrong
    /// numbers elsewhere. `volatile` and `mem_fence` do not help. Writes of the same value are no race.
    /// ```opencl,bad
    /// kernel void flip(global int *a, local int *s) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     s[l] = a[i];
    ///     a[i] = s[l ^ 1];
    /// }
    /// ```
    /// Put a barrier between the write and the read, and in a loop another before the next write:
    /// ```opencl,good
    /// kernel void flip(global int *a, local int *s) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     s[l] = a[i];
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     a[i] = s[l ^ 1];
    /// }
    /// ```
    /// The rule assumes the size in `reqd_work_group_size`, or else guesses one from the kernel's
    /// arrays and strides and says which. It does not see a race that needs particular arguments or
    /// data, one between two indices that both come from data (counters aside), or one in the middle
    /// iterations of a long loop.
    name: "local-race", severity: Warning, spec: "synchronization-functions", checks: [Flow(check)]
}

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.races.iter().filter(|race| race.space == Space::Local).map(|race| {
        wording::race(cx, &RULE, race).help(if wording::is_one_access(race) {
            "use an atomic function, or let one work-item do this"
        } else {
            "put `barrier(CLK_LOCAL_MEM_FENCE)` between the two accesses"
        })
    }));
}

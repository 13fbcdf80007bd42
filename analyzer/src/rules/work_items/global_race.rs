use super::wording;
use crate::diagnostic::Diagnostic;
use crate::flow::Flow;
use crate::types::Space;
use crate::unit::Context;

declare_rule! {
    /// Finds two work-items that touch one `global` location, one of them writing, with nothing to
    /// order them. A barrier orders the work-items of one group only. Writes of the same value are
    /// no race.
    /// ```opencl,bad
    /// kernel void add_up(global const int *a, global int *total) { *total += a[get_global_id(0)]; }
    /// ```
    /// Use an atomic function, give each work-item a location of its own, or split the kernel in two:
    /// ```opencl,good
    /// kernel void add_up(global const int *a, global int *total) { atomic_add(total, a[get_global_id(0)]); }
    /// ```
    /// The rule assumes that buffers are distinct, that a launch uses the dimensions whose ids the
    /// kernel uses, and that it has several groups unless the kernel uses local ids alone. It does
    /// not see a race that needs particular arguments, or one through an index that comes from data,
    /// counters aside.
    name: "global-race", severity: Warning, spec: "synchronization-functions", checks: [Flow(check)]
}

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.races.iter().filter(|race| race.space == Space::Global).map(|race| {
        wording::race(cx, &RULE, race).help(if wording::is_one_access(race) {
            "use an atomic function, or give each work-item a location of its own"
        } else if wording::crosses_groups(race) {
            "no barrier orders different groups: do one of the two accesses in another kernel"
        } else {
            "write to another buffer, or within one group put `barrier(CLK_GLOBAL_MEM_FENCE)` between the accesses"
        })
    }));
}

use super::wording;
use crate::diagnostic::Diagnostic;
use crate::flow::Flow;
use crate::unit::Context;

declare_rule! {
    /// Finds a loop that ends only when another work-item makes progress. OpenCL does not promise
    /// that it will: work-items may run in lock-step, and groups one after another, so the kernel
    /// can hang.
    /// ```opencl,bad
    /// kernel void count(volatile global int *lock, volatile global int *total) {
    ///     while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    ///     *total += 2;
    ///     atomic_xchg(lock, 0);
    /// }
    /// ```
    /// Use an atomic function or a compare-and-swap retry loop, which wait for nobody, or a barrier,
    /// or two kernels:
    /// ```opencl,good
    /// kernel void count(volatile global int *total) { atomic_add(total, 2); }
    /// ```
    /// The rule is silent on a loop that also has a counter or a barrier, and on one that reads the
    /// location in a helper too large to follow. It cannot see that a device guarantees progress.
    name: "spin-wait", severity: Warning, spec: "atomic-functions", checks: [Flow(check)]
}

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.spin_waits.iter().map(|wait| {
        let poll = cx.snippet(wait.poll.range);
        wording::at(
            &RULE,
            wait.site,
            format!("this loop waits on `{poll}` for a work-item that may never run"),
        )
        .related(wait.poll.range, "only another work-item can change this")
        .help("use one atomic function for the update, a barrier within a group, or two kernels")
    }));
}

//! How work-items interact.

pub(super) mod wording;

rule_group! {
    async_copy,
    barrier_divergence,
    fence_flags,
    global_race,
    local_race,
    spin_wait,
    work_dim,
}

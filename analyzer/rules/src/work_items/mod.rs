//! How work-items interact.

pub(super) mod launch_wording;
pub(super) mod obstacle;
pub(super) mod races;
pub(super) mod verdict;
pub(super) mod wording;

mod async_copy;
mod barrier_divergence;
mod fence_flags;
mod global_race;
mod launch_comment;
mod local_race;
mod spin_wait;
mod work_dim;

use crate::check::Checks;

pub(crate) const CHECKS: &[Checks] = &[
    async_copy::CHECKS,
    barrier_divergence::CHECKS,
    fence_flags::CHECKS,
    global_race::CHECKS,
    launch_comment::CHECKS,
    local_race::CHECKS,
    spin_wait::CHECKS,
    work_dim::CHECKS,
];

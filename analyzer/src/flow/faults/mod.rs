//! The faults that the analysis finds. The rules put them into words.

pub(super) mod bounds;
pub(super) mod copies;
pub(super) mod divergence;
pub(super) mod fences;
pub(super) mod global_ids;
pub(super) mod polling;
pub(super) mod races;
pub(super) mod unset_memory;
pub(super) mod unset_private;

/// The most faults of one kind that are reported for one function.
const MOST_FAULTS: usize = 32;

//! The faults that the analysis finds. The rules put them into words.

pub(crate) mod bounds;
pub(crate) mod copies;
pub(crate) mod divergence;
pub(crate) mod fences;
pub(crate) mod global_ids;
pub(crate) mod polling;
pub(crate) mod races;
pub(crate) mod unset_memory;
pub(crate) mod unset_private;

/// The most faults of one kind that are reported for one function.
const MOST_FAULTS: usize = 32;

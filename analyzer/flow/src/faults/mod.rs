//! The faults that the analysis finds. The rules put them into words.

pub(crate) mod bounds;
pub(crate) mod copies;
pub(crate) mod divergence;
pub(crate) mod fences;
pub(crate) mod global_ids;
pub(crate) mod polling;
pub(crate) mod races;
pub(crate) mod unset_memory;

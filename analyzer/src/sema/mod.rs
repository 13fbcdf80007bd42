//! Names and types.

pub(crate) mod model;

//! What the reader knows of a host's values, and of the variables that hold them.

pub mod rope;
pub mod store;
pub mod types;
pub mod value;

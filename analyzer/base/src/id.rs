//! Typed indices, so that one table's id cannot be used in another.

pub use index_vec::{IndexSlice, IndexVec, define_index_type, index_vec};

/// Declares a 32-bit id for an [`IndexVec`].
#[macro_export]
macro_rules! define_id {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        $crate::id::define_index_type! {
            $(#[$attribute])*
            $visibility struct $name = u32;
        }
    };
}

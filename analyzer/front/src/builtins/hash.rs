//! The order of the catalog's names. `build.rs` shares this file, so the result must not depend on
//! the machine.

use std::hash::Hasher;

pub const BUCKETS: usize = 4096;

/// The bucket of a name, and a byte that tells it from most others there.
pub fn hash(name: &str) -> (usize, u8) {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(name.as_bytes());
    let hash = hasher.finish();
    (hash as usize % BUCKETS, (hash >> 32) as u8)
}

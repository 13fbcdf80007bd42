//! The order of the catalog's names. `build.rs` shares this file, so the result must not depend on
//! the machine.

use std::hash::Hasher;

pub fn hash(name: &str) -> u32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(name.as_bytes());
    hasher.finish() as u32
}

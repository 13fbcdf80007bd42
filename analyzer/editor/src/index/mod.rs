//! What a project's files declare and name, kept after their programs are gone.
//!
//! A check leaves one [`Names`] for each file of its program, and a [`Lookup`] reads those of many
//! programs. A thousand programs may read one header, so they share its `Names` through a [`Cache`].
//! Local names are left out: one program answers for them.

mod collect;
mod lookup;
mod places;
mod sift;

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use crate::Kind;
pub use collect::Cache;
pub use lookup::{Call, Lookup, Symbol};
use places::{Form, Place};
pub use sift::{is_in_a_macro, may_declare};

/// The declarations and uses of names in one file. It holds no text.
///
/// It has few allocations, since each keeps a page of a finished check's memory from being freed.
pub struct Names {
    /// The file itself, and then those that hold its macros' bodies and its names' declarations.
    files: Box<[Arc<File>]>,
    entities: Box<[Entity]>,
    /// Each entity's, as [`places::pack`] writes them.
    places: Box<[u8]>,
    outline: Box<[Declared]>,
    /// The outline's names, one after another.
    spellings: Box<str>,
}

struct File {
    path: PathBuf,
    identity: PathBuf,
    fingerprint: u64,
}

struct Entity {
    /// A [`hash`]. The spelling is compared when a place is read.
    name: u32,
    kind: Kind,
    places: Range<u32>,
}

struct Declared {
    /// In [`Names::spellings`].
    name: Range<u32>,
    kind: Kind,
    range: Range<u32>,
    name_range: Range<u32>,
    /// An index into [`Names::outline`].
    parent: Option<u32>,
}

impl Names {
    /// The [identity](cllint_base::source::SourceFile::identity) of the file.
    pub fn identity(&self) -> &Path {
        &self.files[0].identity
    }

    fn places_of(&self, entity: &Entity) -> impl Iterator<Item = Place> + use<'_> {
        places::unpack(&self.places[entity.places.start as usize..entity.places.end as usize])
    }

    fn name_of(&self, declared: &Declared) -> &str {
        &self.spellings[declared.name.start as usize..declared.name.end as usize]
    }
}

fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

fn is_function(kind: Kind) -> bool {
    matches!(kind, Kind::Function | Kind::Kernel)
}

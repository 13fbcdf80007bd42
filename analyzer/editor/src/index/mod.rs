//! What a project's files declare and name, kept after their programs are gone.
//!
//! A check leaves one [`Names`] for each file of its program, and a [`Lookup`] reads those of many
//! programs. A thousand programs may read one header, so they share its `Names` through a [`Cache`].
//! Local names are left out: one program answers for them.

mod collect;
mod lookup;
mod sift;

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;

use crate::{Kind, Usage};
pub use collect::Cache;
pub use lookup::{Call, Lookup, Symbol};
pub use sift::{is_in_a_macro, may_declare};

/// The declarations and uses of names in one file. It holds no text.
pub struct Names {
    /// The file itself, and then those that hold its macros' bodies and its names' declarations.
    files: Box<[File]>,
    entities: Box<[Entity]>,
    places: Box<[Place]>,
    outline: Box<[Declared]>,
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// An index into [`Names::files`].
    file: u16,
    start: u32,
    usage: Usage,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Form {
    Spelled,
    /// The call of a macro that builds the name with `##`.
    Pasted,
    /// The call of a macro whose body calls the function.
    Wrapped,
}

struct Declared {
    name: Box<str>,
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

    fn places_of(&self, entity: &Entity) -> &[Place] {
        &self.places[entity.places.start as usize..entity.places.end as usize]
    }
}

fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

fn is_function(kind: Kind) -> bool {
    matches!(kind, Kind::Function | Kind::Kernel)
}

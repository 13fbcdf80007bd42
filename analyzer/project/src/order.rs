//! Puts programs in an order in which each can reuse the most of the last one's work.
//!
//! A session goes on from the last `#include` up to which two main files have the same text.

use std::hash::{BuildHasher, Hasher};
use std::path::{Path, PathBuf};

use cllint_base::source::DiskLoader;
use cllint_rules::session::MOST_SNAPSHOTS;
use rustc_hash::FxBuildHasher;

/// Files that start alike sort next to each other. Those with no `#include` compare as equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opening {
    folder: PathBuf,
    /// A hash of the text from each `#include` line's end to the next one's.
    steps: Vec<u64>,
}

impl Opening {
    pub fn of(path: &Path, text: &str) -> Self {
        let (bytes, mut start) = (text.as_bytes(), 0);
        let steps = memchr::memmem::find_iter(bytes, "include").take(MOST_SNAPSHOTS).map(|at| {
            let end = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |it| at + it);
            let mut hasher = FxBuildHasher.build_hasher();
            hasher.write(&bytes[std::mem::replace(&mut start, end)..end]);
            hasher.finish()
        });
        Self { folder: path.parent().unwrap_or(path).to_owned(), steps: steps.collect() }
    }

    /// A file that cannot be read counts as empty.
    pub fn on_disk(path: &Path) -> Self {
        Self::of(path, DiskLoader::read(path).as_ref().map_or("", |file| file.text()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_with_more_includes_in_common_come_closer() {
        let mut files = ["a b c", "d", "a e", "a b", "d b", "a b f"];
        files.sort_by_cached_key(|names| {
            let lines = names.split(' ').map(|name| format!("#include \"{name}.h\"\n"));
            Opening::of(Path::new("k.cl"), &(lines.collect::<String>() + names))
        });
        for start in ["a", "a b", "d"] {
            let runs = files.chunk_by(|a, b| a.starts_with(start) == b.starts_with(start));
            assert_eq!(runs.filter(|run| run[0].starts_with(start)).count(), 1, "{files:?}");
        }
    }
}

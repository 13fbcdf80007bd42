//! Includes that only Windows finds: it ignores case, and takes a backslash for a slash.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

const MANY_ENTRIES: usize = 100;

thread_local! {
    /// The last one that was listed. Each of its files may lack an include, and would list it again.
    static LARGE_FOLDER: RefCell<Option<Listing>> = const { RefCell::new(None) };
}

struct Listing {
    folder: PathBuf,
    modified: SystemTime,
    /// By their spelling in lower case.
    names: FxHashMap<String, String>,
}

/// How an `#include` must spell `name` to reach a file from `folder` on every system.
///
/// This only words the advice for an include that has failed, so it looks past the loader.
pub(super) fn portable_spelling(name: &str, folder: &Path) -> Option<String> {
    let (mut path, mut parts) = (PathBuf::from(".").join(folder), Vec::new());
    for part in name.split(['/', '\\']) {
        let found = if path.join(part).exists() { part.to_owned() } else { entry(&path, part)? };
        path.push(&found);
        parts.push(found);
    }
    Some(parts.join("/")).filter(|spelling| spelling != name && path.is_file())
}

fn entry(folder: &Path, name: &str) -> Option<String> {
    let (modified, name) = (folder.metadata().ok()?.modified().ok()?, name.to_ascii_lowercase());
    LARGE_FOLDER.with_borrow_mut(|large| {
        if let Some(known) =
            large.as_ref().filter(|it| (&*it.folder, it.modified) == (folder, modified))
        {
            return known.names.get(&name).cloned();
        }
        let entries = fs::read_dir(folder).ok()?.flatten();
        let mut all = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
        // Of names that differ only in case, the least comes last and so stays.
        all.sort_unstable_by(|a, b| b.cmp(a));
        let names = FxHashMap::from_iter(all.into_iter().map(|it| (it.to_ascii_lowercase(), it)));
        let found = names.get(&name).cloned();
        if names.len() >= MANY_ENTRIES {
            *large = Some(Listing { folder: folder.to_owned(), modified, names });
        }
        found
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_large_folder_is_listed_again_once_it_changes() {
        let folder = tempfile::tempdir().unwrap();
        let add = |name: &str| fs::write(folder.path().join(name), "").unwrap();
        (0..MANY_ENTRIES).for_each(|number| add(&format!("Part{number}.h")));
        fs::File::open(&folder).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let spelling = |name| portable_spelling(name, folder.path());
        assert_eq!(spelling("new.h"), None);
        assert_eq!(spelling("part7.h").as_deref(), Some("Part7.h"));
        add("New.h");
        assert_eq!(spelling("new.h").as_deref(), Some("New.h"));
    }
}

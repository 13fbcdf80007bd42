//! Includes that only Windows finds: it ignores case, and takes a backslash for a slash.

use std::fs;
use std::path::{Path, PathBuf};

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
    let entries = fs::read_dir(folder).ok()?.flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|it| it.eq_ignore_ascii_case(name)).min()
}

//! Ways to spell a path, and to tell whether two name one file.

use std::borrow::Cow;
use std::env;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::sync::LazyLock;

/// As the usual file systems there do.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// Removes `.` and resolves `..` by the text alone.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// The normal form of `path` from the root. Symbolic links stay as they are.
pub fn absolute(path: &Path) -> PathBuf {
    // Asking the system each time would be a large share of a folder's search.
    static WORKING: LazyLock<PathBuf> = LazyLock::new(|| env::current_dir().unwrap_or_default());
    let path = WORKING.join(path);
    normalize(&std::path::absolute(&path).unwrap_or(path))
}

/// With forward slashes on every platform.
pub fn portable(path: &Path) -> String {
    path.display().to_string().replace(MAIN_SEPARATOR, "/")
}

/// The same for all paths of one file. The file need not exist.
pub fn identity(path: &Path) -> PathBuf {
    // On Windows, the standard library would spell only the files that exist as `\\?\C:\...`.
    dunce::canonicalize(path).unwrap_or_else(|_| absolute(path))
}

/// With the letter case that its names have on disk. A link keeps its own name.
pub fn cased_as_on_disk(path: PathBuf) -> PathBuf {
    if !IGNORES_CASE {
        return path;
    }
    let real = identity(&path);
    let pairs = path.components().rev().zip(real.components().rev());
    let same = pairs.take_while(|(own, real)| {
        matches!(own, Component::Normal(_)) && folded(own.as_ref()) == folded(real.as_ref())
    });
    let names = Vec::from_iter(same.map(|(_, real)| real));
    let start = path.components().take(path.components().count() - names.len());
    start.chain(names.into_iter().rev()).collect()
}

/// For comparing: in lower case, if the system ignores case.
pub fn folded(path: &Path) -> Cow<'_, Path> {
    match path.to_str() {
        Some(text) if IGNORES_CASE => PathBuf::from(text.to_lowercase()).into(),
        _ => path.into(),
    }
}

/// Whether the last names are the same to the system. It is not asked.
pub fn are_namesakes(a: &Path, b: &Path) -> bool {
    let [a, b] = [a, b].map(|path| path.file_name().map(|name| folded(name.as_ref())));
    a == b
}

/// Whether both name one file. A link with another name counts as another file, which saves
/// nearly all of the system calls.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || are_namesakes(a, b) && identity(a) == identity(b)
}

/// The root of the Git repository that holds the absolute `path`.
pub fn repository(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The steps up and down that lead from one folder to another.
pub fn steps_between(a: &Path, b: &Path) -> usize {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    a.iter().count() + b.iter().count() - 2 * shared
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_forms() {
        for (path, normal) in [("./a/../b/./c", "b/c"), ("../../a", "../../a"), ("/../a", "/a")] {
            assert_eq!(normalize(Path::new(path)), Path::new(normal));
        }
    }
}

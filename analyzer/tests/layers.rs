//! Cargo keeps the crates one-way. This does the same for the modules within each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The code of a module and its children, without comments and tests.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|name| name == "tests" || name == "testing") {
        String::new()
    } else if path.is_dir() {
        entries(path).map(|path| code(&path)).collect()
    } else {
        let text = fs::read_to_string(path).unwrap();
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let is_code =
            |line: &&str| !line.trim().starts_with("//") && !line.contains("cfg_attr(test");
        text.split_inclusive('\n').filter(is_code).collect()
    }
}

/// The first names of the paths that start at `crate::`.
fn imports(code: &str) -> BTreeSet<String> {
    let first_word = |path: &str| {
        path.trim().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap().to_owned()
    };
    let names = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').map(first_word).collect(),
        None => vec![first_word(rest)],
    });
    names.collect()
}

#[test]
fn no_modules_import_each_other() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let layers = Vec::from_iter(entries(folder).filter(|it| it.join("Cargo.toml").exists()));
    assert!(layers.len() >= 7);
    for layer in layers {
        let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
        let sources = layer.join("src");
        let mut left =
            BTreeMap::from_iter(entries(&sources).map(|it| (name(&it), imports(&code(&it)))));
        // What imports nothing that is left is the lowest. Only cycles, and their users, remain.
        while let Some(lowest) = left.keys().find(|&module| {
            left[module].iter().all(|other| other == module || !left.contains_key(other))
        }) {
            left.remove(&lowest.clone());
        }
        assert!(left.is_empty(), "in {}: {left:?}", layer.display());
    }
}

//! The `-D` options that stand anywhere in a project's host code and build files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cllint_base::source::DiskLoader;
use cllint_host_facts::{is_host_path, regex};
use rustc_hash::FxHashMap;

/// By a macro's name: the values that follow a `-D` somewhere. It has none if they are computed.
pub(super) type Spelled = FxHashMap<String, BTreeSet<String>>;

pub(super) fn spelled_options(paths: &[PathBuf]) -> Spelled {
    let option = regex!(r#"(?:^|[\s"'(\[=,])-D\s?([A-Za-z_]\w*)(=[^\s"'\\;,)\]]*)?"#);
    let mut spelled = Spelled::default();
    let paths = paths.iter().filter(|path| is_host_path(path) || is_build_file(path));
    for file in paths.filter_map(|path| DiskLoader::read(path).ok()) {
        for found in option.captures_iter(file.text().as_bytes()) {
            let values = spelled.entry(String::from_utf8_lossy(&found[1]).into()).or_default();
            let value = found.get(2).map_or(&b"=1"[..], |it| it.as_bytes());
            if regex!(r"^=[-\w.]+$").is_match(value) {
                values.insert(String::from_utf8_lossy(&value[1..]).into());
            }
        }
    }
    spelled
}

fn is_build_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    regex!(r"^(CMakeLists\.txt|(GNUm|M|m)akefile.*|meson\.build)$|\.(cmake|mk|sh|bat|in)$")
        .is_match(name)
}

//! Gives the folders of one machine names that hold in every checkout.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cllint_base::paths::{identity, normalize, portable};
use cllint_base::source::DiskLoader;
use cllint_host_facts::record::STORED_FOLDER;

use super::probe::{Folder, Role};
use crate::walk::files_below;

/// The files that every checkout has: not those that are hidden, or that Git ignores.
pub(super) struct Tree {
    root: PathBuf,
    /// Where the record's paths start.
    base: PathBuf,
    pub files: BTreeSet<PathBuf>,
}

impl Tree {
    pub fn new(root: &Path, base: &Path) -> Self {
        let root = identity(root);
        Self { files: files_below(&root, None).flatten().collect(), base: identity(base), root }
    }

    /// The record's path for an absolute one.
    pub fn relative(&self, path: &Path) -> String {
        let shared = self.base.iter().zip(path).take_while(|(a, b)| a == b).count();
        let upward = self.base.iter().skip(shared).map(|_| "..".as_ref());
        let steps = PathBuf::from_iter(upward.chain(path.iter().skip(shared)));
        if steps.as_os_str().is_empty() { ".".to_owned() } else { portable(&steps) }
    }

    pub fn has(&self, relative: &str) -> bool {
        self.files.contains(&normalize(&self.base.join(relative)))
    }

    /// The record's path for each folder. One outside the project has none if nothing was read there.
    pub fn names(&self, folders: &[Folder]) -> Vec<Option<String>> {
        let mut outside = Vec::new();
        let name = |folder: &Folder| {
            let real = identity(&folder.path);
            let is_inside = folder.role != Role::Given && real.starts_with(&self.root);
            let is_own =
                |(name, _): &(PathBuf, _)| self.files.contains(&normalize(&real.join(name)));
            if !(is_inside && folder.headers.iter().any(is_own))
                && let Some(original) = self.original_of(folder)
            {
                return Some(self.relative(original));
            }
            if is_inside {
                return Some(self.relative(&real));
            }
            if folder.headers.is_empty() {
                return None;
            }
            // The name may be spelled in a macro, so it is one word.
            let name = folder.path.file_name().unwrap_or("root".as_ref()).to_string_lossy();
            let name = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
            let earlier = outside.iter().filter(|other| **other == name).count();
            outside.push(name.clone());
            let suffix = if earlier == 0 { String::new() } else { format!("-{earlier}") };
            Some(format!("{STORED_FOLDER}/{name}{suffix}"))
        };
        folders.iter().map(name).collect()
    }

    /// The project's folder from which a build or an installation has copied all the headers.
    fn original_of(&self, folder: &Folder) -> Option<&Path> {
        let (first, _) = folder.headers.first()?;
        let namesakes = self.files.iter().filter(|path| path.ends_with(first));
        let mut candidates =
            namesakes.filter_map(|path| path.ancestors().nth(first.iter().count()));
        candidates.find(|candidate| {
            folder.headers.iter().all(|(name, copy)| {
                let path = normalize(&candidate.join(name));
                self.files.contains(&path)
                    && DiskLoader::read(&path).is_ok_and(|file| file.text() == copy.text())
            })
        })
    }

    /// Each absolute path that a text may spell, and what is to stand for it. The longest come first.
    pub fn respellings(
        &self,
        folders: &[Folder],
        names: &[Option<String>],
    ) -> Vec<(String, String)> {
        let named =
            folders.iter().zip(names).filter_map(|(it, name)| Some((&it.path, name.clone()?)));
        let all = named.chain([(&self.root, self.relative(&self.root))]);
        let all = all.filter(|(path, _)| path.is_absolute() && path.parent().is_some());
        let mut all = Vec::from_iter(all.map(|(path, name)| (portable(path), name)));
        all.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        all
    }
}

/// Replaces the folders where they begin a path: `/a` in `"/a/k.h"`, but not in `/ab` or `x/a`.
pub(super) fn respell(text: &str, respellings: &[(String, String)]) -> String {
    let is_in_name = |it: char| it.is_alphanumeric() || "_-.".contains(it);
    respellings.iter().fold(text.to_owned(), |text, (old, new)| {
        let (mut changed, mut copied) = (String::new(), 0);
        for (start, _) in text.match_indices(old) {
            let end = start + old.len();
            if !text[..start].ends_with(is_in_name) && !text[end..].starts_with(is_in_name) {
                changed.extend([&text[copied..start], new]);
                copied = end;
            }
        }
        changed + &text[copied..]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_are_respelled() {
        let respellings =
            [("/a/b".to_owned(), "lib".to_owned()), ("/a".to_owned(), ".".to_owned())];
        assert_eq!(respell("P=/a/b \"/a/k.h\" /ab x/a", &respellings), "P=lib \"./k.h\" /ab x/a");
    }
}

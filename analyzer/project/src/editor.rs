//! What only an editor needs of a project: it runs for long, in any folder, on unsaved files.

use std::io;
use std::path::{Path, PathBuf};

use cllint_base::paths::{absolute, is_same_file, portable};
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_host_facts::record::RECORD_FILE;
use rustc_hash::FxHashSet;

use crate::{CLANGD_FILE, Overrides, Project, SETTINGS_FILE, Settings, lock, modified};

#[derive(Debug, Default)]
pub(crate) struct Editor {
    pub folder: Option<PathBuf>,
    unsaved: Vec<SourceFile>,
}

impl Editor {
    pub fn unsaved(&self, path: &Path) -> Option<&SourceFile> {
        self.unsaved.iter().find(|file| is_same_file(file.path(), path))
    }

    pub fn read(&self, path: &Path) -> io::Result<SourceFile> {
        match self.unsaved(path) {
            Some(file) => Ok(SourceFile::new(path, file.text())),
            None => DiskLoader::read(path),
        }
    }
}

#[doc(hidden)]
impl Project {
    /// `folder` counts as the working folder, and the `unsaved` settings replace those on disk.
    pub fn in_editor(
        overrides: Overrides,
        folder: Option<PathBuf>,
        unsaved: Vec<SourceFile>,
    ) -> Self {
        Self { editor: Editor { folder, unsaved }, ..Self::new(overrides) }
    }

    /// Like [`Self::is_stale`], but blind to new settings that could not apply to any of `files`.
    /// So its cost does not grow with the number of folders.
    pub fn is_stale_for(&self, files: &[&Path]) -> bool {
        let folders = FxHashSet::from_iter(files.iter().flat_map(|it| it.ancestors().skip(1)));
        let sought = folders
            .into_iter()
            .flat_map(|it| [SETTINGS_FILE, CLANGD_FILE, RECORD_FILE].map(|name| it.join(name)));
        let paths = Vec::from_iter(lock(&self.read).iter().cloned().chain(sought));
        let consulted = lock(&self.consulted);
        paths.iter().any(|path| consulted.get(path).is_some_and(|&time| modified(path) != time))
    }
}

#[doc(hidden)]
impl Settings {
    /// Whether the settings file gives `file` a target or a `-cl-std`.
    pub fn states_target_of(&self, file: &Path) -> bool {
        let of_groups = self.groups_of(file).into_iter().flat_map(|group| {
            group.variants.iter().map(|(_, options)| options).chain([&group.options])
        });
        !self.targets.is_empty() || of_groups.chain([&self.options]).any(|it| it.version.is_some())
    }

    /// Whether any file below `folder` has a kernel's extension, whatever the settings say.
    pub fn finds_kernel_below(folder: &Path) -> bool {
        let plain = Self::default();
        crate::walk::files_below(folder, None).flatten().any(|path| plain.is_kernel(&path))
    }

    /// The positions of the entries of `[[programs]]` that list `file`.
    pub fn entries_of(&self, file: &Path) -> Vec<usize> {
        let own = self.groups_of(file);
        let is_own = |&at: &usize| own.iter().any(|it| std::ptr::eq(*it, &self.groups[at]));
        (0..self.groups.len()).filter(is_own).collect()
    }

    /// The glob by which settings in `folder` name just this file.
    pub fn glob_of(folder: &Path, file: &Path) -> Option<String> {
        Some(globset::escape(&portable(absolute(file).strip_prefix(folder).ok()?)))
    }
}

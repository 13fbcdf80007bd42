//! The text that checks see: the editor's for open files, and the disk's for the rest.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use cllint_analyzer::project::{absolute, identity, link};
use cllint_analyzer::{DiskLoader, Loader, SourceFile};
use cllint_base::paths::are_namesakes;

#[derive(Default)]
pub(crate) struct Files {
    open: HashMap<PathBuf, Arc<SourceFile>>,
    disk: DiskLoader,
}

impl Files {
    pub fn open(&mut self, file: Arc<SourceFile>) {
        self.open.insert(file.path().to_owned(), file);
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
    }

    /// The editor's text of the file, by whichever path or link it is reached.
    pub fn buffer(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        self.open.get(path).or_else(|| self.buffer_at(&identity(path)))
    }

    fn buffer_at(&self, identity: &Path) -> Option<&Arc<SourceFile>> {
        self.open.values().find(|open| open.identity().as_os_str() == identity)
    }

    /// The one path by which the editor knows the file.
    pub fn key(&self, path: &Path) -> PathBuf {
        self.buffer(path).map_or_else(|| absolute(path), |open| open.path().to_owned())
    }

    /// Like [`Self::key`], without asking the system each time.
    pub fn key_of(&self, file: &SourceFile) -> PathBuf {
        let open = self.open.get(file.path()).or_else(|| self.buffer_at(file.identity()));
        absolute(open.map_or(file, |open| open).path())
    }

    /// Reads a file without keeping it.
    pub fn peek(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.buffer(path).cloned().or_else(|| DiskLoader::read(path).ok().map(Arc::new))
    }

    /// The same files with a cache of its own, for a search that reads many of them once.
    pub fn detached(&self) -> Self {
        Self { open: self.open.clone(), disk: DiskLoader::default() }
    }

    pub fn take_buffers_of(&mut self, newer: &Self) {
        self.open.clone_from(&newer.open);
    }
}

/// A hash of what ties the file to others: its `#include` lines, and the names that may be kernels'.
pub(super) fn ties_of(file: &SourceFile) -> u64 {
    let mut hasher = DefaultHasher::new();
    let lines = file.text().lines().filter(|line| line.contains("include"));
    lines.for_each(|line| line.hash(&mut hasher));
    link::possible_kernels(file.text()).for_each(|name| name.hash(&mut hasher));
    hasher.finish()
}

impl Loader for Files {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        match self.buffer(path) {
            Some(open) if open.path() == absolute(path) => Ok(open.clone()),
            // A link keeps its own path, since its includes are sought beside it.
            Some(open) => Ok(Arc::new(SourceFile::new(path, open.text()))),
            None => self.disk.load(path),
        }
    }
}

/// What a check found at each path that it tried. It holds as long as they give the same.
#[derive(Default)]
pub(super) struct Reads(HashMap<PathBuf, Option<Arc<SourceFile>>>);

impl Reads {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn fingerprints(self) -> impl Iterator<Item = (PathBuf, Option<u64>)> {
        self.0.into_iter().map(|(path, file)| (path, file.map(|file| file.fingerprint())))
    }

    /// With a `changed` file, only paths that could lead to it are looked at.
    pub fn are_current(&self, files: &Files, changed: Option<&Path>) -> bool {
        let target = changed.map(identity);
        let mut concerned = self.0.iter().filter(|(path, then)| {
            changed.is_none_or(|changed| are_namesakes(changed, path))
                || then.as_ref().map(|file| file.identity()) == target.as_deref()
        });
        concerned.all(|(path, then)| match (then, files.load(path)) {
            (Some(then), Ok(now)) => Arc::ptr_eq(then, &now) || then.text() == now.text(),
            (then, now) => then.is_none() && now.is_err(),
        })
    }
}

pub(super) struct Recorder<'a> {
    files: &'a Files,
    reads: Mutex<Reads>,
}

impl<'a> Recorder<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, reads: Mutex::default() }
    }

    pub fn finish(self) -> Reads {
        self.reads.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for Recorder<'_> {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let result = self.files.load(path);
        let mut reads = self.reads.lock().unwrap_or_else(PoisonError::into_inner);
        reads.0.insert(path.to_owned(), result.as_ref().ok().cloned());
        result
    }
}

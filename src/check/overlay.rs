//! The files on disk, but for standard input and fixes that are not yet written.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::project::identity;
use cllint_analyzer::{DiskLoader, Loader, SourceFile};

#[derive(Default)]
pub struct Overlay {
    disk: DiskLoader,
    /// By [`identity`].
    texts: HashMap<PathBuf, String>,
}

impl Overlay {
    pub fn replace(&mut self, path: &Path, text: String) {
        self.texts.insert(identity(path), text);
    }

    /// Loads a file that no cache should hold on to.
    pub fn load_once(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        self.replaced(path).map_or_else(|| DiskLoader::read(path).map(Arc::new), Ok)
    }

    fn replaced(&self, path: &Path) -> Option<Arc<SourceFile>> {
        if self.texts.is_empty() {
            return None;
        }
        self.texts.get(&identity(path)).map(|text| Arc::new(SourceFile::new(path, text)))
    }
}

impl Loader for Overlay {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        self.replaced(path).map_or_else(|| self.disk.load(path), Ok)
    }
}

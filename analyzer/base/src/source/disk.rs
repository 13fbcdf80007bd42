//! Reads source files from disk.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::{Loader, SourceFile};
use crate::limits::FILE_BYTES;

/// A [`Loader`] for any number of threads. It reads a file again only once its size or time of
/// modification has changed.
#[derive(Debug, Default)]
pub struct DiskLoader {
    cache: Mutex<FxHashMap<PathBuf, (Stamp, Arc<SourceFile>)>>,
}

type Stamp = (u64, Option<SystemTime>);

impl DiskLoader {
    /// Reads a file that will not be asked for again, so that no cache holds on to it.
    pub fn read(path: &Path) -> io::Result<SourceFile> {
        stamp(&fs::metadata(path)?)?;
        Ok(SourceFile::decode(path, &fs::read(path)?))
    }

    fn cache(&self) -> MutexGuard<'_, FxHashMap<PathBuf, (Stamp, Arc<SourceFile>)>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for DiskLoader {
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let current = stamp(&fs::metadata(path)?)?;
        if let Some((_, file)) = self.cache().get(path).filter(|(stamp, _)| *stamp == current) {
            return Ok(file.clone());
        }
        let file = Arc::new(SourceFile::decode(path, &fs::read(path)?));
        self.cache().insert(path.to_owned(), (current, file.clone()));
        Ok(file)
    }
}

/// Refuses what is not safe to open: a pipe would block, and a device might never end.
fn stamp(metadata: &Metadata) -> io::Result<Stamp> {
    if metadata.is_dir() {
        Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"))
    } else if !metadata.is_file() {
        Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a pipe, socket or device"))
    } else if metadata.len() > FILE_BYTES as u64 {
        let message = format!("it exceeds the file size limit of {} MiB", FILE_BYTES >> 20);
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    } else {
        Ok((metadata.len(), metadata.modified().ok()))
    }
}

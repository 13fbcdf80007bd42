//! Writes a fixed file so that nothing but the edits differs.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cllint_analyzer::SourceFile;

/// A file as it was before any fix.
pub struct Original {
    bytes: Vec<u8>,
    decoded: SourceFile,
}

impl Original {
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(!fs::metadata(path)?.permissions().readonly(), "it is read-only");
        Self::new(path, fs::read(path)?)
    }

    pub fn new(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let original = Self { decoded: SourceFile::decode(path, &bytes), bytes };
        ensure!(
            original.encode(original.text()) == original.bytes,
            "it is not valid UTF-8 or UTF-16, so it cannot be written back byte for byte"
        );
        Ok(original)
    }

    pub fn path(&self) -> &Path {
        self.decoded.path()
    }

    pub fn text(&self) -> &str {
        self.decoded.text()
    }

    /// `text` behind the byte-order mark, if the file has one.
    pub fn with_mark(&self, text: &str) -> String {
        match self.bytes[..] {
            [0xEF, 0xBB, 0xBF, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                format!("\u{feff}{text}")
            }
            _ => text.to_owned(),
        }
    }

    /// `text` in the file's encoding.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let text = self.with_mark(text);
        match self.bytes[..] {
            [0xFF, 0xFE, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xFE, 0xFF, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }

    /// Replaces the file atomically. A symbolic link stays, and what it points to changes.
    pub fn replace(&self, text: &str) -> Result<()> {
        let write = || {
            let target = self.path().canonicalize()?;
            ensure!(fs::read(&target)? == self.bytes, "it changed while cllint ran");
            let metadata = fs::metadata(&target)?;
            let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
            new.write_all(&self.encode(text))?;
            keep_owner(new.as_file(), &metadata);
            new.as_file().set_permissions(metadata.permissions())?;
            new.as_file().sync_all()?;
            new.persist(&target)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write the fixes to {}", self.path().display()))
    }
}

/// Only root may give a file away, and only root is likely to fix another user's file.
#[cfg(unix)]
fn keep_owner(file: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &fs::Metadata) {}

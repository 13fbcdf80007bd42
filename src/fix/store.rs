//! Writes a fixed file so that nothing but the edits differs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cllint_analyzer::SourceFile;

use crate::atomic;

/// A file as it was before any fix.
pub struct Original {
    bytes: Vec<u8>,
    decoded: SourceFile,
}

impl Original {
    pub fn read(path: &Path) -> Result<Self> {
        atomic::ensure_replaceable(path)?;
        Self::new(path, fs::read(path)?)
    }

    pub fn new(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let original = Self { decoded: SourceFile::decode(path, &bytes), bytes };
        ensure!(
            original.encode(original.text()) == original.bytes,
            "it is not valid UTF-8 or UTF-16, so it cannot be written back byte for byte"
        );
        ensure!(
            !original.text().contains('\0'),
            "it holds null characters, so it may be UTF-32, or UTF-16 with no byte-order mark"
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

    pub fn replace(&self, text: &str) -> Result<()> {
        let write = || {
            ensure!(fs::read(self.path())? == self.bytes, "it changed while cllint ran");
            atomic::replace(self.path(), &self.encode(text))
        };
        write().with_context(|| format!("cannot write the fixes to {}", self.path().display()))
    }
}

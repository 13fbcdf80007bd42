//! Source text, and where it comes from.

mod disk;
mod ruler;
mod wrapper;

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use disk::DiskLoader;
use ruler::Ruler;
pub use wrapper::Wrapper;

pub use crate::span::{FileId, Span};

/// Supplies files to the analyzer, so that an editor can substitute unsaved buffers.
pub trait Loader: Sync {
    /// Reads `path`, which is absolute or relative to the process's working folder.
    ///
    /// [`io::ErrorKind::NotFound`] lets an include search go on; any other error is reported.
    /// Returning the same `Arc` for an unchanged file makes a repeated check cheaper.
    fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>>;
}

/// The loader for work that reads no file.
pub struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &Path) -> io::Result<Arc<SourceFile>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// The decoded text of one file.
#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    identity: OnceLock<PathBuf>,
    text: String,
    fingerprint: OnceLock<u64>,
    wrapper: OnceLock<Option<Wrapper>>,
    line_starts: OnceLock<Vec<u32>>,
    characters: Ruler,
    utf16_units: Ruler,
}

/// A 1-based line and column. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            identity: OnceLock::new(),
            text: text.into(),
            fingerprint: OnceLock::new(),
            wrapper: OnceLock::new(),
            line_starts: OnceLock::new(),
            characters: Ruler::new(|text| text.chars().count()),
            utf16_units: Ruler::new(|text| text.encode_utf16().count()),
        }
    }

    /// Decodes UTF-8, or what a byte-order mark announces. Invalid bytes become U+FFFD.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        Self::new(path, encoding_rs::UTF_8.decode(bytes).0)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same for every path and link that leads to the file.
    pub fn identity(&self) -> &Path {
        self.identity.get_or_init(|| crate::paths::identity(&self.path))
    }

    /// A hash of the text, to tell later whether a file has changed without keeping it.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        *self.fingerprint.get_or_init(|| hasher.hash_one(&self.text))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The string literals around the code, if the file is wrapped for a C or C++ host to include.
    pub fn wrapper(&self) -> Option<&Wrapper> {
        self.wrapper.get_or_init(|| Wrapper::of(&self.text)).as_ref()
    }

    /// The text that a driver gets: without the [`Wrapper`], if there is one.
    pub fn unwrapped_text(&self) -> Cow<'_, str> {
        self.wrapper().map_or(Cow::Borrowed(&self.text), |it| Cow::Owned(it.plain_text(self)))
    }

    /// The text for the lexer. It has the offsets of [`Self::text`], but no wrapper.
    #[doc(hidden)]
    pub fn code(&self) -> &str {
        self.wrapper().map_or(&self.text, Wrapper::code)
    }

    /// Whether `new` can replace `range` and leave the wrapper, if there is one, intact.
    #[doc(hidden)]
    pub fn allows_edit(&self, range: Range<u32>, new: &str) -> bool {
        let range = range.start as usize..range.end as usize;
        self.wrapper().is_none_or(|wrapper| wrapper.allows_edit(&self.text, range, new))
    }

    /// The byte offset at which each line starts. LF, CRLF and a lone CR each end a line.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The 1-based line that holds the byte at `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let (line, before) = self.line_up_to(offset);
        Position { line, column: self.characters.length(&self.text, before) as u32 + 1 }
    }

    /// The UTF-16 units from the start of its line to `offset`, which is how editors count.
    pub fn utf16_units_before(&self, offset: u32) -> u32 {
        self.utf16_units.length(&self.text, self.line_up_to(offset).1) as u32
    }

    fn line_up_to(&self, offset: u32) -> (u32, Range<usize>) {
        let line = self.line(offset);
        (line, self.line_starts()[line as usize - 1] as usize..offset as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_on_long_lines() {
        let (first, second) = ("aé€😀".repeat(1024), "€".repeat(4096));
        for lines in [[first.as_str(), second.as_str()], [&"a".repeat(8192), ""]] {
            let file = SourceFile::new("a.cl", lines.join("\n"));
            for ((line, text), &start) in (1..).zip(lines).zip(file.line_starts()) {
                let offsets = text.char_indices().map(|it| it.0).chain([text.len()]);
                for (column, offset) in (1..).zip(offsets) {
                    assert_eq!(file.position(start + offset as u32), Position { line, column });
                }
            }
        }
    }
}

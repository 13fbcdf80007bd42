//! Places in the files of one program.

/// A file among those that one program reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u16);

impl FileId {
    pub const MAIN: Self = Self(0);
    /// Where the tokens of a `-D` option are spelled.
    pub const OPTIONS: Self = Self(u16::MAX - 1);
    /// Where the tokens of the target's macros are spelled.
    pub const PREDEFINED: Self = Self(u16::MAX);

    pub fn is_file(self) -> bool {
        self < Self::OPTIONS
    }
}

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Where a fault goes that has no place in any file.
    pub const START: Self = Self { file: FileId::MAIN, start: 0, end: 0 };

    /// The text that covers both, if they are in one file.
    pub fn union(self, other: Self) -> Self {
        if self.file != other.file {
            return self;
        }
        Self { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }
}

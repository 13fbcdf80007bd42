//! Why settings cannot be used, or a folder cannot be read.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectError {
    pub file: PathBuf,
    pub line: Option<u32>,
    pub message: String,
}

impl ProjectError {
    pub(crate) fn new(file: &Path, line: Option<u32>, message: impl ToString) -> Self {
        Self { file: file.to_owned(), line, message: message.to_string() }
    }

    pub fn unreadable(file: &Path, cause: &dyn fmt::Display) -> Self {
        Self::new(file, None, format!("cannot be read: {cause}"))
    }
}

impl fmt::Display for ProjectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.message)
    }
}

impl std::error::Error for ProjectError {}

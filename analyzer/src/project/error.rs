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
    pub(super) fn new(file: &Path, line: Option<u32>, message: impl ToString) -> Self {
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

/// The end of a message that suggests the candidate closest to `word`. Empty if none is close.
pub fn did_you_mean(word: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let (word, most_edits) = (word.to_lowercase(), word.len().div_ceil(3));
    let edits = |candidate: &str| {
        let is_near = candidate.len().abs_diff(word.len()) <= most_edits;
        is_near.then(|| strsim::osa_distance(&word, &candidate.to_lowercase()))
    };
    let scored =
        candidates.into_iter().filter_map(|it| Some((edits(it.as_ref())?, it.as_ref().to_owned())));
    let closest = scored.min().filter(|&(edits, _)| edits <= most_edits);
    closest.map(|(_, it)| format!("; did you mean `{it}`?")).unwrap_or_default()
}

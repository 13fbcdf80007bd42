//! Makes the record of a run, and checks files as that run built and launched them.
//!
//! A recorded program is a list of parts. [`assemble`] joins them as they are today, so that an edit
//! is checked with the recorded options. Text that no file has goes by a path in `.cllint/`, and is
//! checked like any other file.

mod assemble;
mod builds;
mod folders;
mod make;
mod probe;
mod recording;
mod signature;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cllint_base::paths::absolute;
use cllint_base::source::SourceFile;
pub use cllint_host_facts::record::{RECORD_FILE, Record, STORED_FOLDER};
use rustc_hash::FxHashMap;

use crate::{Project, ProjectError, lock};
pub use builds::RecordedStrings;
pub use recording::Recording;
pub use signature::interface_of;

/// Which record a check reads.
#[derive(Clone, Debug, Default)]
pub enum RecordChoice {
    #[default]
    Nearest,
    Named(PathBuf),
    /// One that is in no file.
    Made(Arc<Recording>),
    None,
}

#[derive(Debug, Default)]
pub(crate) struct Records {
    choice: RecordChoice,
    by_path: Mutex<FxHashMap<PathBuf, Result<Arc<Recording>, ProjectError>>>,
}

impl Project {
    #[doc(hidden)]
    pub fn with_record(mut self, choice: RecordChoice) -> Self {
        self.records = Records { choice, ..Records::default() };
        self
    }

    /// The record that applies to `file`, which need not exist.
    #[doc(hidden)]
    pub fn recording(&self, file: &Path) -> Result<Option<Arc<Recording>>, ProjectError> {
        let path = match &self.records.choice {
            RecordChoice::None => None,
            RecordChoice::Made(recording) => return Ok(Some(recording.clone())),
            RecordChoice::Named(path) => Some(absolute(path)),
            RecordChoice::Nearest => {
                let file = absolute(file);
                let mut paths = file.ancestors().skip(1).map(|folder| folder.join(RECORD_FILE));
                paths.find(|path| self.consult(path))
            }
        };
        let Some(path) = path else { return Ok(None) };
        let read = |path: &PathBuf| {
            let record = Recording::read(path)?;
            let base = self.base_of(path, &record);
            Ok(Arc::new(Recording::new(record, base)))
        };
        lock(&self.records.by_path).entry(path).or_insert_with_key(read).clone().map(Some)
    }

    /// The text that a record stores under this path.
    #[doc(hidden)]
    pub fn stored_file(&self, path: &Path) -> Result<Option<Arc<SourceFile>>, ProjectError> {
        Ok(self.recording(path)?.and_then(|recording| recording.stored_file(path)))
    }

    /// Where the paths of a new record start: at its folder, unless that is outside the project.
    #[doc(hidden)]
    pub fn base_for(&self, record: &Path) -> PathBuf {
        let (record, root) = (absolute(record), self.working_root());
        record.parent().filter(|it| it.starts_with(&root)).map_or(root, Path::to_owned)
    }

    /// A named record may have been moved since it was made.
    fn base_of(&self, path: &Path, record: &Record) -> PathBuf {
        let own = path.parent().unwrap_or(path).to_owned();
        if matches!(self.records.choice, RecordChoice::Nearest) {
            return own;
        }
        let files = || record.programs.iter().flat_map(|it| it.files());
        let folders = [own, self.working_root(), absolute(Path::new("."))];
        let found = folders.iter().find(|folder| files().any(|file| folder.join(file).exists()));
        found.unwrap_or(&folders[2]).clone()
    }

    fn working_root(&self) -> PathBuf {
        let file = absolute(Path::new(RECORD_FILE));
        self.settings(&file).unwrap_or_default().root(&file)
    }
}

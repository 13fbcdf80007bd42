//! A record, with its programs found by the paths of their files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cllint_base::paths::{absolute, normalize};
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_host_facts::record::{Part, Record, STORED_FOLDER, TextId};
use rustc_hash::FxHashMap;

use crate::{ProjectError, lock};

#[derive(Debug)]
pub struct Recording {
    pub record: Record,
    /// The absolute folder at which its paths start.
    base: PathBuf,
    /// By absolute path.
    uses: BTreeMap<PathBuf, Uses>,
    /// One `Arc` for each, by which a session tells that it has not changed.
    texts: Mutex<FxHashMap<(PathBuf, TextId), Arc<SourceFile>>>,
}

/// The programs that use one file, by their indices.
#[derive(Debug, Default)]
pub(super) struct Uses {
    /// It is a part of these, or defines a kernel that the host took from them.
    pub source: Vec<usize>,
    pub header: Vec<usize>,
    /// One of its strings is a part of these.
    pub host: Vec<usize>,
    text: Option<TextId>,
}

impl Recording {
    pub fn read(path: &Path) -> Result<Record, ProjectError> {
        let refusal = |cause: &dyn std::fmt::Display| {
            ProjectError::new(path, None, format!("cannot read the record: {cause}"))
        };
        let file = DiskLoader::read(path).map_err(|error| refusal(&error))?;
        Record::parse(file.text()).map_err(|error| refusal(&error))
    }

    pub fn new(record: Record, base: PathBuf) -> Self {
        let mut all = BTreeMap::<_, Uses>::new();
        for (index, program) in record.programs.iter().enumerate() {
            let mut add = |path: &str, list: fn(&mut Uses) -> &mut Vec<usize>, text: Option<_>| {
                let uses = all.entry(normalize(&base.join(path))).or_default();
                uses.text = uses.text.take().or(text);
                if list(uses).last() != Some(&index) {
                    list(uses).push(index);
                }
            };
            for part in &program.parts {
                match part {
                    Part::String { file, .. } => add(file, |it| &mut it.host, None),
                    Part::Text(id) => add(&part.path(), |it| &mut it.source, Some(id.clone())),
                    _ => add(&part.path(), |it| &mut it.source, None),
                }
            }
            for path in program.kernels.iter().flat_map(|kernel| &kernel.header) {
                add(path, |it| &mut it.source, None);
            }
            program.includes.iter().for_each(|path| add(path, |it| &mut it.header, None));
            for (path, id) in &program.headers {
                add(path, |it| &mut it.header, Some(id.clone()));
            }
        }
        Self { record, base, uses: all, texts: Mutex::default() }
    }

    /// Whether the file is a part of a program, or defines a kernel that the host used.
    pub fn is_source(&self, path: &Path) -> bool {
        self.uses_of(path).is_some_and(|uses| !uses.source.is_empty())
    }

    /// The absolute paths of the stored texts that are sources.
    pub fn stored_sources(&self) -> impl Iterator<Item = &Path> {
        let stored = self.uses.iter().filter(|(_, it)| it.text.is_some() && !it.source.is_empty());
        stored.map(|(path, _)| &**path)
    }

    /// The absolute paths of the files whose check shows what is wrong with this program.
    pub fn files_of(&self, program: usize) -> impl Iterator<Item = &Path> {
        let is_used =
            move |uses: &Uses| uses.source.contains(&program) || uses.host.contains(&program);
        self.uses.iter().filter(move |(_, uses)| is_used(uses)).map(|(path, _)| &**path)
    }

    pub fn stored_folder(&self) -> PathBuf {
        self.base.join(STORED_FOLDER)
    }

    pub fn stored_files(&self) -> impl Iterator<Item = Arc<SourceFile>> {
        self.uses.keys().filter_map(|path| self.stored_file(path))
    }

    pub(super) fn stored_file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        Some(self.text_at(absolute(path), self.uses_of(path)?.text.as_ref()?))
    }

    pub(super) fn text_at(&self, path: PathBuf, id: &TextId) -> Arc<SourceFile> {
        let read =
            |(path, id): &(PathBuf, _)| Arc::new(SourceFile::new(path, self.record.text(id)));
        lock(&self.texts).entry((path, id.clone())).or_insert_with_key(read).clone()
    }

    pub(super) fn uses_of(&self, path: &Path) -> Option<&Uses> {
        self.uses.get(&absolute(path))
    }

    /// The absolute form of one of the record's paths.
    pub(super) fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        normalize(&self.base.join(path))
    }
}

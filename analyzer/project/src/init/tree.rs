//! The source files of a project.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_base::paths::steps_between;
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_host_facts::is_host_path;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::family;
use super::skim::{Skim, Usages};
use super::spelled::{Spelled, spelled_options};
use crate::includers::is_header;
use crate::walk::files_below;
use crate::{Opening, Settings, absolute, is_lisp, normalize};

/// An index into [`Tree::files`].
pub(super) type FileIndex = usize;

pub(super) struct Tree {
    /// Absolute.
    pub root: PathBuf,
    /// Sorted by path.
    pub files: Vec<File>,
    pub usages: Usages,
    pub hosts: Vec<PathBuf>,
    pub spelled: Spelled,
    by_name: FxHashMap<OsString, Vec<FileIndex>>,
    /// The files that define each name.
    definers: FxHashMap<String, Vec<FileIndex>>,
    /// The files with no kernel that define a name of each family.
    libraries: FxHashMap<String, Vec<FileIndex>>,
}

pub(super) struct File {
    pub source: Arc<SourceFile>,
    /// From the root.
    pub path: PathBuf,
    pub skim: Skim,
    /// OpenCL C under whichever extension, as opposed to a header.
    pub is_kernel: bool,
    /// Whether an `#include` line has its name.
    pub is_included: bool,
}

impl Tree {
    pub fn read(folder: &Path) -> Self {
        Self::read_with(folder, None)
    }

    /// `unsaved` stands for the file at its path.
    pub fn read_with(folder: &Path, unsaved: Option<&SourceFile>) -> Self {
        let root = absolute(folder);
        let mut paths = Vec::from_iter(files_below(&root, None).flatten());
        let spelled = spelled_options(&paths);
        let hosts = Vec::from_iter(paths.iter().filter(|it| is_host_path(it)).cloned());
        paths.retain(|path| has_kernel_extension(path) || is_header(path) || is_c(path));
        paths.sort();
        let sources = paths.iter().filter_map(|path| match unsaved {
            Some(file) if file.path() == path => Some(SourceFile::new(path, file.text())),
            _ => DiskLoader::read(path).ok(),
        });
        let mut usages = Usages::default();
        let mut files = Vec::from_iter(sources.filter(|it| !is_lisp(it.text())).map(|source| {
            let path = source.path().strip_prefix(&root).unwrap_or(source.path()).to_owned();
            let skim = Skim::of(source.code(), &mut usages);
            let is_kernel = has_kernel_extension(&path)
                || is_c(&path) && skim.has_opencl_words && !skim.has_host_words;
            File { source: Arc::new(source), path, skim, is_kernel, is_included: false }
        }));
        adopt_plain_c(&mut files);
        mark_included(&mut files);
        let definers = index_by(&files, |_, name| Some(name));
        let libraries =
            index_by(&files, |file, name| family(name).filter(|_| !file.skim.has_kernel));
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, file) in files.iter().enumerate() {
            by_name
                .entry(file.path.file_name().unwrap_or_default().into())
                .or_default()
                .push(index);
        }
        Self { root, files, usages, hosts, spelled, by_name, definers, libraries }
    }

    /// The kernel files that no other includes. The rest are checked as part of these.
    pub fn programs(&self) -> Vec<FileIndex> {
        let is_program = |&it: &FileIndex| self.files[it].is_kernel && !self.files[it].is_included;
        let mut programs = Vec::from_iter((0..self.files.len()).filter(is_program));
        programs.sort_by_cached_key(|&it| {
            Opening::of(&self.files[it].path, self.files[it].source.text())
        });
        programs
    }

    pub fn definers(&self, name: &str) -> &[FileIndex] {
        self.definers.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn defined_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.definers.keys().map(String::as_str)
    }

    /// The definers or, for a name that `##` may make, the libraries with names like it.
    pub fn suppliers(&self, name: &str) -> &[FileIndex] {
        let files = self.definers.get(name).or_else(|| self.libraries.get(family(name)?));
        files.map_or(&[], Vec::as_slice)
    }

    pub fn index_of(&self, source: &SourceFile) -> Option<FileIndex> {
        let path = normalize(source.path());
        self.files.binary_search_by(|file| file.source.path().cmp(&path)).ok()
    }

    /// The `-I` folder under which `included` exists. Of several, that nearest to `from`.
    pub fn folder_of(&self, included: &Path, from: FileIndex) -> Option<PathBuf> {
        let included = normalize(included);
        let namesakes = self.by_name.get(included.file_name()?)?.iter().copied();
        let matches = namesakes.filter(|&it| self.files[it].path.ends_with(&included));
        let nearest = matches.min_by_key(|&file| self.distance(from, file))?;
        let folder = self.files[nearest].path.ancestors().nth(included.iter().count())?;
        Some(if folder.as_os_str().is_empty() { ".".into() } else { folder.to_owned() })
    }

    /// The number of folders between two files.
    pub fn distance(&self, a: FileIndex, b: FileIndex) -> usize {
        steps_between(self.files[a].folder(), self.files[b].folder())
    }
}

impl File {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn can_be_prepended(&self) -> bool {
        self.is_kernel || is_header(&self.path) && !self.skim.has_host_words
    }
}

/// The files that could be prepended, by a key of each name that they define.
fn index_by(
    files: &[File],
    key: impl for<'a> Fn(&File, &'a str) -> Option<&'a str>,
) -> FxHashMap<String, Vec<FileIndex>> {
    let mut by_key = FxHashMap::<_, Vec<_>>::default();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.can_be_prepended()) {
        for key in file.skim.definitions.iter().filter_map(|(name, _)| key(file, name)) {
            let known = by_key.entry(key.to_owned()).or_default();
            known.extend((known.last() != Some(&index)).then_some(index));
        }
    }
    by_key
}

fn mark_included(files: &mut [File]) {
    let includes = files.iter().filter(|it| it.can_be_prepended()).flat_map(|it| &it.skim.includes);
    let names = includes.filter_map(|include| Path::new(&include.path).file_name());
    let names = FxHashSet::from_iter(names.map(OsStr::to_owned));
    for file in files {
        file.is_included = file.path.file_name().is_some_and(|name| names.contains(name));
    }
}

/// Beside and below OpenCL C that is kept in `.c` files, those that include nothing are more of it:
/// host code hardly gets by without a header.
fn adopt_plain_c(files: &mut [File]) {
    let kept_as_c = files.iter().filter(|file| file.is_kernel && is_c(&file.path));
    let folders = FxHashSet::from_iter(kept_as_c.map(|file| file.folder().to_owned()));
    for file in files.iter_mut().filter(|file| is_c(&file.path)) {
        let is_plain = file.skim.includes.is_empty() && !file.skim.has_host_words;
        file.is_kernel |= is_plain && file.path.ancestors().any(|folder| folders.contains(folder));
    }
}

pub(super) fn has_kernel_extension(path: &Path) -> bool {
    Settings::default().is_kernel(path)
}

fn is_c(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "c")
}

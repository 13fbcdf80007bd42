//! Joins what hosts do to the kernels that they build and call.
//!
//! [`scan`] tells the host files that matter from a glance at their text. The check of a folder
//! reads all of those at once, and the check of one file only those that [`select`] picks. Either
//! way the result is a [`Join`]: the host's facts, with the files that they name found on disk.

mod builds;
mod cache;
mod compile_commands;
mod join;
mod joined_text;
mod launches;
mod listing;
mod open_build;
mod scan;
mod select;
mod switched;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_base::paths::{absolute, steps_between};
use cllint_base::source::{DiskLoader, Loader, SourceFile};
use cllint_host_facts::facts::Program;
use rayon::prelude::*;

use crate::includers::Area;
use crate::{Project, ProjectError, lock};
pub use builds::source_of;
pub(crate) use cache::Cache;
pub use join::{Calls, Holder, Join};
pub use launches::describe;
pub use scan::{has_word, may_matter, possible_kernels, words_in};
pub use switched::add_switched_kernels;

/// How far from a kernel file its host is sought.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// In its folder, the one above and those beside it.
    Near,
    Project,
}

impl Project {
    /// Reads the host files of a folder together, so that no later check has to search for them.
    /// Says of each whether it needs a check.
    #[doc(hidden)]
    pub fn survey(&self, folder: &Path, hosts: &[&Path]) -> Vec<bool> {
        let read = |path: &&Path| match DiskLoader::read(path) {
            Ok(file) if may_matter(&file) => (true, Some(Arc::new(file))),
            Ok(file) => (scan::is_wrapped(&file), None),
            Err(_) => (true, None),
        };
        let (needs_check, files): (Vec<_>, Vec<_>) = match hosts {
            [] => Default::default(),
            _ => hosts.par_iter().map(read).unzip(),
        };
        let files = Vec::from_iter(files.into_iter().flatten());
        let folder = absolute(folder);
        let root = self.root_of(&folder.join("file"));
        let join = Join::read(self, root, &files, &DiskLoader::default());
        lock(&self.hosts.surveys).push((folder, Arc::new(join)));
        needs_check
    }

    /// The facts of a host file, read together with the files that it works with.
    #[doc(hidden)]
    pub fn join_of_host(&self, file: &Arc<SourceFile>, loader: &dyn Loader) -> Arc<Join> {
        let path = absolute(file.path());
        if let Some(join) = self.surveyed(&path).filter(|join| join.has_read(file)) {
            return join;
        }
        let paths = select::with_companions(self, vec![Arc::new(scan::Scanned::new(file.clone()))]);
        self.join_of(paths, Some(file), loader)
    }

    /// The host files that may build `file` or call its kernels.
    #[doc(hidden)]
    pub fn callers_of(&self, file: &SourceFile) -> Vec<PathBuf> {
        let root = self.root_of(file.path());
        select::callers(self, file, &Area { folder: root, depth: None })
    }

    /// Whether the check of `file` follows a build that was read from a host.
    #[doc(hidden)]
    pub fn has_known_build(&self, file: &SourceFile, loader: &dyn Loader) -> bool {
        let joins = self.joins_of_kernel(file, Reach::Project, loader).unwrap_or_default();
        joins.iter().any(|join| !join.programs_of(file.path()).is_empty())
    }

    /// Whether the survey of the folder found a host that builds a kernel string.
    pub(crate) fn builds_strings(&self, folder: &Path) -> bool {
        let is_built = |it: &Program| !it.strings.is_empty() && !it.builds.is_empty();
        self.surveyed(folder).is_some_and(|join| join.facts.programs.iter().any(is_built))
    }

    /// All that may know of a kernel file. For each fact, the first that has it wins.
    pub(crate) fn joins_of_kernel(
        &self,
        file: &SourceFile,
        reach: Reach,
        loader: &dyn Loader,
    ) -> Result<Vec<Arc<Join>>, ProjectError> {
        let mut joins = self.stated_or_recorded_joins(file)?;
        if !self.settings(file.path())?.skips_host_files {
            joins.extend(self.join_of_source(file, reach, loader));
        }
        Ok(joins)
    }

    /// What wins over the host's source, in order.
    #[doc(hidden)]
    pub fn stated_or_recorded_joins(
        &self,
        file: &SourceFile,
    ) -> Result<Vec<Arc<Join>>, ProjectError> {
        Ok(Vec::from_iter(self.compile_commands(file.path())?))
    }

    fn join_of_source(
        &self,
        file: &SourceFile,
        reach: Reach,
        loader: &dyn Loader,
    ) -> Option<Arc<Join>> {
        let path = absolute(file.path());
        let surveyed = self.surveyed(&path);
        if surveyed.as_ref().is_some_and(|join| !join.programs_of(&path).is_empty()) {
            return surveyed;
        }
        let root = self.root_of(&path);
        // Standard input and an unsaved buffer have no name that a host could know.
        if self.surveyed(&root).is_some() || !path.is_file() {
            return surveyed;
        }
        let own = Area { folder: path.parent()?.to_owned(), depth: Some(1) };
        let mut areas = vec![own, Area::around(&path, &root)];
        if reach == Reach::Project {
            areas.push(Area { folder: root, depth: None });
        }
        let seeds = select::builders(self, file, &areas);
        if seeds.is_empty() {
            return surveyed;
        }
        Some(self.join_of(select::with_companions(self, seeds), None, loader))
    }

    fn surveyed(&self, path: &Path) -> Option<Arc<Join>> {
        let surveys = lock(&self.hosts.surveys);
        surveys.iter().find(|(folder, _)| path.starts_with(folder)).map(|it| it.1.clone())
    }

    fn root_of(&self, file: &Path) -> PathBuf {
        self.settings(file).unwrap_or_default().root(file)
    }
}

/// The number of folders between two files.
fn distance(a: &Path, b: &Path) -> usize {
    steps_between(a.parent().unwrap_or(a), b.parent().unwrap_or(b))
}

/// The items for which `distance` is least.
fn nearest<T>(items: impl IntoIterator<Item = T>, distance: impl Fn(&T) -> usize) -> Vec<T> {
    let measured = Vec::from_iter(items.into_iter().map(|item| (distance(&item), item)));
    let least = measured.iter().map(|it| it.0).min();
    measured.into_iter().filter(|it| Some(it.0) == least).map(|it| it.1).collect()
}

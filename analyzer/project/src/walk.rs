//! Lists the files in a folder.

use std::path::{Path, PathBuf};

use cllint_base::paths::{absolute, repository};

use crate::{Project, ProjectError};

impl Project {
    /// Every file below `folder` that is not hidden, ignored by Git or excluded by its settings,
    /// in no particular order. Links to folders are not followed.
    pub fn walk(&self, folder: &Path) -> impl Iterator<Item = Result<PathBuf, ProjectError>> {
        self.walk_where(folder, None, |_| true)
    }

    pub(crate) fn walk_where(
        &self,
        folder: &Path,
        depth: Option<usize>,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = Result<PathBuf, ProjectError>> {
        let paths = files_below(folder, depth);
        paths.filter(move |path| path.as_ref().map_or(true, |it| is_wanted(it))).filter_map(
            |path| {
                path.and_then(|path| Ok((!self.is_excluded(&path)?).then_some(path))).transpose()
            },
        )
    }

    /// Whether the settings of `file`, or those of a project around its own, exclude it.
    pub fn is_excluded(&self, file: &Path) -> Result<bool, ProjectError> {
        let nearest = self.settings(file);
        let settings_file = match &nearest {
            Ok(settings) if settings.excludes(file) => return Ok(true),
            Ok(settings) => settings.file.as_deref(),
            Err(error) => Some(&*error.file),
        };
        let outer = settings_file.and_then(|it| it.parent()?.parent());
        let mut outer = outer.into_iter().flat_map(Path::ancestors);
        if outer.any(|folder| self.settings_in(folder).is_ok_and(|it| it.excludes(file))) {
            return Ok(true);
        }
        nearest.map(|_| false)
    }
}

/// Like [`Project::walk`], but heeds no settings.
pub(crate) fn files_below(
    folder: &Path,
    depth: Option<usize>,
) -> impl Iterator<Item = Result<PathBuf, ProjectError>> {
    // Outside a repository, a `.gitignore` further up is likely to be about something else.
    let is_in_repository = repository(&absolute(folder)).is_some();
    let mut walker = ignore::WalkBuilder::new(folder);
    // `.ignore` is for search tools: a kernel that it hides is still built.
    walker.ignore(false);
    walker.require_git(is_in_repository).parents(is_in_repository).git_global(is_in_repository);
    walker.max_depth(depth);
    walker.build().filter_map(move |entry| match entry {
        Ok(entry) => (!is_folder(&entry)).then(|| Ok(entry.into_path())),
        Err(error) => unreadable(&error, folder).map(Err),
    })
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|it| it.is_dir() || it.is_symlink() && entry.path().is_dir())
}

/// `None` for a faulty line in a `.gitignore`, which Git passes over too.
fn unreadable(error: &ignore::Error, path: &Path) -> Option<ProjectError> {
    match error {
        ignore::Error::WithPath { path, err } => unreadable(err, path),
        ignore::Error::WithDepth { err, .. } => unreadable(err, path),
        _ => Some(ProjectError::unreadable(path, &error.io_error()?.kind())),
    }
}

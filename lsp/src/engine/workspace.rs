//! The editor's folders, each with the project settings found under it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::project::{Overrides, Project, absolute};
use cllint_analyzer::{BuildOptions, SourceFile};

/// What the editor adds to the files on disk.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Setup {
    pub options: BuildOptions,
    pub folders: Vec<PathBuf>,
    /// The text of each settings file that has unsaved changes.
    pub unsaved: BTreeMap<PathBuf, Arc<str>>,
}

#[derive(Clone, Default)]
pub(super) struct Workspace {
    setup: Arc<Setup>,
    /// One for each folder.
    projects: Vec<Arc<Project>>,
    /// For files in none of the folders.
    outside: Arc<Project>,
}

impl Workspace {
    pub fn new(setup: Setup) -> Self {
        let project = |folder: Option<&PathBuf>| {
            let mut options = setup.options.clone();
            let base = absolute(folder.or(setup.folders.first()).map_or(Path::new("."), |it| it));
            for path in options.include_folders.iter_mut().chain(&mut options.prepended) {
                *path = base.join(&*path);
            }
            let unsaved = setup.unsaved.iter().map(|(path, text)| SourceFile::new(path, &**text));
            let overrides = Overrides { options, ..Overrides::default() };
            Arc::new(Project::in_editor(overrides, folder.cloned(), unsaved.collect()))
        };
        let projects = setup.folders.iter().map(Some).map(project).collect();
        Self { projects, outside: project(None), setup: Arc::new(setup) }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Says whether the setup is now another.
    pub fn change(&mut self, change: impl FnOnce(&mut Setup)) -> bool {
        let mut setup = self.setup().clone();
        change(&mut setup);
        let is_new = setup != *self.setup;
        if is_new {
            *self = Self::new(setup);
        }
        is_new
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.setup.folders.iter().map(PathBuf::as_path)
    }

    /// Where untitled buffers are taken to be.
    pub fn first_folder(&self) -> PathBuf {
        absolute(self.folders().next().unwrap_or(Path::new(".")))
    }

    fn innermost(&self, file: &Path) -> Option<(&Path, &Arc<Project>)> {
        let around = self.folders().zip(&self.projects).filter(|(it, _)| file.starts_with(it));
        around.max_by_key(|(folder, _)| folder.as_os_str().len())
    }

    pub fn project(&self, file: &Path) -> &Project {
        self.innermost(file).map_or(&self.outside, |(_, project)| project)
    }

    pub fn is_kernel(&self, file: &Path) -> bool {
        self.project(file).settings(file).is_ok_and(|it| it.is_kernel(file))
    }

    /// The folder in which to look for the other files of this one's project.
    pub fn root(&self, file: &Path) -> PathBuf {
        let settings = self.project(file).settings(file).unwrap_or_default();
        let folder = self.innermost(file).map(|(folder, _)| folder.to_owned());
        let own = settings.file.as_deref().and_then(Path::parent);
        match (folder, own) {
            (Some(folder), Some(own)) if folder.starts_with(own) => own.to_owned(),
            (Some(folder), _) => folder,
            (None, _) => settings.root(file),
        }
    }

    fn projects(&self) -> impl Iterator<Item = &Project> {
        self.projects.iter().chain([&self.outside]).map(|project| &**project)
    }

    pub fn forget_includers(&self) {
        self.projects().for_each(Project::forget_includers);
    }

    /// Whether any settings on disk have changed, in which case they will be read again.
    /// With `files`, it looks only at those that could apply to them.
    pub fn refresh(&mut self, files: Option<&[&Path]>) -> bool {
        let is_stale = self.projects().any(|project| match files {
            Some(files) => project.is_stale_for(files),
            None => project.is_stale(),
        });
        if is_stale {
            self.reload();
        }
        is_stale
    }

    pub fn reload(&mut self) {
        *self = Self::new(self.setup().clone());
    }
}

//! The editor's folders, each with the project settings found under it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::BuildOptions;
use cllint_analyzer::project::{Overrides, Project, absolute};

use crate::settings::SECTION;

#[derive(Clone, Default)]
pub(super) struct Workspace {
    options: BuildOptions,
    folders: Vec<(PathBuf, Arc<Project>)>,
    /// For files in none of the folders.
    outside: Arc<Project>,
}

impl Workspace {
    pub fn add(&mut self, folder: PathBuf) {
        if self.folders().all(|known| known != folder) {
            let project = self.new_project(&folder);
            self.folders.push((folder, project));
        }
    }

    pub fn remove(&mut self, folder: &Path) {
        self.folders.retain(|(known, _)| known != folder);
    }

    /// Options that cannot be read count as none.
    pub fn set_options(&mut self, text: &str) -> Result<(), String> {
        let parsed = BuildOptions::parse(text);
        self.options = parsed.as_ref().cloned().unwrap_or_default();
        self.reload();
        parsed.map(drop).map_err(|error| format!("the setting `{SECTION}.options`: {error}"))
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(|(folder, _)| folder.as_path())
    }

    /// Where untitled buffers are taken to be.
    pub fn first_folder(&self) -> PathBuf {
        absolute(self.folders().next().unwrap_or(Path::new(".")))
    }

    fn innermost(&self, file: &Path) -> Option<&(PathBuf, Arc<Project>)> {
        let around = self.folders.iter().filter(|(folder, _)| file.starts_with(folder));
        around.max_by_key(|(folder, _)| folder.as_os_str().len())
    }

    pub fn project(&self, file: &Path) -> &Project {
        self.innermost(file).map_or(&self.outside, |(_, project)| project)
    }

    /// The folder in which to look for the other files of this one's project.
    pub fn root(&self, file: &Path) -> PathBuf {
        let settings = self.project(file).settings(file).unwrap_or_default();
        let folder = self.innermost(file).map(|(folder, _)| folder.clone());
        let own = settings.file.as_deref().and_then(Path::parent);
        match (folder, own) {
            (Some(folder), Some(own)) if folder.starts_with(own) => own.to_owned(),
            (Some(folder), _) => folder,
            (None, _) => settings.root(file),
        }
    }

    fn projects(&self) -> impl Iterator<Item = &Project> {
        self.folders.iter().map(|(_, project)| &**project).chain([&*self.outside])
    }

    pub fn forget_includers(&self) {
        self.projects().for_each(Project::forget_includers);
    }

    /// Whether any settings on disk have changed, in which case they will be read again.
    pub fn refresh(&mut self) -> bool {
        let is_stale = self.projects().any(Project::is_stale);
        if is_stale {
            self.reload();
        }
        is_stale
    }

    fn reload(&mut self) {
        let folders = std::mem::take(&mut self.folders);
        folders.into_iter().for_each(|(folder, _)| self.add(folder));
        self.outside = self.new_project(&self.first_folder());
    }

    fn new_project(&self, folder: &Path) -> Arc<Project> {
        let mut options = self.options.clone();
        for path in options.include_folders.iter_mut().chain(&mut options.prepended) {
            *path = folder.join(&*path);
        }
        Arc::new(Project::new(Overrides { options, ..Overrides::default() }))
    }
}

//! From a file to the findings that a user sees, for the command line and the language server alike.
//!
//! [`Project::check`] finds the file's [`Settings`] and checks each [`Build`] of it (targets times
//! variants), as its host builds it, or in the context of a file that includes it.
//! [`Checked::findings`] then merges the builds' findings and applies suppressions and rule levels.
//! Unlike the phases, this module reads settings and walks folders on disk.
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

mod compile_flags;
mod context;
mod editor;
mod error;
mod glob;
mod includers;
pub mod init;
#[doc(hidden)]
pub mod link;
mod merge;
#[doc(hidden)]
pub mod option_files;
mod order;
mod protected;
#[doc(hidden)]
pub mod recorded;
#[cfg(test)]
mod schema;
mod settings;
mod settings_file;
mod stated_launches;
mod suppression;
mod unused_suppression;
mod walk;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use cllint_base::diagnostic::Severity;
use cllint_base::finding::Finding;
use cllint_base::paths::{self, absolute, normalize};
use cllint_base::program::Program;
use cllint_base::recognize::{has_kernel_as_code, is_lisp};
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_rules::coverage::KernelCoverage;
use cllint_rules::session::Report;
use rustc_hash::FxHashMap;

use editor::Editor;
pub use error::ProjectError;
pub use includers::is_header;
use includers::{Area, Includers};
use link::Reach;
#[doc(hidden)]
pub use order::Opening;
pub use settings::{Overrides, Settings, load_target, rule_named};

/// The name of cllint's own settings file.
pub const SETTINGS_FILE: &str = "cllint.toml";
const CLANGD_FILE: &str = "compile_flags.txt";

/// One way to build a file, and what checking it gave.
#[derive(Debug)]
pub struct Build {
    pub program: Program,
    /// The entry of `variants` that the program's options end with.
    pub variant: Option<String>,
    /// Empty until the program is checked.
    pub report: Report,
}

/// A file and its builds. A caller may add to their reports before it asks for the findings.
#[derive(Debug)]
pub struct Checked {
    pub file: Arc<SourceFile>,
    pub settings: Arc<Settings>,
    pub builds: Vec<Build>,
    /// If `file` cannot stand alone: the file that includes it, or the text that its host joins.
    pub context: Option<Arc<SourceFile>>,
}

impl Checked {
    /// What the user should see: each finding once, in no particular order.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings_with(Vec::new())
    }

    /// Like [`Self::findings`], with more that belong to no one build.
    #[doc(hidden)]
    pub fn findings_with(&self, more: Vec<Finding>) -> Vec<Finding> {
        let mut findings = merge::merge(&self.builds);
        if self.context.is_some() {
            let concerns = context::concerns(&self.file);
            // A header that the host joins gets no check of its own.
            let is_in_joined_header = |finding: &Finding| {
                finding.included_from.is_empty()
                    && self.builds.iter().any(|build| build.program.provenance.is_joined)
                    && !self.settings.is_kernel(finding.location.file.path())
            };
            findings.retain(|finding| concerns(finding) || is_in_joined_header(finding));
        }
        findings.extend(more);
        suppression::apply(self, &mut findings);
        findings.retain_mut(|finding| self.settings.adjust(finding));
        protected::withhold_fixes(self, &mut findings);
        findings
    }

    /// The kernels of each build, for [`cllint_rules::coverage::merge`]. No setting or comment hides one,
    /// but those in excluded headers are left out.
    pub fn kernels(&self) -> impl Iterator<Item = &KernelCoverage> {
        let all = self.builds.iter().flat_map(|build| &build.report.kernels);
        all.filter(|kernel| {
            let path = kernel.location.file.path();
            paths::is_same_file(path, self.file.path())
                || self.context.is_none() && !self.settings.excludes(path)
        })
    }

    /// Whether the user would see `finding` as an error, were it one: nothing hides or lowers it.
    pub fn would_show_as_error(&self, finding: &Finding) -> bool {
        let mut findings = vec![finding.clone()];
        findings[0].severity = Severity::Error;
        suppression::apply(self, &mut findings);
        findings.retain_mut(|it| it.rule == finding.rule && self.settings.adjust(it));
        findings.iter().any(|it| it.severity == Severity::Error)
    }
}

type Loaded = Result<Arc<Settings>, ProjectError>;

/// Finds and caches the settings of any number of folders, for any number of threads.
#[derive(Debug, Default)]
pub struct Project {
    overrides: Overrides,
    gives_advice: bool,
    editor: Editor,
    /// The settings files and profiles that were read.
    read: Mutex<Vec<PathBuf>>,
    /// By absolute folder.
    settings: Mutex<FxHashMap<PathBuf, Result<Arc<Settings>, ProjectError>>>,
    /// The same, by the settings file.
    loaded: Mutex<FxHashMap<Option<PathBuf>, Loaded>>,
    /// Each file that was read or sought for the settings, and when it was last modified.
    consulted: Mutex<FxHashMap<PathBuf, Option<SystemTime>>>,
    /// By the absolute folder that was searched.
    includers: Mutex<FxHashMap<Area, Arc<Includers>>>,
    hosts: link::Cache,
    records: recorded::Records,
}

impl Project {
    pub fn new(overrides: Overrides) -> Self {
        Self { overrides, ..Self::default() }
    }

    /// Turns the rules on speed on, as `advice = true` in every settings file would.
    #[doc(hidden)]
    pub fn with_advice(self, gives_advice: bool) -> Self {
        Self { gives_advice, ..self }
    }

    /// The settings that apply to `file`, which need not exist.
    pub fn settings(&self, file: &Path) -> Result<Arc<Settings>, ProjectError> {
        let file = absolute(file);
        self.settings_in(file.parent().unwrap_or(&file))
    }

    /// The settings that apply to the files directly in `folder`.
    pub fn settings_in(&self, folder: &Path) -> Result<Arc<Settings>, ProjectError> {
        let folder = absolute(folder);
        let mut cache = lock(&self.settings);
        if let Some(known) = cache.get(&folder) {
            return known.clone();
        }
        let file = self.settings_file(&folder);
        let load = |file: &Option<PathBuf>| self.load(file.clone()).map(Arc::new);
        let settings = lock(&self.loaded).entry(file).or_insert_with_key(load).clone();
        cache.insert(folder, settings.clone());
        settings
    }

    /// Checks every build of `file` with `check`, which is usually [`cllint_rules::session::Session::check`].
    ///
    /// `check` also gets the programs that are tried in the search for a context.
    pub fn check(
        &self,
        file: &Arc<SourceFile>,
        loader: &dyn cllint_base::source::Loader,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Result<Checked, ProjectError> {
        self.check_recorded(file, loader, check, |check| {
            let alone = self.check_within(file, None, Reach::Near, loader, check)?;
            Ok(context::improve(self, alone, loader, check))
        })
    }

    /// Checks `file` as part of `context` or, with none, alone.
    pub fn check_in(
        &self,
        file: &Arc<SourceFile>,
        context: Option<Arc<SourceFile>>,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Result<Checked, ProjectError> {
        self.check_within(file, context, Reach::Near, &DiskLoader::default(), check)
    }

    fn check_within(
        &self,
        file: &Arc<SourceFile>,
        context: Option<Arc<SourceFile>>,
        reach: Reach,
        loader: &dyn cllint_base::source::Loader,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Result<Checked, ProjectError> {
        let builds = self.check_builds(context.as_ref().unwrap_or(file), reach, loader, check)?;
        let joined = builds.iter().find(|build| build.program.provenance.is_joined);
        let context = context.or_else(|| joined.map(|build| build.program.main.clone()));
        let settings = self.settings(file.path())?;
        settings.expect_launches_to_fit(file.path(), &builds)?;
        Ok(Checked { file: file.clone(), settings, builds, context })
    }

    /// The kernel files that might read `header`: by an `#include`, directly or not, or by an
    /// `-include` in their settings. Only checking one tells whether it does.
    pub fn includers_of(&self, header: &Path) -> Result<Vec<PathBuf>, ProjectError> {
        let header = absolute(header);
        let includers =
            self.includers(Area { folder: self.settings(&header)?.root(&header), depth: None });
        Ok(includers.of_any_kind(&header).into_iter().map(Path::to_owned).collect())
    }

    /// Whether a settings file, profile or record has changed, appeared or gone. If so, make a new project.
    pub fn is_stale(&self) -> bool {
        lock(&self.consulted).iter().any(|(path, &time)| modified(path) != time)
    }

    /// Makes the next search for a context read the project's `#include` lines and hosts again.
    pub fn forget_includers(&self) {
        lock(&self.includers).clear();
        self.hosts.forget();
    }

    fn includers(&self, area: Area) -> Arc<Includers> {
        let search = |area: &Area| Arc::new(Includers::search(self, area));
        lock(&self.includers).entry(area).or_insert_with_key(search).clone()
    }

    fn settings_file(&self, folder: &Path) -> Option<PathBuf> {
        let nearest =
            |name| folder.ancestors().map(|it| it.join(name)).find(|path| self.consult(path));
        let given = self.overrides.config.as_deref().map(absolute);
        given.or_else(|| nearest(SETTINGS_FILE)).or_else(|| nearest(CLANGD_FILE))
    }

    /// Whether the file exists.
    fn consult(&self, path: &Path) -> bool {
        self.editor.unsaved(path).is_some()
            || lock(&self.consulted).entry(path.into()).or_insert_with(|| modified(path)).is_some()
    }

    fn load(&self, file: Option<PathBuf>) -> Result<Settings, ProjectError> {
        let read = |path: &Path| {
            self.consult(path);
            lock(&self.read).push(path.to_owned());
            self.editor.read(path)
        };
        let settings = match file {
            None => Settings::default(),
            Some(path) => {
                let source =
                    read(&path).map_err(|error| ProjectError::unreadable(&path, &error))?;
                if path.ends_with(CLANGD_FILE) {
                    compile_flags::parse(&source)?
                } else {
                    settings_file::parse(&source, &read)?
                }
            }
        };
        let working_folder = self.editor.folder.clone();
        let gives_advice = self.gives_advice || settings.gives_advice;
        Ok(Settings { working_folder, gives_advice, ..settings }.overridden(&self.overrides))
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

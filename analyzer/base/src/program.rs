//! The input of a check.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::launch::Launches;
use crate::options::BuildOptions;
use crate::paths::{absolute, is_same_file};
use crate::rules::Rule;
use crate::severity::Severity;
use crate::source::SourceFile;
use crate::target::Target;

/// One source, built one way for one target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    pub main: Arc<SourceFile>,
    /// Relative paths in them start at `working_folder`. Their `version` is not read: the target's is.
    pub options: BuildOptions,
    pub target: Arc<Target>,
    /// Names that the host defines at run time. `*` stands for any run of characters.
    pub external: Vec<String>,
    /// Where includes are sought last. Empty for the process's own.
    pub working_folder: PathBuf,
    /// The rules whose checks do not run. The front end's errors are found regardless.
    pub rules_off: Vec<&'static Rule>,
    /// What is known of how its kernels are launched.
    #[doc(hidden)]
    pub launches: Launches,
    /// Where the text and the options were learnt, if not only from the settings.
    #[doc(hidden)]
    pub provenance: Provenance,
    /// What a record holds in place of the disk.
    #[doc(hidden)]
    pub stored: Stored,
}

#[derive(Clone, Debug, Default)]
pub struct Stored {
    /// An `#include` finds these before any file.
    pub files: Vec<Arc<SourceFile>>,
    /// The files whose `#include` lines the host removes.
    pub stripped: Vec<PathBuf>,
}

impl Stored {
    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        let mut namesakes =
            self.files.iter().filter(|it| it.path().file_name() == path.file_name());
        namesakes.find(|file| absolute(file.path()) == absolute(path))
    }

    pub fn is_stripped(&self, path: &Path) -> bool {
        self.stripped.iter().any(|stripped| is_same_file(stripped, path))
    }
}

impl PartialEq for Stored {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Arc<SourceFile>, &Arc<SourceFile>)| {
            Arc::ptr_eq(a, b) || a.path() == b.path() && a.text() == b.text()
        };
        self.stripped == other.stripped
            && self.files.len() == other.files.len()
            && self.files.iter().zip(&other.files).all(is_same)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// Each says a fact and its source, for `-v`.
    pub notes: Vec<String>,
    /// Whether it follows a build that a host or a compilation database shows.
    pub is_learnt: bool,
    /// Whether the main file is made up, to join the parts that the host joins.
    pub is_joined: bool,
    /// Whether the host builds with this very text and these very options.
    pub is_exact: bool,
    /// Whether the host passes no other options, though some values may be unknown.
    pub has_all_options: bool,
    /// The programs of the record whose calls hold for it, by their indices.
    pub recorded: Vec<usize>,
    /// Each says what part of a record no longer holds. They are shown even without `-v`.
    pub outdated: Vec<String>,
}

impl Program {
    /// The same with the rules off that find no errors, for a check that only asks what builds.
    #[doc(hidden)]
    pub fn for_errors(&self) -> Self {
        let is_off =
            |rule: &&Rule| rule.severity < Severity::Error || self.rules_off.contains(rule);
        Self { rules_off: Rule::all().filter(is_off).collect(), ..self.clone() }
    }

    pub fn new(main: Arc<SourceFile>, options: BuildOptions, target: Arc<Target>) -> Self {
        let target = target.under(&options);
        let (external, working_folder, launches, provenance, stored) = Default::default();
        let rules_off = Rule::all().filter(|rule| rule.is_off_by_default()).collect();
        Self {
            main,
            options,
            target,
            external,
            working_folder,
            rules_off,
            launches,
            provenance,
            stored,
        }
    }
}

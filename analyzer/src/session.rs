//! Runs the phases over a program, and keeps what the next check can use again.

use std::path::PathBuf;
use std::sync::Arc;

use crate::finding::Finding;
use crate::options::BuildOptions;
use crate::source::{Loader, SourceFile};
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
}

impl Program {
    pub fn new(main: Arc<SourceFile>, options: BuildOptions, target: Arc<Target>) -> Self {
        Self { main, options, target, external: Vec::new(), working_folder: PathBuf::new() }
    }
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Of every rule, before any suppression comment or `[rules]` level applies.
    pub findings: Vec<Finding>,
    /// Every file that the program read, the main one first.
    pub files: Vec<Arc<SourceFile>>,
    /// The names that were used but not declared, each once, in order of first use.
    pub undeclared: Vec<String>,
    /// The `external` names that were used and had no value.
    pub externals_used: Vec<String>,
    /// What each `#include` that failed asked for.
    pub missing_includes: Vec<String>,
}

/// Checks programs one after another. Those that start alike share the work on their headers.
#[derive(Default)]
pub struct Session {}

impl Session {
    pub fn check(&mut self, _program: &Program, _loader: &dyn Loader) -> Report {
        Report::default()
    }
}

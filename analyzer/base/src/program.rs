//! The input of a check.

use std::path::PathBuf;
use std::sync::Arc;

use crate::launch::Launch;
use crate::options::BuildOptions;
use crate::rules::Rule;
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
    pub launches: Vec<Launch>,
}

impl Program {
    pub fn new(main: Arc<SourceFile>, options: BuildOptions, target: Arc<Target>) -> Self {
        let target = target.under(&options);
        let (external, working_folder, launches) = Default::default();
        let rules_off = Rule::all().filter(|rule| rule.is_off_by_default()).collect();
        Self { main, options, target, external, working_folder, rules_off, launches }
    }
}

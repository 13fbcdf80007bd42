//! What the recorder saw, with the machine's own paths and each program's whole text.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::format::{Device, Kernel};
use super::{sample, tokens};

#[derive(Debug, Default)]
pub struct Run {
    pub builds: Vec<Build>,
    /// By name.
    pub devices: BTreeMap<String, Device>,
}

/// One call of `clBuildProgram` or `clCompileProgram` on source text.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Build {
    pub text: Arc<str>,
    pub options: String,
    /// The host's working folder.
    pub folder: PathBuf,
    pub device: Option<String>,
    /// Those given to `clCompileProgram`: each one's name and text.
    pub headers: Vec<(String, Arc<str>)>,
    pub refused: Option<i32>,
    pub kernels: Vec<Kernel>,
    /// Whether it is linked with others, which may be the ones that define its `kernels`.
    pub is_linked: bool,
    pub refused_kernels: BTreeMap<String, i32>,
}

impl Run {
    /// Leaves out what a record would have no room for, before any work is spent on it. Gives the
    /// number of those builds.
    pub fn thin(&mut self) -> usize {
        let count = self.builds.len();
        self.builds.sort();
        let families = self.builds.iter().map(|build| {
            let names = Vec::from_iter(build.kernels.iter().map(|kernel| kernel.name.clone()));
            let has_refusal = build.refused.is_some()
                || !build.refused_kernels.is_empty()
                || build.kernels.iter().any(|kernel| kernel.refusals().next().is_some());
            (tokens::shape(build.text.lines()), names, build.device.clone(), has_refusal)
        });
        let families = Vec::from_iter(families);
        sample::keep_variants(&mut self.builds, families, sample::MOST_PROGRAMS);
        count - self.builds.len()
    }
}

//! The entries of `[[launches]]`, and the check that their names mean something.

use std::path::Path;
use std::sync::OnceLock;

use cllint_base::launch::{Launch, Parameter};
use cllint_base::paths::absolute;
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_base::spelling::{did_you_mean, matches_pattern};
use cllint_front::interface::Certainty;
use cllint_host_facts::record::RECORD_FILE;
use cllint_rules::session::Report;

use crate::glob::Glob;
use crate::walk::files_below;

#[derive(Clone, Debug)]
pub(crate) struct StatedLaunch {
    pub launch: Launch,
    /// If there are none, it is for all files.
    pub files: Vec<Glob>,
    /// In the settings file.
    pub line: u32,
    /// For each name of a kernel, once it has been sought: why it is refused, if it is.
    sought: Vec<OnceLock<Option<String>>>,
}

impl StatedLaunch {
    pub fn new(launch: Launch, files: Vec<Glob>, line: u32) -> Self {
        Self { sought: vec![OnceLock::new(); launch.kernels.len()], launch, files, line }
    }

    pub fn covers(&self, file: &Path) -> bool {
        self.files.is_empty() || self.files.iter().any(|glob| glob.covers(&absolute(file)))
    }

    /// What is wrong with its names, given the reports on one file of the project in `root`.
    pub fn fault<'a>(
        &self,
        root: &Path,
        reports: impl Iterator<Item = &'a Report> + Clone,
    ) -> Option<String> {
        let names = Vec::from_iter(
            reports.clone().flat_map(|it| &it.kernels).filter_map(|it| it.name.as_deref()),
        );
        for (pattern, sought) in self.launch.kernels.iter().zip(&self.sought) {
            if !names.iter().any(|name| matches_pattern(pattern, name))
                && let Some(fault) = sought.get_or_init(|| self.seek(root, pattern, &names))
            {
                return Some(fault.clone());
            }
        }
        let is_named = |name: &str| self.launch.kernels.iter().any(|it| matches_pattern(it, name));
        let kernels =
            Vec::from_iter(reports.flat_map(|it| &it.interfaces).filter(|it| is_named(&it.name)));
        let kernel =
            kernels.first().filter(|_| kernels.iter().all(|it| it.list != Certainty::Unknown))?;
        let parameters = Vec::from_iter(
            kernels.iter().flat_map(|it| &it.parameters).filter_map(|it| it.name.as_deref()),
        );
        let mut stated = self
            .launch
            .arguments
            .iter()
            .map(|it| &it.0)
            .chain(self.launch.buffers.iter().map(|it| &it.0));
        stated.find_map(|parameter| match parameter {
            Parameter::Named(name) if !parameters.contains(&name.as_str()) => Some(format!(
                "`{}` has no parameter `{name}`{}",
                kernel.name,
                did_you_mean(name, &parameters)
            )),
            _ => None,
        })
    }

    /// The kernel may be in another file, in a host's string, or have a name that a macro pastes
    /// together. So any word of a file that speaks of kernels will do, or a start that is pasted on.
    fn seek(&self, root: &Path, pattern: &str, near: &[&str]) -> Option<String> {
        const LARGEST_FILE: u64 = 1 << 22;
        let may_define = |file: SourceFile| {
            let text = file.text();
            let is_pasted =
                |word: &str| word.len() > 2 && pattern.starts_with(word) && text.contains("##");
            let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            text.to_ascii_lowercase().contains("kernel")
                && words.any(|it| matches_pattern(pattern, it) || is_pasted(it))
        };
        let is_source = |path: &Path| {
            let is_code = path.extension().is_none_or(|it| it != "toml" && it != "json")
                && path.metadata().is_ok_and(|it| it.len() < LARGEST_FILE);
            // A generated kernel is only in the record.
            self.covers(path) && (is_code || path.ends_with(RECORD_FILE))
        };
        let mut files = files_below(root, None).flatten().filter(|it| is_source(it));
        let is_found = files.any(|path| DiskLoader::read(&path).is_ok_and(may_define));
        (!is_found).then(|| format!("`{pattern}` matches no kernel{}", did_you_mean(pattern, near)))
    }
}

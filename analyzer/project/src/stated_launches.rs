//! The entries of `[[launches]]`, and the check that their names mean something.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use cllint_base::launch::{Launch, LaunchIndex, Launches, Parameter};
use cllint_base::paths::absolute;
use cllint_base::source::DiskLoader;
use cllint_base::spelling::{did_you_mean, matches_pattern};
use cllint_front::interface::{Certainty, KernelInterface};
use cllint_host_facts::record::RECORD_FILE;
use cllint_rules::session::Report;
use rustc_hash::FxHashMap;

use crate::glob::{Glob, GlobIndex};
use crate::walk::files_below;

#[derive(Clone, Debug)]
pub(crate) struct StatedLaunch {
    pub launch: Launch,
    /// If there are none, it is for all files.
    pub files: Vec<Glob>,
    /// In the settings file.
    pub line: u32,
}

impl StatedLaunch {
    /// `file` is absolute.
    fn covers(&self, file: &Path) -> bool {
        self.files.is_empty() || self.files.iter().any(|glob| glob.covers(file))
    }

    fn unknown_parameter(&self, kernels: &[&KernelInterface]) -> Option<String> {
        let kernels = Vec::from_iter(kernels.iter().filter(|it| self.launch.names(&it.name)));
        let kernel =
            kernels.first().filter(|_| kernels.iter().all(|it| it.list != Certainty::Unknown))?;
        let parameters = kernels.iter().flat_map(|it| &it.parameters);
        let parameters = Vec::from_iter(parameters.filter_map(|it| it.name.as_deref()));
        let Launch { arguments, buffers, .. } = &self.launch;
        let mut stated = arguments.iter().map(|it| &it.0).chain(buffers.iter().map(|it| &it.0));
        stated.find_map(|parameter| match parameter {
            Parameter::Named(name) if !parameters.contains(&name.as_str()) => Some(format!(
                "`{}` has no parameter `{name}`{}",
                kernel.name,
                did_you_mean(name, &parameters)
            )),
            _ => None,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StatedLaunches {
    /// The entries for all files, and their launches in the same order.
    common: Vec<StatedLaunch>,
    by_kernel: Arc<LaunchIndex>,
    /// The entries with `files`.
    scoped: Vec<StatedLaunch>,
    by_file: GlobIndex,
    /// Once they have been sought: the names that nothing in the project has, each with its entry.
    unfound: OnceLock<Vec<(StatedLaunch, String)>>,
}

impl StatedLaunches {
    pub fn new(entries: Vec<StatedLaunch>) -> Self {
        let (common, scoped): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|it| it.files.is_empty());
        let by_kernel = LaunchIndex::new(common.iter().map(|it| it.launch.clone()).collect());
        let globs = scoped.iter().enumerate();
        let by_file =
            GlobIndex::new(globs.flat_map(|(at, it)| it.files.iter().map(move |it| (at, it))));
        Self { common, by_kernel: Arc::new(by_kernel), scoped, by_file, unfound: OnceLock::new() }
    }

    /// Those that are for the kernels in `file`.
    pub fn of(&self, file: &Path) -> Launches {
        let own = self.scoped_to(file).into_iter().map(|it| it.launch.clone()).collect();
        Launches { common: self.by_kernel.clone(), own }
    }

    fn scoped_to(&self, file: &Path) -> Vec<&StatedLaunch> {
        if self.scoped.is_empty() {
            return Vec::new();
        }
        let file = absolute(file);
        let candidates = self.by_file.candidates(&file).into_iter().map(|it| &self.scoped[it]);
        candidates.filter(|it| it.covers(&file)).collect()
    }

    /// The first entry with a wrong name, by its line, given the reports on one file in `root`.
    pub fn fault(&self, root: &Path, file: &Path, reports: &[&Report]) -> Option<(u32, String)> {
        let kernels = reports.iter().flat_map(|it| &it.kernels);
        let names = Vec::from_iter(kernels.filter_map(|it| it.name.as_deref()));
        let is_elsewhere = |pattern: &str| !names.iter().any(|it| matches_pattern(pattern, it));
        let scoped = self.scoped_to(file);
        let entries = self.common.iter().chain(scoped.iter().copied());
        let needs_search = entries.flat_map(|it| &it.launch.kernels).any(|it| is_elsewhere(it));
        let unfound = needs_search.then(|| self.unfound.get_or_init(|| self.seek(root)));
        let misspelt = (unfound.into_iter().flatten())
            .find(|(entry, pattern)| entry.covers(&absolute(file)) && is_elsewhere(pattern))
            .map(|(entry, pattern)| {
                let hint = did_you_mean(pattern, &names);
                (entry.line, format!("`{pattern}` matches no kernel{hint}"))
            });

        let kernels = Vec::from_iter(reports.iter().flat_map(|it| &it.interfaces).map(|it| &**it));
        let named = kernels.iter().flat_map(|it| self.by_kernel.positions_of(&it.name));
        let entries = BTreeSet::from_iter(named).into_iter().map(|it| &self.common[it]);
        let misfits =
            entries.chain(scoped).filter_map(|it| Some((it.line, it.unknown_parameter(&kernels)?)));
        misspelt.into_iter().chain(misfits).min_by_key(|it| it.0)
    }

    /// A kernel may be in another file, in a host's string, or have a name that a macro pastes
    /// together. So any word of a file that speaks of kernels will do, or a start that is pasted on.
    fn seek(&self, root: &Path) -> Vec<(StatedLaunch, String)> {
        let mut pending = FxHashMap::<&str, Vec<&StatedLaunch>>::default();
        for entry in self.common.iter().chain(&self.scoped) {
            entry.launch.kernels.iter().for_each(|it| pending.entry(it).or_default().push(entry));
        }
        let patterns = Vec::from_iter(pending.keys().copied().filter(|it| it.contains('*')));
        let mut paths = files_below(root, None).flatten().filter(|it| is_source(it));
        while !pending.is_empty()
            && let Some(path) = paths.next()
        {
            let Ok(file) = DiskLoader::read(&path) else { continue };
            let text = file.text();
            if !text.to_ascii_lowercase().contains("kernel") {
                continue;
            }
            let words =
                BTreeSet::from_iter(text.split(|it: char| !it.is_alphanumeric() && it != '_'));
            let mut found = Vec::from_iter(words.iter().copied());
            let open = patterns.iter().copied().filter(|it| pending.contains_key(it));
            found.extend(open.filter(|it| words.iter().any(|word| matches_pattern(it, word))));
            if text.contains("##") {
                let is_pasted = |name: &&str| {
                    (3..=name.len()).any(|end| name.get(..end).is_some_and(|it| words.contains(it)))
                };
                found.extend(pending.keys().copied().filter(is_pasted));
            }
            for name in found {
                let Some(entries) = pending.get_mut(name) else { continue };
                entries.retain(|entry| !entry.covers(&path));
                if entries.is_empty() {
                    pending.remove(name);
                }
            }
        }
        let left = pending.into_iter().flat_map(|(name, entries)| {
            entries.into_iter().map(move |entry| (entry.clone(), name.to_owned()))
        });
        let mut left = Vec::from_iter(left);
        left.sort_by(|a, b| (a.0.line, &a.1).cmp(&(b.0.line, &b.1)));
        left
    }
}

fn is_source(path: &Path) -> bool {
    const LARGEST_FILE: u64 = 1 << 22;
    let is_code = path.extension().is_none_or(|it| it != "toml" && it != "json")
        && path.metadata().is_ok_and(|it| it.len() < LARGEST_FILE);
    // A generated kernel is only in the record.
    is_code || path.ends_with(RECORD_FILE)
}

//! A host's facts, with the files and kernels that they name found in the project.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cllint_base::paths::{absolute, normalize};
use cllint_base::source::{Loader, SourceFile};
use cllint_host_facts::facts::{FileName, HostFacts, Kernel, Part, Place, ProgramId};
use cllint_host_facts::{HostStrings, Skipped};
use rustc_hash::FxHashMap;

use super::launches::Launches;
use super::scan::{has_word, possible_kernels, stem};
use super::{distance, nearest};
use crate::Project;

#[derive(Debug, Default)]
pub struct Join {
    pub facts: HostFacts,
    /// By program and part: the absolute path of each file that was found.
    files: Vec<Vec<Option<PathBuf>>>,
    root: PathBuf,
    by_file: FxHashMap<PathBuf, Vec<ProgramId>>,
    /// The host files that were read, by their absolute paths.
    hosts: FxHashMap<PathBuf, Arc<SourceFile>>,
    /// By absolute path: an index into the facts' `strings`.
    strings: FxHashMap<PathBuf, usize>,
    strings_by_kernel: OnceLock<FxHashMap<String, Vec<(usize, usize)>>>,
    calls: OnceLock<FxHashMap<Option<PathBuf>, Calls>>,
    pub(super) launches: OnceLock<Launches>,
}

/// A text that may define a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    File(PathBuf),
    /// Indices into the facts' `strings`, and into the `kernels` there.
    String(usize, usize),
}

/// What one host file does with kernels, as indices into the facts' lists.
#[derive(Debug, Default)]
pub struct Calls {
    pub kernels: Vec<usize>,
    pub arguments: Vec<usize>,
    pub argument_lists: Vec<usize>,
    pub launches: Vec<usize>,
}

impl Join {
    pub(super) fn read(
        project: &Project,
        root: PathBuf,
        files: &[Arc<SourceFile>],
        loader: &dyn Loader,
    ) -> Self {
        let hosts = files.iter().map(|file| (absolute(file.path()), file.clone())).collect();
        Self { hosts, ..Self::new(cllint_host_facts::read(files, loader), root, project) }
    }

    /// Files that the facts name by a relative path are sought below `root`.
    pub fn new(facts: HostFacts, root: PathBuf, project: &Project) -> Self {
        let mut join = Self { root, ..Self::default() };
        for (id, program) in facts.programs.iter().enumerate() {
            let files = Vec::from_iter(program.parts.iter().map(|part| match part {
                Part::File(name) => join.find(name, &program.place, project),
                _ => None,
            }));
            for path in files.iter().flatten() {
                let programs = join.by_file.entry(path.clone()).or_default();
                if programs.last() != Some(&id) {
                    programs.push(id);
                }
            }
            join.files.push(files);
        }
        let paths = facts.strings.iter().map(|host| absolute(host.file.path()));
        Self { strings: paths.zip(0..).collect(), facts, ..join }
    }

    /// The host's working folder is not known. It is usually its own, or one above.
    fn find(&self, name: &FileName, program: &Place, project: &Project) -> Option<PathBuf> {
        let spelled = PathBuf::from(name.path.replace('\\', "/"));
        if spelled.is_absolute() && spelled.is_file() {
            return Some(normalize(&spelled));
        }
        let host = absolute(name.place.location().or(program.location())?.file.path());
        let relative = spelled.strip_prefix("/").unwrap_or(&spelled);
        let above = host.ancestors().skip(2).take_while(|folder| folder.starts_with(&self.root));
        let tried = host.parent().into_iter().chain(above);
        if let Some(path) = tried.map(|it| normalize(&it.join(relative))).find(|it| it.is_file()) {
            return Some(path);
        }
        // A build may copy the file to where the host looks for it.
        let listing = project.listing(&self.root);
        let namesakes = listing.named(spelled.file_name()?);
        let tail = spelled.components().filter(|it| matches!(it, Component::Normal(_)));
        let tail = PathBuf::from_iter(tail);
        let fitting = namesakes.iter().filter(|path| path.ends_with(&tail) || namesakes.len() == 1);
        match nearest(fitting, |path| distance(path, &host))[..] {
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    /// The programs that this file is a part of.
    pub fn programs_of(&self, file: &Path) -> &[ProgramId] {
        self.by_file.get(&absolute(file)).map_or(&[], Vec::as_slice)
    }

    /// One for each of the program's parts: its file, if it is one and was found.
    pub fn files_of(&self, program: ProgramId) -> &[Option<PathBuf>] {
        &self.files[program]
    }

    /// Whether all of the program's text is in sight.
    pub fn is_whole(&self, program: ProgramId) -> bool {
        let parts = &self.facts.programs[program].parts;
        let is_known = |(part, file): (&Part, &Option<PathBuf>)| {
            file.is_some() || matches!(part, Part::Text { .. })
        };
        !parts.is_empty() && parts.iter().zip(&self.files[program]).all(is_known)
    }

    /// Whether nothing but its name leads from the kernel to its text.
    pub(super) fn is_hidden(&self, kernel: &Kernel) -> bool {
        kernel.program.candidates().iter().all(|&id| {
            self.files[id].iter().all(Option::is_none) && self.facts.programs[id].strings.is_empty()
        })
    }

    pub(super) fn has_read(&self, file: &SourceFile) -> bool {
        self.hosts.get(&absolute(file.path())).is_some_and(|read| read.text() == file.text())
    }

    /// The index of the host file among the facts' `strings`.
    pub fn strings_of(&self, host: &Path) -> Option<(usize, &HostStrings)> {
        self.strings.get(&absolute(host)).map(|&index| (index, &self.facts.strings[index]))
    }

    /// The calls that stand in a host file or, with none, those that were recorded.
    pub fn calls_in(&self, host: Option<&Path>) -> Option<&Calls> {
        let calls = self.calls.get_or_init(|| {
            let mut calls = FxHashMap::<_, Calls>::default();
            let mut add = |places: Vec<&Place>, list: fn(&mut Calls) -> &mut Vec<usize>| {
                for (index, place) in places.into_iter().enumerate() {
                    let host = place.location().map(|at| absolute(at.file.path()));
                    list(calls.entry(host).or_default()).push(index);
                }
            };
            let HostFacts { kernels, arguments, argument_lists, launches, .. } = &self.facts;
            add(kernels.iter().map(|it| &it.place).collect(), |it| &mut it.kernels);
            add(arguments.iter().map(|it| &it.place).collect(), |it| &mut it.arguments);
            add(argument_lists.iter().map(|it| &it.place).collect(), |it| &mut it.argument_lists);
            add(launches.iter().map(|it| &it.place).collect(), |it| &mut it.launches);
            calls
        });
        calls.get(&host.map(absolute))
    }

    /// The likeliest texts to define a kernel that `host` asks for: its own strings and the files
    /// that it names, else the nearest.
    pub fn holders(&self, project: &Project, kernel: &str, host: &SourceFile) -> Vec<Holder> {
        let listing = project.listing(&self.root);
        let files = listing.definers(kernel).cloned().map(Holder::File);
        let strings = self.strings_by_kernel().get(kernel).into_iter().flatten();
        let holders = files.chain(strings.map(|&(file, string)| Holder::String(file, string)));
        let own = absolute(host.path());
        nearest(holders, |holder| {
            const UNNAMED: usize = 1 << 16;
            let (path, is_named) = match holder {
                Holder::File(path) => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    let quoted = format!("\"{}\"", stem(path));
                    (path.clone(), has_word(host.text(), &name) || host.text().contains(&quoted))
                }
                Holder::String(file, _) => {
                    let path = absolute(self.facts.strings[*file].file.path());
                    let is_own = path == own;
                    (path, is_own)
                }
            };
            distance(&path, &own) + if is_named { 0 } else { UNNAMED }
        })
    }

    /// Every name that may be a kernel's, in the project's kernel files and the strings that were read.
    pub fn kernel_names(&self, project: &Project) -> Vec<String> {
        let listing = project.listing(&self.root);
        let names = listing.kernel_names().chain(self.strings_by_kernel().keys().map(|it| &**it));
        let mut names = Vec::from_iter(names.map(str::to_owned));
        names.sort();
        names
    }

    /// Whether the name stands in any kernel file or string, if only as a macro's argument.
    pub fn is_mentioned(&self, project: &Project, name: &str, loader: &dyn Loader) -> bool {
        let in_strings = |host: &HostStrings| {
            host.kernels.iter().any(|string| has_word(string.source.text(), name))
        };
        let in_file = |path: &PathBuf| loader.load(path).is_ok_and(|it| has_word(it.text(), name));
        self.facts.strings.iter().any(in_strings)
            || self.is_in_skipped_string(name)
            || project.listing(&self.root).kernel_files.iter().any(in_file)
    }

    /// Whether a string that cannot be checked may define a kernel of this name.
    pub fn is_in_skipped_string(&self, name: &str) -> bool {
        self.facts.strings.iter().flat_map(|it| &it.skipped).any(|Skipped { location, .. }| {
            let is_whole_file = location.range.is_empty();
            has_word(if is_whole_file { location.file.text() } else { location.text() }, name)
        })
    }

    fn strings_by_kernel(&self) -> &FxHashMap<String, Vec<(usize, usize)>> {
        self.strings_by_kernel.get_or_init(|| {
            let mut by_kernel = FxHashMap::<_, Vec<_>>::default();
            for (file, host) in self.facts.strings.iter().enumerate() {
                for (index, string) in host.kernels.iter().enumerate() {
                    for name in possible_kernels(string.source.text()) {
                        by_kernel.entry(name.to_owned()).or_default().push((file, index));
                    }
                }
            }
            by_kernel.values_mut().for_each(Vec::dedup);
            by_kernel
        })
    }
}

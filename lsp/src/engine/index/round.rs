//! Checks files for the index, as the command line would.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::editor::index::Lookup;
use cllint_analyzer::project::{Build, ProjectError, is_header, is_lisp};
use cllint_analyzer::{DiskLoader, Loader, Program, Severity, SourceFile};
use cllint_hosts::{Sessions, is_host_path};

use super::{Basis, Entry, Event, Index, Listing, Outcome, ProgramNames, Read, State, lock};
use crate::engine::files::{Files, Recorder};
use crate::engine::publishing::FAILURE;
use crate::engine::subject::{Language, Subject};
use crate::engine::workspace::Workspace;

/// For more files than this, reading all hosts together is quicker than seeking each file's own.
const MOST_WITHOUT_SURVEY: usize = 8;

/// A program by its text, its variant and its target.
type ProgramKey = (PathBuf, u64, Option<String>, String);

pub(in crate::engine) struct Round<'a> {
    pub listing: Arc<Listing>,
    index: &'a Index,
    workspace: Workspace,
    basis: Basis,
    files: Files,
    /// Those that hold for `files`.
    entries: BTreeMap<PathBuf, Arc<Entry>>,
    sessions: Sessions,
    /// The programs that several fragments are checked in.
    contexts: HashMap<ProgramKey, ProgramNames>,
}

impl<'a> Round<'a> {
    pub(super) fn new(index: &'a Index, state: &State, basis: Basis, files: &Files) -> Self {
        Self {
            listing: state.listing.clone(),
            index,
            workspace: state.workspace.clone(),
            basis,
            files: files.detached(),
            entries: state.entries.clone(),
            sessions: Sessions::shared(),
            contexts: HashMap::new(),
        }
    }

    /// Goes on with the editor's newer text.
    pub fn update(&mut self, files: &Files) {
        self.files.take_buffers_of(files);
        self.sessions.invalidate();
        self.contexts.clear();
    }

    /// Whether the file needs no check, perhaps thanks to another thread.
    pub fn has(&mut self, path: &Path) -> bool {
        if self.entries.contains_key(path) {
            return true;
        }
        let State { entries, disk, .. } = &mut *lock(&self.index.state);
        let entry = entries.get(path).filter(|entry| {
            entry.rests_on(self.basis)
                && entry.reads.iter().all(|it| disk.confirms(it, &self.files))
        });
        self.entries.extend(entry.map(|entry| (path.to_owned(), entry.clone())));
        entry.is_some()
    }

    /// The identities of the files that the checked programs read.
    pub fn covered(&self) -> HashSet<PathBuf> {
        let programs = self.entries.values().flat_map(|entry| &entry.programs);
        let identities = programs.flat_map(|all| all.iter().map(|names| names.identity()));
        HashSet::<&Path>::from_iter(identities).into_iter().map(Path::to_owned).collect()
    }

    pub fn lookup(&self) -> Lookup<'_> {
        let programs = self.entries.values().flat_map(|entry| &entry.programs);
        Lookup::new(programs.map(|names| &**names), &self.files)
    }

    /// Prepares for the check of so many files.
    pub fn expect(&self, count: usize) {
        for folder in self.workspace.folders().filter(|_| count > MOST_WITHOUT_SURVEY) {
            let hosts = self.listing.hosts.iter().filter(|path| path.starts_with(folder));
            let hosts = Vec::from_iter(hosts.map(PathBuf::as_path));
            self.workspace.project(folder).survey(folder, &hosts);
        }
    }

    /// Lets go of the hosts that were read, which only a round needs.
    pub fn finish(self) {
        self.workspace.forget_includers();
    }

    /// Enters the file in the index, and tells the engine of its findings.
    pub fn check(&mut self, path: &Path) -> Result<Subject, ProjectError> {
        let files = std::mem::take(&mut self.files);
        let loader = Recorder::new(&files);
        let file = match files.buffer(path) {
            Some(open) => Ok(open.clone()),
            None => DiskLoader::read(path).map(Arc::new),
        };
        let own = (path.to_owned(), file.as_ref().ok().map(|file| file.fingerprint()));
        let file = file.map_err(|error| ProjectError::unreadable(path, &error));
        let result = file.and_then(|file| {
            catch_unwind(AssertUnwindSafe(|| self.examine(&file, &loader))).unwrap_or_else(|_| {
                self.sessions = Sessions::shared();
                Err(ProjectError { file: path.to_owned(), line: None, message: FAILURE.into() })
            })
        });
        let mut reads = HashSet::from([own]);
        reads.extend(loader.finish().fingerprints());
        self.files = files;
        let (subject, programs) = match result {
            Ok((subject, programs)) => (Ok(subject), programs),
            Err(problem) => (Err(problem), Vec::new()),
        };
        // A report that is used again has not passed the loader.
        let read = subject.iter().flat_map(Subject::builds).flat_map(|it| &it.report.files);
        let read = Vec::from_iter(read.filter(|file| file.path() != path));
        let is_source = matches!(subject, Ok(Subject::Source(_)));
        if is_source {
            reads.extend(read.iter().map(|it| (it.path().to_owned(), Some(it.fingerprint()))));
        }
        // A file that has gone is still listed until the next walk.
        if self.listing.contains(path) && path.exists() {
            let findings = subject.as_ref().map(Subject::findings).map_err(Clone::clone);
            let headers = read.iter().filter(|_| is_source).map(|it| it.identity().to_owned());
            let outcome = Outcome { path: path.to_owned(), findings, headers: headers.collect() };
            self.index.tell(Event::Checked(outcome));
        }
        self.enter(path, reads, subject.as_ref().is_ok_and(heeds_ties), programs);
        subject
    }

    fn examine(
        &mut self,
        file: &Arc<SourceFile>,
        loader: &dyn Loader,
    ) -> Result<(Subject, Vec<ProgramNames>), ProjectError> {
        let path = file.path();
        if !is_host_path(path) && is_lisp(file.text()) {
            return Ok((Subject::Nothing, Vec::new()));
        }
        let language = match (self.listing.hosts.contains(path), self.workspace.is_kernel(path)) {
            (true, _) => Language::HostOnly,
            (_, true) => Language::Unknown,
            _ => Language::OpenCl,
        };
        if language == Language::HostOnly {
            // Its findings depend on what its kernels include, so each read has to be seen.
            self.sessions.invalidate();
        }
        let mut check = |program: &Program| self.sessions.check_for(path, program, loader);
        let subject =
            Subject::check(file, language, self.workspace.project(path), loader, &mut check)?;
        let Subject::Source(checked) = &subject else { return Ok((subject, Vec::new())) };
        // A header that lacks names or includes, and that no kernel explains, is the host's.
        let is_foreign = |build: &Build| {
            let is_lacking =
                !build.report.undeclared.is_empty() || !build.report.missing_includes.is_empty();
            is_lacking
                && language == Language::OpenCl
                && is_header(path)
                && checked.context.is_none()
        };
        let builds = checked.builds.iter().filter(|build| !is_foreign(build));
        let programs = builds.map(|build| self.names_of(build, path, loader)).collect();
        Ok((subject, programs))
    }

    fn names_of(&mut self, build: &Build, path: &Path, loader: &dyn Loader) -> ProgramNames {
        let Program { main, target, .. } = &build.program;
        let key = (
            main.path().to_owned(),
            main.fingerprint(),
            build.variant.clone(),
            target.name.clone(),
        );
        if let Some(known) = self.contexts.get(&key) {
            return known.clone();
        }
        let session = self.sessions.current(&build.program, loader);
        let names: Arc<[_]> = lock(&self.index.names).names(session).into();
        self.contexts.extend((main.path() != path).then(|| (key, names.clone())));
        names
    }

    fn enter(
        &mut self,
        path: &Path,
        reads: HashSet<Read>,
        heeds_ties: bool,
        programs: Vec<ProgramNames>,
    ) {
        let state = &mut *lock(&self.index.state);
        let shared = |read: Read| {
            let read = state.reads.get(&read).cloned().unwrap_or_else(|| Arc::new(read));
            state.reads.insert(read.clone());
            read
        };
        let reads = reads.into_iter().map(shared).collect();
        let entry = Arc::new(Entry { basis: self.basis, heeds_ties, reads, programs });
        state.entries.insert(path.to_owned(), entry.clone());
        self.entries.insert(path.to_owned(), entry);
    }
}

fn heeds_ties(subject: &Subject) -> bool {
    let Subject::Source(checked) = subject else { return true };
    let mut findings = subject.builds().flat_map(|build| &build.report.findings);
    checked.context.is_some() || findings.any(|finding| finding.severity == Severity::Error)
}

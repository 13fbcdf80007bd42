//! A copy of what the engine knows, for work that takes long and so runs on a thread of its own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_analyzer::editor::Search;
use cllint_analyzer::project::{Checked, Opening, identity, is_header};
use cllint_analyzer::{Program, Session, SourceFile};
use tokio::sync::mpsc::UnboundedSender;

use super::files::Files;
use super::index::{Index, Round};
use super::subject::Language;
use super::workspace::Workspace;
use super::{Engine, Interrupt, Notice};
use crate::progress::Progress;

/// A search of fewer files is over before its progress could be read.
const FEWEST_FOR_PROGRESS: usize = 8;

pub(super) struct Explorer {
    pub workspace: Workspace,
    pub files: Files,
    pub open: BTreeMap<PathBuf, Language>,
    pub index: Arc<Index>,
    outbox: UnboundedSender<Notice>,
    shows_progress: bool,
}

impl Engine {
    pub(super) fn explorer(&self) -> Explorer {
        Explorer {
            workspace: self.workspace.clone(),
            files: self.files.detached(),
            open: self.documents.keys().map(|path| (path.clone(), self.language(path))).collect(),
            index: self.index.clone(),
            outbox: self.outbox.clone(),
            shows_progress: self.abilities.shows_progress,
        }
    }
}

impl Explorer {
    pub fn send(&self, notice: Notice) {
        // Nobody listens once the conversation is over.
        let _ = self.outbox.send(notice);
    }

    /// Nothing is shown for a single file.
    pub fn progress(&self, title: &'static str, files: usize) -> Progress {
        let (progress, display) = Progress::new(title);
        if self.shows_progress && files > 1 {
            self.send(Notice::Progress(display));
        }
        progress
    }

    /// Hands out the items until the search is cancelled, and shows how far it has come.
    fn in_turn<'a, T: 'a>(
        &self,
        items: Vec<T>,
        is_cancelled: Interrupt<'a>,
    ) -> impl Iterator<Item = T> + use<'a, T> {
        let total = items.len();
        let progress = (total >= FEWEST_FOR_PROGRESS).then(|| self.progress("Searching", total));
        items.into_iter().take_while(|_| !is_cancelled()).enumerate().map(move |(done, item)| {
            progress.iter().for_each(|progress| progress.report(done, total));
            item
        })
    }

    /// The open documents and kernel files, and then the headers, of the workspace and of the
    /// projects that hold an open document.
    pub fn source_files(&self) -> Vec<PathBuf> {
        let workspace = &self.workspace;
        let open = self.open.iter().filter(|(_, language)| **language == Language::OpenCl);
        let open = open.map(|(path, _)| path.clone());
        let roots = open.clone().map(|path| workspace.root(&path));
        let roots = BTreeSet::from_iter(roots.chain(workspace.folders().map(Path::to_owned)));
        let walked = roots.iter().flat_map(|root| workspace.project(root).walk(root)).flatten();
        let sources = walked.filter(|path| is_header(path) || workspace.is_kernel(path));
        let all = sources.chain(open).map(|path| (is_header(&path), path));
        BTreeSet::from_iter(all).into_iter().map(|(_, path)| path).collect()
    }

    pub fn begin_round(&self) -> Round<'_> {
        self.index.begin_round(self.workspace.setup(), &self.files, true)
    }

    /// The index, with every file in it whose text `concerns` a search.
    pub fn index_where(
        &self,
        concerns: impl Fn(&SourceFile) -> bool,
        is_cancelled: Interrupt<'_>,
    ) -> Round<'_> {
        let mut round = self.begin_round();
        let (headers, programs): (Vec<_>, Vec<_>) =
            self.source_files().into_iter().partition(|path| is_header(path));
        for (paths, are_headers) in [(programs, false), (headers, true)] {
            let covered = if are_headers { round.covered() } else { HashSet::new() };
            let unknown = paths.into_iter().filter(|path| {
                !is_cancelled() && !round.has(path) && !covered.contains(&identity(path))
            });
            let mut due = Vec::from_iter(unknown.filter_map(|path| {
                let file = self.files.peek(&path).filter(|file| concerns(file))?;
                Some((Opening::of(&path, file.text()), path))
            }));
            due.sort();
            for (_, path) in self.in_turn(due, is_cancelled) {
                if !round.has(&path) {
                    // A file that cannot be checked is entered too, and the engine is told why.
                    let _ = round.check(&path);
                }
            }
        }
        round
    }

    /// Adds the other programs to a search that began in `origin`, by checking each anew.
    /// Gives a file that uses the name and has no declaration of it.
    pub fn widen(
        &self,
        search: &mut Search,
        origin: &Path,
        is_cancelled: Interrupt<'_>,
    ) -> Option<PathBuf> {
        // The file's other variants and targets count even for a local name.
        let (mut files, is_local) = (vec![self.files.peek(origin)?], search.is_local());
        if !is_local {
            let paths = self.source_files().into_iter();
            let all = paths.take_while(|_| !is_cancelled()).flat_map(|path| self.files.peek(&path));
            files.extend(all.filter(|file| search.concerns(file)));
            files[1..]
                .sort_by_cached_key(|it| (is_header(it.path()), Opening::of(it.path(), it.text())));
        }
        let (mut session, mut covered, mut stranger) = (Session::default(), HashSet::new(), None);
        for file in self.in_turn(files, is_cancelled) {
            if covered.contains(file.path()) {
                continue;
            }
            let mut check = |program: &Program| {
                let report = session.check(program, &self.files);
                search.add(&session);
                covered.extend(report.files.iter().map(|file| self.files.key_of(file)));
                report
            };
            // Files whose settings are broken cannot be read with any certainty.
            let checked = self.workspace.project(file.path()).check(&file, &self.files, &mut check);
            if !is_local
                && !is_header(file.path())
                && checked.is_ok_and(|it| lacks(&it, search.name()))
            {
                stranger.get_or_insert(file.path().to_owned());
            }
        }
        stranger
    }
}

fn lacks(checked: &Checked, name: &str) -> bool {
    let reports = checked.builds.iter().map(|build| &build.report);
    reports.flat_map(|it| it.undeclared.iter().chain(&it.externals_used)).any(|it| it == name)
}

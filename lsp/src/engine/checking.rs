//! Brings documents' findings up to date, through the same project layer as the command line.
//!
//! For a header, that layer tries file after file as a context. An edit cannot wait for that: it
//! is checked in the last context first, and the search follows when there is nothing else to do.

use std::path::{Path, PathBuf};

use cllint_analyzer::project::{ProjectError, absolute};
use cllint_analyzer::{Finding, Loader, Program, Report, Session, Severity};

use super::files::{Reads, Recorder};
use super::subject::{self, Language, Subject};
use super::{Document, Engine, Interrupt, Notice};

/// What a document needs next, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Unpublished,
    Unchecked,
    /// Another context might explain it better.
    Unsettled,
    Done,
}

pub(super) struct Analysis {
    pub subject: Subject,
    pub findings: Vec<Finding>,
    /// Why the settings could not be used. There are no findings then, as many would be false.
    pub problem: Option<ProjectError>,
    /// Some contexts were passed over.
    pub is_provisional: bool,
    reads: Reads,
}

impl Document {
    pub(super) fn outdate(&mut self) {
        (self.stage, self.build, self.is_built) = (Stage::Unchecked, None, false);
    }

    /// The kernel file as part of which a header is checked, even if it could stand alone.
    pub(super) fn includer(&self) -> Option<&Path> {
        self.context.as_deref().filter(|_| self.is_kernels_header)
    }

    pub(super) fn reconsider_context(&mut self) {
        self.is_unclassified = true;
        self.stage = self.stage.min(Stage::Unsettled);
    }
}

impl Engine {
    pub fn has_work(&self) -> bool {
        self.documents.values().any(|document| document.stage != Stage::Done)
    }

    /// Does one step of the work that no request waits for.
    pub fn advance(&mut self, is_interrupted: Interrupt<'_>) {
        let urgency = |(path, document): &(&PathBuf, &Document)| {
            (document.stage, Some(*path) != self.last_edited.as_ref())
        };
        let Some((path, document)) = self.documents.iter().min_by_key(urgency) else { return };
        let path = path.clone();
        match document.stage {
            Stage::Unpublished => self.publish(&path),
            Stage::Unchecked => self.check(&path),
            Stage::Unsettled => self.settle(&path, is_interrupted),
            Stage::Done => {}
        }
        if !self.has_work() && std::mem::take(&mut self.needs_refresh) {
            self.abilities.refreshes_tokens.then(|| self.send(Notice::RefreshTokens));
            self.abilities.refreshes_hints.then(|| self.send(Notice::RefreshHints));
            self.abilities.refreshes_lenses.then(|| self.send(Notice::RefreshLenses));
        }
    }

    /// For when there is nothing else to do.
    pub fn look_around(&mut self) {
        self.take_events();
        // It runs every second, so it does not seek settings in all the folders that were searched.
        let analyses = self.documents.values().filter_map(|it| it.analysis.as_ref());
        let read = analyses.flat_map(|it| it.reads.paths()).map(absolute);
        let paths = Vec::from_iter(read.chain(self.documents.keys().cloned()));
        self.notice_changes_around(Some(&Vec::from_iter(paths.iter().map(PathBuf::as_path))));
    }

    pub fn notice_disk_changes(&mut self) {
        self.notice_changes_around(None);
    }

    /// With `files`, only the settings that could apply to them are looked at.
    fn notice_changes_around(&mut self, files: Option<&[&Path]>) {
        if self.workspace.refresh(files) {
            self.recheck_all();
        }
        self.recheck_outdated(None);
    }

    pub(super) fn recheck_readers_of(&mut self, changed: &Path) {
        self.sessions.invalidate();
        self.recheck_outdated(Some(changed));
    }

    pub(super) fn recheck_all(&mut self) {
        self.complaints.clear();
        self.recheck_where(|_, _| true);
    }

    fn recheck_outdated(&mut self, changed: Option<&Path>) {
        self.recheck_where(|engine, analysis| !analysis.reads.are_current(&engine.files, changed));
    }

    fn recheck_where(&mut self, is_outdated: impl Fn(&Self, &Analysis) -> bool) {
        let checked =
            self.documents.iter().filter(|(_, document)| document.stage != Stage::Unchecked);
        let outdated = checked.filter(|(_, document)| {
            document.analysis.as_ref().is_some_and(|analysis| is_outdated(self, analysis))
        });
        for path in outdated.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            self.recheck(&path);
        }
    }

    pub(super) fn recheck(&mut self, path: &Path) {
        self.documents.get_mut(path).into_iter().for_each(Document::outdate);
        self.sessions.invalidate();
        self.needs_refresh = true;
    }

    pub(super) fn set_stage(&mut self, path: &Path, stage: Stage) {
        self.documents.get_mut(path).into_iter().for_each(|document| document.stage = stage);
    }

    /// Checks the document now, if it has changed.
    pub(super) fn analysis(&mut self, path: &Path) -> Option<&Analysis> {
        if self.documents.get(path)?.stage == Stage::Unchecked {
            self.check(path);
        }
        self.documents.get(path)?.analysis.as_ref()
    }

    fn check(&mut self, path: &Path) {
        let open = Vec::from_iter(self.documents.keys().map(PathBuf::as_path));
        if self.workspace.refresh(Some(&open)) {
            self.recheck_all();
        }
        self.classify(path, &|| false);
        if !self.check_in_last_context(path) {
            self.workspace.forget_includers();
            self.classify(path, &|| false);
            self.check_in_last_context(path);
        }
        // With no last context to go by, the errors of the file alone may well be false.
        let must_seek = self.documents.get(path).is_some_and(|document| {
            !document.has_sought_context
                && document.analysis.as_ref().is_some_and(|it| it.is_provisional)
        });
        if must_seek {
            self.seek_context(path, &|| false);
            self.check_in_last_context(path);
        }
    }

    /// Says whether a header's includer still reads it. If not, that is forgotten.
    fn check_in_last_context(&mut self, path: &Path) -> bool {
        let language = self.language(path);
        let Some(document) = self.documents.get_mut(path) else { return true };
        // Set first, so that a panic is not repeated without end.
        (document.stage, document.analysis) = (Stage::Unpublished, None);
        let Some(file) = self.files.buffer(path) else { return true };
        let loader = Recorder::new(&self.files);
        let (mut programs, mut is_provisional) = (0, false);
        let mut check = |program: &Program| {
            let main = program.main.path();
            let may_be_context = language == Language::OpenCl && !program.provenance.is_joined;
            if may_be_context && main != path && Some(main) != document.context.as_deref() {
                is_provisional = true;
                return Report::default();
            }
            programs += 1;
            self.sessions.check(program, &loader)
        };
        let project = self.workspace.project(path);
        let includer = document.includer().map(|includer| loader.load(includer).ok());
        let included = includer.map(|it| subject::in_includer(file, it, project, &mut check));
        let (is_included, is_lost) =
            (matches!(included, Some(Some(_))), matches!(included, Some(None)));
        let result = match included.flatten() {
            Some(subject) => Ok(subject),
            None if document.is_settings => project.settings(path).map(|_| Subject::Nothing),
            None => Subject::check(file, language, project, &loader, &mut check),
        };
        let (subject, problem) = match result {
            Ok(subject) => (subject, None),
            Err(problem) => (subject::without_settings(file, language), Some(problem)),
        };
        let findings = if problem.is_none() { subject.findings() } else { Vec::new() };
        if is_included {
            // A header keeps an includer that has once suited it, whatever is typed later.
            document.has_sought_context |= findings.iter().all(|it| it.severity < Severity::Error);
            is_provisional = !document.has_sought_context;
        }
        let is_lost = is_lost && problem.is_none();
        if is_lost {
            (document.context, document.has_sought_context) = (None, false);
            document.is_unclassified = true;
        }
        let reads = loader.finish();
        document.analysis = Some(Analysis { subject, findings, problem, is_provisional, reads });
        self.sessions.trim(programs);
        !is_lost
    }

    fn settle(&mut self, path: &Path, is_interrupted: Interrupt<'_>) {
        self.set_stage(path, Stage::Done);
        if self.classify(path, is_interrupted) {
            self.recheck(path);
        } else if is_interrupted() {
            self.set_stage(path, Stage::Unsettled);
        } else if self.analysis(path).is_some_and(|it| matches!(it.subject, Subject::Source(_)))
            && self
                .documents
                .get(path)
                .is_some_and(|it| it.includer().is_none() || !it.has_sought_context)
        {
            self.seek_context(path, is_interrupted);
        }
    }

    fn seek_context(&mut self, path: &Path, is_interrupted: Interrupt<'_>) {
        self.set_stage(path, Stage::Done);
        let Some(file) = self.files.buffer(path) else { return };
        let mut scratch = Session::default();
        let mut check = |program: &Program| match program.main.path() {
            _ if is_interrupted() => Report::default(),
            main if main == path || program.provenance.is_joined => {
                self.sessions.check(program, &self.files)
            }
            _ => scratch.check(program, &self.files),
        };
        let checked = self.workspace.project(path).check(file, &self.files, &mut check);
        // Text that a host joins is no file, and is found without a search.
        let context = checked.ok().and_then(|checked| Some(checked.context?.path().to_owned()));
        let context = context.filter(|context| self.files.load(context).is_ok());
        let Some(document) = self.documents.get_mut(path) else { return };
        document.has_sought_context = true;
        if is_interrupted() {
            document.stage = Stage::Unsettled;
        } else if context.is_some() && context != document.context {
            document.context = context;
            self.recheck(path);
        }
    }
}

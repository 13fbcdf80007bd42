//! The engine's side of the background check: it passes on what the editor does, and shows what is
//! found in files that are not open.

use std::sync::Arc;

use cllint_analyzer::project::identity;

use super::background::Message;
use super::board::Shown;
use super::index::{Event, Listing, Outcome};
use super::publishing::problem_in_place;
use super::subject::Subject;
use super::{Document, Engine, Notice};
use crate::limits::fitting;
use crate::progress::Progress;

impl Engine {
    pub(super) fn tell_background(&self, message: Message) {
        if let Some(background) = &self.background {
            // It fails only if the thread could not be started.
            let _ = background.send(message);
        }
    }

    pub(super) fn update_background(&self) {
        self.tell_background(Message::Update(self.explorer(), self.settings.check_workspace));
    }

    /// Publishes what has been found since the last time.
    pub fn take_events(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            match event {
                Event::Listed(listing) => self.take_listing(listing),
                Event::Checked(outcome) => self.take_outcome(outcome),
            }
        }
        self.publish_closed();
    }

    /// The display of progress ends after the last findings are out.
    pub fn finish_round(&mut self, progress: Progress) {
        self.take_events();
        self.send(Notice::End(progress));
    }

    fn take_listing(&mut self, listing: Arc<Listing>) {
        let old = self.listing.replace(listing.clone());
        self.forget_layout();
        let has_new_hosts = old.as_ref().is_some_and(|it| it.hosts_digest != listing.hosts_digest);
        let has_new_ties = old.is_some_and(|it| it.ties_digest != listing.ties_digest);
        // A file that a document does not read is no reason to end its real build.
        let concerned = self.documents.iter().filter(|(_, document)| {
            // A host may find its kernels by their names alone.
            let calls_kernels = document.analysis.as_ref().is_some_and(|analysis| {
                matches!(&analysis.subject, Subject::Host(_, calls) if !calls.remarks.is_empty())
            });
            !document.is_built && (has_new_hosts || has_new_ties && calls_kernels)
        });
        for path in Vec::from_iter(concerned.map(|(path, _)| path.clone())) {
            self.recheck(&path);
        }
        self.show_listing();
    }

    /// Takes down the findings of files that are no longer checked, and shows faulty settings.
    pub(super) fn show_listing(&mut self) {
        let listing = self.listing.clone().filter(|_| self.settings.check_workspace);
        let listing = listing.unwrap_or_default();
        let problems = Vec::from_iter(listing.problems.iter().filter(|it| !it.file.is_dir()));
        self.board.retain(|source| {
            self.documents.contains_key(source)
                || listing.contains(source)
                || problems.iter().any(|problem| problem.file == source)
        });
        for problem in problems {
            let shown = Shown::from([(problem.file.clone(), vec![problem_in_place(problem)])]);
            self.board.replace(&problem.file, shown);
        }
    }

    fn take_outcome(&mut self, Outcome { path, findings, headers }: Outcome) {
        let strangers = self.documents.iter_mut().filter(|(_, it)| !it.is_kernels_header);
        let is_read = |path: &std::path::Path| headers.contains(&identity(path));
        strangers
            .filter(|(path, _)| !self.workspace.is_kernel(path) && is_read(path))
            .for_each(|(_, document)| Document::reconsider_context(document));
        self.readers.extend(headers.into_iter().map(|header| (header, path.clone())));
        if self.documents.contains_key(&path) || !self.settings.check_workspace {
            return;
        }
        let mut shown = Shown::new();
        match findings {
            Ok(findings) => findings.iter().for_each(|finding| {
                let file = self.files.key_of(&finding.location.file);
                shown.entry(file).or_default().push(self.diagnostic(finding));
            }),
            Err(problem) => {
                drop(shown.insert(problem.file.clone(), vec![problem_in_place(&problem)]))
            }
        }
        let shown = shown.into_iter().map(|(file, all)| (file, fitting(all)));
        self.board.replace(&path, shown.collect());
    }
}

//! Tells whether a document is OpenCL C. Its language id is not enough: Neovim sends every `.h`
//! file as `cpp`, and an editor that knows no OpenCL sends `.cl` files as `c`.

use std::cmp::Reverse;
use std::mem;
use std::path::Path;

use cllint_analyzer::project::{identity, is_header};
use cllint_analyzer::{Report, Session};

use super::subject::Language;
use super::{Engine, Interrupt};

/// Each try checks a whole program, and a thousand kernels may include a namesake of the header.
const MOST_TRIES: usize = 8;

impl Engine {
    /// Whether it is OpenCL C by its id or its name, so that no other server looks after it.
    pub(super) fn is_own(&self, path: &Path) -> bool {
        self.documents.get(path).is_some_and(|it| it.language_sent == Language::OpenCl)
            || self.workspace.project(path).settings(path).is_ok_and(|it| it.is_kernel(path))
    }

    /// The language in which an open document is checked.
    pub(super) fn language(&self, path: &Path) -> Language {
        match self.documents.get(path) {
            Some(document) if !document.is_kernels_header && !self.is_own(path) => {
                document.language_sent
            }
            _ => Language::OpenCl,
        }
    }

    /// Finds out whether a header that was sent as C or C++ is a kernel's. Says if that is news.
    pub(super) fn classify(&mut self, path: &Path, is_interrupted: Interrupt<'_>) -> bool {
        let Some(document) = self.documents.get_mut(path) else { return false };
        let is_sent_as_c = matches!(document.language_sent, Language::Host("c" | "cpp"));
        // Cleared first, so that a panic is not repeated without end.
        if !(mem::take(&mut document.is_unclassified) && is_sent_as_c && is_header(path)) {
            return false;
        }
        let is_read = self.is_read_by_a_kernel(path, is_interrupted);
        let Some(document) = self.documents.get_mut(path) else { return false };
        if is_interrupted() {
            document.is_unclassified = true;
            return false;
        }
        mem::replace(&mut document.is_kernels_header, is_read) != is_read
    }

    /// An `#include` line proves nothing: it may be inactive, or name another folder's file.
    fn is_read_by_a_kernel(&self, header: &Path, is_interrupted: Interrupt<'_>) -> bool {
        let wanted = identity(header);
        let reads = |report: &Report| report.files.iter().any(|file| file.identity() == wanted);
        let others = self.documents.iter().filter(|(path, _)| *path != header);
        let analyses = others.filter_map(|(_, document)| document.analysis.as_ref());
        if analyses.flat_map(|it| it.subject.builds()).any(|build| reads(&build.report)) {
            return true;
        }
        let project = self.workspace.project(header);
        let mut kernels = project.includers_of(header).unwrap_or_default();
        kernels.sort_by_cached_key(|kernel| {
            Reverse(kernel.iter().zip(header).take_while(|(a, b)| a == b).count())
        });
        let mut session = Session::default();
        let tried = kernels.iter().take(MOST_TRIES).take_while(|_| !is_interrupted());
        tried.filter_map(|kernel| self.files.peek(kernel)).any(|kernel| {
            let checked = project.check_in(&kernel, None, &mut |it| session.check(it, &self.files));
            checked.is_ok_and(|checked| checked.builds.iter().any(|build| reads(&build.report)))
        })
    }
}

//! Tells whether a document is OpenCL C. Its language id is not enough: Neovim sends every `.h`
//! file as `cpp`, and an editor that knows no OpenCL sends `.cl` files as `c`.

use std::cmp::Reverse;
use std::mem;
use std::path::{Path, PathBuf};

use cllint_analyzer::Session;
use cllint_analyzer::project::{Build, identity};
use tower_lsp_server::ls_types::Uri;

use super::subject::{Language, Subject};
use super::{Engine, Interrupt};
use crate::uri;

/// Each try checks a whole program, and a thousand kernels may include a namesake of the header.
const MOST_TRIES: usize = 8;

/// What reads a header.
enum Reader {
    KernelFile(PathBuf),
    /// A string, or a document that is itself part of another.
    Other,
}

impl Engine {
    /// The language in which an open document is checked.
    pub(super) fn language(&self, path: &Path) -> Language {
        match self.documents.get(path) {
            Some(document) if !document.is_kernels_header && !self.workspace.is_kernel(path) => {
                document.language_sent
            }
            _ => Language::OpenCl,
        }
    }

    /// Checks the document first, since that may show it to be a kernel's header.
    pub(super) fn is_opencl(&mut self, path: &Path) -> bool {
        self.analysis(path);
        self.language(path) == Language::OpenCl
    }

    /// For a file that the editor would not send otherwise.
    pub fn is_included(&mut self, uri: Uri) -> bool {
        uri::file_path(&uri).is_some_and(|path| {
            self.workspace.is_kernel(&path) || self.reader_of(&path, &|| false).is_some()
        })
    }

    /// Finds out whether a document that is no kernel file is a kernel's. Says if that is news.
    pub(super) fn classify(&mut self, path: &Path, is_interrupted: Interrupt<'_>) -> bool {
        let Some(document) = self.documents.get_mut(path) else { return false };
        let may_be_c =
            matches!(document.language_sent, Language::OpenCl | Language::Host("c" | "cpp"));
        // It is the check in a known context that shows when that no longer reads the file.
        let is_known = document.is_kernels_header && document.context.is_some();
        // Cleared first, so that a panic is not repeated without end.
        if !mem::take(&mut document.is_unclassified)
            || !may_be_c
            || is_known
            || uri::file_path(&document.uri).is_none()
            || self.workspace.is_kernel(path)
        {
            return false;
        }
        let reader = self.reader_of(path, is_interrupted);
        let Some(document) = self.documents.get_mut(path) else { return false };
        if is_interrupted() {
            document.is_unclassified = true;
            return false;
        }
        let was_read = mem::replace(&mut document.is_kernels_header, reader.is_some());
        match reader {
            Some(Reader::KernelFile(kernel)) => {
                document.context = Some(kernel);
                true
            }
            reader => was_read != reader.is_some(),
        }
    }

    /// An `#include` line proves nothing: it may be inactive, or name another folder's file.
    fn reader_of(&self, header: &Path, is_interrupted: Interrupt<'_>) -> Option<Reader> {
        let wanted = identity(header);
        let reads = |build: &Build| build.report.files.iter().any(|it| it.identity() == wanted);
        let others = self.documents.iter().filter(|(path, _)| *path != header);
        let open = others.filter_map(|(path, it)| Some((path, &it.analysis.as_ref()?.subject)));
        let open = Vec::from_iter(open.filter(|(_, subject)| subject.builds().any(reads)));
        let whole = open.iter().filter(|(path, subject)| {
            matches!(subject, Subject::Source(_)) && self.workspace.is_kernel(path)
        });
        let project = self.workspace.project(header);
        let includers = std::iter::once_with(|| {
            let mut kernels = project.includers_of(header).unwrap_or_default();
            kernels.sort_by_cached_key(|kernel| {
                Reverse(kernel.iter().zip(header).take_while(|(a, b)| a == b).count())
            });
            kernels.into_iter().take(MOST_TRIES)
        });
        let known = whole.map(|(path, _)| *path).chain(self.readers.get(&wanted)).cloned();
        let mut session = Session::default();
        let mut tried = known.chain(includers.flatten()).take_while(|_| !is_interrupted());
        let kernel = tried.find(|path| {
            let Some(kernel) = self.files.peek(path) else { return false };
            let checked = project.check_in(&kernel, None, &mut |it| session.check(it, &self.files));
            checked.is_ok_and(|checked| checked.builds.iter().any(reads))
        });
        kernel.map(Reader::KernelFile).or((!open.is_empty()).then_some(Reader::Other))
    }
}

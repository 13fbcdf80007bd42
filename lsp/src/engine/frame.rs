//! Opens a document's program for a query, and maps between the two.

use std::ops::Range;
use std::sync::Arc;

use cllint_analyzer::editor::View;
use cllint_analyzer::project::Build;
use cllint_analyzer::{Location, SourceFile};
use cllint_hosts::Kernel;
use tower_lsp_server::ls_types as lsp;

use super::Engine;
use crate::positions::Encoding;

/// Where a view's text stands in the document: it is all of it, or a string in it.
pub(super) struct Frame<'a> {
    pub document: &'a Arc<SourceFile>,
    pub kernel: Option<&'a Kernel>,
    pub build: &'a Build,
    pub encoding: Encoding,
}

impl Frame<'_> {
    pub fn offsets(&self, range: Range<u32>) -> Range<u32> {
        self.kernel.map_or(range.clone(), |kernel| kernel.to_host(range).range)
    }

    pub fn range(&self, range: Range<u32>) -> lsp::Range {
        self.encoding.range(self.document, &self.offsets(range))
    }

    /// The offset in the view's text, if the position is in that.
    fn offset(&self, position: lsp::Position) -> Option<u32> {
        let offset = self.encoding.offset(self.document, position);
        self.kernel.map_or(Some(offset), |kernel| kernel.to_kernel(offset))
    }
}

/// The same place in the files that the user has.
pub(super) fn lift(kernel: Option<&Kernel>, location: Location) -> Location {
    match kernel {
        Some(kernel) if Arc::ptr_eq(&kernel.source, &location.file) => {
            kernel.to_host(location.range)
        }
        _ => location,
    }
}

impl Engine {
    /// Shows `ask` each wanted part of the document, as the build that is shown sees it.
    fn visit(
        &mut self,
        uri: &lsp::Uri,
        is_wanted: impl Fn(&Frame<'_>) -> bool,
        mut ask: impl FnMut(&View<'_>, &Frame<'_>),
    ) -> Option<()> {
        let path = self.path_of(uri)?;
        self.analysis(&path);
        let open = self.documents.get(&path)?;
        let subject = &open.analysis.as_ref()?.subject;
        let (document, encoding) = (self.files.buffer(&path)?, self.encoding);
        // A session may still hold the same text as it read it from disk, by another path.
        let is_document = |file: &Arc<SourceFile>| self.files.key_of(file) == path;
        for (checked, kernel) in subject.parts() {
            let reads = |build: &Build| build.report.files.iter().any(is_document);
            let build = open.shown_build(checked, reads)?;
            let frame = Frame { document, kernel, build, encoding };
            if is_wanted(&frame) {
                let mut views = self.sessions.current(&build.program, &self.files).views();
                ask(&views.find(|view| is_document(view.file()))?, &frame);
            }
        }
        self.sessions.trim(subject.builds().count());
        Some(())
    }

    pub(super) fn view_at<T>(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
        mut ask: impl FnMut(&View<'_>, &Frame<'_>, u32) -> Option<T>,
    ) -> Option<T> {
        let mut answer = None;
        self.visit(
            &at.text_document.uri,
            |frame| frame.offset(at.position).is_some(),
            |view, frame| {
                answer = answer.take().or_else(|| ask(view, frame, frame.offset(at.position)?));
            },
        );
        answer
    }

    /// The answers for all parts of the document.
    pub(super) fn gather<T>(
        &mut self,
        uri: &lsp::Uri,
        ask: impl Fn(&View<'_>, &Frame<'_>) -> Vec<T>,
    ) -> Option<Vec<T>> {
        let mut answers = Vec::new();
        self.visit(uri, |_| true, |view, frame| answers.extend(ask(view, frame)))?;
        Some(answers)
    }

    /// For what an editor takes from one server only, which in a host file is the language's own.
    pub(super) fn gather_if_own<T>(
        &mut self,
        uri: &lsp::Uri,
        ask: impl Fn(&View<'_>, &Frame<'_>) -> Vec<T>,
    ) -> Option<Vec<T>> {
        if self.is_opencl(&self.path_of(uri)?) { self.gather(uri, ask) } else { None }
    }
}

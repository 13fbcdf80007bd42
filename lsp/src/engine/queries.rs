//! The requests that one document's program can answer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cllint_analyzer::editor::{Completion, Completions, Kind, Usage, View};
use cllint_analyzer::project::{Settings, is_header};
use tower_lsp_server::ls_types::*;

use super::Engine;
use crate::convert;
use crate::positions::Encoding;

impl Engine {
    /// Asks about the document as its first build sees it.
    pub(super) fn view<T>(
        &mut self,
        uri: &Uri,
        ask: impl FnOnce(&View<'_>, Encoding) -> Option<T>,
    ) -> Option<T> {
        let path = self.path_of(uri)?;
        self.analysis(&path);
        let builds = &self.documents.get(&path)?.analysis.as_ref()?.checked.builds;
        let mut readers =
            builds.iter().filter(|build| build.report.files.iter().any(|file| file.path() == path));
        let build = readers.next().or(builds.first())?;
        let session = self.sessions.current(&build.program, &self.files);
        let answer = session.views().find(|view| self.files.key(view.file().path()) == path);
        let answer = answer.and_then(|view| ask(&view, self.abilities.encoding));
        self.sessions.trim(builds.len());
        answer
    }

    pub(super) fn view_at<T>(
        &mut self,
        at: &TextDocumentPositionParams,
        ask: impl FnOnce(&View<'_>, u32) -> Option<T>,
    ) -> Option<T> {
        self.view(&at.text_document.uri, |view, encoding| {
            ask(view, encoding.offset(view.file(), at.position))
        })
    }

    pub fn hover(&mut self, at: TextDocumentPositionParams) -> Option<Hover> {
        let encoding = self.abilities.encoding;
        self.view_at(&at, |view, offset| {
            let hover = view.hover(offset)?;
            let range = Some(encoding.range(view.file(), &hover.range));
            Some(Hover {
                contents: HoverContents::Markup(convert::markdown(hover.markdown)),
                range,
            })
        })
    }

    pub fn completion(&mut self, params: CompletionParams) -> Option<CompletionResponse> {
        let encoding = self.abilities.encoding;
        let is_triggered =
            params.context.is_some_and(|context| context.trigger_character.is_some());
        let at = &params.text_document_position;
        let analysis = self.analysis(&self.path_of(&at.text_document.uri)?)?;
        let working_folder = analysis.checked.builds.first()?.program.working_folder.clone();
        self.view_at(at, |view, offset| {
            let found = match view.include_folders(offset, &working_folder) {
                Some((range, folders)) => {
                    Completions { range, items: entries(&folders), is_incomplete: false }
                }
                None => view.completions(offset, is_triggered)?,
            };
            let range = encoding.range(view.file(), &found.range);
            let items = found
                .items
                .into_iter()
                .enumerate()
                .map(|(rank, item)| convert::completion(item, rank, range))
                .collect();
            Some(CompletionList { is_incomplete: found.is_incomplete, items }.into())
        })
    }

    pub fn signature_help(&mut self, at: TextDocumentPositionParams) -> Option<SignatureHelp> {
        let help = self.view_at(&at, |view, offset| view.signature_help(offset))?;
        Some(convert::signature_help(help, self.abilities.encoding))
    }

    pub fn highlights(&mut self, at: TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
        let search = self.view_at(&at, |view, offset| view.search(offset, None))?;
        let file = search.origin().file.path();
        let here = search.occurrences().into_iter().filter(|one| one.location.file.path() == file);
        let highlights = here.map(|occurrence| DocumentHighlight {
            range: self.range(&occurrence.location),
            kind: Some(match occurrence.usage {
                Usage::Read => DocumentHighlightKind::READ,
                Usage::Write => DocumentHighlightKind::WRITE,
                Usage::Definition | Usage::Declaration => DocumentHighlightKind::TEXT,
            }),
        });
        Some(highlights.collect())
    }

    pub fn document_symbols(&mut self, uri: Uri) -> Option<DocumentSymbolResponse> {
        let nested = self.view(&uri, |view, encoding| {
            Some(convert::nested_symbols(view.outline(), view.file(), encoding))
        })?;
        Some(if self.abilities.nests_symbols {
            nested.into()
        } else {
            convert::flat_symbols(nested, &uri, None).into()
        })
    }

    pub fn links(&mut self, uri: Uri) -> Option<Vec<DocumentLink>> {
        let (file, links) = self.view(&uri, |view, _| Some((view.file().clone(), view.links())))?;
        let links = links.into_iter().map(|(range, target)| DocumentLink {
            range: self.abilities.encoding.range(&file, &range),
            target: self.uri_of(target.path()),
            tooltip: None,
            data: None,
        });
        Some(links.collect())
    }

    pub fn folds(&mut self, uri: Uri) -> Option<Vec<FoldingRange>> {
        self.view(&uri, |view, _| Some(view.folds().into_iter().map(convert::fold).collect()))
    }

    pub fn semantic_tokens(&mut self, (uri, part): (Uri, Option<Range>)) -> Option<SemanticTokens> {
        self.view(&uri, |view, encoding| {
            let mut highlights = view.highlights();
            if let Some(part) = part.map(|part| encoding.offsets(view.file(), part)) {
                highlights.retain(|one| one.range.start < part.end && part.start < one.range.end);
            }
            Some(convert::semantic_tokens(&highlights, view.file(), encoding))
        })
    }

    pub fn inlay_hints(&mut self, params: InlayHintParams) -> Option<Vec<InlayHint>> {
        self.view(&params.text_document.uri, |view, encoding| {
            let hints = view.hints(encoding.offsets(view.file(), params.range)).into_iter();
            Some(
                hints
                    .map(|hint| {
                        convert::hint(encoding.position(view.file(), hint.offset), &hint.parameter)
                    })
                    .collect(),
            )
        })
    }
}

/// The subfolders, headers and kernel files that an `#include` could name.
fn entries(folders: &[PathBuf]) -> Vec<Completion> {
    let paths = folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|it| it.path());
    let named = paths.filter_map(|path| {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
        if path.is_dir() {
            return Some((format!("{name}/"), Kind::Folder));
        }
        (is_header(&path) || Settings::default().is_kernel(&path))
            .then(|| (name.to_owned(), Kind::File))
    });
    let row = |(label, kind)| Completion {
        label,
        kind,
        detail: String::new(),
        documentation: String::new(),
    };
    BTreeMap::from_iter(named).into_iter().map(row).collect()
}

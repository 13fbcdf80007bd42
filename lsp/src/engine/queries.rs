//! The requests that one document's program can answer.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use cllint_analyzer::SourceFile;
use cllint_analyzer::coverage::{self, KernelCoverage};
use cllint_analyzer::editor::{Completion, Completions, Highlight, Kind, Lens};
use cllint_analyzer::project::{Settings, is_header};
use tower_lsp_server::ls_types::*;

use super::Engine;
use crate::convert;
use crate::fallback::markup;
use crate::limits::{MOST_ITEMS, capped};

impl Engine {
    pub fn hover(&mut self, at: TextDocumentPositionParams) -> Option<Hover> {
        let shows_markdown = self.abilities.markdown_in_hover;
        self.view_at(&at, |view, frame, offset| {
            let hover = view.hover(offset)?;
            let contents = HoverContents::Markup(markup(hover.markdown, shows_markdown));
            Some(Hover { contents, range: Some(frame.range(hover.range)) })
        })
        .or_else(|| self.host_hover(&at))
    }

    pub fn completion(&mut self, params: CompletionParams) -> Option<CompletionResponse> {
        let is_triggered =
            params.context.is_some_and(|context| context.trigger_character.is_some());
        let (at, client) = (&params.text_document_position, self.abilities);
        self.view_at(at, |view, frame, offset| {
            let found = match view.include_folders(offset, &frame.build.program.working_folder) {
                Some((range, folders)) => {
                    Completions { range, items: entries(&folders), is_incomplete: false }
                }
                None => view.completions(offset, is_triggered)?,
            };
            let range = if found.range.is_empty() {
                Range::new(at.position, at.position)
            } else {
                frame.range(found.range)
            };
            let is_incomplete = found.is_incomplete || found.items.len() > MOST_ITEMS;
            let ranked = found.items.into_iter().enumerate();
            let items =
                capped(ranked.map(|(rank, item)| convert::completion(item, rank, range, client)));
            Some(CompletionList { is_incomplete, items }.into())
        })
    }

    pub fn signature_help(&mut self, at: TextDocumentPositionParams) -> Option<SignatureHelp> {
        let help = self.view_at(&at, |view, _, offset| view.signature_help(offset))?;
        Some(convert::signature_help(help, self.encoding, self.abilities))
    }

    pub fn highlights(&mut self, at: TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
        self.view_at(&at, |view, frame, offset| {
            let all = Some(view.occurrences(offset)).filter(|all| !all.is_empty())?.into_iter();
            let here = all.filter(|one| one.location.file.path() == view.file().path());
            Some(capped(
                here.map(|it| convert::highlight(it.usage, frame.range(it.location.range))),
            ))
        })
    }

    pub fn document_symbols(&mut self, uri: Uri) -> Option<DocumentSymbolResponse> {
        let nested = self.gather_if_own(&uri, |view, frame| {
            convert::nested_symbols(view.outline(), &|range| frame.range(range))
        })?;
        Some(if self.abilities.nests_symbols {
            nested.into()
        } else {
            convert::flat_symbols(nested, &uri, None).into()
        })
    }

    pub fn links(&mut self, uri: Uri) -> Option<Vec<DocumentLink>> {
        let links = self.gather(&uri, |view, frame| {
            view.links().into_iter().map(|(range, file)| (frame.range(range), file)).collect()
        })?;
        let link = |(range, file): (_, Arc<SourceFile>)| DocumentLink {
            range,
            target: self.uri_of(file.path()),
            tooltip: None,
            data: None,
        };
        Some(capped(links.into_iter().map(link)))
    }

    pub fn folds(&mut self, uri: Uri) -> Option<Vec<FoldingRange>> {
        self.gather_if_own(&uri, |view, frame| {
            let line = |line: u32| {
                let start = view.file().line_starts()[line as usize - 1];
                frame.range(start..start).start.line
            };
            let folds = view.folds().into_iter();
            capped(folds.map(|it| convert::fold(it.kind, line(it.first), line(it.last))))
        })
    }

    pub fn semantic_tokens(&mut self, (uri, part): (Uri, Option<Range>)) -> Option<SemanticTokens> {
        let mut highlights = self.gather_if_own(&uri, |view, frame| {
            let all = view.highlights().into_iter();
            all.map(|one| Highlight { range: frame.offsets(one.range.clone()), ..one }).collect()
        })?;
        let file = self.files.buffer(&self.path_of(&uri)?)?;
        if let Some(part) = part.map(|part| self.encoding.offsets(file, part)) {
            highlights.retain(|one| one.range.start < part.end && part.start < one.range.end);
        }
        Some(convert::semantic_tokens(&highlights, file, self.encoding))
    }

    pub fn lenses(&mut self, uri: Uri) -> Option<Vec<CodeLens>> {
        let mut lenses = self.gather(&uri, |view, frame| {
            let all = view.lenses(&frame.build.program.launches, &frame.build.report).into_iter();
            all.map(|lens| Lens { range: frame.offsets(lens.range.clone()), ..lens }).collect()
        })?;
        let path = self.path_of(&uri)?;
        let kernels = coverage::merge(self.analysis(&path)?.subject.coverage());
        let shown: HashSet<_> = lenses.iter().map(|lens| lens.range.start).collect();
        let own = kernels.iter().filter(|KernelCoverage { location, .. }| {
            shown.contains(&location.range.start) && self.files.key_of(&location.file) == path
        });
        lenses.extend(own.map(Lens::of_races));
        lenses.sort_by_key(|lens| lens.range.start);
        let file = self.files.buffer(&path)?;
        Some(capped(
            lenses.into_iter().map(|it| convert::lens(self.encoding.range(file, &it.range), it)),
        ))
    }

    pub fn inlay_hints(&mut self, params: InlayHintParams) -> Option<Vec<InlayHint>> {
        let mut hints = self.gather(&params.text_document.uri, |view, frame| {
            let asked = frame.encoding.offsets(frame.document, params.range);
            let hints =
                view.hints(if frame.kernel.is_some() { 0..u32::MAX } else { asked }).into_iter();
            let place = |offset| frame.range(offset..offset + 1).start;
            capped(hints.map(|it| convert::hint(place(it.offset), &it.parameter)))
        })?;
        hints.extend(self.host_hints(&params.text_document.uri));
        hints.retain(|hint| {
            params.range.start <= hint.position && hint.position <= params.range.end
        });
        Some(hints)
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

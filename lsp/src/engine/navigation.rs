//! Definitions, references and renames, which may reach across the project.
//!
//! There is no index to keep fresh: a search checks just the files whose text holds the name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use cllint_analyzer::editor::{Search, Usage, View};
use cllint_analyzer::project::is_header;
use cllint_analyzer::{Program, Session};
use cllint_hosts::Kernel;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::frame::{Frame, lift};
use super::subject::Language;
use super::{Engine, Interrupt};
use crate::extensions::refusal;

/// A search, and the string that it began in, if any.
struct Found {
    search: Search,
    kernel: Option<Kernel>,
}

impl Found {
    fn occurrences(&self) -> Places {
        let all = self.search.occurrences().into_iter();
        all.map(|one| (one.usage, lift(self.kernel.as_ref(), one.location))).collect()
    }
}

type Places = Vec<(Usage, cllint_analyzer::Location)>;

impl Engine {
    fn declarations(&mut self, at: &TextDocumentPositionParams) -> Option<Places> {
        self.view_at(at, |view, frame, offset| {
            let all = view.declarations(offset).into_iter();
            Some(all.map(|one| (one.usage, lift(frame.kernel, one.location))).collect())
        })
    }

    pub fn declaration(
        &mut self,
        at: TextDocumentPositionParams,
    ) -> Option<GotoDefinitionResponse> {
        let found = self.declarations(&at)?;
        self.destinations(&found, Usage::Declaration)
    }

    pub fn definition(
        &mut self,
        at: TextDocumentPositionParams,
        is_cancelled: Interrupt<'_>,
    ) -> Option<GotoDefinitionResponse> {
        let mut found = self.declarations(&at)?;
        if !found.is_empty() && found.iter().all(|(usage, _)| *usage != Usage::Definition) {
            // It may be defined in a file that is linked with this one.
            let everywhere = self.search(&at, None, is_cancelled)?.occurrences();
            found.extend(everywhere.into_iter().filter(|(usage, _)| *usage == Usage::Definition));
        }
        self.destinations(&found, Usage::Definition)
    }

    /// Those of the wanted kind, or else all.
    fn destinations(&self, found: &Places, wanted: Usage) -> Option<GotoDefinitionResponse> {
        let has_wanted = found.iter().any(|(usage, _)| *usage == wanted);
        let chosen = found.iter().filter(|(usage, _)| !has_wanted || *usage == wanted);
        let locations: Vec<_> = chosen.filter_map(|(_, place)| self.location(place)).collect();
        (!locations.is_empty()).then(|| locations.into())
    }

    pub fn references(
        &mut self,
        params: ReferenceParams,
        is_cancelled: Interrupt<'_>,
    ) -> Option<Vec<Location>> {
        let mut found =
            self.search(&params.text_document_position, None, is_cancelled)?.occurrences();
        found
            .retain(|(usage, _)| params.context.include_declaration || *usage > Usage::Declaration);
        Some(found.iter().filter_map(|(_, place)| self.location(place)).collect())
    }

    pub fn prepare_rename(
        &mut self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let answer = self.view_at(&at, |view, frame, offset| {
            let search = view.search(offset, None)?;
            Some(search.rename().map(|_| frame.range(search.origin().range.clone())))
        });
        Ok(answer.transpose().map_err(refusal)?.map(PrepareRenameResponse::Range))
    }

    pub fn rename(
        &mut self,
        params: RenameParams,
        is_cancelled: Interrupt<'_>,
    ) -> Result<Option<WorkspaceEdit>> {
        let (at, name) = (&params.text_document_position, params.new_name.as_str());
        let Some(Found { search, kernel }) = self.search(at, Some(name), is_cancelled) else {
            return Ok(None);
        };
        let places = search.rename().map_err(refusal)?;
        if kernel.is_some() && !search.is_local() {
            return Err(refusal(
                "the host code or another string may use this name, so only local names can be renamed in a string",
            ));
        }
        let places: Vec<_> = places.into_iter().map(|place| lift(kernel.as_ref(), place)).collect();
        if places.iter().any(|place| place.text() != search.name()) {
            return Err(refusal("an escape or the end of a literal lies within the name"));
        }
        Ok(Some(self.workspace_edit(places.iter().map(|place| (place, name)))))
    }

    pub(super) fn workspace_edit<'a>(
        &self,
        edits: impl Iterator<Item = (&'a cllint_analyzer::Location, &'a str)>,
    ) -> WorkspaceEdit {
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        for (place, text) in edits {
            if let Some(Location { uri, range }) = self.location(place) {
                // A macro's argument may be used twice, and then be edited twice.
                let (edits, edit) =
                    (changes.entry(uri).or_default(), TextEdit::new(range, text.to_owned()));
                edits.extend((edits.last() != Some(&edit)).then_some(edit));
            }
        }
        WorkspaceEdit::new(changes)
    }

    fn search(
        &mut self,
        at: &TextDocumentPositionParams,
        new_name: Option<&str>,
        is_cancelled: Interrupt<'_>,
    ) -> Option<Found> {
        let begin = |view: &View<'_>, frame: &Frame<'_>, offset| {
            Some((view.search(offset, new_name)?, frame.kernel.cloned()))
        };
        let (mut search, kernel) = self.view_at(at, begin)?;
        if kernel.is_some() {
            return Some(Found { search, kernel });
        }
        let origin = self.path_of(&at.text_document.uri)?;
        // The file's other variants and targets count even for a local name.
        let mut paths = vec![origin.clone()];
        if !search.is_local() {
            let roots =
                self.workspace.folders().map(Path::to_owned).chain([self.workspace.root(&origin)]);
            paths.extend(self.source_files(roots.collect()));
        }
        let (files, mut session) = (self.files.detached(), Session::default());
        let mut covered = HashSet::new();
        for path in paths {
            if is_cancelled() {
                return None;
            }
            let is_wanted = |file: &_| !covered.contains(&path) && search.concerns(file);
            let Some(file) = files.peek(&path).filter(|file| is_wanted(file)) else { continue };
            let mut check = |program: &Program| {
                let report = session.check(program, &files);
                search.add(&session);
                covered.extend(report.files.iter().map(|file| files.key(file.path())));
                report
            };
            // Files whose settings are broken cannot be read with any certainty.
            let _ = self.workspace.project(&path).check(&file, &files, &mut check);
        }
        Some(Found { search, kernel })
    }

    /// The open documents and the kernel files under `roots`, and then the headers there.
    pub(super) fn source_files(&self, roots: BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let walked =
            roots.iter().flat_map(|root| self.workspace.project(root).walk(root)).flatten();
        let is_kernel = |path: &Path| {
            self.workspace
                .project(path)
                .settings(path)
                .is_ok_and(|settings| settings.is_kernel(path))
        };
        let sources = walked.filter(|path| is_header(path) || is_kernel(path));
        let open = self.documents.iter().filter(|(_, it)| it.language == Language::OpenCl);
        let all: BTreeSet<_> = sources
            .chain(open.map(|(path, _)| path.clone()))
            .map(|path| (is_header(&path), path))
            .collect();
        all.into_iter().map(|(_, path)| path).collect()
    }
}

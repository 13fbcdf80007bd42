//! Definitions, references and renames, which may reach across the project.
//!
//! There is no index to keep fresh: a search checks just the files whose text holds the name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use cllint_analyzer::editor::{Occurrence, Search, Usage};
use cllint_analyzer::project::is_header;
use cllint_analyzer::{Program, Session};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::{Engine, Interrupt};
use crate::extensions::refusal;

impl Engine {
    pub fn declaration(
        &mut self,
        at: TextDocumentPositionParams,
    ) -> Option<GotoDefinitionResponse> {
        let found = self.view_at(&at, |view, offset| Some(view.declarations(offset)))?;
        self.destinations(&found, Usage::Declaration)
    }

    pub fn definition(
        &mut self,
        at: TextDocumentPositionParams,
        is_cancelled: Interrupt<'_>,
    ) -> Option<GotoDefinitionResponse> {
        let mut found = self.view_at(&at, |view, offset| Some(view.declarations(offset)))?;
        if !found.is_empty() && found.iter().all(|one| one.usage != Usage::Definition) {
            // It may be defined in a file that is linked with this one.
            let everywhere = self.search(&at, None, is_cancelled)?.occurrences();
            found.extend(everywhere.into_iter().filter(|one| one.usage == Usage::Definition));
        }
        self.destinations(&found, Usage::Definition)
    }

    /// Those of the wanted kind, or else all.
    fn destinations(&self, found: &[Occurrence], wanted: Usage) -> Option<GotoDefinitionResponse> {
        let has_wanted = found.iter().any(|one| one.usage == wanted);
        let chosen = found.iter().filter(|one| !has_wanted || one.usage == wanted);
        let locations: Vec<_> = chosen.filter_map(|one| self.location(&one.location)).collect();
        (!locations.is_empty()).then(|| locations.into())
    }

    pub fn references(
        &mut self,
        params: ReferenceParams,
        is_cancelled: Interrupt<'_>,
    ) -> Option<Vec<Location>> {
        let mut found =
            self.search(&params.text_document_position, None, is_cancelled)?.occurrences();
        found.retain(|one| params.context.include_declaration || one.usage > Usage::Declaration);
        Some(found.iter().filter_map(|one| self.location(&one.location)).collect())
    }

    pub fn prepare_rename(
        &mut self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let Some(search) = self.view_at(&at, |view, offset| view.search(offset, None)) else {
            return Ok(None);
        };
        search.rename().map_err(refusal)?;
        Ok(Some(PrepareRenameResponse::Range(self.range(search.origin()))))
    }

    pub fn rename(
        &mut self,
        params: RenameParams,
        is_cancelled: Interrupt<'_>,
    ) -> Result<Option<WorkspaceEdit>> {
        let (at, name) = (&params.text_document_position, params.new_name.as_str());
        let Some(search) = self.search(at, Some(name), is_cancelled) else { return Ok(None) };
        let places = search.rename().map_err(refusal)?;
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
    ) -> Option<Search> {
        let mut search = self.view_at(at, |view, offset| view.search(offset, new_name))?;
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
        Some(search)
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
        let all: BTreeSet<_> = sources
            .chain(self.documents.keys().cloned())
            .map(|path| (is_header(&path), path))
            .collect();
        all.into_iter().map(|(_, path)| path).collect()
    }
}

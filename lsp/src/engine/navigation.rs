//! Definitions, references and renames, which may reach across the project.

use std::collections::HashMap;

use cllint_analyzer::editor::{Search, Usage};
use cllint_hosts::Kernel;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::frame::lift;
use super::{Engine, Interrupt};
use crate::extensions::refusal;
use crate::limits::{MOST_EDITS, capped};

/// A search, and the string that it began in, if any.
pub(crate) struct Found {
    search: Search,
    kernel: Option<Kernel>,
    revision: u64,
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

    /// With `true` if it is only declared here, and may be defined in a file linked with this one.
    pub fn definition(
        &mut self,
        at: TextDocumentPositionParams,
    ) -> (Option<GotoDefinitionResponse>, bool) {
        let found = self.declarations(&at).unwrap_or_default();
        let is_elsewhere = found.iter().map(|(usage, _)| *usage).min() == Some(Usage::Declaration);
        (self.destinations(&found, Usage::Definition), is_elsewhere)
    }

    pub fn definition_in(&mut self, found: Found) -> Option<GotoDefinitionResponse> {
        let mut places = found.occurrences();
        places.retain(|(usage, _)| *usage == Usage::Definition);
        self.destinations(&places, Usage::Definition)
    }

    /// Searches the document's own program, and gives the work that searches the others.
    pub fn search(
        &mut self,
        at: &TextDocumentPositionParams,
        new_name: Option<&str>,
    ) -> impl FnOnce(Interrupt<'_>) -> Option<Found> + use<> {
        let revision = self.revision;
        let begun = self.view_at(at, |view, frame, offset| {
            Some(Found {
                search: view.search(offset, new_name)?,
                kernel: frame.kernel.cloned(),
                revision,
            })
        });
        let (explorer, origin) = (self.explorer(), self.path_of(&at.text_document.uri));
        move |is_cancelled| {
            let mut found = begun?;
            if found.kernel.is_none() {
                explorer.widen(&mut found.search, &origin?, is_cancelled);
            }
            Some(found)
        }
    }

    /// Those of the wanted kind, or else all.
    fn destinations(&self, found: &Places, wanted: Usage) -> Option<GotoDefinitionResponse> {
        let has_wanted = found.iter().any(|(usage, _)| *usage == wanted);
        let chosen = found.iter().filter(|(usage, _)| !has_wanted || *usage == wanted);
        let locations = capped(chosen.filter_map(|(_, place)| self.location(place)));
        (!locations.is_empty()).then(|| locations.into())
    }

    pub fn references(&mut self, (found, context): (Found, ReferenceContext)) -> Vec<Location> {
        let mut places = found.occurrences();
        places.retain(|(usage, _)| context.include_declaration || *usage > Usage::Declaration);
        capped(places.iter().filter_map(|(_, place)| self.location(place)))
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

    pub fn rename(&mut self, (found, name): (Found, String)) -> Result<Option<WorkspaceEdit>> {
        let Found { search, kernel, revision } = found;
        if revision != self.revision {
            return Err(Error::content_modified());
        }
        let places = search.rename().map_err(refusal)?;
        if places.len() > MOST_EDITS {
            return Err(refusal(format!("the name stands in more than {MOST_EDITS} places")));
        }
        if kernel.is_some() && !search.is_local() {
            return Err(refusal("the host code or another string may use this name"));
        }
        let places: Vec<_> = places.into_iter().map(|place| lift(kernel.as_ref(), place)).collect();
        if places.iter().any(|place| place.text() != search.name()) {
            return Err(refusal("an escape or the end of a literal lies within the name"));
        }
        if let Some(place) = self.first_unsure(&places) {
            let path = place.file.path().display();
            return Err(refusal(format!(
                "open {path} first: it is not UTF-8, so its columns are unsure"
            )));
        }
        Ok(Some(self.workspace_edit(places.iter().map(|place| (place, name.as_str())))))
    }

    /// A place whose column depends on how the editor will decode a closed file that is not UTF-8,
    /// as after a comment in GBK on the same line.
    pub(super) fn first_unsure<'a>(
        &self,
        places: impl IntoIterator<Item = &'a cllint_analyzer::Location>,
    ) -> Option<&'a cllint_analyzer::Location> {
        let mut is_misread = HashMap::new();
        places.into_iter().find(|cllint_analyzer::Location { file, range }| {
            let line_start = || file.line_starts()[file.line(range.end) as usize - 1] as usize;
            *is_misread.entry(file.path()).or_insert_with(|| {
                file.text().contains(char::REPLACEMENT_CHARACTER)
                    && self.files.buffer(file.path()).is_none()
            }) && !file.text().as_bytes()[line_start()..range.end as usize].is_ascii()
        })
    }

    pub(super) fn workspace_edit<'a>(
        &self,
        edits: impl Iterator<Item = (&'a cllint_analyzer::Location, &'a str)>,
    ) -> WorkspaceEdit {
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        // A file and a link to it would be two buffers, of which only one could be saved.
        let mut uris = HashMap::new();
        for (place, text) in edits {
            if let Some(Location { uri, range }) = self.location(place) {
                let uri = uris.entry(place.file.identity()).or_insert(uri).clone();
                // A macro's argument may be used twice, and then be edited twice.
                let (edits, edit) =
                    (changes.entry(uri).or_default(), TextEdit::new(range, text.to_owned()));
                edits.extend((edits.last() != Some(&edit)).then_some(edit));
            }
        }
        WorkspaceEdit::new(changes)
    }
}

//! Definitions, references and renames, which may reach across the project.

use std::collections::HashMap;
use std::path::PathBuf;

use cllint_analyzer::editor::{Occurrence, Search, Usage};
use cllint_hosts::Kernel;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::explorer::Explorer;
use super::frame::lift;
use super::hosts::{HostUses, shown};
use super::{Engine, Interrupt, Notice};
use crate::extensions::refusal;
use crate::limits::{MOST_EDITS, capped};

/// A search, and the string that it began in, if any.
pub(crate) struct Found {
    search: Search,
    kernel: Option<Kernel>,
    /// In OpenCL C.
    places: Places,
    hosts: HostUses,
    /// A file that uses the name, and has no declaration of it.
    stranger: Option<PathBuf>,
    revision: u64,
}

impl Found {
    /// The index serves all but a rename, which has to know more than that keeps.
    fn complete(&mut self, explorer: &Explorer, is_rename: bool, is_cancelled: Interrupt<'_>) {
        let search = &mut self.search;
        let occurrences = if self.kernel.is_some() {
            search.occurrences()
        } else if is_rename || search.is_local() {
            let origin = explorer.files.key_of(&search.origin().file);
            self.stranger = explorer.widen(search, &origin, is_cancelled);
            search.occurrences()
        } else {
            let round = explorer.index_where(|file| search.concerns(file), is_cancelled);
            round.lookup().occurrences(search.name(), search.occurrences())
        };
        let lifted = |it: Occurrence| (it.usage, lift(self.kernel.as_ref(), it.location));
        self.places = occurrences.into_iter().map(lifted).collect();
        if search.is_of_kernel() {
            let defined = self.places.iter().filter(|(usage, _)| *usage == Usage::Definition);
            let defined = Vec::from_iter(defined.map(|(_, place)| place.clone()));
            self.hosts = explorer.host_uses(&defined, search.name(), is_cancelled);
        }
    }
}

type Places = Vec<(Usage, cllint_analyzer::Location)>;

impl Engine {
    fn declarations(&mut self, at: &TextDocumentPositionParams) -> Option<Places> {
        self.view_at(at, |view, frame, offset| {
            let all = view.declarations(offset).into_iter();
            Some(all.map(|one| (one.usage, lift(frame.kernel, one.location))).collect())
        })
        .or_else(|| {
            let kernels = self.named_kernel(at)?.1.kernels;
            let mut places =
                Vec::from_iter(kernels.iter().map(|it| (Usage::Definition, it.location.clone())));
            places.sort_by_cached_key(|(_, it)| (it.file.path().to_owned(), it.range.start));
            places.dedup_by_key(|(_, it)| (it.file.path().to_owned(), it.range.start));
            Some(places)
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
        let mut places = found.places;
        places.retain(|(usage, _)| *usage == Usage::Definition);
        self.destinations(&places, Usage::Definition)
    }

    /// Searches the document's own program, and gives the work that searches the others.
    pub fn search(
        &mut self,
        at: &TextDocumentPositionParams,
        new_name: Option<&str>,
    ) -> impl FnOnce(Interrupt<'_>) -> Option<Found> + use<> {
        let begun = self.view_at(at, |view, frame, offset| {
            Some((view.search(offset, new_name)?, frame.kernel.cloned()))
        });
        let named = self.named_kernel(at).map(|(_, site)| site.kernels[0].location.clone());
        let (explorer, revision, new_name) =
            (self.explorer(), self.revision, new_name.map(str::to_owned));
        move |is_cancelled| {
            let (search, kernel) =
                begun.or_else(|| explorer.search_at(&named?, new_name.as_deref()))?;
            let (places, hosts, stranger) = Default::default();
            let mut found = Found { search, kernel, places, hosts, stranger, revision };
            found.complete(&explorer, new_name.is_some(), is_cancelled);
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
        let mut places = found.places;
        places.extend(found.hosts.places().into_iter().map(|place| (Usage::Read, place)));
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
        let answer =
            answer.or_else(|| self.named_kernel(&at).map(|(name, _)| Ok(self.range(&name))));
        Ok(answer.transpose().map_err(refusal)?.map(PrepareRenameResponse::Range))
    }

    pub fn rename(&mut self, (found, name): (Found, String)) -> Result<Option<WorkspaceEdit>> {
        let Found { search, kernel, hosts, stranger, revision, .. } = found;
        if revision != self.revision {
            return Err(Error::content_modified());
        }
        let places = search.rename().map_err(refusal)?;
        if places.len() > MOST_EDITS {
            return Err(refusal(format!("the name stands in more than {MOST_EDITS} places")));
        }
        if kernel.is_some() && !search.is_local() && hosts.is_empty() {
            return Err(refusal("the host code or another string may use this name"));
        }
        if let Some(path) = stranger {
            return Err(refusal(format!(
                "{} uses `{}` and has no declaration of it; the quick fix there says how the files are joined",
                path.file_name().unwrap_or_default().display(),
                search.name()
            )));
        }
        if let Some(obstacle) = hosts.obstacle() {
            return Err(refusal(obstacle));
        }
        let lifted = places.into_iter().map(|place| lift(kernel.as_ref(), place));
        let places = Vec::from_iter(lifted.chain(hosts.places()));
        if places.iter().any(|place| place.text() != search.name()) {
            return Err(refusal("an escape or the end of a literal lies within the name"));
        }
        if let Some(place) = self.first_unsure(&places) {
            let path = place.file.path().display();
            return Err(refusal(format!(
                "open {path} first: it is not UTF-8, so its columns are unsure"
            )));
        }
        if let Some(place) = hosts.look_alikes.first() {
            let (old, at) = (search.name(), shown(place));
            let text =
                format!("cllint: \"{old}\" at {at} was not renamed; it may mean this kernel too");
            self.send(Notice::Message(MessageType::WARNING, text));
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

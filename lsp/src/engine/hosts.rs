//! The ways between a host's calls and the kernels that they are about.

use std::collections::BTreeSet;
use std::path::Path;

use cllint_analyzer::editor::Search;
use cllint_analyzer::project::link::words_in;
use cllint_analyzer::{Location, Program, Session};
use cllint_hosts::{CallSite, Kernel, Sessions};
use tower_lsp_server::ls_types as lsp;

use super::explorer::Explorer;
use super::subject::{Language, Subject};
use super::{Engine, Interrupt};
use crate::convert;
use crate::fallback::markup;
use crate::limits::capped;

impl Engine {
    /// Those that stand in the document itself.
    fn call_sites(&mut self, uri: &lsp::Uri) -> Vec<&CallSite> {
        let Some(path) = self.path_of(uri) else { return Vec::new() };
        match self.analysis(&path).map(|analysis| &analysis.subject) {
            Some(Subject::Host(_, calls)) => calls.sites.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The innermost that `place_of` puts around the position, as one site with all their kernels.
    fn site_at(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
        place_of: impl Fn(&CallSite) -> Option<Location>,
    ) -> Option<(Location, CallSite)> {
        let (uri, encoding) = (&at.text_document.uri, self.encoding);
        let offset = encoding.offset(self.files.buffer(&self.path_of(uri)?)?, at.position);
        let placed = self.call_sites(uri).into_iter().filter_map(|it| Some((place_of(it)?, it)));
        let around = placed.filter(|(it, _)| it.range.start <= offset && offset <= it.range.end);
        let around = Vec::from_iter(around);
        let (place, first) = around.iter().min_by_key(|(place, _)| place.range.len())?;
        let alike = around
            .iter()
            .filter(|(other, it)| other.range == place.range && it.argument == first.argument);
        let kernels = alike.flat_map(|(_, site)| site.kernels.iter().cloned()).collect();
        Some((place.clone(), CallSite { kernels, ..(*first).clone() }))
    }

    /// The place where the host spells a kernel's name, if the position is there.
    pub(super) fn named_kernel(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Option<(Location, CallSite)> {
        self.site_at(at, |site| spelling(site).filter(|_| site.argument.is_none()))
    }

    pub(super) fn host_hover(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Option<lsp::Hover> {
        let argument = |site: &CallSite| site.argument.map(|_| site.location.clone());
        let (place, site) = self.named_kernel(at).or_else(|| self.site_at(at, argument))?;
        let markdown = cllint_analyzer::editor::describe_call(&site.kernels, site.argument)?;
        let contents =
            lsp::HoverContents::Markup(markup(markdown, self.abilities.markdown_in_hover));
        Some(lsp::Hover { contents, range: Some(self.range(&place)) })
    }

    /// A call that serves parameters of several names, as in a wrapper, gets no hint.
    pub(super) fn host_hints(&mut self, uri: &lsp::Uri) -> Vec<lsp::InlayHint> {
        let encoding = self.encoding;
        let mut named = Vec::new();
        for site in self.call_sites(uri) {
            let Some(index) = site.argument.map(|index| index as usize) else { continue };
            let names = site.kernels.iter().map(|it| it.parameters.get(index)?.name.as_deref());
            named.extend(names.map(|name| (site, name)));
        }
        named.sort_by_key(|(site, _)| site.anchor);
        let hints = named.chunk_by(|a, b| a.0.anchor == b.0.anchor).filter_map(|same| {
            let (site, name) = same[0];
            let name = name.filter(|_| same.iter().all(|other| other.1 == name))?;
            let is_obvious = site.location.text() == name;
            (!is_obvious)
                .then(|| convert::hint(encoding.position(&site.location.file, site.anchor), name))
        });
        capped(hints)
    }
}

/// Where the site spells the name of its kernels. It does not if the host puts the name together.
fn spelling(site: &CallSite) -> Option<Location> {
    let (Location { file, range }, name) = (&site.location, &site.kernels[0].name);
    let [start] = Vec::from_iter(words_in(site.location.text(), name))[..] else { return None };
    let start = range.start + start as u32;
    Some(Location { file: file.clone(), range: start..start + name.len() as u32 })
}

/// As in `load(name + ".cl")`, followed by `clCreateKernel(program, name)`.
fn may_name_the_file_too(site: &CallSite) -> bool {
    let (kernel, host) = (&site.kernels[0], site.location.file.text());
    let path = kernel.location.file.path();
    let extension = format!(".{}", path.extension().unwrap_or_default().display());
    path.file_stem().is_some_and(|stem| *stem == *kernel.name)
        && ['"', '\''].iter().any(|quote| host.contains(&format!("{extension}{quote}")))
        && !host.contains(&format!("{}{extension}", kernel.name))
}

fn is_same_place(one: &Location, other: &Location) -> bool {
    one.range.start == other.range.start && one.file.identity() == other.file.identity()
}

pub(super) fn shown(place: &Location) -> String {
    format!(
        "{}:{}",
        place.file.path().file_name().unwrap_or_default().display(),
        place.start().line
    )
}

/// Where hosts ask for one kernel.
#[derive(Default)]
pub(super) struct HostUses {
    definitions: Vec<Location>,
    sites: Vec<CallSite>,
    /// The strings in those hosts that are its name, and are not known to mean it.
    pub look_alikes: Vec<Location>,
}

impl HostUses {
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    pub fn places(&self) -> Vec<Location> {
        let places =
            self.sites.iter().map(|it| spelling(it).unwrap_or_else(|| it.location.clone()));
        let mut places = Vec::from_iter(places);
        places.sort_by_cached_key(|it| (it.file.path().to_owned(), it.range.start));
        places.dedup_by(|one, other| is_same_place(one, other));
        places
    }

    /// Why a rename of the kernel would break a host.
    pub fn obstacle(&self) -> Option<String> {
        self.sites.iter().find_map(|site| {
            let at = shown(&site.location);
            let is_renamed =
                |it: &Location| self.definitions.iter().any(|own| is_same_place(own, it));
            match site.kernels.iter().find(|kernel| !is_renamed(&kernel.location)) {
                Some(other) => Some(format!(
                    "the host may also mean the kernel at {} at {at}",
                    shown(&other.location)
                )),
                None if spelling(site).is_none() => {
                    Some(format!("the host builds the name at {at}, so it cannot be changed there"))
                }
                None if may_name_the_file_too(site) => Some(format!(
                    "the host may also build the name of the kernel's file from the string at {at}"
                )),
                None => None,
            }
        })
    }
}

impl Explorer {
    fn language(&self, path: &Path, otherwise: Language) -> Language {
        self.open.get(path).copied().unwrap_or(otherwise)
    }

    /// `definitions` are the places of the kernel's name.
    pub fn host_uses(
        &self,
        definitions: &[Location],
        name: &str,
        is_cancelled: Interrupt<'_>,
    ) -> HostUses {
        let open = self.open.iter().filter(|(_, language)| matches!(language, Language::Host(_)));
        let mut paths = BTreeSet::from_iter(open.map(|(path, _)| path.clone()));
        for Location { file, .. } in definitions {
            paths.extend(self.workspace.project(file.path()).callers_of(file));
        }
        let mut uses = HostUses { definitions: definitions.to_vec(), ..HostUses::default() };
        let (mut sessions, mut explained) = (Sessions::shared(), Vec::new());
        for file in paths.iter().take_while(|_| !is_cancelled()).flat_map(|it| self.files.peek(it))
        {
            let (path, text) = (file.path(), file.text());
            let mut check = |program: &Program| sessions.check_for(path, program, &self.files);
            let (language, project) =
                (self.language(path, Language::HostOnly), self.workspace.project(path));
            let Ok(Subject::Host(_, calls)) =
                Subject::check(&file, language, project, &self.files, &mut check)
            else {
                continue;
            };
            for site in calls.sites.into_iter().filter(|site| site.argument.is_none()) {
                explained.extend(spelling(&site));
                let is_meant = |it: &Location| definitions.iter().any(|own| is_same_place(own, it));
                if site.kernels.iter().any(|kernel| is_meant(&kernel.location)) {
                    uses.sites.push(site);
                }
            }
            let is_quoted = |&start: &usize| {
                text[..start].ends_with(['"', '\''])
                    && text[start + name.len()..].starts_with(['"', '\''])
            };
            uses.look_alikes.extend(words_in(text, name).filter(is_quoted).map(|start| Location {
                file: file.clone(),
                range: start as u32..(start + name.len()) as u32,
            }));
        }
        uses.look_alikes.retain(|it| !explained.iter().any(|known| is_same_place(known, it)));
        uses
    }

    /// Starts a search at a kernel's name, in a file that need not be open. Gives the string too, if
    /// the kernel stands in one.
    pub fn search_at(
        &self,
        name: &Location,
        new_name: Option<&str>,
    ) -> Option<(Search, Option<Kernel>)> {
        let (file, mut session) = (self.files.peek(name.file.path())?, Session::default());
        let mut check = |program: &Program| session.check(program, &self.files);
        let (language, project) =
            (self.language(file.path(), Language::Unknown), self.workspace.project(file.path()));
        let subject = Subject::check(&file, language, project, &self.files, &mut check).ok()?;
        subject.parts().into_iter().find_map(|(checked, kernel)| {
            let offset =
                kernel.map_or(Some(name.range.start), |it| it.to_kernel(name.range.start))?;
            checked.builds.iter().find_map(|build| {
                session.check(&build.program, &self.files);
                let view =
                    session.views().find(|view| view.file().identity() == file.identity())?;
                Some((view.search(offset, new_name).filter(Search::is_of_kernel)?, kernel.cloned()))
            })
        })
    }
}

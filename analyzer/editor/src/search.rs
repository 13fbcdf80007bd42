//! Finds every place that names the same thing as a given word, in any number of programs.
//!
//! The `groups` of different programs are the same entity if they share a declaration, as through a
//! header.

use std::collections::BTreeMap;

use cllint_base::finding::Location;
use cllint_base::source::SourceFile;
use rustc_hash::FxHashSet;

use crate::groups::{Group, Occurrence, Spot, Unresolved, Usage, gather, holds_word, spot};
use crate::{Kind, Session, View};

pub struct Search {
    pub(crate) origin: Location,
    pub(crate) groups: Vec<Group>,
    pub(crate) unresolved: Vec<Unresolved>,
    /// The macro calls that build another name from this one.
    pub(crate) pastes: Vec<Location>,
    programs: usize,
    /// The groups of the name that a rename would give.
    pub(crate) rivals: Vec<Group>,
    pub(crate) new_name: Option<String>,
}

impl View<'_> {
    /// Starts a search for the word at `offset`, with this program's part done.
    pub fn search(&self, offset: u32, new_name: Option<&str>) -> Option<Search> {
        let mut search = Search::new(self.word_location(offset)?, new_name);
        search.add_views(&Vec::from_iter(View::all(self.unit, self.dialect, self.launches)));
        Some(search)
    }

    fn word_location(&self, offset: u32) -> Option<Location> {
        Some(Location {
            file: self.file().clone(),
            range: self.text().range(self.text().word_at(offset)?),
        })
    }

    /// Like a search of this program, but quick enough for every move of the cursor: of a macro,
    /// it finds only the places in this file.
    pub fn occurrences(&self, offset: u32) -> Vec<Occurrence> {
        let Some(origin) = self.word_location(offset) else { return Vec::new() };
        let groups = self.entity_groups(origin.text(), Some(origin.range.start));
        let mut search = Search { groups, ..Search::new(origin, None) };
        if search.groups.is_empty() {
            search.add_views(std::slice::from_ref(self));
        }
        search.occurrences()
    }

    /// Where the word at `offset` is declared and defined in this program, or the file that an
    /// `#include` there names. For a macro, only the definition in force.
    pub fn declarations(&self, offset: u32) -> Vec<Occurrence> {
        let definition =
            |location| Occurrence { location, usage: Usage::Definition, is_spelled: true };
        if let Some((_, file)) = self.links().into_iter().find(|(range, _)| range.contains(&offset))
        {
            return vec![definition(Location { file, range: 0..0 })];
        }
        let text = self.text();
        let Some(word) = text.word_at(offset) else { return Vec::new() };
        let (name, start) = (text.spelling(word), text.range(word).start);
        let is_plain =
            self.tokens_at(start).next().is_some() || text.parameter_of_macro(word).is_some();
        let in_force = self.macro_named(name, start).map(|id| self.definition(id).name_span);
        if let Some(span) = in_force.filter(|span| span.file.is_file() && !is_plain) {
            return vec![definition(self.location(span))];
        }
        let mut found = self.occurrences(offset);
        found.retain(|occurrence| occurrence.usage <= Usage::Declaration);
        if found.is_empty() && !text.follows_member_operator(word) {
            // Code that has no tree, being half-typed or inactive, still has a scope.
            let decl = self.scope(offset).find(name);
            found.extend(
                decl.map(|decl| definition(self.location(self.name_span(decl.name.token)))),
            );
        }
        found
    }
}

impl Search {
    fn new(origin: Location, new_name: Option<&str>) -> Self {
        let (groups, unresolved, pastes, rivals) = Default::default();
        let new_name = new_name.map(str::to_owned);
        Self { origin, groups, unresolved, pastes, programs: 0, rivals, new_name }
    }

    pub fn name(&self) -> &str {
        self.origin.text()
    }

    pub fn origin(&self) -> &Location {
        &self.origin
    }

    /// Whether a program that reads this file could add to the result.
    pub fn concerns(&self, file: &SourceFile) -> bool {
        holds_word(file, self.name())
    }

    /// Whether the name belongs to one function or macro, so that other programs need no look.
    pub fn is_local(&self) -> bool {
        self.matches().iter().all(|group| group.scope.is_some())
    }

    #[doc(hidden)]
    pub fn is_of_kernel(&self) -> bool {
        self.matches().iter().any(|group| group.kind == Kind::Kernel)
    }

    /// Adds the program that the session checked last.
    pub fn add(&mut self, session: &Session) {
        self.add_views(&Vec::from_iter(session.views()));
    }

    fn add_views(&mut self, views: &[View<'_>]) {
        self.programs += 1;
        let (groups, unresolved) = gather(views, self.origin.text(), self.programs);
        if let Some(new_name) =
            self.new_name.as_ref().filter(|it| !it.is_empty() && !groups.is_empty())
        {
            self.rivals.extend(gather(views, new_name, self.programs).0);
        }
        if self.new_name.is_some() {
            let concerned = views.iter().filter(|view| holds_word(view.file(), self.origin.text()));
            self.pastes.extend(concerned.flat_map(|view| view.pasting_uses(self.origin.text())));
        }
        self.groups.extend(groups);
        self.unresolved.extend(unresolved);
    }

    /// The groups that name what the origin names.
    pub(crate) fn matches(&self) -> Vec<&Group> {
        let origin = spot(&self.origin);
        let (mut matches, mut rest): (Vec<_>, Vec<_>) = self.groups.iter().partition(|group| {
            group.occurrences.iter().any(|one| one.is_spelled && spot(&one.location) == origin)
        });
        let mut known = FxHashSet::default();
        let mut done = 0;
        while done < matches.len() {
            known.extend(matches[done..].iter().flat_map(|group| group.declarations()));
            done = matches.len();
            matches.extend(
                rest.extract_if(.., |group| group.declarations().any(|spot| known.contains(&spot))),
            );
        }
        matches
    }

    /// Each place once, by file and position. Empty if the word names nothing that the user declares.
    pub fn occurrences(&self) -> Vec<Occurrence> {
        let mut places: BTreeMap<Spot, &Occurrence> = BTreeMap::new();
        for occurrence in self.matches().into_iter().flat_map(|group| &group.occurrences) {
            let kept = places.entry(spot(&occurrence.location)).or_insert(occurrence);
            if occurrence.usage < kept.usage {
                *kept = occurrence;
            }
        }
        places.into_values().cloned().collect()
    }
}

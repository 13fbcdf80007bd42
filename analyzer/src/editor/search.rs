//! Finds every place that names the same thing as a given word, in any number of programs.
//!
//! Each program sorts the places that spell the name into groups, one for each entity. Groups of
//! different programs are the same entity if they share a declaration, as through a header. A macro
//! is known by its name alone, so the groups of all its definitions are one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::references::{Reference, references_in};
use super::{Kind, View};
use crate::finding::Location;
use crate::project::normalize;
use crate::sema::model::{Entity, Role};
use crate::session::Session;
use crate::source::{SourceFile, Span};
use crate::token::TokenId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Definition,
    Declaration,
    Write,
    Read,
}

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub location: Location,
    pub usage: Usage,
    /// If not, `##` or an option made the name, and `location` is the macro call.
    pub(super) is_spelled: bool,
}

/// A place, whichever program reads the file.
pub(super) type Spot = (PathBuf, u32);

pub(super) fn spot(location: &Location) -> Spot {
    (normalize(location.file.path()), location.range.start)
}

/// The places that name one entity in one program.
pub(super) struct Group {
    pub kind: Kind,
    pub occurrences: Vec<Occurrence>,
    /// For a local name, the function or macro that declares it.
    pub scope: Option<Location>,
    /// For a member, where its struct or union is first declared.
    pub record: Option<Spot>,
    /// The program's number in the search.
    pub program: usize,
}

/// A place where the name means nothing yet: inactive code, or the body of an unused macro.
pub(super) struct Unresolved {
    pub location: Location,
    /// It follows `.` or `->`.
    pub is_member: bool,
    pub program: usize,
}

impl Group {
    fn new(kind: Kind, occurrences: Vec<Occurrence>, scope: Option<Location>) -> Self {
        Self { kind, occurrences, scope, record: None, program: 0 }
    }

    fn declarations(&self) -> impl Iterator<Item = Spot> {
        let declared = self.occurrences.iter().filter(|one| one.usage <= Usage::Declaration);
        declared.map(|occurrence| spot(&occurrence.location))
    }
}

pub struct Search {
    pub(super) origin: Location,
    pub(super) groups: Vec<Group>,
    pub(super) unresolved: Vec<Unresolved>,
    /// The macro calls that build another name from this one.
    pub(super) pastes: Vec<Location>,
    programs: usize,
    /// The groups of the name that a rename would give.
    pub(super) rivals: Vec<Group>,
    pub(super) new_name: Option<String>,
}

impl View<'_> {
    /// Starts a search for the word at `offset`, with this program's part done.
    pub fn search(&self, offset: u32, new_name: Option<&str>) -> Option<Search> {
        let word = self.text().word_at(offset)?;
        let mut search = Search {
            origin: Location { file: self.file().clone(), range: self.text().range(word) },
            groups: Vec::new(),
            unresolved: Vec::new(),
            pastes: Vec::new(),
            programs: 0,
            rivals: Vec::new(),
            new_name: new_name.map(str::to_owned),
        };
        search.add_views(View::all(self.unit).collect());
        Some(search)
    }

    /// Where the word at `offset` is declared and defined in this program, or the file that an
    /// `#include` there names. For a macro, only the definition in force.
    pub fn declarations(&self, offset: u32) -> Vec<Occurrence> {
        let definition =
            |location| vec![Occurrence { location, usage: Usage::Definition, is_spelled: true }];
        if let Some((_, file)) = self.links().into_iter().find(|(range, _)| range.contains(&offset))
        {
            return definition(Location { file, range: 0..0 });
        }
        let Some(search) = self.search(offset, None) else { return Vec::new() };
        let mut found = search.occurrences();
        found.retain(|occurrence| occurrence.usage <= Usage::Declaration);
        let in_force = self.macro_named(search.name(), search.origin.range.start);
        let in_force =
            in_force.map(|id| self.definition(id).name_span).filter(|span| span.file.is_file());
        let is_macro = search.matches().iter().all(|group| group.kind == Kind::Macro);
        match in_force {
            Some(span) if is_macro => definition(self.location(span)),
            _ if found.is_empty()
                && !self
                    .text()
                    .word_at(offset)
                    .is_some_and(|word| self.text().follows_member_operator(word)) =>
            {
                // Code that has no tree, being half-typed or inactive, still has a scope.
                let decl = self.scope(offset).find(search.name());
                decl.map_or(found, |decl| {
                    definition(self.location(self.name_span(decl.name.token)))
                })
            }
            _ => found,
        }
    }

    /// The entities of the typed tree that have this name.
    fn entity_groups(&self, name: &str) -> Vec<Group> {
        let Some(symbol) = self.unit.symbols.find(name) else { return Vec::new() };
        let tokens = &self.unit.preprocessed.tokens;
        let named = (0..).map(TokenId).zip(tokens).filter(|(_, token)| token.symbol == symbol);
        let mut groups = FxHashMap::default();
        for cx in self.contexts_of(named.map(|(id, _)| id)) {
            for reference in
                references_in(cx).filter(|one| tokens[one.token.index()].symbol == symbol)
            {
                let key = reference.key();
                let group = groups.entry(key).or_insert_with(|| {
                    let seen = |tokens| self.location(cx.preprocessed.span(tokens));
                    let record = match reference.entity {
                        Entity::Field(record, _) => Some(spot(&seen(TokenId(record.0).into()))),
                        _ => None,
                    };
                    let scope = key.0.map(|_| seen(cx.item.range));
                    Group { record, ..Group::new(reference.kind(), Vec::new(), scope) }
                });
                group.occurrences.push(self.occurrence(&reference));
            }
        }
        groups.into_values().collect()
    }

    fn occurrence(&self, reference: &Reference<'_>) -> Occurrence {
        let spelling = self.spelling(reference.token);
        let span = spelling.unwrap_or_else(|| self.unit.preprocessed.span(reference.token.into()));
        let usage = match reference.role {
            Role::Definition => Usage::Definition,
            Role::Declaration => Usage::Declaration,
            Role::Use if reference.is_written() => Usage::Write,
            Role::Use => Usage::Read,
        };
        Occurrence { location: self.location(span), usage, is_spelled: spelling.is_some() }
    }

    /// Sorts the words of this file that the typed tree has not `taken`. A macro's parameters get
    /// groups of their own; the rest are returned.
    fn loose_words(
        &self,
        name: &str,
        taken: &FxHashSet<Spot>,
        groups: &mut Vec<Group>,
    ) -> Vec<(usize, Occurrence)> {
        let text = self.text();
        let here = |range: std::ops::Range<u32>| {
            self.location(Span { file: self.id, start: range.start, end: range.end })
        };
        let mut loose = Vec::new();
        for word in text
            .words()
            .filter(|&word| text.spelling(word) == name && !text.is_directive_syntax(word))
        {
            let location = here(text.range(word));
            let directive = text.directive_at(location.range.start);
            let parameter = text.parameter_of_macro(word);
            let is_defined = directive.is_some_and(|one| {
                text.directive_name(one) == "define" && word == one.lexemes.start + 2
            });
            let usage =
                if is_defined || parameter == Some(word) { Usage::Definition } else { Usage::Read };
            let occurrence = Occurrence { location, usage, is_spelled: true };
            if parameter == Some(word) {
                let scope = directive.map(|directive| here(directive.range.clone()));
                groups.push(Group::new(Kind::Parameter, vec![occurrence], scope));
            } else if let Some(group) = groups.last_mut().filter(|_| parameter.is_some()) {
                group.occurrences.push(occurrence);
            } else if !taken.contains(&spot(&occurrence.location)) {
                loose.push((word, occurrence));
            }
        }
        loose
    }
}

/// The groups of a name in the program that `views` cover, and its unresolved places.
fn gather(views: &[View<'_>], name: &str, program: usize) -> (Vec<Group>, Vec<Unresolved>) {
    let Some(main) = views.first() else { return Default::default() };
    let mut groups = main.entity_groups(name);
    let all = groups.iter().flat_map(|group| &group.occurrences);
    let taken = all.filter(|one| one.is_spelled).map(|one| spot(&one.location)).collect();
    let (mut loose, mut unresolved) = (Vec::new(), Vec::new());
    for view in views.iter().filter(|view| view.file().text().contains(name)) {
        for (word, occurrence) in view.loose_words(name, &taken, &mut groups) {
            let is_member = view.text().follows_member_operator(word);
            unresolved.push(Unresolved {
                location: occurrence.location.clone(),
                is_member,
                program,
            });
            loose.push(occurrence);
        }
    }
    // A macro that only inactive code defines may stand in for a function: `#ifdef X / #define f`.
    let is_defined = loose.iter().any(|occurrence| occurrence.usage == Usage::Definition);
    if main.was_ever_macro(name) || (is_defined && groups.is_empty()) {
        loose.extend(main.unspelled_macro_uses(name));
        groups.push(Group::new(Kind::Macro, loose, None));
        unresolved.clear();
    }
    groups.iter_mut().for_each(|group| group.program = program);
    (groups, unresolved)
}

impl Search {
    pub fn name(&self) -> &str {
        self.origin.text()
    }

    pub fn origin(&self) -> &Location {
        &self.origin
    }

    /// Whether a program that reads this file could add to the result.
    pub fn concerns(&self, file: &SourceFile) -> bool {
        let is_word = super::text::is_word_character;
        file.text().match_indices(self.name()).any(|(at, name)| {
            !file.text()[..at].ends_with(is_word)
                && !file.text()[at + name.len()..].starts_with(is_word)
        })
    }

    /// Whether the name belongs to one function or macro, so that other programs need no look.
    pub fn is_local(&self) -> bool {
        self.matches().iter().all(|group| group.scope.is_some())
    }

    /// Adds the program that the session checked last.
    pub fn add(&mut self, session: &Session) {
        self.add_views(session.views().collect());
    }

    fn add_views(&mut self, views: Vec<View<'_>>) {
        self.programs += 1;
        let (groups, unresolved) = gather(&views, self.origin.text(), self.programs);
        if let Some(new_name) = self.new_name.as_ref().filter(|_| !groups.is_empty()) {
            self.rivals.extend(gather(&views, new_name, self.programs).0);
        }
        if self.new_name.is_some() {
            let concerned =
                views.iter().filter(|view| view.file().text().contains(self.origin.text()));
            self.pastes.extend(concerned.flat_map(|view| view.pasting_uses(self.origin.text())));
        }
        self.groups.extend(groups);
        self.unresolved.extend(unresolved);
    }

    /// The groups that name what the origin names.
    pub(super) fn matches(&self) -> Vec<&Group> {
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

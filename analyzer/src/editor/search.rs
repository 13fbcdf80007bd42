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
        let mut search = Search::new(self.word_location(offset)?, new_name);
        search.add_views(&Vec::from_iter(View::all(self.unit, self.dialect)));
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

    /// The entities of the typed tree that have this name, or only those named at an offset.
    fn entity_groups(&self, name: &str, only_at: Option<u32>) -> Vec<Group> {
        let Some(symbol) = self.unit.symbols.find(name) else { return Vec::new() };
        let tokens = &self.unit.preprocessed.tokens;
        let named = (0..).map(TokenId).zip(tokens).filter(|(_, token)| token.symbol == symbol);
        let all = self.contexts_of(named.map(|(id, _)| id)).into_iter().flat_map(references_in);
        let mut references =
            Vec::from_iter(all.filter(|it| tokens[it.token.index()].symbol == symbol));
        if let Some(offset) = only_at {
            let place = |it: &Reference<'_>| {
                (tokens[it.token.index()].file, tokens[it.token.index()].offset)
            };
            let here = references.iter().filter(|it| place(it) == (self.id, offset));
            let keys: FxHashSet<_> = here.map(Reference::key).collect();
            references.retain(|it| keys.contains(&it.key()));
        }
        let mut groups = FxHashMap::default();
        for reference in references {
            let group = groups.entry(reference.key()).or_insert_with(|| self.group(&reference));
            group.occurrences.push(self.occurrence(&reference));
        }
        groups.into_values().collect()
    }

    fn group(&self, reference: &Reference<'_>) -> Group {
        let seen = |tokens| self.location(self.unit.preprocessed.span(tokens));
        let record = match reference.entity {
            Entity::Field(record, _) => Some(spot(&seen(TokenId(record.0).into()))),
            _ => None,
        };
        let scope = reference.key().0.map(|_| seen(reference.cx.item.range));
        Group { record, ..Group::new(reference.kind(), Vec::new(), scope) }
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
    let mut groups = main.entity_groups(name, None);
    let all = groups.iter().flat_map(|group| &group.occurrences);
    let taken = all.filter(|one| one.is_spelled).map(|one| spot(&one.location)).collect();
    let (mut loose, mut unresolved) = (Vec::new(), Vec::new());
    for view in views.iter().filter(|view| holds_word(view.file(), name)) {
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

fn holds_word(file: &SourceFile, word: &str) -> bool {
    let (text, is_word) = (file.text(), super::text::is_word_character);
    memchr::memmem::find_iter(text.as_bytes(), word)
        .any(|at| !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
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

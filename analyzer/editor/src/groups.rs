//! Sorts the places that spell a name in one program into groups, one for each entity.
//!
//! A macro is known by its name alone, so all its definitions are one group.

use std::ffi::OsString;

use cllint_base::finding::Location;
use cllint_base::source::{SourceFile, Span};
use cllint_base::token::TokenId;
use cllint_front::sema::model::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::references::{Key, Reference, references_in, written_exprs};
use crate::text::is_word_character;
use crate::{Kind, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    pub(crate) is_spelled: bool,
}

/// A place, whichever program or link reads the file. A path is slower to compare than its text.
pub(crate) type Spot = (OsString, u32);

pub(crate) fn spot(location: &Location) -> Spot {
    (location.file.identity().into(), location.range.start)
}

/// The places that name one entity in one program.
pub(crate) struct Group {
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
pub(crate) struct Unresolved {
    pub location: Location,
    /// It follows `.` or `->`.
    pub is_member: bool,
    pub program: usize,
}

impl Group {
    fn new(kind: Kind, occurrences: Vec<Occurrence>, scope: Option<Location>) -> Self {
        Self { kind, occurrences, scope, record: None, program: 0 }
    }

    pub fn declarations(&self) -> impl Iterator<Item = Spot> {
        let declared = self.occurrences.iter().filter(|one| one.usage <= Usage::Declaration);
        declared.map(|occurrence| spot(&occurrence.location))
    }
}

impl View<'_> {
    /// The entities of the typed tree that have this name, or only those named at an offset.
    pub(crate) fn entity_groups(&self, name: &str, only_at: Option<u32>) -> Vec<Group> {
        let Some(symbol) = self.unit.symbols.find(name) else { return Vec::new() };
        let tokens = &self.unit.preprocessed.tokens;
        let named = (0..).map(TokenId).zip(tokens).filter(|(_, token)| token.symbol == symbol);
        let wanted = only_at.map(|offset| self.entities_at(offset));
        let is_wanted = |it: &Reference<'_>| {
            tokens[it.token.index()].symbol == symbol
                && wanted.as_ref().is_none_or(|keys| keys.contains(&it.key()))
        };
        // A macro's body may repeat one place millions of times.
        let mut seen = FxHashSet::default();
        let mut groups = FxHashMap::default();
        for cx in self.contexts_of(named.map(|(id, _)| id)) {
            let written = written_exprs(cx);
            for reference in references_in(cx).filter(is_wanted) {
                let usage = reference.usage(&written);
                let spelling = self.spelling(reference.token);
                let span =
                    spelling.unwrap_or_else(|| self.unit.preprocessed.span(reference.token.into()));
                if seen.insert((reference.key(), span, usage)) {
                    let group =
                        groups.entry(reference.key()).or_insert_with(|| self.group(&reference));
                    let (location, is_spelled) = (self.location(span), spelling.is_some());
                    group.occurrences.push(Occurrence { location, usage, is_spelled });
                }
            }
        }
        groups.into_values().collect()
    }

    /// What the word that starts at `offset` names. In a macro, that may be several things.
    fn entities_at(&self, offset: u32) -> FxHashSet<Key> {
        let is_here = |reference: &Reference<'_>| {
            let token = self.unit.preprocessed.tokens[reference.token.index()];
            (token.file, token.offset) == (self.id, offset)
        };
        let all = self.contexts_of(self.tokens_at(offset)).into_iter().flat_map(references_in);
        all.filter(is_here).map(|reference| reference.key()).collect()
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
pub(crate) fn gather(
    views: &[View<'_>],
    name: &str,
    program: usize,
) -> (Vec<Group>, Vec<Unresolved>) {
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

pub(crate) fn holds_word(file: &SourceFile, word: &str) -> bool {
    let (text, is_word) = (file.text(), is_word_character);
    memchr::memmem::find_iter(text.as_bytes(), word)
        .any(|at| !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
}

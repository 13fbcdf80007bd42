//! Decides whether the places that a search found can be given another name.

use std::ops::Range;

use cllint_base::finding::Location;
use cllint_front::builtins::NameKind;
use cllint_front::syntax::is_keyword;
use rustc_hash::FxHashSet;

use crate::cover::Cover;
use crate::groups::{Group, Spot, Unresolved, Usage, spot};
use crate::search::Search;
use crate::{Kind, builtin};

/// Why a rename would not be safe.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("`{0}` is not declared in the source, so it cannot be renamed")]
    NotDeclared(String),
    #[error("`{0}` is not an identifier")]
    NotAName(String),
    #[error("`{0}` is a keyword or a builtin name")]
    Reserved(String),
    #[error("`{name}` is already used at {place}")]
    Taken { name: String, place: String },
    #[error("the macro called at {place} builds the name `{name}`, so it cannot be changed there")]
    Pasted { name: String, place: String },
    #[error("the macro called at {place} builds another name from `{name}`")]
    Glued { name: String, place: String },
    #[error("through a macro, `{name}` at {place} also stands for something else")]
    Shared { name: String, place: String },
    #[error(
        "`{name}` at {place} is in inactive code or an unused macro, and may be another `{name}`"
    )]
    Unresolved { name: String, place: String },
}

fn place(location: &Location) -> String {
    let file = location.file.path().file_name().unwrap_or_default();
    format!("{}:{}", file.display(), location.start().line)
}

fn is_within(location: &Location, scope: &Location) -> bool {
    scope.range.contains(&location.range.start) && spot(location).0 == spot(scope).0
}

fn spots(location: &Location) -> Range<Spot> {
    let start = spot(location);
    start.clone()..(start.0, location.range.end)
}

/// C keeps members, tags, labels and ordinary names apart. Macros replace them all.
fn can_clash(one: Kind, other: Kind) -> bool {
    let name_space = |kind| match kind {
        Kind::Field | Kind::Label => kind,
        Kind::Record | Kind::Enum => Kind::Record,
        _ => Kind::Variable,
    };
    one == Kind::Macro || other == Kind::Macro || name_space(one) == name_space(other)
}

impl Search {
    /// The places to change, by file and position.
    pub fn rename(&self) -> Result<Vec<Location>, Refusal> {
        let name = self.name().to_owned();
        let (matches, occurrences) = (self.matches(), self.occurrences());
        if let Some(built) = occurrences.iter().find(|occurrence| !occurrence.is_spelled) {
            return Err(Refusal::Pasted { name, place: place(&built.location) });
        }
        if occurrences.iter().all(|occurrence| occurrence.usage > Usage::Declaration) {
            return Err(Refusal::NotDeclared(name));
        }
        let mut places: Vec<_> = occurrences.into_iter().map(|one| one.location).collect();
        let pastes = Cover::from_iter(self.pastes.iter().map(spots));
        if let Some(pasted) = places.iter().find(|place| pastes.contains(&spot(place))) {
            return Err(Refusal::Glued { name, place: place(pasted) });
        }
        let changed: FxHashSet<_> = places.iter().map(spot).collect();
        let own = FxHashSet::from_iter(matches.iter().copied().map(std::ptr::from_ref));
        let is_other = |group: &&Group| !own.contains(&std::ptr::from_ref(*group));
        let others: Vec<_> = self.groups.iter().filter(is_other).collect();
        let mut foreign =
            others.iter().flat_map(|group| &group.occurrences).map(|one| &one.location);
        if let Some(shared) = foreign.find(|location| changed.contains(&spot(location))) {
            return Err(Refusal::Shared { name, place: place(shared) });
        }
        self.check_new_name(&matches)?;
        places.extend(self.unresolved_places(&matches, &others, &pastes)?);
        places.sort_by_cached_key(spot);
        places.dedup_by_key(|location| spot(location));
        Ok(places)
    }

    /// Code that no program compiles must be renamed too, which is safe where one meaning is
    /// likelier than all others.
    fn unresolved_places(
        &self,
        matches: &[&Group],
        others: &[&Group],
        pastes: &Cover<Spot>,
    ) -> Result<Vec<Location>, Refusal> {
        let all = self.groups.iter().flat_map(|group| &group.occurrences);
        let resolved: FxHashSet<_> = all.map(|occurrence| spot(&occurrence.location)).collect();
        let (ours, theirs) = (Claims::of(matches), Claims::of(others));
        let mut places = Vec::new();
        for word in &self.unresolved {
            let at = spot(&word.location);
            if resolved.contains(&at) || pastes.contains(&at) {
                continue;
            }
            match ours.likeness(word) {
                None => {}
                own if own < theirs.likeness(word) => {}
                own if own > theirs.likeness(word) => places.push(word.location.clone()),
                _ => {
                    let name = self.name().to_owned();
                    return Err(Refusal::Unresolved { name, place: place(&word.location) });
                }
            }
        }
        Ok(places)
    }

    fn check_new_name(&self, matches: &[&Group]) -> Result<(), Refusal> {
        let Some(name) = self.new_name.clone().filter(|name| name != self.name()) else {
            return Ok(());
        };
        let is_identifier = name.chars().all(super::text::is_word_character)
            && name.starts_with(|first: char| !first.is_numeric());
        if !is_identifier {
            return Err(Refusal::NotAName(name));
        }
        let is_ordinary = matches.iter().any(|group| can_clash(group.kind, Kind::Variable));
        let is_builtin =
            builtin::kind_of(&name).is_some_and(|kind| is_ordinary || kind != NameKind::Function);
        if is_builtin || is_keyword(&name) {
            return Err(Refusal::Reserved(name));
        }
        let mut clashes =
            self.rivals.iter().flat_map(|rival| matches.iter().map(move |own| clash(own, rival)));
        clashes
            .find_map(|found| found)
            .map_or(Ok(()), |at| Err(Refusal::Taken { name, place: place(at) }))
    }
}

/// Where some entities could be named, by the number of the program.
struct Claims {
    members: FxHashSet<usize>,
    globals: FxHashSet<usize>,
    scopes: Cover<(usize, Spot)>,
}

impl Claims {
    fn of(groups: &[&Group]) -> Self {
        let (members, rest): (Vec<&Group>, Vec<&Group>) =
            groups.iter().partition(|group| group.kind == Kind::Field);
        let scopes = rest.iter().filter_map(|group| {
            let Range { start, end } = spots(group.scope.as_ref()?);
            Some((group.program, start)..(group.program, end))
        });
        Self {
            members: members.iter().map(|group| group.program).collect(),
            globals: rest.iter().filter(|it| it.scope.is_none()).map(|it| it.program).collect(),
            scopes: scopes.collect(),
        }
    }

    /// How surely an unresolved word would name one of them. `None` if it cannot.
    fn likeness(&self, word: &Unresolved) -> Option<u8> {
        let has_member = self.members.contains(&word.program);
        if word.is_member {
            has_member.then_some(2)
        } else if self.scopes.contains(&(word.program, spot(&word.location))) {
            Some(2)
        } else if self.globals.contains(&word.program) {
            Some(1)
        } else {
            // Without an operator in front, it can only be the member's declaration.
            has_member.then_some(0)
        }
    }
}

/// A place of `rival` that would be confused with `own` if both had one name.
fn clash<'a>(own: &Group, rival: &'a Group) -> Option<&'a Location> {
    let mut places = rival.occurrences.iter().map(|occurrence| &occurrence.location);
    match (&own.scope, &rival.scope) {
        _ if own.program != rival.program || !can_clash(own.kind, rival.kind) => None,
        _ if own.kind == Kind::Macro || rival.kind == Kind::Macro => places.next(),
        _ if own.kind == Kind::Field => places.next().filter(|_| own.record == rival.record),
        (Some(scope), _) => places.find(|place| is_within(place, scope)),
        (None, Some(scope)) => places
            .next()
            .filter(|_| own.occurrences.iter().any(|one| is_within(&one.location, scope))),
        (None, None) => places.next(),
    }
}

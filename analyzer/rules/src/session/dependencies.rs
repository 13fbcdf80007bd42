//! What keeps a declaration from being checked in full: an error or an `external` name in it, or
//! in any declaration that it uses.

use cllint_base::diagnostic::{Place, Severity};
use cllint_base::symbol::Symbol;
use cllint_base::token::TokenId;
use cllint_front::sema::model::{DeclId, Entity, ItemId, Meaning, Role};
use cllint_front::unit::{Context, Unit};
use rustc_hash::FxHashMap;

/// More names than this would not help a reader, and would make the propagation quadratic.
const MOST_NAMES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Unknowns {
    pub error: Option<Place>,
    pub external: Vec<Symbol>,
}

impl Unknowns {
    /// Those in the declaration itself.
    pub fn within(cx: &Context<'_>) -> Self {
        let error = cx.item.diagnostics.iter().find(|found| found.severity == Severity::Error);
        let mut error = error.map(|found| found.place);
        // The parser's guesses and the limit on errors leave no diagnostic of their own here.
        if error.is_none() && (!cx.item.repaired.is_empty() || has_unread_body(cx)) {
            error = Some(cx.item.range.first.into());
        }
        let mut unknowns = Self { error, external: Vec::new() };
        // A name that is taken for a vendor's builtin gets no error, and is as unknown.
        let names = cx.model.unresolved.iter().filter(|it| it.1 || error.is_none());
        unknowns.add_names(names.map(|(name, _)| name.symbol));
        unknowns
    }

    pub fn is_empty(&self) -> bool {
        self.error.is_none() && self.external.is_empty()
    }

    /// Returns whether that added anything.
    fn add(&mut self, other: &Self) -> bool {
        let before = (self.error.is_some(), self.external.len());
        self.error = self.error.or(other.error);
        self.add_names(other.external.iter().copied());
        before != (self.error.is_some(), self.external.len())
    }

    fn add_names(&mut self, names: impl Iterator<Item = Symbol>) {
        for name in names {
            if self.external.len() < MOST_NAMES && !self.external.contains(&name) {
                self.external.push(name);
            }
        }
    }
}

fn has_unread_body(cx: &Context<'_>) -> bool {
    cx.function().is_some() && cx.body().is_none()
}

/// The unknowns of each of `roots`, with those of all that it uses.
pub(super) fn unknowns_of(unit: Unit<'_>, roots: &[ItemId]) -> Vec<Unknowns> {
    if unit.contexts().all(|cx| Unknowns::within(&cx).is_empty()) {
        return vec![Unknowns::default(); roots.len()];
    }
    let tags = tag_definitions(unit);
    let mut unknowns = FxHashMap::default();
    let mut users = FxHashMap::<ItemId, Vec<ItemId>>::default();
    let (mut pending, mut changed) = (roots.to_vec(), Vec::new());
    while let Some(id) = pending.pop() {
        if unknowns.contains_key(&id) {
            continue;
        }
        let cx = unit.context(id);
        unknowns.insert(id, Unknowns::within(&cx));
        changed.push(id);
        for used in used_items(&cx, &tags) {
            users.entry(used).or_default().push(id);
            pending.push(used);
        }
    }
    while let Some(id) = changed.pop() {
        let found = unknowns[&id].clone();
        for &user in users.get(&id).into_iter().flatten() {
            if unknowns.entry(user).or_default().add(&found) {
                changed.push(user);
            }
        }
    }
    roots.iter().map(|root| unknowns[root].clone()).collect()
}

/// The item that gives each struct, union and enum its members.
fn tag_definitions(unit: Unit<'_>) -> FxHashMap<Entity, ItemId> {
    let mut definitions = FxHashMap::default();
    for cx in unit.contexts().filter(|cx| cx.function().is_none()) {
        for mention in cx.model.mentions.values() {
            if matches!(mention.entity, Entity::Tag(_)) && mention.role == Role::Definition {
                definitions.insert(mention.entity, cx.id);
            }
        }
    }
    definitions
}

fn used_items(cx: &Context<'_>, tags: &FxHashMap<Entity, ItemId>) -> Vec<ItemId> {
    let in_expressions = cx.model.exprs.iter().filter_map(|(_, facts)| match facts.meaning {
        Meaning::Decl(id) => Some(Entity::Decl(id)),
        _ => None,
    });
    let mut items = Vec::new();
    for entity in in_expressions.chain(cx.model.mentions.values().map(|mention| mention.entity)) {
        match entity {
            Entity::Decl(DeclId::Global(id)) => {
                let decl = cx.global(id);
                items.extend(decl.defined_in.or_else(|| item_at(cx.unit, decl.name.token)));
            }
            Entity::Tag(_) => items.extend(tags.get(&entity)),
            _ => {}
        }
    }
    items.sort_unstable();
    items.dedup();
    items
}

fn item_at(unit: Unit<'_>, token: TokenId) -> Option<ItemId> {
    let after = unit.items.partition_point(|item| item.range.first <= token);
    Some(ItemId::new(after.checked_sub(1)?))
}

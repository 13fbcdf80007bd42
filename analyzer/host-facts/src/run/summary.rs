//! What the globals and fields may hold, whichever code ran before.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use crate::index::{ClassId, FunctionId};
use crate::ir::{Name, Variable};
use crate::languages::Family;
use crate::limits::STEPS;
use crate::values::types::Ty;
use crate::values::value::{Items, UNKNOWN, Value};

/// Lists within lists.
const DEEPEST: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub name: Name,
    pub owner: Owner,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    /// With the class or namespace.
    Global(usize, Option<Name>),
    Class(ClassId),
    /// An object of unknown class, in this module.
    Unknown(usize),
    /// The kernels that the function gets in the calls that were not followed.
    Parameter(FunctionId),
}

#[derive(Default)]
pub(super) struct Summary {
    /// By name, in the order of the entry points that wrote them, so that equal answers look alike.
    writes: FxHashMap<Name, Vec<(usize, Owner, Value)>>,
    /// The names whose values did not settle.
    restless: FxHashSet<Name>,
    /// Counts the changes.
    time: usize,
    changed_at: FxHashMap<Name, usize>,
}

impl Summary {
    /// Puts what the entry point wrote in the place of what it wrote before, to the `old` names.
    pub fn replace(&mut self, entry: usize, old: &[Name], new: Vec<(Key, Value)>) {
        let mut by_name = FxHashMap::from_iter(old.iter().map(|it| (it.clone(), Vec::new())));
        for (Key { name, owner }, value) in new {
            let own: &mut Vec<(usize, Owner, Value)> = by_name.entry(name).or_default();
            match own.last_mut().filter(|it| it.1 == owner) {
                Some(last) => last.2 = last.2.join(&value),
                None => own.push((entry, owner, value)),
            }
        }
        for (name, own) in by_name {
            let all = self.writes.entry(name.clone()).or_default();
            let range =
                all.partition_point(|it| it.0 < entry)..all.partition_point(|it| it.0 <= entry);
            if all[range.clone()] != own {
                all.splice(range, own);
                self.touch(name);
            }
        }
    }

    /// From now on, the name's value is unknown.
    pub fn give_up_on(&mut self, name: &Name) {
        if self.restless.insert(name.clone()) {
            self.touch(name.clone());
        }
    }

    pub fn is_restless(&self, name: &Name) -> bool {
        self.restless.contains(name)
    }

    pub fn time(&self) -> usize {
        self.time
    }

    pub fn has_changed_since(&self, time: usize, name: &Name) -> bool {
        self.changed_at.get(name).is_some_and(|&it| it > time)
    }

    fn touch(&mut self, name: Name) {
        self.time += 1;
        self.changed_at.insert(name, self.time);
    }
}

impl<'a> Machine<'a> {
    pub(super) fn summarized(&mut self, key: &Key) -> Value {
        if let Some(known) = self.run.answers.get(key) {
            return known.clone();
        }
        let answer = self.answer(key);
        self.run.answers.insert(key.clone(), answer.clone());
        answer
    }

    pub(super) fn declarations(&self, key: &Key) -> Vec<(usize, &'a Variable)> {
        match &key.owner {
            Owner::Global(module, owner) => {
                let all = self.index.modules[*module].globals.iter();
                all.filter(|it| it.name == key.name && it.owner == *owner)
                    .map(|it| (*module, it))
                    .collect()
            }
            Owner::Class(class) => Vec::from_iter(self.index.field(*class, &key.name)),
            Owner::Unknown(_) | Owner::Parameter(_) => Vec::new(),
        }
    }

    pub(super) fn answer(&mut self, key: &Key) -> Value {
        let declarations = self.declarations(key);
        let mut value = Value::Unset;
        for &(module, variable) in &declarations {
            let class = if let Owner::Class(class) = key.owner { Some(class) } else { None };
            value = value.join(&self.initial_value(module, class, variable));
        }
        let is_constant = |it: &(usize, &Variable)| it.1.is_constant && it.1.value.is_some();
        if !declarations.is_empty() && declarations.iter().all(is_constant) {
            return value;
        }
        if self.summary.is_restless(&key.name) {
            return UNKNOWN;
        }
        for (_, owner, written) in self.summary.writes.get(&key.name).into_iter().flatten() {
            if self.may_alias(&key.owner, owner) {
                // Handles are never dropped, so there may be many.
                self.run.steps += value.alternatives().len() / 8;
                if self.run.is_spent() {
                    return UNKNOWN;
                }
                value = value.join(written);
            }
        }
        // Files that were not read, such as a parser of options, may write these too.
        let is_private = match key.owner {
            Owner::Global(module, _) => {
                self.index.family(module) == Family::Python
                    || self.index.has_main(module)
                    || declarations.iter().all(|it| it.1.is_static)
            }
            _ => false,
        };
        // An answer that tells no more than the declaration must not cause another run.
        let is_declared = declarations.iter().any(|it| it.1.ty.is_some());
        let value = trusted(&value, is_private);
        if value == Value::Unset || is_declared && !tells_more(&value) { UNKNOWN } else { value }
    }

    fn may_alias(&self, a: &Owner, b: &Owner) -> bool {
        let module = |class: &ClassId| self.index.classes[*class].module;
        match (a, b) {
            (Owner::Global(..) | Owner::Parameter(_), _)
            | (_, Owner::Global(..) | Owner::Parameter(_)) => a == b,
            (Owner::Class(a), Owner::Class(b)) => self.index.are_related(*a, *b),
            (Owner::Class(a), Owner::Unknown(b)) | (Owner::Unknown(b), Owner::Class(a)) => {
                self.index.are_linked(*b, module(a))
            }
            (Owner::Unknown(a), Owner::Unknown(b)) => self.index.are_linked(*a, *b),
        }
    }

    pub(super) fn initial_value(
        &mut self,
        module: usize,
        class: Option<ClassId>,
        variable: &Variable,
    ) -> Value {
        let key = (variable.span, variable.name.clone());
        if let Some(known) = self.initial.get(&key) {
            return known.clone();
        } else if self.is_too_deep() {
            return UNKNOWN;
        }
        // The initializer may name the variable itself.
        self.initial.insert(key.clone(), UNKNOWN);
        let owner =
            variable.owner.as_ref().and_then(|it| self.index.classes(module, it).first().copied());
        let value = self.apart(module, class.or(owner), |this| {
            let ty = this.type_of_variable(variable);
            let value = match (&variable.value, &ty) {
                (None, Ty::Class(_)) => Value::Unknown(ty),
                (None, Ty::Text | Ty::List(_)) => Value::Unset,
                _ => this.first_value(variable, &ty),
            };
            this.frozen(&value, 0)
        });
        self.initial.insert(key, value.clone());
        value
    }

    /// The value without what only this run can make sense of.
    pub(super) fn frozen(&mut self, value: &Value, depth: usize) -> Value {
        value.map(|value| match value {
            Value::Pointer(_) | Value::Items(_) if self.run.steps > 4 * STEPS => UNKNOWN,
            Value::Pointer(place) if depth < DEEPEST => {
                let target = self.stored(place);
                let is_kept = matches!(
                    target,
                    Value::Items(_) | Value::Text(_) | Value::Object(_) | Value::Kernel(_)
                );
                if is_kept { self.frozen(&target, depth + 1) } else { UNKNOWN }
            }
            Value::Items(items) if depth < DEEPEST => {
                self.run.steps += items.entries.len();
                let mut frozen = |it| {
                    if it == &Value::Unset { Value::Unset } else { self.frozen(it, depth + 1) }
                };
                let entries =
                    items.entries.iter().map(|(key, it)| (frozen(key), frozen(it))).collect();
                let rest = items.rest.as_ref().map(frozen);
                Value::Items(Rc::new(Items { entries, rest, ..**items }))
            }
            Value::Object(_) => Value::Unknown(value.ty()),
            Value::Pointer(_) | Value::Items(_) | Value::Lambda(_) | Value::Builder(..) => UNKNOWN,
            _ => value.clone(),
        })
    }
}

fn tells_more(value: &Value) -> bool {
    value.alternatives().iter().any(|value| match value {
        Value::Unknown(ty) => ty.class().is_some(),
        Value::Unset | Value::Null => false,
        Value::Items(items) => items.values().chain(&items.rest).any(tells_more),
        _ => true,
    })
}

/// Drops what is likely to be a default that other code replaces.
fn trusted(value: &Value, is_private: bool) -> Value {
    let is_varying = value.alternatives().len() > 1;
    value.map(|value| match value {
        Value::Number(_, ty) if !is_private || is_varying => Value::Unknown(ty.clone()),
        Value::Null if !is_varying => UNKNOWN,
        Value::Text(rope) if !rope.has_words() && !rope.has_file() => Value::Unknown(Ty::Text),
        Value::Memory(memory) if !is_private => Value::memory(memory.kind, None),
        Value::Array(_, element) if !is_private => Value::Array(None, element.clone()),
        Value::Items(items) => {
            let entries =
                items.entries.iter().map(|(key, it)| (key.clone(), trusted(it, is_private)));
            let rest = items.rest.as_ref().map(|it| trusted(it, false));
            let rest = rest.or(items.entries.is_empty().then_some(Value::Unset));
            Value::Items(Rc::new(Items { entries: entries.collect(), rest, ..**items }))
        }
        _ => value.clone(),
    })
}

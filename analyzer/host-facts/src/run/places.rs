//! Reading and writing variables, fields and items.

use std::rc::Rc;

use super::aliases::without_numbers;
use super::summary::{Key, Owner};
use super::{Machine, Operand, Shared};
use crate::ir::{Expr, Kind, Name, Span};
use crate::languages::Family;
use crate::values::rope::{Piece, Rope};
use crate::values::types::Ty;
use crate::values::value::{Cell, Items, Object, Place, UNKNOWN, Value};

/// Pointers to pointers, and lists within lists.
const DEEPEST: usize = 4;

/// What an expression stands for.
pub(super) enum Located {
    /// Any one of them.
    Places(Vec<Place>),
    Value(Value),
}

impl Machine<'_> {
    pub(super) fn new_local(&mut self, name: &Name, ty: Ty, value: Value) -> Place {
        let next = Cell { index: self.run.local_types.len(), is_shared: false };
        let cell = self.run.free.pop().unwrap_or(next);
        self.run.local_types.resize(next.index.max(cell.index + 1), Ty::Unknown);
        self.run.local_types[cell.index] = ty;
        self.run.aliased.remove(&cell);
        let value = self.bounded(value);
        self.run.store.set(cell, Some(value));
        self.run.frame.cells.push(cell);
        self.run.frame.scope.variables.push((name.clone(), cell.into()));
        cell.into()
    }

    /// Ends the life of the frame's cells from `first` on, unless a lambda may still use them.
    pub(super) fn release(&mut self, first: usize) {
        let cells = self.run.frame.cells.split_off(first);
        if self.run.frame.lambdas.is_empty() {
            cells.iter().for_each(|&cell| self.run.store.set(cell, None));
            self.run.free.extend(cells);
        }
    }

    /// Puts the value where the expression at `span` keeps what it makes.
    pub(super) fn allocate(&mut self, value: Value, span: Span) -> Place {
        let (id, next) = (self.id(span, u32::MAX), self.run.local_types.len());
        let cell = *self.run.heap.entry(id).or_insert(Cell { index: next, is_shared: false });
        self.run.local_types.resize(next.max(cell.index + 1), Ty::Unknown);
        let value = self.bounded(value);
        self.run.store.set(cell, Some(value));
        cell.into()
    }

    /// Gives up on a value that is too large to compare. Values share their parts, so a few steps
    /// of `a = {a, a}` make one.
    fn bounded(&mut self, value: Value) -> Value {
        let (weight, is_within_limits) = value.weight();
        self.run.steps += weight;
        if is_within_limits {
            return value;
        }
        self.escape(&value);
        UNKNOWN
    }

    /// A list as this language holds it.
    pub(super) fn held(&mut self, items: Value, span: Span) -> Value {
        if self.family().shares_lists() {
            Value::Pointer(self.allocate(items, span))
        } else {
            items
        }
    }

    pub(super) fn new_object(&mut self, class: Option<usize>, is_new: bool) -> Value {
        self.run.objects += 1;
        Value::Object(Object { id: 2 * self.run.objects, class, is_new })
    }

    pub(super) fn shared_cell(&mut self, key: Key, object: Option<Object>) -> Cell {
        let namesakes = self.run.shared_by_name.get(&key.name).into_iter().flatten();
        self.run.steps += namesakes.clone().count() / 16;
        let is_it = |cell: &&Cell| {
            let known = &self.run.shared[cell.index];
            known.object == object && known.key.as_ref() == Some(&key)
        };
        if let Some(&cell) = namesakes.rev().find(is_it) {
            return cell;
        }
        // The cell comes first, since its type may name it, as in `int a[sizeof a]`.
        let declarations = self.declarations(&key);
        let cell = Cell { index: self.run.shared.len(), is_shared: true };
        self.run.shared_by_name.entry(key.name.clone()).or_default().push(cell);
        self.run.shared.push(Shared { key: Some(key), object, ty: Ty::Unknown });
        let types = Vec::from_iter(declarations.into_iter().map(|(module, variable)| {
            let class = object.and_then(|it| it.class);
            self.apart(module, class, |this| this.type_of_variable(variable))
        }));
        let ty = types.first().filter(|first| types.iter().all(|it| it == *first)).cloned();
        self.run.shared[cell.index].ty = ty.unwrap_or_default();
        cell
    }

    pub(super) fn field_of(&mut self, owner: &Value, name: &Name) -> Place {
        let object = match owner {
            Value::Object(object) => *object,
            _ => Object { id: 0, class: owner.ty().class(), is_new: false },
        };
        let owner = object.class.map_or(Owner::Unknown(self.module()), Owner::Class);
        self.shared_cell(Key { name: name.clone(), owner }, Some(object)).into()
    }

    /// The cells of those of the object's fields that this run has named.
    pub(super) fn fields_of(&self, object: Object) -> impl Iterator<Item = Cell> {
        let own = self.run.shared.iter().enumerate().filter(move |it| it.1.object == Some(object));
        own.map(|(index, _)| Cell { index, is_shared: true })
    }

    pub(super) fn type_at(&self, Place { cell, path }: &Place) -> Ty {
        let ty = match cell.is_shared {
            true => &self.run.shared[cell.index].ty,
            false => &self.run.local_types[cell.index],
        };
        path.iter().fold(ty.clone(), |ty, _| ty.element())
    }

    pub(super) fn is_field(&self, place: &Place) -> bool {
        place.cell.is_shared && self.run.shared[place.cell.index].object.is_some()
    }

    fn content(&mut self, cell: Cell) -> Value {
        if let Some(value) = self.run.store.get(cell) {
            return value.clone();
        }
        let shared = cell.is_shared.then(|| &self.run.shared[cell.index]);
        // What code from elsewhere put in a field for a number is never trusted.
        let is_number = |it: &&Shared| {
            it.ty.scalar().is_some()
                && it.object.is_some()
                && it
                    .key
                    .as_ref()
                    .is_some_and(|key| !self.declarations(key).iter().any(|it| it.1.is_constant))
        };
        let key = shared.filter(|it| !is_number(it)).and_then(|it| it.key.clone());
        key.map_or(Value::Unset, |key| self.summarized(&key))
    }

    /// What lies at the place, even if that is an array.
    pub(super) fn stored(&mut self, place: &Place) -> Value {
        let value =
            place.path.iter().fold(self.content(place.cell), |value, key| item(&value, key));
        let value = super::resolve::coerced(&value, &self.type_at(place));
        // An object from another entry point is the same each time that it is read.
        match (value.ty().class(), place.cell) {
            (class @ Some(_), Cell { index, is_shared: true })
                if value.is_unknown() && place.path.is_empty() =>
            {
                Value::Object(Object { id: 2 * index + 1, class, is_new: false })
            }
            _ => value,
        }
    }

    /// The value of an expression that names the place.
    pub(super) fn read(&mut self, place: &Place) -> Value {
        let decays = self.family().shares_lists() || matches!(self.type_at(place), Ty::Array(..));
        match self.stored(place) {
            Value::Items(_) if decays && self.family() != Family::Rust => {
                Value::Pointer(place.clone())
            }
            value => value,
        }
    }

    /// What the value points to, or else the value.
    pub(super) fn contents(&mut self, value: &Value) -> Value {
        let mut value = value.clone();
        for _ in 0..DEEPEST {
            if !value.alternatives().iter().any(|it| matches!(it, Value::Pointer(_))) {
                break;
            }
            value = value.map(|it| {
                if let Value::Pointer(place) = it { self.stored(place) } else { it.clone() }
            });
        }
        value
    }

    /// The items of a list, if they are all known.
    pub(super) fn items(&mut self, list: &Value) -> Option<Vec<Value>> {
        if let Value::Items(items) = self.contents(list) { items.closed() } else { None }
    }

    pub(super) fn write(&mut self, place: &Place, value: Value) {
        let is_handle =
            |it: &Value| matches!(it, Value::Text(_) | Value::Kernel(_) | Value::Program(_));
        self.run.interest += usize::from(value.alternatives().iter().any(is_handle));
        let (cell, mut value) = (place.cell, super::resolve::coerced(&value, &self.type_at(place)));
        if !place.path.is_empty() {
            value = with_item(&self.content(cell), &place.path, value);
        }
        let mut value = self.bounded(value);
        if self.run.aliased.contains(&cell) {
            value = without_numbers(&value);
        }
        if let Some(Shared { key: Some(key), object, .. }) =
            cell.is_shared.then(|| &self.run.shared[cell.index])
        {
            self.run.writes.push((key.clone(), value.clone()));
            if let Some(object) = *object {
                // Another id may stand for the same object.
                for &other in &self.run.shared_by_name[&key.name] {
                    let may_alias = |it: Object| {
                        !(it.is_new && object.is_new)
                            && it
                                .class
                                .zip(object.class)
                                .is_none_or(|(a, b)| self.index.are_related(a, b))
                    };
                    if self.run.shared[other.index].object.is_some_and(may_alias) {
                        self.run.store.set(other, None);
                    }
                }
                if object.id == 0 {
                    return;
                }
            }
        }
        self.run.store.set(cell, Some(value));
    }

    pub(super) fn assign(&mut self, target: &Located, value: Value) {
        match target {
            Located::Places(places) if places.len() == 1 => self.write(&places[0], value),
            Located::Places(places) => {
                for place in places {
                    let either = self.stored(place).join(&value);
                    self.write(place, either);
                }
            }
            Located::Value(_) => self.escape(&value),
        }
    }

    pub(super) fn value_of(&mut self, located: &Located) -> Value {
        match located {
            Located::Places(places) => {
                places.iter().fold(Value::Unset, |all, it| all.join(&self.read(it)))
            }
            Located::Value(value) => value.clone(),
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Operand {
        let located = self.locate(expr);
        self.operand_at(&located, expr.span)
    }

    pub(super) fn operand_at(&mut self, located: &Located, span: Span) -> Operand {
        let place = match located {
            Located::Places(places) if places.len() == 1 => Some(places[0].clone()),
            _ => None,
        };
        Operand { place, ..Operand::new(self.value_of(located), span) }
    }

    /// Where a change to the operand's list or text takes effect.
    pub(super) fn target_of(&self, operand: &Operand) -> Option<Place> {
        if let Value::Pointer(place) = &operand.value {
            Some(place.clone())
        } else {
            operand.place.clone()
        }
    }

    pub(super) fn locate(&mut self, expr: &Expr) -> Located {
        self.run.steps += 1;
        cllint_base::limits::with_stack(|| match &expr.kind {
            _ if self.run.is_dead => Located::Value(UNKNOWN),
            Kind::Name(name) => self.locate_name(name),
            Kind::Field(owner, name) => {
                let value = self.eval(owner);
                self.locate_field(&value, name, owner.span, expr.span)
            }
            Kind::Index(list, key) => {
                let (list, key) = (self.operand(list), self.eval(key));
                self.locate_item(&list, key)
            }
            Kind::Dereference(pointer) => match self.operand(pointer) {
                // As in `*(int *)&ratio`, which may read or write its bits.
                Operand { value: Value::Pointer(place), .. }
                    if matches!(pointer.kind, Kind::Cast(..))
                        && self.type_at(&place).scalar().is_some() =>
                {
                    self.disturb(&place, expr.span);
                    Located::Value(UNKNOWN)
                }
                Operand { value: Value::Pointer(place), .. } => {
                    let is_array = matches!(self.type_at(&place), Ty::Array(..));
                    let path = place.path.into_iter().chain(is_array.then(|| Value::integer(0)));
                    Located::Places(vec![Place { path: path.collect(), ..place }])
                }
                Operand { value: Value::Unknown(ty), .. } => {
                    Located::Value(Value::Unknown(ty.element()))
                }
                Operand { value, .. } => Located::Value(self.contents(&value)),
            },
            // As in `fread((void *)buffer, ...)`.
            Kind::Cast(crate::ir::Type::Pointer { .. }, inner)
                if matches!(inner.kind, Kind::Name(_)) =>
            {
                match self.operand(inner) {
                    Operand {
                        value: Value::Text(_) | Value::Unknown(_),
                        place: Some(place),
                        ..
                    } if self.type_at(&place).is_characters() => Located::Places(vec![place]),
                    _ => Located::Value(self.eval(expr)),
                }
            }
            _ => Located::Value(self.eval(expr)),
        })
    }

    pub(super) fn locate_item(&mut self, list: &Operand, key: Value) -> Located {
        let mut places = Vec::new();
        for value in list.value.alternatives() {
            places.extend(match (value, &list.place) {
                (Value::Null, _) => None,
                (Value::Pointer(place), _) => match self.stored(place) {
                    Value::Items(_) | Value::Unknown(_) | Value::Text(_)
                        if place.path.is_empty() || self.type_at(place).scalar().is_none() =>
                    {
                        Some(place.clone())
                    }
                    _ => return Located::Value(UNKNOWN),
                },
                (Value::Items(_) | Value::Unknown(_) | Value::Text(_), Some(place)) => {
                    Some(place.clone())
                }
                _ => return Located::Value(item(&self.contents(&list.value), &key)),
            });
        }
        places.dedup();
        places.retain(|place| place.path.len() < DEEPEST);
        places.iter_mut().for_each(|place| place.path.push(key.clone()));
        if places.is_empty() { Located::Value(UNKNOWN) } else { Located::Places(places) }
    }

    /// Notes that code out of sight gets the value.
    pub(super) fn escape(&mut self, value: &Value) {
        let mut pending = vec![(value.clone(), 0)];
        while let Some((value, depth)) = pending.pop() {
            if !self.step() {
                return;
            }
            let inner = match &value {
                Value::Kernel(id) => {
                    self.run.seen.escaped.insert(*id);
                    continue;
                }
                _ if depth == DEEPEST => continue,
                Value::OneOf(values) => values.to_vec(),
                Value::Items(items) => items.values().chain(&items.rest).cloned().collect(),
                Value::Pointer(place) => vec![self.stored(place)],
                _ => continue,
            };
            pending.extend(inner.into_iter().map(|it| (it, depth + 1)));
        }
    }

    /// Code out of sight, at `span`, may have changed what lies at the place.
    pub(super) fn disturb(&mut self, place: &Place, span: Span) {
        let value = self.stored(place).map(|value| match value {
            Value::Text(rope) => Value::Text(rope.altered(span)),
            Value::Items(items)
                if items.any().alternatives().iter().any(|it| matches!(it, Value::Text(_))) =>
            {
                Value::Items(Rc::new(Items { rest: Some(UNKNOWN), ..(**items).clone() }))
            }
            Value::Kernel(_) | Value::Program(_) | Value::Object(_) | Value::Pointer(_) => {
                value.clone()
            }
            Value::Memory(memory) => Value::memory(memory.kind, None),
            _ => Value::Unknown(value.ty()),
        });
        // The summary must hear of it, even if this run knows no value to lose.
        let is_handle = value.ty() != Ty::Text && value.ty().scalar().is_none();
        if value != self.stored(place) || place.cell.is_shared && !is_handle {
            self.write(place, value);
        }
    }

    /// Forgets what this run wrote to the globals and fields that pass the test.
    pub(super) fn forget(&mut self, test: impl Fn(&Shared) -> bool) {
        self.run.steps += self.run.shared.len() / 16;
        for (index, _) in self.run.shared.iter().enumerate().filter(|it| test(it.1)) {
            self.run.store.set(Cell { index, is_shared: true }, None);
        }
    }
}

fn item(list: &Value, key: &Value) -> Value {
    list.map(|list| match list {
        Value::Items(items) => items.get(key),
        Value::Null | Value::Unset => Value::Unset,
        _ => Value::Unknown(list.ty().element()),
    })
}

fn with_item(list: &Value, path: &[Value], value: Value) -> Value {
    let [key, rest @ ..] = path else { return value };
    let mut items = match list {
        // A slice, which may get any number of items.
        Value::Items(items) if *key == Value::Null && !items.is_map => {
            return Value::Items(Rc::new(Items::open(items.any().join(&UNKNOWN))));
        }
        Value::Items(items) => (**items).clone(),
        // The null character at the end of a buffer.
        Value::Text(rope) => {
            return Value::Text(match (key.as_integer(), value.truth()) {
                (Some(0), Some(false)) => Rope::default(),
                (_, Some(false)) => rope.clone(),
                _ if rope.has_file() => rope.clone(),
                _ => rope.altered(rope.pieces.last().map(Piece::span).unwrap_or_default()),
            });
        }
        _ if matches!(value, Value::Kernel(_) | Value::Program(_) | Value::Memory(_)) => {
            Items::open(Value::Unset)
        }
        _ if value.is_unknown() || key.equals(key).is_none() && value.ty().scalar().is_some() => {
            return list.clone();
        }
        _ => Items::open(UNKNOWN),
    };
    let value = with_item(&items.get(key), rest, value);
    items.set(key, value);
    Value::Items(Rc::new(items))
}

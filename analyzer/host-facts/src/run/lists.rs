//! What the languages' libraries do to lists and maps.

use std::rc::Rc;

use cllint_base::launch::Number;

use super::resolve::coerced;
use super::{Call, Machine, Operand};
use crate::ir::{Operator, PLAIN, qualifier};
use crate::languages::Family;
use crate::limits::ROUNDS;
use crate::values::rope::Rope;
use crate::values::types::{Api, Ty};
use crate::values::value::{Items, Place, UNKNOWN, Value};

impl Machine<'_> {
    pub(super) fn list_function(&mut self, call: &Call) -> Option<Value> {
        let first = self.contents(&call.value(0));
        let is_tuple = call.name() == "tuple";
        let list = match (call.name(), &first) {
            ("len", _) => return Some(self.length(&first)),
            ("strlen", _) => return Some(self.length(&UNKNOWN)),
            ("make_pair" | "make_tuple" | "asList", _) => {
                Value::list(call.operands.iter().map(|it| it.value.clone()))
            }
            ("new" | "with_capacity", _) if qualifier(&call.path) == Some("Vec") => Value::list([]),
            ("list" | "tuple", Value::Items(items)) if !items.is_map => {
                Value::Items(Rc::new(Items { is_tuple, ..(**items).clone() }))
            }
            ("list" | "tuple", _) if call.operands.is_empty() && !call.has_more => {
                Value::Items(Rc::new(Items { is_tuple, ..Items::default() }))
            }
            ("dict" | "OrderedDict", _) => {
                let mut map = Items { is_map: true, ..Items::default() };
                map.rest = (call.has_more || call.has_more_keywords).then_some(UNKNOWN);
                if call.at(0).is_some() {
                    self.update(&mut map, &first);
                }
                if call.has_more_keywords {
                    map.set(&UNKNOWN, UNKNOWN);
                }
                for Operand { keyword, value, span, .. } in &call.operands {
                    keyword.iter().for_each(|it| {
                        map.set(&Value::Text(Rope::computed(it, *span)), value.clone())
                    });
                }
                Value::Items(Rc::new(map))
            }
            ("enumerate", Value::Items(items)) if call.operands.len() == 1 && !items.is_map => {
                Value::list(
                    items
                        .closed()?
                        .into_iter()
                        .zip(0..)
                        .map(|(it, index)| Value::list([Value::integer(index), it])),
                )
            }
            ("zip", _) if call.operands.len() == 2 => {
                let (a, b) = (self.items(&first)?, self.items(&call.value(1))?);
                Value::list(a.into_iter().zip(b).map(|(a, b)| Value::list([a, b])))
            }
            ("range" | "xrange", _) => {
                let ty = if self.family() == Family::Python {
                    Ty::number(PLAIN, Family::Python)
                } else {
                    Ty::Unknown
                };
                let bounds = match Vec::from_iter(
                    call.operands.iter().map(|it| it.value.as_integer()),
                )[..]
                {
                    [Some(end)] => Some(0..end),
                    [Some(start), Some(end)] => Some(start..end),
                    _ => None,
                };
                match bounds.filter(|it| it.end.saturating_sub(it.start) <= ROUNDS as i64) {
                    Some(bounds) => {
                        Value::list(bounds.map(|it| Value::Number(Number::Integer(it), ty.clone())))
                    }
                    None => Value::Items(Rc::new(Items::open(Value::Unknown(ty)))),
                }
            }
            _ => return None,
        };
        Some(self.held(list, call.span))
    }

    fn update(&mut self, map: &mut Items, from: &Value) {
        match self.contents(from) {
            Value::Items(other) if other.rest.is_none() => {
                for (key, value) in &other.entries {
                    match self.items(value).filter(|_| !other.is_map).as_deref() {
                        Some([key, value]) => map.set(key, value.clone()),
                        _ if other.is_map => map.set(key, value.clone()),
                        _ => map.set(&UNKNOWN, UNKNOWN),
                    }
                }
            }
            other => {
                self.escape(&other);
                map.set(&UNKNOWN, UNKNOWN);
            }
        }
    }

    pub(super) fn length(&mut self, list: &Value) -> Value {
        let name = match self.family() {
            Family::Python => PLAIN,
            Family::Java => "int",
            _ => "size_t",
        };
        let length = match list {
            Value::Items(items) if items.rest.is_none() => Some(items.entries.len() as i64),
            Value::Array(Some(shape), _) => shape.first().and_then(|it| i64::try_from((*it)?).ok()),
            _ => None,
        };
        coerced(&length.map_or(UNKNOWN, Value::integer), &Ty::number(name, self.family()))
    }

    fn change_items(&mut self, place: &Place, change: impl FnOnce(&mut Self, &mut Items)) {
        let mut items = match self.stored(place) {
            Value::Items(items) => (*items).clone(),
            _ => Items::open(UNKNOWN),
        };
        self.run.steps += items.entries.len() / 8;
        change(self, &mut items);
        self.write(place, Value::Items(Rc::new(items)));
    }

    pub(super) fn push_item(&mut self, place: &Place, item: Value) {
        self.run.interest += usize::from(!item.is_unknown());
        self.change_items(place, |_, items| items.push(item));
    }

    pub(super) fn extend(&mut self, place: &Place, more: &Value) {
        let more = self.contents(more);
        self.change_items(place, |_, items| match &more {
            Value::Items(more) if !more.is_map => {
                more.values().for_each(|it| items.push(it.clone()));
                more.rest.iter().for_each(|it| items.add_to_rest(it));
            }
            _ => items.add_to_rest(&UNKNOWN),
        });
    }

    /// Python's `items += more` and the like. Says whether that changes the items where they lie.
    pub(super) fn change_in_place(
        &mut self,
        place: &Place,
        operator: Operator,
        more: &Operand,
    ) -> bool {
        match operator {
            _ if matches!(self.stored(place), Value::Items(it) if it.is_tuple) => return false,
            Operator::Add => self.extend(place, &more.value),
            Operator::BitOr => self.change_items(place, |this, map| this.update(map, &more.value)),
            _ => self
                .change_items(place, |_, items| *items = Items::open(items.any().join(&UNKNOWN))),
        }
        true
    }

    pub(super) fn list_method(
        &mut self,
        items: &Items,
        receiver: &Operand,
        call: &Call,
    ) -> Option<Value> {
        let (span, first) = (call.span, call.value(0));
        match (call.name(), call.operands.len()) {
            ("at" | "get", 1) => {
                let located = self.locate_item(receiver, first);
                return Some(self.value_of(&located));
            }
            ("join" | "concat", 0 | 1) => {
                let separator = if call.operands.is_empty() {
                    Rope::default()
                } else {
                    self.rope(&first, span)
                };
                let rope = self.joined(&receiver.value, &separator, span);
                return Some(self.text(rope));
            }
            ("values" | "items" | "copy", 0) => {
                let each = items.entries.iter().map(|(key, it)| match call.name() {
                    "items" => Value::list([key.clone(), it.clone()]),
                    _ => it.clone(),
                });
                let list = match call.name() {
                    "copy" => Value::Items(Rc::new(items.clone())),
                    _ if items.rest.is_none() => Value::list(each),
                    _ => Value::Items(Rc::new(Items::open(
                        each.fold(UNKNOWN, |all, it| all.join(&it)),
                    ))),
                };
                return Some(self.held(list, span));
            }
            ("keys" | "count" | "index" | "contains", _) => return Some(UNKNOWN),
            _ => {}
        }
        let place = self.target_of(receiver)?;
        match (call.name(), call.operands.len()) {
            ("append" | "push_back" | "push" | "add", 1) => {
                let item = self.converted(call.at(0)?.clone(), &self.type_at(&place).element());
                self.push_item(&place, item);
            }
            ("emplace_back", _) => {
                let item = match self.type_at(&place).element() {
                    ty @ (Ty::Class(_) | Ty::Api(Api::Kernel | Api::Buffer | Api::Program)) => {
                        self.construct(&ty, call)
                    }
                    ty => self.as_type(&first, &ty),
                };
                self.push_item(&place, item);
            }
            ("extend", 1) => self.extend(&place, &first),
            ("update", 1) => self.change_items(&place, |this, map| this.update(map, &first)),
            ("resize", _) => self.change_items(&place, |_, items| items.add_to_rest(&Value::Unset)),
            _ => {
                let any = call.operands.iter().fold(items.any(), |all, it| all.join(&it.value));
                self.write(
                    &place,
                    Value::Items(Rc::new(Items {
                        is_map: items.is_map,
                        ..Items::open(any.join(&UNKNOWN))
                    })),
                );
                return Some(any.join(&UNKNOWN));
            }
        }
        Some(UNKNOWN)
    }
}

//! Declarations, constructors and conversions.

use std::rc::Rc;

use super::conversions::untyped;
use super::resolve::coerced;
use super::{Call, Machine, Operand};
use crate::index::ClassId;
use crate::ir::{Argument, Name, Span, Type, Variable, last_name};
use crate::languages::Family;
use crate::values::rope::Rope;
use crate::values::types::{Api, Ty};
use crate::values::value::{Items, Object, UNKNOWN, Value};

impl Machine<'_> {
    pub(super) fn declare(&mut self, variable: &Variable) -> Value {
        let ty = self.type_of_variable(variable);
        let value = match &variable.value {
            Some(value) if variable.is_reference => {
                let operand = self.operand(value);
                // A structured binding has no name of its own.
                if !variable.is_constant && (operand.place.is_none() || variable.name.is_empty()) {
                    self.alias_roots(value);
                }
                if let Some(place) =
                    operand.place.clone().filter(|it| self.refers_to(variable, &ty, it))
                {
                    self.run.frame.scope.variables.push((variable.name.clone(), place));
                    return operand.value;
                }
                self.initial(variable, operand, &ty)
            }
            // It keeps its value from the last call.
            _ if variable.is_static && !variable.is_constant && ty.scalar().is_some() => UNKNOWN,
            _ => self.first_value(variable, &ty),
        };
        self.new_local(&variable.name, ty, value.clone());
        if value == Value::Unset { UNKNOWN } else { value }
    }

    pub(super) fn first_value(&mut self, variable: &Variable, ty: &Ty) -> Value {
        match (self.given_value(variable, ty), &variable.ty) {
            // A `std::array` has its length, however few of the items are given.
            (Value::Items(items), Some(Type::Named(name, arguments)))
                if last_name(name) == "array"
                    && !matches!(arguments.get(1), Some(Type::Named(length, _))
                        if length.parse() == Ok(items.entries.len())) =>
            {
                let mut items = (*items).clone();
                items.add_to_rest(&Value::Unset);
                Value::Items(Rc::new(items))
            }
            (value, _) => value,
        }
    }

    fn given_value(&mut self, variable: &Variable, ty: &Ty) -> Value {
        let Some(expr) = &variable.value else {
            return match ty {
                Ty::Text if self.family() == Family::Cpp => Value::Text(Rope::default()),
                Ty::List(_) | Ty::Class(_) if self.family().is_c() => {
                    self.construct(ty, &Call { span: variable.span, ..Call::default() })
                }
                Ty::Array(..) if !ty.is_characters() && self.family().is_c() => {
                    Value::Items(Rc::new(Items::open(Value::Unset)))
                }
                _ => Value::Unset,
            };
        };
        let operand = self.operand(expr);
        // Text may be added to a buffer through a second pointer to it.
        let is_alias = matches!(variable.ty, Some(Type::Pointer { is_constant: false, .. }));
        if let Some(place) = operand.place.as_ref().filter(|it| {
            is_alias && matches!(self.type_at(it), Ty::Array(..)) && ty.is_characters()
        }) {
            self.disturb(place, expr.span);
        }
        let value = self.initial(variable, operand, ty);
        self.note_variable(&variable.name, &value);
        value
    }

    /// The value that a variable of this type gets from the operand.
    pub(super) fn converted(&mut self, operand: Operand, ty: &Ty) -> Value {
        let span = operand.span;
        match (&operand.value, ty) {
            (Value::Pointer(place), Ty::Array(..)) if self.family() == Family::Java => {
                let items = self.stored(place);
                let items = self.converted(Operand::new(items, span), ty);
                self.write(place, items);
                operand.value
            }
            (Value::Items(items), Ty::Array(element, _) | Ty::List(element)) => {
                let mut items = (**items).clone();
                for (index, (_, item)) in items.entries.iter_mut().enumerate() {
                    let operand = Operand::new(item.clone(), span);
                    *item = self.along(index, |this| this.converted(operand, element));
                }
                match ty {
                    _ if ty.is_characters() && items.entries.len() == 1 => Some(items.any())
                        .filter(|it| matches!(it, Value::Text(_)))
                        .unwrap_or(Value::Text(Rope::default())),
                    Ty::Array(_, Some(length)) if *length > items.entries.len() as u64 => {
                        Value::Items(Rc::new(Items {
                            rest: items.rest.or(Some(Value::Unset)),
                            ..items
                        }))
                    }
                    _ => Value::Items(Rc::new(items)),
                }
            }
            (
                Value::Items(items),
                Ty::Class(_) | Ty::Text | Ty::File | Ty::Number(_) | Ty::Api(_),
            ) if !matches!(ty, Ty::Api(Api::Range | Api::Grid)) => {
                let operand = |(key, value): &(Value, Value)| Operand {
                    keyword: if let Value::Path(name) = key { Some(name.clone()) } else { None },
                    ..Operand::new(value.clone(), span)
                };
                let operands = items.entries.iter().map(operand).collect();
                self.construct(
                    ty,
                    &Call { operands, has_more: items.rest.is_some(), span, ..Call::default() },
                )
            }
            (Value::Object(object), Ty::Class(_))
                if operand.place.is_some() && self.family().is_c() =>
            {
                self.copy(*object)
            }
            (Value::Unknown(_) | Value::Unset, _) if ty.class().is_some() => {
                let class = operand.value.ty().class().filter(|&it| {
                    ty.class().is_some_and(|own| self.index.classes[it].lineage.contains(&own))
                });
                self.new_object(class.or(ty.class()), false)
            }
            (Value::Text(_), Ty::File) => self.file_named(&operand.value, span),
            (value, _) => self.as_type(value, ty),
        }
    }

    fn copy(&mut self, object: Object) -> Value {
        let copy = self.new_object(object.class, object.is_new);
        self.run.steps += self.run.shared.len() / 16;
        let fields = Vec::from_iter(self.fields_of(object).filter_map(|cell| {
            let value = self.run.store.get(cell)?;
            Some((self.run.shared[cell.index].key.as_ref()?.name.clone(), value.clone()))
        }));
        for (name, value) in fields {
            let cell = self.field_of(&copy, &name).cell;
            self.run.store.set(cell, Some(value));
        }
        copy
    }

    pub(super) fn construct(&mut self, ty: &Ty, call: &Call) -> Value {
        let first = call.value(0);
        match ty {
            Ty::Api(api) => self.construct_api(api, call),
            Ty::Class(class) => self.construct_object(*class, call),
            Ty::File => self.file_named(&first, call.span),
            Ty::Text => match (self.contents(&first), call.operands.len()) {
                (_, 0) => Value::Text(Rope::default()),
                (Value::Number(..), _) if self.family() == Family::Java => {
                    Value::Text(Rope::default())
                }
                (text @ Value::Text(_), _) => text,
                (other, _) => coerced(&other, ty),
            },
            Ty::Number(_) | Ty::Pointer(_) if call.operands.len() == 1 => coerced(&first, ty),
            Ty::Array(element, _) if !ty.is_characters() => {
                let rest = if element.scalar().is_some() {
                    Value::Unknown((**element).clone())
                } else {
                    Value::Unset
                };
                self.held(Value::Items(Rc::new(Items::open(rest))), call.span)
            }
            Ty::List(_) => match (first.as_integer(), &call.operands[..]) {
                (_, []) => self.held(Value::list([]), call.span),
                (Some(1), [_, only]) => Value::list([only.value.clone()]),
                _ if matches!(first, Value::Items(_) | Value::Text(_)) => first,
                _ => Value::Items(Rc::new(Items::open(Value::Unknown(ty.element())))),
            },
            // A reader or a smart pointer of a library that is not known.
            Ty::Unknown
                if matches!(&first, Value::Text(rope) if rope.has_file())
                    || matches!(first, Value::Kernel(_) | Value::Program(_))
                        && call.operands.len() == 1 =>
            {
                first
            }
            _ => coerced(&self.call_unknown(call), ty),
        }
    }

    fn construct_object(&mut self, class: ClassId, call: &Call) -> Value {
        match (call.value(0), call.operands.len()) {
            (Value::Object(other), 1) if other.class == Some(class) && self.family().is_c() => {
                return self.copy(other);
            }
            // A class that only releases its handle stands for the handle.
            (handle @ (Value::Kernel(_) | Value::Program(_)), 1) if self.is_holder(class) => {
                return handle;
            }
            _ => {}
        }
        let object = self.new_object(Some(class), true);
        let constructors = self.index.constructors(class);
        if !constructors.is_empty() && self.family() != Family::Rust {
            self.call_functions(&constructors, Some(&object), call);
            return object;
        }
        let fields = self.index.classes[class].class.map_or(&[][..], |it| &it.fields);
        for (position, operand) in call.operands.iter().enumerate() {
            let by_position =
                fields.get(position).map(|it| &it.name).filter(|_| self.family() != Family::Python);
            match operand.keyword.as_ref().or(by_position) {
                Some(name) => self.set_field(&object, name, operand.clone()),
                None => self.escape(&operand.value),
            }
        }
        object
    }

    fn is_holder(&self, class: ClassId) -> bool {
        let has = |name| !self.index.methods(class, name, true).is_empty();
        self.family() == Family::Cpp
            && (has("get") || has("") || has("operator()"))
            && self.index.functions.iter().all(|it| {
                it.class != Some(class)
                    || !it.function.calls.iter().any(|it| {
                        it.starts_with("clSet")
                            || it.starts_with("clCreate")
                            || it.starts_with("clEnqueue")
                    })
            })
    }

    fn set_field(&mut self, object: &Value, name: &Name, operand: Operand) {
        let place = self.field_of(object, name);
        let value = self.converted(operand, &self.type_at(&place));
        self.write(&place, value);
    }

    /// A member or base before a C++ constructor's body, or Java's `super(...)` and `this(...)`.
    pub(super) fn initialize_member(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Value {
        let call = self.operands(arguments, span);
        let scope = &self.run.frame.scope;
        let (Some(this), Some(class)) = (scope.this.clone(), scope.class) else {
            return self.call_unknown(&call);
        };
        let lineage = &self.index.classes[class].lineage;
        let base = match &**name {
            "this" => lineage.first(),
            "super" => lineage.get(1),
            _ => lineage.iter().find(|&&it| self.index.classes[it].name == *name),
        };
        if let Some(&base) = base {
            return self.call_functions(&self.index.constructors(base), Some(&this), &call);
        }
        let place = self.field_of(&this, name);
        if self.index.field(class, name).is_some_and(|it| it.1.is_reference) {
            call.operands.iter().flat_map(|it| &it.place).for_each(|it| self.alias(it.cell));
            self.alias(place.cell);
        }
        let value = match (self.type_at(&place), &call.operands[..]) {
            (Ty::Unknown | Ty::Pointer(_), [only]) => untyped(only.value.clone()),
            (ty @ (Ty::Class(_) | Ty::Api(_)), [only]) if only.value.ty() == ty => {
                only.value.clone()
            }
            (Ty::Unknown, [Operand { value: Value::Program(_), .. }, _]) => {
                self.construct_api(&Api::Kernel, &call)
            }
            (ty, _) => self.construct(&ty, &call),
        };
        self.write(&place, value);
        UNKNOWN
    }
}

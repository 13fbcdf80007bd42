//! The setting of a kernel's arguments.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::super::resolve::coerced;
use super::super::{Call, Machine, Operand, Shared, numpy};
use super::Roles;
use crate::facts::{self, Argument, ArgumentKind, Element, Fact};
use crate::ir::Span;
use crate::languages::Family;
use crate::seen;
use crate::values::types::{Api, Ty};
use crate::values::value::{Cell, Id, Settings, UNKNOWN, Value};

impl Machine<'_> {
    pub(super) fn settings_cell(&mut self, kernel: Id) -> Cell {
        let shared = &mut self.run.shared;
        *self.run.settings.entry(kernel).or_insert_with(|| {
            shared.push(Shared { key: None, object: None, ty: Ty::Unknown });
            Cell { index: shared.len() - 1, is_shared: true }
        })
    }

    pub(super) fn settings(&mut self, kernel: Id) -> Option<Rc<Settings>> {
        let cell = self.settings_cell(kernel);
        if let Some(Value::Settings(settings)) = self.run.store.get(cell) {
            Some(settings.clone())
        } else {
            None
        }
    }

    pub(super) fn set_from(&mut self, roles: &Roles<'_>) -> Option<Value> {
        // C++ has both `setArg(index, value)` and `setArg(index, size, pointer)`.
        let fact = match (roles.get("pointer"), roles.get("size").or(roles.get("value"))) {
            (Some(pointer), Some(size)) => {
                Argument { size: sizes(&size.value), ..self.pointed_to(&pointer.value) }
            }
            // `setArg<cl_int>(index, value)` converts the value.
            (None, Some(operand)) => match roles.call.types.first() {
                Some(ty) => self.passed_as(operand, ty),
                None => self.passed(operand),
            },
            _ if roles.get("shared").is_some() => of_kind(ArgumentKind::Shared),
            _ => {
                Argument { size: sizes(&roles.get("local")?.value), ..of_kind(ArgumentKind::Local) }
            }
        };
        let kernels = self.kernels(&roles.value("kernel"));
        let call = self.outermost(roles.call.span);
        let index = roles.get("index").map(|it| it.span).filter(|it| it.overlaps(call));
        let fact = Argument { index_offset: index.map(|it| it.start), ..fact };
        self.set(&kernels, &roles.value("index"), fact, (roles.call.span, 0));
        Some(UNKNOWN)
    }

    /// `site` is the place, and which of the call's arguments this is.
    pub(super) fn set(
        &mut self,
        kernels: &(Vec<Id>, bool),
        index: &Value,
        mut fact: Argument,
        site: (Span, u32),
    ) {
        let (ids, is_all) = kernels;
        let indices = index.alternatives().iter().map(|it| u32::try_from(it.as_integer()?).ok());
        fact.index = indices.collect::<Option<Fact<_>>>().unwrap_or_default();
        fact.is_conditional = self.is_conditional(ids, site.0);
        fact.place = self.place_in_source(self.outermost(site.0));
        if !is_all {
            self.run.seen.blind.insert(site.0.file);
        }
        if fact.index == Fact::Unknown || self.run.is_doubtful {
            self.run.seen.escaped.extend(ids);
        }
        let id = self.id(site.0, site.1);
        for &kernel in ids {
            let mut settings = self.settings(kernel).map(|it| (*it).clone()).unwrap_or_default();
            for &index in fact.index.candidates() {
                let entry = settings.by_index.entry(index).or_default();
                if ids.len() == 1 && *is_all && fact.index.known().is_some() {
                    *entry = (BTreeSet::new(), true);
                }
                entry.0.insert(id);
            }
            let cell = self.settings_cell(kernel);
            self.run.store.set(cell, Some(Value::Settings(Rc::new(settings))));
        }
        self.run.interest += 1;
        if !self.run.is_doubtful {
            self.run.seen.arguments.insert(id, seen::Argument { kernels: kernels.clone(), fact });
        }
    }

    fn is_conditional(&self, kernels: &[Id], span: Span) -> bool {
        let is_within = |id| {
            self.run
                .seen
                .kernels
                .get(id)
                .is_some_and(|it| it.conditions.starts_with(&self.run.conditions))
        };
        !self.run.conditions.is_empty() && !kernels.iter().all(is_within)
            || self.index.modules[span.file as usize].guesses.iter().any(|it| it.overlaps(span))
    }

    pub(super) fn set_all(&mut self, kernel: &Value, operands: &[Operand], call: &Call) -> Value {
        let kernels = self.kernels(kernel);
        self.set_each(&kernels, operands, call);
        UNKNOWN
    }

    pub(super) fn set_each(
        &mut self,
        kernels: &(Vec<Id>, bool),
        operands: &[Operand],
        call: &Call,
    ) {
        let types =
            if let [only] = kernels.0[..] { self.conversions.get(&only).cloned() } else { None };
        let is_converted = kernels.0.iter().any(|it| self.conversions.contains_key(it));
        for (index, operand) in (0..).zip(operands) {
            let fact = match types.as_ref().and_then(|it| it.get(index as usize)) {
                Some(ty) => self.passed_as(operand, ty),
                None if is_converted => self.passed_as(operand, &Ty::Unknown),
                None => self.passed(&Operand::new(operand.value.clone(), operand.span)),
            };
            self.set(kernels, &Value::integer(index.into()), fact, (operand.span, index + 1));
        }
        if call.has_more {
            self.run.seen.escaped.extend(&kernels.0);
        } else {
            self.count(kernels, operands.len(), call.span);
        }
    }

    pub(super) fn count(&mut self, (ids, is_all): &(Vec<Id>, bool), count: usize, span: Span) {
        let list = facts::ArgumentList {
            count: u32::try_from(count).ok().into(),
            may_be_short: self.family() == Family::Cpp,
            is_conditional: self.is_conditional(ids, span),
            place: self.place_in_source(self.outermost(span)),
            ..facts::ArgumentList::default()
        };
        let id = self.id(span, 0);
        self.run.seen.lists.insert(id, (if *is_all { ids.clone() } else { Vec::new() }, list));
    }

    /// PyOpenCL's `set_scalar_arg_dtypes`.
    pub(super) fn convert(&mut self, kernel: &Value, types: &Operand) -> Value {
        let (kernels, list) = (self.kernels(kernel), self.items(&types.value));
        let names = kernels
            .0
            .iter()
            .map(|id| self.run.seen.kernels.get(id).and_then(|it| it.names.first().cloned()));
        let names = Vec::from_iter(names.chain((!kernels.1).then_some(None)));
        self.run.seen.typed.extend(names);
        let each = list.iter().flatten().map(|it| numpy::dtype(it).map_or(Ty::Unknown, Ty::Number));
        let each = Rc::from_iter(each);
        self.conversions.extend(kernels.0.iter().map(|&id| (id, each.clone())));
        // Older releases of PyOpenCL give the same object for each use of `program.name`.
        for (index, ty) in (0..).zip(each.iter()).filter(|it| it.1.scalar().is_some()) {
            let fact = self.passed(&Operand::new(Value::Unknown(ty.clone()), types.span));
            let saved = self.run.store.clone();
            self.set(&kernels, &Value::integer(index.into()), fact, (types.span, index + 1));
            self.run.store = saved;
        }
        if list.is_some() {
            self.count(&kernels, each.len(), types.span);
        }
        UNKNOWN
    }

    /// The argument that is passed by its address.
    fn pointed_to(&mut self, pointer: &Value) -> Argument {
        match pointer {
            Value::Null => of_kind(ArgumentKind::Null),
            _ if pointer.as_integer() == Some(0) => of_kind(ArgumentKind::Null),
            Value::Pointer(place) => {
                let (mut ty, mut value) = (self.type_at(place), self.stored(place));
                let mut is_whole = place.path.is_empty() && !self.is_field(place);
                if let Value::Items(items) = &value {
                    // Java's `new int[] {n}`.
                    is_whole &= self.family() == Family::Java
                        && items.rest.is_none()
                        && items.entries.len() == 1;
                    value = if is_whole { items.any() } else { Value::Unknown(items.any().ty()) };
                    ty = ty.element();
                }
                let fact = self.described(&value, &if ty == Ty::Unknown { value.ty() } else { ty });
                // A `char` array or a member may be the start of more.
                let is_bytes = fact.size == Fact::Known(1) && !is_whole;
                let kind = if is_bytes { Fact::Unknown } else { fact.kind };
                Argument {
                    variable_size: if is_whole { fact.size.clone() } else { Fact::Unknown },
                    kind,
                    ..fact
                }
            }
            Value::Unknown(Ty::Pointer(ty)) if ty.scalar().is_none_or(|it| it.size != Some(1)) => {
                self.described(&UNKNOWN, ty)
            }
            _ => Argument::default(),
        }
    }

    /// The argument that is passed as a value, whose size the binding works out.
    pub(super) fn passed(&mut self, operand: &Operand) -> Argument {
        let mut ty = self.type_of(operand);
        let mut value = operand.value.clone();
        if self.family() == Family::Rust {
            value = self.contents(&value);
            ty = value.ty();
        }
        match (&value, self.family()) {
            (Value::Null, Family::Python) => of_kind(ArgumentKind::Null),
            _ if ty.scalar().is_some_and(|it| it.is_plain()) => of_kind(ArgumentKind::Unsized),
            (Value::Memory(memory), _) if memory.kind == ArgumentKind::Local => {
                Argument { size: memory.size.into(), ..of_kind(ArgumentKind::Local) }
            }
            // A class may stand for a handle, by a conversion that the binding knows.
            _ if matches!(ty, Ty::Class(_)) && self.family() != Family::Cpp
                || matches!(ty, Ty::Pointer(_) | Ty::Array(..)) =>
            {
                Argument::default()
            }
            _ => self.described(&value, &ty),
        }
    }

    /// The same, where the binding first converts the value to this type.
    fn passed_as(&mut self, operand: &Operand, ty: &Ty) -> Argument {
        let value = operand.value.map(|value| match (value, ty) {
            (_, Ty::Number(_)) => coerced(value, ty),
            (Value::Memory(_) | Value::Null, _) => value.clone(),
            _ => Value::Unknown(ty.clone()),
        });
        self.passed(&Operand::new(value, operand.span))
    }

    fn described(&mut self, value: &Value, ty: &Ty) -> Argument {
        let mut fact = Argument { size: self.size_of(ty).into(), ..Argument::default() };
        let kind = match (value, ty) {
            (Value::Memory(memory), _) => {
                // If the kernel lays a struct out otherwise, that is the fault and not the size.
                let holds_structs = |size: &u64| {
                    self.run.struct_sizes.iter().any(|it| size.checked_rem(*it) == Some(0))
                };
                fact.buffer_size = memory.size.filter(|it| !holds_structs(it)).into();
                fact.element = Fact::from(memory.element.as_ref().and_then(|it| {
                    let size = u32::try_from(it.size?).ok()?;
                    let lanes = if it.lanes == 3 { 4 } else { it.lanes };
                    Some(Element {
                        name: it.name.to_string(),
                        is_float: it.is_float,
                        size: size / lanes,
                        lanes,
                    })
                }));
                Some(memory.kind)
            }
            (_, Ty::Number(scalar)) => {
                fact.type_name = Some(scalar.name.to_string());
                let numbers = value
                    .alternatives()
                    .iter()
                    .map(|it| if let Value::Number(it, _) = it { Some(*it) } else { None });
                fact.value = numbers.collect::<Option<_>>().unwrap_or_default();
                fact.may_repeat = self.family() == Family::Python && fact.value == Fact::Unknown;
                Some(if scalar.is_float { ArgumentKind::Float } else { ArgumentKind::Integer })
            }
            (_, Ty::Api(Api::Memory)) => Some(ArgumentKind::Memory),
            (_, Ty::Api(Api::Buffer)) => Some(ArgumentKind::Buffer),
            (_, Ty::Api(Api::Image)) => Some(ArgumentKind::Image),
            (_, Ty::Api(Api::Sampler)) => Some(ArgumentKind::Sampler),
            (_, Ty::Class(class)) if fact.size != Fact::Unknown => {
                fact.type_name = Some(self.index.classes[*class].name.to_string());
                Some(ArgumentKind::Struct)
            }
            _ => None,
        };
        Argument { kind: kind.into(), ..fact }
    }
}

pub(super) fn of_kind(kind: ArgumentKind) -> Argument {
    Argument { kind: Fact::Known(kind), ..Argument::default() }
}

pub(super) fn sizes(value: &Value) -> Fact<u64> {
    value.alternatives().iter().map(Value::as_size).collect::<Option<_>>().unwrap_or_default()
}

//! The conversions that C, C++ and Java make unasked.
//!
//! A number has the type of what holds it, and not that of where it came from. So if the holder's
//! type is out of sight, the number's is unknown too.

use std::rc::Rc;

use super::resolve::coerced;
use super::{Machine, Operand};
use crate::ir::{Expr, Kind, Type, Variable};
use crate::languages::Family;
use crate::values::types::Ty;
use crate::values::value::{Place, UNKNOWN, Value};

impl Machine<'_> {
    pub(super) fn converts_numbers(&self) -> bool {
        !matches!(self.family(), Family::Python | Family::Rust)
    }

    /// The value as something of this type holds it.
    pub(super) fn as_type(&self, value: &Value, ty: &Ty) -> Value {
        let value = coerced(value, ty);
        if *ty == Ty::Unknown && self.converts_numbers() { untyped(value) } else { value }
    }

    /// The variable's first value. `ty` is what its type resolves to.
    pub(super) fn initial(&mut self, variable: &Variable, operand: Operand, ty: &Ty) -> Value {
        match operand.place.as_ref().map(|it| self.type_at(it)) {
            _ if !is_deduced(&variable.ty) => self.converted(operand, ty),
            // `auto` copies a struct.
            Some(own @ Ty::Class(_)) if self.family().is_c() && !variable.is_reference => {
                self.converted(operand, &own)
            }
            _ => coerced(&operand.value, ty),
        }
    }

    /// Whether a reference names the place itself, and not a converted copy of it.
    pub(super) fn refers_to(&self, reference: &Variable, ty: &Ty, place: &Place) -> bool {
        let own = self.type_at(place);
        let may_convert = match ty {
            Ty::Unknown => !is_deduced(&reference.ty) && own.scalar().is_some(),
            _ => ty.scalar().is_some(),
        };
        reference.is_reference && !(reference.is_constant && may_convert && own != *ty)
    }

    /// The arm of `?:` that is taken. The other arm has a say in its type.
    pub(super) fn chosen(&mut self, arm: &Expr, other: &Expr) -> Value {
        let value = self.eval(arm);
        match (&arm.kind, &other.kind) {
            (Kind::Integer(_, a), Kind::Integer(_, b)) | (Kind::Float(_, a), Kind::Float(_, b))
                if a == b =>
            {
                value
            }
            _ if self.converts_numbers() => untyped(value),
            _ => value,
        }
    }
}

/// Whether the type is that of the first value, as with `auto`.
pub(super) fn is_deduced(ty: &Option<Type>) -> bool {
    ty.as_ref()
        .is_none_or(|it| matches!(it, Type::Named(name, _) if matches!(&**name, "auto" | "var")))
}

/// The value, with no claim on the types of its numbers.
pub(super) fn untyped(value: Value) -> Value {
    if !has_typed_number(&value) {
        return value;
    }
    value.map(|value| match value {
        Value::Number(number, _) => Value::Number(*number, Ty::Unknown),
        Value::Unknown(Ty::Number(_)) => UNKNOWN,
        Value::Items(items) => Value::Items(Rc::new(items.map(|it| untyped(it.clone())))),
        _ => value.clone(),
    })
}

fn has_typed_number(value: &Value) -> bool {
    value.alternatives().iter().any(|value| match value {
        Value::Items(items) => items.values().chain(&items.rest).any(has_typed_number),
        _ => value.ty().scalar().is_some(),
    })
}

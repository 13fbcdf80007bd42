//! Pointers, references and iterators that the reader loses track of.
//!
//! Any later statement may write through one. So the numbers that it leads to are no longer known,
//! whatever is assigned to them by name.

use std::rc::Rc;

use super::places::Located;
use super::{Machine, Operand, Scope};
use crate::ir::{Expr, Kind};
use crate::values::types::Ty;
use crate::values::value::{Cell, Place, Value};

impl Machine<'_> {
    /// Notes such a way to the cell.
    pub(super) fn alias(&mut self, cell: Cell) {
        let place = Place::from(cell);
        let value = self.stored(&place);
        if has_numbers(&self.type_at(&place), &value) && self.run.aliased.insert(cell) {
            self.write(&place, value);
        }
    }

    /// Notes such a way to what the value points to, or to its fields.
    pub(super) fn alias_behind(&mut self, value: &Value) {
        for value in value.alternatives() {
            match value {
                Value::Pointer(place) => self.alias(place.cell),
                Value::Object(object) => {
                    self.run.steps += self.run.shared.len() / 16;
                    for cell in Vec::from_iter(self.fields_of(*object)) {
                        self.alias(cell);
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn alias_operand(&mut self, operand: &Operand) {
        match &operand.place {
            Some(place) if !matches!(operand.value, Value::Object(_)) => self.alias(place.cell),
            _ => {}
        }
        self.alias_behind(&operand.value);
    }

    /// The variables that hold a number, with it.
    pub(super) fn numbers(&mut self, scope: &Scope) -> Vec<(Place, Value)> {
        let all = scope.variables.iter().map(|(_, place)| (place.clone(), self.stored(place)));
        all.filter(|it| matches!(it.1, Value::Number(..))).collect()
    }

    /// A lambda shares its variables with the code around it, which holds while no copy differs.
    pub(super) fn alias_changed(&mut self, copies: &[(Place, Value)]) {
        for (place, copy) in copies {
            if self.stored(place) != *copy {
                self.alias(place.cell);
            }
        }
    }

    /// Notes such a way into the variables that the expression starts from, as `sizes.at(0)` does
    /// from `sizes`. The expression has been evaluated, so no part with an effect runs again.
    pub(super) fn alias_roots(&mut self, expr: &Expr) {
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                _ if is_variable(expr) => {
                    if let Located::Places(places) = self.locate(expr) {
                        for place in places {
                            let operand = self.operand_at(&Located::Places(vec![place]), expr.span);
                            self.alias_operand(&operand);
                        }
                    }
                }
                Kind::If(_, then, otherwise) => pending.extend([&**then, &**otherwise]),
                Kind::Call(callee, ..) => {
                    if let Kind::Field(owner, _) = &callee.kind {
                        pending.push(owner);
                    }
                }
                Kind::Field(inner, _)
                | Kind::Index(inner, _)
                | Kind::Dereference(inner)
                | Kind::Address(inner)
                | Kind::Cast(_, inner)
                | Kind::Chain(inner, _) => pending.push(inner),
                _ => {}
            }
        }
    }
}

/// Whether it is a name, or a field of one.
fn is_variable(mut expr: &Expr) -> bool {
    while let Kind::Field(owner, _) = &expr.kind {
        expr = owner;
    }
    matches!(expr.kind, Kind::Name(_))
}

fn has_numbers(ty: &Ty, value: &Value) -> bool {
    ty.scalar().is_some()
        || matches!(ty, Ty::Array(element, _) | Ty::List(element) if element.scalar().is_some())
        || without_numbers(value) != *value
}

/// The value, with only the types of its numbers.
pub(super) fn without_numbers(value: &Value) -> Value {
    value.map(|value| match value {
        Value::Number(_, ty) => Value::Unknown(ty.clone()),
        Value::Items(items) => Value::Items(Rc::new(items.map(without_numbers))),
        _ => value.clone(),
    })
}

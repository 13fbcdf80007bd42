//! The values of expressions.

use std::rc::Rc;

use cllint_base::launch::Number;
use cllint_base::limits::with_stack;

use super::conversions::untyped;
use super::places::Located;
use super::resolve::coerced;
use super::{Lambda, Machine, Operand};
use crate::ir::{Argument, Expr, Kind, Name, Operator, Span};
use crate::languages::Family;
use crate::values::rope::{Piece, Rope};
use crate::values::types::Ty;
use crate::values::value::{Items, Place, UNKNOWN, Value};

/// A longer list of numbers is data.
const MOST_NUMBERS: usize = 64;

impl Machine<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Value {
        self.run.is_dead |= !self.step();
        if self.run.is_dead { UNKNOWN } else { with_stack(|| self.eval_kind(expr)) }
    }

    /// Counts a step, and says whether the run may go on.
    pub(super) fn step(&mut self) -> bool {
        self.run.steps += 1;
        !self.run.is_spent()
    }

    fn eval_kind(&mut self, expr: &Expr) -> Value {
        let span = expr.span;
        let typed = |this: &mut Self, name: Option<&str>| {
            name.map_or(Ty::Unknown, |it| this.named_type(&it.into(), &[]))
        };
        match &expr.kind {
            Kind::Opaque(parts) => {
                for part in parts {
                    let value = self.eval(part);
                    self.escape(&value);
                }
                UNKNOWN
            }
            Kind::Null => Value::Null,
            Kind::Integer(value, ty) => Value::Number(Number::Integer(*value), typed(self, *ty)),
            Kind::Float(value, ty) => Value::Number(Number::Float(*value), typed(self, *ty)),
            Kind::Text(literal) => self.text(Piece::Text(literal.clone()).into()),
            Kind::File(path) => Value::Text(Piece::File(path.clone(), span).into()),
            Kind::Concat(parts) => {
                let ropes = Vec::from_iter(parts.iter().map(|part| {
                    let value = self.eval(part);
                    self.rope(&value, part.span)
                }));
                self.text(Rope::concat(ropes))
            }
            Kind::Name(_) | Kind::Field(..) | Kind::Index(..) | Kind::Dereference(_) => {
                let located = self.locate(expr);
                self.value_of(&located)
            }
            Kind::Call(callee, types, arguments) => self.eval_call(callee, types, arguments, span),
            Kind::New(ty, arguments) => {
                let (ty, call) = (self.resolve(ty), self.operands(arguments, span));
                self.construct(&ty, &call)
            }
            Kind::List(items) => self.list(items, false, span),
            Kind::Tuple(items) => self.list(items, true, span),
            Kind::Map(entries) => {
                let mut map = Items { is_map: true, ..Items::default() };
                for (key, value) in entries {
                    let (key, value) = (self.eval(key), self.eval(value));
                    map.set(&key, value);
                }
                self.held(Value::Items(Rc::new(map)), span)
            }
            Kind::Collect(body) => {
                let place = self.allocate(Value::list([]), span);
                self.run.frame.yields.push(place.cell);
                self.eval(body);
                self.run.frame.yields.pop();
                Value::Pointer(place)
            }
            Kind::Yield(item) => {
                let value = self.eval(item);
                if let Some(&cell) = self.run.frame.yields.last() {
                    self.push_item(&cell.into(), value);
                }
                UNKNOWN
            }
            Kind::Not(operand) => {
                let value = self.eval(operand);
                self.truth(&value).map_or(UNKNOWN, |it| Value::integer((!it).into()))
            }
            Kind::Chain(first, rest) => self.chain(first, rest),
            Kind::Address(inner) => self.address(inner),
            Kind::Cast(ty, inner) => {
                let (ty, operand) = (self.resolve(ty), self.operand(inner));
                let value = self.converted(Operand { place: None, ..operand }, &ty);
                if ty == Ty::Unknown { untyped(value) } else { value }
            }
            Kind::SizeOfType(ty) => {
                let ty = self.resolve(ty);
                self.size_value(&ty)
            }
            Kind::SizeOf(inner) => {
                let ty = match (self.operand(inner), &inner.kind) {
                    (Operand { place: Some(place), value, .. }, _) => Some(self.type_at(&place))
                        .filter(|it| *it != Ty::Unknown)
                        .unwrap_or(value.ty()),
                    (Operand { value: Value::Path(_) | Value::Class(_), .. }, Kind::Name(name)) => {
                        self.named_type(name, &[])
                    }
                    (operand, _) => operand.value.ty(),
                };
                self.size_value(&ty)
            }
            Kind::Assign(target, None, value) => {
                let operand = self.operand(value);
                self.bind(target, operand)
            }
            Kind::Assign(target, Some(operator), value) => {
                let (right, located) = (self.operand(value), self.locate(target));
                let left = self.operand_at(&located, target.span);
                if let (Value::Pointer(place), Family::Python) = (&left.value, self.family())
                    && self.change_in_place(place, *operator, &right)
                {
                    return left.value;
                }
                let value = self.binary(*operator, &left, &right);
                let is_number = value.ty().scalar().is_some() && self.converts_numbers();
                let value =
                    if is_number { self.as_type(&value, &self.type_of(&left)) } else { value };
                self.bind_located(target, &located, value)
            }
            Kind::Step { target, by, is_postfix } => {
                let located = self.locate(target);
                let old = self.operand_at(&located, span);
                let new =
                    self.binary(Operator::Add, &old, &Operand::new(Value::integer(*by), span));
                self.bind_located(target, &located, new.clone());
                if *is_postfix { old.value } else { coerced(&new, &old.value.ty()) }
            }
            Kind::Declare(variable) => self.declare(variable),
            Kind::Initialize(name, arguments) => self.initialize_member(name, arguments, span),
            Kind::Global(names) => {
                self.run.frame.scope.globals.extend_from_slice(names);
                UNKNOWN
            }
            Kind::Lambda(function) => {
                let (function, scope) = (function.clone(), self.run.frame.scope.clone());
                self.run.steps += scope.variables.len() / 8;
                self.run.frame.lambdas.push(self.run.lambdas.len());
                let copies = if function.traits.copies { self.numbers(&scope) } else { Vec::new() };
                self.run.lambdas.push(Lambda { function, scope, was_called: false, copies });
                Value::Lambda(self.run.lambdas.len() - 1)
            }
            _ => self.statement(expr),
        }
    }

    fn size_value(&mut self, ty: &Ty) -> Value {
        let size_t = self.named_type(&"size_t".into(), &[]);
        coerced(&self.size_of(ty).map_or(UNKNOWN, |size| Value::integer(size as i64)), &size_t)
    }

    pub(super) fn truth(&mut self, value: &Value) -> Option<bool> {
        if self.family() != Family::Python {
            return value.truth();
        }
        match self.contents(value) {
            Value::Items(items) if items.rest.is_none() => Some(!items.entries.is_empty()),
            Value::Text(rope) if rope.known().is_some_and(|it| it.is_empty()) => Some(false),
            value => value.truth(),
        }
    }

    fn address(&mut self, inner: &Expr) -> Value {
        let operand = self.operand(inner);
        match (operand.place, operand.value) {
            // `&text[0]`
            (Some(Place { cell, mut path }), _)
                if matches!(inner.kind, Kind::Index(..)) && path.last() == Some(&self.zero()) =>
            {
                let key = path.pop();
                let mut whole = Place { cell, path };
                if !matches!(self.stored(&whole), Value::Text(_) | Value::Items(_))
                    && self.type_at(&whole) != Ty::Text
                {
                    whole.path.extend(key);
                }
                Value::Pointer(whole)
            }
            (Some(place), _) => Value::Pointer(place),
            (None, Value::Path(_) | Value::Function(..)) => UNKNOWN,
            (None, value) => Value::Pointer(self.allocate(value, inner.span)),
        }
    }

    fn zero(&mut self) -> Value {
        Value::Number(Number::Integer(0), self.named_type(&"int".into(), &[]))
    }

    fn list(&mut self, arguments: &[Argument], is_tuple: bool, span: Span) -> Value {
        let is_number =
            |it: &Argument| matches!(it.value.kind, Kind::Integer(..) | Kind::Float(..));
        if arguments.len() > MOST_NUMBERS && arguments.iter().all(is_number) {
            return UNKNOWN;
        }
        let call = self.operands(arguments, span);
        let mut items = Items { is_tuple, ..Items::default() };
        for Operand { value, keyword, .. } in call.operands {
            match keyword {
                Some(name) => items.entries.push((Value::Path(name), value)),
                None => items.push(value),
            }
        }
        items.rest = (call.has_more || call.has_more_keywords).then_some(UNKNOWN);
        self.note_lines(&items, span);
        self.held(Value::Items(Rc::new(items)), span)
    }

    /// Assigns to a variable, or to each in a pattern.
    pub(super) fn bind(&mut self, target: &Expr, operand: Operand) -> Value {
        match &target.kind {
            Kind::List(targets) | Kind::Tuple(targets) => {
                let list = self.contents(&operand.value);
                let is_plain = targets.iter().all(|it| !it.is_spread);
                for (index, target) in (0..).zip(targets) {
                    let item = list.map(|list| match list {
                        Value::Items(items) if is_plain => items.get(&Value::integer(index)),
                        _ => UNKNOWN,
                    });
                    with_stack(|| self.bind(&target.value, Operand::new(item, operand.span)));
                }
                operand.value
            }
            Kind::Opaque(targets) => {
                self.escape(&operand.value);
                for target in targets {
                    with_stack(|| self.bind(target, Operand::new(UNKNOWN, operand.span)));
                }
                UNKNOWN
            }
            Kind::Declare(variable) => {
                let ty = self.type_of_variable(variable);
                let value = self.initial(variable, Operand { place: None, ..operand }, &ty);
                self.new_local(&variable.name, ty, value.clone());
                value
            }
            Kind::Name(name) if self.family() == Family::Python => {
                self.bind_python(name, operand.value)
            }
            _ => {
                self.reshape(target);
                let located = self.locate(target);
                let ty = match &located {
                    Located::Places(places) => self.type_at(&places[0]),
                    Located::Value(_) => Ty::Unknown,
                };
                let value = self.converted(operand, &ty);
                self.bind_located(target, &located, value)
            }
        }
    }

    fn bind_located(&mut self, target: &Expr, located: &Located, value: Value) -> Value {
        match &target.kind {
            Kind::Name(name) if self.family() == Family::Python => {
                return self.bind_python(name, value);
            }
            Kind::Name(name) => self.note_variable(name, &value),
            _ if matches!(located, Located::Value(_)) && self.family().is_c() => {
                self.alias_roots(target)
            }
            _ => {}
        }
        self.assign(located, value.clone());
        value
    }

    fn bind_python(&mut self, name: &Name, value: Value) -> Value {
        self.note_variable(name, &value);
        let local = self.local(name);
        let is_own = local.as_ref().is_some_and(|it| it.0 >= self.run.frame.captured);
        let scope = &self.run.frame.scope;
        if scope.is_top_level && !is_own || scope.globals.contains(name) {
            let place = self.module_variable(self.module(), name);
            self.write(&place, value.clone());
            return value;
        }
        match local {
            Some((_, place)) if is_own => self.write(&place, value.clone()),
            outer => {
                // It may be `nonlocal`.
                if let Some((_, place)) = outer {
                    let either = self.stored(&place).join(&value);
                    self.write(&place, either);
                }
                let place = self.new_local(name, Ty::Unknown, UNKNOWN);
                self.write(&place, value.clone());
            }
        }
        value
    }
}

//! The values of expressions.

use std::rc::Rc;

use cllint_base::launch::Number;
use cllint_base::limits::with_stack;

use super::places::Located;
use super::resolve::coerced;
use super::{Lambda, Machine, Operand};
use crate::ir::{Argument, Expr, Kind, Name, Operator, Span};
use crate::languages::Family;
use crate::limits::STEPS;
use crate::values::rope::{Piece, Rope};
use crate::values::types::Ty;
use crate::values::value::{Items, Place, UNKNOWN, Value};

/// A longer list of numbers is data.
const MOST_NUMBERS: usize = 64;

impl Machine<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Value {
        self.run.steps += 1;
        self.run.is_dead |= self.run.steps > 2 * STEPS;
        if self.run.is_dead { UNKNOWN } else { with_stack(|| self.eval_kind(expr)) }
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
            Kind::List(items) => self.list(items, span),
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
                self.converted(Operand { place: None, ..operand }, &ty)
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
                if let (Value::Pointer(place), Family::Python) = (&left.value, self.family()) {
                    self.extend(place, &right.value);
                    return left.value;
                }
                let value = self.binary(*operator, &left, &right);
                self.bind_located(target, &located, value)
            }
            Kind::Step { target, by, is_postfix } => {
                let located = self.locate(target);
                let old = self.operand_at(&located, span);
                let new =
                    self.binary(Operator::Add, &old, &Operand::new(Value::integer(*by), span));
                self.assign(&located, new.clone());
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
                self.run.lambdas.push(Lambda { function, scope, was_called: false });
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

    fn list(&mut self, arguments: &[Argument], span: Span) -> Value {
        let is_number =
            |it: &Argument| matches!(it.value.kind, Kind::Integer(..) | Kind::Float(..));
        if arguments.len() > MOST_NUMBERS && arguments.iter().all(is_number) {
            return UNKNOWN;
        }
        let call = self.operands(arguments, span);
        let mut items = Items::default();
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
            Kind::List(targets) => {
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
                let value = self.converted(Operand { place: None, ..operand }, &ty);
                self.new_local(&variable.name, ty, value.clone());
                value
            }
            Kind::Name(name) if self.family() == Family::Python => {
                self.bind_python(name, operand.value)
            }
            _ => {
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
            _ => {}
        }
        self.assign(located, value.clone());
        value
    }

    fn bind_python(&mut self, name: &Name, value: Value) -> Value {
        self.note_variable(name, &value);
        let scope = &self.run.frame.scope;
        if scope.is_top_level || scope.globals.contains(name) {
            let place = self.module_variable(self.module(), name);
            self.write(&place, value.clone());
            return value;
        }
        match self.local(name) {
            Some((index, place)) if index >= self.run.frame.captured => {
                self.write(&place, value.clone())
            }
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

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Value {
        let mut left = self.operand(first);
        let mut rest = rest;
        while let [(operator, right), after @ ..] = rest {
            let span = Span { end: right.span.end.max(left.span.end), ..left.span };
            let span = if right.span.file == left.span.file { span } else { left.span };
            let value = match operator {
                Operator::And | Operator::Or => {
                    self.logical(*operator == Operator::Or, &left.value, right)
                }
                Operator::ShiftLeft
                    if self.family() == Family::Cpp
                        && left.value.ty().scalar().is_none()
                        && left.value.as_integer().is_none() =>
                {
                    return self.stream(left, rest);
                }
                // One pass over a long sum of strings, and not one for each term.
                Operator::Add
                    if matches!(left.value, Value::Text(_))
                        && (!self.family().is_c() || after.len() > 1) =>
                {
                    let terms = rest.iter().take_while(|it| it.0 == Operator::Add);
                    let mut ropes = vec![self.rope(&left.value, left.span)];
                    for (_, term) in terms {
                        let value = self.eval(term);
                        ropes.push(self.rope(&value, term.span));
                    }
                    rest = &rest[ropes.len() - 1..];
                    left = Operand::new(self.text(Rope::concat(ropes)), span);
                    continue;
                }
                _ => {
                    let right = self.operand(right);
                    let is_input =
                        *operator == Operator::ShiftRight && left.value.ty().scalar().is_none();
                    if let Some(place) =
                        right.place.as_ref().filter(|_| is_input && self.family() == Family::Cpp)
                    {
                        self.write(place, UNKNOWN);
                    }
                    self.binary(*operator, &left, &right)
                }
            };
            (left, rest) = (Operand::new(value, span), after);
        }
        left.value
    }

    /// `left || right` or `left && right`. In Python it has the value of one of them.
    fn logical(&mut self, is_or: bool, left: &Value, right: &Expr) -> Value {
        let is_python = self.family() == Family::Python;
        let finish = |this: &mut Self| {
            let value = this.eval(right);
            if is_python {
                value
            } else {
                value.truth().map_or(UNKNOWN, |it| Value::integer(it.into()))
            }
        };
        match self.truth(left) {
            Some(truth) if truth != is_or => finish(self),
            Some(_) if is_python => left.clone(),
            Some(truth) => Value::integer(truth.into()),
            None => self.fork([true, false], |this, goes_on| match (goes_on, is_python) {
                (true, _) => finish(this),
                (_, true) => left
                    .map(|it| if it.truth() == Some(!is_or) { Value::Unset } else { it.clone() }),
                _ => Value::integer(is_or.into()),
            }),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, left: &Operand, right: &Operand) -> Value {
        let is_text =
            |it: &Operand| it.value.alternatives().iter().any(|it| matches!(it, Value::Text(_)));
        let is_number =
            |it: &Operand| it.value.ty().scalar().is_some() || it.value.as_integer().is_some();
        let is_python = self.family() == Family::Python;
        match operator {
            Operator::Add
                if self.family().is_c()
                    && (is_number(left) || is_number(right))
                    && is_text(left) =>
            {
                // The end of a buffer, where more is to be written.
                match left.place.clone().filter(|it| self.type_at(it).is_characters()) {
                    Some(mut place) => {
                        place.path.push(UNKNOWN);
                        Value::Pointer(place)
                    }
                    None => self.altered(&left.value, right.span),
                }
            }
            Operator::Add if is_text(left) || is_text(right) => {
                let ropes =
                    [self.rope(&left.value, left.span), self.rope(&right.value, right.span)];
                self.text(Rope::concat(ropes))
            }
            // `pathlib`, and `std::filesystem`.
            Operator::Divide if is_text(right) => self.joined_path(&[left.clone(), right.clone()]),
            Operator::Remainder if is_python && is_text(left) => self.percent(left, right),
            Operator::Add if is_python && matches!(self.contents(&left.value), Value::Items(_)) => {
                let items = self.contents(&left.value);
                let place = self.allocate(items, Span { end: right.span.end, ..left.span });
                self.extend(&place, &right.value);
                Value::Pointer(place)
            }
            Operator::Equal | Operator::NotEqual => {
                let is_equal = |a: &Value, b: &Value| {
                    a.equals(b).map(|it| it == (operator == Operator::Equal))
                };
                left.value.map(|a| {
                    right
                        .value
                        .map(|b| is_equal(a, b).map_or(UNKNOWN, |it| Value::integer(it.into())))
                })
            }
            _ => left.value.map(|a| right.value.map(|b| arithmetic(operator, a, b, is_python))),
        }
    }
}

fn arithmetic(operator: Operator, left: &Value, right: &Value, is_python: bool) -> Value {
    use Operator as O;
    let is_test =
        matches!(operator, O::Less | O::LessOrEqual | O::Greater | O::GreaterOrEqual | O::Other);
    let ty = if is_test { Ty::Unknown } else { common_type(left, right) };
    let (Value::Number(a, _), Value::Number(b, _)) = (left, right) else {
        return Value::Unknown(ty);
    };
    let float = |it: &Number| match *it {
        Number::Integer(value) => value as f64,
        Number::Float(value) => value,
        Number::Bits(_) => f64::NAN,
    };
    let number = match (a, b, operator) {
        (Number::Integer(a), Number::Integer(b), _) if !is_python || operator != O::Divide => {
            operator.apply(*a, *b).map(Number::Integer)
        }
        // Python 2 drops the fraction of `7 / 2`, and Python 3 does not.
        (Number::Integer(a), Number::Integer(b), _) => a
            .checked_rem(*b)
            .filter(|&it| it == 0)
            .and_then(|_| a.checked_div(*b))
            .map(Number::Integer),
        (_, _, O::Add) => Some(Number::Float(float(a) + float(b))),
        (_, _, O::Subtract) => Some(Number::Float(float(a) - float(b))),
        (_, _, O::Multiply) => Some(Number::Float(float(a) * float(b))),
        (_, _, O::Divide) => Some(Number::Float(float(a) / float(b))),
        _ => None,
    };
    match number.filter(|it| float(it).is_finite()) {
        Some(number) if is_python => Value::Number(number, ty),
        Some(number) => coerced(&Value::Number(number, Ty::Unknown), &ty),
        None => Value::Unknown(ty),
    }
}

/// The result's type, where all the languages agree on it.
fn common_type(left: &Value, right: &Value) -> Ty {
    let (a, b) = (left.ty(), right.ty());
    let (Some(x), Some(y)) = (a.scalar(), b.scalar()) else { return Ty::Unknown };
    let rank = |it: &crate::values::types::Scalar| {
        Some((it.is_float, it.size.filter(|&size| size >= 4 && it.lanes == 1)?, !it.is_signed))
    };
    match (rank(x), rank(y)) {
        _ if x.is_plain() && y.is_plain() => a,
        (Some(x), Some(y)) => {
            if x >= y {
                a
            } else {
                b
            }
        }
        _ => Ty::Unknown,
    }
}

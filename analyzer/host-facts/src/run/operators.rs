//! Binary operators.

use cllint_base::launch::Number;

use super::resolve::coerced;
use super::{Machine, Operand};
use crate::ir::{Expr, Operator, Span};
use crate::languages::Family;
use crate::values::rope::Rope;
use crate::values::types::Ty;
use crate::values::value::{UNKNOWN, Value};

impl Machine<'_> {
    pub(super) fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Value {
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
            _ => {
                if self.family().is_c() && matches!(operator, Operator::Add | Operator::Subtract) {
                    self.alias_behind(&left.value);
                }
                left.value.map(|a| right.value.map(|b| arithmetic(operator, a, b, is_python)))
            }
        }
    }
}

fn arithmetic(operator: Operator, left: &Value, right: &Value, is_python: bool) -> Value {
    use Operator as O;
    let is_test =
        matches!(operator, O::Less | O::LessOrEqual | O::Greater | O::GreaterOrEqual | O::Other);
    let ty = match operator {
        _ if is_test => Ty::Unknown,
        O::ShiftLeft | O::ShiftRight if !is_python => common_type(left, left),
        _ => common_type(left, right),
    };
    let (Value::Number(a, _), Value::Number(b, _)) = (left, right) else {
        return Value::Unknown(ty);
    };
    let float = |it: &Number| match *it {
        Number::Integer(value) => value as f64,
        Number::Float(value) => value,
        Number::Bits(_) => f64::NAN,
    };
    let drops_fraction = !is_python && [left, right].iter().all(|it| it.ty().scalar().is_some());
    let is_unsigned = || common_type(left, right).scalar().is_some_and(|it| !it.is_signed);
    let number = match (a, b, operator) {
        // C makes a large number of the negative one.
        (Number::Integer(a), Number::Integer(b), _)
            if is_test && *a.min(b) < 0 && is_unsigned() =>
        {
            None
        }
        (Number::Integer(a), Number::Integer(b), _) if drops_fraction || operator != O::Divide => {
            operator.apply(*a, *b).map(Number::Integer)
        }
        // Python 2 drops the fraction of `7 / 2`, and Python 3 does not. A type out of sight may not.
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

//! Integers and addresses as polynomials.

use cllint_base::limits::with_stack;
use cllint_front::types::Scalar;

use super::{Moment, Symbolic};
use crate::algebra::{Formula, Interval, Polynomial};
use crate::arithmetic::Op;
use crate::budgets;
use crate::dependencies::Dependencies;
use crate::term::{Node, Term};

impl Symbolic<'_> {
    /// The value that a term has in its own type.
    pub fn value(&mut self, term: Term, moment: Moment) -> Polynomial {
        let raw = self.raw(term, moment);
        match self.trace.terms.type_of(term) {
            Some(ty) => self.fit(raw, ty, term),
            None => raw,
        }
    }

    /// The value but for multiples of its type's size, which is enough to add and multiply.
    pub fn raw(&mut self, term: Term, moment: Moment) -> Polynomial {
        match self.trace.terms[term] {
            Node::Constant(value) => return i128::from(value).into(),
            Node::Address(object, offset) => {
                return (i128::from(object.start()) + i128::from(offset)).into();
            }
            _ if self.is_exhausted() => return Polynomial::overflowed(),
            _ if term <= Term::UNSET => return self.unknown(term, moment, Interval::ANY),
            _ => {}
        }
        let moment = self.home_of(term, moment);
        if let Some(known) = self.values.get(&(term, moment)) {
            return known.clone();
        }
        self.depth += 1;
        let modelled = match self.depth < budgets::TERM_DEPTH {
            true => with_stack(|| self.modelled(term, moment)),
            false => None,
        };
        let modelled =
            modelled.filter(|it| !it.has_overflowed && it.terms.len() <= budgets::POLYNOMIAL_TERMS);
        let value =
            modelled.unwrap_or_else(|| self.unknown(term, moment, self.range_of_type(term)));
        self.depth -= 1;
        self.values.insert((term, moment), value.clone());
        value
    }

    pub(super) fn range_of_type(&self, term: Term) -> Interval {
        self.trace
            .terms
            .type_of(term)
            .filter(|it| it.is_integer())
            .map_or(Interval::ANY, Interval::of)
    }

    fn modelled(&mut self, term: Term, moment: Moment) -> Option<Polynomial> {
        Some(match self.trace.terms[term] {
            Node::Query(query, dimension) => self.query(query, dimension.into(), self.who(moment)),
            Node::Binary(Op::Less | Op::Equal, ty, ..) if ty.is_float() => {
                self.unknown(term, moment, Interval::new(0, 1))
            }
            Node::Binary(Op::Less | Op::Equal, ..)
            | Node::Not(_)
            | Node::And(..)
            | Node::Or(..)
            | Node::Convert(Scalar::Bool, _) => {
                let holds = self.modelled_truth(term, moment)?;
                self.variables.choice(holds, 1.into(), 0.into())
            }
            Node::Binary(op, ty, a, b) => self.binary(op, ty, [a, b], moment)?,
            Node::Convert(ty, inner) => self.operand(inner, ty, moment),
            Node::Within(index, length) => {
                let (index, last) = (self.value(index, moment), i128::from(length) - 1);
                let inside = self.unknown(term, moment, Interval::new(0, last));
                let (is_below, is_above) = (
                    self.variables.less(&index, &0.into()),
                    self.variables.less(&last.into(), &index),
                );
                self.variables.choice(Formula::any([is_below, is_above]), inside, index)
            }
            Node::Select(condition, then, otherwise) => match self.truth(condition, moment) {
                Formula::Constant(holds) => {
                    self.value(if holds { then } else { otherwise }, moment)
                }
                holds => {
                    let [then, otherwise] = [then, otherwise].map(|it| self.value(it, moment));
                    self.variables.choice(holds, then, otherwise)
                }
            },
            Node::Carried { .. } => self.carried(term, moment)?,
            Node::Last { value, running, .. } => self.last(value, running, moment)?,
            _ => return None,
        })
    }

    /// As [`Self::raw`], after a conversion to `ty`.
    pub(super) fn operand(&mut self, term: Term, ty: Scalar, moment: Moment) -> Polynomial {
        match self.trace.terms.type_of(term) {
            Some(own) if own.bits() >= ty.bits() => self.raw(term, moment),
            _ => self.value(term, moment),
        }
    }

    /// As [`Self::value`], after a conversion to `ty`.
    pub(super) fn converted(&mut self, term: Term, ty: Scalar, moment: Moment) -> Polynomial {
        let raw = self.operand(term, ty, moment);
        self.fit(raw, ty, term)
    }

    /// Wraps the value of `term` into a type.
    pub(super) fn fit(&mut self, value: Polynomial, ty: Scalar, term: Term) -> Polynomial {
        let (allowed, range) = (Interval::of(ty), self.variables.range(&value));
        if !ty.is_integer() || ty == Scalar::Bool || allowed.contains(range) {
            return value;
        }
        let count = allowed.high - allowed.low + 1;
        let modest = self.variables.modest_range(&value);
        if ty.size() < 4 || modest.high > allowed.high || modest.low < -count / 2 {
            return self.variables.modulo(&(value - allowed.low), count) + allowed.low;
        }
        // `l - 1 < n` fails for an unsigned `l` of zero. An argument is taken not to be negative.
        let may_be_negative = self
            .trace
            .dependencies(term)
            .intersects(Dependencies::DECREASED | Dependencies::ITEM_DATA);
        if !ty.is_unsigned() || !may_be_negative {
            return value;
        }
        let is_negative = self.variables.less(&value, &0.into());
        self.variables.choice(is_negative, value.clone() + count, value)
    }

    fn binary(
        &mut self,
        op: Op,
        ty: Scalar,
        [a, b]: [Term; 2],
        moment: Moment,
    ) -> Option<Polynomial> {
        // The mixing steps of a hash say nothing that a proof could use.
        let is_data = |it| self.trace.dependencies(it).intersects(Dependencies::ITEM_DATA);
        if matches!(op, Op::BitXor | Op::BitOr) && is_data(a) && is_data(b) {
            return None;
        }
        if matches!(op, Op::Add | Op::Subtract | Op::Multiply) {
            let [a, b] = [a, b].map(|it| self.operand(it, ty, moment));
            return Some(match op {
                Op::Add => &a + &b,
                Op::Subtract => &a - &b,
                _ => &a * &b,
            });
        }
        if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
            return self.shift(op, ty, [a, b], moment);
        }
        if matches!(op, Op::BitAnd | Op::BitOr | Op::BitXor) {
            const MOST_RUNS: u32 = 3;
            let [a, b] = [a, b].map(|it| self.operand(it, ty, moment));
            let runs = |mask: i128| (mask & !(mask << 1)).count_ones();
            if [&a, &b].iter().filter_map(|it| it.as_constant()).any(|it| runs(it) > MOST_RUNS) {
                return None;
            }
            let both = self.variables.bit_and(&a, &b);
            return Some(match op {
                Op::BitAnd => both,
                Op::BitOr => &(&a + &b) - &both,
                _ => (&a + &b).plus_times(-2, &both),
            });
        }
        let [a, b] = [a, b].map(|it| self.converted(it, ty, moment));
        Some(match op {
            Op::Divide => self.quotient(&a, &b, moment),
            Op::Remainder => &a - &(&b * &self.quotient(&a, &b, moment)),
            Op::Min => self.variables.minimum(a, b),
            _ => -&self.variables.minimum(-&a, -&b),
        })
    }

    /// `get_global_id(0) / get_local_size(0)` is the group's id.
    fn quotient(&mut self, a: &Polynomial, b: &Polynomial, moment: Moment) -> Polynomial {
        let ids = self.ids(self.who(moment));
        match (0..3).find(|&it| *a == ids.global[it] && *b == self.sizes.local[it]) {
            Some(dimension) => ids.group[dimension].clone(),
            None => self.variables.quotient(a, b),
        }
    }

    fn shift(
        &mut self,
        op: Op,
        ty: Scalar,
        [value, count]: [Term; 2],
        moment: Moment,
    ) -> Option<Polynomial> {
        let (bits, mut count) = (i128::from(ty.bits()), self.value(count, moment));
        if self.variables.range(&count).low < 0 || self.variables.modest_range(&count).high >= bits
        {
            count = self.variables.modulo(&count, bits);
        }
        let factor = self.variables.power_of_two(&count);
        if op == Op::ShiftLeft {
            return Some(&self.operand(value, ty, moment) * &factor);
        }
        let value = self.converted(value, ty, moment);
        self.shifted_right(&value, &factor)
    }

    /// Divides by a power of two, rounding down.
    fn shifted_right(&mut self, value: &Polynomial, factor: &Polynomial) -> Option<Polynomial> {
        if let Some(factor) = factor.as_constant() {
            return Some(self.variables.floor(value, factor));
        }
        (self.variables.range(value).low >= 0).then(|| self.variables.quotient(value, factor))
    }
}

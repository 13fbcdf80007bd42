//! Computes terms for all lanes.

use cllint_front::types::Scalar;

use super::inputs::{DATA, scramble};
use super::{Lanes, Need, Replay, UNKNOWN};
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::term::{Node, ObjectId, Query, Term};

impl Replay<'_> {
    pub fn value(&mut self, term: Term) -> Lanes {
        const DEEPEST: u32 = 128;
        self.evaluate(term, DEEPEST)
    }

    /// The object that an address belongs to, and the offset in it.
    pub fn locate(&self, address: i64) -> Option<(ObjectId, i64)> {
        let number = address.checked_add(1 << (ObjectId::BITS - 1))? >> ObjectId::BITS;
        let index = usize::try_from(number - 1).ok()?;
        let exists = index < self.trace.objects.len();
        exists.then(|| (ObjectId::new(index), address - (number << ObjectId::BITS)))
    }

    fn evaluate(&mut self, term: Term, depth: u32) -> Lanes {
        let node = self.trace.terms[term];
        let known = &self.values[term.index()];
        match node {
            Node::Constant(value) => return Lanes::Same(value),
            Node::Carried { .. } | Node::Last { .. } => {
                return known.as_ref().map_or(Lanes::UNKNOWN, |(value, _)| value.clone());
            }
            _ => {}
        }
        let changed = self.trace.dependencies(term).innermost_loop().map_or(0, |it| self.began[it]);
        if let Some((value, computed)) = known
            && *computed >= changed
        {
            return value.clone();
        }
        let Some(depth) = depth.checked_sub(1) else { return Lanes::UNKNOWN };
        let value = self.compute(term, node, depth);
        self.spend(value.values().len() + 4);
        self.set(term, value.clone());
        value
    }

    pub(super) fn set(&mut self, term: Term, value: Lanes) {
        self.values[term.index()] = Some((value, self.clock));
    }

    fn compute(&mut self, term: Term, node: Node, depth: u32) -> Lanes {
        if let Some(&value) = self.scenario.values.get(&node) {
            return Lanes::Same(value);
        }
        match node {
            Node::Query(query, dimension) => self.query(query, dimension.into()),
            Node::Argument { parameter, offset } => {
                Lanes::Same(self.input(i64::from(parameter) + 7 * i64::from(offset / 4)))
            }
            Node::External(_) => Lanes::Same(self.input(0)),
            Node::Float(bits) => Lanes::Same(scramble(bits)),
            Node::Element => Lanes::Same(0),
            Node::Address(object, offset) => Lanes::Same(object.start().wrapping_add(offset)),
            Node::Binary(op, ty, a, b) => {
                let operands = [a, b].map(|it| self.evaluate(it, depth));
                self.binary(term, op, ty, [a, b], &operands)
            }
            Node::Convert(Scalar::Bool, value) => {
                self.evaluate(value, depth).map(|it| negation(negation(it)))
            }
            Node::Convert(ty, value) if ty.bits() >= i64::BITS => self.evaluate(value, depth),
            Node::Convert(ty, value) => {
                self.evaluate(value, depth).map(|it| if it == UNKNOWN { it } else { ty.wrap(it) })
            }
            Node::Within(index, length) => self
                .evaluate(index, depth)
                .map(|it| if (0..length.into()).contains(&it) { it } else { UNKNOWN }),
            Node::Not(value) => self.evaluate(value, depth).map(negation),
            Node::And(a, b) => self.logical(a, b, 0, depth),
            Node::Or(a, b) => self.logical(a, b, 1, depth),
            Node::Select(condition, then, otherwise) => match self.evaluate(condition, depth) {
                Lanes::Same(0) => self.evaluate(otherwise, depth),
                Lanes::Same(holds) if holds != UNKNOWN => self.evaluate(then, depth),
                holds => {
                    holds.select(&self.evaluate(then, depth), &self.evaluate(otherwise, depth))
                }
            },
            Node::Load(address, stored) => self.load(term, address, stored, depth),
            Node::Opaque(..) => self.unmodelled(term),
            _ => Lanes::UNKNOWN,
        }
    }

    pub(super) fn query(&self, query: Query, dimension: usize) -> Lanes {
        let ids =
            self.scenario.items.iter().map(|item| self.scenario.answer(query, dimension, item));
        let known = &self.ids[query as usize][dimension];
        known.get_or_init(|| Lanes::Each(ids.collect()).simplified()).clone()
    }

    fn load(&mut self, term: Term, address: Term, stored: Dependencies, depth: u32) -> Lanes {
        if stored.intersects(Dependencies::HIDDEN) {
            return Lanes::UNKNOWN;
        }
        let addresses = match self.trace.terms[address] {
            Node::Opaque(..) => self.fingerprint(address),
            _ => self.evaluate(address, depth),
        };
        self.loaded(term, &addresses, stored)
    }

    fn binary(
        &self,
        term: Term,
        op: Op,
        ty: Scalar,
        terms: [Term; 2],
        [a, b]: &[Lanes; 2],
    ) -> Lanes {
        let dependencies = terms.map(|it| self.trace.dependencies(it));
        let is_chosen_mask = |it: Dependencies| {
            it.intersects(Dependencies::INPUT) && !it.intersects(Dependencies::LOCAL_IDS)
        };
        match op {
            Op::Less | Op::Equal => self.compare(term, op, ty, terms, [a, b]).simplified(),
            // `table[hash & 63]` is some entry, however the hash was computed from the data.
            Op::BitAnd | Op::Remainder
                if self.needs[term.index()] == Need::Address
                    && dependencies[0].intersects(Dependencies::ITEM_DATA)
                    && dependencies[1].is_empty()
                    && *a == Lanes::UNKNOWN =>
            {
                self.fingerprint(term).map(|it| it & 1)
            }
            // The host's masks and bit tables have a shape that made-up values lack.
            Op::BitAnd | Op::BitOr | Op::ShiftRight
                if self.needs[term.index()] == Need::Address
                    && dependencies.into_iter().any(is_chosen_mask)
                    && dependencies.iter().any(|it| it.intersects(Dependencies::IDS)) =>
            {
                Lanes::UNKNOWN
            }
            // These make up most addresses, and are worth a loop each, with no branch in it.
            Op::Add => wrapped(ty, a, b, i64::wrapping_add),
            Op::Subtract => wrapped(ty, a, b, i64::wrapping_sub),
            Op::Multiply => wrapped(ty, a, b, i64::wrapping_mul),
            Op::BitAnd => wrapped(ty, a, b, |a, b| a & b),
            _ => a.zip_known(b, |a, b| op.apply(ty, a, b)),
        }
    }

    fn compare(
        &self,
        term: Term,
        op: Op,
        ty: Scalar,
        terms: [Term; 2],
        [a, b]: [&Lanes; 2],
    ) -> Lanes {
        let is_own_data = self.trace.dependencies(term).intersects(Dependencies::ITEM_DATA);
        let has_constant = terms
            .iter()
            .any(|&it| matches!(self.trace.terms[it], Node::Constant(_) | Node::Float(_)));
        // Data that equals a variable is often a key, which one work-item finds.
        let may_toss = op == Op::Less || has_constant || self.scenario.finds_keys;
        if ty.is_integer() && !is_own_data {
            return a.zip_known(b, |a, b| op.apply(ty, a, b));
        }
        a.zip_known(b, |a, b| {
            let is_made_up = is_own_data && a.unsigned_abs().max(b.unsigned_abs()) >= DATA as u64;
            if may_toss && a != b && (ty.is_float() || is_made_up) {
                let toss = scramble((a.min(b), a.max(b))) & 1;
                Some(toss ^ i64::from(op == Op::Less && a > b))
            } else {
                op.apply(if ty.is_float() { Scalar::Long } else { ty }, a, b)
            }
        })
    }

    /// `&&` or `||`, for which one side with the truth value `decisive` is enough.
    fn logical(&mut self, a: Term, b: Term, decisive: i64, depth: u32) -> Lanes {
        let truth = |value| negation(negation(value));
        let first = self.evaluate(a, depth);
        if matches!(first, Lanes::Same(value) if truth(value) == decisive) {
            return Lanes::Same(decisive);
        }
        let both = first.zip(&self.evaluate(b, depth), |a, b| match (truth(a), truth(b)) {
            (a, b) if a == decisive || b == decisive => decisive,
            (a, b) => a.min(b),
        });
        both.simplified()
    }
}

/// An operation whose low bits depend only on the low bits of its operands.
fn wrapped(ty: Scalar, a: &Lanes, b: &Lanes, operation: impl Fn(i64, i64) -> i64) -> Lanes {
    let spare = i64::BITS.saturating_sub(ty.bits());
    let kept = if ty.is_unsigned() { (u64::MAX >> spare) as i64 } else { -1 };
    a.zip_known(b, |a, b| Some((operation(a, b) << spare >> spare) & kept))
}

fn negation(value: i64) -> i64 {
    if value == UNKNOWN { UNKNOWN } else { i64::from(value == 0) }
}

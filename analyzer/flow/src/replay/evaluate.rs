//! Computes terms for all lanes.

use cllint_front::types::Scalar;

use super::inputs::{DATA, scramble};
use super::{Lanes, Need, Replay, UNKNOWN};
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::term::{Node, ObjectId, Query, Term};

/// Objects lie this many bits apart.
const OBJECT_BITS: u32 = 44;

impl Replay<'_> {
    pub fn value(&mut self, term: Term) -> Lanes {
        const DEEPEST: u32 = 128;
        self.evaluate(term, DEEPEST)
    }

    /// The object that an address belongs to, and the offset in it.
    pub fn locate(&self, address: i64) -> Option<(ObjectId, i64)> {
        let number = address.checked_add(1 << (OBJECT_BITS - 1))? >> OBJECT_BITS;
        let index = u32::try_from(number - 1).ok()?;
        let exists = (index as usize) < self.trace.objects.len();
        exists.then(|| (ObjectId(index), address - (number << OBJECT_BITS)))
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
        match node {
            Node::Query(query, dimension) => self.query(query, dimension.into()),
            Node::Argument(number) => Lanes::Same(
                self.launch.argument(number).unwrap_or_else(|| self.input(term, number.into())),
            ),
            Node::Address(object, offset) => {
                Lanes::Same((i64::from(object.0 + 1) << OBJECT_BITS).wrapping_add(offset))
            }
            Node::Binary(op, ty, a, b) => {
                let operands = [a, b].map(|it| self.evaluate(it, depth));
                self.binary(term, op, ty, [a, b], &operands)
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
        let size = i64::from(self.launch.size[dimension]);
        let (local, group) = match query {
            Query::LocalSize => return Lanes::Same(size),
            Query::GroupCount => return Lanes::Same(self.launch.group_count[dimension].into()),
            Query::LocalId => (1, 0),
            Query::GroupId => (0, 1),
            Query::GlobalId => (1, size),
        };
        let ids = (0..self.launch.lanes()).map(|lane| {
            let item = self.launch.work_item(lane);
            local * i64::from(item.local[dimension]) + group * i64::from(item.group[dimension])
        });
        let known = &self.ids[query as usize][dimension];
        known.get_or_init(|| Lanes::Each(ids.collect()).simplified()).clone()
    }

    fn load(&mut self, term: Term, address: Term, stored: Term, depth: u32) -> Lanes {
        let stored = self.trace.dependencies(stored);
        if stored.any(Dependencies::UNKNOWN) {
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
        let is_chosen_mask =
            |it: Dependencies| it.any(Dependencies::INPUT) && !it.any(Dependencies::LOCAL_IDS);
        match op {
            Op::Less | Op::Equal => self.compare(term, op, ty, terms, [a, b]).simplified(),
            // The host's masks and bit tables have a shape that made-up values lack.
            Op::BitAnd | Op::BitOr | Op::ShiftRight
                if self.needs[term.index()] == Need::Address
                    && dependencies.into_iter().any(is_chosen_mask)
                    && dependencies.iter().any(|it| it.any(Dependencies::IDS)) =>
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
        let is_own_data = self.trace.dependencies(term).any(Dependencies::ITEM_DATA);
        let has_constant = terms.iter().any(|&it| self.trace.terms.as_constant(it).is_some());
        // Data that equals a variable is often a key, which one work-item finds.
        let may_toss = op == Op::Less || has_constant;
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

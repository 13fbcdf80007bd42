//! Computes terms for all lanes, and makes up the inputs.
//!
//! Data that differs between work-items is a large number that depends on its address, and a
//! comparison of it is a coin toss. Where it is part of an address it is 0 or 1 instead, which
//! any table has room for.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Lanes, Need, Replay, UNKNOWN};
use crate::flow::arithmetic::Op;
use crate::flow::launch::Inputs;
use crate::flow::sources::Sources;
use crate::flow::term::{Node, ObjectId, Query, Term};
use crate::types::Scalar;

/// Objects lie this many bits apart.
const OBJECT_BITS: u32 = 44;
/// Made-up data is at least this large.
const DATA: i64 = 1 << 24;
/// Primes whose differences are large too.
const LARGE: [i64; 8] = [1021, 1697, 2411, 3187, 3917, 4703, 5531, 6397];

fn scramble(parts: impl std::hash::Hash) -> i64 {
    let hash = FxBuildHasher.hash_one(parts);
    ((hash ^ (hash >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24) as i64
}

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

    /// Numbers that are equal where a stored value is the same, as far as that can be told.
    pub fn identity(&mut self, term: Term) -> Lanes {
        let mut inner = term;
        while let Node::Convert(_, converted) = self.trace.terms[inner] {
            inner = converted;
        }
        let is_simple = matches!(self.trace.terms[inner], Node::Load(..) | Node::Argument(_))
            || !self.trace.sources(inner).any(Sources::INPUT);
        let value = if is_simple { self.value(inner) } else { Lanes::UNKNOWN };
        if value.any(|it| it == UNKNOWN) { self.fingerprint(inner) } else { value }
    }

    /// Numbers that differ wherever the term's sources do.
    fn fingerprint(&self, term: Term) -> Lanes {
        let sources = self.trace.sources(term);
        let seed = scramble((term, sources.innermost_loop().map(|depth| self.began[depth])));
        self.by_work_item(sources, seed)
    }

    fn by_work_item(&self, mut sources: Sources, seed: i64) -> Lanes {
        if sources.any(Sources::DIFFERS_IN_SUB_GROUP) {
            sources |= Sources::IDS;
        }
        if !sources.any(Sources::IDS) {
            return Lanes::Same(seed);
        }
        let weights = |id: fn(usize) -> Sources, shift: usize| -> [i64; 3] {
            std::array::from_fn(|it| i64::from(sources.any(id(it))) << (10 * it + shift))
        };
        let (local, group) = (weights(Sources::local_id, 0), weights(Sources::group_id, 30));
        let items = self.work_items.iter().map(|item| {
            let part = |it: usize| {
                i64::from(item.local[it]) * local[it] + i64::from(item.group[it] & 1023) * group[it]
            };
            scramble(seed ^ (part(0) + part(1) + part(2)))
        });
        Lanes::Each(items.collect())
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
        let changed = self.trace.sources(term).innermost_loop().map_or(0, |it| self.began[it]);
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
            Node::Mix(..) => self.unmodelled(term),
            _ => Lanes::UNKNOWN,
        }
    }

    fn query(&mut self, query: Query, dimension: usize) -> Lanes {
        let size = i64::from(self.launch.size[dimension]);
        let (local, group) = match query {
            Query::LocalSize => return Lanes::Same(size),
            Query::GroupCount => return Lanes::Same(self.launch.group_count[dimension].into()),
            Query::LocalId => (1, 0),
            Query::GroupId => (0, 1),
            Query::GlobalId => (1, size),
        };
        let ids = self.work_items.iter().map(|item| {
            local * i64::from(item.local[dimension]) + group * i64::from(item.group[dimension])
        });
        let known = &mut self.ids[query as usize][dimension];
        known.get_or_insert_with(|| Lanes::Each(ids.collect()).simplified()).clone()
    }

    /// A value that the host chooses.
    fn input(&self, term: Term, number: i64) -> i64 {
        match (self.launch.switches, self.launch.inputs) {
            (Some(value), _) if self.needs[term.index()] != Need::Address => value,
            (_, Inputs::Near(base)) => base + number % 5,
            (_, Inputs::PowersOfTwo(least)) => least << (number / 2).min(2),
            (_, Inputs::Large) => LARGE[(number % 8) as usize] + 7002 * (number / 8 % 64),
        }
    }

    fn made_up(&self, term: Term, identity: &Lanes) -> Lanes {
        let is_own = self.trace.sources(term).any(Sources::ITEM_DATA);
        let is_index = self.needs[term.index()] == Need::Address;
        identity.map(|it| match it {
            UNKNOWN => UNKNOWN,
            _ if is_own && is_index => it & 1,
            _ if is_own => DATA + it % (64 * DATA),
            _ => self.input(term, it),
        })
    }

    fn load(&mut self, term: Term, address: Term, stored: Term, depth: u32) -> Lanes {
        let stored = self.trace.sources(stored);
        if stored.any(Sources::UNKNOWN) {
            return Lanes::UNKNOWN;
        }
        let addresses = match self.trace.terms[address] {
            Node::Mix(..) => self.fingerprint(address),
            _ => self.evaluate(address, depth),
        };
        let identity =
            addresses.zip_known(&self.by_work_item(stored, 0), |a, b| Some(scramble((a, b))));
        self.made_up(term, &identity)
    }

    fn unmodelled(&self, term: Term) -> Lanes {
        let sources = self.trace.sources(term);
        // A function of the ids alone may well single out one work-item.
        let follows_ids = sources.any(Sources::IDS) && !sources.any(Sources::DATA);
        if follows_ids || sources.any(Sources::UNKNOWN) {
            return Lanes::UNKNOWN;
        }
        self.made_up(term, &self.fingerprint(term))
    }

    fn binary(
        &self,
        term: Term,
        op: Op,
        ty: Scalar,
        terms: [Term; 2],
        [a, b]: &[Lanes; 2],
    ) -> Lanes {
        let sources = terms.map(|it| self.trace.sources(it));
        let is_chosen_mask = |it: Sources| it.any(Sources::INPUT) && !it.any(Sources::LOCAL_IDS);
        match op {
            Op::Less | Op::Equal => self.compare(term, op, ty, terms, [a, b]).simplified(),
            // The host's masks and bit tables have a shape that made-up values lack.
            Op::BitAnd | Op::BitOr | Op::ShiftRight
                if self.needs[term.index()] == Need::Address
                    && sources.into_iter().any(is_chosen_mask)
                    && sources.iter().any(|it| it.any(Sources::IDS)) =>
            {
                Lanes::UNKNOWN
            }
            // These two make up most addresses, and are worth a loop of their own.
            Op::Add => a.zip_known(b, |a, b| Some(ty.wrap(a.wrapping_add(b)))),
            Op::Multiply => a.zip_known(b, |a, b| Some(ty.wrap(a.wrapping_mul(b)))),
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
        let is_own_data = self.trace.sources(term).any(Sources::ITEM_DATA);
        let has_constant = terms.iter().any(|&it| self.trace.terms.as_constant(it).is_some());
        // Data that equals a variable is often a key, which one work-item finds.
        let may_toss = op == Op::Less || has_constant;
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

fn negation(value: i64) -> i64 {
    if value == UNKNOWN { UNKNOWN } else { i64::from(value == 0) }
}

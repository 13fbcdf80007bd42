//! Makes up the values that the source does not determine.
//!
//! Data that differs between work-items is a large number that depends on its address, and a
//! comparison of it is a coin toss. Where it is part of an address it is 0 or 1 instead, which
//! any table has room for.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Lanes, Need, Replay, UNKNOWN};
use crate::dependencies::Dependencies;
use crate::term::{Node, Query, Term};

/// Made-up data is at least this large.
pub(super) const DATA: i64 = 1 << 24;

pub(super) fn scramble(parts: impl std::hash::Hash) -> i64 {
    let hash = FxBuildHasher.hash_one(parts);
    ((hash ^ (hash >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24) as i64
}

impl Replay<'_> {
    /// Numbers that are equal where a stored value is the same, as far as that can be told.
    pub fn identity(&mut self, term: Term) -> Lanes {
        let mut inner = term;
        while let Node::Convert(_, converted) = self.trace.terms[inner] {
            inner = converted;
        }
        let is_simple = matches!(self.trace.terms[inner], Node::Load(..) | Node::Argument { .. })
            || !self.trace.dependencies(inner).intersects(Dependencies::INPUT);
        let value = if is_simple { self.value(inner) } else { Lanes::UNKNOWN };
        if value.any(|it| it == UNKNOWN) { self.fingerprint(inner) } else { value }
    }

    /// Numbers that differ wherever the term's dependencies do.
    pub(super) fn fingerprint(&self, term: Term) -> Lanes {
        let dependencies = self.trace.dependencies(term);
        let seed = scramble((term, dependencies.innermost_loop().map(|depth| self.began[depth])));
        self.by_work_item(dependencies, seed)
    }

    fn by_work_item(&self, mut dependencies: Dependencies, seed: i64) -> Lanes {
        const ID_BITS: usize = 10;
        if dependencies.intersects(Dependencies::DIFFERS_IN_SUB_GROUP) {
            dependencies |= Dependencies::IDS;
        }
        if !dependencies.intersects(Dependencies::IDS) {
            return Lanes::Same(seed);
        }
        let mut packed = Lanes::Same(seed);
        for dimension in 0..3 {
            for (query, source, place) in [
                (Query::LocalId, Dependencies::local_id(dimension), dimension),
                (Query::GroupId, Dependencies::group_id(dimension), dimension + 3),
            ] {
                if dependencies.intersects(source) {
                    let pack = |all, id: i64| all ^ (id % (1 << ID_BITS)) << (ID_BITS * place);
                    packed = packed.zip(&self.query(query, dimension), pack);
                }
            }
        }
        packed.map(scramble)
    }

    /// A value that the host chooses.
    pub(super) fn input(&self, number: i64) -> i64 {
        self.scenario.inputs.value(number as usize)
    }

    fn made_up(&self, term: Term, identity: &Lanes) -> Lanes {
        let is_own = self.trace.dependencies(term).intersects(Dependencies::ITEM_DATA);
        let is_index = self.needs[term.index()] == Need::Address;
        identity.map(|it| match it {
            UNKNOWN => UNKNOWN,
            _ if is_own && is_index => it & 1,
            _ if is_own => DATA + it % (64 * DATA),
            _ => self.input(it),
        })
    }

    /// What is loaded from `addresses`, where the kernel has stored values with these dependencies.
    pub(super) fn loaded(&self, term: Term, addresses: &Lanes, stored: Dependencies) -> Lanes {
        let stores = self.by_work_item(stored, 0);
        self.made_up(term, &addresses.zip_known(&stores, |a, b| Some(scramble((a, b)))))
    }

    pub(super) fn unmodelled(&self, term: Term) -> Lanes {
        let dependencies = self.trace.dependencies(term);
        // A function of the ids alone may well single out one work-item.
        let follows_ids = dependencies.intersects(Dependencies::IDS)
            && !dependencies.intersects(Dependencies::DATA);
        if follows_ids || dependencies.intersects(Dependencies::HIDDEN) {
            return Lanes::UNKNOWN;
        }
        self.made_up(term, &self.fingerprint(term))
    }
}

//! The work-item functions. What the launch is known to fix becomes a constant.

use cllint_front::types::Scalar;

use super::Walker;
use crate::arithmetic::Op;
use crate::builtin_effects::BuiltinEffect;
use crate::dependencies::Dependencies;
use crate::term::{Node, Query, Term};

impl Walker<'_> {
    /// `None` for any other builtin.
    pub(super) fn id(&mut self, effect: BuiltinEffect, arguments: &[Term]) -> Option<Term> {
        let dimension = match (effect, arguments) {
            (
                BuiltinEffect::Query(_)
                | BuiltinEffect::EnqueuedLocalSize
                | BuiltinEffect::GlobalOffset,
                &[it],
            ) => {
                let Some(it @ 0..3) = self.trace.terms.as_constant(it) else {
                    self.trace.dimensions = 3;
                    return Some(Term::UNKNOWN);
                };
                self.trace.dimensions = self.trace.dimensions.max(it as usize + 1);
                it as usize
            }
            _ => 0,
        };
        Some(match effect {
            BuiltinEffect::Query(query) => {
                self.trace.asks_about_groups |=
                    !matches!(query, Query::GlobalId | Query::GlobalSize);
                self.offset_query(query, dimension)
            }
            BuiltinEffect::EnqueuedLocalSize => {
                self.trace.asks_about_groups = true;
                self.known_or_asked(self.trace.launch.local[dimension], Query::LocalSize, dimension)
            }
            BuiltinEffect::GlobalOffset => self.global_offset(dimension),
            BuiltinEffect::LinearId(id) => self.linear_id(id),
            BuiltinEffect::SubGroupCount => self.sub_group_count(),
            BuiltinEffect::Elect => {
                // It is the first work-item that gets here, which need not be the first of all.
                let differs = Dependencies::DIFFERS_IN_SUB_GROUP | Dependencies::UNKNOWN;
                self.terms().add(Node::Havoc(differs))
            }
            BuiltinEffect::Uniform => self.terms().add(Node::Havoc(Dependencies::EXCHANGED)),
            _ => return None,
        })
    }

    fn offset_query(&mut self, query: Query, dimension: usize) -> Term {
        let offset =
            if query == Query::GlobalId { self.global_offset(dimension) } else { Term::ZERO };
        let value = self.query(query, dimension);
        self.terms().binary(Op::Add, Scalar::ULong, value, offset)
    }

    /// One that is not known counts as a further argument.
    fn global_offset(&mut self, dimension: usize) -> Term {
        match self.trace.launch.offset[dimension] {
            Some(offset) => self.terms().constant(offset as i64),
            None => {
                self.terms().add(Node::Argument { parameter: u16::MAX, offset: dimension as u32 })
            }
        }
    }

    fn query(&mut self, query: Query, dimension: usize) -> Term {
        let launch = &self.trace.launch;
        let (local, global, groups) =
            (launch.local[dimension], launch.global[dimension], launch.groups(dimension));
        let known = match query {
            Query::LocalId if local == Some(1) => Some(0),
            Query::GroupId if groups == Some(1) => Some(0),
            Query::GlobalId if groups == Some(1) => return self.query(Query::LocalId, dimension),
            Query::GlobalId if local == Some(1) => return self.query(Query::GroupId, dimension),
            Query::LocalId | Query::GroupId | Query::GlobalId => None,
            Query::LocalSize => match local.zip(global) {
                Some((local, global)) if global % local != 0 => {
                    return self.size_of_ragged_group(local, global, dimension);
                }
                _ => local,
            },
            Query::GroupCount => groups,
            Query::GlobalSize => global,
            Query::SubGroupId | Query::SubGroupLocalId | Query::SubGroupSize => {
                let size = launch.sub_group.filter(|_| query == Query::SubGroupSize);
                self.trace.asks_about_sub_groups = true;
                size
            }
        };
        self.known_or_asked(known, query, dimension)
    }

    fn known_or_asked(&mut self, known: Option<u64>, query: Query, dimension: usize) -> Term {
        match known {
            Some(value) => self.terms().constant(value as i64),
            None => self.terms().add(Node::Query(query, dimension as u8)),
        }
    }

    /// With a range of 1000 and groups of 64, the last group has 40 work-items.
    fn size_of_ragged_group(&mut self, local: u64, global: u64, dimension: usize) -> Term {
        let group = self.query(Query::GroupId, dimension);
        let terms = self.terms();
        let [local, global] = [local, global].map(|it| terms.constant(it as i64));
        let start = terms.binary(Op::Multiply, Scalar::ULong, group, local);
        let rest = terms.binary(Op::Subtract, Scalar::ULong, global, start);
        terms.binary(Op::Min, Scalar::ULong, local, rest)
    }

    fn linear_id(&mut self, id: Query) -> Term {
        self.trace.asks_about_groups |= id == Query::LocalId;
        self.trace.dimensions = 3;
        let size = if id == Query::LocalId { Query::LocalSize } else { Query::GlobalSize };
        (0..3).rfold(Term::ZERO, |outer, dimension| {
            let (size, own) = (self.query(size, dimension), self.query(id, dimension));
            let start = self.terms().binary(Op::Multiply, Scalar::ULong, outer, size);
            self.terms().binary(Op::Add, Scalar::ULong, own, start)
        })
    }

    fn sub_group_count(&mut self) -> Term {
        self.trace.asks_about_groups = true;
        let [width, height, depth] = [0, 1, 2].map(|it| self.query(Query::LocalSize, it));
        let size = self.query(Query::SubGroupSize, 0);
        let mut compute = |op, a, b| self.terms().binary(op, Scalar::UInt, a, b);
        let area = compute(Op::Multiply, width, height);
        let (count, spare) =
            (compute(Op::Multiply, area, depth), compute(Op::Subtract, size, Term::ONE));
        let padded = compute(Op::Add, count, spare);
        compute(Op::Divide, padded, size)
    }
}

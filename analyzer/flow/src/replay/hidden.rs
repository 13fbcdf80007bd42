//! The terms that no replay can compute, such as an index that an atomic function yields.

use cllint_base::id::IndexVec;

use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::linear::Linear;
use crate::term::{Node, Term};
use crate::trace::{Access, Event, Trace};

/// By term. It errs toward `false`.
pub struct Hidden(IndexVec<Term, bool>);

impl Hidden {
    pub fn of(trace: &Trace) -> Self {
        let (terms, mut hidden) = (&trace.terms, IndexVec::with_capacity(trace.terms.count()));
        for term in (0..terms.count()).map(Term::new) {
            let has = |bits| terms.dependencies(term).intersects(bits);
            let is_hidden = match terms[term] {
                Node::Havoc(_) | Node::MaybeOpaque(..) => has(Dependencies::HIDDEN),
                Node::Opaque(..) => {
                    has(Dependencies::HIDDEN) || has(Dependencies::IDS) && !has(Dependencies::DATA)
                }
                Node::Load(address, stored) => {
                    stored.intersects(Dependencies::HIDDEN)
                        || hidden[address] && !matches!(terms[address], Node::Opaque(..))
                }
                Node::Binary(Op::BitAnd | Op::Remainder, ..) if has(Dependencies::ITEM_DATA) => {
                    false
                }
                Node::Binary(_, _, a, b) => hidden[a] || hidden[b],
                Node::Select(_, a, b) | Node::And(a, b) | Node::Or(a, b) => hidden[a] && hidden[b],
                Node::Convert(_, a) | Node::Within(a, _) | Node::Not(a) => hidden[a],
                Node::Last { value, .. } => hidden[value],
                Node::Carried { first, .. } => hidden[first] && Linear::step(terms, term).is_some(),
                _ => false,
            };
            hidden.push(is_hidden);
        }
        Self(hidden)
    }

    /// Whether a replay can never tell that a work-item makes the access, or where.
    pub fn hides(&self, trace: &Trace, event: &Event, access: &Access) -> bool {
        const NEAREST: usize = 64;
        let conditions = trace.conditions(event.guard).take(NEAREST).map(|it| it.condition);
        access.rows.into_iter().chain([access.address]).chain(conditions).any(|it| self.0[it])
    }
}

//! The names by which an id gets into an address.

use cllint_base::token::{TokenId, TokenRange};
use rustc_hash::FxHashMap;

use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::term::{Node, Term};
use crate::trace::{Origin, Trace};

#[derive(Clone, Copy, Debug, Default)]
pub struct Lead {
    /// The variable that holds the id, or else the call that gives it.
    pub id: Option<TokenRange>,
    /// A variable that it is multiplied by.
    pub factor: Option<TokenId>,
    /// Whether it is a remainder of the id that is multiplied.
    pub wraps: bool,
}

pub(super) fn origins(trace: &Trace) -> FxHashMap<Term, Origin> {
    // A variable's name says more than the call whose result it holds.
    let (variables, calls): (Vec<_>, Vec<_>) =
        trace.origins.iter().rev().copied().partition(|it| matches!(it.1, Origin::Variable(_)));
    FxHashMap::from_iter(calls.into_iter().chain(variables))
}

/// Follows the address down to the id of one dimension.
pub(super) fn lead(
    trace: &Trace,
    origins: &FxHashMap<Term, Origin>,
    address: Term,
    dimension: usize,
) -> Lead {
    let ids = |term| trace.dependencies(term) & Dependencies::IDS;
    let own = Dependencies::local_id(dimension) | Dependencies::group_id(dimension);
    let (mut lead, mut term) = (Lead::default(), address);
    // Only a loop's operand comes later than its term.
    let towards_id = |term: Term| {
        let operands = trace.terms[term].operands().into_iter();
        let mut leading = operands.filter(|&it| it < term && ids(it).intersects(own));
        leading
            .clone()
            .find(|&it| ids(it).intersects(Dependencies::local_id(dimension)))
            .or(leading.next())
    };
    while let Some(inner) = towards_id(term) {
        lead.wraps |=
            lead.factor.is_some() && matches!(trace.terms[term], Node::Binary(Op::Remainder, ..));
        if let Node::Binary(Op::Multiply, _, a, b) = trace.terms[term] {
            let other = trace.terms.unconverted(if a == inner { b } else { a });
            if let Some(&Origin::Variable(name)) =
                origins.get(&other).filter(|_| other > Term::UNSET)
            {
                lead.factor.get_or_insert(name);
            }
        }
        match origins.get(&inner).filter(|_| own.contains(ids(inner))) {
            Some(&Origin::Variable(name)) => lead.id = Some(name.into()),
            Some(&Origin::Call(call)) => lead.id = lead.id.or(Some(call)),
            None => {}
        }
        term = inner;
    }
    lead
}

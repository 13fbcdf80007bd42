//! Indices that the author has limited, but too loosely: `i <= N`, `min(i, N)` or `i % (N + 2)` for
//! `N` elements. The limit says which values the author expects, so no witness is needed.

use cllint_flow::arithmetic::Op;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::linear::Linear;
use cllint_flow::term::{Node, Term, Terms};
use cllint_flow::trace::{Event, Trace};

/// What one of the conditions on the way to a subscript says about its index.
enum Claim {
    AtMost(i64),
    /// It bounds the index from below, or is about something else.
    Nothing,
    /// It may keep the index inside in a way that is not understood.
    Unclear,
}

/// Whether the limits on an index let it be `length`.
pub(super) fn admit_end(trace: &Trace, event: &Event, position: Term, length: u64) -> bool {
    let (terms, length) = (&trace.terms, length as i64);
    let index = terms.unconverted(position);
    let dependencies = terms.dependencies(index);
    if length < 2 || !dependencies.intersects(Dependencies::INPUT | Dependencies::IDS) {
        return false;
    }
    let own = own_limit(terms, index, length);
    if own.is_none() && !is_free(terms, index) {
        return false;
    }
    let Some(conditions) = trace.conjuncts(event.guard) else { return false };
    let mut limit = own.unwrap_or(i64::MAX);
    for (condition, truth) in conditions {
        match claim(terms, index, condition, truth) {
            Claim::AtMost(most) => limit = limit.min(most),
            Claim::Nothing => {}
            Claim::Unclear => return false,
        }
    }
    // A far limit on an input is a check of something else, but work-items step all the way to it.
    let is_stepped = dependencies.intersects(Dependencies::LOOPS)
        && !dependencies.intersects(Dependencies::INPUT);
    limit == length || (limit > length && limit < i64::MAX && is_stepped)
}

/// The limit that an index has by the way in which it is computed, or `length` if it goes beyond.
fn own_limit(terms: &Terms, index: Term, length: i64) -> Option<i64> {
    let (op, operand, constant) = with_constant(terms, index)?;
    match op {
        Op::Max if constant < length => {
            let (Op::Min, operand, most) = with_constant(terms, operand)? else { return None };
            is_free(terms, operand).then_some(most)
        }
        Op::Min => {
            let raised = with_constant(terms, operand).filter(|it| it.0 == Op::Max);
            is_free(terms, raised.map_or(operand, |it| it.1)).then_some(constant)
        }
        Op::BitAnd => is_free(terms, operand).then_some(constant),
        Op::Remainder => {
            let is_own = terms
                .dependencies(operand)
                .intersects(Dependencies::GROUP_IDS | Dependencies::ITEM_DATA);
            (is_own && is_free(terms, operand)).then(|| constant.saturating_sub(1).min(length))
        }
        _ => None,
    }
}

/// An operation on something and a constant, which comes second unless the order is of no account.
fn with_constant(terms: &Terms, term: Term) -> Option<(Op, Term, i64)> {
    let Node::Binary(op, _, a, b) = terms[term] else { return None };
    match (terms.as_constant(a), terms.as_constant(b)) {
        (_, Some(constant)) => Some((op, terms.unconverted(a), constant)),
        (Some(constant), _) if op != Op::Remainder => Some((op, terms.unconverted(b), constant)),
        _ => None,
    }
}

/// Whether nothing in the way a value is computed keeps it small, or makes it skip numbers.
/// A local id alone is kept small by the size of its group.
fn is_free(terms: &Terms, value: Term) -> bool {
    Linear::of(terms, value).atoms.iter().any(|&(atom, factor)| {
        let dependencies = terms.dependencies(atom);
        factor == 1
            && match terms[atom] {
                Node::Query(..) => dependencies.intersects(Dependencies::GROUP_IDS),
                Node::Carried { first, .. } => {
                    let start = terms[terms.unconverted(first)];
                    matches!(start, Node::Query(..)) && Linear::step(terms, atom).is_some()
                }
                node => matches!(node, Node::Argument { .. } | Node::Load(..) | Node::Opaque(..)),
            }
    })
}

fn claim(terms: &Terms, index: Term, condition: Term, truth: bool) -> Claim {
    if let Node::Binary(Op::Less, ty, a, b) = terms[condition]
        && ty.is_integer()
    {
        let [a, b] = [a, b].map(|side| terms.unconverted(side));
        match (terms[a], terms[b], truth) {
            (_, Node::Constant(end), true) if a == index => {
                return Claim::AtMost(end.saturating_sub(1));
            }
            (Node::Constant(most), _, false) if b == index => return Claim::AtMost(most),
            (_, Node::Constant(_), false) if a == index => return Claim::Nothing,
            (Node::Constant(_), _, true) if b == index => return Claim::Nothing,
            _ if a == index || b == index => return Claim::Unclear,
            _ => {}
        }
    }
    let (own, other) = (terms.dependencies(index), terms.dependencies(condition));
    let made_of = own.intersection(Dependencies::INPUT | Dependencies::LOOPS | Dependencies::IDS);
    if other.intersects(made_of) && !other.is_edge_check() {
        Claim::Unclear
    } else {
        Claim::Nothing
    }
}

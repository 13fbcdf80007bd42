//! What it takes for two accesses to collide, as formulas.

use cllint_flow::algebra::{Formula, Interval, Polynomial};
use cllint_flow::dependencies::Dependencies;
use cllint_flow::symbolic::{Moment, Symbolic, Who};
use cllint_flow::term::{Node, ObjectId, Term};
use cllint_flow::trace::{AccessKind, GuardId, Trace};

use super::Use;

/// Where an access goes: the offset in its object, and an image's row and slice.
pub(super) fn place(
    symbolic: &mut Symbolic<'_>,
    used: &Use<'_>,
    moment: Moment,
) -> [Polynomial; 3] {
    let offset = symbolic.raw(used.access.address, moment) - i128::from(used.object.start());
    let [row, slice] = used.access.rows.map(|it| symbolic.value(it, moment));
    [offset, row, slice]
}

/// Runs of `sizes` bytes, whose starts differ by `distance`, share a byte. Also yields whether
/// they then start together.
pub(super) fn overlap(
    symbolic: &mut Symbolic<'_>,
    distance: &Polynomial,
    sizes: [i128; 2],
) -> (Formula, bool) {
    let allowed = Interval::new(1 - sizes[0], sizes[1] - 1);
    if symbolic.variables.range(distance).meet(allowed).is_empty() {
        return (Formula::FALSE, true);
    }
    let step = distance.content();
    if step == 0 {
        return (Formula::TRUE, distance.as_constant() == Some(0));
    }
    let least = allowed.low + (distance.constant - allowed.low).rem_euclid(step);
    match (allowed.high - least).div_euclid(step) {
        ..0 => (Formula::FALSE, true),
        0 => (Formula::equal(distance, &least.into()), least == 0),
        more => (Formula::equal(distance, &(symbolic.slack(more).scaled(step) + least)), false),
    }
}

/// A pointer that may lead into several objects is in this one.
pub(super) fn is_in_object(symbolic: &Symbolic<'_>, offset: &Polynomial) -> Formula {
    let half = 1i128 << (ObjectId::BITS - 1);
    Formula::all([
        symbolic.variables.less(&(-half).into(), offset),
        symbolic.variables.less(offset, &half.into()),
    ])
}

/// All that a collision takes besides the guards and one address.
pub(super) fn is_harmful(
    symbolic: &mut Symbolic<'_>,
    pair: [&Use<'_>; 2],
    moments: [Moment; 2],
    is_aligned: bool,
) -> Formula {
    let (other, [a, b]) = (symbolic.who(moments[1]), pair.map(|it| it.access));
    // Any work-item may carry out a copy.
    if other == Who::Neighbour && (a.is_copy() || b.is_copy()) {
        return Formula::TRUE;
    }
    let mut conditions = vec![symbolic.are_distinct(other)];
    if (a.kind, b.kind) == (AccessKind::Write, AccessKind::Write) && a.size == b.size && is_aligned
    {
        conditions.push(Values { symbolic, moments, steps_left: 48 }.may_differ(a.value, b.value));
    }
    if let Some(width) = symbolic.trace.launch.lock_step.filter(|_| other == Who::Neighbour) {
        conditions.push(is_out_of_step(symbolic, pair, moments, width.into()));
    }
    Formula::all(conditions)
}

/// Work-items in step still collide within one instruction, and run an `if` and its `else` in any order.
fn is_out_of_step(
    symbolic: &mut Symbolic<'_>,
    [a, b]: [&Use<'_>; 2],
    moments: [Moment; 2],
    width: i128,
) -> Formula {
    let [first, second] = [Who::First, Who::Neighbour].map(|it| {
        let id = symbolic.linear_id(it);
        symbolic.variables.floor(&id, width)
    });
    let is_at_once =
        a.index == b.index || are_alternatives(symbolic.trace, a.event.guard, b.event.guard);
    let [own, others] = moments.map(|it| Vec::from_iter(symbolic.iterations(it)));
    let common = own.iter().rev().zip(others.iter().rev()).filter(|(a, b)| a.0 == b.0);
    let in_one_iteration = common.map(|(a, b)| Formula::equal(a.1, b.1));
    let at_once = Formula::all(in_one_iteration.chain([Formula::Constant(is_at_once)]));
    Formula::any([Formula::unequal(&first, &second), at_once])
}

fn are_alternatives(trace: &Trace, a: GuardId, b: GuardId) -> bool {
    let depth = trace[trace.common_guard(a, b)].depth + 1;
    let [a, b] = [a, b]
        .map(|it| trace.conditions(it).find(|it| it.depth == depth).and_then(|it| it.written));
    a.is_some() && a == b
}

/// Compares what two writes store. Writes of equal values are no race.
struct Values<'s, 'a> {
    symbolic: &'s mut Symbolic<'a>,
    moments: [Moment; 2],
    steps_left: usize,
}

impl Values<'_, '_> {
    fn may_differ(&mut self, a: Term, b: Term) -> Formula {
        let trace = self.symbolic.trace;
        let dependencies = trace.dependencies(a) | trace.dependencies(b);
        let is_integer = |it| {
            matches!(trace.terms[it], Node::Constant(_) | Node::Address(..))
                || trace.terms.type_of(it).is_some_and(|ty| ty.is_integer())
        };
        let is_exact = !dependencies
            .intersects(Dependencies::DATA | Dependencies::OPAQUE | Dependencies::HIDDEN);
        if is_integer(a) && is_integer(b) && is_exact {
            let [a, b] =
                [(a, 0), (b, 1)].map(|(term, side)| self.symbolic.raw(term, self.moments[side]));
            return Formula::unequal(&a, &b);
        }
        self.steps_left = self.steps_left.saturating_sub(1);
        match (trace.terms[a], trace.terms[b]) {
            (Node::Float(a), Node::Float(b)) => Formula::Constant(a != b),
            (Node::Load(a, stored), Node::Load(b, other))
                if (stored | other).is_empty() && self.steps_left > 0 =>
            {
                self.may_differ(a, b)
            }
            _ if a != b => Formula::TRUE,
            (
                node @ (Node::Opaque(..)
                | Node::Insert(..)
                | Node::Convert(..)
                | Node::Binary(..)
                | Node::Select(..)
                | Node::Not(_)),
                _,
            ) if self.steps_left > 0 && dependencies.intersects(Dependencies::IDS) => {
                let mut operands = node.operands();
                operands.dedup();
                Formula::any(operands.into_iter().map(|it| self.may_differ(it, it)))
            }
            _ => self.sources_differ(a),
        }
    }

    fn sources_differ(&self, term: Term) -> Formula {
        let (symbolic, trace) = (&*self.symbolic, self.symbolic.trace);
        let (dependencies, other) = (trace.dependencies(term), symbolic.who(self.moments[1]));
        let is_shared = dependencies.intersects(Dependencies::MUTABLE | Dependencies::EXCHANGED);
        let by_sub_group = Dependencies::DIFFERS_BY_SUB_GROUP | Dependencies::DIFFERS_IN_SUB_GROUP;
        if dependencies.intersects(Dependencies::UNKNOWN | by_sub_group)
            || is_shared && other == Who::Stranger
        {
            return Formula::TRUE;
        }
        let (a, b) = (symbolic.ids(Who::First), symbolic.ids(other));
        let mut cases = Vec::new();
        for dimension in 0..3 {
            if dependencies.intersects(Dependencies::local_id(dimension)) {
                cases.push(Formula::unequal(&a.local[dimension], &b.local[dimension]));
            }
            if dependencies.intersects(Dependencies::group_id(dimension)) {
                cases.push(Formula::unequal(&a.group[dimension], &b.group[dimension]));
            }
        }
        for (of, number) in symbolic.iterations(self.moments[0]) {
            let changes =
                is_shared || dependencies.intersects(Dependencies::iteration(trace[of].depth));
            if changes && trace[of].terms.contains(&term) {
                let other = symbolic.iterations(self.moments[1]).find(|it| it.0 == of);
                cases.push(other.map_or(Formula::TRUE, |it| Formula::unequal(number, it.1)));
            }
        }
        Formula::any(cases)
    }
}

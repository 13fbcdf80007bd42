//! The variables that a loop changes, as functions of the iteration's number.

use cllint_front::types::Scalar;

use super::{Identity, Iteration, Meaning, Moment, Symbolic};
use crate::algebra::{Formula, Interval, Polynomial};
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::linear::Linear;
use crate::term::{Node, Term};

impl Symbolic<'_> {
    fn iteration_of(&self, carried: Term, moment: Moment) -> Option<Iteration> {
        let iteration = self.moments[moment].iteration.as_ref()?;
        self.trace[iteration.of].carried.contains(&carried).then(|| iteration.clone())
    }

    /// The term that gives a `Carried` its value, in the first iteration or from the one before.
    pub(super) fn source_of_carried(&self, term: Term, moment: Moment) -> Option<(Term, Moment)> {
        let Node::Carried { first, next, .. } = self.trace.terms[term] else { return None };
        let iteration = self.iteration_of(term, moment)?;
        match iteration.previous {
            Some(previous) => Some((next, previous)),
            None => (iteration.number.as_constant() == Some(0)).then_some((first, iteration.outer)),
        }
    }

    pub(super) fn carried(&mut self, term: Term, moment: Moment) -> Option<Polynomial> {
        let Node::Carried { first, .. } = self.trace.terms[term] else { return None };
        let iteration = self.iteration_of(term, moment)?;
        let ty = self.trace.terms.type_of(term).filter(|it| it.size() >= 4)?;
        let start = self.converted(first, ty, iteration.outer);
        if let Some(step) = self.step(term, &iteration) {
            return Some(&start + &(&step * &iteration.number));
        }
        if let Some((source, moment)) = self.source_of_carried(term, moment) {
            return Some(self.operand(source, ty, moment));
        }
        self.alternating(term, &start, &iteration)
            .or_else(|| self.geometric(term, start, &iteration, moment))
    }

    /// `i += stride`
    fn step(&mut self, term: Term, iteration: &Iteration) -> Option<Polynomial> {
        let step = Linear::step(&self.trace.terms, term)?;
        let inside = self.enter(iteration.outer, iteration.of, 0.into());
        let mut sum = Polynomial::from(i128::from(step.constant));
        for (atom, factor) in step.atoms {
            let is_computed_anew =
                atom == Term::UNKNOWN || self.trace[iteration.of].terms.contains(&atom);
            let may_change = Dependencies::MUTABLE | Dependencies::HIDDEN;
            if is_computed_anew && self.trace.dependencies(atom).intersects(may_change) {
                return None;
            }
            sum = sum.plus_times(factor.into(), &self.value(atom, inside));
        }
        Some(sum)
    }

    /// `side = 1 - side`, `side ^= 1`, or two pointers that are swapped.
    fn alternating(
        &mut self,
        term: Term,
        start: &Polynomial,
        iteration: &Iteration,
    ) -> Option<Polynomial> {
        let terms = &self.trace.terms;
        let Node::Carried { next, .. } = terms[term] else { return None };
        let is_constant = |it| terms.as_constant(it).is_some();
        let returns = match terms[terms.unconverted(next)] {
            Node::Carried { next: back, .. } => back == term,
            Node::Binary(Op::Subtract, _, a, b) => is_constant(a) && b == term,
            Node::Binary(Op::BitXor, _, a, b) => a == term && is_constant(b),
            _ => false,
        };
        if !returns {
            return None;
        }
        let at_first = self.enter(iteration.outer, iteration.of, 0.into());
        let (other, parity) =
            (self.value(next, at_first), self.variables.modulo(&iteration.number, 2));
        Some(start + &(&(&other - start) * &parity))
    }

    /// `gap *= 2` and `gap >>= 1`
    fn geometric(
        &mut self,
        term: Term,
        start: Polynomial,
        iteration: &Iteration,
        moment: Moment,
    ) -> Option<Polynomial> {
        let terms = &self.trace.terms;
        let Node::Carried { next, .. } = terms[term] else { return None };
        let Node::Binary(op, _, a, b) = terms[terms.unconverted(next)] else { return None };
        let (own, by) =
            if op == Op::Multiply && terms.as_constant(a).is_some() { (b, a) } else { (a, b) };
        let by = terms.as_constant(by).filter(|&it| it > 0 && terms.unconverted(own) == term)?;
        let bits = match op {
            Op::ShiftLeft | Op::ShiftRight if by < 32 => i128::from(by),
            Op::Multiply | Op::Divide if by.count_ones() == 1 => by.ilog2().into(),
            _ => return None,
        };
        let exponent = iteration.number.scaled(bits);
        if matches!(op, Op::ShiftLeft | Op::Multiply) {
            return Some(&start * &self.variables.power_of_two(&exponent));
        }
        if let Some(power @ 1..) = start.as_constant().filter(|it| it.count_ones() == 1) {
            let whole = Polynomial::from(i128::from(power.ilog2()));
            let rest = &whole - &self.variables.minimum(exponent.clone(), whole.clone());
            let (is_left, rest) =
                (self.variables.at_most(&exponent, &whole), self.variables.power_of_two(&rest));
            return Some(self.variables.choice(is_left, rest, 0.into()));
        }
        // Of any other start it is known only that the value moves toward zero.
        let range = self.variables.range(&start).hull(Interval::exactly(0));
        let value = self.unknown(term, moment, range.meet(self.range_of_type(term)));
        let is_first = Formula::all([
            Formula::equal(&iteration.number, &0.into()),
            Formula::equal(&value, &start),
        ]);
        let is_later = Formula::all([
            Formula::less(&0.into(), &iteration.number),
            Formula::any([
                self.variables.less(&start, &0.into()),
                Formula::at_most(&value.scaled(1 << bits), &start),
            ]),
        ]);
        let variable = value.variables().next()?;
        self.variables.define(variable, Formula::any([is_first, is_later]));
        Some(value)
    }

    /// The value in some iteration, which work-items share if they leave the loop together.
    pub(super) fn last(
        &mut self,
        value: Term,
        running: Term,
        moment: Moment,
    ) -> Option<Polynomial> {
        let of = self.trace.loop_id(running)?;
        let parent = self.iterations(moment).next().map(|it| it.0);
        if parent != self.trace[of].parent {
            return None;
        }
        let inside = self.enter(moment, of, 0.into());
        let Identity::Computed(_, owner, numbers) = self.identity_of_computed(running, inside)
        else {
            return None;
        };
        // No term is `ZERO`'s, so this cannot be the identity of `running` itself.
        let identity = Identity::Computed(
            Term::ZERO,
            owner,
            [&numbers[..], &[(of.index() as i128).into()]].concat(),
        );
        let number = match self.unknowns.get(&identity) {
            Some(&known) => known,
            None => self.declare(Meaning::Unknown(running), Interval::from(0), Interval::new(0, 8)),
        };
        self.unknowns.insert(identity, number);
        let at_end = self.enter(moment, of, number.into());
        let ty = self.trace.terms.type_of(value).unwrap_or(Scalar::Long);
        Some(self.converted(value, ty, at_end))
    }
}

//! Runs a loop: all of a short one, the first and last iterations of one that counts, and the
//! start of any other.

use super::{Lanes, Observer, Replay, UNKNOWN, is_true};
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::linear::Linear;
use crate::term::{Node, Term};
use crate::trace::Loop;

/// Enough to halve the largest group, or a made-up argument, down to one.
const MOST_ITERATIONS: usize = 14;
/// The iterations from which the progress of a loop is measured.
const MEASURED: usize = 2;
/// A loop with a constant bound is run in full up to this length.
const SHORT: i64 = 8;

/// A loop that ends when one affine function of its iteration passes another.
struct Count {
    sides: [Term; 2],
    /// It goes on while the sides are equal.
    is_inclusive: bool,
    is_bound_by_host: bool,
}

struct Variable {
    term: Term,
    next: Term,
    is_counter: bool,
    /// Its values in the latest iterations.
    history: Vec<Lanes>,
}

impl Replay<'_> {
    pub(super) fn run_loop(&mut self, repeated: &Loop, observer: &mut impl Observer) {
        let mut variables = self.enter(repeated);
        let results: Vec<_> =
            repeated.results.iter().copied().filter(|&it| self.is_needed(it)).collect();
        results.iter().for_each(|&result| self.set(result, Lanes::UNKNOWN));
        let count = self.count(repeated);
        let limit = self.iteration_limit(repeated, count.is_some(), &variables);
        let leading = self.scenario.iterations.max(MEASURED);
        let (outer, mut distances) = (self.repeating, Vec::new());
        for iteration in 0..limit {
            if !self.is_running() || !self.value(repeated.running).any(is_true) {
                break;
            }
            self.tick(repeated.depth);
            self.run(repeated.events.clone(), observer);
            self.record(&results, repeated);
            observer.end_iteration(self, repeated, iteration == 0);
            if let Some(count) =
                count.as_ref().filter(|_| (leading - MEASURED..leading).contains(&iteration))
            {
                let [a, b] = count.sides.map(|side| self.value(side));
                distances.push(a.zip_known(&b, i64::checked_sub));
            }
            self.advance(&mut variables);
            self.repeating = outer + 1;
            if let Some(count) = count.as_ref().filter(|_| iteration + 1 == leading)
                && let Some(last) = self.last_iterations(repeated, count, &distances)
            {
                observer.count(self.trace, repeated, &last);
                if let Some(length) = skippable(count, &last) {
                    self.fast_forward(&variables, length);
                    observer.skip(self.trace, repeated);
                }
            }
        }
        self.repeating = outer;
        let unfinished = self.value(repeated.running);
        if unfinished.any(|it| it != 0) {
            for &result in &results {
                let value = unfinished.select(&Lanes::UNKNOWN, &self.value(result));
                self.set(result, value);
            }
            observer.skip(self.trace, repeated);
        }
    }

    fn tick(&mut self, depth: usize) {
        self.clock += 1;
        self.began[depth] = self.clock;
    }

    fn enter(&mut self, repeated: &Loop) -> Vec<Variable> {
        let mut variables = Vec::new();
        for &term in &repeated.carried {
            if let Node::Carried { first, next, .. } = self.trace.terms[term]
                && self.is_needed(term)
            {
                let value = self.value(first);
                self.set(term, value.clone());
                let is_counter = Linear::step(&self.trace.terms, term).is_some();
                variables.push(Variable { term, next, is_counter, history: vec![value] });
            }
        }
        variables
    }

    fn record(&mut self, results: &[Term], repeated: &Loop) {
        let running = self.value(repeated.running);
        for &result in results {
            if let Node::Last { value, .. } = self.trace.terms[result] {
                let value = running.select(&self.value(value), &self.value(result));
                self.set(result, value);
            }
        }
    }

    fn advance(&mut self, variables: &mut [Variable]) {
        let values: Vec<_> = variables.iter().map(|variable| self.value(variable.next)).collect();
        for (variable, value) in variables.iter_mut().zip(values) {
            if variable.history.len() > MEASURED {
                variable.history.remove(0);
            }
            variable.history.push(value.clone());
            self.set(variable.term, value);
        }
    }

    fn count(&self, repeated: &Loop) -> Option<Count> {
        let terms = &self.trace.terms;
        let test = repeated.only_test?;
        let (comparison, is_negated) = match terms[test] {
            Node::Not(inner) => (inner, true),
            _ => (test, false),
        };
        let Node::Binary(op, ty, a, b) = terms[comparison] else { return None };
        let is_affine = |side| {
            Linear::of(terms, side).atoms.iter().all(|&(atom, _)| {
                !terms.dependencies(atom).intersects(Dependencies::iteration(repeated.depth))
                    || Linear::step(terms, atom).is_some()
            })
        };
        let dependencies = terms.dependencies(test);
        let counts = op.is_comparison() && ty.is_integer() && is_affine(a) && is_affine(b);
        (counts && !dependencies.intersects(Dependencies::ITEM_DATA)).then_some(Count {
            sides: [a, b],
            is_inclusive: is_negated && op == Op::Less,
            is_bound_by_host: dependencies.intersects(Dependencies::INPUT),
        })
    }

    fn iteration_limit(&self, repeated: &Loop, counts: bool, variables: &[Variable]) -> usize {
        let dependencies = self.trace.dependencies(repeated.only_test.unwrap_or(repeated.running));
        let has_counter = variables.iter().any(|variable| variable.is_counter);
        let is_made_up = dependencies.intersects(Dependencies::ITEM_DATA)
            || (has_counter && dependencies.intersects(Dependencies::INPUT));
        let leading = self.scenario.iterations.max(MEASURED);
        if is_made_up && !counts { leading } else { leading + MOST_ITERATIONS - MEASURED }
    }

    fn last_iterations(
        &mut self,
        repeated: &Loop,
        count: &Count,
        distances: &[Lanes],
    ) -> Option<Lanes> {
        let [first, second] = distances else { return None };
        let last_iterations = first.zip_known(second, |first, second| {
            let progress =
                Some(first.checked_abs()? - second.checked_abs()?).filter(|&it| it > 0)?;
            Some((first.abs() - i64::from(!count.is_inclusive)) / progress)
        });
        Some(self.value(repeated.running).select(&last_iterations, &Lanes::Same(i64::MAX)))
    }

    fn fast_forward(&mut self, variables: &[Variable], length: i64) {
        // The first is `running`, which stays as it is.
        for variable in variables.iter().skip(1) {
            let [first, second, third] = &variable.history[..] else { continue };
            let value = if variable.is_counter {
                second
                    .zip_known(third, |a, b| b.checked_add(b.checked_sub(a)?.checked_mul(length)?))
            } else {
                first.zip_known(third, |a, b| (a == b).then_some(b))
            };
            self.set(variable.term, value);
        }
    }
}

/// How many iterations all work-items can skip. It is even, for the sake of double buffers.
fn skippable(count: &Count, last_iterations: &Lanes) -> Option<i64> {
    let last = *last_iterations.values().iter().min()?;
    let is_long = last != UNKNOWN && last != i64::MAX && (count.is_bound_by_host || last > SHORT);
    is_long.then(|| (last - MEASURED as i64) & !1).filter(|&length| length > 0)
}

//! Conditions and guards as formulas.

use cllint_base::limits::with_stack;
use cllint_front::types::Scalar;

use super::{Moment, Symbolic};
use crate::algebra::{Formula, Interval};
use crate::arithmetic::Op;
use crate::budgets;
use crate::term::{Node, Term};
use crate::trace::GuardId;

impl Symbolic<'_> {
    /// Follows from a guard. Of a very long chain of conditions, it has only the innermost.
    pub fn reached(&mut self, guard: GuardId, moment: Moment) -> Formula {
        let conditions = self.trace.conditions(guard).take(budgets::COMPARISONS);
        Formula::all(conditions.map(|it| self.truth(it.condition, moment)))
    }

    /// Follows if a guard fails where `known` holds.
    pub fn missed(&mut self, guard: GuardId, known: GuardId, moment: Moment) -> Formula {
        let trace = self.trace;
        let own = trace[guard].depth - trace[trace.common_guard(guard, known)].depth;
        if own as usize > budgets::COMPARISONS {
            return Formula::TRUE;
        }
        let conditions = trace.conditions(guard).take(own as usize);
        Formula::any(conditions.map(|it| self.truth(it.condition, moment).negated()))
    }

    /// Holds exactly if the term is not zero.
    pub fn truth(&mut self, term: Term, moment: Moment) -> Formula {
        if let Some(value) = self.trace.terms.as_constant(term) {
            return Formula::Constant(value != 0);
        }
        let moment = self.home_of(term, moment);
        if let Some(known) = self.truths.get(&(term, moment)) {
            return known.clone();
        }
        self.depth += 1;
        let modelled = match self.depth < budgets::TERM_DEPTH {
            true => with_stack(|| self.modelled_truth(term, moment)),
            false => None,
        };
        let truth = modelled.unwrap_or_else(|| {
            let is_flag =
                self.trace.terms.is_boolean(term) || self.trace.loop_running(term).is_some();
            let value = match is_flag {
                true => self.unknown(term, moment, Interval::new(0, 1)),
                false => self.value(term, moment),
            };
            let zero = 0.into();
            Formula::any([self.variables.less(&zero, &value), self.variables.less(&value, &zero)])
        });
        self.depth -= 1;
        if term > Term::UNSET {
            self.truths.insert((term, moment), truth.clone());
        }
        truth
    }

    pub(super) fn modelled_truth(&mut self, term: Term, moment: Moment) -> Option<Formula> {
        let truth = match self.trace.terms[term] {
            Node::Not(inner) => self.truth(inner, moment).negated(),
            Node::Convert(Scalar::Bool, inner) => self.truth(inner, moment),
            Node::And(a, b) => Formula::all([a, b].map(|it| self.truth(it, moment))),
            Node::Or(a, b) => Formula::any([a, b].map(|it| self.truth(it, moment))),
            Node::Binary(Op::Equal, _, a, Term::ZERO) if self.trace.terms.is_boolean(a) => {
                self.truth(a, moment).negated()
            }
            Node::Binary(op @ (Op::Less | Op::Equal), ty, a, b) if ty.is_integer() => {
                let [a, b] = [a, b].map(|it| self.converted(it, ty, moment));
                match op {
                    Op::Less => self.variables.less(&a, &b),
                    _ => Formula::equal(&a, &b),
                }
            }
            Node::Carried { .. } if self.trace.loop_running(term).is_some() => {
                let (source, moment) = self.source_of_carried(term, moment)?;
                self.truth(source, moment)
            }
            _ => return None,
        };
        (truth.size() <= budgets::COMPARISONS).then_some(truth)
    }
}

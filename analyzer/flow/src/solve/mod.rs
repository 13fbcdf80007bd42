//! Decides whether integers exist that satisfy some conditions.
//!
//! Equations are solved and ranges narrowed (`system`). The inequalities that remain are projected
//! one variable at a time, with each product counted as a variable of its own (`elimination`). That
//! gives a contradiction or a candidate. If the candidate breaks an "or", a product or a bit
//! operation, the search splits on that and goes on.
//!
//! [`Answer::Impossible`] is given only if every branch ended in a contradiction.

mod elimination;
mod system;
mod table;
#[cfg(test)]
mod tests;

use cllint_base::limits::with_stack;
use rustc_hash::FxHashMap;

use self::elimination::Projection;
use self::system::System;
use crate::algebra::{Formula, Function, Interval, Polynomial, Var, Variables};
use crate::budgets::{self, Budget};

pub enum Answer {
    Impossible,
    Possible(Model),
    Undecided,
}

impl Answer {
    pub fn is_impossible(&self) -> bool {
        matches!(self, Self::Impossible)
    }
}

/// A value for each variable that the conditions mention.
pub type Model = FxHashMap<Var, i128>;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// Only `Impossible` is of use, so values are tried only where all of them can be.
    Refute,
    Satisfy,
}

struct Search<'a> {
    variables: &'a mut Variables,
    budget: Budget,
    goal: Goal,
    depth: usize,
}

pub(crate) fn solve(
    variables: &mut Variables,
    conditions: &[Formula],
    goal: Goal,
    budget: &mut Budget,
) -> Answer {
    if conditions.contains(&Formula::FALSE) {
        return Answer::Impossible;
    }
    let count = variables.count();
    let answer = budget.lend(budgets::STEPS_OF_ONE_QUESTION, |lent| {
        let mut search = Search { variables, budget: *lent, goal, depth: 0 };
        let answer = search.assuming(System::default(), conditions);
        *lent = search.budget;
        answer
    });
    variables.truncate(count);
    answer
}

impl Search<'_> {
    fn assuming(&mut self, mut system: System, conditions: &[Formula]) -> Answer {
        if self.is_exhausted() || self.depth > budgets::SPLITS_IN_A_ROW {
            return Answer::Undecided;
        }
        self.budget.spend(system.size());
        let narrowings = self.variables.narrowings();
        let added = conditions.iter().try_for_each(|it| system.add(it, self));
        self.depth += 1;
        let answer = match added.and_then(|()| system.simplify(self)) {
            Some(()) => with_stack(|| self.examine(system)),
            None => Answer::Impossible,
        };
        self.depth -= 1;
        self.variables.backtrack(narrowings);
        answer
    }

    fn is_exhausted(&self) -> bool {
        self.budget.is_spent() || self.variables.count() > budgets::VARIABLES
    }

    fn examine(&mut self, mut system: System) -> Answer {
        let model = match elimination::project(&system, &[], self) {
            Projection::Empty => return Answer::Impossible,
            Projection::TooLarge => return Answer::Undecided,
            Projection::Feasible(stages) => match stages.candidate(self.variables) {
                Ok(values) => system.completed(values, self),
                Err((variable, value)) => return self.split_around(&system, variable, value),
            },
        };
        let value_of = |variable| model.get(&variable).copied().unwrap_or_default();
        self.budget.spend(system.size());
        if let Some(broken) = system.choices.iter().position(|it| !it.holds(&value_of)) {
            let choice = system.choices.remove(broken);
            return self.split_choice(&system, &choice);
        }
        let culprits = system.culprits(&value_of);
        let Some(&culprit) = culprits.iter().min_by_key(|&&it| self.rank(it)) else {
            return if system.is_exact { Answer::Possible(model) } else { Answer::Undecided };
        };
        if let Some(answer) = self.split_power(&system, &culprits) {
            return answer;
        }
        let range = self.variables[culprit].narrowed;
        if self.goal == Goal::Satisfy || range.high - range.low < budgets::VALUES_TO_ENUMERATE {
            self.split_around(&system, culprit, value_of(culprit))
        } else if system.choices.is_empty() {
            Answer::Undecided
        } else {
            // A bound such as `x < width`, which takes a product apart, may be hidden in a choice.
            let choice = system.choices.remove(0);
            self.split_choice(&system, &choice)
        }
    }

    fn rank(&self, variable: Var) -> impl Ord + use<> {
        let range = self.variables[variable].narrowed;
        let width = range.high - range.low;
        (width >= budgets::VALUES_TO_ENUMERATE, self.variables[variable].role, width, variable)
    }

    /// Tries each exponent of a power of two that is among `culprits`.
    fn split_power(&mut self, system: &System, culprits: &[Var]) -> Option<Answer> {
        const LARGEST_EXPONENT: i128 = 64;
        let (power, exponent) =
            system.functions.iter().find_map(|(value, function)| match function {
                Function::PowerOfTwo(exponent) => {
                    let mut own = value.variables().chain(exponent.variables());
                    own.any(|it| culprits.contains(&it)).then_some((value, exponent))
                }
                Function::BitAnd(..) => None,
            })?;
        let largest = self.variables.narrowed_range(power).high.max(1).ilog2();
        let range = self.variables.narrowed_range(exponent).meet(Interval::new(0, largest.into()));
        let values = range.low..=range.high.min(LARGEST_EXPONENT);
        let answer = self.split(system, values.map(|it| Formula::equal(exponent, &it.into())));
        let is_partial = answer.is_impossible() && range.high > LARGEST_EXPONENT;
        Some(if is_partial { Answer::Undecided } else { answer })
    }

    fn split_around(&mut self, system: &System, variable: Var, value: i128) -> Answer {
        let (variable, value) = (Polynomial::from(variable), Polynomial::from(value));
        let cases = [
            Formula::equal(&variable, &value),
            Formula::less(&variable, &value),
            Formula::less(&value, &variable),
        ];
        self.split(system, cases)
    }

    fn split_choice(&mut self, system: &System, choice: &Formula) -> Answer {
        match choice {
            Formula::Any(cases) => self.split(system, cases.iter().cloned()),
            _ => self.split(system, [choice.clone()]),
        }
    }

    fn split(&mut self, system: &System, cases: impl IntoIterator<Item = Formula>) -> Answer {
        let mut answer = Answer::Impossible;
        for case in cases {
            match self.assuming(system.clone(), &[case]) {
                Answer::Impossible => {}
                Answer::Undecided if self.goal == Goal::Satisfy => answer = Answer::Undecided,
                other => return other,
            }
        }
        answer
    }
}

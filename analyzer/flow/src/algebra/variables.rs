//! The variables of polynomials, and the operations that need a new one, such as division.
//!
//! A derived variable has a definition that some value satisfies whatever its operands are. So a
//! definition can be added to any set of conditions without ruling anything out.

use std::ops::Index;
use std::rc::Rc;

use cllint_base::id::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Formula, Function, Interval, Polynomial, Var};

/// A search gives values to variables in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The same for all work-items and in all iterations: an argument or a size.
    Parameter,
    /// The number of a loop's iteration.
    Counter,
    Id,
    /// A value that is loaded, or not modelled.
    Data,
    Derived,
}

pub struct Variable {
    pub role: Role,
    pub range: Interval,
    /// Its range if all that is left open about the launch is small.
    pub modest: Interval,
    /// Its range in the branch that a search is in.
    pub narrowed: Interval,
    pub preferred: i128,
    pub definition: Formula,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Derivation {
    Floor(Polynomial, i128),
    Quotient(Polynomial, Polynomial),
    Choice(Formula, Polynomial, Polynomial),
    Function(Function),
}

impl Derivation {
    /// Two values that have overflowed look alike, though they may differ.
    fn has_overflowed(&self) -> bool {
        match self {
            Self::Floor(a, _) | Self::Function(Function::PowerOfTwo(a)) => a.has_overflowed,
            Self::Quotient(a, b) | Self::Function(Function::BitAnd(a, b)) => {
                a.has_overflowed || b.has_overflowed
            }
            Self::Choice(condition, a, b) => {
                a.has_overflowed || b.has_overflowed || condition.has_overflowed()
            }
        }
    }
}

#[derive(Default)]
pub struct Variables {
    all: IndexVec<Var, Variable>,
    derived: FxHashMap<Rc<Derivation>, Var>,
    /// The same, in the order in which they were made.
    derivations: Vec<(Rc<Derivation>, Var)>,
    /// What each narrowing replaced, so that a search can backtrack.
    trail: Vec<(Var, Interval)>,
}

impl Index<Var> for Variables {
    type Output = Variable;

    fn index(&self, variable: Var) -> &Variable {
        &self.all[variable]
    }
}

impl Variables {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.all.truncate(count);
        while let Some((derivation, _)) = self.derivations.pop_if(|it| it.1.index() >= count) {
            self.derived.remove(&derivation);
        }
    }

    pub fn add(&mut self, role: Role, range: Interval, modest: Interval) -> Var {
        let (narrowed, definition) = (range, Formula::TRUE);
        self.all.push(Variable { role, range, modest, narrowed, preferred: 0, definition })
    }

    pub fn narrow(&mut self, variable: Var, range: Interval) {
        self.trail.push((variable, std::mem::replace(&mut self.all[variable].narrowed, range)));
    }

    pub fn narrowings(&self) -> usize {
        self.trail.len()
    }

    /// Undoes all narrowings but the first `kept`.
    pub fn backtrack(&mut self, kept: usize) {
        for (variable, range) in self.trail.drain(kept..).rev() {
            self.all[variable].narrowed = range;
        }
    }

    pub fn narrowed_range(&self, value: &Polynomial) -> Interval {
        value.range(|it| self[it].narrowed)
    }

    pub fn define(&mut self, variable: Var, definition: Formula) {
        self.all[variable].definition = definition;
    }

    pub fn set_modest(&mut self, value: &Polynomial, modest: Interval) {
        for variable in value.variables() {
            self.all[variable].modest = self[variable].modest.meet(modest);
        }
    }

    pub fn prefer(&mut self, variable: Var, value: i128) {
        self.all[variable].preferred = value;
    }

    pub fn range(&self, value: &Polynomial) -> Interval {
        value.range(|it| self[it].range)
    }

    pub fn modest_range(&self, value: &Polynomial) -> Interval {
        value.range(|it| self[it].modest)
    }

    /// Adds the variables of a formula, and those of their definitions. Yields the new ones.
    pub fn collect(&self, formula: &Formula, known: &mut FxHashSet<Var>) -> Vec<Var> {
        let (mut found, mut next, mut formula) = (Vec::new(), 0, formula);
        loop {
            formula.visit_variables(&mut |it| {
                if known.insert(it) {
                    found.push(it);
                }
            });
            let Some(&variable) = found.get(next) else { return found };
            (formula, next) = (&self[variable].definition, next + 1);
        }
    }

    /// `a <= b`, decided at once if the ranges tell.
    pub fn at_most(&self, a: &Polynomial, b: &Polynomial) -> Formula {
        let slack = b - a;
        match self.range(&slack) {
            range if range.low >= 0 => Formula::TRUE,
            range if range.high < 0 => Formula::FALSE,
            _ => Formula::NotNegative(slack),
        }
    }

    pub fn less(&self, a: &Polynomial, b: &Polynomial) -> Formula {
        self.at_most(&(a.clone() + 1), b)
    }

    fn derive(
        &mut self,
        derivation: Derivation,
        range_of: impl Fn(&dyn Fn(&Polynomial) -> Interval) -> Interval,
        definition: impl FnOnce(&Self, Var) -> Formula,
    ) -> Polynomial {
        if let Some(&known) = self.derived.get(&derivation) {
            return known.into();
        }
        if derivation.has_overflowed() {
            return Polynomial::overflowed();
        }
        let (range, modest) =
            (range_of(&|it| self.range(it)), range_of(&|it| self.modest_range(it)));
        let variable = self.add(Role::Derived, range, modest.meet(range));
        self.all[variable].definition = definition(self, variable);
        let derivation = Rc::new(derivation);
        self.derivations.push((derivation.clone(), variable));
        self.derived.insert(derivation, variable);
        variable.into()
    }

    pub fn choice(
        &mut self,
        condition: Formula,
        then: Polynomial,
        otherwise: Polynomial,
    ) -> Polynomial {
        match condition {
            Formula::Constant(false) => return otherwise,
            Formula::Constant(true) => return then,
            _ if then == otherwise && !then.has_overflowed => return then,
            _ => {}
        }
        // What both share stays visible: `c ? x + 1 : x` is `x + (c ? 1 : 0)`.
        let mut shared = Polynomial::default();
        shared.terms.extend(then.terms.iter().filter(|it| otherwise.terms.contains(it)));
        let (then, otherwise) = (&then - &shared, &otherwise - &shared);
        let rest = self.derive(
            Derivation::Choice(condition.clone(), then.clone(), otherwise.clone()),
            |range| range(&then).hull(range(&otherwise)),
            |_, result| {
                Formula::any([
                    Formula::all([Formula::Defines(result, then.clone()), condition.clone()]),
                    Formula::all([
                        Formula::Defines(result, otherwise.clone()),
                        condition.negated(),
                    ]),
                ])
            },
        );
        &shared + &rest
    }

    /// The lesser of two values.
    pub fn minimum(&mut self, a: Polynomial, b: Polynomial) -> Polynomial {
        let takes_first = self.at_most(&a, &b);
        if let Formula::Constant(takes_first) = takes_first {
            return if takes_first { a } else { b };
        }
        self.derive(
            Derivation::Choice(takes_first, a.clone(), b.clone()),
            |range| {
                Interval::new(range(&a).low.min(range(&b).low), range(&a).high.min(range(&b).high))
            },
            |_, result| {
                let is_either = [&a, &b].map(|it| Formula::Defines(result, it.clone()));
                let [below_a, below_b] = [&a, &b].map(|it| Formula::at_most(&result.into(), it));
                Formula::all([below_a, below_b, Formula::any(is_either)])
            },
        )
    }

    /// Divides by a positive number, rounding down.
    pub fn floor(&mut self, value: &Polynomial, divisor: i128) -> Polynomial {
        // `(64 * group + local) / 64` is `group + local / 64`.
        let mut whole = Polynomial::from(value.constant - value.constant.rem_euclid(divisor));
        whole.terms.extend(value.terms.iter().filter(|it| it.1 % divisor == 0));
        let (rest, whole) = (value - &whole, whole.divided(divisor));
        if let Some(constant) = self.range(&rest).divided(divisor).single() {
            return whole + constant;
        }
        let quotient = self.derive(
            Derivation::Floor(rest.clone(), divisor),
            |range| range(&rest).divided(divisor),
            |_, quotient| {
                let start = Polynomial::from(quotient).scaled(divisor);
                Formula::all([
                    Formula::at_most(&start, &rest),
                    Formula::less(&rest, &(start + divisor)),
                ])
            },
        );
        &whole + &quotient
    }

    /// The remainder of [`Self::floor`], which is never negative.
    pub fn modulo(&mut self, value: &Polynomial, divisor: i128) -> Polynomial {
        value.plus_times(-divisor, &self.floor(value, divisor))
    }

    /// Divides as C does, rounding toward zero. A division by zero is undefined, and gives zero here.
    pub fn quotient(&mut self, value: &Polynomial, divisor: &Polynomial) -> Polynomial {
        let zero = Polynomial::default();
        let is_natural = self.at_most(&zero, value);
        if let Some(divisor @ 1..) = divisor.as_constant() {
            let down = self.floor(value, divisor);
            if is_natural == Formula::TRUE {
                return down;
            }
            let up = self.floor(&(value.clone() + (divisor - 1)), divisor);
            return self.choice(is_natural, down, up);
        }
        let range_of = |range: &dyn Fn(&Polynomial) -> Interval| {
            let sign = Interval::new(if range(divisor).low < 0 { -1 } else { 0 }, 1);
            range(value).times(sign)
        };
        self.derive(
            Derivation::Quotient(value.clone(), divisor.clone()),
            range_of,
            |this, result| {
                let result = Polynomial::from(result);
                let rest = value - &(divisor * &result);
                let mut cases = Vec::new();
                for (sign, has_sign) in [(1, is_natural.clone()), (-1, is_natural.negated())] {
                    for divisor_sign in [1, -1] {
                        let (rest, magnitude) = (rest.scaled(sign), divisor.scaled(divisor_sign));
                        cases.push(Formula::all([
                            has_sign.clone(),
                            this.less(&zero, &magnitude),
                            Formula::at_most(&zero, &rest),
                            Formula::less(&rest, &magnitude),
                            this.at_most(&zero, &result.scaled(sign * divisor_sign)),
                        ]));
                    }
                }
                let is_zero = [this.at_most(&zero, divisor), this.at_most(divisor, &zero)];
                cases.push(Formula::all(
                    is_zero.into_iter().chain([Formula::equal(&result, &zero)]),
                ));
                Formula::any(cases)
            },
        )
    }

    /// `exponent` must not be negative.
    pub fn power_of_two(&mut self, exponent: &Polynomial) -> Polynomial {
        if let Some(exponent @ 0..=64) = exponent.as_constant() {
            return (1 << exponent).into();
        }
        let function = Function::PowerOfTwo(exponent.clone());
        let power = self.derive(
            Derivation::Function(function.clone()),
            |range| Interval::new(1, 1 << range(exponent).high.clamp(0, 101)),
            |_, result| {
                let result = Polynomial::from(result);
                Formula::all([Formula::less(exponent, &result), Formula::Yields(result, function)])
            },
        );
        // A loop that doubles does so a few times, not as often as one that counts.
        if self.range(exponent) != self.modest_range(exponent) {
            self.set_modest(&power, Interval::up_to(64));
        }
        power
    }

    /// `a & b`, in two's complement.
    pub fn bit_and(&mut self, a: &Polynomial, b: &Polynomial) -> Polynomial {
        match (a.as_constant(), b.as_constant()) {
            (_, Some(mask)) => return self.masked(a, mask),
            (Some(mask), _) => return self.masked(b, mask),
            _ => {}
        }
        let function = Function::BitAnd(a.clone(), b.clone());
        let range_of = |range: &dyn Fn(&Polynomial) -> Interval| {
            let natural = [range(a), range(b)].into_iter().filter(|it| it.low >= 0);
            natural.map(|it| Interval::new(0, it.high)).fold(Interval::ANY, Interval::meet)
        };
        self.derive(Derivation::Function(function.clone()), range_of, |this, result| {
            let (result, zero) = (Polynomial::from(result), Polynomial::default());
            let bounds = [a, b].map(|operand| {
                let inside = [Formula::at_most(&zero, &result), Formula::at_most(&result, operand)];
                Formula::any([this.less(operand, &zero), Formula::all(inside)])
            });
            Formula::all(bounds.into_iter().chain([Formula::Yields(result, function)]))
        })
    }

    /// Each run of set bits is a difference of two remainders: `x & 12` is `x % 16 - x % 4`.
    fn masked(&mut self, value: &Polynomial, mask: i128) -> Polynomial {
        if mask < 0 {
            return value - &self.masked(value, !mask);
        }
        let (mut sum, mut rest) = (Polynomial::default(), mask);
        while rest != 0 {
            let start = rest.trailing_zeros();
            let end = start + (rest >> start).trailing_ones();
            let (high, low) = (self.modulo(value, 1 << end), self.modulo(value, 1 << start));
            sum = &(&sum + &high) - &low;
            rest = rest >> end << end;
        }
        sum
    }
}

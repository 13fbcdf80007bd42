//! The conditions of one branch of a search, and the steps that simplify them without a split.
//!
//! A function that yields `None` has found a contradiction.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::elimination::{Projection, project};
use super::{Model, Search};
use crate::algebra::{Formula, Function, Interval, Monomial, Polynomial, Role, Var, floor};

#[derive(Clone)]
pub(super) struct System {
    /// Each is zero.
    pub equations: Vec<Polynomial>,
    /// None is negative.
    pub inequalities: Vec<Polynomial>,
    /// The "or"s. They still hold the variables that have been solved.
    pub choices: Vec<Formula>,
    /// Each with its value.
    pub functions: Vec<(Polynomial, Function)>,
    /// False if a condition was dropped because its numbers grew too large.
    pub is_exact: bool,
    /// In the order in which they were replaced.
    solved: Vec<(Var, Rc<Polynomial>)>,
    mentioned: FxHashSet<Var>,
}

impl Default for System {
    fn default() -> Self {
        let (equations, inequalities, choices, functions, solved, mentioned) = Default::default();
        Self { equations, inequalities, choices, functions, is_exact: true, solved, mentioned }
    }
}

impl System {
    pub fn size(&self) -> usize {
        1 + self.equations.len() + self.inequalities.len() + self.choices.len() + self.solved.len()
    }

    /// Adds a condition, and the definitions of its variables.
    pub fn add(&mut self, condition: &Formula, search: &mut Search<'_>) -> Option<()> {
        let new = search.variables.collect(condition, &mut self.mentioned);
        self.insert(condition, search)?;
        new.into_iter()
            .try_for_each(|it| self.insert(&search.variables[it].definition.clone(), search))
    }

    fn insert(&mut self, condition: &Formula, search: &mut Search<'_>) -> Option<()> {
        search.budget.spend(1);
        match condition {
            Formula::Constant(false) => return None,
            Formula::Constant(true) => {}
            Formula::NotNegative(value) => self.inequalities.push(self.current(value)),
            Formula::Zero(value) => self.equations.push(self.current(value)),
            Formula::Defines(variable, value) => {
                let (value, is_solved) =
                    (self.current(value), self.solved.iter().any(|it| it.0 == *variable));
                if is_solved || value.has(*variable) || value.has_overflowed {
                    self.equations.push(&self.current(&(*variable).into()) - &value);
                } else {
                    self.replace(*variable, value, search);
                }
            }
            Formula::Yields(value, function) => {
                let mut function = function.clone();
                for operand in function.operands() {
                    *operand = self.current(operand);
                }
                self.functions.push((self.current(value), function));
            }
            Formula::All(parts) => parts.iter().try_for_each(|it| self.insert(it, search))?,
            Formula::Any(_) => self.choices.push(condition.clone()),
        }
        Some(())
    }

    /// The same without the variables that have been solved.
    fn current(&self, value: &Polynomial) -> Polynomial {
        let mut value = value.clone();
        for (variable, solution) in &self.solved {
            value.substitute(*variable, solution);
        }
        value
    }

    fn replace(&mut self, variable: Var, value: Polynomial, search: &mut Search<'_>) {
        search.budget.spend(1 + self.size() / 4);
        let applied =
            self.functions.iter_mut().flat_map(|(it, function)| function.operands().chain([it]));
        for other in self.equations.iter_mut().chain(&mut self.inequalities).chain(applied) {
            other.substitute(variable, &value);
        }
        let (allowed, own) =
            (search.variables[variable].narrowed, search.variables.narrowed_range(&value));
        if own.low < allowed.low {
            self.inequalities.push(value.clone() - allowed.low);
        }
        if own.high > allowed.high {
            self.inequalities.push(-&value + allowed.high);
        }
        self.solved.push((variable, value.into()));
    }

    pub fn simplify(&mut self, search: &mut Search<'_>) -> Option<()> {
        while !search.is_exhausted() {
            self.solve_linear_equations(search)?;
            let has_changed = self.narrow(search)? || self.apply_function(search)?;
            if !has_changed && !self.split_digits(search) {
                break;
            }
        }
        Some(())
    }

    fn solve_linear_equations(&mut self, search: &mut Search<'_>) -> Option<()> {
        let mut index = 0;
        while index < self.equations.len() && !search.is_exhausted() {
            let equation = self.equations.remove(index);
            self.is_exact &= !equation.has_overflowed;
            let divisor = equation.content();
            if equation.has_overflowed || equation.as_constant() == Some(0) {
                continue;
            }
            if divisor == 0 || equation.constant % divisor != 0 {
                return None;
            }
            let equation = equation.divided(divisor);
            if equation.is_linear() {
                self.eliminate(equation, search);
                index = 0;
            } else {
                self.equations.insert(index, equation);
                index += 1;
            }
        }
        Some(())
    }

    /// Solves a linear equation for a variable. If no coefficient is 1, as in `3x + 7y = 1`, it takes
    /// a step of Euclid's algorithm: `x = t - 2y` leaves `3t + y = 1`.
    fn eliminate(&mut self, equation: Polynomial, search: &mut Search<'_>) {
        let terms = equation.terms.iter().filter_map(|&(it, by)| Some((it.single()?, by)));
        let best = terms.max_by_key(|&(it, by)| (-by.abs(), search.variables[it].role, it));
        let Some((variable, coefficient)) = best else { return };
        let equation = equation.scaled(coefficient.signum());
        if coefficient.abs() == 1 {
            return self.replace(variable, &Polynomial::from(variable) - &equation, search);
        }
        let rounded = equation.clone().divided(coefficient.abs());
        let range = search.variables.narrowed_range(&rounded);
        let sum = search.variables.add(Role::Derived, range, range);
        self.mentioned.insert(sum);
        self.equations.push(equation);
        let others = &rounded - &variable.into();
        self.replace(variable, &Polynomial::from(sum) - &others, search);
    }

    /// Narrows the ranges by the inequalities. Yields whether that gave an equation.
    fn narrow(&mut self, search: &mut Search<'_>) -> Option<bool> {
        const ROUNDS: usize = 4;
        self.is_exact &= self.inequalities.iter().all(|it| !it.has_overflowed);
        let mut rows = tightest(std::mem::take(&mut self.inequalities))?;
        let known = self.equations.len();
        for (index, row) in rows.iter().enumerate() {
            let is_opposite = |other: &Polynomial| {
                other.constant == -row.constant
                    && other.terms.iter().map(|&(it, by)| (it, -by)).eq(row.terms.iter().copied())
            };
            if row.is_linear() && rows[..index].iter().any(is_opposite) {
                self.equations.push(row.clone());
            }
        }
        for _ in 0..ROUNDS {
            search.budget.spend(rows.len());
            let mut has_changed = false;
            for row in &rows {
                has_changed |= self.narrow_by(row, search)?;
            }
            if !has_changed {
                break;
            }
        }
        rows.retain(|it| search.variables.narrowed_range(it).low < 0);
        self.inequalities = rows;
        Some(self.equations.len() > known)
    }

    fn narrow_by(&mut self, row: &Polynomial, search: &mut Search<'_>) -> Option<bool> {
        let range_of = |(monomial, by): (Monomial, i128), search: &Search<'_>| {
            monomial.range(|it| search.variables[it].narrowed).scaled(by)
        };
        // The most that the terms with a bound come to, and how many have none.
        let (mut most, mut unbounded) = (row.constant, 0);
        let ranges =
            SmallVec::<[_; 8]>::from_iter(row.terms.iter().map(|&it| range_of(it, search)));
        for range in &ranges {
            if range.has_high() { most += range.high } else { unbounded += 1 }
        }
        if unbounded == 0 && most < 0 {
            return None;
        }
        let mut has_changed = false;
        for (&(monomial, coefficient), own) in row.terms.iter().zip(ranges) {
            let rest = match (unbounded, own.has_high()) {
                (0, _) => most - own.high,
                (1, false) => most,
                _ => continue,
            };
            if own.has_low() && own.low + rest >= 0 {
                continue;
            }
            let bound = floor(rest, coefficient.abs());
            for &variable in monomial.factors() {
                let others = monomial.divided(Monomial::of(variable)).unwrap_or(Monomial::ONE);
                let least = range_of((others, 1), search).low;
                let allowed = match (others == Monomial::ONE, coefficient > 0) {
                    (true, true) => Interval::from(-bound),
                    (true, false) => Interval::up_to(bound),
                    // `a * b <= 64` with `b >= 2` gives `a <= 32`.
                    (false, false) if least >= 1 && bound >= 0 => Interval::up_to(bound / least),
                    (false, _) => continue,
                };
                has_changed |= self.restrict(variable, allowed, search)?;
            }
        }
        Some(has_changed)
    }

    fn restrict(
        &mut self,
        variable: Var,
        allowed: Interval,
        search: &mut Search<'_>,
    ) -> Option<bool> {
        let old = search.variables[variable].narrowed;
        let new = old.meet(allowed);
        if new.is_empty() {
            return None;
        }
        if new != old {
            search.variables.narrow(variable, new);
            if let Some(value) = new.single() {
                self.equations.push(Polynomial::from(variable) - value);
            }
        }
        Some(new != old)
    }

    /// Turns a function that has got a constant operand into arithmetic.
    fn apply_function(&mut self, search: &mut Search<'_>) -> Option<bool> {
        let is_ready = |(_, function): &(Polynomial, Function)| match function {
            Function::PowerOfTwo(exponent) => matches!(exponent.as_constant(), Some(0..=64)),
            Function::BitAnd(a, b) => {
                a.as_constant().or(b.as_constant()).is_some_and(|it| it.abs() <= 1 << 64)
            }
        };
        let Some(ready) = self.functions.iter().position(is_ready) else { return Some(false) };
        let (value, function) = self.functions.remove(ready);
        let computed = match function {
            Function::PowerOfTwo(exponent) => search.variables.power_of_two(&exponent),
            Function::BitAnd(a, b) => search.variables.bit_and(&a, &b),
        };
        self.add(&Formula::equal(&value, &computed), search)?;
        Some(true)
    }

    /// Takes `width * rows + columns = 0` apart into `rows = 0` and `columns = 0`, if the
    /// inequalities keep `columns` between `-width` and `width`.
    fn split_digits(&mut self, search: &mut Search<'_>) -> bool {
        for index in 0..self.equations.len() {
            for stride in strides(&self.equations[index]) {
                let (rows, columns) = self.equations[index].split(stride);
                let factor = num_integer::gcd(rows.content(), rows.constant);
                let (width, rows) = (Polynomial::term(stride, factor), rows.divided(factor));
                if self.stays_in_row(&width, &rows, &columns, search) {
                    self.equations[index] = rows;
                    self.equations.push(columns);
                    return true;
                }
            }
        }
        false
    }

    fn stays_in_row(
        &self,
        width: &Polynomial,
        rows: &Polynomial,
        columns: &Polynomial,
        search: &mut Search<'_>,
    ) -> bool {
        let may_be_negative = search.variables.narrowed_range(width).low < 0;
        let cases = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
        cases[..if may_be_negative { 4 } else { 2 }].iter().all(|&(width_sign, rows_sign)| {
            let magnitude = width.scaled(width_sign);
            let makes_up = &columns.scaled(-width_sign * rows_sign) - &magnitude;
            let case = [rows.scaled(rows_sign) - 1, makes_up, magnitude];
            matches!(project(self, &case, search), Projection::Empty)
        })
    }

    /// Gives the other variables their preferred values, or those that follow.
    pub fn completed(&self, mut model: Model, search: &Search<'_>) -> Model {
        for &variable in &self.mentioned {
            let preferred = search.variables[variable].preferred;
            model.entry(variable).or_insert(search.variables[variable].narrowed.nearest(preferred));
        }
        for (variable, solution) in self.solved.iter().rev() {
            let value = solution.evaluate(|it| model.get(&it).copied().unwrap_or_default());
            model.insert(*variable, value.unwrap_or_default());
        }
        model
    }

    /// The factors and operands of the conditions that these values break.
    pub fn culprits(&mut self, value_of: &impl Fn(Var) -> i128) -> Vec<Var> {
        let equations = self.equations.iter().filter(|it| it.evaluate(value_of) != Some(0));
        let inequalities = self.inequalities.iter();
        let inequalities = inequalities.filter(|it| it.evaluate(value_of).is_none_or(|it| it < 0));
        let (mut culprits, mut is_broken) = (Vec::new(), false);
        for broken in equations.chain(inequalities) {
            let products = broken.terms.iter().filter(|it| it.0.single().is_none());
            culprits.extend(products.flat_map(|it| it.0.factors()));
            is_broken = true;
        }
        for (value, function) in &mut self.functions {
            if value.evaluate(value_of).is_none_or(|it| function.evaluate(value_of) != Some(it)) {
                culprits.extend(function.operands().flat_map(|it| Vec::from_iter(it.variables())));
                is_broken = true;
            }
        }
        self.is_exact &= !is_broken || !culprits.is_empty();
        culprits
    }
}

/// Divides out common factors, and keeps the strictest of parallel inequalities. `None` if one is
/// a negative constant.
fn tightest(mut rows: Vec<Polynomial>) -> Option<Vec<Polynomial>> {
    if rows.iter().any(|it| it.as_constant().is_some_and(|it| it < 0)) {
        return None;
    }
    rows.retain(|it| !it.has_overflowed && !it.terms.is_empty());
    for row in &mut rows {
        if let divisor @ 2.. = row.content() {
            *row = std::mem::take(row).divided(divisor);
        }
    }
    rows.sort_unstable_by(|a, b| (&a.terms, a.constant).cmp(&(&b.terms, b.constant)));
    rows.dedup_by(|later, earlier| later.terms == earlier.terms);
    Some(rows)
}

/// The factors and pairs of factors that several terms of an equation share, or one product has.
fn strides(equation: &Polynomial) -> Vec<Monomial> {
    const MOST: usize = 8;
    let mut counts = FxHashMap::<Monomial, usize>::default();
    for (product, _) in equation.terms.iter().filter(|it| it.0.single().is_none()) {
        let factors = product.factors();
        for (index, &first) in factors.iter().enumerate() {
            let first = Monomial::of(first);
            let pairs = factors[..index].iter().filter_map(|&it| first.times(Monomial::of(it)));
            for stride in pairs.filter(|it| it != product).chain([first]) {
                *counts.entry(stride).or_default() += 1;
            }
        }
    }
    let mut strides = Vec::from_iter(counts.keys().copied());
    strides
        .sort_unstable_by_key(|it| (usize::MAX - counts[it], usize::MAX - it.factors().len(), *it));
    // The work-items' own variables occur once each, and are no strides if anything recurs.
    let least = strides.first().map_or(0, |it| counts[it].min(2));
    strides.retain(|it| counts[it] >= least);
    strides.truncate(MOST);
    strides
}

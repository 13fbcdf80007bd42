//! Fourier-Motzkin elimination, with each derived inequality rounded to whole numbers.

use rustc_hash::FxHashMap;

use super::system::System;
use super::{Model, Search};
use crate::algebra::{Interval, Monomial, Polynomial, Var};
use crate::budgets;

pub(super) enum Projection {
    Empty,
    /// No contradiction showed. There may still be no solution in whole numbers.
    Feasible(Stages),
    TooLarge,
}

/// Each eliminated unknown, with the inequalities that bound it by the later ones.
pub(super) struct Stages(Vec<(Monomial, Vec<Polynomial>)>);

/// Divides out common factors, and keeps the strictest of parallel inequalities. `None` if one is
/// a negative constant.
pub(super) fn tightest(rows: Vec<Polynomial>) -> Option<Vec<Polynomial>> {
    let mut kept = Vec::with_capacity(rows.len());
    for row in rows.into_iter().filter(|it| !it.has_overflowed) {
        match row.content() {
            0 if row.constant < 0 => return None,
            0 => {}
            divisor => kept.push(row.divided(divisor)),
        }
    }
    kept.sort_unstable_by(|a, b| (&a.terms, a.constant).cmp(&(&b.terms, b.constant)));
    kept.dedup_by(|later, earlier| later.terms == earlier.terms);
    Some(kept)
}

/// Looks for a contradiction among the system's equations and inequalities, and `more`.
pub(super) fn project(system: &System, more: &[Polynomial], search: &mut Search<'_>) -> Projection {
    let equations = system.equations.iter().flat_map(|it| [it.clone(), -it]);
    let rows = system.inequalities.iter().chain(more).cloned().chain(equations).collect();
    let Some(mut rows) = tightest(rows) else { return Projection::Empty };
    let mut stages = Vec::new();
    while let Some(unknown) = cheapest(&rows) {
        let mut own = Vec::from_iter(rows.extract_if(.., |it| it.coefficient(unknown) != 0));
        let range = unknown.range(|it| system.range_of(it, search));
        if range.has_low() {
            own.push(Polynomial::term(unknown, 1) - range.low);
        }
        if range.has_high() {
            own.push(Polynomial::term(unknown, -1) + range.high);
        }
        let bounds = |sign| own.iter().filter(move |it| it.coefficient(unknown).signum() == sign);
        for (lower, upper) in bounds(1).flat_map(|lower| bounds(-1).map(move |it| (lower, it))) {
            search.budget.spend(1);
            let scaled = lower.scaled(-upper.coefficient(unknown));
            let combined = scaled.plus_times(lower.coefficient(unknown), upper);
            match system.range(&combined, search) {
                range if range.high < 0 => return Projection::Empty,
                range if range.low < 0 => rows.push(combined),
                _ => {}
            }
        }
        stages.push((unknown, own));
        let Some(kept) = tightest(rows) else { return Projection::Empty };
        rows = kept;
        search.budget.spend(1 + rows.len() / 2);
        if rows.len() > budgets::INEQUALITIES || search.is_exhausted() {
            return Projection::TooLarge;
        }
    }
    Projection::Feasible(Stages(stages))
}

/// The unknown to eliminate next. One whose coefficients are all 1 on one side loses no precision.
fn cheapest(rows: &[Polynomial]) -> Option<Monomial> {
    // For each side: how many rows bound it, and whether one has a larger coefficient.
    let mut uses = Vec::<(Monomial, [(usize, bool); 2])>::with_capacity(16);
    for &(unknown, coefficient) in rows.iter().flat_map(|it| &it.terms) {
        // There are too few unknowns for a hash table to pay.
        let at = uses.iter().position(|it| it.0 == unknown).unwrap_or_else(|| {
            uses.push((unknown, Default::default()));
            uses.len() - 1
        });
        let side = &mut uses[at].1[usize::from(coefficient > 0)];
        *side = (side.0 + 1, side.1 || coefficient.abs() > 1);
    }
    let cost = |(unknown, [upper, lower]): (Monomial, [(usize, bool); 2])| {
        ((upper.1 && lower.1, (upper.0 + 1) * (lower.0 + 1)), std::cmp::Reverse(unknown))
    };
    Some(uses.into_iter().map(cost).min()?.1.0)
}

impl Stages {
    /// Values that satisfy the inequalities, if each product may have any value in its range. Where
    /// no whole number fits, it yields a variable and a value to split at.
    pub fn candidate(self, system: &System, search: &Search<'_>) -> Result<Model, (Var, i128)> {
        let mut values = FxHashMap::<Monomial, i128>::default();
        let preferred =
            |it: Var| system.range_of(it, search).nearest(search.variables[it].preferred);
        for (unknown, rows) in self.0.iter().rev() {
            let value_of = |values: &FxHashMap<_, _>, monomial: &Monomial| {
                let factors = monomial.factors().iter();
                let factors = factors
                    .map(|&it| values.get(&Monomial::of(it)).copied().unwrap_or(preferred(it)));
                let own = monomial.range(|it| system.range_of(it, search));
                own.nearest(factors.fold(1, i128::saturating_mul))
            };
            let mut allowed = Interval::ANY;
            for row in rows {
                let mut rest = row.constant;
                for (other, by) in row.terms.iter().filter(|it| it.0 != *unknown) {
                    let value =
                        values.get(other).copied().unwrap_or_else(|| value_of(&values, other));
                    values.insert(*other, value);
                    rest = rest.saturating_add(value.saturating_mul(*by));
                }
                allowed = allowed.meet(match row.coefficient(*unknown) {
                    by @ 1.. => Interval::from(rest.div_euclid(by).saturating_neg()),
                    0 => Interval::ANY,
                    by => Interval::up_to(rest.div_euclid(by.saturating_neg())),
                });
            }
            if allowed.is_empty() {
                let involved = rows.iter().flat_map(|it| it.variables());
                let width = |&it: &Var| {
                    let range = system.range_of(it, search);
                    (range.single().is_some(), range.high - range.low, it)
                };
                let variable = involved.min_by_key(width).unwrap_or(unknown.factors()[0]);
                let value = values.get(&Monomial::of(variable)).copied().unwrap_or(allowed.high);
                return Err((variable, system.range_of(variable, search).nearest(value)));
            }
            values.insert(*unknown, allowed.nearest(value_of(&values, unknown)));
        }
        Ok(values.into_iter().filter_map(|(it, value)| Some((it.single()?, value))).collect())
    }
}

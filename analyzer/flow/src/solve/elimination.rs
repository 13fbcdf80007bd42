//! Fourier-Motzkin elimination, with each derived inequality rounded to whole numbers.

use std::ops::Range;

use super::system::System;
use super::table::{Row, Table};
use super::{Model, Search};
use crate::algebra::{Interval, Monomial, Polynomial, Var, Variables, floor};
use crate::budgets;

pub(super) enum Projection {
    Empty,
    /// No contradiction showed. There may still be no solution in whole numbers.
    Feasible(Stages),
    TooLarge,
}

pub(super) struct Stages {
    table: Table,
    /// Each eliminated column, with the part of `bounds` that bounds it by the later ones.
    columns: Vec<(usize, Range<usize>)>,
    bounds: Vec<(Row, i128)>,
}

/// Looks for a contradiction among the system's equations and inequalities, and `more`.
pub(super) fn project(system: &System, more: &[Polynomial], search: &mut Search<'_>) -> Projection {
    eliminate(system, more, search).unwrap_or(Projection::Empty)
}

fn eliminate(system: &System, more: &[Polynomial], search: &mut Search<'_>) -> Option<Projection> {
    let count = system.inequalities.len() + more.len() + 2 * system.equations.len();
    let mut table = Table::with_capacity(count);
    for row in system.inequalities.iter().chain(more).chain(&system.equations) {
        table.add(row, 1, search.variables)?;
    }
    for equation in &system.equations {
        table.add(equation, -1, search.variables)?;
    }
    let mut columns = Vec::with_capacity(table.columns.len());
    let mut bounds = Vec::with_capacity(4 * count);
    while let Some(column) = table.cheapest() {
        let start = bounds.len();
        table.take(column, &mut bounds);
        for &(lower, rise) in bounds[start..].iter().filter(|it| it.1 > 0) {
            for &(upper, fall) in bounds[start..].iter().filter(|it| it.1 < 0) {
                search.budget.spend(1);
                table.add_sum((lower, -fall), (upper, rise))?;
                if table.rows.len() > budgets::INEQUALITIES {
                    return Some(Projection::TooLarge);
                }
            }
        }
        columns.push((column, start..bounds.len()));
        search.budget.spend(1 + table.rows.len() / 2);
        if search.is_exhausted() {
            return Some(Projection::TooLarge);
        }
    }
    Some(Projection::Feasible(Stages { table, columns, bounds }))
}

impl Stages {
    /// Values that satisfy the inequalities, if each product may have any value in its range. Where
    /// no whole number fits, it yields a variable and a value to split at.
    pub fn candidate(self, variables: &Variables) -> Result<Model, (Var, i128)> {
        let table = &self.table;
        let mut values = vec![None; table.columns.len()];
        for (column, bounds) in self.columns.iter().cloned().rev() {
            let (bounds, mut allowed) = (&self.bounds[bounds], Interval::ANY);
            for &(row, own) in bounds {
                let mut rest = row.constant;
                for &(other, by) in table.cells(row).iter().filter(|it| it.0 != column) {
                    let value =
                        values[other].unwrap_or_else(|| self.preferred(other, &values, variables));
                    values[other] = Some(value);
                    rest = rest.saturating_add(value.saturating_mul(by));
                }
                let bound = floor(rest, own.abs());
                allowed = allowed.meet(match own {
                    1.. => Interval::from(bound.saturating_neg()),
                    _ => Interval::up_to(bound),
                });
            }
            if allowed.is_empty() {
                let cells = bounds.iter().flat_map(|it| table.cells(it.0));
                let involved = cells.flat_map(|it| table.columns[it.0].unknown.factors()).copied();
                let width = |&it: &Var| {
                    let range = variables[it].narrowed;
                    (range.single().is_some(), range.high - range.low, it)
                };
                let own = table.columns[column].unknown.factors()[0];
                let variable = involved.min_by_key(width).unwrap_or(own);
                let value = self.chosen(variable, &values).unwrap_or(allowed.high);
                return Err((variable, variables[variable].narrowed.nearest(value)));
            }
            values[column] = Some(allowed.nearest(self.preferred(column, &values, variables)));
        }
        let chosen = table.columns.iter().zip(values);
        Ok(chosen.filter_map(|(it, value)| Some((it.unknown.single()?, value?))).collect())
    }

    fn chosen(&self, variable: Var, values: &[Option<i128>]) -> Option<i128> {
        values[*self.table.numbers.get(&Monomial::of(variable))?]
    }

    /// The product of what its factors have, or else prefer.
    fn preferred(&self, column: usize, values: &[Option<i128>], variables: &Variables) -> i128 {
        let column = &self.table.columns[column];
        let factors = column.unknown.factors().iter().map(|&it| {
            let preferred = variables[it].narrowed.nearest(variables[it].preferred);
            self.chosen(it, values).unwrap_or(preferred)
        });
        column.range.nearest(factors.fold(1, i128::saturating_mul))
    }
}

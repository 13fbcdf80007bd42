//! Linear inequalities over numbered columns, one for each variable or product.
//!
//! Elimination derives most of the solver's inequalities, so their cells share one allocation.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::algebra::{
    Interval, LARGEST_COEFFICIENT, Monomial, Polynomial, Variables, common_divisor, floor, product,
};

/// A column and its coefficient.
type Cell = (usize, i128);

/// Its cells and its constant add up to no less than zero.
#[derive(Clone, Copy)]
pub(super) struct Row {
    start: u32,
    end: u32,
    /// Parallel rows have the same.
    hash: u64,
    pub constant: i128,
}

pub(super) struct Column {
    pub unknown: Monomial,
    pub range: Interval,
    /// The rows that bound it from above and from below.
    bounds: [u32; 2],
    /// Those of them whose coefficient is not 1.
    steep_bounds: [u32; 2],
}

/// A function that yields `None` has found a contradiction.
pub(super) struct Table {
    pub columns: Vec<Column>,
    pub numbers: FxHashMap<Monomial, usize>,
    /// No two are parallel.
    pub rows: Vec<Row>,
    /// Each row's are in the order of their columns. They stay when it is taken out.
    cells: Vec<Cell>,
}

impl Table {
    pub fn with_capacity(rows: usize) -> Self {
        Self {
            columns: Vec::with_capacity(rows),
            numbers: FxHashMap::with_capacity_and_hasher(rows, FxBuildHasher),
            rows: Vec::with_capacity(2 * rows),
            cells: Vec::with_capacity(12 * rows),
        }
    }

    pub fn cells(&self, row: Row) -> &[Cell] {
        &self.cells[row.start as usize..row.end as usize]
    }

    /// Adds `sign * value >= 0`.
    pub fn add(&mut self, value: &Polynomial, sign: i128, variables: &Variables) -> Option<()> {
        if value.has_overflowed {
            return Some(());
        }
        let start = self.cells.len();
        for &(unknown, coefficient) in &value.terms {
            let column = *self.numbers.entry(unknown).or_insert_with(|| {
                let range = unknown.range(|it| variables[it].narrowed);
                self.columns.push(Column { unknown, range, bounds: [0; 2], steep_bounds: [0; 2] });
                self.columns.len() - 1
            });
            self.cells.push((column, sign * coefficient));
        }
        self.cells[start..].sort_unstable_by_key(|it| it.0);
        self.keep(start, sign * value.constant)
    }

    /// Adds the sum of two rows, each times a positive factor, unless the ranges imply it.
    pub fn add_sum(&mut self, (a, by): (Row, i128), (b, other_by): (Row, i128)) -> Option<()> {
        let start = self.cells.len();
        let constant = product(a.constant, by).saturating_add(product(b.constant, other_by));
        let (mut range, mut largest) = (Interval::exactly(constant), constant.saturating_abs());
        let (mut left, mut right) = (a.start, b.start);
        while left < a.end || right < b.end {
            let cell = |at: u32, end| if at < end { self.cells[at as usize] } else { (!0, 0) };
            let (own, other) = (cell(left, a.end), cell(right, b.end));
            let (column, mut sum) = (own.0.min(other.0), 0);
            if own.0 == column {
                (sum, left) = (product(own.1, by), left + 1);
            }
            if other.0 == column {
                (sum, right) = (sum.saturating_add(product(other.1, other_by)), right + 1);
            }
            if sum != 0 {
                largest = largest.max(sum.saturating_abs());
                range = range.plus(self.columns[column].range.scaled(sum));
                self.cells.push((column, sum));
            }
        }
        if largest > LARGEST_COEFFICIENT || range.low >= 0 {
            self.cells.truncate(start);
            return Some(());
        }
        if range.high < 0 { None } else { self.keep(start, constant) }
    }

    /// Makes a row of the last cells, without common factors. Of parallel rows, the stricter stays.
    fn keep(&mut self, start: usize, constant: i128) -> Option<()> {
        let cells = &mut self.cells[start..];
        let divisor = common_divisor(cells.iter().map(|it| it.1));
        if divisor == 0 {
            return (constant >= 0).then_some(());
        }
        if divisor > 1 {
            cells.iter_mut().for_each(|it| it.1 = floor(it.1, divisor));
        }
        let (hash, constant) = (FxBuildHasher.hash_one(&*cells), floor(constant, divisor));
        let row = Row { start: start as u32, end: self.cells.len() as u32, hash, constant };
        let is_parallel = |&it: &Row| it.hash == hash && self.cells(it) == self.cells(row);
        if let Some(at) = self.rows.iter().position(is_parallel) {
            self.rows[at].constant = constant.min(self.rows[at].constant);
            self.cells.truncate(start);
        } else {
            self.count(row, 1);
            self.rows.push(row);
        }
        Some(())
    }

    fn count(&mut self, row: Row, change: i32) {
        for &(column, coefficient) in &self.cells[row.start as usize..row.end as usize] {
            let (column, side) = (&mut self.columns[column], usize::from(coefficient > 0));
            column.bounds[side] = column.bounds[side].wrapping_add_signed(change);
            if coefficient.abs() > 1 {
                column.steep_bounds[side] = column.steep_bounds[side].wrapping_add_signed(change);
            }
        }
    }

    /// Moves all that bounds a column into `taken`, its range too, each row with its coefficient.
    pub fn take(&mut self, column: usize, taken: &mut Vec<(Row, i128)>) {
        let (first, cells) = (taken.len(), &self.cells);
        self.rows.retain(|&row| {
            let own = cells[row.start as usize..row.end as usize].iter().find(|it| it.0 == column);
            taken.extend(own.map(|it| (row, it.1)));
            own.is_none()
        });
        taken[first..].iter().for_each(|it| self.count(it.0, -1));
        let range = self.columns[column].range;
        for (exists, sign, constant) in
            [(range.has_low(), 1, -range.low), (range.has_high(), -1, range.high)]
        {
            if exists {
                let start = self.cells.len() as u32;
                self.cells.push((column, sign));
                taken.push((Row { start, end: start + 1, hash: 0, constant }, sign));
            }
        }
    }

    /// The column to eliminate next. One whose coefficients are all 1 on one side loses no precision.
    pub fn cheapest(&self) -> Option<usize> {
        let used = self.columns.iter().enumerate().filter(|it| it.1.bounds != [0; 2]);
        let cost = |&(_, it): &(usize, &Column)| {
            let [upper, lower] = it.bounds.map(u64::from);
            (!it.steep_bounds.contains(&0), (upper + 1) * (lower + 1), Reverse(it.unknown))
        };
        Some(used.min_by_key(cost)?.0)
    }
}

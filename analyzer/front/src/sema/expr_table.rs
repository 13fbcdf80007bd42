//! The facts of a declaration's expressions. Most are equal to another's, and are then kept once,
//! which saves a third of a large program's memory.

use std::hash::BuildHasher;
use std::mem::discriminant;
use std::ops::Index;

use rustc_hash::FxBuildHasher;

use super::model::{Constant, DeclId, ExprFacts, Meaning};
use crate::syntax::ast::ExprId;

#[derive(Debug, Default)]
pub struct ExprTable {
    /// For each expression, an index into `facts`. The first is that of the unknown ones.
    rows: Vec<u32>,
    facts: Vec<ExprFacts>,
}

/// The latest row for each hash. It misses some repeats, but a full map would slow a check by 5%.
pub(super) struct RecentRows([u32; 128]);

impl Default for RecentRows {
    fn default() -> Self {
        Self([0; _])
    }
}

impl ExprTable {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ExprId, &ExprFacts)> {
        (0..).map(ExprId::new).zip(self.rows.iter().map(|&row| &self.facts[row as usize]))
    }

    pub fn shrink_to_fit(&mut self) {
        self.facts.shrink_to_fit();
    }

    pub(super) fn grow_to(&mut self, length: usize) {
        if length > self.rows.len() {
            self.facts.reserve(length.min(64));
            self.facts.extend(self.rows.is_empty().then_some(ExprFacts::UNKNOWN));
            self.rows.reserve_exact(length - self.rows.len());
            self.rows.resize(length, 0);
        }
    }

    #[inline]
    pub(super) fn set(&mut self, id: ExprId, facts: ExprFacts, recent: &mut RecentRows) {
        let row = &mut recent.0[rough_hash(&facts) as usize % recent.0.len()];
        if key(&self.facts[*row as usize]) != key(&facts) {
            *row = self.facts.len() as u32;
            self.facts.push(facts);
        }
        self.rows[id.index()] = *row;
    }
}

/// By its bits, as `0.0` equals `-0.0`.
fn bits(constant: Option<Constant>) -> Option<(bool, u64)> {
    constant.map(|constant| match constant {
        Constant::Int(value) => (false, value as u64),
        Constant::Float(value) => (true, value.to_bits()),
    })
}

fn key(&ExprFacts { ty, is_lvalue, meaning, constant }: &ExprFacts) -> impl PartialEq + use<> {
    (ty, is_lvalue, meaning, bits(constant))
}

fn rough_hash(facts: &ExprFacts) -> u64 {
    let variable = match facts.meaning {
        Meaning::Decl(DeclId::Local(id)) => id.index(),
        _ => usize::from(facts.is_lvalue),
    };
    let number = bits(facts.constant).map_or(0, |it| !it.1) ^ variable as u64;
    FxBuildHasher.hash_one((discriminant(&facts.ty.kind), discriminant(&facts.meaning), number))
}

impl Index<ExprId> for ExprTable {
    type Output = ExprFacts;

    #[inline]
    fn index(&self, id: ExprId) -> &ExprFacts {
        &self.facts[self.rows[id.index()] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Type;

    #[test]
    fn only_equal_facts_share_a_row() {
        let constants = [0.0, -0.0, f64::NAN].map(Constant::Float).into_iter();
        let constants = constants.chain((0..300).map(Constant::Int));
        let all =
            Vec::from_iter(constants.flat_map(|it| [ExprFacts::folded(Type::INT, Some(it)); 2]));
        let (mut table, mut recent) = (ExprTable::default(), RecentRows::default());
        table.grow_to(all.len());
        (0..).zip(&all).for_each(|(at, &facts)| table.set(ExprId::new(at), facts, &mut recent));
        assert!(table.iter().map(|it| key(it.1)).eq(all.iter().map(key)));
        assert_eq!(table.facts.len(), 1 + all.len() / 2);
    }
}

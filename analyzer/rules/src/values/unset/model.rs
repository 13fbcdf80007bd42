//! Searches for values under which some conditions all hold.
//!
//! A condition is read as a function of its leaves: arguments, loads, ids and whatever else is not
//! taken apart. Each leaf is tried at and beside the constants that the conditions name.

use cllint_flow::facts::{Definitions, Key};
use cllint_front::sema::model::{Constant, DeclId};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind, UnaryOp};
use cllint_front::types::{Kind, Space};
use cllint_front::unit::Context;

use super::memory::ConditionKind;
use crate::queries::Queries;

const DEPTH: u8 = 8;
const MOST_TRIES: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Freedom {
    /// The host or the data choose it, or only its low part counts.
    Free,
    Id,
    /// The author may know more of it than the code shows.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    /// With the number of times that a variable has changed before.
    pub key: (Key, usize),
    pub expr: ExprId,
    pub freedom: Freedom,
}

/// A condition as a tree of its own.
pub(super) enum Formula {
    Constant(f64),
    Leaf(Leaf),
    Not(Box<Self>),

    Binary(BinaryOp, Box<[Self; 2]>),
    NoneOf(Box<Self>, Vec<f64>),
}

/// The values of a `switch`'s own labels. `None` is its `default`.
pub(super) fn labels(cx: &Context<'_>, body: StmtId) -> Vec<Option<ExprId>> {
    let (mut labels, mut pending) = (Vec::new(), vec![body]);
    while let Some(statement) = pending.pop() {
        match cx.ast[statement].kind {
            StmtKind::Compound(list) => pending.extend(&cx.ast[list]),
            StmtKind::Case { low, body, .. } => {
                labels.push(Some(low));
                pending.push(body);
            }
            StmtKind::Default(body) => {
                labels.push(None);
                pending.push(body);
            }
            _ => {}
        }
    }
    labels
}

impl Formula {
    /// `None` for a condition that is not followed.
    pub fn of(values: &Definitions<'_>, condition: ConditionKind) -> Option<Self> {
        let of = |expr| Self::read(values, expr, DEPTH);
        Some(match condition {
            ConditionKind::Test { test, holds: true, .. } => of(test),
            ConditionKind::Test { test, .. } => Self::Not(of(test).into()),
            ConditionKind::Case { value, label } => {
                Self::Binary(BinaryOp::Equal, [value, label].map(of).into())
            }
            ConditionKind::NoCase { value, body } => {
                let cases =
                    labels(values.cx, body).into_iter().filter_map(|it| values.cx.integer(it?));
                Self::NoneOf(of(value).into(), cases.map(|it| it as f64).collect())
            }
            ConditionKind::Entered(_) | ConditionKind::Unknown => return None,
        })
    }

    fn read(values: &Definitions<'_>, expr: ExprId, depth: u8) -> Self {
        use BinaryOp::*;
        let (cx, source) = (values.cx, values.source(expr));
        let of = |operand| Self::read(values, operand, depth - 1);
        match (cx.facts(source).constant, cx.ast[source].kind) {
            (Some(Constant::Int(value)), _) => Self::Constant(value as f64),
            (Some(Constant::Float(value)), _) => Self::Constant(value),
            _ if depth == 0 => Self::leaf(values, expr),
            (_, ExprKind::Unary(UnaryOp::Not, inner)) => Self::Not(of(inner).into()),
            (_, ExprKind::Cast(_, inner)) if cx.is_float(inner) == cx.is_float(source) => of(inner),
            (_, ExprKind::Binary(operator @ (Remainder | BitAnd), left, right))
                if cx.integer(right).is_some() =>
            {
                let whole = match Self::leaf(values, left) {
                    Self::Leaf(leaf) => Self::Leaf(Leaf { freedom: Freedom::Free, ..leaf }),
                    other => other,
                };
                Self::Binary(operator, [whole, of(right)].into())
            }
            // A sum is one unknown, so that a guard on it has few leaves.
            (_, ExprKind::Binary(operator, left, right))
                if operator.is_comparison()
                    || operator.is_logical()
                    || matches!(operator, Add | Subtract) && cx.facts(right).constant.is_some() =>
            {
                Self::Binary(operator, [left, right].map(of).into())
            }
            _ => Self::leaf(values, expr),
        }
    }

    fn leaf(values: &Definitions<'_>, written: ExprId) -> Self {
        let (cx, expr) = (values.cx, values.source(written));
        let (ty, start) = (cx.type_of(expr), cx.range(expr).first);
        let changes_before =
            |it: DeclId| values.changes(it).partition_point(|&it| cx.range(it).last < start);
        let version =
            cx.parts_of(expr).take(32).filter_map(|it| cx.named(it)).map(changes_before).sum();
        let is_kernel = cx.function().is_some_and(|(_, it)| it.is_kernel);
        let is_input = match cx.named(expr) {
            Some(variable) => is_kernel && values.is_argument(variable) && version == 0,
            None => {
                cx.facts(expr).is_lvalue
                    && matches!(ty.space, Some(Space::Global | Space::Constant))
            }
        };
        let is_id = |it| values.id(it).is_some_and(|id| id.varies());
        let freedom = match () {
            () if is_input && matches!(ty.kind, Kind::Scalar(_)) => Freedom::Free,
            () if values.polynomial(expr).atoms().any(|it| is_id(it.expr)) => Freedom::Id,
            () => Freedom::Unknown,
        };
        Self::Leaf(Leaf { key: (values.key(expr), version), expr, freedom })
    }

    fn visit(&self, see: &mut impl FnMut(&Self)) {
        see(self);
        match self {
            Self::Not(inner) | Self::NoneOf(inner, _) => inner.visit(see),
            Self::Binary(_, sides) => sides.iter().for_each(|it| it.visit(see)),
            Self::Constant(_) | Self::Leaf(_) => {}
        }
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.visit(&mut |part| {
            if let Self::Leaf(leaf) = part {
                leaves.push(*leaf);
            }
        });
        leaves
    }

    fn evaluate(&self, value_of: &impl Fn(&Leaf) -> f64) -> f64 {
        use BinaryOp::*;
        let truth = |holds: bool| f64::from(u8::from(holds));
        match self {
            Self::Constant(value) => *value,
            Self::Leaf(leaf) => value_of(leaf),
            Self::Not(inner) => truth(inner.evaluate(value_of) == 0.0),
            Self::NoneOf(inner, cases) => truth(!cases.contains(&inner.evaluate(value_of))),
            Self::Binary(operator, sides) => {
                let (a, b) = (sides[0].evaluate(value_of), sides[1].evaluate(value_of));
                match operator {
                    Add => a + b,
                    Subtract => a - b,
                    Remainder => a % b,
                    BitAnd => (a as i64 & b as i64) as f64,
                    And => truth(a != 0.0 && b != 0.0),
                    Or => truth(a != 0.0 || b != 0.0),
                    Less => truth(a < b),
                    Greater => truth(a > b),
                    LessEqual => truth(a <= b),
                    GreaterEqual => truth(a >= b),
                    Equal => truth(a == b),
                    _ => truth(a != b),
                }
            }
        }
    }
}

/// Values that are negative count only if a condition asks about such.
fn candidates(formulas: &[Formula]) -> Vec<f64> {
    let (mut constants, mut has_sign) = (vec![1.0], false);
    for formula in formulas {
        formula.visit(&mut |part| match part {
            Formula::Constant(value) => constants.push(*value),
            Formula::NoneOf(_, cases) => constants.extend(cases),
            Formula::Binary(operator, sides) if operator.is_ordering() => {
                has_sign |= sides.iter().any(|it| matches!(it, Formula::Constant(0.0)));
            }
            _ => {}
        });
    }
    has_sign |= constants.iter().any(|&it| it < 0.0);
    let mut all = Vec::from_iter(
        constants
            .iter()
            .flat_map(|it| [it - 1.0, *it, it + 1.0])
            .filter(|&it| has_sign || it >= 0.0),
    );
    all.sort_by(f64::total_cmp);
    all.dedup();
    all
}

pub(super) fn can_all_hold(values: &Definitions<'_>, formulas: &[Formula]) -> bool {
    let mut leaves = Vec::from_iter(formulas.iter().flat_map(Formula::leaves));
    leaves.sort_by_key(|it| it.key);
    leaves.dedup_by_key(|it| it.key);
    let all = candidates(formulas);
    let of_leaf = |leaf: &Leaf| {
        let range = values.range(leaf.expr);
        let fits = |&it: &f64| {
            range.is_none_or(|range| {
                it.fract() == 0.0 && (range.low..=range.high).contains(&(it as i128))
            })
        };
        Vec::from_iter(all.iter().copied().filter(fits))
    };
    let choices = Vec::from_iter(leaves.iter().map(of_leaf));
    let tries = choices.iter().fold(1usize, |count, it| count.saturating_mul(it.len()));
    (0..tries.min(MOST_TRIES)).any(|attempt| {
        let value_of = |leaf: &Leaf| {
            let at = leaves.partition_point(|it| it.key < leaf.key);
            let digit = choices[..at].iter().fold(attempt, |rest, it| rest / it.len());
            choices[at][digit % choices[at].len()]
        };
        formulas.iter().all(|it| it.evaluate(&value_of) != 0.0)
    })
}

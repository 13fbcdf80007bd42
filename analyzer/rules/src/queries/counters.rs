//! The variables that a `for` loop steps through constant values.

use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind, UnaryOp};
use cllint_front::unit::Context;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Definitions;
use crate::queries::Queries;

#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub first: i64,
    /// Above zero.
    pub step: i64,
    /// The value in the last round, if the bound is a constant.
    pub last: Option<i64>,
}

/// Finds each `for (int i = 0; i < n; i++)` in which nothing else changes `i`.
pub(super) fn counters(values: &Definitions<'_>) -> FxHashMap<DeclId, Counter> {
    let loops = values.cx.ast.stmts.iter().filter_map(|statement| match statement.kind {
        StmtKind::For { init, condition, step, .. } => counter(values, init, condition?, step?),
        _ => None,
    });
    loops.collect()
}

fn counter(
    values: &Definitions<'_>,
    init: StmtId,
    condition: ExprId,
    step: ExprId,
) -> Option<(DeclId, Counter)> {
    let cx = values.cx;
    let (stepped, step) = match cx.shape(step) {
        ExprKind::Unary(UnaryOp::PreIncrement | UnaryOp::PostIncrement, target) => (target, 1),
        ExprKind::Assign(Some(BinaryOp::Add), target, amount) => (target, cx.integer(amount)?),
        _ => return None,
    };
    let variable = cx.named(stepped).filter(|&it| step > 0 && values.changes(it).len() == 1)?;
    let decl = Some(cx.decl(variable)).filter(|it| cx.ast[init].range.contains(it.name.token))?;
    let first = cx.integer(decl.initializer?)?;
    let greatest = match cx.shape(condition) {
        ExprKind::Binary(_, left, _) if cx.named(left) != Some(variable) => None,
        ExprKind::Binary(BinaryOp::Less, _, end) => {
            cx.integer(end).and_then(|it| it.checked_sub(1))
        }
        ExprKind::Binary(BinaryOp::LessEqual, _, end) => cx.integer(end),
        _ => None,
    };
    let last = greatest.and_then(|it| Some(it - it.checked_sub(first)?.rem_euclid(step)));
    Some((variable, Counter { first, step, last }))
}

/// The variables that a branch may depend on directly, so that code may see only some of their
/// values. The condition of a `for` loop does not count.
pub(super) fn tested(cx: &Context<'_>) -> FxHashSet<DeclId> {
    let (mut loop_conditions, mut operands) = (FxHashSet::default(), Vec::new());
    for statement in &cx.ast.stmts {
        match statement.kind {
            StmtKind::For { condition, .. } => loop_conditions.extend(condition),
            StmtKind::Switch { value, .. } => operands.push(value),
            _ => {}
        }
    }
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Binary(operator, left, right) = expr.kind
            && operator.is_comparison()
            && !loop_conditions.contains(&id)
        {
            operands.extend([left, right]);
        }
    }
    let with_parts = |operand| match cx.shape(operand) {
        ExprKind::Binary(_, left, right) => [left, right],
        _ => [operand; 2],
    };
    operands.into_iter().flat_map(with_parts).filter_map(|it| cx.named(it)).collect()
}

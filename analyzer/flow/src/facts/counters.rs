//! The variables that a `for` loop steps through constant values.

use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtKind};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use super::Definitions;

#[derive(Clone, Copy)]
pub struct Counter {
    pub first: i64,
    /// Above zero.
    pub step: i64,
    /// The value in the last round, if the bound is a constant.
    pub last: Option<i64>,
}

impl Definitions<'_> {
    /// If `expr` names a loop's counter that nothing else tests, the values that it takes.
    pub fn counter(&self, expr: ExprId) -> Option<Counter> {
        let stepped = self.stepped(expr).filter(|it| !self.is_tested(it.variable))?;
        let step = stepped.constant_step(self.cx).filter(|&it| it > 0)?;
        let last = self.loop_range(expr).map(|it| it.1);
        Some(Counter { first: self.cx.integer(stepped.first?)?, step, last })
    }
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

//! The parts of a function that do not run exactly once.

use cllint_base::token::TokenRange;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::unit::Context;

pub(super) struct Region {
    pub range: TokenRange,
    pub kind: RegionKind,
}

pub(super) enum RegionKind {
    /// One side of an `if`, with the other; or the body of a `switch`.
    Branch {
        statement: StmtId,
        other: Option<StmtId>,
    },
    /// An operand that may be skipped.
    Optional,
    /// Code that a constant condition rules out.
    Dead,
    Loop,
}

pub(super) fn regions(cx: &Context<'_>) -> Vec<Region> {
    let ast = cx.ast;
    let mut regions = Vec::new();
    let mut add = |range, condition: Option<(ExprId, bool)>, kind| {
        let is_dead = condition
            .is_some_and(|(it, runs_if)| cx.integer(it).is_some_and(|it| (it != 0) != runs_if));
        regions.push(Region { range, kind: if is_dead { RegionKind::Dead } else { kind } });
    };
    for (statement, stmt) in ast.stmts.iter_enumerated() {
        match stmt.kind {
            StmtKind::If { condition, then, otherwise } => {
                for (own, other, is_taken_if) in
                    [(Some(then), otherwise, true), (otherwise, Some(then), false)]
                {
                    if let Some(own) = own {
                        let kind = RegionKind::Branch { statement, other };
                        add(ast[own].range, Some((condition, is_taken_if)), kind);
                    }
                }
            }
            StmtKind::Switch { body, .. } => {
                add(ast[body].range, None, RegionKind::Branch { statement, other: None })
            }
            StmtKind::While { .. } | StmtKind::DoWhile { .. } => {
                add(stmt.range, None, RegionKind::Loop)
            }
            StmtKind::For { init, step, .. } => {
                add(TokenRange::from(ast[init].range.last).to(stmt.range), None, RegionKind::Loop);
                // It runs after the body, though it stands before it.
                step.into_iter().for_each(|step| add(cx.range(step), None, RegionKind::Optional));
            }
            _ => {}
        }
    }
    for expr in &ast.exprs {
        match expr.kind {
            ExprKind::Conditional { condition, then, otherwise } => {
                add(cx.range(then), Some((condition, true)), RegionKind::Optional);
                add(cx.range(otherwise), Some((condition, false)), RegionKind::Optional);
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                add(cx.range(right), Some((left, op == BinaryOp::And)), RegionKind::Optional);
            }
            _ => {}
        }
    }
    regions
}

//! The conditions that hold where an expression is evaluated.

use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtKind, UnaryOp};
use cllint_front::unit::Context;

use super::{Definitions, Node};

const MOST_GUARDS: usize = 64;

/// A condition with no `!` or parentheses around it, and no `&&` of which both sides are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub test: ExprId,
    pub holds: bool,
}

/// `low < high`, or `low <= high`.
#[derive(Clone, Copy)]
pub struct Ordering {
    pub low: ExprId,
    pub high: ExprId,
    pub is_strict: bool,
}

impl Guard {
    pub fn ordering(self, cx: &Context<'_>) -> Option<Ordering> {
        let ExprKind::Binary(operator, left, right) = cx.ast[self.test].kind else { return None };
        let (rises, is_strict) = match operator {
            BinaryOp::Less => (true, true),
            BinaryOp::LessEqual => (true, false),
            BinaryOp::Greater => (false, true),
            BinaryOp::GreaterEqual => (false, false),
            _ => return None,
        };
        let (low, high) = if rises == self.holds { (left, right) } else { (right, left) };
        Some(Ordering { low, high, is_strict: is_strict == self.holds })
    }
}

impl Definitions<'_> {
    /// From the inside out. A variable in one of them may have changed since.
    pub fn guards(&self, expr: ExprId) -> Vec<Guard> {
        let (ast, mut guards) = (self.cx.ast, Vec::new());
        for (child, parent) in self.ancestors(Node::Expr(expr)) {
            let mut add = |test, holds| self.take_guard_apart(Guard { test, holds }, &mut guards);
            match parent {
                Node::Expr(parent) => match ast[parent].kind {
                    ExprKind::Binary(operator, left, right)
                        if operator.is_logical() && child == Node::Expr(right) =>
                    {
                        add(left, operator == BinaryOp::And);
                    }
                    ExprKind::Conditional { condition, then, .. }
                        if child != Node::Expr(condition) =>
                    {
                        add(condition, child == Node::Expr(then));
                    }
                    _ => {}
                },
                Node::Stmt(parent) => match ast[parent].kind {
                    StmtKind::If { condition, then, .. } if child != Node::Expr(condition) => {
                        add(condition, child == Node::Stmt(then));
                    }
                    StmtKind::While { condition, body }
                    | StmtKind::For { condition: Some(condition), body, .. }
                        if child == Node::Stmt(body) =>
                    {
                        add(condition, true);
                    }
                    StmtKind::Compound(_) => {
                        let (exits, at) = (self.exits(), self.cx.range(expr).first);
                        let earlier =
                            &exits[..exits.partition_point(|it| (it.block, it.end) < (parent, at))];
                        let own = earlier.iter().rev().take_while(|it| it.block == parent);
                        own.take(MOST_GUARDS).for_each(|it| add(it.test, it.holds));
                    }
                    _ => {}
                },
            }
        }
        guards
    }

    /// Adds the simplest conditions that follow from one.
    pub fn take_guard_apart(&self, guard: Guard, parts: &mut Vec<Guard>) {
        let (cx, mut pending) = (self.cx, vec![guard]);
        let is_test = |expr| match cx.ast[self.source(expr)].kind {
            ExprKind::Binary(operator, ..) => operator.is_comparison() || operator.is_logical(),
            kind => matches!(kind, ExprKind::Unary(UnaryOp::Not, _)),
        };
        while let Some(Guard { test, holds }) = pending.pop().filter(|_| parts.len() < MOST_GUARDS)
        {
            let test = if is_test(test) { self.source(test) } else { cx.ast.without_parens(test) };
            match (cx.ast[test].kind, holds) {
                (ExprKind::Unary(UnaryOp::Not, inner), _) => {
                    pending.push(Guard { test: inner, holds: !holds })
                }
                (ExprKind::Binary(BinaryOp::And, a, b), true)
                | (ExprKind::Binary(BinaryOp::Or, a, b), false) => {
                    pending.extend([b, a].map(|test| Guard { test, holds }));
                }
                (ExprKind::Binary(BinaryOp::BitAnd, a, b), true)
                | (ExprKind::Binary(BinaryOp::BitOr, a, b), false)
                    if is_test(b) =>
                {
                    pending.extend([b, a].map(|test| Guard { test, holds }));
                }
                _ => parts.push(Guard { test, holds }),
            }
        }
    }
}

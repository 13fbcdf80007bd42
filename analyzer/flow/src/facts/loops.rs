//! What the head of a `for` loop does to its variables.

use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind, UnaryOp};
use cllint_front::unit::Context;
use smallvec::SmallVec;

use super::{Definitions, Node};

/// A variable that the third part of a `for` adds to or subtracts from.
#[derive(Clone, Copy)]
pub struct Stepped {
    pub variable: DeclId,
    /// What the first part sets it to.
    pub first: Option<ExprId>,
    pub condition: Option<ExprId>,
    pub step: ExprId,
    /// `None` for `++` and `--`.
    pub amount: Option<ExprId>,
    pub is_down: bool,
    pub body: StmtId,
}

/// The operands of a list with commas.
fn listed(cx: &Context<'_>, mut expr: ExprId) -> SmallVec<[ExprId; 2]> {
    let mut parts = SmallVec::new();
    while let ExprKind::Comma(left, right) = cx.shape(expr) {
        parts.push(right);
        expr = left;
    }
    parts.push(expr);
    parts
}

pub fn stepped_by(cx: &Context<'_>, statement: StmtId) -> SmallVec<[Stepped; 2]> {
    let StmtKind::For { init, condition, step: Some(steps), body } = cx.ast[statement].kind else {
        return SmallVec::new();
    };
    let stepped = |step| {
        use UnaryOp::*;
        let (target, amount, is_down) = match cx.shape(step) {
            ExprKind::Unary(PreIncrement | PostIncrement, target) => (target, None, false),
            ExprKind::Unary(PreDecrement | PostDecrement, target) => (target, None, true),
            ExprKind::Assign(Some(BinaryOp::Add), target, amount) => (target, Some(amount), false),
            ExprKind::Assign(Some(BinaryOp::Subtract), target, amount) => {
                (target, Some(amount), true)
            }
            _ => return None,
        };
        let variable = cx.named(target)?;
        let first = first_value(cx, init, variable);
        Some(Stepped { variable, first, condition, step, amount, is_down, body })
    };
    listed(cx, steps).into_iter().filter_map(stepped).collect()
}

fn first_value(cx: &Context<'_>, init: StmtId, variable: DeclId) -> Option<ExprId> {
    let StmtKind::Expr(list) = cx.ast[init].kind else {
        let decl = cx.decl(variable);
        return decl.initializer.filter(|_| cx.ast[init].range.contains(decl.name.token));
    };
    listed(cx, list).into_iter().find_map(|it| match cx.shape(it) {
        ExprKind::Assign(None, target, value) if cx.named(target) == Some(variable) => Some(value),
        _ => None,
    })
}

impl Stepped {
    /// What each round adds, if that is a constant.
    pub fn constant_step(&self, cx: &Context<'_>) -> Option<i64> {
        let amount = self.amount.map_or(Some(1), |it| cx.integer(it))?;
        if self.is_down { amount.checked_neg() } else { Some(amount) }
    }
}

impl Definitions<'_> {
    /// If `name` is in the body of a loop whose head alone changes it, what the head does.
    pub fn stepped(&self, name: ExprId) -> Option<Stepped> {
        let cx = self.cx;
        let variable = cx.named(name).filter(|&it| !self.changes(it).is_empty())?;
        let found = self.ancestors(Node::Expr(name)).find_map(|(child, parent)| {
            let Node::Stmt(parent) = parent else { return None };
            let mut all = stepped_by(cx, parent).into_iter();
            all.find(|it| it.variable == variable && child == Node::Stmt(it.body))
        })?;
        let body = cx.ast[found.body].range;
        (!self.changes_between(variable, body.first.previous(), body.last.next())).then_some(found)
    }

    /// The least and the greatest value of such a variable, if constants in the head give them.
    pub fn loop_range(&self, name: ExprId) -> Option<(i64, i64)> {
        let (cx, stepped) = (self.cx, self.stepped(name)?);
        let (first, step) = (cx.integer(stepped.first?)?, stepped.constant_step(cx)?);
        let ExprKind::Binary(operator, left, end) = cx.shape(stepped.condition?) else {
            return None;
        };
        let end = cx.integer(end).filter(|_| cx.named(left) == Some(stepped.variable))?;
        let end = match (operator, step.signum()) {
            (BinaryOp::Less, 1) | (BinaryOp::Greater, -1) => end.checked_sub(step.signum())?,
            (BinaryOp::LessEqual, 1) | (BinaryOp::GreaterEqual, -1) => end,
            _ => return None,
        };
        let distance = end.checked_sub(first).filter(|it| it.signum() != -step.signum())?;
        let last = end - distance.checked_rem(step)?;
        Some((first.min(last), first.max(last)))
    }
}

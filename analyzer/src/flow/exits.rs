//! Whether control can reach the end of a statement.

use rustc_hash::FxHashSet;

use crate::limits::with_stack;
use crate::sema::model::Constant;
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use crate::types::{Kind, TypeEnvironment};
use crate::unit::Context;

pub(crate) fn can_complete(cx: &Context<'_>, statement: StmtId) -> bool {
    Exits { cx, breaks: false, continues: false, switch: None }.after(statement, true)
}

struct Exits<'a> {
    cx: &'a Context<'a>,
    /// Whether a `break` out of the innermost loop or `switch` can be reached, and a `continue`.
    breaks: bool,
    continues: bool,
    switch: Option<Switch>,
}

#[derive(Default)]
struct Switch {
    is_reached: bool,
    has_default: bool,
    cases: FxHashSet<i64>,
}

impl Exits<'_> {
    /// Whether the end of a statement is reached, given whether its start is.
    fn after(&mut self, id: StmtId, is_reached: bool) -> bool {
        let ast = self.cx.ast;
        with_stack(|| match ast[id].kind {
            StmtKind::Compound(list) => {
                ast[list].iter().fold(is_reached, |it, &id| self.after(id, it))
            }
            StmtKind::If { condition, then, otherwise } => {
                let after_then = self.after(then, is_reached && self.can_be(condition, true));
                let fails = is_reached && self.can_be(condition, false);
                otherwise.map_or(fails, |otherwise| self.after(otherwise, fails)) || after_then
            }
            StmtKind::While { condition, body } => {
                self.after_loop(Some(condition), body, is_reached, true)
            }
            StmtKind::For { condition, body, .. } => {
                self.after_loop(condition, body, is_reached, true)
            }
            StmtKind::DoWhile { body, condition } => {
                self.after_loop(Some(condition), body, is_reached, false)
            }
            StmtKind::Switch { value, body } => self.after_switch(value, body, is_reached),
            StmtKind::Case { low, body, .. } => self.after_case(Some(low), body, is_reached),
            StmtKind::Default(body) => self.after_case(None, body, is_reached),
            StmtKind::Labeled(_, body) => self.after(body, true),
            StmtKind::Unroll { body, .. } | StmtKind::Attributed(_, body) => {
                self.after(body, is_reached)
            }
            StmtKind::Break => {
                self.breaks |= is_reached;
                false
            }
            StmtKind::Continue => {
                self.continues |= is_reached;
                false
            }
            StmtKind::Goto(_) | StmtKind::Return(_) => false,
            StmtKind::Expr(expr) => is_reached && !self.never_returns(expr),
            _ => is_reached,
        })
    }

    fn can_be(&self, condition: ExprId, truth: bool) -> bool {
        self.cx.integer(condition).is_none_or(|value| (value != 0) == truth)
    }

    fn never_returns(&self, expr: ExprId) -> bool {
        let stops = |operand| self.never_returns(operand);
        with_stack(|| match self.cx.ast[expr].kind {
            ExprKind::Call(callee, arguments) => {
                self.is_noreturn(callee) || self.cx.ast[arguments].iter().copied().any(stops)
            }
            ExprKind::Paren(inner) | ExprKind::Cast(_, inner) | ExprKind::Unary(_, inner) => {
                stops(inner)
            }
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                stops(left) || (!self.can_be(left, op == BinaryOp::Or) && stops(right))
            }
            ExprKind::Binary(_, left, right)
            | ExprKind::Assign(_, left, right)
            | ExprKind::Comma(left, right) => stops(left) || stops(right),
            // In `a ?: b`, `then` is the condition over again.
            ExprKind::Conditional { condition, then, otherwise } => {
                let ends_true = self.can_be(condition, true) && (then == condition || !stops(then));
                let ends_false = self.can_be(condition, false) && !stops(otherwise);
                stops(condition) || !(ends_true || ends_false)
            }
            _ => false,
        })
    }

    fn is_noreturn(&self, callee: ExprId) -> bool {
        match self.cx.named(callee) {
            Some(id) => self.cx.decl(id).function().is_some_and(|it| it.never_returns),
            None => {
                let name = self.cx.token_text(self.cx.range(callee).first);
                matches!(name, "__builtin_unreachable" | "__builtin_trap")
            }
        }
    }

    fn after_loop(
        &mut self,
        condition: Option<ExprId>,
        body: StmtId,
        is_reached: bool,
        tests_first: bool,
    ) -> bool {
        let outer = (self.breaks, self.continues);
        (self.breaks, self.continues) = (false, false);
        let is_tested =
            self.after(body, is_reached) || self.continues || (is_reached && tests_first);
        let ends = self.breaks || (is_tested && condition.is_some_and(|it| self.can_be(it, false)));
        (self.breaks, self.continues) = outer;
        ends
    }

    fn after_switch(&mut self, value: ExprId, body: StmtId, is_reached: bool) -> bool {
        let outer_breaks = std::mem::take(&mut self.breaks);
        let outer = self.switch.replace(Switch { is_reached, ..Switch::default() });
        let ends = self.after(body, false) || self.breaks;
        self.breaks = outer_breaks;
        let own = std::mem::replace(&mut self.switch, outer).unwrap_or_default();
        let matches_always = own.has_default
            || self.cx.integer(value).is_some_and(|value| own.cases.contains(&value))
            || self.covers_enum(value, &own.cases);
        ends || (is_reached && !matches_always)
    }

    fn after_case(&mut self, value: Option<ExprId>, body: StmtId, is_reached: bool) -> bool {
        let Some(switch) = &mut self.switch else { return self.after(body, is_reached) };
        switch.has_default |= value.is_none();
        switch.cases.extend(value.and_then(|value| self.cx.integer(value)));
        let is_reached = is_reached || switch.is_reached;
        self.after(body, is_reached)
    }

    /// Whether the value is of an enumeration, each of whose constants has a case.
    fn covers_enum(&self, value: ExprId, cases: &FxHashSet<i64>) -> bool {
        let Kind::Enum(_, id) = self.cx.type_of(value).kind else { return false };
        let Some(end) = self.cx.tag(id).and_then(|it| it.completed_at) else {
            return false;
        };
        let decls = self.cx.globals.decls.iter().chain(&self.cx.model.locals);
        let mut constants = decls.filter(|decl| (id.0..end.0).contains(&decl.name.token.0));
        constants
            .all(|decl| matches!(decl.constant, Some(Constant::Int(it)) if cases.contains(&it)))
    }
}

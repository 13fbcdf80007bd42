//! Whether control can reach the end of a statement.

use cllint_base::limits::with_stack;
use cllint_front::sema::model::{Constant, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::types::{Kind, TypeEnvironment};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use crate::noreturn::is_halt;

pub fn can_complete(cx: &Context<'_>, statement: StmtId) -> bool {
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

/// Whether an expression's end is reached with a true value, and with a false one.
#[derive(Clone, Copy)]
struct Outcomes {
    holds: bool,
    fails: bool,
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
                let Outcomes { holds, fails } = self.outcomes(condition, is_reached);
                let after_then = self.after(then, holds);
                otherwise.map_or(fails, |otherwise| self.after(otherwise, fails)) || after_then
            }
            StmtKind::While { condition, body } => {
                self.after_loop(Some(condition), None, body, is_reached)
            }
            StmtKind::For { init, condition, step, body } => {
                let is_reached = self.after(init, is_reached);
                self.after_loop(condition, step, body, is_reached)
            }
            StmtKind::DoWhile { body, condition } => {
                let (ends_pass, breaks) = self.after_pass(body, is_reached);
                self.outcomes(condition, ends_pass).fails || breaks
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
            StmtKind::Expr(expr) => self.after_expr(expr, is_reached),
            StmtKind::Declaration(id) => {
                let initializers = ast[id].declarators.iter().filter_map(|it| it.initializer);
                self.after_all(initializers, is_reached)
            }
            _ => is_reached,
        })
    }

    fn after_expr(&mut self, expr: ExprId, is_reached: bool) -> bool {
        let Outcomes { holds, fails } = self.outcomes(expr, is_reached);
        holds || fails
    }

    fn after_all(&mut self, exprs: impl IntoIterator<Item = ExprId>, is_reached: bool) -> bool {
        exprs.into_iter().fold(is_reached, |it, expr| self.after_expr(expr, it))
    }

    fn outcomes(&mut self, expr: ExprId, is_reached: bool) -> Outcomes {
        with_stack(|| match (self.cx.integer(expr), self.cx.ast[expr].kind) {
            (_, ExprKind::Paren(inner)) => self.outcomes(inner, is_reached),
            (_, ExprKind::Binary(BinaryOp::And, left, right)) => {
                let first = self.outcomes(left, is_reached);
                let second = self.outcomes(right, first.holds);
                Outcomes { fails: first.fails || second.fails, ..second }
            }
            (_, ExprKind::Binary(BinaryOp::Or, left, right)) => {
                let first = self.outcomes(left, is_reached);
                let second = self.outcomes(right, first.fails);
                Outcomes { holds: first.holds || second.holds, ..second }
            }
            (value, _) => {
                let ends = self.after_operands(expr, is_reached) && !is_halt(self.cx, expr);
                Outcomes {
                    holds: ends && value != Some(0),
                    fails: ends && value.is_none_or(|it| it == 0),
                }
            }
        })
    }

    fn after_operands(&mut self, expr: ExprId, is_reached: bool) -> bool {
        let ast = self.cx.ast;
        match (ast[expr].kind, self.cx.facts(expr).meaning) {
            (
                ExprKind::Unary(_, only)
                | ExprKind::Cast(_, only)
                | ExprKind::Member { base: only, .. }
                | ExprKind::CompoundLiteral(_, only)
                | ExprKind::Designated(_, only),
                _,
            )
            | (_, Meaning::Selected(only)) => self.after_expr(only, is_reached),
            (
                ExprKind::Binary(_, left, right)
                | ExprKind::Assign(_, left, right)
                | ExprKind::Comma(left, right)
                | ExprKind::Index(left, right),
                _,
            ) => self.after_all([left, right], is_reached),
            (
                ExprKind::Call(_, list)
                | ExprKind::VectorLiteral(_, list)
                | ExprKind::InitList(list),
                _,
            ) => self.after_all(ast[list].iter().copied(), is_reached),
            (ExprKind::Conditional { condition, then, otherwise }, _) => {
                let Outcomes { holds, fails } = self.outcomes(condition, is_reached);
                // In `a ?: b`, `then` is the condition over again.
                let after_then =
                    if then == condition { holds } else { self.after_expr(then, holds) };
                self.after_expr(otherwise, fails) || after_then
            }
            (ExprKind::Statements(body), _) => self.after(body, is_reached),
            _ => is_reached,
        }
    }

    fn after_loop(
        &mut self,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        is_reached: bool,
    ) -> bool {
        // The condition is walked once: twice would double the work with each nested `({ ... })`.
        let test =
            condition.map_or(Outcomes { holds: true, fails: false }, |it| self.outcomes(it, true));
        let (ends_pass, breaks) = self.after_pass(body, is_reached && test.holds);
        let repeats = self.after_all(step, ends_pass);
        breaks || (test.fails && (is_reached || repeats))
    }

    /// Whether the end of a loop's body is reached, and whether a `break` out of it is.
    fn after_pass(&mut self, body: StmtId, is_reached: bool) -> (bool, bool) {
        let outer = (self.breaks, self.continues);
        (self.breaks, self.continues) = (false, false);
        let ends = (self.after(body, is_reached) || self.continues, self.breaks);
        (self.breaks, self.continues) = outer;
        ends
    }

    fn after_switch(&mut self, value: ExprId, body: StmtId, is_reached: bool) -> bool {
        let is_reached = self.after_expr(value, is_reached);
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

//! The edges of `&&`, `||`, `?:` and calls that never return. Other expressions have none.

use std::cmp::Reverse;

use cllint_base::limits::with_stack;
use cllint_base::token::TokenRange;
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, SpecifierKind, operands};
use cllint_front::unit::Context;

use super::conditions::{is_halt, start_with_one_name, varies};
use super::{Block, Builder, Reach, block_at};

/// The expressions that control does not simply pass through, outermost first.
pub(super) fn forks(cx: &Context<'_>) -> Vec<ExprId> {
    let forks = cx.ast.all_exprs().filter(|&(id, expr)| match expr.kind {
        ExprKind::Binary(operator, ..) => operator.is_logical(),
        ExprKind::Call(..) => cx.facts(id).meaning == Meaning::None || is_halt(cx, id),
        ExprKind::Conditional { .. } | ExprKind::Statements(_) | ExprKind::Block(..) => true,
        _ => false,
    });
    let mut forks = Vec::from_iter(forks.map(|it| it.0));
    forks.sort_unstable_by_key(|&it| (cx.range(it).first, Reverse(it)));
    forks
}

impl Builder<'_> {
    pub(super) fn expression(&mut self, expr: ExprId) {
        let range = self.cx.range(expr);
        let next = self.forks.partition_point(|&it| self.cx.range(it).first < range.first);
        if self.forks.get(next).is_some_and(|&it| self.cx.range(it).first <= range.last) {
            self.is_visited[expr] = true;
            self.construct(range, |it| it.operation(expr));
        } else {
            self.mark(range.first);
        }
    }

    fn operation(&mut self, expr: ExprId) {
        let cx = self.cx;
        match (cx.ast[expr].kind, cx.facts(expr).meaning) {
            (ExprKind::Binary(operator, ..), _) if operator.is_logical() => {
                let end = self.block();
                self.branch(expr, [end; 2], Reach::Sure);
                self.current = end;
            }
            (ExprKind::Conditional { condition, then, otherwise }, _) => {
                // In `a ?: b`, `then` is the condition over again.
                let then = Some(then).filter(|&it| it != condition);
                let add = |it: &mut Self| then.into_iter().for_each(|then| it.expression(then));
                self.alternatives(condition, add, |it| it.expression(otherwise));
            }
            (ExprKind::Statements(body), _) => self.statement(body),
            // A block's jumps stay inside it.
            (ExprKind::Block(_, body), _) => {
                let outer = (self.current, self.interruptions, std::mem::take(&mut self.targets));
                let start = self.block();
                self.enter(start, Reach::Sure);
                self.statement(body);
                (self.current, self.interruptions, self.targets) = outer;
            }
            (ExprKind::Generic(..), Meaning::Selected(chosen)) => self.expression(chosen),
            (ExprKind::Generic(..) | ExprKind::Query(..), _) => {}
            (kind, meaning) => {
                // A macro of the host, or a compiler's builtin, need not evaluate its arguments.
                if matches!(kind, ExprKind::Call(..)) && meaning == Meaning::None {
                    let arguments = self.block();
                    self.enter(arguments, Reach::Doubtful);
                }
                operands(cx.ast, expr).into_iter().for_each(|it| self.expression(it));
                if is_halt(cx, expr) {
                    self.mark(cx.range(expr).last);
                    self.jump(None);
                }
            }
        }
    }

    pub(super) fn alternatives(
        &mut self,
        condition: ExprId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let [holds, fails, end] = [(); 3].map(|()| self.block());
        self.branch(condition, [holds, fails], Reach::Sure);
        self.current = holds;
        then(self);
        self.enter(end, Reach::Sure);
        self.current = fails;
        otherwise(self);
        self.enter(end, Reach::Sure);
    }

    /// Leads to one block where a condition holds, and to the other where it fails.
    pub(super) fn branch(&mut self, condition: ExprId, [holds, fails]: [Block; 2], most: Reach) {
        let (cx, expr) = (self.cx, self.cx.ast.without_parens(condition));
        self.mark(cx.range(condition).first);
        if let ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) =
            cx.ast[expr].kind
        {
            self.is_visited[expr] = true;
            let next = self.block();
            let targets = if operator == BinaryOp::And { [next, fails] } else { [holds, next] };
            with_stack(|| self.branch(left, targets, most));
            self.current = next;
            let most = if start_with_one_name(cx, left, right) { Reach::Doubtful } else { most };
            return with_stack(|| self.branch(right, [holds, fails], most));
        }
        self.expression(condition);
        match cx.integer(condition) {
            Some(value) => self.edge(self.current, if value == 0 { fails } else { holds }, most),
            None => {
                let reach = if varies(cx, condition) { most } else { Reach::Doubtful };
                self.edge(self.current, holds, reach);
                self.edge(self.current, fails, reach);
            }
        }
    }

    /// Adds those in types and at program scope, and then takes out what is never evaluated.
    pub(super) fn expressions_outside_statements(&mut self) {
        let cx = self.cx;
        for fork in self.forks.clone() {
            if !self.is_visited[fork] {
                let range = cx.range(fork);
                let after = block_at(&self.starts, range.last.next());
                self.current = block_at(&self.starts, range.first);
                self.marked = self.current;
                self.expression(fork);
                self.starts.insert(range.last.next(), after);
            }
        }
        for (id, expr) in cx.ast.all_exprs() {
            if matches!(expr.kind, ExprKind::Query(..) | ExprKind::Generic(..)) {
                let is_unused = |&it: &ExprId| cx.facts(id).meaning != Meaning::Selected(it);
                let unused = operands(cx.ast, id).into_iter().filter(is_unused);
                unused.for_each(|it| self.take_out(cx.range(it)));
            }
        }
        for specifier in cx.ast.declarations.iter().flat_map(|it| &it.specifiers) {
            if let SpecifierKind::Typeof(operand) = specifier.kind {
                self.take_out(cx.range(operand));
            }
        }
    }

    fn take_out(&mut self, TokenRange { first, last }: TokenRange) {
        let after = block_at(&self.starts, last.next());
        while let Some((&inside, _)) = self.starts.range(first..).next().filter(|it| *it.0 <= last)
        {
            self.starts.remove(&inside);
        }
        self.starts.extend([(first, Block::DEAD), (last.next(), after)]);
    }
}

//! Ways through an `if` or a `switch` on which a variable gets no value.
//!
//! Conditions may cover every case between them. So a missing `else` at the end of a chain, or a
//! missing `default`, counts only if some value plainly passes them all.

use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::types::{Kind, Scalar};
use cllint_front::unit::Context;

use crate::reachability::can_complete;
use crate::summary::{Summary, Variables};

#[derive(Clone, Copy, Debug)]
pub enum Gap {
    /// The condition has this value.
    Branch(ExprId, bool),
    /// No `case` matches this value.
    NoCase(ExprId),
    /// The `case` at this token is taken.
    Case(TokenId),
}

pub(super) struct Gaps<'a> {
    pub cx: &'a Context<'a>,
    pub summaries: &'a [Summary],
    /// Where the variable is written. All of these lie in the statement that is asked about.
    pub writes: &'a [TokenId],
}

impl Gaps<'_> {
    /// A way through the statement that passes no write, and the token after which a jump might
    /// leave that way.
    pub fn through(&self, statement: StmtId) -> Option<(Gap, TokenId)> {
        let stmt = &self.cx.ast[statement];
        match stmt.kind {
            StmtKind::Switch { value, body } => {
                Some((self.in_switch(value, body)?, stmt.range.last))
            }
            _ => self.in_chain(statement),
        }
    }

    fn has_write(&self, range: TokenRange) -> bool {
        self.writes.iter().any(|&write| range.contains(write))
    }

    fn in_chain(&self, mut link: StmtId) -> Option<(Gap, TokenId)> {
        let (cx, mut conditions) = (self.cx, Vec::new());
        loop {
            let StmtKind::If { condition, then, otherwise } = cx.ast[link].kind else {
                return None;
            };
            if cx.integer(condition).is_some() || self.has_write(cx.range(condition)) {
                return None;
            }
            conditions.push(condition);
            let written = otherwise.filter(|&it| self.has_write(cx.ast[it].range));
            match (self.has_write(cx.ast[then].range), written) {
                (true, Some(next)) => link = next,
                (true, None) => {
                    let is_open = match otherwise {
                        Some(otherwise) => can_complete(cx, otherwise),
                        None => self.can_all_fail(&conditions),
                    };
                    return is_open
                        .then(|| (Gap::Branch(condition, false), cx.ast[then].range.last));
                }
                (false, _) => {
                    let gap = (Gap::Branch(condition, true), cx.ast[link].range.last);
                    return (can_complete(cx, then) && !self.holds_jump(then)).then_some(gap);
                }
            }
        }
    }

    fn holds_jump(&self, statement: StmtId) -> bool {
        let range = self.cx.ast[statement].range;
        super::has_jump(self.cx, self.summaries, range.first.previous(), range.last.next())
    }

    fn can_all_fail(&self, conditions: &[ExprId]) -> bool {
        let cx = self.cx;
        let parts = conditions.iter().map(|&it| match cx.ast[cx.ast.without_parens(it)].kind {
            ExprKind::Binary(op, left, right) => Some((op, left, right)),
            _ => None,
        });
        let is_alike = |a, b| {
            let text = |expr| cx.range(expr).iter().map(|token| cx.token_text(token));
            text(a).eq(text(b))
        };
        match parts.collect::<Option<Vec<_>>>().as_deref() {
            _ if conditions.len() == 1 => true,
            Some(&[(BinaryOp::Less, a, b), (BinaryOp::Greater, c, d)])
            | Some(&[(BinaryOp::Greater, a, b), (BinaryOp::Less, c, d)]) => {
                is_alike(a, c)
                    && is_alike(b, d)
                    && !self.is_tested_before(a)
                    && !self.is_tested_before(b)
            }
            Some(tests @ &[(_, subject, _), ..]) => {
                let is_case = |&(op, left, right): &(BinaryOp, ExprId, ExprId)| {
                    op == BinaryOp::Equal && is_alike(left, subject) && cx.integer(right).is_some()
                };
                tests.iter().all(is_case) && self.has_more_values(subject, tests.len())
            }
            _ => false,
        }
    }

    fn in_switch(&self, value: ExprId, body: StmtId) -> Option<Gap> {
        let ast = self.cx.ast;
        let StmtKind::Compound(list) = ast[body].kind else { return None };
        let is_label =
            |id: StmtId| matches!(ast[id].kind, StmtKind::Case { .. } | StmtKind::Default(_));
        let (mut cases, mut has_default) = (0, false);
        for section in ast[list].chunk_by(|_, &next| !is_label(next)) {
            let (first, last) = (section[0], section[section.len() - 1]);
            let range = ast[first].range.to(ast[last].range);
            let is_skipped = !self.has_write(range) && self.only_breaks(range, last);
            let mut label = first;
            loop {
                label = match ast[label].kind {
                    StmtKind::Case { high: Some(_), .. } => return None,
                    StmtKind::Case { .. } if is_skipped && self.cx.integer(value).is_none() => {
                        return Some(Gap::Case(ast[label].range.first));
                    }
                    StmtKind::Case { body, .. } => {
                        cases += 1;
                        body
                    }
                    StmtKind::Default(body) => {
                        has_default |= !is_skipped;
                        body
                    }
                    _ => break,
                };
            }
        }
        (!has_default && self.has_more_values(value, cases)).then_some(Gap::NoCase(value))
    }

    /// Whether a section of a `switch`, with this last statement, is left by `break` alone.
    fn only_breaks(&self, section: TokenRange, last: StmtId) -> bool {
        let has = |word| section.iter().any(|token| self.cx.token_text(token) == word);
        !can_complete(self.cx, last) && has("break") && !has("return") && !has("continue")
    }

    /// Whether an earlier condition has the name that a value starts with, and so may narrow it.
    fn is_tested_before(&self, value: ExprId) -> bool {
        let (cx, start) = (self.cx, self.cx.range(value).first);
        let conditions = cx.ast.stmts.iter().filter_map(|stmt| match stmt.kind {
            StmtKind::If { condition, .. } => Some(cx.range(condition)),
            _ => None,
        });
        let mut earlier = conditions.filter(|it| it.last < start).flat_map(TokenRange::iter);
        cx.integer(value).is_none() && earlier.any(|it| cx.token_text(it) == cx.token_text(start))
    }

    /// Whether an integer plainly takes more than `count` values: it is a kernel's argument, or a
    /// remainder. Of a helper's parameter and of data, the author may know more than the code shows.
    fn has_more_values(&self, value: ExprId, count: usize) -> bool {
        let cx = self.cx;
        let mut value = cx.ast.without_parens(value);
        if let Some(id @ DeclId::Local(variable)) = cx.named(value) {
            let decl = cx.decl(id);
            if Variables::of(cx, self.summaries).may_change(variable)
                || self.is_tested_before(value)
            {
                return false;
            }
            let Some(initializer) = decl.initializer else {
                return matches!(decl.kind, DeclKind::Parameter(_))
                    && matches!(decl.ty.kind, Kind::Scalar(it) if it != Scalar::Bool)
                    && cx.function().is_some_and(|(_, function)| function.is_kernel);
            };
            value = cx.ast.without_parens(initializer);
        }
        matches!(cx.ast[value].kind, ExprKind::Binary(BinaryOp::Remainder, left, divisor)
            if cx.integer(left).is_none() && cx.integer(divisor).is_some_and(|it| it > count as i64))
    }
}

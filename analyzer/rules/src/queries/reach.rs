//! The code that a compiler is sure to think reachable.
//!
//! clang gives some warnings only there, and with `-Werror` one too many is a false error. So
//! whatever it might rule out counts as doubtful here.

use cllint_base::id::IndexVec;
use cllint_base::token::{TokenId, TokenKind, TokenRange};
use cllint_flow::is_halt;
use cllint_front::sema::model::{Constancy, Meaning};
use cllint_front::syntax::ast::{
    BinaryOp, ExprId, ExprKind, SpecifierKind, Stmt, StmtId, StmtKind, UnaryOp,
};
use cllint_front::types::Kind;
use cllint_front::unit::Context;

use super::Regions;
use crate::queries::Queries;

/// The parts that a compiler may find are never evaluated.
pub(super) fn doubtful_code(cx: &Context<'_>) -> Regions {
    // A jump out of `({ ... })` is not followed.
    if cx.ast.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::Statements(_))) {
        return Regions::from_iter([cx.item.range]);
    }
    let halts = cx.ast.all_exprs().filter(|&(expr, _)| is_halt(cx, expr));
    let mut halts: Vec<_> = halts.map(|(_, call)| call.range.last).collect();
    halts.sort_unstable();
    let mut reach = Reach {
        cx,
        halts,
        varies: IndexVec::new(),
        completes: IndexVec::new(),
        doubtful: Vec::new(),
    };
    // Children come before their parents.
    for (expr, _) in cx.ast.all_exprs() {
        let may_halt = reach.may_halt(cx.range(expr));
        reach.varies.push(!may_halt && reach.surely_varies(expr));
        let is_doubtful = may_halt || reach.may_skip_operands(expr);
        reach.doubtful.extend(is_doubtful.then(|| cx.range(expr)));
    }
    for &statement in &cx.ast.stmts {
        let completes = reach.statement(statement);
        reach.completes.push(completes);
    }
    for specifier in cx.ast.declarations.iter().flat_map(|it| &it.specifiers) {
        if let SpecifierKind::Typeof(operand) = specifier.kind {
            reach.doubtful.push(cx.range(operand));
        }
    }
    reach.doubtful.into_iter().collect()
}

struct Reach<'a> {
    cx: &'a Context<'a>,
    /// The last token of each call that never returns, in order.
    halts: Vec<TokenId>,
    /// By `ExprId`: a compiler cannot tell whether it is zero.
    varies: IndexVec<ExprId, bool>,
    /// By `StmtId`: a compiler takes its end to be reachable from its start.
    completes: IndexVec<StmtId, bool>,
    doubtful: Vec<TokenRange>,
}

impl Reach<'_> {
    fn varies(&self, expr: ExprId) -> bool {
        self.varies[expr]
    }

    fn completes(&self, statement: StmtId) -> bool {
        self.completes[statement]
    }

    fn may_halt(&self, range: TokenRange) -> bool {
        let next = self.halts.partition_point(|&token| token < range.first);
        self.halts.get(next).is_some_and(|&token| range.contains(token))
    }

    /// Whether a condition that varies can get past the calls that never return.
    fn is_assertion(&self, mut expr: ExprId) -> bool {
        let ends = |operand| !self.may_halt(self.cx.range(operand));
        loop {
            match self.cx.shape(expr) {
                ExprKind::Cast(_, inner) => expr = inner,
                ExprKind::Conditional { condition, then, otherwise } => {
                    return self.varies(condition) && (ends(then) || ends(otherwise));
                }
                ExprKind::Binary(operator, left, _) => {
                    return operator.is_logical() && self.varies(left);
                }
                _ => return false,
            }
        }
    }

    fn surely_varies(&self, expr: ExprId) -> bool {
        let (cx, facts) = (self.cx, self.cx.facts(expr));
        match (cx.ast[expr].kind, facts.meaning) {
            _ if facts.constant.is_some() || facts.ty.is_unknown() || facts.ty.is_array() => false,
            (ExprKind::Name(_), Meaning::Decl(id)) => cx.decl(id).constancy == Constancy::Runtime,
            (ExprKind::Call(..), meaning) => meaning != Meaning::None,
            (ExprKind::Unary(UnaryOp::AddressOf, _), _) => false,
            (ExprKind::Paren(inner) | ExprKind::Cast(_, inner) | ExprKind::Unary(_, inner), _) => {
                self.varies(inner)
            }
            (ExprKind::Member { base: inner, .. } | ExprKind::Comma(_, inner), _) => {
                self.varies(inner)
            }
            (ExprKind::Index(base, index), _) => self.varies(base) || self.varies(index),
            (ExprKind::Binary(operator, a, b), _) => self.operation_varies(operator, a, b),
            _ => false,
        }
    }

    /// clang sees through `n < 0 && n > 0`, `n | 1`, `n & 0` and `(n & 8) == 4`.
    fn operation_varies(&self, operator: BinaryOp, a: ExprId, b: ExprId) -> bool {
        use BinaryOp::*;
        let cx = self.cx;
        let first_name = |expr| {
            let tokens = cx.range(expr).iter().map(|it| cx.preprocessed.tokens[it.index()]);
            tokens.filter(|it| it.kind == TokenKind::Identifier).map(|it| it.symbol).next()
        };
        let is_nonzero = |expr| cx.facts(expr).constant.is_some_and(|it| !it.is_zero());
        let is_bits = |expr| match cx.shape(expr) {
            ExprKind::Binary(inner, ..) => !matches!(inner, Add | Subtract | Divide | Remainder),
            shape => matches!(shape, ExprKind::Unary(UnaryOp::Not, _)),
        };
        match (operator, self.varies(a), self.varies(b)) {
            (And | Or, true, true) => first_name(a) != first_name(b),
            (_, true, true) => true,
            (And | Or | BitOr, ..) | (_, false, false) => false,
            (BitAnd | Multiply, ..) => is_nonzero(a) || is_nonzero(b),
            (Equal | NotEqual, ..) => !(is_bits(a) && is_nonzero(b) || is_bits(b) && is_nonzero(a)),
            _ => true,
        }
    }

    fn may_skip_operands(&self, expr: ExprId) -> bool {
        match self.cx.ast[expr].kind {
            ExprKind::Conditional { condition, .. }
            | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, condition, _) => {
                !self.varies(condition)
            }
            ExprKind::Call(..) => self.cx.facts(expr).meaning == Meaning::None,
            kind => matches!(kind, ExprKind::Query(..) | ExprKind::Generic(..)),
        }
    }

    /// Adds the doubtful parts of a statement, and returns whether it surely completes.
    fn statement(&mut self, Stmt { kind, range }: Stmt) -> bool {
        let cx = self.cx;
        let (is_sure, completes) = match kind {
            StmtKind::Compound(list) => (true, self.sequence(&cx.ast[list])),
            StmtKind::If { condition, .. } if self.may_halt(cx.range(condition)) => (false, false),
            StmtKind::If { condition, then, otherwise } => {
                let ends = [self.completes(then), otherwise.is_none_or(|it| self.completes(it))];
                let varies = self.varies(condition);
                (varies, ends == [true; 2] || varies && ends.contains(&true))
            }
            StmtKind::While { condition, .. } => (self.varies(condition), self.varies(condition)),
            StmtKind::For { init, .. } if self.may_halt(cx.ast[init].range) => (false, false),
            StmtKind::For { condition, step, body, .. } => {
                self.doubtful.extend(step.filter(|_| !self.completes(body)).map(|it| cx.range(it)));
                let varies = condition.map(|it| self.varies(it));
                (varies != Some(false), varies == Some(true))
            }
            StmtKind::DoWhile { body, condition } => {
                self.doubtful.extend((!self.completes(body)).then(|| cx.range(condition)));
                let may_end = self.varies(condition) || cx.integer(condition) == Some(0);
                (true, self.completes(body) && may_end)
            }
            StmtKind::Switch { value, body } => {
                // An enum's cases may leave nothing for `default`.
                let is_enum = !matches!(cx.type_of(value).kind, Kind::Scalar(_));
                let is_sure = self.varies(value) && !is_enum && self.starts_with_case(body);
                (is_sure, is_sure && self.can_leave_switch(body))
            }
            StmtKind::Case { body, .. }
            | StmtKind::Default(body)
            | StmtKind::Labeled(_, body)
            | StmtKind::Unroll { body, .. }
            | StmtKind::Attributed(_, body) => (true, self.completes(body)),
            StmtKind::Declaration(_) if self.may_halt(range) => (false, false),
            StmtKind::Expr(expr) if self.may_halt(range) => (false, self.is_assertion(expr)),
            // A function that is not known may never return either.
            StmtKind::Expr(expr) => (true, !cx.type_of(expr).is_unknown()),
            _ => (true, matches!(kind, StmtKind::Declaration(_) | StmtKind::Empty)),
        };
        self.doubtful.extend((!is_sure).then_some(range));
        completes
    }

    fn sequence(&mut self, statements: &[StmtId]) -> bool {
        statements.iter().fold(true, |is_reached, &statement| {
            let is_reached = is_reached || self.is_case(statement);
            self.doubtful.extend((!is_reached).then_some(self.cx.ast[statement].range));
            is_reached && self.completes(statement)
        })
    }

    fn starts_with_case(&self, body: StmtId) -> bool {
        let StmtKind::Compound(list) = self.cx.ast[body].kind else { return false };
        self.cx.ast[list].first().is_some_and(|&first| self.is_case(first))
    }

    /// Whether no case may match, or one gets to a `break` or to the end.
    fn can_leave_switch(&self, body: StmtId) -> bool {
        let cx = self.cx;
        let StmtKind::Compound(list) = cx.ast[body].kind else { return false };
        let is_break = |id: StmtId| matches!(cx.ast[id].kind, StmtKind::Break);
        let sections = cx.ast[list].chunk_by(|_, &next| !self.is_case(next));
        let mut first_stops = sections.filter_map(|it| it.iter().find(|&&id| !self.completes(id)));
        self.completes(body)
            || first_stops.any(|&id| is_break(id))
            || !cx.ast[body].range.iter().any(|it| cx.token_text(it) == "default")
    }

    fn is_case(&self, statement: StmtId) -> bool {
        matches!(self.cx.ast[statement].kind, StmtKind::Case { .. } | StmtKind::Default(_))
    }
}

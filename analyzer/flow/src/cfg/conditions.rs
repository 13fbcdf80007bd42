//! What a compiler can tell about a condition or a call.

use cllint_base::limits::with_stack;
use cllint_base::token::TokenKind;
use cllint_front::sema::model::{Constancy, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::unit::Context;

/// Whether an expression is itself a call that a compiler takes never to return.
pub fn is_halt(cx: &Context<'_>, expr: ExprId) -> bool {
    let ExprKind::Call(callee, arguments) = cx.ast[expr].kind else { return false };
    if let Some(id) = cx.named(callee) {
        return cx.decl(id).function().is_some_and(|it| it.never_returns);
    }
    match (cx.token_text(cx.range(callee).first), &cx.ast[arguments]) {
        ("__builtin_unreachable" | "__builtin_trap" | "__builtin_abort", _) => true,
        ("__builtin_assume", &[claim]) => cx.integer(claim) == Some(0),
        _ => false,
    }
}

/// Whether it is certain that a compiler cannot tell if the value is zero.
pub(super) fn varies(cx: &Context<'_>, expr: ExprId) -> bool {
    let facts = cx.facts(expr);
    with_stack(|| match (cx.ast[expr].kind, facts.meaning) {
        _ if facts.constant.is_some() || facts.ty.is_unknown() || facts.ty.is_array() => false,
        (ExprKind::Name(_), Meaning::Decl(id)) => cx.decl(id).constancy == Constancy::Runtime,
        (ExprKind::Call(..), meaning) => meaning != Meaning::None,
        (ExprKind::Unary(UnaryOp::AddressOf, _), _) => false,
        (
            ExprKind::Paren(inner)
            | ExprKind::Cast(_, inner)
            | ExprKind::Unary(_, inner)
            | ExprKind::Member { base: inner, .. }
            | ExprKind::Comma(_, inner),
            _,
        ) => varies(cx, inner),
        (ExprKind::Index(base, index), _) => varies(cx, base) || varies(cx, index),
        (ExprKind::Binary(operator, a, b), _) => operation_varies(cx, operator, a, b),
        _ => false,
    })
}

/// clang sees through `n | 1`, `n & 0` and `(n & 8) == 4`.
fn operation_varies(cx: &Context<'_>, operator: BinaryOp, a: ExprId, b: ExprId) -> bool {
    use BinaryOp::*;
    let is_nonzero = |expr| cx.facts(expr).constant.is_some_and(|it| !it.is_zero());
    let is_bits = |expr| match cx.ast[cx.ast.without_parens(expr)].kind {
        ExprKind::Binary(inner, ..) => !matches!(inner, Add | Subtract | Divide | Remainder),
        shape => matches!(shape, ExprKind::Unary(UnaryOp::Not, _)),
    };
    match (operator, varies(cx, a), varies(cx, b)) {
        (And | Or, true, true) => !start_with_one_name(cx, a, b),
        (_, true, true) => true,
        (And | Or | BitOr, ..) | (_, false, false) => false,
        (BitAnd | Multiply, ..) => is_nonzero(a) || is_nonzero(b),
        (Equal | NotEqual, ..) => !(is_bits(a) && is_nonzero(b) || is_bits(b) && is_nonzero(a)),
        _ => true,
    }
}

/// clang sees through `n < 0 && n > 0`.
pub(super) fn start_with_one_name(cx: &Context<'_>, a: ExprId, b: ExprId) -> bool {
    let first_name = |expr| {
        let tokens = cx.range(expr).iter().map(|it| cx.preprocessed.tokens[it.index()]);
        tokens.filter(|it| it.kind == TokenKind::Identifier).map(|it| it.symbol).next()
    };
    first_name(b).is_some_and(|it| first_name(a) == Some(it))
}

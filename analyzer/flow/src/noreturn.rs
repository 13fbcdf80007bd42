//! Calls that never return.

use cllint_front::syntax::ast::{ExprId, ExprKind};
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

//! Expressions whose value is dropped, and whose last operation does nothing else.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::limits::with_stack;
use cllint_base::rules::UNUSED_VALUE;
use cllint_base::token::{TokenId, TokenKind, TokenRange};
use cllint_flow::cfg::Reachability;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtKind};
use cllint_front::unit::{BuiltinCall, Context};

use crate::check::{Check, Checks};
use crate::queries::{Queries, Regions};

pub(super) const CHECKS: Checks = Checks::of(&UNUSED_VALUE, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    if cx.model.has_errors || !cx.model.unresolved.is_empty() {
        return;
    }
    // The last statement of `({ ... })` is its value.
    let is_result = |range: TokenRange| {
        let after =
            cx.tokens(TokenRange { first: range.last.next(), last: range.last.next().next() });
        after.iter().map(|it| it.kind).eq([TokenKind::RightBrace, TokenKind::RightParen])
    };
    let of_statements = cx.ast.stmts.iter().filter_map(|statement| match statement.kind {
        StmtKind::Expr(_) if is_result(statement.range) => None,
        StmtKind::Expr(expr) if !is_mistyped_assignment(cx, expr) => Some(expr),
        _ => None,
    });
    let of_commas = cx.ast.exprs.iter().filter_map(|expr| match expr.kind {
        ExprKind::Comma(left, _) => Some(left),
        _ => None,
    });
    let (reachability, lists) =
        (LazyCell::new(|| Reachability::of(cx)), LazyCell::new(|| parenthesized_lists(cx)));
    for idle in of_statements.chain(of_commas).filter_map(|expr| idle_part(cx, expr)) {
        let range = cx.range(idle);
        let is_written = |token: TokenId| cx.preprocessed.use_holding(token).is_none();
        if is_written(range.first) && reachability.is_sure(range) && !lists.contains(range.first) {
            let message = format!("the value of `{}` is not used", cx.quoted(idle));
            found.push(UNUSED_VALUE.at(range, message).compiler_warning());
        }
    }
}

/// `suspicious-operator` reports `a == b;`, with a fix.
fn is_mistyped_assignment(cx: &Context<'_>, expr: ExprId) -> bool {
    let ExprKind::Binary(BinaryOp::Equal, left, _) = cx.ast[expr].kind else { return false };
    cx.facts(left).is_lvalue && !cx.type_of(left).is_const()
}

/// `vector-comma` judges these.
fn parenthesized_lists(cx: &Context<'_>) -> Regions {
    let is_list = |inner: ExprId| matches!(cx.ast[inner].kind, ExprKind::Comma(..));
    let lists = cx
        .ast
        .exprs
        .iter()
        .filter(|it| matches!(it.kind, ExprKind::Paren(inner) if is_list(inner)));
    lists.map(|list| list.range).collect()
}

/// The part of a dropped expression that is worked out for nothing.
fn idle_part(cx: &Context<'_>, expr: ExprId) -> Option<ExprId> {
    let (ty, part) = (cx.type_of(expr), |inner| with_stack(|| idle_part(cx, inner)));
    let is_idle = match cx.ast[expr].kind {
        ExprKind::Assign(..) | ExprKind::Statements(_) | ExprKind::Generic(..) => false,
        _ if ty.is_void() || ty.is_unknown() || ty.is_volatile() => false,
        ExprKind::Unary(operator, _) => !operator.is_step(),
        ExprKind::Call(..) => cx.builtin_call(expr).is_some_and(|call| only_computes(&call)),
        ExprKind::Paren(inner) => return part(inner),
        // `(a = b, 0)` hides the value of an assignment.
        ExprKind::Comma(_, last) => return part(last).filter(|_| cx.integer(last) != Some(0)),
        // `p && f(p)` and `a ? f() : 0` stand for an `if`.
        ExprKind::Binary(operator, a, b) if operator.is_logical() => {
            !cx.has_effects(a) && !cx.has_effects(b)
        }
        ExprKind::Conditional { then, otherwise, .. } => part(then).and(part(otherwise)).is_some(),
        _ => true,
    };
    is_idle.then_some(expr)
}

/// The builtins that clang knows to have no effect. It does not know that of every vendor's.
fn only_computes(call: &BuiltinCall<'_>) -> bool {
    const READERS: [&str; 2] = ["vload", "read_image"];
    const UNMARKED: [&str; 8] =
        ["as_", "get_enqueued_", "ndrange_", "work_group_", "sub_group_", "intel_", "amd_", "arm_"];
    let has_prefix = |all: &[&str]| all.iter().any(|prefix| call.name.starts_with(prefix));
    let parameters = &call.overload.parameters;
    let takes_numbers = !parameters.is_empty() && parameters.iter().all(|ty| ty.lanes().is_some());
    has_prefix(&READERS) || takes_numbers && !has_prefix(&UNMARKED)
}

#[test]
fn dropped_values_are_told_from_idioms() {
    crate::testing::check_rule(
        &UNUSED_VALUE,
        r"
#define IGNORE(x) x
#define TRACE(x) 0
int f(int n, int m, global int *p, volatile global int *flag) {
    n + 1;
//  ^^^^^ warning: unused-value
    *p++;
//  ^^^^ warning: unused-value
    for (n; n < 4, m < 4; n++) sqrt(1.0f);
//       ^ warning: unused-value
//          ^^^^^ warning: unused-value
//                             ^^^^^^^^^^ warning: unused-value
    (void)n; *flag; n && m++; n ? m++ : 0; atomic_inc(p); n++, m++;
    IGNORE(n); TRACE(n);
    if (0) n;
    return n;
}
int g(int n) { return ({ n; }); }",
    );
}

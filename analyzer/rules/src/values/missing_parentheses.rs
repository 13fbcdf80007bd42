//! Operators and `else` that bind otherwise than they seem to.

use cllint_base::diagnostic::{Diagnostic, Safety, Severity, Suggestion};
use cllint_base::rules::MISSING_PARENTHESES;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind, UnaryOp};
use cllint_front::types::{Kind, Scalar};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&MISSING_PARENTHESES, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for (id, expr) in cx.ast.all_exprs() {
        let ExprKind::Binary(operator, left, right) = expr.kind else { continue };
        let warning = if operator.is_shift() && cx.type_of(id).is_integer() {
            sum_in_shift(cx, left).or_else(|| sum_in_shift(cx, right))
        } else if operator.is_comparison() || operator == BinaryOp::BitAnd {
            negated_left_side(cx, id, left, right)
        } else {
            None
        };
        found.extend(warning.map(|it| cx.once_per_macro(it, cx.operator_after(left))));
    }
    for statement in &cx.ast.stmts {
        if let StmtKind::If { then, otherwise: None, .. } = statement.kind {
            found.extend(dangling_else(cx, then));
        }
    }
}

fn sum_in_shift(cx: &Context<'_>, operand: ExprId) -> Option<Diagnostic> {
    let ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, ..) = cx.ast[operand].kind else {
        return None;
    };
    let (range, sum) = (cx.range(operand), cx.quoted(operand));
    let fix = Suggestion::new(Safety::Unsafe, "if that is meant, put it in parentheses");
    let warning = MISSING_PARENTHESES.at(range, format!("`{sum}` is worked out before the shift"));
    let fix = fix.insert_before(range.first, "(").insert_after(range.last, ")");
    Some(warning.fix(fix).compiler_warning().severity(Severity::Info))
}

fn negated_left_side(
    cx: &Context<'_>,
    whole: ExprId,
    left: ExprId,
    right: ExprId,
) -> Option<Diagnostic> {
    let ExprKind::Unary(UnaryOp::Not, negated) = cx.ast[left].kind else { return None };
    (is_plain_integer(cx, negated) && is_plain_integer(cx, right)).then(|| {
        let fix = Suggestion::new(Safety::Unsafe, "negate the whole expression")
            .insert_before(cx.range(negated).first, "(")
            .insert_after(cx.range(whole).last, ")");
        let (name, whole) = (cx.quoted(negated), cx.quoted(whole));
        let message = format!("in `{whole}`, the `!` applies only to `{name}`");
        MISSING_PARENTHESES.at(cx.range(left), message).fix(fix).compiler_warning()
    })
}

/// An integer that is not known to be a truth value. `!a == !b` is an idiom.
fn is_plain_integer(cx: &Context<'_>, expr: ExprId) -> bool {
    let ty = cx.type_of(expr);
    let is_plain = matches!(
        cx.shape(expr),
        ExprKind::Name(_)
            | ExprKind::Number(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Call(..)
    );
    is_plain && ty.is_integer() && ty.kind != Kind::Scalar(Scalar::Bool)
}

/// `branch` belongs to an `if` with no `else`.
fn dangling_else(cx: &Context<'_>, mut branch: StmtId) -> Option<Diagnostic> {
    while let StmtKind::For { body, .. } | StmtKind::While { body, .. } = cx.ast[branch].kind {
        branch = body;
    }
    let StmtKind::If { then, otherwise: Some(_), .. } = cx.ast[branch].kind else { return None };
    let (inner, keyword) = (cx.ast[branch].range, cx.ast[then].range.last.next());
    let warning = MISSING_PARENTHESES
        .at(keyword, "this `else` belongs to the inner of two `if`s")
        .related(inner.first, "the inner `if`")
        .help("put braces around the body of the outer one");
    Some(cx.once_per_macro(warning.compiler_warning().severity(Severity::Info), keyword))
}

#[test]
fn parentheses_braces_and_truth_values_settle_it() {
    crate::testing::check_rule(
        &MISSING_PARENTHESES,
        r"
#define BIT(n) 1 << n
int f(int n, int m, bool b) {
    if (!n == 2) n = BIT(m - 1);
//      ^^ warning: missing-parentheses
//                       ^^^^^ info: missing-parentheses
    if (n) if (m) n++; else m++;
//                     ^^^^ info: missing-parentheses
    if (n) { if (m) n++; else m++; }
    return (!n == !m) + (!b == n) + ((!n) & m) + (n << (m + 1)) + (n << m * 2);
}",
    );
}

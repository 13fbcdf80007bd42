//! Slips of C's punctuation that still build.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::SUSPICIOUS_OPERATOR;
use cllint_base::token::TokenId;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&SUSPICIOUS_OPERATOR, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let mut report = |fault: Option<(TokenId, Diagnostic)>| {
        let written = fault.filter(|(token, _)| cx.preprocessed.use_holding(*token).is_none());
        found.extend(written.map(|(_, warning)| warning.compiler_warning()));
    };
    for statement in &cx.ast.stmts {
        match statement.kind {
            StmtKind::If { condition, then, otherwise } => {
                report(assignment_as_condition(cx, condition));
                report(otherwise.map_or_else(|| empty_branch(cx, then), |_| None));
            }
            StmtKind::While { condition, .. }
            | StmtKind::DoWhile { condition, .. }
            | StmtKind::For { condition: Some(condition), .. } => {
                report(assignment_as_condition(cx, condition));
            }
            StmtKind::Expr(expr) => report(comparison_as_statement(cx, expr)),
            _ => {}
        }
    }
    for (_, expr) in cx.ast.all_exprs() {
        if let ExprKind::Binary(
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor,
            left,
            right,
        ) = expr.kind
        {
            report(comparison_as_mask(cx, left, right));
        }
    }
}

fn swap(cx: &Context<'_>, left: ExprId, meant: &str, message: &str) -> (TokenId, Diagnostic) {
    let operator = cx.operator_after(left);
    let fix = Suggestion::new(Safety::Unsafe, format!("write `{meant}`")).replace(operator, meant);
    (
        operator,
        SUSPICIOUS_OPERATOR.at(operator, format!("{message} `{}`", cx.quoted(left))).fix(fix),
    )
}

fn assignment_as_condition(cx: &Context<'_>, condition: ExprId) -> Option<(TokenId, Diagnostic)> {
    let ExprKind::Assign(None, left, _) = cx.ast[condition].kind else { return None };
    Some(swap(cx, left, "==", "this condition assigns to"))
}

fn comparison_as_statement(cx: &Context<'_>, expr: ExprId) -> Option<(TokenId, Diagnostic)> {
    let ExprKind::Binary(BinaryOp::Equal, left, _) = cx.ast[expr].kind else { return None };
    // The last statement of `({ ... })` is its value.
    let is_result = cx.token_text(TokenId(cx.range(expr).last.0 + 3)) == ")";
    (cx.facts(left).is_lvalue && !cx.type_of(left).is_const() && !is_result)
        .then(|| swap(cx, left, "=", "this statement only compares"))
}

fn comparison_as_mask(
    cx: &Context<'_>,
    left: ExprId,
    right: ExprId,
) -> Option<(TokenId, Diagnostic)> {
    let operator_of = |expr: ExprId| match cx.ast[expr].kind {
        ExprKind::Binary(operator, inner, _) => Some((operator, inner)),
        _ => None,
    };
    // `a < b & c < d` joins two tests, as vector code does.
    let (_, compared) = operator_of(right).filter(|it| it.0.is_comparison())?;
    if operator_of(left).is_some()
        || cx.type_of(left).is_unknown()
        || cx.integer(compared).is_none()
    {
        return None;
    }
    let (operator, meant) = (cx.operator_after(left), cx.range(left).to(cx.range(compared)));
    let (outer, inner) = (cx.token_text(operator), cx.quoted(right));
    let fix = Suggestion::new(Safety::Unsafe, format!("write `({})`", cx.snippet(meant)));
    let warning =
        SUSPICIOUS_OPERATOR.at(operator, format!("`{inner}` is worked out before the `{outer}`"));
    Some((operator, warning.fix(fix.insert_before(meant.first, "(").insert_after(meant.last, ")"))))
}

fn empty_branch(cx: &Context<'_>, branch: StmtId) -> Option<(TokenId, Diagnostic)> {
    let StmtKind::Empty = cx.ast[branch].kind else { return None };
    let semicolon = cx.ast[branch].range.first;
    // Anything between the two is a macro that expands to nothing, or a line break.
    let [before, own] = [semicolon.previous(), semicolon].map(|it| cx.preprocessed.span(it.into()));
    let fix = Suggestion::new(Safety::Unsafe, "remove the `;`").delete(semicolon);
    let warning =
        SUSPICIOUS_OPERATOR.at(semicolon, "this `;` ends the `if`, so what follows always runs");
    (before.end == own.start).then(|| (semicolon, warning.fix(fix)))
}

#[cfg(test)]
mod tests {
    use super::SUSPICIOUS_OPERATOR;
    use crate::testing::check_rule;

    #[test]
    fn slips_are_told_from_idioms() {
        check_rule(
            &SUSPICIOUS_OPERATOR,
            r"
#define TRACE(x)
#define NEXT(x) if (x = x / 2) x++
int f(int n, int m) {
    if (n = m) n++;
//        ^ warning: suspicious-operator
    while ((n = n / 2)) m++;
    NEXT(n);
    n == 1;
//    ^^ warning: suspicious-operator
    if (n & 3 != 0);
//        ^ warning: suspicious-operator
//                 ^ warning: suspicious-operator
    if (n < 1 & m < 1) TRACE(n);
    return ({ n == m; });
}",
        );
    }
}

//! Operands, branches and conditions that are the same, where they are meant to differ.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::IDENTICAL_CODE;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&IDENTICAL_CODE, &[Check::Item(check)]);

/// How many links of a chain each is compared with.
const WINDOW: usize = 16;

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let is_written = |token: TokenId| !cx.preprocessed.is_from_macro_body(token);
    for (id, expr) in cx.ast.all_exprs() {
        found.extend(match expr.kind {
            ExprKind::Binary(operator, left, right) if is_written(cx.operator_after(left)) => {
                operands(cx, operator, left, right)
            }
            ExprKind::Conditional { condition, then, otherwise }
                if is_written(cx.operator_after(condition)) && are_same(cx, then, otherwise) =>
            {
                Some(report(
                    cx.range(otherwise),
                    cx.range(then),
                    "both results of this `?:` are the same",
                ))
            }
            ExprKind::Call(..) if is_written(expr.range.first) => arguments(cx, id),
            _ => None,
        });
    }
    for statement in &cx.ast.stmts {
        if let StmtKind::If { condition, then, otherwise: Some(otherwise) } = statement.kind
            && is_written(statement.range.first)
        {
            found.extend(
                branches(cx, then, otherwise).or_else(|| conditions(cx, condition, otherwise)),
            );
        }
    }
}

fn report(second: TokenRange, first: TokenRange, message: impl Into<String>) -> Diagnostic {
    IDENTICAL_CODE.at(second, message).related(first, "this is the same")
}

fn are_same(cx: &Context<'_>, a: ExprId, b: ExprId) -> bool {
    cx.are_alike(a, b)
        && cx.is_written_alike(a, b)
        && !cx.has_effects(a)
        && !cx.type_of(a).is_unknown()
}

fn operands(
    cx: &Context<'_>,
    operator: BinaryOp,
    left: ExprId,
    right: ExprId,
) -> Option<Diagnostic> {
    use BinaryOp::*;
    if cx.tokens(cx.range(left)).len() < cx.tokens(cx.range(right)).len() {
        return None;
    }
    let is_chain = match operator {
        _ if cx.facts(right).constant.is_some()
            || cx.type_of(right).is_pointer() && operator == Subtract =>
        {
            return None;
        }
        Add | Multiply | ShiftLeft | ShiftRight => return None,
        // These test for NaN.
        Equal | NotEqual if cx.is_float(left) => return None,
        And | Or | BitAnd | BitOr => true,
        _ => false,
    };
    let links = std::iter::successors(Some(left), |&link| match cx.ast[link].kind {
        ExprKind::Binary(inner, rest, _) if is_chain && inner == operator => Some(rest),
        _ => None,
    });
    let mut earlier = links.take(WINDOW).map(|link| match cx.ast[link].kind {
        ExprKind::Binary(inner, _, last) if is_chain && inner == operator => last,
        _ => link,
    });
    let first = earlier.find(|&it| are_same(cx, it, right))?;
    let message = format!(
        "`{}` is on both sides of this `{}`",
        cx.quoted(right),
        cx.token_text(cx.operator_after(left))
    );
    Some(report(cx.range(right), cx.range(first), message))
}

fn arguments(cx: &Context<'_>, call: ExprId) -> Option<Diagnostic> {
    let call = cx.builtin_call(call)?;
    let (first, second) = match (call.name, call.arguments) {
        (
            "min" | "max" | "fmin" | "fmax" | "fdim" | "abs_diff" | "distance" | "fast_distance"
            | "cross" | "atan2",
            &[a, b],
        )
        | ("mix" | "select" | "bitselect" | "smoothstep", &[a, b, _])
        | ("clamp", &[_, a, b]) => (a, b),
        _ => return None,
    };
    let message = || format!("`{}` gets `{}` twice", call.name, cx.quoted(second));
    are_same(cx, first, second).then(|| report(cx.range(second), cx.range(first), message()))
}

fn branches(cx: &Context<'_>, then: StmtId, otherwise: StmtId) -> Option<Diagnostic> {
    let [first, second] = [then, otherwise].map(|it| cx.ast[it].range);
    // A comment or an `#if` in one of them shows that the author knows.
    let is_same = first.last.0 - first.first.0 > 1
        && cx.have_same_tokens(first, second)
        && cx.have_same_text(first, second);
    is_same.then(|| report(second, first, "both branches of this `if` are the same"))
}

fn conditions(cx: &Context<'_>, first: ExprId, otherwise: StmtId) -> Option<Diagnostic> {
    let mut link = otherwise;
    for _ in 0..WINDOW {
        let StmtKind::If { condition, otherwise, .. } = cx.ast[link].kind else { break };
        if cx.has_effects(condition) {
            break;
        }
        if are_same(cx, first, condition) {
            let message =
                format!("`{}` was tested before, so this branch never runs", cx.quoted(condition));
            return Some(report(cx.range(condition), cx.range(first), message));
        }
        link = otherwise?;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::IDENTICAL_CODE;
    use crate::testing::check_rule;

    fn function(body: &str, marker: &str) {
        let macros = "#define LOW n\n#define SPAN(a, b) ((b) - (a))\nint next(void);";
        check_rule(
            &IDENTICAL_CODE,
            &format!("{macros}\nvoid f(int n, int m, float4 v) {{ {body}; }}\n{marker}"),
        );
    }

    #[test]
    fn finds_operands_branches_and_conditions() {
        for body in [
            "v.x = v.y - v.y",
            "n = n > 0 && m > 0 && n > 0",
            "n = m < m",
            "n = m ? n + 1 : n + 1",
            "v.x = fmax(v.y, v.y)",
            "if (n) { m++; } else { m++; }",
            "if (n == 1) m = 1; else if (n == 2) m = 2; else if (n == 1) m = 3",
        ] {
            function(body, "// expect: warning: identical-code");
        }
    }

    #[test]
    fn accepts_idioms_effects_and_macros() {
        function(
            "n = v.x != v.x; n = m * m + (m + m) + (n - LOW) + SPAN(n, n) + (next() - next()) + (4 - 4)",
            "",
        );
        function("if (n) m = n; else m = LOW; if (next()) m = 1; else if (next()) m = 2", "");
    }
}

//! Code that relies on what a floating-point option lets the compiler assume away.

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::rules::FINITE_MATH;
use cllint_flow::cfg::Reachability;
use cllint_flow::facts::{Definitions, Node};
use cllint_front::sema::model::Constant;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::Space;
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks =
    Checks::of(&FINITE_MATH, &[Check::Item(check_special_values), Check::Item(check_sums)]);

const FAST: &str = "-cl-fast-relaxed-math";
const UNSAFE: &str = "-cl-unsafe-math-optimizations";
const TESTS: [&str; 6] = ["isnan", "isinf", "isfinite", "isnormal", "isordered", "isunordered"];

fn check_special_values(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let option = match (cx.options.fast_relaxed_math, cx.options.finite_math_only) {
        (true, _) => FAST,
        (_, true) => "-cl-finite-math-only",
        _ => return,
    };
    let (values, reachability) = (Definitions::new(cx), Reachability::of(cx));
    for (id, expr) in cx.ast.all_exprs().filter(|(_, it)| !reachability.is_dead(it.range)) {
        let diagnostic = if is_test(cx, id) {
            let message = format!("`{option}` lets the compiler remove `{}`", cx.quoted(id));
            FINITE_MATH.at(expr.range, message).help(
                "test the operands before the operation, test the bits, or build without the option",
            )
        } else if is_special(cx, id) {
            let message = format!("`{}` is undefined under `{option}`", cx.quoted(id));
            let severity =
                if is_only_stored(&values, id) { Severity::Info } else { Severity::Warning };
            FINITE_MATH
                .at(expr.range, message)
                .severity(severity)
                .help("use a finite value such as `FLT_MAX`, or build without the option")
        } else {
            continue;
        };
        let diagnostic = diagnostic.note("the option promises that no value is NaN or infinite");
        found.push(if is_special(cx, id) {
            diagnostic
        } else {
            cx.once_per_macro(diagnostic, expr.range.first)
        });
    }
}

/// `isnan(x)` and its kin, or `x != x`.
fn is_test(cx: &Context<'_>, expr: ExprId) -> bool {
    match cx.ast[expr].kind {
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, right) => {
            cx.is_float(left) && cx.facts(left).constant.is_none() && cx.are_alike(left, right)
        }
        _ => cx.builtin_call(expr).is_some_and(|call| TESTS.contains(&call.name)),
    }
}

/// What `INFINITY`, `NAN` and `HUGE_VAL` expand to.
fn is_special(cx: &Context<'_>, expr: ExprId) -> bool {
    matches!(cx.ast[expr].kind, ExprKind::Call(..))
        && matches!(cx.facts(expr).constant, Some(Constant::Float(value)) if !value.is_finite())
}

/// `out[i] = NAN` marks a result for the host, and compilers leave it alone.
fn is_only_stored(values: &Definitions<'_>, expr: ExprId) -> bool {
    let cx = values.cx;
    for (_, parent) in values.ancestors(Node::Expr(expr)) {
        let Node::Expr(parent) = parent else { break };
        match cx.ast[parent].kind {
            ExprKind::Assign(None, target, _) => {
                return cx.type_of(target).space == Some(Space::Global);
            }
            ExprKind::Paren(_)
            | ExprKind::Cast(..)
            | ExprKind::VectorLiteral(..)
            | ExprKind::Unary(UnaryOp::Minus, _) => {}
            _ => break,
        }
    }
    false
}

/// Compensated summation: `t = sum + y; c = (t - sum) - y;` is 0 once sums may be regrouped.
fn check_sums(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let option = match cx.options.fast_relaxed_math {
        true => FAST,
        false if cx.options.passed_on.iter().any(|it| it == UNSAFE) => UNSAFE,
        false => return,
    };
    let values = Definitions::new(cx);
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Binary(BinaryOp::Subtract, total, part) = expr.kind
            && cx.is_float(id)
            && !cx.type_of(total).is_volatile()
            && let sum = values.source(total)
            && let ExprKind::Binary(BinaryOp::Add, a, b) = cx.ast[sum].kind
            && let Some(variable) = cx.named(part)
            && [a, b].iter().any(|&it| cx.named(it) == Some(variable))
            && !values.changes_between(variable, cx.range(sum).last, expr.range.first)
        {
            let message = format!(
                "`{option}` lets the compiler cancel `{}`, so the rounding error is lost",
                cx.quoted(part)
            );
            let diagnostic = FINITE_MATH
                .at(expr.range, message)
                .related(cx.range(sum), "it is added here")
                .help("build without the option");
            found.push(diagnostic.once_per(format!("sum {}", cx.range(sum).first.0)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FINITE_MATH;
    use crate::testing::check_rule;

    const RELIES: &str = r"
#define IS_BAD(x) isnan(x)
kernel void f(global float *a, global int *n, float x, float4 v) {
    n[0] = any(isinf(v));
    // expect: warning: finite-math
    n[1] = IS_BAD(x);
    // expect: warning: finite-math
    n[2] = x != x;
    // expect: warning: finite-math
    float least = INFINITY;
    // expect: warning: finite-math
    a[0] = NAN;
    // expect: info: finite-math
    n[3] = (as_uint(x) & 0x7fffffff) > 0x7f800000 || x > FLT_MAX / 2 || x != least || 0 && isnan(x);
}";

    #[test]
    fn special_values_count_only_under_the_options() {
        check_rule(&FINITE_MATH, &format!("// options: -cl-finite-math-only{RELIES}"));
        check_rule(&FINITE_MATH, &format!("// options: -cl-fast-relaxed-math{RELIES}"));
        check_rule(&FINITE_MATH, &RELIES.replace("expect:", ""));
    }

    #[test]
    fn a_compensated_sum_needs_its_order() {
        let sum = r"
float total(global float *a, int n) {
    float sum = 0, lost = 0;
    for (int i = 0; i < n; i++) {
        float y = a[i] - lost, t = sum + y;
        lost = (t - sum) - y;
        // expect: warning: finite-math
        sum = t;
    }
    return sum;
}";
        check_rule(&FINITE_MATH, &format!("// options: -cl-unsafe-math-optimizations{sum}"));
        check_rule(
            &FINITE_MATH,
            &format!("// options: -cl-finite-math-only{}", sum.replace("expect:", "")),
        );
    }
}

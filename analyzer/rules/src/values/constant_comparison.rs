//! Comparisons that the type of one side decides, or the constants in them.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::CONSTANT_COMPARISON;
use cllint_flow::cfg::Reachability;
use cllint_front::sema::model::{Constant, Meaning};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Scalar};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks =
    Checks::of(&CONSTANT_COMPARISON, &[Check::Item(check), Check::Item(check_conditions)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let reachability = LazyCell::new(|| Reachability::of(cx));
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Binary(operator, left, right) = expr.kind
            && operator.is_comparison()
            && let Meaning::Operands(common) = cx.facts(id).meaning
            && let Some((variable, ty, is_below)) = out_of_reach(cx, left, right, common)
                .or_else(|| out_of_reach(cx, right, left, common))
            && reachability.is_sure(expr.range)
        {
            let holds = match operator {
                BinaryOp::Less | BinaryOp::LessEqual => is_below == (variable == left),
                BinaryOp::Greater | BinaryOp::GreaterEqual => is_below != (variable == left),
                _ => operator == BinaryOp::NotEqual,
            };
            let (whole, name, ty) = (cx.quoted(id), cx.quoted(variable), ty.name());
            let message = format!("`{whole}` is always {holds}, since `{name}` has type `{ty}`");
            let warning = CONSTANT_COMPARISON.at(expr.range, message).compiler_warning();
            found.push(cx.once_per_macro(warning, cx.operator_after(left)));
        }
    }
}

fn check_conditions(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    for (id, expr) in cx.ast.all_exprs() {
        let ExprKind::Binary(operator, left, right) = expr.kind else { continue };
        let verdict = match operator {
            BinaryOp::And | BinaryOp::Or => of_two_tests(cx, operator, left, right),
            _ if operator.is_comparison() => with_nan(cx, operator, [left, right])
                .or_else(|| of_masked(cx, operator, left, right)),
            _ => None,
        };
        if let Some((holds, reason)) =
            verdict.filter(|_| !cx.preprocessed.is_from_macro_body(cx.operator_after(left)))
        {
            let message = format!("`{}` is always {holds}, since {reason}", cx.quoted(id));
            found.push(CONSTANT_COMPARISON.at(expr.range, message));
        }
    }
}

fn with_nan(
    cx: &Context<'_>,
    operator: BinaryOp,
    sides: [ExprId; 2],
) -> Option<(bool, &'static str)> {
    let is_nan =
        |it| matches!(cx.facts(it).constant, Some(Constant::Float(value)) if value.is_nan());
    (is_nan(sides[0]) != is_nan(sides[1]))
        .then_some((operator == BinaryOp::NotEqual, "only `isnan` can test for NaN"))
}

/// A constant that no macro or option can change.
fn literal(cx: &Context<'_>, expr: ExprId) -> Option<f64> {
    let value = match cx.facts(expr).constant? {
        Constant::Int(value) => value as f64,
        Constant::Float(value) => value,
    };
    (cx.is_written(expr) && cx.parts_of(expr).all(|it| cx.named(it).is_none())).then_some(value)
}

/// `(flags & 4) == 1`
fn of_masked(
    cx: &Context<'_>,
    operator: BinaryOp,
    left: ExprId,
    right: ExprId,
) -> Option<(bool, &'static str)> {
    let (BinaryOp::Equal | BinaryOp::NotEqual, ExprKind::Binary(BinaryOp::BitAnd, _, mask)) =
        (operator, cx.shape(left))
    else {
        return None;
    };
    let lost = cx.integer(right).filter(|&it| it > 0)? & !cx.integer(mask)?;
    (lost != 0 && literal(cx, right).and(literal(cx, mask)).is_some())
        .then_some((operator == BinaryOp::NotEqual, "the mask clears a bit of that value"))
}

/// `x < 0 && x > 9`, or `x != 1 || x != 2`.
fn of_two_tests(
    cx: &Context<'_>,
    joint: BinaryOp,
    left: ExprId,
    right: ExprId,
) -> Option<(bool, &'static str)> {
    let test = |expr| match cx.shape(expr) {
        ExprKind::Binary(operator, value, limit) if operator.is_comparison() => {
            Some((operator, value, literal(cx, limit)?))
        }
        _ => None,
    };
    let nearest = match cx.ast[left].kind {
        ExprKind::Binary(inner, _, last) if inner == joint => last,
        _ => left,
    };
    let (second, first) = (test(right)?, test(nearest)?);
    let is_unsigned = cx.type_of(first.1).lanes()?.0.is_unsigned();
    let is_float_range = cx.is_float(first.1) && joint == BinaryOp::Or && first.2 == second.2;
    if !cx.are_alike(first.1, second.1)
        || cx.has_effects(first.1)
        || cx.facts(first.1).constant.is_some()
        || is_float_range
        || is_unsigned && first.2.min(second.2) < 0.0
    {
        return None;
    }
    let holds = |value: f64, (operator, _, limit): (BinaryOp, ExprId, f64)| match operator {
        BinaryOp::Less => value < limit,
        BinaryOp::Greater => value > limit,
        BinaryOp::LessEqual => value <= limit,
        BinaryOp::GreaterEqual => value >= limit,
        _ => (value == limit) == (operator == BinaryOp::Equal),
    };
    let mut values =
        [f64::MIN, first.2, first.2.midpoint(second.2), second.2, f64::MAX].into_iter();
    match joint {
        BinaryOp::And => values
            .all(|it| !holds(it, first) || !holds(it, second))
            .then_some((false, "no value passes both tests")),
        _ => values
            .all(|it| holds(it, first) || holds(it, second))
            .then_some((true, "every value passes one of the tests")),
    }
}

/// The variable, its type, and whether all its values are below the constant or above it.
fn out_of_reach(
    cx: &Context<'_>,
    variable: ExprId,
    constant: ExprId,
    common: Scalar,
) -> Option<(ExprId, Scalar, bool)> {
    let value = common.widen(common.wrap(cx.integer(constant)?));
    let Kind::Scalar(ty) = cx.type_of(variable).kind else { return None };
    let keeps_sign = ty.is_unsigned() || !common.is_unsigned();
    let is_object = matches!(
        cx.shape(variable),
        ExprKind::Name(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Unary(UnaryOp::Deref, _)
    );
    let is_fixed = cx.facts(variable).constant.is_some();
    (common.is_integer() && keeps_sign && !ty.holds(value) && is_object && !is_fixed).then_some((
        variable,
        ty,
        value > 0,
    ))
}

#[test]
fn the_constant_is_taken_as_the_comparison_converts_it() {
    crate::testing::check_rule(
        &CONSTANT_COMPARISON,
        r"
#define IS_MISSING(x) ((x) == -1)
int f(uchar c, char signed_byte, uint u, int n) {
    n += 200 == signed_byte;
//       ^^^^^^^^^^^^^^^^^^ warning: constant-comparison
    n += IS_MISSING(c) + IS_MISSING(u);
//       ^^^^^^^^^^^^^ warning: constant-comparison
    return c <= 255 || n == 0xffffffff || c + n > 300 || c < 300.0f;
}",
    );
}

#[test]
fn constants_can_decide_a_condition() {
    crate::testing::check_rule(
        &CONSTANT_COMPARISON,
        r"
#define FIRST 9
int f(int n, int m, float x) {
    m += x == NAN;
    // expect: warning: constant-comparison
    m += (n & 4) == 1;
    // expect: warning: constant-comparison
    m += m && n < 0 && n > 9;
    // expect: warning: constant-comparison
    m += n != 1 || n != 2;
    // expect: warning: constant-comparison
    return (n < 0 || n > 9) + (n >= FIRST && n < 4) + (x > 0 && x < 1) + (x < 0 || x >= 0) + ((n & 5) == 4);
}",
    );
}

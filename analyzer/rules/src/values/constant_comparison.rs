//! Comparisons that the type of one side decides.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::CONSTANT_COMPARISON;
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Scalar};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&CONSTANT_COMPARISON, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let doubtful = LazyCell::new(|| cx.doubtful_code());
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Binary(operator, left, right) = expr.kind
            && operator.is_comparison()
            && let Meaning::Operands(common) = cx.facts(id).meaning
            && let Some((variable, ty, is_below)) = out_of_reach(cx, left, right, common)
                .or_else(|| out_of_reach(cx, right, left, common))
            && !doubtful.contains(expr.range.first)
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

//! Integer division by a constant zero.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::DIVISION_BY_ZERO;
use cllint_flow::cfg::Reachability;
use cllint_front::syntax::ast::{BinaryOp, ExprKind};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&DIVISION_BY_ZERO, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let reachability = LazyCell::new(|| Reachability::of(cx));
    for expr in &cx.ast.exprs {
        if let ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, value, divisor)
        | ExprKind::Assign(Some(BinaryOp::Divide | BinaryOp::Remainder), value, divisor) =
            expr.kind
            && cx.integer(divisor) == Some(0)
            && cx.type_of(value).is_integer()
            && !cx.model.has_errors
            && reachability.is_sure(expr.range)
        {
            let message = format!("`{}` is divided by zero", cx.quoted(value));
            let warning = DIVISION_BY_ZERO.at(cx.range(divisor), message).label("this is 0");
            found.push(cx.once_per_macro(warning.compiler_warning(), cx.operator_after(value)));
        }
    }
}

#[test]
fn only_integers_in_code_that_can_run_count() {
    crate::testing::check_rule(
        &DIVISION_BY_ZERO,
        r"
#define SPLIT(n, parts) ((parts) > 0 ? (n) / (parts) : 0)
int f(int n, int m, float x, int4 v) {
    const int none = 0;
    if (n < 0 || m < 0) return 0;
    n %= none;
//       ^^^^ warning: division-by-zero
    for (int i = 0; i < m; i++) n = i / (1 - 1);
//                                      ^^^^^^^ warning: division-by-zero
    x = x / 0 + SPLIT(n, 0) + sizeof(n / 0);
    v /= 0;
    if (m && none) n /= none;
    if (m < 0 && m > 0) n /= 0;
    if ((m & 8) == 4) n /= 0;
    if (!none) return n;
    return n / none;
}",
    );
}

//! Integer division by a constant zero.

use std::cell::LazyCell;

use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{BinaryOp, ExprKind};
use crate::unit::Context;

declare_rule! {
    /// Finds an integer `/` or `%` whose divisor is a constant zero. The result is unspecified, and
    /// the device raises no exception. The usual cause is a macro that rounds down to 0.
    /// ```opencl,bad
    /// #define LANES (16 / 32)
    /// int row_of(int item) { return item / LANES; }
    /// ```
    /// Correct the constant, or test it first:
    /// ```opencl,good
    /// #define LANES (16 / 32)
    /// int row_of(int item) { return LANES ? item / LANES : 0; }
    /// ```
    name: "division-by-zero", severity: Warning, spec: "operators-arithmetic", checks: [Item(check)]
}

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let doubtful = LazyCell::new(|| cx.doubtful_code());
    for expr in &cx.ast.exprs {
        if let ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, value, divisor)
        | ExprKind::Assign(Some(BinaryOp::Divide | BinaryOp::Remainder), value, divisor) =
            expr.kind
            && cx.integer(divisor) == Some(0)
            && cx.type_of(value).is_integer()
            && !cx.model.has_errors
            && !doubtful.contains(expr.range.first)
        {
            let message = format!("`{}` is divided by zero", cx.quoted(value));
            let warning = RULE.at(cx.range(divisor), message).label("this is 0");
            found.push(cx.once_per_macro(warning.compiler_warning(), cx.operator_after(value)));
        }
    }
}

#[test]
fn only_integers_in_code_that_can_run_count() {
    crate::testing::check_rule(
        &RULE,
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

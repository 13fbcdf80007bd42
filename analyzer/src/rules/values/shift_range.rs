//! Shift counts that do not fit the width of what is shifted.

use std::cell::OnceCell;

use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Kind, Scalar};
use crate::unit::Context;

declare_rule! {
    /// Finds a constant shift count that is negative, or not below the width of the type. OpenCL C
    /// uses only the low bits of a count, so `x << 32` on a `uint` is `x`, not 0. The components
    /// of a vector are not promoted first, so `v << 8` on a `uchar4` is `v` too.
    /// ```opencl,bad
    /// ulong join(uint high, uint low) { return (high << 32) | low; }
    /// ```
    /// Widen the value before the shift:
    /// ```opencl,good
    /// ulong join(uint high, uint low) { return ((ulong)high << 32) | low; }
    /// ```
    /// The rule skips branches that a constant condition rules out, and counts that a macro
    /// computes, as a rotation by zero does. It does not see counts that vary at run time.
    name: "shift-range", severity: Warning, spec: "operators-shift", checks: [Item(check)]
}

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let dead_code = OnceCell::new();
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Binary(operator, value, count)
        | ExprKind::Assign(Some(operator), value, count) = expr.kind
            && operator.is_shift()
            && let Some(diagnostic) = out_of_range(cx, value, count)
        {
            let start = cx.range(id).first;
            if !dead_code.get_or_init(|| cx.dead_code()).iter().any(|dead| dead.contains(start)) {
                found.push(diagnostic);
            }
        }
    }
}

fn out_of_range(cx: &Context<'_>, value: ExprId, count: ExprId) -> Option<Diagnostic> {
    let amount = cx.uniform_integer(count)?;
    let ty = cx.type_of(value);
    let element = match ty.kind {
        Kind::Vector(element, _) => element,
        _ => ty.arithmetic()?.promoted(),
    };
    let (bits, operator) = (i64::from(element.bits()), cx.operator_after(value));
    if (0..bits).contains(&amount) || element.is_float() {
        return None;
    }
    let is_computed = matches!(cx.shape(count), ExprKind::Binary(..) | ExprKind::Unary(..));
    if is_computed && cx.preprocessed.is_from_macro_body(operator) {
        return None;
    }
    let (text, used) = (cx.quoted(value), amount & (bits - 1));
    let unit = if ty.is_vector() { "its components have" } else { "it has" };
    let message = format!("`{text}` is shifted by {used}, not by {amount}: {unit} {bits} bits");
    let mut diagnostic = RULE
        .at(cx.range(count), message)
        .label(format!("only the low {} bits of the count are used", bits.ilog2()));
    if (0..i64::from(Scalar::Long.bits())).contains(&amount) {
        diagnostic = diagnostic.help("convert the value to a wider type before the shift");
    }
    Some(cx.once_per_macro(diagnostic, operator))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::check_rule;

    #[test]
    fn the_width_is_that_of_the_promoted_scalar_or_the_component() {
        check_rule(&RULE, r"
void f(uint u, ulong l, uchar c, uchar4 v) {
    l = 1 << 40;
    //       ^^ warning: shift-range
    u >>= -1;
    //    ^^ warning: shift-range
    v = v << (uchar4)(8);
    //       ^^^^^^^^^^^ warning: shift-range
    l = (l << 63) | (u << 31) | (c << 24) | (1L << 40);
}");
    }

    #[test]
    fn macros_may_compute_counts_and_hold_dead_branches() {
        check_rule(&RULE, r"
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define LOW(x, n) ((n) < 32 ? (x) << (n) : 0)
#define HIGH(x) ((x) >> 32)
uint f(uint u) {
    if (sizeof(u) == 8) u >>= 32;
    u = ROTATE(u, 0) + LOW(u, 40);
    return HIGH(u);
    //     ^^^^^^^ warning: shift-range
}");
    }
}

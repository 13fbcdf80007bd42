//! Shift counts that do not fit the width of what is shifted.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::SHIFT_RANGE;
use cllint_flow::cfg::Reachability;
use cllint_flow::facts::Definitions;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};
use cllint_front::types::{Kind, Scalar};

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&SHIFT_RANGE, &[Check::Values(check)]);

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let reachability = LazyCell::new(|| Reachability::of(cx));
    for expr in &cx.ast.exprs {
        if let ExprKind::Binary(operator, value, count)
        | ExprKind::Assign(Some(operator), value, count) = expr.kind
            && operator.is_shift()
            && let Some(diagnostic) = out_of_range(values, value, count)
            && !reachability.is_dead(expr.range)
        {
            found.push(diagnostic);
        }
    }
}

/// The greatest value of a count, where the code shows it.
fn greatest(values: &Definitions<'_>, count: ExprId, depth: u8) -> Option<i64> {
    let cx = values.cx;
    if let Some(constant) = cx.uniform_integer(count) {
        return Some(constant);
    }
    let depth = depth.checked_sub(1)?;
    let of = |operand| greatest(values, operand, depth).filter(|&it| it >= 0);
    match cx.shape(count) {
        ExprKind::Binary(BinaryOp::BitAnd, left, mask) => {
            Some(cx.integer(mask).filter(|it| (0..64).contains(it))?.min(of(left).unwrap_or(64)))
        }
        ExprKind::Binary(BinaryOp::Remainder, left, divisor) => {
            let divisor = cx.integer(divisor).filter(|it| (1..=64).contains(it))?;
            Some((divisor - 1).min(of(left).unwrap_or(64)))
        }
        // With one side constant, the two cannot hold each other down.
        ExprKind::Binary(operator, a, b) if cx.integer(a).or(cx.integer(b)).is_some() => {
            match operator {
                BinaryOp::Add => of(a)?.checked_add(of(b)?),
                BinaryOp::Multiply => of(a)?.checked_mul(of(b)?),
                _ => None,
            }
        }
        ExprKind::Name(_) => match values.counter(count) {
            Some(counter) => counter.last.filter(|&last| last >= counter.first.max(0)),
            None => of(values.initializer(count)?)
                .filter(|_| cx.named(count).is_some_and(|variable| !values.is_tested(variable))),
        },
        _ => None,
    }
}

fn out_of_range(values: &Definitions<'_>, value: ExprId, count: ExprId) -> Option<Diagnostic> {
    const DEPTH: u8 = 6;
    let (cx, amount) = (values.cx, greatest(values, count, DEPTH)?);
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
    let message = match cx.uniform_integer(count) {
        Some(_) => format!("`{text}` is shifted by {used}, not by {amount}: {unit} {bits} bits"),
        None => format!("`{text}` is shifted by up to {amount}, but {unit} {bits} bits"),
    };
    let mut diagnostic = SHIFT_RANGE
        .at(cx.range(count), message)
        .label(format!("only the low {} bits of the count are used", bits.ilog2()));
    if (0..i64::from(Scalar::Long.bits())).contains(&amount) {
        diagnostic = diagnostic.help("convert the value to a wider type before the shift");
    }
    Some(cx.once_per_macro(diagnostic, operator))
}

#[cfg(test)]
mod tests {
    use super::SHIFT_RANGE;
    use crate::testing::check_rule;

    #[test]
    fn the_width_is_that_of_the_promoted_scalar_or_the_component() {
        check_rule(
            &SHIFT_RANGE,
            r"
void f(uint u, ulong l, uchar c, uchar4 v) {
    l = 1 << 40;
    //       ^^ warning: shift-range
    u >>= -1;
    //    ^^ warning: shift-range
    v = v << (uchar4)(8);
    //       ^^^^^^^^^^^ warning: shift-range
    l = (l << 63) | (u << 31) | (c << 24) | (1L << 40);
}",
        );
    }

    #[test]
    fn counts_that_vary_within_known_bounds() {
        check_rule(
            &SHIFT_RANGE,
            r"
ulong f(global uchar *bytes, uint n) {
    ulong word = 1 << (n % 64);
    //                ^^^^^^^^ warning: shift-range
    for (int i = 0; i < 8; i++) word |= bytes[i] << 8 * i;
    //                                              ^^^^^ warning: shift-range
    for (int i = 0; i < 8; i++) word |= (ulong)bytes[i] << 8 * i;
    for (int i = 0; i < 33; i += 31) word |= n << i;
    for (int i = 0; i < 64; i++) if (i < 32) word |= n << i;
    uint bit = n & 63;
    return word + (n << (n & 3) * 8) + (bit < 32 ? n << bit : 0);
}",
        );
    }

    #[test]
    fn macros_may_compute_counts_and_hold_dead_branches() {
        check_rule(
            &SHIFT_RANGE,
            r"
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define LOW(x, n) ((n) < 32 ? (x) << (n) : 0)
#define HIGH(x) ((x) >> 32)
uint f(uint u) {
    if (sizeof(u) == 8) u >>= 32;
    u = ROTATE(u, 0) + LOW(u, 40);
    return HIGH(u);
    //     ^^^^^^^ warning: shift-range
}",
        );
    }
}

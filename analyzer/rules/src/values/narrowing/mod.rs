//! Arithmetic in a type that is too narrow for what the code then does with the result.

mod fractions;
mod small_types;
mod words;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::NARROWING;
use cllint_flow::facts::{Definitions, stepped_by};
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{BinaryOp, ExprKind};
use cllint_front::types::{Scalar, Type};

use self::fractions::{lost_fraction, zero_ratio};
use self::small_types::{cut_off, narrow_sum, small_counter};
use self::words::{share_of_work, short_mask, widened_implicitly, widened_too_late};
use crate::check::{Check, Checks};
use crate::queries::{Queries, for_each_conversion};

pub(super) const CHECKS: Checks = Checks::of(&NARROWING, &[Check::Values(check)]);

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let mut report = |fault: Option<Diagnostic>| {
        if let Some(fault) = fault
            && let Some(at) = fault.place.first_token()
        {
            found.push(cx.once_per_macro(fault, at));
        }
    };
    for_each_conversion(cx, |value, ty| {
        if cx.type_of(value).kind == ty.kind {
            return;
        }
        report(widened_implicitly(values, value, ty));
        report(cut_off(values, value, ty).or_else(|| lost_fraction(values, value, ty)));
    });
    for (id, expr) in cx.ast.all_exprs() {
        match (expr.kind, cx.facts(id).meaning) {
            (ExprKind::Cast(_, value), _) => {
                let ty = cx.type_of(id);
                report(
                    widened_too_late(values, value, ty)
                        .or_else(|| cut_off(values, value, ty))
                        .or_else(|| zero_ratio(values, value, ty)),
                );
            }
            (
                ExprKind::Binary(BinaryOp::Divide, product, total),
                Meaning::Operands(Scalar::Int | Scalar::UInt),
            ) => {
                report(share_of_work(values, product, total));
            }
            (
                ExprKind::Binary(BinaryOp::BitAnd, a, b)
                | ExprKind::Assign(Some(BinaryOp::BitAnd), a, b),
                Meaning::Operands(Scalar::Long | Scalar::ULong),
            ) => {
                report(short_mask(values, a, b).or_else(|| short_mask(values, b, a)));
            }
            (ExprKind::Binary(BinaryOp::Multiply, a, b), Meaning::Operands(common)) => {
                report(
                    [a, b]
                        .into_iter()
                        .find_map(|it| lost_fraction(values, it, Type::scalar(common))),
                );
            }
            (ExprKind::Assign(Some(BinaryOp::Add), target, term), _) => {
                report(narrow_sum(values, target, term))
            }
            (ExprKind::Call(..), Meaning::Builtin(_)) => {
                let Some(call) = cx.builtin_call(id) else { continue };
                let mut pairs = call.arguments.iter().zip(&call.overload.parameters);
                report(pairs.find_map(|(&argument, &ty)| lost_fraction(values, argument, ty)));
            }
            _ => {}
        }
    }
    for stepped in cx.ast.stmts.indices().flat_map(|it| stepped_by(cx, it)) {
        report(
            stepped.condition.filter(|_| !stepped.is_down).and_then(|it| small_counter(values, it)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::NARROWING;
    use crate::testing::check_rule;

    fn kernel(body: &str, marker: &str) {
        let start = "#define SIDE 5\n#define AREA(a, b) ((a) * (b))\nkernel void k(global uchar *out, uint n, uint m, ulong wide, float x)";
        check_rule(&NARROWING, &format!("{start} {{ {body}; }}\n{marker}"));
    }

    #[test]
    fn finds_what_the_type_loses() {
        for body in [
            "wide = (ulong)AREA(n, m)",
            "wide += n * m",
            "wide = 1u << n",
            "wide = (ulong)(n * m + 1)",
            "wide = (ulong)(n << 16) | m",
            "*out = clamp(x, 0.0f, 1.0f) * 256",
            "uchar sum = 0; for (int i = 0; i < 9; i++) sum += out[i]; *out = sum / 9",
            "for (int i = 0; i < 9; i++) n += x * out[i]",
            "x = get_global_id(0) / get_global_size(0)",
            "if (n < m) x = (float)(n / m)",
            "wide &= ~(n - 1)",
            "uint id = get_global_id(0), all = get_global_size(0); m = (id + 1) * n / all",
            "*out = clamp(n, 0u, 256u)",
            "*out = n & 0xff00",
            "*out = n << 8",
            "ushort i = get_global_id(0)",
            "x = pow(x, 1 / 3)",
            "x = 4 / 3 * x",
            "for (uchar i = 0; i < n; i++) out[i] = 0",
        ] {
            kernel(body, "// expect: warning: narrowing");
        }
    }

    #[test]
    fn is_silent_where_it_fits_or_is_meant() {
        for body in [
            "wide = (ulong)n * m + (ulong)((n & 0xffff) * (m >> 16)) + (ulong)(n * 4)",
            "size_t row = n * m; wide = 1u << (n & 7); wide &= ~7",
            "m = get_global_id(0) * n / get_global_size(0)",
            "x = n / m; out[wide + n * m] = clamp(x, 0.0f, 1.0f) * 255.5f; wide = (ulong)(*out << 16)",
            "*out = min(n, 255u); *out = n >> 8; *out = n + m; *out = get_global_id(0)",
            "ushort column = get_global_id(0), row = get_global_id(1)",
            "x = SIDE / 2; x = 4 / 2 * x; x = x * 4 / 3",
            "for (uchar i = 0; i < min(n, 200u); i++) out[i] = 0",
        ] {
            kernel(body, "");
        }
    }
}

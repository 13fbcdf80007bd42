//! The two kinds of truth: 1 in a scalar, and all bits set in a vector's component.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::VECTOR_TRUTH;
use cllint_flow::facts::Definitions;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Scalar};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&VECTOR_TRUTH, &[Check::Values(check)]);

/// Enough for the sum of the sixteen components of a mask.
const DEPTH: u8 = 24;

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    use BinaryOp::*;
    let has_masks = cx.ast.all_exprs().any(|(id, _)| cx.type_of(id).is_vector() && is_test(cx, id));
    for (id, expr) in cx.ast.all_exprs() {
        found.extend(match expr.kind {
            ExprKind::Binary(operator, left, right)
            | ExprKind::Assign(Some(operator), left, right)
                if has_masks
                    && matches!(
                        operator,
                        Add | Subtract | Multiply | Equal | NotEqual | Greater
                    ) =>
            {
                mask_as_number(values, operator, left, right)
            }
            ExprKind::Conditional { condition, .. } if cx.type_of(condition).is_vector() => {
                top_bit_clear(values, "?:", condition)
            }
            ExprKind::Call(..) => cx.builtin_call(id).and_then(|call| {
                let condition = match (call.name, call.arguments) {
                    ("any" | "all", &[condition]) => condition,
                    ("select", &[_, _, condition]) if call.overload.result.is_vector() => condition,
                    _ => return None,
                };
                top_bit_clear(values, call.name, condition)
            }),
            _ => None,
        });
    }
}

fn mask_as_number(
    values: &Definitions<'_>,
    operator: BinaryOp,
    left: ExprId,
    right: ExprId,
) -> Option<Diagnostic> {
    let cx = values.cx;
    let (mask, other) = match (is_mask(values, left, DEPTH), is_mask(values, right, DEPTH)) {
        (true, false) => (left, right),
        (false, true) => (right, left),
        _ => return None,
    };
    let constant = cx.uniform_integer(other);
    let is_negative = matches!(cx.shape(other), ExprKind::Unary(UnaryOp::Minus, _))
        || constant.is_some_and(|value| value < 0);
    let effect = match (operator, constant) {
        // `mask + 1` is the usual way to turn a mask into its opposite.
        (BinaryOp::Add, Some(1)) => return None,
        (BinaryOp::Add, _) => "adding it counts down",
        // A product of masks is their logical AND, whatever its sign.
        (BinaryOp::Multiply, _) if is_product_of_masks(values, other, DEPTH) => return None,
        (BinaryOp::Multiply, _) if !is_negative => "multiplying by it flips the sign",
        (BinaryOp::Subtract, Some(1)) if mask == right => "subtracting it from 1 gives 2",
        (BinaryOp::Equal | BinaryOp::NotEqual, Some(1)) => "it never equals 1",
        (BinaryOp::Greater, Some(0)) if mask == left && is_signed(cx, mask) => {
            "it is never above 0"
        }
        _ => return None,
    };
    let token = cx.operator_after(left);
    let message = format!("`{}` is -1 where it is true, so {effect}", cx.quoted(mask));
    let mut diagnostic = VECTOR_TRUTH.at(cx.range(mask), message).label("true is -1 in a vector");
    if operator == BinaryOp::Add && mask == right && !cx.preprocessed.is_from_macro_body(token) {
        let subtraction = cx.token_text(token).replace('+', "-");
        let fix = Suggestion::new(Safety::Unsafe, "subtract it to count up");
        diagnostic = diagnostic.fix(fix.replace(token, subtraction));
    } else {
        diagnostic = diagnostic.help("negate it to get 1 for true, or use `select`");
    }
    Some(cx.once_per_macro(diagnostic, token))
}

fn is_product_of_masks(values: &Definitions<'_>, expr: ExprId, depth: u8) -> bool {
    match values.cx.ast[values.source(expr)].kind {
        ExprKind::Binary(BinaryOp::Multiply, left, right) if depth > 0 => {
            is_product_of_masks(values, right, depth / 2)
                && is_product_of_masks(values, left, depth - 1)
        }
        _ => is_mask(values, expr, depth),
    }
}

fn is_signed(cx: &Context<'_>, expr: ExprId) -> bool {
    cx.type_of(expr).lanes().is_some_and(|(element, _)| !element.is_unsigned())
}

/// Whether the expression is a vector of 0 and -1, some of its components, or a sum of those.
fn is_mask(values: &Definitions<'_>, expr: ExprId, depth: u8) -> bool {
    let (cx, Some(depth)) = (values.cx, depth.checked_sub(1)) else { return false };
    let source = values.source(expr);
    match (cx.ast[source].kind, cx.builtin_call(source)) {
        (ExprKind::Member { base, .. }, _) => {
            cx.type_of(base).is_vector() && is_mask(values, base, depth)
        }
        // Halving one side's depth keeps a balanced tree of variables from costing much.
        (ExprKind::Binary(BinaryOp::Add, left, right), _) => {
            is_mask(values, right, depth / 2) && is_mask(values, left, depth)
        }
        (_, Some(call)) if call.name.starts_with("convert_") && !call.name.contains("_sat") => {
            is_mask(values, call.arguments[0], depth)
        }
        _ => cx.type_of(source).is_vector() && is_test(cx, source),
    }
}

/// Whether the expression, which has no parentheses, yields a truth value.
fn is_test(cx: &Context<'_>, expr: ExprId) -> bool {
    match cx.ast[expr].kind {
        ExprKind::Binary(operator, ..) => operator.is_comparison() || operator.is_logical(),
        ExprKind::Unary(operator, _) => operator == UnaryOp::Not,
        _ => cx.builtin_call(expr).is_some_and(|call| {
            call.name == "signbit" || call.name.starts_with("is") && !call.name.contains('_')
        }),
    }
}

fn top_bit_clear(values: &Definitions<'_>, user: &str, condition: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let (element, lanes) = cx.type_of(condition).lanes()?;
    if !is_small(values, condition, element) {
        return None;
    }
    let (range, text) = (cx.range(condition), cx.quoted(condition));
    let message = format!("`{user}` tests only the top bit, and `{text}` sets the low ones");
    let mut diagnostic = VECTOR_TRUTH.at(range, message).label("a positive value counts as false");
    if lanes == 1 {
        diagnostic = diagnostic.help("test a scalar condition directly");
    } else {
        let fix = Suggestion::new(Safety::Unsafe, "compare it with zero, which sets every bit");
        let fix = fix.insert_before(range.first, "(").insert_after(range.last, ") != 0");
        diagnostic = diagnostic.fix(fix);
    }
    Some(cx.once_per_macro(diagnostic, range.first))
}

/// Whether the value is sometimes not zero, and yet never reaches the top bit of `element`.
fn is_small(values: &Definitions<'_>, mut expr: ExprId, element: Scalar) -> bool {
    let cx = values.cx;
    let fits = |value: i64| value > 0 && value.ilog2() < element.bits().min(64) - 1;
    let is_small_constant = |operand| cx.uniform_integer(operand).is_some_and(fits);
    loop {
        expr = values.source(expr);
        return match (cx.ast[expr].kind, cx.type_of(expr).kind) {
            (ExprKind::Binary(BinaryOp::BitAnd, a, b), _) => {
                [a, b].into_iter().any(is_small_constant)
            }
            (ExprKind::Binary(BinaryOp::Remainder, _, divisor), _) => is_small_constant(divisor),
            (ExprKind::VectorLiteral(_, operands), _) => match cx.ast[operands] {
                // A `bool` becomes -1 in a vector.
                [only] if cx.type_of(only).kind == Kind::Scalar(Scalar::Bool) => false,
                [only] if cx.integer(only).is_none() => {
                    expr = only;
                    continue;
                }
                ref all => are_small(values, all, fits),
            },
            (_, Kind::Scalar(_)) => is_test(cx, expr),
            _ => false,
        };
    }
}

/// The same for the components of a vector literal.
fn are_small(values: &Definitions<'_>, components: &[ExprId], fits: impl Fn(i64) -> bool) -> bool {
    let cx = values.cx;
    let is_zero = |&component: &ExprId| cx.integer(component) == Some(0);
    let is_small = |&component: &ExprId| match cx.integer(component) {
        Some(value) => value == 0 || fits(value),
        None => !cx.type_of(component).is_vector() && is_test(cx, values.source(component)),
    };
    components.iter().all(is_small) && !components.iter().all(is_zero)
}

#[cfg(test)]
mod tests {
    use super::VECTOR_TRUTH;
    use crate::testing::{check_rule, fixed};

    #[test]
    fn finds_a_mask_used_as_one() {
        check_rule(
            &VECTOR_TRUTH,
            r"
void f(int4 n, float4 v) {
    n += v > 0.0f;
    //   ^^^^^^^^ warning: vector-truth
    v *= convert_float4(isnan(v));
    //   ^^^^^^^^^^^^^^^^^^^^^^^^ warning: vector-truth
    int4 low = n < 3;
    n = low == 1;
    //  ^^^ warning: vector-truth
    n.x += low.x + low.y;
    //     ^^^^^^^^^^^^^ warning: vector-truth
    n = 1 - !n;
    //      ^^ warning: vector-truth
}",
        );
    }

    #[test]
    fn finds_a_condition_with_no_top_bit() {
        check_rule(
            &VECTOR_TRUTH,
            r"
int f(int4 n, float4 v, float x) {
    v = select(v, -v, n & 1);
    //                ^^^^^ warning: vector-truth
    v = select(v, -v, (int4)(x > 0.0f));
    //                ^^^^^^^^^^^^^^^^ warning: vector-truth
    v = (int4)(0, 1, 0, 1) ? v : -v;
    //  ^^^^^^^^^^^^^^^^^^ warning: vector-truth
    return any(x > 0.0f);
    //         ^^^^^^^^ warning: vector-truth
}",
        );
    }

    #[test]
    fn leaves_right_uses_alone() {
        check_rule(
            &VECTOR_TRUTH,
            r"
int f(int4 n, uint4 u, float4 v, float x, bool flag) {
    n -= v > 0.0f;
    n += -(v > 0.0f) + ((v > 0.0f) & 1) + ((n < 0) + 1) + (n < 0) * -2;
    n.x += x > 0.0f;
    n.z = ((v > 0.0f) * (v < x) * (n > 0)).x != 0;
    int4 low = n < 3;
    n.y -= low.x + low.y;
    int4 changed = n < 0;
    changed &= 1;
    n += changed;
    v = select(v, -v, u & 0x80000000u) + select(v, -v, (int4)(flag));
    v = select(v, -v, (int4)(0, -1, 0, -1));
    x = select(x, -x, n.x & 1);
    return any(v > 0.0f);
}",
        );
    }

    #[test]
    fn sees_through_macros() {
        check_rule(
            &VECTOR_TRUTH,
            r"
#define ABOVE(a, b) ((a) > (b))
int4 f(int4 n) {
    return n + ABOVE(n, 2);
    //         ^^^^^^^^^^^ warning: vector-truth
}",
        );
    }

    #[test]
    fn fixes() {
        assert_eq!(
            fixed("int4 f(int4 n) { n += n > 2; return select(n, -n, n & 1); }"),
            "int4 f(int4 n) { n -= n > 2; return select(n, -n, (n & 1) != 0); }"
        );
    }
}

//! Arithmetic in a type that is too narrow for what the code then does with the result.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::NARROWING;
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Scalar, Space, Type};
use cllint_front::unit::Context;

use crate::check::{Check, Checks};
use crate::queries::{
    Definitions, Guard, IdKind, Node, Queries, Range, for_each_conversion, stepped_by,
};

pub(super) const CHECKS: Checks = Checks::of(&NARROWING, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let values = Definitions::new(cx);
    let mut report = |fault: Option<Diagnostic>| {
        if let Some(fault) = fault
            && let Some(at) = fault.place.first_token()
        {
            found.push(cx.once_per_macro(fault, at));
        }
    };
    for_each_conversion(cx, |value, ty| {
        if asks_for_the_width(&values, value, ty) {
            report(widened_too_late(&values, value, ty));
        }
        report(cut_off(&values, value, ty).or_else(|| lost_fraction(cx, value, ty)));
    });
    for (id, expr) in cx.ast.all_exprs() {
        match (expr.kind, cx.facts(id).meaning) {
            (ExprKind::Cast(_, value), _) => {
                let ty = cx.type_of(id);
                report(
                    widened_too_late(&values, value, ty).or_else(|| cut_off(&values, value, ty)),
                );
            }
            (
                ExprKind::Binary(BinaryOp::Divide, product, total),
                Meaning::Operands(Scalar::Int | Scalar::UInt),
            ) => {
                report(share_of_work(&values, product, total));
            }
            (
                ExprKind::Binary(BinaryOp::BitAnd, a, b)
                | ExprKind::Assign(Some(BinaryOp::BitAnd), a, b),
                Meaning::Operands(Scalar::Long | Scalar::ULong),
            ) => {
                report(short_mask(&values, a, b).or_else(|| short_mask(&values, b, a)));
            }
            (ExprKind::Binary(BinaryOp::Multiply, a, b), Meaning::Operands(common)) => {
                report(
                    [a, b].into_iter().find_map(|it| lost_fraction(cx, it, Type::scalar(common))),
                );
            }
            (ExprKind::Call(..), Meaning::Builtin(_)) => {
                let Some(call) = cx.builtin_call(id) else { continue };
                let mut pairs = call.arguments.iter().zip(&call.overload.parameters);
                report(pairs.find_map(|(&argument, &ty)| lost_fraction(cx, argument, ty)));
            }
            _ => {}
        }
    }
    for stepped in cx.ast.stmts.indices().flat_map(|it| stepped_by(cx, it)) {
        report(
            stepped
                .condition
                .filter(|_| !stepped.is_down)
                .and_then(|it| small_counter(&values, it)),
        );
    }
}

/// Whether a 64-bit type shows that a value may be large. An index is often kept in one for no such
/// reason, and a helper's parameter is not the caller's choice.
fn asks_for_the_width(values: &Definitions<'_>, value: ExprId, ty: Type) -> bool {
    let cx = values.cx;
    let is_argument = || matches!(values.parent(Node::Expr(value)), Some(Node::Expr(it)) if matches!(cx.ast[it].kind, ExprKind::Call(..)));
    let ExprKind::Binary(operator @ (BinaryOp::Multiply | BinaryOp::ShiftLeft), a, b) =
        cx.shape(value)
    else {
        return false;
    };
    matches!(ty.kind, Kind::Scalar(Scalar::Long | Scalar::ULong))
        && ty.alias.is_none()
        && !is_argument()
        && (operator.is_shift() || [a, b].iter().all(|&it| values.stepped(it).is_none()))
}

/// `(ulong)(rows * pitch)`, or `ulong bit = 1 << n`.
fn widened_too_late(values: &Definitions<'_>, value: ExprId, wide: Type) -> Option<Diagnostic> {
    let cx = values.cx;
    let (
        Kind::Scalar(Scalar::Long | Scalar::ULong),
        Kind::Scalar(narrow @ (Scalar::Int | Scalar::UInt)),
    ) = (wide.kind, cx.type_of(value).kind)
    else {
        return None;
    };
    let ExprKind::Binary(operator, left, right) = cx.shape(value) else { return None };
    let overflows = match operator {
        // A small constant factor only picks a field or a channel.
        BinaryOp::Multiply => {
            [left, right]
                .iter()
                .all(|&it| cx.integer(it).is_none_or(|factor| factor.unsigned_abs() > 0xffff))
                && !values.exact_range(value)?.fits(narrow)
        }
        // `shift-range` has the counts that are known.
        BinaryOp::ShiftLeft => {
            values.range(right)? == Range::of_type(cx.type_of(right).arithmetic()?)
        }
        _ => false,
    };
    if !overflows || cx.integer(value).is_some() || operator.is_shift() && values.is_guarded(right)
    {
        return None;
    }
    let (text, wide) = (cx.quoted(cx.ast.without_parens(value)), cx.show(wide.unqualified()));
    let message = format!("`{text}` is worked out in 32 bits, and only then widened to `{wide}`");
    Some(
        NARROWING
            .at(cx.range(value), message)
            .help(format!("cast `{}` to `{wide}` first", cx.quoted(left))),
    )
}

/// A value that an 8-bit or 16-bit type cannot hold, though the code says that it occurs.
fn cut_off(values: &Definitions<'_>, value: ExprId, ty: Type) -> Option<Diagnostic> {
    let cx = values.cx;
    let Kind::Scalar(narrow) = ty.kind else { return None };
    if narrow.is_float()
        || narrow.bits() > 16
        || narrow == Scalar::Bool
        || cx.integer(value).is_some()
    {
        return None;
    }
    let (source, span) = (values.source(value), 1i128 << narrow.bits());
    let (text, name) = (cx.quoted(value), narrow.name());
    let message = match (cx.ast[source].kind, cx.builtin_call(source).map(|it| it.name)) {
        (_, Some("clamp" | "min")) => {
            let high = values.range(source)?.high;
            // A limit far above the type's has some other purpose.
            if high <= Range::of_type(narrow).high || high > span {
                return None;
            }
            format!("`{text}` may be {high}, which `{name}` cannot hold")
        }
        (ExprKind::Binary(BinaryOp::ShiftLeft, _, count), _)
            if (narrow.bits().into()..32).contains(&cx.integer(count)?) =>
        {
            format!("`{text}` has no bit that `{name}` can hold")
        }
        (ExprKind::Binary(BinaryOp::BitAnd, _, mask), _)
            if cx.integer(mask).is_some_and(|it| it != 0 && i128::from(it) % span == 0) =>
        {
            format!("`{text}` has no bit that `{name}` can hold")
        }
        _ => {
            let id = values.id(cx.ast.without_parens(value))?;
            let is_too_many = match id.kind {
                // An image's side fits 16 bits.
                IdKind::GlobalId => narrow.bits() == 8 || !asks_for_rows(values),
                IdKind::LocalId => {
                    values.required_size(id.dimension).is_some()
                        && !values.range(source)?.fits(narrow)
                }
                _ => false,
            };
            // An id that is stored in a buffer is only a pattern to fill it with.
            if !is_too_many || ty.space != Some(Space::Private) {
                return None;
            }
            format!("`{text}` wraps around in `{name}` after {}", Range::of_type(narrow).high)
        }
    };
    Some(NARROWING.at(cx.range(value), message))
}

fn asks_for_rows(values: &Definitions<'_>) -> bool {
    values.cx.builtin_calls().any(|call| values.id(call.expr).is_some_and(|id| id.dimension > 0))
}

/// `1 / 3` where a floating-point value is needed.
fn lost_fraction(cx: &Context<'_>, value: ExprId, ty: Type) -> Option<Diagnostic> {
    let ExprKind::Binary(BinaryOp::Divide, above, below) = cx.shape(value) else { return None };
    // Of a macro's value, as in `SIZE / 2`, the whole part is often meant.
    let written =
        |it: ExprId| cx.integer(it).filter(|_| cx.is_written(it) && cx.named(it).is_none());
    let (quotient, above, below) = (cx.integer(value)?, written(above)?, written(below)?);
    if !ty.lanes()?.0.is_float() || above.checked_rem(below)? == 0 {
        return None;
    }
    let message = format!(
        "`{}` divides integers, so it is {quotient}",
        cx.quoted(cx.ast.without_parens(value))
    );
    Some(NARROWING.at(cx.range(value), message).help(format!("write `{above}.0f / {below}`")))
}

/// In `id * count / total`, the product is larger than any index by the size of the launch.
fn share_of_work(values: &Definitions<'_>, product: ExprId, total: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let ExprKind::Binary(BinaryOp::Multiply, a, b) = cx.shape(product) else { return None };
    let asks = |expr, kinds: [IdKind; 2]| {
        values.depends_on(expr, |it| values.id(it).is_some_and(|id| kinds.contains(&id.kind)))
    };
    let is_id = |expr| asks(expr, [IdKind::GlobalId, IdKind::GroupId]);
    let is_count =
        |expr| !is_id(expr) && values.range(expr).is_some_and(|it| it.high >= i32::MAX.into());
    if !asks(total, [IdKind::GlobalSize, IdKind::NumGroups])
        || !(is_id(a) && is_count(b) || is_id(b) && is_count(a))
    {
        return None;
    }
    let message = format!("`{}` can overflow 32 bits before it is divided", cx.quoted(product));
    let diagnostic = NARROWING
        .at(cx.range(product), message)
        .note("the product grows with both the count and the launch")
        .help("multiply in `long`");
    Some(diagnostic.once_per(format!("share {}", cx.item.range.first.0)))
}

/// `address & ~mask` with a `uint` mask clears the upper half too.
fn short_mask(values: &Definitions<'_>, wide: ExprId, mask: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let ExprKind::Unary(UnaryOp::Complement, _) = cx.shape(mask) else { return None };
    if cx.type_of(mask).kind != Kind::Scalar(Scalar::UInt)
        || cx.type_of(wide).alias.is_some()
        || values.range(wide)?.fits(Scalar::UInt)
    {
        return None;
    }
    let message = format!(
        "`{}` has 32 bits, so it also clears the upper half of `{}`",
        cx.quoted(mask),
        cx.quoted(wide)
    );
    Some(NARROWING.at(cx.range(mask), message).help("widen the mask before the `~`"))
}

/// `for (uchar i = 0; i < n; i++)` never ends for a large `n`.
fn small_counter(values: &Definitions<'_>, condition: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let bound = Guard { test: cx.ast.without_parens(condition), holds: true }.ordering(cx)?;
    let counter =
        cx.type_of(bound.low).arithmetic().filter(|it| it.bits() == 8 && it.is_integer())?;
    let end = values.range(bound.high).filter(|_| cx.integer(bound.high).is_none())?;
    if cx.named(bound.low).is_none() || end.high < i32::MAX.into() || values.is_guarded(bound.high)
    {
        return None;
    }
    let (name, end, most) =
        (cx.quoted(bound.low), cx.quoted(bound.high), Range::of_type(counter).high);
    let message =
        format!("`{name}` wraps around after {most}, so this loop never ends if `{end}` is larger");
    Some(
        NARROWING
            .at(cx.range(condition), message)
            .help(format!("give `{name}` the type of `{end}`")),
    )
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
            "*out = min(n, 255u); *out = n >> 8; *out = n + m; *out = get_global_id(0)",
            "ushort column = get_global_id(0), row = get_global_id(1)",
            "x = SIDE / 2; x = 4 / 2 * x; x = x * 4 / 3",
            "for (uchar i = 0; i < min(n, 200u); i++) out[i] = 0",
        ] {
            kernel(body, "");
        }
    }
}

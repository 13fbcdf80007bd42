//! 32-bit arithmetic whose result needs 64 bits.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::NARROWING;
use cllint_flow::algebra::Interval;
use cllint_flow::facts::{Definitions, IdKind};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Scalar, Type};

use crate::queries::Queries;

/// A 32-bit product or shift that gets a 64-bit type with no cast. An index is often kept in such a
/// type for no reason of size, and a helper's parameter is not the caller's choice.
pub(super) fn widened_implicitly(
    values: &Definitions<'_>,
    value: ExprId,
    ty: Type,
) -> Option<Diagnostic> {
    let ExprKind::Binary(operator, a, b) = values.cx.shape(value) else { return None };
    let diagnostic = widened_too_late(values, value, ty).filter(|_| ty.alias.is_none())?;
    let is_meant = match operator {
        BinaryOp::Multiply => {
            // An odd constant is the factor of a hash, which is meant to wrap.
            let is_hash = |it| values.cx.integer(it).is_some_and(|factor| factor % 2 != 0);
            [a, b].into_iter().all(|it| values.stepped(it).is_none() && !is_hash(it))
        }
        BinaryOp::ShiftLeft => values.cx.integer(b).is_none(),
        _ => false,
    };
    let is_argument = matches!(values.holder_kind(value), Some(ExprKind::Call(..)));
    (is_meant && !is_argument).then_some(diagnostic)
}

/// `(ulong)(rows * pitch)`, or `ulong bit = 1 << n`.
pub(super) fn widened_too_late(
    values: &Definitions<'_>,
    value: ExprId,
    wide: Type,
) -> Option<Diagnostic> {
    let cx = values.cx;
    if !matches!(wide.kind, Kind::Scalar(Scalar::Long | Scalar::ULong))
        || cx.integer(value).is_some()
    {
        return None;
    }
    let terms = match cx.shape(value) {
        ExprKind::Binary(BinaryOp::Add, a, b) if cx.type_of(value).arithmetic()?.bits() == 32 => {
            [a, b]
        }
        _ => [value; 2],
    };
    let left = terms.into_iter().find_map(|it| overflowing(values, it))?;
    let (text, wide) = (cx.quoted(cx.ast.without_parens(value)), cx.show(wide.unqualified()));
    let message = format!("`{text}` is worked out in 32 bits, and only then widened to `{wide}`");
    Some(
        NARROWING
            .at(cx.range(value), message)
            .help(format!("cast `{}` to `{wide}` first", cx.quoted(left))),
    )
}

/// The left operand of a 32-bit product or shift that may not fit.
fn overflowing(values: &Definitions<'_>, value: ExprId) -> Option<ExprId> {
    let cx = values.cx;
    let (
        ExprKind::Binary(operator, left, right),
        Kind::Scalar(narrow @ (Scalar::Int | Scalar::UInt)),
    ) = (cx.shape(value), cx.type_of(value).kind)
    else {
        return None;
    };
    // A small constant factor only picks a field or a channel.
    let is_large = |it| cx.integer(it).is_none_or(|factor| factor.unsigned_abs() > 0xffff);
    let overflows = match (operator, cx.integer(right)) {
        (BinaryOp::Multiply, _) => {
            is_large(left) && is_large(right) && !values.exact_range(value)?.fits(narrow)
        }
        (BinaryOp::ShiftLeft, Some(count)) => {
            (16..32).contains(&count) && values.exact_range(value)?.high > u32::MAX.into()
        }
        // `shift-range` has the counts that are known to be too large.
        (BinaryOp::ShiftLeft, None) => {
            values.range(right)? == Interval::of(cx.type_of(right).arithmetic()?)
                && !values.is_guarded(right)
        }
        _ => false,
    };
    overflows.then_some(left)
}

/// In `id * count / total`, the product is larger than any index by the size of the launch.
pub(super) fn share_of_work(
    values: &Definitions<'_>,
    product: ExprId,
    total: ExprId,
) -> Option<Diagnostic> {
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
pub(super) fn short_mask(
    values: &Definitions<'_>,
    wide: ExprId,
    mask: ExprId,
) -> Option<Diagnostic> {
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

//! Divisions of integers whose fraction is needed.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::NARROWING;
use cllint_flow::facts::{Atom, Definitions};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};
use cllint_front::types::Type;

use crate::queries::Queries;

/// `1 / 3` where a floating-point value is needed.
pub(super) fn lost_fraction(
    values: &Definitions<'_>,
    value: ExprId,
    ty: Type,
) -> Option<Diagnostic> {
    let cx = values.cx;
    if cx.integer(value).is_none() {
        return zero_ratio(values, value, ty);
    }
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

/// `x / width` as a floating-point value, where `x` is below `width`.
pub(super) fn zero_ratio(values: &Definitions<'_>, value: ExprId, ty: Type) -> Option<Diagnostic> {
    let cx = values.cx;
    let ExprKind::Binary(BinaryOp::Divide, part, whole) = cx.shape(value) else { return None };
    if !ty.lanes()?.0.is_float() || !cx.type_of(value).is_integer() {
        return None;
    }
    let [part, whole] = [part, whole].map(|it| values.polynomial(it));
    let extent = part.as_atom()?.id().and_then(|it| Some(it.kind.extent()?.of(it.dimension)));
    let mut orderings = values.guards(value).into_iter().filter_map(|it| it.ordering(cx));
    let is_below = extent.is_some() && extent == whole.as_atom().and_then(Atom::id)
        || orderings.any(|it| {
            it.is_strict && values.polynomial(it.low) == part && values.polynomial(it.high) == whole
        });
    let message = format!(
        "`{}` divides integers, so it is always 0",
        cx.quoted(cx.ast.without_parens(value))
    );
    is_below.then(|| NARROWING.at(cx.range(value), message).help("cast an operand to `float`"))
}

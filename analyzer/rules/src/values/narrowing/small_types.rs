//! Values that an 8-bit or 16-bit type cannot hold.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::NARROWING;
use cllint_flow::algebra::Interval;
use cllint_flow::facts::{Definitions, End, Guard, IdKind};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};
use cllint_front::types::{Kind, Scalar, Space, Type};

use crate::queries::Queries;

/// A value that an 8-bit or 16-bit type cannot hold, though the code says that it occurs.
pub(super) fn cut_off(values: &Definitions<'_>, value: ExprId, ty: Type) -> Option<Diagnostic> {
    let cx = values.cx;
    let Kind::Scalar(narrow) = ty.kind else { return None };
    if narrow.is_float()
        || narrow.bits() > 16
        || narrow == Scalar::Bool
        || cx.facts(value).constant.is_some()
    {
        return None;
    }
    let (source, span) = (values.source(value), 1i128 << narrow.bits());
    let (text, name) = (cx.quoted(value), narrow.name());
    let call = cx.builtin_call(source).map(|it| it.name);
    let message = match cx.ast[source].kind {
        _ if cx.is_float(value) || matches!(call, Some("clamp" | "min")) => {
            let high = values.limit(value, End::Upper)?.value as i128;
            // A limit far above the type's has some other purpose.
            if high <= Interval::of(narrow).high || high > span {
                return None;
            }
            format!("`{text}` may be {high}, which `{name}` cannot hold")
        }
        ExprKind::Binary(BinaryOp::ShiftLeft, _, count)
            if (narrow.bits().into()..32).contains(&cx.integer(count)?) =>
        {
            format!("`{text}` has no bit that `{name}` can hold")
        }
        ExprKind::Binary(BinaryOp::BitAnd, _, mask)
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
            format!("`{text}` wraps around in `{name}` after {}", Interval::of(narrow).high)
        }
    };
    Some(NARROWING.at(cx.range(value), message))
}

fn asks_for_rows(values: &Definitions<'_>) -> bool {
    values.cx.builtin_calls().any(|call| values.id(call.expr).is_some_and(|id| id.dimension > 0))
}

/// `sum += x` in a loop, where `sum` has 8 bits and is then divided, or is whole and `x` is not.
pub(super) fn narrow_sum(
    values: &Definitions<'_>,
    target: ExprId,
    term: ExprId,
) -> Option<Diagnostic> {
    let cx = values.cx;
    let ty = cx
        .type_of(target)
        .arithmetic()
        .filter(|it| it.is_integer() && (it.bits() == 8 || cx.is_float(term)))?;
    let variable = cx.named(target).filter(|&it| values.loop_within(target, it).is_some())?;
    let is_divided = |name| match values.holder_kind(name) {
        Some(ExprKind::Binary(BinaryOp::Divide, left, _)) => left == name,
        _ => false,
    };
    let is_rounded = cx.builtin_call(values.source(term)).is_some();
    let (name, ty) = (cx.quoted(target), ty.name());
    let message = match cx.is_float(term) {
        _ if cx.facts(term).constant.is_some() || is_rounded => return None,
        true => format!(
            "`{name}` has type `{ty}`, so each round drops the fraction of `{}`",
            cx.quoted(term)
        ),
        false if values.range(term)?.high >= 127 && cx.mentions(variable).any(is_divided) => {
            format!("`{name}` has type `{ty}`, so the sum wraps around before it is divided")
        }
        false => return None,
    };
    Some(NARROWING.at(cx.range(target), message))
}

/// `for (uchar i = 0; i < n; i++)` never ends for a large `n`.
pub(super) fn small_counter(values: &Definitions<'_>, condition: ExprId) -> Option<Diagnostic> {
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
        (cx.quoted(bound.low), cx.quoted(bound.high), Interval::of(counter).high);
    let message =
        format!("`{name}` wraps around after {most}, so this loop never ends if `{end}` is larger");
    Some(
        NARROWING
            .at(cx.range(condition), message)
            .help(format!("give `{name}` the type of `{end}`")),
    )
}

//! Sizes and offsets, in bytes.

use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::{Kind, Type, TypeEnvironment};
use cllint_front::unit::Context;

pub(crate) fn size_of(cx: &Context<'_>, ty: Type) -> Option<u64> {
    match ty.kind {
        Kind::Scalar(scalar) => Some(scalar.size().into()),
        _ => cx.layout(ty).map(|layout| layout.size),
    }
}

/// The offset of a field, or of a vector's component. A swizzle of several has none, since it may
/// have gaps or be out of order.
pub(crate) fn member_offset(cx: &Context<'_>, member: ExprId) -> Option<u64> {
    let ExprKind::Member { base, .. } = cx.ast[member].kind else { return None };
    match cx.facts(member).meaning {
        Meaning::Field(tag, index) => {
            let base = cx.type_of(base);
            // The field of an anonymous member has its offset in that member.
            let is_direct = base.pointee().unwrap_or(base).kind == Kind::Record(tag);
            let record = cx.tag(tag).filter(|record| is_direct && record.layout.is_some())?;
            Some(record.fields.get(usize::from(index))?.offset)
        }
        Meaning::Swizzle(lanes) => {
            let (element, count) = cx.type_of(member).lanes()?;
            let is_nested =
                matches!(cx.facts(cx.ast.without_parens(base)).meaning, Meaning::Swizzle(_));
            (count == 1 && !is_nested).then(|| u64::from(lanes.trailing_zeros() * element.size()))
        }
        _ => None,
    }
}

//! Three-component vectors, which take the room of four, mixed up with packed triples.

use std::cell::OnceCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::VEC3_LAYOUT;
use cllint_flow::facts::{Address, Definitions, Offset};
use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::{Kind, Scalar, Type};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&VEC3_LAYOUT, &[Check::Values(check)]);

/// The buffers that a function steps through in fours, found when first needed.
pub(super) type Padded = OnceCell<FxHashSet<DeclId>>;

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let padded = Padded::new();
    let mut has_flattened = false;
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Cast(_, pointer) = expr.kind
            && cx.type_of(id).is_pointer()
        {
            has_flattened |= points_to_triple(cx.type_of(pointer)).is_some();
            let diagnostic = of_cast(values, &padded, id, pointer);
            found.extend(diagnostic.map(|it| cx.once_per_macro(it, expr.range.first)));
        }
    }
    if has_flattened {
        found.extend(cx.ast.all_exprs().filter_map(|(id, _)| stepped_in_threes(values, id)));
    }
}

fn points_to_triple(pointer: Type) -> Option<Scalar> {
    match pointer.pointee()?.kind {
        Kind::Vector(element, 3) => Some(element),
        _ => None,
    }
}

/// A cast between pointers to 3-vectors and to packed triples.
pub(super) fn of_cast(
    values: &Definitions<'_>,
    padded: &Padded,
    cast: ExprId,
    from: ExprId,
) -> Option<Diagnostic> {
    let cx = values.cx;
    let (element, other) = match [cast, from].map(|expr| points_to_triple(cx.type_of(expr))) {
        [Some(element), None] => (element, from),
        [None, Some(element)] => (element, cast),
        _ => return None,
    };
    let (pointee, size) = (cx.type_of(other).pointee()?, u64::from(element.size()));
    let is_packed = match pointee.kind {
        Kind::Record(_) | Kind::Array(_) => {
            cx.layout(pointee)?.size == 3 * size && (other == from || !is_one_object(cx, from))
        }
        Kind::Scalar(scalar) => {
            scalar == element && other == from && holds_triples(values, padded, from, size)
        }
        _ => false,
    };
    let (vector, text) = (format!("{}3", element.name()), cx.quoted(from));
    is_packed.then(|| {
        let message = format!("this cast of `{text}` mixes `{vector}` with packed triples");
        VEC3_LAYOUT
            .at(cx.range(cast), message)
            .label(format!("each `{vector}` takes {} bytes, not {}", 4 * size, 3 * size))
            .help("read packed triples with `vload3`, and write them with `vstore3`")
    })
}

fn is_one_object(cx: &Context<'_>, pointer: ExprId) -> bool {
    matches!(cx.shape(pointer), ExprKind::Unary(..))
}

fn holds_triples(values: &Definitions<'_>, padded: &Padded, pointer: ExprId, size: u64) -> bool {
    let cx = values.cx;
    let Some(Address { base, offset }) = values.address(pointer) else { return false };
    if offset != Offset::default() {
        let is_multiple = |n: u64| {
            offset.step() % (n * size) == 0 && offset.constant.unsigned_abs() % (n * size) == 0
        };
        return is_multiple(3) && !is_multiple(4);
    }
    if let Some(array) = cx.layout(cx.decl(base).ty).filter(|_| cx.decl(base).ty.is_array()) {
        return array.size % (4 * size) != 0;
    }
    let stepped_in_fours = cx.ast.exprs.iter().filter_map(|expr| {
        let ExprKind::Index(buffer, index) = expr.kind else { return None };
        let step = values.offset(index).step();
        cx.named(buffer).filter(|_| step != 0 && step.is_multiple_of(4))
    });
    !padded.get_or_init(|| stepped_in_fours.collect()).contains(&base)
}

/// An array of 3-vectors that is cast to scalars and then read three at a time.
fn stepped_in_threes(values: &Definitions<'_>, access: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let pointer = match (cx.ast[access].kind, cx.builtin_call(access)) {
        (ExprKind::Index(pointer, index), _) if values.offset(index).step() == 3 => pointer,
        (_, Some(call)) if matches!(call.name, "vload3" | "vstore3") => {
            let &[.., index, pointer] = call.arguments else { return None };
            Some(pointer).filter(|_| cx.integer(index) != Some(0))?
        }
        _ => return None,
    };
    let cast = values.source(pointer);
    let ExprKind::Cast(_, vectors) = cx.ast[cast].kind else { return None };
    let element = points_to_triple(cx.type_of(vectors))?;
    (cx.type_of(cast).pointee()?.kind == Kind::Scalar(element)).then(|| {
        let (text, name) = (cx.quoted(vectors), element.name());
        let message =
            format!("`{text}` is stepped through in threes, but each `{name}3` takes four");
        let diagnostic =
            VEC3_LAYOUT.at(cx.range(access), message).help(format!("index `{text}` itself"));
        diagnostic.once_per(cx.range(cast).first.0.to_string())
    })
}

#[cfg(test)]
mod tests {
    use super::VEC3_LAYOUT;
    use crate::testing::check_rule;

    #[test]
    fn finds_vectors_over_triples() {
        check_rule(
            &VEC3_LAYOUT,
            r"
#define AT(p) (*(global float3 *)(p))
typedef struct { float x, y, z; } point;
float3 f(global float *xyz, global point *points, int i) {
    float3 sum = AT(xyz + 3 * i);
    // expect: warning: vec3-layout
    sum += ((global float3 *)points)[i];
    // expect: warning: vec3-layout
    float three[3] = { 0 };
    return sum + *(float3 *)three;
    // expect: warning: vec3-layout
}",
        );
    }

    #[test]
    fn finds_triples_over_vectors() {
        check_rule(
            &VEC3_LAYOUT,
            r"
float f(global float3 *points, int i) {
    global float *flat = (global float *)points;
    float sum = flat[3 * i] + flat[3 * i + 1];
    //          ^^^^^^^^^^^ warning: vec3-layout
    return sum + vload3(i, (global float *)points).x;
    // expect: warning: vec3-layout
}",
        );
    }

    #[test]
    fn padded_data_is_fine() {
        check_rule(
            &VEC3_LAYOUT,
            r"
float f(global float *padded, global float3 *points, global float4 *wide, float3 one, int i) {
    float3 sum = *(global float3 *)(padded + 4 * i) + ((global float3 *)wide)[i];
    sum += ((global float3 *)padded)[i] + padded[4 * i + 3];
    return sum.x + ((global float *)points)[4 * i] + ((float *)&one)[i];
}",
        );
    }
}

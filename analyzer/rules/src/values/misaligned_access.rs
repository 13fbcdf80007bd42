//! Casts to a wider pointer at an address that is not aligned for it.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::MISALIGNED_ACCESS;
use cllint_front::syntax::ast::{BinaryOp, DeclarationId, ExprId, ExprKind, SpecifierKind};
use cllint_front::types::Kind;
use cllint_front::unit::Context;

use super::vec3_layout::{self, Padded};
use crate::check::{Check, Checks};
use crate::queries::{Address, Definitions, Queries};

pub(super) const CHECKS: Checks = Checks::of(&MISALIGNED_ACCESS, &[Check::Item(check)]);

fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (values, padded) = (Definitions::new(cx), Padded::new());
    let skips_ids = LazyCell::new(|| picks_some_ids(&values));
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Cast(type_name, pointer) = expr.kind
            && cx.type_of(id).is_pointer()
            && let Some(diagnostic) = misaligned(&values, id, pointer, || *skips_ids)
            && !sets_alignment(cx, type_name)
            && vec3_layout::of_cast(&values, &padded, id, pointer).is_none()
        {
            found.push(cx.once_per_macro(diagnostic, expr.range.first));
        }
    }
}

fn misaligned(
    values: &Definitions<'_>,
    cast: ExprId,
    pointer: ExprId,
    skips_ids: impl Fn() -> bool,
) -> Option<Diagnostic> {
    let cx = values.cx;
    let wide = cx.type_of(cast).pointee()?;
    let needed = cx.layout(wide)?.align;
    if cx.layout(cx.type_of(pointer).pointee()?).is_some_and(|narrow| narrow.align >= needed) {
        return None;
    }
    let Address { base, offset } = values.address(pointer)?;
    let modulus = offset.known_modulus(needed);
    let excess = offset.constant.rem_euclid(modulus as i64);
    let label = match (offset.id_step % modulus, excess) {
        (0, 0) => return None,
        (0, _) => format!("{excess} past a multiple of {modulus} bytes"),
        _ if skips_ids() => return None,
        _ => format!("it moves by {} bytes at a time", offset.id_step),
    };
    let (text, ty) = (cx.quoted(pointer), cx.show(wide.unqualified()));
    let message = format!("`{text}` is not aligned to the {needed} bytes that `{ty}` needs");
    let start = cx.decl(base).name;
    let diagnostic = MISALIGNED_ACCESS
        .at(cx.range(cast), message)
        .label(label)
        .related(start.token, format!("counted from the start of `{}`", cx.text(start.symbol)));
    Some(match wide.kind {
        Kind::Vector(_, n) => diagnostic.help(format!("use `vload{n}` or `vstore{n}`")),
        _ => diagnostic.help("load the narrow elements and put them together"),
    })
}

/// Whether the function takes a remainder of an id, as `if (i % 4 == 0)` does.
fn picks_some_ids(values: &Definitions<'_>) -> bool {
    values.cx.ast.exprs.iter().any(|expr| match expr.kind {
        ExprKind::Binary(BinaryOp::Remainder | BinaryOp::BitAnd, left, _) => {
            values.offset(left).id_step != 0
        }
        _ => false,
    })
}

/// Whether the cast names a typedef with an `aligned` attribute, or has an attribute itself.
fn sets_alignment(cx: &Context<'_>, type_name: DeclarationId) -> bool {
    cx.ast[type_name].specifiers.iter().any(|specifier| {
        let typedef = cx.declared_at(specifier.token).map(|id| cx.decl(id));
        matches!(specifier.kind, SpecifierKind::Attribute(_))
            || typedef.is_some_and(|typedef| typedef.alignment.is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::MISALIGNED_ACCESS;
    use crate::testing::check_rule;

    #[test]
    fn finds_offsets_that_cannot_be_aligned() {
        check_rule(
            &MISALIGNED_ACCESS,
            r"
#define AS_WORD(p) (*(global uint *)(p))
kernel void f(global float *x, global uchar *bytes, global float4 *out, int width) {
    int i = get_global_id(0);
    out[0] = *(global float4 *)&x[width * 4 + 2];
    // expect: warning: misaligned-access
    global float *mine = x + i;
    out[1] = *(global float4 *)mine;
    // expect: warning: misaligned-access
    out[2] = AS_WORD(bytes + (i << 2) + 3);
    // expect: warning: misaligned-access
    for (int k = 0; k < width; k += 2) out[k] = *(global float4 *)(x + k);
    // expect: warning: misaligned-access
    local float tile[4][5];
    out[3] = *(local float4 *)tile[1];
    // expect: warning: misaligned-access
}",
        );
    }

    #[test]
    fn is_silent_where_the_offset_may_be_aligned() {
        check_rule(
            &MISALIGNED_ACCESS,
            r"
typedef float4 __attribute__((aligned(4))) loose4;
kernel void f(global float *x, global float *moved, global float4 *out, int start) {
    int i = get_global_id(0);
    out[0] = *(global float4 *)(x + 4 * i + 8) + *(global float4 *)(x + i + 3 * i);
    out[1] = *(global float4 *)(x + start + 1) + *(global loose4 *)(x + 1);
    out[2].xy = *(global float2 *)(x + 2 * i) + *(global char *)(x + 1);
    for (int k = 0; k < start; k += 4) out[k] = *(global float4 *)(x + k);
    moved += 3;
    out[3] = *(global float4 *)(moved + 1);
    if (i % 4 == 0) out[4] = *(global float4 *)(x + i);
}",
        );
    }
}

//! Casts to a wider pointer at an address that is not aligned for it.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::MISALIGNED_ACCESS;
use cllint_flow::facts::{Address, Definitions};
use cllint_front::sema::model::{DeclId, GlobalId, LocalId, Meaning};
use cllint_front::syntax::ast::{BinaryOp, Declaration, ExprId, ExprKind, SpecifierKind};
use cllint_front::types::{Kind, Space, Type};
use cllint_front::unit::Context;

use super::vec3_layout::{self, Padded};
use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&MISALIGNED_ACCESS, &[Check::Values(check)]);

fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let padded = Padded::new();
    let skips_ids = LazyCell::new(|| picks_some_ids(values));
    for (id, expr) in cx.ast.all_exprs() {
        if let ExprKind::Cast(type_name, pointer) = expr.kind
            && cx.type_of(id).is_pointer()
            && let Some(diagnostic) = misaligned(values, id, pointer, || *skips_ids)
                .or_else(|| odd_stride(values, id, pointer))
                .or_else(|| scalar_array(values, id, pointer))
            && !sets_alignment(cx, &cx.ast[type_name])
            && vec3_layout::of_cast(values, &padded, id, pointer).is_none()
        {
            found.push(cx.once_per_macro(diagnostic, expr.range.first));
        }
    }
    for &(call, callee) in &cx.model.calls {
        let ExprKind::Call(_, arguments) = cx.ast[call].kind else { continue };
        for (position, &argument) in cx.ast[arguments].iter().enumerate() {
            found.extend(array_in_helper(values, argument, callee, position));
        }
    }
}

/// The vector that a cast points to and its alignment, if the operand's type has less.
fn wider_vector(cx: &Context<'_>, cast: ExprId, pointer: ExprId) -> Option<(Type, u64)> {
    let wide = cx.type_of(cast).pointee().filter(|it| it.is_vector())?;
    let needed = cx.layout(wide)?.align;
    (cx.layout(cx.type_of(pointer).pointee()?)?.align < needed).then_some((wide, needed))
}

/// `(float4 *)(rows + y * 17)`: rows of a constant length that is no multiple of the vector's.
fn odd_stride(values: &Definitions<'_>, cast: ExprId, pointer: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let (wide, needed) = wider_vector(cx, cast, pointer)?;
    // A shorter step, as in `2 * i`, may be made up for by an even `i`.
    let stride = values.strides(pointer).into_iter().find(|it| it > &needed && it % needed != 0)?;
    let (text, ty) = (cx.quoted(pointer), cx.show(wide.unqualified()));
    let message = format!("`{text}` is not aligned to the {needed} bytes that `{ty}` needs");
    let diagnostic = MISALIGNED_ACCESS
        .at(cx.range(cast), message)
        .label(format!("it moves by {stride} bytes at a time"));
    Some(diagnostic.help("pad the rows to a multiple of the vector, or use `vload` and `vstore`"))
}

/// The array that a pointer leads into, if nothing aligns it more than its elements need.
fn plain_array(values: &Definitions<'_>, pointer: ExprId) -> Option<DeclId> {
    let (cx, base) = (values.cx, values.address(pointer)?.base);
    let decl = Some(cx.decl(base))
        .filter(|it| it.ty.is_array() && it.ty.innermost_element().lanes().is_some())?;
    let holder = match base {
        DeclId::Global(id) => cx.definition(id)?,
        DeclId::Local(_) => *cx,
    };
    let declares = |it: &&Declaration| it.declarators.iter().any(|it| it.name == Some(decl.name));
    let declaration = holder.ast.declarations.iter().find(declares)?;
    let has_attribute = declaration
        .declarators
        .iter()
        .any(|it| it.name == Some(decl.name) && !it.attributes.is_empty());
    (!has_attribute && !sets_alignment(&holder, declaration)).then_some(base)
}

fn scalar_array(values: &Definitions<'_>, cast: ExprId, pointer: ExprId) -> Option<Diagnostic> {
    let (wide, _) = wider_vector(values.cx, cast, pointer)?;
    underaligned(values.cx, plain_array(values, pointer)?, wide, cast)
}

fn underaligned(cx: &Context<'_>, array: DeclId, wide: Type, at: ExprId) -> Option<Diagnostic> {
    let decl = cx.decl(array);
    let (own, needed) = (cx.layout(decl.ty.innermost_element())?.align, cx.layout(wide)?.align);
    let (name, ty) = (cx.text(decl.name.symbol), cx.show(wide.unqualified()));
    let message =
        format!("`{name}` is aligned to {own} bytes, but is used as `{ty}`, which needs {needed}");
    let diagnostic = MISALIGNED_ACCESS
        .at(cx.range(at), message)
        .related(decl.name.token, format!("`{name}` is declared here"))
        .help(format!(
            "declare it with `__attribute__((aligned({needed})))`, or as an array of `{ty}`"
        ));
    (own < needed).then(|| diagnostic.once_per(format!("array {}", decl.name.token.0)))
}

/// Follows an array into the helpers that it is passed to, until one casts it.
fn array_in_helper(
    values: &Definitions<'_>,
    argument: ExprId,
    callee: GlobalId,
    position: usize,
) -> Option<Diagnostic> {
    const MOST_HELPERS: usize = 16;
    // Private arrays are passed around far too often to follow, and mostly live in registers.
    values
        .cx
        .type_of(argument)
        .pointee()
        .filter(|it| it.space == Some(Space::Local) || it.space == Some(Space::Constant))?;
    let array = plain_array(values, argument)?;
    let (mut pending, mut next) = (vec![(callee, position)], 0);
    while let Some(&(function, position)) = pending.get(next).filter(|_| next < MOST_HELPERS) {
        next += 1;
        let Some(cx) = values.cx.definition(function) else { continue };
        let inner = Definitions::new(&cx);
        let is_it = |it| {
            cx.type_of(it).is_pointer()
                && inner
                    .address(it)
                    .is_some_and(|it| it.base == DeclId::Local(LocalId::new(position)))
        };
        for (id, expr) in cx.ast.all_exprs() {
            match (expr.kind, cx.facts(id).meaning) {
                (ExprKind::Cast(type_name, pointer), _) => {
                    if let Some((wide, _)) = wider_vector(&cx, id, pointer)
                        .filter(|_| is_it(pointer) && !sets_alignment(&cx, &cx.ast[type_name]))
                    {
                        return Some(
                            underaligned(values.cx, array, wide, argument)?
                                .related(expr.range, "it is cast here"),
                        );
                    }
                }
                (ExprKind::Call(_, arguments), Meaning::Decl(DeclId::Global(callee))) => {
                    let passed =
                        cx.ast[arguments].iter().position(|&it| is_it(it)).map(|it| (callee, it));
                    pending.extend(passed.filter(|it| !pending.contains(it)));
                }
                _ => {}
            }
        }
    }
    None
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

/// Whether it names a typedef with an `aligned` attribute, or has an attribute itself.
fn sets_alignment(cx: &Context<'_>, declaration: &Declaration) -> bool {
    declaration.specifiers.iter().any(|specifier| {
        let typedef = cx.declared_at(specifier.token).map(|id| cx.decl(id));
        matches!(specifier.kind, SpecifierKind::Attribute(_) | SpecifierKind::Alignas(_))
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
    fn finds_arrays_of_scalars_and_odd_strides() {
        check_rule(
            &MISALIGNED_ACCESS,
            r"
constant float WEIGHTS[4] = {1};
float2 pair(local float *all) { return *(local float2 *)all; }
float2 second(local float *all) { return pair(all + 2); }
kernel void f(global float *x, global float4 *out, int row) {
    local float plain[8], padded[8] __attribute__((aligned(16)));
    float own[4] = {0};
    out[0] = *(float4 *)own + *(local float4 *)padded + *(global float4 *)(x + row * 20 + 2 * row * row);
    //        ^^^^^^^^^^^^^ warning: misaligned-access
    out[1] = *(constant float4 *)WEIGHTS;
    // expect: warning: misaligned-access
    out[2].xy = second(plain) + second(padded);
    //                 ^^^^^ warning: misaligned-access
    out[3] = *(global float4 *)&x[row * 17];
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

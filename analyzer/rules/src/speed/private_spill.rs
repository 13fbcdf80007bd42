//! `private-spill`: a private array with an index that is only known at run time.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::PRIVATE_SPILL;
use cllint_flow::facts::Definitions;
use cllint_flow::group_run::{IndexSource, RuntimeSubscript, runtime_subscripts};
use cllint_flow::{Site, budgets};
use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::{Space, Type};
use cllint_front::unit::Context;

use super::wording::{advice, grouped};
use crate::check::{Check, Checks};
use crate::cost::{Cost, Load, STORE, TURN, Work};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&PRIVATE_SPILL, &[Check::Speed(check)]);

/// A compiler chooses among so many elements with selects.
const FEW_ELEMENTS: u64 = 4;
/// It unrolls a loop over so many.
const UNROLLED: u64 = 64;
/// An array of more bytes would not fit in registers with any index.
const REGISTERS: u64 = 1_024;
/// Each costs a pass over its function.
const MOST_SUBSCRIPTS: usize = 256;

fn check(cx: &Context<'_>, cost: &Cost<'_>, found: &mut Vec<Diagnostic>) {
    let work = Work::new(&cost.run);
    let mut subscripts = runtime_subscripts(cx, cost.summaries);
    subscripts.sort_by_key(|it| it.site.range.first);
    let by_array = subscripts
        .chunk_by(|a, b| a.site.range == b.site.range)
        .take(MOST_SUBSCRIPTS)
        .filter_map(|calls| {
            let owner = cx.context_at(calls[0].site.range.first)?;
            let expr = owner.expression_at(calls[0].site.range)?;
            Some(((owner.id, private_array(&owner, expr)?), (expr, calls[0])))
        });
    for ((owner, array), uses) in grouped(by_array).into_iter().take(budgets::FAULTS) {
        let (first, subscript) =
            uses.iter().copied().rev().max_by_key(|it| it.1.source).unwrap_or(uses[0]);
        let calls = subscript.site.call.map_or(1.0, |it| work.repeats(cx, it.first));
        let cx = &cx.context(owner);
        let (decl, Some(size)) = (cx.decl(array), bytes(cx, cx.decl(array).ty)) else { continue };
        let elements = size / bytes(cx, decl.ty.innermost_element()).unwrap_or(size);
        // A long stack or list has no better place.
        let is_list = elements > UNROLLED && subscript.source != IndexSource::Value;
        if decl.ty.is_array() && elements <= FEW_ELEMENTS || size > REGISTERS || is_list {
            continue;
        }
        let (traffic, is_written) = traffic(cx, &work, array, &uses);
        // A compiler keeps one copy of a table that never changes.
        if !is_written
            && decl.initializer.is_some_and(|it| cx.parts_of(it).all(|it| is_constant(cx, it)))
        {
            continue;
        }
        let Some(gain) = cost.gain_without(Load::cache(calls * traffic)) else { continue };
        let (name, ExprKind::Index(_, index)) = (cx.text(decl.name.symbol), cx.ast[first].kind)
        else {
            continue;
        };
        let message = format!(
            "the {size} bytes of `{name}` cannot stay in registers, as the index `{}` is not known when the kernel is built",
            cx.quoted(index)
        );
        let help = if subscript.source == IndexSource::Loop {
            "give the loop constant bounds, with `-D` if need be, so that it can be unrolled"
                .to_owned()
        } else {
            format!(
                "compute the element where it is needed, choose it in a loop over all of `{name}`, or keep `{name}` in `local` memory"
            )
        };
        let site = Site { range: decl.name.token.into(), ..subscript.site };
        let diagnostic = advice(cx, &PRIVATE_SPILL, site, gain, message).help(help);
        found.push(
            diagnostic
                .label("each work-item keeps this in slow memory")
                .related(cx.range(first), "indexed at run time here"),
        );
    }
}

fn is_constant(cx: &Context<'_>, part: ExprId) -> bool {
    cx.named(part).is_none() || cx.facts(part).constant.is_some()
}

fn bytes(cx: &Context<'_>, ty: Type) -> Option<u64> {
    cx.layout(ty).map(|it| it.size).filter(|&it| it > 0)
}

/// The private variable that an element is part of.
fn private_array(cx: &Context<'_>, mut expr: ExprId) -> Option<DeclId> {
    while let ExprKind::Index(base, _) | ExprKind::Member { base, arrow: false, .. } =
        cx.shape(expr)
    {
        expr = Some(base).filter(|&it| !cx.type_of(it).is_pointer())?;
    }
    let id = cx.named(expr).filter(|it| matches!(it, DeclId::Local(_)))?;
    let decl = cx.decl(id);
    let is_private = matches!(decl.ty.innermost_element().space, None | Some(Space::Private));
    (is_private && matches!(decl.kind, DeclKind::Variable)).then_some(id)
}

/// What all uses of the array cost once it is in memory, and whether one of them writes.
fn traffic(
    cx: &Context<'_>,
    work: &Work,
    array: DeclId,
    runtime: &[(ExprId, RuntimeSubscript)],
) -> (f64, bool) {
    let (definitions, decl) = (Definitions::new(cx), cx.decl(array));
    let words = |ty| bytes(cx, ty).unwrap_or(1).div_ceil(4) as f64;
    let filled =
        decl.initializer.map_or(0.0, |_| words(decl.ty) * work.repeats(cx, decl.name.token));
    let (mut traffic, mut is_written) = (TURN * filled, false);
    for mut expr in cx.mentions(array) {
        let mut is_scattered = false;
        while let Some(holder) = definitions.holder(expr)
            && let ExprKind::Index(base, _) | ExprKind::Member { base, .. } | ExprKind::Paren(base) =
                cx.ast[holder].kind
            && base == expr
        {
            expr = holder;
            is_scattered |= runtime.iter().any(|it| it.0 == expr && it.1.differs);
        }
        let writes = match definitions.holder_kind(expr) {
            Some(ExprKind::Assign(_, target, _)) => target == expr,
            Some(ExprKind::Unary(operator, _)) => operator.is_step(),
            _ => false,
        };
        // Lanes with different indices are in different cache lines.
        let each = match (is_scattered, writes) {
            (true, true) => 8.0 * STORE,
            (true, false) => 2.0 * TURN,
            (false, _) => TURN,
        };
        traffic += each * words(cx.type_of(expr)) * work.repeats(cx, cx.range(expr).first);
        is_written |= writes;
    }
    (traffic, is_written)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_advice;

    #[test]
    fn an_index_from_data_or_a_rolled_loop_is_found() {
        check_advice(
            &PRIVATE_SPILL,
            r"
kernel void counts(global const int *in, global int *out, int n) {
    int id = get_global_id(0), bins[8] = {0};
    //                         ^^^^ info: private-spill
    for (int i = 0; i < 32; i++) bins[in[i * n + id] & 7]++;
    out[id] = bins[3];
}
// cllint: launch arguments = { n = 32 }
kernel void rolled(global float *a, int n) {
    float sums[32] = {0};
    //    ^^^^ info: private-spill
    for (int i = 1; i < n; i++) sums[i] = sums[i - 1] + a[get_global_id(0)];
    a[get_global_id(0)] = sums[31];
}",
        );
    }

    #[test]
    fn what_a_compiler_resolves_is_left_alone() {
        check_advice(
            &PRIVATE_SPILL,
            r"
kernel void k(global float *a, int n) {
    int id = get_global_id(0), count = 0;
    if (id >= n) return;
    float window[81], pair[2] = {a[0], a[1]};
    const float table[64] = {1, 2, 3};
    for (int y = id - 4; y <= id + 4; y++)
        for (int x = 0; x < 9; x++) window[count++] = x * y;
    for (int i = 1; i < 81; i++) {
        if (i >= n) break;
        window[i] += window[i - 1];
    }
    int stack[128], top = 0;
    for (int i = 0; i < n; i++) if (a[id + i] > 0) stack[top++] = i;
    a[id] = stack[0] + window[80] + pair[id & 1] + table[id & 63];
}",
        );
    }
}

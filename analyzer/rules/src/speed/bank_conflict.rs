//! `bank-conflict`: the lanes of a sub-group ask one bank of `local` memory for different words.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::BANK_CONFLICT;
use cllint_base::target::Gpu;
use cllint_base::token::TokenId;
use cllint_flow::facts::Definitions;
use cllint_flow::group_run::{AccessRun, Pattern, WIDEST};
use cllint_front::sema::model::DeclId;
use cllint_front::syntax::ast::{DerivedKind, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Kind, Space};
use cllint_front::unit::Context;

use super::wording::{advice, grouped, heaviest, id_name, likewise, mended, under_shape};
use crate::check::{Check, Checks};
use crate::cost::{Cost, Load, TURN, turns};
use crate::queries::Queries;

pub(super) const CHECKS: Checks = Checks::of(&BANK_CONFLICT, &[Check::Speed(check)]);

const MOST_PADDING: i64 = 4;

fn check(cx: &Context<'_>, cost: &Cost<'_>, found: &mut Vec<Diagnostic>) {
    let gpu = cost.run.gpu;
    let known = cost
        .run
        .accesses
        .iter()
        .filter(|it| it.space == Space::Local && it.pattern == Pattern::Fixed);
    for (array, accesses) in grouped(known.map(|it| (it.object, it))) {
        let accesses =
            Vec::from_iter(accesses.iter().copied().filter(|it| !is_merged(it, &accesses)));
        let own = |access: &&AccessRun| excess(&[access], gpu, |it| it);
        let all = excess(&accesses, gpu, |it| it);
        let Some(worst) = heaviest(accesses.iter().copied(), own) else { continue };
        // Between barriers that are close together, there is nothing else to do in the meantime.
        let mut around = cost.run.loops.iter().filter(|it| worst.loops.last() == Some(&it.keyword));
        let load = if around.any(|it| it.has_collective) { Load::arithmetic } else { Load::cache };
        let Some(gain) = cost.gain_without(load(TURN * all)) else { continue };
        let ways =
            worst.requests().map(|it| (it.bank_use(worst.size, gpu, |it| it).ways, it.stride));
        let (ways, stride) = ways.max().unwrap_or_default();
        let is_steady = worst.requests().all(|it| it.stride == stride);
        let place = cx.snippet(worst.site.range);
        let bound = if is_steady { "" } else { "up to " };
        let article = if matches!(ways, 8 | 11 | 18 | 80..=89) { "an" } else { "a" };
        let message = format!("`{place}` has {bound}{article} {ways}-way bank conflict");
        let id = id_name(cx, worst, cost.run.along);
        let label = format!(
            "neighbouring values of `{id}` are {} bytes apart, and the {} banks repeat every {} bytes",
            stride.abs(),
            gpu.banks,
            gpu.banks * gpu.bank_width
        );
        let diagnostic = advice(cx, &BANK_CONFLICT, worst.site, gain, message).label(label);
        let name = cx.token_text(array);
        let mends = |row: i64, padding: i64| {
            4.0 * excess(&accesses, gpu, |it| it + it.div_euclid(row) * padding) <= all
        };
        let size = worst.size as i64;
        let diagnostic = if let Some((fix, help)) = padded_rows(cx, array, mends) {
            mended(diagnostic, fix, help)
        } else if is_steady && stride.abs() > size && mends(stride.abs(), size) {
            let row = stride.abs() / size;
            diagnostic.help(format!(
                "lay `{name}` out so that `{id}` moves by one element, or by {} in place of {row}",
                row + 1
            ))
        } else {
            let row = i64::from(gpu.banks * gpu.bank_width);
            let padding = Some(row / size).filter(|&it| it > 1 && mends(row, size));
            let padding = padding.map(|it| format!(", or keep element `i` at `i + i / {it}`"));
            diagnostic.help(format!(
                "let neighbouring work-items take neighbouring elements of `{name}`{}",
                padding.unwrap_or_default()
            ))
        };
        let others = accesses.iter().filter(|it| own(it) > 0.0).map(|it| it.site);
        found.push(under_shape(&cost.run, likewise(diagnostic, others)));
    }
}

/// Whether a compiler makes one wide access of it and its neighbours, as of `p[i].x` and `p[i].y`.
fn is_merged(access: &AccessRun, all: &[&AccessRun]) -> bool {
    let start = |it: &AccessRun| it.requests().next().map(|it| (it.stride, it.lanes[0].1));
    let Some((stride, offset)) = start(access) else { return false };
    let is_neighbour = |other: &&AccessRun| {
        other.kind == access.kind
            && other.loops == access.loops
            && start(other).is_some_and(|it| {
                it.0 == stride && (1..stride.unsigned_abs()).contains(&it.1.abs_diff(offset))
            })
    };
    stride.unsigned_abs() <= WIDEST
        && access.requests().all(|it| it.stride == stride)
        && all.iter().any(is_neighbour)
}

/// The turns that conflicts add, in the layout that `moved` gives.
fn excess(accesses: &[&AccessRun], gpu: Gpu, moved: impl Fn(i64) -> i64) -> f64 {
    accesses.iter().map(|it| turns(it, gpu, &moved)).map(|(turns, least)| turns - least).sum()
}

/// The least padding of an array's rows that `mends` accepts, given both in bytes.
fn padded_rows(
    cx: &Context<'_>,
    array: TokenId,
    mends: impl Fn(i64, i64) -> bool,
) -> Option<(Option<Suggestion>, String)> {
    let id = cx.declared_at(array)?;
    let dimensions = std::iter::successors(Some(cx.decl(id).ty), |ty| match ty.kind {
        Kind::Array(array) => Some(array.element),
        _ => None,
    });
    let [_, .., row, element] = Vec::from_iter(dimensions)[..] else { return None };
    let (length, size) = (cx.part_count(row)? as i64, cx.layout(element)?.size as i64);
    let padding =
        (1..=MOST_PADDING).find(|it| length * size > 0 && mends(length * size, it * size))?;
    let title =
        format!("pad each row of `{}` to {} elements", cx.token_text(array), length + padding);
    let written = row_length(cx, array).filter(|_| is_only_subscripted(cx, id));
    let fix = written.map(|written| {
        let (fix, range) = (Suggestion::new(Safety::Unsafe, &title), cx.range(written));
        match cx.ast[written].kind {
            ExprKind::Number(_) if cx.is_written(written) => {
                fix.replace(range, (length + padding).to_string())
            }
            ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Paren(_) => {
                fix.insert_after(range.last, format!(" + {padding}"))
            }
            _ => fix
                .insert_before(range.first, "(")
                .insert_after(range.last, format!(") + {padding}")),
        }
    });
    Some((fix, title))
}

/// The last length in an array's declarator, if a typedef adds none.
fn row_length(cx: &Context<'_>, array: TokenId) -> Option<ExprId> {
    let mut declarators = cx.ast.declarations.iter().flat_map(|it| &it.declarators);
    let declarator = declarators.find(|it| it.name.is_some_and(|name| name.token == array))?;
    let ty = cx.decl(cx.declared_at(array)?).ty;
    let element = declarator.derived.iter().try_fold(ty, |ty, _| match ty.kind {
        Kind::Array(array) => Some(array.element),
        _ => None,
    })?;
    match declarator.derived.first()?.kind {
        DerivedKind::Array { length, .. } if !element.is_array() => length,
        _ => None,
    }
}

/// Whether nothing depends on the array's layout: each use names one element, and not its address.
fn is_only_subscripted(cx: &Context<'_>, array: DeclId) -> bool {
    let definitions = Definitions::new(cx);
    let names_element = |mut expr: ExprId| {
        while cx.type_of(expr).is_array() {
            match definitions.holder(expr) {
                Some(it) if matches!(cx.ast[it].kind, ExprKind::Index(..)) => expr = it,
                _ => return false,
            }
        }
        !matches!(
            definitions.holder_kind(expr),
            Some(ExprKind::Unary(UnaryOp::AddressOf, _) | ExprKind::Paren(_))
        )
    };
    !cx.has_directive(cx.item.range) && cx.mentions(array).all(names_element)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{advice, check_advice, fixed};

    fn column(head: &str, declarator: &str, more: &str) -> String {
        format!(
            "// advice\n{head}\nkernel void k(global float *out) {{
                local float {declarator};
                int x = get_local_id(0);
                for (int i = 0; i < 32; i++) tile[i][x] = i;
                barrier(CLK_LOCAL_MEM_FENCE);
                float sum = 0;
                for (int i = 0; i < 32; i++) sum += tile[x][i];
                out[get_global_id(0)] = sum; {more}
            }}"
        )
    }

    #[test]
    fn rows_are_padded_unless_the_layout_is_used() {
        let padded = |declarator, more| fixed(&column("#define SIDE 32", declarator, more));
        assert!(padded("tile[32][32]", "").contains("tile[32][33];"));
        assert!(padded("tile[SIDE][SIDE]", "").contains("tile[SIDE][SIDE + 1];"));
        assert!(padded("tile[32][1 << 5]", "").contains("tile[32][(1 << 5) + 1];"));
        for more in [
            "out[0] = sizeof tile;",
            "out[0] = (&tile[0][0])[40];",
            "out[0] = vload4(9, tile[0]).x;",
        ] {
            assert!(padded("tile[32][32]", more).contains("tile[32][32];"), "{more}");
        }
    }

    #[test]
    fn the_profile_gives_the_banks() {
        let said = |table: &str| {
            let profile = format!("// profile: version = \"CL1.2\"\n// profile: {table}");
            advice(&column(&profile, "tile[32][32]", ""))
        };
        assert!(said("").contains("a 32-way"));
        assert!(said("hardware = { banks = 16, sub-group = 16 }").contains("a 16-way"));
        assert_eq!(said("hardware = { cpu = true }"), "");
        assert_eq!(said("macros = { __x86_64__ = \"1\" }"), "");
    }

    #[test]
    fn only_different_words_of_a_bank_conflict() {
        check_advice(
            &BANK_CONFLICT,
            r"
kernel void k(global float *out, local float *a, local float *b, local float4 *c, int row) {
    int me = get_local_id(0);
    float sum = 0;
    for (int i = 0; i < 32; i++) {
        sum += a[i] + a[me * 33 + i] + a[me * row + i] + c[me + i].x + c[me + i].y;
        sum += b[me * 16 + i];
        //     ^^^^^^^^^^^^^^ info: bank-conflict
    }
    out[get_global_id(0)] = sum;
}",
        );
    }
}

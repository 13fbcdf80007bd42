use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::limits::with_stack;
use cllint_base::rules::UNSIGNED_WRAP;
use cllint_flow::Flow;
use cllint_flow::facts::{Definitions, Guard, stepped_by};
use cllint_front::sema::model::{DeclId, DeclKind, LocalId};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use cllint_front::types::{Scalar, Space};
use cllint_front::unit::Context;
use rustc_hash::FxHashSet;

use super::bounds::overruns;
use crate::check::{Check, Checks};
use crate::queries::Queries;
use crate::work_items::wording;

pub(super) const CHECKS: Checks = Checks::of(&UNSIGNED_WRAP, &[Check::Flow(check)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    let before = found.len();
    let decreased = LazyCell::new(|| decreased_variables(cx));
    let caught = LazyCell::new(|| tests_with_upper_bound(cx));
    for (id, _) in cx.ast.all_exprs() {
        let Some((value, effect)) = sign_test(cx, id).or_else(|| clamp_at_zero(cx, id)) else {
            continue;
        };
        if may_go_negative(cx, value, &decreased) && !caught.contains(&id) {
            let message = format!("`{}` is unsigned, so {effect}", cx.quoted(value));
            let diagnostic = UNSIGNED_WRAP
                .at(cx.range(id), message)
                .label("below zero it wraps around to a huge number")
                .help("compute it in a signed type, or compare before subtracting");
            found.push(diagnostic);
        }
    }
    found.extend(countdowns_from_data(cx));
    // An index that wraps behind a useless test is the same mistake.
    if found.len() == before {
        let overruns = overruns::find(flow);
        found.extend(overruns.iter().filter(|overrun| overrun.wraps()).map(|overrun| {
            let who = wording::in_work_item(overrun.by);
            let message = format!(
                "the unsigned index of `{}` goes below zero{who}",
                cx.snippet(overrun.site.range)
            );
            wording::at(&UNSIGNED_WRAP, overrun.site, message)
                .label(format!("{} wraps around to a huge number", overrun.index))
        }));
    }
}

/// `for (uint i = length - 1; i > 0; i--)` starts at a huge number if the length is 0. No host
/// launches a kernel for no elements, but a length that is loaded may be anything.
fn countdowns_from_data(cx: &Context<'_>) -> Vec<Diagnostic> {
    let values = Definitions::new(cx);
    let loops = cx.ast.stmts.indices().flat_map(|it| stepped_by(cx, it));
    let faults = loops.filter(|it| it.is_down).filter_map(|stepped| {
        let (first, test) = (stepped.first?, cx.ast.without_parens(stepped.condition?));
        let ExprKind::Binary(BinaryOp::Subtract, length, less) = cx.shape(first) else {
            return None;
        };
        let bound = Guard { test, holds: true }.ordering(cx)?;
        let end =
            cx.integer(bound.low).filter(|_| cx.named(bound.high) == Some(stepped.variable))?;
        let is_loaded = |it| cx.facts(it).is_lvalue && cx.type_of(it).space == Some(Space::Global);
        let is_faulty = cx.type_of(bound.high).arithmetic().is_some_and(is_unsigned)
            && (bound.is_strict || end > 0)
            && values.range(length)?.low < cx.integer(less)?.into()
            && values.depends_on(length, is_loaded)
            && !values.is_guarded(length);
        let message = format!(
            "`{}` wraps around if `{}` is 0, and the loop starts there",
            cx.quoted(first),
            cx.quoted(length)
        );
        is_faulty.then(|| UNSIGNED_WRAP.at(cx.range(first), message).help("count in a signed type"))
    });
    faults.collect()
}

fn is_unsigned(scalar: Scalar) -> bool {
    scalar.is_unsigned() && scalar != Scalar::Bool
}

/// `u < 0` or `u >= 0`, either way round.
fn sign_test(cx: &Context<'_>, test: ExprId) -> Option<(ExprId, &'static str)> {
    let (value, zero, effect) = match cx.ast[test].kind {
        ExprKind::Binary(BinaryOp::Less, value, zero)
        | ExprKind::Binary(BinaryOp::Greater, zero, value) => {
            (value, zero, "this test is always false")
        }
        ExprKind::Binary(BinaryOp::GreaterEqual, value, zero)
        | ExprKind::Binary(BinaryOp::LessEqual, zero, value) => {
            (value, zero, "this test is always true")
        }
        _ => return None,
    };
    is_unsigned_against_zero(cx, value, zero).then_some((value, effect))
}

/// `max(u, 0)` or `clamp(u, 0, n)`.
fn clamp_at_zero(cx: &Context<'_>, call: ExprId) -> Option<(ExprId, &'static str)> {
    let call = cx.builtin_call(call)?;
    let value = match (call.name, call.arguments) {
        ("max", &[zero, value]) if is_unsigned_against_zero(cx, value, zero) => value,
        ("max" | "clamp", &[value, zero, ..]) if is_unsigned_against_zero(cx, value, zero) => value,
        _ => return None,
    };
    Some((value, "a lower bound of 0 does nothing"))
}

fn is_unsigned_against_zero(cx: &Context<'_>, value: ExprId, zero: ExprId) -> bool {
    cx.integer(zero) == Some(0)
        && cx.integer(value).is_none()
        && cx.type_of(value).arithmetic().is_some_and(is_unsigned)
}

/// Whether the value would be negative at times, if its type allowed.
fn may_go_negative(cx: &Context<'_>, value: ExprId, decreased: &FxHashSet<LocalId>) -> bool {
    let either =
        |a, b| with_stack(|| [a, b].into_iter().any(|it| may_go_negative(cx, it, decreased)));
    match cx.ast[value].kind {
        _ if cx.integer(value).is_some() => cx.integer(value).is_some_and(|it| it < 0),
        ExprKind::Paren(inner) | ExprKind::Cast(_, inner) => {
            with_stack(|| may_go_negative(cx, inner, decreased))
        }
        ExprKind::Binary(BinaryOp::Subtract, ..)
        | ExprKind::Assign(Some(BinaryOp::Subtract), ..)
        | ExprKind::Unary(UnaryOp::Minus | UnaryOp::PreDecrement | UnaryOp::PostDecrement, _) => {
            true
        }
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Multiply, a, b)
        | ExprKind::Assign(Some(BinaryOp::Add), a, b)
        | ExprKind::Conditional { then: a, otherwise: b, .. } => either(a, b),
        ExprKind::Assign(None, _, source) => with_stack(|| may_go_negative(cx, source, decreased)),
        _ => match cx.named(value) {
            Some(DeclId::Local(variable)) if decreased.contains(&variable) => true,
            Some(id) if matches!(cx.decl(id).kind, DeclKind::Variable) => false,
            _ => cx.type_of(value).arithmetic().is_some_and(|scalar| !scalar.is_unsigned()),
        },
    }
}

/// The variables that are given such a value somewhere, in source order.
fn decreased_variables(cx: &Context<'_>) -> FxHashSet<LocalId> {
    let initialized =
        cx.model.locals.iter_enumerated().filter_map(|(id, decl)| Some((decl.initializer?, id)));
    let assigned = cx.ast.all_exprs().filter_map(|(id, expr)| {
        let (ExprKind::Assign(_, target, _)
        | ExprKind::Unary(UnaryOp::PreDecrement | UnaryOp::PostDecrement, target)) = expr.kind
        else {
            return None;
        };
        match cx.named(target)? {
            DeclId::Local(variable) => Some((id, variable)),
            DeclId::Global(_) => None,
        }
    });
    let mut values: Vec<_> = initialized.chain(assigned).collect();
    values.sort_unstable();
    let mut decreased = FxHashSet::default();
    for (value, variable) in values {
        if may_go_negative(cx, value, &decreased) {
            decreased.insert(variable);
        }
    }
    decreased
}

/// The sign tests that share a chain of `&&` and `||` with an upper bound on the same value.
fn tests_with_upper_bound(cx: &Context<'_>) -> FxHashSet<ExprId> {
    let spelling = |expr| {
        let tokens = cx.range(cx.ast.without_parens(expr)).iter();
        tokens.map(|token| cx.token_text(token)).collect::<Vec<_>>()
    };
    let (mut caught, mut seen) = (FxHashSet::default(), FxHashSet::default());
    for root in cx.ast.exprs.indices().rev() {
        let (mut pending, mut tests, mut bounded) = (vec![root], Vec::new(), FxHashSet::default());
        while let Some(id) = pending.pop().filter(|&id| seen.insert(id)) {
            match (cx.ast[id].kind, sign_test(cx, id)) {
                (_, Some((value, _))) => tests.push((id, value)),
                (ExprKind::Paren(inner) | ExprKind::Unary(UnaryOp::Not, inner), _) => {
                    pending.push(inner)
                }
                (
                    ExprKind::Binary(
                        BinaryOp::And | BinaryOp::Or | BinaryOp::BitAnd | BinaryOp::BitOr,
                        a,
                        b,
                    ),
                    _,
                ) => {
                    pending.extend([a, b]);
                }
                (ExprKind::Binary(op, a, b), _) if op.is_ordering() => {
                    bounded.extend([a, b].map(spelling))
                }
                _ => {}
            }
        }
        caught.extend(
            tests
                .iter()
                .filter(|&&(_, value)| bounded.contains(&spelling(value)))
                .map(|&(id, _)| id),
        );
    }
    caught
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn finds_useless_tests_and_wrapping_indices() {
        check(
            r"
kernel void counts_down(global int *a, uint n) {
    for (uint k = n; k >= 0; k--) a[k] = 0;
    //               ^^^^^^ warning: unsigned-wrap
}
kernel void clamps(global const int *in, global int *out) {
    uint i = get_global_id(0);
    out[i] = in[max(i - 1, 0u)];
    //          ^^^^^^^^^^^^^^ warning: unsigned-wrap
}
kernel void window(global const int *in, global int *out) {
    size_t i = get_global_id(0);
    for (int d = -1; d <= 1; d++) if (i + d >= 0) out[i] += in[i + d];
    //                                ^^^^^^^^^^ warning: unsigned-wrap
}
kernel void shifts(global const int *in, global int *out, int by) {
    size_t from = get_global_id(0) + by;
    out[get_global_id(0)] = from < 0 ? 0 : in[from];
    //                      ^^^^^^^^ warning: unsigned-wrap
}
kernel void trims(global const uint *lengths, global int *text, uint n) {
    uint length = lengths[get_global_id(0)];
    for (uint k = length - 1; k > 0; k--) n += text[k];
    //            ^^^^^^^^^^ warning: unsigned-wrap
    for (uint k = n - 1; k > 0; k--) n += text[k];
    if (length) for (uint k = length - 1; k > 0; k--) n += text[k];
}
kernel void steps_back(global const int *in, global int *out) {
    uint i = get_global_id(0);
    out[i] = in[i - 1];
    //       ^^^^^^^^^ warning: unsigned-wrap
}",
        );
    }

    #[test]
    fn accepts_harmless_tests_and_guarded_indices() {
        check(
            r"
kernel void guarded(global const int *in, global int *out, uint n) {
    uint i = get_global_id(0), left = i - 1;
    if (i < 0) return;
    if (left >= 0 && left < n) out[i] = in[left];
    if (i > 0) out[i] += in[i - 1] + (in + 1)[(size_t)i - 2];
    for (uint k = n; k-- > 0;) out[i] += in[k];
}",
        );
    }
}

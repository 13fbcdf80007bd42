//! Tests that stand beside a load and do not guard it: the condition of `select`, one side of `&`,
//! and what follows the load in `&&`.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OUT_OF_BOUNDS;
use cllint_flow::facts::{Definitions, Guard, Polynomial};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};

use super::access::{Limit, subscript};
use super::counts::{Count, is_count};
use crate::queries::Queries;

pub(super) fn find(values: &Definitions<'_>) -> Vec<Diagnostic> {
    let suspects = values.cx.ast.all_exprs().filter(|(_, it)| {
        matches!(
            it.kind,
            ExprKind::Call(..) | ExprKind::Binary(BinaryOp::BitAnd | BinaryOp::And, ..)
        )
    });
    suspects.filter_map(|(id, _)| false_guard(values, id)).collect()
}

fn false_guard(values: &Definitions<'_>, expr: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let under = |value, test, holds| unguarded(values, value, Guard { test, holds });
    let (load, test, cause, help) = match cx.ast[expr].kind {
        ExprKind::Binary(BinaryOp::BitAnd, test, then) => {
            Guard { test: cx.ast.without_parens(test), holds: true }.ordering(cx)?;
            (under(then, test, true)?, test, "`&` evaluates both sides", "write `&&`")
        }
        ExprKind::Binary(BinaryOp::And, before, test) if is_in_loop_head(values, expr) => {
            (under(before, test, true)?, test, "the load comes first", "put the test first")
        }
        _ => {
            let call = cx.builtin_call(expr).filter(|call| call.name == "select")?;
            let &[otherwise, then, test] = call.arguments else { return None };
            let load = under(then, test, true).or_else(|| under(otherwise, test, false))?;
            let cause = "`select` is a function, so it loads both values";
            (load, test, cause, "write `?:`, which evaluates only one")
        }
    };
    let message = format!("`{}` does not guard `{}`: {cause}", cx.quoted(test), cx.quoted(load));
    Some(
        cx.once_per_macro(
            OUT_OF_BOUNDS.at(cx.range(load), message).help(help),
            cx.range(load).first,
        ),
    )
}

/// `while (a[j] > key && j >= 0)` ends only after it has gone too far.
fn is_in_loop_head(values: &Definitions<'_>, test: ExprId) -> bool {
    values.statements_around(test).next().is_some_and(|it| values.cx.ast[it].kind.is_loop())
}

/// A load in `value` that is in bounds only where the guard holds.
fn unguarded(values: &Definitions<'_>, value: ExprId, guard: Guard) -> Option<ExprId> {
    let cx = values.cx;
    let mut loads = Vec::from_iter(
        cx.parts_of(value).take(64).filter_map(|it| Some((it, subscript(values, it)?.1))),
    );
    if loads.is_empty() {
        return None;
    }
    loads.reverse();
    let mut parts = Vec::new();
    values.take_guard_apart(guard, &mut parts);
    let is_faulty = |&(load, index): &(ExprId, ExprId)| {
        let index = values.polynomial(index);
        parts
            .iter()
            .filter_map(|&it| edge(values, it, &index))
            .any(|(tested, is_upper)| !is_kept_in(values, load, &tested, is_upper))
    };
    loads.into_iter().find(is_faulty).map(|it| it.0)
}

/// If the guard keeps the index from an end of its buffer: what it tests, and whether that is the
/// upper end.
fn edge(values: &Definitions<'_>, guard: Guard, index: &Polynomial) -> Option<(Polynomial, bool)> {
    let cx = values.cx;
    let (low, high, is_strict) = match (Limit::of(values, guard), cx.ast[guard.test].kind) {
        (Some(limit), _) => (limit.low, limit.high, limit.is_strict),
        // `i != 0` or `i != n - 1`
        (_, ExprKind::Binary(operator @ (BinaryOp::Equal | BinaryOp::NotEqual), a, b))
            if (operator == BinaryOp::NotEqual) == guard.holds =>
        {
            let [a, b] = [a, b].map(|it| values.polynomial(it));
            if b.as_constant() == Some(0) { (b, a, true) } else { (a, b, true) }
        }
        _ => return None,
    };
    // `week > 0` for `cell - shops`, `i >= step` for `i - step`, or `j >= 0` for `j`.
    if index.split(&high).is_some() {
        let is_sign = !is_strict && low.as_constant() == Some(0);
        let steps_back = index.subtracts()
            && (low.as_constant().is_some() || index.split(&high.minus(&low)).is_some());
        let may_be_negative = high.subtracts()
            || high.atoms().any(|it| it.id().is_none() && values.stepped(it.expr).is_none());
        return (steps_back || is_sign && may_be_negative).then_some((high, false));
    }
    // `i + 1 < n` or `i < n - 1` for `i + 1`, or `i < n` for `i`.
    let count = high
        .terms()
        .iter()
        .filter(|it| it.coefficient > 0 && !it.factors.is_empty())
        .cloned()
        .collect();
    let (_, rest) = index.split(&low.minus(&high.minus(&count)))?;
    let needed = if low.offset() > high.offset() { Count::Perhaps } else { Count::Yes };
    (!rest.subtracts() && is_count(values, &count) >= needed).then_some((low, true))
}

/// Whether the load has a real guard on the same side of the same value. For `i + 1`, the loop
/// condition `i < n` is none.
fn is_kept_in(values: &Definitions<'_>, load: ExprId, tested: &Polynomial, is_upper: bool) -> bool {
    let Some((_, index)) = subscript(values, load) else { return true };
    let index = values.polynomial(index);
    let covers = |limit: Limit| match is_upper {
        true => {
            limit.low.atoms().any(|it| tested.has(it.key))
                && limit.low.offset().saturating_sub(limit.high.offset()) >= index.offset()
        }
        false => limit.high.atoms().any(|it| tested.has(it.key)),
    };
    values.guards(load).into_iter().filter_map(|it| Limit::of(values, it)).any(covers)
}

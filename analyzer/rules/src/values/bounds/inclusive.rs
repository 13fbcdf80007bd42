//! Limits that admit the count itself.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::OUT_OF_BOUNDS;
use cllint_flow::facts::{Atom, Definitions, IdKind};
use cllint_front::syntax::ast::ExprId;

use super::access::{Access, Limit};
use super::case::Case;
use super::counts::{Count, has_one_more, is_count};
use crate::queries::Queries;

impl Case<'_> {
    /// `if (i > count) return;`
    pub fn admits_the_count(&self) -> Option<Diagnostic> {
        let Limit { low, high, .. } = self.limit;
        let needed = if self.is_counter(low) { Count::Yes } else { Count::Perhaps };
        let (_, rest) = self.access.index.split(low).filter(|_| self.count() >= needed)?;
        // How far a local id runs is up to the launch, not to the count.
        let is_local =
            low.as_atom().and_then(Atom::id).is_some_and(|it| it.kind == IdKind::LocalId);
        if is_local
            || rest.subtracts()
            || !self.runs_from_zero(low)
            || !self.is_only_guard()
            || has_one_more(self.values, high)
        {
            return None;
        }
        let [index, count] = self.sides();
        let diagnostic = self.report(
            &format!("is reached with `{index}` equal to `{count}`, one past the last"),
            "this lets the count itself through",
        );
        Some(diagnostic.help(format!("let only `{index} < {count}` through")))
    }
}

pub(super) fn upper_clamp(values: &Definitions<'_>, expr: ExprId) -> Option<ExprId> {
    match values.cx.builtin_call(expr).map(|call| (call.name, call.arguments))? {
        ("min", &[_, limit]) | ("clamp", &[_, _, limit]) => Some(limit),
        _ => None,
    }
}

/// `in[min(i + 1, count)]`
pub(super) fn clamps_to_the_count(
    values: &Definitions<'_>,
    access: &Access,
) -> Option<(ExprId, Diagnostic)> {
    let cx = values.cx;
    let terms = access.index.terms().iter().filter(|_| !access.index.subtracts());
    terms.flat_map(|it| &it.factors).find_map(|atom| {
        let call = values.source(atom.expr);
        let limit = upper_clamp(values, call)?;
        let count = values.polynomial(limit);
        if is_count(values, &count) < Count::Yes
            || has_one_more(values, &count)
            || values.is_guarded(atom.expr)
            || !is_position(values, call)
        {
            return None;
        }
        let (text, count) = (cx.quoted(access.expr), cx.quoted(limit));
        let message =
            format!("`{text}` may be reached with an index of `{count}`, one past the last");
        let diagnostic = OUT_OF_BOUNDS.at(cx.range(access.expr), message);
        Some((
            call,
            diagnostic
                .related(cx.range(call), "this lets the count itself through")
                .help(format!("limit it to `{count} - 1`")),
        ))
    })
}

/// The smaller of two sizes is a size, and no index.
fn is_position(values: &Definitions<'_>, clamp: ExprId) -> bool {
    let first = values.cx.builtin_call(clamp).map(|call| values.polynomial(call.arguments[0]));
    first.is_some_and(|it| it.as_constant().is_none() && is_count(values, &it) == Count::No)
}

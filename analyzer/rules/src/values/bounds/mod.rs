//! Indices that leave their array.
//!
//! [`overruns`] and [`global_ids`] read the trace. The checks that [`find`] runs have no proof: each
//! finds a guard that shows what the author meant to keep the index within, and that fails to do so.

mod access;
mod case;
mod counts;
pub(super) mod global_ids;
mod inclusive;
mod loose_limits;
mod misplaced;
mod offsets;
pub(super) mod overruns;
mod searches;
mod selects;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::launch::Launch;
use cllint_flow::facts::Definitions;
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::unit::Context;

use self::access::{Access, accesses};
use self::case::Case;
use self::inclusive::{clamps_to_the_count, upper_clamp};
use crate::queries::Queries;

/// Reports each guard once, at the first access that it lets through.
pub(super) fn find(cx: &Context<'_>, launch: Option<&Launch>) -> Vec<Diagnostic> {
    let values = Definitions::new(cx);
    let (mut found, mut causes) = (searches::find(&values), Vec::new());
    // With the real sizes, the flow analysis can tell whether a guard does its job.
    if launch.is_some_and(|it| it.global.is_some() && !it.buffers.is_empty()) {
        return found;
    }
    found.extend(selects::find(&values));
    if !has_limits(&values) {
        return found;
    }
    let all = accesses(&values);
    for access in &all {
        if let Some((cause, diagnostic)) =
            judge(&values, access, &all).or_else(|| clamps_to_the_count(&values, access))
            && !causes.contains(&cause)
            && found.iter().all(|it| it.place != diagnostic.place)
        {
            causes.push(cause);
            found.push(cx.once_per_macro(diagnostic, cx.range(cause).first));
        }
    }
    found
}

/// Whether the function compares integers or limits them at all.
fn has_limits(values: &Definitions<'_>) -> bool {
    let cx = values.cx;
    cx.ast.all_exprs().any(|(id, expr)| match expr.kind {
        ExprKind::Binary(operator, left, _) => {
            operator.is_ordering() && cx.type_of(left).is_integer()
        }
        ExprKind::Call(..) => upper_clamp(values, id).is_some(),
        _ => false,
    })
}

/// The faulty test, and what to say of it.
fn judge(
    values: &Definitions<'_>,
    access: &Access,
    all: &[Access],
) -> Option<(ExprId, Diagnostic)> {
    access.limits.iter().find_map(|limit| {
        let case = Case { values, access, limit, all };
        let diagnostic = match limit.is_strict {
            false => case.admits_the_count(),
            true => case.is_misplaced().or_else(|| case.leaves_out_the_rest()),
        };
        Some((limit.test, diagnostic?))
    })
}

#[cfg(test)]
mod tests;

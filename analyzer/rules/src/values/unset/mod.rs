//! Private values that reach an output, an address or a branch before they are set.
//!
//! One walk over a function keeps, for each variable, the bytes that hold no value. Copies and
//! arithmetic pass those on, and helpers are walked in place while they get or may return some.
//! Where branches join, bytes that are unset on one side remember that side's conditions.
//! [`witness`] then decides whether a use can be reached under them.
//!
//! A loop is walked once, as its first round. Whatever is in doubt counts as set.
//!
//! [`local_memory`] does the same for what a group shares, on the trace.

mod calls;
mod expressions;
pub(super) mod local_memory;
mod loops;
mod memory;
mod model;
mod places;
mod report;
mod statements;
mod tails;
mod walker;
mod witness;

use cllint_base::diagnostic::Diagnostic;
use cllint_flow::facts::Definitions;
use rustc_hash::FxHashSet;

use self::walker::{Shared, Walker, starts_unset};

/// One finding for each variable.
pub(super) fn check(values: &Definitions<'_>, found: &mut Vec<Diagnostic>) {
    let cx = values.cx;
    let has_source = cx.model.locals.iter().any(starts_unset)
        || cx.model.calls.iter().any(|&(_, callee)| calls::may_return_unset(cx, callee));
    let Some(body) = cx.body().filter(|_| has_source && !cx.model.has_errors) else { return };
    let mut shared = Shared::new(cx);
    Walker::new(values, &mut shared, None).statement(body);
    let mut reported = FxHashSet::default();
    let firsts = shared.uses.iter().filter(|it| reported.insert(it.taint.name.token));
    found.extend(firsts.map(|it| report::report(cx, it)));
}

#[cfg(test)]
mod tests;

//! Indices that the source itself gives away, though the buffer's length is not known.
//!
//! The flow analysis proves that an index leaves its array. These checks have no proof: each finds
//! a guard that shows what the author meant to keep the index within, and that fails to do so.

mod access;
mod counts;
mod guards;
mod searches;
mod selects;

use cllint_base::diagnostic::Diagnostic;
use cllint_front::unit::Context;

use self::access::accesses;
use crate::queries::{Definitions, Queries};

/// Reports each guard once, at the first access that it lets through.
pub(super) fn find(cx: &Context<'_>) -> Vec<Diagnostic> {
    let values = Definitions::new(cx);
    let (mut found, mut causes) = (selects::find(&values), Vec::new());
    found.extend(searches::find(&values));
    if !guards::has_any(&values) {
        return found;
    }
    let all = accesses(&values);
    for access in &all {
        if let Some((cause, diagnostic)) = guards::judge(&values, access, &all)
            && !causes.contains(&cause)
            && found.iter().all(|it| it.place != diagnostic.place)
        {
            causes.push(cause);
            found.push(cx.once_per_macro(diagnostic, cx.range(cause).first));
        }
    }
    found
}

#[cfg(test)]
mod tests;

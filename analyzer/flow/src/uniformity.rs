//! The way back from a value that differs between work-items to an id.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dependencies::Dependencies;
use crate::term::Term;
use crate::trace::{Origin, Trace};

/// The variables and the call through which a term comes to differ within a group.
pub(crate) fn origins_of_difference(trace: &Trace, term: Term) -> Vec<Origin> {
    origins(trace, &path_to_id(trace, term, Dependencies::DIFFERS, |_| false))
}

pub fn origins(trace: &Trace, path: &[Term]) -> Vec<Origin> {
    let origins: FxHashMap<_, _> = trace.origins.iter().rev().copied().collect();
    path.iter().filter_map(|term| origins.get(term).copied()).collect()
}

/// Operands that lead from `start` to a term that differs by itself, around those that are uniform.
pub fn path_to_id(
    trace: &Trace,
    start: Term,
    differing: Dependencies,
    mut is_uniform: impl FnMut(Term) -> bool,
) -> Vec<Term> {
    let (mut path, mut seen) = (vec![start], FxHashSet::from_iter([start]));
    while let Some(&term) = path.last() {
        let operands = trace.terms[term].operands();
        if operands.is_empty() {
            return path;
        }
        let leads_on = |&it: &Term| {
            trace.dependencies(it).intersects(differing) && seen.insert(it) && !is_uniform(it)
        };
        match operands.into_iter().find(leads_on) {
            Some(operand) => path.push(operand),
            None => _ = path.pop(),
        }
    }
    vec![start]
}

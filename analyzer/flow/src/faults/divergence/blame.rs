//! Explains a difference between work-items: the condition as written, and the way back to an id.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, Finder, Suspect, differing};
use crate::dependencies::Dependencies;
use crate::term::Term;
use crate::trace::{Origin, Trace};

impl Finder<'_, '_> {
    /// A join of several paths has no condition of its own, so one of theirs that diverges is blamed.
    pub(super) fn blame(&mut self, suspect: Suspect) -> (Term, Cause, Vec<Origin>) {
        let trace = self.trace;
        let written = FxHashMap::from_iter(
            trace.guards.iter().filter(|it| it.written.is_some()).map(|it| (it.condition, it)),
        );
        let path = path_to_id(trace, suspect.term, differing(suspect.scope), |term| {
            written.get(&term).is_some_and(|guard| {
                self.clears(Suspect {
                    term,
                    under: guard.parent,
                    within: guard.within,
                    argument: None,
                    ..suspect
                })
            })
        });
        if let Some(argument) = suspect.argument {
            return (suspect.term, Cause::Argument(argument), origins(trace, &path));
        }
        let start = path.iter().position(|term| written.contains_key(term));
        let condition = start.and_then(|it| written.get(path.get(it)?)?.written);
        let path = &path[start.unwrap_or(0)..];
        (path[0], Cause::Condition(condition), origins(trace, path))
    }
}

/// The variables and the call through which a term comes to differ within a group.
pub(crate) fn origins_of_difference(trace: &Trace, term: Term) -> Vec<Origin> {
    origins(trace, &path_to_id(trace, term, Dependencies::DIFFERS, |_| false))
}

fn origins(trace: &Trace, path: &[Term]) -> Vec<Origin> {
    let origins: FxHashMap<_, _> = trace.origins.iter().rev().copied().collect();
    path.iter().filter_map(|term| origins.get(term).copied()).collect()
}

/// Operands that lead from `start` to a term that differs by itself, around those that are uniform.
fn path_to_id(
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

//! Explains a difference between work-items: the condition as written, and the way back to an id.

use cllint_flow::term::Term;
use cllint_flow::trace::Origin;
use cllint_flow::uniformity::{origins, path_to_id};
use rustc_hash::FxHashMap;

use super::search::{Cause, Finder, Suspect, differing};

impl Finder<'_> {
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

//! Collectives that not all work-items reach, or that get different arguments from them.
//!
//! The dependencies of a collective's guard make it a suspect. A replay then clears those whose
//! work-items agree after all, as with `get_global_id(0) / get_local_size(0)`.

use cllint_base::token::TokenRange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::MOST_FAULTS;
use crate::dependencies::Dependencies;
use crate::launch::{Inputs, Launch};
use crate::linear::comparisons;
use crate::replay::{Lanes, Observer, Replay, UNKNOWN, is_true, replay};
use crate::term::Term;
use crate::trace::{Collective, CollectiveKind, Loop, Origin, Scope, Site, Trace};

#[derive(Debug)]
pub struct Divergence {
    pub site: Site,
    pub scope: Scope,
    pub cause: Cause,
    /// From the cause back to an id.
    pub chain: Vec<Origin>,
    /// How many later collectives diverge for the same reason.
    pub others: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The condition that some work-items pass and others fail.
    Condition(Option<TokenRange>),
    Argument(TokenRange),
}

struct Suspect {
    event: usize,
    scope: Scope,
    term: Term,
    argument: Option<TokenRange>,
    was_reached: bool,
    is_confirmed: bool,
}

/// Yields the faults, and the indices of all divergent events.
pub(crate) fn find(trace: &Trace, launch: &Launch) -> (Vec<Divergence>, Vec<usize>) {
    let mut suspects =
        Suspects(trace.collectives().filter_map(|it| suspect(trace, it.0, it.2)).collect());
    if suspects.0.is_empty() {
        return Default::default();
    }
    let wanted: Vec<_> = suspects.0.iter().map(|suspect| suspect.event).collect();
    for trial in trials(trace, launch) {
        if suspects.0.iter().all(|suspect| suspect.is_confirmed) {
            break;
        }
        replay(trace, &trial, &wanted, &mut suspects);
    }
    suspects.0.retain(|it| it.is_confirmed || (!it.was_reached && it.scope == Scope::WorkGroup));
    (explain(trace, &suspects.0), suspects.0.iter().map(|suspect| suspect.event).collect())
}

fn differing(scope: Scope) -> Dependencies {
    match scope {
        Scope::WorkGroup => Dependencies::DIFFERS,
        Scope::SubGroup => Dependencies::DIFFERS.without(Dependencies::DIFFERS_BY_SUB_GROUP),
    }
}

fn suspect(trace: &Trace, event: usize, collective: &Collective) -> Option<Suspect> {
    if matches!(collective.kind, CollectiveKind::Hidden) {
        return None;
    }
    let scope = collective.scope;
    let arguments = collective.uniform.iter().map(|&(term, range)| (term, Some(range)));
    let (term, argument) = std::iter::once((trace.reached(&trace.events[event]), None))
        .chain(arguments)
        .find(|&(term, _)| trace.dependencies(term).any(differing(scope)))?;
    Some(Suspect { event, scope, term, argument, was_reached: false, is_confirmed: false })
}

/// Launches in which a bound falls inside a group: small arguments, and the groups that hold the
/// constants that global ids are compared with.
fn trials(trace: &Trace, launch: &Launch) -> Vec<Launch> {
    const MOST_GROUPS: usize = 4;
    let single = Launch { mirror: None, ..launch.first_group() };
    let inputs =
        [Inputs::Near(1), Inputs::Near(2), Inputs::Near(7), Inputs::Large, Inputs::Near(37)];
    let mut trials = Vec::from(inputs.map(|inputs| Launch { inputs, ..single.clone() }));
    trials.push(Launch { switches: Some(0), ..single.clone() });
    let conditions = trace
        .guards
        .iter()
        .filter(|it| trace.dependencies(it.condition).any(Dependencies::GROUP_IDS));
    let bounds = conditions
        .flat_map(|guard| comparisons(&trace.terms, guard.condition))
        .filter_map(|(difference, dependencies)| {
            let factor = difference.atoms.iter().map(|&(_, by)| by.unsigned_abs()).min()?;
            let bound =
                u32::try_from(difference.constant.unsigned_abs().checked_div(factor)?).ok()?;
            (bound > 1 && bound < 1 << 30).then_some((bound, dependencies))
        });
    for (bound, dependencies) in bounds.take(MOST_GROUPS) {
        let group: [u32; 3] = std::array::from_fn(|it| {
            if dependencies.any(Dependencies::group_id(it)) { bound / launch.size[it] } else { 0 }
        });
        trials.push(Launch {
            groups: vec![group],
            group_count: group.map(|it| it + 1),
            ..single.clone()
        });
    }
    trials
}

struct Suspects(Vec<Suspect>);

impl Observer for Suspects {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        /// No device has narrower sub-groups.
        const SUB_GROUP: usize = 4;
        let Ok(at) = self.0.binary_search_by_key(&index, |suspect| suspect.event) else { return };
        let suspect = &mut self.0[at];
        if suspect.is_confirmed || !reached.any(|it| it != 0) {
            return;
        }
        suspect.was_reached |= reached.any(is_true);
        let values = replay.value(suspect.term);
        let dependencies = replay.trace.dependencies(suspect.term);
        let (width, is_enough) = match suspect.scope {
            Scope::WorkGroup => (usize::MAX, true),
            Scope::SubGroup => (SUB_GROUP, dependencies.any(Dependencies::DIFFERS_IN_SUB_GROUP)),
        };
        let disagree = |lanes: &[i64]| lanes.iter().any(|&it| it != lanes[0]);
        suspect.is_confirmed = match values.any(|it| it == UNKNOWN) {
            true => is_enough,
            false => values.values().chunks(width).any(disagree),
        };
    }

    fn skip(&mut self, trace: &Trace, skipped: &Loop) {
        // Data may part the work-items in any iteration, whatever it did in the first ones.
        if trace.dependencies(skipped.running).any(Dependencies::ITEM_DATA) {
            let inside = self.0.iter_mut().filter(|it| skipped.events.contains(&it.event));
            inside.for_each(|suspect| suspect.is_confirmed = true);
        }
    }
}

fn explain(trace: &Trace, suspects: &[Suspect]) -> Vec<Divergence> {
    let written: FxHashMap<_, _> =
        trace.guards.iter().filter_map(|guard| Some((guard.condition, guard.written?))).collect();
    let origins: FxHashMap<_, _> = trace.origins.iter().rev().copied().collect();
    let mut faults: Vec<Divergence> = Vec::new();
    // By the suspect's term, and by the condition that it leads to.
    let mut explained: FxHashMap<Term, usize> = FxHashMap::default();
    for suspect in suspects {
        if let Some(&earlier) = explained.get(&suspect.term) {
            faults[earlier].others += 1;
            continue;
        }
        if explained.len() > 4 * MOST_FAULTS {
            break;
        }
        let path = path_to_id(trace, suspect.term, differing(suspect.scope));
        let condition = path.iter().position(|term| written.contains_key(term));
        let (start, cause) = match suspect.argument {
            Some(argument) => (0, Cause::Argument(argument)),
            None => {
                (condition.unwrap_or(0), Cause::Condition(condition.map(|it| written[&path[it]])))
            }
        };
        let fault = *explained.entry(path[start]).or_insert(faults.len());
        explained.insert(suspect.term, fault);
        if let Some(earlier) = faults.get_mut(fault) {
            earlier.others += 1;
            continue;
        }
        let chain = path[start..].iter().filter_map(|term| origins.get(term).copied()).collect();
        let site = trace.events[suspect.event].site;
        faults.push(Divergence { site, scope: suspect.scope, cause, chain, others: 0 });
    }
    faults
}

/// Operands that lead from `start` to a term that differs by itself.
fn path_to_id(trace: &Trace, start: Term, differing: Dependencies) -> Vec<Term> {
    let (mut path, mut seen) = (vec![start], FxHashSet::from_iter([start]));
    while let Some(&term) = path.last() {
        let operands = trace.terms[term].operands();
        if operands.is_empty() {
            return path;
        }
        match operands
            .into_iter()
            .find(|&it| trace.dependencies(it).any(differing) && seen.insert(it))
        {
            Some(operand) => path.push(operand),
            None => _ = path.pop(),
        }
    }
    vec![start]
}

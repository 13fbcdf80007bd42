//! Loops that end only when another work-item changes a location.

use cllint_flow::dependencies::Dependencies;
use cllint_flow::term::{Node, Term};
use cllint_flow::trace::{Access, AccessKind, Idiom, Loop, Site, Trace};
use cllint_front::types::Space;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug)]
pub(crate) struct SpinWait {
    /// The loop's keyword.
    pub site: Site,
    /// The index of its first event.
    pub start: usize,
    /// The read that it waits on.
    pub poll: Site,
}

pub(crate) fn find(trace: &Trace) -> Vec<SpinWait> {
    let waits = trace.loops.iter().filter_map(|repeated| {
        let start = repeated.events.start;
        let call = trace.events.get(start.checked_sub(1)?)?.site.call;
        let poll = awaited(trace, repeated)?;
        Some(SpinWait { site: Site { range: repeated.keyword.into(), call }, start, poll })
    });
    waits.collect()
}

/// How the search came to a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Route {
    Condition,
    /// It is what a variable of the condition is set to.
    Assigned,
    /// It is an operand of such a value.
    Computed,
}

/// A poll on which the loop's end depends, if nothing else that it depends on ever changes.
fn awaited(trace: &Trace, repeated: &Loop) -> Option<Site> {
    if !trace.dependencies(repeated.running).intersects(Dependencies::DATA | Dependencies::ATOMIC)
        || trace.has_collective(repeated)
    {
        return None;
    }
    let polls = polls(trace, repeated);
    let (mut pending, mut seen) =
        (vec![(trace[repeated.repeats].holds, Route::Condition)], FxHashSet::default());
    let mut found = None;
    while let Some((term, route)) = pending.pop().filter(|_| !polls.is_empty()) {
        if term <= repeated.running || !seen.insert((term, route)) {
            continue;
        }
        match trace.terms[term] {
            _ if polls.contains_key(&term) => found = polls.get(&term).copied(),
            Node::Carried { .. } if route == Route::Computed => return None,
            Node::Carried { next, .. } => pending.push((next, Route::Assigned)),
            Node::Havoc(_) | Node::MaybeOpaque(..) | Node::Last { .. } => return None,
            Node::Load(address, _) if is_shared(trace, address) => return None,
            node => {
                let computes = match node {
                    Node::Binary(op, ..) => !op.is_comparison(),
                    _ => matches!(node, Node::Opaque(..) | Node::Load(..)),
                };
                let route =
                    if computes && route != Route::Condition { Route::Computed } else { route };
                pending.extend(node.operands().into_iter().map(|operand| (operand, route)));
            }
        }
    }
    found
}

fn is_shared(trace: &Trace, address: Term) -> bool {
    trace.terms.object(address).is_none_or(|it| trace[it].space != Space::Constant)
}

/// The values that the loop reads, again and again, from a location that it does not advance.
fn polls(trace: &Trace, repeated: &Loop) -> FxHashMap<Term, Site> {
    let events = &trace.events[repeated.events.clone()];
    let accesses = || events.iter().filter_map(|event| Some((event.action.access()?, event.site)));
    let object = |access: &Access| trace.terms.object(access.address);
    let changes = |access: &Access| access.kind.writes() && access.idiom != Idiom::Poll;
    let changed: FxHashSet<_> =
        accesses().filter(|(it, _)| changes(it)).map(|(it, _)| object(it)).collect();
    let is_poll = |access: &Access| {
        let is_fixed = !trace
            .dependencies(access.address)
            .intersects(Dependencies::iteration(repeated.depth) | Dependencies::UNKNOWN);
        let is_left_alone = object(access)
            .is_some_and(|it| !trace[it].has_escaped && !trace[it].is_aliased)
            && !changed.contains(&object(access));
        is_fixed
            && match access.kind {
                AccessKind::Read | AccessKind::AtomicRead => is_left_alone,
                AccessKind::Atomic => access.idiom == Idiom::Poll,
                AccessKind::Write => false,
            }
    };
    accesses()
        .filter(|(access, _)| is_poll(access))
        .map(|(access, site)| (access.value, site))
        .collect()
}

//! Which accesses are worth a replay, and which of their collisions count.

use cllint_front::types::Space;

use crate::dependencies::Dependencies;
use crate::trace::{Access, AccessKind, Action, CollectiveKind, Event, Idiom, Trace, fence};

/// By object: the size of its smallest access, if its accesses can race at all.
pub(super) fn access_sizes(trace: &Trace) -> Vec<Option<u64>> {
    let mut uses = vec![(u64::MAX, [false; 4]); trace.objects.len()];
    for (_, _, access) in trace.accesses().filter(|(.., access)| access.size > 0) {
        if let Some(object) = trace.terms.object(access.address) {
            let (access_size, kinds) = &mut uses[object.0 as usize];
            *access_size = access.size.min(*access_size);
            kinds[access.kind as usize] = true;
        }
    }
    let smallest = uses.iter().map(|&(access_size, _)| access_size).min();
    let has_copies = trace.collectives().any(|(.., it)| matches!(it.kind, CollectiveKind::Copy(_)));
    let objects = uses.iter().zip(&trace.objects);
    let access_sizes = objects.map(|(&(access_size, kinds), object)| {
        let has = |kind: AccessKind| kinds[kind as usize];
        let may_race = has(AccessKind::Write)
            || (has(AccessKind::Read)
                && (has(AccessKind::Atomic) || (has_copies && object.space == Space::Local)));
        if object.is_aliased && object.slot.is_none() {
            smallest
        } else {
            may_race.then_some(access_size)
        }
    });
    access_sizes.collect()
}

/// Whether a replay's address for the access is one that a real launch could have.
pub(super) fn is_predictable(trace: &Trace, access: &Access) -> bool {
    let dependencies = trace.dependencies(access.address);
    let is_local = trace.space_of(access.address) == Some(Space::Local);
    if access.size == 0 || dependencies.any(Dependencies::UNKNOWN) {
        false
    } else if dependencies.any(Dependencies::ITEM_DATA) {
        is_local || access.idiom == Idiom::Count || access.kind == AccessKind::Atomic
    } else {
        !dependencies.any(Dependencies::OPAQUE)
            && (is_local || !dependencies.any(Dependencies::DATA))
    }
}

/// Whether barriers part a read of `local` memory from every write to its object. So it is with the
/// reads of a tile that is filled and then used, which would take most of a replay's time.
pub(super) fn is_between_barriers(trace: &Trace, index: usize, read: &Access) -> bool {
    const FURTHEST: usize = 256;
    let object = trace.terms.object(read.address);
    let is_plain =
        object.is_some_and(|it| trace[it].space == Space::Local && !trace[it].is_aliased);
    if read.kind != AccessKind::Read || !is_plain {
        return false;
    }
    let writes = |event: &Event| match &event.action {
        Action::Access(other) => {
            other.kind.writes() && {
                let target = trace.terms.object(other.address);
                target == object || target.is_some_and(|it| trace[it].is_aliased)
            }
        }
        Action::Collective(collective) => matches!(collective.kind, CollectiveKind::Copy(_)),
        _ => false,
    };
    let shelters = |event: &Event| {
        let Action::Collective(collective) = &event.action else { return false };
        let CollectiveKind::Barrier(flags) = collective.kind else { return false };
        trace.terms.as_constant(flags).is_some_and(|flags| flags & fence::LOCAL != 0)
            && trace.implies(trace.events[index].guard, event.guard)
    };
    let stops = |&at: &usize| {
        at.abs_diff(index) > FURTHEST || writes(&trace.events[at]) || shelters(&trace.events[at])
    };
    let ends = [(0..index).rfind(stops), (index..trace.events.len()).find(stops)];
    // In a loop with a barrier on one side only, the other side leads into another iteration.
    let mut around = trace.loops.iter().filter(|it| it.events.contains(&index));
    ends.into_iter().flatten().all(|at| shelters(&trace.events[at]))
        && around.all(|repeated| {
            let [before, after] =
                ends.map(|end| end.is_some_and(|at| repeated.events.contains(&at)));
            before == after
        })
}

/// Whether a work-item may read a location without having joined in a write of one value to it,
/// as when those that find something set a flag, and all look at the flag.
pub(super) fn may_miss_write(trace: &Trace, write: usize, read: usize) -> bool {
    let (write, read) = (&trace.events[write], &trace.events[read]);
    trace.dependencies(trace.reached(write)).any(Dependencies::ITEM_DATA)
        && !trace.implies(read.guard, write.guard)
}

/// Leaves out the pairs of events whose collision is made up, or part of an idiom.
pub(super) fn can_race(trace: &Trace, earlier: usize, later: usize) -> bool {
    const NEAR: usize = 8;
    let [first, second] = [earlier, later].map(|index| &trace.events[index].action);
    // The `async-copy` rule looks at what follows a copy.
    let Action::Access(first) = first else { return false };
    let Action::Access(second) = second else { return true };
    let is_scattered =
        |access: &Access| trace.dependencies(access.address).any(Dependencies::ITEM_DATA);
    // Indices from data may be a permutation, but nobody counts with one.
    if is_scattered(first) && is_scattered(second) {
        return first.idiom == Idiom::Count && second.idiom == Idiom::Count;
    }
    // A stale read does no harm if an atomic function checks it again.
    let rechecks = |read: &Access, atomic: &Access| {
        read.kind == AccessKind::Read && matches!(atomic.idiom, Idiom::Recheck | Idiom::Poll)
    };
    let is_rechecked = |read: &Access| {
        let object = trace.terms.object(read.address);
        let after = trace.events[later..].iter().take(NEAR);
        after
            .filter_map(|event| event.action.access())
            .any(|it| rechecks(read, it) && trace.terms.object(it.address) == object)
    };
    !(rechecks(first, second) || (first.kind == AccessKind::Atomic && is_rechecked(second)))
}

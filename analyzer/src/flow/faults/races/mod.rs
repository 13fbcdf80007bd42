//! Two work-items that touch one location, one of them writing, with no barrier between.

mod detector;
mod shadow;

use self::detector::Detector;
use super::fences::WeakFence;
use crate::flow::launch::{Inputs, Launch, WorkItem};
use crate::flow::replay::replay;
use crate::flow::sources::Sources;
use crate::flow::trace::{Access, AccessKind, CollectiveKind, Idiom, Site, Trace};
use crate::token::TokenId;
use crate::types::Space;

#[derive(Debug)]
pub(crate) struct Race {
    /// Where the array, variable or buffer is declared.
    pub object: TokenId,
    pub space: Space,
    /// In the order in which they ran.
    pub sides: [Side; 2],
    /// The second ran in a later iteration of a loop.
    pub wraps_around: bool,
    /// The group size of the witness, unless the kernel requires it.
    pub assumed_size: Option<[u32; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub site: Site,
    pub kind: AccessKind,
    /// `None` for an asynchronous copy.
    pub by: Option<WorkItem>,
}

/// Looks at the events before `end`. The barriers in `divergent` count as working.
pub(in crate::flow) fn find(
    trace: &Trace,
    launch: &Launch,
    end: usize,
    divergent: &[usize],
) -> (Vec<Race>, Vec<WeakFence>) {
    let grains = grains(trace);
    let is_watched = |access: &Access| {
        trace.terms.object(access.address).is_some_and(|it| grains[it.0 as usize].is_some())
            && is_predictable(trace, access)
    };
    let accesses = || trace.accesses().filter(|&(index, _, it)| index < end && is_watched(it));
    let mut wanted: Vec<_> = accesses().map(|(index, ..)| index).collect();
    if wanted.is_empty() || launch.lanes() == 1 {
        return Default::default();
    }
    let watched = wanted.clone();
    wanted.extend(trace.collectives().map(|(index, ..)| index).filter(|&index| index < end));
    let search = |mut launch: Launch| {
        let mut detector = Detector::new(trace, &grains, divergent, &watched);
        for switches in [None, Some(1), Some(0)] {
            launch.switches = switches;
            detector.restart();
            if !replay(trace, &launch, &wanted, &mut detector)
                || !detector.has_switched_off_access()
            {
                break;
            }
        }
        (detector.races, detector.weak_fences)
    };
    let has_global = accesses().any(|(.., it)| trace.space_of(it.address) == Some(Space::Global));
    let (mut races, weak_fences) =
        search(if has_global { launch.clone() } else { launch.first_group() });
    // A race that goes away under other arguments, or between groups of another shape, may be one
    // that the host avoids.
    let other = Launch { inputs: Inputs::PowersOfTwo(1024), ..launch.clone() };
    for (space, launch) in [(Space::Local, other.first_group()), (Space::Global, other.reshaped())]
    {
        if races.iter().any(|race| race.space == space) {
            let (again, _) = search(launch);
            races.retain(|race| {
                race.space != space || again.iter().any(|it| it.object == race.object)
            });
        }
    }
    (races, weak_fences)
}

/// By object: the size of its smallest access, if its accesses can race at all.
fn grains(trace: &Trace) -> Vec<Option<u64>> {
    let mut uses = vec![(u64::MAX, [false; 4]); trace.objects.len()];
    for (_, _, access) in trace.accesses().filter(|(.., access)| access.size > 0) {
        if let Some(object) = trace.terms.object(access.address) {
            let (grain, kinds) = &mut uses[object.0 as usize];
            *grain = access.size.min(*grain);
            kinds[access.kind as usize] = true;
        }
    }
    let smallest = uses.iter().map(|&(grain, _)| grain).min();
    let has_copies = trace.collectives().any(|(.., it)| matches!(it.kind, CollectiveKind::Copy(_)));
    let objects = uses.iter().zip(&trace.objects);
    let grains = objects.map(|(&(grain, kinds), object)| {
        let has = |kind: AccessKind| kinds[kind as usize];
        let may_race = has(AccessKind::Write)
            || (has(AccessKind::Read)
                && (has(AccessKind::Atomic) || (has_copies && object.space == Space::Local)));
        if object.is_aliased && object.slot.is_none() {
            smallest
        } else {
            may_race.then_some(grain)
        }
    });
    grains.collect()
}

/// Whether a replay's address for the access is one that a real launch could have.
fn is_predictable(trace: &Trace, access: &Access) -> bool {
    let sources = trace.sources(access.address);
    let is_local = trace.space_of(access.address) == Some(Space::Local);
    if access.size == 0 || sources.any(Sources::UNKNOWN) {
        false
    } else if sources.any(Sources::ITEM_DATA) {
        is_local || access.idiom == Idiom::Count || access.kind == AccessKind::Atomic
    } else {
        !sources.any(Sources::OPAQUE) && (is_local || !sources.any(Sources::DATA))
    }
}

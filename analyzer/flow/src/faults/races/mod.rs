//! Two work-items that touch one location, one of them writing, with no barrier between.

mod detector;
mod shadow;
mod suspects;

use cllint_base::token::TokenId;
use cllint_front::types::Space;

use self::detector::Detector;
use super::MOST_FAULTS;
use super::fences::WeakFence;
use crate::launch::{Inputs, Launch, WorkItem};
use crate::replay::replay;
use crate::trace::{AccessKind, Site, Trace};

#[derive(Debug)]
pub struct Race {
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
pub struct Side {
    pub site: Site,
    pub kind: AccessKind,
    /// `None` for an asynchronous copy.
    pub by: Option<WorkItem>,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub races: Vec<Race>,
    pub weak_fences: Vec<WeakFence>,
}

impl Findings {
    /// A race that shares a place with a known one has the same cause, as in a loop's iterations.
    fn add_race(&mut self, race: Race) {
        let mut known = self.races.iter().flat_map(|it| &it.sides);
        let is_known = known.any(|old| race.sides.iter().any(|it| it.site.range == old.site.range));
        if !is_known && self.races.len() < MOST_FAULTS {
            self.races.push(race);
        }
    }

    fn add_fence(&mut self, fence: WeakFence) {
        if self.weak_fences.iter().all(|known| known.barrier.range != fence.barrier.range) {
            self.weak_fences.push(fence);
        }
    }
}

/// A search for races in one address space.
struct Search<'a> {
    trace: &'a Trace,
    space: Space,
    /// By object: the size of its smallest access, if its accesses can race at all.
    access_sizes: &'a [Option<u64>],
    /// The indices of the barriers that diverge. They count as working.
    divergent: &'a [usize],
    /// The indices of the accesses to watch, and of the collectives.
    wanted: Vec<usize>,
}

/// Looks at the events before `end`.
pub(crate) fn find(trace: &Trace, launch: &Launch, end: usize, divergent: &[usize]) -> Findings {
    let mut all = Findings::default();
    if launch.lanes() == 1 {
        return all;
    }
    let access_sizes = suspects::access_sizes(trace);
    for space in [Space::Local, Space::Global] {
        let accesses = trace.accesses().filter(|&(index, _, access)| {
            let object = trace.terms.object(access.address);
            object
                .is_some_and(|it| trace[it].space == space && access_sizes[it.0 as usize].is_some())
                && index < end
                && suspects::is_predictable(trace, access)
                && !suspects::is_between_barriers(trace, index, access)
        });
        let mut wanted: Vec<_> = accesses.map(|(index, ..)| index).collect();
        if !wanted.is_empty() {
            wanted.extend(trace.collectives().map(|(index, ..)| index).filter(|&it| it < end));
            let found =
                Search { trace, space, access_sizes: &access_sizes, divergent, wanted }.run(launch);
            all.races.extend(found.races);
            found.weak_fences.into_iter().for_each(|fence| all.add_fence(fence));
        }
    }
    all
}

impl Search<'_> {
    fn run(&self, launch: &Launch) -> Findings {
        if self.space == Space::Local {
            let launch = launch.first_group();
            return self.confirmed(self.watch(&launch).findings, launch);
        }
        let detector = self.watch(launch);
        let may_have_margin = detector.has_idle_lanes && !launch.has_real_groups;
        let found = self.confirmed(detector.findings, launch.reshaped());
        if !found.races.is_empty() || !may_have_margin {
            return found;
        }
        // A stencil leaves the edges alone. Its race shows anywhere else, unlike one at some id that
        // the host may never reach.
        self.confirmed(
            self.watch(&launch.away_from_edges(16)).findings,
            launch.reshaped().away_from_edges(45),
        )
    }

    /// A race that goes away under other arguments, in `shape`, may be one that the host avoids.
    fn confirmed(&self, mut found: Findings, shape: Launch) -> Findings {
        if !found.races.is_empty() {
            let again = self.watch(&Launch { inputs: Inputs::PowersOfTwo(1024), ..shape }).findings;
            found.races.retain(|race| again.races.iter().any(|it| it.object == race.object));
        }
        found
    }

    fn watch(&self, launch: &Launch) -> Detector<'_> {
        let (mut detector, mut launch) = (Detector::new(self), launch.clone());
        for switches in [None, Some(1), Some(0)] {
            launch.switches = switches;
            detector.restart(launch.lanes());
            let is_finished = replay(self.trace, &launch, &self.wanted, &mut detector);
            if !is_finished || !detector.has_switched_off_access() {
                break;
            }
        }
        detector
    }
}

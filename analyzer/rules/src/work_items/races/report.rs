//! Turns a witness into a race, a weak fence or the early use of a copy.

use cllint_base::token::{TokenId, TokenRange};
use cllint_flow::inquiry::Assumed;
use cllint_flow::scenario::WorkItem;
use cllint_flow::trace::{AccessKind, Action, Phase, Scope, Site, Trace};
use cllint_front::types::Space;

use super::paths::Blocker;
use super::witness::Witness;
use super::{Finder, Use};

#[derive(Debug)]
pub(crate) struct Race {
    /// Where the array, variable, buffer or image is declared.
    pub object: TokenId,
    pub space: Space,
    pub is_image: bool,
    /// In the order in which they ran.
    pub sides: [Side; 2],
    /// The second ran in a later iteration of a loop.
    pub wraps_around: bool,
    pub assumed: Assumed,
    /// A barrier before the statement that starts here removes it.
    pub place_for_barrier: Option<TokenId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub site: Site,
    pub kind: AccessKind,
    pub by: WorkItem,
    /// It is an asynchronous copy by that work-item's group.
    pub is_copy: bool,
}

/// Memory is used while an asynchronous copy may still be at it.
pub(crate) struct EarlyUse {
    /// The index of the copy's event.
    pub copy: usize,
    /// Of the copy and of the use.
    pub sites: [Site; 2],
    pub is_destination: bool,
    /// The number of collectives before the use.
    pub interval: usize,
}

/// A barrier whose flags leave out the memory that it is there to order.
#[derive(Debug)]
pub(crate) struct WeakFence {
    pub barrier: Site,
    /// The argument that lacks a flag.
    pub flags: TokenRange,
    /// `None` for an image.
    pub space: Option<Space>,
    /// The accesses before and after it.
    pub accesses: [Site; 2],
}

impl WeakFence {
    fn between(trace: &Trace, barrier: usize, race: &Race) -> Self {
        let space = if race.is_image { None } else { Some(race.space) };
        Self::new(trace, barrier, space, race.sides.map(|side| side.site))
    }

    pub fn new(trace: &Trace, barrier: usize, space: Option<Space>, accesses: [Site; 2]) -> Self {
        let event = &trace.events[barrier];
        let flags = match &event.action {
            Action::Collective(collective) => collective.uniform.first().map(|&(_, range)| range),
            _ => None,
        };
        Self { barrier: event.site, flags: flags.unwrap_or(event.site.range), space, accesses }
    }
}

impl<'i, 'a> Finder<'i, 'a> {
    pub(super) fn report(
        &mut self,
        pair: [&'i Use<'a>; 2],
        Witness { collision, scenario, condition, path }: Witness,
    ) {
        let (trace, object) = (self.trace, &self.trace[pair[0].object]);
        let [first, second] = collision.touches.map(|it| pair[it.side]);
        let sides = collision.touches.map(|touch| {
            let Use { event, access, .. } = pair[touch.side];
            Side {
                site: event.site,
                kind: access.kind,
                by: scenario.items[touch.lane],
                is_copy: access.is_copy(),
            }
        });
        let mut race = Race {
            object: object.declared,
            space: object.space,
            is_image: object.is_image,
            sides,
            wraps_around: second.index < first.index,
            assumed: self.inquiry.assumed(&scenario, condition),
            place_for_barrier: None,
        };
        let is_one_group = sides[0].by.group == sides[1].by.group;
        let is_early_use = is_one_group && first.access.is_copy();
        if condition.is_some() {
            self.doubted.push(first.object);
            if !is_early_use && collision.weak_barrier.is_none() {
                self.findings.races.push(race);
            }
            return;
        }
        self.blamed.extend(pair);
        if let Some(copy) = first.access.copy().filter(|_| is_one_group) {
            let (sites, is_destination) = (sides.map(|it| it.site), first.access.kind.writes());
            let interval = second.interval;
            return self.findings.early_uses.push(EarlyUse {
                copy,
                sites,
                is_destination,
                interval,
            });
        }
        let is_gap = is_one_group && first.event.site != second.event.site && trace.has_groups;
        if let Some(barrier) = collision.weak_barrier {
            let fence = WeakFence::between(trace, barrier, &race);
            if self.findings.weak_fences.iter().all(|it| it.barrier.range != fence.barrier.range) {
                self.findings.weak_fences.push(fence);
            }
        } else {
            race.place_for_barrier =
                if is_gap { self.place_for_barrier(pair, &path) } else { None };
            self.findings.races.push(race);
        }
        if is_gap && object.space == Space::Local {
            let (position, within) = (second.index, second.event.within);
            self.imagined.push(Blocker {
                position,
                guard: None,
                within,
                scope: Scope::WorkGroup,
                phase: Phase::Whole,
            });
        }
    }
}

//! Watches a replay's accesses and barriers for races.

use super::shadow::{Shadow, Touch};
use super::{Race, Side};
use crate::flow::faults::MOST_FAULTS;
use crate::flow::faults::fences::WeakFence;
use crate::flow::replay::{Lanes, Observer, Replay, UNKNOWN, is_true};
use crate::flow::sources::Sources;
use crate::flow::term::ObjectId;
use crate::flow::trace::{
    Access, AccessKind, Action, AsyncCopy, Collective, CollectiveKind, Event, Idiom, Loop, Trace,
    fence,
};
use crate::types::Space;

/// The lane of an asynchronous copy, which any work-item may carry out.
const COPY_LANE: u16 = u16::MAX;
/// How many locations of one wide access are looked at.
const WIDEST: u64 = 16;

/// The latest barrier that ordered an address space, and the latest that failed to.
#[derive(Clone, Copy, Default)]
struct Fence {
    time: u32,
    weak: Option<(u32, usize)>,
}

pub(super) struct Detector<'a> {
    trace: &'a Trace,
    grains: &'a [Option<u64>],
    divergent: &'a [usize],
    /// The accesses that no work-item has made yet, by event.
    is_unvisited: Vec<bool>,
    shadow: Shadow,
    time: u32,
    /// For `local` and for `global` memory.
    fences: [Fence; 2],
    /// The objects with a race that is reported, which explains any more until the next barrier.
    muted: Vec<ObjectId>,
    pub races: Vec<Race>,
    pub weak_fences: Vec<WeakFence>,
}

impl Observer for Detector<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        self.time += 1;
        match &self.trace.events[index].action {
            Action::Access(access) if reached.any(is_true) => {
                self.access(replay, index, access, reached)
            }
            Action::Collective(collective) => self.collective(replay, index, collective, reached),
            _ => {}
        }
    }

    fn skip(&mut self, trace: &Trace, skipped: &Loop) {
        if !trace.has_collective(skipped) {
            return;
        }
        // What the last iteration that ran left behind is that of the real last one only if all
        // iterations are alike.
        let iteration = Sources::iteration(skipped.depth);
        let is_alike = |event: &Event| match &event.action {
            Action::Access(access) => {
                !trace.sources(access.address).any(iteration)
                    && trace.implies(skipped.repeats, event.guard)
            }
            _ => true,
        };
        if !trace.events[skipped.events.clone()].iter().all(is_alike) {
            self.fence(fence::LOCAL | fence::GLOBAL, None);
        }
    }
}

impl<'a> Detector<'a> {
    pub fn new(
        trace: &'a Trace,
        grains: &'a [Option<u64>],
        divergent: &'a [usize],
        accesses: &[usize],
    ) -> Self {
        let mut is_unvisited = vec![false; trace.events.len()];
        accesses.iter().for_each(|&index| is_unvisited[index] = true);
        Self {
            trace,
            grains,
            divergent,
            is_unvisited,
            shadow: Shadow::default(),
            time: 0,
            fences: Default::default(),
            muted: Vec::new(),
            races: Vec::new(),
            weak_fences: Vec::new(),
        }
    }

    pub fn restart(&mut self) {
        (self.shadow, self.fences, self.muted) = Default::default();
    }

    /// Whether an access was never made that other arguments might lead to.
    pub fn has_switched_off_access(&self) -> bool {
        let unvisited = self.trace.events.iter().zip(&self.is_unvisited).filter(|(_, it)| **it);
        let mut guards = unvisited.map(|(event, _)| self.trace.sources(self.trace.reached(event)));
        guards.any(|it| it.any(Sources::ARGUMENT | Sources::DATA) && !it.any(Sources::UNKNOWN))
    }

    fn collective(
        &mut self,
        replay: &mut Replay<'_>,
        index: usize,
        collective: &Collective,
        reached: &Lanes,
    ) {
        const ALL: i64 = fence::LOCAL | fence::GLOBAL;
        let is_divergent = self.divergent.binary_search(&index).is_ok();
        let is_tossed =
            self.trace.sources(self.trace.reached(&self.trace.events[index])).any(Sources::OPAQUE);
        if !(reached.any(|it| it != 0) || is_divergent || is_tossed) {
            return;
        }
        match &collective.kind {
            CollectiveKind::Copy(copy) if !is_divergent => self.copy(replay, index, copy),
            CollectiveKind::Barrier(flags) if !is_divergent => {
                self.fence(self.trace.terms.as_constant(*flags).unwrap_or(ALL), Some(index));
            }
            _ => self.fence(ALL, None),
        }
    }

    fn fence(&mut self, flags: i64, barrier: Option<usize>) {
        for (fence, flag) in self.fences.iter_mut().zip([fence::LOCAL, fence::GLOBAL]) {
            if flags & flag != 0 {
                *fence = Fence { time: self.time, weak: None };
            } else {
                fence.weak = barrier.map(|barrier| (self.time, barrier));
            }
        }
        self.muted.retain(|&object| self.trace[object].space == Space::Global);
    }

    fn access(&mut self, replay: &mut Replay<'_>, index: usize, access: &Access, reached: &Lanes) {
        self.is_unvisited[index] = false;
        let addresses = replay.value(access.address);
        let is_write = access.kind == AccessKind::Write;
        let values = if is_write { replay.identity(access.value) } else { Lanes::UNKNOWN };
        let group_size = replay.launch.group_size();
        let is_local = self.trace.space_of(access.address) == Some(Space::Local);
        let lanes = if is_local { group_size } else { replay.launch.lanes() };
        let mut group = 0;
        for lane in (0..lanes).filter(|&lane| is_true(reached.at(lane))) {
            while lane >= (usize::from(group) + 1) * group_size {
                group += 1;
            }
            let touch = Touch { time: self.time, event: index as u32, lane: lane as u16, group };
            self.touch(
                replay,
                addresses.at(lane),
                access.size,
                (touch, access.kind, values.at(lane)),
            );
        }
    }

    /// Checks a copy against what the work-items did to its `local` side before it.
    fn copy(&mut self, replay: &mut Replay<'_>, index: usize, copy: &AsyncCopy) {
        let is_into_local = self.trace.space_of(copy.destination) == Some(Space::Local);
        let (pointer, kind) = match is_into_local {
            true => (copy.destination, AccessKind::Write),
            false => (copy.source, AccessKind::Read),
        };
        let size = copy.bytes.and_then(|bytes| self.trace.terms.as_constant(bytes));
        let touch = Touch { time: self.time, event: index as u32, lane: COPY_LANE, group: 0 };
        let address = replay.value(pointer).at(0);
        self.touch(replay, address, size.map_or(1, i64::unsigned_abs), (touch, kind, UNKNOWN));
    }

    fn touch(
        &mut self,
        replay: &mut Replay<'_>,
        address: i64,
        size: u64,
        access: (Touch, AccessKind, i64),
    ) {
        let Some((object, offset)) = replay.locate(address) else { return };
        let Some(grain) = self.grains[object.0 as usize] else { return };
        let is_inside =
            offset >= 0 && self.trace[object].size.is_none_or(|it| (offset as u64) < it);
        if !is_inside || self.muted.contains(&object) {
            return;
        }
        let (trace, (touch, ..)) = (self.trace, access);
        let fence = self.fences[usize::from(trace[object].space == Space::Global)];
        let remainder = if grain.is_power_of_two() {
            offset as u64 & (grain - 1)
        } else {
            offset as u64 % grain
        };
        let cells = if size == grain { 1 } else { (size / grain).clamp(1, WIDEST) };
        replay.spend(4 * cells as usize);
        for cell in 0..cells {
            let location = address - remainder as i64 + (cell * grain) as i64;
            let is_suspect = |earlier: Touch| can_race(trace, earlier, touch);
            if let Some(earlier) = self.shadow.touch(location, access, fence.time, is_suspect) {
                return self.report(replay, object, [earlier, touch], access.1, fence);
            }
        }
    }

    fn report(
        &mut self,
        replay: &Replay<'_>,
        object: ObjectId,
        touches: [Touch; 2],
        kind: AccessKind,
        fence: Fence,
    ) {
        let trace = self.trace;
        let sides = touches.map(|touch| {
            let event = &trace.events[touch.event as usize];
            let kind = if let Action::Access(access) = &event.action { access.kind } else { kind };
            Side {
                site: event.site,
                kind,
                by: replay.work_items.get(usize::from(touch.lane)).copied(),
            }
        });
        let [earlier, later] = touches;
        let race = Race {
            object: trace[object].declared,
            space: trace[object].space,
            sides,
            wraps_around: later.event < earlier.event,
            assumed_size: (!replay.launch.is_size_required && trace.asks_about_groups)
                .then_some(replay.launch.size),
        };
        self.muted.push(object);
        let is_one_group = earlier.group == later.group;
        if is_one_group {
            // The barrier that mends this race mends the others across the same gap.
            self.fences[usize::from(race.space == Space::Global)].time = self.time - 1;
        }
        match fence.weak.filter(|&(time, _)| is_one_group && time > earlier.time) {
            Some((_, barrier)) => {
                let fault = WeakFence::between(trace, barrier, &race);
                if self.weak_fences.iter().all(|known| known.barrier.range != fault.barrier.range) {
                    self.weak_fences.push(fault);
                }
            }
            None if self.races.len() < MOST_FAULTS
                && !self.races.iter().any(|known| known.explains(&race)) =>
            {
                self.races.push(race);
            }
            None => {}
        }
    }
}

impl Race {
    /// Whether a race that shows up later has the same cause, as in each iteration of a loop.
    fn explains(&self, other: &Self) -> bool {
        let is_known = |side: &Side| self.sides.iter().any(|it| it.site.range == side.site.range);
        other.sides.iter().any(is_known)
    }
}

/// Leaves out the pairs whose collision is made up, or part of an idiom.
fn can_race(trace: &Trace, earlier: Touch, later: Touch) -> bool {
    const NEAR: usize = 8;
    let [first, second] = [earlier, later].map(|touch| &trace.events[touch.event as usize].action);
    // The `async-copy` rule looks at what follows a copy.
    let Action::Access(first) = first else { return false };
    let Action::Access(second) = second else { return true };
    let is_scattered = |access: &Access| trace.sources(access.address).any(Sources::ITEM_DATA);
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
        let after = trace.events[later.event as usize..].iter().take(NEAR);
        after
            .filter_map(|event| event.action.access())
            .any(|it| rechecks(read, it) && trace.terms.object(it.address) == object)
    };
    !(rechecks(first, second) || (first.kind == AccessKind::Atomic && is_rechecked(second)))
}

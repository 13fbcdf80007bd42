//! Watches a replay's accesses and barriers for races.

use cllint_front::types::Space;

use super::shadow::{Rival, Shadow, Touch, Visit};
use super::suspects::{can_race, may_miss_write};
use super::{Findings, Race, Search, Side};
use crate::dependencies::Dependencies;
use crate::faults::fences::WeakFence;
use crate::launch::Launch;
use crate::replay::{Lanes, Observer, Replay, UNKNOWN, is_true};
use crate::term::{ObjectId, Term};
use crate::trace::{
    Access, AccessKind, Action, AsyncCopy, Collective, CollectiveKind, Event, Loop, Trace, fence,
};

/// The lane of an asynchronous copy, which any work-item may carry out.
const COPY_LANE: u16 = u16::MAX;
/// How many locations of one wide access are looked at.
const WIDEST: u64 = 16;

/// The latest barrier that ordered the address space, and the latest that failed to.
#[derive(Clone, Copy, Default)]
struct Fence {
    time: u32,
    weak: Option<(u32, usize)>,
}

pub(super) struct Detector<'a> {
    search: &'a Search<'a>,
    trace: &'a Trace,
    /// The accesses that no work-item has made yet, by event.
    is_unvisited: Vec<bool>,
    shadow: Shadow,
    /// By time: the index of the event that ran then.
    history: Vec<usize>,
    fence: Fence,
    /// The objects with a race that is reported, which explains any more until the next barrier.
    muted: Vec<ObjectId>,
    /// Whether a condition on the ids kept some work-items from an access.
    pub has_idle_lanes: bool,
    pub findings: Findings,
}

impl Observer for Detector<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        self.history.push(index);
        let event = &self.trace.events[index];
        if event.action.access().is_some() && !self.has_idle_lanes {
            self.has_idle_lanes =
                self.trace.dependencies(self.trace.reached(event)).any(Dependencies::IDS)
                    && reached.any(|it| it == 0);
        }
        match &event.action {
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
        let iteration = Dependencies::iteration(skipped.depth);
        let is_alike = |event: &Event| match &event.action {
            Action::Access(access) => {
                !trace.dependencies(access.address).any(iteration)
                    && trace.implies(skipped.repeats, event.guard)
            }
            _ => true,
        };
        if !trace.events[skipped.events.clone()].iter().all(is_alike) {
            self.synchronize();
        }
    }
}

impl<'a> Detector<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        let trace = search.trace;
        let mut is_unvisited = vec![false; trace.events.len()];
        for &index in &search.wanted {
            is_unvisited[index] = trace.events[index].action.access().is_some();
        }
        Self {
            search,
            trace,
            is_unvisited,
            shadow: Shadow::default(),
            // Time counts from one.
            history: vec![0],
            fence: Fence::default(),
            muted: Vec::new(),
            has_idle_lanes: false,
            findings: Findings::default(),
        }
    }

    pub fn restart(&mut self, lanes: usize) {
        self.shadow.restart(lanes);
        self.history.truncate(1);
        (self.fence, self.muted) = Default::default();
    }

    fn time(&self) -> u32 {
        self.history.len() as u32 - 1
    }

    /// Whether an access was never made that other arguments might lead to.
    pub fn has_switched_off_access(&self) -> bool {
        let unvisited = self.trace.events.iter().zip(&self.is_unvisited).filter(|(_, it)| **it);
        let mut guards =
            unvisited.map(|(event, _)| self.trace.dependencies(self.trace.reached(event)));
        guards.any(|it| {
            it.any(Dependencies::ARGUMENT | Dependencies::DATA) && !it.any(Dependencies::UNKNOWN)
        })
    }

    fn collective(
        &mut self,
        replay: &mut Replay<'_>,
        index: usize,
        collective: &Collective,
        reached: &Lanes,
    ) {
        let is_divergent = self.search.divergent.binary_search(&index).is_ok();
        let is_tossed = self
            .trace
            .dependencies(self.trace.reached(&self.trace.events[index]))
            .any(Dependencies::OPAQUE);
        if !(reached.any(|it| it != 0) || is_divergent || is_tossed) {
            return;
        }
        match &collective.kind {
            CollectiveKind::Copy(copy) if !is_divergent => self.copy(replay, copy),
            CollectiveKind::Barrier(flags) if !is_divergent => self.barrier(index, *flags),
            CollectiveKind::Convergent => {}
            _ => self.synchronize(),
        }
    }

    fn barrier(&mut self, index: usize, flags: Term) {
        let flag = if self.search.space == Space::Local { fence::LOCAL } else { fence::GLOBAL };
        if self.trace.terms.as_constant(flags).is_none_or(|flags| flags & flag != 0) {
            self.synchronize();
        } else {
            self.fence.weak = Some((self.time(), index));
        }
    }

    fn synchronize(&mut self) {
        self.fence = Fence { time: self.time(), weak: None };
        if self.search.space == Space::Local {
            self.muted.clear();
        }
    }

    fn access(&mut self, replay: &mut Replay<'_>, index: usize, access: &Access, reached: &Lanes) {
        self.is_unvisited[index] = false;
        let (addresses, kind) = (replay.value(access.address), access.kind);
        let values =
            if kind == AccessKind::Write { replay.identity(access.value) } else { Lanes::UNKNOWN };
        let (time, size) = (self.time(), replay.launch.group_size());
        for group in 0..replay.launch.groups.len() {
            for lane in (group * size..(group + 1) * size).filter(|&it| is_true(reached.at(it))) {
                let touch = Touch { time, lane: lane as u16, group: group as u16 };
                let visit = Visit { touch, kind, value: values.at(lane) };
                self.visit(replay, addresses.at(lane), access.size, visit);
            }
        }
    }

    /// Checks a copy against what the work-items did to its `local` side before it.
    fn copy(&mut self, replay: &mut Replay<'_>, copy: &AsyncCopy) {
        if self.search.space != Space::Local {
            return;
        }
        let (pointer, kind) = match self.trace.space_of(copy.destination) {
            Some(Space::Local) => (copy.destination, AccessKind::Write),
            _ => (copy.source, AccessKind::Read),
        };
        let size = copy.bytes.and_then(|bytes| self.trace.terms.as_constant(bytes));
        let touch = Touch { time: self.time(), lane: COPY_LANE, group: 0 };
        let (address, size) = (replay.value(pointer).at(0), size.map_or(1, i64::unsigned_abs));
        self.visit(replay, address, size, Visit { touch, kind, value: UNKNOWN });
    }

    fn visit(&mut self, replay: &mut Replay<'_>, address: i64, size: u64, visit: Visit) {
        let (trace, space) = (self.trace, self.search.space);
        let Some((object, offset)) = replay.locate(address) else { return };
        let Some(access_size) = self.search.access_sizes[object.0 as usize] else { return };
        let is_inside = offset >= 0 && trace[object].size.is_none_or(|it| (offset as u64) < it);
        if !is_inside || trace[object].space != space || self.muted.contains(&object) {
            return;
        }
        let remainder = if access_size.is_power_of_two() {
            offset as u64 & (access_size - 1)
        } else {
            offset as u64 % access_size
        };
        let cells = if size == access_size { 1 } else { (size / access_size).clamp(1, WIDEST) };
        replay.spend(4 * cells as usize);
        let is_suspect = |rival: Rival| {
            let [earlier, later] =
                [rival.touch, visit.touch].map(|it| self.history[it.time as usize]);
            (!rival.is_agreed || space == Space::Local && may_miss_write(trace, earlier, later))
                && can_race(trace, earlier, later)
        };
        let rival = (0..cells).find_map(|cell| {
            let location = address - remainder as i64 + (cell * access_size) as i64;
            self.shadow.record(location, visit, self.fence.time, is_suspect)
        });
        if let Some(earlier) = rival {
            self.report(replay.launch, object, earlier, visit);
        }
    }

    fn report(&mut self, launch: &Launch, object: ObjectId, earlier: Touch, later: Visit) {
        let trace = self.trace;
        let index_of = |touch: Touch| self.history[touch.time as usize];
        let sides = [earlier, later.touch].map(|touch| {
            let event = &trace.events[index_of(touch)];
            Side {
                site: event.site,
                kind: event.action.access().map_or(later.kind, |access| access.kind),
                by: (touch.lane != COPY_LANE).then(|| launch.work_item(touch.lane.into())),
            }
        });
        let race = Race {
            object: trace[object].declared,
            space: trace[object].space,
            sides,
            wraps_around: index_of(later.touch) < index_of(earlier),
            assumed_size: (!launch.is_size_required && trace.asks_about_groups)
                .then_some(launch.size),
        };
        self.muted.push(object);
        let is_one_group = earlier.group == later.touch.group;
        if is_one_group {
            // The barrier that mends this race mends the others across the same gap.
            self.fence.time = self.time() - 1;
        }
        match self.fence.weak.filter(|&(time, _)| is_one_group && time > earlier.time) {
            Some((_, barrier)) => {
                self.findings.add_fence(WeakFence::between(trace, barrier, &race))
            }
            None => self.findings.add_race(race),
        }
    }
}

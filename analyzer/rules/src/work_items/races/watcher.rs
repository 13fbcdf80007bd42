//! Watches a replay for a collision between two given accesses.

use cllint_flow::dependencies::Dependencies;
use cllint_flow::replay::{Lanes, Observer, Replay, UNKNOWN, is_true};
use cllint_flow::term::Query;
use cllint_flow::trace::{
    AccessKind, Action, Collective, CollectiveKind, Event, Loop, Phase, Scope, Trace,
};
use cllint_front::types::Space;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Use;
use super::blockers::{Blockers, Needs, Purpose};

/// How many locations of one wide access are looked at, and of one copy.
const WIDEST: u64 = 16;
const LONGEST_COPY: i64 = 1_024;
/// How many touches of one location are remembered.
const REMEMBERED: usize = 4;

/// An offset divided by the grain, a row and a slice.
type Cell = [i64; 3];

#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// Which of the two accesses it is.
    pub side: usize,
    pub lane: usize,
    time: u32,
    offset: i64,
    /// For a write, a number that stands for what is stored.
    value: i64,
}

pub(super) struct Collision {
    /// In the order in which they ran.
    pub touches: [Touch; 2],
    /// A barrier between them that lacks their flag.
    pub weak_barrier: Option<usize>,
}

pub(super) struct Watcher<'a> {
    blockers: &'a Blockers<'a>,
    pair: [&'a Use<'a>; 2],
    is_across_groups: bool,
    /// By side.
    touches: [FxHashMap<Cell, SmallVec<[Touch; 2]>>; 2],
    /// Each write's location, lane and value.
    writes: FxHashSet<(Cell, usize, i64)>,
    time: u32,
    /// By side: its touches before this time are ordered.
    fences: [u32; 2],
    arrived: u32,
    /// By lane: when it last passed a sub-group barrier.
    sub_group_fences: FxHashMap<usize, u32>,
    weak_barrier: Option<(u32, usize)>,
    pub collision: Option<Collision>,
}

impl<'a> Watcher<'a> {
    pub fn new(blockers: &'a Blockers<'a>, pair: [&'a Use<'a>; 2], is_across_groups: bool) -> Self {
        let (touches, writes, sub_group_fences) = Default::default();
        Self {
            blockers,
            pair,
            is_across_groups,
            touches,
            writes,
            time: 0,
            fences: [0; 2],
            arrived: 0,
            sub_group_fences,
            weak_barrier: None,
            collision: None,
        }
    }

    fn collective(&mut self, index: usize, collective: &Collective, reached: &Lanes, lanes: usize) {
        for side in 0..2 {
            let needs = self.pair[side].needs(self.blockers.trace);
            let Some(blocker) = self.blockers.of(index, collective, needs, Purpose::Witness) else {
                let is_barrier =
                    matches!(collective.kind, CollectiveKind::Barrier(_, Phase::Whole));
                if is_barrier
                    && collective.scope == Scope::WorkGroup
                    && matches!(needs, Needs::Fence(_))
                    && reached.any(is_true)
                {
                    self.weak_barrier = Some((self.time, index));
                }
                continue;
            };
            match (blocker.scope, blocker.phase) {
                _ if blocker.guard.is_some() && !reached.any(|it| it != 0) => {}
                (Scope::SubGroup, _) => {
                    let passing =
                        (0..lanes).filter(|&it| reached.at(it) != 0 || blocker.guard.is_none());
                    self.sub_group_fences.extend(passing.map(|lane| (lane, self.time)));
                }
                (_, Phase::Arrive) => self.arrived = self.time,
                (_, Phase::Wait) => self.fences[side] = self.fences[side].max(self.arrived),
                (_, Phase::Whole) => self.fences[side] = self.time,
            }
        }
    }

    fn access(&mut self, replay: &mut Replay<'_>, side: usize, reached: &Lanes) {
        let (used, items) = (self.pair[side], &replay.scenario.items);
        let [addresses, rows, slices] =
            [used.access.address, used.access.rows[0], used.access.rows[1]]
                .map(|it| replay.value(it));
        let values = if used.access.kind == AccessKind::Write {
            replay.identity(used.access.value)
        } else {
            Lanes::UNKNOWN
        };
        let (count, stride) = self.extent(replay, used);
        for lane in (0..items.len()).filter(|&it| is_true(reached.at(it))) {
            let is_repeat =
                used.access.is_copy() && lane > 0 && items[lane - 1].group == items[lane].group;
            let (row, slice) = (rows.at(lane), slices.at(lane));
            if is_repeat || row == UNKNOWN || slice == UNKNOWN {
                continue;
            }
            for element in 0..count.at(lane).clamp(0, LONGEST_COPY) {
                let address =
                    addresses.at(lane).saturating_add(element.saturating_mul(stride.at(lane)));
                let size = replay.trace[used.object].size;
                let is_inside =
                    |offset: i64| offset >= 0 && size.is_none_or(|it| (offset as u64) < it);
                if let Some((_, offset)) =
                    replay.locate(address).filter(|it| it.0 == used.object && is_inside(it.1))
                {
                    let value = if used.access.is_copy() {
                        i64::from(self.time) << 32 | lane as i64
                    } else {
                        values.at(lane)
                    };
                    self.touch(
                        replay,
                        Touch { side, lane, time: self.time, offset, value },
                        [row, slice],
                    );
                }
            }
        }
    }

    /// The number of elements of an access, and the bytes from one to the next.
    fn extent(&self, replay: &mut Replay<'_>, used: &Use<'_>) -> (Lanes, Lanes) {
        let trace = replay.trace;
        let Some(copy) = used.access.copy().and_then(|it| self.blockers.copies.at(it)) else {
            return (Lanes::Same(1), Lanes::Same(0));
        };
        let stride = if trace[used.object].space == Space::Global {
            replay.value(copy.stride)
        } else {
            Lanes::Same(1)
        };
        (replay.value(copy.count), stride.map(|it| it.saturating_mul(used.access.size as i64)))
    }

    fn touch(&mut self, replay: &mut Replay<'_>, touch: Touch, [row, slice]: [i64; 2]) {
        let sizes = self.pair.map(|it| it.access.size);
        let grain = num_integer::gcd(sizes[0], sizes[1]).max(1);
        let rival_side =
            if self.pair[0].index == self.pair[1].index { touch.side } else { 1 - touch.side };
        for step in 0..(sizes[touch.side] / grain).clamp(1, WIDEST) {
            replay.spend(4);
            let cell = [touch.offset / grain as i64 + step as i64, row, slice];
            let mut earlier = self.touches[rival_side].get(&cell).into_iter().flatten();
            if let Some(&rival) = earlier.find(|&&it| self.collide(replay, cell, it, touch)) {
                let weak_barrier =
                    self.weak_barrier.filter(|it| !self.is_across_groups && it.0 > rival.time);
                self.collision.get_or_insert(Collision {
                    touches: [rival, touch],
                    weak_barrier: weak_barrier.map(|it| it.1),
                });
                return replay.stop();
            }
            if self.pair[touch.side].access.kind == AccessKind::Write
                && self.pair[rival_side].access.kind == AccessKind::Read
            {
                self.writes.insert((cell, touch.lane, touch.value));
            }
            let fence = if self.is_across_groups { 0 } else { self.fences[touch.side] };
            let kept = self.touches[touch.side].entry(cell).or_default();
            kept.retain(|it| it.time > fence && it.lane != touch.lane);
            // The first stays, as it is the furthest from the later ones.
            if kept.len() == REMEMBERED {
                kept.remove(1);
            }
            kept.push(touch);
        }
    }

    fn collide(&self, replay: &Replay<'_>, cell: Cell, earlier: Touch, later: Touch) -> bool {
        let [a, b] = [earlier, later].map(|it| self.pair[it.side].access);
        let overlaps = earlier.offset < later.offset + b.size as i64
            && later.offset < earlier.offset + a.size as i64;
        // After `flag = 0` in all work-items, each reads what it has stored itself.
        let has_stored =
            |reader: Touch, write: Touch| self.writes.contains(&(cell, reader.lane, write.value));
        let is_harmless = match (a.kind, b.kind) {
            (AccessKind::Write, AccessKind::Write) => {
                earlier.value == later.value && earlier.offset == later.offset
            }
            (AccessKind::Write, AccessKind::Read) => has_stored(later, earlier),
            (AccessKind::Read, AccessKind::Write) => has_stored(earlier, later),
            _ => false,
        };
        overlaps
            && !is_harmless
            && !self.is_ordered(replay, earlier, later, a.is_copy() || b.is_copy())
    }

    fn is_ordered(
        &self,
        replay: &Replay<'_>,
        earlier: Touch,
        later: Touch,
        has_copy: bool,
    ) -> bool {
        let scenario = replay.scenario;
        let [a, b] = [earlier, later].map(|it| &scenario.items[it.lane]);
        if self.is_across_groups || a.group != b.group {
            return !self.is_across_groups || a.group == b.group;
        }
        if earlier.time < self.fences[earlier.side] || has_copy {
            return earlier.time < self.fences[earlier.side] || earlier.time == later.time;
        }
        let [own, other] = [a, b].map(|it| scenario.answer(Query::SubGroupId, 0, it));
        let have_met = own == other
            && self.sub_group_fences.get(&later.lane).is_some_and(|&it| it > earlier.time);
        let are_in_step = replay.trace.launch.lock_step.is_some_and(|width| {
            scenario.linear_id(a) / width as i64 == scenario.linear_id(b) / width as i64
        });
        a == b || have_met || are_in_step && earlier.time != later.time
    }
}

impl Observer for Watcher<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        self.time += 1;
        match &replay.trace.events[index].action {
            Action::Collective(collective) => {
                self.collective(index, collective, reached, replay.scenario.items.len())
            }
            _ if reached.any(is_true) => {
                self.access(replay, usize::from(index != self.pair[0].index), reached)
            }
            _ => {}
        }
    }

    fn skip(&mut self, trace: &Trace, skipped: &Loop) {
        // What the last iteration that ran left behind is that of the real last one only if all
        // iterations are alike.
        let is_alike = |event: &Event| {
            event.action.access().is_none_or(|access| {
                !trace
                    .dependencies(access.address)
                    .intersects(Dependencies::iteration(skipped.depth))
                    && trace.implies(skipped.repeats, event.guard)
            })
        };
        let mut inside =
            self.pair.iter().filter(|it| skipped.events.contains(&it.index)).peekable();
        if trace.has_collective(skipped)
            && (inside.peek().is_none() || !inside.all(|it| is_alike(it.event)))
        {
            self.time += 1;
            self.fences = [self.time; 2];
        }
    }
}

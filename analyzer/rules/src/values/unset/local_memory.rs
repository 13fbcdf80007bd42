//! Reads of `local` memory that nothing has written.

use cllint_base::token::{TokenId, TokenRange};
use cllint_flow::Flow;
use cllint_flow::budgets::{FAULTS, REPLAYED_GROUP};
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::Inquiry;
use cllint_flow::replay::{Lanes, Observer, Replay, is_true};
use cllint_flow::scenario::WorkItem;
use cllint_flow::trace::{Access, AccessKind, Idiom, Loop, Site, Trace};
use cllint_front::types::Space;
use rustc_hash::FxHashSet;

use super::tails;
use crate::values::bounds::overruns;
use crate::work_items::races;

#[derive(Debug)]
pub(crate) struct UnsetMemory {
    pub site: Site,
    /// Where the array, variable or buffer is declared.
    pub object: TokenId,
    pub hole: Hole,
}

/// What has no value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hole {
    Whole,
    /// The part that this work-item reads.
    Part(WorkItem),
    /// The elements of the work-items that fail this condition.
    Tail(TokenRange),
}

/// How much is known about the writes to an object.
#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    Nothing,
    /// Where the first one is in the trace.
    FirstWrite,
    /// Which bytes each of them writes.
    EveryWrite,
}

struct Watcher<'a> {
    trace: &'a Trace,
    /// By object.
    knowledge: Vec<Knowledge>,
    first_write: Vec<usize>,
    written: FxHashSet<i64>,
    faults: Vec<UnsetMemory>,
}

pub(crate) fn find(flow: &Flow) -> Vec<UnsetMemory> {
    let has_local = |it: &&Trace| it.objects.iter().any(|it| it.space == Space::Local);
    let Some(trace) = flow.kernel().filter(|it| it.is_complete).filter(has_local) else {
        return Vec::new();
    };
    // An overrun or a race explains why a value is missing.
    let (overruns, met) = (overruns::find(flow), races::find(flow));
    let is_excused =
        |object| !overruns.is_empty() || met.races.iter().any(|it| it.object == object);
    let items = trace.launch.local.iter().try_fold(1u64, |all, &it| all.checked_mul(it?));
    let is_whole_group = items.is_some_and(|it| it <= REPLAYED_GROUP.into());
    let knowledge = trace.objects.iter().map(|object| {
        if object.space != Space::Local || object.has_escaped || object.is_aliased {
            Knowledge::Nothing
        } else if is_whole_group && !is_excused(object.declared) {
            Knowledge::EveryWrite
        } else {
            Knowledge::FirstWrite
        }
    });
    let mut watcher = Watcher {
        trace,
        knowledge: knowledge.collect(),
        first_write: vec![usize::MAX; trace.objects.len()],
        written: FxHashSet::default(),
        faults: Vec::new(),
    };
    watcher.survey_writes();
    let wanted: Vec<_> = trace
        .accesses()
        .filter(|&(index, _, it)| watcher.wants(index, it))
        .map(|it| it.0)
        .collect();
    if !wanted.is_empty() {
        let mut inquiry = Inquiry::new(trace);
        inquiry.replay(&inquiry.first_group(), &wanted, &mut watcher);
    }
    // A report on an object ends what is known about it.
    let open =
        trace.objects.indices().zip(&watcher.knowledge).filter(|it| *it.1 != Knowledge::Nothing);
    let open = open.map(|(object, _)| object).filter(|&it| !is_excused(trace[it].declared));
    watcher.faults.extend(open.take(FAULTS).filter_map(|object| tails::find(trace, object)));
    watcher.faults
}

fn reads(access: &Access) -> bool {
    access.kind != AccessKind::Write && access.idiom != Idiom::Overwrite
}

impl Watcher<'_> {
    fn object(&self, access: &Access) -> usize {
        self.trace.terms.object(access.address).map_or(0, |object| object.index())
    }

    fn survey_writes(&mut self) {
        let trace = self.trace;
        for (index, event, access) in trace.accesses().filter(|(.., it)| it.kind.writes()) {
            let is_looped =
                trace.dependencies(trace.reached(event)).intersects(Dependencies::LOOPS);
            let guard = if is_looped {
                trace.dependencies(trace.reached(event))
            } else {
                Dependencies::empty()
            };
            let is_exact = !(trace.dependencies(access.address) | guard)
                .intersects(Dependencies::INPUT | Dependencies::GROUP_IDS);
            self.note_write(self.object(access), index, is_exact && access.size > 0);
        }
    }

    fn note_write(&mut self, object: usize, index: usize, is_exact: bool) {
        self.first_write[object] = self.first_write[object].min(index);
        if !is_exact && self.knowledge[object] == Knowledge::EveryWrite {
            self.knowledge[object] = Knowledge::FirstWrite;
        }
    }

    fn wants(&self, index: usize, access: &Access) -> bool {
        let object = self.object(access);
        match self.knowledge[object] {
            // A copy may move padding that nobody reads.
            _ if access.is_copy() => false,
            Knowledge::Nothing => false,
            Knowledge::FirstWrite => reads(access) && index <= self.first_write[object],
            Knowledge::EveryWrite => true,
        }
    }

    fn report(&mut self, index: usize, object: usize, hole: Hole) {
        self.knowledge[object] = Knowledge::Nothing;
        let (site, object) = (self.trace.events[index].site, self.trace.objects[object].declared);
        self.faults.push(UnsetMemory { site, object, hole });
    }

    /// The first lane that reads a location inside the object that nobody wrote.
    fn unset_lane(&self, replay: &Replay<'_>, addresses: &Lanes) -> Option<usize> {
        addresses.values().iter().position(|address| {
            replay.locate(*address).is_some_and(|(object, offset)| {
                let size = self.trace[object].size;
                u64::try_from(offset).is_ok_and(|it| size.is_none_or(|size| it < size))
            }) && !self.written.contains(&(address & WORD))
        })
    }
}

/// Clears the bits of an address within a word. A write to part of a word counts for all of it.
const WORD: i64 = !3;

impl Observer for Watcher<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        let event = &self.trace.events[index];
        let Some(access) = event.action.access().filter(|it| self.wants(index, it)) else { return };
        let object = self.object(access);
        if reads(access)
            && index <= self.first_write[object]
            && replay.is_first_pass()
            && reached.any(is_true)
        {
            return self.report(index, object, Hole::Whole);
        }
        if self.knowledge[object] != Knowledge::EveryWrite {
            return;
        }
        let guard = self.trace.dependencies(self.trace.reached(event));
        let addresses = replay.value(access.address);
        let made = reached.select(&addresses, &Lanes::UNKNOWN);
        replay.spend(4 * made.values().len());
        let is_exact =
            !(guard | self.trace.dependencies(access.address)).intersects(Dependencies::INPUT);
        if reads(access)
            && is_exact
            && let Some(lane) = self.unset_lane(replay, &made)
        {
            return self.report(index, object, Hole::Part(replay.scenario.items[lane]));
        }
        if access.kind.writes() {
            // A write that depends on the inputs may happen in any work-item.
            let written = if guard.intersects(Dependencies::INPUT) { &addresses } else { &made };
            for &address in written.values().iter().filter(|&&it| replay.locate(it).is_some()) {
                self.written.extend(
                    (0..access.size.min(1024) as i64).step_by(4).map(|it| (address + it) & WORD),
                );
            }
        }
    }

    fn skip(&mut self, trace: &Trace, skipped: &Loop) {
        let accesses =
            trace.events[skipped.events.clone()].iter().filter_map(|it| it.action.access());
        for access in accesses.filter(|access| access.kind.writes()) {
            self.note_write(self.object(access), usize::MAX, false);
        }
    }
}

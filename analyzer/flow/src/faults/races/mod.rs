//! Two work-items that touch one location, one of them writing, with no barrier between.
//!
//! For each pair of accesses, `paths` finds the ways from one to the other that pass no barrier.
//! `proof` tries to close each of them. Where that fails, `witness` looks for a collision.

mod blockers;
mod collision;
mod layout;
mod paths;
mod proof;
mod repair;
mod watcher;
mod witness;

use std::rc::Rc;

use cllint_base::token::TokenId;
use cllint_front::types::Space;
use rustc_hash::FxHashMap;

use self::blockers::{Blockers, Needs, Purpose};
use self::paths::{Blocker, Path};
use self::proof::Cluster;
use self::witness::Witness;
use super::copies::{Copies, CopyFault};
use super::fences::WeakFence;
use crate::algebra::Polynomial;
use crate::budgets;
use crate::dependencies::Dependencies;
use crate::inquiry::{Assumed, Benefit, Inquiry};
use crate::scenario::WorkItem;
use crate::symbolic::Who;
use crate::term::ObjectId;
use crate::trace::{Access, AccessKind, Event, Idiom, Phase, Scope, Site, Trace, fence};
use crate::verdict::{Lack, Obstacle};

#[derive(Debug)]
pub struct Race {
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
pub struct Side {
    pub site: Site,
    pub kind: AccessKind,
    pub by: WorkItem,
    /// It is an asynchronous copy by that work-item's group.
    pub is_copy: bool,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub races: Vec<Race>,
    pub weak_fences: Vec<WeakFence>,
    pub early_uses: Vec<CopyFault>,
    pub obstacle: Option<Obstacle>,
}

/// An access to one of the objects that its pointer may lead into.
struct Use<'a> {
    index: usize,
    event: &'a Event,
    access: &'a Access,
    object: ObjectId,
    has_other_targets: bool,
    /// Where the first work-item goes.
    offset: Polynomial,
    cluster: usize,
    /// The number of collectives before it.
    interval: usize,
}

impl Use<'_> {
    fn conflicts_with(&self, other: &Self) -> bool {
        let is_atomic =
            |it: &Self| matches!(it.access.kind, AccessKind::Atomic | AccessKind::AtomicRead);
        (self.access.kind.writes() || other.access.kind.writes())
            && !(is_atomic(self) && is_atomic(other))
    }

    fn needs(&self, trace: &Trace) -> Needs {
        self.access.copy().map_or(Needs::Fence(trace.fence_for(self.object)), Needs::Wait)
    }
}

struct Finder<'i, 'a> {
    inquiry: &'i mut Inquiry<'a>,
    trace: &'a Trace,
    blockers: &'i Blockers<'a>,
    /// In the order of their events.
    uses: &'i [Use<'a>],
    clusters: Vec<Cluster>,
    are_apart: FxHashMap<(usize, usize, Who), bool>,
    lists: FxHashMap<(Needs, Purpose), Rc<[Blocker]>>,
    written: FxHashMap<ObjectId, Rc<[Polynomial]>>,
    shape_benefits: Vec<Benefit>,
    /// The barriers that would mend the races found so far. What they mend too has the same cause.
    imagined: Vec<Blocker>,
    /// The accesses of those races.
    blamed: Vec<&'i Use<'a>>,
    /// The objects with a race in some launches only.
    doubted: Vec<ObjectId>,
    /// The intervals in which a copy's memory is used before the wait.
    early_intervals: Vec<usize>,
    obstacle: Option<Obstacle>,
    findings: Findings,
}

/// Reports nothing from the event `end` on. `divergent` are the collectives that diverge.
pub(crate) fn find(inquiry: &mut Inquiry<'_>, end: usize, divergent: &[usize]) -> Findings {
    let trace = inquiry.trace;
    let (uses, clusters) = uses(inquiry);
    let blockers = Blockers { trace, copies: Copies::of(trace), divergent: divergent.to_vec() };
    let (are_apart, lists, written, imagined, blamed, doubted, early_intervals, findings) =
        Default::default();
    let obstacle = trace.unfollowed.map(|(what, site)| Obstacle::Unfollowed(what, site));
    let mut finder = Finder {
        inquiry,
        trace,
        blockers: &blockers,
        uses: &uses,
        clusters,
        are_apart,
        lists,
        written,
        shape_benefits: Vec::new(),
        imagined,
        blamed,
        doubted,
        early_intervals,
        obstacle,
        findings,
    };
    finder.shape_benefits = finder.benefits_of_shape();
    let mut by_object = FxHashMap::<ObjectId, Vec<&Use<'_>>>::default();
    for used in &uses {
        by_object.entry(used.object).or_default().push(used);
    }
    'all: for wraps in [false, true] {
        for second in uses.iter().filter(|it| !wraps || it.event.within.is_some()) {
            for first in finder.rivals(&by_object[&second.object], second, wraps) {
                if !finder.examine([first, second], wraps, end) {
                    finder.obstacle.get_or_insert(Obstacle::Budget);
                    break 'all;
                }
            }
        }
    }
    // What is a race in every launch needs no note about some.
    let sure = Vec::from_iter(finder.blamed.iter().map(|it| trace[it.object].declared));
    finder.findings.races.retain(|it| it.assumed.condition.is_none() || !sure.contains(&it.object));
    Findings { obstacle: finder.obstacle, ..finder.findings }
}

/// The accesses to the objects that are written, and their clusters.
fn uses<'a>(inquiry: &mut Inquiry<'a>) -> (Vec<Use<'a>>, Vec<Cluster>) {
    let (trace, symbolic) = (inquiry.trace, &mut inquiry.symbolic);
    let targets = |access: &Access| {
        trace.terms.targets(access.address).filter(|_| access.size > 0).unwrap_or_default()
    };
    let mut is_written = vec![false; trace.objects.len()];
    for object in trace.accesses().filter(|it| it.2.kind.writes()).flat_map(|it| targets(it.2)) {
        is_written[object.index()] = matches!(trace[object].space, Space::Local | Space::Global);
    }
    let collectives = Vec::from_iter(trace.collectives().map(|it| it.0));
    let (mut uses, mut clusters, mut by_key) =
        (Vec::<Use<'a>>::new(), Vec::new(), FxHashMap::default());
    for (index, event, access) in trace.accesses() {
        let objects = targets(access);
        for &object in objects.iter().filter(|it| is_written[it.index()]) {
            let (has_other_targets, interval) =
                (objects.len() > 1, collectives.partition_point(|&it| it < index));
            let mut used = Use {
                index,
                event,
                access,
                object,
                has_other_targets,
                offset: 0.into(),
                cluster: 0,
                interval,
            };
            let moment = symbolic.anywhere_in(Who::First, event.within);
            let [offset, row, slice] = collision::place(symbolic, &used, moment);
            // A value that is not known may look like another, but it is no constant away from it.
            let is_alone =
                access.is_copy() || [&offset, &row, &slice].iter().any(|it| it.has_overflowed);
            let key = (
                object,
                event.within,
                offset.terms.clone(),
                row,
                slice,
                if is_alone { index } else { usize::MAX },
            );
            used.cluster = *by_key.entry(key).or_insert(clusters.len());
            if used.cluster == clusters.len() {
                clusters.push(Cluster { sample: uses.len(), start: 0, end: 0, guard: event.guard });
            }
            let cluster: &mut Cluster = &mut clusters[used.cluster];
            let start =
                uses.get(cluster.sample).map_or(0, |it| offset.constant - it.offset.constant);
            (cluster.start, cluster.end) =
                (cluster.start.min(start), cluster.end.max(start + i128::from(access.size)));
            cluster.guard = trace.common_guard(cluster.guard, event.guard);
            uses.push(Use { offset, ..used });
        }
    }
    (uses, clusters)
}

impl<'i, 'a> Finder<'i, 'a> {
    /// The accesses among `all` that may come before `second` and collide with it, nearest first.
    fn rivals(
        &mut self,
        all: &[&'i Use<'a>],
        second: &'i Use<'a>,
        wraps: bool,
    ) -> Vec<&'i Use<'a>> {
        let trace = self.trace;
        let blockers = self.list(Needs::Fence(trace.fence_for(second.object)), Purpose::Proof);
        let stretch = match (wraps, trace.nest(second.event.within).first()) {
            (true, Some(&outermost)) if trace.has_collective(&trace[outermost]) => {
                trace[outermost].events.clone()
            }
            (true, _) => 0..0,
            // Nothing in `local` memory gets past a barrier that the access itself has passed.
            (false, _)
                if trace[second.object].space == Space::Local
                    && self.blockers.copies.is_empty() =>
            {
                let before = &blockers[..blockers.partition_point(|it| it.position < second.index)];
                let is_passed = |it: &&Blocker| {
                    let is_whole = it.scope == Scope::WorkGroup
                        && it.phase == Phase::Whole
                        && it.within.is_none();
                    is_whole
                        && it.guard.is_some_and(|guard| trace.implies(second.event.guard, guard))
                };
                before
                    .iter()
                    .rev()
                    .take(budgets::BARRIERS_ON_A_PATH)
                    .find(is_passed)
                    .map_or(0, |it| it.position)..second.index + 1
            }
            (false, _) => 0..second.index + 1,
        };
        let [start, end] =
            [stretch.start, stretch.end].map(|at| all.partition_point(|it| it.index < at));
        self.inquiry.proving.spend((end - start) / 32);
        let mut rivals = Vec::from_iter(
            all[start..end].iter().rev().copied().filter(|it| it.conflicts_with(second)),
        );
        rivals.sort_by_key(|it| it.index == second.index);
        rivals
    }

    /// Who the second work-item may be, and whether it is in a later iteration.
    fn relations(&self, [first, second]: [&Use<'_>; 2]) -> Vec<(Who, bool)> {
        let mut relations = Vec::with_capacity(3);
        if first.index <= second.index {
            let has_strangers =
                self.inquiry.symbolic.sizes.groups.iter().any(|it| it.as_constant() != Some(1));
            if has_strangers && self.trace[first.object].space == Space::Global {
                relations.push((Who::Stranger, false));
            }
            // A copy does not collide with itself.
            if first.index != second.index || !first.access.is_copy() {
                relations.push((Who::Neighbour, false));
            }
        }
        relations.push((Who::Neighbour, true));
        relations
    }

    /// Yields false once nothing more can be learnt.
    fn examine(&mut self, pair: [&'i Use<'a>; 2], wraps: bool, end: usize) -> bool {
        for (other, _) in self.relations(pair).into_iter().filter(|it| it.1 == wraps) {
            if self.are_apart.get(&(pair[0].cluster, pair[1].cluster, other)) == Some(&true) {
                continue;
            }
            if !self.inquiry.proving.is_spent() && self.is_proved(pair, other, wraps) {
                continue;
            }
            self.inquiry.searching.spend(4);
            self.inquiry.replaying.spend(budgets::VALUES_FOR_A_PAIR);
            self.note_obstacle(pair);
            if pair.iter().all(|it| it.index < end && !self.is_excused(it, pair))
                && let Some(witness) = self.witness(pair, other, wraps)
            {
                self.report(pair, witness);
            }
        }
        // Once the solver's budget is spent, replays of the guessed launch go on alone.
        let is_spent = self.inquiry.searching.is_spent() && self.inquiry.replaying.is_spent();
        let has_budget = !is_spent || self.obstacle.is_none();
        has_budget && self.findings.races.len() < budgets::FAULTS
    }

    fn note_obstacle(&mut self, pair: [&Use<'_>; 2]) {
        let trace = self.trace;
        let terms =
            pair.iter().flat_map(|it| [it.access.address, it.access.rows[0], it.access.rows[1]]);
        let lack = Lack::of(trace, terms.map(|it| trace.dependencies(it)).collect());
        self.obstacle.get_or_insert(match self.inquiry.proving.is_spent() {
            true => Obstacle::Budget,
            false => Obstacle::Accesses(
                trace[pair[0].object].declared,
                pair.map(|it| it.event.site),
                lack,
            ),
        });
    }

    /// Whether an access has a finding already, or is a stale read that an atomic function checks again.
    fn is_excused(&self, used: &Use<'_>, pair: [&Use<'_>; 2]) -> bool {
        const NEAR: usize = 8;
        // Each of `s[l] += s[l + 16]; s[l] += s[l + 8];` races for the same reason.
        let is_alike = |it: &&Use<'_>| {
            let counts = |it: &Use<'_>| {
                it.access.idiom == Idiom::Accumulate
                    && self
                        .trace
                        .dependencies(it.access.address)
                        .intersects(Dependencies::ITEM_DATA)
            };
            let is_same_place = it.interval == used.interval
                && (it.offset == used.offset && it.access.kind.writes()
                    || counts(it) && counts(used));
            it.object == used.object && is_same_place
                || it.event.site.range == used.event.site.range
        };
        let mut after =
            self.trace.events[used.index..].iter().take(NEAR).filter_map(|it| it.action.access());
        let is_rechecked = used.access.kind == AccessKind::Read
            && pair.iter().any(|it| it.access.kind == AccessKind::Atomic)
            && after.any(|it| {
                matches!(it.idiom, Idiom::Recheck | Idiom::Poll)
                    && self.trace.terms.object(it.address) == Some(used.object)
            });
        is_rechecked || self.blamed.iter().any(is_alike)
    }

    /// Whether the search for an info is needless, or would take from that for warnings.
    fn skips_doubts_about(&self, object: ObjectId) -> bool {
        self.doubted.contains(&object)
            || self.doubted.len() >= budgets::DOUBTS
            || self.inquiry.searching.left() < budgets::STEPS / 2
    }

    fn list(&mut self, needs: Needs, purpose: Purpose) -> Rc<[Blocker]> {
        self.lists
            .entry((needs, purpose))
            .or_insert_with(|| self.blockers.all(needs, purpose).into())
            .clone()
    }

    fn written_offsets(&mut self, object: ObjectId) -> Rc<[Polynomial]> {
        let writes = self.uses.iter().filter(|it| it.object == object && it.access.kind.writes());
        self.written
            .entry(object)
            .or_insert_with(|| {
                writes.take(budgets::COMPARISONS).map(|it| it.offset.clone()).collect()
            })
            .clone()
    }

    fn paths(
        &mut self,
        pair: [&Use<'_>; 2],
        other: Who,
        wraps: bool,
        purpose: Purpose,
    ) -> Vec<Path> {
        if other == Who::Stranger {
            let symbolic = &mut self.inquiry.symbolic;
            let moments = [(0, Who::First), (1, other)]
                .map(|(side, who)| symbolic.anywhere_in(who, pair[side].event.within));
            return vec![Path { moments, conditions: Vec::new(), stretches: Vec::new() }];
        }
        let needs = pair[0].needs(self.trace);
        let mut blockers = self.list(needs, purpose);
        let is_trial = self.imagined.iter().any(|it| it.guard.is_some());
        let applies = is_trial || needs == Needs::Fence(fence::LOCAL);
        if purpose == Purpose::Witness && applies && !self.imagined.is_empty() {
            let mut all = [&blockers[..], &self.imagined].concat();
            all.sort_by_key(|it| it.position);
            blockers = all.into();
        }
        self.inquiry.proving.spend(1);
        paths::between(&mut self.inquiry.symbolic, &blockers, pair.map(|it| it.index), wraps)
    }

    fn report(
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
        if is_early_use {
            // One wait would mend the uses of all running copies.
            if !self.early_intervals.contains(&second.interval)
                && first
                    .access
                    .copy()
                    .is_some_and(|it| self.blockers.copies.unfinished(it).is_none())
            {
                let (copy, access, is_destination) =
                    (first.event.site, second.event.site, first.access.kind.writes());
                self.findings.early_uses.push(CopyFault::UsedEarly {
                    copy,
                    access,
                    is_destination,
                });
                self.early_intervals.push(second.interval);
            }
            return;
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

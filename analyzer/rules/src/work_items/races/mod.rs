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
mod report;
mod uses;
mod watcher;
mod witness;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::rc::Rc;

use cllint_flow::Flow;
use cllint_flow::algebra::Polynomial;
use cllint_flow::budgets;
use cllint_flow::copies::Copies;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::{Benefit, Inquiry};
use cllint_flow::symbolic::Who;
use cllint_flow::term::ObjectId;
use cllint_flow::trace::{AccessKind, Idiom, Phase, Scope, Trace, fence};
use cllint_front::types::Space;
use rustc_hash::FxHashMap;

use self::blockers::{Blockers, Needs, Purpose};
use self::paths::{Blocker, Path};
pub(super) use self::report::{EarlyUse, Race, Side, WeakFence};
use self::uses::{Cluster, Use, uses};
use super::barrier_divergence::search as divergence;
use super::spin_wait::polls;
use crate::work_items::obstacle::{Lack, Obstacle};

#[derive(Default)]
pub(crate) struct Findings {
    pub races: Vec<Race>,
    pub weak_fences: Vec<WeakFence>,
    pub early_uses: Vec<EarlyUse>,
    pub obstacle: Option<Obstacle>,
}

struct Finder<'i, 'a> {
    inquiry: Inquiry<'a>,
    trace: &'a Trace,
    blockers: &'i Blockers<'a>,
    /// In the order of their events.
    uses: &'i [Use<'a>],
    clusters: Vec<Cluster>,
    /// The indices of the events that are collectives.
    collectives: Vec<usize>,
    are_apart: FxHashMap<(usize, usize, Who), bool>,
    lists: FxHashMap<(Needs, Purpose), Rc<[Blocker]>>,
    written: FxHashMap<ObjectId, Rc<[Polynomial]>>,
    shape_benefits: OnceCell<Vec<Benefit>>,
    /// The barriers that would mend the races found so far. What they mend too has the same cause.
    imagined: Vec<Blocker>,
    /// The accesses of those races.
    blamed: Vec<&'i Use<'a>>,
    /// The objects with a race in some launches only.
    doubted: Vec<ObjectId>,
    obstacle: Option<Obstacle>,
    findings: Findings,
}

pub(crate) fn find(flow: &Flow) -> Rc<Findings> {
    let search = |trace| search(trace, &divergence::find(flow).divergent);
    flow.shared(|| flow.kernel().map(search).unwrap_or_default())
}

/// `divergent` are the collectives that diverge.
fn search(trace: &Trace, divergent: &[usize]) -> Findings {
    // A spin-wait orders what follows it in a way that a replay knows nothing of.
    let end = polls::find(trace).first().map_or(usize::MAX, |it| it.start);
    let mut inquiry = Inquiry::new(trace);
    let collectives = Vec::from_iter(trace.collectives().map(|it| it.0));
    let (uses, clusters) = uses(&mut inquiry, &collectives);
    let blockers = Blockers { trace, copies: Copies::of(trace), divergent: divergent.to_vec() };
    let (are_apart, lists, written, imagined, blamed, doubted, findings) = Default::default();
    let obstacle = trace.unfollowed.map(|(what, site)| Obstacle::Unfollowed(what, site));
    let mut finder = Finder {
        inquiry,
        trace,
        blockers: &blockers,
        uses: &uses,
        clusters,
        collectives,
        are_apart,
        lists,
        written,
        shape_benefits: OnceCell::new(),
        imagined,
        blamed,
        doubted,
        obstacle,
        findings,
    };
    let mut by_object = FxHashMap::<ObjectId, Vec<usize>>::default();
    for (index, cluster) in finder.clusters.iter().enumerate() {
        by_object.entry(uses[cluster.sample].object).or_default().push(index);
    }
    'all: for wraps in [false, true] {
        for second in uses.iter().filter(|it| !wraps || it.event.within.is_some()) {
            if finder.inquiry.pairing.is_spent() {
                finder.obstacle.get_or_insert(Obstacle::Budget);
                break 'all;
            }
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

impl<'i, 'a> Finder<'i, 'a> {
    /// The accesses in these clusters that may come before `second` and collide with it, nearest first.
    fn rivals(&mut self, clusters: &[usize], second: &'i Use<'a>, wraps: bool) -> Vec<&'i Use<'a>> {
        let (trace, uses) = (self.trace, self.uses);
        let (far, near) = match (wraps, trace.nest(second.event.within).first()) {
            _ if self.is_pointless(second) => return Vec::new(),
            (true, Some(&outermost)) => {
                let events = trace[outermost].events.clone();
                let before = |at| self.collectives.partition_point(|&it| it < at);
                if before(events.start) == before(events.end) {
                    return Vec::new();
                }
                (None, events)
            }
            _ => {
                let far = self.has_strangers(second).then_some(0..second.index + 1);
                (far, self.last_barrier_before(second)..second.index + 1)
            }
        };
        let mut rivals = Vec::new();
        for &cluster in clusters {
            let is_open =
                |other| self.are_apart.get(&(cluster, second.cluster, other)) != Some(&true);
            let stretch = match &far {
                Some(far) if is_open(Who::Stranger) => far,
                _ if is_open(Who::Neighbour) => &near,
                _ => continue,
            };
            let members = &self.clusters[cluster].members;
            let [start, end] = [stretch.start, stretch.end]
                .map(|at| members.partition_point(|&it| uses[it].index < at));
            self.inquiry.pairing.spend(end - start);
            let members = members[start..end].iter().map(|&it| &uses[it]);
            rivals.extend(members.filter(|it| it.conflicts_with(second) && !self.is_pointless(it)));
        }
        self.inquiry.pairing.spend(clusters.len());
        rivals.sort_unstable_by_key(|it| (it.index == second.index, Reverse(it.index)));
        rivals
    }

    /// Whether an access can change neither the findings nor the verdict.
    fn is_pointless(&self, used: &Use<'_>) -> bool {
        used.is_hidden && self.obstacle.is_some()
    }

    fn has_strangers(&self, used: &Use<'_>) -> bool {
        self.trace[used.object].space == Space::Global
            && self.inquiry.symbolic.sizes.groups.iter().any(|it| it.as_constant() != Some(1))
    }

    /// Within a group, nothing gets past a barrier that the access itself has passed. Zero if none.
    fn last_barrier_before(&mut self, used: &Use<'_>) -> usize {
        let trace = self.trace;
        let blockers = self.list(Needs::Fence(trace.fence_for(used.object)), Purpose::Proof);
        let before = &blockers[..blockers.partition_point(|it| it.position < used.index)];
        let is_passed = |it: &&Blocker| {
            (it.scope, it.phase, it.within) == (Scope::WorkGroup, Phase::Whole, None)
                && it.guard.is_some_and(|guard| trace.implies(used.event.guard, guard))
        };
        let last = before.iter().rev().take(budgets::BARRIERS_ON_A_PATH).find(is_passed);
        last.filter(|_| self.blockers.copies.is_empty()).map_or(0, |it| it.position)
    }

    /// Who the second work-item may be, and whether it is in a later iteration.
    fn relations(&self, [first, second]: [&Use<'_>; 2]) -> Vec<(Who, bool)> {
        let mut relations = Vec::with_capacity(3);
        if first.index <= second.index {
            if self.has_strangers(first) {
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
            if self.are_apart.get(&(pair[0].cluster, pair[1].cluster, other)) == Some(&true)
                || pair.iter().any(|it| self.is_pointless(it))
            {
                continue;
            }
            if !self.inquiry.proving.is_spent() && self.is_proved(pair, other, wraps) {
                continue;
            }
            self.inquiry.searching.spend(4);
            self.inquiry.replaying.spend(budgets::VALUES_FOR_A_PAIR);
            self.note_obstacle(pair);
            if pair.iter().all(|it| it.index < end && !it.is_hidden && !self.is_excused(it, pair))
                && let Some(witness) = self.witness(pair, other, wraps)
            {
                self.report(pair, witness);
            }
        }
        // Once the solver's budget is spent, replays of the guessed launch go on alone.
        let is_spent = self.inquiry.searching.is_spent() && self.inquiry.replaying.is_spent();
        let has_budget = (!is_spent || self.obstacle.is_none()) && !self.inquiry.pairing.is_spent();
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
            self.inquiry.pairing.spend(all.len());
            blockers = all.into();
        }
        let [from, to] = pair.map(|it| blockers.partition_point(|own| own.position < it.index));
        self.inquiry.pairing.spend(if wraps { blockers.len() } else { to.abs_diff(from) });
        self.inquiry.proving.spend(1);
        paths::between(&mut self.inquiry.symbolic, &blockers, pair.map(|it| it.index), wraps)
    }
}

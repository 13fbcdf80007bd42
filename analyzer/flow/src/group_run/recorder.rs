//! Watches a replay, and scales what it sees by the iterations that were left out.

use rustc_hash::FxHashSet;

use super::accesses::Samples;
use super::traffic::Request;
use super::{LoopRun, PathRun, USUAL_PASSES};
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::replay::{Lanes, Observer, Replay, UNKNOWN, is_true, replay_all};
use crate::scenario::Scenario;
use crate::term::{Node, Term};
use crate::trace::{Guard, GuardId, Loop, LoopId, Trace};

/// The executions of one access whose addresses are kept.
const KEPT: usize = 24;
/// An offset beyond this is unknown, or the product of too many made-up numbers.
const FURTHEST: u64 = 1 << 56;

/// By event, guard and loop. `None` stands for what no work-item reached.
pub(super) struct Seen {
    pub accesses: Vec<Option<Samples>>,
    pub paths: Vec<Option<PathRun>>,
    pub loops: Vec<Option<LoopRun>>,
}

impl Seen {
    /// Takes from another replay what this one did not reach.
    pub fn add(&mut self, other: Self) {
        fn fill<T>(own: &mut [Option<T>], others: Vec<Option<T>>) {
            own.iter_mut().zip(others).filter(|it| it.0.is_none()).for_each(|it| *it.0 = it.1);
        }
        fill(&mut self.accesses, other.accesses);
        fill(&mut self.paths, other.paths);
        fill(&mut self.loops, other.loops);
    }
}

/// All counts are of sub-groups.
pub(super) struct Recorder<'a> {
    trace: &'a Trace,
    lanes: usize,
    width: usize,
    accesses: Vec<AccessCount>,
    paths: Vec<PathCount>,
    loops: Vec<LoopCount>,
    /// The guards of paths: outside loops, and then by loop.
    guards: Vec<Vec<GuardId>>,
}

#[derive(Clone, Default)]
struct AccessCount {
    requests: usize,
    /// The addresses, and who reached them.
    kept: Vec<(Lanes, Lanes)>,
}

#[derive(Clone, Copy, Default)]
struct PathCount {
    arrived: usize,
    taken: usize,
    needed: f64,
    /// The sum of the shares of lanes that took it.
    shares: f64,
}

#[derive(Clone, Default)]
struct LoopCount {
    entries: usize,
    passes: usize,
    is_cut: bool,
    /// The passes of each lane, from the first time that they could be told.
    counts: Vec<i64>,
}

impl Observer for Recorder<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        let (requests, count) = (self.sub_groups_with(reached), &mut self.accesses[index]);
        count.requests += requests;
        if let Some(access) = self.trace.events[index].action.access()
            && requests > 0
            && count.kept.len() < KEPT
        {
            count.kept.push((replay.value(access.address), reached.clone()));
            replay.spend(self.lanes);
        }
    }

    fn skip(&mut self, trace: &Trace, skipped: &Loop) {
        self.loops[index_of(trace, skipped)].is_cut = true;
    }

    fn end_iteration(&mut self, replay: &mut Replay<'_>, repeated: &Loop, is_first: bool) {
        let index = index_of(self.trace, repeated);
        let through = if is_first { repeated.running } else { self.trace[repeated.repeats].holds };
        let count = self.sub_groups_with(&replay.value(through));
        self.loops[index].passes += count;
        self.loops[index].entries += if is_first { count } else { 0 };
        self.count_paths(replay, index + 1);
    }

    fn count(&mut self, trace: &Trace, repeated: &Loop, last_iterations: &Lanes) {
        let counts = &mut self.loops[index_of(trace, repeated)].counts;
        if counts.is_empty() && !last_iterations.any(|it| it == UNKNOWN) {
            let passes = |lane| last_iterations.at(lane).checked_add(1).unwrap_or(0);
            counts.extend((0..self.lanes).map(passes));
        }
    }
}

fn index_of(trace: &Trace, repeated: &Loop) -> usize {
    trace.loop_id(repeated.running).map_or(0, LoopId::index)
}

impl<'a> Recorder<'a> {
    pub fn record(trace: &'a Trace, scenario: &Scenario, lanes: usize) -> Seen {
        let mut guards = vec![Vec::new(); trace.loops.len() + 1];
        for (id, guard) in trace.guards.iter_enumerated().filter(|it| is_path(trace, it.1)) {
            guards[guard.within.map_or(0, |it| it.index() + 1)].push(id);
        }
        let mut recorder = Self {
            trace,
            lanes,
            width: scenario.sub_group as usize,
            accesses: vec![AccessCount::default(); trace.events.len()],
            paths: vec![PathCount::default(); trace.guards.len()],
            loops: vec![LoopCount::default(); trace.loops.len()],
            guards,
        };
        let mut replay = replay_all(trace, scenario, &mut recorder);
        recorder.count_paths(&mut replay, 0);
        recorder.finish()
    }

    fn sub_groups(&self) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (lanes, width) = (self.lanes, self.width);
        (0..lanes).step_by(width).map(move |first| first..lanes.min(first + width))
    }

    /// A lane of which it is not known counts.
    fn sub_groups_with(&self, reached: &Lanes) -> usize {
        self.sub_groups().filter(|it| it.clone().any(|lane| reached.at(lane) != 0)).count()
    }

    fn count_paths(&mut self, replay: &mut Replay<'_>, list: usize) {
        for &id in &self.guards[list] {
            let guard = &self.trace[id];
            let arrived = replay.value(self.trace[guard.parent].holds);
            let holds = replay.value(guard.condition);
            let (sub_groups, mut shares) = (self.sub_groups(), 0.0);
            let count = &mut self.paths[id.index()];
            for lanes in sub_groups {
                let present = lanes.filter(|&lane| arrived.at(lane) != 0);
                let takers = present.clone().filter(|&lane| is_true(holds.at(lane))).count();
                let present = present.count();
                count.arrived += usize::from(present > 0);
                count.taken += usize::from(takers > 0);
                shares += takers as f64 / present.max(1) as f64;
            }
            count.shares += shares;
            count.needed += (shares - 1e-9).ceil();
            replay.spend(self.lanes);
        }
    }

    fn finish(self) -> Seen {
        let trace = self.trace;
        // By loop: what one execution in it stands for, for each sub-group.
        let mut weights: Vec<f64> = Vec::new();
        let weight = |weights: &[f64], within: Option<LoopId>| {
            within.map_or(1.0 / self.sub_groups().count() as f64, |it| weights[it.index()])
        };
        let mut loops = Vec::new();
        for (repeated, count) in trace.loops.iter().zip(&self.loops) {
            let outer = weight(&weights, repeated.parent);
            let run = (count.entries > 0).then(|| self.loop_run(repeated, count, outer));
            weights.push(run.map_or(0.0, |it| it.times * it.passes / count.passes as f64));
            loops.push(run);
        }
        let accesses = trace.events.iter().zip(&self.accesses).map(|(event, count)| {
            let times = count.requests as f64 * weight(&weights, event.within);
            let address = event.action.access()?.address;
            let samples = self.samples(&count.kept, trace.terms.object(address)?.start(), times)?;
            let varying = trace.dependencies(address).innermost_loop().map_or(0, |it| it + 1);
            let others = trace.nest(event.within).into_iter().skip(varying);
            Some(Samples {
                repeats: others.filter_map(|it| loops[it.index()]).collect(),
                ..samples
            })
        });
        let mut earlier = FxHashSet::default();
        let paths = trace.guards.iter().zip(&self.paths).map(|(guard, count)| {
            let condition = guard.written?;
            let position = (0..).find(|&it| earlier.insert((guard.parent, condition, it)))?;
            let arrived = count.arrived as f64;
            let is_periodic = is_periodic(trace, guard.condition);
            (count.arrived > 0).then(|| PathRun {
                condition,
                position,
                times: arrived * weight(&weights, guard.within),
                taken: count.taken as f64 / arrived,
                needed: if is_periodic { count.needed } else { count.taken as f64 } / arrived,
                busy: count.shares / count.taken.max(1) as f64,
            })
        });
        Seen { accesses: accesses.collect(), paths: paths.collect(), loops }
    }

    fn loop_run(&self, repeated: &Loop, count: &LoopCount, outer: f64) -> LoopRun {
        let test = self.trace.dependencies(repeated.only_test.unwrap_or(repeated.own_conditions));
        let is_open = test.intersects(Dependencies::INPUT | Dependencies::GROUP_COUNT);
        let is_endless = count.is_cut && count.counts.is_empty();
        let mut run = LoopRun {
            keyword: repeated.keyword,
            times: count.entries as f64 * outer,
            passes: count.passes as f64 / count.entries as f64,
            needed: 0.0,
            extremes: None,
            is_counted: !is_open && !is_endless,
            is_uniform: !test.intersects(Dependencies::VARIES_IN_LAUNCH),
            has_collective: self.trace.has_collective(repeated),
        };
        if count.counts.iter().any(|&it| it > 0) {
            let mut sorted = count.counts.clone();
            sorted.sort_unstable_by_key(|&it| std::cmp::Reverse(it));
            let longest = |counts: &[i64]| {
                let each = counts.chunks(self.width).filter_map(|it| it.iter().max().copied());
                Vec::from_iter(each.filter(|&it| it > 0).map(|it| it as f64))
            };
            let [own, packed] = [&count.counts, &sorted].map(|it| longest(it));
            run.passes = own.iter().sum::<f64>() / own.len() as f64;
            // Lanes that a test of data keeps away have no count, and are no fault of the loop.
            let is_sampled =
                self.trace.dependencies(repeated.running).intersects(Dependencies::DATA);
            if test.intersects(Dependencies::LOCAL_IDS) && !is_open && !is_sampled {
                run.extremes = Some((sorted[sorted.len() - 1], sorted[0]));
                run.needed = packed.iter().sum::<f64>() / own.len() as f64;
            }
        }
        if test.intersects(Dependencies::ATOMIC) {
            // It retries, which the cost of an atomic function covers.
            run.passes = 1.0;
        } else if is_endless || test.intersects(Dependencies::ITEM_DATA) {
            run.passes = USUAL_PASSES;
        } else if is_open {
            // One that halves an argument, or goes from `start` to `start + 4`, is short anyway.
            run.passes = run.passes.min(USUAL_PASSES);
        }
        if run.extremes.is_none() {
            run.needed = run.passes;
        }
        run
    }

    fn samples(&self, kept: &[(Lanes, Lanes)], start: i64, times: f64) -> Option<Samples> {
        kept.first()?;
        let mut samples = Samples { times, ..Samples::default() };
        if kept.iter().any(|it| it.0.any(|address| address.abs_diff(start) > FURTHEST)) {
            return Some(samples);
        }
        for (addresses, reached) in kept {
            let requests = self.sub_groups().filter_map(|lanes| {
                let offsets = Vec::from_iter(lanes.clone().map(|it| addresses.at(it) - start));
                Request::new(&offsets, |lane| reached.at(lanes.start + lane) != 0)
            });
            samples.executions.push(requests.collect());
        }
        // A clamp may hide the distance in some passes.
        samples.across = [0, 1, 2].map(|dimension| {
            let each = kept.iter().map(|it| it.0.at(self.lanes + dimension).abs_diff(it.0.at(0)));
            each.filter(|&it| it > 0).min().unwrap_or(0)
        });
        let steps = kept.windows(2).map(|it| it[0].0.at(0).abs_diff(it[1].0.at(0)));
        samples.step = steps.filter(|&it| it > 0).min();
        Some(samples)
    }
}

fn is_path(trace: &Trace, guard: &Guard) -> bool {
    guard.written.is_some() && !trace.dependencies(guard.condition).intersects(Dependencies::INPUT)
}

/// Whether a condition parts the lanes alike all over the range, as `id % 2` does. One such as
/// `x < y` does so only in the few groups on an edge, and `get_local_id(0) == 0` picks a leader.
fn is_periodic(trace: &Trace, condition: Term) -> bool {
    const MOST_STEPS: usize = 64;
    let mut pending = vec![condition];
    for _ in 0..MOST_STEPS {
        let Some(term) = pending.pop() else { return true };
        match trace.terms[term] {
            Node::Not(inner) => pending.push(inner),
            Node::Binary(Op::Equal, _, id, _)
                if matches!(trace.terms[trace.terms.unconverted(id)], Node::Query(..)) =>
            {
                return false;
            }
            _ if !trace.dependencies(term).intersects(Dependencies::GROUP_IDS) => {}
            Node::Binary(Op::Remainder | Op::BitAnd, _, a, b)
                if [a, b].iter().any(|&it| {
                    trace.terms.as_constant(it).is_none_or(|period| (0..=256).contains(&period))
                        && !trace.dependencies(it).intersects(Dependencies::IDS)
                }) => {}
            Node::Query(..) | Node::Carried { .. } => return false,
            node => pending.extend(node.operands()),
        }
    }
    false
}

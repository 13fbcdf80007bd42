//! The ways from one access to another within a group on which no barrier is passed.
//!
//! Barriers are taken to be reached by all work-items or none, which `divergence` checks. So either
//! work-item's view of a barrier's guard will do.

use std::ops::Range;

use cllint_flow::algebra::Formula;
use cllint_flow::budgets;
use cllint_flow::symbolic::{Moment, Symbolic, Who};
use cllint_flow::trace::{GuardId, LoopId, Phase, Scope};

/// Something that orders the accesses before it and after it.
#[derive(Clone, Copy)]
pub(super) struct Blocker {
    /// It is the event with this index, or stands just before that.
    pub position: usize,
    /// `None` if it counts as passed whatever its guard.
    pub guard: Option<GuardId>,
    pub within: Option<LoopId>,
    pub scope: Scope,
    pub phase: Phase,
}

pub(super) struct Path {
    /// Of the first access and of the second.
    pub moments: [Moment; 2],
    /// What must hold for no barrier to be passed.
    pub conditions: Vec<Formula>,
    /// The positions that it goes over.
    pub stretches: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// Both are in the same iteration of each loop around both.
    Forward,
    /// The second is in the next iteration of the loop at this depth, or in a later one.
    Next(usize),
    Later(usize),
}

/// The paths from the first work-item's event `from` to its neighbour's `to`: those that go around a
/// loop, or else the direct one. `blockers` are sorted.
pub(super) fn between(
    symbolic: &mut Symbolic<'_>,
    blockers: &[Blocker],
    [from, to]: [usize; 2],
    wraps: bool,
) -> Vec<Path> {
    let trace = symbolic.trace;
    let nests = [from, to].map(|it| trace.nest(trace.events[it].within));
    // A loop without barriers orders nothing, so its iterations need not be told apart.
    let is_ordering =
        |(a, b): &(&LoopId, &LoopId)| a == b && !inside(blockers, &trace[**a].events).is_empty();
    let common = nests[0].iter().zip(&nests[1]).take_while(is_ordering).count();
    let orders = match wraps {
        true => (0..common).rev().flat_map(|it| [Order::Next(it), Order::Later(it)]).collect(),
        false => vec![Order::Forward],
    };
    let follow = |order| {
        let path = Path {
            moments: [symbolic.start(Who::First); 2],
            conditions: Vec::new(),
            stretches: Vec::new(),
        };
        let mut follower = Follower { symbolic, blockers, path, has_arrived: false };
        follower.follow([from, to], [&nests[0], &nests[1]], common, order)?;
        Some(follower.path)
    };
    orders.into_iter().filter_map(follow).collect()
}

fn inside<'a>(blockers: &'a [Blocker], stretch: &Range<usize>) -> &'a [Blocker] {
    let [start, end] =
        [stretch.start, stretch.end].map(|at| blockers.partition_point(|it| it.position < at));
    &blockers[start..end.max(start)]
}

/// Its functions yield `None` once a barrier is passed for certain.
struct Follower<'s, 'a> {
    symbolic: &'s mut Symbolic<'a>,
    blockers: &'s [Blocker],
    path: Path,
    /// Whether the first half of a split barrier has been passed.
    has_arrived: bool,
}

impl Follower<'_, '_> {
    fn follow(
        &mut self,
        [from, to]: [usize; 2],
        nests: [&[LoopId]; 2],
        common: usize,
        order: Order,
    ) -> Option<()> {
        let trace = self.symbolic.trace;
        let guards = [from, to].map(|it| trace.events[it].guard);
        let shared = match order {
            Order::Forward => common,
            Order::Next(depth) | Order::Later(depth) => depth + 1,
        };
        let first = self.symbolic.anywhere_in(Who::First, trace.events[from].within);
        let (level, mut position) = self.leave(first, &nests[0][shared..], from + 1, guards[0])?;
        let mut second = self.symbolic.beside(level, Who::Neighbour);
        let mut known = &guards[..];
        if order != Order::Forward {
            let of = nests[0][shared - 1];
            let repeated = &trace[of];
            self.pass(position..repeated.events.end, second, &[guards[0], repeated.repeats], None)?;
            second = self.symbolic.successor(second);
            if let Order::Later(_) = order {
                self.pass(repeated.events.clone(), second, &[repeated.repeats], None)?;
                let [earlier, later] =
                    [Who::First, Who::Neighbour].map(|it| self.symbolic.counter(it, of));
                self.path.conditions.push(Formula::at_most(&(earlier + 2), &later));
                second = self.symbolic.enter(self.symbolic.outside(second), of, later);
            }
            (position, known) = (repeated.events.start, &guards[1..]);
        }
        for &of in &nests[1][shared..] {
            let repeated = &trace[of];
            self.pass(position..repeated.events.start, second, known, None)?;
            let is_first = Formula::equal(&self.symbolic.counter(Who::Neighbour, of), &0.into());
            let at_start = self.symbolic.enter(second, of, 0.into());
            self.pass(repeated.events.clone(), at_start, &[repeated.repeats], Some(is_first))?;
            (second, position, known) =
                (self.symbolic.descend(second, &[of]), repeated.events.start, &guards[1..]);
        }
        self.path.moments = [first, second];
        self.pass(position..to + 1, second, known, None)
    }

    /// Goes to the end of each of these loops, innermost first. Yields where that leads.
    fn leave(
        &mut self,
        mut moment: Moment,
        nest: &[LoopId],
        mut position: usize,
        guard: GuardId,
    ) -> Option<(Moment, usize)> {
        let trace = self.symbolic.trace;
        for &of in nest.iter().rev() {
            let events = trace[of].events.clone();
            self.pass(position..events.end, moment, &[guard], None)?;
            if !inside(self.blockers, &events).is_empty() {
                let (next, entry) =
                    (self.symbolic.successor(moment), trace.events[events.start - 1].guard);
                self.pass(events.clone(), next, &[entry], Some(Formula::FALSE))?;
            }
            (moment, position) = (self.symbolic.outside(moment), events.end);
        }
        Some((moment, position))
    }

    /// Goes over a stretch under guards that are `known` to hold. With `unless`, it is an iteration
    /// that need not happen.
    fn pass(
        &mut self,
        stretch: Range<usize>,
        moment: Moment,
        known: &[GuardId],
        unless: Option<Formula>,
    ) -> Option<()> {
        let trace = self.symbolic.trace;
        let depth = self.symbolic.iterations(moment).count();
        for blocker in inside(self.blockers, &stretch) {
            let missed = match blocker.guard {
                Some(guard) if known.iter().any(|&it| trace.implies(it, guard)) => Formula::FALSE,
                // The barrier of a loop that is left for good is not passed again.
                None if unless.is_some() => continue,
                None => Formula::FALSE,
                Some(_) if self.path.conditions.len() > budgets::BARRIERS_ON_A_PATH => continue,
                Some(guard) => {
                    let nest = trace.nest(blocker.within);
                    let deeper = nest.iter().skip(depth);
                    let at =
                        deeper.fold(moment, |outer, &of| self.symbolic.enter(outer, of, 0.into()));
                    self.symbolic.missed(guard, known[known.len() - 1], at)
                }
            };
            let mut open = Formula::any([missed].into_iter().chain(unless.clone()));
            match blocker.phase {
                Phase::Arrive => {
                    self.has_arrived |= open == Formula::FALSE;
                    continue;
                }
                Phase::Wait if !self.has_arrived => continue,
                _ => {}
            }
            if blocker.scope == Scope::SubGroup {
                open = Formula::any([open, self.symbolic.in_one_sub_group().negated()]);
            }
            match open {
                Formula::Constant(false) => return None,
                Formula::Constant(true) => {}
                _ if self.path.conditions.contains(&open) => {}
                _ => self.path.conditions.push(open),
            }
        }
        if unless.is_none() {
            self.path.stretches.push(stretch);
        }
        Some(())
    }
}

//! Two work-items that part at a condition, confirmed by a replay of the collective.

use cllint_flow::algebra::{Formula, Monomial, Polynomial, Var};
use cllint_flow::arithmetic::Op;
use cllint_flow::budgets;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::{Assumed, Benefit, Condition, Outcome, granted, rounds};
use cllint_flow::replay::{Lanes, Observer, Replay, UNKNOWN, is_true};
use cllint_flow::scenario::{Inputs, Scenario};
use cllint_flow::symbolic::{Meaning, Who};
use cllint_flow::term::{Node, Query, Term};
use cllint_flow::trace::{Loop, LoopId, Scope, Trace};
use rustc_hash::FxHashSet;

use super::search::{Finder, Suspect, differing};

/// No device has narrower sub-groups, so what parts these parts any.
const NARROWEST_SUB_GROUP: u32 = 4;

impl Finder<'_> {
    pub(super) fn witness(&mut self, suspect: Suspect, index: usize) -> Option<Assumed> {
        let (trace, event) = (self.trace, &self.trace.events[index]);
        if !trace.dependencies(suspect.term).intersects(differing(suspect.scope)) {
            return None;
        }
        let [premises, parting] = self.parting(suspect);
        let moment = self.inquiry.symbolic.anywhere_in(Who::First, event.within);
        // A condition at the end of a loop matters to the next iteration, and so is no part of this guard.
        let is_on_the_way =
            trace.implies(event.guard, suspect.under) && suspect.term <= trace.reached(event);
        let awaited = suspect.within.filter(|_| !is_on_the_way && suspect.argument.is_none());
        let reached = match is_on_the_way {
            true => self.inquiry.symbolic.reached(event.guard, moment),
            false => Formula::TRUE,
        };
        let sub_group = if suspect.scope == Scope::SubGroup {
            NARROWEST_SUB_GROUP
        } else {
            self.inquiry.shape.sub_group
        };
        let mut benefits = self.inquiry.shape_benefits(Some(sub_group));
        benefits.extend(self.idle_checks());
        let tiles = self.tiles(suspect);
        benefits.extend(tiles.iter().cloned().map(Benefit::demand));
        let chosen = self.inquiry.reconcile(&[premises.clone(), reached.clone()], &benefits);
        for (lifted, condition) in rounds(&benefits, &chosen) {
            let mut conditions = granted(&benefits, &chosen, lifted);
            conditions.extend([premises.clone(), parting.clone(), reached.clone()]);
            let scenarios = match self.inquiry.search(&conditions, Who::Neighbour) {
                Outcome::Possible(scenario) => vec![scenario.clone(), scenario.widened(trace)],
                // The guessed launch knows nothing of tiles.
                Outcome::Undecided if lifted.is_none() && tiles.is_empty() => {
                    let guess = Scenario {
                        sub_group: trace.launch.sub_group.map_or(sub_group, |it| it as u32),
                        ..self.inquiry.first_group()
                    };
                    vec![Scenario { inputs: Inputs::PowersOfTwo(1), ..guess.clone() }, guess]
                }
                _ => continue,
            };
            for scenario in scenarios {
                let scenario = Scenario { finds_keys: true, ..scenario };
                let mut watcher =
                    Watcher { suspect, awaited, is_reached: false, has_parted: false };
                self.inquiry.replay(&scenario, &[index], &mut watcher);
                if watcher.has_parted
                    && awaited.is_none_or(|it| self.may_return(&scenario, suspect, it, index))
                {
                    return Some(self.inquiry.assumed(&scenario, condition));
                }
            }
        }
        None
    }

    /// Whether the work-items that stay in a loop may get to the collective again. If none does,
    /// nobody misses those that leave.
    fn may_return(
        &mut self,
        scenario: &Scenario,
        suspect: Suspect,
        of: LoopId,
        index: usize,
    ) -> bool {
        let mut staying = scenario.clone();
        staying.values.insert(self.trace.terms[suspect.term], 1);
        let mut visits = Visits { running: self.trace.loops[of].running, count: 0 };
        self.inquiry.replay(&staying, &[index], &mut visits);
        // With no visit, the budget is spent.
        visits.count != 1
    }

    /// In `group * TILE + l * STEP`, the host sees to it that a group's work-items stay in their tile.
    fn tiles(&mut self, suspect: Suspect) -> Vec<Formula> {
        let symbolic = &mut self.inquiry.symbolic;
        let moment = symbolic.anywhere_in(Who::First, suspect.within);
        let (condition, mut tiles) = (symbolic.truth(suspect.term, moment), Vec::new());
        let single = |it: &Polynomial| Some(Monomial::of(it.variables().next()?));
        let is_input = |it: &Polynomial| {
            let sources = symbolic.sources(it);
            let is_input = |&it: &Var| matches!(symbolic.meaning(it), Meaning::Input(_));
            !sources.is_empty() && sources.iter().all(is_input)
        };
        condition.visit_inequalities(&mut |value| {
            for dimension in 0..3 {
                let ids = symbolic.ids(Who::First);
                let [Some(group), Some(local)] =
                    [&ids.group, &ids.local].map(|it| single(&it[dimension]))
                else {
                    continue;
                };
                let (width, step) = (value.split(group).0, value.split(local).0);
                if is_input(&width) && !step.terms.is_empty() {
                    let sign = width.terms[0].1.signum();
                    let (width, step) = (width.scaled(sign), step.scaled(sign));
                    let all = &step * &symbolic.sizes.local[dimension];
                    tiles.extend([Formula::less(&0.into(), &step), Formula::at_most(&all, &width)]);
                }
            }
        });
        tiles
    }

    /// A check of a global id that places no data is boilerplate, which an exact range never fails.
    fn idle_checks(&mut self) -> Vec<Benefit> {
        let (terms, placing) = (&self.trace.terms, self.inquiry.shape.placing);
        let mut benefits = Vec::new();
        for term in (0..terms.count().min(8 * budgets::HINTS)).map(Term::new) {
            if let Node::Binary(Op::Less, _, id, limit) = terms[term]
                && let Node::Query(Query::GlobalId, dimension) = terms[terms.unconverted(id)]
                && placing.intersects(Dependencies::GROUP_IDS)
                && !placing.intersects(Dependencies::group_id(dimension.into()))
                && terms.dependencies(limit) == Dependencies::ARGUMENT
            {
                let (symbolic, dimension) = (&mut self.inquiry.symbolic, usize::from(dimension));
                let start = symbolic.start(Who::First);
                let limit = symbolic.value(limit, start);
                let fits = Formula::at_most(&symbolic.sizes.global[dimension], &limit);
                benefits.push(Benefit::doubt(
                    fits,
                    Condition::ExactRange(dimension),
                    Formula::TRUE,
                ));
            }
        }
        benefits
    }
}

struct Watcher {
    suspect: Suspect,
    /// The loop whose iteration must end before the suspect has a value, as it follows the collective.
    awaited: Option<LoopId>,
    is_reached: bool,
    has_parted: bool,
}

impl Observer for Watcher {
    fn observe(&mut self, replay: &mut Replay<'_>, _: usize, reached: &Lanes) {
        if !reached.any(|it| it != 0) {
            return;
        }
        self.is_reached = true;
        let (Suspect { term, scope, argument, .. }, scenario) = (self.suspect, replay.scenario);
        let values = match argument {
            Some(_) => reached.select(&replay.value(term), &Lanes::UNKNOWN),
            None => reached.map(|it| if is_true(it) { 1 } else { it }),
        };
        let team = |lane: usize| match scope {
            Scope::WorkGroup => 0,
            Scope::SubGroup => scenario.answer(Query::SubGroupId, 0, &scenario.items[lane]),
        };
        let differ = |lane: usize| {
            let [a, b] = [lane - 1, lane].map(|it| values.at(it));
            team(lane - 1) == team(lane) && a != b && a != UNKNOWN && b != UNKNOWN
        };
        if (1..scenario.items.len()).any(differ)
            || self.awaited.is_none() && self.differs_unseen(replay)
        {
            self.part(replay);
        }
    }

    fn end_iteration(&mut self, replay: &mut Replay<'_>, repeated: &Loop, _: bool) {
        let trace = replay.trace;
        if self.awaited.is_some_and(|it| trace.loops[it].running == repeated.running)
            && self.is_reached
            && replay.value(trace[self.suspect.under].holds).any(|it| it != 0)
            && self.differs_unseen(replay)
        {
            self.part(replay);
        }
    }
}

impl Watcher {
    fn part(&mut self, replay: &mut Replay<'_>) {
        self.has_parted = true;
        replay.stop();
    }

    /// What a replay cannot compute, such as an atomic function's result, differs as its sources do.
    fn differs_unseen(&self, replay: &mut Replay<'_>) -> bool {
        let (Suspect { term, scope, .. }, size) = (self.suspect, replay.scenario.size);
        let dependencies = replay.trace.dependencies(term);
        let has_own_source = dependencies.intersects(Dependencies::DIFFERS_IN_SUB_GROUP)
            || scope == Scope::WorkGroup
                && (0..3)
                    .any(|it| size[it] > 1 && dependencies.intersects(Dependencies::local_id(it)));
        has_own_source
            && replay.value(term).any(|it| it == UNKNOWN)
            && sources_differ(replay, term, scope)
    }
}

/// Counts how often a collective may be reached. Iterations of its loop that were not run count too.
struct Visits {
    running: Term,
    count: usize,
}

impl Observer for Visits {
    fn observe(&mut self, replay: &mut Replay<'_>, _: usize, reached: &Lanes) {
        self.count += usize::from(reached.any(|it| it != 0));
        if self.count > 1 {
            replay.stop();
        }
    }

    fn skip(&mut self, _: &Trace, skipped: &Loop) {
        self.count += usize::from(skipped.running == self.running);
    }
}

/// Follows a value that is not known back to those that are. `s[l / 32]` is the same in a group of 32.
fn sources_differ(replay: &mut Replay<'_>, term: Term, scope: Scope) -> bool {
    let (trace, mut pending, mut seen) = (replay.trace, vec![term], FxHashSet::default());
    while let Some(term) = pending.pop() {
        if !trace.dependencies(term).intersects(differing(scope)) || !seen.insert(term) {
            continue;
        }
        let (value, operands) = (replay.value(term), trace.terms[term].operands());
        replay.spend(value.values().len());
        match value.any(|it| it == UNKNOWN) {
            true if !operands.is_empty() => pending.extend(operands),
            false if !value.any(|it| it != value.at(0)) => {}
            _ => return true,
        }
    }
    false
}

//! Solves for two work-items that collide in a launch of the kind that the author had in mind, and
//! confirms that with a replay.

use cllint_flow::algebra::{Formula, Polynomial, Var};
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::{Benefit, Condition, Outcome, granted, rounds};
use cllint_flow::scenario::{Inputs, Scenario};
use cllint_flow::symbolic::Who;
use cllint_flow::term::{Node, ObjectId, Query};

use super::blockers::Purpose;
use super::collision::{is_harmful, overlap, place};
use super::layout::{
    Strides, holds_for_any_data, may_permute, proportion_benefits, row_benefits, split_by_strides,
};
use super::paths::Path;
use super::watcher::{Collision, Watcher};
use super::{Finder, Use};

pub(super) struct Witness {
    pub collision: Collision,
    pub scenario: Scenario,
    pub condition: Option<Condition>,
    pub path: Path,
}

/// Whether two accesses can collide on one path, with the benefits that apply to them.
pub(super) struct Question {
    places: [[Polynomial; 3]; 2],
    guards: [Formula; 2],
    strides: Strides,
    /// Those of the strides come first.
    benefits: Vec<Benefit>,
    chosen: Vec<Option<usize>>,
    /// Whether the guessed launch may put more into a row than it has room for.
    has_rows: bool,
    /// What the data must be like, whatever the launch.
    condition: Option<Condition>,
}

impl Finder<'_, '_> {
    pub(super) fn witness(
        &mut self,
        pair: [&Use<'_>; 2],
        other: Who,
        wraps: bool,
    ) -> Option<Witness> {
        let mut has_searched_widely = false;
        let mut doubtful = None;
        for path in self.paths(pair, other, wraps, Purpose::Witness) {
            let Some(question) = self.question(pair, &path) else { continue };
            let mut found = None;
            for (lifted, condition) in rounds(&question.benefits, &question.chosen) {
                let condition = question.condition.or(condition);
                if condition.is_some()
                    && (doubtful.is_some() || self.skips_doubts_about(pair[0].object))
                {
                    break;
                }
                if condition.is_some()
                    && self.findings.races.iter().any(|it| it.assumed.condition == condition)
                {
                    continue;
                }
                let is_wide = lifted.is_some() || !has_searched_widely;
                let outcome = self.answer(pair, &path, &question, lifted);
                has_searched_widely |= lifted.is_none() && !matches!(outcome, Outcome::Impossible);
                let scenarios = match outcome {
                    Outcome::Possible(scenario) if is_wide => {
                        vec![scenario.clone(), scenario.widened(self.trace)]
                    }
                    Outcome::Possible(scenario) => vec![scenario],
                    Outcome::Undecided if is_wide && lifted.is_none() && !question.has_rows => {
                        self.guessed_scenarios(other)
                    }
                    _ => continue,
                };
                let large = question.strides.large(&question.chosen, lifted);
                let confirm = |it: Scenario| {
                    Some((
                        self.confirm(pair, other, &it, &large, question.strides.limit)?,
                        it,
                        condition,
                    ))
                };
                found = scenarios.into_iter().find_map(confirm);
                if found.is_some() {
                    break;
                }
            }
            let Some((collision, scenario, condition)) = found else { continue };
            let witness = Some(Witness { collision, scenario, condition, path });
            if condition.is_none() {
                return witness;
            }
            doubtful = witness;
        }
        doubtful
    }

    /// `None` if they cannot collide, or only for some meaning of the data.
    pub(super) fn question(&mut self, pair: [&Use<'_>; 2], path: &Path) -> Option<Question> {
        let written = self.written_offsets(pair[0].object);
        let symbolic = &mut self.inquiry.symbolic;
        let places = [0, 1].map(|side| place(symbolic, pair[side], path.moments[side]));
        let sizes = pair.map(|it| it.access.size.into());
        if overlap(symbolic, &(&places[0][0] - &places[1][0]), sizes).0 == Formula::FALSE
            || !holds_for_any_data(symbolic, pair, &places)
        {
            return None;
        }
        let guards =
            [0, 1].map(|side| symbolic.reached(pair[side].event.guard, path.moments[side]));
        let strides = Strides::of(symbolic, &places, &written);
        let rows = row_benefits(symbolic, [&places[0][0], &places[1][0]], &written);
        let local_ids =
            [Who::First, Who::Neighbour, Who::Stranger].map(|it| symbolic.ids(it).local.clone());
        let is_guessed =
            |it: Var| self.trace.has_groups && local_ids.iter().flatten().any(|id| id.has(it));
        let mut has_rows = false;
        for benefit in &rows {
            benefit.choices[0].visit_variables(&mut |it| has_rows |= !is_guessed(it));
        }
        let proportions = proportion_benefits(symbolic, &places[0][0], &self.inquiry.shape);
        let condition = may_permute(self.trace, pair).then_some(Condition::DistinctIndices);
        let shape = self.shape_benefits.get_or_init(|| self.benefits_of_shape());
        let benefits = [&strides.benefits[..], &proportions, shape, &rows].concat();
        let chosen = self.inquiry.reconcile(&guards, &benefits);
        Some(Question { places, guards, strides, benefits, chosen, has_rows, condition })
    }

    pub(super) fn answer(
        &mut self,
        pair: [&Use<'_>; 2],
        path: &Path,
        question: &Question,
        lifted: Option<usize>,
    ) -> Outcome {
        let (symbolic, [a, b]) = (&mut self.inquiry.symbolic, &question.places);
        let large = question.strides.large(&question.chosen, lifted);
        let [(rows, columns), row, slice] =
            [0, 1, 2].map(|it| split_by_strides(symbolic, &(&a[it] - &b[it]), &large));
        let (overlaps, is_aligned) =
            overlap(symbolic, &columns, pair.map(|it| it.access.size.into()));
        let mut conditions = vec![rows, overlaps];
        conditions.extend(
            [row, slice].map(|(rows, rest)| Formula::all([rows, Formula::equal(&rest, &0.into())])),
        );
        if conditions.contains(&Formula::FALSE) {
            return Outcome::Impossible;
        }
        let end = self.trace[pair[0].object].size.unwrap_or(1 << (ObjectId::BITS - 2));
        for offset in [&a[0], &b[0]] {
            conditions.extend([
                symbolic.variables.at_most(&0.into(), offset),
                symbolic.variables.less(offset, &i128::from(end).into()),
            ]);
        }
        conditions.push(is_harmful(symbolic, pair, path.moments, is_aligned));
        conditions.extend(question.guards.iter().chain(&path.conditions).cloned());
        conditions.extend(granted(&question.benefits, &question.chosen, lifted));
        let other = symbolic.who(path.moments[1]);
        self.inquiry.search(&conditions, other)
    }

    /// The launch has the guessed shape. A kernel that knows of sub-group barriers, but not which
    /// sub-group it is in, may be made for groups of one.
    fn benefits_of_shape(&self) -> Vec<Benefit> {
        let (trace, sizes) = (self.trace, &self.inquiry.symbolic.sizes);
        let asks_which = (0..trace.terms.count())
            .any(|it| matches!(trace.terms[it.into()], Node::Query(Query::SubGroupId, _)));
        let usual = self.inquiry.shape.sub_group;
        if !trace.has_sub_group_barrier() || asks_which {
            return self.inquiry.shape_benefits(Some(usual));
        }
        let items = &(&sizes.local[0] * &sizes.local[1]) * &sizes.local[2];
        let (is_one, is_usual) = (
            Formula::at_most(&items, &sizes.sub_group),
            Formula::equal(&sizes.sub_group, &i128::from(usual).into()),
        );
        let one =
            Benefit { choices: vec![is_one], doubt: Some((Condition::OneSubGroup, is_usual)) };
        let mut benefits = self.inquiry.shape_benefits(None);
        benefits.insert(0, one);
        benefits
    }

    /// Where the solver cannot tell, a replay of whole groups may.
    fn guessed_scenarios(&self, other: Who) -> Vec<Scenario> {
        let mut scenario = self.inquiry.first_group();
        if other == Who::Stranger {
            for dimension in (0..3).filter(|&it| self.inquiry.shape.group_count[it] > 1) {
                let next =
                    scenario.item([0; 3], std::array::from_fn(|it| u32::from(it == dimension)));
                scenario.items.extend(scenario.around(self.trace, next));
            }
        }
        vec![scenario]
    }

    /// A collision that rests on made-up inputs is chance, so it must recur with others.
    fn confirm(
        &mut self,
        pair: [&Use<'_>; 2],
        other: Who,
        scenario: &Scenario,
        large: &[Var],
        limit: i64,
    ) -> Option<Collision> {
        let collision = self.watch(pair, other, scenario)?;
        let terms = pair.iter().flat_map(|it| [it.access.address, self.trace.reached(it.event)]);
        let is_made_up = scenario.values.is_empty()
            && terms
                .map(|it| self.trace.dependencies(it))
                .any(|it| it.intersects(Dependencies::ARGUMENT));
        if large.is_empty() && !is_made_up {
            return Some(collision);
        }
        let inputs = Inputs::PowersOfTwo((limit as u64).next_power_of_two() as i64);
        let mut again = Scenario { inputs, ..scenario.clone() };
        // They keep their order, for the sake of guards such as `low < high`.
        let strides = self.inquiry.symbolic.inputs.iter().filter(|it| large.contains(&it.1));
        let mut strides =
            Vec::from_iter(strides.filter_map(|it| Some((*scenario.values.get(&it.0)?, it.0))));
        strides.sort_by_key(|it| it.0);
        for (rank, equal) in strides.chunk_by(|a, b| a.0 == b.0).enumerate() {
            again.values.extend(equal.iter().map(|it| (it.1, inputs.value(rank.min(3)))));
        }
        self.watch(pair, other, &again).and(Some(collision))
    }

    fn watch(&mut self, pair: [&Use<'_>; 2], other: Who, scenario: &Scenario) -> Option<Collision> {
        let mut wanted = vec![pair[0].index, pair[1].index];
        if other == Who::Neighbour {
            wanted.extend(&self.collectives);
        }
        wanted.extend(pair.iter().filter_map(|it| it.access.copy()));
        let mut watcher = Watcher::new(self.blockers, pair, other == Who::Stranger);
        self.inquiry.replay(scenario, &wanted, &mut watcher);
        watcher.collision
    }
}

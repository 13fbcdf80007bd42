//! Shows that two accesses never collide, in any launch that fits what is known.

use cllint_flow::algebra::{Formula, Polynomial};
use cllint_flow::budgets;
use cllint_flow::symbolic::Who;
use cllint_flow::trace::GuardId;

use super::blockers::Purpose;
use super::collision::{is_harmful, is_in_object, overlap, place};
use super::paths::Path;
use super::{Finder, Use};

impl Finder<'_, '_> {
    fn are_clusters_apart(&mut self, pair: [&Use<'_>; 2], other: Who) -> bool {
        let key = |other| (pair[0].cluster, pair[1].cluster, other);
        if let Some(&known) = self.are_apart.get(&key(other)) {
            return known;
        }
        // Most addresses in `global` memory follow the global ids, so that groups do not matter.
        let sources = self.inquiry.symbolic.sources(&pair[0].offset);
        let ids = &self.inquiry.symbolic.ids(Who::First).local;
        let has_local_ids =
            ids.iter().flat_map(Polynomial::variables).any(|it| sources.contains(&it));
        if other == Who::Stranger && !has_local_ids && !pair.iter().any(|it| it.access.is_copy()) {
            let distinct = self.inquiry.symbolic.differ_in_global_id();
            if self.never_overlap(pair, other, distinct) {
                self.are_apart.extend([Who::Stranger, Who::Neighbour].map(|it| (key(it), true)));
                return true;
            }
        }
        let has_copy = other == Who::Neighbour && pair.iter().any(|it| it.access.is_copy());
        let distinct =
            if has_copy { Formula::TRUE } else { self.inquiry.symbolic.are_distinct(other) };
        let are_apart = self.never_overlap(pair, other, distinct);
        self.are_apart.insert(key(other), are_apart);
        are_apart
    }

    fn never_overlap(&mut self, pair: [&Use<'_>; 2], other: Who, distinct: Formula) -> bool {
        let (symbolic, uses) = (&mut self.inquiry.symbolic, self.uses);
        let clusters = pair.map(|it| &self.clusters[it.cluster]);
        let moments = [(0, Who::First), (1, other)]
            .map(|(side, who)| symbolic.anywhere_in(who, pair[side].event.within));
        let [a, b] =
            [0, 1].map(|side| place(symbolic, &uses[clusters[side].sample], moments[side]));
        let distance = (&a[0] - &b[0]) + (clusters[0].start - clusters[1].start);
        let (overlaps, _) = overlap(symbolic, &distance, clusters.map(|it| it.end - it.start));
        let mut conditions =
            vec![overlaps, Formula::equal(&a[1], &b[1]), Formula::equal(&a[2], &b[2]), distinct];
        let guards = clusters.map(|it| it.guard);
        // Without a bound, `y * width + x` is hopeless.
        if distance.is_linear() && self.refutes(&conditions) {
            return true;
        }
        if distance.is_linear() && guards == [GuardId::ALWAYS; 2] {
            return false;
        }
        conditions
            .extend([0, 1].map(|side| self.inquiry.symbolic.reached(guards[side], moments[side])));
        self.refutes(&conditions)
    }

    /// Once the kernel cannot be free, a proof is only worth what it saves of the search.
    fn refutes(&mut self, conditions: &[Formula]) -> bool {
        let most =
            if self.obstacle.is_some() { budgets::STEPS_OF_A_GLANCE } else { budgets::STEPS / 2 };
        self.inquiry.proves_impossible_within(conditions, most)
    }

    pub(super) fn is_proved(&mut self, pair: [&Use<'_>; 2], other: Who, wraps: bool) -> bool {
        let paths = self.paths(pair, other, wraps, Purpose::Proof);
        paths.is_empty()
            || self.are_clusters_apart(pair, other)
            // Once one pair has failed the kernel is not free, and the search is the cheaper filter.
            || self.obstacle.is_none() && paths.iter().all(|path| self.is_closed(pair, path))
    }

    fn is_closed(&mut self, pair: [&Use<'_>; 2], path: &Path) -> bool {
        let symbolic = &mut self.inquiry.symbolic;
        let [a, b]: [[Polynomial; 3]; 2] =
            [0, 1].map(|side| place(symbolic, pair[side], path.moments[side]));
        let (overlaps, is_aligned) =
            overlap(symbolic, &(&a[0] - &b[0]), pair.map(|it| it.access.size.into()));
        let mut conditions =
            vec![overlaps, Formula::equal(&a[1], &b[1]), Formula::equal(&a[2], &b[2])];
        if conditions.contains(&Formula::FALSE) {
            return true;
        }
        if pair.iter().any(|it| it.has_other_targets) {
            conditions.push(is_in_object(symbolic, &a[0]));
        }
        conditions.push(is_harmful(symbolic, pair, path.moments, is_aligned));
        conditions.extend(
            [0, 1].map(|side| symbolic.reached(pair[side].event.guard, path.moments[side])),
        );
        conditions.extend_from_slice(&path.conditions);
        self.inquiry.proves_impossible(&conditions)
    }
}

//! Finds a place where one barrier removes a race.

use cllint_base::token::TokenId;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::Outcome;
use cllint_flow::trace::{Phase, Point, Scope};

use super::blockers::Purpose;
use super::paths::{Blocker, Path};
use super::{Finder, Use};

const MOST_POINTS: usize = 3;

impl Finder<'_, '_> {
    /// The first token of a statement that all work-items reach. With a barrier before it, the solver
    /// finds no race on either of the two accesses.
    pub(super) fn place_for_barrier(
        &mut self,
        pair: [&Use<'_>; 2],
        path: &Path,
    ) -> Option<TokenId> {
        let trace = self.trace;
        let is_on_path = |point: &&Point| {
            path.stretches.iter().any(|it| it.contains(&point.event))
                && point.within.is_none_or(|it| point.event < trace[it].events.end)
                && !trace
                    .dependencies(trace[point.guard].holds)
                    .intersects(Dependencies::VARIES_IN_GROUP)
        };
        let mut points = Vec::from_iter(trace.points.iter().filter(is_on_path));
        // The nearest before the second access also serves whatever else was written up to there.
        points
            .sort_by_key(|it| (it.event > pair[1].index, std::cmp::Reverse((it.event, it.token))));
        points
            .into_iter()
            .take(MOST_POINTS)
            .find(|point| self.mends(pair, point))
            .map(|it| it.token)
    }

    fn mends(&mut self, pair: [&Use<'_>; 2], point: &Point) -> bool {
        let Point { event, guard, within, .. } = *point;
        let trial = Blocker {
            position: event,
            guard: Some(guard),
            within,
            scope: Scope::WorkGroup,
            phase: Phase::Whole,
        };
        let mended = std::mem::replace(&mut self.imagined, vec![trial]);
        let uses = self.uses;
        let rivals = uses.iter().filter(|it| it.object == pair[0].object);
        let mut pairs = rivals
            .flat_map(|rival| pair.into_iter().flat_map(move |own| [[own, rival], [rival, own]]));
        let mends = pairs.all(|pair| !pair[0].conflicts_with(pair[1]) || self.is_safe(pair));
        self.imagined = mended;
        mends
    }

    fn is_safe(&mut self, pair: [&Use<'_>; 2]) -> bool {
        self.relations(pair).into_iter().all(|(other, wraps)| {
            self.paths(pair, other, wraps, Purpose::Witness).iter().all(|path| {
                let question = self.question(pair, path);
                question.is_none_or(|it| {
                    matches!(self.answer(pair, path, &it, None), Outcome::Impossible)
                })
            })
        })
    }
}

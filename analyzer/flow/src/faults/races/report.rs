//! Turns a witness into a race, a weak fence or the early use of a copy.

use cllint_front::types::Space;

use super::paths::Blocker;
use super::witness::Witness;
use super::{Finder, Race, Side, Use};
use crate::faults::copies::CopyFault;
use crate::faults::fences::WeakFence;
use crate::trace::{Phase, Scope};

impl<'i, 'a> Finder<'i, 'a> {
    pub(super) fn report(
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

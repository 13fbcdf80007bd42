//! Which collectives order the accesses to an object.

use cllint_flow::copies::Copies;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::trace::{Collective, CollectiveKind, Phase, Scope, Trace};

use super::paths::Blocker;

/// A proof counts only what orders for certain. A witness must get past whatever may.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Proof,
    Witness,
}

/// What has to pass after an access before another is safe.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Needs {
    /// A barrier with this flag.
    Fence(i64),
    /// The wait for the copy that is this event.
    Wait(usize),
}

pub(super) struct Blockers<'a> {
    pub trace: &'a Trace,
    pub copies: Copies<'a>,
    /// The collectives that diverge, sorted. They count as working, as they have their own finding.
    pub divergent: Vec<usize>,
}

impl Blockers<'_> {
    pub fn all(&self, needs: Needs, purpose: Purpose) -> Vec<Blocker> {
        let collectives = self.trace.collectives();
        collectives.filter_map(|(index, _, it)| self.of(index, it, needs, purpose)).collect()
    }

    pub fn of(
        &self,
        position: usize,
        collective: &Collective,
        needs: Needs,
        purpose: Purpose,
    ) -> Option<Blocker> {
        let (trace, event) = (self.trace, &self.trace.events[position]);
        let is_witness = purpose == Purpose::Witness;
        let orders = match (&collective.kind, needs) {
            (CollectiveKind::Barrier(flags, _), Needs::Fence(flag)) => {
                trace.terms.as_constant(*flags).map_or(is_witness, |it| it & flag != 0)
            }
            (CollectiveKind::Wait(wait), Needs::Wait(copy)) => {
                self.copies.is_finished_by(copy, wait).unwrap_or(is_witness)
            }
            // The specification does not say that `work_group_reduce_add` orders memory, yet it does.
            (CollectiveKind::Other | CollectiveKind::Hidden, _) => {
                is_witness && collective.scope == Scope::WorkGroup
            }
            _ => false,
        };
        if !orders {
            return None;
        }
        // A replay can only make up the result of a comparison of floats.
        let is_tossed = trace.dependencies(trace.reached(event)).intersects(Dependencies::OPAQUE);
        let counts_anyway =
            is_witness && (is_tossed || self.divergent.binary_search(&position).is_ok());
        let phase = match collective.kind {
            CollectiveKind::Barrier(_, phase) => phase,
            _ => Phase::Whole,
        };
        let guard = if counts_anyway { None } else { Some(event.guard) };
        Some(Blocker { position, guard, within: event.within, scope: collective.scope, phase })
    }
}

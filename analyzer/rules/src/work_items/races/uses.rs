//! The accesses that may take part in a race.

use std::cell::LazyCell;

use cllint_flow::algebra::Polynomial;
use cllint_flow::inquiry::Inquiry;
use cllint_flow::replay::Hidden;
use cllint_flow::symbolic::Who;
use cllint_flow::term::ObjectId;
use cllint_flow::trace::{Access, AccessKind, Event, GuardId, Trace};
use cllint_front::types::Space;
use rustc_hash::FxHashMap;

use super::blockers::Needs;
use super::collision;

/// An access to one of the objects that its pointer may lead into.
pub(super) struct Use<'a> {
    pub index: usize,
    pub event: &'a Event,
    pub access: &'a Access,
    pub object: ObjectId,
    pub has_other_targets: bool,
    /// Where the first work-item goes.
    pub offset: Polynomial,
    pub cluster: usize,
    /// The number of collectives before it.
    pub interval: usize,
    /// No replay can confirm a race on it.
    pub is_hidden: bool,
}

impl Use<'_> {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let is_atomic =
            |it: &Self| matches!(it.access.kind, AccessKind::Atomic | AccessKind::AtomicRead);
        (self.access.kind.writes() || other.access.kind.writes())
            && !(is_atomic(self) && is_atomic(other))
    }

    pub fn needs(&self, trace: &Trace) -> Needs {
        self.access.copy().map_or(Needs::Fence(trace.fence_for(self.object)), Needs::Wait)
    }
}

/// Accesses in one loop whose addresses differ by constants, such as those to a struct's members.
/// They are first tried as one wide access, which saves asking about each pair.
pub(super) struct Cluster {
    /// One of them, as an index into the uses.
    pub sample: usize,
    /// The bytes that they span, from the start of the sample.
    pub start: i128,
    pub end: i128,
    pub guard: GuardId,
    /// As indices into the uses, in order.
    pub members: Vec<usize>,
}

/// The accesses to the objects that are written, and their clusters.
pub(super) fn uses<'a>(
    inquiry: &mut Inquiry<'a>,
    collectives: &[usize],
) -> (Vec<Use<'a>>, Vec<Cluster>) {
    let (trace, symbolic) = (inquiry.trace, &mut inquiry.symbolic);
    let targets = |access: &Access| {
        trace.terms.targets(access.address).filter(|_| access.size > 0).unwrap_or_default()
    };
    let mut is_written = vec![false; trace.objects.len()];
    for object in trace.accesses().filter(|it| it.2.kind.writes()).flat_map(|it| targets(it.2)) {
        is_written[object.index()] = matches!(trace[object].space, Space::Local | Space::Global);
    }
    let hidden = LazyCell::new(|| Hidden::of(trace));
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
                is_hidden: hidden.hides(trace, event, access),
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
                let (sample, guard) = (uses.len(), event.guard);
                clusters.push(Cluster { sample, start: 0, end: 0, guard, members: Vec::new() });
            }
            let cluster: &mut Cluster = &mut clusters[used.cluster];
            let start =
                uses.get(cluster.sample).map_or(0, |it| offset.constant - it.offset.constant);
            (cluster.start, cluster.end) =
                (cluster.start.min(start), cluster.end.max(start + i128::from(access.size)));
            cluster.guard = trace.common_guard(cluster.guard, event.guard);
            cluster.members.push(uses.len());
            uses.push(Use { offset, ..used });
        }
    }
    (uses, clusters)
}

//! The last group of a reduction: work-items beyond the end of the data store nothing in `local`
//! memory, and the others add up their elements all the same.

use cllint_flow::dependencies::Dependencies;
use cllint_flow::term::ObjectId;
use cllint_flow::trace::{AccessKind, CollectiveKind, Trace};
use cllint_front::types::Space;

use super::local_memory::{Hole, UnsetMemory};

pub(super) fn find(trace: &Trace, object: ObjectId) -> Option<UnsetMemory> {
    let mut accesses =
        trace.accesses().filter(|(.., it)| trace.terms.object(it.address) == Some(object));
    let ((_, filled, write), (at, used, read)) = (accesses.next()?, accesses.next()?);
    let has_copy =
        || trace.collectives().any(|(.., it)| matches!(it.kind, CollectiveKind::Copy(_)));
    if (write.kind, read.kind) != (AccessKind::Write, AccessKind::Read) || has_copy() {
        return None;
    }
    let check = trace.conditions(filled.guard).find(|guard| {
        let dependencies = trace.dependencies(guard.condition);
        dependencies.is_edge_check()
            && dependencies
                .intersects(trace.dependencies(write.address).intersection(Dependencies::LOCAL_IDS))
    })?;
    let is_blind = |dependencies: Dependencies| {
        !dependencies.intersects(Dependencies::INPUT | Dependencies::GROUP_IDS)
    };
    let position = trace.dependencies(read.address);
    let reads_all = position.intersects(Dependencies::LOCAL_IDS | Dependencies::LOOPS)
        && is_blind(position | trace.dependencies(trace.reached(used)));
    // Garbage does no harm if the same check keeps it from the results.
    let is_stored = trace.accesses().any(|(index, event, access)| {
        index > at
            && access.kind.writes()
            && trace.space_of(access.address) == Some(Space::Global)
            && is_blind(trace.dependencies(trace.reached(event)))
    });
    let hole = Hole::Tail(check.written.filter(|_| reads_all && is_stored)?);
    Some(UnsetMemory { site: used.site, object: trace[object].declared, hole })
}

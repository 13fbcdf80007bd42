//! The last group of a reduction: work-items beyond the end of the data store nothing in `local`
//! memory, and the others add up their elements all the same.

use super::{Hole, UnsetMemory};
use crate::flow::sources::Sources;
use crate::flow::term::ObjectId;
use crate::flow::trace::{AccessKind, CollectiveKind, Trace};
use crate::types::Space;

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
        let sources = trace.sources(guard.condition);
        sources.is_edge_check()
            && sources.any(trace.sources(write.address).only(Sources::LOCAL_IDS))
    })?;
    let is_blind = |sources: Sources| !sources.any(Sources::INPUT | Sources::GROUP_IDS);
    let position = trace.sources(read.address);
    let reads_all = position.any(Sources::LOCAL_IDS | Sources::LOOPS)
        && is_blind(position | trace.sources(trace.reached(used)));
    // Garbage does no harm if the same check keeps it from the results.
    let is_stored = trace.accesses().any(|(index, event, access)| {
        index > at
            && access.kind.writes()
            && trace.space_of(access.address) == Some(Space::Global)
            && is_blind(trace.sources(trace.reached(event)))
    });
    let hole = Hole::Tail(check.written.filter(|_| reads_all && is_stored)?);
    Some(UnsetMemory { site: used.site, object: trace[object].declared, space: Space::Local, hole })
}

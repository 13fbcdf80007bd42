//! A global id where a local one belongs: in an index into `local` memory.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::linear::global_id_in;
use crate::flow::sources::Sources;
use crate::flow::trace::{Site, Trace};
use crate::token::TokenId;
use crate::types::Space;

#[derive(Debug)]
pub(crate) struct MixedIds {
    /// Where the array or buffer is declared.
    pub object: TokenId,
    pub by_global_id: Site,
    pub by_local_id: Site,
}

/// Finds the objects that are indexed in both ways. The two agree only in the first group.
pub(in crate::flow) fn find(trace: &Trace) -> Vec<MixedIds> {
    let accesses = || {
        let all = trace.accesses().map(|(_, event, access)| (event, access.address));
        let placed = all.filter_map(|(event, it)| Some((event, it, trace.terms.object(it)?)));
        placed.filter(|&(.., it)| trace[it].space == Space::Local && !trace[it].is_aliased)
    };
    let mut by_global_id = FxHashMap::default();
    for (event, address, object) in accesses() {
        // A constant bound on a global id or a group id may pick out the first group.
        let picks_groups = || {
            let mut conditions =
                trace.conditions(event.guard).map(|it| trace.sources(it.condition));
            conditions.any(|it| it.any(Sources::GROUP_IDS) && !it.any(Sources::INPUT))
        };
        if let Some(dimension) = global_id_in(&trace.terms, address).filter(|_| !picks_groups()) {
            by_global_id.entry(object).or_insert((event.site, dimension));
        }
    }
    let mut reported = FxHashSet::default();
    let faults = accesses().filter_map(|(event, address, object)| {
        let &(site, dimension) = by_global_id.get(&object)?;
        let sources = trace.sources(address);
        let is_local = !sources.any(Sources::GROUP_IDS | Sources::DATA | Sources::UNKNOWN)
            && sources.any(Sources::asked_local_id(dimension));
        (is_local && reported.insert(object)).then(|| MixedIds {
            object: trace[object].declared,
            by_global_id: site,
            by_local_id: event.site,
        })
    });
    faults.collect()
}

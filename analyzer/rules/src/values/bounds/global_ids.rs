//! A global id where a local one belongs: in an index into `local` memory.

use cllint_base::token::TokenId;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::linear::global_id_in;
use cllint_flow::trace::{Site, Trace};
use cllint_front::types::Space;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug)]
pub(crate) struct MixedIds {
    /// Where the array or buffer is declared.
    pub object: TokenId,
    pub by_global_id: Site,
    pub by_local_id: Site,
}

/// Finds the objects that are indexed in both ways. The two agree only in the first group.
pub(crate) fn find(trace: &Trace) -> Vec<MixedIds> {
    if (0..3).all(|it| trace.launch.groups(it) == Some(1)) {
        return Vec::new();
    }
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
                trace.conditions(event.guard).map(|it| trace.dependencies(it.condition));
            conditions.any(|it| {
                it.intersects(Dependencies::GROUP_IDS) && !it.intersects(Dependencies::INPUT)
            })
        };
        if let Some(dimension) = global_id_in(&trace.terms, address).filter(|_| !picks_groups()) {
            by_global_id.entry(object).or_insert((event.site, dimension));
        }
    }
    let mut reported = FxHashSet::default();
    let faults = accesses().filter_map(|(event, address, object)| {
        let &(site, dimension) = by_global_id.get(&object)?;
        let dependencies = trace.dependencies(address);
        let is_local = !dependencies
            .intersects(Dependencies::GROUP_IDS | Dependencies::DATA | Dependencies::UNKNOWN)
            && dependencies.intersects(Dependencies::asked_local_id(dimension));
        (is_local && reported.insert(object)).then(|| MixedIds {
            object: trace[object].declared,
            by_global_id: site,
            by_local_id: event.site,
        })
    });
    faults.collect()
}

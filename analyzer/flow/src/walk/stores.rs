//! The end of a walk, when all stores are known: what they mean for the loads, and for the reads
//! that were not followed.

use cllint_base::id::{IndexVec, index_vec};
use cllint_front::types::Space;

use super::Walker;
use crate::dependencies::Dependencies;
use crate::term::ObjectId;
use crate::trace::{Trace, Unfollowed};

impl Walker<'_> {
    pub(super) fn finish(&mut self) {
        self.trace.has_groups = has_groups(&self.trace);
        let trace = &mut self.trace;
        // For each object that is written: what the values and their conditions depend on.
        let mut stored: IndexVec<ObjectId, Option<Dependencies>> =
            index_vec![None; trace.objects.len()];
        let mut stray = None;
        for (_, event, access) in trace.accesses() {
            let targets = trace.terms.targets(access.address);
            if targets.is_none() || access.size == 0 {
                stray = stray.or(Some((Unfollowed::Pointer, event.site)));
            }
            for object in targets.into_iter().flatten().filter(|_| access.kind.writes()) {
                let value = match access.is_copy() {
                    true => Dependencies::DATA,
                    false => trace.dependencies(access.value),
                };
                *stored[object].get_or_insert_default() |=
                    value | trace.dependencies(trace.reached(event));
            }
        }
        let is_written = |object: ObjectId| stored[object].is_some();
        let is_exposed = |object: ObjectId| {
            trace[object].has_escaped
                || trace[object].is_aliased
                || self.globals.values().any(|&it| it == object)
        };
        let objects = || trace.objects.indices();
        let by_call =
            self.read_by_call.filter(|_| objects().any(|it| is_written(it) && is_exposed(it)));
        let anywhere = self.read_anywhere.filter(|_| objects().any(is_written));
        let reads = by_call
            .map(|it| (Unfollowed::Call, it))
            .or(anywhere.map(|it| (Unfollowed::Pointer, it)));
        trace.unfollowed = trace.unfollowed.or(stray).or(reads);

        for (object, stored) in trace.objects.iter_mut().zip(stored) {
            object.contents = match (object.space, stored) {
                (Space::Local, stored) => contents_of_local(stored.unwrap_or_default()),
                (_, Some(_)) => Dependencies::MUTABLE,
                (_, None) if object.is_aliased || object.has_escaped => Dependencies::MUTABLE,
                (_, None) => Dependencies::empty(),
            };
        }
        let first = trace.terms.note_stores(|object| trace.objects[object].contents);
        if !trace.terms.settle(first) {
            self.miss(Unfollowed::Budget, self.cx.item.range);
        }
    }
}

fn has_groups(trace: &Trace) -> bool {
    let launch = &trace.launch;
    trace.asks_about_groups
        || launch.lock_step.is_some()
        || (0..3).any(|it| launch.local[it].is_some() && launch.global[it] != Some(1))
        || trace.accesses().any(|it| trace.space_of(it.2.address) == Some(Space::Local))
        || trace.collectives().next().is_some()
}

/// After `s[l] = in[i]`, `s` holds data, which may be anything. After `s[l] = l` it does not.
fn contents_of_local(stored: Dependencies) -> Dependencies {
    let is_data = stored.intersects(Dependencies::DATA) && !stored.intersects(Dependencies::ATOMIC);
    let exchanged = if is_data { Dependencies::empty() } else { Dependencies::EXCHANGED };
    Dependencies::MUTABLE | exchanged | stored.intersection(Dependencies::GROUP_IDS)
}

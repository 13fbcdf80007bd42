//! Along which dimensions a kernel tells its work-items apart.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::sema::model::ItemId;
use crate::unit::Context;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ids {
    /// The dimensions whose global, local or group id it asks for.
    pub used: [bool; 3],
    /// Whether it asks for the launch's sizes, as code does that serves launches of any shape.
    pub asks_shape: bool,
    /// Whether it tells work-items apart in another way too, such as by an atomic counter.
    pub has_other_means: bool,
}

/// Remembers each function's own calls, since kernels share their helpers.
#[derive(Default)]
pub(super) struct Reader(FxHashMap<ItemId, Option<Ids>>);

impl Reader {
    pub fn of_kernel(&mut self, kernel: &Context<'_>) -> Option<Ids> {
        let mut all = Ids::default();
        let (mut pending, mut entered) = (vec![*kernel], FxHashSet::from_iter([kernel.id]));
        while let Some(cx) = pending.pop() {
            let own = (*self.0.entry(cx.id).or_insert_with(|| within(&cx)))?;
            all.used = [0, 1, 2].map(|at| all.used[at] || own.used[at]);
            all.asks_shape |= own.asks_shape;
            all.has_other_means |= own.has_other_means;
            for &(_, callee) in &cx.model.calls {
                let callee = cx.definition(callee)?;
                if entered.insert(callee.id) {
                    pending.push(callee);
                }
            }
        }
        Some(all)
    }
}

fn within(cx: &Context<'_>) -> Option<Ids> {
    if cx.model.has_errors || !cx.model.unresolved.is_empty() || !cx.item.repaired.is_empty() {
        return None;
    }
    let mut ids = Ids::default();
    for call in cx.builtin_calls() {
        match call.name {
            "get_global_id" | "get_local_id" | "get_group_id" => {
                let dimension = usize::try_from(cx.integer(*call.arguments.first()?)?).ok()?;
                *ids.used.get_mut(dimension)? = true;
            }
            "get_global_size"
            | "get_local_size"
            | "get_enqueued_local_size"
            | "get_num_groups"
            | "get_work_dim" => ids.asks_shape = true,
            name => {
                let families = ["atom", "sub_group_", "work_group_", "intel_", "async_"];
                ids.has_other_means |= families.iter().any(|it| name.starts_with(it))
                    || name.ends_with("_id")
                    || name.ends_with("_pipe");
            }
        }
    }
    Some(ids)
}

//! A launch with all its numbers chosen, and the work-items of it that a replay runs.

mod hints;
mod shape;

use rustc_hash::FxHashMap;

pub(crate) use self::hints::Hints;
pub use self::shape::Shape;
use crate::algebra::Polynomial;
use crate::budgets;
use crate::solve::Model;
use crate::symbolic::{Symbolic, Who};
use crate::term::{Node, Query};
use crate::trace::Trace;

#[derive(Clone)]
pub struct Scenario {
    pub size: [u32; 3],
    pub group_count: [u32; 3],
    pub sub_group: u32,
    /// One for each lane of a replay.
    pub items: Vec<WorkItem>,
    /// The inputs that the solver chose.
    pub values: FxHashMap<Node, i64>,
    /// How the others are made up.
    pub inputs: Inputs,
    /// The iterations of a loop that are run before any is skipped.
    pub iterations: usize,
    /// Whether a work-item's data may equal a variable. Such a key is mostly found only once.
    pub finds_keys: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    /// Large and unrelated, as widths and counts are: bounds checks pass and rows do not overlap.
    Large,
    /// Powers of two from this one up, as tree algorithms need.
    PowersOfTwo(i64),
}

impl Inputs {
    pub fn value(self, number: usize) -> i64 {
        /// Primes whose differences are large too.
        const LARGE: [i64; 8] = [1021, 1697, 2411, 3187, 3917, 4703, 5531, 6397];
        match self {
            Self::PowersOfTwo(least) => least << (number % 4),
            Self::Large => LARGE[number % 8] + 7002 * (number / 8 % 64) as i64,
        }
    }
}

/// A work-item, for a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkItem {
    pub local: [u32; 3],
    pub group: [u32; 3],
    pub dimensions: usize,
}

impl Scenario {
    /// The first group of a launch of this shape.
    pub fn of(trace: &Trace, shape: &Shape) -> Self {
        let mut scenario = Self::new(shape.size, shape.group_count, shape.sub_group);
        scenario.items = scenario.around(trace, scenario.item([0; 3], [0; 3]));
        scenario
    }

    pub fn new(size: [u32; 3], group_count: [u32; 3], sub_group: u32) -> Self {
        let (items, values) = Default::default();
        Self {
            size,
            group_count,
            sub_group,
            items,
            values,
            inputs: Inputs::Large,
            iterations: 0,
            finds_keys: false,
        }
    }

    /// The launch of a model that mentions it, with the first work-item and `other`.
    pub fn of_model(symbolic: &Symbolic<'_>, model: &Model, other: Who) -> Self {
        let value_of = |it| model.get(&it).copied().unwrap_or(symbolic.variables[it].preferred);
        let number =
            |it: &Polynomial| it.evaluate(value_of).and_then(|it| it.try_into().ok()).unwrap_or(1);
        let numbers = |all: &[Polynomial; 3]| all.each_ref().map(number);
        let sizes = &symbolic.sizes;
        let mut scenario =
            Self::new(numbers(&sizes.local), numbers(&sizes.groups), number(&sizes.sub_group));
        let ids = [Who::First, other].map(|it| symbolic.ids(it));
        scenario.items = ids.map(|it| scenario.item(numbers(&it.local), numbers(&it.group))).into();
        scenario.items.dedup();
        let inputs =
            symbolic.inputs.iter().filter_map(|(node, it)| Some((*node, *model.get(it)? as i64)));
        scenario.values = inputs.collect();
        let counters = model.iter().filter(|it| symbolic.is_counter(*it.0));
        let furthest = counters.map(|it| *it.1).max().unwrap_or(0);
        scenario.iterations = furthest.min(budgets::ITERATIONS_TO_A_WITNESS) as usize + 3;
        scenario
    }

    pub fn item(&self, local: [u32; 3], group: [u32; 3]) -> WorkItem {
        let is_used = |&it: &usize| self.size[it] > 1 || self.group_count[it] > 1;
        WorkItem { local, group, dimensions: (0..3).rfind(is_used).unwrap_or(0) + 1 }
    }

    /// The same with the work-items around its own.
    pub fn widened(&self, trace: &Trace) -> Self {
        let mut items: Vec<WorkItem> = Vec::new();
        for &item in &self.items {
            if !items.contains(&item) {
                items.extend(self.around(trace, item));
            }
        }
        Self { items, ..self.clone() }
    }

    /// A work-item's whole group, or the block of it that holds the work-item if that is too large.
    pub fn around(&self, trace: &Trace, item: WorkItem) -> Vec<WorkItem> {
        let most = if trace.has_groups { budgets::REPLAYED_GROUP } else { budgets::REPLAYED_BLOCK };
        let mut block = self.size.map(|it| it.clamp(1, most));
        while block.iter().product::<u32>() > most {
            let largest = (0..3).max_by_key(|&it| block[it]).unwrap_or(0);
            block[largest] /= 2;
        }
        let [x, y, z] = [0, 1, 2].map(|it| {
            let start = item.local[it] - item.local[it] % block[it];
            let before = u64::from(item.group[it]) * u64::from(self.size[it]);
            let left = trace.launch.global[it].map_or(u64::MAX, |all| all.saturating_sub(before));
            start..(start + block[it]).min(u64::from(self.size[it]).min(left) as u32)
        });
        let rows = z.flat_map(|z| y.clone().map(move |y| (y, z)));
        rows.flat_map(|(y, z)| x.clone().map(move |x| WorkItem { local: [x, y, z], ..item }))
            .collect()
    }

    pub fn linear_id(&self, item: &WorkItem) -> i64 {
        let dimensions = item.local.iter().zip(self.size);
        dimensions.rfold(0i64, |outer, (&id, size)| {
            outer.wrapping_mul(size.into()).wrapping_add(id.into())
        })
    }

    /// What a work-item function returns.
    pub fn answer(&self, query: Query, dimension: usize, item: &WorkItem) -> i64 {
        let [local, group, size, count] = [item.local, item.group, self.size, self.group_count]
            .map(|it| i64::from(it[dimension]));
        let sub_group = i64::from(self.sub_group.max(1));
        match query {
            Query::LocalId => local,
            Query::GroupId => group,
            Query::GlobalId => group * size + local,
            Query::LocalSize => size,
            Query::GroupCount => count,
            Query::GlobalSize => count * size,
            Query::SubGroupId => self.linear_id(item) / sub_group,
            Query::SubGroupLocalId => self.linear_id(item) % sub_group,
            Query::SubGroupSize => sub_group,
        }
    }
}

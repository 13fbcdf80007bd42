//! The variables of a launch: its sizes, and the ids of three work-items.

use rustc_hash::FxHashSet;

use super::{Meaning, Symbolic};
use crate::algebra::{Formula, Interval, Polynomial, Var};
use crate::term::Query;

const LARGEST_GROUP: i128 = 1 << 16;
const LARGEST_RANGE: i128 = 1 << 31;
const LARGEST_SUB_GROUP: i128 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Who {
    First,
    /// In the first one's group.
    Neighbour,
    /// In any group.
    Stranger,
}

#[derive(Clone, Default)]
pub struct Sizes {
    pub local: [Polynomial; 3],
    pub groups: [Polynomial; 3],
    pub global: [Polynomial; 3],
    pub sub_group: Polynomial,
}

#[derive(Clone, Default)]
pub struct Ids {
    pub local: [Polynomial; 3],
    pub group: [Polynomial; 3],
    pub global: [Polynomial; 3],
    /// The sub-group and the place in it, once they have been asked for.
    sub_group: Option<[Polynomial; 2]>,
}

/// A product that always holds, such as `global = group * size + local`. Products are slow to solve,
/// so it is only added to conditions that have a variable of each of its `triggers`.
pub(super) struct Link {
    triggers: Vec<Vec<Var>>,
    formula: Formula,
}

impl Symbolic<'_> {
    /// The conditions with the links that they need.
    pub(super) fn linked(&self, conditions: &[Formula]) -> Vec<Formula> {
        let (mut all, mut mentioned) = (conditions.to_vec(), FxHashSet::default());
        for condition in conditions.iter().filter(|_| !self.links.is_empty()) {
            self.variables.collect(condition, &mut mentioned);
        }
        // The links of the ids, which come later, may call for that of the sizes.
        for link in self.links.iter().rev() {
            if link.triggers.iter().all(|any| any.iter().any(|it| mentioned.contains(it))) {
                self.variables.collect(&link.formula, &mut mentioned);
                all.push(link.formula.clone());
            }
        }
        all
    }

    /// The first work-item and the stranger are not the same, whatever their groups.
    pub fn differ_in_global_id(&self) -> Formula {
        let ids = self.ids(Who::First).global.iter().zip(&self.ids(Who::Stranger).global);
        Formula::any(ids.map(|(a, b)| Formula::unequal(a, b)))
    }

    pub(super) fn declare_launch(&mut self) {
        self.ids = vec![Ids::default(); 3];
        self.sizes.sub_group = self.size(self.trace.launch.sub_group, LARGEST_SUB_GROUP, 32);
        let has_groups = self.trace.has_groups;
        for dimension in 0..3 {
            self.declare_sizes(dimension, has_groups);
            for who in [Who::First, Who::Neighbour, Who::Stranger] {
                self.declare_ids(who, dimension);
            }
        }
    }

    fn size(&mut self, known: Option<u64>, largest: i128, preferred: i128) -> Polynomial {
        if let Some(known) = known {
            return i128::from(known).into();
        }
        let size = self.declare(Meaning::Size, Interval::new(1, largest), Interval::new(1, 16));
        self.variables.prefer(size, preferred);
        size.into()
    }

    /// If it makes no difference to a kernel where groups end, its whole range counts as one group.
    fn declare_sizes(&mut self, dimension: usize, has_groups: bool) {
        let launch = &self.trace.launch;
        let is_absent = dimension >= self.trace.assumed_dimensions();
        let known_local = launch.local[dimension].or(is_absent.then_some(1));
        let known_global = launch.global[dimension].or(known_local.filter(|_| is_absent));
        let (local, groups, global);
        if has_groups {
            local = self.size(known_local, LARGEST_GROUP, 64);
            let count = known_global.zip(known_local).map(|(global, local)| global.div_ceil(local));
            groups = self.size(count, LARGEST_RANGE, 2);
            let product = &local * &groups;
            global = match known_global {
                Some(known) => i128::from(known).into(),
                None if known_local.is_some() => product.clone(),
                None => self.size(None, LARGEST_RANGE, 128),
            };
            if known_local.is_none() {
                let mut triggers = vec![Vec::from_iter(product.variables())];
                triggers.extend(global.variables().map(|it| vec![it]));
                self.links.push(Link { triggers, formula: Formula::equal(&global, &product) });
            }
        } else {
            global = self.size(known_global, LARGEST_RANGE, 64);
            (local, groups) = (global.clone(), 1.into());
        }
        let sizes = &mut self.sizes;
        (sizes.local[dimension], sizes.groups[dimension], sizes.global[dimension]) =
            (local, groups, global);
    }

    fn declare_ids(&mut self, who: Who, dimension: usize) {
        let Sizes { local: size, groups, global: range, .. } = &self.sizes;
        let [size, groups, range] = [size, groups, range].map(|it| it[dimension].clone());
        let local = self.below(&size);
        let group = match who {
            Who::Neighbour => self.ids(Who::First).group[dimension].clone(),
            _ => self.below(&groups),
        };
        let mut global = &(&group * &size) + &local;
        if !global.is_linear() {
            // With a variable of its own, `y * width + x` stays simple.
            let own = self.below(&range);
            let parts =
                Vec::from_iter(local.variables().chain(group.variables()).chain(size.variables()));
            let triggers = vec![own.variables().collect(), parts];
            self.links.push(Link { triggers, formula: Formula::equal(&own, &global) });
            global = own;
        } else if size.as_constant().is_some() && range.as_constant().is_some() {
            // The last group may be smaller.
            self.define(&local, self.variables.less(&global, &range));
        }
        let ids = &mut self.ids[who as usize];
        (ids.local[dimension], ids.group[dimension], ids.global[dimension]) =
            (local, group, global);
    }

    fn below(&mut self, end: &Polynomial) -> Polynomial {
        let (most, modest) =
            (self.variables.range(end).high, self.variables.modest_range(end).high);
        if most == 1 {
            return 0.into();
        }
        let meaning = Meaning::Id { is_open: end.as_constant().is_none() };
        let id: Polynomial =
            self.declare(meaning, Interval::new(0, most - 1), Interval::new(0, modest - 1)).into();
        self.define(&id, self.variables.less(&id, end));
        id
    }

    fn define(&mut self, value: &Polynomial, definition: Formula) {
        let variable: Option<Var> = value.variables().next();
        if let Some(variable) = variable {
            self.variables.define(variable, definition);
        }
    }

    pub fn ids(&self, who: Who) -> &Ids {
        &self.ids[who as usize]
    }

    pub(super) fn query(&mut self, query: Query, dimension: usize, who: Who) -> Polynomial {
        match query {
            Query::LocalId => self.ids(who).local[dimension].clone(),
            Query::GroupId => self.ids(who).group[dimension].clone(),
            Query::GlobalId => self.ids(who).global[dimension].clone(),
            Query::LocalSize => self.sizes.local[dimension].clone(),
            Query::GroupCount => self.sizes.groups[dimension].clone(),
            Query::GlobalSize => self.sizes.global[dimension].clone(),
            Query::SubGroupSize => self.sizes.sub_group.clone(),
            Query::SubGroupId => self.sub_group(who)[0].clone(),
            Query::SubGroupLocalId => self.sub_group(who)[1].clone(),
        }
    }

    /// The place in the group, with the first dimension counting fastest.
    pub fn linear_id(&self, who: Who) -> Polynomial {
        let dimensions = self.ids(who).local.iter().zip(&self.sizes.local);
        dimensions.rfold(0.into(), |outer, (id, size)| &(&outer * size) + id)
    }

    /// Sub-groups are taken to be runs of consecutive work-items.
    fn sub_group(&mut self, who: Who) -> [Polynomial; 2] {
        if let Some(known) = &self.ids(who).sub_group {
            return known.clone();
        }
        let (size, linear) = (self.sizes.sub_group.clone(), self.linear_id(who));
        let is_open = size.as_constant().is_none() || !self.trace.launch.has_group_size();
        let range = Interval::new(0, self.variables.range(&linear).high);
        let number =
            Polynomial::from(self.declare(Meaning::Id { is_open }, range, Interval::new(0, 16)));
        let place = self.below(&size);
        let definition = Formula::all([
            Formula::equal(&linear, &(&(&number * &size) + &place)),
            Formula::less(&place, &size),
        ]);
        self.define(&number, definition.clone());
        self.define(&place, definition);
        self.ids[who as usize].sub_group.insert([number, place]).clone()
    }

    pub fn in_one_sub_group(&mut self) -> Formula {
        let [a, b] = [Who::First, Who::Neighbour].map(|it| self.sub_group(it));
        Formula::equal(&a[0], &b[0])
    }

    /// The first work-item and another are not the same: a stranger is in another group.
    pub fn are_distinct(&self, other: Who) -> Formula {
        let (first, second) = (self.ids(Who::First), self.ids(other));
        let cases = (0..3).flat_map(|it| [(it, first, second), (it, second, first)]);
        Formula::any(cases.map(|(dimension, a, b)| {
            if other == Who::Neighbour {
                return Formula::less(&a.local[dimension], &b.local[dimension]);
            }
            // The solver does not multiply inequalities by itself.
            let size = &self.sizes.local[dimension];
            let (a, b) = (&a.group[dimension], &b.group[dimension]);
            Formula::all([
                Formula::less(a, b),
                Formula::at_most(&(&(a * size) + size), &(b * size)),
            ])
        }))
    }

    /// Always true. It makes a model give values to all sizes, and to the ids of two work-items.
    pub fn mention_launch(&self, other: Who) -> Formula {
        let ids = [Who::First, other].map(|it| self.ids(it));
        let ids = ids.into_iter().flat_map(|it| [&it.global, &it.local, &it.group]);
        let all = ids.chain([&self.sizes.global, &self.sizes.groups, &self.sizes.local]).flatten();
        Formula::all(all.map(|it| Formula::at_most(&0.into(), it)))
    }
}

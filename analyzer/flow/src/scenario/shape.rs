//! The sizes that a kernel's author may have had in mind, where the launch leaves them open.
//!
//! A launch extends only in the dimensions whose ids matter to the kernel. A group's size is a power
//! of two that fits the kernel's arrays and strides.

use cllint_front::types::Space;

use super::hints::Hints;
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::linear::global_id_in;
use crate::term::{Node, Query, Term};
use crate::trace::{Action, Event, Object, Subscript, Trace};

const LARGEST_GUESS: u32 = 256;
const USUAL_SUB_GROUP: u32 = 32;

pub struct Shape {
    pub size: [u32; 3],
    /// Two stands for several.
    pub group_count: [u32; 3],
    pub sub_group: u32,
    /// What the events depend on, and what their addresses do.
    pub used: Dependencies,
    pub placing: Dependencies,
    /// Whether each dimension's size is bounded by the kernel's constants.
    pub is_bounded: [bool; 3],
}

impl Shape {
    pub fn of(trace: &Trace) -> Self {
        let [mut used, mut placing, mut working] = [Dependencies::empty(); 3];
        for event in &trace.events {
            let (place, rest) = dependencies(trace, event);
            let stored = event.action.access().map_or(place, |it| trace.dependencies(it.value));
            (used, placing, working) =
                (used | place | rest, placing | place, working | place | stored);
        }
        // An id that only feeds a check such as `y < height` may be there for a range of one row.
        let mut needed = used;
        for dimension in 0..3 {
            let own = Dependencies::local_id(dimension) | Dependencies::group_id(dimension);
            let is_idle = !working.intersects(own)
                && !used.intersects(Dependencies::asked_local_id(dimension));
            if is_idle && working.intersects(Dependencies::IDS) {
                needed.remove(own);
            }
        }
        let flattened = flattened_ids(trace, used);
        needed.remove(flattened);
        let launch = &trace.launch;
        let sub_group = launch.sub_group.map_or(USUAL_SUB_GROUP, |it| it as u32);
        let mut shape = Self {
            size: [1; 3],
            group_count: [1; 3],
            sub_group,
            used,
            placing,
            is_bounded: [false; 3],
        };
        if !trace.has_groups {
            shape.size = std::array::from_fn(|it| {
                let guess = if needed.intersects(Dependencies::local_id(it)) { 64 } else { 1 };
                launch.global[it].map_or(guess, |it| it as u32)
            });
            return shape;
        }
        shape.guess_size(trace, used.difference(flattened));
        if trace.collectives().next().is_some() && placing.intersects(Dependencies::LOCAL_IDS) {
            // Groups that meet, but all use the same memory, are meant to be one.
            needed.remove(Dependencies::GROUP_IDS.difference(placing));
        }
        let spread = spread_of_groups(trace, needed).difference(flattened);
        for dimension in 0..3 {
            let size = &mut shape.size[dimension];
            match (launch.local[dimension], launch.global[dimension]) {
                (Some(known), _) => *size = known as u32,
                (None, Some(global)) => *size = num_integer::gcd(*size, global as u32),
                (None, None) => {}
            }
            let guess = if spread.intersects(Dependencies::group_id(dimension)) { 2 } else { 1 };
            shape.group_count[dimension] =
                launch.global[dimension].map_or(guess, |it| (it as u32).div_ceil(*size));
        }
        shape
    }

    fn guess_size(&mut self, trace: &Trace, used: Dependencies) {
        if trace.launch.has_group_size() {
            return;
        }
        let is_scratch = |it: &Object| {
            it.space == Space::Local && (it.size.is_none() || trace.asks_about_groups)
        };
        let has_local_scratch = trace
            .accesses()
            .filter_map(|it| trace.terms.object(it.2.address))
            .any(|it| is_scratch(&trace[it]));
        let has_collective = trace.collectives().next().is_some();
        let has_sub_groups = trace.has_sub_groups();
        // Groups extend only in the dimensions in which the kernel tells its work-items apart. One
        // that has `local` memory, but neither a local id nor a barrier, has that to itself.
        let extends =
            [0, 1, 2].map(|dimension| match used.intersects(Dependencies::ASKED_LOCAL_IDS) {
                _ if has_sub_groups && dimension == 0 => true,
                true => used.intersects(Dependencies::asked_local_id(dimension)),
                false => {
                    used.intersects(Dependencies::local_id(dimension))
                        && (has_collective || !has_local_scratch)
                }
            });
        let (hints, rank) = (Hints::gather(trace), extends.iter().filter(|&&it| it).count());
        self.is_bounded = hints.at_most.map(|it| it.is_some());
        self.size = std::array::from_fn(|dimension| match hints.at_most[dimension] {
            _ if !extends[dimension] => 1,
            Some(limit) => {
                let least = hints.named[dimension].saturating_add(1);
                1 << limit.max(least).min(LARGEST_GUESS.into()).ilog2()
            }
            None => {
                let compared = (2 * hints.compared_with[dimension]).clamp(1, LARGEST_GUESS.into());
                (1 << compared.ilog2()).max([64, 8, 4][rank - 1])
            }
        });
        if has_sub_groups && rank > 1 && !self.is_bounded[0] {
            self.size[0] = self.sub_group;
        }
        while self.size.iter().map(|&it| u64::from(it)).product::<u64>() > LARGEST_GUESS.into() {
            let largest = (0..3).max_by_key(|&it| self.size[it]).unwrap_or(0);
            self.size[largest] /= 2;
        }
    }
}

/// The ids of the second and third dimension, if they are only stored as they are or make up a linear
/// id, as in `x + get_global_size(0) * (y + get_global_size(1) * z)`. That is written for any launch.
fn flattened_ids(trace: &Trace, used: Dependencies) -> Dependencies {
    let terms = &trace.terms;
    let ids_of = |it| {
        Dependencies::local_id(it) | Dependencies::asked_local_id(it) | Dependencies::group_id(it)
    };
    let is_id = |it| {
        matches!(
            terms[terms.unconverted(it)],
            Node::Query(Query::GlobalId | Query::LocalId | Query::GroupId, 1..)
        )
    };
    let is_size = |it| {
        let dependencies = terms.dependencies(it);
        !dependencies.is_empty() && Dependencies::LAUNCH.contains(dependencies)
    };
    let is_scaled = |it| matches!(terms[terms.unconverted(it)], Node::Binary(Op::Multiply, _, a, b) if is_size(a) || is_size(b));
    let flattens = |term| match terms[term] {
        Node::Convert(ty, _) if ty.size() >= 4 => true,
        Node::Binary(Op::Multiply, ..) if is_scaled(term) => true,
        Node::Binary(Op::Add, _, a, b) if is_scaled(a) || is_scaled(b) => true,
        node => !node.operands().into_iter().any(is_id),
    };
    let is_flattened = (0..3).all(|it| used.intersects(ids_of(it)))
        && (0..terms.count()).map(Term::new).all(flattens)
        && !trace.accesses().any(|(.., it)| it.rows.into_iter().any(is_id));
    if is_flattened { ids_of(1) | ids_of(2) } else { Dependencies::empty() }
}

/// What an event's position depends on, and what else of it does.
fn dependencies(trace: &Trace, event: &Event) -> (Dependencies, Dependencies) {
    // A local id that was merely passed to some helper does not show what it is for.
    let of = |term| match trace.dependencies(term) {
        vague if vague.intersects(Dependencies::UNKNOWN) => {
            vague.difference(Dependencies::ASKED_LOCAL_IDS)
        }
        dependencies => dependencies,
    };
    let none = Dependencies::empty();
    let (place, rest) = match &event.action {
        Action::Access(access) => {
            (of(access.address) | of(access.rows[0]) | of(access.rows[1]), of(access.value))
        }
        Action::Subscript(Subscript { position, .. }) | Action::Sample(position) => {
            (of(*position), none)
        }
        Action::Collective(collective) => {
            (none, collective.uniform.iter().fold(none, |all, &(it, _)| all | of(it)))
        }
        Action::Loop(_) | Action::Return => (none, none),
    };
    (place, rest | of(trace.reached(event)))
}

/// The group ids that vary. A group that works together on a result with, say, only a row number
/// has that row to itself. A global id that indexes `local` memory works only in the first group.
fn spread_of_groups(trace: &Trace, used: Dependencies) -> Dependencies {
    let [mut results, mut swept, mut first_only] = [Dependencies::empty(); 3];
    for (_, event, access) in trace.accesses() {
        if trace.space_of(access.address) != Some(Space::Local) {
            if access.kind.writes() {
                let place = dependencies(trace, event).0;
                results |= place;
                swept |= swept_dimensions(place);
            }
        } else if let Some(dimension) = global_id_in(&trace.terms, access.address) {
            first_only |= Dependencies::group_id(dimension);
        }
    }
    let works_together =
        trace.collectives().next().is_some() && results.intersects(Dependencies::GROUP_IDS);
    if works_together { results.difference(swept) } else { used }.difference(first_only)
}

/// The group ids of the dimensions in which a group strides over all of its part of a result.
fn swept_dimensions(place: Dependencies) -> Dependencies {
    let needs = [Dependencies::LOOPS, Dependencies::GROUP_SIZE, Dependencies::GROUP_IDS];
    let strides = needs.into_iter().all(|it| place.intersects(it));
    let swept = (0..3).filter(|&it| strides && place.intersects(Dependencies::asked_local_id(it)));
    swept.map(Dependencies::group_id).collect::<Dependencies>().difference(place)
}

//! Chooses the launch and the work-items that are replayed.

use rustc_hash::FxHashMap;

use crate::arithmetic::Op;
use crate::budgets::WORK_ITEMS_OF_A_GROUP_RUN;
use crate::dependencies::Dependencies;
use crate::scenario::{Hints, Scenario, Shape};
use crate::term::{Node, Query, Term};
use crate::trace::{Event, Trace};

/// In each dimension. It is below every made-up argument, so that checks such as `id < n` pass.
const USUAL_RANGE: u64 = 768;

/// The scenario, and how many of its lanes form sub-groups. Three more follow: the first
/// work-item's neighbour in each dimension.
pub(super) fn scenario(trace: &Trace, sub_group: u32) -> (Scenario, usize) {
    let size = group_size(trace, sub_group);
    let counts = std::array::from_fn(|it| {
        trace.launch.global[it].unwrap_or(USUAL_RANGE).div_ceil(size[it].into()) as u32
    });
    let mut scenario = Scenario::new(size, counts, sub_group);
    // The first group and the last often have an edge to deal with.
    let first = scenario.item([0; 3], counts.map(|count| u32::from(count > 2)));
    let [width, height, depth] = size;
    let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
    let ids = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z]));
    let mut items = Vec::from_iter(
        ids.take(WORK_ITEMS_OF_A_GROUP_RUN).map(|local| scenario.item(local, first.group)),
    );
    let lanes = items.len();
    for dimension in 0..3 {
        let mut neighbour = first;
        let ids = if size[dimension] > 1 { &mut neighbour.local } else { &mut neighbour.group };
        ids[dimension] += 1;
        items.push(neighbour);
    }
    scenario.items = items;
    scenario.values = shares(trace);
    (scenario, lanes)
}

/// A kernel of one dimension that asks for the size of its range shares out far more elements than
/// that, as in `chunk = n / get_global_size(0)`.
fn shares(trace: &Trace) -> FxHashMap<Node, i64> {
    let nodes = (0..trace.terms.count()).map(|it| trace.terms[Term::new(it)]);
    let asks = |node| matches!(node, Node::Query(Query::GlobalSize | Query::GroupCount, _));
    if trace.dimensions > 1 || !nodes.clone().any(asks) {
        return FxHashMap::default();
    }
    let large = |node| match node {
        Node::Argument { parameter, .. } => Some((node, 100_003 + 2_002 * i64::from(parameter))),
        _ => None,
    };
    nodes.filter_map(large).collect()
}

/// Where it is open, a sub-group lies along dimension 0 as far as the kernel's arrays allow. That
/// is what hosts and drivers choose.
fn group_size(trace: &Trace, sub_group: u32) -> [u32; 3] {
    let (shape, limits) = (Shape::of(trace), Hints::gather(trace).at_most);
    let extends = |it: usize| match trace.has_groups {
        true => shape.size[it] > 1,
        false => shape.used.intersects(Dependencies::local_id(it)),
    };
    let mut room = WORK_ITEMS_OF_A_GROUP_RUN as u32;
    std::array::from_fn(|dimension| {
        let usual = match (dimension, limits[dimension]) {
            (0, _) if !trace.has_groups && !extends(0) => sub_group,
            _ if !extends(dimension) => 1,
            (_, Some(limit)) => 1 << limit.min(room.into()).ilog2(),
            (0, _) if extends(1) || extends(2) => sub_group,
            _ => room,
        };
        let most = trace.launch.global[dimension].map_or(usual, |it| it.min(usual.into()) as u32);
        let size = trace.launch.local[dimension].map_or(most, |it| it as u32);
        room = (room / size).max(1);
        size
    })
}

/// Values that make the tests of the arguments around an event hold, as in `if (mode == 2)`. With
/// `passes_edges`, so do checks such as `x >= radius`.
pub(super) fn leading_to(trace: &Trace, event: &Event, passes_edges: bool) -> FxHashMap<Node, i64> {
    let tests = trace.conditions(event.guard).map(|guard| guard.condition).filter(|&test| {
        let dependencies = trace.dependencies(test);
        let is_edge = passes_edges && !matches!(trace.terms[test], Node::Binary(Op::Equal, ..));
        dependencies.intersects(Dependencies::INPUT)
            && !dependencies.intersects(Dependencies::LOOPS)
            && (is_edge || !dependencies.intersects(Dependencies::IDS))
    });
    tests.map(|test| (trace.terms[test], 1)).collect()
}

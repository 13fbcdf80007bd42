//! Subscripts that leave their array.

use std::rc::Rc;

use cllint_base::token::TokenRange;
use cllint_flow::Flow;
use cllint_flow::algebra::Formula;
use cllint_flow::budgets::FAULTS;
use cllint_flow::dependencies::Dependencies;
use cllint_flow::inquiry::{Inquiry, Outcome, granted};
use cllint_flow::linear::{comparisons, local_id_bound};
use cllint_flow::replay::{Lanes, Observer, Replay, UNKNOWN, is_true};
use cllint_flow::scenario::{Inputs, Scenario, WorkItem};
use cllint_flow::symbolic::Who;
use cllint_flow::term::ObjectId;
use cllint_flow::trace::{Action, Event, Extent, Site, Subscript, Trace};
use rustc_hash::FxHashSet;

use super::loose_limits;

#[derive(Debug)]
pub(crate) struct Overrun {
    pub site: Site,
    /// In elements of the subscript's type.
    pub index: i64,
    /// `None` for a buffer, of which only the start is known.
    pub length: Option<u64>,
    pub is_unsigned: bool,
    pub proof: Proof,
    /// Set if the index depends on an id.
    pub by: Option<WorkItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proof {
    /// The index is written as a constant.
    Constant,
    Replay,
    /// The author's own limit on the index lets it get there.
    Limit,
}

impl Overrun {
    /// Whether an unsigned index goes below zero.
    pub fn wraps(&self) -> bool {
        self.is_unsigned && self.index < 0 && self.proof != Proof::Constant
    }

    fn new(
        event: &Event,
        subscript: &Subscript,
        (index, length): (i64, Option<u64>),
        proof: Proof,
    ) -> Self {
        Self {
            site: event.site,
            index,
            length,
            is_unsigned: subscript.is_unsigned,
            proof,
            by: None,
        }
    }
}

/// Which of a replay's answers for a subscript hold for every launch.
#[derive(Clone, Copy)]
struct Trust {
    below: bool,
    above: bool,
}

struct Suspect<'a> {
    event: usize,
    subscript: &'a Subscript,
    trust: Trust,
}

pub(crate) fn find(flow: &Flow) -> Rc<Vec<Overrun>> {
    flow.shared(|| flow.trace.as_ref().map(search).unwrap_or_default())
}

fn search(trace: &Trace) -> Vec<Overrun> {
    let (mut faults, mut admitted, mut suspects) = (Vec::new(), Vec::new(), Vec::new());
    for (index, event) in trace.events.iter().enumerate() {
        let Action::Subscript(subscript) = &event.action else { continue };
        let overrun =
            |index, length, proof| Overrun::new(event, subscript, (index, Some(length)), proof);
        match (subscript.extent, trace.terms.as_constant(subscript.position)) {
            (Extent::Elements(length), Some(position)) if subscript.is_constant => {
                faults.push(overrun(position, length, Proof::Constant));
                continue;
            }
            (Extent::Elements(length), None)
                if admitted.len() < FAULTS
                    && loose_limits::admit_end(trace, event, subscript.position, length) =>
            {
                admitted.push(overrun(length as i64, length, Proof::Limit));
            }
            _ => {}
        }
        let trust = trust(trace, event, subscript);
        if trust.below || trust.above {
            suspects.push(Suspect { event: index, subscript, trust });
        }
    }
    if !suspects.is_empty() {
        faults.extend(witnessed(&mut Inquiry::new(trace), &suspects));
    }
    for fault in admitted {
        if faults.iter().all(|known| known.site.range != fault.site.range) {
            faults.push(fault);
        }
    }
    faults
}

fn witnessed(inquiry: &mut Inquiry<'_>, suspects: &[Suspect<'_>]) -> Vec<Overrun> {
    let (trace, mut scenario) =
        (inquiry.trace, Scenario { iterations: 0, ..inquiry.first_group() });
    if suspects.iter().any(|it| spans_groups(trace, it.subscript)) {
        let is_used = |&it: &usize| {
            inquiry.shape.used.intersects(Dependencies::group_id(it))
                && trace.launch.groups(it).is_none()
        };
        for dimension in (0..3).filter(is_used) {
            scenario.group_count[dimension] = 2;
            let next = scenario.item([0; 3], std::array::from_fn(|it| u32::from(it == dimension)));
            scenario.items.extend(scenario.around(trace, next));
        }
    }
    let wanted: Vec<_> = suspects.iter().map(|suspect| suspect.event).collect();
    let mut search = |inputs| {
        let mut observer =
            BoundsObserver { suspects, reported: FxHashSet::default(), faults: Vec::new() };
        inquiry.replay(&Scenario { inputs, ..scenario.clone() }, &wanted, &mut observer);
        observer
    };
    let mut observer = search(Inputs::Large);
    if !observer.faults.is_empty() {
        // Large arguments may overflow, or have a shape that the kernel is not made for.
        let again = search(Inputs::PowersOfTwo(64)).faults;
        observer.faults.retain(|fault| again.iter().any(|it| it.site == fault.site));
    }
    if trace.launch.given.is_some() {
        for suspect in suspects.iter().filter(|it| it.trust.above) {
            if let Some(scenario) = solve_for_overrun(inquiry, suspect) {
                inquiry.replay(&scenario, &[suspect.event], &mut observer);
            }
        }
    }
    observer.faults
}

/// A work-item anywhere in a known range, in any iteration, that goes past the end.
fn solve_for_overrun(inquiry: &mut Inquiry<'_>, suspect: &Suspect<'_>) -> Option<Scenario> {
    let (trace, Subscript { position, extent, .. }) = (inquiry.trace, *suspect.subscript);
    let event = &trace.events[suspect.event];
    if !has_known_ids(trace, trace.dependencies(position)) || inquiry.searching.is_spent() {
        return None;
    }
    let symbolic = &mut inquiry.symbolic;
    let moment = symbolic.anywhere_in(Who::First, event.within);
    let (first, last) = match extent {
        Extent::Elements(length) => (0, i128::from(length) - 1),
        Extent::Bytes(size) => {
            let object = trace.terms.object(position)?;
            let start = i128::from(object.start());
            (start, start + i128::from(trace[object].size?) - i128::from(size))
        }
    };
    let value = symbolic.value(position, moment);
    let is_outside = Formula::any([
        symbolic.variables.less(&last.into(), &value),
        symbolic.variables.less(&value, &first.into()),
    ]);
    let conditions = [symbolic.reached(event.guard, moment), is_outside];
    let benefits = inquiry.shape_benefits(Some(inquiry.shape.sub_group));
    let benefits = granted(&benefits, &vec![Some(0); benefits.len()], None);
    match inquiry.search(&[&conditions[..], &benefits].concat(), Who::First) {
        Outcome::Possible(scenario) => Some(scenario),
        _ => None,
    }
}

/// Whether the launch tells which values the ids take that a term depends on.
fn has_known_ids(trace: &Trace, dependencies: Dependencies) -> bool {
    let launch = &trace.launch;
    let by_sub_group = Dependencies::DIFFERS_BY_SUB_GROUP | Dependencies::DIFFERS_IN_SUB_GROUP;
    let is_known = |dimension| {
        let has = |id: fn(usize) -> Dependencies| dependencies.intersects(id(dimension));
        let is_global_id = has(Dependencies::local_id) && !has(Dependencies::asked_local_id);
        let needs_size =
            has(Dependencies::asked_local_id) || has(Dependencies::group_id) && !is_global_id;
        (!needs_size || launch.local[dimension].is_some())
            && (!has(Dependencies::group_id) || launch.global[dimension].is_some())
    };
    (0..3).all(is_known) && (launch.sub_group.is_some() || !dependencies.intersects(by_sub_group))
}

/// Whether a global id indexes `local` memory, which a second group is certain to overrun.
fn spans_groups(trace: &Trace, subscript: &Subscript) -> bool {
    subscript.is_local
        && trace.launch.has_group_size()
        && trace.dependencies(subscript.position).intersects(Dependencies::GROUP_IDS)
}

fn trust(trace: &Trace, event: &Event, subscript: &Subscript) -> Trust {
    const GUESSED: Dependencies = Dependencies::INPUT.difference(Dependencies::ARGUMENT);
    let own = trace.dependencies(subscript.position);
    let object = trace.terms.object(subscript.position).map(|object| &trace[object]);
    let (has_start, has_end) = match (subscript.extent, object) {
        (Extent::Elements(_), _) => (true, true),
        // A helper's pointer may point into the middle of something.
        (Extent::Bytes(_), Some(object)) => {
            (trace.is_kernel || object.size.is_some(), object.size.is_some())
        }
        (Extent::Bytes(_), None) => (false, false),
    };
    let mut trust = Trust {
        below: has_start
            && own.intersects(Dependencies::DECREASED)
            && !own.intersects(GUESSED | Dependencies::DECREASED_BY_INPUT),
        above: has_end && !own.intersects(Dependencies::INPUT | Dependencies::LAUNCH),
    };
    if trust.below || trust.above {
        // A made-up condition on what the index is made of may be what keeps it inside.
        const VARYING: Dependencies = Dependencies::IDS.union(Dependencies::LOOPS);
        let mut related = own.intersection(VARYING);
        for condition in conditions(trace, event) {
            if !condition.intersects(related) {
                continue;
            }
            let shares_loop = condition.intersects(related.intersection(Dependencies::LOOPS));
            let is_about_groups = condition.intersects(Dependencies::GROUP_IDS)
                && !own.intersects(Dependencies::GROUP_IDS)
                && !shares_loop;
            // Under `j < i`, whatever bounds `i` bounds `j`.
            if shares_loop {
                related |= condition.intersection(VARYING);
            }
            trust.below &= !condition.intersects(GUESSED);
            trust.above &= !condition.intersects(GUESSED)
                && (is_about_groups
                    || !condition.intersects(Dependencies::INPUT | Dependencies::LAUNCH));
        }
    }
    trust
}

/// The dependencies of each condition on the way to an event. A loop counts as its own conditions.
fn conditions(trace: &Trace, event: &Event) -> impl Iterator<Item = Dependencies> {
    trace.conditions(event.guard).map(|guard| {
        let Some(repeated) = trace.loop_running(guard.condition) else {
            return trace.dependencies(guard.condition);
        };
        let own = trace.conditions(repeated.repeats).take_while(|it| it.depth > guard.depth);
        own.fold(Dependencies::empty(), |all, it| all | trace.dependencies(it.condition))
    })
}

/// What is reported only once.
#[derive(PartialEq, Eq, Hash)]
enum Culprit {
    Subscript(TokenRange),
    /// A buffer that is entered before its start.
    Buffer(ObjectId),
}

struct BoundsObserver<'a> {
    suspects: &'a [Suspect<'a>],
    reported: FxHashSet<Culprit>,
    faults: Vec<Overrun>,
}

impl Observer for BoundsObserver<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        let Ok(at) = self.suspects.binary_search_by_key(&index, |it| it.event) else { return };
        if !reached.any(is_true) || self.faults.len() >= FAULTS {
            return;
        }
        let (trace, items) = (replay.trace, &replay.scenario.items);
        let (event, Suspect { subscript, trust, .. }) = (&trace.events[index], &self.suspects[at]);
        let positions = replay.value(subscript.position);
        let dependencies = trace.dependencies(subscript.position);
        let mut lanes = positions.values().len().max(reached.values().len());
        if !spans_groups(trace, subscript) {
            lanes = lanes.min(items.partition_point(|it| it.group == items[0].group));
        }
        replay.spend(lanes);
        let first = (0..lanes).filter(|&lane| is_true(reached.at(lane))).find_map(|lane| {
            Some((lane, outside(replay, subscript, positions.at(lane))?))
                .filter(|&(_, (index, _))| if index < 0 { trust.below } else { trust.above })
        });
        let Some((lane, (index, length))) = first else { return };
        // A group of unknown size has only its first work-item for certain. But `s[l - 2]` is written
        // for a group with a second.
        let has_sub_groups = dependencies
            .intersects(Dependencies::DIFFERS_BY_SUB_GROUP | Dependencies::DIFFERS_IN_SUB_GROUP);
        let exists = trace.launch.has_group_size() && !has_sub_groups
            || dependencies.intersects(Dependencies::IDS) && has_known_ids(trace, dependencies)
            || lane <= usize::from(index < 0)
            || is_expected(trace, event, dependencies, items[lane]);
        let buffer = trace.terms.object(subscript.position).filter(|_| length.is_none());
        let culprit = buffer.map_or(Culprit::Subscript(event.site.range), Culprit::Buffer);
        if exists && self.reported.insert(culprit) {
            let by = dependencies.intersects(Dependencies::IDS).then(|| items[lane]);
            let fault = Overrun::new(event, subscript, (index, length), Proof::Replay);
            self.faults.push(Overrun { by, ..fault });
        }
    }
}

/// Whether the author expects a work-item, as far as an index with these dependencies can tell it from
/// the first: a condition on the way compares its local id with a constant that is as large.
fn is_expected(trace: &Trace, event: &Event, dependencies: Dependencies, item: WorkItem) -> bool {
    const NEAREST: usize = 8;
    (0..3)
        .filter(|&it| dependencies.intersects(Dependencies::local_id(it)) && item.local[it] > 0)
        .all(|dimension| {
            let guards = trace.conditions(event.guard).take(NEAREST);
            let differences = guards.flat_map(|guard| comparisons(&trace.terms, guard.condition));
            let mut bounds = differences.filter_map(|(it, _)| local_id_bound(&trace.terms, &it));
            bounds.any(|(own, bound)| own == dimension && bound >= item.local[dimension].into())
        })
}

/// The index and the length, if the former is out of bounds.
fn outside(
    replay: &Replay<'_>,
    subscript: &Subscript,
    position: i64,
) -> Option<(i64, Option<u64>)> {
    if position == UNKNOWN {
        return None;
    }
    let (index, length) = match subscript.extent {
        Extent::Elements(length) => (position, Some(length)),
        Extent::Bytes(size) => {
            let (object, offset) = replay.locate(position)?;
            let (end, size) = (replay.trace[object].size, Some(size).filter(|&it| it > 0)?);
            if offset >= 0 && end.is_none_or(|end| offset as u64 + size <= end) && offset < 1 << 31
            {
                return None;
            }
            let index = if offset < 0 {
                offset.div_euclid(size as i64)
            } else {
                (offset as u64).div_ceil(size) as i64
            };
            (index, end.map(|end| end / size))
        }
    };
    // A `uint` that went below zero.
    let is_wrapped = subscript.is_unsigned && (0xffff_0000..=0xffff_ffff).contains(&index);
    let index = if is_wrapped { index - (1 << 32) } else { index };
    (index < 0 || length.is_some_and(|length| index as u64 >= length)).then_some((index, length))
}

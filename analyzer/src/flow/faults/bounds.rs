//! Subscripts that leave their array whatever the host does.

use rustc_hash::FxHashSet;

use super::MOST_FAULTS;
use crate::flow::launch::{Inputs, Launch, WorkItem};
use crate::flow::replay::{Lanes, Observer, Replay, UNKNOWN, is_true, replay};
use crate::flow::sources::Sources;
use crate::flow::term::ObjectId;
use crate::flow::trace::{Action, Event, Extent, Site, Subscript, Trace};
use crate::token::TokenRange;

#[derive(Debug)]
pub(crate) struct Overrun {
    pub site: Site,
    /// In elements of the subscript's type.
    pub index: i64,
    /// `None` for a buffer, of which only the start is known.
    pub length: Option<u64>,
    pub is_unsigned: bool,
    pub is_constant: bool,
    /// Set if the index depends on an id.
    pub by: Option<WorkItem>,
}

impl Overrun {
    /// Whether an unsigned index goes below zero.
    pub fn wraps(&self) -> bool {
        self.is_unsigned && self.index < 0 && !self.is_constant
    }

    fn new(
        event: &Event,
        subscript: &Subscript,
        (index, length): (i64, Option<u64>),
        by: Option<WorkItem>,
    ) -> Self {
        let Subscript { is_unsigned, is_constant, .. } = *subscript;
        Self { site: event.site, index, length, is_unsigned, is_constant, by }
    }
}

/// Which of a replay's answers for a subscript hold for every launch.
#[derive(Clone, Copy)]
struct Trust {
    below: bool,
    above: bool,
}

pub(in crate::flow) fn find(trace: &Trace, launch: &Launch) -> Vec<Overrun> {
    let mut faults = Vec::new();
    let subscripts = trace.events.iter().enumerate().filter_map(|(index, event)| {
        let Action::Subscript(subscript) = &event.action else { return None };
        if let (true, Some(position), Extent::Elements(length)) =
            (subscript.is_constant, trace.terms.as_constant(subscript.position), subscript.extent)
        {
            faults.push(Overrun::new(event, subscript, (position, Some(length)), None));
            return None;
        }
        Some((index, trust(trace, event, subscript))).filter(|(_, it)| it.below || it.above)
    });
    let (wanted, trust): (Vec<_>, Vec<_>) = subscripts.unzip();
    let spans = |&index: &usize| matches!(&trace.events[index].action, Action::Subscript(it) if spans_groups(trace, launch, it));
    let launch = if wanted.iter().any(spans) { launch.clone() } else { launch.first_group() };
    let search = |inputs| {
        let mut checker = Checker {
            wanted: &wanted,
            trust: &trust,
            reported: FxHashSet::default(),
            faults: Vec::new(),
        };
        replay(trace, &Launch { inputs, ..launch.clone() }, &wanted, &mut checker);
        checker.faults
    };
    let mut found = if wanted.is_empty() { Vec::new() } else { search(Inputs::Large) };
    if !found.is_empty() {
        // Large arguments may overflow, or have a shape that the kernel is not made for.
        let again = search(Inputs::PowersOfTwo(64));
        found.retain(|fault| again.iter().any(|it| it.site == fault.site));
    }
    faults.extend(found);
    faults
}

/// Whether a global id indexes `local` memory, which a second group is certain to overrun.
fn spans_groups(trace: &Trace, launch: &Launch, subscript: &Subscript) -> bool {
    subscript.is_local
        && launch.is_size_required
        && trace.sources(subscript.position).any(Sources::GROUP_IDS)
}

fn trust(trace: &Trace, event: &Event, subscript: &Subscript) -> Trust {
    const GUESSED: Sources = Sources::INPUT.without(Sources::ARGUMENT);
    let own = trace.sources(subscript.position);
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
            && own.any(Sources::DECREASED)
            && !own.any(GUESSED | Sources::DECREASED_BY_INPUT),
        above: has_end && !own.any(Sources::INPUT | Sources::LAUNCH),
    };
    if trust.below || trust.above {
        // A made-up condition on what the index is made of may be what keeps it inside.
        for condition in
            conditions(trace, event).filter(|it| it.any(own.only(Sources::IDS | Sources::LOOPS)))
        {
            let shares_loop = condition.any(own.only(Sources::LOOPS));
            let is_edge_check =
                condition.any(Sources::GROUP_IDS) && !own.any(Sources::GROUP_IDS) && !shares_loop;
            trust.below &= !condition.any(GUESSED);
            trust.above &= !condition.any(GUESSED)
                && (is_edge_check || !condition.any(Sources::INPUT | Sources::LAUNCH));
        }
    }
    trust
}

/// The sources of each condition on the way to an event. A loop counts as its own conditions.
fn conditions(trace: &Trace, event: &Event) -> impl Iterator<Item = Sources> {
    trace.conditions(event.guard).map(|guard| {
        let Ok(at) = trace.loops.binary_search_by_key(&guard.condition, |it| it.running) else {
            return trace.sources(guard.condition);
        };
        let own = trace.conditions(trace.loops[at].repeats).take_while(|it| it.depth > guard.depth);
        own.fold(Sources::NONE, |all, it| all | trace.sources(it.condition))
    })
}

struct Checker<'a> {
    wanted: &'a [usize],
    trust: &'a [Trust],
    /// The subscripts, and the buffers that are entered before their start.
    reported: FxHashSet<Result<TokenRange, ObjectId>>,
    faults: Vec<Overrun>,
}

impl Observer for Checker<'_> {
    fn observe(&mut self, replay: &mut Replay<'_>, index: usize, reached: &Lanes) {
        let event = &replay.trace.events[index];
        let (Action::Subscript(subscript), Ok(at)) =
            (&event.action, self.wanted.binary_search(&index))
        else {
            return;
        };
        if !reached.any(is_true) || self.faults.len() >= MOST_FAULTS {
            return;
        }
        let positions = replay.value(subscript.position);
        let sources = replay.trace.sources(subscript.position);
        // A group of unknown size has only its first work-item for certain. Whoever looks back,
        // though, expects a second.
        let all_exist = replay.launch.is_size_required || !sources.any(Sources::LOCAL_IDS);
        let mut lanes = positions.values().len().max(reached.values().len());
        if !spans_groups(replay.trace, replay.launch, subscript) {
            lanes = lanes.min(replay.launch.group_size());
        }
        replay.spend(lanes);
        for lane in (0..lanes).filter(|&lane| is_true(reached.at(lane))) {
            let Some((index, length)) = outside(replay, subscript, positions.at(lane)) else {
                continue;
            };
            let is_certain = if index < 0 { self.trust[at].below } else { self.trust[at].above };
            if is_certain && (all_exist || lane <= usize::from(index < 0)) {
                let buffer =
                    replay.trace.terms.object(subscript.position).filter(|_| length.is_none());
                if self.reported.insert(buffer.map_or(Ok(event.site.range), Err)) {
                    let by = sources.any(Sources::IDS).then(|| replay.launch.work_item(lane));
                    self.faults.push(Overrun::new(event, subscript, (index, length), by));
                }
                return;
            }
        }
    }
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

//! Makes up a launch that the kernel's author may have had in mind.
//!
//! A launch uses only the dimensions whose ids matter to the kernel, and has more than one group
//! only where a group or global id does. A work-group size that is not required is guessed from
//! the constants in the kernel, and errs on the small side: fewer work-items have fewer races.

use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::sources::Sources;
use super::term::{Node, Query, Term};
use super::trace::{AccessKind, Action, Event, Extent, Object, Trace};
use crate::types::Space;

/// The most work-items in a group that is replayed, and in one whose size is a guess.
const LARGEST_GROUP: u32 = 1024;
const LARGEST_GUESS: u32 = 256;

#[derive(Clone)]
pub(super) struct Launch {
    pub size: [u32; 3],
    pub is_size_required: bool,
    /// The ids of the groups that are replayed.
    pub groups: Vec<[u32; 3]>,
    pub group_count: [u32; 3],
    pub inputs: Inputs,
    /// A value for the inputs that are part of no address, and so may be switches.
    pub switches: Option<i64>,
}

/// How arguments, and data that all work-items share, are made up.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inputs {
    /// Large and unrelated, as widths and counts are: bounds checks pass and rows do not overlap.
    Large,
    /// Near this value, so that a bounds check falls inside a group.
    Near(i64),
    /// Powers of two from this one up, as tree algorithms need.
    PowersOfTwo(i64),
}

/// A work-item, for a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorkItem {
    pub local: [u32; 3],
    pub group: [u32; 3],
    pub dimensions: usize,
}

impl Launch {
    pub fn plausible(trace: &Trace) -> Self {
        let used =
            trace.events.iter().fold(Sources::NONE, |all, event| all | sources(trace, event));
        let required = trace.required_size.filter(|size| {
            size.iter()
                .try_fold(1u32, |all, &it| all.checked_mul(it))
                .is_some_and(|it| it <= LARGEST_GROUP)
        });
        let mut launch = Self {
            size: required.unwrap_or_else(|| guess_size(trace, used)),
            is_size_required: required.is_some(),
            groups: vec![[0; 3]],
            group_count: [1; 3],
            inputs: Inputs::Large,
            switches: None,
        };
        let spread = spread_of_groups(trace, used);
        for dimension in (0..3).filter(|&it| spread.any(Sources::group_id(it))) {
            launch.group_count[dimension] = 2;
            launch.groups.push(std::array::from_fn(|it| u32::from(it == dimension)));
        }
        launch
    }

    pub fn first_group(&self) -> Self {
        Self { groups: vec![[0; 3]], ..self.clone() }
    }

    /// The same in another shape, for kernels that need a certain one: the range is far wider than
    /// high, and a group of guessed size is one row.
    pub fn reshaped(&self) -> Self {
        const WIDE: u32 = 16;
        let first = self.size.iter().position(|&it| it > 1).filter(|_| !self.is_size_required);
        let size = first.map_or(self.size, |first| {
            std::array::from_fn(|it| if it == first { self.size[it] } else { 1 })
        });
        let mut launch = Self { size, ..self.clone() };
        if self.group_count[0] > 1 && self.groups.len() > 2 {
            launch.group_count[0] = WIDE;
            launch.groups.push([WIDE - 1, 0, 0]);
        }
        launch
    }

    pub fn group_size(&self) -> usize {
        self.size.iter().product::<u32>() as usize
    }

    pub fn lanes(&self) -> usize {
        self.group_size() * self.groups.len()
    }

    /// The work-items in the order of a replay's lanes.
    pub fn work_items(&self) -> impl Iterator<Item = WorkItem> {
        let is_used = |&it: &usize| self.size[it] > 1 || self.group_count[it] > 1;
        let dimensions = (0..3).rfind(is_used).unwrap_or(0) + 1;
        let [width, height, depth] = self.size;
        let rows = move || (0..depth).flat_map(move |z| (0..height).map(move |y| (y, z)));
        self.groups.iter().flat_map(move |&group| {
            rows().flat_map(move |(y, z)| {
                (0..width).map(move |x| WorkItem { local: [x, y, z], group, dimensions })
            })
        })
    }
}

fn sources(trace: &Trace, event: &Event) -> Sources {
    let own = match &event.action {
        Action::Access(access) => trace.sources(access.address) | trace.sources(access.value),
        Action::Subscript(subscript) => trace.sources(subscript.position),
        Action::Collective(collective) => {
            collective.uniform.iter().fold(Sources::NONE, |all, &(it, _)| all | trace.sources(it))
        }
        Action::Image { position, .. } => trace.sources(*position),
        Action::Loop(_) | Action::Return => Sources::NONE,
    };
    own | trace.sources(trace.reached(event))
}

/// The group ids that vary. A group that works together on a result with, say, only a row number
/// has that row to itself.
fn spread_of_groups(trace: &Trace, used: Sources) -> Sources {
    let results = trace
        .accesses()
        .filter(|(.., it)| it.kind.writes() && trace.space_of(it.address) == Some(Space::Global));
    let placed = results.fold(Sources::NONE, |all, (.., it)| all | trace.sources(it.address));
    if trace.collectives().next().is_some() && placed.any(Sources::GROUP_IDS) {
        placed
    } else {
        used
    }
}

fn guess_size(trace: &Trace, used: Sources) -> [u32; 3] {
    let is_scratch =
        |it: &Object| it.space == Space::Local && (it.size.is_none() || trace.asks_about_groups);
    let has_local_scratch = trace.objects.iter().any(is_scratch);
    let has_collective = trace.collectives().next().is_some();
    // Groups extend only in the dimensions in which the kernel tells its work-items apart. One that
    // knows of groups, yet neither divides its `local` memory nor meets, has that to itself.
    let is_used = |dimension| match used.any(Sources::ASKED_LOCAL_IDS) {
        true => used.any(Sources::asked_local_id(dimension)),
        false => used.any(Sources::local_id(dimension)) && (has_collective || !has_local_scratch),
    };
    let rank = (0..3).filter(|&it| is_used(it)).count();
    if !trace.asks_about_groups && !has_collective {
        // Where groups end makes no difference to such a kernel.
        return std::array::from_fn(|it| if is_used(it) { [4, 2, 2][rank - 1] } else { 1 });
    }
    let hints = Hints::gather(trace);
    let mut size = std::array::from_fn(|dimension| match hints.at_most[dimension] {
        _ if !is_used(dimension) => 1,
        Some(limit) => 1 << limit.min(LARGEST_GUESS.into()).ilog2(),
        None => {
            let compared = (2 * hints.compared_with[dimension]).clamp(1, LARGEST_GUESS.into());
            (1 << compared.ilog2()).max([64, 8, 4][rank - 1])
        }
    });
    while size.iter().product::<u32>() > LARGEST_GUESS {
        size.iter_mut().max().into_iter().for_each(|largest| *largest /= 2);
    }
    size
}

/// What the kernel's constants say about its work-group size, by dimension.
#[derive(Default)]
struct Hints {
    at_most: [Option<i64>; 3],
    compared_with: [i64; 3],
}

impl Hints {
    fn gather(trace: &Trace) -> Self {
        const MOST_EVENTS: usize = 512;
        let mut hints = Self::default();
        let mut written: FxHashMap<_, Vec<i64>> = FxHashMap::default();
        for event in trace.events.iter().take(MOST_EVENTS) {
            let (position, length, is_write) = match &event.action {
                Action::Access(it) => (it.address, None, it.kind == AccessKind::Write),
                Action::Subscript(it) => match it.extent {
                    Extent::Elements(length) => (it.position, i64::try_from(length).ok(), false),
                    Extent::Bytes(_) => continue,
                },
                _ => continue,
            };
            let form = unrolled(trace, position);
            for &(atom, factor) in form.atoms.iter().filter(|&&(_, factor)| factor > 0) {
                let Node::Query(Query::LocalId, dimension) = trace.terms[atom] else { continue };
                let dimension = usize::from(dimension);
                if selects_work_items(trace, event, dimension) {
                    continue;
                }
                hints.fit_strides(trace, &form, dimension, factor);
                if let Some(length) = length {
                    hints.limit(dimension, (length - form.constant.max(0) - 1) / factor + 1, 2);
                }
                if is_write {
                    let key = (trace.terms.object(position), dimension, factor);
                    written.entry(key).or_default().push(form.constant / factor);
                }
            }
        }
        for ((_, dimension, _), mut starts) in written {
            // Writes to `tile[l]` and `tile[l + 64]` mean at most 64 work-items.
            starts.sort_unstable();
            starts.windows(2).for_each(|it| hints.limit(dimension, it[1].saturating_sub(it[0]), 8));
        }
        trace
            .guards
            .iter()
            .take(MOST_EVENTS)
            .for_each(|it| hints.note_comparison(trace, it.condition));
        hints
    }

    /// A limit below `least` is more likely a mistake, or means something else.
    fn limit(&mut self, dimension: usize, limit: i64, least: i64) {
        if limit >= least {
            self.at_most[dimension] =
                Some(self.at_most[dimension].map_or(limit, |it| it.min(limit)));
        }
    }

    /// `row * 16 + l` means at most 16 work-items.
    fn fit_strides(&mut self, trace: &Trace, form: &Linear, dimension: usize, factor: i64) {
        for &(other, stride) in &form.atoms {
            let least = match trace.terms[other] {
                Node::Query(Query::LocalId | Query::GroupId | Query::GlobalId, _) => 2,
                Node::Carried { .. } => 4,
                _ => continue,
            };
            self.limit(dimension, stride / factor, least);
        }
    }

    fn note_comparison(&mut self, trace: &Trace, condition: Term) {
        for (difference, _) in comparisons(trace, condition) {
            if let [(atom, 1 | -1)] = difference.atoms[..]
                && let Node::Query(Query::LocalId, dimension) = trace.terms[atom]
            {
                let compared = &mut self.compared_with[usize::from(dimension)];
                *compared = difference.constant.saturating_abs().clamp(*compared, 1 << 20);
            }
        }
    }
}

/// The comparisons in a condition, each as the difference of its sides and with its sources.
pub(super) fn comparisons(trace: &Trace, condition: Term) -> Vec<(Linear, Sources)> {
    const MOST_STEPS: usize = 16;
    let (mut found, mut pending) = (Vec::new(), vec![condition]);
    for _ in 0..MOST_STEPS {
        let Some(term) = pending.pop() else { break };
        match trace.terms[term] {
            Node::Not(inner) | Node::Convert(_, inner) => pending.push(inner),
            Node::And(a, b) | Node::Or(a, b) => pending.extend([a, b]),
            Node::Binary(op, ty, a, b) if op.is_comparison() && ty.is_integer() => {
                let (mut difference, right) =
                    (Linear::of(&trace.terms, a), Linear::of(&trace.terms, b));
                difference.constant = difference.constant.wrapping_sub(right.constant);
                difference
                    .atoms
                    .extend(right.atoms.iter().map(|&(it, by)| (it, by.wrapping_neg())));
                found.push((difference, trace.sources(term)));
            }
            _ => {}
        }
    }
    found
}

/// An affine form in which a loop counter is its start plus a multiple of its constant step.
fn unrolled(trace: &Trace, term: Term) -> Linear {
    let mut form = Linear::of(&trace.terms, term);
    for index in 0..form.atoms.len() {
        let (atom, factor) = form.atoms[index];
        let Node::Carried { first, .. } = trace.terms[atom] else { continue };
        let step = Linear::step(&trace.terms, atom).filter(|step| step.atoms.is_empty());
        form.atoms[index].1 = step.map_or(0, |step| factor.wrapping_mul(step.constant));
        let start = Linear::of(&trace.terms, first);
        form.atoms.extend(start.atoms.iter().map(|&(it, by)| (it, by.wrapping_mul(factor))));
    }
    form
}

/// Whether only some local ids reach the event, as under `if (l < 16)`.
fn selects_work_items(trace: &Trace, event: &Event, dimension: usize) -> bool {
    const NEAREST: usize = 16;
    trace.conditions(event.guard).take(NEAREST).any(|guard| {
        let sources = trace.sources(guard.condition);
        sources.any(Sources::local_id(dimension))
            && !sources.any(Sources::GROUP_IDS | Sources::LOOPS | Sources::DATA)
    })
}

//! Makes up a launch that the kernel's author may have had in mind.
//!
//! A launch uses only the dimensions whose ids matter to the kernel, and has more than one group
//! only where a group or global id does. A work-group size that is not required is guessed from
//! the constants in the kernel, and errs on the small side: fewer work-items have fewer races.

mod hints;

use cllint_front::types::Space;

use self::hints::Hints;
use crate::dependencies::Dependencies;
use crate::linear::{Linear, global_id_in};
use crate::term::{Node, Query};
use crate::trace::{Access, Action, Event, Object, Subscript, Trace};

/// The most work-items in a group that is replayed, and in one whose size is a guess.
const LARGEST_GROUP: u32 = 1024;
const LARGEST_GUESS: u32 = 256;

#[derive(Clone)]
pub(crate) struct Launch {
    pub size: [u32; 3],
    pub is_size_required: bool,
    /// False if it makes no difference to the kernel where groups end. They are tiny then.
    pub has_real_groups: bool,
    /// The ids of the groups that are replayed.
    pub groups: Vec<[u32; 3]>,
    pub group_count: [u32; 3],
    pub inputs: Inputs,
    /// A value for the inputs that are part of no address, and so may be switches.
    pub switches: Option<i64>,
    pub mirror: Option<Mirror>,
}

/// An argument that is the number of values that an id takes.
#[derive(Clone, Copy)]
pub(crate) struct Mirror {
    argument: u32,
    id: Query,
    dimension: usize,
}

/// How arguments, and data that all work-items share, are made up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Inputs {
    /// Large and unrelated, as widths and counts are: bounds checks pass and rows do not overlap.
    Large,
    /// Near this value, so that a bounds check falls inside a group.
    Near(i64),
    /// Powers of two from this one up, as tree algorithms need.
    PowersOfTwo(i64),
}

/// A work-item, for a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkItem {
    pub local: [u32; 3],
    pub group: [u32; 3],
    pub dimensions: usize,
}

impl Launch {
    pub fn plausible(trace: &Trace) -> Self {
        let used = trace
            .events
            .iter()
            .fold(Dependencies::NONE, |all, event| all | dependencies(trace, event));
        let required = trace.required_size.filter(|size| {
            size.iter()
                .try_fold(1u32, |all, &it| all.checked_mul(it))
                .is_some_and(|it| it <= LARGEST_GROUP)
        });
        let mut launch = Self {
            size: required.unwrap_or_else(|| guess_size(trace, used)),
            is_size_required: required.is_some(),
            has_real_groups: required.is_some() || depends_on_groups(trace),
            groups: vec![[0; 3]],
            group_count: [1; 3],
            inputs: Inputs::Large,
            switches: None,
            mirror: mirror(trace),
        };
        let mut spread = spread_of_groups(trace, used);
        if required.is_none() {
            spread = spread.without(ids_into_local_memory(trace));
            if let Some((dimension, count)) = hints::channels(trace) {
                launch.size[dimension] = launch.size[dimension].min(1 << count.ilog2());
                spread = spread.without(Dependencies::group_id(dimension));
            }
        }
        for dimension in (0..3).filter(|&it| spread.any(Dependencies::group_id(it))) {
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

    /// The same, `margin` groups away from the edges of a larger range.
    pub fn away_from_edges(&self, margin: u32) -> Self {
        let mut launch = self.clone();
        for dimension in (0..3).filter(|&it| self.group_count[it] > 1) {
            launch.group_count[dimension] += 2 * margin;
            launch.groups.iter_mut().for_each(|group| group[dimension] += margin);
        }
        launch
    }

    /// The value of an argument, if the launch determines it.
    pub fn argument(&self, number: u32) -> Option<i64> {
        let Mirror { id, dimension, .. } = self.mirror.filter(|it| it.argument == number)?;
        let groups = if id == Query::GlobalId { self.group_count[dimension] } else { 1 };
        Some(i64::from(self.size[dimension]) * i64::from(groups))
    }

    pub fn group_size(&self) -> usize {
        self.size.iter().product::<u32>() as usize
    }

    pub fn lanes(&self) -> usize {
        self.group_size() * self.groups.len()
    }

    /// The work-item in a lane of a replay. Lanes go through a group's rows, then to the next group.
    #[inline]
    pub fn work_item(&self, lane: usize) -> WorkItem {
        let is_used = |&it: &usize| self.size[it] > 1 || self.group_count[it] > 1;
        let ([width, height, depth], lane) = (self.size, lane as u32);
        let (row, plane) = (lane / width, lane / (width * height));
        WorkItem {
            local: [lane % width, row % height, plane % depth],
            group: self.groups[(plane / depth) as usize],
            dimensions: (0..3).rfind(is_used).unwrap_or(0) + 1,
        }
    }
}

fn dependencies(trace: &Trace, event: &Event) -> Dependencies {
    // A local id that was merely passed to some helper does not show what it is for.
    let of = |term| match trace.dependencies(term) {
        vague if vague.any(Dependencies::UNKNOWN) => vague.without(Dependencies::ASKED_LOCAL_IDS),
        dependencies => dependencies,
    };
    let own = match &event.action {
        Action::Access(access) => of(access.address) | of(access.value),
        Action::Subscript(Subscript { position, .. }) | Action::Image { position, .. } => {
            of(*position)
        }
        Action::Collective(collective) => {
            collective.uniform.iter().fold(Dependencies::NONE, |all, &(it, _)| all | of(it))
        }
        Action::Loop(_) | Action::Return => Dependencies::NONE,
    };
    own | of(trace.reached(event))
}

/// An argument `n` that is a number of work-items, going by a reversal such as
/// `a[id] = a[n - 1 - id]`. One that also writes from the far end needs only half as many.
fn mirror(trace: &Trace) -> Option<Mirror> {
    const MOST_ACCESSES: usize = 64;
    let accesses = || trace.accesses().take(MOST_ACCESSES).map(|(.., access)| access);
    let mirror_of = |access: &Access| {
        let form = trace
            .dependencies(access.address)
            .any(Dependencies::DECREASED)
            .then(|| Linear::of(&trace.terms, access.address))?;
        let [(a, by), (b, against)] = form.atoms[..] else { return None };
        let (count, id) = if by > 0 { (a, b) } else { (b, a) };
        match (trace.terms[count], trace.terms[id]) {
            (
                Node::Argument(argument),
                Node::Query(id @ (Query::LocalId | Query::GlobalId), dimension),
            ) if by.checked_neg() == Some(against) => {
                Some(Mirror { argument, id, dimension: dimension.into() })
            }
            _ => None,
        }
    };
    let (mirror, object) =
        accesses().find_map(|it| Some((mirror_of(it)?, trace.terms.object(it.address))))?;
    let mut others = accesses().filter(|it| trace.terms.object(it.address) == object);
    others.all(|it| mirror_of(it).is_some() != it.kind.writes()).then_some(mirror)
}

/// The group ids that vary. A group that works together on a result with, say, only a row number
/// has that row to itself.
fn spread_of_groups(trace: &Trace, used: Dependencies) -> Dependencies {
    let results = trace
        .accesses()
        .filter(|(.., it)| it.kind.writes() && trace.space_of(it.address) == Some(Space::Global));
    let placed =
        results.fold(Dependencies::NONE, |all, (.., it)| all | trace.dependencies(it.address));
    if trace.collectives().next().is_some() && placed.any(Dependencies::GROUP_IDS) {
        placed
    } else {
        used
    }
}

/// The group ids of the dimensions whose global id indexes `local` memory. That works only in the
/// first group.
fn ids_into_local_memory(trace: &Trace) -> Dependencies {
    let addresses = trace.accesses().map(|(.., access)| access.address);
    let local = addresses.filter(|&it| trace.space_of(it) == Some(Space::Local));
    let dimensions = local.filter_map(|it| global_id_in(&trace.terms, it));
    dimensions.fold(Dependencies::NONE, |all, it| all | Dependencies::group_id(it))
}

fn depends_on_groups(trace: &Trace) -> bool {
    trace.asks_about_groups || trace.collectives().next().is_some()
}

fn guess_size(trace: &Trace, used: Dependencies) -> [u32; 3] {
    let is_scratch =
        |it: &Object| it.space == Space::Local && (it.size.is_none() || trace.asks_about_groups);
    let has_local_scratch = trace.objects.iter().any(is_scratch);
    let has_collective = trace.collectives().next().is_some();
    // Groups extend only in the dimensions in which the kernel tells its work-items apart. One that
    // knows of groups, yet neither divides its `local` memory nor meets, has that to itself.
    let is_used = |dimension| match used.any(Dependencies::ASKED_LOCAL_IDS) {
        true => used.any(Dependencies::asked_local_id(dimension)),
        false => {
            used.any(Dependencies::local_id(dimension)) && (has_collective || !has_local_scratch)
        }
    };
    let rank = (0..3).filter(|&it| is_used(it)).count();
    if !depends_on_groups(trace) {
        return std::array::from_fn(|it| if is_used(it) { [4, 2, 2][rank - 1] } else { 1 });
    }
    let hints = Hints::gather(trace);
    let mut size = std::array::from_fn(|dimension| match hints.at_most[dimension] {
        _ if !is_used(dimension) => 1,
        Some(limit) => {
            let least = hints.named[dimension].saturating_add(1);
            1 << limit.max(least).min(LARGEST_GUESS.into()).ilog2()
        }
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

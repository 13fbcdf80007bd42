//! What a kernel's constants say about its launch.

use rustc_hash::FxHashMap;

use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::linear::{Linear, comparisons, local_id_bound};
use crate::term::{Node, Query, Term};
use crate::trace::{AccessKind, Action, Event, Extent, Trace};

const MOST_EVENTS: usize = 512;

/// By dimension.
#[derive(Default)]
pub(super) struct Hints {
    pub at_most: [Option<i64>; 3],
    /// The largest constant that the local id is compared with.
    pub compared_with: [i64; 3],
    /// The largest local id that a condition picks out, as `l == 63` does.
    pub named: [i64; 3],
}

impl Hints {
    pub fn gather(trace: &Trace) -> Self {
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
        for (difference, _) in comparisons(&trace.terms, condition) {
            if let Some((dimension, bound)) = local_id_bound(&trace.terms, &difference) {
                let compared = &mut self.compared_with[dimension];
                *compared = bound.clamp(*compared, 1 << 20);
                if matches!(trace.terms[condition], Node::Binary(Op::Equal, ..)) {
                    self.named[dimension] = bound.max(self.named[dimension]);
                }
            }
        }
    }
}

/// The dimension that counts the few channels of an element, as in `pixels[3 * i + channel]`, with
/// their number.
pub(super) fn channels(trace: &Trace) -> Option<(usize, u32)> {
    const MOST_CHANNELS: i64 = 4;
    let writes = trace.accesses().take(MOST_EVENTS).filter(|(.., it)| it.kind == AccessKind::Write);
    let dimensions = |dependencies: Dependencies| {
        (0..3).filter(|&it| dependencies.any(Dependencies::group_id(it))).count()
    };
    let mut spread = writes.filter(|(.., it)| dimensions(trace.dependencies(it.address)) > 1);
    spread.find_map(|(.., access)| {
        let atoms = Linear::of(&trace.terms, access.address).atoms;
        let ids = atoms.iter().filter_map(|&(atom, factor)| match trace.terms[atom] {
            Node::Query(Query::GlobalId, dimension) => Some((factor, usize::from(dimension))),
            _ => None,
        });
        let (step, inner) = ids.clone().min()?;
        let (stride, _) = ids.filter(|&(_, dimension)| dimension != inner).min()?;
        let count = stride.checked_div(step).filter(|it| (2..=MOST_CHANNELS).contains(it))?;
        Some((inner, count as u32))
    })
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
        let dependencies = trace.dependencies(guard.condition);
        dependencies.any(Dependencies::local_id(dimension))
            && !dependencies.any(Dependencies::GROUP_IDS | Dependencies::LOOPS | Dependencies::DATA)
    })
}

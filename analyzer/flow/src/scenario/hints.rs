//! What a kernel's constants say about its launch.

use rustc_hash::FxHashMap;

use crate::arithmetic::Op;
use crate::budgets::HINTS;
use crate::dependencies::Dependencies;
use crate::linear::{Linear, comparisons, local_id_bound};
use crate::term::{Node, Query, Term};
use crate::trace::{AccessKind, Action, Event, Extent, Trace};

/// By dimension.
#[derive(Default)]
pub(crate) struct Hints {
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
        for event in trace.events.iter().take(HINTS) {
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
        trace.guards.iter().take(HINTS).for_each(|it| hints.note_comparison(trace, it.condition));
        hints.note_remainders(trace);
        hints
    }

    /// `l % 32` means at most 32 work-items, unless something like `l / 32` tells the rest apart.
    fn note_remainders(&mut self, trace: &Trace) {
        let (terms, mut moduli, mut is_divided) = (&trace.terms, [0; 3], [false; 3]);
        for term in (0..terms.count().min(8 * HINTS)).map(Term::new) {
            let Node::Binary(op, _, id, by) = terms[term] else { continue };
            let Node::Query(Query::LocalId, dimension) = terms[terms.unconverted(id)] else {
                continue;
            };
            let dimension = usize::from(dimension);
            match (op, terms.as_constant(by)) {
                (Op::Remainder, Some(by)) => moduli[dimension] = by.max(moduli[dimension]),
                (Op::BitAnd, Some(mask @ 0..1024)) if mask & (mask + 1) == 0 => {
                    moduli[dimension] = moduli[dimension].max(mask + 1)
                }
                (Op::Divide | Op::ShiftRight | Op::BitAnd, _) => is_divided[dimension] = true,
                _ => {}
            }
        }
        for dimension in 0..3 {
            if !is_divided[dimension] && moduli[dimension] >= self.compared_with[dimension] {
                self.limit(dimension, moduli[dimension], 16);
            }
        }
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
        dependencies.intersects(Dependencies::local_id(dimension))
            && !dependencies
                .intersects(Dependencies::GROUP_IDS | Dependencies::LOOPS | Dependencies::DATA)
    })
}

//! What a run shows of each access, with the names that explain it.

use cllint_base::token::TokenId;
use cllint_front::types::Space;

use super::leads::{self, Lead};
use super::{LoopRun, Request};
use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::facts::{Stride, stride};
use crate::linear::Linear;
use crate::symbolic::{Symbolic, Who};
use crate::term::{Node, Term};
use crate::trace::{AccessKind, Event, Site, Trace};

/// The chance that data passes a test for equality, or several tests.
const SELDOM: f64 = 0.001;
const DEEPEST_INDEX: u32 = 4;

/// An access to `local` or `global` memory.
#[derive(Clone, Debug)]
pub struct AccessRun {
    pub site: Site,
    pub kind: AccessKind,
    /// Where the array, variable or buffer is declared.
    pub object: TokenId,
    pub space: Space,
    /// In bytes.
    pub size: u64,
    /// The most bytes of the object that it can reach in a launch, if that is known.
    pub reach: Option<u64>,
    pub pattern: Pattern,
    /// Whether groups have addresses of their own.
    pub differs_by_group: bool,
    pub data_test: DataTest,
    /// The keywords of the loops around it, outermost first.
    pub loops: Vec<TokenId>,
    /// How the id of each dimension gets into the address.
    pub leads: [Lead; 3],
    pub samples: Samples,
}

/// What decides how far apart the lanes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// The source and the launch.
    Fixed,
    /// An argument too, for which the run made up a large value.
    Host,
    /// Each work-item's data, or something that is not followed. The requests mean nothing.
    Data,
}

/// Whether only work-items with certain data get to an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataTest {
    None,
    Often,
    /// The data must equal something, or pass several tests.
    Seldom,
}

#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// How often a sub-group makes the access, on average.
    pub times: f64,
    /// The first few times that the group makes it, with a request for each sub-group that takes part.
    pub executions: Vec<Vec<Request>>,
    /// The bytes to the next work-item in each dimension.
    pub across: [u64; 3],
    /// The fewest bytes by which a work-item moves on from one time to the next.
    pub step: Option<u64>,
    /// The innermost loops around it, as far as they leave its address as it is.
    pub repeats: Vec<LoopRun>,
}

impl AccessRun {
    pub fn requests(&self) -> impl Iterator<Item = &Request> + Clone {
        self.samples.executions.iter().flatten()
    }

    /// How often a sub-group makes it, if a loop that repeats the address counts once.
    pub fn distinct_times(&self) -> f64 {
        self.samples.repeats.iter().fold(self.samples.times, |times, it| times / it.passes)
    }
}

/// `samples` is by event.
pub(super) fn describe(
    trace: &Trace,
    mut samples: Vec<Option<Samples>>,
    along: usize,
) -> Vec<AccessRun> {
    let mut symbolic = Symbolic::new(trace);
    let origins = leads::origins(trace);
    let plain = trace.accesses().filter(|it| !it.2.is_copy() && it.2.size > 0);
    let described = plain.filter_map(|(index, event, access)| {
        let id = trace.terms.object(access.address).filter(|&it| !trace[it].is_image)?;
        let mut samples = samples[index].take()?;
        let moment = symbolic.anywhere_in(Who::First, event.within);
        let offset = symbolic.raw(access.address, moment);
        let spread = spread(trace, access.address, DEEPEST_INDEX);
        let dependencies = trace.dependencies(access.address);
        let is_made_up = Dependencies::INPUT | Dependencies::GROUP_COUNT;
        let pattern = if samples.executions.is_empty()
            || dependencies.intersects(Dependencies::ITEM_DATA | Dependencies::HIDDEN)
        {
            Pattern::Data
        } else if !dependencies.intersects(is_made_up)
            || matches!(stride(&symbolic, &offset, along), Stride::Bytes(_))
        {
            Pattern::Fixed
        } else {
            Pattern::Host
        };
        let data_test = data_test(trace, event);
        if data_test == DataTest::Seldom {
            samples.times *= SELDOM;
        }
        Some(AccessRun {
            site: event.site,
            kind: access.kind,
            object: trace[id].declared,
            space: trace[id].space,
            size: access.size,
            reach: spread
                .map(|it| it.saturating_add(access.size))
                .into_iter()
                .chain(trace[id].size)
                .min(),
            pattern,
            differs_by_group: dependencies.intersects(Dependencies::GROUP_IDS),
            data_test,
            loops: trace.nest(event.within).iter().map(|&it| trace[it].keyword).collect(),
            leads: [0, 1, 2].map(|it| leads::lead(trace, &origins, access.address, it)),
            samples,
        })
    });
    described.collect()
}

fn data_test(trace: &Trace, event: &Event) -> DataTest {
    let Some(mut tests) = trace.conjuncts(event.guard) else { return DataTest::Seldom };
    tests.retain(|&(test, _)| {
        let dependencies = trace.dependencies(test);
        dependencies
            .intersects(Dependencies::ITEM_DATA | Dependencies::OPAQUE | Dependencies::HIDDEN)
            && dependencies.intersects(Dependencies::VARIES_IN_GROUP)
            && !dependencies.intersects(Dependencies::ATOMIC)
            && trace.loop_running(test).is_none()
    });
    // What a helper or a flag says, such as `overlaps(a, b)`, sums up several tests.
    let is_plain = |&(test, holds): &(Term, bool)| match trace.terms[test] {
        Node::Binary(Op::Less, ..) => true,
        Node::Binary(Op::Equal, _, value, _) => {
            !holds
                && matches!(
                    trace.terms[trace.terms.unconverted(value)],
                    Node::Load(..)
                        | Node::Convert(_, _)
                        | Node::Binary(Op::BitAnd | Op::Remainder, ..)
                )
                && !trace.terms.is_boolean(trace.terms.unconverted(value))
        }
        _ => false,
    };
    match tests.len() {
        0 => DataTest::None,
        1 | 2 if tests.iter().all(is_plain) => DataTest::Often,
        _ => DataTest::Seldom,
    }
}

/// How far apart the values of an index or an address can be, if a mask, a remainder, a clamp or a
/// small type says so. An index is taken not to be negative.
fn spread(trace: &Trace, term: Term, depth: u32) -> Option<u64> {
    let (terms, depth) = (&trace.terms, depth.checked_sub(1)?);
    let limit = |it| u64::try_from(terms.as_constant(it)?).ok();
    let of_atom = |atom: Term| {
        let of_type = terms.type_of(atom).filter(|it| it.size() == 1).map(|_| u8::MAX.into());
        let own = match terms[atom] {
            Node::Binary(Op::BitAnd | Op::Min, _, a, b) => limit(a).or(limit(b)),
            Node::Binary(Op::Remainder, _, _, by) => limit(by).and_then(|it| it.checked_sub(1)),
            Node::Binary(Op::Divide, _, a, by) => spread(trace, a, depth)?.checked_div(limit(by)?),
            Node::Binary(Op::ShiftRight, ty, a, by) => {
                let all = spread(trace, a, depth).unwrap_or(u64::MAX >> (u64::BITS - ty.bits()));
                all.checked_shr(limit(by)?.try_into().ok()?)
            }
            Node::Binary(Op::Max, _, a, b) => Some(
                limit(a).or(spread(trace, a, depth))?.max(limit(b).or(spread(trace, b, depth))?),
            ),
            _ if !trace
                .dependencies(atom)
                .intersects(Dependencies::VARIES_IN_LAUNCH | Dependencies::LOOPS) =>
            {
                Some(0)
            }
            _ => None,
        };
        own.or(of_type)
    };
    Linear::of(terms, term).atoms.iter().try_fold(0u64, |all, &(atom, factor)| {
        all.checked_add(of_atom(atom)?.checked_mul(factor.unsigned_abs())?)
    })
}

//! Which bytes hold no value, why, and under what conditions.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use cllint_base::token::{Name, TokenRange};
use cllint_front::sema::model::LocalId;
use cllint_front::syntax::ast::{ExprId, StmtId};
use cllint_front::types::{Kind, Type, TypeEnvironment};
use cllint_front::unit::Context;

/// A variable in one call of its function. The function that is being checked has frame 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Object {
    pub frame: u32,
    pub variable: LocalId,
}

/// One step on the way to a point in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Condition {
    pub range: TokenRange,
    pub kind: ConditionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConditionKind {
    /// `is_implicit` marks the `else` that an `if` does not have.
    Test {
        test: ExprId,
        holds: bool,
        is_implicit: bool,
    },
    Case {
        value: ExprId,
        label: ExprId,
    },
    NoCase {
        value: ExprId,
        body: StmtId,
    },
    /// A loop whose limit does not change runs at all.
    Entered(ExprId),
    /// Something in the range decides, which is not followed.
    Unknown,
}

/// What is known of a value that was never set, or was made from one.
#[derive(Clone, Debug)]
pub(super) struct Taint {
    pub origin: Object,
    pub name: Name,
    /// Where the checked function first reads it. Copying a whole that is partly set is no read.
    pub read: Option<ExprId>,
    /// The read itself, if that is in a helper.
    pub in_helper: Option<TokenRange>,
    /// Whether the helper reads it through a pointer while no part of the variable is set.
    pub is_blank: bool,
    /// The way that sets nothing. It is empty if no way sets anything.
    pub gap: Vec<Condition>,
    /// Whether that way passes several statements, each of which may set it.
    pub is_spread: bool,
    /// The way from the read to where the value is now.
    pub onward: Vec<Condition>,
    /// It was read in a loop, but perhaps not in its first round.
    pub is_read_late: bool,
    /// It was added to a variable, where later rounds keep it.
    pub is_accumulated: bool,
}

/// The bytes of a type that are no padding. That of an array's elements counts as data.
pub(super) fn data_bytes(cx: &Context<'_>, ty: Type) -> Vec<Range<u64>> {
    let (mut runs, mut pending) = (Vec::<Range<u64>>::new(), vec![(0, ty)]);
    while let Some((start, ty)) = pending.pop().filter(|_| runs.len() < 64) {
        let size = match ty.kind {
            Kind::Vector(element, lanes) => u64::from(element.size()) * u64::from(lanes),
            Kind::Record(id)
                if cx.tag(id).is_some_and(|it| !it.is_union() && it.layout.is_some()) =>
            {
                let fields = cx.tag(id).into_iter().flat_map(|it| it.fields.iter().rev());
                pending.extend(fields.take(64).map(|it| (start + it.offset, it.ty)));
                continue;
            }
            _ => cx.layout(ty).map_or(0, |it| it.size),
        };
        match runs.last_mut() {
            Some(last) if last.end >= start => last.end = last.end.max(start.saturating_add(size)),
            _ => runs.push(start..start.saturating_add(size)),
        }
    }
    runs.retain(|it| !it.is_empty());
    runs
}

/// Runs of bytes, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Unset(pub Vec<(Range<u64>, Rc<Taint>)>);

impl Unset {
    pub fn whole(size: u64, taint: Option<Rc<Taint>>) -> Self {
        Self(Vec::from_iter(taint.map(|it| (0..size, it))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The taint that is most certain.
    pub fn any(&self) -> Option<Rc<Taint>> {
        self.0.iter().map(|it| &it.1).min_by_key(|it| it.gap.len()).cloned()
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|it| it.0.end - it.0.start).sum()
    }

    /// Those in a range, counted from its start.
    pub fn slice(&self, range: &Range<u64>) -> Self {
        let first = self.0.partition_point(|it| it.0.end <= range.start);
        let inside = self.0[first..].iter().take_while(|it| it.0.start < range.end);
        let cut = |it: u64| it.clamp(range.start, range.end) - range.start;
        Self(inside.map(|(own, taint)| (cut(own.start)..cut(own.end), taint.clone())).collect())
    }

    /// Replaces a range. `value` is counted from its start.
    pub fn write(&mut self, range: &Range<u64>, value: &Self) {
        let first = self.0.partition_point(|it| it.0.end <= range.start);
        let end = self.0.partition_point(|it| it.0.start < range.end).max(first);
        let old = &self.0[first..end];
        let before = old.first().map(|it| (it.0.start..range.start, it.1.clone()));
        let after = old.last().map(|it| (range.end..it.0.end, it.1.clone()));
        let moved = |it: u64| it.saturating_add(range.start).min(range.end);
        let new =
            value.0.iter().map(|(own, taint)| (moved(own.start)..moved(own.end), taint.clone()));
        self.0.splice(
            first..end,
            before.into_iter().chain(new).chain(after).filter(|it| !it.0.is_empty()),
        );
    }

    pub fn map(&self, mut change: impl FnMut(&mut Taint)) -> Self {
        let changed = self.0.iter().map(|(range, taint)| {
            let mut taint = Taint::clone(taint);
            change(&mut taint);
            (range.clone(), Rc::new(taint))
        });
        Self(changed.collect())
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&Taint) -> bool) {
        self.0.retain(|it| is_kept(&it.1));
    }

    /// What a value holds after one of several ways, each with the conditions that are its own.
    pub fn join(ways: &[(&Self, &[Condition])]) -> Self {
        let mut cuts = Vec::from_iter(
            ways.iter().flat_map(|it| &it.0.0).flat_map(|it| [it.0.start, it.0.end]),
        );
        cuts.sort_unstable();
        cuts.dedup();
        let runs = cuts.windows(2).filter_map(|cut| {
            let range = cut[0]..cut[1];
            let taints =
                ways.iter().filter_map(|&(unset, way)| Some((unset.slice(&range).any()?, way)));
            let taint = join_taints(&Vec::from_iter(taints), ways.len())?;
            Some((range, taint))
        });
        Self(runs.collect())
    }
}

/// The longest way that is kept. A chain of `else if` has one condition for each link.
const LONGEST_WAY: usize = 32;

fn join_taints(taints: &[(Rc<Taint>, &[Condition])], ways: usize) -> Option<Rc<Taint>> {
    let (best, way) = taints.iter().min_by_key(|(it, _)| (it.gap.len(), it.read.is_none()))?;
    let is_everywhere = taints.len() == ways && taints.iter().all(|(it, _)| it.gap == best.gap);
    if is_everywhere {
        return Some(best.clone());
    }
    let mut taint = Taint::clone(best);
    let conditions = if taint.read.is_some() { &mut taint.onward } else { &mut taint.gap };
    let is_later =
        conditions.first().zip(way.first()).is_some_and(|(old, new)| old.range < new.range);
    conditions.extend_from_slice(way);
    conditions.sort_by_key(|it| it.range);
    let is_kept = !way.is_empty() && conditions.len() <= LONGEST_WAY;
    taint.is_spread |= is_later && taint.read.is_none();
    is_kept.then(|| Rc::new(taint))
}

/// What holds at one point of the walk.
#[derive(Clone, Debug, Default)]
pub(super) struct State {
    /// It has no empty entries.
    pub unset: BTreeMap<Object, Unset>,
    pub path: Vec<Condition>,
}

impl State {
    pub fn under(mut self, range: TokenRange, kind: ConditionKind) -> Self {
        self.path.push(Condition { range, kind });
        self
    }

    /// What copying it costs.
    pub fn weight(&self) -> usize {
        self.path.len() / 8 + self.unset.values().map(|it| it.0.len()).sum::<usize>()
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(Object, &Taint) -> bool) {
        self.unset.retain(|&object, unset| {
            unset.retain(|taint| is_kept(object, taint));
            !unset.is_empty()
        });
    }

    /// The length of the start that all their paths share.
    pub fn shared_length(states: &[Self]) -> usize {
        let shared =
            |it: &Self| it.path.iter().zip(&states[0].path).take_while(|(a, b)| a == b).count();
        states.iter().map(shared).min().unwrap_or(0)
    }

    /// `None` if no way leads here.
    pub fn join(mut states: Vec<Self>) -> Option<Self> {
        if states.len() < 2 {
            return states.pop();
        }
        let (shared, nothing, mut unset) =
            (Self::shared_length(&states), Unset::default(), BTreeMap::new());
        for &object in states.iter().flat_map(|it| it.unset.keys()) {
            unset.entry(object).or_insert_with(|| {
                let ways = states
                    .iter()
                    .map(|it| (it.unset.get(&object).unwrap_or(&nothing), &it.path[shared..]));
                Unset::join(&Vec::from_iter(ways))
            });
        }
        unset.retain(|_, it| !it.is_empty());
        Some(Self { unset, path: states[0].path[..shared].to_vec() })
    }
}

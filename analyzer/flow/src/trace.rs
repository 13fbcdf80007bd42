//! What a function does that other work-items can notice, in program order.
//!
//! Calls are expanded in place. Each event carries the condition under which a work-item reaches
//! it, so the only structure left is that of loops.

use std::cell::Cell;
use std::ops::{Index, Range};

use cllint_base::define_id;
use cllint_base::id::IndexVec;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::types::{Scalar, Space};
use smallvec::SmallVec;

use crate::budgets::Allowance;
use crate::dependencies::Dependencies;
use crate::known_launch::KnownLaunch;
use crate::term::{Node, ObjectId, Term, Terms};

pub struct Trace {
    /// What is known of the launch. The terms hold its values as constants.
    pub launch: KnownLaunch,
    pub terms: Terms,
    pub guards: IndexVec<GuardId, Guard>,
    pub events: Vec<Event>,
    pub loops: IndexVec<LoopId, Loop>,
    pub objects: IndexVec<ObjectId, Object>,
    /// Where terms arose, or were given a name. In helpers, only those that may differ.
    pub origins: Vec<(Term, Origin)>,
    /// A use of a variable that an editor asks about, and the values that it has there.
    pub watched: Option<(TokenId, Vec<Term>)>,
    /// The places in a kernel's own text where a statement could be put.
    pub points: Vec<Point>,
    pub is_kernel: bool,
    /// How many dimensions it asks about, counted from the first.
    pub dimensions: usize,
    /// Whether it asks for a local id, a group id, or the size or number of groups.
    pub asks_about_groups: bool,
    pub asks_about_sub_groups: bool,
    /// Whether it makes a difference where groups end.
    pub has_groups: bool,
    /// Whether it calls `atomic_work_item_fence`, which orders a work-item's own use of an image.
    pub has_memory_fence: bool,
    /// False if the walk gave up before the function's end.
    pub is_complete: bool,
    /// The first place where it may do something to other work-items that is not among its events.
    pub unfollowed: Option<(Unfollowed, Site)>,
    pub(crate) allowance: Allowance,
    /// What its walk and its finished inquiries took, in steps of the solver.
    pub(crate) work: Cell<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfollowed {
    /// The function is too large or too deeply nested.
    Budget,
    Call,
    /// A pointer that may point anywhere.
    Pointer,
    /// A jump into a loop or a branch, or out of an expression.
    Jump,
    Assembly,
    Block,
}

/// The start of a statement.
#[derive(Clone, Copy)]
pub struct Point {
    pub token: TokenId,
    /// The index of the first event after it.
    pub event: usize,
    pub guard: GuardId,
    pub within: Option<LoopId>,
}

/// A step on the way from an id to a value that differs between work-items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A call to a builtin such as `get_local_id`.
    Call(TokenRange),
    Variable(TokenId),
}

/// A place in the source, perhaps inside a helper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub range: TokenRange,
    /// The call in the analysed function that leads there.
    pub call: Option<TokenRange>,
}

define_id!(pub GuardId);
define_id!(pub LoopId);

impl GuardId {
    pub const ALWAYS: Self = Self::from_raw_unchecked(0);
    pub const NEVER: Self = Self::from_raw_unchecked(1);
}

/// A condition, on top of those of its parent.
#[derive(Clone, Copy)]
pub struct Guard {
    pub parent: GuardId,
    pub depth: u32,
    pub condition: Term,
    /// `condition` and those of all ancestors.
    pub holds: Term,
    /// The condition as written. A join of several paths has none.
    pub written: Option<TokenRange>,
    /// The innermost loop around it.
    pub within: Option<LoopId>,
}

pub struct Object {
    pub declared: TokenId,
    pub space: Space,
    pub is_image: bool,
    /// The position of the parameter through which the host passes it.
    pub parameter: Option<u16>,
    /// In bytes.
    pub size: Option<u64>,
    /// For a private variable, where the walk keeps its value.
    pub slot: Option<usize>,
    /// Some pointer may point into this object or into another.
    pub is_aliased: bool,
    /// Code that the walk did not follow may use it.
    pub has_escaped: bool,
    /// What the values that the kernel stores tell about those that it loads.
    pub contents: Dependencies,
}

pub struct Loop {
    pub keyword: TokenId,
    pub depth: usize,
    pub parent: Option<LoopId>,
    /// The terms that are computed anew in each iteration.
    pub terms: Range<Term>,
    /// The events of one iteration.
    pub events: Range<usize>,
    /// Whether a work-item takes part in this iteration. It is the first of `carried`.
    pub running: Term,
    pub carried: Vec<Term>,
    /// The guard of the work-items that go on to the next iteration.
    pub repeats: GuardId,
    /// The conditions that this guard has within the loop.
    pub own_conditions: Term,
    /// The `Last` terms that this loop gives a value.
    pub results: Vec<Term>,
    /// The condition, if nothing else ends the loop.
    pub only_test: Option<Term>,
}

pub struct Event {
    pub action: Action,
    pub guard: GuardId,
    pub site: Site,
    /// The innermost loop around it.
    pub within: Option<LoopId>,
}

pub enum Action {
    Access(Access),
    Subscript(Subscript),
    Collective(Collective),
    /// Its events follow.
    Loop(LoopId),
    /// A `return` from the analysed function.
    Return,
    /// A read of an image that nothing writes, by a term with the dependencies of its position.
    Sample(Term),
}

impl Action {
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Access(access) => Some(access),
            _ => None,
        }
    }
}

/// A read or write of `local` or `global` memory, or of an image that can be written.
#[derive(Clone, Copy)]
pub struct Access {
    pub kind: AccessKind,
    /// In an image, each pixel of a row counts as one byte.
    pub address: Term,
    /// The row and the slice in an image. Otherwise zero.
    pub rows: [Term; 2],
    pub size: u64,
    /// What is stored, or what a read or an atomic function yields.
    pub value: Term,
    pub idiom: Idiom,
}

impl Access {
    pub(crate) fn new(
        kind: AccessKind,
        address: Term,
        size: u64,
        value: Term,
        idiom: Idiom,
    ) -> Self {
        Self { kind, address, rows: [Term::ZERO; 2], size, value, idiom }
    }

    /// The index of the event of the asynchronous copy that it is part of.
    pub fn copy(&self) -> Option<usize> {
        match self.idiom {
            Idiom::Copy(index) => Some(index),
            _ => None,
        }
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.idiom, Idiom::Copy(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    AtomicRead,
    Atomic,
}

impl AccessKind {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic)
    }
}

/// What an access is for, where that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idiom {
    Plain,
    /// Either half of `x++` or `x += y`.
    Accumulate,
    /// Any one element of the asynchronous copy that is the event with this index.
    Copy(usize),
    /// An atomic function that gives the same answer until someone else changes the location.
    Poll,
    /// An atomic function that checks a value read earlier: compare-and-swap, minimum, maximum.
    Recheck,
    /// An atomic function that stores whatever the old value is.
    Overwrite,
}

#[derive(Clone, Copy)]
pub struct Subscript {
    pub position: Term,
    pub extent: Extent,
    /// The index as written is unsigned.
    pub is_unsigned: bool,
    /// It is a constant outside its array, which a compiler sees too.
    pub is_constant: bool,
    /// It is into `local` memory, which is no larger in a launch with more groups.
    pub is_local: bool,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// The position is an index into an array of this length.
    Elements(u64),
    /// The position is the address of this many bytes, which must lie in its object.
    Bytes(u64),
}

/// A call that all work-items of a group must make together.
pub struct Collective {
    pub scope: Scope,
    pub kind: CollectiveKind,
    /// The arguments that must be the same for all.
    pub uniform: SmallVec<[(Term, TokenRange); 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    WorkGroup,
    SubGroup,
}

/// A split barrier orders what comes before its arrival with what comes after its wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Whole,
    Arrive,
    Wait,
}

pub enum CollectiveKind {
    /// With its fence flags, which are the first of `uniform`.
    Barrier(Term, Phase),
    Copy(Box<AsyncCopy>),
    Wait(Box<Wait>),
    /// It orders no accesses.
    Other,
    /// A helper that was not followed, and may hold any of the above.
    Hidden,
}

pub struct AsyncCopy {
    pub event: Term,
    /// The earlier event that this copy joins, or zero.
    pub joins: Term,
    /// The number of elements, and the distance between those on the `global` side.
    pub count: Term,
    pub stride: Term,
}

pub struct Wait {
    pub count: Option<i64>,
    /// The whole list, if it is known.
    pub list: Option<Vec<Term>>,
}

/// The fence flags of a barrier.
pub mod fence {
    pub const LOCAL: i64 = 1;
    pub const GLOBAL: i64 = 2;
    pub const IMAGE: i64 = 4;
}

impl Index<GuardId> for Trace {
    type Output = Guard;

    fn index(&self, id: GuardId) -> &Guard {
        &self.guards[id]
    }
}

impl Index<ObjectId> for Trace {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id]
    }
}

impl Index<LoopId> for Trace {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}

impl Trace {
    /// A loop and those around it, outermost first.
    pub fn nest(&self, innermost: Option<LoopId>) -> SmallVec<[LoopId; 4]> {
        let mut nest = SmallVec::from_iter(std::iter::successors(innermost, |&it| self[it].parent));
        nest.reverse();
        nest
    }

    /// The flag by which a barrier orders the accesses to an object.
    pub fn fence_for(&self, object: ObjectId) -> i64 {
        match &self[object] {
            Object { is_image: true, .. } => fence::IMAGE,
            Object { space: Space::Local, .. } => fence::LOCAL,
            _ => fence::GLOBAL,
        }
    }

    /// The terms that have a known truth value under a guard. `None` if they are too many.
    pub fn conjuncts(&self, guard: GuardId) -> Option<Vec<(Term, bool)>> {
        const MOST: usize = 64;
        // That a loop is running says no more than its test, if it has no other exit.
        let is_repeat = |term| self.loop_running(term).is_some_and(|it| it.only_test.is_some());
        let guards = self.conditions(guard).map(|it| it.condition).filter(|&it| !is_repeat(it));
        let mut pending: Vec<_> = guards.take(MOST).map(|it| (it, true)).collect();
        let mut found = Vec::new();
        for _ in 0..MOST {
            let Some((term, truth)) = pending.pop() else { return Some(found) };
            match (self.terms[term], truth) {
                (Node::Not(inner) | Node::Convert(Scalar::Bool, inner), _) => {
                    pending.push((inner, truth != matches!(self.terms[term], Node::Not(_))));
                }
                (Node::And(a, b), true) | (Node::Or(a, b), false) => {
                    pending.extend([(a, truth), (b, truth)]);
                }
                _ => found.push((term, truth)),
            }
        }
        None
    }

    pub fn dependencies(&self, term: Term) -> Dependencies {
        self.terms.dependencies(term)
    }

    pub fn space_of(&self, address: Term) -> Option<Space> {
        Some(self[self.terms.object(address)?].space)
    }

    /// Whether a work-item reaches the event.
    pub fn reached(&self, event: &Event) -> Term {
        self[event.guard].holds
    }

    /// A guard and its ancestors, innermost first.
    pub fn conditions(&self, guard: GuardId) -> impl Iterator<Item = &Guard> {
        let chain = std::iter::successors(Some(&self[guard]), |guard| Some(&self[guard.parent]));
        chain.take(self[guard].depth as usize)
    }

    /// Whether every work-item that satisfies `inner` satisfies `outer`.
    pub fn implies(&self, inner: GuardId, outer: GuardId) -> bool {
        let steps = self[inner].depth.saturating_sub(self[outer].depth);
        (0..steps).fold(inner, |guard, _| self[guard].parent) == outer
    }

    pub fn accesses(&self) -> impl Iterator<Item = (usize, &Event, &Access)> {
        let events = self.events.iter().enumerate();
        events.filter_map(|(index, event)| Some((index, event, event.action.access()?)))
    }

    pub fn collectives(&self) -> impl Iterator<Item = (usize, &Event, &Collective)> {
        self.events.iter().enumerate().filter_map(|(index, event)| match &event.action {
            Action::Collective(collective) => Some((index, event, collective)),
            _ => None,
        })
    }

    pub fn has_sub_groups(&self) -> bool {
        self.asks_about_sub_groups || self.collectives().any(|it| it.2.scope == Scope::SubGroup)
    }

    pub fn has_sub_group_barrier(&self) -> bool {
        self.collectives().any(|(.., it)| {
            it.scope == Scope::SubGroup && matches!(it.kind, CollectiveKind::Barrier(..))
        })
    }

    /// The loop of which this is the `running` term.
    pub fn loop_id(&self, running: Term) -> Option<LoopId> {
        self.loops.binary_search_by_key(&running, |it| it.running).ok()
    }

    pub fn loop_running(&self, term: Term) -> Option<&Loop> {
        Some(&self[self.loop_id(term)?])
    }

    /// The innermost guard that both imply.
    pub fn common_guard(&self, mut a: GuardId, mut b: GuardId) -> GuardId {
        while a != b {
            if self[a].depth > self[b].depth || self[a].depth == self[b].depth && a > b {
                a = self[a].parent;
            } else {
                b = self[b].parent;
            }
        }
        a
    }

    /// Unless a launch says otherwise, it has the dimensions that the kernel asks about.
    pub fn assumed_dimensions(&self) -> usize {
        self.launch.dimensions.unwrap_or(self.dimensions).clamp(1, 3)
    }

    pub fn has_collective(&self, repeated: &Loop) -> bool {
        let events = &self.events[repeated.events.clone()];
        events.iter().any(|event| matches!(event.action, Action::Collective(_)))
    }

    /// The events of the outermost loop around an event.
    pub fn outermost_loop(&self, event: usize) -> Option<Range<usize>> {
        self.loops.iter().map(|it| it.events.clone()).find(|events| events.contains(&event))
    }
}

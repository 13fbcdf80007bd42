//! What a function does that other work-items can notice, in program order.
//!
//! Calls are expanded in place. Each event carries the condition under which a work-item reaches
//! it, so the only structure left is that of loops.

use std::ops::{Index, Range};

use cllint_base::token::{TokenId, TokenRange};
use cllint_front::types::Space;
use smallvec::SmallVec;

use crate::dependencies::Dependencies;
use crate::term::{ObjectId, Term, Terms};

pub(crate) struct Trace {
    pub terms: Terms,
    pub guards: Vec<Guard>,
    pub events: Vec<Event>,
    pub loops: Vec<Loop>,
    pub objects: Vec<Object>,
    /// Where terms that differ between work-items arose, or were given a name.
    pub origins: Vec<(Term, Origin)>,
    /// Reads, through a pointer, of a private variable that has no value.
    pub unset_reads: Vec<(ObjectId, Site)>,
    pub is_kernel: bool,
    /// Whether it asks for a local id, a group id, or the size or number of groups.
    pub asks_about_groups: bool,
    /// Whether it calls `atomic_work_item_fence`, which orders a work-item's own use of an image.
    pub has_memory_fence: bool,
    pub required_size: Option<[u32; 3]>,
    /// False if the walk gave up before the function's end.
    pub is_complete: bool,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GuardId(pub u32);

impl GuardId {
    pub const ALWAYS: Self = Self(0);
    pub const NEVER: Self = Self(1);
}

/// A condition, on top of those of its parent.
#[derive(Clone, Copy)]
pub(crate) struct Guard {
    pub parent: GuardId,
    pub depth: u32,
    pub condition: Term,
    /// `condition` and those of all ancestors.
    pub holds: Term,
    /// The condition as written. A join of several paths has none.
    pub written: Option<TokenRange>,
    /// It is a loop's own condition.
    pub is_loop: bool,
}

pub(crate) struct Object {
    pub declared: TokenId,
    pub space: Space,
    /// In bytes.
    pub size: Option<u64>,
    /// For a private variable, where the walk keeps its value.
    pub slot: Option<usize>,
    /// Some pointer may point into this object or into another.
    pub is_aliased: bool,
    /// Code that the walk did not follow may use it.
    pub has_escaped: bool,
    /// What the values stored so far tell about those loaded later.
    pub contents: Dependencies,
}

pub(crate) struct Loop {
    pub keyword: TokenId,
    pub depth: usize,
    /// The events of one iteration.
    pub events: Range<usize>,
    /// Whether a work-item takes part in this iteration. It is the first of `carried`.
    pub running: Term,
    pub carried: Vec<Term>,
    /// The guard of the work-items that go on to the next iteration.
    pub repeats: GuardId,
    /// The `Last` terms that this loop gives a value.
    pub results: Vec<Term>,
    /// The condition, if nothing else ends the loop.
    pub only_test: Option<Term>,
}

pub(crate) struct Event {
    pub action: Action,
    pub guard: GuardId,
    pub site: Site,
}

pub(crate) enum Action {
    Access(Access),
    Subscript(Subscript),
    Collective(Collective),
    /// Its events follow.
    Loop(usize),
    /// A `return` from the analysed function.
    Return,
    Image {
        image: Term,
        position: Term,
        is_write: bool,
    },
}

impl Action {
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Access(access) => Some(access),
            _ => None,
        }
    }
}

/// A read or write of `local` or `global` memory.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub kind: AccessKind,
    pub address: Term,
    pub size: u64,
    /// What is stored, or what a read or an atomic function yields.
    pub value: Term,
    pub idiom: Idiom,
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
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Idiom {
    Plain,
    /// Either half of `x++`, of `x += constant`, or of any update of a histogram's bin.
    Count,
    /// An atomic function that gives the same answer until someone else changes the location.
    Poll,
    /// An atomic function that checks a value read earlier: compare-and-swap, minimum, maximum.
    Recheck,
    /// An atomic function that stores whatever the old value is.
    Overwrite,
}

#[derive(Clone, Copy)]
pub(crate) struct Subscript {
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
pub(crate) enum Extent {
    /// The position is an index into an array of this length.
    Elements(u64),
    /// The position is the address of this many bytes, which must lie in its object.
    Bytes(u64),
}

/// A call that all work-items of a group must make together.
pub(crate) struct Collective {
    pub scope: Scope,
    pub kind: CollectiveKind,
    /// The arguments that must be the same for all.
    pub uniform: SmallVec<[(Term, TokenRange); 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    WorkGroup,
    SubGroup,
}

pub(crate) enum CollectiveKind {
    /// With its fence flags, which are the first of `uniform`.
    Barrier(Term),
    Copy(Box<AsyncCopy>),
    Wait(Box<Wait>),
    /// It orders no accesses.
    Convergent,
    Other,
    /// A helper that was not followed, and may hold any of the above.
    Hidden,
}

pub(crate) struct AsyncCopy {
    pub destination: Term,
    pub source: Term,
    /// `None` unless both sides are contiguous.
    pub bytes: Option<Term>,
    pub event: Term,
    /// The earlier event that this copy joins, or zero.
    pub joins: Term,
}

pub(crate) struct Wait {
    pub count: Option<i64>,
    /// The whole list, if it is known.
    pub list: Option<Vec<Term>>,
}

/// The fence flags of a barrier.
pub(crate) mod fence {
    pub const LOCAL: i64 = 1;
    pub const GLOBAL: i64 = 2;
    pub const IMAGE: i64 = 4;
}

impl Index<GuardId> for Trace {
    type Output = Guard;

    fn index(&self, id: GuardId) -> &Guard {
        &self.guards[id.0 as usize]
    }
}

impl Index<ObjectId> for Trace {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }
}

impl Trace {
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

    /// The loop of which this is the `running` term.
    pub fn loop_running(&self, term: Term) -> Option<&Loop> {
        Some(&self.loops[self.loops.binary_search_by_key(&term, |it| it.running).ok()?])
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

//! Values as expressions over the ids, the kernel's arguments and loaded data.
//!
//! Terms form a graph in which operands come first. Only loops refer forward, to what their next
//! iteration starts with. A pointer is an integer: an object's address plus an offset in bytes.

use std::ops::Index;

use cllint_front::types::Scalar;
use smallvec::{SmallVec, smallvec};

use crate::arithmetic::Op;
use crate::dependencies::Dependencies;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(pub u32);

impl Term {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    pub const UNKNOWN: Self = Self(2);
    /// The contents of a variable that has had no write.
    pub const UNSET: Self = Self(3);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into `Trace::objects`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId(pub u32);

/// What a work-item function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Query {
    LocalId,
    GroupId,
    GlobalId,
    LocalSize,
    GroupCount,
}

/// A run of bytes in a vector, struct or array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Node {
    /// A floating-point constant is its bits.
    Constant(i64),
    Query(Query, u8),
    /// A kernel's argument, or a part of one. Equal numbers mean equal values.
    Argument(u32),
    Address(ObjectId, i64),
    /// A value of which only the dependencies are known.
    Havoc(Dependencies),
    Binary(Op, Scalar, Term, Term),
    Convert(Scalar, Term),
    /// An index, where it is below this length. Made-up inputs may push it beyond.
    Within(Term, u32),
    Not(Term),
    And(Term, Term),
    Or(Term, Term),
    Select(Term, Term, Term),
    /// What is at an address. The second term has the dependencies of what the kernel stored there.
    Load(Term, Term),
    /// Computed from both operands in a way that is not modelled.
    Opaque(Term, Term),
    /// Perhaps computed from the operands, perhaps not.
    MaybeOpaque(Term, Term),
    /// An aggregate with one part replaced.
    Insert(Term, Part, Term),
    /// A variable at the start of an iteration of the loop at this depth.
    Carried {
        depth: u8,
        first: Term,
        next: Term,
    },
    /// A value in the last iteration of the loop at this depth. `running` is that loop's.
    Last {
        depth: u8,
        value: Term,
        running: Term,
    },
}

impl Node {
    pub fn operands(self) -> SmallVec<[Term; 3]> {
        match self {
            Self::Constant(_)
            | Self::Query(..)
            | Self::Argument(_)
            | Self::Address(..)
            | Self::Havoc(_) => SmallVec::new(),
            Self::Convert(_, a) | Self::Within(a, _) | Self::Not(a) => smallvec![a],
            Self::Binary(_, _, a, b)
            | Self::And(a, b)
            | Self::Or(a, b)
            | Self::Load(a, b)
            | Self::Opaque(a, b)
            | Self::MaybeOpaque(a, b)
            | Self::Insert(a, _, b)
            | Self::Carried { first: a, next: b, .. }
            | Self::Last { value: a, running: b, .. } => smallvec![a, b],
            Self::Select(a, b, c) => smallvec![a, b, c],
        }
    }
}

struct Entry {
    node: Node,
    dependencies: Dependencies,
    /// What a pointer points into.
    object: Option<ObjectId>,
}

pub(crate) struct Terms {
    entries: Vec<Entry>,
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.entries[term.index()].node
    }
}

impl Terms {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut terms = Self { entries: Vec::with_capacity(capacity) };
        let unknown = Node::Havoc(Dependencies::UNKNOWN);
        for node in [Node::Constant(0), Node::Constant(1), unknown, unknown] {
            terms.add(node);
        }
        terms
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn dependencies(&self, term: Term) -> Dependencies {
        self.entries[term.index()].dependencies
    }

    pub fn object(&self, term: Term) -> Option<ObjectId> {
        self.entries[term.index()].object
    }

    pub fn as_constant(&self, term: Term) -> Option<i64> {
        match self[term] {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The value before conversions that keep any index as it is.
    pub fn unconverted(&self, mut term: Term) -> Term {
        while let Node::Convert(ty, inner) = self[term]
            && ty.size() >= 4
        {
            term = inner;
        }
        term
    }

    pub fn add(&mut self, node: Node) -> Term {
        let object = match node {
            Node::Address(object, _) => Some(object),
            Node::Binary(Op::Add, _, pointer, _)
            | Node::Carried { first: pointer, .. }
            | Node::Last { value: pointer, .. } => self.object(pointer),
            Node::Select(_, a, b) => self.object(a).or(self.object(b)),
            _ => None,
        };
        self.entries.push(Entry { node, dependencies: self.dependencies_of(node), object });
        Term(self.entries.len() as u32 - 1)
    }

    fn dependencies_of(&self, node: Node) -> Dependencies {
        let of = |term| self.dependencies(term);
        match node {
            Node::Constant(value) if value < 0 => Dependencies::DECREASED,
            Node::Address(_, offset) if offset < 0 => Dependencies::DECREASED,
            Node::Constant(_) | Node::Address(..) => Dependencies::NONE,
            Node::Query(query, dimension) => query_dependencies(query, dimension.into()),
            Node::Argument(_) => Dependencies::ARGUMENT,
            Node::Havoc(dependencies) => dependencies,
            Node::Binary(Op::Subtract, _, a, b)
                if of(b).any(Dependencies::INPUT | Dependencies::LAUNCH) =>
            {
                of(a) | of(b) | Dependencies::DECREASED | Dependencies::DECREASED_BY_INPUT
            }
            Node::Binary(Op::Subtract, _, a, b) => of(a) | of(b) | Dependencies::DECREASED,
            Node::Binary(_, _, a, b) | Node::And(a, b) | Node::Or(a, b) | Node::Insert(a, _, b) => {
                of(a) | of(b)
            }
            Node::Convert(_, a) | Node::Within(a, _) | Node::Not(a) => of(a),
            Node::Select(condition, a, b) => of(condition) | of(a) | of(b),
            Node::Load(address, stored) if of(address).any(Dependencies::LOCAL_IDS) => {
                of(address) | of(stored) | Dependencies::DATA | Dependencies::ITEM_DATA
            }
            Node::Load(address, stored) => of(address) | of(stored) | Dependencies::DATA,
            Node::Opaque(a, b) => of(a) | of(b) | Dependencies::OPAQUE,
            Node::MaybeOpaque(a, b) => {
                (of(a) | of(b)).without(Dependencies::DIFFERS) | Dependencies::UNKNOWN
            }
            Node::Carried { depth, first, next } => {
                of(first) | of(next) | Dependencies::iteration(depth.into())
            }
            Node::Last { depth, value, running } => {
                let around = Dependencies::iterations_around(depth.into());
                (of(value) | of(running)).without(Dependencies::LOOPS) | around
            }
        }
    }

    /// Says what a `Carried` term holds in the next iteration.
    pub fn carry(&mut self, carried: Term, value: Term) {
        if let Node::Carried { next, .. } = &mut self.entries[carried.index()].node {
            *next = value;
        }
    }

    /// Spreads dependencies around the loops among the terms from `first` on.
    pub fn settle(&mut self, first: Term) {
        // Each pass crosses one back edge. Longer chains of variables lose dependencies, and findings.
        const PASSES: usize = 12;
        for _ in 0..PASSES {
            let mut changed = false;
            for index in first.index()..self.entries.len() {
                let dependencies = self.dependencies_of(self.entries[index].node);
                changed |= dependencies != self.entries[index].dependencies;
                self.entries[index].dependencies = dependencies;
            }
            if !changed {
                break;
            }
        }
    }

    pub fn constant(&mut self, value: i64) -> Term {
        match value {
            0 => Term::ZERO,
            1 => Term::ONE,
            _ => self.add(Node::Constant(value)),
        }
    }

    pub fn binary(&mut self, op: Op, ty: Scalar, left: Term, right: Term) -> Term {
        match (op, self[left], self[right]) {
            (_, Node::Constant(a), Node::Constant(b)) if ty.is_integer() => {
                op.apply(ty, a, b).map_or(Term::UNKNOWN, |value| self.constant(value))
            }
            (Op::Add, Node::Address(object, offset), Node::Constant(more)) => {
                self.add(Node::Address(object, offset.wrapping_add(more)))
            }
            (Op::Add, _, Node::Constant(0)) | (Op::Multiply, _, Node::Constant(1)) => left,
            _ => self.add(Node::Binary(op, ty, left, right)),
        }
    }

    /// `pointer + index`, for elements of `size` bytes.
    pub fn offset(&mut self, pointer: Term, index: Term, size: i64) -> Term {
        let bytes = match self[index] {
            Node::Constant(index) => self.constant(index.wrapping_mul(size)),
            _ => {
                let size = self.constant(size);
                self.binary(Op::Multiply, Scalar::Long, index, size)
            }
        };
        self.binary(Op::Add, Scalar::Long, pointer, bytes)
    }

    pub fn convert(&mut self, ty: Scalar, value: Term) -> Term {
        match self[value] {
            Node::Constant(value) => self.constant(ty.wrap(value)),
            _ => self.add(Node::Convert(ty, value)),
        }
    }

    pub fn not(&mut self, value: Term) -> Term {
        match self[value] {
            Node::Constant(value) => self.constant(i64::from(value == 0)),
            _ => self.add(Node::Not(value)),
        }
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        if a == Term::ZERO || b == Term::ZERO { Term::ZERO } else { self.add(Node::And(a, b)) }
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        if a == Term::ONE || b == Term::ONE { Term::ONE } else { self.add(Node::Or(a, b)) }
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match self[condition] {
            Node::Constant(0) => otherwise,
            Node::Constant(_) => then,
            _ if then == otherwise => then,
            _ => self.add(Node::Select(condition, then, otherwise)),
        }
    }

    pub fn opaque(&mut self, a: Term, b: Term) -> Term {
        self.add(Node::Opaque(a, b))
    }

    pub fn maybe_opaque(&mut self, a: Term, b: Term) -> Term {
        self.add(Node::MaybeOpaque(a, b))
    }

    /// One part of an aggregate.
    pub fn extract(&mut self, mut whole: Term, part: Part) -> Term {
        const FURTHEST: usize = 16;
        for _ in 0..FURTHEST {
            match self[whole] {
                Node::Insert(_, inserted, value) if inserted == part => return value,
                Node::Insert(rest, inserted, _) if !inserted.overlaps(part) => whole = rest,
                Node::Load(address, stored) => {
                    let offset = self.constant(part.offset.into());
                    let address = self.offset(address, offset, 1);
                    return self.add(Node::Load(address, stored));
                }
                Node::Argument(number) => {
                    let number = number.wrapping_mul(31).wrapping_add(part.offset / 4 + 7);
                    return self.add(Node::Argument(number));
                }
                Node::Opaque(..) => return self.opaque(whole, whole),
                Node::MaybeOpaque(..) | Node::Havoc(_) => return whole,
                _ => break,
            }
        }
        self.maybe_opaque(whole, whole)
    }
}

impl Part {
    pub fn overlaps(self, other: Self) -> bool {
        self.offset < other.offset.saturating_add(other.size)
            && other.offset < self.offset.saturating_add(self.size)
    }
}

fn query_dependencies(query: Query, dimension: usize) -> Dependencies {
    let local = Dependencies::local_id(dimension) | Dependencies::DIFFERS_BY_ID;
    match query {
        Query::LocalId => local | Dependencies::asked_local_id(dimension),
        Query::GroupId => Dependencies::group_id(dimension),
        Query::GlobalId => local | Dependencies::group_id(dimension),
        Query::LocalSize => Dependencies::GROUP_SIZE,
        Query::GroupCount => Dependencies::GROUP_COUNT,
    }
}

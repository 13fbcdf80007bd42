//! Values as expressions over the ids, the kernel's arguments and loaded data.
//!
//! Terms form a graph in which operands come first. Only loops refer forward, to what their next
//! iteration starts with. A pointer is an integer: an object's address plus an offset in bytes.

use std::ops::Index;

use cllint_base::define_id;
use cllint_base::id::IndexVec;
use cllint_base::symbol::Symbol;
use cllint_front::types::Scalar;
use smallvec::{SmallVec, smallvec};

use crate::arithmetic::Op;
use crate::budgets;
use crate::dependencies::Dependencies;

define_id!(pub Term);

impl Term {
    pub const ZERO: Self = Self::from_raw_unchecked(0);
    pub const ONE: Self = Self::from_raw_unchecked(1);
    /// Any value, and perhaps another wherever it is used.
    pub const UNKNOWN: Self = Self::from_raw_unchecked(2);
    /// The contents of a variable that has had no write.
    pub const UNSET: Self = Self::from_raw_unchecked(3);
}

define_id! {
    /// A buffer, an image, or a variable that has an address.
    pub ObjectId
}

impl ObjectId {
    /// Objects lie this many bits apart.
    pub const BITS: u32 = 44;

    /// The made-up address of its first byte.
    pub fn start(self) -> i64 {
        (self.index() as i64 + 1) << Self::BITS
    }
}

/// What a work-item function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    LocalId,
    GroupId,
    GlobalId,
    LocalSize,
    GroupCount,
    GlobalSize,
    SubGroupId,
    SubGroupLocalId,
    SubGroupSize,
}

/// A run of bytes in a vector, struct or array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(i64),
    /// The bits of a `double`.
    Float(u64),
    Query(Query, u8),
    /// What starts at this byte of a kernel's argument.
    Argument {
        parameter: u16,
        offset: u32,
    },
    /// The number that the host defines an `external` name as.
    External(Symbol),
    /// Stands for the index of each element of an asynchronous copy in turn.
    Element,
    Address(ObjectId, i64),
    /// A value of which only the dependencies are known.
    Havoc(Dependencies),
    Binary(Op, Scalar, Term, Term),
    Convert(Scalar, Term),
    /// An index into an array in a struct, which is taken to be below this length.
    Within(Term, u32),
    Not(Term),
    And(Term, Term),
    Or(Term, Term),
    Select(Term, Term, Term),
    /// What is at an address, with the dependencies of what the kernel stores there.
    Load(Term, Dependencies),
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
    /// A value in the last iteration of the loop at this depth. `running` is that loop's, and
    /// `repeats` its own conditions, without those on the way to it.
    Last {
        depth: u8,
        value: Term,
        running: Term,
        repeats: Term,
    },
}

impl Node {
    pub fn operands(self) -> SmallVec<[Term; 3]> {
        match self {
            Self::Constant(_)
            | Self::Query(..)
            | Self::Float(_)
            | Self::Element
            | Self::Argument { .. }
            | Self::External(_)
            | Self::Address(..)
            | Self::Havoc(_) => SmallVec::new(),
            Self::Convert(_, a) | Self::Within(a, _) | Self::Not(a) | Self::Load(a, _) => {
                smallvec![a]
            }
            Self::Binary(_, _, a, b)
            | Self::And(a, b)
            | Self::Or(a, b)
            | Self::Opaque(a, b)
            | Self::MaybeOpaque(a, b)
            | Self::Insert(a, _, b)
            | Self::Carried { first: a, next: b, .. }
            | Self::Last { value: a, repeats: b, .. } => smallvec![a, b],
            Self::Select(a, b, c) => smallvec![a, b, c],
        }
    }
}

struct Entry {
    node: Node,
    dependencies: Dependencies,
    /// What a pointer points into.
    object: Option<ObjectId>,
    /// The type of an integer, where that is known.
    ty: Option<Scalar>,
}

pub struct Terms {
    entries: IndexVec<Term, Entry>,
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.entries[term].node
    }
}

impl Terms {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let mut terms = Self { entries: IndexVec::with_capacity(capacity) };
        let unknown = Node::Havoc(Dependencies::UNKNOWN);
        for node in [Node::Constant(0), Node::Constant(1), unknown, unknown] {
            terms.add(node);
        }
        terms
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The id that the next term will get.
    pub fn end(&self) -> Term {
        self.entries.next_idx()
    }

    pub fn type_of(&self, term: Term) -> Option<Scalar> {
        self.entries[term].ty
    }

    /// Gives a type to a value that does not follow from other integers.
    pub(crate) fn note_type(&mut self, term: Term, ty: Scalar) {
        let entry = &mut self.entries[term];
        if term > Term::UNSET && !matches!(entry.node, Node::Constant(_) | Node::Select(..)) {
            entry.ty.get_or_insert(ty);
        }
    }

    /// The objects that a pointer may point into. `None` if it may point anywhere.
    pub fn targets(&self, pointer: Term) -> Option<SmallVec<[ObjectId; 2]>> {
        const MOST_STEPS: usize = 256;
        let (mut found, mut seen) =
            (SmallVec::new(), SmallVec::<[Term; 8]>::from_slice(&[pointer]));
        for next in 0..MOST_STEPS {
            let Some(&term) = seen.get(next) else { return Some(found) };
            let sources = match self[term] {
                Node::Address(object, _) if !found.contains(&object) => {
                    found.push(object);
                    continue;
                }
                // A null pointer is never used.
                Node::Address(..) | Node::Constant(0) => continue,
                Node::Binary(Op::Add, _, base, _) | Node::Last { value: base, .. } => [base, base],
                Node::Select(_, a, b) | Node::Carried { first: a, next: b, .. } => [a, b],
                // `global int *p; if (c) p = a; else p = b;` chooses among `a`, `b` and no value.
                _ if term == Term::UNSET => continue,
                _ => return None,
            };
            for source in sources {
                if !seen.contains(&source) {
                    seen.push(source);
                }
            }
        }
        None
    }

    pub fn dependencies(&self, term: Term) -> Dependencies {
        self.entries[term].dependencies
    }

    pub fn object(&self, term: Term) -> Option<ObjectId> {
        self.entries[term].object
    }

    pub fn as_constant(&self, term: Term) -> Option<i64> {
        match self[term] {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether a term is 0 or 1 by the way in which it is computed.
    pub fn is_boolean(&self, term: Term) -> bool {
        matches!(
            self[term],
            Node::Binary(Op::Less | Op::Equal, ..)
                | Node::Not(_)
                | Node::And(..)
                | Node::Or(..)
                | Node::Convert(Scalar::Bool, _)
        )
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

    pub(crate) fn add(&mut self, node: Node) -> Term {
        let object = match node {
            Node::Address(object, _) => Some(object),
            Node::Binary(Op::Add, _, pointer, _)
            | Node::Carried { first: pointer, .. }
            | Node::Last { value: pointer, .. } => self.object(pointer),
            Node::Select(_, a, b) => self.object(a).or(self.object(b)),
            _ => None,
        };
        let ty = match node {
            Node::Binary(Op::Less | Op::Equal, ..) => Some(Scalar::Int),
            Node::Binary(_, ty, ..) | Node::Convert(ty, _) => Some(ty),
            _ => None,
        };
        self.entries.push(Entry { node, dependencies: self.dependencies_of(node), object, ty })
    }

    fn dependencies_of(&self, node: Node) -> Dependencies {
        let of = |term| self.dependencies(term);
        match node {
            Node::Constant(value) if value < 0 => Dependencies::DECREASED,
            Node::Address(_, offset) if offset < 0 => Dependencies::DECREASED,
            Node::Constant(_) | Node::Float(_) | Node::Address(..) => Dependencies::empty(),
            Node::Query(query, dimension) => query_dependencies(query, dimension.into()),
            Node::Argument { .. } => Dependencies::ARGUMENT,
            Node::External(_) => Dependencies::ARGUMENT | Dependencies::EXTERNAL,
            Node::Element => Dependencies::DATA | Dependencies::MUTABLE,
            Node::Havoc(dependencies) => dependencies,
            Node::Binary(Op::Subtract, _, a, b)
                if of(b).intersects(Dependencies::INPUT | Dependencies::LAUNCH) =>
            {
                of(a) | of(b) | Dependencies::DECREASED | Dependencies::DECREASED_BY_INPUT
            }
            Node::Binary(Op::Subtract, _, a, b) => of(a) | of(b) | Dependencies::DECREASED,
            Node::Binary(_, _, a, b) | Node::And(a, b) | Node::Or(a, b) | Node::Insert(a, _, b) => {
                of(a) | of(b)
            }
            Node::Convert(_, a) | Node::Within(a, _) | Node::Not(a) => of(a),
            Node::Select(condition, a, b) => of(condition) | of(a) | of(b),
            Node::Load(address, stored) if of(address).intersects(Dependencies::LOCAL_IDS) => {
                of(address) | stored | Dependencies::DATA | Dependencies::ITEM_DATA
            }
            Node::Load(address, stored) => of(address) | stored | Dependencies::DATA,
            Node::Opaque(a, b) => of(a) | of(b) | Dependencies::OPAQUE,
            Node::MaybeOpaque(a, b) => {
                (of(a) | of(b)).difference(Dependencies::DIFFERS) | Dependencies::UNKNOWN
            }
            Node::Carried { depth, first, next } => {
                of(first) | of(next) | Dependencies::iteration(depth.into())
            }
            Node::Last { depth, value, repeats, .. } => {
                let around = Dependencies::iterations_around(depth.into());
                (of(value) | of(repeats)).difference(Dependencies::LOOPS) | around
            }
        }
    }

    /// Says what a `Carried` term holds in the next iteration.
    pub(crate) fn carry(&mut self, carried: Term, value: Term) {
        if let Node::Carried { next, .. } = &mut self.entries[carried].node {
            *next = value;
        }
    }

    /// Adds to each load what `stored` says of the object that it reads.
    pub(crate) fn note_stores(&mut self, stored: impl Fn(ObjectId) -> Dependencies) -> Term {
        let mut first = self.end();
        for term in self.entries.indices().rev() {
            if let Node::Load(address, old) = self[term]
                && let Some(new) = self.object(address).map(&stored).filter(|&it| !old.contains(it))
            {
                self.entries[term].node = Node::Load(address, old | new);
                first = term;
            }
        }
        first
    }

    /// Spreads dependencies around the loops among the terms from `first` on. False if it gave up.
    pub(crate) fn settle(&mut self, first: Term) -> bool {
        (0..budgets::SETTLING_PASSES).any(|_| {
            let (mut has_changed, mut has_loop) = (false, false);
            for term in (first.index()..self.entries.len()).map(Term::new) {
                let dependencies = self.dependencies_of(self[term]);
                has_changed |= dependencies != self.entries[term].dependencies;
                has_loop |= matches!(self[term], Node::Carried { .. });
                self.entries[term].dependencies = dependencies;
            }
            !has_changed || !has_loop
        })
    }

    pub(crate) fn constant(&mut self, value: i64) -> Term {
        match value {
            0 => Term::ZERO,
            1 => Term::ONE,
            _ => self.add(Node::Constant(value)),
        }
    }

    pub(crate) fn binary(&mut self, op: Op, ty: Scalar, left: Term, right: Term) -> Term {
        match (op, self[left], self[right]) {
            (_, Node::Constant(a), Node::Constant(b)) if ty.is_integer() => {
                op.apply(ty, a, b).map_or(Term::UNKNOWN, |value| self.constant(value))
            }
            (Op::Add, Node::Address(object, offset), Node::Constant(more)) => {
                self.add(Node::Address(object, offset.wrapping_add(more)))
            }
            (Op::Add, _, Node::Constant(0)) | (Op::Multiply, _, Node::Constant(1))
                if ty.size() >= 8 || self.type_of(left) == Some(ty) =>
            {
                left
            }
            (Op::Multiply, Node::Constant(0), _) | (Op::Multiply, _, Node::Constant(0)) => {
                Term::ZERO
            }
            _ => self.add(Node::Binary(op, ty, left, right)),
        }
    }

    /// `pointer + index`, for elements of `size` bytes.
    pub(crate) fn offset(&mut self, pointer: Term, index: Term, size: i64) -> Term {
        let bytes = match self[index] {
            Node::Constant(index) => self.constant(index.wrapping_mul(size)),
            _ => {
                let size = self.constant(size);
                self.binary(Op::Multiply, Scalar::Long, index, size)
            }
        };
        self.binary(Op::Add, Scalar::Long, pointer, bytes)
    }

    pub(crate) fn convert(&mut self, ty: Scalar, value: Term) -> Term {
        match self[value] {
            Node::Constant(value) => self.constant(ty.wrap(value)),
            _ => self.add(Node::Convert(ty, value)),
        }
    }

    pub(crate) fn not(&mut self, value: Term) -> Term {
        match self[value] {
            Node::Constant(value) => self.constant(i64::from(value == 0)),
            _ => self.add(Node::Not(value)),
        }
    }

    pub(crate) fn and(&mut self, a: Term, b: Term) -> Term {
        if a == Term::ZERO || b == Term::ZERO { Term::ZERO } else { self.add(Node::And(a, b)) }
    }

    pub(crate) fn or(&mut self, a: Term, b: Term) -> Term {
        if a == Term::ONE || b == Term::ONE { Term::ONE } else { self.add(Node::Or(a, b)) }
    }

    pub(crate) fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match self[condition] {
            Node::Constant(0) => otherwise,
            Node::Constant(_) => then,
            _ if then == otherwise => then,
            _ => self.add(Node::Select(condition, then, otherwise)),
        }
    }

    pub(crate) fn opaque(&mut self, a: Term, b: Term) -> Term {
        self.add(Node::Opaque(a, b))
    }

    pub(crate) fn maybe_opaque(&mut self, a: Term, b: Term) -> Term {
        self.add(Node::MaybeOpaque(a, b))
    }

    /// One part of an aggregate.
    pub(crate) fn extract(&mut self, mut whole: Term, part: Part) -> Term {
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
                Node::Argument { parameter, offset } => {
                    let offset = offset.saturating_add(part.offset);
                    return self.add(Node::Argument { parameter, offset });
                }
                Node::Opaque(..) => return self.opaque(whole, whole),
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
    let in_row =
        Dependencies::local_id(0) | Dependencies::asked_local_id(0) | Dependencies::GROUP_SIZE;
    match query {
        Query::LocalId => local | Dependencies::asked_local_id(dimension),
        Query::GroupId => Dependencies::group_id(dimension),
        Query::GlobalId => local | Dependencies::group_id(dimension),
        Query::LocalSize | Query::SubGroupSize => Dependencies::GROUP_SIZE,
        Query::GlobalSize => Dependencies::LAUNCH,
        Query::SubGroupId => in_row | Dependencies::DIFFERS_BY_SUB_GROUP,
        Query::SubGroupLocalId => in_row | Dependencies::DIFFERS_IN_SUB_GROUP,
        Query::GroupCount => Dependencies::GROUP_COUNT,
    }
}

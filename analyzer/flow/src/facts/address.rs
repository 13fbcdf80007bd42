//! What can be said of an address from its expression alone: where it starts, and what its offset
//! is a multiple of.

use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use num_integer::gcd;
use smallvec::SmallVec;

use super::{Definitions, Id, Term};

/// The casts and sums that are followed back from a pointer.
const MOST_STEPS: usize = 10;

/// `constant + id_step * i + other_step * k`, where `i` takes consecutive values across the
/// work-items or the rounds of a loop, and `k` is any integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offset {
    pub constant: i64,
    pub id_step: u64,
    pub other_step: u64,
}

/// A place in a parameter's buffer or in an array.
pub struct Address {
    pub base: DeclId,
    /// In bytes.
    pub offset: Offset,
}

impl Offset {
    /// What all of its varying parts are a multiple of, or zero if it has none.
    pub fn step(self) -> u64 {
        gcd(self.id_step, self.other_step)
    }

    /// The greatest divisor of `alignment` that the unknown part cannot disturb.
    pub fn known_modulus(self, alignment: u64) -> u64 {
        gcd(alignment, self.other_step)
    }

    fn plus(self, other: Self) -> Self {
        let constant = self.constant.wrapping_add(other.constant);
        let other_step = gcd(self.other_step, other.other_step);
        match (self.id_step, other.id_step) {
            (0, id_step) | (id_step, 0) => Self { constant, id_step, other_step },
            // Two ids may go together, as a local and a global one do.
            (a, b) => Self { constant, id_step: 0, other_step: gcd(other_step, gcd(a, b)) },
        }
    }
}

/// A pointer, and the indices that lead from it to another, each with its factor in bytes.
struct Steps {
    start: ExprId,
    indices: SmallVec<[(ExprId, i64); 2]>,
}

impl Definitions<'_> {
    pub fn offset(&self, integer: ExprId) -> Offset {
        self.offset_times(integer, 1)
    }

    pub fn address(&self, pointer: ExprId) -> Option<Address> {
        let Steps { start, indices } = self.steps_to(pointer);
        let base = self.cx.named(start)?;
        let decl = self.cx.decl(base);
        let is_buffer = matches!(decl.kind, DeclKind::Parameter(_)) && decl.ty.is_pointer();
        let offsets = indices.into_iter().map(|(index, size)| self.offset_times(index, size));
        (decl.ty.is_array() || is_buffer && self.changes(base).is_empty())
            .then(|| Address { base, offset: offsets.fold(Offset::default(), Offset::plus) })
    }

    /// The constant factors, in bytes, of the varying terms that are added to a pointer.
    pub fn strides(&self, pointer: ExprId) -> Vec<u64> {
        let mut strides = Vec::new();
        for (index, size) in self.steps_to(pointer).indices {
            let index = self.polynomial(index);
            let terms = index.terms().iter().filter(|it| it.factors.len() == 1);
            strides.extend(terms.map(|it| it.coefficient.saturating_mul(size).unsigned_abs()));
        }
        strides
    }

    fn offset_times(&self, integer: ExprId, factor: i64) -> Offset {
        let offset = |term: &Term| {
            let scale = term.coefficient.wrapping_mul(factor);
            let any = Offset { other_step: scale.unsigned_abs(), ..Offset::default() };
            let (first, step) = match term.factors[..] {
                [] => (1, 0),
                [only] if only.id().is_some_and(Id::varies) => (0, 1),
                [only] => match self.counter(only.expr) {
                    Some(counter) if counter.last == Some(counter.first) => (counter.first, 0),
                    Some(counter) => (counter.first, counter.step),
                    None => return any,
                },
                _ => return any,
            };
            let id_step = scale.wrapping_mul(step).unsigned_abs();
            Offset { constant: scale.wrapping_mul(first), id_step, other_step: 0 }
        };
        self.polynomial(integer).terms().iter().map(offset).fold(Offset::default(), Offset::plus)
    }

    fn steps_to(&self, pointer: ExprId) -> Steps {
        let (cx, mut start, mut indices) = (self.cx, self.source(pointer), SmallVec::new());
        for _ in 0..MOST_STEPS {
            let (base, index, sign) = match cx.ast[start].kind {
                ExprKind::Cast(_, operand) => {
                    start = self.source(operand);
                    continue;
                }
                ExprKind::Binary(BinaryOp::Add, a, b) if cx.type_of(a).is_integer() => (b, a, 1),
                ExprKind::Binary(BinaryOp::Add, a, b) => (a, b, 1),
                ExprKind::Binary(BinaryOp::Subtract, a, b) => (a, b, -1),
                ExprKind::Index(array, row) if cx.type_of(start).is_array() => (array, row, 1),
                ExprKind::Unary(UnaryOp::AddressOf, object) => match cx.shape(object) {
                    ExprKind::Index(array, index) => (array, index, 1),
                    _ => break,
                },
                _ => break,
            };
            let Some(element) = cx.type_of(base).pointee().and_then(|it| cx.layout(it)) else {
                break;
            };
            indices.push((index, (element.size as i64).wrapping_mul(sign)));
            start = self.source(base);
        }
        Steps { start, indices }
    }
}

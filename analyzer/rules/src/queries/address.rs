//! What can be said of an address from its expression alone: where it starts, and what its offset
//! is a multiple of.

use cllint_front::sema::model::{DeclId, DeclKind};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};

use super::Definitions;
use crate::queries::Queries;

/// How deep an expression is followed. Variables may be used twice, so the work is exponential.
const DEPTH: u8 = 10;

/// `constant + id_step * i + other_step * k`, where `i` takes consecutive values across the
/// work-items or the rounds of a loop, and `k` is any integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Offset {
    pub constant: i64,
    pub id_step: u64,
    pub other_step: u64,
}

/// A place in a parameter's buffer or in an array.
pub(crate) struct Address {
    pub base: DeclId,
    /// In bytes.
    pub offset: Offset,
}

impl Offset {
    const ANY: Self = Self { constant: 0, id_step: 0, other_step: 1 };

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
            // The two ids may be one, as in `i + 3 * i`.
            (a, b) => Self { constant, id_step: 0, other_step: gcd(other_step, gcd(a, b)) },
        }
    }

    fn scaled(self, factor: i64) -> Self {
        let scale = |step: u64| step.wrapping_mul(factor.unsigned_abs());
        Self {
            constant: self.constant.wrapping_mul(factor),
            id_step: scale(self.id_step),
            other_step: scale(self.other_step),
        }
    }

    fn times(self, other: Self) -> Self {
        let divisor = |it: Self| gcd(it.step(), it.constant.unsigned_abs());
        match (self.step(), other.step()) {
            (0, _) => other.scaled(self.constant),
            (_, 0) => self.scaled(other.constant),
            _ => Self { other_step: divisor(self).wrapping_mul(divisor(other)), ..Self::ANY },
        }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Definitions<'_> {
    pub fn offset(&self, integer: ExprId) -> Offset {
        self.offset_within(integer, DEPTH)
    }

    pub fn address(&self, pointer: ExprId) -> Option<Address> {
        self.address_within(pointer, DEPTH)
    }

    /// The constant factors, in bytes, of the varying terms that are added to a pointer.
    pub fn strides(&self, pointer: ExprId) -> Vec<u64> {
        let (cx, mut strides, mut pointer) = (self.cx, Vec::new(), pointer);
        for _ in 0..DEPTH {
            let expr = self.source(pointer);
            let (base, index) = match cx.ast[expr].kind {
                ExprKind::Binary(BinaryOp::Add, base, index) => (base, index),
                ExprKind::Index(base, index) if cx.type_of(expr).is_array() => (base, index),
                ExprKind::Unary(UnaryOp::AddressOf, object) => match cx.shape(object) {
                    ExprKind::Index(base, index) => (base, index),
                    _ => break,
                },
                _ => break,
            };
            let Some(element) = cx.type_of(base).pointee().and_then(|it| cx.layout(it)) else {
                break;
            };
            let index = self.polynomial(index);
            let terms = index.terms().iter().filter(|it| it.factors.len() == 1);
            strides
                .extend(terms.map(|it| it.coefficient.unsigned_abs().saturating_mul(element.size)));
            pointer = base;
        }
        strides
    }

    fn offset_within(&self, integer: ExprId, depth: u8) -> Offset {
        let (cx, expr) = (self.cx, self.source(integer));
        if let Some(constant) = cx.integer(expr) {
            return Offset { constant, ..Offset::default() };
        }
        if depth == 0 || !cx.type_of(expr).is_integer() {
            return Offset::ANY;
        }
        let of = |operand| self.offset_within(operand, depth - 1);
        match cx.ast[expr].kind {
            ExprKind::Name(_) => self.counter(expr).map_or(Offset::ANY, |counter| {
                let id_step = if counter.last == Some(counter.first) { 0 } else { counter.step };
                Offset { constant: counter.first, id_step: id_step as u64, other_step: 0 }
            }),
            ExprKind::Cast(_, operand) => of(operand),
            ExprKind::Binary(BinaryOp::Add, a, b) => of(a).plus(of(b)),
            ExprKind::Binary(BinaryOp::Subtract, a, b) => of(a).plus(of(b).scaled(-1)),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => of(a).times(of(b)),
            ExprKind::Binary(BinaryOp::ShiftLeft, a, b) => match cx.integer(b) {
                Some(count @ 0..32) => of(a).scaled(1 << count),
                _ => Offset::ANY,
            },
            _ => match cx.builtin_call(expr).map(|call| call.name) {
                Some("get_global_id" | "get_local_id" | "get_group_id") => {
                    Offset { id_step: 1, ..Offset::default() }
                }
                _ => Offset::ANY,
            },
        }
    }

    fn address_within(&self, pointer: ExprId, depth: u8) -> Option<Address> {
        let (cx, expr, depth) = (self.cx, self.source(pointer), depth.checked_sub(1)?);
        let moved = |pointer: ExprId, index: ExprId, direction: i64| {
            let size = cx.layout(cx.type_of(pointer).pointee()?)?.size as i64;
            let Address { base, offset } = self.address_within(pointer, depth)?;
            let moved = self.offset(index).scaled(size.wrapping_mul(direction));
            Some(Address { base, offset: offset.plus(moved) })
        };
        match cx.ast[expr].kind {
            ExprKind::Binary(BinaryOp::Add, a, b) => moved(a, b, 1).or_else(|| moved(b, a, 1)),
            ExprKind::Binary(BinaryOp::Subtract, a, b) => moved(a, b, -1),
            ExprKind::Index(array, row) if cx.type_of(expr).is_array() => moved(array, row, 1),
            ExprKind::Unary(UnaryOp::AddressOf, object) => match cx.shape(object) {
                ExprKind::Index(array, index) => moved(array, index, 1),
                _ => None,
            },
            ExprKind::Cast(_, operand) => self.address_within(operand, depth),
            _ => {
                let base = cx.named(expr)?;
                let decl = cx.decl(base);
                let is_buffer = matches!(decl.kind, DeclKind::Parameter(_)) && decl.ty.is_pointer();
                (decl.ty.is_array() || is_buffer && self.changes(base).is_empty())
                    .then_some(Address { base, offset: Offset::default() })
            }
        }
    }
}
